/* Calls from Java to a foreign function. */
#include "vm/archive.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/jni/foreign.h"
#include "vm/jni/request.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/stack.h"

#include <string.h>

static VECTOR(struct foreign_signature *) stubs MACHINE_STATE; /* NULL where one was freed */

int64_t foreign_downcall_stub_new(struct foreign_signature *signature)
{
    shared_memory_begin();
    uint32_t index = 0;
    while (index < stubs.count && stubs.items[index])
        index++;
    if (index == stubs.count)
        vector_push(&stubs, NULL);
    stubs.items[index] = signature;
    return index + 1;
}

bool foreign_downcall_stub_free(int64_t number)
{
    if ((uint64_t)number - 1 >= stubs.count || !stubs.items[number - 1])
        return false;
    meta_free(stubs.items[number - 1]);
    stubs.items[number - 1] = NULL;
    return true;
}

/* The array of a heap segment. Its address depends on the collector, so native code works on a copy. */
struct lent_array {
    const jref *array; /* a root */
    size_t bytes;
    int64_t copy, original;
};

struct downcall {
    int64_t function, return_buffer, errno_address;
    struct foreign_arguments arguments;
    VECTOR(struct lent_array) lent;
};

/* The address that stands for an offset in an array; 0 with an exception pending. */
static int64_t lend(struct downcall *call, const jref *array, int64_t offset)
{
    for (uint32_t i = 0; i < call->lent.count; i++)
        if (*call->lent.items[i].array == *array)
            return call->lent.items[i].copy + offset - ARRAY_HEADER_BYTES;
    size_t bytes = (size_t)array_length(*array) << class_of(*array)->element_shift;
    struct lent_array lent = {array, bytes, offheap_allocate(bytes), offheap_allocate(bytes)};
    vector_push(&call->lent, lent);
    if (!lent.copy || !lent.original) {
        throw_new("java/lang/OutOfMemoryError", "no room to copy an array for native code");
        return 0;
    }
    memcpy((void *)lent.copy, array_elements(*array), bytes);
    memcpy((void *)lent.original, array_elements(*array), bytes);
    return lent.copy + offset - ARRAY_HEADER_BYTES;
}

/* Other threads may have written to other parts of the array meanwhile, so only what has changed goes back. */
static void take_back(const struct lent_array *lent)
{
    if (!exception_pending()) {
        shared_memory_withdraw(lent->copy, true);
        const char *copy = (const char *)lent->copy, *original = (const char *)lent->original;
        char *elements = array_elements(*lent->array);
        for (size_t at = memcmp(copy, original, lent->bytes) == 0 ? lent->bytes : 0; at < lent->bytes; at++)
            if (copy[at] != original[at])
                elements[at] = copy[at];
    }
    offheap_free(lent->copy);
    offheap_free(lent->original);
}

static void place_word(struct downcall *call, struct foreign_place place, int64_t word)
{
    if (place.kind == FOREIGN_WORD)
        memcpy((char *)&call->arguments + place.word * sizeof word, &word, sizeof word);
    else if (place.kind == FOREIGN_FUNCTION)
        call->function = word;
    else if (place.kind == FOREIGN_RETURN_BUFFER)
        call->return_buffer = word;
    else if (place.kind == FOREIGN_ERRNO)
        call->errno_address = word;
}

/* False with an exception pending. */
static bool place_arguments(struct downcall *call, const struct foreign_place *place, const struct method *method,
                            const union value *args)
{
    const char *type = method->descriptor->text + 1;
    for (const union value *end = args + method->argument_slots - 1; args < end; place++) {
        const jref *array = descriptor_is_reference(*type) ? &args++->ref : NULL;
        type = array ? descriptor_skip(type) : type;
        int64_t word = descriptor_slots(*type) == 2 ? args->j : args->i;
        if (array && *array)
            word = lend(call, array, word);
        if (exception_pending() || (*type == 'J' && place->kind == FOREIGN_WORD && jni_refuse_hidden_address(word)))
            return false;
        place_word(call, *place, word);
        place += array != NULL;
        args += descriptor_slots(*type++);
    }
    return true;
}

static void store_results(const struct downcall *call, const struct foreign_signature *signature,
                          const struct foreign_results *results, int32_t error)
{
    bool is_stored = !call->errno_address || offheap_store(call->errno_address, &error, sizeof error);
    for (uint32_t i = 0; is_stored && call->return_buffer && i < signature->result_count; i++)
        is_stored = offheap_store(call->return_buffer + signature->results[i].buffer_offset,
                                  &results->words[signature->results[i].word], sizeof *results->words);
}

/* The last argument keeps the stub from being freed. */
union value foreign_downcall(union value *args)
{
    const struct method *method = stack_running_method();
    const struct foreign_signature *signature =
        stubs.items[OBJECT_FIELD(int64_t, args[method->argument_slots - 1].ref, LIBRARY_FIELD(entry_point_stub)) - 1];
    struct downcall call = {0};
    struct foreign_results results = {0};
    if (place_arguments(&call, signature->parameters, method, args)) {
        struct world_bytes arguments = {&call.arguments, foreign_argument_bytes(signature)};
        int32_t error = jni_call_foreign(call.function, signature->return_kind, arguments, &results);
        if (!exception_pending())
            store_results(&call, signature, &results, error);
    }
    for (uint32_t i = 0; i < call.lent.count; i++)
        take_back(&call.lent.items[i]);
    meta_free(call.lent.items);
    return jni_value_in(*descriptor_return_type(method->descriptor->text), results.words[signature->results[0].word]);
}

void foreign_transfer_signature(struct archive *archive, struct foreign_signature **place)
{
    if (!archive_below(archive, *place != NULL, 2))
        return;
    uint32_t count = archive_count(archive, *place ? (*place)->parameter_count : 0);
    struct foreign_signature *signature = *place =
        *place ?: meta_allocate(sizeof *signature + count * sizeof *signature->parameters);
    signature->parameter_count = count;
    ARCHIVE_BELOW(archive, signature->stack_words, UINT16_MAX);
    ARCHIVE_NUMBER(archive, signature->return_kind);
    ARCHIVE_BELOW(archive, signature->result_count, COUNT_OF(signature->results) + 1);
    for (uint32_t i = 0; i < signature->result_count; i++) {
        ARCHIVE_NUMBER(archive, signature->results[i].word);
        ARCHIVE_NUMBER(archive, signature->results[i].buffer_offset);
    }
    for (uint32_t i = 0; i < count; i++) {
        ARCHIVE_NUMBER(archive, signature->parameters[i].kind);
        ARCHIVE_NUMBER(archive, signature->parameters[i].word);
    }
}

ARCHIVE_PART(downcall_stubs)
{
    ARCHIVE_EACH(archive, stub, &stubs)
    {
        foreign_transfer_signature(archive, stub);
    }
}
