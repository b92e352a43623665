/* The native methods of Functions.java. */
#include <jni.h>
#include <stdio.h>
#include <string.h>

#define METHOD(Result, name, ...)                                                                                     \
    JNIEXPORT Result Java_Functions_##name(JNIEnv *env __attribute__((unused)), jobject self __attribute__((unused)), \
                                           ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define STRING "Ljava/lang/String;"

static jclass base_class;

JNIEXPORT jint JNI_OnLoad(JavaVM *machine, void *reserved __attribute__((unused)))
{
    JNIEnv *env, *attached;
    JavaVM *same;
    if ((*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_OK || JNI(GetJavaVM, &same) != JNI_OK ||
        (*same)->AttachCurrentThread(same, (void **)&attached, NULL) != JNI_OK || attached != env)
        return JNI_ERR;
    /* Every function but the four reserved ones is there. */
    for (size_t i = 4; i < sizeof **env / sizeof(void *); i++)
        if (!((void *const *)*env)[i])
            return JNI_ERR;
    base_class = JNI(NewGlobalRef, JNI(FindClass, "Functions$Base"));
    return JNI(GetVersion);
}

static jobject call_with_list(JNIEnv *env, jclass class, jmethodID method, ...)
{
    va_list list;
    va_start(list, method);
    jobject result = JNI(CallStaticObjectMethodV, class, method, list);
    va_end(list);
    return result;
}

METHOD(jstring, echo, jint form, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d,
       jobject l)
{
    jmethodID all = JNI(GetStaticMethodID, self, "all", "(ZBCSIJFDLjava/lang/Object;)" STRING);
    jvalue values[9];
    memset(values, 0x55, sizeof values);
    values[0].z = z, values[1].b = b, values[2].c = c, values[3].s = s, values[4].i = i;
    values[5].j = j, values[6].f = f, values[7].d = d, values[8].l = l;
    return form == 0   ? JNI(CallStaticObjectMethod, self, all, z, b, c, s, i, j, f, d, l)
           : form == 1 ? JNI(CallStaticObjectMethodA, self, all, values)
                       : call_with_list(env, self, all, z, b, c, s, i, j, f, d, l);
}

METHOD(jdouble, many, jdouble a, jdouble b, jdouble c, jdouble d, jdouble e, jdouble f, jdouble g, jdouble h, jdouble i,
       jfloat j)
{
    return a - b * c + d * e - f * g + h / i + j * 1000;
}

METHOD(jbyte, narrow__B, jbyte value)
{
    return value + 1;
}

METHOD(jchar, narrow__C, jchar value)
{
    return value - 1;
}

METHOD(jboolean, narrow__I, jint value)
{
    return value;
}

METHOD(jfloat, narrow___3F, jfloatArray values)
{
    jfloat value;
    JNI(GetFloatArrayRegion, values, 0, 1, &value);
    return JNI(CallStaticFloatMethod, self, JNI(GetStaticMethodID, self, "half", "(F)F"), value);
}

METHOD(jint, _000e9_1_00024)
{
    return 42;
}

static jboolean holds_lock(JNIEnv *env, jobject object)
{
    jclass thread = JNI(FindClass, "java/lang/Thread");
    return JNI(CallStaticBooleanMethod, thread, JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z"),
               object);
}

METHOD(jboolean, holdsLock)
{
    return holds_lock(env, self);
}

METHOD(jboolean, lock, jobject object)
{
    return JNI(MonitorEnter, object) == JNI_OK && holds_lock(env, object) && JNI(MonitorExit, object) == JNI_OK &&
           !holds_lock(env, object);
}

METHOD(jint, recurse, jint depth)
{
    jmethodID down = JNI(GetStaticMethodID, self, "down", "(I)I");
    return down ? JNI(CallStaticIntMethod, self, down, depth) : 0;
}

METHOD(jstring, who, jobject base, jboolean exactly)
{
    jmethodID who = JNI(GetMethodID, base_class, "who", "()" STRING);
    return exactly ? JNI(CallNonvirtualObjectMethod, base, base_class, who) : JNI(CallObjectMethod, base, who);
}

METHOD(jobject, construct)
{
    jmethodID constructor = JNI(GetMethodID, base_class, "<init>", "(IF" STRING ")V");
    return JNI(NewObject, base_class, constructor, 5, 6.5, JNI(NewStringUTF, "seven"));
}

METHOD(void, bump, jobject base)
{
#define BUMP(Type, name, type, step)                                     \
    JNI(Set##Type##Field, base, JNI(GetFieldID, base_class, name, type), \
        JNI(Get##Type##Field, base, JNI(GetFieldID, base_class, name, type)) + step)
    BUMP(Boolean, "z", "Z", 1);
    BUMP(Byte, "b", "B", -1);
    BUMP(Char, "c", "C", -2);
    BUMP(Short, "s", "S", -3);
    BUMP(Int, "i", "I", -40);
    BUMP(Long, "j", "J", -(1L << 40));
    BUMP(Float, "f", "F", 0.25F);
    BUMP(Double, "d", "D", 0.125);
    jfieldID shared = JNI(GetStaticFieldID, base_class, "shared", "J");
    JNI(SetStaticLongField, base_class, shared, JNI(GetStaticLongField, base_class, shared) + 9);
    JNI(SetObjectField, base, JNI(GetFieldID, base_class, "l", "Ljava/lang/Object;"), JNI(AllocObject, base_class));
}

METHOD(jstring, strings, jstring text)
{
    char region[16], joined[64];
    const char *whole = JNI(GetStringUTFChars, text, NULL);
    const jchar *units = JNI(GetStringChars, text, NULL);
    jchar last;
    JNI(GetStringRegion, text, 6, 1, &last);
    JNI(GetStringUTFRegion, JNI(NewString, units + 1, 4), 0, 3, region);
    snprintf(joined, sizeof joined, "%s|%s|%c|%d|%d", whole, region, last, JNI(GetStringLength, text),
             JNI(GetStringUTFLength, text));
    JNI(ReleaseStringChars, text, units);
    JNI(ReleaseStringUTFChars, text, whole);
    return JNI(NewStringUTF, joined);
}

METHOD(void, arrays, jintArray values, jint mode)
{
    jint *elements = JNI(GetIntArrayElements, values, NULL);
    elements[1] += 1 << 16;
    JNI(ReleaseIntArrayElements, values, elements, mode);
    if (mode == JNI_COMMIT) {
        elements[1] = 2, elements[2] = -3;
        JNI(ReleaseIntArrayElements, values, elements, 0);
    }
    JNI(SetIntArrayRegion, values, JNI(GetArrayLength, values) - 1, 1, &mode);
}

METHOD(void, critical, jbyteArray from, jlongArray to)
{
    jbyte *bytes = JNI(GetPrimitiveArrayCritical, from, NULL);
    jlong *longs = JNI(GetPrimitiveArrayCritical, to, NULL);
    for (int i = 0; i < 3; i++)
        longs[i] = (jlong)bytes[i];
    JNI(ReleasePrimitiveArrayCritical, to, longs, JNI_ABORT);
    JNI(ReleasePrimitiveArrayCritical, from, bytes, 0);
}

METHOD(jobjectArray, objects, jobject first)
{
    jobjectArray array = JNI(NewObjectArray, 3, JNI(FindClass, "java/lang/Object"), first);
    JNI(SetObjectArrayElement, array, 1, JNI(GetObjectClass, JNI(NewDoubleArray, 2)));
    JNI(SetObjectArrayElement, array, 2, JNI(GetObjectClass, JNI(GetObjectArrayElement, array, 0)));
    return array;
}

METHOD(jobject, failure, jint which, jobject subject)
{
    jint integers[4] = {0};
    JNINativeMethod absent = {"nowhere", "()V", integers}, ordinary = {"fail", "()V", integers};
    /* clang-format off */
    switch (which) {
    case 0: JNI(FindClass, "no/Such"); break;
    case 1: JNI(GetMethodID, self, "fail", "()V"); break;
    case 2: JNI(GetStaticFieldID, base_class, "i", "I"); break;
    case 3: JNI(CallStaticVoidMethod, self, JNI(GetStaticMethodID, self, "fail", "()V")); break;
    case 4: JNI(ThrowNew, JNI(FindClass, "Ljava/io/IOException;"), "from C"); break;
    case 5: JNI(AllocObject, JNI(FindClass, "java/lang/Number")); break;
    case 6: JNI(GetIntArrayRegion, subject, 2, 2, integers); break;
    case 7: JNI(SetIntArrayRegion, subject, 0, 1 << 30, integers); break;
    case 8: JNI(NewByteArray, -1); break;
    case 9: JNI(GetObjectArrayElement, subject, 2); break;
    case 10: JNI(SetObjectArrayElement, subject, 1, self); break;
    case 11: JNI(GetStringRegion, subject, 3, 2, (jchar *)integers); break;
    case 12: JNI(MonitorExit, subject); break;
    case 13: JNI(RegisterNatives, self, &absent, 1); break;
    case 14: JNI(RegisterNatives, self, &ordinary, 1); break;
    case 15: JNI(GetFieldID, base_class, "nowhere", "I"); break;
    case 16: JNI(GetModule, subject); break;
    case 17: JNI(GetModule, NULL); break;
    case 18: JNI(FindClass, NULL); break;
    case 19: JNI(FindClass, "java.lang.String"); break;
    case 20: JNI(GetStaticMethodID, JNI(FindClass, "[I"), "nowhere", "()V"); break;
    }
    /* clang-format on */
    return NULL;
}

METHOD(jthrowable, caught)
{
    JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), NULL);
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    JNI(Throw, thrown);
    jboolean was_pending = JNI(ExceptionCheck);
    JNI(ExceptionDescribe);
    return was_pending && !JNI(ExceptionCheck) ? thrown : NULL;
}

METHOD(jstring, classes, jobject object, jclass type)
{
    char facts[32];
    jclass class = JNI(GetObjectClass, object);
    snprintf(facts, sizeof facts, "%d%d%d%d%d%d ", JNI(IsInstanceOf, object, type), JNI(IsAssignableFrom, class, type),
             JNI(IsAssignableFrom, type, class), JNI(IsSameObject, JNI(GetSuperclass, class), type),
             !JNI(GetSuperclass, type), JNI(IsSameObject, JNI(GetModule, class), JNI(GetModule, self)));
    return JNI(NewStringUTF, facts);
}

METHOD(jclass, define, jobject loader, jbyteArray file)
{
    jbyte *bytes = JNI(GetByteArrayElements, file, NULL);
    jclass class = JNI(DefineClass, "Functions$Defined", loader, bytes, JNI(GetArrayLength, file));
    JNI(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
    return class;
}

METHOD(jobjectArray, reflect, jobject method, jobject field)
{
    jobjectArray both = JNI(NewObjectArray, 2, JNI(FindClass, "java/lang/Object"), NULL);
    JNI(SetObjectArrayElement, both, 0,
        JNI(ToReflectedMethod, base_class, JNI(FromReflectedMethod, method), JNI_FALSE));
    JNI(SetObjectArrayElement, both, 1, JNI(ToReflectedField, base_class, JNI(FromReflectedField, field), JNI_TRUE));
    return both;
}

static jweak weak;

METHOD(jstring, references, jobject object)
{
    char facts[32];
    weak = JNI(NewWeakGlobalRef, object);
    JNI(PushLocalFrame, 4);
    jobject global = JNI(NewGlobalRef, object), kept = JNI(PopLocalFrame, JNI(NewLocalRef, weak));
    snprintf(facts, sizeof facts, "%d%d%d%d%d", JNI(GetObjectRefType, kept), JNI(GetObjectRefType, global),
             JNI(GetObjectRefType, weak), JNI(IsSameObject, kept, global), JNI(IsSameObject, weak, NULL));
    JNI(DeleteGlobalRef, global);
    JNI(DeleteLocalRef, kept);
    return JNI(NewStringUTF, facts);
}

METHOD(jboolean, weakIsCleared)
{
    return JNI(IsSameObject, weak, NULL) && !JNI(NewLocalRef, weak);
}

static char *kept_bytes, own_bytes[8] = {1, 2, 3, 4};
static jlong kept_length;

METHOD(void, invertKept)
{
    for (jlong i = 0; i < kept_length; i++)
        kept_bytes[i] = (char)~kept_bytes[i];
}

METHOD(jlong, invert, jobject buffer)
{
    if (JNI(GetDirectBufferAddress, buffer)) {
        kept_bytes = JNI(GetDirectBufferAddress, buffer);
        kept_length = JNI(GetDirectBufferCapacity, buffer);
        Java_Functions_invertKept(env, self);
    }
    return JNI(GetDirectBufferCapacity, buffer);
}

METHOD(jobject, ownBuffer)
{
    return JNI(NewDirectByteBuffer, own_bytes, sizeof own_bytes);
}

/* Also leaves the sum in the first byte. */
METHOD(jint, sum, jlong address, jint length)
{
    jint sum = 0;
    for (jint i = 0; i < length; i++)
        sum += ((char *)address)[i];
    *(char *)address = (char)sum;
    return sum;
}

METHOD(jint, sumOwn)
{
    return Java_Functions_sum(env, self, (jlong)own_bytes, sizeof own_bytes);
}

METHOD(void, register, jboolean on)
{
    JNINativeMethod method = {"registered", "()I", Java_Functions__000e9_1_00024};
    if (on)
        JNI(RegisterNatives, self, &method, 1);
    else
        JNI(UnregisterNatives, self);
}
