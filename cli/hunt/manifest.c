/* Reads Class-Path: URLs with spaces between them, in a header that may go on in lines that start with a space. */
#include "cli/hunt/manifest.h"

#include <sodium.h>
#include <string.h>
#include <zip.h>

#define HEADER "\nClass-Path: "

enum { LARGEST_MANIFEST_BYTES = 16 << 20 };

static void read_manifest(const char *jar, struct buffer *text)
{
    zip_t *archive = zip_open(jar, ZIP_RDONLY, NULL);
    if (!archive)
        return;
    zip_stat_t status;
    bool is_there =
        zip_stat(archive, "META-INF/MANIFEST.MF", ZIP_FL_NOCASE, &status) == 0 && status.size <= LARGEST_MANIFEST_BYTES;
    zip_file_t *entry = is_there ? zip_fopen_index(archive, status.index, 0) : NULL;
    if (entry) {
        if (zip_fread(entry, buffer_extend(text, status.size), status.size) != (zip_int64_t)status.size)
            text->length = 0;
        zip_fclose(entry);
    }
    zip_discard(archive);
}

/* Each header gets one line, with a line feed before it. */
static void unfold(const char *text, struct buffer *headers)
{
    for (bool has_more = true; has_more;) {
        size_t length = strcspn(text, "\r\n"), indent = *text == ' ';
        buffer_append(headers, "\n", !indent);
        buffer_append(headers, text + indent, length - indent);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
        has_more = length && *text; /* an empty line ends the main section */
    }
    buffer_append(headers, "", 1);
}

void manifest_class_path(const char *jar, struct buffer *paths)
{
    LOCAL_BUFFER(text);
    LOCAL_BUFFER(headers);
    read_manifest(jar, &text);
    buffer_append(&text, "", 1);
    unfold((const char *)text.data, &headers);
    const char *found = strcasestr((const char *)headers.data, HEADER);
    if (!found)
        return;
    for (const char *next = found + strlen(HEADER); *next && *next != '\n'; next++) {
        uint8_t byte = *next == ' ' ? 0 : (uint8_t)*next;
        if (*next == '%' && next[1] && sodium_hex2bin(&byte, 1, next + 1, 2, NULL, NULL, NULL) == 0)
            next += 2;
        buffer_append(paths, &byte, 1);
    }
    buffer_append(paths, "", 1);
}
