/* What the files that serve native code's requests share. vm/world/jni_operations.h describes each request.
 *
 * A request may come from a faulty library or a forged recording, so a server checks whatever it indexes memory by. */
#pragma once

#include "vm/arena/text.h"
#include "vm/jni/handles.h"
#include "vm/world/world.h"

/* A native call that is under way. */
struct jni_call {
    struct loader *loader; /* that FindClass asks */
    jni_frame first_frame, frame;
    bool may_be_reentered; /* while it waits for the native code */
    /* What the native code sees as pending. It is not the thread's, so a server may run Java. */
    jref exception;

    struct jni_request request;
    struct text given, answer; /* the request's bytes, and the answer's */
};

#define JNI_SERVER_DECLARATION(name) int64_t jni_serve_##name(struct jni_call *call, const int64_t *operands);
JNI_REQUESTS(JNI_SERVER_DECLARATION)
#undef JNI_SERVER_DECLARATION

/* Opens a server's definition. It returns the answer's value, and may throw. */
#define SERVE(name)                                                         \
    int64_t jni_serve_##name(struct jni_call *call __attribute__((unused)), \
                             const int64_t *operands __attribute__((unused)))

/* None of these collects. */

int64_t jni_local(struct jni_call *call, jref object);
/* What a reference stands for. Null, or an object of another kind, is a misuse; a NULL `class` takes any. */
jref jni_instance(int64_t handle, struct class *class);
struct class *jni_class(int64_t handle);
/* The text that starts at `offset` in the request's bytes. */
const char *jni_text_at(const struct jni_call *call, size_t offset);

/* Between a value of the type with this descriptor letter and its form in the conversation. */
int64_t jni_value_out(struct jni_call *call, char type, union value value);
union value jni_value_in(char type, int64_t bits);

/* Appends a letter for the result and one for each parameter, with L for every reference. */
void jni_append_shape(struct text *text, const struct method *method);

/* True with UnsupportedOperationException pending if native code would not find what Java has at an address. */
bool jni_refuse_hidden_address(int64_t address);
/* Calls a function of java.lang.foreign, and returns its errno. May collect, run Java and throw. */
int32_t jni_call_foreign(int64_t function, enum foreign_return kind, struct world_bytes arguments,
                         struct foreign_results *results);
