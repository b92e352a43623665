/* From a symbolic reference to the operation that uses it directly.
 *
 * Resolving can run Java, so other threads may run, and quicken the same instruction, meanwhile. A failure leaves it
 * unresolved. So does a class that is still being initialised: the operation runs this once, and the next thread to
 * come waits for the class. */
#include "vm/interp/quicken.h"

#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/compiler/fixed_fields.h"
#include "vm/inspect/probes.h"
#include "vm/interp/install.h"
#include "vm/linking/call_site.h"
#include "vm/linking/constant.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"

struct request {
    struct method *method;
    struct instruction *at;
    const uint8_t *bytecode;
    uint16_t index;
    bool is_ahead, provisional;
};

#define FAILED OP_unresolved

static int32_t operand_for(const void *pointer)
{
    return (int32_t)narrow_pointer(pointer);
}

static bool initialise(struct request *request, struct class *class)
{
    if (request->is_ahead ? class->state != CLASS_INITIALISED : !class_initialise_resumably(class))
        return false;
    /* Other threads must still wait at this instruction, but none of them ever runs the initialiser itself. */
    bool in_initialiser = request->method->holder == class && request->method->name == SYMBOL("<clinit>");
    request->provisional = class->state != CLASS_INITIALISED && !in_initialiser;
    return true;
}

static enum op quicken_field(struct request *request, enum bytecode access)
{
    struct field *field = resolve_field(request->method, request->index, access);
    bool is_static = access == BC_getstatic || access == BC_putstatic;
    if (!field || (is_static && !initialise(request, field->holder)))
        return FAILED;
    request->at->x = (int32_t)field->offset;
    request->at->y = operand_for(&field->holder->mirror);
    const struct translation *translation = request->method->translation;
    translation->sites[request->at - translation->code].mode =
        field->access & ACC_VOLATILE ? MODE_VOLATILE : MODE_PLAIN;
    char type = field->descriptor->text[0];
    enum op_location location = is_static ? IN_static : IN_field;
    if (access == BC_putstatic && request->method->name != SYMBOL("<clinit>"))
        fixed_fields_note_write(field);
    if (access == BC_putfield || access == BC_putstatic)
        return op_for_write(location, type);
    if (library_is_referent(field))
        return OP_get_referent;
    return op_for_read(location, type);
}

static enum op call_op(struct request *request, enum op_dispatch dispatch, const void *target, bool has_receiver)
{
    const struct symbol *descriptor = constant_member_descriptor(request->method->holder->file, request->index);
    uint32_t slots = descriptor_parameter_slots(descriptor->text) + has_receiver;
    request->at->x = operand_for(target);
    return op_for_call(dispatch, slots);
}

static enum op linked_call_op(struct request *request, const struct linked_call *linked, bool has_receiver)
{
    if (!linked)
        return FAILED;
    ((struct call *)request->at)->link = narrow_pointer(linked->appendix);
    ((struct call *)request->at)->cached_class = has_receiver;
    enum op_dispatch dispatch = linked->appendix ? BY_linked : has_receiver ? BY_direct : BY_static;
    return call_op(request, dispatch, linked->method, has_receiver);
}

static enum op quicken_call(struct request *request, enum bytecode invoke)
{
    struct call_target target;
    struct call *call = (struct call *)request->at;
    if (!resolve_call(request->method->holder, request->index, invoke, &target))
        return FAILED;
    switch (target.kind) {
    case CALL_STATIC:
        return initialise(request, target.method->holder) ? call_op(request, BY_static, target.method, false) : FAILED;
    case CALL_DIRECT:
        return call_op(request, BY_direct, target.method, true);
    case CALL_VIRTUAL:
        return call_op(request, BY_virtual, wide_pointer(target.vtable_index), true);
    case CALL_INTERFACE:
        if (!call->link) {
            call->link = narrow_pointer(meta_copy(&target, sizeof target));
            vector_push(&request->method->translation->parts, wide_pointer(call->link));
        }
        call->cached_class = 0;
        return call_op(request, BY_interface, NULL, true);
    default:
        return linked_call_op(request,
                              call_site_link_polymorphic(request->method->holder, request->index, target.method),
                              invoke != BC_invokestatic);
    }
}

static bool is_pretenured(const struct request *request, const struct class *class)
{
    return heap_pretenures(request->method, (uint32_t)(request->bytecode - request->method->info->code), class);
}

static enum op quicken_new(struct request *request, struct class *class)
{
    if (class->access & (ACC_ABSTRACT | ACC_INTERFACE) || class->kind == CLASS_MIRROR) {
        throw_new(class->kind == CLASS_MIRROR ? "java/lang/IllegalAccessError" : "java/lang/InstantiationError", "%s",
                  class_external_name(class));
        return FAILED;
    }
    if (!initialise(request, class))
        return FAILED;
    request->at->y = (int32_t) class->instance_bytes;
    if (is_pretenured(request, class))
        return OP_new_old_object;
    return class->kind == CLASS_REFERENCE ? OP_new_reference : OP_new_object;
}

static enum op quicken_class_operand(struct request *request, enum bytecode opcode)
{
    struct class *class = resolve_class(request->method->holder, request->index);
    if (class && opcode == BC_anewarray)
        class = class_array_of(class);
    if (!class)
        return FAILED;
    request->at->x = operand_for(class);
    switch (opcode) {
    case BC_new:
        return quicken_new(request, class);
    case BC_anewarray:
        return is_pretenured(request, class) ? OP_new_old_array : OP_new_array;
    case BC_multianewarray:
        return OP_new_nested_array;
    case BC_checkcast:
        request->at->y = request->at->x;
        return OP_check_cast;
    default:
        return OP_instance_of;
    }
}

static enum op quicken_constant(struct request *request)
{
    struct class *holder = request->method->holder;
    jref *cell = constant_resolve(holder, request->index);
    if (!cell)
        return FAILED;
    union value primitive;
    if (holder->file->tags[request->index] == CONSTANT_DYNAMIC &&
        !descriptor_is_reference(constant_member_descriptor(holder->file, request->index)->text[0]) &&
        object_unbox(*cell, &primitive)) {
        request->at->wide = primitive.bits;
        return OP_constant;
    }
    request->at->x = operand_for(cell);
    return OP_load_cell;
}

static enum op choose(struct request *request)
{
    enum bytecode opcode = *request->bytecode;
    if (opcode <= BC_ldc2_w)
        return quicken_constant(request);
    if (opcode <= BC_putfield)
        return quicken_field(request, opcode);
    if (opcode == BC_invokedynamic)
        return linked_call_op(
            request, call_site_link_dynamic(request->method->holder, request->index, request->bytecode), false);
    return opcode < BC_invokedynamic ? quicken_call(request, opcode) : quicken_class_operand(request, opcode);
}

static enum op resolve(struct method *method, struct instruction *at, bool is_ahead)
{
    const uint8_t *bytecode = method->info->code + translation_site(method->translation, at)->offset;
    uint16_t index = *bytecode == BC_ldc ? method->info->ldc_base + bytecode[1] : read_u2(bytecode + 1);
    struct request request = {method, at, bytecode, index, is_ahead, false};
    enum op op = choose(&request);
    if (op != FAILED && !request.provisional)
        install_operation(method, at, op);
    return op;
}

enum op quicken(struct method *method, struct instruction *at)
{
    return resolve(method, at, false);
}

void quicken_ahead(struct method *method, struct instruction *at)
{
    resolve(method, at, true);
}
