/* JNI's functions for classes, methods and fields. */
#include "replay/worlds/live/jni/functions.h"
#include "replay/worlds/live/live_world.h"

#include <pthread.h>
#include <string.h>

static jclass DefineClass(JNIEnv *environment, const char *name, jobject loader, const jbyte *bytes, jsize length)
{
    struct world_bytes file = {bytes, length > 0 ? length : 0};
    return (jclass)ASK_WITH(define_class, jni_text(name ? name : ""), file, NUMBER(loader));
}

static jclass FindClass(JNIEnv *environment, const char *name)
{
    return (jclass)ASK_WITH(find_class, jni_text(name), NO_BYTES, 0);
}

#define FROM_ONE_REFERENCE(Result, Name, request)              \
    static Result Name(JNIEnv *environment, jobject reference) \
    {                                                          \
        return (Result)ASK(request, NUMBER(reference));        \
    }
FROM_ONE_REFERENCE(jclass, GetSuperclass, superclass)
FROM_ONE_REFERENCE(jclass, GetObjectClass, object_class)
FROM_ONE_REFERENCE(jobject, GetModule, module)
FROM_ONE_REFERENCE(jobject, AllocObject, allocate)
FROM_ONE_REFERENCE(jfieldID, FromReflectedField, field_of_reflection)
FROM_ONE_REFERENCE(jint, UnregisterNatives, unregister_natives)

static jboolean IsAssignableFrom(JNIEnv *environment, jclass class, jclass supertype)
{
    return ASK(is_assignable, NUMBER(class), NUMBER(supertype));
}

static jboolean IsInstanceOf(JNIEnv *environment, jobject object, jclass class)
{
    return ASK(is_instance, NUMBER(object), NUMBER(class));
}

static jint RegisterNatives(JNIEnv *environment, jclass class, const JNINativeMethod *methods, jint count)
{
    for (const JNINativeMethod *each = methods; each < methods + count; each++)
        if (ASK_WITH(register_native, jni_text(each->name), jni_text(each->signature), NUMBER(class),
                     NUMBER(each->fnPtr)))
            return JNI_ERR;
    return JNI_OK;
}

/* The shape of each method that native code knows, by its number: variable arguments cannot be read without it. */
static struct {
    pthread_mutex_t lock;
    char **by_number;
    size_t capacity;
} shapes = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* For an answer that names a method. */
static jmethodID remember_shape(JNIEnv *environment, size_t number)
{
    const struct buffer *shape = &native_thread_of(environment)->inputs[0];
    pthread_mutex_lock(&shapes.lock);
    if (number >= shapes.capacity) {
        shapes.by_number = live_grow(shapes.by_number, shapes.capacity, 2 * number + 1, sizeof *shapes.by_number);
        shapes.capacity = 2 * number + 1;
    }
    if (number && !shapes.by_number[number])
        shapes.by_number[number] = memcpy(live_grow(NULL, 0, shape->length + 1, 1), shape->data, shape->length);
    pthread_mutex_unlock(&shapes.lock);
    return (jmethodID)number;
}

/* None for a number that is no method's; the machine will complain of it. */
static const char *parameters_of(jmethodID method)
{
    pthread_mutex_lock(&shapes.lock);
    const char *shape = (size_t)method < shapes.capacity ? shapes.by_number[(size_t)method] : NULL;
    pthread_mutex_unlock(&shapes.lock);
    return shape ? shape + 1 : "";
}

#define LOOK_UP_FUNCTIONS(Static, is_static)                                                                       \
    static jmethodID Get##Static##MethodID(JNIEnv *environment, jclass class, const char *name, const char *type)  \
    {                                                                                                              \
        return remember_shape(environment, ASK_WITH(find_method, jni_text(name ? name : "<init>"), jni_text(type), \
                                                    NUMBER(class), is_static));                                    \
    }                                                                                                              \
    static jfieldID Get##Static##FieldID(JNIEnv *environment, jclass class, const char *name, const char *type)    \
    {                                                                                                              \
        return (jfieldID)ASK_WITH(find_field, jni_text(name), jni_text(type), NUMBER(class), is_static);           \
    }
LOOK_UP_FUNCTIONS(, false)
LOOK_UP_FUNCTIONS(Static, true)

static jmethodID FromReflectedMethod(JNIEnv *environment, jobject method)
{
    return remember_shape(environment, ASK(method_of_reflection, NUMBER(method)));
}

static jobject ToReflectedMethod(JNIEnv *environment, jclass class __attribute__((unused)), jmethodID method,
                                 jboolean is_static __attribute__((unused)))
{
    return (jobject)ASK(reflect_method, NUMBER(method));
}

static jobject ToReflectedField(JNIEnv *environment, jclass class __attribute__((unused)), jfieldID field,
                                jboolean is_static __attribute__((unused)))
{
    return (jobject)ASK(reflect_field, NUMBER(field));
}

/* The machine reads only as many bytes of each argument as its type has. */
static jvalue invoke_with_array(JNIEnv *environment, jobject target, jmethodID method, enum jni_invocation how,
                                const jvalue *arguments)
{
    struct world_bytes given = {arguments, strlen(parameters_of(method)) * sizeof *arguments};
    return (jvalue){.j = ASK_WITH(invoke, given, NO_BYTES, NUMBER(target), NUMBER(method), how)};
}

static jvalue invoke_with_list(JNIEnv *environment, jobject target, jmethodID method, enum jni_invocation how,
                               va_list list)
{
    const char *types = parameters_of(method);
    jvalue arguments[strlen(types) + 1];
    for (size_t i = 0; types[i]; i++) {
        arguments[i].j = 0;
        if (types[i] == 'F')
            arguments[i].f = (jfloat)va_arg(list, double);
        else if (types[i] == 'D')
            arguments[i].d = va_arg(list, double);
        else if (types[i] == 'J' || types[i] == 'L')
            arguments[i].j = va_arg(list, jlong);
        else
            arguments[i].i = va_arg(list, jint);
    }
    return invoke_with_array(environment, target, method, how, arguments);
}

/* Defines the three forms of a call. `deliver` makes a statement of a jvalue, and the last parameters stand between
 * the target and the method. */
#define CALL_FUNCTIONS(Result, Name, how, deliver, ...)                                                            \
    static Result Name##A(JNIEnv *environment, jobject target, __VA_ARGS__ jmethodID method, const jvalue *values) \
    {                                                                                                              \
        jvalue result = invoke_with_array(environment, target, method, how, values);                               \
        deliver;                                                                                                   \
    }                                                                                                              \
    static Result Name##V(JNIEnv *environment, jobject target, __VA_ARGS__ jmethodID method, va_list list)         \
    {                                                                                                              \
        jvalue result = invoke_with_list(environment, target, method, how, list);                                  \
        deliver;                                                                                                   \
    }                                                                                                              \
    static Result Name(JNIEnv *environment, jobject target, __VA_ARGS__ jmethodID method, ...)                     \
    {                                                                                                              \
        va_list list;                                                                                              \
        va_start(list, method);                                                                                    \
        jvalue result = invoke_with_list(environment, target, method, how, list);                                  \
        va_end(list);                                                                                              \
        deliver;                                                                                                   \
    }

#define METHOD_FUNCTIONS(Type, Result, deliver)                                     \
    CALL_FUNCTIONS(Result, Call##Type##Method, JNI_INVOKE_VIRTUAL, deliver, )       \
    CALL_FUNCTIONS(Result, CallStatic##Type##Method, JNI_INVOKE_STATIC, deliver, )  \
    CALL_FUNCTIONS(Result, CallNonvirtual##Type##Method, JNI_INVOKE_EXACT, deliver, \
                   jclass class __attribute__((unused)), )

/* The machine knows whether a field is static. */
#define TYPED_FUNCTIONS(Type, Result, letter, member)                                              \
    METHOD_FUNCTIONS(Type, Result, return result.member)                                           \
    static Result Get##Type##Field(JNIEnv *environment, jobject owner, jfieldID field)             \
    {                                                                                              \
        return (jvalue){.j = ASK(get_field, NUMBER(owner), NUMBER(field), letter)}.member;         \
    }                                                                                              \
    static void Set##Type##Field(JNIEnv *environment, jobject owner, jfieldID field, Result value) \
    {                                                                                              \
        jvalue bits = {.j = 0};                                                                    \
        bits.member = value;                                                                       \
        ASK(set_field, NUMBER(owner), NUMBER(field), letter, bits.j);                              \
    }

JNI_PRIMITIVES(TYPED_FUNCTIONS)
TYPED_FUNCTIONS(Object, jobject, 'L', l)
METHOD_FUNCTIONS(Void, void, (void)result)
CALL_FUNCTIONS(jobject, NewObject, JNI_INVOKE_NEW, return result.l, )

#define ADD_CALL(Name) JNI_ADD(Name), JNI_ADD(Name##A), JNI_ADD(Name##V)
#define ADD_METHODS(Type) \
    ADD_CALL(Call##Type##Method), ADD_CALL(CallStatic##Type##Method), ADD_CALL(CallNonvirtual##Type##Method)
#define ADD_TYPED(Type, ...)                                   \
    ADD_METHODS(Type);                                         \
    table->GetStatic##Type##Field = JNI_ADD(Get##Type##Field); \
    table->SetStatic##Type##Field = JNI_ADD(Set##Type##Field);

void jni_add_member_functions(struct JNINativeInterface_ *table)
{
    JNI_ADD(DefineClass), JNI_ADD(FindClass), JNI_ADD(GetSuperclass), JNI_ADD(GetObjectClass), JNI_ADD(GetModule);
    JNI_ADD(IsAssignableFrom), JNI_ADD(IsInstanceOf), JNI_ADD(RegisterNatives), JNI_ADD(UnregisterNatives);
    JNI_ADD(GetMethodID), JNI_ADD(GetStaticMethodID), JNI_ADD(GetFieldID), JNI_ADD(GetStaticFieldID);
    JNI_ADD(FromReflectedMethod), JNI_ADD(FromReflectedField), JNI_ADD(ToReflectedMethod), JNI_ADD(ToReflectedField);
    JNI_ADD(AllocObject), ADD_CALL(NewObject), ADD_METHODS(Void);
    JNI_PRIMITIVES(ADD_TYPED)
    ADD_TYPED(Object, )
}
