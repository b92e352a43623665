/* Probes the calls through which anything that a trial varies reaches a program, and looks at who makes them. The
 * frameworks, reflection and class loading read clocks and hashes for every test, so those calls do not count. */
#include "analysis/suite/survey.h"

#include "analysis/hunt/junit.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/trial_output.h"
#include "analysis/hunt/uncaught.h"
#include "analysis/hunt/warmup.h"
#include "analysis/origin.h"
#include "analysis/suite/runner.h"
#include "base/host_clock.h"
#include "base/printable.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

enum { PATIENCE = 16, MOST_TICKS = 2000000000, WARMING_TICKS = 100000000, WARMING_TESTS = 4 };

static const char varying_methods[] = "hashCode identityHashCode currentTimeMillis nanoTime getNanoTimeAdjustment "
                                      "availableProcessors getCommonPoolParallelism list listFiles opendir socket "
                                      "socket0 socketCreate makePipe";

static struct {
    json_t *parts;
    bool varies, has_ended;
} survey;

static const struct symbol *called_name(const struct method *method, uint32_t offset)
{
    const uint8_t *call = method->info->code + offset;
    return *call < BC_invokevirtual || *call > BC_invokeinterface
               ? NULL
               : constant_member_name(method->holder->file, read_u2(call + 1));
}

static bool may_vary(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                     struct method *callee)
{
    (void)kind;
    (void)field;
    const char *holder = callee ? callee->holder->name->text : "";
    if (option_is_among(holder,
                        "java/lang/ref/Reference java/util/ImmutableCollections$SetN$SetNIterator "
                        "java/util/ImmutableCollections$MapN$MapNIterator java/util/ImmutableCollections$Set12$1"))
        return callee->name == SYMBOL("<init>");
    const struct symbol *name = called_name(method, offset);
    return name && option_is_among(name->text, varying_methods);
}

static bool is_housekeeping(const struct method *method)
{
    static const char *const starts[] = {"java/lang/Class",
                                         "java/lang/invoke/MethodHandleNatives",
                                         "java/lang/Module",
                                         "java/lang/reflect/Proxy",
                                         "jdk/internal/loader",
                                         "sun/reflect/annotation",
                                         "java/lang/invoke/MethodType"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (option_after(method->holder->name->text, starts[i]))
            return true;
    return false;
}

static bool is_for_subject(void)
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        if (origin_is_program(walk.method->holder))
            return points_is_subject(walk.method->holder);
        if (is_housekeeping(walk.method))
            break;
    }
    return false;
}

static bool has_own_hash(jref object)
{
    const struct method *hash = dispatch_find_instance_method(class_of(object), SYMBOL("hashCode"), SYMBOL("()I"));
    return hash && !(hash->access & ACC_NATIVE);
}

static void on_approaching(struct observer *observer, const struct probe_point *point)
{
    (void)observer;
    if (survey.varies)
        return;
    bool asks_hash = called_name(point->method, point->offset) == SYMBOL("hashCode");
    bool is_objects = point->callee && point->callee->access & ACC_NATIVE;
    survey.varies = (!asks_hash || is_objects || (point->object && !has_own_hash(point->object))) && is_for_subject();
}

static void hear(const struct runner_report *report)
{
    const char *rest = option_after(report->detail, report->test);
    if (strcmp(report->kind, "started") == 0 && rest && *rest == '[')
        json_array_append_new(survey.parts, printable_json(report->detail));
    survey.has_ended |= strcmp(report->kind, "end") == 0;
}

static bool run(const char *test, struct trial *trial, struct problem *problem)
{
    json_t *names = json_pack("[s]", test);
    bool has_begun = runner_begin("report", names, problem);
    json_decref(names);
    if (!has_begun)
        return false;
    if (trial->observer->approaching)
        probe_select(PROBE_CALL, may_vary);
    trial->plan.setting.patience = PATIENCE;
    trial_run(trial);
    buffer_free(&trial->plan.choices);
    return true;
}

static json_t *refusal(const struct problem *problem)
{
    return json_pack("{so}", "refusal", printable_json(problem->text));
}

/* The runner says why it refuses in its last line. */
static void explain_refusal(struct problem *problem)
{
    problem_set(problem, "%s", trial_output());
    size_t length = strlen(problem->text);
    if (length && problem->text[length - 1] == '\n')
        problem->text[length - 1] = '\0';
    const char *feed = strrchr(problem->text, '\n');
    if (feed)
        problem_set(problem, "%s", feed + 1);
}

json_t *survey_test(const char *test, const struct trial_rules *rules)
{
    struct observer observer = {.approaching = on_approaching};
    struct trial trial = {.observer = &observer};
    struct problem problem;
    double start = host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    trial_rules = *rules;
    trial_rules.is_test = true;
    trial_rules.max_ticks = rules->max_ticks > MOST_TICKS ? rules->max_ticks : MOST_TICKS;
    runner_listen(hear);
    do {
        survey = (typeof(survey)){.parts = json_array()};
        if (!run(test, &trial, &problem))
            return refusal(&problem);
    } while (uncaught_excuse(&trial.verdict));
    const struct verdict *verdict = &trial.verdict;
    if (verdict->kind == VERDICT_EXIT && verdict->signature == JUNIT_REFUSED)
        explain_refusal(&problem);
    else if (verdict->kind == VERDICT_UNSUPPORTED)
        problem_set(&problem, "it needs %s, which cannot be simulated", verdict->message);
    else if (verdict->kind == VERDICT_HANG && !rules->max_ticks)
        problem_set(&problem, "its first run had not ended after %d ticks; --max-ticks calls that a hang", MOST_TICKS);
    else if (verdict->kind == VERDICT_PASSED && !survey.has_ended)
        problem_set(&problem, "it exits with status 0 before JUnit has judged it");
    else
        return json_pack("{sb si sb sI sf so}", "fails", verdict_is_failure(verdict), "threads", trial.threads,
                         "varies", survey.varies || trial.has_started_threads, "ticks",
                         (json_int_t)trial.ticks + trial.hurried_nanos, "seconds",
                         host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - start, "parts",
                         survey.has_ended ? survey.parts : json_array());
    return refusal(&problem);
}

/* Nothing could stop this process's own run, or give back its memory. */
static void end_at_collection(struct observer *observer, const struct gc_event *event)
{
    (void)observer;
    (void)event;
    trial_fail(verdict_of(VERDICT_CUT_SHORT, 0, "it has shown enough"));
}

void survey_warm_up(const json_t *tests, const struct trial_rules *rules)
{
    struct problem ignored;
    size_t count = json_array_size(tests);
    trial_rules = *rules;
    trial_rules.is_test = true;
    trial_rules.max_ticks = WARMING_TICKS;
    if (!stage_reach_gate(&ignored))
        return;
    warmup_note_start();
    for (size_t i = 0; i < WARMING_TESTS && i < count; i++) {
        size_t place = count < WARMING_TESTS ? i : (2 * i + 1) * count / (2 * WARMING_TESTS);
        struct trial trial = {.observer = &(struct observer){.collected = end_at_collection}};
        if (run(json_string_value(json_array_get(tests, place)), &trial, &ignored))
            warmup_note_end();
    }
    stage_add_option(problem_require_memory(strdup(warmup_option())));
}
