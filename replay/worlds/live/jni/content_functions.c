/* JNI's functions for strings, arrays and direct buffers. */
#include "replay/worlds/live/jni/functions.h"
#include "replay/worlds/live/live_world.h"

#include <stdlib.h>
#include <string.h>

/* What native code works on. The original follows it, so that only what has changed goes back and is recorded. */
struct copy {
    size_t length, element_bytes;
    _Alignas(max_align_t) char bytes[];
};

static const struct buffer *answer_of(JNIEnv *environment)
{
    return &native_thread_of(environment)->inputs[0];
}

static size_t take_answer(JNIEnv *environment, void *bytes)
{
    const struct buffer *answer = answer_of(environment);
    if (answer->length)
        memcpy(bytes, answer->data, answer->length);
    return answer->length;
}

static char *copy_answer(JNIEnv *environment, size_t element_bytes)
{
    size_t length = answer_of(environment)->length;
    struct copy *copy = live_grow(NULL, 0, 1, sizeof *copy + 2 * length);
    *copy = (struct copy){length, element_bytes};
    take_answer(environment, copy->bytes);
    take_answer(environment, copy->bytes + length);
    return copy->bytes;
}

static struct copy *copy_at(void *bytes)
{
    return (struct copy *)((char *)bytes - offsetof(struct copy, bytes));
}

/* From the first to the last element that has changed since the copy was made, or since this was last asked. */
static struct world_bytes take_change(struct copy *copy)
{
    char *original = copy->bytes + copy->length;
    if (memcmp(copy->bytes, original, copy->length) == 0)
        return NO_BYTES;
    size_t start = 0, end = copy->length;
    while (copy->bytes[start] == original[start])
        start++;
    while (copy->bytes[end - 1] == original[end - 1])
        end--;
    start -= start % copy->element_bytes;
    end += -end % copy->element_bytes;
    memcpy(original + start, copy->bytes + start, end - start);
    return (struct world_bytes){copy->bytes + start, end - start};
}

static void report_copy(jboolean *is_copy, bool answer)
{
    if (is_copy)
        *is_copy = answer;
}

/* Strings. */

static jstring NewString(JNIEnv *environment, const jchar *units, jsize count)
{
    struct world_bytes given = {units, count > 0 ? count * sizeof *units : 0};
    return (jstring)ASK_WITH(new_string, given, NO_BYTES, false);
}

static jstring NewStringUTF(JNIEnv *environment, const char *text)
{
    return text ? (jstring)ASK_WITH(new_string, jni_text(text), NO_BYTES, true) : NULL;
}

static jsize GetStringLength(JNIEnv *environment, jstring string)
{
    return ASK(string_length, NUMBER(string));
}

static jsize GetStringUTFLength(JNIEnv *environment, jstring string)
{
    ASK(read_string, NUMBER(string), 0, JNI_WHOLE, true);
    return answer_of(environment)->length;
}

/* With a zero after it. */
static void *copy_string(JNIEnv *environment, jstring string, jboolean *is_copy, bool as_text)
{
    ASK(read_string, NUMBER(string), 0, JNI_WHOLE, as_text);
    void *contents = live_grow(NULL, 0, 1, answer_of(environment)->length + sizeof(jchar));
    take_answer(environment, contents);
    report_copy(is_copy, true);
    return contents;
}

static const jchar *GetStringChars(JNIEnv *environment, jstring string, jboolean *is_copy)
{
    return copy_string(environment, string, is_copy, false);
}

static const char *GetStringUTFChars(JNIEnv *environment, jstring string, jboolean *is_copy)
{
    return copy_string(environment, string, is_copy, true);
}

static void ReleaseStringChars(JNIEnv *environment __attribute__((unused)), jstring string __attribute__((unused)),
                               const jchar *units)
{
    free((void *)units);
}

static void ReleaseStringUTFChars(JNIEnv *environment __attribute__((unused)), jstring string __attribute__((unused)),
                                  const char *text)
{
    free((void *)text);
}

static void GetStringRegion(JNIEnv *environment, jstring string, jsize start, jsize count, jchar *units)
{
    ASK(read_string, NUMBER(string), start, count, false);
    take_answer(environment, units);
}

static void GetStringUTFRegion(JNIEnv *environment, jstring string, jsize start, jsize count, char *text)
{
    if (ASK(read_string, NUMBER(string), start, count, true) == 0 && text)
        text[take_answer(environment, text)] = 0;
}

/* Arrays. */

static jsize GetArrayLength(JNIEnv *environment, jarray array)
{
    return ASK(array_length, NUMBER(array));
}

static jobjectArray NewObjectArray(JNIEnv *environment, jsize length, jclass component, jobject first)
{
    return (jobjectArray)ASK(new_array, 'L', length, NUMBER(component), NUMBER(first));
}

static jobject GetObjectArrayElement(JNIEnv *environment, jobjectArray array, jsize index)
{
    return (jobject)ASK(get_element, NUMBER(array), index);
}

static void SetObjectArrayElement(JNIEnv *environment, jobjectArray array, jsize index, jobject value)
{
    ASK(set_element, NUMBER(array), index, NUMBER(value));
}

static void *copy_elements(JNIEnv *environment, jarray array, char type)
{
    int64_t element_bytes = ASK(read_array, NUMBER(array), 0, JNI_WHOLE, type);
    return element_bytes < 0 ? NULL : copy_answer(environment, element_bytes);
}

static void release_elements(JNIEnv *environment, jarray array, void *elements, jint mode)
{
    struct copy *copy = copy_at(elements);
    struct world_bytes change = mode == JNI_ABORT ? NO_BYTES : take_change(copy);
    if (change.length)
        ASK_WITH(write_array, change, NO_BYTES, NUMBER(array),
                 ((const char *)change.data - copy->bytes) / copy->element_bytes, change.length / copy->element_bytes);
    if (mode != JNI_COMMIT)
        free(copy);
}

/* Libraries count on what HotSpot does here, which is to hand out the array itself: so the mode is not looked at. */
static void *GetPrimitiveArrayCritical(JNIEnv *environment, jarray array, jboolean *is_copy)
{
    report_copy(is_copy, false);
    return copy_elements(environment, array, 0);
}

static void ReleasePrimitiveArrayCritical(JNIEnv *environment, jarray array, void *elements,
                                          jint mode __attribute__((unused)))
{
    release_elements(environment, array, elements, 0);
}

/* How much of native code's memory a region to be stored takes up: nothing if the machine is going to refuse it. */
static size_t bytes_to_store(JNIEnv *environment, jarray array, jsize start, jsize count, size_t element_bytes)
{
    bool fits = start >= 0 && count >= 0 && start <= GetArrayLength(environment, array) - count;
    return fits ? count * element_bytes : 0;
}

#define ARRAY_FUNCTIONS(Type, Element, letter, member)                                                           \
    static jarray New##Type##Array(JNIEnv *environment, jsize length)                                            \
    {                                                                                                            \
        return (jarray)ASK(new_array, letter, length);                                                           \
    }                                                                                                            \
    static Element *Get##Type##ArrayElements(JNIEnv *environment, jarray array, jboolean *is_copy)               \
    {                                                                                                            \
        report_copy(is_copy, true);                                                                              \
        return copy_elements(environment, array, letter);                                                        \
    }                                                                                                            \
    static void Release##Type##ArrayElements(JNIEnv *environment, jarray array, Element *elements, jint mode)    \
    {                                                                                                            \
        release_elements(environment, array, elements, mode);                                                    \
    }                                                                                                            \
    static void Get##Type##ArrayRegion(JNIEnv *environment, jarray array, jsize start, jsize count, Element *to) \
    {                                                                                                            \
        ASK(read_array, NUMBER(array), start, count, letter);                                                    \
        take_answer(environment, to);                                                                            \
    }                                                                                                            \
    static void Set##Type##ArrayRegion(JNIEnv *environment, jarray array, jsize start, jsize count,              \
                                       const Element *from)                                                      \
    {                                                                                                            \
        struct world_bytes given = {from, bytes_to_store(environment, array, start, count, sizeof *from)};       \
        ASK_WITH(write_array, given, NO_BYTES, NUMBER(array), start, count, letter);                             \
    }
JNI_PRIMITIVES(ARRAY_FUNCTIONS)

/* Direct buffers. */

static jobject NewDirectByteBuffer(JNIEnv *environment, void *address, jlong capacity)
{
    return (jobject)ASK(new_buffer, NUMBER(address), capacity);
}

static jlong GetDirectBufferCapacity(JNIEnv *environment, jobject buffer)
{
    return ASK(buffer_capacity, NUMBER(buffer));
}

static void *GetDirectBufferAddress(JNIEnv *environment, jobject buffer)
{
    struct native_thread *thread = native_thread_of(environment);
    int64_t address = ASK(buffer_address, NUMBER(buffer));
    size_t length = answer_of(environment)->length;
    if (length == 0)
        return (void *)address;
    for (struct mapped_copy *each = thread->mapped_copies; each; each = each->next)
        if (each->address == address && copy_at(each->bytes)->length >= length)
            return each->bytes;
    struct mapped_copy *mapped = live_grow(NULL, 0, 1, sizeof *mapped);
    *mapped = (struct mapped_copy){address, copy_answer(environment, 1), thread->mapped_copies};
    thread->mapped_copies = mapped;
    return mapped->bytes;
}

void jni_release_mapped_copies(JNIEnv *environment)
{
    for (struct mapped_copy *each = native_thread_of(environment)->mapped_copies, *next; each; each = next) {
        enum { PART_BYTES = 4096 };
        for (size_t at = 0, length = copy_at(each->bytes)->length; at < length; at += PART_BYTES) {
            struct world_bytes part = {each->bytes + at, length - at < PART_BYTES ? length - at : PART_BYTES};
            struct world_bytes original = {each->bytes + length + at, part.length};
            if (memcmp(part.data, original.data, part.length) != 0)
                ASK_WITH(write_mapped, part, original, each->address + (int64_t)at, true);
        }
        next = each->next;
        free(copy_at(each->bytes));
        free(each);
    }
}

#define ADD_ARRAY(Type, ...)                                                                             \
    JNI_ADD(New##Type##Array), JNI_ADD(Get##Type##ArrayElements), JNI_ADD(Release##Type##ArrayElements); \
    JNI_ADD(Get##Type##ArrayRegion), JNI_ADD(Set##Type##ArrayRegion);

void jni_add_content_functions(struct JNINativeInterface_ *table)
{
    JNI_ADD(NewString), JNI_ADD(NewStringUTF), JNI_ADD(GetStringLength), JNI_ADD(GetStringUTFLength);
    JNI_ADD(GetStringUTFChars), JNI_ADD(ReleaseStringUTFChars), JNI_ADD(GetStringRegion), JNI_ADD(GetStringUTFRegion);
    table->GetStringCritical = JNI_ADD(GetStringChars);
    table->ReleaseStringCritical = JNI_ADD(ReleaseStringChars);
    JNI_ADD(GetArrayLength), JNI_ADD(NewObjectArray), JNI_ADD(GetObjectArrayElement), JNI_ADD(SetObjectArrayElement);
    JNI_ADD(GetPrimitiveArrayCritical), JNI_ADD(ReleasePrimitiveArrayCritical);
    JNI_ADD(NewDirectByteBuffer), JNI_ADD(GetDirectBufferCapacity), JNI_ADD(GetDirectBufferAddress);
    JNI_PRIMITIVES(ADD_ARRAY)
}
