/* Checkpoints in memory and in files. A file's frames are a header, and then a snapshot's stream. */
#include "replay/snapshots/checkpoint.h"

#include "base/packed_file.h"
#include "replay/snapshots/cache.h"
#include "replay/snapshots/snapshot.h"

#include <stdlib.h>
#include <string.h>

static const struct packed_format file_format = {"reprise snapshot\n", "a snapshot", 1, 1};

struct checkpoint {
    struct snapshot *snapshot;
    struct replay_progress progress;
};

struct checkpoint_header {
    uint64_t build;
    uint8_t recording_id[RECORDING_ID_BYTES];
    struct replay_progress progress;
};

struct checkpoint *checkpoint_save(const struct replayer *replayer)
{
    struct checkpoint *checkpoint = problem_require_memory(malloc(sizeof *checkpoint));
    *checkpoint = (struct checkpoint){snapshot_take(), replayer_progress(replayer)};
    return checkpoint;
}

bool checkpoint_restore(struct checkpoint *checkpoint, struct replayer *replayer, struct problem *problem)
{
    snapshot_restore(checkpoint->snapshot);
    return replayer_resume(replayer, &checkpoint->progress, problem);
}

void checkpoint_free(struct checkpoint *checkpoint)
{
    if (checkpoint)
        snapshot_free(checkpoint->snapshot);
    free(checkpoint);
}

static void put_frame(void *file, const void *bytes, size_t length)
{
    packed_write(file, bytes, length);
}

static bool get_frame(void *file, void *bytes, size_t length)
{
    return packed_read_fixed(file, bytes, length);
}

bool checkpoint_write(const struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem)
{
    struct checkpoint_header header = {.build = snapshot_build(), .progress = replayer_progress(replayer)};
    memcpy(header.recording_id, replayer_recording(replayer)->key.id, sizeof header.recording_id);
    struct packed_writer *file = packed_writer_open(descriptor, file_name, &file_format);
    packed_write(file, &header, sizeof header);
    snapshot_write(put_frame, file);
    return packed_writer_close(file, problem);
}

bool checkpoint_read(struct replayer *replayer, int descriptor, const char *file_name, struct problem *problem)
{
    struct packed_reader *file = packed_reader_open(descriptor, file_name, &file_format);
    struct checkpoint_header header;
    const char *owner = NULL;
    if (packed_read_fixed(file, &header, sizeof header)) {
        if (header.build != snapshot_build())
            owner = "build of reprise";
        else if (memcmp(header.recording_id, replayer_recording(replayer)->key.id, sizeof header.recording_id) != 0)
            owner = "recording";
        else if (!snapshot_read(get_frame, file))
            packed_reject(file, "it has memory that is not the machine's");
    }
    bool whole = packed_reader_close(file, problem);
    if (owner)
        return problem_set(problem, "%s is a snapshot of another %s; save it again", file_name, owner);
    return whole && replayer_resume(replayer, &header.progress, problem);
}

bool checkpoint_read_cached(struct replayer *replayer, uint64_t tick)
{
    struct problem ignored;
    int descriptor = cache_open(CACHE_CHECKPOINT, tick);
    if (descriptor >= 0 && checkpoint_read(replayer, descriptor, "a checkpoint", &ignored))
        return true;
    cache_drop(CACHE_CHECKPOINT, tick);
    /* A damaged file may have left any ledger. */
    snapshot_discard_machine();
    return false;
}
