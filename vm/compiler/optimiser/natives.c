/* Parses calls of the native methods and shortcuts that need no frame. Those take no ticks, so nothing shows where they
 * ran. */
#include "vm/compiler/optimiser/parser.h"

#include "vm/classfile/descriptor.h"
#include "vm/compiler/intrinsics.h"
#include "vm/compiler/leaf.h"
#include "vm/compiler/optimiser/functions.h"
#include "vm/compiler/profile.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/stacks.h"
#include "vm/interp/shortcut.h"

#include <string.h>

extern const struct leaf_entry leaves_start[] __asm__("__start_leaf_table");
extern const struct leaf_entry leaves_end[] __asm__("__stop_leaf_table");

struct ir_node *parse_leaf(struct parser *parser, struct ir_node model, struct ir_node *const *slots, uint32_t count)
{
    model.kind = IR_leaf;
    model.arguments = ir_allocate(parser->graph, sizeof *model.arguments + count * sizeof *slots);
    model.arguments->count = count;
    memcpy(model.arguments->slots, slots, count * sizeof *slots);
    return parser_add(parser, &model, NULL);
}

static struct leaf_entry leaf_for(const struct method *callee)
{
    const struct shortcut *shortcut = shortcut_of(callee);
    if (shortcut)
        return (struct leaf_entry){.attempt = shortcut->attempt, .writes = shortcut->traits & SHORTCUT_WRITES};
    for (const struct leaf_entry *entry = leaves_start; entry < leaves_end; entry++)
        if (entry->native == callee->native)
            return *entry;
    return (struct leaf_entry){0};
}

static bool parse_as_leaf(struct parser *parser, const struct method *callee, const struct call_site *call,
                          struct ir_node **result)
{
    struct leaf_entry entry = leaf_for(callee);
    if (call->count > LEAF_ARGUMENT_SLOTS ||
        (entry.attempt ? parser_is_marked(parser, MARK_WRONG_GUESS) : !entry.native))
        return false;
    char type = *descriptor_return_type(callee->descriptor->text);
    struct ir_node *leaf =
        parse_leaf(parser,
                   (struct ir_node){.value = type == 'V'                     ? NO_RESULT
                                             : descriptor_is_reference(type) ? REFERENCE
                                                                             : PRIMITIVE,
                                    .pointer = entry.attempt ? (void *)entry.attempt : (void *)entry.native,
                                    .number = entry.writes ? (int64_t) ~(1UL << ALIAS_FIXED) : 0,
                                    .cause = entry.attempt ? EXIT_TO_NATIVE : EXIT_NEVER},
                   call->arguments, call->count);
    *result = type == 'V' ? NULL : leaf;
    return true;
}

static struct ir_node *mirror_of_class(struct parser *parser, struct ir_node *object)
{
    struct ir_node *class = ADD(parser, IR_INPUTS(object), .kind = IR_class_of, .value = PRIMITIVE);
    if (class->kind == IR_constant)
        return parser_cell(parser, (struct class *)class->number, &((struct class *)class->number)->mirror);
    struct ir_node *mirror = ADD(parser, IR_INPUTS(class), .kind = IR_metadata, .value = REFERENCE, .type = 'I',
                                 .number = offsetof(struct class, mirror));
    ir_learn(parser->graph, mirror, (struct ir_fact){0});
    return mirror;
}

static struct ir_node *class_in_mirror(struct parser *parser, struct ir_node *mirror)
{
    return ADD(parser, IR_INPUTS(mirror), .kind = IR_load, .value = PRIMITIVE, .type = 'I', .alias = ALIAS_FIXED,
               .number = MIRROR_CLASS_OFFSET);
}

/* NULL if it is left to the native. */
static struct ir_node *is_instance(struct parser *parser, struct ir_node *mirror, struct ir_node *object)
{
    bool may_be_null = ir_known(object, parser->block).may_be_null;
    if (ir_is_fixed(mirror) && class_of(mirror->sample)->kind == CLASS_MIRROR)
        return ADD(parser, IR_INPUTS(object), .kind = IR_is_instance, .value = PRIMITIVE, .operation = may_be_null,
                   .pointer = mirror_class(mirror->sample));
    if (may_be_null)
        return NULL;
    struct ir_node *wanted = class_in_mirror(parser, mirror);
    struct ir_node *class = ADD(parser, IR_INPUTS(object), .kind = IR_class_of, .value = PRIMITIVE);
    return ADD(parser, IR_INPUTS(class, wanted), .kind = IR_look_up, .value = PRIMITIVE);
}

static struct ir_node *access_unsafely(struct parser *parser, const struct intrinsic *intrinsic,
                                       struct ir_node *const *arguments)
{
    char type = intrinsic->type;
    struct ir_node *base = arguments[UNSAFE_BASE];
    struct ir_node *place =
        ADD(parser, IR_INPUTS(base, arguments[UNSAFE_OFFSET]), .kind = IR_unsafe_place, .value = PRIMITIVE,
            .type = type, .operation = intrinsic->kind != INTRINSIC_GET, .cause = EXIT_TO_NATIVE);
    if (intrinsic->kind == INTRINSIC_GET)
        return ADD(parser, IR_INPUTS(place), .kind = IR_unsafe_load, .value = type == 'L' ? REFERENCE : PRIMITIVE,
                   .type = type);
    if (intrinsic->kind == INTRINSIC_SWAP)
        return ADD(parser,
                   IR_INPUTS(place, base, arguments[UNSAFE_VALUE], arguments[UNSAFE_VALUE + (type == 'J' ? 2 : 1)]),
                   .kind = IR_unsafe_swap, .value = PRIMITIVE, .type = type);
    ADD(parser, IR_INPUTS(place, base, arguments[UNSAFE_VALUE]), .kind = IR_unsafe_store, .type = type);
    return NULL;
}

/* A lambda that captures is made so, by a method handle that knows its class. NULL if there is no such guess. */
static struct ir_node *allocate_instance(struct parser *parser, struct ir_node *mirror)
{
    struct class *class =
        mirror->sample && class_of(mirror->sample)->kind == CLASS_MIRROR ? mirror_class(mirror->sample) : NULL;
    if (!class || class->kind != CLASS_INSTANCE || class->state != CLASS_INITIALISED ||
        class->access & (ACC_ABSTRACT | ACC_INTERFACE) || parser_may_not_trust_samples(parser))
        return NULL;
    parser_check_not_null(parser, mirror);
    parser_check(parser, class_in_mirror(parser, mirror), IF_EQUAL, ir_constant(parser->graph, narrow_pointer(class)),
                 EXIT_OTHER_SAMPLE);
    return parse_allocation(parser, class, NULL);
}

/* NULL unless the caller is compiled along with the method that asks. */
static struct ir_node *caller_of_scope(struct parser *parser)
{
    const struct scope *scope = parser->scope->method->marks & MARK_CALLER_SENSITIVE ? parser->scope->caller : NULL;
    while (scope && stack_is_plumbing(scope->method))
        scope = scope->caller;
    return scope ? parser_cell(parser, scope->method->holder, &scope->method->holder->mirror) : NULL;
}

static bool is_library_method(const struct method *method, const struct symbol *class_name, const struct symbol *name)
{
    return method->name == name && method->holder->name == class_name && method->holder->loader == loader_boot();
}

bool parse_native(struct parser *parser, const struct method *callee, const struct call_site *call,
                  struct ir_node **result)
{
    if ((!callee->native && !shortcut_of(callee)) || callee->access & ACC_SYNCHRONIZED || callee->successor)
        return false;
    const struct intrinsic *intrinsic = intrinsic_for(callee);
    struct ir_node *const *arguments = call->arguments;
    if (is_library_method(callee, SYMBOL("jdk/internal/misc/Unsafe"), SYMBOL("allocateInstance")))
        return (*result = allocate_instance(parser, arguments[1]));
    if (is_library_method(callee, SYMBOL("jdk/internal/reflect/Reflection"), SYMBOL("getCallerClass")))
        return (*result = caller_of_scope(parser));
    if ((*result = functions_parse(parser, callee, arguments)))
        return true;
    switch (intrinsic ? intrinsic->kind : INTRINSIC_REFERENT) {
    case INTRINSIC_NOTHING:
        return true;
    case INTRINSIC_SAME_BITS:
        *result = arguments[0];
        return true;
    case INTRINSIC_CLASS:
        *result = mirror_of_class(parser, arguments[0]);
        return true;
    case INTRINSIC_THREAD:
        *result = ADD(parser, NULL, .kind = IR_running_thread, .value = REFERENCE);
        return true;
    case INTRINSIC_IS_INSTANCE:
        *result = is_instance(parser, arguments[0], arguments[1]);
        return *result || parse_as_leaf(parser, callee, call, result);
    case INTRINSIC_GET:
    case INTRINSIC_PUT:
    case INTRINSIC_SWAP:
        if (parser_is_marked(parser, MARK_WRONG_GUESS))
            return false;
        *result = access_unsafely(parser, intrinsic, arguments);
        return true;
    default:
        return parse_as_leaf(parser, callee, call, result);
    }
}
