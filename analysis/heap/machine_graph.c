/* Traces the machine's heap from its roots, breadth first, and numbers the objects as it meets them. */
#include "analysis/heap/machine_graph.h"

#include "analysis/heap/heap_table.h"
#include "base/key_map.h"
#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_view.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum { PREFETCH_DISTANCE = 8 };

struct builder {
    struct heap_graph *graph;
    struct buffer places, words, first_edges, edges;
    struct graph_root root; /* what the roots that are being visited are like */
    const struct thread *thread;
    struct stack_walk walk; /* at the frame of `root` */
    struct key_map stacks;  /* of unmounted threads, by a hash: the first frame, from 1 */
};

/* Each graph's entries come on top of `last_number`, so what earlier ones left is told apart without another look-up.
 */
static struct heap_table numbers;
static uint32_t numbers_base, last_number;

jref machine_graph_reference(const struct heap_graph *graph, object_number object)
{
    return ref_to(graph_data(graph, object));
}

object_number machine_graph_find(const struct heap_graph *graph, jref object)
{
    object_number number = *heap_table_at(&numbers, object) - numbers_base;
    return number && number <= graph->object_count && machine_graph_reference(graph, number) == object ? number : 0;
}

static object_number number_of_class(const struct heap_graph *graph, const struct class *class)
{
    return class && class->mirror ? machine_graph_find(graph, class->mirror) : 0;
}

static object_number reach(struct builder *builder, jref object)
{
    struct heap_graph *graph = builder->graph;
    if (!object)
        return 0;
    uint32_t *entry = heap_table_at(&numbers, object);
    if (*entry > numbers_base)
        return *entry - numbers_base;
    object_number class = number_of_class(graph, class_of(object));
    BUFFER_PUSH(&builder->places, uint64_t, (uint64_t)object * OBJECT_ALIGNMENT << GRAPH_CLASS_BITS | class);
    BUFFER_PUSH(&builder->words, uint32_t, object_size(object) / OBJECT_ALIGNMENT);
    graph->places = BUFFER_ITEMS(&builder->places, uint64_t);
    *entry = last_number = numbers_base + ++graph->object_count;
    return graph->object_count;
}

static bool is_permanent(const struct class_unit *unit)
{
    return !unit->is_hidden && unit->loader->kind < LOADER_REFLECTION;
}

static struct graph_field describe_field(const struct heap_graph *graph, const struct field *field)
{
    char type = field->descriptor->text[0];
    bool is_static = field->access & ACC_STATIC;
    return (struct graph_field){field->name->text, number_of_class(graph, field->holder),
                                field->offset,     descriptor_is_reference(type) ? 'L' : type,
                                is_static,         !is_static && library_is_referent(field)};
}

/* Of the fields that the VM adds, only references matter. */
static bool is_shown(const struct field *field, bool is_static)
{
    return (bool)(field->access & ACC_STATIC) == is_static &&
           (field->info || descriptor_is_reference(field->descriptor->text[0]));
}

static void describe_fields(struct heap_graph *graph, struct graph_class *described, const struct class *class)
{
    size_t most = 0;
    for (const struct class *each = class; each; each = each->super)
        most += each->field_count;
    described->fields = graph_allocate(graph, most, sizeof *described->fields);
    for (const struct class *each = class; each; each = each->super) {
        for (uint32_t i = 0; i < each->field_count; i++)
            if (is_shown(&each->fields[i], false))
                described->fields[described->field_count++] = describe_field(graph, &each->fields[i]);
        if (each == class)
            described->own_field_count = described->field_count;
    }
}

/* A Class object's own fields, as static ones of the class that it stands for. */
static struct buffer describe_mirror_fields(struct heap_graph *graph, const struct class *class_class)
{
    struct buffer fields = {0};
    for (const struct field *field = class_class->fields; field < class_class->fields + class_class->field_count;
         field++) {
        struct graph_field described = describe_field(graph, field);
        if (described.type != 'L' || described.is_static)
            continue;
        char *bracketed = graph_allocate(graph, strlen(described.name) + 2, 1);
        sprintf(bracketed, "<%s>", described.name);
        described.name = bracketed;
        described.is_static = true;
        BUFFER_PUSH(&fields, struct graph_field, described);
    }
    return fields;
}

static void describe_class(struct builder *builder, object_number number, const struct buffer *mirror_fields)
{
    struct heap_graph *graph = builder->graph;
    struct class *class = mirror_class(machine_graph_reference(graph, number));
    struct graph_class *described = &graph->classes[number];
    char element = class->component ? class->component->primitive : 0;
    *described = (struct graph_class){.name = graph_class_name(graph, class->name->text, strlen(class->name->text)),
                                      .super = number_of_class(graph, class->super),
                                      .loader = reach(builder, loader_object(class->loader)),
                                      .element = class->component && !element ? 'L' : element,
                                      .strength = (enum graph_strength) class->strength,
                                      .is_permanent = is_permanent(class->unit),
                                      .instance_bytes = class->instance_bytes,
                                      .metaspace_bytes = class->metaspace_bytes};
    describe_fields(graph, described, class);
    described->statics = graph_allocate(graph, class->field_count + BUFFER_COUNT(mirror_fields, struct graph_field),
                                        sizeof *described->statics);
    for (uint32_t i = 0; i < class->field_count; i++)
        if (is_shown(&class->fields[i], true))
            described->statics[described->static_count++] = describe_field(graph, &class->fields[i]);
    BUFFER_EACH (struct graph_field, field, mirror_fields)
        if (object_peek_ref(class->mirror, field->offset)) {
            described->statics[described->static_count] = *field;
            described->statics[described->static_count++].declarer = number;
        }
}

static void add_classes(struct builder *builder)
{
    struct heap_graph *graph = builder->graph;
    for (const struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++)
            if (unit->classes.items[i]->kind != CLASS_PRIMITIVE)
                reach(builder, unit->classes.items[i]->mirror);
    graph->class_count = graph->object_count;
    graph->classes = graph_allocate(graph, graph->class_count, sizeof *graph->classes);
    graph->classes[0].name = "?";
    if (!graph->class_count)
        return;
    const struct class *class_class = class_of(machine_graph_reference(graph, 1));
    graph->class_class = number_of_class(graph, class_class);
    struct buffer mirror_fields = describe_mirror_fields(graph, class_class);
    for (object_number class = 1; class <= graph->class_count; class ++) {
        graph->places[class] |= graph->class_class;
        describe_class(builder, class, &mirror_fields);
    }
    buffer_free(&mirror_fields);
    graph->string_class = graph_find_class(graph, "java.lang.String", 0);
}

static void add_root(jref *slot, void *context)
{
    struct builder *builder = context;
    struct graph_root root = builder->root;
    root.object = reach(builder, *slot);
    if (root.kind == ROOT_CLASS && !graph_is_class(builder->graph, root.object))
        root.kind = ROOT_VM;
    BUFFER_PUSH(&builder->graph->roots, struct graph_root, root);
}

static const char *variable_name(const struct stack_walk *walk, size_t slot)
{
    const struct classfile *file = walk->method->holder->file;
    if (slot == 0 && !(walk->method->access & ACC_STATIC))
        return "this";
    if (!walk->method->info || !walk->method->info->code)
        return NULL;
    struct code_table table = code_table_open(file, walk->method->info, SYMBOL("LocalVariableTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));)
        if (read_u2(entry + 8) == slot && walk->offset - read_u2(entry) <= read_u2(entry + 2) &&
            constant_tag_at(file, read_u2(entry + 4)) == CONSTANT_UTF8)
            return file->constants[read_u2(entry + 4)].utf8->text;
    return NULL;
}

/* The roots of frames come from the innermost out, as the walk does. */
static void add_thread_root(jref *slot, void *context)
{
    struct builder *builder = context;
    const struct thread *thread = builder->thread;
    struct graph_root before = builder->root;
    union value *local = (union value *)slot;
    builder->root =
        (struct graph_root){.kind = slot == &thread->object ? ROOT_THREAD : ROOT_NATIVE, .thread = before.thread};
    if (local >= thread->stack_base && local < thread->stack_limit) {
        while (!stack_is_exhausted(&builder->walk) && (!builder->walk.frame || local < builder->walk.frame))
            before.frame += stack_next(&builder->walk);
        if (!stack_is_exhausted(&builder->walk))
            builder->root = (struct graph_root){0, ROOT_FRAME, before.thread, before.frame,
                                                variable_name(&builder->walk, local - builder->walk.frame)};
    }
    /* An unmounted thread's chunk leads to all that its frames hold. Roots serve to name the program's variables. */
    if (!thread_is_unmounted(thread) || builder->root.kind == ROOT_THREAD ||
        (builder->root.kind == ROOT_FRAME && builder->walk.method->holder->loader != loader_boot()))
        add_root(slot, builder);
    builder->root = before;
}

static void add_frames(struct heap_graph *graph, const struct thread *thread, uint32_t place)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        const struct method *method = walk.method;
        const struct classfile *file = method->holder->file;
        struct graph_frame frame = {
            number_of_class(graph, method->holder), method->name->text, method->descriptor->text,
            file->source_file ? file->source_file->text : NULL,
            method->access & ACC_NATIVE ? LINE_NATIVE : classfile_line_number(file, method->info, walk.offset)};
        BUFFER_PUSH(&graph->frames, struct graph_frame, frame);
        if (frame.class && !graph->classes[frame.class].is_permanent && !thread_is_unmounted(thread))
            BUFFER_PUSH(&graph->roots, struct graph_root,
                        {frame.class, ROOT_FRAME, place, BUFFER_COUNT(&graph->frames, struct graph_frame), "<class>"});
    }
}

static void add_thread(struct builder *builder, struct thread *thread)
{
    struct heap_graph *graph = builder->graph;
    struct graph_thread described = {reach(builder, thread->object), BUFFER_COUNT(&graph->frames, struct graph_frame),
                                     0};
    uint32_t place = BUFFER_COUNT(&graph->threads, struct graph_thread) + 1;
    uint64_t hash = 0;
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk); described.frame_count++)
        hash = XXH3_64bits_withSeed((uint64_t[]){(uintptr_t)walk.method, walk.offset}, 2 * sizeof(uint64_t), hash);
    uint64_t *shared = thread_is_unmounted(thread) ? key_map_at(&builder->stacks, hash) : NULL;
    if (shared && *shared)
        described.first_frame = *shared - 1;
    else
        add_frames(graph, thread, place);
    if (shared)
        *shared = described.first_frame + 1;
    BUFFER_PUSH(&graph->threads, struct graph_thread, described);
    builder->thread = thread;
    builder->walk = stack_walk(thread);
    builder->root = (struct graph_root){.thread = place, .frame = described.first_frame};
    thread_visit_roots(thread, add_thread_root, builder);
}

static void add_unmounted_threads(struct builder *builder)
{
    struct thread_objects all = thread_objects_find();
    LOCAL_THREAD_VIEW(view);
    for (uint32_t i = 0; i < all.count; i++) {
        struct thread thread = *thread_view_of(&view, all.items[i]);
        if (thread_is_unmounted(&thread))
            add_thread(builder, &thread);
    }
    meta_free(all.items);
    key_map_free(&builder->stacks);
}

static void add_roots(struct builder *builder)
{
    for (struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread_is_unmounted(thread))
            add_thread(builder, thread);
    add_unmounted_threads(builder);
    builder->root = (struct graph_root){.kind = ROOT_CLASS};
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        if (is_permanent(unit))
            class_unit_visit_roots(unit, add_root, builder);
    builder->root = (struct graph_root){.kind = ROOT_VM};
    roots_visit_global(add_root, builder);
    references_visit_roots(add_root, builder);
}

static void add_edge(jref *slot, void *context)
{
    struct builder *builder = context;
    if (*slot)
        BUFFER_PUSH(&builder->edges, uint32_t, reach(builder, *slot));
}

/* Classes that are unloaded together keep each other, and their constants, by way of the first. */
static void add_unit_edges(struct builder *builder, struct class *class)
{
    if (class->super)
        add_edge(&class->super->mirror, builder);
    if (is_permanent(class->unit))
        return;
    if (class == class->unit->classes.items[0])
        class_unit_visit_roots(class->unit, add_edge, builder);
    else
        add_edge(&class->unit->classes.items[0]->mirror, builder);
}

/* gcc drops the call of a function that only prefetches. */
__attribute__((always_inline)) static inline void prefetch_target(jref target)
{
    if (!target)
        return;
    __builtin_prefetch(object_at(target));
    __builtin_prefetch(heap_table_at(&numbers, target));
}

static void add_edges(struct builder *builder, object_number number)
{
    struct heap_graph *graph = builder->graph;
    jref object = machine_graph_reference(graph, number);
    const struct graph_class *class = graph_class_of(graph, number);
    bool is_class = graph_is_class(graph, number);
    const struct graph_field *fields = is_class ? graph->classes[number].statics : class->fields;
    for (uint32_t i = 0, count = is_class ? graph->classes[number].static_count : class->field_count; i < count; i++) {
        jref target = fields[i].type == 'L' ? object_peek_ref(object, fields[i].offset) : 0;
        if (target)
            BUFFER_PUSH(&builder->edges, uint32_t,
                        reach(builder, target) | (fields[i].is_referent && class->strength ? EDGE_WEAK : 0));
    }
    for (int32_t i = 0, length = class->element == 'L' ? array_length(object) : 0; i < length; i++) {
        if (length - i > PREFETCH_DISTANCE)
            prefetch_target(array_peek_ref(object, i + PREFETCH_DISTANCE));
        jref element = array_peek_ref(object, i);
        add_edge(&element, builder);
    }
    if (is_class)
        add_unit_edges(builder, mirror_class(object));
    if (!class->is_permanent)
        BUFFER_PUSH(&builder->edges, uint32_t, graph_class_number(graph, number));
    BUFFER_PUSH(&builder->first_edges, uint32_t, BUFFER_COUNT(&builder->edges, uint32_t));
}

static bool is_primitive_array(const struct heap_graph *graph, object_number object)
{
    char element = graph_class_of(graph, object)->element;
    return element && element != 'L';
}

/* The tracing waits for memory: first for an object, and then for those that it refers to, and for their numbers. */
__attribute__((always_inline)) static inline void prefetch_ahead_of(const struct heap_graph *graph,
                                                                    object_number number)
{
    if (number + 2 * PREFETCH_DISTANCE > graph->object_count)
        return;
    if (!is_primitive_array(graph, number + 2 * PREFETCH_DISTANCE))
        __builtin_prefetch(graph_data(graph, number + 2 * PREFETCH_DISTANCE));
    if (is_primitive_array(graph, number + PREFETCH_DISTANCE))
        return;
    jref object = machine_graph_reference(graph, number + PREFETCH_DISTANCE);
    const struct class *class = class_of(object);
    struct reference_run elements = {ARRAY_HEADER_BYTES, 0};
    if (class->kind == CLASS_REFERENCE_ARRAY)
        elements.count = MIN(array_length(object), PREFETCH_DISTANCE);
    const struct reference_run *runs = elements.count ? &elements : class->runs;
    for (uint32_t run = 0; run < (elements.count ? 1 : class->run_count); run++)
        for (uint32_t i = 0; i < runs[run].count; i++)
            prefetch_target(object_peek_ref(object, runs[run].offset + i * sizeof(jref)));
}

void machine_graph_build(struct heap_graph *graph)
{
    *graph = (struct heap_graph){.layout.reference_bytes = sizeof(jref)};
    struct builder builder = {.graph = graph};
    heap_table_create(&numbers);
    madvise(numbers.numbers, HEAP_TABLE_BYTES, MADV_HUGEPAGE);
    if (last_number > GRAPH_OBJECT_LIMIT) {
        madvise(numbers.numbers, HEAP_TABLE_BYTES, MADV_DONTNEED);
        last_number = 0;
    }
    numbers_base = last_number;
    graph->places = BUFFER_PUSH(&builder.places, uint64_t, 0);
    BUFFER_PUSH(&builder.words, uint32_t, 0);
    buffer_append(&builder.first_edges, (uint32_t[]){0, 0}, 2 * sizeof(uint32_t));
    add_classes(&builder);
    add_roots(&builder);
    GRAPH_EACH_OBJECT (object, graph) {
        prefetch_ahead_of(graph, object);
        add_edges(&builder, object);
    }
    BUFFER_PUSH(&graph->owned, void *, graph->places);
    graph->words = *BUFFER_PUSH(&graph->owned, void *, builder.words.data);
    graph->first_edges = *BUFFER_PUSH(&graph->owned, void *, builder.first_edges.data);
    graph->edges = *BUFFER_PUSH(&graph->owned, void *, builder.edges.data);
    graph_mark_live(graph);
}

uint32_t machine_graph_current_thread(void)
{
    uint32_t place = 1;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        if (thread == current_thread)
            return place;
        place += !thread_is_unmounted(thread);
    }
    return 0;
}
