/* Decides what is a point, and learns what is contended: fields, the classes of monitors, and for elements the methods
 * that access them. */
#include "analysis/hunt/points.h"

#include "analysis/hunt/places.h"
#include "analysis/hunt/race_watch.h"
#include "analysis/hunt/user_code.h"
#include "analysis/origin.h"
#include "analysis/races/detector.h"
#include "analysis/reordering/weak_memory.h"
#include "analysis/scheduler_work.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "base/test_frameworks.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/threads.h"
#include "vm/launch/option_syntax.h"

#include <string.h>
#include <xxhash.h>

enum { FRAMES_SEARCHED = 16, ACCESSES = PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE };

enum call_role { CALL_PLAIN, CALL_PLAIN_ACCESS, CALL_SHARES };

static struct {
    enum point_set set;
    bool learns, has_weak_memory;
    struct key_map contended, roles, lessons;
    struct buffer known; /* the keys of `contended` */
    struct observer learner;
} points;

/* It is defined as if it came from where its original did. */
static bool is_mock_or_proxy(const struct class *class)
{
    const char *name = class->name->text;
    return !class->file->source_file && !class->is_hidden &&
           (strstr(name, "Mock$") || strstr(name, "$Proxy") || strstr(name, "$ByteBuddy$"));
}

bool points_is_subject(const struct class *class)
{
    return origin_is_program(class) && !is_mock_or_proxy(class) && !test_frameworks_have(class->name->text);
}

/* Every thread goes through these as it starts and ends, and they would only thin the points out. */
static bool keeps_threads(const struct method *method)
{
    return method->holder->name == SYMBOL("java/lang/ThreadGroup") ||
           method->holder->name == SYMBOL("java/lang/Thread");
}

static uint64_t tag_key(uint32_t tag)
{
    return origin_mix(2, tag);
}

static bool is_contended(uint64_t key)
{
    return key_map_get(&points.contended, key);
}

static bool has_contended_elements(const struct method *method)
{
    return is_contended(tag_key(race_method_tag(method)));
}

static enum call_role role_of_unsafe(const struct method *callee)
{
    const char *name = callee->name->text;
    if (strstr(name, "Volatile") || option_after(name, "compareAnd") || option_is_among(name, "park unpark"))
        return CALL_SHARES;
    return option_after(name, "get") || option_after(name, "put") ? CALL_PLAIN_ACCESS : CALL_PLAIN;
}

static enum call_role find_role(const struct method *callee)
{
    const char *class = callee->holder->name->text, *name = callee->name->text;
    if (strcmp(class, "java/lang/Thread") == 0)
        return option_is_among(name, "start0 interrupt0 isAlive getState onSpinWait") ? CALL_SHARES : CALL_PLAIN;
    if (!(callee->access & ACC_NATIVE))
        return CALL_PLAIN;
    if (strcmp(class, "jdk/internal/misc/Unsafe") == 0)
        return role_of_unsafe(callee);
    bool uses_world =
        option_after(class, "java/io/") || option_after(class, "sun/nio/") || option_after(class, "java/net/");
    return uses_world || strcmp(name, "halt0") == 0 ? CALL_SHARES : CALL_PLAIN;
}

static enum call_role role_of(const struct method *callee)
{
    if (!callee || callee->holder->loader != loader_boot())
        return CALL_PLAIN;
    uint64_t *role = key_map_at(&points.roles, origin_method_key(callee));
    if (!*role)
        *role = find_role(callee) + 1;
    return (enum call_role)(*role - 1);
}

bool points_reads_referent(const struct field *field, const struct method *callee)
{
    if (field)
        return field->name == LIBRARY_FIELD_NAME(reference_referent);
    return callee && callee->name == SYMBOL("get0") && callee->holder->name == SYMBOL("java/lang/ref/Reference");
}

/* Constructors, strings and boxes share nothing. */
static bool may_share(const struct method *callee)
{
    const char *class = callee->holder->name->text;
    return callee->name != SYMBOL("<init>") && !user_code_has(callee->holder) &&
           (!option_after(class, "java/lang/") || option_is_among(class, "java/lang/Thread java/lang/Object"));
}

/* Whether it may be a point; for a lock that depends on the object. */
static bool is_candidate(enum probe_kind kind, const struct method *method, const struct field *field,
                         const struct method *callee)
{
    if (points.set == POINTS_NONE || (field && field->access & ACC_FINAL && points.set < POINTS_PROGRAM))
        return false;
    if (virtual_scheduler_step(method, callee))
        return true;
    if (points.set == POINTS_OWN)
        return (user_code_has(method->holder) && (kind != PROBE_CALL || !callee || may_share(callee))) ||
               (kind == PROBE_CALL && callee && callee->name == SYMBOL("onSpinWait"));
    if (keeps_threads(method) && kind != PROBE_CALL)
        return field && field->name == LIBRARY_FIELD_NAME(thread_interrupted);
    if (kind == PROBE_LOCK ||
        (points.set == POINTS_PROGRAM && (points_is_subject(method->holder) || points_reads_referent(field, callee))))
        return true;
    if (points.set == POINTS_VARIABLES && kind & ACCESSES && points_is_subject(method->holder))
        return true;
    if (field)
        return is_contended(origin_field_key(field)) ||
               (field->access & ACC_VOLATILE && points.set >= POINTS_SYNCHRONISATION);
    if (kind & ACCESSES || (callee && callee->name == SYMBOL("arraycopy")))
        return has_contended_elements(method);
    return role_of(callee) >= (points.set >= POINTS_SYNCHRONISATION ? CALL_PLAIN_ACCESS : CALL_SHARES);
}

static bool is_probed(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                      struct method *callee)
{
    return is_candidate(kind, method, field, callee) ||
           (points.learns && kind != PROBE_LOCK && race_probe_filter(kind, method, offset, field, callee)) ||
           (points.has_weak_memory && weak_memory_probe_filter(kind, method, field, callee));
}

uint64_t points_key(struct setting setting, bool learns)
{
    uint64_t knowledge = setting.points > POINTS_OWN ? XXH3_64bits(points.known.data, points.known.length) : 0;
    return origin_mix(knowledge, 4U * setting.points + 2U * setting.has_weak_memory + learns);
}

void points_assume(struct setting setting, bool learns)
{
    points.set = setting.points;
    points.has_weak_memory = setting.has_weak_memory;
    points.learns = learns;
}

void points_select(struct setting setting, bool learns)
{
    points_assume(setting, learns);
    unsigned kinds = points.set == POINTS_NONE ? 0 : ACCESSES | PROBE_LOCK | PROBE_CALL | PROBE_FROM_COMPILED;
    probe_select(kinds | (learns ? RACE_PROBES : 0) | (setting.has_weak_memory ? WEAK_MEMORY_PROBES : 0), is_probed);
}

static bool includes_lock(const struct probe_point *point)
{
    if (keeps_threads(point->method) || (point->callee && keeps_threads(point->callee)))
        return false;
    if (points.set == POINTS_OWN)
        return user_code_has(point->method->holder);
    return points.set >= POINTS_SYNCHRONISATION || is_contended(origin_class_key(class_of(point->object)));
}

static const struct probe_point *recognise(const struct probe_point *point)
{
    if (points.set == POINTS_NONE)
        return NULL;
    if (point->kind == PROBE_LOCK)
        return includes_lock(point) ? point : NULL;
    bool is_sure = !points.learns && !points.has_weak_memory && point->kind != PROBE_CALL;
    return is_sure || is_candidate(point->kind, point->method, point->access.field, point->callee) ? point : NULL;
}

/* The insides of the scheduler of virtual threads are no more the program's than the kernel's are. */
static bool is_within_scheduler(const struct probe_point *point)
{
    return !origin_is_program(point->method->holder) && virtual_scheduler_exists() &&
           !virtual_scheduler_step(point->method, point->callee) &&
           (virtual_scheduler_is_carrier(current_thread) || scheduler_work_roles() & ~(1U << SCHEDULER_LISTS));
}

const struct probe_point *points_recognise(const struct probe_point *probed)
{
    const struct probe_point *point = recognise(probed);
    return point && !is_within_scheduler(point) ? point : NULL;
}

/* The library's locks and latches spin a few times after each wake, before they look at their deadline. If they gave
 * way there, what they wait for would always come just in time. */
bool points_is_spin_wait(const struct probe_point *point)
{
    return point->callee && point->callee->name == SYMBOL("onSpinWait") &&
           !option_after(point->method->holder->name->text, "java/util/concurrent/locks/AbstractQueued");
}

uint64_t points_site_within(const struct thread *thread, uint64_t site)
{
    struct stack_walk walk = stack_walk(thread);
    for (int depth = 0; depth < FRAMES_SEARCHED && stack_next(&walk); depth++)
        if (!walk.method->holder->is_hidden && origin_is_program(walk.method->holder))
            return origin_mix(site, places_key(walk.method, walk.offset));
    return site;
}

uint64_t points_site(const struct probe_point *point)
{
    if (origin_is_program(point->method->holder))
        return places_key(point->method, point->offset);
    uint64_t site = origin_mix(origin_method_key(point->method), point->offset);
    if (virtual_scheduler_step(point->method, point->callee) == STEP_MOUNTS)
        return origin_mix(site, object_peek(point->object, LIBRARY_FIELD(thread_java_id), 'J').bits);
    return points_site_within(current_thread, site);
}

bool points_is_racy(const struct probe_point *point)
{
    const struct field *field = point->access.field;
    if (!point->access.holder || point->access.ordered)
        return false;
    return field ? is_contended(origin_field_key(field)) : has_contended_elements(point->method);
}

bool points_were_contended(const struct field *field)
{
    if (field)
        return key_map_get(&points.lessons, origin_field_key(field));
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && origin_is_conduit(walk.method))
        continue;
    return key_map_get(&points.lessons, tag_key(race_method_tag(walk.method)));
}

static void note_lesson(uint64_t key)
{
    *key_map_at(&points.lessons, key) = true;
}

static void learn(const struct race *race)
{
    if (race->is_monitor) {
        note_lesson(origin_class_key(class_of(race->holder)));
    } else if (race->field) {
        /* The caches of java.lang and its like would only thin the points out. */
        const char *class = race->field->holder->name->text;
        if (!race->is_benign || option_after(class, "java/util/") ||
            race->field->name == LIBRARY_FIELD_NAME(thread_interrupted))
            note_lesson(origin_field_key(race->field));
    } else {
        note_lesson(tag_key(race->earlier.method));
        note_lesson(tag_key(race->later.method));
    }
    race_watch_note(race);
}

static void forget_addresses(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    (void)event;
    race_detector_forget();
}

static struct observer *detector_for(void (*found)(const struct race *race))
{
    points.learner = *race_detector(&(struct race_options){.found = found, .reports_contention = true});
    points.learner.collected = forget_addresses;
    return &points.learner;
}

struct observer *points_learner(void)
{
    key_map_free(&points.lessons);
    return detector_for(learn);
}

struct observer *points_race_watcher(void)
{
    return detector_for(race_watch_note);
}

static void know(uint64_t key)
{
    if (!key || is_contended(key))
        return;
    *key_map_at(&points.contended, key) = true;
    BUFFER_PUSH(&points.known, uint64_t, key);
}

void points_keep_lessons(void)
{
    for (size_t i = 0; i < points.lessons.capacity; i++)
        know(points.lessons.entries[i].key);
}

struct span points_knowledge(void)
{
    return buffer_span(&points.known);
}

void points_replace_knowledge(struct span knowledge)
{
    key_map_free(&points.contended);
    points.known.length = 0;
    for (size_t at = 0; at < knowledge.length; at += sizeof(uint64_t)) {
        uint64_t key;
        memcpy(&key, knowledge.data + at, sizeof key);
        know(key);
    }
}
