/* The passes, in the order in which optimiser.c runs them. Each may refuse the method, by the graph's `refusal`. */
#pragma once

#include "vm/compiler/optimiser/graph.h"

/* Instructions to nodes, with callees in their places and what has never run left out. */
void parse_method(struct ir_graph *graph);
/* Numbers the dominator tree, and says which blocks each loop has and what they change. */
void loops_find(struct ir_graph *graph);
/* Removes each value, load and check that an earlier one stands for. */
void numbering_run(struct ir_graph *graph);
/* Moves what does not change in a loop to its preheader. */
void hoisting_run(struct ir_graph *graph);
/* Replaces the bounds checks of a counted loop by checks of its first and last index. */
void ranges_run(struct ir_graph *graph);
/* Puts a loop that takes several elements at a time before each counted loop that allows it. */
void vectors_run(struct ir_graph *graph);
void dead_code_remove(struct ir_graph *graph);
/* Says by how much BUDGET is off at each node, and how many ticks each check of it must find. */
void ticks_assign(struct ir_graph *graph);
/* Gives each value its places, and describes the exits. */
void registers_allocate(struct ir_graph *graph);
/* Sets the addresses of the graph's version. */
void emission_run(struct ir_graph *graph);

/* Prints the graph on standard error. */
void dump_graph(const struct ir_graph *graph, const char *after_pass);

/* What the passes share. */

/* An earlier value that is equal to a node in `block`, or the node; for a check that always passes, NULL. */
struct ir_node *folding_apply(struct ir_graph *graph, struct ir_node *node, const struct ir_block *block);
/* 1 or 0 if a check's or a branch's condition is sure to hold or to fail, otherwise -1. */
int folding_decide(const struct ir_node *node, const struct ir_block *block);

/* Whether the value is the same in each round. */
static inline bool loop_is_invariant(const struct ir_loop *loop, const struct ir_node *value)
{
    return !ir_loop_has(loop, value->block);
}

bool loop_has_invariant_inputs(const struct ir_loop *loop, const struct ir_node *node);
/* A walk through a loop shows each node that stays there to the first. The second then says whether a test so far is
 * about the object that the value is or comes from, which may be what makes it safe to read. */
void loop_note_test(const struct ir_loop *loop, const struct ir_node *node);
bool loop_has_tested(const struct ir_loop *loop, struct ir_node *value);
/* In each whole round. A block that is ruled out may read what is not there, so nothing must leave it. */
bool loop_always_runs(const struct ir_loop *loop, const struct ir_block *block);
/* Puts a node at the end of the loop's preheader, from where a check then exits. */
void loop_precede(const struct ir_loop *loop, struct ir_node *node);
/* The same for a new node, unless it folds. Returns what stands for it. */
struct ir_node *loop_compute_before(struct ir_graph *graph, const struct ir_loop *loop, const struct ir_node *model,
                                    struct ir_node *const *inputs);
/* From an int to a long. */
struct ir_node *loop_widen_before(struct ir_graph *graph, const struct ir_loop *loop, struct ir_node *value);

/* A loop in which `index` changes by `stride` in each round, and is in `relation` to `limit` once past `guard`. */
struct counted_loop {
    struct ir_node *index, *limit, *guard;
    struct ir_block *body; /* that the guard leads to, if it is a branch */
    int32_t stride;
    enum condition relation;
};

bool loop_is_counted(const struct ir_loop *loop, struct counted_loop *counted);
/* Whether the value is the index plus a `distance` that does not change, which is NULL for none. */
bool loop_follows_index(const struct ir_loop *loop, const struct counted_loop *counted, const struct ir_node *value,
                        struct ir_node **distance);
