/* The natives behind StackWalker, which takes frames in batches. */
#include "vm/archive.h"
#include "vm/classes/class_text.h"
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/classlib/versions.h"
#include "vm/linking/call_site.h"
#include "vm/natives/invoke/member_name.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exception.h"
#include "vm/objects/string_table.h"
#include "vm/threads/call.h"
#include "vm/threads/stack.h"

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"
#define FRAME_INFO "java/lang/StackFrameInfo"
#define CLASS_INFO "java/lang/ClassFrameInfo"
#define METHOD_NAME "java/lang/invoke/ResolvedMethodName"
#define CONTINUATION "Ljdk/internal/vm/Continuation;"
#define SCOPE_AND_CONTINUATION "Ljdk/internal/vm/ContinuationScope;" CONTINUATION
#define OBJECTS "[Ljava/lang/Object;"
#define MEMBER_OF(info) object_ref(info, KNOWN_FIELD(FRAME_INFO, "memberName"))
#define SUBJECT_OFFSET KNOWN_FIELD(CLASS_INFO, "classOrMemberName")
#define METHOD_OF(name) OBJECT_FIELD(uint32_t, name, KNOWN_FIELD(METHOD_NAME, "vmtarget"))
#define OFFSET_OF(info) OBJECT_FIELD(int32_t, info, KNOWN_FIELD(FRAME_INFO, "bci"))

enum { CLASSES_ONLY = 0x2, FOR_CALLER_CLASS = 0x4, SHOW_HIDDEN = 0x20, WITH_LOCALS = 0x100 };
/* ClassFrameInfo.flags, above the modifiers. */
enum { IS_CALLER_SENSITIVE = 0x100000, IS_HIDDEN = 0x400000, RETAINS_CLASS = 0x8000000 };

/* A walk that is under way. Java names it by its number, since its address differs between builds. */
struct walker_position {
    int64_t number;
    struct stack_walk walk;
    bool has_frame; /* `walk` is at one that has not been handed out */
    void *frozen;   /* the copy of a continuation's frames that it walks, or NULL */
    struct walker_position *next;
};

static struct walker_position *cursors MACHINE_STATE;
static int64_t walks_begun MACHINE_STATE;

static struct walker_position **link_to(int64_t number)
{
    struct walker_position **link = &cursors;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

static void advance(struct walker_position *cursor)
{
    cursor->has_frame = stack_next(&cursor->walk);
}

static bool is_walkers_own(const struct class *class)
{
    return class->name == SYMBOL("java/lang/StackWalker") || class->name == SYMBOL(WALKER) ||
           (class->super && class->super->name == SYMBOL(WALKER));
}

/* From JDK 25 on a frame is a ClassFrameInfo, and batches are counted otherwise. */
static bool has_class_infos(void)
{
    return library_version() >= 25;
}

static struct method *method_of(jref info)
{
    return has_class_infos() ? wide_pointer(METHOD_OF(object_ref(info, SUBJECT_OFFSET)))
                             : call_site_member_method(MEMBER_OF(info));
}

static void fill_class_info(const jref *frames, int32_t index, struct method *method, bool with_method)
{
    jref name = with_method ? reflection_allocate(KNOWN_CLASS(METHOD_NAME)) : 0;
    if (name) {
        METHOD_OF(name) = narrow_pointer(method);
        object_set_ref(name, KNOWN_FIELD(METHOD_NAME, "vmholder"), method->holder->mirror);
    }
    jref info = array_ref(*frames, index);
    object_set_ref(info, SUBJECT_OFFSET, with_method ? name : method->holder->mirror);
    int32_t *flags = &OBJECT_FIELD(int32_t, info, KNOWN_FIELD(CLASS_INFO, "flags"));
    *flags = (*flags & RETAINS_CLASS) | method->access | (method->marks & MARK_HIDDEN ? IS_HIDDEN : 0) |
             (method->marks & MARK_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0);
}

static void store_frame(const jref *frames, int32_t index, const struct stack_walk *walk, bool with_method)
{
    if (has_class_infos())
        fill_class_info(frames, index, walk->method, with_method);
    else if (with_method)
        member_name_set_method(MEMBER_OF(array_ref(*frames, index)), walk->method);
    else
        array_set_ref(*frames, index, walk->method->holder->mirror);
    if (with_method)
        OFFSET_OF(array_ref(*frames, index)) = (int32_t)walk->offset;
}

static void store_monitors(const jref *frames, int32_t index, const struct stack_walk *walk)
{
    const struct thread *thread = current_thread;
    int32_t count = 0;
    for (uint32_t i = 0; i < thread->locks.count; i++)
        count += thread->locks.items[i].frame == walk->frame;
    jref monitors = array_new_of(KNOWN_CLASS("java/lang/Object"), count);
    if (!monitors)
        return;
    for (uint32_t i = 0; i < thread->locks.count; i++)
        if (thread->locks.items[i].frame == walk->frame)
            array_set_ref(monitors, --count, thread->locks.items[i].object);
    object_set_ref(array_ref(*frames, index), KNOWN_FIELD("java/lang/LiveStackFrameInfo", "monitors"), monitors);
}

/* Java's `batch` arguments are a size, the first index and the array. Returns the index after the last frame stored. */
static int32_t fill_batch(struct walker_position *cursor, int64_t mode, const union value *batch)
{
    const int32_t start = batch[1].i, end = has_class_infos() ? batch[0].i : start + batch[0].i;
    const jref *frames = &batch[2].ref;
    int32_t index = start;
    for (; cursor->has_frame && index < end && index < array_length(*frames) && !exception_pending(); advance(cursor)) {
        struct method *method = cursor->walk.method;
        if (method->marks & MARK_HIDDEN && (!(mode & SHOW_HIDDEN) || mode & FOR_CALLER_CLASS))
            continue;
        if (mode & FOR_CALLER_CLASS && index == start && method->marks & MARK_CALLER_SENSITIVE) {
            LOCAL_TEXT(name);
            return throw_new("java/lang/UnsupportedOperationException",
                             "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                             describe_method(&name, method))
                .i;
        }
        if (mode & WITH_LOCALS)
            store_monitors(frames, index, &cursor->walk);
        store_frame(frames, index++, &cursor->walk, !(mode & CLASSES_ONLY));
    }
    return index;
}

static void walk_frozen(struct walker_position *cursor, jref continuation)
{
    meta_free(cursor->frozen);
    cursor->frozen = meta_allocate(stack_frozen_bytes(continuation));
    cursor->walk = stack_walk_frozen(continuation, cursor->frozen);
}

/* Of a live frame, JDK 21's jdk.tracePinnedThreads wants only the monitors. Locals and operands are not to be had. */
static bool is_tracing_pinning(void)
{
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && is_walkers_own(walk.method->holder))
        continue;
    return !stack_is_exhausted(&walk) && walk.method->holder->name == SYMBOL("java/lang/PinnedThreadPrinter");
}

/* Of the current thread's frames, if `continuation` is null. */
static union value walk(const jref *walker, int64_t mode, int32_t skipped, jref continuation, const union value *batch)
{
    if (mode & WITH_LOCALS && !is_tracing_pinning())
        return throw_new("java/lang/UnsupportedOperationException", "reprise does not implement LiveStackFrame");
    struct walker_position cursor = {.number = ++walks_begun, .walk = stack_walk(current_thread)};
    if (continuation)
        walk_frozen(&cursor, continuation);
    do
        advance(&cursor);
    while (cursor.has_frame && is_walkers_own(cursor.walk.method->holder));
    for (int32_t i = 0; i < skipped && cursor.has_frame; i++)
        advance(&cursor);
    int32_t start = batch[1].i, end = fill_batch(&cursor, mode, batch);
    union value result = NO_VALUE;
    cursor.next = cursors;
    cursors = &cursor;
    if (!exception_pending())
        result = call_virtual(*walker, "doStackWalk", "(JIIII)Ljava/lang/Object;", cursor.number, skipped,
                              has_class_infos() ? end - start : batch[0].i, start, end);
    *link_to(cursor.number) = cursor.next;
    meta_free(cursor.frozen);
    return result; // NOLINT(clang-analyzer-core.StackAddressEscape): it has been unlinked
}

NATIVE(walker_begin, WALKER ".callStackWalk(JIII" OBJECTS ")Ljava/lang/Object;")
{
    return walk(&args[0].ref, args[1].j, args[3].i, 0, &args[4]);
}

NATIVE_SINCE(later_jdks, walker_begin_21,
             WALKER ".callStackWalk(JI" SCOPE_AND_CONTINUATION "II" OBJECTS ")Ljava/lang/Object;")
{
    return walk(&args[0].ref, args[1].j, args[3].i, args[5].ref, &args[6]);
}

NATIVE_SINCE(later_jdks, walker_begin_25,
             WALKER ".callStackWalk(II" SCOPE_AND_CONTINUATION "II" OBJECTS ")Ljava/lang/Object;")
{
    return walk(&args[0].ref, args[1].i, args[2].i, args[4].ref, &args[5]);
}

static struct walker_position *cursor_named(int64_t number)
{
    if (!*link_to(number))
        throw_new("java/lang/InternalError", "doStackWalk: corrupted buffers");
    return *link_to(number);
}

NATIVE(walker_fetch, WALKER ".fetchStackFrames(JJII" OBJECTS ")I")
{
    struct walker_position *cursor = cursor_named(args[3].j);
    return cursor ? int_value(fill_batch(cursor, args[1].j, &args[5])) : NO_VALUE;
}

NATIVE_SINCE(later_jdks, walker_fetch_25, WALKER ".fetchStackFrames(IJIII" OBJECTS ")I")
{
    struct walker_position *cursor = cursor_named(args[2].j);
    return cursor ? int_value(fill_batch(cursor, args[1].i, &args[5]) - args[6].i) : NO_VALUE;
}

NATIVE_SINCE(later_jdks, walker_go_on_in, WALKER ".setContinuation(J" OBJECTS CONTINUATION ")V")
{
    struct walker_position *cursor = cursor_named(args[1].j);
    if (cursor) {
        walk_frozen(cursor, args[4].ref);
        advance(cursor);
    }
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, frame_expand, FRAME_INFO ".expandStackFrameInfo()V")
{
    const struct method *method = method_of(args[0].ref);
    jref name = string_intern_symbol(method->holder, method->name);
    object_set_ref(args[0].ref, KNOWN_FIELD(FRAME_INFO, "name"), name);
    if (name && !object_ref(args[0].ref, KNOWN_FIELD(FRAME_INFO, "type"))) {
        jref type = string_intern_symbol(method->holder, method->descriptor);
        object_set_ref(args[0].ref, KNOWN_FIELD(FRAME_INFO, "type"), type);
    }
    return NO_VALUE;
}

NATIVE_CONSTANT("java/lang/StackStreamFactory.checkStackWalkModes()Z", true);

NATIVE(element_from_frame,
       "java/lang/StackTraceElement.initStackTraceElement(Ljava/lang/StackTraceElement;L" FRAME_INFO ";)V")
{
    backtrace_describe(args[0].ref, method_of(args[1].ref), (uint32_t)OFFSET_OF(args[1].ref));
    return NO_VALUE;
}

/* No walk is under way, since its callback cannot be reentered. */
ARCHIVE_PART(stack_walks)
{
    ARCHIVE_NUMBER(archive, walks_begun);
}
