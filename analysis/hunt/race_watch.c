/* Only the later access has its stack at hand. `reprise races` finds both, in a recording. */
#include "analysis/hunt/race_watch.h"

#include "analysis/hunt/points.h"
#include "analysis/hunt/shared_counts.h"
#include "analysis/origin.h"
#include "base/key_map.h"
#include "vm/inspect/stacks.h"

#include <stdio.h>

static struct key_map listed;

/* Whether the code that makes the access, or that called the library to, is the program's and no test framework's. */
static bool is_programs(const struct race *race)
{
    if (race->field && origin_is_program(race->field->holder))
        return points_is_subject(race->field->holder);
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        if (!walk.method->holder->is_hidden && origin_is_program(walk.method->holder))
            return points_is_subject(walk.method->holder);
    return false;
}

static void describe_side(struct seen_access *access, struct race_side side)
{
    const struct thread *thread = thread_by_id(side.thread);
    LOCAL_TEXT(name);
    if (thread && thread->object)
        stack_describe_thread_name(&name, thread);
    snprintf(access->thread, sizeof access->thread, "%s", text_chars(&name));
    access->write = side.write;
}

static struct seen_race describe(const struct race *race, uint64_t key)
{
    struct seen_race seen = {.key = key};
    LOCAL_TEXT(field);
    LOCAL_TEXT(caller);
    origin_describe_location(&field, race->holder, race->field);
    verdict_describe_caller(&caller);
    snprintf(seen.field, sizeof seen.field, "%s", text_chars(&field));
    snprintf(seen.at, sizeof seen.at, "%s", text_chars(&caller));
    describe_side(&seen.accesses[0], race->earlier);
    describe_side(&seen.accesses[1], race->later);
    return seen;
}

void race_watch_note(const struct race *race)
{
    if (race->is_monitor || race->is_ordered || race->is_benign)
        return;
    uint64_t key = race->field ? origin_field_key(race->field)
                               : origin_mix(origin_class_key(class_of(race->holder)),
                                            (uint64_t)race->earlier.method + race->later.method);
    if ((key_map_get(&listed, key) && !trial_rules.fails_on_race) || !is_programs(race))
        return;
    *key_map_at(&listed, key) = true;
    struct seen_race seen = describe(race, key);
    shared_counts_add_race(&seen);
    if (trial_rules.fails_on_race)
        trial_fail(verdict_of(VERDICT_RACE, key, "nothing orders a %s of %s in thread \"%s\" after another thread's %s",
                              race->later.write ? "write" : "read", seen.field, seen.accesses[1].thread,
                              race->earlier.write ? "write" : "read"));
}
