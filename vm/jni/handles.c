/* One table holds all references. Those of a frame form a ring through an entry that stands for the frame. */
#include "vm/jni/handles.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/class_text.h"
#include "vm/classes/loader.h"
#include "vm/classfile/key_table.h"
#include "vm/inspect/loaders.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/threads/stack.h"

/* Native code may take a reference for a pointer, and keep flags in its low bits. */
enum { HANDLE_STEP = 8 };

struct entry {
    jref object; /* for a weak reference, a PhantomReference: its clearing is then recorded like any other */
    enum jni_scope scope;
    uint32_t previous, next; /* in its frame's ring; `next` also among the free entries */
    jni_frame outer;
};

static VECTOR(struct entry) entries MACHINE_STATE; /* the first is never used */
static uint32_t first_free MACHINE_STATE;

static VECTOR(struct jni_member) members MACHINE_STATE;
static struct key_table member_numbers MACHINE_STATE;

void jni_misuse(const char *format, ...)
{
    struct text fault = {0}, method = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&fault, format, arguments);
    va_end(arguments);
    struct stack_walk walk = stack_walk(current_thread);
    stack_next(&walk);
    machine_fail("the native code of '%s' %s", describe_method(&method, walk.method), text_chars(&fault));
}

static void visit_roots(root_visitor visit, void *context)
{
    for (uint32_t index = 0; index < entries.count; index++)
        root_visit(&entries.items[index].object, visit, context);
}

/* The new entry is a ring of its own. */
static uint32_t add_entry(jref object, enum jni_scope scope)
{
    if (entries.count == 0) {
        roots_add_source(visit_roots);
        vector_push(&entries, (struct entry){0});
    }
    uint32_t index = first_free ? first_free : entries.count;
    if (first_free)
        first_free = entries.items[index].next;
    else
        vector_push(&entries, (struct entry){0});
    entries.items[index] = (struct entry){.object = object, .scope = scope, .previous = index, .next = index};
    return index;
}

static void remove_entry(uint32_t index)
{
    struct entry *entry = &entries.items[index];
    entries.items[entry->previous].next = entry->next;
    entries.items[entry->next].previous = entry->previous;
    *entry = (struct entry){.next = first_free};
    first_free = index;
}

jni_frame jni_frame_push(jni_frame outer)
{
    jni_frame frame = add_entry(0, JNI_SCOPE_NONE);
    entries.items[frame].outer = outer;
    return frame;
}

jni_frame jni_frame_pop(jni_frame frame)
{
    jni_frame outer = entries.items[frame].outer;
    while (entries.items[frame].next != frame)
        remove_entry(entries.items[frame].next);
    remove_entry(frame);
    return outer;
}

int64_t jni_handle_new_local(jni_frame frame, jref object)
{
    if (!object)
        return 0;
    uint32_t index = add_entry(object, JNI_SCOPE_LOCAL), next = entries.items[frame].next;
    entries.items[index].previous = frame;
    entries.items[index].next = next;
    entries.items[frame].next = entries.items[next].previous = index;
    return (int64_t)index * HANDLE_STEP;
}

int64_t jni_handle_new_global(jref object)
{
    return object ? (int64_t)add_entry(object, JNI_SCOPE_GLOBAL) * HANDLE_STEP : 0;
}

int64_t jni_handle_new_weak(jref object)
{
    if (!object)
        return 0;
    jref reference =
        call_new("java/lang/ref/PhantomReference", "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V", object, 0);
    return reference ? (int64_t)add_entry(reference, JNI_SCOPE_WEAK) * HANDLE_STEP : 0;
}

enum jni_scope jni_handle_scope(int64_t handle)
{
    uint64_t index = (uint64_t)handle / HANDLE_STEP;
    return handle % HANDLE_STEP == 0 && index < entries.count ? entries.items[index].scope : JNI_SCOPE_NONE;
}

void jni_handle_delete(int64_t handle, enum jni_scope scope)
{
    /* Libraries get away with deleting a reference twice on HotSpot, or as one of the wrong kind. */
    if (scope != JNI_SCOPE_NONE && jni_handle_scope(handle) == scope)
        remove_entry((uint32_t)(handle / HANDLE_STEP));
}

jref jni_handle_object(int64_t handle)
{
    if (!handle)
        return 0;
    enum jni_scope scope = jni_handle_scope(handle);
    if (scope == JNI_SCOPE_NONE)
        jni_misuse("used a reference that was deleted, has ended with its call, or never was one");
    jref object = entries.items[handle / HANDLE_STEP].object;
    return scope == JNI_SCOPE_WEAK ? heap_read_referent(object) : object;
}

static int64_t number_of(const void *key, struct jni_member member)
{
    uint32_t *number = key_table_at(&member_numbers, narrow_pointer(key));
    if (!*number) {
        vector_push(&members, member);
        *number = members.count;
    }
    return *number;
}

int64_t jni_method_number(struct method *method)
{
    return number_of(method, (struct jni_member){.method = method});
}

int64_t jni_field_number(struct field *field)
{
    return number_of(field, (struct jni_member){.field = field});
}

struct method *jni_method_at(int64_t number)
{
    if ((uint64_t)number - 1 >= members.count || !members.items[number - 1].method)
        jni_misuse("used a jmethodID that is none");
    return members.items[number - 1].method;
}

struct field *jni_field_at(int64_t number)
{
    if ((uint64_t)number - 1 >= members.count || !members.items[number - 1].field)
        jni_misuse("used a jfieldID that is none");
    return members.items[number - 1].field;
}

struct jni_member *jni_member_of(struct method *method)
{
    int64_t number = jni_method_number(method);
    return &members.items[number - 1];
}

static struct class *holder_of(const struct jni_member *member)
{
    return member->method ? member->method->holder : member->field ? member->field->holder : NULL;
}

static void index_member(const struct jni_member *member)
{
    const void *key = member->method ? (void *)member->method : member->field;
    if (key)
        *key_table_at(&member_numbers, narrow_pointer(key)) = (uint32_t)(member - members.items) + 1;
}

/* The member of a class that has been unloaded keeps its number, and is nothing. */
void jni_forget_unloaded(void)
{
    key_table_free(&member_numbers);
    for (uint32_t i = 0; i < members.count; i++) {
        struct jni_member *member = &members.items[i];
        if (holder_of(member) && holder_of(member)->unit->is_unloaded)
            *member = (struct jni_member){0};
        index_member(member);
    }
}

static void transfer_member(struct archive *archive, struct jni_member *member)
{
    struct jni_member living = *member;
    if (!archive_knows(archive, holder_of(&living)))
        living = (struct jni_member){0};
    archive_method(archive, &living.method);
    archive_field(archive, &living.field);
    ARCHIVE_NUMBER(archive, living.function);
    if (!archive_is_reading(archive))
        return;
    *member = living;
    index_member(member);
}

ARCHIVE_PART(jni_handles)
{
    ARCHIVE_EACH(archive, entry, &entries)
    {
        archive_ref(archive, &entry->object);
        ARCHIVE_NUMBER(archive, entry->scope);
        ARCHIVE_BELOW(archive, entry->previous, entries.count);
        ARCHIVE_BELOW(archive, entry->next, entries.count);
        ARCHIVE_BELOW(archive, entry->outer, entries.count);
    }
    ARCHIVE_BELOW(archive, first_free, entries.count ?: 1);
    if (archive_is_reading(archive) && entries.count)
        roots_add_source(visit_roots);
    ARCHIVE_EACH(archive, member, &members)
    {
        transfer_member(archive, member);
    }
}
