/* Frames in a checkpoint, as the specification has them: a method, a bytecode's offset, locals and the operand stack.
 *
 * A translated method leaves many operands where they came from, so saving asks the translator where each one is.
 * Restoring puts each value into its own register as well, which suits any translation. */
#include "vm/portable/archive_state.h"

#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/compiler/crossing.h"
#include "vm/interp/frame_shape.h"
#include "vm/interp/frozen_frames.h"
#include "vm/objects/object.h"

#include <string.h>

enum slot_tag { EMPTY, PRIMITIVE, REFERENCE, SLOT_TAGS };

/* Far more than a stack of 1 GB can hold. Only the pages in use cost anything. */
static const size_t scratch_bytes = 1UL << 31;

static enum slot_tag transfer_slot(struct archive *archive, enum slot_tag tag, union value *value)
{
    if (ARCHIVE_BELOW(archive, tag, SLOT_TAGS) == REFERENCE)
        archive_ref(archive, &value->ref);
    else if (tag == PRIMITIVE)
        ARCHIVE_NUMBER(archive, value->bits);
    return tag;
}

/* As far as the machine's own natives rely on it: they take arrays, strings and mirrors apart. */
static bool can_be(const struct class *class, const char *type)
{
    static const char mirror[] = "Ljava/lang/Class;", string[] = "Ljava/lang/String;";
    if (*type == '[')
        return descriptor_is_reference(type[1]) ? class->kind == CLASS_REFERENCE_ARRAY
                                                : class_is_array(class) && class->component->primitive == type[1];
    if (strncmp(type, string, strlen(string)) == 0)
        return class->name == SYMBOL("java/lang/String");
    return class->kind == CLASS_MIRROR || strncmp(type, mirror, strlen(mirror)) != 0;
}

/* A native method's frame has its arguments; once it is frozen, only its receiver. */
static void transfer_arguments(struct archive *archive, union value *frame, bool is_frozen)
{
    const struct method *method = frame_method(frame);
    if (archive_is_reading(archive))
        memset(frame, 0, method->argument_slots * sizeof *frame);
    if (!(method->access & ACC_STATIC))
        archive_ref(archive, &frame++->ref);
    archive_require(archive,
                    method->access & ACC_STATIC || is_frozen ||
                        (frame[-1].ref && class_is_subtype(class_of(frame[-1].ref), method->holder)),
                    "a native method has a wrong receiver");
    for (const char *type = method->descriptor->text + 1; !is_frozen && *type != ')'; type = descriptor_skip(type)) {
        if (descriptor_is_reference(*type))
            archive_ref(archive, &frame->ref);
        else
            ARCHIVE_NUMBER(archive, frame->bits);
        archive_require(archive, !descriptor_is_reference(*type) || !frame->ref || can_be(class_of(frame->ref), type),
                        "a native method has a wrong argument");
        frame += descriptor_slots(*type);
    }
}

static const struct frame_shape *shape_at(struct archive *archive, struct method *method, const struct instruction *at)
{
    uint32_t *number = key_table_at(&archive->shape_numbers, narrow_pointer(at));
    if (!*number) {
        vector_push(&archive->shapes, frame_shape_at(method, at));
        *number = archive->shapes.count;
    }
    return &archive->shapes.items[*number - 1];
}

static void save_frame(struct archive *archive, union value *frame, const struct instruction *at, enum stance stance,
                       bool is_frozen)
{
    struct method *method = frame_method(frame);
    archive_method(archive, &method);
    archive_number(archive, stance);
    if (stance == IN_NATIVE) {
        transfer_arguments(archive, frame, is_frozen);
        return;
    }
    const struct site *site = translation_site(method->translation, at);
    const struct frame_shape *shape = shape_at(archive, method, at);
    archive_number(archive, site->context);
    archive_number(archive, site->offset);
    archive_number(archive, method->translation->stack_start);
    uint32_t count = archive_count(archive, stance == IN_CALL ? site->kept : shape->count);
    for (const struct slot_shape *slot = shape->slots; slot < shape->slots + count; slot++) {
        union value value = {.bits = slot->operand.is_constant ? slot->operand.bits : frame[slot->operand.source].bits};
        transfer_slot(archive,
                      slot->type == SLOT_REFERENCE   ? REFERENCE
                      : slot->type == SLOT_PRIMITIVE ? PRIMITIVE
                                                     : EMPTY,
                      &value);
    }
}

/* `waiter` is the thread if this is its innermost activation, and NULL if it is an outer one or frozen. */
static enum stance stance_of(const struct activation *activation, const struct thread *waiter, bool is_frozen)
{
    if (instruction_is_stub(activation->at))
        return IN_NATIVE;
    if (is_frozen || (waiter && waiter->blocker))
        return translation_site(frame_method(activation->frame)->translation, activation->at)->op == OP_lock_method
                   ? LOCKING_METHOD
                   : ENTERING_MONITOR;
    return waiter && !waiter->awaited_class ? STOPPED : INITIALISING;
}

static void save_frames(struct archive *archive, const struct activation *activation, enum stance stance,
                        bool is_frozen)
{
    VECTOR(union value *) frames = {0};
    for (union value *frame = activation->frame; frame != activation->outermost; frame = frame_caller(frame))
        vector_push(&frames, frame);
    for (uint32_t i = frames.count; i-- > 0;)
        save_frame(archive, frame_caller(frames.items[i]), wide_pointer(frame_header(frames.items[i])->call), IN_CALL,
                   false);
    save_frame(archive, activation->frame, activation->at, stance, is_frozen);
    meta_free(frames.items);
}

void frames_save(struct archive *archive, const struct activation *activation, const struct thread *waiter)
{
    save_frames(archive, activation, stance_of(activation, waiter, false), false);
}

static bool stands_at(const struct translation *translation, const struct site *site, enum stance stance)
{
    bool is_call = site + 1 < translation->sites + translation->count && site[1].op == OP_operands;
    return stance == LOCKING_METHOD     ? site->op == OP_lock_method
           : stance == ENTERING_MONITOR ? site->op == OP_monitor_enter
           : stance == INITIALISING     ? site->stop_point && site->op == OP_unresolved
                                        : site->stop_point && (stance == STOPPED || is_call);
}

static struct instruction *restore_place(struct archive *archive, struct method *method, enum stance stance)
{
    archive_require(archive, method->info->code && (method->translation || translate(method)),
                    "a frame's method has no code");
    const struct translation *translation = method->translation;
    uint64_t context = archive_number(archive, 0), offset = archive_number(archive, 0);
    const struct site *site = translation->sites, *end = site + translation->count;
    while (site < end && !(site->offset == offset && site->context == context && stands_at(translation, site, stance)))
        site++;
    archive_require(archive, site < end, "a frame is where no thread can wait");
    return &translation->code[site - translation->sites];
}

static void restore_slots(struct archive *archive, union value *frame, const struct instruction *at, enum stance stance)
{
    struct method *method = frame_method(frame);
    const struct frame_shape *shape = shape_at(archive, method, at);
    uint32_t wanted = stance == IN_CALL ? translation_site(method->translation, at)->kept : shape->count;
    uint64_t locals = archive_number(archive, 0), count = archive_number(archive, 0);
    archive_require(archive, locals == method->translation->stack_start && count == wanted,
                    "a frame has the wrong size");
    for (uint32_t i = 0; i < count; i++) {
        frame[i] = NO_VALUE;
        bool is_reference = transfer_slot(archive, EMPTY, &frame[i]) == REFERENCE;
        archive_require(archive, is_reference == (shape->slots[i].type == SLOT_REFERENCE),
                        "a frame's value has the wrong type");
    }
}

static void restore_frames(struct archive *archive, struct activation *activation, const union value *limit,
                           bool is_frozen)
{
    for (union value *frame = activation->outermost;;) {
        struct method *method = NULL;
        archive_method(archive, &method);
        archive_require(archive, method && method->info && frame <= limit, "a frame has no method, or no room");
        frame_header(frame)->method = narrow_pointer(method);
        activation->frame = frame;
        activation->stance = (enum stance)archive_below(archive, 0, STANCE_COUNT);
        archive_require(archive, activation->stance != RUNNING, "a frame is where no thread can wait");
        if (activation->stance == IN_NATIVE) {
            archive_require(archive, method->access & ACC_NATIVE, "a frame's method is not native");
            activation->at = method->entry;
            transfer_arguments(archive, frame, is_frozen);
            return;
        }
        activation->at = restore_place(archive, method, activation->stance);
        restore_slots(archive, frame, activation->at, activation->stance);
        if (activation->stance != IN_CALL)
            return;
        frame += ((const struct call *)activation->at)->frame_slots;
        *frame_header(frame) = (struct frame_header){.call = narrow_pointer(activation->at),
                                                     .resume = stub_address(STUB_RETURN_TO_INTERPRETER)};
    }
}

void frames_restore(struct archive *archive, struct activation *activation, const union value *limit)
{
    restore_frames(archive, activation, limit, false);
}

static bool is_array_of(jref array, enum class_kind kind, uint32_t least_length)
{
    return array && class_of(array)->kind == kind && class_of(array)->element_shift == 2 &&
           (uint32_t)array_length(array) >= least_length;
}

void frames_transfer_frozen(struct archive *archive, jref chunk)
{
    uint32_t reference_count = OBJECT_FIELD(uint32_t, chunk, LIBRARY_FIELD(chunk_reference_count));
    if (!reference_count)
        return;
    jref references = object_peek_ref(chunk, LIBRARY_FIELD(chunk_references));
    jref words = object_peek_ref(chunk, LIBRARY_FIELD(chunk_words));
    archive->scratch = archive->scratch ?: arena_borrow(scratch_bytes);
    struct activation activation = {.outermost = archive->scratch + FRAME_HEADER_SLOTS};
    if (!archive_is_reading(archive)) {
        frozen_frames_unpack(&activation, references, words);
        save_frames(archive, &activation, stance_of(&activation, NULL, true), true);
        return;
    }
    restore_frames(archive, &activation, archive->scratch + scratch_bytes / 2 / sizeof(union value), true);
    struct frozen_size size = frozen_frames_measure(&activation);
    archive_require(archive,
                    size.references == reference_count &&
                        is_array_of(references, CLASS_REFERENCE_ARRAY, size.references) &&
                        is_array_of(words, CLASS_PRIMITIVE_ARRAY, size.words),
                    "a continuation's frames do not fit its chunk");
    frozen_frames_pack(&activation, references, words);
}

void frames_release(struct archive *archive)
{
    for (uint32_t i = 0; i < archive->shapes.count; i++)
        meta_free(archive->shapes.items[i].slots);
    meta_free(archive->shapes.items);
    key_table_free(&archive->shape_numbers);
    arena_return(archive->scratch, scratch_bytes);
}
