/* The vocabulary of HPROF, the format of HotSpot's heap dumps. Everything in it is big-endian. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define HPROF_MAGIC "JAVA PROFILE 1.0."

/* A record is a tag, four bytes of time, four of length, and a body. */
enum hprof_record {
    HPROF_TEXT = 0x01,
    HPROF_LOAD_CLASS = 0x02,
    HPROF_FRAME = 0x04,
    HPROF_TRACE = 0x05,
    HPROF_HEAP = 0x0c,
    HPROF_HEAP_SEGMENT = 0x1c,
    HPROF_HEAP_END = 0x2c,
};

enum { HPROF_RECORD_HEAD_BYTES = 9 };

/* The body of a heap or a segment is a series of these, with no lengths. */
enum hprof_entry {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JNI_LOCAL = 0x02,
    HPROF_ROOT_FRAME = 0x03,
    HPROF_ROOT_NATIVE_STACK = 0x04,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD_BLOCK = 0x06,
    HPROF_ROOT_MONITOR = 0x07,
    HPROF_ROOT_THREAD = 0x08,
    HPROF_CLASS = 0x20,
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,
    HPROF_PRIMITIVE_ARRAY = 0x23,
    HPROF_ROOT_UNKNOWN = 0xff,
};

/* The descriptor letter of each type, by its code. */
#define HPROF_TYPES "??L?ZCFDBSIJ"

/* 0 if the code is none. */
static inline char hprof_type_letter(uint64_t code)
{
    return code < sizeof HPROF_TYPES && HPROF_TYPES[code] != '?' ? HPROF_TYPES[code] : 0;
}

static inline uint8_t hprof_type_code(char letter)
{
    static const char letters[] = HPROF_TYPES;
    return strchr(letters, letter) - letters;
}

/* NULL if the letter is no primitive's. */
static inline const char *hprof_type_name(char letter)
{
    static const char letters[] = "ZCFDBSIJ";
    static const char *const names[] = {"boolean", "char", "float", "double", "byte", "short", "int", "long", NULL};
    return names[strchrnul(letters, letter) - letters];
}

/* From an object's identifier to its values. `element` is 0 for an instance. */
static inline uint32_t hprof_head_bytes(char element, uint32_t id_bytes)
{
    return id_bytes + 8 + (element && element != 'L' ? 1 : id_bytes);
}

/* Of 1, 2, 4 or 8 bytes. */
static inline uint64_t hprof_read(const uint8_t *place, uint32_t bytes)
{
    if (bytes == 8) {
        uint64_t value;
        memcpy(&value, place, sizeof value);
        return be64toh(value);
    }
    if (bytes == 4) {
        uint32_t value;
        memcpy(&value, place, sizeof value);
        return be32toh(value);
    }
    return bytes == 2 ? place[0] << 8 | place[1] : place[0];
}
