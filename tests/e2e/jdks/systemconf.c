/* Stands for Red Hat's library of this name, and for a user's that happens to have the name. */
#include <jni.h>

JNIEXPORT jint JNICALL Java_OwnLibrary_answer(JNIEnv *env, jclass class);

JNIEXPORT jint JNICALL Java_OwnLibrary_answer(JNIEnv *env, jclass class)
{
    (void)env;
    (void)class;
    return 42;
}
