/* A backtrace is an int[] of struct backtrace_frame. Java never reads it: it holds addresses that differ between
 * builds. If it may have frames of classes that can be unloaded, it is an Object[] of that array and their mirrors. */
#include "vm/objects/backtrace.h"

#include "vm/archive.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/reflection.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"
#include "vm/revision.h"
#include "vm/threads/stack.h"

enum {
    DEFAULT_DEPTH = 1024,
    RESERVED_DEPTH = 32,
    INTS_A_FRAME = sizeof(struct backtrace_frame) / sizeof(int32_t),
    UNDER_HIDDEN_FRAME = 1 << 16, /* in the first frame's offset */
    NATIVE_LINE = -2,
};

#define BACKTRACE_OFFSET LIBRARY_FIELD(throwable_backtrace)
#define DEPTH(throwable) OBJECT_FIELD(int32_t, throwable, LIBRARY_FIELD(throwable_depth))

static uint32_t depth_limit(void)
{
    static uint64_t limit MACHINE_STATE;
    const char *flag = limit ? NULL : options_flag("MaxJavaStackTraceDepth");
    if (!limit && !(flag && option_parse_size(flag, &limit)))
        limit = DEFAULT_DEPTH;
    limit = limit == 0 || limit > INT32_MAX / INTS_A_FRAME ? INT32_MAX / INTS_A_FRAME : limit;
    return (uint32_t)limit;
}

/* Stores at most `limit` frames, or with NULL only counts them. Leaves out those that are making a `thrown`. */
static uint32_t collect(const struct thread *thread, struct class *thrown, bool shows_hidden,
                        struct backtrace_frame *frames, uint32_t limit)
{
    uint32_t count = 0, flags = 0;
    const struct symbol *making = thrown ? SYMBOL("fillInStackTrace") : NULL;
    for (struct stack_walk walk = stack_walk(thread); count < limit && stack_next(&walk);) {
        if (making == SYMBOL("fillInStackTrace") && walk.method->name != making)
            making = SYMBOL("<init>");
        if (making && walk.method->name == making && class_is_subtype(thrown, walk.method->holder))
            continue;
        making = NULL;
        if (!shows_hidden && walk.method->marks & MARK_HIDDEN) {
            flags = count == 0 ? UNDER_HIDDEN_FRAME : 0;
            continue;
        }
        if (frames)
            frames[count] = (struct backtrace_frame){narrow_pointer(walk.method), walk.offset | flags};
        flags = 0;
        count++;
    }
    return count;
}

static bool has_mirrors(jref backtrace)
{
    return backtrace && class_of(backtrace)->kind == CLASS_REFERENCE_ARRAY && array_length(backtrace) > 0;
}

static jref frames_in(jref backtrace)
{
    return has_mirrors(backtrace) ? array_ref(backtrace, 0) : backtrace;
}

jref backtrace_peek_frames(jref backtrace)
{
    return has_mirrors(backtrace) ? array_peek_ref(backtrace, 0) : backtrace;
}

/* Returns how many mirrors the frames need, and stores them unless `holder` is null. */
static int32_t hold_mirrors(jref frames, int32_t depth, jref holder)
{
    int32_t count = 0;
    const struct class_unit *last = NULL;
    for (int32_t i = 0; i < depth; i++) {
        const struct method *method = wide_pointer(((struct backtrace_frame *)array_elements(frames))[i].method);
        if (method->holder->unit == last || !class_unit_can_be_unloaded(method->holder->unit))
            continue;
        last = method->holder->unit;
        count++;
        if (holder)
            array_set_ref(holder, count, method->holder->mirror);
    }
    return count;
}

/* May collect. */
static jref with_room_for_mirrors(jref frames, int32_t count)
{
    if (!count || !revision_has(CHANGE_reclaimed_classes))
        return frames;
    ROOTED(frames);
    jref holder = array_new_of(KNOWN_CLASS("java/lang/Object"), 1 + count);
    if (holder)
        array_set_ref(holder, 0, frames);
    return holder;
}

static int32_t fill_frames(jref throwable, jref frames)
{
    return (int32_t)collect(current_thread, class_of(throwable), false, array_elements(frames),
                            (uint32_t)array_length(frames) / INTS_A_FRAME);
}

static void store(jref throwable, jref backtrace, int32_t depth)
{
    object_set_ref(throwable, BACKTRACE_OFFSET, backtrace);
    DEPTH(throwable) = depth;
    if (has_mirrors(backtrace))
        hold_mirrors(frames_in(backtrace), depth, backtrace);
}

static bool has_traces(void)
{
    return options_flag_is_on("StackTraceInThrowable", true);
}

void backtrace_fill(jref throwable)
{
    if (!has_traces())
        return;
    ROOTED(throwable);
    uint32_t depth = collect(current_thread, class_of(throwable), false, NULL, depth_limit());
    jref frames = array_new_primitive('I', (int32_t)(depth * INTS_A_FRAME));
    jref backtrace =
        frames ? with_room_for_mirrors(frames, hold_mirrors(frames, fill_frames(throwable, frames), 0)) : 0;
    if (backtrace)
        store(throwable, backtrace, (int32_t)depth);
}

void backtrace_reserve(jref throwable)
{
    ROOTED(throwable);
    jref frames = array_new_primitive('I', RESERVED_DEPTH * INTS_A_FRAME);
    jref backtrace = frames ? with_room_for_mirrors(frames, RESERVED_DEPTH) : 0;
    object_set_ref(throwable, BACKTRACE_OFFSET, backtrace);
}

void backtrace_fill_reserved(jref throwable)
{
    jref backtrace = object_ref(throwable, BACKTRACE_OFFSET);
    if (has_traces())
        store(throwable, backtrace, fill_frames(throwable, frames_in(backtrace)));
}

static struct backtrace_frame frame_of(jref throwable, int32_t index)
{
    return ((struct backtrace_frame *)array_elements(frames_in(object_ref(throwable, BACKTRACE_OFFSET))))[index];
}

bool backtrace_top(jref throwable, struct method **method, uint32_t *offset)
{
    if (!object_ref(throwable, BACKTRACE_OFFSET) || DEPTH(throwable) == 0)
        return false;
    *method = wide_pointer(frame_of(throwable, 0).method);
    *offset = frame_of(throwable, 0).offset;
    return !(*offset & UNDER_HIDDEN_FRAME);
}

bool backtrace_at(jref throwable, int32_t index, struct method **method, uint32_t *offset)
{
    if (!object_ref(throwable, BACKTRACE_OFFSET) || index >= DEPTH(throwable))
        return false;
    *method = wide_pointer(frame_of(throwable, index).method);
    *offset = (uint16_t)frame_of(throwable, index).offset;
    return true;
}

static void set_symbol(const jref *element, uint32_t offset, const struct class *class, const struct symbol *symbol)
{
    jref string = symbol && !exception_pending() ? string_intern_symbol(class, symbol) : 0;
    object_set_ref(*element, offset, string);
}

void backtrace_describe(jref element, struct method *method, uint32_t offset)
{
    ROOTED(element);
    struct class *class = method->holder;
    jref loader = loader_object(class->loader);
    object_set_ref(element, LIBRARY_FIELD(element_class), class->mirror);
    object_set_ref(element, LIBRARY_FIELD(element_loader_name),
                   loader ? object_ref(loader, LIBRARY_FIELD(loader_name)) : 0);
    OBJECT_FIELD(int32_t, element, LIBRARY_FIELD(element_line)) =
        method->access & ACC_NATIVE ? NATIVE_LINE : classfile_line_number(class->file, method->info, (uint16_t)offset);
    set_symbol(&element, LIBRARY_FIELD(element_class_name), class, symbol_of(class_external_name(class)));
    set_symbol(&element, LIBRARY_FIELD(element_method_name), class, method->name);
    set_symbol(&element, LIBRARY_FIELD(element_file_name), class, class->file->source_file);
    set_symbol(&element, LIBRARY_FIELD(element_module_name), class, class->module->name);
    set_symbol(&element, LIBRARY_FIELD(element_module_version), class, class->module->version);
}

void backtrace_describe_all(jref elements, jref backtrace)
{
    ROOTED(elements);
    ROOTED(backtrace);
    for (int32_t i = 0; backtrace && i < array_length(elements) && !exception_pending(); i++) {
        struct backtrace_frame frame = ((struct backtrace_frame *)array_elements(frames_in(backtrace)))[i];
        backtrace_describe(array_ref(elements, i), wide_pointer(frame.method), (uint16_t)frame.offset);
    }
}

jref backtrace_of_thread(const struct thread *thread, bool shows_hidden)
{
    /* The frames are copied first, since the thread may run on while their class is initialised. */
    uint32_t depth = collect(thread, NULL, shows_hidden, NULL, depth_limit());
    struct backtrace_frame *frames = meta_allocate(depth * sizeof *frames);
    collect(thread, NULL, shows_hidden, frames, depth);
    struct class *element_class = KNOWN_CLASS("java/lang/StackTraceElement");
    jref elements = array_new_of(element_class, (int32_t)depth);
    ROOTED(elements);
    for (uint32_t i = 0; i < depth && !exception_pending(); i++) {
        jref element = reflection_allocate(element_class);
        if (!element)
            break;
        array_set_ref(elements, (int32_t)i, element);
        backtrace_describe(element, wide_pointer(frames[i].method), frames[i].offset);
    }
    meta_free(frames);
    return exception_pending() ? 0 : elements;
}

void backtrace_transfer(struct archive *archive, jref throwable)
{
    jref backtrace = backtrace_peek_frames(object_peek_ref(throwable, BACKTRACE_OFFSET));
    if (!backtrace)
        return;
    archive_require(archive, class_of(backtrace) == class_primitive_array('I'), "a stack trace is no array");
    struct backtrace_frame *frames = array_elements(backtrace);
    for (int32_t i = 0; i < array_length(backtrace) / INTS_A_FRAME && i < DEPTH(throwable); i++) {
        struct method *method = wide_pointer(frames[i].method);
        archive_method(archive, &method);
        archive_require(archive, method != NULL, "a stack trace has no method");
        frames[i].method = narrow_pointer(method);
        ARCHIVE_NUMBER(archive, frames[i].offset);
    }
}
