/* Snapshots on disk. The frames are a header, then an address and its bytes for each piece, then the address 0. */
#include "replay/snapshots/snapshot.h"

#include "base/packed_file.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

#include <link.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

static const struct packed_format snapshot_format = {"reprise snapshot\n", "a snapshot", 1, 1};

enum { PIECE_BYTES_LIMIT = 1 << 20 };

struct header {
    uint64_t build;
    uint8_t recording_id[RECORDING_ID_BYTES];
    struct replay_progress progress;
};

/* The program comes first, and the libraries do not matter: the machine holds none of their addresses. */
static int hash_program_notes(struct dl_phdr_info *program, size_t size, void *hash)
{
    (void)size;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            *(uint64_t *)hash = XXH3_64bits_withSeed((const void *)(program->dlpi_addr + segment->p_vaddr),
                                                     segment->p_memsz, *(uint64_t *)hash);
    return 1;
}

/* The notes include the linker's build id, a hash of the whole program. */
uint64_t snapshot_build(void)
{
    uint64_t hash = 0;
    dl_iterate_phdr(hash_program_notes, &hash);
    return hash;
}

static void write_piece(uintptr_t address, const void *bytes, size_t length, void *file)
{
    for (size_t done = 0; done < length; done += PIECE_BYTES_LIMIT) {
        uintptr_t start = address + done;
        packed_write(file, &start, sizeof start);
        packed_write(file, (const char *)bytes + done, MIN(length - done, (size_t)PIECE_BYTES_LIMIT));
    }
}

/* Most of a young generation is free, and full of garbage. */
static void write_used_part(uintptr_t address, const void *bytes, size_t length, void *file)
{
    struct heap_gaps gaps = heap_gaps();
    uintptr_t start = address, end = address + length;
    for (size_t i = 0; i < HEAP_GAP_COUNT; i++) {
        if (gaps.starts[i] <= start && start < gaps.ends[i])
            start = MIN(gaps.ends[i], end);
        if (gaps.starts[i] < end && end <= gaps.ends[i])
            end = MAX(gaps.starts[i], start);
    }
    write_piece(start, (const char *)bytes + (start - address), end - start, file);
}

bool snapshot_save(const struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem)
{
    struct header header = {.build = snapshot_build(), .progress = replayer_progress(replayer)};
    memcpy(header.recording_id, replayer_recording(replayer)->key.id, sizeof header.recording_id);
    struct packed_writer *file = packed_writer_open(descriptor, file_name, &snapshot_format);
    packed_write(file, &header, sizeof header);
    machine_save(write_used_part, file);
    packed_write(file, &(uintptr_t){0}, sizeof(uintptr_t));
    return packed_writer_close(file, problem);
}

static void read_pieces(struct packed_reader *file)
{
    LOCAL_BUFFER(bytes);
    uintptr_t address;
    machine_restore_begin();
    while (packed_read_fixed(file, &address, sizeof address) && address && packed_read(file, &bytes, PIECE_BYTES_LIMIT))
        if (!machine_restore_piece(address, bytes.data, bytes.length))
            packed_reject(file, "it has memory that is not the machine's");
}

bool snapshot_restore(struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem)
{
    struct packed_reader *file = packed_reader_open(descriptor, file_name, &snapshot_format);
    struct header header;
    const char *owner = NULL;
    if (packed_read_fixed(file, &header, sizeof header)) {
        if (header.build != snapshot_build())
            owner = "build of reprise";
        else if (memcmp(header.recording_id, replayer_recording(replayer)->key.id, sizeof header.recording_id) != 0)
            owner = "recording";
        else
            read_pieces(file);
    }
    bool whole = packed_reader_close(file, problem);
    if (owner)
        return problem_set(problem, "%s is a snapshot of another %s; save it again", file_name, owner);
    return whole && replayer_resume(replayer, &header.progress, problem);
}
