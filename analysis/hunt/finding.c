/* The text is made from the JSON, so the two cannot disagree. */
#include "analysis/hunt/finding.h"

#include "analysis/hunt/stale_story.h"
#include "analysis/hunt/stored_plan.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

enum { WIDEST_NAME = 36, NAME_BYTES = 256, MOST_LETTERS = 26 };

/* Why something was not tried, and how the text says it. */
enum untried_reason { SWITCHED_OFF, NO_OCCASION, OUT_OF_REACH };
static const struct {
    const char *name, *lead;
} reasons[] = {
    [SWITCHED_OFF] = {"off", "Not varied, as asked"},
    [NO_OCCASION] = {"no occasion", "Not varied, since no trial came to it"},
    [OUT_OF_REACH] = {"out of reach", "Not tried"},
};

/* What is no variation. */
static const struct {
    const char *name, *words;
} limits[] = {
    {"races", "the race detector"},
    {"long-sleeps", "stalls as long as the program's longest sleep"},
    {"long-timeouts", "stalls as long as its longer timeouts (see --short-timeout)"},
};

static json_t *variations_json(unsigned variations)
{
    json_t *names = json_array();
    for (size_t i = 0; i < VARIATION_COUNT; i++)
        if (variations >> i & 1)
            json_array_append_new(names, json_string(variation_info[i].spelling));
    return names;
}

static json_t *access_json(const struct seen_access *access, const char *at)
{
    return json_pack("{so sb so}", "thread", printable_json(*access->thread ? access->thread : NULL), "write",
                     access->write, "at", printable_json(*at ? at : NULL));
}

json_t *finding_races_json(const struct seen_race *races, size_t count)
{
    json_t *all = json_array();
    for (const struct seen_race *race = races; race < races + count; race++)
        json_array_append_new(all, json_pack("{so s[oo]}", "field", printable_json(race->field), "accesses",
                                             access_json(&race->accesses[0], ""),
                                             access_json(&race->accesses[1], race->at)));
    return all;
}

json_t *finding_messages_json(const struct verdict *verdicts, size_t count)
{
    json_t *all = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(all, printable_json(verdicts[i].message));
    return all;
}

static void add_untried(json_t *all, bool is_untried, const char *name, enum untried_reason reason)
{
    if (is_untried)
        json_array_append_new(all, json_pack("{ss ss}", "name", name, "reason", reasons[reason].name));
}

static json_t *untried_json(const struct hunt_result *result)
{
    const struct hunt_counts *counts = &result->counts;
    json_t *all = json_array();
    if (result->found)
        return all;
    /* Most programs have no virtual threads, and need not hear of them. */
    unsigned unsaid = counts->varied | (result->allowed & (VARIATION(MOUNTING) | VARIATION(CARRIERS)));
    for (size_t i = 0; i < VARIATION_COUNT; i++)
        add_untried(all, !(unsaid >> i & 1), variation_info[i].spelling,
                    result->allowed >> i & 1 ? NO_OCCASION : SWITCHED_OFF);
    bool has_threads = counts->threads > 1;
    add_untried(all, has_threads && !counts->has_watched_races, "races", OUT_OF_REACH);
    add_untried(all, has_threads && counts->has_long_sleep, "long-sleeps", OUT_OF_REACH);
    add_untried(all, has_threads && counts->has_long_timeout, "long-timeouts", OUT_OF_REACH);
    return all;
}

static const char *ending_of(const struct hunt_result *result)
{
    return result->found ? "failure" : result->is_interrupted ? "signal" : result->is_out_of_time ? "time" : "trials";
}

json_t *finding_json(const struct hunt_result *result)
{
    const struct hunt_counts *counts = &result->counts;
    json_t *object = json_object();
#define SET(name, value) json_object_set_new(object, name, value)
    SET("found", json_boolean(result->found));
    SET("trials", json_integer((json_int_t)counts->trials));
    SET("seconds", json_real((double)(int64_t)(result->seconds * 1000) / 1000));
    SET("seed", json_integer((json_int_t)result->seed));
    SET("threads", json_integer(counts->threads));
    SET("schedules", json_integer((json_int_t)counts->schedules));
    SET("unsupported", json_integer((json_int_t)counts->unsupported));
    SET("refusal", printable_json(counts->unsupported ? counts->refusal : NULL));
    SET("unfinished", json_integer((json_int_t)counts->unfinished));
    SET("ended_by", json_string(ending_of(result)));
    SET("untried", untried_json(result));
    SET("races", result->races ? json_incref(result->races) : json_array());
    SET("intended", result->intended ? json_incref(result->intended) : json_array());
    SET("failure", !result->found ? json_null()
                                  : json_pack("{ss so}", "kind", verdict_kind_name(result->verdict.kind), "message",
                                              printable_json(result->verdict.message)));
    SET("preemptions", result->found ? json_integer((json_int_t)result->preemptions) : json_null());
    SET("fails_plainly", json_boolean(result->fails_plainly));
    SET("fails_always", json_boolean(result->fails_always));
    SET("passes", json_boolean(result->passes));
    SET("passes_with", variations_json(result->passes_with));
    SET("mattered", variations_json(result->variations));
    SET("shrunk_in_part", json_boolean(result->is_shrunk_in_part));
    SET("cause", result->cause ? json_incref(result->cause) : json_array());
    SET("story", result->story ? json_incref(result->story) : json_array());
    if (result->rerun.has_run)
        SET("rerun", json_pack("{sb sI sI}", "failed", result->rerun.has_failed, "choices",
                               (json_int_t)result->rerun.choices, "made", (json_int_t)result->rerun.made));
#undef SET
    return object;
}

json_t *finding_of(const struct recording *recording)
{
    const char *text = recording->summary->finding;
    json_t *finding = text ? json_loads(text, 0, NULL) : NULL;
    json_object_del(finding, STORED_PLAN_FIELD);
    if (json_is_object(finding))
        return finding;
    json_decref(finding);
    return json_null();
}

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static void print_count(FILE *stream, const json_t *finding, const char *field, const char *noun, const char *after)
{
    json_int_t count = json_integer_value(json_object_get(finding, field));
    fprintf(stream, "%" JSON_INTEGER_FORMAT " %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void print_effort(FILE *stream, const json_t *finding)
{
    print_count(stream, finding, "trials", "trial", "");
    fprintf(stream, " (%.2f s; ", json_number_value(json_object_get(finding, "seconds")));
    print_count(stream, finding, "schedules", "distinct schedule", " of up to ");
    print_count(stream, finding, "threads", "thread", "; ");
    fprintf(stream, "seed %" JSON_INTEGER_FORMAT ").\n", json_integer_value(json_object_get(finding, "seed")));
    if (!json_integer_value(json_object_get(finding, "unsupported")))
        return;
    print_count(stream, finding, "unsupported", "trial", " could not run to the end, for want of ");
    printable_print(stream, text_of(json_object_get(finding, "refusal")));
    fputs(".\n", stream);
}

static void print_variations(FILE *stream, const json_t *names, bool is_cause)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        for (const struct variation_info *info = variation_info; info < variation_info + VARIATION_COUNT; info++)
            if (strcmp(info->spelling, text_of(json_array_get(names, i))) == 0) {
                if (is_cause)
                    fprintf(stream, "It depends on %s (--without %s rules that out).\n", info->words, info->spelling);
                else
                    fprintf(stream, "One that passes differs in %s (%s).\n", info->words, info->spelling);
            }
}

static void print_conditions(FILE *stream, const json_t *finding)
{
    if (json_is_true(json_object_get(finding, "fails_always"))) {
        fputs("The program fails on every schedule that was tried: this is no heisenbug.\n", stream);
    } else if (json_is_false(json_object_get(finding, "passes"))) {
        fputs(
            "It fails when each thread runs until it blocks and nothing is varied. There were too few trials to tell\n"
            "whether it ever passes.\n",
            stream);
    } else if (json_is_true(json_object_get(finding, "fails_plainly"))) {
        fputs("It fails when each thread runs until it blocks and nothing is varied; other trials pass.\n", stream);
        print_variations(stream, json_object_get(finding, "passes_with"), false);
    } else {
        fputs("It takes ", stream);
        print_count(stream, finding, "preemptions", "preemption", ".\n");
        if (json_is_true(json_object_get(finding, "shrunk_in_part")))
            fputs("Shrinking ran out of effort or time, so fewer may do.\n", stream);
        print_variations(stream, json_object_get(finding, "mattered"), true);
    }
}

static void print_stale(FILE *stream, const json_t *stale, int indent)
{
    if (!stale)
        return;
    fprintf(stream, "%*sTo forbid that, ", indent, "");
    printable_print(stream, text_of(json_object_get(stale, "remedy")));
    fprintf(stream, ".\n%*s%s.\n", indent, "", stale_story_cause_words(text_of(json_object_get(stale, "takes"))));
}

/* With its id, if another thread of these steps has the same name. */
static void name_thread(char name[static NAME_BYTES], const json_t *step, const json_t *steps)
{
    const json_t *thread = json_object_get(step, "thread"), *id = json_object_get(step, "thread_id");
    snprintf(name, NAME_BYTES, "%s", text_of(thread));
    for (size_t i = 0; i < json_array_size(steps) && json_is_integer(id); i++) {
        const json_t *other = json_array_get(steps, i), *other_id = json_object_get(other, "thread_id");
        if (json_is_integer(other_id) && !json_equal(id, other_id) &&
            json_equal(thread, json_object_get(other, "thread")))
            snprintf(name, NAME_BYTES, "%.200s #%" JSON_INTEGER_FORMAT, text_of(thread), json_integer_value(id));
    }
}

static void print_errand(FILE *stream, const json_t *errand, int indent)
{
    if (!errand)
        return;
    fprintf(stream, "%*sset going as ", indent, "");
    printable_print(stream, text_of(json_object_get(errand, "thread")));
    fputc(' ', stream);
    printable_print(stream, text_of(json_object_get(errand, "text")));
    fputs(" at ", stream);
    printable_print(stream, text_of(json_array_get(json_object_get(errand, "at"), 0)));
    fputc('\n', stream);
}

/* A cause's steps have letters, and their first frame on the same line. */
static void print_steps(FILE *stream, const json_t *steps, bool is_cause)
{
    size_t width = 0;
    char name[NAME_BYTES];
    for (size_t i = 0; i < json_array_size(steps); i++) {
        name_thread(name, json_array_get(steps, i), steps);
        width = MAX(width, strnlen(name, WIDEST_NAME));
    }
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i), *frames = json_object_get(step, "at");
        name_thread(name, step, steps);
        if (is_cause)
            fprintf(stream, "  %c) ", (char)('A' + i % MOST_LETTERS));
        else
            fprintf(stream, "%s%3zu. ", i ? "" : "\n", i + 1);
        printable_print(stream, name);
        fprintf(stream, "%*s", (int)(width + 2 - strnlen(name, WIDEST_NAME)), "");
        printable_print(stream, text_of(json_object_get(step, "text")));
        const json_t *errand = json_object_get(step, "set_going_by");
        for (size_t j = 0; j < json_array_size(frames) && !(errand && j); j++) {
            if (is_cause && !j)
                fputs(" at ", stream);
            else
                fprintf(stream, "\n%*s", (int)width + 14, j ? "from " : "at ");
            printable_print(stream, text_of(json_array_get(frames, j)));
        }
        fputc('\n', stream);
        print_errand(stream, errand, (int)width + 9);
        print_stale(stream, json_object_get(step, "stale"), (int)width + 7);
    }
}

static void print_cause(FILE *stream, const json_t *steps)
{
    if (!json_array_size(steps))
        return;
    char first = strcmp(text_of(json_object_get(json_array_get(steps, 0), "role")), "before") == 0 ? 'B' : 'A';
    fprintf(stream, "This happens if %c) comes before %c), and not the other way round:\n", first, first + 1);
    print_steps(stream, steps, true);
    fputc('\n', stream);
}

static void print_rerun(FILE *stream, const json_t *rerun)
{
    if (!rerun)
        return;
    fputs(json_is_true(json_object_get(rerun, "failed")) ? "The recorded schedule still fails"
                                                         : "The recorded schedule no longer fails",
          stream);
    fprintf(stream, "; %" JSON_INTEGER_FORMAT " of its ", json_integer_value(json_object_get(rerun, "made")));
    print_count(stream, rerun, "choices", "choice", " could be made.\n");
}

static void print_untried(FILE *stream, const json_t *untried, enum untried_reason reason)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(untried); i++) {
        const json_t *entry = json_array_get(untried, i);
        const char *words = text_of(json_object_get(entry, "name"));
        if (strcmp(text_of(json_object_get(entry, "reason")), reasons[reason].name) != 0)
            continue;
        for (size_t j = 0; j < COUNT_OF(limits); j++)
            words = strcmp(words, limits[j].name) == 0 ? limits[j].words : words;
        if (count++)
            fputs(reason == OUT_OF_REACH ? "; " : ", ", stream);
        else
            fprintf(stream, "%s: ", reasons[reason].lead);
        printable_print(stream, words);
    }
    if (count)
        fputs(".\n", stream);
}

static void print_access(FILE *stream, const json_t *access)
{
    const json_t *thread = json_object_get(access, "thread"), *at = json_object_get(access, "at");
    fputs(json_is_true(json_object_get(access, "write")) ? "a write by " : "a read by ", stream);
    fputs(json_is_string(thread) ? "\"" : "a thread that has ended", stream);
    printable_print(stream, text_of(thread));
    fputs(json_is_string(thread) ? "\"" : "", stream);
    fputs(json_is_string(at) ? " at " : "", stream);
    printable_print(stream, text_of(at));
}

static void print_races(FILE *stream, const json_t *races)
{
    if (json_array_size(races))
        fputs("\nData races in the program's code (--fail-on-race makes them failures):\n", stream);
    for (size_t i = 0; i < json_array_size(races); i++) {
        const json_t *race = json_array_get(races, i), *accesses = json_object_get(race, "accesses");
        fputs("  ", stream);
        printable_print(stream, text_of(json_object_get(race, "field")));
        fputs(": ", stream);
        print_access(stream, json_array_get(accesses, 0));
        fputs(", then ", stream);
        print_access(stream, json_array_get(accesses, 1));
        fputc('\n', stream);
    }
}

static void print_reservations(FILE *stream, const json_t *finding)
{
    if (strcmp(text_of(json_object_get(finding, "ended_by")), "signal") == 0)
        fputs("A signal ended the hunt early.\n", stream);
    if (json_integer_value(json_object_get(finding, "unfinished")))
        print_count(stream, finding, "unfinished", "trial",
                    " had run very long when the hunt ended, but not long enough to be called a hang.\n");
    if (json_integer_value(json_object_get(finding, "threads")) < 2)
        fputs("No second thread ran, so no interleaving was tested.\n", stream);
    else if (json_integer_value(json_object_get(finding, "schedules")) < 2)
        fputs("Only one schedule ran, so no other interleaving was tested.\n", stream);
    const json_t *intended = json_object_get(finding, "intended");
    for (size_t i = 0; i < json_array_size(intended); i++) {
        fputs("Taken as intended, since the plain run passes with it: ", stream);
        printable_print(stream, text_of(json_array_get(intended, i)));
        fputs(".\n", stream);
    }
    for (enum untried_reason reason = 0; reason < COUNT_OF(reasons); reason++)
        print_untried(stream, json_object_get(finding, "untried"), reason);
    print_races(stream, json_object_get(finding, "races"));
}

void finding_print(FILE *stream, const json_t *finding)
{
    print_rerun(stream, json_object_get(finding, "rerun"));
    const json_t *failure = json_object_get(finding, "failure");
    fputs(json_is_object(failure) ? "Found a failure in " : "Found no failure in ", stream);
    print_effort(stream, finding);
    if (!json_is_object(failure)) {
        print_reservations(stream, finding);
        return;
    }
    fputs("\n  ", stream);
    printable_print(stream, text_of(json_object_get(failure, "kind")));
    fputs(": ", stream);
    printable_print_lines(stream, text_of(json_object_get(failure, "message")));
    fputs("\n\n", stream);
    print_cause(stream, json_object_get(finding, "cause"));
    print_conditions(stream, finding);
    print_steps(stream, json_object_get(finding, "story"), false);
}
