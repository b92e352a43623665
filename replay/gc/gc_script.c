/* Gathers a recording's effects into the script of vm/gc/script.h. */
#include "replay/gc/gc_script.h"

#include "vm/gc/script.h"

static bool gather(struct event_reader *reader, struct buffer *effects, struct buffer *references,
                   struct problem *problem)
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
        struct gc_effects each = {event->allocation, NULL, event->n_references, (enum gc_failure)event->failure};
        buffer_append(effects, &each, sizeof each);
        buffer_append(references, event->references, event->n_references * sizeof *event->references);
    }
    return false;
}

bool gc_script_follow(struct chunk_source *source, struct span last_reads, struct problem *problem)
{
    LOCAL_BUFFER(gathered);
    LOCAL_BUFFER(references);
    struct event_reader reader = {.source = source};
    bool is_whole = gather(&reader, &gathered, &references, problem);
    event_reader_free(&reader);
    if (!is_whole)
        return false;

    struct gc_effects *effects = (struct gc_effects *)gathered.data;
    size_t count = gathered.length / sizeof *effects;
    for (size_t i = 0, taken = 0; i < count; taken += effects[i++].reference_count)
        if (effects[i].reference_count)
            effects[i].references = (const uint64_t *)references.data + taken;
    heap_follow(
        &(struct heap_script){effects, count, (const uint64_t *)last_reads.data, last_reads.length / sizeof(uint64_t)});
    return true;
}
