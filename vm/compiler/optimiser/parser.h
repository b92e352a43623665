/* What the parts of the parser share. It runs through one scope's instructions with a node in each slot. */
#pragma once

#include "vm/compiler/optimiser/outline.h"
#include "vm/compiler/optimiser/passes.h"

/* An unfinished block that is to go on at a place which others may reach too. */
struct way_in {
    struct ir_block *block;
    int32_t anchor;
    struct ir_node **slots;
    struct way_in *next;
};

struct parser {
    struct ir_graph *graph;
    const struct scope *scope;
    struct ir_state *caller_state;
    struct outline outline;
    struct way_in **returns; /* of an inlined method; each has one slot, the result */

    struct ir_block *block; /* NULL where control does not come */
    int32_t anchor;         /* the ticks spent in the block are this less the `rest` of the instruction */
    struct ir_node **slots;
    struct instruction *at;
    const struct site *site;
    struct ir_state *state; /* before the instruction, once it is needed */
};

/* A call on its way to becoming nodes. */
struct call_site {
    struct ir_node **arguments; /* by slot; NULL for the second of a long or a double */
    uint32_t count;
    char result_type;
    struct way_in *returns;
    bool has_called; /* really, so the budget is unknown */
};

/* parser.c */
/* Parses from the outline's first block, which control has reached with the parser's block and slots. */
void parse_scope(struct parser *parser);
void parser_go_to(struct parser *parser, struct instruction *at);
struct ir_state *parser_state(struct parser *parser);
/* Empties the slots from `end` on, and those whose references are no roots. */
void parser_keep_roots(struct parser *parser, uint32_t end);
struct ir_node *parser_use(struct parser *parser, uint32_t number);
/* For a root that lives as long as that class. */
struct ir_node *parser_cell(struct parser *parser, const struct class *owner, const jref *cell);
void parser_define(struct parser *parser, uint32_t number, struct ir_node *value);
/* Adds the node, with a state if it has a `cause`, unless it folds. Returns what stands for it. */
struct ir_node *parser_add(struct parser *parser, const struct ir_node *model, struct ir_node *const *inputs);
#define ADD(parser, inputs, ...) parser_add(parser, &(struct ir_node){__VA_ARGS__}, inputs)
void parser_check(struct parser *parser, struct ir_node *left, enum condition condition, struct ir_node *right,
                  enum exit_cause cause);
void parser_check_not_null(struct parser *parser, struct ir_node *object);
/* Ends the block with a node that has no successor. */
void parser_end(struct parser *parser, const struct ir_node *model, struct ir_node *const *inputs);
/* Ends the block, and returns its two successors. */
struct ir_block **parser_branch(struct parser *parser, struct ir_node *branch, float probability);
/* Adds the parser's block to a list, with a copy of so many slots. */
void parser_leave(struct parser *parser, struct way_in **list, struct ir_node *const *slots, uint32_t count);
/* Goes on where the ways meet, which is `rest` ticks from the end. Returns their slots, or NULL if there is no way. */
struct ir_node **parser_join(struct parser *parser, struct way_in *ways, uint32_t count, int32_t rest);
/* Whether an exit at this instruction has left the mark. */
bool parser_is_marked(const struct parser *parser, unsigned mark);
bool parser_may_not_trust_samples(const struct parser *parser);
/* Whether the ways had better not meet before the present instruction, but each get a copy of it: it is a branch or a
 * return whose operand, which they have in that slot, is a constant on some. */
bool parser_should_split(const struct parser *parser, const struct way_in *ways, uint32_t slot);
void parse_instruction(struct parser *parser);

/* operations.c: all but control and calls. */
void parse_operation(struct parser *parser);
/* With a sample if the holder has one of that class. */
struct ir_node *parse_field_load(struct parser *parser, struct ir_node *holder, const struct class *class,
                                 const struct ir_node *model);
/* Whether it is sure to be 0 or 1. */
bool parser_is_bit(const struct ir_node *value);
/* `length` is NULL for all but arrays. */
struct ir_node *parse_allocation(struct parser *parser, struct class *class, struct ir_node *length);
void parse_monitor(struct parser *parser, enum stub stub, struct ir_node *operand);

/* calls.c */
void parse_call(struct parser *parser);
void parse_return(struct parser *parser);

/* natives.c */
/* Makes nodes that do what a native method does, if it can. `*result` is NULL if there is none. */
bool parse_native(struct parser *parser, const struct method *callee, const struct call_site *call,
                  struct ir_node **result);
/* Calls C with the slots, and no frame. `model` has the function, and a cause if that is a native_attempt. */
struct ir_node *parse_leaf(struct parser *parser, struct ir_node model, struct ir_node *const *slots, uint32_t count);
