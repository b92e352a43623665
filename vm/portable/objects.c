/* The heap in a checkpoint. It has what a collector of any kind might still need: all that the roots and the registered
 * references reach, through referents too.
 *
 * First come the objects' heads, from which they are allocated, and then their bodies. A body has the layout that
 * Unsafe shows to Java, with each reference as the distance to its object's number. The few fields and arrays in which
 * the machine keeps addresses of its own are left zero there, and follow in the JVM's terms. */
#include "vm/portable/archive_state.h"

#include "vm/classes/layout.h"
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/library.h"
#include "vm/gc/references.h"
#include "vm/linking/call_site.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/heap_search.h"
#include "vm/objects/object.h"

#include <string.h>

enum { WORD_BITS = 64, MIRROR_BODY_OFFSET = MIRROR_BYTES_OFFSET + sizeof(uint32_t) };
static const size_t possible_references = 1UL << 32;

/* The classes whose instances hold addresses, and the one whose instances hold static fields. */
enum special { LOADER, MODULE, MEMBER_NAME, METHOD_NAME, THROWABLE, CHUNK, MIRROR, SPECIAL_COUNT, ORDINARY };

static const char *const special_names[SPECIAL_COUNT] = {
    [LOADER] = "java/lang/ClassLoader",
    [MODULE] = "java/lang/Module",
    [MEMBER_NAME] = "java/lang/invoke/MemberName",
    [METHOD_NAME] = "java/lang/invoke/ResolvedMethodName",
    [THROWABLE] = "java/lang/Throwable",
    [CHUNK] = "jdk/internal/vm/StackChunk",
    [MIRROR] = "java/lang/Class",
};

struct object_transfer {
    struct archive *archive;
    struct class *special[SPECIAL_COUNT];
    uint32_t address_offsets[SPECIAL_COUNT]; /* of the field that holds one, or 0 */
    struct object_set blank;                 /* arrays whose bodies are left out */
    jref *unvisited;
    size_t unvisited_count, first_word, last_word;

    jref object; /* the one whose body is being transferred */
    uint32_t number, last_birth;
    char *copy;
    size_t copy_bytes;
    VECTOR(jref) holders; /* of addresses */
};

static enum special special_of(const struct object_transfer *transfer, struct class *class)
{
    for (enum special kind = 0; class->kind == CLASS_INSTANCE && kind < MIRROR; kind++)
        if (transfer->special[kind] && class_is_subtype(class, transfer->special[kind]))
            return kind;
    return ORDINARY;
}

static void find_special_classes(struct object_transfer *transfer)
{
    const enum library_field roles[] = {[LOADER] = FIELD_loader_link,
                                        [MODULE] = FIELD_module_link,
                                        [MEMBER_NAME] = FIELD_member_target,
                                        [METHOD_NAME] = FIELD_resolved_method_target};
    for (enum special kind = 0; kind < SPECIAL_COUNT; kind++) {
        struct class *class = transfer->special[kind] =
            loader_find_loaded(loader_boot(), symbol_of(special_names[kind]));
        const struct symbol *name = kind < COUNT_OF(roles) ? library_field_find_name(roles[kind]) : NULL;
        const struct field *field = class && name ? class_declared_field(class, name) : NULL;
        transfer->address_offsets[kind] = field ? field->offset : 0;
    }
    archive_require(transfer->archive, transfer->special[MIRROR] && transfer->special[MIRROR]->kind == CLASS_MIRROR,
                    "it has no java.lang.Class");
}

/* Finding and numbering the objects to save. */

static void reach(jref *slot, void *context)
{
    struct object_transfer *transfer = context;
    jref object = *slot;
    uint64_t *word = &transfer->archive->reached[object / WORD_BITS], bit = 1UL << object % WORD_BITS;
    if (!object || *word & bit)
        return;
    *word |= bit;
    transfer->unvisited[transfer->unvisited_count++] = object;
}

static void leave_blank(struct object_transfer *transfer, jref array)
{
    if (array)
        object_set_add(&transfer->blank, array);
}

static void trace(struct object_transfer *transfer)
{
    struct archive *archive = transfer->archive;
    archive->reached = arena_borrow(possible_references / 8);
    archive->ranks = arena_borrow(possible_references / WORD_BITS * sizeof *archive->ranks);
    transfer->unvisited = arena_borrow(possible_references / 2 * sizeof(jref));
    transfer->first_word = SIZE_MAX;
    roots_visit(reach, transfer);
    references_visit_all(reach, transfer);
    while (transfer->unvisited_count) {
        jref object = transfer->unvisited[--transfer->unvisited_count];
        size_t word = object / WORD_BITS;
        transfer->first_word = word < transfer->first_word ? word : transfer->first_word;
        transfer->last_word = word > transfer->last_word ? word : transfer->last_word;
        heap_visit_slots(object, reach, transfer);
        enum special kind = special_of(transfer, class_of(object));
        if (kind == THROWABLE) {
            leave_blank(transfer, backtrace_peek_frames(object_peek_ref(object, LIBRARY_FIELD(throwable_backtrace))));
        } else if (kind == CHUNK) {
            leave_blank(transfer, object_peek_ref(object, LIBRARY_FIELD(chunk_words)));
            leave_blank(transfer, object_peek_ref(object, LIBRARY_FIELD(chunk_references)));
        }
    }
    arena_return(transfer->unvisited, possible_references / 2 * sizeof(jref));
    for (size_t word = transfer->first_word; word <= transfer->last_word; word++) {
        if (archive->reached[word])
            archive->ranks[word] = archive->object_count;
        archive->object_count += (uint32_t)__builtin_popcountl(archive->reached[word]);
    }
}

static uint32_t number_of(struct archive *archive, jref object)
{
    if (!object)
        return 0;
    uint64_t word = archive->reached[object / WORD_BITS], bit = 1UL << object % WORD_BITS;
    archive_require(archive, word & bit, "internal error: the machine holds an object that is no root");
    return archive->ranks[object / WORD_BITS] + (uint32_t)__builtin_popcountl(word & (bit - 1)) + 1;
}

void archive_ref(struct archive *archive, jref *object)
{
    uint64_t number =
        archive_below(archive, archive->objects ? 0 : number_of(archive, *object), archive->object_count + 1UL);
    if (archive->objects)
        *object = archive->objects[number];
}

static void for_each_object(struct object_transfer *transfer,
                            void (*visit)(struct object_transfer *transfer, jref object))
{
    struct archive *archive = transfer->archive;
    transfer->number = 1;
    for (; archive->objects && transfer->number <= archive->object_count; transfer->number++)
        visit(transfer, archive->objects[transfer->number]);
    for (size_t word = transfer->first_word; archive->reached && word <= transfer->last_word; word++)
        for (uint64_t bits = archive->reached[word]; bits; bits &= bits - 1, transfer->number++)
            visit(transfer, (jref)(word * WORD_BITS + (size_t)__builtin_ctzl(bits)));
}

/* Heads. */

/* Small for a small distance either way, and 0 for none. */
static uint32_t fold(uint32_t distance)
{
    return distance << 1 ^ (uint32_t)((int32_t)distance >> 31);
}

static uint32_t unfold(uint32_t folded)
{
    return folded >> 1 ^ -(folded & 1);
}

struct head {
    struct class *class, *mirrored;
    uint32_t birth, length;
    uint8_t seeding;
    bool is_blank;
};

static void transfer_head(struct object_transfer *transfer, struct head *head)
{
    struct archive *archive = transfer->archive;
    ARCHIVE_EXISTING(archive, CLASS, head->class);
    head->birth = transfer->last_birth +=
        unfold((uint32_t)archive_number(archive, fold(head->birth - transfer->last_birth)));
    uint64_t marks = archive_below(archive, head->seeding << 1 | head->is_blank, 2 << OBJECT_SEEDING_BITS);
    head->seeding = (uint8_t)(marks >> 1);
    head->is_blank = marks & 1;
    if (class_is_array(head->class))
        ARCHIVE_BELOW(archive, head->length, INT32_MAX);
    else if (head->class->kind == CLASS_MIRROR)
        ARCHIVE_EXISTING(archive, CLASS, head->mirrored);
}

static void save_head(struct object_transfer *transfer, jref object)
{
    struct class *class = class_of(object);
    bool is_array = class_is_array(class);
    transfer_head(transfer, &(struct head){.class = class,
                                           .mirrored = class->kind == CLASS_MIRROR ? mirror_class(object) : NULL,
                                           .birth = object_at(object)->number,
                                           .length = is_array ? (uint32_t)array_length(object) : 0,
                                           .seeding = object_at(object)->state >> OBJECT_SEEDING_SHIFT,
                                           .is_blank = is_array && object_set_has(&transfer->blank, object)});
}

static void restore_head(struct object_transfer *transfer, jref unused)
{
    (void)unused;
    struct head head = {0};
    transfer_head(transfer, &head);
    struct class *class = head.class;
    archive_require(transfer->archive, class->kind != CLASS_PRIMITIVE && !(head.mirrored && head.mirrored->mirror),
                    "an object is of an impossible class");
    size_t bytes = class_is_array(class) ? array_bytes(class, (int32_t)head.length)
                   : head.mirrored       ? layout_statics(head.mirrored, class->instance_bytes)
                                         : class->instance_bytes;
    jref object = transfer->archive->objects[transfer->number] = heap_allocate_restored(bytes);
    struct object *header = object_at(object);
    header->number = head.birth;
    header->state |= (uint32_t)head.seeding << OBJECT_SEEDING_SHIFT;
    header->class = narrow_pointer(class);
    if (class_is_array(class))
        ((struct array *)header)->length = (int32_t)head.length;
    if (head.mirrored) {
        OBJECT_FIELD(uint32_t, object, MIRROR_CLASS_OFFSET) = narrow_pointer(head.mirrored);
        OBJECT_FIELD(uint32_t, object, MIRROR_BYTES_OFFSET) = (uint32_t)bytes;
        head.mirrored->mirror = object;
    }
    if (head.is_blank)
        object_set_add(&transfer->blank, object);
}

/* Bodies. */

static uint32_t distance_to(struct object_transfer *transfer, jref target)
{
    return target ? fold(number_of(transfer->archive, target) - transfer->number) + 1 : 0;
}

static void encode_slot(jref *slot, void *context)
{
    struct object_transfer *transfer = context;
    uint32_t distance = distance_to(transfer, heap_resolve(*slot));
    memcpy(transfer->copy + ((char *)slot - (char *)object_at(transfer->object)), &distance, sizeof distance);
}

static void decode_slot(jref *slot, void *context)
{
    struct object_transfer *transfer = context;
    if (!*slot)
        return;
    uint32_t number = transfer->number + unfold(*slot - 1);
    archive_require(transfer->archive, number - 1 < transfer->archive->object_count, "a reference leads nowhere");
    *slot = 0;
    heap_store(transfer->object, slot, transfer->archive->objects[number]);
}

static void save_body(struct object_transfer *transfer, size_t start, size_t end, uint32_t address_offset)
{
    jref object = transfer->object;
    if (class_of(object)->kind == CLASS_REFERENCE_ARRAY) {
        for (int32_t i = 0; i < array_length(object); i++)
            archive_bytes(transfer->archive, &(uint32_t){distance_to(transfer, array_peek_ref(object, i))},
                          sizeof(jref));
        return;
    }
    if (end > transfer->copy_bytes)
        transfer->copy = meta_resize(transfer->copy, transfer->copy_bytes = end);
    memcpy(transfer->copy, object_at(object), end);
    model_visit(object, FOLLOW_ALL, encode_slot, transfer);
    memset(transfer->copy + address_offset, 0, sizeof(uint32_t));
    archive_bytes(transfer->archive, transfer->copy + start, end - start);
}

static void transfer_body(struct object_transfer *transfer, jref object)
{
    struct class *class = class_of(transfer->object = object);
    bool is_array = class_is_array(class);
    if (is_array && object_set_has(&transfer->blank, object))
        return;
    size_t start = is_array                      ? ARRAY_HEADER_BYTES
                   : class->kind == CLASS_MIRROR ? MIRROR_BODY_OFFSET
                                                 : OBJECT_HEADER_BYTES;
    size_t end = is_array ? start + ((size_t)array_length(object) << class->element_shift) : object_size(object);
    enum special kind = special_of(transfer, class);
    if (kind != ORDINARY)
        vector_push(&transfer->holders, object);
    if (!transfer->archive->objects && class->kind != CLASS_PRIMITIVE_ARRAY) {
        save_body(transfer, start, end, kind == ORDINARY ? 0 : transfer->address_offsets[kind]);
        return;
    }
    archive_bytes(transfer->archive, (char *)object_at(object) + start, end - start);
    model_visit(object, FOLLOW_ALL, decode_slot, transfer);
}

/* Addresses. */

static void transfer_addresses(struct object_transfer *transfer, jref object)
{
    struct archive *archive = transfer->archive;
    enum special kind = special_of(transfer, class_of(object));
    uint32_t *field = &OBJECT_FIELD(uint32_t, object, transfer->address_offsets[kind]);
    if (kind == THROWABLE) {
        backtrace_transfer(archive, object);
    } else if (kind == CHUNK) {
        frames_transfer_frozen(archive, object);
    } else if (!transfer->address_offsets[kind]) {
        return;
    } else if (kind == MEMBER_NAME) {
        call_site_transfer_member(archive, object);
    } else if (kind == METHOD_NAME) {
        struct method *method = wide_pointer(*field);
        archive_method(archive, &method);
        *field = narrow_pointer(method);
    } else {
        *field = narrow_pointer(
            archive_pointer(archive, kind == LOADER ? ARCHIVE_LOADER : ARCHIVE_MODULE, wide_pointer(*field)));
    }
}

void objects_transfer(struct archive *archive)
{
    struct object_transfer transfer = {.archive = archive};
    bool is_reading = archive_is_reading(archive);
    find_special_classes(&transfer);
    model_learn_references();
    if (!is_reading)
        trace(&transfer);
    archive->object_count = archive_count(archive, archive->object_count);
    if (is_reading)
        archive->objects = arena_borrow((archive->object_count + 1UL) * sizeof(jref));
    for_each_object(&transfer, is_reading ? restore_head : save_head);
    for (uint32_t i = 0; i < archive->defined[ARCHIVE_CLASS].count; i++)
        archive_require(archive, ((struct class *)archive->defined[ARCHIVE_CLASS].items[i])->mirror,
                        "a class has no object");
    for_each_object(&transfer, transfer_body);
    for (uint32_t i = 0; i < transfer.holders.count; i++)
        transfer_addresses(&transfer, transfer.holders.items[i]);
    object_set_free(&transfer.blank);
    meta_free(transfer.holders.items);
    meta_free(transfer.copy);
}

void objects_release(struct archive *archive)
{
    arena_return(archive->reached, possible_references / 8);
    arena_return(archive->ranks, possible_references / WORD_BITS * sizeof *archive->ranks);
    arena_return(archive->objects, (archive->object_count + 1UL) * sizeof(jref));
}
