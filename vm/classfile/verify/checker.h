/* Verification by stack maps: one pass over a method's code, which must agree with the frames that the file declares.
 *
 * The order of the checks decides which classes are loaded and which message a bad method gets, and is HotSpot's. */
#pragma once

#include "vm/classfile/verify/verification.h"

struct type_frame {
    uint32_t offset, local_count, stack_size;
    bool this_uninitialised;
    vtype *locals, *stack;
};

enum code_mark { AT_INSTRUCTION = 1, AT_NEW = 2, AT_TRY = 4 };

struct checker {
    struct verification *v;
    const struct method_info *method;
    struct type_frame frame; /* its locals are TYPE_TOP from local_count on */
    uint32_t stack_before;   /* the instruction; a report shows that much */
    vtype result;
    uint8_t *marks; /* enum code_mark, by offset */
    struct type_frame *maps;
    uint32_t map_count;
    bool handlers_due; /* the locals may no longer suit the handlers that cover this offset */
};

/* A type and where it came from, as a report explains it. */
struct typed {
    enum origin {
        FROM_NOWHERE,
        FROM_RULE,
        FROM_LOCAL,
        FROM_STACK,
        FROM_MAP_LOCAL,
        FROM_MAP_STACK,
        FROM_CONSTANT,
        FROM_SIGNATURE
    } origin;
    uint32_t index;
    vtype type;
};

struct fault {
    enum fault_kind {
        FAULT_CODE,
        FAULT_TYPE,
        FAULT_FLAGS,
        FAULT_CONSTANT, /* found.index says which, as for a local */
        FAULT_LOCAL,
        FAULT_STACK_SIZE,
        FAULT_OVERFLOW,
        FAULT_UNDERFLOW,
        FAULT_NO_MAP,
        FAULT_BAD_MAP,
    } kind;
    uint32_t offset;
    struct typed found, expected;
    const struct type_frame *frame, *map; /* to show, or NULL */
};

/* checker_report.c. A VerifyError with HotSpot's "Exception Details"; the shorter forms are about this instruction. */
bool checker_refuse(struct checker *c, struct fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
#define checker_refuse_code(c, ...) checker_refuse(c, (struct fault){.offset = (c)->frame.offset}, __VA_ARGS__)
#define checker_refuse_type(c, found, expected, ...) \
    checker_refuse(c, checker_type_fault(c, found, expected), __VA_ARGS__)
struct fault checker_type_fault(const struct checker *c, struct typed found, struct typed expected);
/* A ClassFormatError that names the method. */
bool checker_refuse_format(struct checker *c, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
/* The verified class's name with dots; it lasts as long as the method's scratch memory. */
const char *checker_class_name(struct checker *c);

/* stack_map.c. Reads the StackMapTable into `maps`; `frame` must be the method's first. */
bool stack_map_read(struct checker *c);
/* Describes a table that has been read, a line for each frame. */
void stack_map_describe(struct text *out, struct attribute table);

/* checker.c */
bool checker_is_assignable(struct checker *c, vtype from, vtype to, bool for_protected);
/* Pops a slot that must suit `expected`; TYPE_TOP takes anything. checker_popped then tells what it was. */
bool checker_pop(struct checker *c, vtype expected);
/* These take one slot or two, as the type needs. */
bool checker_pop_value(struct checker *c, vtype expected);
bool checker_push_value(struct checker *c, vtype type);
bool checker_check_handlers(struct checker *c, bool this_uninitialised);

static inline struct typed checker_popped(const struct checker *c)
{
    return (struct typed){FROM_STACK, c->frame.stack_size, c->frame.stack[c->frame.stack_size]};
}

static inline struct typed typed_by_rule(vtype type)
{
    return (struct typed){FROM_RULE, 0, type};
}

/* checker_constants.c: the instructions that name a constant. */
bool checker_check_constant_user(struct checker *c, struct decoded_bytecode instruction);
