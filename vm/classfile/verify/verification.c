/* The state of one class's verification: its memory, its limits and its questions about other classes. */
#include "vm/classfile/verify/verification.h"

#include "vm/arena/pool.h"

#include <string.h>

enum { METHOD_BYTES_LIMIT = 64 << 20 };
#ifdef UNDER_ASAN
enum { CHUNK_BYTES = 1 }; /* so that each allocation has bounds of its own */
#else
enum { CHUNK_BYTES = 16000 };
#endif

struct scratch_chunk {
    struct scratch_chunk *older;
    size_t size;
    char bytes[];
};

void *scratch_allocate(struct verifier_memory *scratch, size_t size)
{
    size = align_up(size, sizeof(vtype));
    if (!scratch->chunks || size > scratch->room - scratch->used) {
        size_t room = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        struct scratch_chunk *chunk = meta_allocate(sizeof *chunk + room);
        *chunk = (struct scratch_chunk){scratch->chunks, room};
        *scratch = (struct verifier_memory){chunk, 0, room};
    }
    scratch->used += size;
    return scratch->chunks->bytes + scratch->used - size;
}

/* Keeps the newest chunk, which is all that most methods need. */
static void scratch_clear(struct verifier_memory *scratch)
{
    if (!scratch->chunks)
        return;
    for (struct scratch_chunk *older; (older = scratch->chunks->older);) {
        scratch->chunks->older = older->older;
        meta_free(older);
    }
    memset(scratch->chunks->bytes, 0, scratch->used);
    scratch->used = 0;
}

void *verification_allocate(struct verification *v, size_t size)
{
    v->method_bytes += size;
    v->effort_left = v->method_bytes > METHOD_BYTES_LIMIT ? -1 : v->effort_left - (int64_t)(size / sizeof(vtype));
    return scratch_allocate(&v->method_scratch, size);
}

void verification_begin_method(struct verification *v, const struct method_info *method)
{
    scratch_clear(&v->method_scratch);
    v->method_bytes = 0;
    v->method = method;
}

void verification_free(struct verification *v)
{
    scratch_clear(&v->method_scratch);
    scratch_clear(&v->class_scratch);
    meta_free(v->method_scratch.chunks);
    meta_free(v->class_scratch.chunks);
    key_table_free(&v->classes);
}

bool verification_refuse(struct verification *v, const char *error_class)
{
    if (v->outcome != VERIFY_PASSED)
        return false;
    v->outcome = VERIFY_REFUSED;
    v->error->class_name = error_class;
    return true;
}

bool verification_too_complex(struct verification *v)
{
    if (verification_refuse(v, "java/lang/VerifyError")) {
        v->final = true;
        text_printf(&v->error->message, "%s.%s%s is too complex for reprise to verify", v->file->name->text,
                    v->method->member.name->text, v->method->member.descriptor->text);
    }
    return false;
}

/* Classes lie in the METADATA arena as names do, so one table can hold both directions. */
vtype type_alias_of(struct verification *v, struct class *class)
{
    vtype alias = *key_table_at(&v->classes, narrow_pointer(class));
    if (alias)
        return alias;
    const struct symbol *name = v->hierarchy->file(class)->name;
    size_t size = sizeof *name + name->length + 1;
    alias = type_named(memcpy(scratch_allocate(&v->class_scratch, size), name, size));
    *key_table_at(&v->classes, narrow_pointer(class)) = (uint32_t)alias;
    *key_table_at(&v->classes, alias) = narrow_pointer(class);
    return alias;
}

struct class *verification_load(struct verification *v, vtype type)
{
    if (type == v->this_type)
        return v->class;
    struct class *class = wide_pointer(*key_table_at(&v->classes, type));
    if (class || v->outcome != VERIFY_PASSED)
        return class;
    class = v->hierarchy->load(v->class, type_name(type));
    *key_table_at(&v->classes, type) = narrow_pointer(class);
    if (!class)
        v->outcome = VERIFY_LOAD_FAILED;
    return class;
}

bool verification_is_interface(const struct verification *v, const struct class *class)
{
    return v->hierarchy->file(class)->access & ACC_INTERFACE;
}

bool verification_extends(struct verification *v, const struct class *class, const struct class *ancestor)
{
    for (; class && class != ancestor; class = v->hierarchy->super(class))
        v->effort_left--;
    return class != NULL;
}

bool verification_names_superclass(struct verification *v, vtype type)
{
    for (const struct class *super = v->class; (super = v->hierarchy->super(super)); v->effort_left--)
        if (type_named(v->hierarchy->file(super)->name) == type)
            return true;
    return false;
}

static const struct member_info *declared_member(struct verification *v, const struct classfile *holder, uint16_t index)
{
    const struct symbol *name = constant_member_name(v->file, index);
    const struct symbol *descriptor = constant_member_descriptor(v->file, index);
    bool is_field = v->file->tags[index] == CONSTANT_FIELD;
    uint32_t count = is_field ? holder->field_count : holder->method_count;
    v->effort_left -= count;
    for (uint32_t i = 0; i < count; i++) {
        const struct member_info *member = is_field ? &holder->fields[i].member : &holder->methods[i].member;
        if (member->name == name && member->descriptor == descriptor)
            return member;
    }
    return NULL;
}

/* Interfaces are not searched: none of their members is protected, and a field found there is static, which getfield
 * and putfield refuse when they are linked. */
bool verification_find_protected(struct verification *v, uint16_t index, bool *restricted)
{
    *restricted = false;
    vtype named = type_of_member_class(v, index);
    if (!verification_names_superclass(v, named))
        return true;
    const struct class *holder = verification_load(v, named);
    TRY(holder);
    if (!verification_extends(v, v->class, holder))
        return true;
    for (; holder; holder = v->hierarchy->super(holder)) {
        const struct member_info *member = declared_member(v, v->hierarchy->file(holder), index);
        if (member) {
            *restricted = (member->access & ACC_PROTECTED) && !v->hierarchy->same_package(holder, v->class);
            break;
        }
    }
    return true;
}

bool verification_is_own_field(struct verification *v, uint16_t index)
{
    return type_of_member_class(v, index) == v->this_type && declared_member(v, v->file, index);
}
