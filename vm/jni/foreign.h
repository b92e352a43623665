/* The calls of java.lang.foreign. The JDK's own linker takes structs apart and says where each word goes; what is left
 * is to move the words, and to have the conversation of vm/world/jni_operations.h. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/classes/class.h"
#include "vm/world/jni_operations.h"

enum foreign_place_kind {
    FOREIGN_WORD,          /* `word` counts from the start of struct foreign_arguments, or of struct foreign_results */
    FOREIGN_FUNCTION,      /* the address to call */
    FOREIGN_RETURN_BUFFER, /* the address at which results in two registers are kept */
    FOREIGN_ERRNO,         /* the address for errno */
    FOREIGN_HEAP_OFFSET,   /* goes with the array before it; or is the address, if that is null */
    FOREIGN_UNUSED,
};

struct foreign_place {
    enum foreign_place_kind kind;
    uint32_t word;
};

/* Where the parameters and the results of one signature go. */
struct foreign_signature {
    uint32_t stack_words;
    enum foreign_return return_kind;
    uint32_t parameter_count, result_count;
    struct foreign_result {
        uint32_t word, buffer_offset;
    } results[2];
    struct foreign_place parameters[];
};

struct archive;
/* One from meta_allocate, or NULL. */
void foreign_transfer_signature(struct archive *archive, struct foreign_signature **place);

enum { FOREIGN_RETURN_BUFFER_BYTES = 32 };

static inline size_t foreign_argument_bytes(const struct foreign_signature *signature)
{
    return offsetof(struct foreign_arguments, stack) + signature->stack_words * sizeof(int64_t);
}

/* A stub takes over its signature, which is from meta_allocate. None of these four collects. */

/* Returns its number, which is not 0. */
int64_t foreign_downcall_stub_new(struct foreign_signature *signature);
bool foreign_downcall_stub_free(int64_t number);
/* Returns the address of a C function that invokes the method handle, or 0. */
int64_t foreign_upcall_stub_new(struct foreign_signature *signature, jref handle);
bool foreign_upcall_stub_free(int64_t address);

/* The native_function of each MethodHandle.linkToNative. */
union value foreign_downcall(union value *args);
