/* A zlib stream in a portable checkpoint.
 *
 * zlib cannot save a stream that is halfway, and what a deflater puts out depends on all of its state. So the blocks
 * that zlib allocated are saved as they are, but for the addresses in the first: each of those points into the stream's
 * own memory, or to a table of zlib's, which a model stream points to from the same place. A stream that has not been
 * used needs only its settings. */
#include "vm/natives/zip/zlib_stream.h"

#include "vm/archive.h"

#include <string.h>

enum word_kind { PLAIN, AS_IN_MODEL, THE_STREAM, IN_FIRST_BLOCK };

/* zlib's tables lie in the program's image, which begins at the first and ends at the second. */
extern const char image_start[] __asm__("__executable_start"), image_end[] __asm__("_end");

/* An inflater points to the tables of fixed codes once it has begun such a block. */
static struct zlib_stream *new_model(struct archive *archive, struct zlib_settings settings)
{
    static const Bytef fixed_block = 2;
    struct zlib_stream *model;
    settings.is_bare = true;
    archive_require(archive, zlib_stream_new(settings, &model) == Z_OK, "a zlib stream has wrong settings");
    model->z.next_in = (Bytef *)&fixed_block;
    model->z.avail_in = 1;
    model->z.next_out = &(Bytef){0};
    if (!settings.deflates)
        inflate(&model->z, Z_NO_FLUSH);
    return model;
}

static uint64_t classify(const struct zlib_stream *stream, uintptr_t *word, uintptr_t in_model)
{
    if (*word == in_model && *word >= (uintptr_t)image_start && *word < (uintptr_t)image_end)
        return AS_IN_MODEL;
    if (*word == (uintptr_t)&stream->z)
        return THE_STREAM;
    for (uint32_t i = 0; i < stream->block_count; i++)
        if (*word - (uintptr_t)stream->blocks[i].start <= stream->blocks[i].bytes) {
            *word -= (uintptr_t)stream->blocks[i].start;
            return IN_FIRST_BLOCK + i;
        }
    return PLAIN;
}

static void transfer_state(struct archive *archive, struct zlib_stream *stream)
{
    struct zlib_stream *model = new_model(archive, stream->settings);
    uintptr_t *words = (uintptr_t *)stream->blocks[0].start;
    const uintptr_t *model_words = (const uintptr_t *)model->blocks[0].start;
    for (size_t i = 0; i < stream->blocks[0].bytes / sizeof *words; i++) {
        uintptr_t word = words[i];
        uint64_t kind =
            archive_below(archive, classify(stream, &word, model_words[i]), IN_FIRST_BLOCK + stream->block_count);
        if (kind == PLAIN) {
            words[i] = archive_number(archive, word);
        } else if (kind >= IN_FIRST_BLOCK) {
            const struct zlib_block *block = &stream->blocks[kind - IN_FIRST_BLOCK];
            words[i] = (uintptr_t)block->start + archive_below(archive, word, block->bytes + 1);
        } else {
            words[i] = kind == THE_STREAM ? (uintptr_t)&stream->z : model_words[i];
        }
    }
    zlib_stream_free(model);
}

static void transfer_blocks(struct archive *archive, struct zlib_stream *stream)
{
    static const char other_layout[] = "a stream is halfway in a zlib whose state is laid out otherwise";
    uint32_t count = (uint32_t)archive_below(archive, stream->block_count, ZLIB_BLOCK_LIMIT + 1);
    archive_require(archive, count >= stream->block_count, other_layout);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bytes = archive_below(archive, stream->blocks[i].bytes, 1 << 20);
        if (i == stream->block_count)
            stream->z.zalloc(stream, 1, (uInt)bytes);
        archive_require(archive, i < stream->block_count && bytes == stream->blocks[i].bytes, other_layout);
        if (i == 0)
            continue;
        if (archive_is_reading(archive))
            memset(stream->blocks[i].start, 0, bytes);
        archive_sparse(archive, stream->blocks[i].start, bytes);
    }
}

void zlib_stream_transfer(struct archive *archive, struct zlib_stream **place)
{
    if (!archive_below(archive, *place != NULL, 2))
        return;
    struct zlib_settings settings = *place ? (*place)->settings : (struct zlib_settings){0};
    ARCHIVE_NUMBER(archive, settings.deflates);
    ARCHIVE_NUMBER(archive, settings.is_bare);
    ARCHIVE_NUMBER(archive, settings.level);
    ARCHIVE_NUMBER(archive, settings.strategy);
    archive_require(archive, *place || zlib_stream_new(settings, place) == Z_OK, "a zlib stream has wrong settings");
    struct zlib_stream *stream = *place;
    ARCHIVE_NUMBER(archive, stream->z.adler);
    if (!ARCHIVE_NUMBER(archive, stream->is_used))
        return;
    ARCHIVE_NUMBER(archive, stream->z.total_in);
    ARCHIVE_NUMBER(archive, stream->z.total_out);
    ARCHIVE_NUMBER(archive, stream->z.data_type);
    archive_text(archive, (const char **)&stream->z.msg);
    transfer_blocks(archive, stream);
    transfer_state(archive, stream);
}
