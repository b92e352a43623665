/* The replay is confined, and writes its checkpoints to a file that has no name.
 *
 * A machine cannot be saved at every instant, and a replay cannot go back. So on its way to the cut it notes the last
 * instant at which it could have been saved, ever more often as it comes near; a second replay goes there if need be.
 */
#include "cli/checkpointing.h"

#include "base/host_clock.h"
#include "base/scratch_directory.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "store/window.h"
#include "vm/portable.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    NEAREST_TICKS = 1000,
    UNREMARKED_TICKS = 100000, /* by which a cut may come early */
    APPROACH_SHARE = 8,        /* of the way that is left, between two tries */
    STEP_TICKS = 1 << 22,      /* between two looks at the clock */
    SPACING_SAVES = 2,         /* checkpoints lie at least so many times what the last took apart */
};

/* Shared with the replay. */
struct errand {
    struct portable_sink sink;
    int file;
    bool is_placing, cuts, spreads;
    uint64_t wanted_tick; /* of the cut */
    uint64_t savable_tick, spacing_millis;
    bool has_cut, write_failed;
    char obstacle[256]; /* the last on the way to the cut */
};

static bool put_piece(struct portable_sink *sink, const void *piece, size_t length)
{
    struct errand *errand = (struct errand *)sink;
    errand->write_failed = !amendment_write_piece(errand->file, (struct span){piece, length});
    return !errand->write_failed;
}

static bool save(struct errand *errand, struct replayer *replayer)
{
    struct event_position position = replayer_progress(replayer).position;
    Checkpoint checkpoint = {.tick = machine_tick(),
                             .chunk = position.chunk,
                             .offset = position.offset,
                             .previous_tick = position.previous_tick};
    const char *failure = portable_save(&errand->sink);
    if (errand->write_failed || !amendment_write_end(errand->file, failure ? NULL : &checkpoint))
        fail("cannot write a checkpoint to a temporary file: %s", strerror(errno));
    if (failure && errand->cuts && !errand->has_cut)
        fail("cannot cut the recording at tick %" PRIu64 ": %s", checkpoint.tick, failure);
    return !failure;
}

static void approach_cut(struct errand *errand, struct replayer *replayer)
{
    uint64_t first_tick = window_first_tick(replayer_recording(replayer)->summary), wanted = errand->wanted_tick;
    for (uint64_t tick = first_tick; tick < wanted;) {
        tick = MIN(wanted, tick + MAX((wanted - tick) / APPROACH_SHARE, (uint64_t)NEAREST_TICKS));
        if (replaying_run(replayer, tick) != REPLAY_PAUSED)
            return;
        const char *obstacle = portable_obstacle();
        bool is_savable = !obstacle;
        if (obstacle)
            snprintf(errand->obstacle, sizeof errand->obstacle, "%s", obstacle);
        if (is_savable && machine_tick() >= wanted) {
            errand->has_cut = save(errand, replayer);
            errand->savable_tick = machine_tick();
        } else if (is_savable) {
            errand->savable_tick = machine_tick();
        }
        tick = machine_tick();
    }
}

static void spread_checkpoints(struct errand *errand, struct replayer *replayer)
{
    const Summary *summary = replayer_recording(replayer)->summary;
    uint64_t tick = errand->has_cut ? machine_tick() : window_first_tick(summary);
    uint64_t last = host_clock_millis(CLOCK_MONOTONIC), spacing = errand->spacing_millis;
    for (size_t old = 0; replaying_run(replayer, tick + STEP_TICKS) == REPLAY_PAUSED;) {
        tick = machine_tick();
        uint64_t now = host_clock_millis(CLOCK_MONOTONIC);
        for (; old < summary->n_checkpoints && summary->checkpoints[old]->tick <= tick; old++)
            last = now;
        if (now - last < spacing || portable_obstacle() || !save(errand, replayer))
            continue;
        last = host_clock_millis(CLOCK_MONOTONIC);
        spacing = MAX(errand->spacing_millis, SPACING_SAVES * (last - now));
    }
}

static int run_errand(struct replaying *replaying, struct replayer *replayer)
{
    struct errand *errand = replaying->context;
    if (errand->is_placing) {
        replaying_reach(replayer, &replaying->at);
        errand->wanted_tick = machine_tick();
        return 0;
    }
    if (errand->cuts)
        approach_cut(errand, replayer);
    if (errand->spreads && (errand->has_cut || !errand->cuts))
        spread_checkpoints(errand, replayer);
    return 0;
}

static void replay(const struct invocation *invocation, struct errand *errand, uint64_t from_tick)
{
    struct replaying replaying = {.invocation = invocation,
                                  .body = run_errand,
                                  .context = errand,
                                  .needed_from = from_tick,
                                  .is_auxiliary = true,
                                  .sandbox = {.writable = {errand->file}, .writable_count = 1}};
    int status = replaying_start(&replaying);
    if (status)
        _exit(status);
}

static int open_nameless_file(void)
{
    struct scratch scratch;
    struct problem problem;
    if (!scratch_create(&scratch, &problem))
        fail("%s", problem.text);
    int directory = open(scratch.path, O_DIRECTORY | O_CLOEXEC);
    int file = openat(directory, "checkpoints", O_RDWR | O_CREAT | O_CLOEXEC, 0600), error = errno;
    close(directory);
    scratch_remove(&scratch);
    if (file < 0)
        fail("cannot make a temporary file: %s", strerror(error));
    return file;
}

static uint64_t place_cut(struct invocation *invocation, struct errand *errand)
{
    const struct recording *recording = operand_recording(invocation, 0);
    struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
    struct instant instant;
    struct problem problem;
    if (!instant_resolve(invocation->flags[FLAG_cut_from], recording, &chunks.source, &instant, &problem))
        fail("%s", problem.text);
    if (instant.kind != INSTANT_THROW)
        return MIN(instant.tick, recording->summary->ticks);
    invocation->flags[FLAG_at] = invocation->flags[FLAG_cut_from];
    errand->is_placing = true;
    replay(invocation, errand, 0);
    errand->is_placing = false;
    invocation->flags[FLAG_at] = NULL;
    return errand->wanted_tick;
}

/* Returns the tick of the checkpoint to cut at. */
static uint64_t cut(struct invocation *invocation, struct errand *errand)
{
    uint64_t wanted = errand->wanted_tick = place_cut(invocation, errand);
    errand->cuts = true;
    replay(invocation, errand, wanted);
    if (!errand->has_cut && errand->savable_tick) {
        errand->wanted_tick = errand->savable_tick;
        replay(invocation, errand, wanted);
    }
    errand->cuts = false;
    if (*errand->obstacle && errand->savable_tick + UNREMARKED_TICKS < wanted)
        say("warning: the cut cannot be at tick %" PRIu64 ", so more than you asked for is kept: %.*s", wanted,
            (int)sizeof errand->obstacle, errand->obstacle);
    return errand->has_cut ? errand->savable_tick : wanted;
}

void checkpointing_amend(const struct invocation *given, size_t operand, struct amended *amended)
{
    struct invocation invocation = *given;
    invocation.operands += operand;
    invocation.operand_count = 1;
    struct errand *errand = mmap(NULL, sizeof *errand, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int file = open_nameless_file();
    *(struct errand *)problem_require_memory(errand == MAP_FAILED ? NULL : errand) =
        (struct errand){{put_piece},
                        file,
                        .spacing_millis = (uint64_t)MIN(replaying_checkpoint_seconds() * 1000, UINT32_MAX),
                        .spreads = invocation.flags[FLAG_with_checkpoints] != NULL};
    bool is_cut = invocation.flags[FLAG_cut_from] != NULL;
    uint64_t tick = is_cut ? cut(&invocation, errand) : 0;
    if (invocation.flags[FLAG_with_checkpoints] && !errand->has_cut)
        replay(&invocation, errand, tick);
    munmap(errand, sizeof *errand);
    struct problem problem;
    if (!amended_open(amended, operand_store(&invocation), operand_recording(&invocation, 0), file, is_cut, tick,
                      &problem))
        fail("%s", problem.text);
}

void checkpointing_close(struct amended *amended)
{
    close(amended->file);
    amended_free(amended);
}
