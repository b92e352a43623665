/* The optimiser's form of a method: blocks of nodes in static single assignment.
 *
 * A value is the 64 bits that a slot of a frame would hold. A node that may exit has a *state*: the value of each slot
 * of each frame before its instruction. Invariants that every pass keeps:
 * - A real call stores its state in the frames, where a collection finds and moves references, and ends all else. So a
 *   value that is used after a call is a constant, a cell, or in that call's state.
 * - Blocks are listed with each after its dominator and its forward predecessors. No pass changes the edges.
 * - Only a jump leads to a block with several predecessors. A loop's first predecessor is its preheader.
 * - Ticks are counted from the start of each block, so no node moves to another without taking a state from there. */
#pragma once

#include "vm/compiler/exit.h"

enum ir_trait {
    IR_PURE = 0x1,         /* within one stretch between calls, equal inputs give an equal value */
    IR_CHECK = 0x2,        /* it does nothing but exit, and equal inputs always pass alike */
    IR_DEREFERENCES = 0x4, /* it reads through its inputs, and is safe only after their checks */
    IR_SCRATCH = 0x8,      /* it changes RCX and RDX as well as RAX, and writes its result early */
    IR_HELPED = 0x10,      /* it may call C, which changes the vector registers */
    IR_FLOATS = 0x20,      /* it is in no block, and is made anew wherever it is needed */
};

/* name, traits. The comments list the inputs; `number` and `pointer` are the node's own. */
#define IR_KINDS(X)                                                                                               \
    X(constant, IR_FLOATS)                                       /* number */                                     \
    X(cell, IR_FLOATS)                                           /* the root at number */                         \
    X(parameter, 0)                                              /* what its home holds on entry */               \
    X(phi, 0)                                                    /* one for each predecessor */                   \
    X(integer, IR_PURE)                                          /* left, right */                                \
    X(floating, IR_PURE)                                         /* left, right */                                \
    X(negate, IR_PURE)                                           /* value */                                      \
    X(convert, IR_PURE)                                          /* value; to the type in `operation` */          \
    X(compare, IR_PURE | IR_SCRATCH)                             /* left, right; `operation`: NaN is greater */   \
    X(function, IR_PURE)                                         /* its arguments; see functions.h */             \
    X(high_product, IR_PURE | IR_SCRATCH)                        /* left, right; `operation`: without signs */    \
    X(length, IR_PURE | IR_DEREFERENCES)                         /* array */                                      \
    X(class_of, IR_PURE | IR_DEREFERENCES)                       /* object */                                     \
    X(metadata, IR_PURE | IR_DEREFERENCES)                       /* class; what it has at the offset `number` */  \
    X(running_thread, IR_PURE)                                   /* */                                            \
    X(is_instance, IR_PURE | IR_DEREFERENCES)                    /* object; of the class in `pointer` */          \
    X(look_up, IR_PURE | IR_DEREFERENCES | IR_SCRATCH)           /* class, selector */                            \
    X(load, IR_DEREFERENCES)                                     /* holder, perhaps index; at offset `number` */  \
    X(store, 0)                                                  /* the same, and then the value */               \
    X(allocate, IR_SCRATCH)                                      /* perhaps length; the class in `pointer` */     \
    X(unsafe_place, IR_SCRATCH)                                  /* base, offset; `operation`: it is to write */  \
    X(unsafe_load, 0)                                            /* place */                                      \
    X(unsafe_store, 0)                                           /* place, base, value */                         \
    X(unsafe_swap, IR_SCRATCH)                                   /* place, base, expected, value */               \
    X(monitor, IR_SCRATCH)                                       /* operand; the stub in `operation` */           \
    X(leaf, IR_SCRATCH | IR_HELPED)                              /* has `arguments` for the C in `pointer` */     \
    X(call, 0)                                                   /* method; has `arguments` */                    \
    X(vector_loop, IR_SCRATCH | IR_HELPED)                       /* see vectors.h */                              \
    X(vector_total, 0)                                           /* of the vector loop before it */               \
    X(check, IR_CHECK)                                           /* left, right; `operation` must hold */         \
    X(check_bounds, IR_CHECK | IR_DEREFERENCES)                  /* array, index */                               \
    X(check_class, IR_CHECK | IR_DEREFERENCES)                   /* object; is of just the class in `pointer` */  \
    X(check_method, IR_CHECK | IR_DEREFERENCES)                  /* object; its vtable has `pointer` at number */ \
    X(check_cast, IR_CHECK | IR_DEREFERENCES)                    /* object */                                     \
    X(check_store, IR_CHECK | IR_DEREFERENCES | IR_SCRATCH)      /* array, value */                               \
    X(check_budget, 0)                                           /* more than `number` ticks are left */          \
    X(check_stack, 0)                                            /* */                                            \
    X(forced_exit, 0)                                            /* for tests */                                  \
    X(jump, 0) X(branch, 0) X(switch, 0) X(return, 0) X(exit, 0) /* one of these ends each block */

#define IR_ENUMERATOR(name, traits) IR_##name,
enum ir_kind { IR_KINDS(IR_ENUMERATOR) };
#undef IR_ENUMERATOR

enum ir_value { NO_RESULT, PRIMITIVE, REFERENCE };

/* Accesses of different alias classes never touch the same memory. Fields share the rest by a hash. */
enum { ALIAS_FIXED, ALIAS_HANDLES, ALIAS_ELEMENTS, ALIAS_FIELDS = ALIAS_ELEMENTS + 5, ALIAS_COUNT = 64 };

/* The registers of both kinds, and then the slots from the outermost frame up. */
enum { FIRST_VECTOR = REGISTER_COUNT, FIRST_SLOT = 2 * REGISTER_COUNT, NOWHERE = UINT16_MAX };
enum { IR_MOST_OPERANDS = 10, LEAF_ARGUMENT_SLOTS = 12, SPILL_SLOTS = 96 };

struct ir_state {
    const struct scope *scope;
    struct instruction *at;
    struct ir_state *caller;
    const struct unstored_list *described; /* by the last exit that had it */
    uint32_t count;
    struct ir_node *slots[]; /* NULL where one holds nothing */
};

/* That an object is not null, and perhaps of what class, wherever `block` dominates. */
struct ir_fact {
    const struct ir_block *block; /* or NULL for everywhere */
    struct class *class;
    bool is_exact, may_be_null;
    struct ir_fact *next;
};

struct ir_move {
    uint16_t to, from;
    const struct ir_node *value; /* to make, if it comes from NOWHERE */
    struct ir_move *next;
};

struct ir_node {
    enum ir_kind kind : 8;
    enum ir_value value : 8;
    char type;         /* a descriptor's letter, as in struct op_properties */
    uint8_t operation; /* an enum op_arithmetic or an enum condition */
    uint8_t alias;
    bool is_vector; /* its place is a vector register */
    bool is_needed;
    bool may_die; /* a cell of a class that can be unloaded before this code, so that only a guard makes it safe */
    enum exit_cause cause : 8;
    uint16_t input_count;
    uint16_t home; /* the slot in which it is likely to be wanted, or NOWHERE */
    uint32_t id;
    int32_t spent; /* ticks since the start of its block */
    int64_t number;
    const void *pointer;
    struct ir_node **inputs;
    struct ir_state *state, *arguments;
    uint8_t *marks; /* of the instruction that it comes from; see profile.h */
    struct ir_block *block;
    struct ir_node *previous, *next;
    struct ir_node *replacement;
    struct ir_fact *facts;
    jref sample; /* an object that it is likely to be, or null. Nothing collects while a method is compiled */

    /* Each pass's own. */
    uint32_t position, stamp;
    struct ir_node *link;
    const void *version;
    const struct ir_loop *tested_in;
    struct ir_use *uses;
    float weight;

    /* From the last passes, for the emitter. */
    int32_t offset; /* the ticks that are left, less BUDGET */
    uint16_t result;
    uint8_t operands[IR_MOST_OPERANDS]; /* registers; NO_OPERAND for a constant that the instruction holds */
    struct ir_move *moves, *last_move;  /* come before it */
    const struct exit *exit;
};

enum { NO_OPERAND = UINT8_MAX };

struct ir_loop {
    struct ir_block *header, *last;
    struct ir_loop *outer;
    struct ir_state *entry_state; /* at the end of the preheader */
    uint64_t written;             /* a bit for each alias class */
    struct ir_node **placement;   /* at the header, by location */
    float call_frequency;
    uint32_t node_count;
    bool has_calls;
};

struct ir_block {
    uint32_t id, depth;
    float frequency; /* for one entry of the method */
    int32_t ticks;
    struct ir_node *first, *last;
    struct ir_block **predecessors, **successors; /* a branch's first is the one where its condition holds */
    uint32_t predecessor_count, successor_count;
    struct ir_block *dominator, *previous, *next;
    struct ir_loop *loop; /* the innermost */
    uint32_t first_dominated, dominated_count;
    bool is_ruled_out; /* by tests that are decided, and so no longer show what they were about */

    /* Each pass's own. */
    uint32_t epoch;
    void *exit_facts;
    uint64_t *live_in, *live_out;
    int32_t reach, end_offset;
    uint8_t *address;
    bool is_placed;
};

struct ir_graph {
    struct version *version;
    struct ir_block *first, *last;
    uint32_t block_count, node_count;
    uint32_t live_words;  /* of each block's `live_in` and `live_out` */
    uint32_t frame_slots; /* of all the frames that it makes */
    uint32_t extent;      /* the same with the slots that the register allocator adds */
    const char *refusal;  /* why it cannot be compiled, or NULL */
    struct ir_node *floating[64];
    struct {
        struct ir_chunk *chunks;
        char *top, *end;
    } memory;
};

#define EACH_BLOCK(block, graph) for (struct ir_block *block = (graph)->first; block; block = block->next)
/* The body may take the node out of its block. */
#define EACH_NODE(node, block)                                                                          \
    for (struct ir_node *node = (block)->first, *node##_next; node && (node##_next = node->next, true); \
         node = node##_next)
/* `slot` is a pointer to each value in a state and its callers'. */
#define EACH_SLOT(slot, first_state)                                                                                \
    for (struct ir_state *slot##_state = (first_state); slot##_state; slot##_state = slot##_state->caller)          \
        for (struct ir_node **slot = slot##_state->slots; slot < slot##_state->slots + slot##_state->count; slot++) \
            if (*slot)

/* Zeroed, and freed with the graph. */
void *ir_allocate(struct ir_graph *graph, size_t bytes) __attribute__((returns_nonnull));
#define IR_NEW(graph, type, count) ((type *)ir_allocate(graph, (count) * sizeof(type)))
void ir_free(struct ir_graph *graph);

/* A node with the fields of `model`, in no block yet. NULL ends the inputs. */
struct ir_node *ir_make(struct ir_graph *graph, const struct ir_node *model, struct ir_node *const *inputs);
#define IR_INPUTS(...) ((struct ir_node *const[]){__VA_ARGS__, NULL})
struct ir_node *ir_constant(struct ir_graph *graph, uint64_t bits);
struct ir_node *ir_cell(struct ir_graph *graph, const jref *cell);

void ir_append(struct ir_block *block, struct ir_node *node);
void ir_insert_before(struct ir_node *next, struct ir_node *node);
void ir_remove(struct ir_node *node);

unsigned ir_traits(const struct ir_node *node);
/* The alias classes that it may change. */
uint64_t ir_written(const struct ir_node *node);

static inline struct ir_node *ir_resolve(struct ir_node *node)
{
    while (node->replacement)
        node = node->replacement;
    return node;
}

static inline bool ir_is_constant(const struct ir_node *node, int64_t bits)
{
    return node->kind == IR_constant && node->number == bits;
}

static inline bool ir_is_floating_type(char type)
{
    return type == 'F' || type == 'D';
}

/* Whether it is its sample for as long as the code lives. */
static inline bool ir_is_fixed(const struct ir_node *node)
{
    return node->sample && (node->kind == IR_cell || (node->kind == IR_load && node->alias == ALIAS_FIXED));
}

/* Once loops_find has run. */
static inline bool ir_dominates(const struct ir_block *above, const struct ir_block *below)
{
    return below->first_dominated - above->first_dominated < above->dominated_count;
}

static inline bool ir_is_header(const struct ir_block *block)
{
    return block->loop && block->loop->header == block;
}

/* A node that floats is in no loop. */
bool ir_loop_has(const struct ir_loop *loop, const struct ir_block *block);

/* All that is known of an object in a block, or everywhere if that is NULL. */
struct ir_fact ir_known(const struct ir_node *object, const struct ir_block *block);
void ir_learn(struct ir_graph *graph, struct ir_node *object, struct ir_fact fact);
