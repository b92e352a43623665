/* Decides when to compile, and when to start again.
 *
 * The interpreter counts a method's entries and rounds of loops. At the threshold inlining.c lists the steps to
 * compile, and method.c generates them in one pass, while values.c tracks which slots are in registers. Only the common
 * case of an instruction is generated. For all else the code exits (exit.h), and the interpreter runs that instruction
 * and comes back at the next entry. Exits for a wrong guess count too, and have the method compiled again.
 *
 * Invariants:
 * - After an exit the frames and the budget are what the interpreter would have had before that instruction.
 * - Compiled code never reaches a stop: it exits as soon as one may be near (inlining.h).
 * - No collection finds a reference in a register. Only the interpreter and real calls collect, and both get stored
 *   frames, so the interpreter's root maps serve both tiers.
 * - Compiled code keeps nothing on the C stack across a call (crossing.h). So to discard it is to rewrite the return
 *   addresses in the Java frames. All is discarded at once, so no direct call outlives its target. */
#include "vm/compiler/compiler.h"

#include "vm/compiler/crossing.h"
#include "vm/compiler/lookup.h"
#include "vm/compiler/method.h"
#include "vm/compiler/space.h"
#include "vm/interp/install.h"

/* Each compilation of a method doubles what the next one waits for, up to this many times. */
enum { MOST_DOUBLINGS = 20, WRONG_GUESSES_SHARE = 8 };

uint32_t compiler_threshold MACHINE_STATE;

static VECTOR(struct method *) compiled MACHINE_STATE;

void compiler_initialise(void)
{
    crossing_write_stubs();
    space_reset();
}

void compiler_set_threshold(uint32_t threshold)
{
    /* Compiled code takes a reference times 8 for an address. */
    threshold = HEAP_BASE == 0 ? threshold : 0;
    if (threshold == compiler_threshold)
        return;
    compiler_threshold = threshold;
    compiler_discard();
}

bool compiler_warm(struct method *method)
{
    struct translation *translation = method->translation;
    uint32_t doublings = translation->compilations < MOST_DOUBLINGS ? translation->compilations : MOST_DOUBLINGS;
    uint64_t needed =
        doublings ? ((uint64_t)compiler_threshold << doublings) / WRONG_GUESSES_SHARE : compiler_threshold;
    if (++translation->heat < needed || method->successor)
        return false;
    translation->heat = 0;
    if (!method_compile(method)) {
        compiler_discard();
        return false;
    }
    if (translation->compilations++ == 0)
        vector_push(&compiled, method);
    install_again(method);
    return true;
}

static void return_to_interpreter(const struct thread *thread)
{
    for (const struct activation *activation = thread->activation; activation; activation = activation->outer)
        for (union value *frame = activation->frame; frame != activation->outermost; frame = frame_caller(frame))
            frame_header(frame)->resume = stub_address(STUB_RETURN_TO_INTERPRETER);
}

void compiler_discard(void)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        return_to_interpreter(thread);
    for (; compiled.count; compiled.count--) {
        struct method *method = compiled.items[compiled.count - 1];
        compiled.items[compiled.count - 1] = NULL;
        method->compiled_entry = stub_address(STUB_CALL_INTERPRETER);
        meta_free(method->translation->entries);
        method->translation->entries = NULL;
        method->translation->compilations = 0;
    }
    space_reset();
    lookup_forget();
    install_everywhere();
}
