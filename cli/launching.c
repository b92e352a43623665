/* From a command line to a machine. */
#include "cli/launching.h"

#include "cli/output.h"
#include "replay/live/live.h"
#include "replay/log_printer.h"
#include "store/problem.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

void launching_add_gc_options(const struct invocation *invocation, struct java_arguments *arguments)
{
    char option[256];
    for (size_t i = 0; i < invocation->gc_flag_count; i++)
        java_arguments_insert(arguments, invocation->gc_flags[i]);
    if (invocation->flags[FLAG_gc]) {
        snprintf(option, sizeof option, "-XX:Collector=%s", invocation->flags[FLAG_gc]);
        java_arguments_insert(arguments, option);
    }
    if (invocation->flags[FLAG_heap]) {
        uint64_t bytes = flag_size(invocation, FLAG_heap, 0);
        snprintf(option, sizeof option, "-Xms%" PRIu64, bytes);
        java_arguments_insert(arguments, option);
        snprintf(option, sizeof option, "-Xmx%" PRIu64, bytes);
        java_arguments_insert(arguments, option);
    }
}

/* Of 32 bits, so that it is easy to type again. */
static uint64_t draw_seed(void)
{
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

struct live_run *launching_prepare(const struct invocation *invocation)
{
    static struct live_run run;
    uint64_t seed = invocation->flags[FLAG_seed] ? flag_number(invocation, FLAG_seed, 0) : draw_seed();
    uint64_t boot_seed = flag_number(invocation, FLAG_boot_seed, 0);
    int status = java_arguments_prepare(&run.arguments, invocation->operands, invocation->operand_count);
    if (status)
        exit(status);
    launching_add_gc_options(invocation, &run.arguments);
    run.launch = (struct machine_launch){run.arguments.items, run.arguments.count, boot_seed, seed};
    run.scheduler = seeded_scheduler(seed);
    run.log_printer = log_printer(NULL);

    struct problem problem;
    run.world = live_world_create(run.arguments.java_home, problem.text, sizeof problem.text);
    if (!run.world)
        fail("%s", problem.text);
    machine_attach(run.world, &run.scheduler.scheduler, &run.log_printer);
    if (!machine_create(&run.launch))
        refuse_as_java_does(machine_message());
    return &run;
}

int launching_exit_status(enum machine_outcome outcome)
{
    if (outcome == MACHINE_EXITED)
        return machine_exit_status();
    say("%s", machine_message());
    return EXIT_REPRISE_FAILED;
}
