/* The numbers by which native code knows objects, methods and fields. They follow from the execution alone.
 *
 * A number that stands for nothing ends the machine through jni_misuse. Unless it says so, nothing here collects. */
#pragma once

#include "vm/classes/class.h"
#include "vm/world/jni_operations.h"

/* Ends the machine with a message that names the running native method. */
_Noreturn void jni_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Local references that end together; 0 is no frame. */
typedef uint32_t jni_frame;

jni_frame jni_frame_push(jni_frame outer);
/* Deletes the frame's references, and returns the one outside it. */
jni_frame jni_frame_pop(jni_frame frame);

int64_t jni_handle_new_local(jni_frame frame, jref object);
int64_t jni_handle_new_global(jref object);
/* May collect; 0 with an exception pending. */
int64_t jni_handle_new_weak(jref object);
void jni_handle_delete(int64_t handle, enum jni_scope scope);
/* JNI_SCOPE_NONE for any number that is no reference. */
enum jni_scope jni_handle_scope(int64_t handle);
jref jni_handle_object(int64_t handle);

struct jni_member {
    struct method *method; /* or NULL */
    struct field *field;   /* or NULL */
    int64_t function;      /* that a native method is bound to, or 0 */
};

int64_t jni_method_number(struct method *method);
int64_t jni_field_number(struct field *field);
struct method *jni_method_at(int64_t number);
struct field *jni_field_at(int64_t number);
/* Valid until another member gets its number. */
struct jni_member *jni_member_of(struct method *method);

void jni_forget_unloaded(void);
