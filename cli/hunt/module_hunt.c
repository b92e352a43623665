/* Writes the command line that hunts this module alone, and parses that. So a node can be sent the same words. */
#include "cli/hunt/module_hunt.h"

#include "analysis/suite/forks.h"
#include "analysis/suite/suite.h"
#include "base/waiting.h"
#include "cli/hunt/hunt_options.h"
#include "cli/hunt/slurm_hunt.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store_operands.h"
#include "vm/launch/option_syntax.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double QUIET_SECONDS = 30;

static const flag_set replaced_flags = FLAG(suite) | FLAG(build) | FLAG(model) | FLAG(hunt_time) | FLAG(hunt_seed) |
                                       FLAG(junit_xml) | FLAG(known) | FLAG(ship);

static void add_each(struct word_list *words, enum flag flag, const struct word_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        word_list_insert(words, words->count, "%s=%s", flag_info[flag].spelling, values->items[i]);
}

/* Before the directory changes. */
static void add_shipped(struct word_list *words, const struct invocation *user)
{
    char *here = problem_require_memory(get_current_dir_name());
    for (const struct given_flag *given = user->given; given < user->given + user->given_count; given++)
        if (given->flag == FLAG_ship)
            word_list_insert(words, words->count, "--ship=%s/%s", *given->value == '/' ? "" : here, given->value);
    free(here);
}

static const struct invocation *invocation_for(const struct module_hunt *hunt)
{
    static struct invocation own;
    static struct word_list words;
    const struct invocation *user = hunt->invocation;
    const struct test_module *module = hunt->module;
    hunt_options_add_given(&words, user, ~replaced_flags);
    add_shipped(&words, user);
    word_list_insert(&words, words.count, "--seed=%" PRIu64, hunt->seed);
    if (isfinite(hunt->seconds))
        word_list_insert(&words, words.count, "--time=%g", hunt->seconds);
    add_each(&words, FLAG_suite, &module->classes);
    if (!user->flags[FLAG_include])
        add_each(&words, FLAG_include, &module->included);
    add_each(&words, FLAG_exclude, &module->excluded);
    add_each(&words, FLAG_tags, &module->tags);
    if (module->forks_each_class)
        word_list_add(&words, "--without=class-order");
    word_list_add(&words, "--");
    for (size_t i = 0; i < module->java.count; i++)
        word_list_add(&words, module->java.items[i]);
    own.command = user->command;
    flags_parse(&own, (char **)words.items, words.count);
    return &own;
}

static void move_in(const struct test_module *module)
{
    if (module->directory && chdir(module->directory) != 0)
        fail("cannot enter %s, where the tests run: %s", module->directory, strerror(errno));
    for (size_t i = 0; i < module->variables.count; i++)
        if (!option_after(module->variables.items[i], "CLASSPATH="))
            putenv((char *)module->variables.items[i]);
}

static json_t *values_of(const struct invocation *invocation, enum flag flag)
{
    json_t *values = json_array();
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++)
        if (given->flag == flag)
            json_array_append_new(values, printable_json(given->value));
    return values;
}

static void show_progress(uint64_t done, uint64_t total, const char *unit)
{
    static double spoken;
    static const char *last_unit;
    double now = waiting_seconds();
    if (unit != last_unit)
        progress_end();
    last_unit = unit;
    progress_show(done, total, unit);
    spoken = spoken == 0 ? now : spoken;
    if (now < spoken + QUIET_SECONDS || !total || isatty(STDERR_FILENO))
        return;
    spoken = now;
    say("%" PRIu64 " of %" PRIu64 " %s", done, total, unit);
}

static json_t *hunt_here(const struct invocation *invocation, const struct hunt_options *hunting,
                         double default_seconds)
{
    struct job_part part = flag_part(invocation);
    struct suite_options options = {
        *hunting,
        default_seconds,
        values_of(invocation, FLAG_suite),
        {values_of(invocation, FLAG_include), values_of(invocation, FLAG_exclude), values_of(invocation, FLAG_tags)},
        part.index,
        part.count,
        hunt_options_vary_order(invocation),
        hunt_options_mix_classes(invocation),
        show_progress};
    if (!invocation->flags[FLAG_hunt_time])
        options.hunting.seconds = INFINITY;
    struct problem problem;
    json_t *result = suite_hunt(&options, &problem);
    progress_end();
    if (!result)
        fail("%s", problem.text);
    return result;
}

void module_hunt_run(void *module_hunt)
{
    const struct module_hunt *hunt = module_hunt;
    struct problem problem;
    if (!store_reopen(operand_store(hunt->invocation), &problem))
        fail("%s", problem.text);
    const struct invocation *invocation = invocation_for(hunt);
    move_in(hunt->module);
    const struct hunt_options *hunting = hunt_options_prepare(invocation);
    forks_tell(invocation->flags[FLAG_slurm] ? slurm_hunt_suite(invocation, hunting)
                                             : hunt_here(invocation, hunting, hunt->default_seconds));
}
