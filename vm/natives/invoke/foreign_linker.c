/* The natives of jdk.internal.foreign.abi, which is told where a signature's words go as arrays of VMStorage. */
#include "vm/arena/failure.h"
#include "vm/classlib/known_field.h"
#include "vm/jni/foreign.h"
#include "vm/natives/native.h"
#include "vm/objects/object.h"

#include <sys/param.h>

#define ABI "jdk/internal/foreign/abi/"
#define STORAGE ABI "VMStorage"
#define CALL_REGISTERS ABI "UpcallLinker$CallRegs"

/* As X86_64Architecture numbers them. */
enum storage_type { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_X87, STORAGE_STACK, STORAGE_PLACEHOLDER };
enum { RAX = 0, RCX = 1, RDX = 2, RSI = 6, RDI = 7, R8 = 8, R9 = 9 };
enum { INTEGER_BYTES = 8, VECTOR_BYTES = 16 };

static enum storage_type type_of(jref storage)
{
    return (enum storage_type)OBJECT_FIELD(int8_t, storage, KNOWN_FIELD(STORAGE, "type"));
}

static uint32_t index_of(jref storage)
{
    return OBJECT_FIELD(uint32_t, storage, KNOWN_FIELD(STORAGE, "indexOrOffset"));
}

static struct foreign_place place_of(jref storage, struct foreign_signature *signature)
{
    static const uint32_t integers[FOREIGN_INTEGER_REGISTERS] = {RDI, RSI, RDX, RCX, R8, R9};
    static const enum foreign_place_kind placeholders[] = {FOREIGN_FUNCTION, FOREIGN_RETURN_BUFFER, FOREIGN_ERRNO};
    if (!storage)
        return (struct foreign_place){FOREIGN_HEAP_OFFSET, 0};
    uint32_t index = index_of(storage);
    switch (type_of(storage)) {
    case STORAGE_INTEGER:
        for (uint32_t word = 0; word < COUNT_OF(integers); word++)
            if (integers[word] == index)
                return (struct foreign_place){FOREIGN_WORD, word};
        /* rax has the most vector registers that a variadic call may use, and the world says all. */
        INVARIANT(index == RAX);
        return (struct foreign_place){FOREIGN_UNUSED, 0};
    case STORAGE_VECTOR:
        INVARIANT(index < FOREIGN_VECTOR_REGISTERS);
        return (struct foreign_place){FOREIGN_WORD, FOREIGN_INTEGER_REGISTERS + index};
    case STORAGE_STACK:
        /* A method handle has no more parameters than that. */
        index /= INTEGER_BYTES;
        INVARIANT(index < FOREIGN_MOST_STACK_WORDS);
        signature->stack_words = MAX(signature->stack_words, index + 1);
        return (struct foreign_place){FOREIGN_WORD, FOREIGN_INTEGER_REGISTERS + FOREIGN_VECTOR_REGISTERS + index};
    default:
        INVARIANT(type_of(storage) == STORAGE_PLACEHOLDER && index < COUNT_OF(placeholders));
        return (struct foreign_place){placeholders[index], 0};
    }
}

static void place_results(struct foreign_signature *signature, jref storages)
{
    uint32_t count = signature->result_count = (uint32_t)array_length(storages), offset = 0;
    INVARIANT(count <= COUNT_OF(signature->results));
    bool are_alike = count == 2 && type_of(array_ref(storages, 0)) == type_of(array_ref(storages, 1));
    for (uint32_t i = 0; i < count; i++) {
        bool is_vector = type_of(array_ref(storages, (int32_t)i)) == STORAGE_VECTOR;
        signature->results[i] = (struct foreign_result){are_alike ? i : is_vector, offset};
        offset += is_vector ? VECTOR_BYTES : INTEGER_BYTES;
        if (are_alike)
            signature->return_kind = is_vector ? FOREIGN_RETURN_VECTORS : FOREIGN_RETURN_INTEGERS;
    }
}

static struct foreign_signature *signature_of(jref parameters, jref results)
{
    int32_t count = array_length(parameters);
    struct foreign_signature *signature =
        meta_allocate(sizeof *signature + (size_t)count * sizeof *signature->parameters);
    signature->parameter_count = (uint32_t)count;
    for (int32_t i = 0; i < count; i++)
        signature->parameters[i] = place_of(array_ref(parameters, i), signature);
    place_results(signature, results);
    return signature;
}

NATIVE_ALIAS_SINCE(later_jdks, native_true, "jdk/internal/vm/ForeignLinkerSupport.isSupported0()Z");

NATIVE_SINCE(later_jdks, downcall_stub_make,
             ABI "NativeEntryPoint.makeDowncallStub(Ljava/lang/invoke/MethodType;L" ABI "ABIDescriptor;[L" STORAGE
                 ";[L" STORAGE ";ZIZ)J")
{
    return long_value(foreign_downcall_stub_new(signature_of(args[2].ref, args[3].ref)));
}

NATIVE_SINCE(later_jdks, downcall_stub_free, ABI "NativeEntryPoint.freeDowncallStub0(J)Z")
{
    return bool_value(foreign_downcall_stub_free(args[0].j));
}

NATIVE_SINCE(later_jdks, upcall_stub_make,
             ABI "UpcallLinker.makeUpcallStub(Ljava/lang/invoke/MethodHandle;L" ABI "ABIDescriptor;L" CALL_REGISTERS
                 ";ZJ)J")
{
    jref parameters = object_ref(args[2].ref, KNOWN_FIELD(CALL_REGISTERS, "argRegs"));
    jref results = object_ref(args[2].ref, KNOWN_FIELD(CALL_REGISTERS, "retRegs"));
    return long_value(foreign_upcall_stub_new(signature_of(parameters, results), args[0].ref));
}

NATIVE_SINCE(later_jdks, upcall_stub_free, ABI "UpcallStubs.freeUpcallStub0(J)Z")
{
    return bool_value(foreign_upcall_stub_free(args[0].j));
}
