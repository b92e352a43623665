/* Running the native code of users' libraries. Each function may collect, run Java and throw. */
#pragma once

#include "vm/classes/class.h"

/* Binds a native method to a function of its loader's libraries. False with UnsatisfiedLinkError pending. */
bool jni_bind(struct method *method);
/* The native_function of every method that is bound so. */
union value jni_call_method(union value *args);

/* Calls a C function that takes the JNIEnv and a text. */
void jni_call_with_text(int64_t function, const char *text);
/* Calls JNI_OnLoad or JNI_OnUnload, in which FindClass asks `loader`. */
int32_t jni_call_hook(int64_t function, struct loader *loader);
/* Whether the running JDK knows this version of JNI. */
bool jni_has_version(int32_t version);
