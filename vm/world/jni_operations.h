/* World operations on users' native libraries, for JNI and java.lang.foreign. Numbers 224 to 255.
 *
 * Native code is part of the world. A native call is a conversation: the machine starts it, and then answers the
 * code's requests one by one until the request is to return. A recording holds the requests, so a replay needs no
 * library. References, methods and fields cross as the machine's numbers for them, and 0 is null. */
#pragma once

#include <stdint.h>

#define JNI_OPERATIONS(X)                                                                                            \
    /* Input: a path. Result: a handle. Or -ENOEXEC, and the reason as output. */                                    \
    X(library_open, 224, WORLD_PLAIN)                                                                                \
    /* Argument: a handle. Input: a name. Result: its address, or 0. */                                              \
    X(library_symbol, 225, WORLD_PLAIN)                                                                              \
    /* Argument: a handle. */                                                                                        \
    X(library_close, 226, WORLD_PLAIN)                                                                               \
    /* The next three have a thread's slot as first argument. Their output is a struct jni_request and its bytes; */ \
    /* or nothing while the code still runs, and the result is then a descriptor to wait for. */                     \
    /* Arguments: slot; the thread's id; a function; whether that is JNI_OnLoad or JNI_OnUnload. */                  \
    /* Inputs: a shape (see jni_append_shape); an int64_t for the receiver or the class, and one for each parameter. \
     */                                                                                                              \
    X(jni_call, 227, WORLD_PLAIN)                                                                                    \
    /* Arguments: slot; the last request's value; whether an exception is pending. Input: its bytes. */              \
    X(jni_answer, 228, WORLD_PLAIN)                                                                                  \
    /* Argument: slot. */                                                                                            \
    X(jni_await, 229, WORLD_PLAIN)                                                                                   \
    /* This and the next serve only recordings without CHANGE_followed_native_memory. */                             \
    /* Arguments: an address; a length. Output: the bytes there. Or -EFAULT. */                                      \
    X(memory_read, 230, WORLD_PLAIN)                                                                                 \
    /* Argument: an address. Input: the bytes to put there. Result: 0 or -EFAULT. */                                 \
    X(memory_write, 231, WORLD_PLAIN)                                                                                \
    /* Arguments: a mapping; an address. Puts the mapping there, for native code. */                                 \
    X(map_show, 232, WORLD_PLAIN)                                                                                    \
    /* As jni_call. Arguments: slot; the thread's id; a function; enum foreign_return. */                            \
    /* Input: struct foreign_arguments. */                                                                           \
    X(foreign_call, 233, WORLD_PLAIN)                                                                                \
    /* Arguments: the machine's number for it; its words on the stack; enum foreign_return. */                       \
    /* Result: the address of a function that makes the request `upcall`. */                                         \
    X(upcall_stub_create, 234, WORLD_PLAIN)                                                                          \
    /* Argument: that number. */                                                                                     \
    X(upcall_stub_free, 235, WORLD_PLAIN)

/* What native code can ask for: (operands; bytes) -> value; bytes. Texts are modified UTF-8 and end in a zero byte. */
#define JNI_REQUESTS(X)                                                                                      \
    X(fatal_error)          /* (; text) */                                                                   \
    X(new_reference)        /* (reference, enum jni_scope) -> reference */                                   \
    X(delete_reference)     /* (reference, enum jni_scope) */                                                \
    X(reference_scope)      /* (reference) -> enum jni_scope */                                              \
    X(push_frame)           /* () */                                                                         \
    X(pop_frame)            /* (reference) -> reference */                                                   \
    X(is_same)              /* (reference, reference) -> boolean */                                          \
    X(raise)                /* (exception) */                                                                \
    X(raise_new)            /* (class; text or nothing) -> 0 or -1 */                                        \
    X(pending_exception)    /* () -> exception */                                                            \
    X(clear_exception)      /* (whether to print it) */                                                      \
    X(enter_monitor)        /* (object) -> 0 or -1 */                                                        \
    X(exit_monitor)         /* (object) -> 0 or -1 */                                                        \
    X(define_class)         /* (loader; name or empty text, class file) -> class */                          \
    X(find_class)           /* (; name) -> class */                                                          \
    X(superclass)           /* (class) -> class */                                                           \
    X(is_assignable)        /* (class, supertype) -> boolean */                                              \
    X(object_class)         /* (object) -> class */                                                          \
    X(is_instance)          /* (object, class) -> boolean */                                                 \
    X(module)               /* (class) -> module */                                                          \
    X(find_method)          /* (class, whether static; name, descriptor) -> method; shape */                 \
    X(find_field)           /* (class, whether static; name, descriptor) -> field */                         \
    X(method_of_reflection) /* (Method or Constructor) -> method; shape */                                   \
    X(field_of_reflection)  /* (Field) -> field */                                                           \
    X(reflect_method)       /* (method) -> Method or Constructor */                                          \
    X(reflect_field)        /* (field) -> Field */                                                           \
    X(allocate)             /* (class) -> object */                                                          \
    X(invoke)               /* (object or class, method, enum jni_invocation; int64_t each) -> result */     \
    X(get_field)            /* (object or class, field, type) -> value */                                    \
    X(set_field)            /* (object or class, field, type, value) */                                      \
    X(register_native)      /* (class, function; name, descriptor) -> 0 or -1 */                             \
    X(unregister_natives)   /* (class) */                                                                    \
    X(new_string)           /* (whether it is text; text or UTF-16) -> string */                             \
    X(string_length)        /* (string) -> length */                                                         \
    X(read_string)          /* (string, start, length or JNI_WHOLE, whether as text) -> 0 or -1; contents */ \
    X(array_length)         /* (array) -> length */                                                          \
    X(new_array)            /* (type, length, component class, first value) -> array */                      \
    X(get_element)          /* (array, index) -> object */                                                   \
    X(set_element)          /* (array, index, object) */                                                     \
    X(read_array)           /* (array, start, length or JNI_WHOLE, type or 0) -> element size or -1; them */ \
    X(write_array)          /* (array, start, length, type or 0; elements) */                                \
    X(new_buffer)           /* (address, capacity) -> buffer */                                              \
    X(buffer_capacity)      /* (buffer) -> capacity or -1 */                                                 \
    X(buffer_address)       /* (buffer) -> address or 0; the contents, if it is a hidden mapping's */        \
    X(write_mapped)         /* (address, whether with the old ones; bytes, and as many old ones) */          \
    X(version)              /* () -> the newest version of JNI that the JDK has */                           \
    X(is_virtual_thread)    /* (object) -> boolean */                                                        \
    X(upcall)               /* (stub; struct foreign_arguments) -> 0; struct foreign_results */

#define JNI_REQUEST_ENUMERATOR(name) JNI_REQUEST_##name,
enum jni_request_kind {
    JNI_REQUEST_return, /* (result); of a foreign call, (errno; struct foreign_results) */
    JNI_REQUESTS(JNI_REQUEST_ENUMERATOR) JNI_REQUEST_LIMIT
};
#undef JNI_REQUEST_ENUMERATOR

struct jni_request {
    int64_t kind;
    int64_t operands[4]; /* a float or a double as its bits */
};

/* With the values of jobjectRefType. */
enum jni_scope { JNI_SCOPE_NONE, JNI_SCOPE_LOCAL, JNI_SCOPE_GLOBAL, JNI_SCOPE_WEAK };

enum jni_invocation { JNI_INVOKE_VIRTUAL, JNI_INVOKE_EXACT, JNI_INVOKE_STATIC, JNI_INVOKE_NEW };

/* The mapping of map_refresh, map_store and map_exchange that stands for all memory, with addresses as offsets. */
enum { WORLD_NATIVE_MEMORY = -1 };

/* A foreign function's arguments and results, where the System V ABI has them. The JDK has worked out the places. */
enum { FOREIGN_INTEGER_REGISTERS = 6, FOREIGN_VECTOR_REGISTERS = 8, FOREIGN_MOST_STACK_WORDS = 256 };

struct foreign_arguments {
    int64_t integers[FOREIGN_INTEGER_REGISTERS], vectors[FOREIGN_VECTOR_REGISTERS];
    int64_t stack[FOREIGN_MOST_STACK_WORDS]; /* only the words in use are sent */
};

/* The registers of the two words of the results: rax and xmm0, rax and rdx, or xmm0 and xmm1. */
enum foreign_return { FOREIGN_RETURN_MIXED, FOREIGN_RETURN_INTEGERS, FOREIGN_RETURN_VECTORS };

struct foreign_results {
    int64_t words[2];
};

/* The most that one request or answer carries. */
enum { JNI_BYTES_LIMIT = 128 << 20 };

/* Outside the range of the lengths that native code can give. */
#define JNI_WHOLE INT64_MAX
