/* jdk.internal.reflect.ConstantPool, through which the class library parses annotations. */
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/linking/resolve.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"

#define POOL "jdk/internal/reflect/ConstantPool"
/* The natives take the pool, the mirror of its class, and an index. */
#define ENTRY_NATIVE(function, name, result) NATIVE(function, POOL "." name "(Ljava/lang/Object;I)" result)

#define TAG(name) (1U << CONSTANT_##name)
#define METHOD_TAGS (TAG(METHOD) | TAG(INTERFACE_METHOD))
#define MEMBER_TAGS (METHOD_TAGS | TAG(FIELD))

struct entry {
    struct class *class; /* NULL with an exception pending */
    const struct classfile *file;
    uint16_t index;
};

static struct entry find_entry(const union value *args, uint32_t allowed_tags)
{
    struct class *class = mirror_class(args[1].ref);
    int32_t index = args[2].i;
    if (index <= 0 || index >= class->file->constant_count)
        throw_new("java/lang/IllegalArgumentException", "Constant pool index out of bounds");
    else if (!(allowed_tags >> class->file->tags[index] & 1))
        throw_new("java/lang/IllegalArgumentException", "Wrong type at constant pool index");
    else
        return (struct entry){class, class->file, (uint16_t)index};
    return (struct entry){0};
}

NATIVE(class_get_constant_pool, "java/lang/Class.getConstantPool()L" POOL ";")
{
    jref pool = mirror_class(args[0].ref)->file ? reflection_allocate(KNOWN_CLASS(POOL)) : 0;
    if (pool)
        object_set_ref(pool, KNOWN_FIELD(POOL, "constantPoolOop"), args[0].ref);
    return ref_value(pool);
}

NATIVE(pool_get_size, POOL ".getSize0(Ljava/lang/Object;)I")
{
    return int_value(mirror_class(args[1].ref)->file->constant_count);
}

ENTRY_NATIVE(pool_get_tag, "getTagAt0", "B")
{
    struct entry entry = find_entry(args, UINT32_MAX);
    return entry.class ? int_value(entry.file->tags[entry.index]) : NO_VALUE;
}

static union value get_number(const union value *args, uint32_t tag)
{
    struct entry entry = find_entry(args, tag);
    return entry.class ? (union value){.bits = entry.file->constants[entry.index].bits} : NO_VALUE;
}

ENTRY_NATIVE(pool_get_int, "getIntAt0", "I")
{
    return get_number(args, TAG(INTEGER));
}

ENTRY_NATIVE(pool_get_long, "getLongAt0", "J")
{
    return get_number(args, TAG(LONG));
}

ENTRY_NATIVE(pool_get_float, "getFloatAt0", "F")
{
    return get_number(args, TAG(FLOAT));
}

ENTRY_NATIVE(pool_get_double, "getDoubleAt0", "D")
{
    return get_number(args, TAG(DOUBLE));
}

ENTRY_NATIVE(pool_get_string, "getStringAt0", "Ljava/lang/String;")
{
    struct entry entry = find_entry(args, TAG(STRING));
    return ref_value(entry.class ? string_intern_symbol(entry.class, constant_text(entry.file, entry.index)) : 0);
}

ENTRY_NATIVE(pool_get_utf8, "getUTF8At0", "Ljava/lang/String;")
{
    struct entry entry = find_entry(args, TAG(UTF8));
    return ref_value(entry.class ? string_new(entry.file->constants[entry.index].utf8->text) : 0);
}

static struct class *class_at(struct class *user, uint16_t index, bool only_if_loaded)
{
    if (!only_if_loaded || user->resolved[index].class)
        return resolve_class(user, index);
    return loader_find_loaded(user->loader, constant_text(user->file, index));
}

static union value get_class(const union value *args, bool only_if_loaded)
{
    struct entry entry = find_entry(args, TAG(CLASS));
    struct class *class = entry.class ? class_at(entry.class, entry.index, only_if_loaded) : NULL;
    return ref_value(class ? class->mirror : 0);
}

ENTRY_NATIVE(pool_get_class, "getClassAt0", "Ljava/lang/Class;")
{
    return get_class(args, false);
}

ENTRY_NATIVE(pool_get_loaded_class, "getClassAtIfLoaded0", "Ljava/lang/Class;")
{
    return get_class(args, true);
}

static union value get_member(const union value *args, uint32_t tags, bool only_if_loaded)
{
    struct entry entry = find_entry(args, tags);
    struct class *named =
        entry.class ? class_at(entry.class, entry.file->constants[entry.index].first, only_if_loaded) : NULL;
    if (!named)
        return NO_VALUE;
    const struct symbol *name = constant_member_name(entry.file, entry.index);
    const struct symbol *descriptor = constant_member_descriptor(entry.file, entry.index);
    if (tags == TAG(FIELD)) {
        struct field *field = resolve_named_field(NULL, named, name, descriptor);
        return ref_value(field ? reflection_new_field(field) : 0);
    }
    struct method *method = class_declared_method(named, name, descriptor);
    return method ? ref_value(reflection_new_executable(method))
                  : throw_new("java/lang/RuntimeException", "Unable to look up method in target class");
}

ENTRY_NATIVE(pool_get_method, "getMethodAt0", "Ljava/lang/reflect/Member;")
{
    return get_member(args, METHOD_TAGS, false);
}

ENTRY_NATIVE(pool_get_loaded_method, "getMethodAtIfLoaded0", "Ljava/lang/reflect/Member;")
{
    return get_member(args, METHOD_TAGS, true);
}

ENTRY_NATIVE(pool_get_field, "getFieldAt0", "Ljava/lang/reflect/Field;")
{
    return get_member(args, TAG(FIELD), false);
}

ENTRY_NATIVE(pool_get_loaded_field, "getFieldAtIfLoaded0", "Ljava/lang/reflect/Field;")
{
    return get_member(args, TAG(FIELD), true);
}

ENTRY_NATIVE(pool_get_class_index, "getClassRefIndexAt0", "I")
{
    struct entry entry = find_entry(args, MEMBER_TAGS);
    return entry.class ? int_value(entry.file->constants[entry.index].first) : NO_VALUE;
}

ENTRY_NATIVE(pool_get_name_and_type_index, "getNameAndTypeRefIndexAt0", "I")
{
    struct entry entry = find_entry(args, MEMBER_TAGS | TAG(INVOKE_DYNAMIC));
    return entry.class ? int_value(entry.file->constants[entry.index].second) : NO_VALUE;
}

static union value string_array(const struct symbol *const *texts, int32_t count)
{
    jref array = array_new_of(KNOWN_CLASS("java/lang/String"), count);
    ROOTED(array);
    for (int32_t i = 0; i < count && !exception_pending(); i++) {
        jref text = string_new(texts[i]->text);
        array_set_ref(array, i, text);
    }
    return ref_value(array);
}

ENTRY_NATIVE(pool_get_member_info, "getMemberRefInfoAt0", "[Ljava/lang/String;")
{
    struct entry entry = find_entry(args, MEMBER_TAGS);
    if (!entry.class)
        return NO_VALUE;
    const struct symbol *texts[] = {constant_text(entry.file, entry.file->constants[entry.index].first),
                                    constant_member_name(entry.file, entry.index),
                                    constant_member_descriptor(entry.file, entry.index)};
    return string_array(texts, COUNT_OF(texts));
}

ENTRY_NATIVE(pool_get_name_and_type_info, "getNameAndTypeRefInfoAt0", "[Ljava/lang/String;")
{
    struct entry entry = find_entry(args, TAG(NAME_AND_TYPE));
    if (!entry.class)
        return NO_VALUE;
    const union constant *constants = entry.file->constants;
    const struct symbol *texts[] = {constants[constants[entry.index].first].utf8,
                                    constants[constants[entry.index].second].utf8};
    return string_array(texts, COUNT_OF(texts));
}
