/* Modules travel as data URLs in an import map, so the sources are what the browser runs, with no bundler. */
#include "cli/web/page.h"

#include "base/problem.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum { BASE64 = sodium_base64_VARIANT_ORIGINAL };

/* No script runs without the nonce, and none may turn a string into markup. */
static const char head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; script-src 'nonce-%s'; "
    "style-src 'nonce-%s'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "require-trusted-types-for 'script'\">\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n<meta name=referrer content=no-referrer>\n"
    "<link rel=icon href=\"data:image/svg+xml,%%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%%3E"
    "%%3Cpath d='M8 3v10L1 8zM15 3v10L8 8z' fill='%%234f5bd5'/%%3E%%3C/svg%%3E\">\n<title>reprise</title>\n";

static json_t *data_url(const char *text)
{
    size_t size = sodium_base64_encoded_len(strlen(text), BASE64);
    char *encoded = problem_require_memory(malloc(size));
    sodium_bin2base64(encoded, size, (const uint8_t *)text, strlen(text), BASE64);
    json_t *url = json_sprintf("data:text/javascript;charset=utf-8;base64,%s", encoded);
    free(encoded);
    return url;
}

/* With no "<" in it, no string can end the element. */
static void write_json(FILE *stream, const json_t *value)
{
    char *text = problem_require_memory(json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12)));
    for (const char *each = text; *each; each++)
        if (*each == '<')
            fputs("\\u003c", stream);
        else
            putc_unlocked(*each, stream);
    free(text);
    fputs("</script>\n", stream);
}

void page_write(const json_t *settings, struct buffer *html)
{
    uint8_t random[16];
    char nonce[2 * sizeof random + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(nonce, sizeof nonce, random, sizeof random);
    FILE *stream = problem_require_memory(open_memstream((char **)&html->data, &html->length));
    fprintf(stream, head, nonce, nonce);
    json_t *modules = json_object();
    for (const struct page_file *file = page_files; file->name; file++)
        if (strstr(file->name, ".css"))
            fprintf(stream, "<style nonce=%s>\n%s</style>\n", nonce, file->text);
        else if (strstr(file->name, ".min.js"))
            fprintf(stream, "<script nonce=%s>\n%s</script>\n", nonce, file->text);
        else
            json_object_set_new(modules, file->name, data_url(file->text));
    json_t *map = json_pack("{so}", "imports", modules);
    fprintf(stream, "<script type=importmap nonce=%s>", nonce);
    write_json(stream, map);
    json_decref(map);
    fputs("<script type=application/json id=settings>", stream);
    write_json(stream, settings);
    fprintf(stream, "<script type=module nonce=%s>import 'main.js';</script>\n", nonce);
    fputs("<body><noscript>This page needs JavaScript.</noscript>\n", stream);
    fclose(stream);
}
