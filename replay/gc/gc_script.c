/* Hands a recording's effects to the script of vm/gc/script.h. */
#include "replay/gc/gc_script.h"

#include "vm/gc/script.h"

static bool hand_over(struct event_reader *reader, struct problem *problem)
{
    for (uint64_t previous = 0; event_reader_next(reader, problem);) {
        if (!reader->event)
            return true;
        if (reader->event->kind_case != EVENT__KIND_EFFECT)
            continue;
        const EffectEvent *event = reader->event->effect;
        if (event->allocation <= previous || (unsigned)event->failure > GC_OVERHEAD_EXCEEDED)
            return problem_set(problem, "it has an effect that no collector can have had");
        previous = event->allocation;
        if (!heap_add_to_script(&(struct gc_effects){event->allocation, event->references, event->n_references,
                                                     (enum gc_failure)event->failure}))
            return problem_set(problem, "it clears more references than a replay can follow");
    }
    return false;
}

bool gc_script_follow(struct chunk_source *source, struct span last_reads, struct problem *problem)
{
    heap_follow((const uint64_t *)last_reads.data, last_reads.length / sizeof(uint64_t));
    struct event_reader reader = {.source = source};
    bool is_whole = hand_over(&reader, problem);
    event_reader_free(&reader);
    return is_whole;
}
