/* The text is made from the JSON, so the two cannot disagree. */
#include "analysis/hunt/finding.h"

#include "analysis/hunt/stored_plan.h"
#include "base/printable.h"

#include <string.h>
#include <sys/param.h>

enum { WIDEST_NAME = 36 };

static json_t *variations_json(unsigned variations)
{
    json_t *names = json_array();
    for (size_t i = 0; i < VARIATION_COUNT; i++)
        if (variations >> i & 1)
            json_array_append_new(names, json_string(variation_info[i].spelling));
    return names;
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
    SET("failure", !result->found ? json_null()
                                  : json_pack("{ss so}", "kind", verdict_kind_name(result->verdict.kind), "message",
                                              printable_json(result->verdict.message)));
    SET("preemptions", result->found ? json_integer((json_int_t)result->preemptions) : json_null());
    SET("fails_plainly", json_boolean(result->fails_plainly));
    SET("fails_always", json_boolean(result->fails_always));
    SET("mattered", variations_json(result->variations));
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

static void print_variations(FILE *stream, const json_t *names, const char *lead)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        for (const struct variation_info *info = variation_info; info < variation_info + VARIATION_COUNT; info++)
            if (strcmp(info->spelling, text_of(json_array_get(names, i))) == 0)
                fprintf(stream, "%s %s (--without %s rules that out).\n", lead, info->words, info->spelling);
}

static void print_cause(FILE *stream, const json_t *finding)
{
    const json_t *variations = json_object_get(finding, "mattered");
    if (json_is_true(json_object_get(finding, "fails_always"))) {
        fputs("The program fails on every schedule that was tried: this is no heisenbug.\n", stream);
    } else if (json_is_true(json_object_get(finding, "fails_plainly"))) {
        fputs("It fails when each thread runs until it blocks and nothing is varied; other trials pass.\n", stream);
        print_variations(stream, variations, "It depends on");
    } else {
        fputs("It takes ", stream);
        print_count(stream, finding, "preemptions", "preemption", ".\n");
        print_variations(stream, variations, "It depends on");
    }
}

static void print_story(FILE *stream, const json_t *steps)
{
    size_t width = 0;
    for (size_t i = 0; i < json_array_size(steps); i++)
        width = MAX(width, strnlen(text_of(json_object_get(json_array_get(steps, i), "thread")), WIDEST_NAME));
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i), *frames = json_object_get(step, "at");
        const char *thread = text_of(json_object_get(step, "thread"));
        fprintf(stream, "%s%3zu. ", i ? "" : "\n", i + 1);
        printable_print(stream, thread);
        fprintf(stream, "%*s", (int)(width + 2 - strnlen(thread, WIDEST_NAME)), "");
        printable_print(stream, text_of(json_object_get(step, "text")));
        fputc('\n', stream);
        for (size_t j = 0; j < json_array_size(frames); j++) {
            fprintf(stream, "%*s", (int)width + 14, j ? "from " : "at ");
            printable_print(stream, text_of(json_array_get(frames, j)));
            fputc('\n', stream);
        }
    }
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

void finding_print(FILE *stream, const json_t *finding)
{
    print_rerun(stream, json_object_get(finding, "rerun"));
    const json_t *failure = json_object_get(finding, "failure");
    fputs(json_is_object(failure) ? "Found a failure in " : "Found no failure in ", stream);
    print_effort(stream, finding);
    if (!json_is_object(failure)) {
        if (json_integer_value(json_object_get(finding, "threads")) < 2)
            fputs("No second thread ran, so no interleaving was tested.\n", stream);
        else if (json_integer_value(json_object_get(finding, "schedules")) < 2)
            fputs("Only one schedule ran, so no other interleaving was tested.\n", stream);
        return;
    }
    fputs("\n  ", stream);
    printable_print(stream, text_of(json_object_get(failure, "kind")));
    fputs(": ", stream);
    printable_print_lines(stream, text_of(json_object_get(failure, "message")));
    fputs("\n\n", stream);
    print_cause(stream, finding);
    print_story(stream, json_object_get(finding, "story"));
}
