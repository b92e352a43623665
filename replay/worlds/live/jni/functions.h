/* JNI's tables of functions, as native code sees them. Each function is a request to the machine. */
#pragma once

#include "replay/worlds/live/jni/native_thread.h"

/* The same for every thread. */
JNIEnv jni_functions(void);
JavaVM *jni_virtual_machine(void);

/* Each fills in its part of the table. */
void jni_add_member_functions(struct JNINativeInterface_ *table);
void jni_add_content_functions(struct JNINativeInterface_ *table);

/* Writes back and frees the copies of mapped buffers that the innermost call has made. */
void jni_release_mapped_copies(JNIEnv *environment);

/* With its zero byte; nothing for NULL. */
static inline struct world_bytes jni_text(const char *text)
{
    return (struct world_bytes){text, text ? __builtin_strlen(text) + 1 : 0};
}

/* The name in JNI's functions, the C type, the descriptor letter, the member of jvalue. */
#define JNI_PRIMITIVES(X)        \
    X(Boolean, jboolean, 'Z', z) \
    X(Byte, jbyte, 'B', b)       \
    X(Char, jchar, 'C', c)       \
    X(Short, jshort, 'S', s)     \
    X(Int, jint, 'I', i)         \
    X(Long, jlong, 'J', j)       \
    X(Float, jfloat, 'F', f)     \
    X(Double, jdouble, 'D', d)

#define JNI_ADD(Name) (table->Name = Name)
