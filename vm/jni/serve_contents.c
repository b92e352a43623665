/* Serves JNI's functions for strings, arrays and direct buffers. Native code only ever gets copies of the first two. */
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/upcalls.h"
#include "vm/jni/request.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/offheap/mapping.h"
#include "vm/offheap/offheap.h"

#include <string.h>

#define STRING "java/lang/String"
#define BUFFER "java/nio/Buffer"
#define OUT_OF_BOUNDS "java/lang/ArrayIndexOutOfBoundsException"

SERVE(new_string)
{
    const char *given = text_chars(&call->given);
    return jni_local(call, operands[0]
                               ? string_new(given)
                               : string_from_utf16((const uint16_t *)given, call->given.length / sizeof(uint16_t)));
}

SERVE(string_length)
{
    return string_length(jni_instance(operands[0], KNOWN_CLASS(STRING)));
}

static void append_modified_utf8(struct text *text, uint16_t unit)
{
    char last = (char)(0x80 | (unit & 0x3f));
    if (unit && unit < 0x80)
        text_append(text, (char[]){(char)unit}, 1);
    else if (unit < 0x800)
        text_append(text, (char[]){(char)(0xc0 | unit >> 6), last}, 2);
    else
        text_append(text, (char[]){(char)(0xe0 | unit >> 12), (char)(0x80 | (unit >> 6 & 0x3f)), last}, 3);
}

SERVE(read_string)
{
    jref string = jni_instance(operands[0], KNOWN_CLASS(STRING));
    int64_t start = operands[1], count = operands[2] == JNI_WHOLE ? string_length(string) : operands[2];
    if (start < 0 || count < 0 || start > string_length(string) - count) {
        throw_plain("java/lang/StringIndexOutOfBoundsException");
        return -1;
    }
    for (int64_t index = start; index < start + count; index++) {
        uint16_t unit = string_char_at(string, (int32_t)index);
        if (operands[3])
            append_modified_utf8(&call->answer, unit);
        else
            text_append(&call->answer, (const char *)&unit, sizeof unit);
    }
    return 0;
}

/* `type` is that of the elements: a descriptor letter, or 0 for any primitive. */
static jref array_of(int64_t handle, int64_t type)
{
    jref array = jni_instance(handle, NULL);
    const struct class *component = class_of(array)->component;
    if (!component || (type == 'L') != !component->primitive ||
        (type && type != 'L' && value_bytes((char)type) != value_bytes(component->primitive)))
        jni_misuse("gave %s to a function for another kind of array", class_external_name(class_of(array)));
    return array;
}

SERVE(array_length)
{
    jref array = jni_instance(operands[0], NULL);
    if (!class_is_array(class_of(array)))
        jni_misuse("gave %s where JNI needs an array", class_external_name(class_of(array)));
    return array_length(array);
}

SERVE(new_array)
{
    char type = (char)operands[0];
    int32_t length = (int32_t)operands[1];
    if (type && strchr("ZBCSIJFD", type))
        return jni_local(call, array_new_primitive(type, length));
    struct class *component = jni_class(operands[2]);
    if (component->primitive)
        jni_misuse("gave NewObjectArray a primitive type");
    jref array = class_initialise(class_element(component)) ? array_new_of(component, length) : 0;
    jref first = jni_handle_object(operands[3]);
    for (int32_t index = 0; array && first && index < length; index++)
        array_set_ref(array, index, first);
    return jni_local(call, array);
}

static bool check_index(jref array, int32_t index)
{
    bool fits = index >= 0 && index < array_length(array);
    if (!fits)
        throw_new(OUT_OF_BOUNDS, "Index %d out of bounds for length %d", index, array_length(array));
    return fits;
}

SERVE(get_element)
{
    jref array = array_of(operands[0], 'L');
    int32_t index = (int32_t)operands[1];
    return check_index(array, index) ? jni_local(call, array_ref(array, index)) : 0;
}

static void throw_wrong_element(struct class *array_class, int32_t index, struct class *given)
{
    LOCAL_TEXT(brackets);
    for (const struct class *each = array_class->component; each->component; each = each->component)
        text_printf(&brackets, "[]");
    throw_new("java/lang/ArrayStoreException", "type mismatch: can not store %s to %s[%d]%s",
              class_external_name(given), class_external_name(class_element(array_class)), index,
              text_chars(&brackets));
}

SERVE(set_element)
{
    jref array = array_of(operands[0], 'L'), value = jni_handle_object(operands[2]);
    int32_t index = (int32_t)operands[1];
    if (!check_index(array, index))
        return 0;
    if (value && !class_is_subtype(class_of(value), class_of(array)->component))
        throw_wrong_element(class_of(array), index, class_of(value));
    else
        array_set_ref(array, index, value);
    return 0;
}

/* The elements from `start` on; NULL with an exception pending unless there are `count` of them. */
static char *region_of(jref array, int32_t start, int32_t count)
{
    if (count < 0)
        throw_new(OUT_OF_BOUNDS, "Length %d is negative", count);
    else if (start < 0 || start > array_length(array) - count)
        throw_new(OUT_OF_BOUNDS, "Array region %d..%lld out of bounds for length %d", start, (long long)start + count,
                  array_length(array));
    else
        return (char *)array_elements(array) + ((size_t)start << class_of(array)->element_shift);
    return NULL;
}

/* False with OutOfMemoryError pending, which JNI allows for wherever it makes a copy. */
static bool check_copy_size(size_t bytes)
{
    if (bytes > JNI_BYTES_LIMIT)
        throw_new("java/lang/OutOfMemoryError", "reprise copies at most %d MB at once for native code",
                  JNI_BYTES_LIMIT >> 20);
    return bytes <= JNI_BYTES_LIMIT;
}

SERVE(read_array)
{
    jref array = array_of(operands[0], operands[3] == 'L' ? 0 : operands[3]);
    int32_t count = operands[2] == JNI_WHOLE ? array_length(array) : (int32_t)operands[2];
    size_t element_bytes = 1U << class_of(array)->element_shift;
    const char *region = region_of(array, (int32_t)operands[1], count);
    if (!region || !check_copy_size(count * element_bytes))
        return -1;
    text_append(&call->answer, region, count * element_bytes);
    return (int64_t)element_bytes;
}

SERVE(write_array)
{
    jref array = array_of(operands[0], operands[3] == 'L' ? 0 : operands[3]);
    int32_t count = (int32_t)operands[2];
    size_t element_bytes = 1U << class_of(array)->element_shift;
    char *region = region_of(array, (int32_t)operands[1], count);
    if (region && call->given.length != count * element_bytes)
        jni_misuse("gave the wrong number of bytes for an array's elements");
    if (region)
        memcpy(region, text_chars(&call->given), call->given.length);
    return 0;
}

SERVE(new_buffer)
{
    return jni_local(call, upcall_new_direct_buffer(operands[0], operands[1]));
}

/* Null unless it is a direct buffer. */
static jref direct_buffer(int64_t handle)
{
    struct class *direct = KNOWN_CLASS("sun/nio/ch/DirectBuffer");
    jref object = direct ? jni_handle_object(handle) : 0;
    return object && class_is_subtype(class_of(object), direct) ? jni_instance(handle, KNOWN_CLASS(BUFFER)) : 0;
}

static int32_t capacity_of(jref buffer)
{
    return OBJECT_FIELD(int32_t, buffer, LIBRARY_FIELD(buffer_capacity));
}

SERVE(buffer_capacity)
{
    jref buffer = direct_buffer(operands[0]);
    return buffer ? capacity_of(buffer) : -1;
}

/* The class is called Direct<Type>Buffer..., and the first letter of the type decides. */
static size_t element_bytes_of(jref buffer)
{
    char letter = class_of(buffer)->name->text[strlen("java/nio/Direct")];
    return value_bytes(letter == 'L' ? 'J' : letter);
}

SERVE(buffer_address)
{
    jref buffer = direct_buffer(operands[0]);
    int64_t address = buffer ? OBJECT_FIELD(int64_t, buffer, LIBRARY_FIELD(buffer_address)) : 0;
    if (!mapping_is_hidden(address))
        return address;
    size_t length = capacity_of(buffer) * element_bytes_of(buffer);
    const char *contents = check_copy_size(length) ? offheap_access(address, length, false) : NULL;
    if (contents)
        text_append(&call->answer, contents, length);
    return contents ? address : 0;
}

SERVE(write_mapped)
{
    if (!operands[1]) {
        offheap_store(operands[0], call->given.chars, call->given.length);
        return 0;
    }
    /* What native code left alone may have been written by another process since. */
    size_t length = call->given.length / 2;
    const char *bytes = call->given.chars, *old = bytes + length;
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && bytes[end] != old[end])
            end++;
        if (!offheap_store(operands[0] + (int64_t)start, bytes + start, end - start))
            break;
    }
    return 0;
}
