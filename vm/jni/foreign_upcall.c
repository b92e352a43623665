/* Calls from a foreign function to a method handle. */
#include "vm/archive.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/key_table.h"
#include "vm/jni/foreign.h"
#include "vm/jni/request.h"
#include "vm/linking/call_site.h"
#include "vm/objects/exception.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/call.h"

#include <string.h>

struct upcall_stub {
    struct foreign_signature *signature; /* NULL once it is freed */
    int64_t handle;                      /* a global reference */
    int64_t address;
    uint32_t next_free;
};

/* A stub's number is its index and 1. */
static VECTOR(struct upcall_stub) stubs MACHINE_STATE;
static uint32_t first_free MACHINE_STATE;
static struct key_table numbers_by_address MACHINE_STATE;

int64_t foreign_upcall_stub_new(struct foreign_signature *signature, jref handle)
{
    shared_memory_begin();
    uint32_t number = first_free ? first_free : stubs.count + 1;
    int64_t address = WORLD_ASK(upcall_stub_create, number, signature->stack_words, signature->return_kind);
    if (address <= 0) {
        meta_free(signature);
        return 0;
    }
    if (first_free)
        first_free = stubs.items[number - 1].next_free;
    else
        vector_push(&stubs, (struct upcall_stub){0});
    stubs.items[number - 1] = (struct upcall_stub){signature, jni_handle_new_global(handle), address, 0};
    *key_table_at(&numbers_by_address, (uint64_t)address) = number;
    return address;
}

bool foreign_upcall_stub_free(int64_t address)
{
    uint32_t *number = key_table_at(&numbers_by_address, (uint64_t)address);
    if (!*number)
        return false;
    struct upcall_stub *stub = &stubs.items[*number - 1];
    WORLD_ASK(upcall_stub_free, *number);
    jni_handle_delete(stub->handle, JNI_SCOPE_GLOBAL);
    meta_free(stub->signature);
    *stub = (struct upcall_stub){.next_free = first_free};
    first_free = *number;
    *number = 0;
    return true;
}

/* The handle's parameters are all primitive. */
static union value invoke(const struct upcall_stub *stub, const char *words, int64_t return_buffer, char *result_type)
{
    jref handle = jni_handle_object(stub->handle);
    struct method *entry = call_site_handle_entry(handle);
    union value args[entry->argument_slots], *arg = args;
    memset(args, 0, sizeof args);
    *arg++ = ref_value(handle);
    const struct foreign_place *place = stub->signature->parameters;
    for (const char *type = descriptor_skip(entry->descriptor->text + 1); *type != ')'; type++, place++) {
        *arg = place->kind == FOREIGN_WORD ? value_load(words + place->word * sizeof(int64_t), *type)
                                           : long_value(return_buffer);
        arg += descriptor_slots(*type);
    }
    *result_type = *descriptor_return_type(entry->descriptor->text);
    return call_method(entry, args);
}

SERVE(upcall)
{
    const struct upcall_stub *stub = (uint64_t)operands[0] - 1 < stubs.count ? &stubs.items[operands[0] - 1] : NULL;
    if (!stub || !stub->signature || call->given.length != foreign_argument_bytes(stub->signature))
        jni_misuse("called an upcall stub whose arena is closed");
    /* The call may close the stub's arena. */
    struct foreign_signature signature = *stub->signature;
    int64_t return_buffer = signature.result_count > 1 ? offheap_allocate(FOREIGN_RETURN_BUFFER_BYTES) : 0;
    char type;
    union value result = invoke(stub, call->given.chars, return_buffer, &type);
    /* The library ends the VM for what the target throws, so this is one such as StackOverflowError on the way there.
     */
    if (exception_pending())
        jni_misuse("made an upcall that ended with %s", class_external_name(class_of(exception_take())));
    /* A function that returns a large struct gives back its first argument, which says where that goes. */
    struct foreign_results results = {0};
    memcpy(results.words, call->given.chars, sizeof *results.words);
    for (uint32_t i = 0; i < signature.result_count; i++) {
        const void *kept =
            return_buffer ? offheap_access(return_buffer + signature.results[i].buffer_offset, sizeof(int64_t), false)
                          : NULL;
        results.words[signature.results[i].word] = kept ? value_load(kept, 'J').j : jni_value_out(call, type, result);
    }
    offheap_free(return_buffer);
    text_append(&call->answer, (const char *)&results, sizeof results);
    return 0;
}

ARCHIVE_PART(upcall_stubs)
{
    ARCHIVE_EACH(archive, stub, &stubs)
    {
        foreign_transfer_signature(archive, &stub->signature);
        ARCHIVE_NUMBER(archive, stub->handle);
        ARCHIVE_NUMBER(archive, stub->address);
        ARCHIVE_BELOW(archive, stub->next_free, stubs.count + 1UL);
        if (stub->address)
            *key_table_at(&numbers_by_address, (uint64_t)stub->address) = (uint32_t)(stub - stubs.items) + 1;
    }
    ARCHIVE_BELOW(archive, first_free, stubs.count + 1UL);
}
