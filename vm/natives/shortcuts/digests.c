/* CRC32C by ISA-L, and the blocks of MD5 and SHA by Nettle. Both choose their instructions by the processor. */
#include "vm/natives/shortcuts/operands.h"

#include <isa-l/crc.h>
#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <string.h>

#define PROVIDER "sun/security/provider/"

static struct leaf_attempt update_crc(union value *args)
{
    int64_t count = (int64_t)args[3].i - args[2].i;
    void *bytes = shared_elements(args[1].ref, args[2].i, count, false);
    return bytes ? ATTEMPT_DONE(int_value((int32_t)crc32_iscsi(bytes, (int)count, (uint32_t)args[0].i)))
                 : ATTEMPT_FAILED;
}
SHORTCUT("java/util/zip/CRC32C", "updateBytes(I[BII)I", update_crc, SHORTCUT_REPORTS);

/* Nettle's contexts have their state as Java has. Whole blocks leave nothing else in them. */
#define BLOCK_FUNCTION(name)                                                    \
    static void add_to_##name(void *state, const uint8_t *blocks, size_t bytes) \
    {                                                                           \
        struct name##_ctx context;                                              \
        name##_init(&context);                                                  \
        memcpy(context.state, state, sizeof context.state);                     \
        name##_update(&context, bytes, blocks);                                 \
        memcpy(state, context.state, sizeof context.state);                     \
    }

BLOCK_FUNCTION(md5)
BLOCK_FUNCTION(sha1)
BLOCK_FUNCTION(sha256)
BLOCK_FUNCTION(sha512)

static const struct algorithm {
    const char *class_name; /* that has the state */
    int32_t block_bytes, words;
    bool has_longs;
    void (*add)(void *state, const uint8_t *blocks, size_t bytes);
} algorithms[] = {
    {PROVIDER "SHA2", SHA256_BLOCK_SIZE, 8, false, add_to_sha256},
    {PROVIDER "SHA", SHA1_BLOCK_SIZE, 5, false, add_to_sha1},
    {PROVIDER "MD5", MD5_BLOCK_SIZE, 4, false, add_to_md5},
    {PROVIDER "SHA5", SHA512_BLOCK_SIZE, 8, true, add_to_sha512},
};

/* Takes the blocks that start from `args[2]` up to `last`, and gives where they end. */
static struct leaf_attempt add_blocks(const union value *args, int64_t last)
{
    const struct field *field = field_named(args[0].ref, SYMBOL("state"), SYMBOL("[I"));
    field = field ? field : field_named(args[0].ref, SYMBOL("state"), SYMBOL("[J"));
    const struct algorithm *algorithm = algorithms, *end = algorithms + COUNT_OF(algorithms);
    while (field && algorithm < end && strcmp(algorithm->class_name, field->holder->name->text) != 0)
        algorithm++;
    if (!field || algorithm == end || algorithm->has_longs != (field->descriptor == SYMBOL("[J")) || last < args[2].i)
        return ATTEMPT_FAILED;
    int64_t bytes = ((last - args[2].i) / algorithm->block_bytes + 1) * algorithm->block_bytes;
    const uint8_t *blocks = shared_elements(args[1].ref, args[2].i, bytes, false);
    void *state = shared_elements(object_ref(args[0].ref, field->offset), 0, algorithm->words, true);
    if (!blocks || !state)
        return ATTEMPT_FAILED;
    algorithm->add(state, blocks, (size_t)bytes);
    return ATTEMPT_DONE(int_value((int32_t)(args[2].i + bytes)));
}

static struct leaf_attempt compress_many(union value *args)
{
    return add_blocks(args, args[3].i);
}
SHORTCUT(PROVIDER "DigestBase", "implCompressMultiBlock0([BII)I", compress_many, SHORTCUT_WRITES | SHORTCUT_REPORTS);

static struct leaf_attempt compress_one(union value *args)
{
    return add_blocks(args, args[2].i);
}
SHORTCUT(PROVIDER "MD5", "implCompress0([BI)V", compress_one, SHORTCUT_WRITES | SHORTCUT_REPORTS);
SHORTCUT(PROVIDER "SHA", "implCompress0([BI)V", compress_one, SHORTCUT_WRITES | SHORTCUT_REPORTS);
SHORTCUT(PROVIDER "SHA2", "implCompress0([BI)V", compress_one, SHORTCUT_WRITES | SHORTCUT_REPORTS);
SHORTCUT(PROVIDER "SHA5", "implCompress0([BI)V", compress_one, SHORTCUT_WRITES | SHORTCUT_REPORTS);
