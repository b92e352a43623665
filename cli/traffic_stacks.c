/* The confined replay writes the stacks as JSON into a file in memory. */
#include "cli/traffic_stacks.h"

#include "cli/output.h"
#include "cli/replaying.h"
#include "vm/machine.h"
#include "vm/runtime/stack.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FRAME_LIMIT = 64 };

struct gatherer {
    struct observer observer;
    const struct traffic *traffic;
    const size_t *steps;
    size_t count;
    json_t *stacks;
};

static json_t *frames_now(void)
{
    json_t *frames = json_array();
    for (struct stack_walk walk = stack_walk(current_thread);
         json_array_size(frames) < FRAME_LIMIT && stack_next(&walk);) {
        LOCAL_TEXT(frame);
        stack_describe_frame(&frame, walk.method, walk.offset);
        json_array_append_new(frames, printable_json(text_chars(&frame)));
    }
    return frames;
}

/* All that one thread asks of the world at one tick, it asks from one stack. */
static void performing(struct observer *observer, const struct world_call *call)
{
    (void)call;
    struct gatherer *self = (struct gatherer *)observer;
    for (size_t next; (next = json_array_size(self->stacks)) < self->count;) {
        const struct traffic_step *step = traffic_step(self->traffic, self->steps[next]);
        if (step->tick != machine_tick() || step->thread != machine_thread())
            return;
        json_array_append_new(self->stacks, frames_now());
    }
}

static int gather(struct replaying *replaying, struct replayer *replayer)
{
    struct gatherer *self = replaying->context;
    self->stacks = json_array();
    replaying_run(replayer, traffic_step(self->traffic, self->steps[self->count - 1])->tick + 1);
    if (json_dumpfd(self->stacks, replaying->sandbox.writable[0], JSON_COMPACT) < 0)
        fail("cannot hand over the stacks: %s", strerror(errno));
    return 0;
}

json_t *traffic_stacks(const struct invocation *invocation, const struct recording_key *recording,
                       const struct traffic *traffic, const size_t *steps, size_t count)
{
    struct recording_id_text id = recording_id_text(recording);
    struct invocation of_recording = *invocation;
    of_recording.operands = (char *[]){id.text, NULL};
    struct gatherer gatherer = {{.performing = performing}, traffic, steps, .count = count};
    struct replaying replaying = {&of_recording, gather, &gatherer, .observers = &gatherer.observer};
    int file = replaying.sandbox.writable[replaying.sandbox.writable_count++] = memfd_create("stacks", MFD_CLOEXEC);
    if (file < 0)
        fail("cannot create a file in memory: %s", strerror(errno));
    if (replaying_start(&replaying) != 0)
        _exit(EXIT_REPRISE_FAILED);
    json_t *stacks = lseek(file, 0, SEEK_SET) == 0 ? json_loadfd(file, 0, NULL) : NULL;
    close(file);
    return stacks;
}
