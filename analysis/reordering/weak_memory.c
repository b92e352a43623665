/* Turns what observers hear into the model's terms, and adds the edges that come from no access.
 *
 * A store's note has the value that it overwrote, so the latest value is always memory's own. That keeps the history
 * right where the VM writes without a report; and where memory is not as the last store left it, nothing is stale.
 *
 * A virtual thread counts as its carrier. The scheduler is Java code, so its accesses give the edges between carriers.
 * A collection stops all threads, so nothing from before it is stale, and references in the notes stay valid. */
#include "analysis/reordering/weak_memory.h"

#include "analysis/origin.h"
#include "analysis/reordering/store_order.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/classlib/fields.h"
#include "vm/control/stale_reads.h"
#include "vm/inspect/library.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/threads.h"
#include "vm/machine.h"

#include <string.h>

enum {
    MOST_STORES = 1 << 16,
    LONGEST_FOLLOWED_COPY = 64, /* elements */
    /* All but plain reads must see a store in the end, and on any processor they do so long before this. */
    LONGEST_DELAY_NANOS = 1000000,
    MONITOR_OFFSET = offsetof(struct object, state),
};

struct initialisation {
    uint32_t lane;
    const struct class *class;
};

static struct {
    struct observer observer;
    struct weak_memory_options options;
    struct key_map lanes;          /* by thread */
    struct key_map may_link;       /* by thread; otherwise its stack need not be looked at */
    struct buffer initialisations; /* that are under way */
} host;

static struct memory {
    uint32_t last_thread, last_lane;
    bool has_main_returned;
    uint64_t kept_count;

    /* The read that the machine is about to ask about. Of a copy, what is left of it. */
    struct access access;
    struct accessor accessor;
    bool may_be_stale;
    struct store_note *unkept; /* of the store, if the reference that it overwrites may be wanted */

    struct access stale_access;
    struct stale_read last_read;
    struct stale_answer answer;

    struct lasting_read {
        uint32_t thread, lane; /* the first is 0 if there is none */
        uint32_t object, offset, store_lane;
        uint64_t store_time, since, repeats;
        jref holder; /* 0 after a collection, until it is read again */
        bool is_over;
    } lasting;
} memory;

static uint32_t number_of(jref object)
{
    return object ? object_at(object)->number : 0;
}

static uint32_t running_lane(void)
{
    uint32_t id = (current_thread->carrier ?: current_thread)->id;
    if (id != memory.last_thread) {
        uint64_t *lane = key_map_at(&host.lanes, id);
        memory.last_lane = (uint32_t)(*lane ?: (*lane = model_add_thread(0)));
        memory.last_thread = id;
    }
    return memory.last_lane;
}

/* Linking a handle neither races nor orders. */
static bool is_muted(void)
{
    if (!key_map_get(&host.may_link, current_thread->id))
        return false;
    enum linking linking = accessor_linking();
    *key_map_at(&host.may_link, current_thread->id) = linking != LINKING_NOT;
    return linking == LINKING_ITSELF;
}

static uint64_t bits_at(jref holder, uint64_t offset, char type)
{
    if (type == 'L')
        return object_peek_ref(holder, (uint32_t)offset);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)object_at(holder) + offset, value_bytes(type));
    return bits;
}

static uint64_t bits_of(union value value, char type)
{
    uint64_t bits = 0;
    value_store(&bits, type, value);
    return bits;
}

static struct model_access in_model(const struct access *access, uint64_t offset)
{
    return (struct model_access){running_lane(), number_of(access->holder), (uint32_t)offset,
                                 access->mode,   access->is_update,         memory.accessor.is_trusted};
}

/* Whether its values are whole fields or elements. Unsafe can take any bytes, and updates a byte by its word. */
static bool is_regular(const struct access *access)
{
    if (access->field)
        return true;
    if (!access->holder || access->offset + access->bytes >= MODEL_WHOLE_OBJECT)
        return false;
    const struct class *class = class_of(access->holder);
    size_t size = value_bytes(access->type);
    if (class_is_array(class))
        return size == 1U << class->element_shift && access->offset % size == 0;
    if (!access->is_update || access->type != 'I')
        return !access->is_copy;
    const struct field *field = layout_field_at(access->holder, access->offset);
    return field && strchr("IF", field->descriptor->text[0]);
}

static bool is_followed(const struct access *access)
{
    if (!access->is_copy)
        return is_regular(access);
    return (access->type == 'L' || !memory.accessor.is_trusted) && is_regular(access) &&
           access->bytes <= LONGEST_FOLLOWED_COPY * value_bytes(access->type);
}

static bool is_as_stored(const struct model_store *store, uint64_t bits, char type)
{
    return value_bytes(store->note.type) == value_bytes(type) && (!store->note.has_value || store->note.value == bits);
}

static void write_one(const struct access *access, uint64_t offset)
{
    struct model_access write = in_model(access, offset);
    struct model_store *store = model_write(&write);
    BUFFER_EACH (const struct initialisation, open, &host.initialisations)
        store->is_seen_by_many |= open->lane == write.lane;
    store_order_store(write.lane, write.object, write.offset, machine_tick());
    if (access->mode == MODE_VOLATILE || access->is_update)
        store_order_fence(write.lane);
    store->note = (struct store_note){
        .overwritten = bits_at(access->holder, offset, access->type),
        .value = bits_of(access->value, access->type),
        .has_value = !access->is_copy,
        .type = access->type,
        .holder = access->holder,
        .field = access->field,
        .thread = current_thread->id,
        .tick = machine_tick(),
        .nanos = host.options.nanos(),
        .accessor = memory.accessor.place,
        .caller = memory.accessor.caller,
    };
    if (access->type == 'L' && store->note.overwritten && !access->is_copy && !write.is_trusted)
        memory.unkept = &store->note;
}

static void read_latest(const struct access *access, uint64_t offset)
{
    struct model_access read = in_model(access, offset);
    if (access->is_update)
        store_order_fence(read.lane);
    store_order_load(read.lane, read.object, read.offset);
    model_read(&read, 0, access->type == 'L' ? number_of(object_peek_ref(access->holder, (uint32_t)offset)) : 0);
}

static void pass_fence(enum access_mode mode)
{
    model_fence(running_lane(), mode);
    if (mode == MODE_VOLATILE)
        store_order_fence(running_lane());
}

static void pass_lock(jref object, uint32_t offset, bool takes)
{
    uint32_t lane = running_lane();
    model_lock(lane, number_of(object), offset, takes);
    store_order_store(lane, number_of(object), offset, machine_tick());
    store_order_fence(lane);
}

/* The model has no history for it, so it gets more edges than it has earned. */
static void access_vaguely(const struct access *access)
{
    if (access->mode == MODE_VOLATILE)
        pass_fence(MODE_VOLATILE);
    if (access->write && access->holder)
        model_write(
            &(struct model_access){running_lane(), number_of(access->holder), MODEL_WHOLE_OBJECT, .is_trusted = true});
    else if (!access->write && (access->ordered || access->type == 'L' || !memory.accessor.is_trusted))
        model_see_all(running_lane());
}

static bool touches_lasting(const struct access *access)
{
    const struct lasting_read *lasting = &memory.lasting;
    return lasting->thread == current_thread->id && lasting->object == number_of(access->holder) &&
           lasting->offset - access->offset < access->bytes;
}

static void on_access(struct observer *observer, const struct access *access)
{
    (void)observer;
    memory.unkept = NULL;
    /* A copy asks about what it has read only when it has written. */
    if (!access->write) {
        memory.may_be_stale = false;
        memory.access = *access;
    }
    if (model_size() > MOST_STORES)
        model_forget();
    if (access->field && access->field->access & ACC_FINAL) {
        if (!access->write && access->type == 'L')
            model_read_final(number_of(access->holder),
                             number_of(object_peek_ref(access->holder, (uint32_t)access->offset)));
        return;
    }
    if ((!access->ordered && access->holder && accessor_is_linkage(class_of(access->holder))) || is_muted())
        return;
    memory.accessor = accessor_find(access, host.options.is_subject);
    if (touches_lasting(access))
        memory.lasting.is_over |= access->write || access->ordered || access->is_copy || memory.accessor.is_trusted;
    if (!is_followed(access)) {
        access_vaguely(access);
        return;
    }
    if (!access->write)
        memory.may_be_stale = !memory.accessor.is_trusted && (!access->is_update || access->is_weak);
    if (!access->write && memory.may_be_stale && !access->is_update && !access->is_copy)
        return;
    for (uint64_t at = access->offset; at < access->offset + access->bytes; at += value_bytes(access->type))
        (access->write ? write_one : read_latest)(access, at);
}

static uint64_t site_of_access(void)
{
    const struct accessor *accessor = &memory.accessor;
    uint64_t site = origin_mix(origin_method_key(accessor->place.method), accessor->place.offset);
    if (accessor->caller.method)
        site = origin_mix(origin_mix(site, origin_method_key(accessor->caller.method)), accessor->caller.offset);
    return site;
}

static bool has_overwritten_value(const struct store_note *note)
{
    return note->type != 'L' || !note->overwritten ||
           (note->kept && memory.kept_count - note->kept < STALE_REFERENCE_PLACES);
}

/* Of the stores that the model lets it miss, those whose old values can be had. */
static uint32_t count_missable(const struct access *access, const struct model_access *read)
{
    uint32_t most = model_missable(read), count = 0;
    if (!most)
        return 0;
    uint64_t later = bits_at(access->holder, read->offset, access->type);
    for (const struct model_store *store = model_latest(read->object, read->offset); count < most; count++) {
        if (!is_as_stored(store, later, access->type) || !has_overwritten_value(&store->note) ||
            (access->ordered && host.options.nanos() - store->note.nanos > LONGEST_DELAY_NANOS))
            break;
        later = store->note.overwritten;
        store = model_previous(store);
    }
    return count;
}

/* `*bits` become those that the read sees. `stored` are those of the store that it misses. */
static enum stale_manner settle_manner(enum stale_manner wish, const struct model_store *missed, uint64_t stored,
                                       uint64_t *bits)
{
    const struct access *access = &memory.access;
    *bits = missed->note.overwritten;
    if (access->ordered || wish == MANNER_ONCE)
        return MANNER_ONCE;
    if (wish == MANNER_LASTING)
        return access->is_copy || (memory.lasting.thread && !memory.lasting.is_over) ? MANNER_ONCE : wish;
    uint64_t old_half = wish == MANNER_LOW_HALF ? UINT32_MAX : ~(uint64_t)UINT32_MAX,
             torn = (*bits & old_half) | (stored & ~old_half);
    if (!strchr("JD", access->type) || missed->access.mode != MODE_PLAIN || missed->access.is_update || torn == *bits ||
        torn == stored)
        return MANNER_ONCE;
    *bits = torn;
    return wish;
}

/* Processors keep the reads of one location in order, and hold no store back for long. */
static enum stale_cause cause_of(const struct model_access *read, const struct model_store *missed,
                                 enum stale_manner manner)
{
    if (manner != MANNER_ONCE)
        return manner == MANNER_LASTING ? CAUSE_COMPILER : CAUSE_NARROW_JVM;
    if (host.options.nanos() - missed->note.nanos > LONGEST_DELAY_NANOS)
        return CAUSE_COMPILER;
    if (memory.access.is_copy)
        return CAUSE_WEAKER_PROCESSOR;
    for (const struct model_store *later = model_latest(read->object, read->offset);
         later && later->time >= missed->time; later = model_previous(later))
        for (size_t i = 0; i < MODEL_SIGHTINGS; i++)
            if (later->sightings[i].lane == read->lane)
                return CAUSE_COMPILER;
    return store_order_miss(read->lane, missed->access.lane, missed->note.tick) ? CAUSE_X86 : CAUSE_WEAKER_PROCESSOR;
}

static void answer_stale(struct world_call *call, const struct model_access *read, uint32_t choice)
{
    const struct access *access = &memory.access;
    uint32_t count = 1 + (choice - 1) / MANNER_COUNT;
    const struct model_store *missed = model_latest(read->object, read->offset);
    uint64_t stored = bits_at(access->holder, read->offset, access->type), bits;
    for (uint32_t i = 1; i < count; i++, missed = model_previous(missed))
        stored = missed->note.overwritten;
    enum stale_manner manner = settle_manner((choice - 1) % MANNER_COUNT, missed, stored, &bits);
    union value seen = value_load(&bits, access->type);

    memory.stale_access = *access;
    memory.stale_access.offset = read->offset;
    memory.stale_access.bytes = value_bytes(access->type);
    memory.last_read = (struct stale_read){.access = &memory.stale_access,
                                           .manner = manner,
                                           .cause = cause_of(read, missed, manner),
                                           .seen = seen,
                                           .stored = value_load(&stored, access->type),
                                           .missed = missed,
                                           .overtaker = model_overtaker(read->lane, missed)};
    if (manner >= MANNER_LOW_HALF)
        model_read(read, count - 1, 0);
    model_read(read, count, access->type == 'L' ? number_of(seen.ref) : 0);
    if (manner == MANNER_LASTING)
        memory.lasting =
            (struct lasting_read){current_thread->id,  read->lane,   read->object, read->offset,
                                  missed->access.lane, missed->time, model_now(),  .holder = access->holder};
    if (access->type == 'L' && bits)
        bits = 1 + missed->note.kept % STALE_REFERENCE_PLACES;
    memory.answer = (struct stale_answer){read->offset, bits, missed->note.thread, missed->note.tick};
    call->result = manner == MANNER_LASTING ? STALE_LASTING : STALE_ONCE;
    call->output = (struct world_bytes){&memory.answer, sizeof memory.answer};
}

/* Goes through the values that are left, up to the first that is stale. */
static void answer_read(struct world_call *call)
{
    struct access *access = &memory.access;
    size_t size = value_bytes(access->type);
    for (; access->bytes && !call->result; access->offset += size, access->bytes -= size) {
        struct model_access read = in_model(access, access->offset);
        uint32_t count = count_missable(access, &read),
                 choice = count ? host.options.choose(false, site_of_access(), 1 + count * MANNER_COUNT) : 0;
        if (choice)
            answer_stale(call, &read, choice);
        else if (!access->is_copy)
            read_latest(access, access->offset);
    }
}

static bool still_lasts(void)
{
    const struct lasting_read *lasting = &memory.lasting;
    return !lasting->is_over && model_last_barrier(lasting->lane) < lasting->since &&
           !model_knows(lasting->lane, lasting->store_lane, lasting->store_time);
}

static uint64_t repeat_lasting(struct world_call *call)
{
    if (running_lane() == memory.lasting.lane && still_lasts()) {
        memory.lasting.holder = memory.access.holder;
        return ++memory.lasting.repeats;
    }
    memory.lasting.thread = 0;
    call->result = STALE_CATCHES_UP;
    if (memory.may_be_stale)
        read_latest(&memory.access, memory.access.offset);
    return 0;
}

uint64_t weak_memory_answer(struct world_call *call)
{
    const struct access *access = &memory.access;
    if (call->operation == WORLD_keep_reference) {
        if (memory.unkept) {
            memory.unkept->kept = ++memory.kept_count;
            call->result = (int64_t)(1 + memory.kept_count % STALE_REFERENCE_PLACES);
        }
        memory.unkept = NULL;
    } else if (access->is_update) {
        if (memory.may_be_stale &&
            bits_at(access->holder, access->offset, access->type) == bits_of(access->value, access->type) &&
            host.options.choose(true, site_of_access(), 2))
            call->result = STALE_FAILS;
    } else if (!access->is_copy && touches_lasting(access)) {
        return repeat_lasting(call);
    } else if (memory.may_be_stale) {
        answer_read(call);
    }
    return 0;
}

const struct stale_read *weak_memory_last_read(void)
{
    return &memory.last_read;
}

bool weak_memory_abandon(void)
{
    if (memory.lasting.thread && memory.lasting.holder && still_lasts())
        stale_reads_undo_store(memory.lasting.holder);
    return memory.lasting.thread;
}

static void on_fencing(struct observer *observer, unsigned mode)
{
    (void)observer;
    if (!is_muted())
        pass_fence(mode);
}

static void on_locking(struct observer *observer, jref object, bool takes)
{
    (void)observer;
    if (!is_muted())
        pass_lock(object, MONITOR_OFFSET, takes);
}

/* A system call is a full fence, so a message through a pipe or a file orders like one through a queue. */
static void on_performed(struct observer *observer, const struct world_call *call)
{
    (void)observer;
    if (call->operation == WORLD_wall_clock || call->operation == WORLD_steady_clock)
        model_keep_time(running_lane());
    else if (!(world_operation_info[call->operation].traits & WORLD_PROPOSED) && !is_muted())
        pass_fence(MODE_VOLATILE);
}

static void on_looking(struct observer *observer, jref object)
{
    (void)observer;
    (void)object;
    if (!is_muted())
        model_see_all(running_lane());
}

/* A bootstrap method has returned, and the VM will hand its call site to any thread. */
static bool links_call_site(const struct method *callee)
{
    return callee->name == SYMBOL("linkToTargetMethod") || callee->name == SYMBOL("linkToCallSiteMethod");
}

bool weak_memory_probe_filter(enum probe_kind kind, const struct method *method, const struct field *field,
                              const struct method *callee)
{
    if (kind == PROBE_CALL)
        return accessor_links(method) || (callee && links_call_site(callee));
    if (field && field->access & ACC_FINAL)
        return kind == PROBE_READ && !(field->access & ACC_STATIC) && strchr("L[", field->descriptor->text[0]);
    return kind & (PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE) &&
           !(field && !(field->access & ACC_VOLATILE) && accessor_is_linkage(field->holder));
}

static void on_approaching(struct observer *observer, const struct probe_point *point)
{
    (void)observer;
    if (point->kind == PROBE_CALL && accessor_links(point->method))
        *key_map_at(&host.may_link, current_thread->id) = true;
    if (point->kind == PROBE_CALL && point->callee && links_call_site(point->callee))
        model_show_all(running_lane());
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind == CLASS_EVENT_INIT)
        BUFFER_PUSH(&host.initialisations, struct initialisation, {running_lane(), event->class});
}

/* No probe reports the use of a class, so every thread gets the edge from an initialiser. From one of the library's it
 * gets only what that has stored itself: the library initialises classes at any time, as a thread ends for one. */
static void on_class_stepped(struct observer *observer, const struct class_step *step)
{
    (void)observer;
    if (step->kind != CLASS_STEP_INITIALISED && step->kind != CLASS_STEP_FAILED)
        return;
    struct buffer *all = &host.initialisations;
    bool shows_all = true;
    BUFFER_EACH (struct initialisation, open, all)
        if (open->lane == running_lane() && open->class->name->text == step->name) {
            shows_all =
                origin_is_program(open->class) && class_declared_method(open->class, SYMBOL("<clinit>"), SYMBOL("()V"));
            all->length -= sizeof *open;
            *open = *(struct initialisation *)(all->data + all->length);
            break;
        }
    if (shows_all)
        model_show_all(running_lane());
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    if (class_of(exception)->name == SYMBOL("java/lang/InterruptedException"))
        model_see_all(running_lane());
}

static void on_collected(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    (void)event;
    store_order_forget();
    model_forget();
    memory.lasting.holder = 0;
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer;
    memory.has_main_returned |= !by_exit;
}

static void on_thread_started(struct observer *observer, struct thread *thread)
{
    (void)observer;
    if (thread->is_virtual || thread == current_thread)
        return;
    /* It is a shutdown hook, and the other threads have been waited for. */
    if (memory.has_main_returned && current_thread->id == 1)
        model_see_all(running_lane());
    uint32_t lane = model_add_thread(running_lane());
    *key_map_at(&host.lanes, thread->id) = lane;
    store_order_start_thread(running_lane(), lane);
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    if (thread->is_virtual)
        return;
    pass_lock(thread->object, LIBRARY_FIELD(thread_link), false);
    pass_lock(java_thread_details(thread->object), LIBRARY_FIELD(thread_status), false);
}

struct observer *weak_memory_begin(const struct weak_memory_options *options)
{
    model_reset();
    store_order_begin(options->finds_causes);
    key_map_free(&host.lanes);
    key_map_free(&host.may_link);
    host.initialisations.length = 0;
    memory = (struct memory){0};
    host.options = *options;
    host.observer = (struct observer){.accessing = on_access,
                                      .fencing = on_fencing,
                                      .locking = on_locking,
                                      .performed = on_performed,
                                      .approaching = on_approaching,
                                      .class_stepped = on_class_stepped,
                                      .thrown = on_thrown,
                                      .collected = on_collected,
                                      .looking = on_looking,
                                      .class_changed = on_class_changed,
                                      .ending = on_ending,
                                      .thread_started = on_thread_started,
                                      .thread_ended = on_thread_ended};
    return &host.observer;
}
