/* UTF-16 is what Notepad calls Unicode, and what PowerShell's > writes. Both begin it with a byte order mark. */
#include "base/typed_file.h"

#include "base/bytes.h"

#include <errno.h>
#include <iconv.h>

enum { UTF16_LIMIT_BYTES = 64 << 20 };

/* The file may be a pipe, so its size is not asked for. Returns an errno. */
static int read_rest(FILE *file, struct buffer *bytes)
{
    char block[BUFSIZ];
    for (size_t length; bytes->length <= UTF16_LIMIT_BYTES && (length = fread(block, 1, sizeof block, file));)
        buffer_append(bytes, block, length);
    return ferror(file) ? errno : bytes->length > UTF16_LIMIT_BYTES ? EFBIG : 0;
}

static int convert(struct buffer *utf16, struct buffer *utf8)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return errno;
    size_t left = utf16->length, room = 2 * left;
    char *from = (char *)utf16->data, *to = (char *)buffer_extend(utf8, room);
    int error = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? EILSEQ : 0;
    iconv_close(converter);
    utf8->length -= room;
    return error;
}

FILE *typed_file_open(const char *path)
{
    FILE *file = fopen(path, "re");
    /* No text in UTF-8 has either byte of UTF-16's mark. */
    if (!file || ungetc(getc(file), file) < 0xfe)
        return file;
    LOCAL_BUFFER(utf16);
    LOCAL_BUFFER(utf8);
    int error = read_rest(file, &utf16) ?: convert(&utf16, &utf8);
    fclose(file);
    errno = error;
    file = error ? NULL : fmemopen(NULL, utf8.length + 1, "w+");
    if (file) {
        fwrite(utf8.data, 1, utf8.length, file);
        rewind(file);
    }
    return file;
}
