/* Class files are found by their names; whether they have tests is for the frameworks to say. */
#include "analysis/suite/discovery.h"

#include "analysis/hunt/trial_output.h"
#include "analysis/suite/runner.h"
#include "base/buffer_items.h"
#include "base/printable.h"
#include "base/waiting.h"
#include "replay/worlds/simulated/simulated.h"

#include <ctype.h>
#include <fts.h>
#include <math.h>
#include <string.h>
#include <zip.h>

enum { TICKS_PER_CLASS = 1000000000 };

/* Names with a hyphen are module-info, package-info and what lies in META-INF. */
static void add_class(const char *path, struct buffer *names)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ".class") != 0 || strchr(path, '-') || !printable_as_it_is(path))
        return;
    for (const char *dollar = path; (dollar = strchr(dollar, '$')); dollar++)
        if (isdigit((unsigned char)dollar[1]))
            return;
    char *name = problem_require_memory(strndup(path, (size_t)(suffix - path)));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    BUFFER_PUSH(names, char *, name);
}

static void scan_directory(const char *directory, struct buffer *names)
{
    FTS *walk = fts_open((char *[]){(char *)directory, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F) {
            const char *inside = entry->fts_path + strlen(directory);
            add_class(inside + (*inside == '/'), names);
        }
    if (walk)
        fts_close(walk);
}

static bool scan_jar(const char *jar, struct buffer *names)
{
    zip_t *archive = zip_open(jar, ZIP_RDONLY, NULL);
    if (!archive)
        return false;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++)
        add_class(zip_get_name(archive, (zip_uint64_t)i, 0) ?: "", names);
    zip_discard(archive);
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool discovery_scan(const char *place, json_t *classes, struct problem *problem)
{
    LOCAL_BUFFER(names);
    struct stat status;
    if (stat(place, &status) == 0 && S_ISDIR(status.st_mode))
        scan_directory(place, &names);
    else if (!scan_jar(place, &names))
        return problem_set(problem, "%s is neither a directory nor a jar", place);
    BUFFER_SORT(&names, char *, compare_names);
    BUFFER_EACH (char *, name, &names) {
        json_array_append_new(classes, printable_json(*name));
        free(*name);
    }
    return names.length || problem_set(problem, "%s has no class files; are the tests compiled?", place);
}

static void pass_on(const struct runner_report *report)
{
    if (strcmp(report->kind, "class") == 0)
        machine_pause_at(machine_tick() + TICKS_PER_CLASS);
    forks_tell(
        json_pack("[ooo]", printable_json(report->kind), printable_json(report->test), printable_json(report->detail)));
}

static void list(void *classes)
{
    struct problem problem;
    runner_listen(pass_on);
    if (runner_begin("list", classes, &problem)) {
        enum machine_outcome outcome = trial_approach(NULL);
        if (simulated_refusal())
            problem_set(&problem, "listing its tests needs %s", simulated_refusal());
        else if (outcome == MACHINE_PAUSED)
            problem_set(&problem, "listing its tests does not end");
        else
            problem_set(&problem, "listing its tests ends the program. %s", trial_output());
    }
    pass_on(&(struct runner_report){"stopped", "", problem.text});
}

static const char *field_of(const json_t *report, size_t index)
{
    return json_string_value(json_array_get(report, index)) ?: "";
}

/* Takes from `left` the classes that the listing came to. */
static void take_in(const struct fork_result *result, const struct test_selection *selection, json_t *left,
                    json_t *tests)
{
    const char *class = NULL, *trouble = result->trouble;
    for (size_t i = 0; i < json_array_size(result->messages); i++) {
        const json_t *report = json_array_get(result->messages, i);
        const char *kind = field_of(report, 0), *name = field_of(report, 1), *detail = field_of(report, 2);
        if (strcmp(kind, "class") == 0) {
            class = name;
            json_array_remove(left, 0);
        } else if (strcmp(kind, "test") == 0) {
            if (selection_may_have(selection, name) && selection_has_tags(selection, detail))
                json_object_set_new(tests, name, json_null());
        } else if (strcmp(kind, "broken") == 0) {
            json_object_set_new(tests, name, json_string(detail));
        } else if (strcmp(kind, "end") == 0) {
            return;
        } else {
            trouble = detail;
        }
    }
    json_object_set_new(tests, class ?: json_string_value(json_array_get(left, 0)), json_string(trouble));
    if (!class)
        json_array_remove(left, 0);
}

json_t *discovery_list(struct forks *forks, const json_t *classes, const struct test_selection *selection,
                       struct problem *problem)
{
    json_t *tests = json_object(), *left = json_array();
    for (size_t i = 0; i < json_array_size(classes); i++)
        if (selection_may_have(selection, json_string_value(json_array_get(classes, i))))
            json_array_append(left, json_array_get(classes, i));
    bool goes_on = true;
    while (json_array_size(left) &&
           (goes_on = waiting_may_go_on(problem) && forks_start(forks, list, left, INFINITY, problem))) {
        struct fork_result result;
        while (!forks_await(forks, &result))
            continue;
        take_in(&result, selection, left, tests);
        json_decref(result.messages);
    }
    json_decref(left);
    if (goes_on)
        return tests;
    json_decref(tests);
    return NULL;
}
