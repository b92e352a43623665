/* Resolution of symbolic references, with access checks, and selection of the method that a call reaches.
 *
 * Each function may collect and run Java, and returns NULL or false with an exception pending. None initialises a
 * class. Resolving the same entry again runs no Java. */
#pragma once

#include "vm/classes/class.h"
#include "vm/classfile/bytecode.h"
#include "vm/control/evaluation.h"

enum call_kind {
    CALL_STATIC,
    CALL_DIRECT,      /* has a receiver, but `method` is the only possible target */
    CALL_VIRTUAL,     /* through the receiver's vtable, at `vtable_index` */
    CALL_INTERFACE,   /* through select_interface_method */
    CALL_POLYMORPHIC, /* `method` is the signature-polymorphic declaration in MethodHandle or VarHandle */
};

struct call_target {
    enum call_kind kind;
    struct method *method;
    struct class *named; /* the class that the reference names */
    uint32_t vtable_index;
};

struct class *resolve_class(struct class *from, uint16_t index);
/* `access` is getfield, putfield, getstatic or putstatic. */
struct field *resolve_field(struct method *from, uint16_t index, enum bytecode access);
/* `invoke` is invokevirtual, invokespecial, invokestatic or invokeinterface. */
bool resolve_call(struct class *from, uint16_t index, enum bytecode invoke, struct call_target *target);

/* A failed resolution must fail the same way ever after. `key` is a constant pool index, or any larger number that
 * names a call site. The first keeps the pending exception if it is a LinkageError; the second throws the like of a
 * kept one, and returns whether there was one. */
void resolve_remember_failure(struct class *from, uint64_t key);
bool resolve_repeat_failure(struct class *from, uint64_t key);

/* The same by name, for method handles, JNI and the VM's own calls. With `from` NULL there are no access checks and no
 * loader constraints. The field may be static or not. */
struct field *resolve_named_field(struct class *from, struct class *named, const struct symbol *name,
                                  const struct symbol *descriptor);
bool resolve_named_call(struct class *from, struct class *named, const struct symbol *name,
                        const struct symbol *descriptor, enum bytecode invoke, struct call_target *target);

/* The method that invokeinterface of `resolved` through `named` reaches. Collects only when it throws. */
struct method *select_interface_method(struct class *receiver, struct class *named, struct method *resolved);

/* Throws ClassCastException with HotSpot's description of both classes. */
void throw_class_cast(struct class *actual, struct class *wanted);
