/* From a command line to a machine. */
#include "cli/java/launching.h"

#include "base/problem.h"
#include "cli/java/jdk_tools.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "replay/gc/gc_policy.h"
#include "replay/gc/gc_threads.h"
#include "replay/log_printer.h"
#include "replay/snapshots/live_boot.h"
#include "replay/worlds/live/key_guard.h"
#include "replay/worlds/live/live.h"
#include "vm/gc/flags.h"
#include "vm/gc/services.h"
#include "vm/gc/statistics.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static void add_option(struct buffer *options, const char *option)
{
    buffer_append(options, &option, sizeof option);
}

static void require_collector(const char *name)
{
    struct spelling_match nearest = {.word = name};
    LOCAL_BUFFER(known);
    const char *each;
    for (size_t i = 0; (each = heap_collector_name(i)); i++) {
        if (strcasecmp(name, each) == 0)
            return;
        spelling_offer(&nearest, each);
        buffer_append(&known, ", ", i ? 2 : 0);
        buffer_append(&known, each, strlen(each));
    }
    if (nearest.best)
        fail("--gc: there is no collector \"%s\"; did you mean %s?", name, nearest.best);
    fail("--gc: there is no collector \"%s\"; there are %.*s", name, (int)known.length, known.data);
}

struct buffer launching_gc_options(const struct invocation *invocation)
{
    static char collector[256], least[32], most[32];
    struct buffer options = {0};
    for (size_t i = 0; i < invocation->gc_flag_count; i++)
        add_option(&options, invocation->gc_flags[i]);
    if (invocation->flags[FLAG_gc]) {
        require_collector(invocation->flags[FLAG_gc]);
        snprintf(collector, sizeof collector, "-XX:Collector=%s", invocation->flags[FLAG_gc]);
        add_option(&options, collector);
    }
    if (invocation->flags[FLAG_heap]) {
        uint64_t bytes = flag_size(invocation, FLAG_heap, 0);
        if (bytes < HEAP_LEAST_BYTES || bytes > HEAP_LIMIT_BYTES)
            fail("--heap needs a size from %lum to %lug, not \"%s\"", HEAP_LEAST_BYTES >> 20, HEAP_LIMIT_BYTES >> 30,
                 invocation->flags[FLAG_heap]);
        snprintf(least, sizeof least, "-Xms%" PRIu64, bytes);
        snprintf(most, sizeof most, "-Xmx%" PRIu64, bytes);
        add_option(&options, least);
        add_option(&options, most);
    }
    return options;
}

void launching_insert_gc_options(const struct invocation *invocation, struct java_arguments *arguments)
{
    struct buffer gc_options = launching_gc_options(invocation);
    for (size_t i = 0; i < gc_options.length / sizeof(char *); i++)
        java_arguments_insert(arguments, ((const char **)gc_options.data)[i]);
    buffer_free(&gc_options);
}

bool launching_changes_heap(const struct invocation *invocation)
{
    return invocation->gc_flag_count || invocation->flags[FLAG_gc] || invocation->flags[FLAG_heap] ||
           invocation->flags[FLAG_policy];
}

void launching_load_policy(const struct invocation *invocation)
{
    struct problem problem;
    if (invocation->flags[FLAG_policy] && !gc_policy_load(invocation->flags[FLAG_policy], &problem))
        fail("%s", problem.text);
}

uint64_t launching_seed(const struct invocation *invocation, enum flag flag)
{
    if (invocation->flags[flag])
        return flag_number(invocation, flag, 0);
    /* Of 32 bits, so that it is easy to type again. */
    uint32_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        fail("cannot draw a seed: %s; give one with --seed", strerror(errno));
    return seed;
}

static _Noreturn void refuse_as_java_does(const char *message)
{
    printable_print_lines(stderr, message);
    if (!*message || message[strlen(message) - 1] != '\n')
        fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

static void warn_of_key(void)
{
    say("warning: the program read reprise's secret key, which no recording may hold, and got asterisks in its place");
}

void launching_guard_keys(const struct invocation *invocation)
{
    key_guard_start(warn_of_key);
    key_guard_add_store(operand_store_path(invocation));
    /* The usual store's key is no less secret while --store names another. */
    const char *home = getenv("HOME");
    if (home && *home)
        key_guard_add_store(operand_store_path(&(struct invocation){0}));
}

void launching_mask_keys(char *const *words, size_t count, const struct java_arguments *prepared)
{
    for (size_t i = 0; i < count; i++)
        key_guard_mask(words[i], strlen(words[i]));
    for (size_t i = 0; i < prepared->count; i++)
        key_guard_mask((char *)prepared->items[i], strlen(prepared->items[i]));
}

struct live_run *launching_prepare(const struct invocation *invocation)
{
    static struct live_run run;
    uint64_t seed = launching_seed(invocation, FLAG_seed);
    uint64_t boot_seed = flag_number(invocation, FLAG_boot_seed, 0);
    launching_load_policy(invocation);
    int status = java_arguments_prepare(&run.arguments, invocation->operands, invocation->operand_count);
    if (status)
        exit(status);
    launching_mask_keys(invocation->operands, invocation->operand_count, &run.arguments);
    launching_insert_gc_options(invocation, &run.arguments);
    run.launch = (struct machine_launch){run.arguments.items,          run.arguments.count,       boot_seed, seed,
                                         .revision = MACHINE_REVISION, .gc_revision = GC_REVISION};
    run.scheduler = seeded_scheduler(seed);
    run.log_printer = log_printer(jdk_tools_observer());

    struct problem problem;
    run.world = live_world_create(run.arguments.java_home, problem.text, sizeof problem.text);
    if (!run.world)
        fail("%s", problem.text);
    live_pose_as_java(run.arguments.java_home, invocation->operands, invocation->operand_count);
    machine_attach(run.world, &run.scheduler.scheduler, &run.log_printer);
    if (!machine_create(&run.launch))
        refuse_as_java_does(machine_message());
    return &run;
}

enum machine_outcome launching_run(const struct live_run *run, struct recorder *recorder)
{
    gc_threads_start(heap_workers_wanted(&run->launch, NULL, 0));
    struct live_boot boot = {operand_boot_cache_path(), &run->launch, run->world, recorder};
    /* A policy may keep state of its own, outside the machine. */
    enum machine_outcome outcome = boot.directory && !gc_policy_hash() ? live_boot_run(&boot) : MACHINE_PAUSED;
    if (outcome != MACHINE_PAUSED)
        return outcome;
    jdk_tools_start();
    outcome = recorder ? recorder_run(recorder) : machine_run();
    jdk_tools_stop();
    return outcome;
}

int launching_exit_status(enum machine_outcome outcome)
{
    if (outcome == MACHINE_EXITED)
        return machine_exit_status();
    say("%s", machine_message());
    return EXIT_REPRISE_FAILED;
}
