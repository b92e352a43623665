/* Converts the operands and values of requests. */
#include "vm/jni/request.h"

#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classfile/descriptor.h"
#include "vm/objects/object.h"

int64_t jni_local(struct jni_call *call, jref object)
{
    return jni_handle_new_local(call->frame, object);
}

jref jni_instance(int64_t handle, struct class *class)
{
    jref object = jni_handle_object(handle);
    if (!object || (class && !class_is_subtype(class_of(object), class)))
        jni_misuse("gave %s where JNI needs %s%s", object ? class_external_name(class_of(object)) : "null",
                   class ? "an instance of " : "an object", class ? class_external_name(class) : "");
    return object;
}

struct class *jni_class(int64_t handle)
{
    return mirror_class(jni_instance(handle, KNOWN_CLASS("java/lang/Class")));
}

const char *jni_text_at(const struct jni_call *call, size_t offset)
{
    return offset < call->given.length ? text_chars(&call->given) + offset : "";
}

int64_t jni_value_out(struct jni_call *call, char type, union value value)
{
    if (descriptor_is_reference(type))
        return jni_local(call, value.ref);
    return type == 'V' ? 0 : descriptor_slots(type) == 2 ? value.j : value.i;
}

union value jni_value_in(char type, int64_t bits)
{
    if (descriptor_is_reference(type))
        return ref_value(jni_handle_object(bits));
    if (type == 'Z')
        return bool_value((uint8_t)bits != 0);
    return type == 'V' ? NO_VALUE : value_load(&bits, type);
}

static void append_letter(struct text *text, const char *type)
{
    text_append(text, descriptor_is_reference(*type) ? "L" : type, 1);
}

void jni_append_shape(struct text *text, const struct method *method)
{
    append_letter(text, descriptor_return_type(method->descriptor->text));
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type))
        append_letter(text, type);
}
