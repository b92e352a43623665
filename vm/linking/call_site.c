/* The class library does the linking; this asks it, and keeps its answers. */
#include "vm/linking/call_site.h"

#include "vm/archive.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/key_table.h"
#include "vm/classlib/upcalls.h"
#include "vm/classlib/versions.h"
#include "vm/compiler/crossing.h"
#include "vm/interp/interpreter.h"
#include "vm/linking/constant.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/string_table.h"

#include <string.h>

enum { REF_INVOKE_VIRTUAL = 5, MOST_SLOTS = 256 };

static const struct {
    const char *name;
    enum op stub;
} primitives[] = {{"invokeBasic", OP_invoke_basic},
                  {"linkToStatic", OP_link_to_direct},
                  {"linkToSpecial", OP_link_to_direct},
                  {"linkToVirtual", OP_link_to_dispatched},
                  {"linkToInterface", OP_link_to_dispatched}};

/* An ordinary native method, though of no class's file. */
static struct method *link_to_native(const struct method *declaration, const struct symbol *descriptor)
{
    static struct key_table made MACHINE_STATE;
    uint32_t *known = key_table_at(&made, narrow_pointer(descriptor));
    if (!*known) {
        struct method *method = meta_copy(declaration, sizeof *declaration);
        method->descriptor = descriptor;
        method->access &= ~ACC_VARARGS;
        method->marks |= MARK_HIDDEN;
        interpreter_prepare_method(method);
        *known = narrow_pointer(method);
    }
    return wide_pointer(*known);
}

struct method *call_site_find_polymorphic(const struct class *named, const struct symbol *name)
{
    if (named->name != SYMBOL("java/lang/invoke/MethodHandle") && named->name != SYMBOL("java/lang/invoke/VarHandle"))
        return NULL;
    for (uint32_t i = 0; i < named->method_count; i++) {
        struct method *method = &named->methods[i];
        if (method->name == name && method->access & ACC_NATIVE && method->access & ACC_VARARGS)
            return method;
    }
    return NULL;
}

/* All that any other primitive needs to know of its descriptor is the number of slots. */
struct method *call_site_primitive(const struct method *declaration, const struct symbol *descriptor)
{
    if (declaration->name == SYMBOL("linkToNative") && library_version() >= 21)
        return link_to_native(declaration, descriptor);
    return call_site_primitive_of(declaration,
                                  descriptor_parameter_slots(descriptor->text) + !(declaration->access & ACC_STATIC));
}

struct method *call_site_primitive_of(const struct method *declaration, uint32_t slots)
{
    static struct method **made[COUNT_OF(primitives)] MACHINE_STATE;
    for (size_t kind = 0; kind < COUNT_OF(primitives); kind++) {
        if (strcmp(declaration->name->text, primitives[kind].name) != 0)
            continue;
        if (!made[kind])
            made[kind] = meta_allocate((MOST_SLOTS + 1) * sizeof(struct method *));
        if (!made[kind][slots]) {
            struct method *method = made[kind][slots] = meta_copy(declaration, sizeof *declaration);
            method->entry = instruction_stub(primitives[kind].stub);
            method->compiled_entry = stub_address(STUB_CALL_HANDLE);
            method->argument_slots = (uint16_t)slots;
            method->info = NULL;
        }
        return made[kind][slots];
    }
    return NULL;
}

static const struct linked_call *find_link(const struct class *caller, uint16_t index, const uint8_t *site)
{
    const struct linked_call *link = caller->resolved[index].link;
    while (link && link->site != site)
        link = link->next;
    return link;
}

/* Of two threads that link a site at once, the first to finish wins. */
static const struct linked_call *keep_link(struct class *caller, uint16_t index, struct linked_call link, jref appendix)
{
    if (!find_link(caller, index, link.site)) {
        if (appendix) {
            link.appendix = class_new_root(caller);
            *link.appendix = appendix;
        }
        /* The target may be in a hidden class that nothing else keeps alive. */
        *class_new_root(caller) = link.method->holder->mirror;
        link.next = caller->resolved[index].link;
        caller->resolved[index].link = meta_copy(&link, sizeof link);
        vector_push(&caller->parts, caller->resolved[index].link);
    }
    return find_link(caller, index, link.site);
}

static jref new_appendix_box(void)
{
    return array_new_of(KNOWN_CLASS("java/lang/Object"), 1);
}

const struct linked_call *call_site_link_dynamic(struct class *caller, uint16_t index, const uint8_t *site)
{
    if (find_link(caller, index, site))
        return find_link(caller, index, site);
    if (resolve_repeat_failure(caller, (uintptr_t)site))
        return NULL;
    jref box = new_appendix_box();
    ROOTED(box);
    struct bootstrap_call call;
    jref member = 0;
    if (box && constant_prepare_bootstrap(caller, index, &call))
        member =
            upcall(UPCALL_link_call_site, caller->mirror, index, call.method, call.name, call.type, call.arguments, box)
                .ref;
    if (exception_pending()) {
        constant_fail_bootstrap(caller, (uintptr_t)site);
        return NULL;
    }
    return keep_link(caller, index, (struct linked_call){.method = call_site_member_method(member), .site = site},
                     array_ref(box, 0));
}

const struct linked_call *call_site_link_polymorphic(struct class *caller, uint16_t index, struct method *declaration)
{
    if (find_link(caller, index, NULL))
        return find_link(caller, index, NULL);
    const struct symbol *descriptor = constant_member_descriptor(caller->file, index);
    struct method *primitive = call_site_primitive(declaration, descriptor);
    if (primitive)
        return keep_link(caller, index, (struct linked_call){.method = primitive}, 0);

    jref type = constant_method_type(caller, descriptor);
    ROOTED(type);
    jref box = type ? new_appendix_box() : 0;
    ROOTED(box);
    jref name = box ? string_intern_symbol(declaration->holder, declaration->name) : 0;
    if (!name)
        return NULL;
    jref member =
        upcall(UPCALL_link_method, caller->mirror, REF_INVOKE_VIRTUAL, declaration->holder->mirror, name, type, box)
            .ref;
    if (exception_pending())
        return NULL;
    return keep_link(caller, index, (struct linked_call){.method = call_site_member_method(member)}, array_ref(box, 0));
}

struct method *call_site_select(jref member, struct class *receiver)
{
    int32_t index = MEMBER_INDEX(member);
    return index >= 0 ? receiver->vtable[index] : select_method(receiver, call_site_member_method(member));
}

struct method *call_site_known_target(const struct method *primitive, const union value *frame)
{
    if (primitive->entry == instruction_stub(OP_invoke_basic))
        return call_site_handle_entry(frame[0].ref);
    jref member = frame[primitive->argument_slots - 1].ref;
    struct method *method = call_site_member_method(member);
    if (!(method->access & ACC_STATIC) && !frame[0].ref)
        return NULL;
    if (primitive->entry == instruction_stub(OP_link_to_direct))
        return method;
    struct class *receiver = class_of(frame[0].ref);
    return MEMBER_INDEX(member) >= 0 ? receiver->vtable[MEMBER_INDEX(member)]
                                     : dispatch_known_selection(receiver, method->holder, method);
}

/* An index in a vtable is worked out again. */
void call_site_transfer_member(struct archive *archive, jref member)
{
    void *target = wide_pointer(MEMBER_TARGET(member));
    if (OBJECT_FIELD(int32_t, member, LIBRARY_FIELD(member_flags)) & MEMBER_IS_FIELD) {
        struct field *field = target;
        archive_field(archive, &field);
        MEMBER_TARGET(member) = narrow_pointer(field);
        return;
    }
    struct method *method = target;
    archive_method(archive, &method);
    MEMBER_TARGET(member) = narrow_pointer(method);
    if (!method || MEMBER_INDEX(member) < 0 || !archive_is_reading(archive))
        return;
    jref named = object_ref(member, LIBRARY_FIELD(member_class));
    archive_require(archive, named && class_of(named)->kind == CLASS_MIRROR, "a method handle has no class");
    MEMBER_INDEX(member) = class_is_interface(method->holder)
                               ? dispatch_find_interface_slot(mirror_class(named), method->name, method->descriptor)
                               : method->vtable_index;
}
