/* Decides when to compile, and when to start again.
 *
 * The interpreter counts a method's entries and rounds of loops. At the threshold inlining.c lists the steps to
 * compile, and method.c generates them in one pass, while values.c tracks which slots are in registers. Only the common
 * case of an instruction is generated. For all else the code exits (exit.h), and the interpreter runs that instruction
 * and comes back at the next entry. Exits for a wrong guess count too, and have the method compiled again.
 * promotion.c takes it from there to the optimiser.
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
#include "vm/compiler/profile.h"
#include "vm/compiler/space.h"
#include "vm/interp/install.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/tiers.h"

#include <string.h>

enum { DEFAULT_THRESHOLD = 250, OPTIMISER_FACTOR = 40 };
/* Each compilation of a method doubles what the next one waits for, up to this many times. */
enum { MOST_DOUBLINGS = 20, WRONG_GUESSES_SHARE = 8 };

struct compiler_settings compiler_settings MACHINE_STATE;
bool compiler_is_resting MACHINE_STATE;

static VECTOR(struct method *) compiled MACHINE_STATE;

void compiler_initialise(void)
{
    crossing_write_stubs();
    space_reset();
}

/* As on HotSpot, the last of each kind wins. */
static struct compiler_settings settings_from_arguments(void)
{
    uint32_t threshold = DEFAULT_THRESHOLD;
    char level = '4';
    bool prints = false;
    for (uint32_t i = 0; i < options.vm_arguments.count; i++) {
        const char *option = options.vm_arguments.items[i], *value = option_after(option, "-XX:TieredStopAtLevel=");
        if (value)
            level = *value;
        else if (option_is_among(option, "-Xint -Xcomp -Xmixed"))
            threshold = strcmp(option, "-Xint") == 0 ? 0 : strcmp(option, "-Xcomp") == 0 ? 1 : DEFAULT_THRESHOLD;
        else if (option_is_among(option, "-XX:+PrintCompilation -XX:-PrintCompilation"))
            prints = strchr(option, '+');
    }
    return (struct compiler_settings){.threshold = level == '0' ? 0 : threshold,
                                      .optimiser_threshold = level >= '4' ? DEFAULT_THRESHOLD * OPTIMISER_FACTOR : 0,
                                      .prints = prints};
}

void compiler_adopt_settings(void)
{
    struct compiler_settings settings = settings_from_arguments();
    if (tier_settings.compile_after != TIER_DEFAULT) {
        uint64_t scaled = (uint64_t)tier_settings.compile_after * OPTIMISER_FACTOR;
        settings.threshold = tier_settings.compile_after;
        settings.optimiser_threshold = settings.optimiser_threshold && scaled < INT32_MAX ? (uint32_t)scaled : 0;
    }
    if (tier_settings.optimise_after != TIER_DEFAULT)
        settings.optimiser_threshold = tier_settings.optimise_after;
    settings.exit_every = tier_settings.exit_every;
    settings.has_vectors = !tier_settings.avoids_vectors && __builtin_cpu_supports("avx2") &&
                           __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    if (memcmp(&settings, &compiler_settings, sizeof settings) == 0)
        return;
    compiler_settings = settings;
    compiler_discard();
}

bool compiler_warm(struct method *method)
{
    struct translation *translation = method->translation;
    uint32_t doublings = translation->compilations < MOST_DOUBLINGS ? translation->compilations : MOST_DOUBLINGS;
    uint64_t threshold = compiler_settings.threshold;
    if (compiler_is_resting ||
        ++translation->heat < (doublings ? (threshold << doublings) / WRONG_GUESSES_SHARE : threshold) ||
        method->successor)
        return false;
    return compiler_compile(method);
}

bool compiler_compile(struct method *method)
{
    struct translation *translation = method->translation;
    translation->heat = 0;
    if (!method_compile(method)) {
        compiler_discard();
        return false;
    }
    if (translation->compilations == 0)
        vector_push(&compiled, method);
    translation->compilations += translation->compilations < UINT8_MAX;
    install_again(method);
    return true;
}

void compiler_leave_frames(const struct thread *thread)
{
    for (const struct activation *activation = thread->activation; activation; activation = activation->outer)
        for (union value *frame = activation->frame; frame != activation->outermost; frame = frame_caller(frame))
            frame_header(frame)->resume = stub_address(STUB_RETURN_TO_INTERPRETER);
}

void compiler_discard(void)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        compiler_leave_frames(thread);
    for (; compiled.count; compiled.count--) {
        struct method *method = compiled.items[compiled.count - 1];
        compiled.items[compiled.count - 1] = NULL;
        method->compiled_entry = stub_address(STUB_CALL_INTERPRETER);
        meta_free(method->translation->entries);
        method->translation->entries = NULL;
        method->translation->compilations = 0;
    }
    profile_forget_all();
    space_reset();
    lookup_forget();
    install_everywhere();
}
