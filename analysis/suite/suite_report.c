/* Tells each find in full, and then sums up. */
#include "analysis/suite/suite_report.h"

#include "analysis/hunt/finding.h"
#include "base/printable.h"
#include "base/problem.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_PER_REASON = 3 };

static bool is_set(const json_t *test, const char *field)
{
    return json_is_true(json_object_get(test, field));
}

static const char *text_of(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field)) ?: "";
}

struct suite_totals suite_report_totals(const json_t *result)
{
    const json_t *tests = json_object_get(result, "tests");
    struct suite_totals totals = {.tests = json_array_size(tests)};
    for (size_t i = 0; i < totals.tests; i++) {
        const json_t *test = json_array_get(tests, i);
        ++*(is_set(test, "found")          ? is_set(test, "known") ? &totals.known : &totals.failing
            : *text_of(test, "not_hunted") ? &totals.not_hunted
            : is_set(test, "set_aside")    ? &totals.set_aside
                                           : &totals.clean);
    }
    return totals;
}

static void print_names(FILE *stream, const char *lead, const json_t *names, size_t most, const char *after)
{
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count && i < most; i++) {
        fputs(i ? ", " : lead, stream);
        printable_print(stream, json_string_value(json_array_get(names, i)) ?: "");
    }
    if (count > most)
        fprintf(stream, " and %zu more", count - most);
    fputs(count ? after : "", stream);
}

static void print_find(FILE *stream, const json_t *test)
{
    print_names(stream, "It passes alone, and fails after ", json_object_get(test, "after"), SIZE_MAX,
                *text_of(test, "polluter") ? ", which pollutes it. The rest is of both together.\n"
                                           : ". The rest is of them all together.\n");
    print_names(stream, "It fails alone, and passes after ", json_object_get(test, "needs"), SIZE_MAX, ".\n");
    finding_print(stream, test);
    fputs("\nRecorded as ", stream);
    printable_print(stream, text_of(test, "recording"));
    fputs(".\n", stream);
}

static void print_reasons(FILE *stream, const json_t *tests)
{
    json_t *by_reason = json_object(), *names;
    const char *reason;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        if (*(reason = text_of(test, "not_hunted")) && !json_object_get(by_reason, reason))
            json_object_set_new(by_reason, reason, json_array());
        json_array_append(json_object_get(by_reason, reason), json_object_get(test, "test"));
    }
    json_object_foreach(by_reason, reason, names)
    {
        print_names(stream, "  not hunted  ", names, NAMES_PER_REASON, ": ");
        printable_print(stream, reason);
        fputc('\n', stream);
    }
    json_decref(by_reason);
}

const char *suite_report_outcome(const json_t *test)
{
    if (!is_set(test, "found"))
        return *text_of(test, "not_hunted") ? "not-hunted" : is_set(test, "set_aside") ? "set-aside" : "clean";
    bool is_of_order =
        json_array_size(json_object_get(test, "after")) || json_array_size(json_object_get(test, "needs"));
    return is_set(test, "known") ? "known" : is_of_order ? "order" : is_set(test, "passes") ? "flaky" : "fails";
}

static void print_headline(FILE *stream, const json_t *test)
{
    fprintf(stream, "  %-12s", suite_report_outcome(test));
    printable_print(stream, text_of(test, "test"));
    fputs("  (", stream);
    printable_print(stream, text_of(test, "recording"));
    fputs(")\n", stream);
}

void suite_report_print(FILE *stream, const json_t *result)
{
    const json_t *tests = json_object_get(result, "tests");
    struct suite_totals totals = suite_report_totals(result);
    for (size_t i = 0; i < totals.tests; i++) {
        const json_t *test = json_array_get(tests, i);
        if (!is_set(test, "found") || is_set(test, "known"))
            continue;
        fputs("== ", stream);
        printable_print(stream, text_of(test, "test"));
        fputs("\n\n", stream);
        print_find(stream, test);
        fputc('\n', stream);
    }
    fprintf(stream, "%zu test%s in %.0f s (seed %" JSON_INTEGER_FORMAT "): %zu failed, ", totals.tests,
            totals.tests == 1 ? "" : "s", json_number_value(json_object_get(result, "seconds")),
            json_integer_value(json_object_get(result, "seed")), totals.failing + totals.known);
    if (totals.known)
        fprintf(stream, "%zu of them known, ", totals.known);
    fprintf(stream, "%zu clean, %zu with nothing to vary, %zu not hunted.\n", totals.clean, totals.set_aside,
            totals.not_hunted);
    for (size_t i = 0; i < totals.tests; i++)
        if (is_set(json_array_get(tests, i), "found"))
            print_headline(stream, json_array_get(tests, i));
    print_reasons(stream, tests);
    if (json_integer_value(json_object_get(result, "orders")) < 2)
        fputs("The tests were not run in both orders, so one that pollutes another may have been missed.\n", stream);
}

/* What is printable has no character that XML forbids, but for the last two of the basic plane. */
static void print_xml_text(FILE *stream, const char *text, size_t length)
{
    char *part = problem_require_memory(strndup(text, length)), *safe = NULL;
    FILE *memory = problem_require_memory(open_memstream(&safe, &length));
    printable_print_lines(memory, part);
    fclose(memory);
    for (const char *at = safe; *at; at++)
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
            at += 1 + fprintf(stream, "?");
        else if (strchr("<>&\"", *at))
            fprintf(stream, "&#%d;", *at);
        else
            fputc(*at, stream);
    free(safe);
    free(part);
}

static void print_attribute(FILE *stream, const char *name, const char *text, size_t length)
{
    fprintf(stream, " %s=\"", name);
    print_xml_text(stream, text, length);
    fputc('"', stream);
}

static void print_xml_find(FILE *stream, const json_t *test)
{
    const json_t *failure = json_object_get(test, "failure");
    const char *element = is_set(test, "known") ? "skipped" : "failure";
    char *story = NULL;
    size_t length;
    FILE *memory = problem_require_memory(open_memstream(&story, &length));
    print_find(memory, test);
    fclose(memory);
    fprintf(stream, "<%s", element);
    print_attribute(stream, "message", is_set(test, "known") ? "a known failure" : text_of(failure, "message"),
                    SIZE_MAX);
    if (!is_set(test, "known"))
        print_attribute(stream, "type", text_of(failure, "kind"), SIZE_MAX);
    fputc('>', stream);
    print_xml_text(stream, story, length);
    fprintf(stream, "</%s>", element);
    free(story);
}

static void print_xml_test(FILE *stream, const json_t *test)
{
    const char *name = text_of(test, "test"), *hash = strchr(name, '#');
    fputs("    <testcase", stream);
    print_attribute(stream, "classname", name, strcspn(name, "#"));
    print_attribute(stream, "name", hash ? hash + 1 : name, SIZE_MAX);
    fprintf(stream, " time=\"%.3f\">", json_number_value(json_object_get(test, "seconds")));
    if (is_set(test, "found")) {
        print_xml_find(stream, test);
    } else if (*text_of(test, "not_hunted")) {
        fputs("<skipped", stream);
        print_attribute(stream, "message", text_of(test, "not_hunted"), SIZE_MAX);
        fputs("/>", stream);
    }
    fputs("</testcase>\n", stream);
}

void suite_report_print_xml(FILE *stream, const json_t *result)
{
    struct suite_totals totals = suite_report_totals(result);
    fprintf(
        stream,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"reprise hunt\" tests=\"%zu\" "
        "failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n",
        totals.tests, totals.failing, totals.known + totals.not_hunted,
        json_number_value(json_object_get(result, "seconds")));
    for (size_t i = 0; i < totals.tests; i++)
        print_xml_test(stream, json_array_get(json_object_get(result, "tests"), i));
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
