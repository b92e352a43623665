/* reprise profile: every allocation of a recorded run by site, or every tick by stack. */
#include "analysis/activity/tick_profile.h"
#include "analysis/oom/allocation_profile.h"
#include "base/buffer_items.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/heap/heap_text.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "replay/snapshots/seeking.h"

#include <errno.h>
#include <string.h>

enum { DEFAULT_DEPTH = 64, DEFAULT_ROWS = 25 };

static int count_allocations(struct replaying *replaying, struct replayer *replayer)
{
    const struct invocation *invocation = replaying->invocation;
    const struct allocation_profile_options *options = replaying->context;
    replaying_check(replayer, allocation_profile_begin(replayer, options));
    replaying_reach(replayer, &replaying->at);
    if (!replayer_has_run(replayer))
        fail("the recording ends before its machine has run, so it has no heap");
    replaying_check(replayer, allocation_profile_run(replayer));
    json_t *rows = allocation_profile_rows();
    if (options->lifetimes && (fflush(options->lifetimes) != 0 || ferror(options->lifetimes)))
        fail("cannot write %s: %s", invocation->flags[FLAG_lifetimes], strerror(errno));
    if (!invocation->flags[FLAG_json] && !invocation->flags[FLAG_collapsed]) {
        heap_text_profile(rows, flag_number(invocation, FLAG_top, DEFAULT_ROWS));
        return 0;
    }
    while (json_array_size(rows) > flag_number(invocation, FLAG_top, SIZE_MAX))
        json_array_remove(rows, json_array_size(rows) - 1);
    (invocation->flags[FLAG_json] ? output_json : heap_text_collapsed)(rows);
    return 0;
}

static json_int_t number_of(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void print_method(const json_t *method)
{
    printable_print(stdout, json_string_value(json_object_get(method, "class")));
    putchar('.');
    printable_print(stdout, json_string_value(json_object_get(method, "name")));
}

static void print_busiest(const json_t *profile, size_t limit)
{
    json_int_t from = number_of(profile, "from"), to = number_of(profile, "to");
    const json_t *methods = json_object_get(profile, "methods");
    printf("ticks %lld to %lld, in %zu methods\n\n%14s %6s %14s %6s  METHOD\n", from, to, json_array_size(methods),
           "SELF", "", "TOTAL", "");
    for (size_t i = 0; i < json_array_size(methods) && i < limit; i++) {
        const json_t *method = json_array_get(methods, i);
        json_int_t self = number_of(method, "self_ticks"), total = number_of(method, "total_ticks");
        printf("%14lld %5.1f%% %14lld %5.1f%%  ", self, 100.0 * (double)self / (double)(to - from), total,
               100.0 * (double)total / (double)(to - from));
        print_method(method);
        putchar('\n');
    }
}

static void print_collapsed(const json_t *profile)
{
    const json_t *stacks = json_object_get(profile, "stacks"), *methods = json_object_get(profile, "methods");
    LOCAL_BUFFER(path);
    for (size_t i = 0; i < json_array_size(stacks); i++) {
        const json_t *stack = json_array_get(stacks, i);
        json_int_t ticks = number_of(stack, "self_ticks");
        for (path.length = 0; ticks && stack;) {
            BUFFER_PUSH(&path, json_int_t, number_of(stack, "method"));
            const json_t *caller = json_object_get(stack, "caller");
            stack = json_is_null(caller) ? NULL : json_array_get(stacks, (size_t)json_integer_value(caller));
        }
        for (size_t depth = BUFFER_COUNT(&path, json_int_t); depth-- > 0;) {
            print_method(json_array_get(methods, (size_t)BUFFER_ITEMS(&path, json_int_t)[depth]));
            if (depth)
                putchar(';');
            else
                printf(" %lld\n", ticks);
        }
    }
}

static int count_ticks(struct replaying *replaying, struct replayer *replayer)
{
    const struct invocation *invocation = replaying->invocation;
    uint64_t to = flag_number(invocation, FLAG_to, REPLAY_TO_THE_END);
    struct instant from = {.kind = INSTANT_TICK, .tick = flag_number(invocation, FLAG_from, 0)};
    enum replay_outcome outcome = replaying_reach(replayer, &from);
    if (!replayer_has_run(replayer))
        fail("the recording ends before its machine has run, so it has no ticks");
    tick_profile_begin();
    if (outcome == REPLAY_PAUSED && to > machine_tick())
        replaying_check(replayer, seeking_run(replayer, to < REPLAY_TO_THE_END ? to : REPLAY_TO_THE_END));
    json_t *profile = tick_profile_end();
    if (invocation->flags[FLAG_json]) {
        /* On one line, since most of it is rows of numbers. */
        json_dumpf(profile, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
        putchar('\n');
    } else if (invocation->flags[FLAG_collapsed]) {
        print_collapsed(profile);
    } else {
        print_busiest(profile, flag_number(invocation, FLAG_top, DEFAULT_ROWS));
    }
    json_decref(profile);
    return 0;
}

static int profile_ticks(const struct invocation *invocation)
{
    if (invocation->flags[FLAG_at] || invocation->flags[FLAG_depth] || invocation->flags[FLAG_lifetimes] ||
        invocation->flags[FLAG_precision])
        fail("--at, --depth, --lifetimes and --precision are for allocations; --ticks takes --from and --to");
    uint64_t from = flag_number(invocation, FLAG_from, 0);
    if (from > flag_number(invocation, FLAG_to, UINT64_MAX))
        fail("--from must not be after --to");
    return replaying_start(&(struct replaying){.invocation = invocation,
                                               .body = count_ticks,
                                               .observers = tick_profile_observer(),
                                               .remembers = true,
                                               .needed_from = from});
}

static int profile(const struct invocation *invocation)
{
    if (invocation->flags[FLAG_ticks])
        return profile_ticks(invocation);
    if (invocation->flags[FLAG_from] || invocation->flags[FLAG_to])
        fail("--from and --to go with --ticks");
    uint64_t depth = flag_number(invocation, FLAG_depth, DEFAULT_DEPTH);
    if (!depth || depth > CALL_STACK_LIMIT)
        fail("--depth needs a number from 1 to %d", CALL_STACK_LIMIT);
    struct allocation_profile_options options = {depth, .precision_bytes = flag_size(invocation, FLAG_precision, 0)};
    struct replaying replaying = {.invocation = invocation,
                                  .body = count_allocations,
                                  .context = &options,
                                  .observers = allocation_profile_observers()};
    if (!invocation->flags[FLAG_lifetimes]) {
        if (invocation->flags[FLAG_precision])
            fail("--precision goes with --lifetimes");
        replaying.remembers = true;
        return replaying_start(&replaying);
    }
    operand_recording(invocation, 0);
    struct result_file file = result_file_open(invocation->flags[FLAG_lifetimes]);
    options.lifetimes = problem_require_memory(fdopen(file.whole.descriptor, "w"));
    replaying.sandbox.writable[replaying.sandbox.writable_count++] = file.whole.descriptor;
    int status = replaying_start(&replaying);
    result_file_close(&file, status == 0);
    return status;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "REC",
    .summary = "Count every allocation of a run by site, or every tick by stack",
    .example = "reprise profile last --top 10",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(at) | FLAG(top) | FLAG(depth) | FLAG(collapsed) | FLAG(lifetimes) | FLAG(precision) | FLAG(json) |
             FLAG(store) | FLAG(ticks) | FLAG(from) | FLAG(to),
    .run = profile,
};
