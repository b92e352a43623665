/* Grows a spanning tree from the roots, in the order of preference, and sorts its objects into holdings. */
#include "analysis/oom/ownership.h"

#include "analysis/heap/frozen_threads.h"
#include "analysis/heap/jdk_fields.h"

#include <string.h>
#include <xxhash.h>

enum class_trait {
    TRAIT_LIBRARY = 1,
    TRAIT_DIRECT_BUFFER = 2,
    TRAIT_SCHEDULED_EXECUTOR = 4,
    TRAIT_THREAD_LOCAL = 8,
    TRAIT_LOADER = 16,
    TRAIT_LEADS_TO_PROGRAM = 32, /* a class of the program's, a lambda or a thread */
    TRAIT_PLAIN = 64,            /* no Reference, and none of its fields is a holder */
};

enum { NO_HOLDER = UINT32_MAX, PREFETCH_DISTANCE = 8 };

struct link {
    object_number parent, target;
    uint32_t holding;
};

struct ownership_builder {
    struct ownership *ownership;
    const struct heap_graph *graph;
    struct holders *holders;
    struct key_map field_holders;      /* by the address of a struct graph_field */
    struct key_map inner;              /* holdings, by the outer one and the holder */
    struct buffer gray, soft;          /* objects whose edges, or referents, are still to be followed */
    struct buffer put_off, in_passing; /* struct link; see claim_or_put_off */
    struct buffer into_program;        /* struct link; those that were met while `stays_in_library` */
    struct key_map local_referrers;    /* by ThreadLocal; see referrer_of */
    bool stays_in_library, follows_phantoms, has_local_referrers;
    uint32_t *thread_holdings; /* by thread, from 1 */
};

void holders_free(struct holders *holders)
{
    BUFFER_EACH (struct holder, holder, &holders->list)
        free(holder->name);
    buffer_free(&holders->list);
    key_map_free(&holders->by_name);
}

/* Takes the name. */
static uint32_t holder_named(struct ownership_builder *builder, enum holder_kind kind, char *name)
{
    struct holders *holders = builder->holders;
    uint64_t *number = key_map_at(&holders->by_name, XXH3_64bits_withSeed(name, strlen(name), kind));
    if (*number) {
        free(name);
    } else {
        BUFFER_PUSH(&holders->list, struct holder, {name, kind});
        *number = BUFFER_COUNT(&holders->list, struct holder);
    }
    return *number;
}

static struct holding *holding_at(const struct ownership *ownership, uint32_t holding)
{
    return &BUFFER_ITEMS(&ownership->holdings, struct holding)[holding];
}

/* Counts one more reference of the holder. */
static uint32_t enter(struct ownership_builder *builder, uint32_t outer, uint32_t holder)
{
    struct ownership *ownership = builder->ownership;
    uint64_t *inner = key_map_at(&builder->inner, (uint64_t)outer << 32 | holder);
    for (uint32_t each = outer; !*inner && each; each = holding_at(ownership, each)->outer)
        if (holding_at(ownership, each)->holder == holder)
            *inner = each;
    if (!*inner) {
        *inner = BUFFER_COUNT(&ownership->holdings, struct holding);
        BUFFER_PUSH(&ownership->holdings, struct holding, {.holder = holder, .outer = outer});
    }
    holding_at(ownership, *inner)->tally.references++;
    return *inner;
}

static bool is_free(const struct ownership_builder *builder, object_number object)
{
    return object && !builder->ownership->tree.parents[object];
}

/* A Finalizer leads to all the others, so none is claimed on the way. */
static bool is_claimable(const struct ownership_builder *builder, object_number object)
{
    return is_free(builder, object) && graph_class_of(builder->graph, object)->strength != STRENGTH_FINAL;
}

static void claim_alone(struct ownership_builder *builder, object_number object, object_number parent, uint32_t holding)
{
    struct spanning_tree *tree = &builder->ownership->tree;
    tree->parents[object] = parent;
    tree->order[tree->count++] = object;
    builder->ownership->holding_of[object] = holding;
}

static void claim(struct ownership_builder *builder, object_number object, object_number parent, uint32_t holding)
{
    claim_alone(builder, object, parent, holding);
    if (builder->graph->first_edges[object] != builder->graph->first_edges[object + 1])
        BUFFER_PUSH(&builder->gray, object_number, object);
}

static uint32_t find_field_holder(struct ownership_builder *builder, object_number object,
                                  const struct graph_field *field)
{
    const struct heap_graph *graph = builder->graph;
    const uint8_t *traits = builder->ownership->class_traits;
    const char *declarer = graph->classes[field->declarer].name;
    /* Scheduled tasks stay in their queue for as long as they repeat. */
    bool is_task_queue =
        (strcmp(declarer, "java.util.concurrent.ThreadPoolExecutor") == 0 &&
         strcmp(field->name, JDK_THREAD_POOL_QUEUE) == 0 &&
         !(traits[graph_class_number(graph, object)] & TRAIT_SCHEDULED_EXECUTOR)) ||
        (strcmp(declarer, "java.util.concurrent.ForkJoinPool") == 0 && strcmp(field->name, JDK_FORK_JOIN_QUEUES) == 0);
    bool is_in_source = field->name[0] != '<' && strncmp(field->name, "this$", 5) != 0;
    if (!is_task_queue && !(is_in_source && (field->is_static || !(traits[field->declarer] & TRAIT_LIBRARY))))
        return NO_HOLDER;
    return holder_named(builder, is_task_queue ? HOLDER_EXECUTOR : HOLDER_FIELD,
                        names_format("%s.%s", declarer, field->name));
}

static uint32_t holding_through(struct ownership_builder *builder, object_number object,
                                const struct graph_field *field)
{
    uint32_t outer = builder->ownership->holding_of[object];
    if (!field)
        return outer;
    uint64_t *holder = key_map_at(&builder->field_holders, (uintptr_t)field);
    if (!*holder)
        *holder = find_field_holder(builder, object, field);
    if (*holder == NO_HOLDER)
        return outer;
    return enter(builder, field->is_static && builder->graph->classes[object].is_permanent ? 0 : outer, *holder);
}

/* Cleaners are all linked to each other and to a static field, and their actions lead to what the program holds by a
 * better path, such as the queue of a Timer. So they are put off, and those that are held in passing come last. */
static void claim_or_put_off(struct ownership_builder *builder, struct link link)
{
    if (builder->follows_phantoms || graph_class_of(builder->graph, link.target)->strength != STRENGTH_PHANTOM)
        claim(builder, link.target, link.parent, link.holding);
    else
        BUFFER_PUSH(link.parent & SPANNING_ROOT ? &builder->in_passing : &builder->put_off, struct link, link);
}

/* The collector chains all references that it has cleared, whoever they belong to. */
static bool is_pending_link(const struct ownership_builder *builder, object_number object,
                            const struct graph_field *field)
{
    return field && graph_class_of(builder->graph, object)->strength &&
           strcmp(field->name, JDK_REFERENCE_NEXT_PENDING) == 0;
}

/* A reference that waits in a queue leads to all that came before it. They are the queue's, whoever else has one. */
static bool enters_queue_sideways(const struct heap_graph *graph, object_number object, const struct graph_edge *edge)
{
    if (!graph_class_of(graph, edge->target)->strength)
        return false;
    const char *from = edge->field ? graph->classes[edge->field->declarer].name : "";
    if (strcmp(from, "java.lang.ref.Reference") == 0 || strcmp(from, "java.lang.ref.ReferenceQueue") == 0)
        return false;
    for (struct graph_edge next = graph_edges(graph, edge->target); graph_next_edge(&next);)
        if (next.field && strcmp(next.field->name, JDK_REFERENCE_NEXT_QUEUED) == 0 &&
            strcmp(graph->classes[next.field->declarer].name, "java.lang.ref.Reference") == 0)
            return next.target != edge->target && next.target != object;
    return false;
}

static void follow(struct ownership_builder *builder, object_number object, const struct graph_edge *edge)
{
    const struct heap_graph *graph = builder->graph;
    struct link link = {object, edge->target, holding_through(builder, object, edge->field)};
    if (!builder->follows_phantoms &&
        (is_pending_link(builder, object, edge->field) || enters_queue_sideways(graph, object, edge)))
        BUFFER_PUSH(&builder->in_passing, struct link, link);
    else if (builder->stays_in_library &&
             builder->ownership->class_traits[graph_class_number(graph, edge->target)] & TRAIT_LEADS_TO_PROGRAM)
        BUFFER_PUSH(&builder->into_program, struct link, link);
    else
        claim_or_put_off(builder, link);
}

/* Most objects are parts of collections, whose fields need not be told apart; that spares a look at the object itself.
 * False if it must be looked at after all. */
static bool follow_plainly(struct ownership_builder *builder, object_number object)
{
    const struct heap_graph *graph = builder->graph;
    if (builder->stays_in_library || graph_is_class(graph, object) ||
        !(builder->ownership->class_traits[graph_class_number(graph, object)] & TRAIT_PLAIN))
        return false;
    for (uint32_t i = graph->first_edges[object]; i < graph->first_edges[object + 1]; i++) {
        object_number target = graph->edges[i];
        if (!is_free(builder, target))
            continue;
        if (graph_class_of(graph, target)->strength)
            return false;
        claim(builder, target, object, builder->ownership->holding_of[object]);
    }
    return true;
}

static void drain(struct ownership_builder *builder)
{
    for (size_t next = 0; next < BUFFER_COUNT(&builder->gray, object_number); next++) {
        object_number object = BUFFER_ITEMS(&builder->gray, object_number)[next];
        if (follow_plainly(builder, object))
            continue;
        if (next + PREFETCH_DISTANCE < BUFFER_COUNT(&builder->gray, object_number))
            __builtin_prefetch(
                graph_data(builder->graph, BUFFER_ITEMS(&builder->gray, object_number)[next + PREFETCH_DISTANCE]));
        for (struct graph_edge edge = graph_edges(builder->graph, object); graph_next_edge(&edge);) {
            if (!is_claimable(builder, edge.target))
                continue;
            if (!edge.field || !edge.field->is_referent)
                follow(builder, object, &edge);
            else if (graph_class_of(builder->graph, object)->strength == STRENGTH_SOFT)
                BUFFER_PUSH(&builder->soft, object_number, object);
        }
    }
    builder->gray.length = 0;
}

static object_number root_mark(const struct heap_graph *graph, const struct graph_root *root)
{
    return SPANNING_ROOT | (root - BUFFER_ITEMS(&graph->roots, struct graph_root));
}

/* The method that a thread was started to run. */
static char *name_of_thread_body(const struct heap_graph *graph, const struct graph_thread *thread)
{
    /* A virtual thread's outer frames are all the library's, and the same for each. */
    object_number task = frozen_threads_task(graph, thread->object);
    for (uint32_t i = thread->frame_count; i-- > 0;) {
        const struct graph_frame *frame = &BUFFER_ITEMS(&graph->frames, struct graph_frame)[thread->first_frame + i];
        const char *class = graph->classes[frame->class].name;
        if (strcmp(class, "java.lang.Thread") != 0 && !strchr(class, '/') && !(task && names_is_library(class)))
            return names_format("%s.%s", class, frame->method);
    }
    if (task)
        return names_format("%.*s.run", (int)strcspn(graph_class_of(graph, task)->name, "/"),
                            graph_class_of(graph, task)->name);
    object_number target = graph_get_object(graph, thread->object, JDK_THREAD_TASK);
    return names_format("%s.run", graph_class_of(graph, target ? target : thread->object)->name);
}

/* Classes and threads are roots, and no path is to lead through them. */
static void claim_barriers(struct ownership_builder *builder)
{
    const struct heap_graph *graph = builder->graph;
    uint32_t count = 0;
    BUFFER_EACH (struct graph_thread, thread, &graph->threads)
        builder->thread_holdings[++count] =
            enter(builder, 0, holder_named(builder, HOLDER_THREADS, name_of_thread_body(graph, thread)));
    uint32_t classes = enter(builder, 0, holder_named(builder, HOLDER_VM, names_format("the loaded classes")));
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if (root->kind == ROOT_THREAD && root->thread && is_free(builder, root->object))
            claim_alone(builder, root->object, root_mark(graph, root), builder->thread_holdings[root->thread]);
        else if (root->kind == ROOT_CLASS && graph_is_class(graph, root->object) && is_free(builder, root->object))
            claim_alone(builder, root->object, root_mark(graph, root), classes);
}

static void claim_from_statics(struct ownership_builder *builder, bool of_library)
{
    const struct heap_graph *graph = builder->graph;
    for (object_number class = 1; class <= graph->class_count; class ++) {
        if (!(builder->ownership->tree.parents[class] & SPANNING_ROOT) ||
            (bool)(builder->ownership->class_traits[class] & TRAIT_LIBRARY) != of_library)
            continue;
        for (struct graph_edge edge = graph_edges(graph, class); graph_next_edge(&edge);)
            if (edge.field && edge.field->name[0] != '<' && is_claimable(builder, edge.target))
                follow(builder, class, &edge);
    }
    drain(builder);
}

/* The library's own structures come first, so that a field that merely refers to one is not blamed for it. What they
 * hold of the program's is the program's if it can be. */
static void claim_from_all_statics(struct ownership_builder *builder)
{
    builder->stays_in_library = true;
    claim_from_statics(builder, true);
    builder->stays_in_library = false;
    claim_from_statics(builder, false);
    BUFFER_EACH (struct link, link, &builder->into_program)
        if (is_free(builder, link->target))
            claim_or_put_off(builder, *link);
    buffer_free(&builder->into_program);
    drain(builder);
}

/* A ThreadLocal that only its own value leads to has no place in the tree yet, but a field holds it all the same. */
static object_number referrer_of(struct ownership_builder *builder, object_number local)
{
    const struct heap_graph *graph = builder->graph;
    if (builder->has_local_referrers)
        return key_map_get(&builder->local_referrers, local);
    builder->has_local_referrers = true;
    GRAPH_EACH_OBJECT (object, graph) {
        if (!is_free(builder, object) || !graph_is_live(graph, object))
            continue;
        for (struct graph_edge edge = graph_edges(graph, object); graph_next_edge(&edge);)
            if (edge.target && edge.field && !edge.field->is_referent &&
                builder->ownership->class_traits[graph_class_number(graph, edge.target)] & TRAIT_THREAD_LOCAL)
                *key_map_at(&builder->local_referrers, edge.target) = object;
    }
    return key_map_get(&builder->local_referrers, local);
}

/* NULL if no field is known to hold the ThreadLocal yet. */
static char *name_of_thread_local(struct ownership_builder *builder, object_number local, bool is_last_chance)
{
    const struct heap_graph *graph = builder->graph;
    object_number parent = local ? spanning_parent(&builder->ownership->tree, local) : 0;
    if (is_last_chance && is_free(builder, local) && graph_is_live(graph, local))
        parent = referrer_of(builder, local);
    if (parent && graph_edge_between(graph, parent, local).field)
        return names_edge(graph, parent, local);
    if (!is_last_chance)
        return NULL;
    return names_format(local && graph_is_live(graph, local) ? "a ThreadLocal that no field holds"
                                                             : "a ThreadLocal that is gone");
}

static void claim_thread_local_map(struct ownership_builder *builder, object_number thread, const char *field,
                                   uint32_t holding, bool is_last_chance)
{
    const struct heap_graph *graph = builder->graph;
    object_number map = graph_get_object(graph, thread, field),
                  table = graph_get_object(graph, map, JDK_LOCAL_MAP_TABLE);
    if (!table || is_free(builder, thread))
        return;
    if (is_free(builder, map))
        claim_alone(builder, map, thread, holding);
    if (is_free(builder, table))
        claim_alone(builder, table, map, holding);
    for (struct graph_edge edge = graph_edges(graph, table); graph_next_edge(&edge);) {
        object_number entry = edge.target, value = graph_get_object(graph, entry, JDK_LOCAL_ENTRY_VALUE);
        char *name =
            is_free(builder, entry)
                ? name_of_thread_local(builder, graph_get_object(graph, entry, JDK_REFERENCE_REFERENT), is_last_chance)
                : NULL;
        if (!name)
            continue;
        uint32_t inner = enter(builder, holding, holder_named(builder, HOLDER_THREAD_LOCAL, name));
        claim_alone(builder, entry, table, inner);
        if (is_claimable(builder, value))
            claim(builder, value, entry, inner);
    }
}

static void claim_from_thread_locals(struct ownership_builder *builder, bool is_last_chance)
{
    uint32_t count = 0;
    BUFFER_EACH (struct graph_thread, thread, &builder->graph->threads) {
        uint32_t holding = builder->thread_holdings[++count];
        claim_thread_local_map(builder, thread->object, JDK_THREAD_LOCALS, holding, is_last_chance);
        claim_thread_local_map(builder, thread->object, JDK_THREAD_INHERITABLE_LOCALS, holding, is_last_chance);
    }
    drain(builder);
}

static int outermost_first(const void *a, const void *b)
{
    const struct graph_root *first = *(const struct graph_root *const *)a,
                            *second = *(const struct graph_root *const *)b;
    return first->thread != second->thread ? LARGER_FIRST(second->thread, first->thread)
           : first->frame != second->frame ? LARGER_FIRST(first->frame, second->frame)
                                           : LARGER_FIRST(second, first);
}

/* What a library or native code holds is named after the program's frame that called it, if there is one. */
static char *name_of_variable(const struct ownership_builder *builder, const struct graph_root *root)
{
    const struct heap_graph *graph = builder->graph;
    const struct graph_frame *frames = BUFFER_ITEMS(&graph->frames, struct graph_frame);
    const struct graph_thread *thread = &BUFFER_ITEMS(&graph->threads, struct graph_thread)[root->thread - 1];
    const struct graph_frame *frame = &frames[root->frame ? root->frame - 1 : thread->first_frame], *caller = frame;
    const struct graph_frame *end = frames + thread->first_frame + thread->frame_count;
    while (caller < end && builder->ownership->class_traits[caller->class] & TRAIT_LIBRARY)
        caller++;
    if (caller < end && (caller != frame || !root->frame))
        return names_format("%s.%s (a result in the making)", graph->classes[caller->class].name, caller->method);
    return names_format("%s.%s (%s %s)", graph->classes[frame->class].name, frame->method,
                        root->variable ? "variable" : "a local",
                        root->variable ? root->variable : graph_class_of(graph, root->object)->name);
}

/* Variable by variable, so that a field on the way from an outer frame wins over an inner frame's copy of it. But
 * the library's objects in one frame start together, so that the nearest wins: an executor reaches all that its tasks
 * refer to, for as long as one happens to be queued. */
static void claim_from_frames(struct ownership_builder *builder, bool of_library)
{
    const struct heap_graph *graph = builder->graph;
    const struct graph_frame *frames = BUFFER_ITEMS(&graph->frames, struct graph_frame);
    LOCAL_BUFFER(roots);
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if (root->frame
                ? (bool)(builder->ownership->class_traits[frames[root->frame - 1].class] & TRAIT_LIBRARY) == of_library
                : of_library && root->kind == ROOT_NATIVE && root->thread &&
                      BUFFER_ITEMS(&graph->threads, struct graph_thread)[root->thread - 1].frame_count)
            BUFFER_PUSH(&roots, const struct graph_root *, root);
    BUFFER_SORT(&roots, const struct graph_root *, outermost_first);
    uint32_t frame = 0;
    BUFFER_EACH (const struct graph_root *, each, &roots) {
        const struct graph_root *root = *each;
        if (root->frame != frame)
            drain(builder);
        frame = root->frame;
        if (!is_claimable(builder, root->object))
            continue;
        uint32_t holder = holder_named(builder, HOLDER_VARIABLE, name_of_variable(builder, root));
        claim_or_put_off(builder, (struct link){root_mark(graph, root), root->object,
                                                enter(builder, builder->thread_holdings[root->thread], holder)});
        if (!(builder->ownership->class_traits[graph_class_number(graph, root->object)] & TRAIT_LIBRARY))
            drain(builder);
    }
    drain(builder);
}

static uint32_t enter_lost_holder(struct ownership_builder *builder, const struct graph_root *root)
{
    char *name = names_format(root->kind == ROOT_FROZEN ? "frames that the dump leaves out (presumably a local %s)"
                                                        : "what is missing from the dump (through a %s)",
                              graph_class_of(builder->graph, root->object)->name);
    return enter(builder, builder->thread_holdings[root->thread], holder_named(builder, HOLDER_VARIABLE, name));
}

static void claim_from_other_roots(struct ownership_builder *builder)
{
    const struct heap_graph *graph = builder->graph;
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if ((root->kind == ROOT_THREAD || root->kind == ROOT_CLASS) && !is_free(builder, root->object))
            BUFFER_PUSH(&builder->gray, object_number, root->object);
    drain(builder);
    uint32_t holding = enter(builder, 0, holder_named(builder, HOLDER_VM, names_format("the VM and native code")));
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if (is_claimable(builder, root->object))
            claim_or_put_off(builder, (struct link){root_mark(graph, root), root->object,
                                                    root->kind == ROOT_FROZEN || root->kind == ROOT_CUT_OFF
                                                        ? enter_lost_holder(builder, root)
                                                        : holding});
    drain(builder);
}

static void claim_links(struct ownership_builder *builder, const struct buffer *links)
{
    builder->follows_phantoms = true;
    BUFFER_EACH (struct link, link, links)
        if (is_free(builder, link->target))
            claim(builder, link->target, link->parent, link->holding);
    drain(builder);
}

static void claim_from_soft_references(struct ownership_builder *builder)
{
    uint32_t holding = enter(builder, 0, holder_named(builder, HOLDER_SOFT, names_format("soft references")));
    for (size_t next = 0; next < BUFFER_COUNT(&builder->soft, object_number); next++) {
        object_number reference = BUFFER_ITEMS(&builder->soft, object_number)[next];
        object_number referent = graph_get_object(builder->graph, reference, JDK_REFERENCE_REFERENT);
        if (is_claimable(builder, referent))
            claim(builder, referent, reference, holding);
        drain(builder);
    }
}

/* The Finalizer of a live object counts with that object. */
static void claim_from_finalizers(struct ownership_builder *builder)
{
    const struct heap_graph *graph = builder->graph;
    struct key_map holders = {0};
    GRAPH_EACH_OBJECT (object, graph) {
        object_number class = graph_class_number(graph, object);
        if (graph->classes[class].strength != STRENGTH_FINAL || !graph_is_live(graph, object) ||
            !is_free(builder, object) || is_free(builder, class))
            continue;
        object_number referent = graph_get_object(graph, object, JDK_REFERENCE_REFERENT);
        if (!is_claimable(builder, referent)) {
            claim_alone(builder, object, class, builder->ownership->holding_of[referent]);
            continue;
        }
        uint64_t *holder = key_map_at(&holders, graph_class_number(graph, referent));
        if (!*holder)
            *holder = holder_named(builder, HOLDER_FINALIZER,
                                   names_format("%s.finalize", graph_class_of(graph, referent)->name));
        uint32_t holding = enter(builder, 0, *holder);
        claim_alone(builder, object, class, holding);
        claim(builder, referent, object, holding);
        drain(builder);
    }
    key_map_free(&holders);
}

uint64_t ownership_amount(const struct ownership *ownership, object_number object, enum measure measure)
{
    const struct heap_graph *graph = ownership->graph;
    object_number parent = ownership->tree.parents[object];
    switch (measure) {
    case MEASURE_METASPACE:
        return graph_is_class(graph, object) ? graph->classes[object].metaspace_bytes : 0;
    case MEASURE_DIRECT:
        /* Slices have no cleaner, and mapped files are not charged. */
        return ownership->class_traits[graph_class_number(graph, object)] & TRAIT_DIRECT_BUFFER &&
                       graph_get_object(graph, object, JDK_BUFFER_CLEANER) &&
                       !graph_get_object(graph, object, JDK_BUFFER_MAPPED_FILE)
                   ? (uint32_t)graph_get_integer(graph, object, JDK_BUFFER_CAPACITY)
                   : 0;
    case MEASURE_THREADS:
        return parent & SPANNING_ROOT &&
               BUFFER_ITEMS(&graph->roots, struct graph_root)[parent & ~SPANNING_ROOT].kind == ROOT_THREAD;
    case MEASURE_LOADERS:
        return ownership->class_traits[graph_class_number(graph, object)] & TRAIT_LOADER &&
               key_map_get(&ownership->loaders, object);
    case MEASURE_OBJECTS:
        return 1;
    default:
        return graph_bytes(graph, object);
    }
}

static bool is_plain(const struct heap_graph *graph, object_number class)
{
    for (object_number each = class; each; each = graph->classes[each].super)
        if (!names_is_library(graph->classes[each].name))
            return false;
    return !graph->classes[class].strength &&
           !graph_extends(graph, class, "java.util.concurrent.AbstractExecutorService");
}

static void find_traits(struct ownership *ownership)
{
    const struct heap_graph *graph = ownership->graph;
    ownership->class_traits = problem_require_memory(calloc(graph->class_count + 1, 1));
    ownership->class_traits[0] = TRAIT_LIBRARY;
    for (object_number number = 1; number <= graph->class_count; number++) {
        const struct graph_class *class = &graph->classes[number];
        bool leads_to_program = (!names_is_library(class->name) || strchr(class->name, '/') ||
                                 strstr(class->name, "$$Lambda") || graph_extends(graph, number, "java.lang.Thread"));
        ownership->class_traits[number] =
            leads_to_program * TRAIT_LEADS_TO_PROGRAM | is_plain(graph, number) * TRAIT_PLAIN |
            graph_extends(graph, number, "java.lang.ClassLoader") * TRAIT_LOADER |
            names_is_library(class->name) * TRAIT_LIBRARY |
            (strcmp(class->name, "java.nio.DirectByteBuffer") == 0) * TRAIT_DIRECT_BUFFER |
            graph_extends(graph, number, "java.lang.ThreadLocal") * TRAIT_THREAD_LOCAL |
            graph_extends(graph, number, "java.util.concurrent.ScheduledThreadPoolExecutor") * TRAIT_SCHEDULED_EXECUTOR;
        if (class->loader && !class->is_permanent && !strchr(class->name, '/') &&
            !strstr(graph_class_of(graph, class->loader)->name, "reflect.DelegatingClassLoader"))
            *key_map_at(&ownership->loaders, class->loader) = 1;
    }
}

static void add_up(struct ownership *ownership)
{
    const struct heap_graph *graph = ownership->graph;
    for (uint32_t i = 0; i < ownership->tree.count; i++) {
        object_number object = ownership->tree.order[i];
        uint64_t *amounts = holding_at(ownership, ownership->holding_of[object])->tally.amounts;
        amounts[MEASURE_HEAP] += graph_bytes(graph, object);
        amounts[MEASURE_OBJECTS]++;
        bool is_only_bytes =
            !graph_is_class(graph, object) && !(ownership->tree.parents[object] & SPANNING_ROOT) &&
            !(ownership->class_traits[graph_class_number(graph, object)] & (TRAIT_DIRECT_BUFFER | TRAIT_LOADER));
        for (enum measure measure = MEASURE_METASPACE; !is_only_bytes && measure < MEASURE_KINDS; measure++)
            amounts[measure] += ownership_amount(ownership, object, measure);
    }
    for (uint32_t number = BUFFER_COUNT(&ownership->holdings, struct holding); --number > 0;) {
        const struct holding *inner = holding_at(ownership, number);
        for (enum measure measure = 0; measure < MEASURE_KINDS; measure++)
            holding_at(ownership, inner->outer)->tally.amounts[measure] += inner->tally.amounts[measure];
    }
}

static uint32_t *new_array(size_t count)
{
    return graph_new_array(count + 1, sizeof(uint32_t));
}

void ownership_find(struct ownership *ownership, const struct heap_graph *graph, struct holders *holders)
{
    *ownership = (struct ownership){.graph = graph,
                                    .tree = {new_array(graph->object_count), new_array(graph->object_count), 0},
                                    .holding_of = new_array(graph->object_count)};
    struct ownership_builder builder = {
        ownership, graph, holders, .thread_holdings = new_array(BUFFER_COUNT(&graph->threads, struct graph_thread))};
    BUFFER_PUSH(&ownership->holdings, struct holding, {.tally.references = 1});
    find_traits(ownership);
    claim_barriers(&builder);
    claim_from_all_statics(&builder);
    claim_from_thread_locals(&builder, false);
    claim_from_frames(&builder, false);
    claim_from_thread_locals(&builder, true);
    claim_from_frames(&builder, true);
    claim_from_other_roots(&builder);
    claim_links(&builder, &builder.put_off);
    claim_links(&builder, &builder.in_passing);
    claim_from_soft_references(&builder);
    claim_from_finalizers(&builder);
    claim_from_soft_references(&builder);
    add_up(ownership);
    key_map_free(&builder.field_holders);
    key_map_free(&builder.inner);
    key_map_free(&builder.local_referrers);
    buffer_free(&builder.gray);
    buffer_free(&builder.soft);
    buffer_free(&builder.put_off);
    buffer_free(&builder.in_passing);
    free(builder.thread_holdings);
}

void ownership_free(struct ownership *ownership)
{
    free(ownership->tree.parents);
    free(ownership->tree.order);
    free(ownership->holding_of);
    free(ownership->class_traits);
    buffer_free(&ownership->holdings);
    key_map_free(&ownership->loaders);
}

void ownership_tally(const struct ownership *ownership, const struct holders *holders, struct buffer *tallies)
{
    size_t bytes = (BUFFER_COUNT(&holders->list, struct holder) + 1) * sizeof(struct tally);
    tallies->length = 0;
    struct tally *sums = memset(buffer_extend(tallies, bytes), 0, bytes);
    BUFFER_EACH (struct holding, holding, &ownership->holdings) {
        sums[holding->holder].references += holding->tally.references;
        for (enum measure measure = 0; measure < MEASURE_KINDS; measure++)
            sums[holding->holder].amounts[measure] += holding->tally.amounts[measure];
    }
}
