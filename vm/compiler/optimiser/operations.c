/* Parses arithmetic, accesses, allocation, type tests and locking. */
#include "vm/compiler/optimiser/parser.h"

#include "vm/classes/layout.h"
#include "vm/classes/loader.h"
#include "vm/classfile/bytecode.h"
#include "vm/classlib/fields.h"
#include "vm/compiler/fixed_fields.h"
#include "vm/compiler/profile.h"
#include "vm/gc/heap.h"
#include "vm/interp/arithmetic.h"

#include <math.h>
#include <string.h>

static union value float_remainder(union value *args)
{
    return float_value(fmodf(args[0].f, args[1].f));
}

static union value double_remainder(union value *args)
{
    return double_value(java_drem(args[0].d, args[1].d));
}

static union value read_referent(union value *args)
{
    return ref_value(heap_read_referent(args[0].ref));
}

static struct ir_node *integer_arithmetic(struct parser *parser, const struct op_properties *op, struct ir_node *left)
{
    int64_t constant = parser->at->x;
    struct ir_node *right = op->with_constant
                                ? ir_constant(parser->graph, op->type == 'J' ? (uint64_t)constant : (uint32_t)constant)
                                : parser_use(parser, parser->at->c);
    if (op->arithmetic == ARITHMETIC_div || op->arithmetic == ARITHMETIC_rem)
        ADD(parser, IR_INPUTS(right, ir_constant(parser->graph, 0)), .kind = IR_check, .type = op->type,
            .operation = IF_NOT_EQUAL, .cause = EXIT_PLAIN);
    return ADD(parser, IR_INPUTS(left, right), .kind = IR_integer, .value = PRIMITIVE, .type = op->type,
               .operation = op->arithmetic);
}

static struct ir_node *arithmetic(struct parser *parser, const struct op_properties *op)
{
    struct ir_node *left = parser_use(parser, parser->at->b);
    if (op->kind == KIND_INTEGER)
        return integer_arithmetic(parser, op, left);
    if (op->kind == KIND_NEGATION || op->kind == KIND_CONVERSION)
        return ADD(parser, IR_INPUTS(left), .kind = op->kind == KIND_NEGATION ? IR_negate : IR_convert,
                   .value = PRIMITIVE, .type = op->type, .operation = (uint8_t)op->converts_to);
    struct ir_node *const *both = IR_INPUTS(left, parser_use(parser, parser->at->c));
    if (op->kind == KIND_COMPARISON)
        return ADD(parser, both, .kind = IR_compare, .value = PRIMITIVE, .type = op->type,
                   .operation = op->nan_is_greater);
    if (op->arithmetic == ARITHMETIC_rem)
        return parse_leaf(
            parser,
            (struct ir_node){.value = PRIMITIVE, .pointer = op->type == 'D' ? double_remainder : float_remainder}, both,
            2);
    return ADD(parser, both, .kind = IR_floating, .value = PRIMITIVE, .type = op->type, .operation = op->arithmetic);
}

static struct ir_node *use_object(struct parser *parser, uint32_t number)
{
    struct ir_node *object = parser_use(parser, number);
    parser_check_not_null(parser, object);
    return object;
}

static const struct field *field_of(const struct parser *parser)
{
    const struct method *method = parser->scope->method;
    return method->holder->resolved[read_u2(method->info->code + parser->site->offset + 1)].field;
}

/* calls.c reads the fields of method handles by their offsets alone. */
static uint8_t alias_of_field(const struct field *field)
{
    static const char handles[] = "java/lang/invoke/";
    if (strncmp(field->holder->name->text, handles, strlen(handles)) == 0)
        return ALIAS_HANDLES;
    return ALIAS_FIELDS + narrow_pointer(field) / sizeof *field % (ALIAS_COUNT - ALIAS_FIELDS);
}

static uint8_t alias_of_elements(char type)
{
    return type == 'L' ? ALIAS_FIELDS - 1 : ALIAS_ELEMENTS + layout_type_shift(type);
}

static struct ir_node *holder_of(struct parser *parser, const struct op_properties *op)
{
    return op->location == IN_static
               ? parser_cell(parser, parser->scope->method->holder, wide_pointer((uint32_t)parser->at->y))
               : use_object(parser, parser->at->b);
}

struct ir_node *parse_field_load(struct parser *parser, struct ir_node *holder, const struct class *class,
                                 const struct ir_node *model)
{
    struct ir_node *load = parser_add(parser, model, IR_INPUTS(holder));
    if (load->type == 'L' && holder->sample &&
        (!class || class_is_subtype(class_of(holder->sample), (struct class *)class)))
        load->sample = object_peek_ref(holder->sample, (uint32_t)load->number);
    return load;
}

/* The final fields of a handle do not change, but for the form, which the library replaces by Unsafe. */
static bool is_fixed_in_handle(const struct field *field, const struct ir_node *holder)
{
    if ((field->access & (ACC_FINAL | ACC_STATIC)) != ACC_FINAL || !ir_is_fixed(holder) ||
        !class_is_subtype(class_of(holder->sample), field->holder))
        return false;
    const struct class *class = field->holder;
    while (class->depth > 1)
        class = class->super;
    if (class->loader != loader_boot())
        return false;
    return class->name == SYMBOL("java/lang/invoke/MethodHandle") ? field->offset != LIBRARY_FIELD(handle_form)
                                                                  : class->name == SYMBOL("java/lang/invoke/VarHandle");
}

static struct ir_node *read_field(struct parser *parser, const struct op_properties *op)
{
    const struct field *field = field_of(parser);
    struct ir_node *holder = holder_of(parser, op);
    bool is_fixed = fixed_fields_include(field) || is_fixed_in_handle(field, holder);
    if (is_fixed && op->type != 'L')
        return ir_constant(parser->graph, object_peek(holder->sample, field->offset, op->type).bits);
    struct ir_node *load = parse_field_load(parser, holder, op->location == IN_static ? NULL : field->holder,
                                            &(struct ir_node){.kind = IR_load,
                                                              .value = op->type == 'L' ? REFERENCE : PRIMITIVE,
                                                              .type = op->type,
                                                              .alias = is_fixed ? ALIAS_FIXED : alias_of_field(field),
                                                              .number = field->offset});
    if (is_fixed && !load->sample)
        return ir_constant(parser->graph, 0);
    if (is_fixed)
        ir_learn(parser->graph, load, (struct ir_fact){.class = class_of(load->sample), .is_exact = true});
    return load;
}

/* Makes the checks, and completes `access` with the place. Returns the index, or NULL if that is part of the offset. */
static struct ir_node *locate_element(struct parser *parser, struct ir_node *array, struct ir_node *access)
{
    struct ir_node *index = parser_use(parser, parser->at->c);
    ADD(parser, IR_INPUTS(array, index), .kind = IR_check_bounds, .cause = EXIT_PLAIN);
    access->alias = alias_of_elements(access->type);
    access->number = ARRAY_HEADER_BYTES;
    if (index->kind != IR_constant || (uint64_t)index->number > UINT16_MAX)
        return index;
    access->number += index->number << layout_type_shift(access->type);
    return NULL;
}

static struct ir_node *read_element(struct parser *parser, const struct op_properties *op)
{
    struct ir_node *array = use_object(parser, parser->at->b);
    struct ir_node model = {.kind = IR_load, .value = op->type == 'L' ? REFERENCE : PRIMITIVE, .type = op->type};
    struct ir_node *index = locate_element(parser, array, &model);
    struct ir_node *load = parser_add(parser, &model, IR_INPUTS(array, index));
    if (!index && op->type == 'L' && array->sample && class_of(array->sample)->kind == CLASS_REFERENCE_ARRAY &&
        parser->slots[parser->at->c]->number < array_length(array->sample))
        load->sample = object_peek_ref(array->sample, (uint32_t)load->number);
    return load;
}

static bool is_bit(const struct ir_node *value, uint32_t depth)
{
    if (value->kind != IR_phi || value->block->loop || depth == 0)
        return value->kind == IR_is_instance || ir_is_constant(value, 0) || ir_is_constant(value, 1);
    for (uint32_t i = 0; i < value->input_count; i++)
        if (!is_bit(value->inputs[i], depth - 1))
            return false;
    return true;
}

bool parser_is_bit(const struct ir_node *value)
{
    return is_bit(value, 2);
}

static struct ir_node *lowest_bit(struct parser *parser, struct ir_node *value)
{
    return parser_is_bit(value) ? value
                                : ADD(parser, IR_INPUTS(value, ir_constant(parser->graph, 1)), .kind = IR_integer,
                                      .value = PRIMITIVE, .type = 'I', .operation = ARITHMETIC_and);
}

/* bastore serves boolean arrays too, but one instruction hardly ever meets both kinds. */
static struct ir_node *narrow_byte(struct parser *parser, struct ir_node *array, struct ir_node *value)
{
    if (parser_is_bit(value))
        return value;
    struct ir_fact known = ir_known(array, parser->block);
    bool is_boolean =
        known.is_exact ? known.class == class_primitive_array('Z') : parser_is_marked(parser, MARK_WRONG_GUESS);
    struct class *class = class_primitive_array(is_boolean ? 'Z' : 'B');
    ADD(parser, IR_INPUTS(array), .kind = IR_check_class, .pointer = class,
        .cause = is_boolean ? EXIT_PLAIN : EXIT_WRONG_GUESS);
    ir_learn(parser->graph, array, (struct ir_fact){.block = parser->block, .class = class});
    return is_boolean ? lowest_bit(parser, value) : value;
}

static void write_place(struct parser *parser, const struct op_properties *op)
{
    struct ir_node *holder = holder_of(parser, op), *value = parser_use(parser, parser->at->a), *index = NULL;
    struct ir_node model = {.kind = IR_store, .type = op->type};
    if (op->location == IN_element) {
        index = locate_element(parser, holder, &model);
        if (op->type == 'L')
            ADD(parser, IR_INPUTS(holder, value), .kind = IR_check_store, .cause = EXIT_PLAIN);
        else if (op->type == 'B')
            value = narrow_byte(parser, holder, value);
    } else {
        model.alias = alias_of_field(field_of(parser));
        model.number = (uint32_t)parser->at->x;
        value = op->type == 'Z' ? lowest_bit(parser, value) : value;
    }
    parser_add(parser, &model, index ? IR_INPUTS(holder, index, value) : IR_INPUTS(holder, value));
}

static struct ir_node *read_place(struct parser *parser, const struct op_properties *op)
{
    switch (parser->site->op) {
    case OP_load_cell:
        return parser_cell(parser, parser->scope->method->holder, wide_pointer((uint32_t)parser->at->x));
    case OP_array_length:
        return ADD(parser, IR_INPUTS(use_object(parser, parser->at->b)), .kind = IR_length, .value = PRIMITIVE);
    case OP_get_referent:
        return parse_leaf(parser, (struct ir_node){.value = REFERENCE, .pointer = read_referent},
                          IR_INPUTS(use_object(parser, parser->at->b)), 1);
    default:
        return op->location == IN_element ? read_element(parser, op) : read_field(parser, op);
    }
}

struct ir_node *parse_allocation(struct parser *parser, struct class *class, struct ir_node *length)
{
    if (length)
        parser_check(parser, length, IF_NOT_LESS, ir_constant(parser->graph, 0), EXIT_PLAIN);
    struct ir_node *object =
        ADD(parser, IR_INPUTS(length), .kind = IR_allocate, .value = REFERENCE, .pointer = class, .cause = EXIT_PLAIN);
    ir_learn(parser->graph, object, (struct ir_fact){.class = class, .is_exact = true});
    return object;
}

static void check_for_finalizer(struct parser *parser, struct ir_node *object)
{
    struct ir_fact known = ir_known(object, parser->block);
    if (known.is_exact && !known.class->has_finalizer)
        return;
    struct ir_node *class = ADD(parser, IR_INPUTS(object), .kind = IR_class_of, .value = PRIMITIVE);
    parser_check(parser,
                 ADD(parser, IR_INPUTS(class), .kind = IR_metadata, .value = PRIMITIVE, .type = 'B',
                     .number = offsetof(struct class, has_finalizer)),
                 IF_EQUAL, ir_constant(parser->graph, false), EXIT_PLAIN);
}

static void test_type(struct parser *parser)
{
    enum op op = parser->site->op;
    struct ir_node *object = parser_use(parser, op == OP_register_finalizer ? 0 : parser->at->b);
    struct class *class = wide_pointer((uint32_t)parser->at->x);
    bool may_be_null = ir_known(object, parser->block).may_be_null;
    if (op == OP_register_finalizer) {
        check_for_finalizer(parser, object);
    } else if (op == OP_unresolved_type_test) {
        parser_check(parser, object, IF_EQUAL, ir_constant(parser->graph, 0), EXIT_NOT_YET_RUN);
        parser_define(parser, parser->at->a, ir_constant(parser->graph, false));
    } else if (op == OP_instance_of) {
        parser_define(parser, parser->at->a,
                      ADD(parser, IR_INPUTS(object), .kind = IR_is_instance, .value = PRIMITIVE,
                          .operation = may_be_null, .pointer = class));
    } else if (ADD(parser, IR_INPUTS(object), .kind = IR_check_cast, .operation = may_be_null, .pointer = class,
                   .cause = EXIT_PLAIN)) {
        ir_learn(parser->graph, object, (struct ir_fact){.block = parser->block, .class = class, .may_be_null = true});
    }
}

void parse_monitor(struct parser *parser, enum stub stub, struct ir_node *operand)
{
    ADD(parser, IR_INPUTS(operand), .kind = IR_monitor, .operation = stub, .cause = EXIT_PLAIN);
}

static void lock_or_unlock(struct parser *parser)
{
    const struct method *method = parser->scope->method;
    enum op op = parser->site->op;
    struct ir_node *object = op != OP_lock_method ? use_object(parser, parser->at->b)
                             : method->access & ACC_STATIC
                                 ? parser_cell(parser, parser->scope->method->holder, &method->holder->mirror)
                                 : use_object(parser, 0);
    parse_monitor(parser, op == OP_monitor_exit ? STUB_UNLOCK : STUB_LOCK, object);
}

void parse_operation(struct parser *parser)
{
    const struct op_properties *op = &op_properties[parser->site->op];
    const struct instruction *at = parser->at;
    switch (op->kind) {
    case KIND_MOVE:
        parser_define(parser, at->a, parser->slots[at->b]);
        break;
    case KIND_CONSTANT:
        parser_define(parser, at->a, ir_constant(parser->graph, at->wide));
        break;
    case KIND_READ:
    case KIND_FIXED_READ:
        parser_define(parser, at->a, read_place(parser, op));
        break;
    case KIND_WRITE:
        write_place(parser, op);
        break;
    case KIND_ALLOCATION:
        parser_define(parser, at->a,
                      parse_allocation(parser, wide_pointer((uint32_t)at->x),
                                       parser->site->op == OP_new_array ? parser_use(parser, at->b) : NULL));
        break;
    case KIND_TYPE_TEST:
        test_type(parser);
        break;
    case KIND_LOCKING:
        lock_or_unlock(parser);
        break;
    default:
        parser_define(parser, at->a, arithmetic(parser, op));
    }
}
