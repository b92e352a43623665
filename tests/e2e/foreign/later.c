/* The native methods of Later.java, which use what JNI has gained since version 10. */
#include <jni.h>

JNIEXPORT jint JNI_OnLoad(JavaVM *machine, void *reserved)
{
    (void)reserved;
    JNIEnv *environment;
    if ((*machine)->GetEnv(machine, (void **)&environment, 0x150000) != JNI_OK)
        return JNI_ERR;
    return (*environment)->GetVersion(environment);
}

JNIEXPORT jint Java_Later_version(JNIEnv *environment, jclass class)
{
    (void)class;
    return (*environment)->GetVersion(environment);
}

#ifdef JNI_VERSION_21
JNIEXPORT jboolean Java_Later_isVirtual(JNIEnv *environment, jclass class, jobject thread)
{
    (void)class;
    return (*environment)->IsVirtualThread(environment, thread);
}
#endif

JNIEXPORT jlong Java_Later_length(JNIEnv *environment, jclass class, jstring text)
{
    (void)class;
#ifdef JNI_VERSION_24
    return (*environment)->GetStringUTFLengthAsLong(environment, text);
#else
    return (*environment)->GetStringUTFLength(environment, text);
#endif
}

/* Counts the calls on this thread. */
JNIEXPORT jint Java_Later_callBack(JNIEnv *environment, jclass class)
{
    static _Thread_local jint calls;
    (*environment)
        ->CallStaticVoidMethod(environment, class,
                               (*environment)->GetStaticMethodID(environment, class, "pause", "()V"));
    return ++calls;
}
