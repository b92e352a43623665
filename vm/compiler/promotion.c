/* Baseline code counts down, and exits when it is hot. The method is then optimised from its start or, if it is one
 * long call, from the loop that it is in. That code is attached by a jump over the baseline code at the same
 * instruction, where all is in the frame; so the interpreter knows only the baseline's entries.
 *
 * An exit for a wrong guess corrects the profile. After enough of them the version is retired, and the method gets new
 * baseline code to count again. Code that is running stays right, so nothing is ever taken from under a frame. */
#include "vm/compiler/promotion.h"

#include "vm/compiler/compiler.h"
#include "vm/compiler/optimiser/optimiser.h"
#include "vm/compiler/report.h"
#include "vm/compiler/space.h"
#include "vm/interp/shortcut.h"

/* An exit costs about a thousandth of a compilation. Each retirement doubles what the next waits for. */
enum { FAILURES_SHARE = 100, DEPARTURES_SHARE = 400, MOST_DOUBLINGS = 16, ENTRIES_OF_A_LONG_CALL = 2 };

static void attach(const struct version *version)
{
    struct method *method = version->method;
    struct compiled_entry baseline = method->translation->entries[version->start];
    if (!version->body)
        return;
    if (baseline.address) {
        space_swap_regions();
        x86_redirect(wide_pointer(baseline.address), x86_cursor);
        x86(X86_LEA | X86_WIDE, BUDGET, at_offset(BUDGET, baseline.offset + version_rest(version)));
        x86_jump(ALWAYS, version->body);
        space_swap_regions();
    }
    if (version->start == 0) {
        x86_redirect(method->compiled_entry, version->entry);
        method->compiled_entry = version->entry;
    }
}

void promotion_attach_all(struct method *method)
{
    const struct method_profile *profile = method->translation->profile;
    for (const struct version *version = profile ? profile->versions : NULL; version; version = version->next)
        attach(version);
}

static void optimise(struct method *method, uint32_t start)
{
    struct method_profile *profile = profile_of(method);
    if (profile_version(method, start) || method->successor || !method->translation->entries)
        return;
    space_begin_method();
    struct version *version = space_allocate(sizeof *version);
    *version = (struct version){.method = method, .start = start, .next = profile->versions};
    const char *refusal = space_has_room() ? optimiser_compile(version) : NULL;
    if (!space_has_room()) {
        space_end_method();
        compiler_discard();
        return;
    }
    profile->versions = version;
    attach(version);
    space_end_method();
    report_version(version, refusal);
}

static void note_heat(struct method *method, uint32_t instruction)
{
    struct method_profile *profile = profile_of(method);
    bool is_whole = instruction == 0 || (profile->entries > ENTRIES_OF_A_LONG_CALL && !profile_version(method, 0));
    profile->countdown = (int32_t)compiler_settings.optimiser_threshold;
    /* Optimised callers make a shortcut's attempt themselves, so only the loops behind it are worth optimising. */
    if (!shortcut_of(method))
        optimise(method, is_whole ? 0 : instruction);
    else if (instruction)
        optimise(method, instruction);
}

/* `culprit` is the marks of an instruction that is to get one only if its exits are common, or NULL. */
static void note_failure(struct version *version, uint8_t *culprit)
{
    struct method_profile *profile = profile_of(version->method);
    uint32_t doublings = profile->retirements < MOST_DOUBLINGS ? profile->retirements : MOST_DOUBLINGS;
    uint64_t allowed = (uint64_t)(compiler_settings.optimiser_threshold / FAILURES_SHARE + 1) << doublings;
    if (version->is_retired || ++version->failures <= allowed)
        return;
    if (culprit)
        *culprit |= MARK_WRONG_GUESS;
    struct version **place = &profile->versions;
    while (*place != version)
        place = &(*place)->next;
    *place = version->next;
    version->is_retired = true;
    profile->retirements++;
    profile->countdown = (int32_t)compiler_settings.optimiser_threshold / 4;
    report_retirement(version);
    if (!version->method->successor)
        compiler_compile(version->method);
}

/* So that no loop has its exits at the same instructions for ever. */
static void wind_up_countdown(void)
{
    static uint32_t random MACHINE_STATE;
    random = random * 1664525 + 1013904223;
    exit_countdown = (int32_t)((uint64_t)random * 2 * compiler_settings.exit_every >> 32);
}

bool promotion_note_exit(const struct exit *exit, union value *frame)
{
    const struct scope *scope = wide_pointer(exit->scope);
    const struct instruction *at = wide_pointer(exit->at);
    struct version *version = wide_pointer(exit->version);
    uint32_t instruction = (uint32_t)(at - scope->method->translation->code);
    uint8_t *marks = wide_pointer(exit->marks);
    if (exit_countdown < 0)
        wind_up_countdown();
    switch ((enum exit_cause)exit->cause) {
    case EXIT_NEVER:
    case EXIT_PLAIN:
        return false;
    case EXIT_STALE:
        while (scope->caller)
            scope = scope->caller;
        compiler_warm(scope->method);
        return false;
    case EXIT_HOT:
        note_heat(scope->method, instruction);
        return true;
    case EXIT_TO_OUTER_LOOP:
        if (++version->departures > compiler_settings.optimiser_threshold / DEPARTURES_SHARE)
            optimise(scope->method, instruction);
        return true;
    case EXIT_NOT_YET_RUN:
    case EXIT_TO_NATIVE:
        break;
    case EXIT_UNLIKELY_WAY:
    case EXIT_WRONG_GUESS:
        *marks |= MARK_WRONG_GUESS;
        break;
    case EXIT_HOISTED:
        *marks |= MARK_NOT_HOISTED;
        break;
    case EXIT_OTHER_RECEIVER:
        profile_count_receiver(profile_place_for_receivers(scope->method, at), class_of(frame[at->a].ref));
        break;
    case EXIT_OTHER_SAMPLE:
        profile_of(version->method)->has_misleading_samples = true;
        break;
    }
    note_failure(version, exit->cause == EXIT_TO_NATIVE ? marks : NULL);
    return false;
}
