/* The natives behind StackWalker, which takes frames in batches. */
#include "vm/classes/class_text.h"
#include "vm/classlib/known_field.h"
#include "vm/linking/call_site.h"
#include "vm/natives/invoke/member_name.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exception.h"
#include "vm/threads/call.h"
#include "vm/threads/stack.h"

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"
#define FRAME_INFO "java/lang/StackFrameInfo"
#define MEMBER_OF(info) object_ref(info, KNOWN_FIELD(FRAME_INFO, "memberName"))
#define OFFSET_OF(info) OBJECT_FIELD(int32_t, info, KNOWN_FIELD(FRAME_INFO, "bci"))

enum { CLASSES_ONLY = 0x2, FOR_CALLER_CLASS = 0x4, SHOW_HIDDEN = 0x20, WITH_LOCALS = 0x100 };

/* A walk that is under way. Java names it by its number, since its address differs between builds. */
struct walker_position {
    int64_t number;
    struct stack_walk walk;
    bool has_frame; /* `walk` is at one that has not been handed out */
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

/* Returns the index after the last frame that it stored. Collects only when it throws. */
static int32_t fill_batch(struct walker_position *cursor, int64_t mode, int32_t count, int32_t start, jref frames)
{
    int32_t index = start;
    for (; cursor->has_frame && index - start < count && index < array_length(frames); advance(cursor)) {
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
        if (mode & CLASSES_ONLY) {
            array_set_ref(frames, index++, method->holder->mirror);
        } else {
            jref info = array_ref(frames, index++);
            member_name_set_method(MEMBER_OF(info), method);
            OFFSET_OF(info) = (int32_t)cursor->walk.offset;
        }
    }
    return index;
}

NATIVE(walker_begin, WALKER ".callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;")
{
    int64_t mode = args[1].j;
    int32_t skipped = args[3].i, count = args[4].i, start = args[5].i;
    if (mode & WITH_LOCALS)
        return throw_new("java/lang/UnsupportedOperationException", "reprise does not implement LiveStackFrame");
    struct walker_position cursor = {.number = ++walks_begun, .walk = stack_walk(current_thread)};
    do
        advance(&cursor);
    while (cursor.has_frame && is_walkers_own(cursor.walk.method->holder));
    for (int32_t i = 0; i < skipped && cursor.has_frame; i++)
        advance(&cursor);
    int32_t end = fill_batch(&cursor, mode, count, start, args[6].ref);
    if (exception_pending())
        return NO_VALUE;
    cursor.next = cursors;
    cursors = &cursor;
    union value result = call_virtual(args[0].ref, "doStackWalk", "(JIIII)Ljava/lang/Object;", cursor.number, skipped,
                                      count, start, end);
    *link_to(cursor.number) = cursor.next;
    return result; // NOLINT(clang-analyzer-core.StackAddressEscape): the line above unlinks it
}

NATIVE(walker_fetch, WALKER ".fetchStackFrames(JJII[Ljava/lang/Object;)I")
{
    struct walker_position *cursor = *link_to(args[3].j);
    if (!cursor)
        return throw_new("java/lang/InternalError", "doStackWalk: corrupted buffers");
    return int_value(fill_batch(cursor, args[1].j, args[5].i, args[6].i, args[7].ref));
}

NATIVE_CONSTANT("java/lang/StackStreamFactory.checkStackWalkModes()Z", true);

NATIVE(element_from_frame,
       "java/lang/StackTraceElement.initStackTraceElement(Ljava/lang/StackTraceElement;L" FRAME_INFO ";)V")
{
    backtrace_describe(args[0].ref, call_site_member_method(MEMBER_OF(args[1].ref)), (uint32_t)OFFSET_OF(args[1].ref));
    return NO_VALUE;
}
