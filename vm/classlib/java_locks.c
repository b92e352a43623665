/* Reads who holds a ReentrantReadWriteLock for reading, and who is queued for it. */
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/inspect/library.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"

#include <string.h>

#define SYNC "java/util/concurrent/locks/ReentrantReadWriteLock$Sync"
#define LOCALS "java/lang/ThreadLocal$ThreadLocalMap"

bool java_lock_is_read_write(jref blocker)
{
    const struct class *super = blocker ? class_of(blocker)->super : NULL;
    return super && super->name == SYMBOL(SYNC) && super->loader == loader_boot();
}

static jref thread_local_value(jref thread, jref variable)
{
    jref map = object_peek_ref(thread, KNOWN_FIELD("java/lang/Thread", "threadLocals"));
    jref table = map ? object_peek_ref(map, KNOWN_FIELD(LOCALS, "table")) : 0;
    for (int32_t i = 0; table && i < array_length(table); i++) {
        jref entry = array_peek_ref(table, i);
        if (entry && object_peek_ref(entry, LIBRARY_FIELD(reference_referent)) == variable)
            return object_peek_ref(entry, KNOWN_FIELD(LOCALS "$Entry", "value"));
    }
    return 0;
}

/* The lock itself knows the first reader. Each of the others has a counter of its own. */
bool java_lock_is_read_by(jref blocker, jref thread)
{
    if (object_peek_ref(blocker, KNOWN_FIELD(SYNC, "firstReader")) == thread)
        return true;
    jref counter = thread_local_value(thread, object_peek_ref(blocker, KNOWN_FIELD(SYNC, "readHolds")));
    return counter && object_peek(counter, KNOWN_FIELD(SYNC "$HoldCounter", "count"), 'I').i > 0;
}

/* By the object's own class, since JDKs differ in the synchronizer that the lock extends. */
static jref inherited_ref(jref object, const struct symbol *name)
{
    for (const struct class *class = class_of(object); class; class = class->super) {
        const struct field *field = class_declared_field(class, name);
        if (field)
            return object_peek_ref(object, field->offset);
    }
    return 0;
}

static bool is_for_reading(jref node)
{
    return strstr(class_of(node)->name->text, "$SharedNode") != NULL;
}

static jref node_of(jref blocker, jref thread)
{
    jref node = inherited_ref(blocker, SYMBOL("tail"));
    while (node && inherited_ref(node, SYMBOL("waiter")) != thread)
        node = inherited_ref(node, SYMBOL("prev"));
    return node;
}

jref java_lock_writer_before(jref blocker, jref thread)
{
    jref node = node_of(blocker, thread);
    if (!node || !is_for_reading(node))
        return 0;
    while (node && (is_for_reading(node) || !inherited_ref(node, SYMBOL("waiter"))))
        node = inherited_ref(node, SYMBOL("prev"));
    return node ? inherited_ref(node, SYMBOL("waiter")) : 0;
}

bool java_lock_is_wanted_for_writing(jref blocker, jref thread)
{
    jref node = node_of(blocker, thread);
    return node && !is_for_reading(node);
}
