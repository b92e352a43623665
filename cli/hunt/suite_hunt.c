/* Finds the modules, hunts one after another, and reports on all. */
#include "cli/hunt/suite_hunt.h"

#include "analysis/suite/discovery.h"
#include "analysis/suite/suite.h"
#include "analysis/suite/suite_report.h"
#include "base/buffer_items.h"
#include "base/lines.h"
#include "base/waiting.h"
#include "base/whole_file.h"
#include "cli/hunt/hunt_arguments.h"
#include "cli/hunt/hunt_options.h"
#include "cli/hunt/module_hunt.h"
#include "cli/hunt/suite_list.h"
#include "cli/java/java_arguments.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "vm/launch/option_syntax.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A module gets so much even if those before it have overrun, so that its tests are at least listed. */
static const double LEAST_MODULE_SECONDS = 0.001;

static void refuse_flags(const struct invocation *invocation, flag_set flags, const char *reason)
{
    for (size_t i = 0; i < invocation->given_count; i++)
        if (flags >> invocation->given[i].flag & 1)
            fail("%s %s", flag_info[invocation->given[i].flag].spelling, reason);
}

bool suite_hunt_is_meant(const struct invocation *invocation)
{
    if (invocation->flags[FLAG_suite] || invocation->flags[FLAG_build] || hunt_is_from_build_tool(invocation))
        return true;
    refuse_flags(invocation, FLAG(include) | FLAG(exclude) | FLAG(tags) | FLAG(known) | FLAG(junit_xml) | FLAG(part),
                 "needs --suite or --build");
    return false;
}

static void check_flags(const struct invocation *invocation)
{
    refuse_flags(invocation, FLAG(name) | FLAG(passing) | FLAG(junit) | FLAG(rerun) | FLAG(start_at),
                 "is for one test, not for a suite");
    if (invocation->flags[FLAG_build])
        refuse_flags(invocation, FLAG(suite) | FLAG(model), "cannot go with --build, which finds the tests itself");
    if (invocation->flags[FLAG_slurm])
        refuse_flags(invocation, FLAG(part), "cannot go with --slurm, which deals out the parts itself");
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++)
        if (given->flag == FLAG_tags && !selection_is_tag_expression(given->value))
            fail("--tags needs an expression such as \"fast & !(db | ui)\", not \"%s\"", given->value);
    flag_part(invocation);
    hunt_options_check(invocation);
}

static json_t *read_known(const char *path)
{
    json_t *patterns = json_array();
    struct lines lines;
    struct problem problem;
    if (!path)
        return patterns;
    if (!lines_open(&lines, path, &problem))
        fail("%s", problem.text);
    for (const char *line; (line = lines_next(&lines));)
        json_array_append_new(patterns, printable_json(line));
    if (!lines_close(&lines, &problem))
        fail("%s", problem.text);
    return patterns;
}

/* It may come from an argument file or from the environment. */
static char *class_path_of(const struct word_list *java)
{
    struct java_arguments arguments;
    if (java_arguments_prepare(&arguments, (char *const *)java->items, java->count))
        exit(EXIT_REPRISE_FAILED);
    const char *path = "";
    for (size_t i = 0; i < arguments.count; i++)
        path = i && option_is_class_path(arguments.items[i - 1]) ? arguments.items[i]
               : option_after(arguments.items[i], "--class-path=")
                   ?: option_after(arguments.items[i], "-Djava.class.path=") ?: path;
    char *copy = problem_require_memory(strdup(path));
    java_arguments_free(&arguments);
    return copy;
}

static bool is_on_class_path(const char *place, char *entries)
{
    char wanted[PATH_MAX], real[PATH_MAX];
    if (!realpath(place, wanted))
        return false;
    for (const char *entry; (entry = strsep(&entries, ":"));)
        if (realpath(entry, real) && strcmp(real, wanted) == 0)
            return true;
    return false;
}

static void add_place(struct test_module *module, const char *place)
{
    json_t *classes = json_array();
    struct problem problem;
    if (!discovery_scan(place, classes, &problem))
        fail("%s", problem.text);
    for (size_t i = 0; i < json_array_size(classes); i++)
        word_list_add(&module->classes, json_string_value(json_array_get(classes, i)));
    json_decref(classes);
    char *path = class_path_of(&module->java), *entries = problem_require_memory(strdup(path));
    if (!is_on_class_path(place, entries)) {
        word_list_add(&module->java, "-cp");
        word_list_insert(&module->java, module->java.count, "%s%s%s", place, *path ? ":" : "", path);
    }
    free(entries);
    free(path);
}

static struct test_module given_module(const struct invocation *invocation)
{
    struct test_module module = {0};
    struct word_list places = {0};
    /* First, since --from changes the directory. */
    for (const struct given_flag *given = invocation->given; given < invocation->given + invocation->given_count;
         given++) {
        char place[PATH_MAX];
        if (given->flag != FLAG_suite)
            continue;
        if (realpath(given->value, place))
            word_list_add(&places, place);
        else if (!*given->value || strchr(given->value, '/') || strcmp(strrchr(given->value, '.') ?: "", ".jar") == 0)
            fail("cannot find the tests in \"%s\": %s", given->value, strerror(errno));
        else
            word_list_add(&module.classes, given->value);
    }
    module.java = hunt_suite_arguments(invocation, invocation->flags[FLAG_suite] ? NULL : &module.classes);
    for (size_t i = 0; i < places.count; i++)
        add_place(&module, places.items[i]);
    word_list_free(&places);
    if (!module.classes.count)
        fail("the recording ran no class from a directory; name the tests with --suite");
    return module;
}

/* NULL if it failed, and has said why. */
static json_t *hunt_module(struct module_hunt *hunt)
{
    struct forks forks = {operand_store(hunt->invocation), .stopping_signal = SIGTERM};
    struct fork_result ending;
    struct problem problem;
    if (!forks_start(&forks, module_hunt_run, hunt, INFINITY, &problem))
        fail("%s", problem.text);
    while (!forks_await(&forks, &ending))
        continue;
    json_t *result = json_incref(json_array_get(ending.messages, 0));
    if (!result && !strstr(ending.trouble, "status 125"))
        say("the hunt of the tests did not finish: %s", ending.trouble);
    json_decref(ending.messages);
    buffer_free(&forks.running);
    return result;
}

/* Modules share the time by their classes. False if any could not be hunted. */
static bool hunt_modules(const struct invocation *invocation, const struct buffer *modules, json_t *whole)
{
    double start = waiting_seconds(), seconds = hunt_options_seconds(invocation), classes = 0;
    BUFFER_EACH (const struct test_module, module, modules)
        classes += (double)module->classes.count;
    double classes_left = classes;
    json_int_t orders = 2;
    bool are_well = true;
    struct module_hunt hunt = {invocation, .seed = launching_seed(invocation, FLAG_hunt_seed), .seconds = INFINITY};
    BUFFER_EACH (const struct test_module, module, modules) {
        double own = (double)module->classes.count;
        if (invocation->flags[FLAG_hunt_time])
            hunt.seconds = MAX((start + seconds - waiting_seconds()) * own / classes_left, LEAST_MODULE_SECONDS);
        hunt.default_seconds = seconds * own / classes;
        hunt.module = module;
        classes_left -= own;
        json_t *result = waiting_may_go_on(&(struct problem){""}) ? hunt_module(&hunt) : NULL;
        json_t *tests = json_object_get(result, "tests");
        if (!result && module->directory)
            say("the tests in %s were not hunted", module->directory);
        for (size_t i = 0; i < json_array_size(tests); i++)
            json_object_set_new(json_array_get(tests, i), "directory", printable_json(module->directory));
        json_array_extend(json_object_get(whole, "tests"), tests);
        orders = MIN(orders, json_integer_value(json_object_get(result, "orders")));
        are_well &= result != NULL;
        json_decref(result);
    }
    json_object_update_new(whole, json_pack("{sI sI sf}", "seed", (json_int_t)hunt.seed, "orders", orders, "seconds",
                                            round(1000 * (waiting_seconds() - start)) / 1000));
    return are_well;
}

static void mark_known(json_t *tests, const json_t *patterns)
{
    for (size_t i = 0; i < json_array_size(tests); i++) {
        json_t *test = json_array_get(tests, i);
        const char *name = json_string_value(json_object_get(test, "test")) ?: "";
        json_object_set_new(test, "known", json_boolean(selection_matches_any(patterns, name)));
    }
}

/* A mistyped line would let an old flake fail the build, with no hint why. */
static void name_idle_patterns(const json_t *tests, const json_t *patterns)
{
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        size_t at = 0;
        while (at < json_array_size(tests) &&
               !selection_matches(pattern, json_string_value(json_object_get(json_array_get(tests, at), "test")) ?: ""))
            at++;
        if (at == json_array_size(tests))
            say("note: \"%s\" of --known matches none of these tests", pattern);
    }
}

/* By its whole path, since --from changes the directory. A CI server may read it as another user. */
static void open_xml(struct whole_file *file, const char *path)
{
    char here[PATH_MAX] = "", whole[2 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", *path != '/' && getcwd(here, sizeof here) ? here : "",
             path + (*path == '/'));
    if (!whole_file_open(file, whole, WHOLE_FILE_REPLACE))
        fail("cannot write %s: %s", path, strerror(errno));
    mode_t mask = umask(0);
    umask(mask);
    if (*file->target)
        fchmod(file->descriptor, DEFFILEMODE & ~mask);
}

/* False, having said why, if it fails; the rest of the report is still to be printed. */
static bool write_xml(struct whole_file *file, const char *path, const json_t *result)
{
    char *text = NULL;
    size_t length;
    FILE *memory = problem_require_memory(open_memstream(&text, &length));
    suite_report_print_xml(memory, result);
    fclose(memory);
    bool is_written = whole_file_close(file, descriptor_write_all(file->descriptor, text, length));
    if (!is_written)
        say("cannot write %s: %s", path, strerror(errno));
    free(text);
    return is_written;
}

/* A build may make or clean the file's directory, so the file is opened after it; but before the search. */
static int hunt_and_report(const struct invocation *invocation, struct buffer *modules, const json_t *known)
{
    const char *xml_path = invocation->flags[FLAG_junit_xml];
    struct whole_file xml;
    if (xml_path)
        open_xml(&xml, xml_path);
    if (!modules->length)
        BUFFER_PUSH(modules, struct test_module, given_module(invocation));
    waiting_catch_signals();
    json_t *result = json_pack("{sb s[]}", "found", false, "tests");
    bool is_well = hunt_modules(invocation, modules, result);
    mark_known(json_object_get(result, "tests"), known);
    struct suite_totals totals = suite_report_totals(result);
    if (!totals.tests && !(is_well && invocation->flags[FLAG_part])) {
        if (is_well)
            say("found no tests: the class path needs JUnit or TestNG, and --include, --exclude and --tags must leave "
                "some");
        json_decref(result);
        return EXIT_REPRISE_FAILED;
    }
    if (totals.failing)
        name_idle_patterns(json_object_get(result, "tests"), known);
    json_object_set_new(result, "found", json_boolean(totals.failing));
    suite_list_add(invocation, result);
    is_well &= !xml_path || write_xml(&xml, xml_path, result);
    if (invocation->flags[FLAG_json])
        output_json(json_incref(result));
    else
        suite_report_print(stdout, result);
    json_decref(result);
    if (totals.tests && totals.not_hunted == totals.tests) {
        say("none of the tests could be hunted");
        is_well = false;
    }
    return totals.failing ? 1 : is_well ? 0 : EXIT_REPRISE_FAILED;
}

int suite_hunt_run(const struct invocation *invocation)
{
    static struct buffer modules;
    check_flags(invocation);
    suite_list_folder(invocation);
    json_t *known = read_known(invocation->flags[FLAG_known]);
    if (invocation->flags[FLAG_build]) {
        waiting_catch_signals();
        build_modules_find(invocation->operands, invocation->operand_count, &modules);
    }
    int status = hunt_and_report(invocation, &modules, known);
    json_decref(known);
    fflush(stdout);
    waiting_pass_signal_on();
    return status;
}
