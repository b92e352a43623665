/* Closing a shared arena, whose memory must stay while another thread is between its check and its access. */
#include "vm/classfile/descriptor.h"
#include "vm/natives/native.h"
#include "vm/objects/object.h"
#include "vm/threads/stack.h"
#include "vm/threads/thread.h"

#include <string.h>

#define SCOPED "jdk/internal/misc/ScopedMemoryAccess"
#define SESSION "Ljdk/internal/foreign/MemorySessionImpl;"

enum { PAUSE_NANOS = 100000 };

/* The methods that check and then access have this word in their names, and the scope among their parameters. */
static bool accesses_scope(const struct stack_walk *walk, const struct class *accessors, jref scope)
{
    if (walk->method->holder != accessors || !strstr(walk->method->name->text, "Internal"))
        return false;
    const union value *parameter = walk->frame + !(walk->method->access & ACC_STATIC);
    for (const char *type = walk->method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type)) {
        if (*type == 'L' && parameter->ref == scope)
            return true;
        parameter += descriptor_slots(*type);
    }
    return false;
}

/* `args` are those of closeScope0. */
static bool is_inside(const struct thread *thread, const union value *args)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        if (accesses_scope(&walk, class_of(args[0].ref), args[1].ref))
            return true;
    return false;
}

NATIVE(scope_close, SCOPED ".closeScope0(L" SCOPED "$Scope;L" SCOPED "$Scope$ScopedAccessError;)Z")
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (is_inside(thread, args))
            return bool_value(false);
    return bool_value(true);
}

NATIVE_ALIAS_SINCE(later_jdks, scope_close, SCOPED ".closeScope0(" SESSION ")Z");

/* This one may not fail. HotSpot throws into such a thread, wherever it is. To let it finish is as good, and safe in
 * any frame: its access then came before the closing. A later one finds the scope closed. */
NATIVE_SINCE(later_jdks, scope_await_close, SCOPED ".closeScope0(" SESSION "L" SCOPED "$ScopedAccessError;)V")
{
    VECTOR(uint32_t) inside = {0};
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (thread != current_thread && is_inside(thread, args))
            vector_push(&inside, thread->id);
    for (uint32_t i = 0; i < inside.count; i++)
        while (thread_by_id(inside.items[i]) && is_inside(thread_by_id(inside.items[i]), args))
            thread_wait_descriptor(NO_DESCRIPTOR, 0, PAUSE_NANOS);
    meta_free(inside.items);
    return NO_VALUE;
}
