/* The native methods of Scenes.java. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define METHOD(Result, name, ...)                                                                                  \
    JNIEXPORT Result Java_Scenes_##name(JNIEnv *env __attribute__((unused)), jobject self __attribute__((unused)), \
                                        ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

#ifndef VERSION
#define VERSION JNI_VERSION_1_8
#endif

static JavaVM *machine;

JNIEXPORT jint JNI_OnLoad(JavaVM *given, void *reserved __attribute__((unused)))
{
    machine = given;
    return VERSION;
}

JNIEXPORT void JNI_OnUnload(JavaVM *given, void *reserved __attribute__((unused)))
{
    JNIEnv *env;
    (*given)->GetEnv(given, (void **)&env, VERSION);
    jclass system = JNI(FindClass, "java/lang/System");
    jmethodID set =
        JNI(GetStaticMethodID, system, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
    jstring name = JNI(NewStringUTF, "unloaded");
    JNI(CallStaticObjectMethod, system, set, name, name);
}

METHOD(jlong, entropy, jbyteArray array, jobject buffer)
{
    jlong result = 0;
    jbyte *elements = JNI(GetByteArrayElements, array, NULL);
    getrandom(elements, 8, 0);
    JNI(ReleaseByteArrayElements, array, elements, 0);
    getrandom(JNI(GetDirectBufferAddress, buffer), 8, 0);
    getrandom(&result, sizeof result, 0);
    return result;
}

/* Adds to both counters until the flag after them is set, and returns how often. */
METHOD(jint, addUntilTold, jobject buffer)
{
    int64_t *words = JNI(GetDirectBufferAddress, buffer);
    jint count = 0;
    for (; !__atomic_load_n(&words[2], __ATOMIC_SEQ_CST); count++) {
        __sync_fetch_and_add(&words[0], 1);
        __sync_fetch_and_add((int32_t *)&words[1], -1);
        for (volatile int pause = 0; pause < 200; pause++)
            continue;
    }
    return count;
}

METHOD(void, await, jobject buffer)
{
    volatile char *flag = JNI(GetDirectBufferAddress, buffer);
    for (*flag = 1; *flag != 2;)
        usleep(1000);
}

/* Holds a lock of the host's while Java runs. */
METHOD(jint, countOnThisThread, jobject action)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local jint count;
    pthread_mutex_lock(&lock);
    JNI(CallVoidMethod, action, JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V"));
    pthread_mutex_unlock(&lock);
    return ++count;
}

static void *attach(void *result)
{
    void *env;
    *(jint *)result = (*machine)->AttachCurrentThread(machine, &env, NULL);
    return NULL;
}

METHOD(jint, attachAnother)
{
    jint result;
    pthread_t thread;
    pthread_create(&thread, NULL, attach, &result);
    pthread_join(thread, NULL);
    return result;
}

METHOD(void, misbehave, jint how)
{
    jstring string = JNI(NewStringUTF, "");
    if (how == 0)
        JNI(DeleteLocalRef, string);
    else if (how == 1)
        JNI(FatalError, "out of luck");
    else if (how == 2)
        raise(SIGABRT);
    else if (how == 3)
        exit(7);
    JNI(GetArrayLength, string);
}

METHOD(void, take, jlong address __attribute__((unused)))
{
}

METHOD(jlong, writeTo, jobject descriptor)
{
    jfieldID number = JNI(GetFieldID, JNI(GetObjectClass, descriptor), "fd", "I");
    return write(JNI(GetIntField, descriptor, number), "native", 6);
}

METHOD(void, markEnds, jobject buffer, jobject meanwhile)
{
    char *bytes = JNI(GetDirectBufferAddress, buffer);
    bytes[0] = '<';
    bytes[JNI(GetDirectBufferCapacity, buffer) - 1] = '>';
    JNI(CallObjectMethod, meanwhile, JNI(GetMethodID, JNI(GetObjectClass, meanwhile), "call", "()Ljava/lang/Object;"));
}
