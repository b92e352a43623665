/* reprise regions: what each of the heap's regions is used for, at evenly spaced instants of a run. */
#include "cli/command.h"
#include "cli/json_fields.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "store/window.h"
#include "vm/inspect/heap_regions.h"
#include "vm/machine.h"

#include <sys/param.h>

enum { JSON_SAMPLES = 240, TEXT_SAMPLES = 20, FULL = 9 };

/* The free regions above the last that is in use are left out. */
static json_t *sample_json(void)
{
    uint32_t count = heap_region_count();
    while (count && heap_region_at(count - 1).letter == '.')
        count--;
    LOCAL_BUFFER(room);
    char *kinds = (char *)buffer_extend(&room, 2 * (size_t)count + 1), *fills = kinds + count;
    for (uint32_t i = 0; i < count; i++) {
        struct heap_region region = heap_region_at(i);
        kinds[i] = region.letter;
        fills[i] = (char)('0' + howmany(region.used_bytes * FULL, heap_region_bytes()));
    }
    return json_pack("{sI ss# ss#}", "tick", (json_int_t)machine_tick(), "kinds", kinds, (int)count, "fills", fills,
                     (int)count);
}

static void print_samples(json_t *result)
{
    printf("%lld regions of %s: E is eden, S survivor, O old, H humongous, and a dot free\n\n",
           field_integer(result, "regions"), output_size(field_integer(result, "region_bytes")).text);
    EACH_ITEM(sample, json_object_get(result, "samples"))
    printf("%14lld  %s\n", field_integer(sample, "tick"), field_text(sample, "kinds"));
    json_decref(result);
}

static int sample_run(struct replaying *replaying, struct replayer *replayer)
{
    const struct invocation *invocation = replaying->invocation;
    const Summary *summary = replaying->recording->summary;
    uint64_t to = MIN(flag_number(invocation, FLAG_to, UINT64_MAX), summary->ticks);
    uint64_t from = MIN(MAX(flag_number(invocation, FLAG_from, 0), window_first_tick(summary)), to);
    unsigned count = invocation->flags[FLAG_json] ? JSON_SAMPLES : TEXT_SAMPLES;
    json_t *samples = json_array();
    enum replay_outcome outcome = REPLAY_PAUSED;
    for (unsigned i = 1; i <= count && outcome == REPLAY_PAUSED; i++) {
        uint64_t tick = from + (uint64_t)((long double)(to - from) * i / count);
        if (i > 1 && tick <= machine_tick())
            continue;
        outcome = i == 1 ? replaying_reach(replayer, &(struct instant){.kind = INSTANT_TICK, .tick = tick})
                         : replaying_run(replayer, tick);
        if (!replayer_has_run(replayer))
            fail("the recording ends before its machine has run, so it has no heap");
        if (!heap_region_count())
            fail("this collector has no regions; to replay the run under one that has, add --gc g1");
        json_array_append_new(samples, sample_json());
    }
    json_t *result =
        json_pack("{sI sI sI sI so}", "from", (json_int_t)from, "to", (json_int_t)to, "regions",
                  (json_int_t)heap_region_count(), "region_bytes", (json_int_t)heap_region_bytes(), "samples", samples);
    (invocation->flags[FLAG_json] ? output_json : print_samples)(result);
    return 0;
}

static int regions(const struct invocation *invocation)
{
    return replaying_start(&(struct replaying){.invocation = invocation, .body = sample_run, .remembers = true});
}

const struct command regions_command = {
    .name = "regions",
    .operands = "REC",
    .summary = "Show what each region of the heap is used for over a run",
    .example = "reprise regions last --gc g1 --heap 64m",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(from) | FLAG(to) | FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(json) | FLAG(store),
    .run = regions,
};
