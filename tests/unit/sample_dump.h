/* A small heap dump, written out by hand, for unit tests and fuzzers. */
#pragma once

#include "analysis/heap/hprof.h"

#include <string.h>

static void sample_put(struct buffer *dump, int bytes, uint64_t value)
{
    while (bytes-- > 0)
        BUFFER_PUSH(dump, uint8_t, value >> 8 * bytes);
}

/* Each digit of `widths` is the size in bytes of one of the values. */
#define SAMPLE_PUT(dump, widths, ...)                    \
    for (size_t each = 0; each < strlen(widths); each++) \
    sample_put(dump, (widths)[each] - '0', (const uint64_t[]){__VA_ARGS__}[each])

/* Identifiers have four bytes. Three nodes form a ring, and have a string and an array; a thread's frame holds one. */
static struct buffer sample_dump(void)
{
    static const char *const texts[] = {"java/lang/Object",
                                        "java/lang/Class",
                                        "java/lang/String",
                                        "Node",
                                        "[LNode;",
                                        "[C",
                                        "value",
                                        "next",
                                        "size",
                                        "first",
                                        "run"};
    enum {
        OBJECT = 1,
        CLASS,
        STRING,
        NODE,
        NODES,
        CHARS,
        VALUE,
        NEXT,
        SIZE,
        FIRST,
        RUN,
        REFERENCE = 2,
        CHAR = 5,
        INT = 10
    };
    struct buffer dump = {0};
    LOCAL_BUFFER(heap);
    buffer_append(&dump, "JAVA PROFILE 1.0.2", sizeof "JAVA PROFILE 1.0.2");
    SAMPLE_PUT(&dump, "48", 4, 0);
    for (size_t text = 1; text <= RUN; text++) {
        SAMPLE_PUT(&dump, "1444", 1, 0, 4 + strlen(texts[text - 1]), text);
        buffer_append(&dump, texts[text - 1], strlen(texts[text - 1]));
    }
    for (uint64_t class = OBJECT; class <= CHARS; class ++) {
        SAMPLE_PUT(&dump, "1444444", 2, 0, 16, class, class * 8, 0, class);
        SAMPLE_PUT(&heap, "14", 5, class * 8);
        SAMPLE_PUT(&heap, "1444884", 0x20, class * 8, 0, class == OBJECT ? 0 : OBJECT * 8, 0, 0, 0);
        SAMPLE_PUT(&heap, "42", class == NODE ? 12 : class == STRING ? 4 : 0, 0);
        if (class == NODE)
            SAMPLE_PUT(&heap, "24142414141", 1, FIRST, REFERENCE, 0x100, 3, NEXT, REFERENCE, VALUE, REFERENCE, SIZE,
                       INT);
        else if (class == STRING)
            SAMPLE_PUT(&heap, "2241", 0, 1, VALUE, REFERENCE);
        else
            SAMPLE_PUT(&heap, "22", 0, 0);
    }
    SAMPLE_PUT(&dump, "144444444", 4, 0, 24, 1, RUN, RUN, RUN, NODE, 12);
    SAMPLE_PUT(&dump, "1444444", 5, 0, 16, 1, 1, 1, 1);
    SAMPLE_PUT(&heap, "14441444", 8, 0x120, 1, 1, 3, 0x200, 1, 0);
    for (uint64_t node = 0; node < 3; node++)
        SAMPLE_PUT(&heap, "14444444", 0x21, 0x100 + node * 0x10, 0, NODE * 8, 12, 0x100 + (node + 1) % 3 * 0x10,
                   node ? 0 : 0x300, node);
    SAMPLE_PUT(&heap, "1444444", 0x22, 0x200, 0, 2, NODES * 8, 0, 0x110);
    SAMPLE_PUT(&heap, "144444", 0x21, 0x300, 0, STRING * 8, 4, 0x310);
    SAMPLE_PUT(&heap, "1444122", 0x23, 0x310, 0, 2, CHAR, 'h', 'i');
    SAMPLE_PUT(&dump, "144", 0x1c, 0, heap.length);
    buffer_append(&dump, heap.data, heap.length);
    SAMPLE_PUT(&dump, "144", 0x2c, 0, 0);
    return dump;
}
