/* JNI's functions for references, exceptions, monitors and the virtual machine itself. */
#include "replay/worlds/live/jni/functions.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define JNI_ENTRY(name) .name = name

static jint GetVersion(JNIEnv *environment)
{
    return (jint)ASK(version, 0);
}

static jboolean IsVirtualThread(JNIEnv *environment, jobject object)
{
    return ASK(is_virtual_thread, NUMBER(object));
}

static jlong GetStringUTFLengthAsLong(JNIEnv *environment, jstring string)
{
    return (*environment)->GetStringUTFLength(environment, string);
}

static jint GetJavaVM(JNIEnv *environment __attribute__((unused)), JavaVM **machine)
{
    *machine = jni_virtual_machine();
    return JNI_OK;
}

static void FatalError(JNIEnv *environment, const char *message)
{
    ASK_WITH(fatal_error, jni_text(message), NO_BYTES, 0);
}

#define REFERENCE_FUNCTIONS(Kind, scope)                                  \
    static jobject New##Kind##Ref(JNIEnv *environment, jobject reference) \
    {                                                                     \
        return (jobject)ASK(new_reference, NUMBER(reference), scope);     \
    }                                                                     \
    static void Delete##Kind##Ref(JNIEnv *environment, jobject reference) \
    {                                                                     \
        if (reference)                                                    \
            ASK(delete_reference, NUMBER(reference), scope);              \
    }
REFERENCE_FUNCTIONS(Local, JNI_SCOPE_LOCAL)
REFERENCE_FUNCTIONS(Global, JNI_SCOPE_GLOBAL)
REFERENCE_FUNCTIONS(WeakGlobal, JNI_SCOPE_WEAK)

static jobjectRefType GetObjectRefType(JNIEnv *environment, jobject reference)
{
    return (jobjectRefType)ASK(reference_scope, NUMBER(reference));
}

static jint EnsureLocalCapacity(JNIEnv *environment __attribute__((unused)), jint capacity)
{
    return capacity < 0 ? JNI_ERR : JNI_OK;
}

static jint PushLocalFrame(JNIEnv *environment, jint capacity)
{
    return capacity < 0 ? JNI_ERR : (jint)ASK(push_frame, 0);
}

static jobject PopLocalFrame(JNIEnv *environment, jobject kept)
{
    return (jobject)ASK(pop_frame, NUMBER(kept));
}

static jboolean IsSameObject(JNIEnv *environment, jobject first, jobject second)
{
    return ASK(is_same, NUMBER(first), NUMBER(second));
}

static jint Throw(JNIEnv *environment, jthrowable exception)
{
    return ASK(raise, NUMBER(exception));
}

static jint ThrowNew(JNIEnv *environment, jclass class, const char *message)
{
    return ASK_WITH(raise_new, jni_text(message), NO_BYTES, NUMBER(class));
}

static jboolean ExceptionCheck(JNIEnv *environment)
{
    return native_thread_of(environment)->exception_pending;
}

static jthrowable ExceptionOccurred(JNIEnv *environment)
{
    return ExceptionCheck(environment) ? (jthrowable)ASK(pending_exception, 0) : NULL;
}

static void ExceptionDescribe(JNIEnv *environment)
{
    ASK(clear_exception, true);
}

static void ExceptionClear(JNIEnv *environment)
{
    if (ExceptionCheck(environment))
        ASK(clear_exception, false);
}

static jint MonitorEnter(JNIEnv *environment, jobject object)
{
    return ASK(enter_monitor, NUMBER(object));
}

static jint MonitorExit(JNIEnv *environment, jobject object)
{
    return ASK(exit_monitor, NUMBER(object));
}

/* The jni.h of the build may end before the functions that came after GetModule. */
enum { LATER_FUNCTIONS = offsetof(struct JNINativeInterface_, GetModule) / sizeof(void *) + 1 };

static union {
    struct JNINativeInterface_ named;
    void *numbered[LATER_FUNCTIONS + 2];
} table = {{
    JNI_ENTRY(GetVersion),        JNI_ENTRY(GetJavaVM),           JNI_ENTRY(FatalError),
    JNI_ENTRY(NewLocalRef),       JNI_ENTRY(DeleteLocalRef),      JNI_ENTRY(NewGlobalRef),
    JNI_ENTRY(DeleteGlobalRef),   JNI_ENTRY(NewWeakGlobalRef),    JNI_ENTRY(DeleteWeakGlobalRef),
    JNI_ENTRY(GetObjectRefType),  JNI_ENTRY(EnsureLocalCapacity), JNI_ENTRY(PushLocalFrame),
    JNI_ENTRY(PopLocalFrame),     JNI_ENTRY(IsSameObject),        JNI_ENTRY(Throw),
    JNI_ENTRY(ThrowNew),          JNI_ENTRY(ExceptionCheck),      JNI_ENTRY(ExceptionOccurred),
    JNI_ENTRY(ExceptionDescribe), JNI_ENTRY(ExceptionClear),      JNI_ENTRY(MonitorEnter),
    JNI_ENTRY(MonitorExit),
}};

JNIEnv jni_functions(void)
{
    if (!table.named.FindClass) {
        jni_add_member_functions(&table.named);
        jni_add_content_functions(&table.named);
        table.numbered[LATER_FUNCTIONS] = (void *)IsVirtualThread;
        table.numbered[LATER_FUNCTIONS + 1] = (void *)GetStringUTFLengthAsLong;
    }
    return &table.named;
}

/* The invocation interface. */

static jint GetEnv(JavaVM *machine __attribute__((unused)), void **environment, jint version)
{
    struct native_thread *thread = native_thread_current();
    /* Higher numbers ask for other interfaces, such as JVM TI. */
    bool is_known = thread && version >= JNI_VERSION_1_1 &&
                    (version <= JNI_VERSION_10 || version <= GetVersion(&thread->environment));
    *environment = is_known ? &thread->environment : NULL;
    return !thread ? JNI_EDETACHED : is_known ? JNI_OK : JNI_EVERSION;
}

static void explain_refusal(void)
{
    fputs("reprise: a thread that native code started cannot call Java: AttachCurrentThread fails\n", stderr);
}

static jint AttachCurrentThread(JavaVM *machine, void **environment, void *options __attribute__((unused)))
{
    static pthread_once_t explained = PTHREAD_ONCE_INIT;
    if (GetEnv(machine, environment, JNI_VERSION_10) == JNI_OK)
        return JNI_OK;
    pthread_once(&explained, explain_refusal);
    return JNI_ERR;
}

/* A thread that has Java frames cannot leave, and any other was never attached. */
static jint DetachCurrentThread(JavaVM *machine __attribute__((unused)))
{
    return native_thread_current() ? JNI_ERR : JNI_OK;
}

static jint DestroyJavaVM(JavaVM *machine __attribute__((unused)))
{
    fputs("reprise: native code cannot end the VM: DestroyJavaVM fails\n", stderr);
    return JNI_ERR;
}

JavaVM *jni_virtual_machine(void)
{
    static const struct JNIInvokeInterface_ functions = {JNI_ENTRY(GetEnv), JNI_ENTRY(AttachCurrentThread),
                                                         JNI_ENTRY(DetachCurrentThread), JNI_ENTRY(DestroyJavaVM),
                                                         .AttachCurrentThreadAsDaemon = AttachCurrentThread};
    static JavaVM machine = &functions;
    return &machine;
}
