/* Prints a graph: a line for each block, and one for each node with its inputs, its state and its registers. */
#include "vm/compiler/optimiser/passes.h"

#include "vm/compiler/profile.h"
#include "vm/observer.h"

static void describe_value(struct text *text, const struct ir_node *value)
{
    if (!value)
        text_printf(text, " _");
    else if (value->block)
        text_printf(text, " v%u", value->id);
    else
        text_printf(text, value->kind == IR_cell ? " [%#lx]" : " %ld", value->number);
}

static void describe_location(struct text *text, uint32_t location)
{
    if (location < FIRST_SLOT)
        text_printf(text, "%s%u", location < FIRST_VECTOR ? "r" : "x", location % REGISTER_COUNT);
    else
        text_printf(text, location == NOWHERE ? "new" : "s%u", location - FIRST_SLOT);
}

static void describe_operation(struct text *text, const struct ir_node *node)
{
#define KIND_NAME(name, traits) #name,
#define ARITHMETIC_NAME(name, unused) #name,
    static const char *const kinds[] = {IR_KINDS(KIND_NAME)}, *const operations[] = {
                                                                  INTEGER_ARITHMETIC(ARITHMETIC_NAME, )};
    static const char *const conditions[] = {
        [IF_BELOW] = "below", [IF_NOT_BELOW] = "not_below", [IF_EQUAL] = "==", [IF_NOT_EQUAL] = "!=",
        [IF_ABOVE] = "above", [IF_NOT_ABOVE] = "not_above", [IF_LESS] = "<",   [IF_NOT_LESS] = ">=",
        [IF_GREATER] = ">",   [IF_NOT_GREATER] = "<="};
    text_printf(text, "%s",
                node->kind == IR_integer || node->kind == IR_floating ? operations[node->operation]
                                                                      : kinds[node->kind]);
    if (node->type)
        text_printf(text, ".%c", node->type);
    if (node->kind == IR_check || node->kind == IR_branch)
        text_printf(text, " %s", conditions[node->operation]);
    if (node->number)
        text_printf(text, " #%ld", node->number);
    if (node->kind == IR_allocate || node->kind == IR_check_class || node->kind == IR_check_cast ||
        node->kind == IR_is_instance)
        text_printf(text, " %s", ((const struct class *)node->pointer)->name->text);
    if (node->kind == IR_call && node->inputs[0]->kind == IR_constant)
        text_printf(text, " %s", ((const struct method *)node->inputs[0]->number)->name->text);
}

static void describe_node(struct text *text, const struct ir_node *node)
{
    for (const struct ir_move *move = node->moves; move; move = move->next) {
        text_printf(text, "        ");
        describe_location(text, move->to);
        text_printf(text, " <- ");
        describe_location(text, move->from);
        describe_value(text, move->value);
        text_printf(text, "\n");
    }
    text_printf(text, node->value == NO_RESULT ? "    " : "    v%u = ", node->id);
    describe_operation(text, node);
    for (uint32_t i = 0; i < node->input_count; i++)
        describe_value(text, node->inputs[i]);
    if (node->result != NOWHERE) {
        text_printf(text, " in ");
        describe_location(text, node->result);
    }
    for (uint32_t i = 0; node == node->block->last && i < node->block->successor_count; i++)
        text_printf(text, " b%u", node->block->successors[i]->id);
    if (node->state) {
        const struct method *method = node->state->scope->method;
        text_printf(text, "  ; %s@%u:", method->name->text,
                    translation_site(method->translation, node->state->at)->offset);
        for (uint32_t i = 0; i < node->state->count; i++)
            describe_value(text, node->state->slots[i]);
    }
    text_printf(text, "\n");
}

void dump_graph(const struct ir_graph *graph, const char *after_pass)
{
    const struct method *method = graph->version->method;
    observe_log(2, "%s.%s from instruction %u, after %s\n", method->holder->name->text, method->name->text,
                graph->version->start, after_pass);
    EACH_BLOCK (block, graph) {
        LOCAL_TEXT(text);
        text_printf(&text, "  b%u: frequency %.3g, %d ticks%s\n", block->id, (double)block->frequency, block->ticks,
                    ir_is_header(block) ? ", a loop's header" : "");
        EACH_NODE (node, block)
            describe_node(&text, node);
        observe_log(2, "%s", text_chars(&text));
    }
}
