/* Imports libFuzzer's inputs, and reads what got in as `check` and `events` do. An input is the content of an export,
 * which is packed here with a right checksum, as a forger would; it is also tried as a file. `REPRISE_SEED_FILE=FILE`
 * writes a first input. The store is in the working directory, which should be in memory.
 *
 * links: base store replay/log/event_text vm/world/operations */
#include "replay/log/event_text.h"
#include "store/export.h"
#include "tests/unit/sample_recording.h"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

static const char header[] = "reprise recording\n\1\0\0";
_Static_assert(STORE_FORMAT == 1, "the header has the format");

static struct store *store;
static struct problem problem;
static int file;

static void require(bool condition)
{
    if (condition)
        return;
    fprintf(stderr, "%s\n", problem.text);
    abort();
}

static void write_seed(const char *path)
{
    static uint8_t packed[1 << 16], content[1 << 16];
    struct recording recording = {0};
    struct recording_key key;
    require(sample_record(store, 1, 4, 200, &key) && store_load(store, &key, &recording, &problem));
    struct stored_chunks chunks = store_chunks(store, &recording);
    require(export_write(&chunks.source, &recording, file, "seed", &problem) && store_remove(store, &key, &problem));
    size_t length = pread(file, packed, sizeof packed, sizeof header) - sizeof(uint64_t);
    FILE *seed = fopen(path, "wb");
    require(seed && fwrite(content, ZSTD_decompress(content, sizeof content, packed, length), 1, seed) &&
            !fclose(seed));
    recording_free(&recording);
}

static void read_all(const struct recording_key *key)
{
    struct recording recording = {0};
    struct blob_set sound = {0};
    require(store_load(store, key, &recording, &problem) && check_events(store, &recording, &sound, &problem));
    struct stored_chunks chunks = store_chunks(store, &recording);
    struct event_reader reader = {.source = &chunks.source};
    while (event_reader_next(&reader, &problem) && reader.event)
        free(event_line(reader.event));
    event_reader_free(&reader);
    blob_set_free(&sound);
    recording_free(&recording);
}

static void import(const void *bytes, size_t length)
{
    LOCAL_BUFFER(left);
    struct recording_key key;
    require(ftruncate(file, 0) == 0 && pwrite(file, bytes, length, 0) == (ssize_t)length && !lseek(file, 0, SEEK_SET));
    if (export_import(store, file, "input", NULL, &key, &problem)) {
        read_all(&key);
        require(store_remove(store, &key, &problem));
    }
    require(store_list(store, &left, &problem) && !left.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!store) {
        require((store = store_open("fuzz-store", &problem)) != NULL);
        file = memfd_create("input", 0);
        if (getenv("REPRISE_SEED_FILE"))
            write_seed(getenv("REPRISE_SEED_FILE"));
    }
    LOCAL_BUFFER(export);
    buffer_append(&export, header, sizeof header);
    buffer_append(&export, data, size);
    import(export.data, export.length);

    size_t bound = ZSTD_compressBound(size);
    export.length = sizeof header;
    size_t packed = ZSTD_compress(buffer_extend(&export, bound), bound, data, size, -1);
    export.length = sizeof header + packed;
    uint64_t checksum = XXH3_64bits(export.data, export.length);
    buffer_append(&export, &checksum, sizeof checksum);
    import(export.data, export.length);
    return 0;
}
