/* The natives of MethodHandleNatives. */
#include "vm/natives/invoke/member_name.h"

#include "vm/classes/mirror.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/linking/call_site.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/resolve.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/string_table.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define MEMBER "java/lang/invoke/MemberName"
#define HANDLE "java/lang/invoke/MethodHandle"
#define MEMBER_OFFSET(name) KNOWN_FIELD(MEMBER, name)
#define FLAGS(member) OBJECT_FIELD(int32_t, member, MEMBER_OFFSET("flags"))

/* MemberName.flags, above the modifiers. */
enum {
    IS_METHOD = 0x10000,
    IS_CONSTRUCTOR = 0x20000,
    IS_FIELD = MEMBER_IS_FIELD,
    IS_CALLER_SENSITIVE = 0x100000,
    IS_TRUSTED_FINAL = 0x200000,
    KIND_SHIFT = 24,
    KIND_MASK = 0xf,
};

enum reference_kind {
    GET_FIELD = 1,
    GET_STATIC,
    PUT_FIELD,
    PUT_STATIC,
    INVOKE_VIRTUAL,
    INVOKE_STATIC,
    INVOKE_SPECIAL,
    NEW_INVOKE_SPECIAL,
    INVOKE_INTERFACE,
};

enum { PUBLIC_LOOKUP_MODE = 0x20, NOT_IN_VTABLE = -1 };

static enum reference_kind kind_of(jref member)
{
    return FLAGS(member) >> KIND_SHIFT & KIND_MASK;
}

static void set_call(jref member, struct call_target target)
{
    static const enum reference_kind kinds[] = {[CALL_STATIC] = INVOKE_STATIC,
                                                [CALL_DIRECT] = INVOKE_SPECIAL,
                                                [CALL_VIRTUAL] = INVOKE_VIRTUAL,
                                                [CALL_INTERFACE] = INVOKE_INTERFACE};
    struct method *method = target.method;
    FLAGS(member) = method->access | (method->name == SYMBOL("<init>") ? IS_CONSTRUCTOR : IS_METHOD) |
                    (method->marks & MARK_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0) |
                    (int32_t)kinds[target.kind] << KIND_SHIFT;
    MEMBER_TARGET(member) = narrow_pointer(method);
    MEMBER_INDEX(member) = target.kind == CALL_VIRTUAL ? (int32_t)target.vtable_index : NOT_IN_VTABLE;
    /* An interface's method has a place in the vtable only of the class that it was found through. */
    bool through_class = target.kind == CALL_VIRTUAL && class_is_interface(method->holder);
    object_set_ref(member, MEMBER_OFFSET("clazz"), (through_class ? target.named : method->holder)->mirror);
}

void member_name_set_method(jref member, struct method *method)
{
    bool is_final = (method->access | method->holder->access) & ACC_FINAL;
    enum call_kind kind = method->access & ACC_STATIC              ? CALL_STATIC
                          : !method_is_virtual(method) || is_final ? CALL_DIRECT
                          : class_is_interface(method->holder)     ? CALL_INTERFACE
                                                                   : CALL_VIRTUAL;
    set_call(member, (struct call_target){kind, method, method->holder, (uint32_t)method->vtable_index});
}

static void set_field(jref member, const struct field *field, bool is_setter)
{
    int32_t kind = (field->access & ACC_STATIC ? GET_STATIC : GET_FIELD) + (is_setter ? PUT_FIELD - GET_FIELD : 0);
    FLAGS(member) =
        field->access | IS_FIELD | (reflection_is_trusted_final(field) ? IS_TRUSTED_FINAL : 0) | kind << KIND_SHIFT;
    MEMBER_TARGET(member) = narrow_pointer(field);
    MEMBER_INDEX(member) = (int32_t)field->offset;
    object_set_ref(member, MEMBER_OFFSET("clazz"), field->holder->mirror);
}

static bool is_polymorphic(const struct method *method)
{
    const struct symbol *holder = method->holder->name;
    return (holder == SYMBOL(HANDLE) || holder == SYMBOL("java/lang/invoke/VarHandle")) &&
           method->access & ACC_NATIVE && method->access & ACC_VARARGS;
}

NATIVE(member_from_reflection, NATIVES ".init(L" MEMBER ";Ljava/lang/Object;)V")
{
    if (class_of(args[1].ref)->name == SYMBOL("java/lang/reflect/Field"))
        set_field(args[0].ref, reflection_field(args[1].ref), false);
    else if (!is_polymorphic(reflection_method(args[1].ref)))
        member_name_set_method(args[0].ref, reflection_method(args[1].ref));
    return NO_VALUE;
}

static void fill_if_null(const jref *member, uint32_t offset, const struct class *holder, const struct symbol *symbol)
{
    if (!object_ref(*member, offset) && !exception_pending()) {
        jref string = string_intern_symbol(holder, symbol);
        object_set_ref(*member, offset, string);
    }
}

NATIVE(member_expand, NATIVES ".expand(L" MEMBER ";)V")
{
    const void *target = wide_pointer(MEMBER_TARGET(args[0].ref));
    if (!target)
        return throw_new("java/lang/InternalError", "nothing to expand");
    const struct field *field = FLAGS(args[0].ref) & IS_FIELD ? target : NULL;
    const struct method *method = target;
    const struct class *holder = field ? field->holder : method->holder;
    fill_if_null(&args[0].ref, MEMBER_OFFSET("name"), holder, field ? field->name : method->name);
    fill_if_null(&args[0].ref, MEMBER_OFFSET("type"), holder, field ? field->descriptor : method->descriptor);
    return NO_VALUE;
}

static void append_descriptor(struct text *text, jref mirror)
{
    const struct class *class = mirror_class(mirror);
    if (class->primitive)
        text_append(text, &class->primitive, 1);
    else
        text_printf(text, class_is_array(class) ? "%s" : "L%s;", class->name->text);
}

/* `type` is a MethodType, a Class or a descriptor. */
static const struct symbol *descriptor_of(jref type)
{
    if (class_of(type)->name == SYMBOL("java/lang/String"))
        return string_to_symbol(type);
    LOCAL_TEXT(text);
    if (class_of(type)->kind != CLASS_MIRROR) {
        jref parameters = object_ref(type, KNOWN_FIELD("java/lang/invoke/MethodType", "ptypes"));
        text_append(&text, "(", 1);
        for (int32_t i = 0; i < array_length(parameters); i++)
            append_descriptor(&text, array_ref(parameters, i));
        text_append(&text, ")", 1);
        type = object_ref(type, KNOWN_FIELD("java/lang/invoke/MethodType", "rtype"));
    }
    append_descriptor(&text, type);
    return symbol_intern(text.chars, text.length);
}

static bool resolve_as_call(const jref *member, struct class *caller, struct class *named, const struct symbol *name,
                            const struct symbol *descriptor)
{
    enum reference_kind kind = kind_of(*member);
    enum bytecode invoke = kind == INVOKE_STATIC      ? BC_invokestatic
                           : kind == INVOKE_VIRTUAL   ? BC_invokevirtual
                           : kind == INVOKE_INTERFACE ? BC_invokeinterface
                                                      : BC_invokespecial;
    struct call_target target;
    if (name == SYMBOL("<clinit>") || (FLAGS(*member) & IS_CONSTRUCTOR && name != SYMBOL("<init>")) ||
        !resolve_named_call(caller, named, name, descriptor, invoke, &target))
        return false;
    if (target.kind == CALL_POLYMORPHIC) {
        target.method = call_site_primitive(target.method, descriptor);
        target.kind = invoke == BC_invokestatic ? CALL_STATIC : CALL_DIRECT;
    }
    if (!target.method)
        return false;
    set_call(*member, target);
    /* Whatever its declaration says, a primitive takes just the arguments of its descriptor. */
    if (!target.method->info)
        FLAGS(*member) &= ~ACC_VARARGS;
    return true;
}

/* The library makes its own access checks, but for those of methods that need the VM's idea of a nest. */
static bool resolve_member(const jref *member, struct class *caller)
{
    struct class *named = mirror_class(object_ref(*member, MEMBER_OFFSET("clazz")));
    const struct symbol *name = string_to_symbol(object_ref(*member, MEMBER_OFFSET("name")));
    const struct symbol *descriptor = descriptor_of(object_ref(*member, MEMBER_OFFSET("type")));
    if (class_is_array(named))
        named = named->super;
    if (named->primitive || !class_link(named))
        return false;
    if (!(FLAGS(*member) & IS_FIELD))
        return resolve_as_call(member, caller, named, name, descriptor);
    const struct field *field = resolve_named_field(NULL, named, name, descriptor);
    if (field)
        set_field(*member, field, kind_of(*member) > GET_STATIC);
    return field;
}

NATIVE(member_resolve, NATIVES ".resolve(L" MEMBER ";Ljava/lang/Class;IZ)L" MEMBER ";")
{
    struct class *caller = args[1].ref && !(args[2].i & PUBLIC_LOOKUP_MODE) ? mirror_class(args[1].ref) : NULL;
    if (MEMBER_TARGET(args[0].ref) || resolve_member(&args[0].ref, caller))
        return args[0];
    bool is_speculative = args[3].i;
    if (is_speculative)
        exception_take();
    else if (!exception_pending() && FLAGS(args[0].ref) & IS_FIELD)
        throw_new("java/lang/NoSuchFieldError", "field resolution failed");
    else if (!exception_pending())
        throw_new("java/lang/NoSuchMethodError", "method resolution failed");
    return NO_VALUE;
}

NATIVE(member_offset, NATIVES ".objectFieldOffset(L" MEMBER ";)J")
{
    return long_value(MEMBER_INDEX(args[0].ref));
}
NATIVE_ALIAS(member_offset, NATIVES ".staticFieldOffset(L" MEMBER ";)J");

NATIVE(member_base, NATIVES ".staticFieldBase(L" MEMBER ";)Ljava/lang/Object;")
{
    return ref_value(object_ref(args[0].ref, MEMBER_OFFSET("clazz")));
}

/* For the library's assertions: {an offset, the class} of a field, {an index or a negative number, itself} of a call.
 */
NATIVE(member_vm_info, NATIVES ".getMemberVMInfo(L" MEMBER ";)Ljava/lang/Object;")
{
    int32_t index = MEMBER_INDEX(args[0].ref);
    if (kind_of(args[0].ref) == INVOKE_INTERFACE) {
        const struct method *method = call_site_member_method(args[0].ref);
        index = (int32_t)(method - method->holder->methods);
    }
    jref box = object_box('J', long_value(index));
    ROOTED(box);
    jref pair = box ? array_new_of(KNOWN_CLASS("java/lang/Object"), 2) : 0;
    if (pair) {
        jref member = args[0].ref;
        array_set_ref(pair, 0, box);
        array_set_ref(pair, 1, FLAGS(member) & IS_FIELD ? object_ref(member, MEMBER_OFFSET("clazz")) : member);
    }
    return ref_value(pair);
}

/* Like a product build of HotSpot, this names no constant for the library to compare with its own. */
NATIVE_CONSTANT(NATIVES ".getNamedCon(I[Ljava/lang/Object;)I", 0);

NATIVE(call_site_retarget, NATIVES ".setCallSiteTargetNormal(Ljava/lang/invoke/CallSite;L" HANDLE ";)V")
{
    object_set_ref(args[0].ref, KNOWN_FIELD("java/lang/invoke/CallSite", "target"), args[1].ref);
    return NO_VALUE;
}
NATIVE_ALIAS(call_site_retarget, NATIVES ".setCallSiteTargetVolatile(Ljava/lang/invoke/CallSite;L" HANDLE ";)V");

/* No code depends on a call site's target, so there is nothing to forget. */
NATIVE_ALIAS(native_do_nothing, NATIVES ".clearCallSiteContext(L" NATIVES "$CallSiteContext;)V");

/* Only reflection reaches these two. */
NATIVE(handle_invoke, HANDLE ".invoke([Ljava/lang/Object;)Ljava/lang/Object;")
{
    return throw_new("java/lang/UnsupportedOperationException", "cannot reflectively invoke MethodHandle");
}
NATIVE_ALIAS(handle_invoke, HANDLE ".invokeExact([Ljava/lang/Object;)Ljava/lang/Object;");
