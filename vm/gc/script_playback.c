/* Holds the script of a heap that follows. */
#include "vm/gc/script_playback.h"

#include "vm/arena/pool.h"
#include "vm/gc/heap.h"
#include "vm/gc/references.h"
#include "vm/gc/script.h"
#include "vm/machine.h"

bool playback_script MACHINE_STATE;

static struct {
    struct gc_effects *effects;
    size_t effect_count, next_effect;
    uint64_t *last_reads;
    size_t last_read_count;
    uint64_t *to_clear; /* a bit for each reference that effects not yet taken name */
    size_t to_clear_words;
    bool too_small;
} script MACHINE_STATE;

/* A forged recording may name any number, and no run can have allocated more references than this. */
static bool is_plausible(const struct gc_effects *effects, uint64_t reference)
{
    return reference < effects->allocation && references_ordinal(reference) <= UINT32_MAX;
}

static void set_to_clear(const struct gc_effects *effects, bool value)
{
    for (size_t i = 0; i < effects->reference_count; i++) {
        uint64_t ordinal = references_ordinal(effects->references[i]), word = ordinal / 64, bit = 1UL << ordinal % 64;
        if (!is_plausible(effects, effects->references[i]))
            continue;
        if (word >= script.to_clear_words) {
            script.to_clear_words = word + word / 4 + 1;
            script.to_clear = meta_resize(script.to_clear, script.to_clear_words * sizeof *script.to_clear);
        }
        script.to_clear[word] = value ? script.to_clear[word] | bit : script.to_clear[word] & ~bit;
    }
}

static void *copy_of(const void *items, size_t bytes)
{
    return bytes ? meta_copy(items, bytes) : NULL;
}

void heap_follow(const struct heap_script *given)
{
    playback_script = true;
    script.effect_count = given->effect_count;
    script.effects = copy_of(given->effects, given->effect_count * sizeof *given->effects);
    for (struct gc_effects *effects = script.effects; effects < script.effects + script.effect_count; effects++) {
        effects->references = copy_of(effects->references, effects->reference_count * sizeof *effects->references);
        set_to_clear(effects, true);
    }
    script.last_read_count = given->last_read_count;
    script.last_reads = copy_of(given->last_reads, given->last_read_count * sizeof *given->last_reads);
}

uint64_t playback_next_allocation(void)
{
    return script.next_effect < script.effect_count ? script.effects[script.next_effect].allocation : UINT64_MAX;
}

const struct gc_effects *playback_take(void)
{
    const struct gc_effects *effects = &script.effects[script.next_effect++];
    set_to_clear(effects, false);
    return effects;
}

bool playback_reads_later(uint64_t reference)
{
    uint64_t ordinal = references_ordinal(reference);
    return ordinal >= script.last_read_count || script.last_reads[ordinal] >= heap_allocation_count();
}

bool playback_clears_later(uint64_t reference)
{
    uint64_t ordinal = references_ordinal(reference);
    return ordinal / 64 < script.to_clear_words && script.to_clear[ordinal / 64] >> ordinal % 64 & 1;
}

void playback_give_up(void)
{
    script.too_small = true;
    machine_abandon();
}

bool heap_was_too_small(void)
{
    return script.too_small;
}
