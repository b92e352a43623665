/* Parses calls and returns: finds the callees, and decides which to inline.
 *
 * A callee follows from what is known of the receiver, or is guessed behind a check: from the classes that the call has
 * met, or for a method handle from a sample. Nothing rests on which classes are loaded, so no loading undoes code. */
#include "vm/compiler/optimiser/parser.h"

#include "vm/classes/class_unit.h"
#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"
#include "vm/compiler/lookup.h"
#include "vm/compiler/profile.h"
#include "vm/compiler/space.h"
#include "vm/interp/shortcut.h"
#include "vm/linking/call_site.h"
#include "vm/linking/dispatch.h"

#include <string.h>

enum {
    DEEPEST_INLINING = 14,
    DEEPEST_WITH_HANDLES = 30,
    NODES_FOR_ANY_INLINING = 2500,
    NODES_FOR_TINY_INLINING = 5000,
    TINY = 10,
    SMALL = 35,
    LARGE = 160,
    LARGE_CODE_BYTES = 3000,
};

#define RARE 0.002F
#define WARM 0.04F
#define HOT 0.25F
#define WORTH_A_TEST 0.2F /* the share of a call's receivers */

static void invoke(struct parser *parser, struct call_site *call, struct method *callee);

static const struct call *call_of(const struct parser *parser)
{
    return (const struct call *)parser->at;
}

static uint32_t callee_base(const struct parser *parser)
{
    return parser->scope->base + call_of(parser)->frame_slots;
}

static uint32_t kept_in_call(const struct parser *parser)
{
    return parser->site->kept < parser->site->live ? parser->site->kept : parser->site->live;
}

/* The caller's frame while the callee runs. The parser keeps its slots, for the call's other ways. */
static struct ir_state *state_in_call(struct parser *parser)
{
    struct parser caller = *parser;
    uint32_t count = parser->scope->method->translation->registers;
    caller.slots = memcpy(IR_NEW(parser->graph, struct ir_node *, count), parser->slots, count * sizeof *parser->slots);
    parser_keep_roots(&caller, kept_in_call(parser));
    return parser_state(&caller);
}

static void return_with(struct parser *parser, struct call_site *call, struct ir_node *result)
{
    parser_leave(parser, &call->returns, &result, 1);
}

static void call_really(struct parser *parser, struct call_site *call, struct ir_node *target)
{
    struct ir_state *arguments = ir_allocate(parser->graph, sizeof *arguments + call->count * sizeof *arguments->slots);
    arguments->count = call->count;
    memcpy(arguments->slots, call->arguments, call->count * sizeof *arguments->slots);
    struct ir_node *node = ADD(parser, IR_INPUTS(target), .kind = IR_call, .arguments = arguments,
                               .state = state_in_call(parser), .number = callee_base(parser),
                               .value = call->result_type == 'V'                     ? NO_RESULT
                                        : descriptor_is_reference(call->result_type) ? REFERENCE
                                                                                     : PRIMITIVE);
    node->spent = parser->anchor - call_of(parser)->rest;
    if (callee_base(parser) + call->count > parser->graph->frame_slots)
        parser->graph->frame_slots = callee_base(parser) + call->count;
    call->has_called = true;
    return_with(parser, call, node->value == NO_RESULT ? NULL : node);
}

/* In instructions; 0 if no callee is to be inlined here. */
static uint32_t largest_to_inline(const struct parser *parser, const struct method *callee)
{
    uint32_t recursions = 0, depth = 0;
    for (const struct scope *scope = parser->scope; scope; scope = scope->caller) {
        recursions += scope->method == callee;
        depth += !(scope->method->marks & MARK_HIDDEN);
    }
    float frequency = parser->block->frequency;
    uint32_t nodes = parser->graph->node_count;
    if (!callee->translation || shortcut_of(callee) || callee->successor || callee->holder->unit->is_unloaded ||
        recursions > 1 || depth > DEEPEST_INLINING || parser->scope->depth == DEEPEST_WITH_HANDLES ||
        nodes > NODES_FOR_TINY_INLINING || frequency < RARE ||
        callee_base(parser) + callee->translation->frame_slots > EXIT_MOST_SLOTS)
        return 0;
    if (frequency < WARM || nodes > NODES_FOR_ANY_INLINING)
        return TINY;
    if (callee->marks & MARK_LAMBDA_FORM)
        return LARGE;
    const struct version *own = profile_version(callee, 0);
    if (own && own->bytes > LARGE_CODE_BYTES)
        return TINY;
    return frequency < HOT || recursions ? SMALL : LARGE;
}

static bool try_inlining(struct parser *parser, struct call_site *call, struct method *callee)
{
    uint32_t most = largest_to_inline(parser, callee);
    if (!most)
        return false;
    struct outline outline = outline_make(parser->graph, callee, 0, most);
    if (outline.size > most || outline.is_irreducible || outline.needs_interpreter)
        return false;
    struct scope *scope = space_allocate(sizeof *scope);
    *scope = (struct scope){.method = callee,
                            .caller = parser->scope,
                            .call = call_of(parser),
                            .base = callee_base(parser),
                            .depth = (uint16_t)(parser->scope->depth + 1)};
    struct parser inner = {
        .graph = parser->graph,
        .scope = scope,
        .caller_state = state_in_call(parser),
        .outline = outline,
        .returns = &call->returns,
        .block = parser->block,
        .anchor = parser->anchor - call_of(parser)->rest + callee->tick_length,
        .slots = IR_NEW(parser->graph, struct ir_node *, callee->translation->registers + callee->argument_slots)};
    for (uint32_t i = 0; i < callee->argument_slots && i < call->count; i++)
        parser_define(&inner, i, call->arguments[i]);
    parse_scope(&inner);
    parser->block = NULL;
    return true;
}

static struct ir_node *load_of_handle(struct parser *parser, struct ir_node *holder, const char *class_name,
                                      uint32_t offset, char type)
{
    return parse_field_load(parser, holder, loader_find_loaded(loader_boot(), symbol_of(class_name)),
                            &(struct ir_node){.kind = IR_load,
                                              .value = type == 'L' ? REFERENCE : PRIMITIVE,
                                              .type = type,
                                              .alias = ALIAS_HANDLES,
                                              .number = offset});
}

/* As call_site_known_target. The primitive has no frame of its own, and takes no ticks. */
static void invoke_handle(struct parser *parser, struct call_site *call, const struct method *primitive)
{
    struct ir_node *member = call->arguments[primitive->argument_slots - 1];
    if (primitive->entry == instruction_stub(OP_invoke_basic)) {
        struct ir_node *form = load_of_handle(parser, call->arguments[0], "java/lang/invoke/MethodHandle",
                                              LIBRARY_FIELD(handle_form), 'L');
        member = load_of_handle(parser, form, "java/lang/invoke/LambdaForm", LIBRARY_FIELD(form_entry), 'L');
    } else if (primitive->name == SYMBOL("linkToSpecial")) {
        parser_check_not_null(parser, call->arguments[0]);
    }
    parser_check_not_null(parser, member);
    struct ir_node *target =
        load_of_handle(parser, member, "java/lang/invoke/MemberName", LIBRARY_FIELD(member_target), 'I');
    bool has_sample = member->sample && class_of(member->sample)->name == SYMBOL("java/lang/invoke/MemberName") &&
                      !(OBJECT_FIELD(int32_t, member->sample, LIBRARY_FIELD(member_flags)) & MEMBER_IS_FIELD);
    struct method *likely = has_sample ? call_site_member_method(member->sample) : NULL;
    if (!likely || parser_may_not_trust_samples(parser)) {
        call_really(parser, call, target);
        return;
    }
    parser_check(parser, target, IF_EQUAL, ir_constant(parser->graph, narrow_pointer(likely)), EXIT_OTHER_SAMPLE);
    invoke(parser, call, likely);
}

static void invoke(struct parser *parser, struct call_site *call, struct method *callee)
{
    struct ir_node *result = NULL;
    if (callee->entry == instruction_stub(OP_invoke_basic) || callee->entry == instruction_stub(OP_link_to_direct))
        invoke_handle(parser, call, callee);
    else if (parse_native(parser, callee, call, &result))
        return_with(parser, call, result);
    else if (!try_inlining(parser, call, callee))
        call_really(parser, call, ir_constant(parser->graph, narrow_pointer(callee)));
}

static bool is_virtual(const struct parser *parser)
{
    return op_properties[parser->site->op].dispatch == BY_virtual;
}

/* NULL if only the interpreter can find it. A class that is known may be one with which control never comes here. */
static struct method *select_for(const struct parser *parser, struct class *class)
{
    if (is_virtual(parser))
        return (uint32_t)parser->at->x < class->vtable_length ? class->vtable[parser->at->x] : NULL;
    const struct call_target *target = wide_pointer(call_of(parser)->link);
    return dispatch_known_selection(class, target->named, target->method);
}

static struct ir_node *class_of_receiver(struct parser *parser, const struct call_site *call)
{
    return ADD(parser, IR_INPUTS(call->arguments[0]), .kind = IR_class_of, .value = PRIMITIVE);
}

static void dispatch(struct parser *parser, struct call_site *call)
{
    struct ir_node *class = class_of_receiver(parser, call), *target;
    if (is_virtual(parser)) {
        target = ADD(parser, IR_INPUTS(class), .kind = IR_metadata, .value = PRIMITIVE, .type = 'I',
                     .number = (int64_t)(offsetof(struct class, vtable) + (size_t)parser->at->x * sizeof(void *)));
    } else {
        struct ir_node *selector =
            ir_constant(parser->graph, lookup_call_selector(wide_pointer(call_of(parser)->link)));
        target = ADD(parser, IR_INPUTS(class, selector), .kind = IR_look_up, .value = PRIMITIVE);
        parser_check(parser, target, IF_NOT_EQUAL, ir_constant(parser->graph, 0), EXIT_PLAIN);
    }
    call_really(parser, call, target);
}

static void invoke_for_class(struct parser *parser, struct call_site *call, struct class *class)
{
    ir_learn(parser->graph, call->arguments[0],
             (struct ir_fact){.block = parser->block, .class = class, .is_exact = true});
    invoke(parser, call, select_for(parser, class));
}

static void invoke_expecting(struct parser *parser, struct call_site *call, struct class *class, enum exit_cause cause)
{
    ADD(parser, IR_INPUTS(call->arguments[0]), .kind = IR_check_class, .pointer = class, .cause = cause);
    invoke_for_class(parser, call, class);
}

/* Tests for the commonest classes in turn. The last of a complete list needs only a check. */
static void invoke_by_profile(struct parser *parser, struct call_site *call, const struct receivers *seen)
{
    float all = (float)seen->others;
    for (uint32_t i = 0; i < RECEIVER_ROWS; i++)
        all += (float)seen->rows[i].count;
    float left = all;
    for (uint32_t i = 0; i < RECEIVER_ROWS && seen->rows[i].count; i++) {
        struct class *class = wide_pointer(seen->rows[i].class);
        float count = (float)seen->rows[i].count;
        const struct method *callee = select_for(parser, class);
        if (callee && !seen->others && (i + 1 == RECEIVER_ROWS || !seen->rows[i + 1].count)) {
            invoke_expecting(parser, call, class, EXIT_OTHER_RECEIVER);
            return;
        }
        if (!callee || count < all * WORTH_A_TEST || parser->block->frequency < WARM)
            break;
        struct ir_node *branch =
            ir_make(parser->graph, &(struct ir_node){.kind = IR_branch, .type = 'I', .operation = IF_EQUAL},
                    IR_INPUTS(class_of_receiver(parser, call), ir_constant(parser->graph, narrow_pointer(class))));
        struct ir_block **successors = parser_branch(parser, branch, count / (left + 1));
        parser->block = successors[0];
        invoke_for_class(parser, call, class);
        parser->block = successors[1];
        left -= count;
    }
    dispatch(parser, call);
}

static void select_and_invoke(struct parser *parser, struct call_site *call)
{
    struct ir_node *receiver = call->arguments[0];
    struct ir_fact known = ir_known(receiver, parser->block);
    struct receivers seen = profile_receivers(parser->scope->method, parser->at);
    bool has_one_class = seen.rows[0].count && !seen.rows[1].count;
    struct method *sole =
        parser->site->targets_seen == 1 && is_virtual(parser) ? wide_pointer(call_of(parser)->link) : NULL;
    if (known.is_exact && select_for(parser, known.class)) {
        invoke(parser, call, select_for(parser, known.class));
    } else if (known.is_exact) {
        dispatch(parser, call);
    } else if (sole && !has_one_class && !parser_is_marked(parser, MARK_WRONG_GUESS)) {
        ADD(parser, IR_INPUTS(receiver), .kind = IR_check_method, .number = parser->at->x, .pointer = sole,
            .cause = EXIT_WRONG_GUESS);
        invoke(parser, call, sole);
    } else {
        invoke_by_profile(parser, call, &seen);
    }
}

static struct call_site gather_arguments(struct parser *parser)
{
    const struct method *method = parser->scope->method;
    const uint8_t *bytecode = method->info->code + parser->site->offset;
    const char *descriptor = constant_member_descriptor(method->holder->file, read_u2(bytecode + 1))->text;
    bool has_receiver = *bytecode != BC_invokestatic && *bytecode != BC_invokedynamic;
    struct call_site call = {.count = descriptor_parameter_slots(descriptor) + has_receiver,
                             .result_type = *descriptor_return_type(descriptor)};
    call.arguments = IR_NEW(parser->graph, struct ir_node *, call.count + 1);
    if (has_receiver) {
        call.arguments[0] = parser_use(parser, call_argument(parser->at, call.count, 0));
        parser_check_not_null(parser, call.arguments[0]);
    }
    uint32_t slot = has_receiver;
    for (const char *type = descriptor + 1; *type != ')'; slot += descriptor_slots(*type), type = descriptor_skip(type))
        call.arguments[slot] = parser_use(parser, call_argument(parser->at, call.count, slot));
    if (op_properties[parser->site->op].dispatch == BY_linked)
        call.arguments[call.count++] =
            parser_cell(parser, parser->scope->method->holder, wide_pointer(call_of(parser)->link));
    return call;
}

static void go_on_after(struct parser *parser, const struct call_site *call, const struct call *instruction,
                        struct way_in *ways)
{
    struct ir_node **result = parser_join(parser, ways, 1, instruction->rest);
    parser->state = NULL;
    if (!result)
        return;
    if (call->result_type != 'V') {
        if (*result && (*result)->kind == IR_phi && (*result)->block == parser->block && ways->next)
            (*result)->home = (uint16_t)(parser->scope->base + instruction->result);
        parser_define(parser, instruction->result, *result);
    }
    if (call->has_called)
        ADD(parser, NULL, .kind = IR_check_budget, .cause = EXIT_PLAIN);
}

void parse_call(struct parser *parser)
{
    struct call_site call = gather_arguments(parser);
    const struct call *instruction = call_of(parser);
    if (op_selects_callee(parser->site->op))
        select_and_invoke(parser, &call);
    else
        invoke(parser, &call, wide_pointer((uint32_t)parser->at->x));
    parser_keep_roots(parser, kept_in_call(parser));
    struct instruction *next = (struct instruction *)(instruction + 1);
    parser_go_to(parser, next);
    bool splits = call.result_type != 'V' && next->a == instruction->result &&
                  parser_should_split(parser, call.returns, 0) &&
                  !parser->outline.starting_at[next - parser->scope->method->translation->code];
    if (!splits) {
        go_on_after(parser, &call, instruction, call.returns);
        return;
    }
    for (const struct way_in *way = call.returns; way; way = way->next) {
        struct way_in alone = {way->block, way->anchor, way->slots, NULL};
        go_on_after(parser, &call, instruction, &alone);
        parse_instruction(parser);
    }
}

void parse_return(struct parser *parser)
{
    const struct method *method = parser->scope->method;
    const struct instruction *at = parser->at;
    if (parser->site->op == OP_return_unlocking)
        parse_monitor(parser, STUB_UNLOCK_FRAME, ir_constant(parser->graph, (method->access & ACC_SYNCHRONIZED) != 0));
    struct ir_node *result =
        *descriptor_return_type(method->descriptor->text) == 'V' ? NULL : parser_use(parser, at->a);
    if (result && at->y != -1 && !(at->y == 1 && parser_is_bit(result)))
        result = ADD(parser, IR_INPUTS(result, ir_constant(parser->graph, (uint32_t)at->y)), .kind = IR_integer,
                     .value = PRIMITIVE, .type = 'I', .operation = ARITHMETIC_and);
    if (parser->scope->caller) {
        parser->anchor -= at->x - parser->scope->call->rest;
        parser_leave(parser, parser->returns, &result, 1);
        return;
    }
    parser->anchor += (int32_t)parser->site->rest - at->x;
    parser_end(parser, &(struct ir_node){.kind = IR_return}, IR_INPUTS(result));
}
