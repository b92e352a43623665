/* Each thread has a view: a vector clock of the stores that it cannot miss. A read may go back through its location's
 * stores until it comes to one that
 *
 *   - is in its view, by happens-before;
 *   - an earlier read has seen which is in its view (coherence). Only its own plain reads do not bind a plain read;
 *   - lies behind a final field or a release fence, for an object that was reached through a race;
 *   - is before it in the synchronisation order, if the read is volatile or follows one that is.
 *
 * Volatile accesses take their place in that order as they run, with one exception. A thread that has seen, through a
 * race, something later than a volatile store may still put a volatile read before that store, so long as nothing of
 * the order that precedes the read is later. Without the race that would only be another interleaving, and so a
 * program without races never has a read that may be stale. */
#include "analysis/reordering/memory_model.h"

#include "base/buffer_items.h"
#include "base/key_map.h"

#include <sys/param.h>

/* Two lanes belong to no thread, so that their times travel along the edges too. */
enum {
    ORDER_LANE, /* the latest place in the synchronisation order */
    FLOOR_LANE, /* all stores up to then are known */
    FIRST_THREAD_LANE,
};

enum { RACES_KEPT = 8 };

struct model_thread {
    struct vector_clock view;
    struct vector_clock acquirable; /* by its next acquire fence */
    struct vector_clock fenced;     /* at its last release fence */
    struct vector_clock ordered;    /* what model.ordered was at its last volatile read */
    uint64_t last_barrier, latest_raced;
    uint32_t raced[RACES_KEPT], race_count; /* the stores that it read without an edge */
};

/* Of an object that was reached through a race. It is the same for all threads, since they may hand the object on. */
struct reached_object {
    struct vector_clock published;  /* what those who stored the references knew */
    struct vector_clock guaranteed; /* the part of that which no read of the object misses */
};

static struct {
    uint64_t now;
    struct buffer threads, stores, reached;
    struct key_map latest, reached_at; /* indices from 1 */
    struct vector_clock common;        /* known to all */
    struct vector_clock ordered;       /* known to a volatile store or a full fence */
} model;

static struct model_thread *thread_at(uint32_t lane)
{
    return &BUFFER_ITEMS(&model.threads, struct model_thread)[lane - FIRST_THREAD_LANE];
}

static struct model_store *store_at(uint64_t index)
{
    return index ? &BUFFER_ITEMS(&model.stores, struct model_store)[index - 1] : NULL;
}

static uint64_t location_key(uint32_t object, uint32_t offset)
{
    return (uint64_t)object << 32 | offset;
}

void model_forget(void)
{
    BUFFER_EACH (struct model_thread, thread, &model.threads) {
        vector_clock_clear(&thread->view);
        vector_clock_clear(&thread->acquirable);
        vector_clock_clear(&thread->fenced);
        vector_clock_clear(&thread->ordered);
        thread->race_count = 0;
    }
    BUFFER_EACH (struct model_store, store, &model.stores) {
        vector_clock_clear(&store->known);
        vector_clock_clear(&store->carried);
    }
    BUFFER_EACH (struct reached_object, object, &model.reached) {
        vector_clock_clear(&object->published);
        vector_clock_clear(&object->guaranteed);
    }
    model.stores.length = model.reached.length = 0;
    key_map_free(&model.latest);
    key_map_free(&model.reached_at);
    vector_clock_clear(&model.common);
    vector_clock_clear(&model.ordered);
}

void model_reset(void)
{
    model_forget();
    model.threads.length = 0;
}

size_t model_size(void)
{
    return BUFFER_COUNT(&model.stores, struct model_store) + BUFFER_COUNT(&model.reached, struct reached_object);
}

uint64_t model_now(void)
{
    return model.now;
}

uint64_t model_last_barrier(uint32_t lane)
{
    return thread_at(lane)->last_barrier;
}

static void add_knowledge(struct vector_clock *into, uint32_t lane)
{
    vector_clock_join(into, &thread_at(lane)->view);
    vector_clock_advance(into, lane, model.now);
}

uint32_t model_add_thread(uint32_t parent)
{
    struct model_thread child = {0};
    if (parent) {
        model_keep_time(parent);
        add_knowledge(&child.view, parent);
    }
    BUFFER_PUSH(&model.threads, struct model_thread, child);
    return FIRST_THREAD_LANE + (uint32_t)BUFFER_COUNT(&model.threads, struct model_thread) - 1;
}

struct model_store *model_latest(uint32_t object, uint32_t offset)
{
    return store_at(key_map_get(&model.latest, location_key(object, offset)));
}

struct model_store *model_previous(const struct model_store *store)
{
    return store_at(store->previous);
}

static bool covers(const struct vector_clock *clock, uint32_t lane, uint64_t time)
{
    return vector_clock_time(clock, lane) >= time || vector_clock_time(clock, FLOOR_LANE) >= time;
}

static bool covers_store(const struct vector_clock *clock, const struct model_store *store)
{
    return covers(clock, store->access.lane, store->time);
}

bool model_knows(uint32_t lane, uint32_t store_lane, uint64_t store_time)
{
    return lane == store_lane || covers(&thread_at(lane)->view, store_lane, store_time) ||
           covers(&model.common, store_lane, store_time);
}

static bool is_plain(const struct model_access *access)
{
    return access->mode == MODE_PLAIN && !access->is_update;
}

static bool releases(const struct model_store *store)
{
    return store->access.mode >= MODE_RELEASE || store->access.is_trusted;
}

static struct reached_object *find_reached(uint32_t object)
{
    uint64_t index = key_map_get(&model.reached_at, object);
    return index ? &BUFFER_ITEMS(&model.reached, struct reached_object)[index - 1] : NULL;
}

/* Earlier pointers to such objects are void. */
static struct reached_object *add_reached(uint32_t object)
{
    if (!find_reached(object)) {
        BUFFER_PUSH(&model.reached, struct reached_object, {{0}, {0}});
        *key_map_at(&model.reached_at, object) = BUFFER_COUNT(&model.reached, struct reached_object);
    }
    return find_reached(object);
}

/* Whether a read that is in this one's view has seen the store. */
static bool was_seen(const struct model_access *read, const struct model_store *store)
{
    const struct model_thread *thread = thread_at(read->lane);
    for (const struct sighting *seen = store->sightings; seen < store->sightings + MODEL_SIGHTINGS && seen->lane;
         seen++) {
        bool is_loose =
            seen->lane == read->lane && seen->is_plain && is_plain(read) && seen->time > thread->last_barrier;
        if (!is_loose && (model_knows(read->lane, seen->lane, seen->time) ||
                          (read->mode == MODE_VOLATILE && store->access.mode != MODE_VOLATILE &&
                           covers(&model.ordered, seen->lane, seen->time))))
            return true;
    }
    return store->is_seen_by_many;
}

static bool is_ordered_before(const struct model_store *store, const struct model_access *read)
{
    const struct model_thread *thread = thread_at(read->lane);
    if (read->mode != MODE_VOLATILE)
        return !is_plain(read) && covers_store(&thread->ordered, store);
    if (store->access.mode != MODE_VOLATILE)
        return store->is_seen_in_order || covers_store(&model.ordered, store);
    return thread->latest_raced < store->time || vector_clock_time(&thread->view, ORDER_LANE) >= store->time;
}

uint32_t model_missable(const struct model_access *read)
{
    const struct model_store *store = model_latest(read->object, read->offset);
    if (!store || store->access.lane == read->lane || read->is_trusted || read->is_update)
        return 0;
    const struct model_store *whole = model_latest(read->object, MODEL_WHOLE_OBJECT);
    const struct reached_object *reached = find_reached(read->object);
    uint32_t count = 0;
    for (; store && count < MODEL_HISTORY; store = model_previous(store), count++)
        if (model_knows(read->lane, store->access.lane, store->time) || (whole && whole->time > store->time) ||
            (reached && covers_store(&reached->guaranteed, store)) || was_seen(read, store) ||
            is_ordered_before(store, read))
            break;
    return count;
}

static void add_writers_knowledge(struct vector_clock *into, const struct model_store *store)
{
    vector_clock_join(into, &store->known);
    vector_clock_advance(into, store->access.lane, store->time);
}

static void note_sighting(const struct model_access *read, struct model_store *store)
{
    store->is_seen_in_order |= read->mode == MODE_VOLATILE;
    for (struct sighting *seen = store->sightings; seen < store->sightings + MODEL_SIGHTINGS; seen++) {
        if (!seen->lane)
            *seen = (struct sighting){read->lane, true, model.now};
        if (seen->lane == read->lane) {
            seen->is_plain &= is_plain(read);
            return;
        }
    }
    store->is_seen_by_many = true;
}

static void note_race(struct model_thread *thread, const struct model_store *store, uint32_t referent)
{
    uint32_t index = (uint32_t)(store - store_at(1)) + 1;
    if (!thread->race_count || thread->raced[(thread->race_count - 1) % RACES_KEPT] != index)
        thread->raced[thread->race_count++ % RACES_KEPT] = index;
    thread->latest_raced = MAX(thread->latest_raced, store->time);
    if (!referent)
        return;
    struct reached_object *reached = add_reached(referent);
    add_writers_knowledge(&reached->published, store);
    vector_clock_join(&reached->guaranteed, &store->carried);
}

static void read_from(const struct model_access *read, struct model_store *store, uint32_t referent)
{
    struct model_thread *thread = thread_at(read->lane);
    bool acquires = read->mode >= MODE_ACQUIRE || read->is_trusted;
    struct vector_clock *into = acquires ? &thread->view : &thread->acquirable;
    vector_clock_join(into, &store->carried);
    if (model_knows(read->lane, store->access.lane, store->time))
        return;
    if (releases(store))
        add_writers_knowledge(into, store);
    if (releases(store) && acquires)
        return;
    note_sighting(read, store);
    note_race(thread, store, referent);
}

static void follow_reference(uint32_t object, uint32_t referent, bool is_final)
{
    if (!referent || !find_reached(object))
        return;
    struct reached_object *to = add_reached(referent);
    const struct reached_object *from = find_reached(object);
    vector_clock_join(&to->published, &from->published);
    vector_clock_join(&to->guaranteed, &from->guaranteed);
    if (is_final)
        vector_clock_join(&to->guaranteed, &from->published);
}

void model_read(const struct model_access *read, uint32_t missed, uint32_t referent)
{
    struct model_thread *thread = thread_at(read->lane);
    struct model_store *store = model_latest(read->object, read->offset);
    uint64_t place = ++model.now;
    for (; missed; missed--, store = model_previous(store))
        if (store->access.mode == MODE_VOLATILE)
            place = store->time - 1;
    if (read->mode == MODE_VOLATILE)
        vector_clock_advance(&thread->view, ORDER_LANE, place);
    if (read->mode == MODE_VOLATILE && place == model.now && !read->is_trusted)
        vector_clock_join(&thread->ordered, &model.ordered);
    if (read->mode >= MODE_ACQUIRE)
        thread->last_barrier = model.now;
    if (store)
        read_from(read, store, referent);
    struct model_store *whole = model_latest(read->object, MODEL_WHOLE_OBJECT);
    if (whole)
        read_from(read, whole, referent);
    follow_reference(read->object, referent, false);
}

/* The view at publication stands for that at the constructor's end, which it takes in. */
void model_read_final(uint32_t object, uint32_t referent)
{
    follow_reference(object, referent, true);
}

struct model_store *model_write(const struct model_access *write)
{
    struct model_thread *thread = thread_at(write->lane);
    uint64_t *latest = key_map_at(&model.latest, location_key(write->object, write->offset));
    struct model_store store = {*write, .time = ++model.now, .previous = (uint32_t)*latest};
    if (write->mode == MODE_VOLATILE)
        vector_clock_advance(&thread->view, ORDER_LANE, model.now);
    /* No program can count on the volatile stores within the library, of which each thread makes some as it ends. */
    if (write->mode == MODE_VOLATILE && !write->is_trusted)
        add_knowledge(&model.ordered, write->lane);
    store.is_seen_by_many = write->mode == MODE_VOLATILE && write->is_trusted;
    vector_clock_join(&store.known, &thread->view);
    vector_clock_join(&store.carried, &thread->fenced);
    const struct model_store *previous = model_previous(&store);
    if (previous)
        vector_clock_join(&store.carried, &previous->carried);
    if (previous && releases(previous) && !(releases(&store) && previous->access.lane == write->lane))
        add_writers_knowledge(&store.carried, previous);
    *latest = BUFFER_COUNT(&model.stores, struct model_store) + 1;
    return BUFFER_PUSH(&model.stores, struct model_store, store);
}

void model_fence(uint32_t lane, enum access_mode mode)
{
    struct model_thread *thread = thread_at(lane);
    thread->last_barrier = ++model.now;
    if (mode != MODE_RELEASE)
        vector_clock_join(&thread->view, &thread->acquirable);
    if (mode == MODE_VOLATILE) {
        vector_clock_join(&thread->view, &model.ordered);
        vector_clock_advance(&thread->view, ORDER_LANE, model.now);
        add_knowledge(&model.ordered, lane);
    }
    if (mode != MODE_ACQUIRE)
        add_knowledge(&thread->fenced, lane);
}

void model_lock(uint32_t lane, uint32_t object, uint32_t offset, bool takes)
{
    model_keep_time(lane);
    if (takes)
        model_read(&(struct model_access){lane, object, offset, .mode = MODE_ACQUIRE}, 0, 0);
    else
        model_write(&(struct model_access){lane, object, offset, .mode = MODE_RELEASE});
}

void model_see_all(uint32_t lane)
{
    vector_clock_advance(&thread_at(lane)->view, FLOOR_LANE, model.now);
}

void model_show_all(uint32_t lane)
{
    add_knowledge(&model.common, lane);
}

void model_keep_time(uint32_t lane)
{
    vector_clock_advance(&thread_at(lane)->view, ORDER_LANE, model.now);
}

const struct model_store *model_overtaker(uint32_t lane, const struct model_store *missed)
{
    const struct model_thread *thread = thread_at(lane);
    const struct model_store *within_library = NULL;
    for (uint32_t i = 0; i < MIN(thread->race_count, (uint32_t)RACES_KEPT); i++) {
        const struct model_store *store = store_at(thread->raced[(thread->race_count - 1 - i) % RACES_KEPT]);
        if (store->access.offset == MODEL_WHOLE_OBJECT ||
            !(store->access.lane == missed->access.lane ? store->time >= missed->time
                                                        : covers_store(&store->known, missed)))
            continue;
        /* The program can put an edge only through a store of its own. */
        if (!store->note.caller.method)
            return store;
        within_library = within_library ?: store;
    }
    return within_library;
}
