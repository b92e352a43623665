/* Holds the script of a heap that follows. A run of days clears billions of references, so each number is kept as its
 * distance from the one before, at seven bits a byte. */
#include "vm/gc/script_playback.h"

#include "vm/arena/pool.h"
#include "vm/gc/heap.h"
#include "vm/gc/references.h"
#include "vm/gc/script.h"
#include "vm/gc/spaces/side_tables.h"
#include "vm/machine.h"

#include <string.h>

bool playback_script MACHINE_STATE;

enum { NUMBER_BITS = 7, MORE = 1 << NUMBER_BITS, MOST_NUMBER_BYTES = 10, EFFECT_NUMBERS = 3 };

static struct {
    uint8_t *next, *end; /* in SCRIPT_EFFECTS */
    uint64_t last_added, last_named;
    struct gc_effects taken;
    VECTOR(uint64_t) references; /* of `taken` */
    uint64_t next_allocation, last_taken;
    size_t last_read_count;
    bool too_small;
} script MACHINE_STATE = {.next_allocation = UINT64_MAX};

/* A forged recording may name any number, and no run can have allocated more references than this. */
static bool is_plausible(const struct gc_effects *effects, uint64_t reference)
{
    return reference < effects->allocation && references_ordinal(reference) <= UINT32_MAX;
}

/* SCRIPT_CLEARS has a bit for each reference that effects not yet taken name. */
static void set_to_clear(const struct gc_effects *effects, bool value)
{
    for (size_t i = 0; i < effects->reference_count; i++) {
        if (!is_plausible(effects, effects->references[i]))
            continue;
        uint64_t ordinal = references_ordinal(effects->references[i]), bit = 1UL << ordinal % 64;
        uint64_t *word = &SCRIPT_CLEARS[ordinal / 64];
        arena_use(word, sizeof *word);
        *word = value ? *word | bit : *word & ~bit;
    }
}

static void put_number(uint64_t number)
{
    for (; number >= MORE; number >>= NUMBER_BITS)
        *script.end++ = (uint8_t)(number | MORE);
    *script.end++ = (uint8_t)number;
}

static uint64_t take_number(void)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += NUMBER_BITS) {
        number |= (uint64_t)(*script.next % MORE) << shift;
        if (*script.next++ < MORE)
            return number;
    }
}

void heap_follow(const uint64_t *last_reads, size_t count)
{
    playback_script = true;
    script.next = script.end = SCRIPT_EFFECTS;
    script.last_read_count = count < SURVEY_REFERENCE_LIMIT ? count : SURVEY_REFERENCE_LIMIT;
    if (!count)
        return;
    arena_use(SCRIPT_READS, script.last_read_count * sizeof *last_reads);
    memcpy(SCRIPT_READS, last_reads, script.last_read_count * sizeof *last_reads);
}

bool heap_add_to_script(const struct gc_effects *effects)
{
    size_t most_bytes = (EFFECT_NUMBERS + effects->reference_count) * MOST_NUMBER_BYTES;
    if (most_bytes > (size_t)(SCRIPT_EFFECTS_END - script.end))
        return false;
    arena_use(script.end, most_bytes);
    if (script.end == SCRIPT_EFFECTS)
        script.next_allocation = effects->allocation;
    else
        put_number(effects->allocation - script.last_added);
    script.last_added = effects->allocation;
    put_number(effects->failure);
    put_number(effects->reference_count);
    for (size_t i = 0; i < effects->reference_count; script.last_named = effects->references[i++]) {
        uint64_t step = effects->references[i] - script.last_named;
        put_number(step << 1 ^ (uint64_t)((int64_t)step >> 63));
    }
    set_to_clear(effects, true);
    return true;
}

uint64_t playback_next_allocation(void)
{
    return script.next_allocation;
}

const struct gc_effects *playback_take(void)
{
    enum gc_failure failure = (enum gc_failure)take_number();
    script.references.count = 0;
    for (uint64_t left = take_number(); left > 0; left--) {
        uint64_t step = take_number();
        vector_push(&script.references, script.last_taken += step >> 1 ^ -(step & 1));
    }
    script.taken =
        (struct gc_effects){script.next_allocation, script.references.items, script.references.count, failure};
    script.next_allocation = script.next < script.end ? script.next_allocation + take_number() : UINT64_MAX;
    set_to_clear(&script.taken, false);
    return &script.taken;
}

bool playback_reads_later(uint64_t reference)
{
    uint64_t ordinal = references_ordinal(reference);
    return ordinal >= script.last_read_count || SCRIPT_READS[ordinal] >= heap_allocation_count();
}

bool playback_clears_later(uint64_t reference)
{
    uint64_t ordinal = references_ordinal(reference);
    return ordinal <= UINT32_MAX && SCRIPT_CLEARS[ordinal / 64] >> ordinal % 64 & 1;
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
