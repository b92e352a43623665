/* reprise heap: questions about the heap at any instant of a recording, or in a dump. */
#include "analysis/heap/histogram.h"
#include "analysis/heap/hprof.h"
#include "analysis/heap/machine_graph.h"
#include "analysis/heap/oql.h"
#include "analysis/oom/allocation_profile.h"
#include "analysis/oom/spaces.h"
#include "analysis/oom/waste.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/heap/batch.h"
#include "cli/heap/dumps.h"
#include "cli/heap/heap_text.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "vm/machine.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 10, DEFAULT_DEPTH = 4, DEFAULT_FIELDS = 100, DEEPEST = 200 };

struct heap_question {
    const struct invocation *invocation;
    enum flag mode;
    bool is_in_batch;
    struct oql_query *query;
    struct instant since;
    struct result_file dump;
};

static void show(const struct heap_question *question, json_t *answer, void (*print)(json_t *answer))
{
    (question->invocation->flags[FLAG_json] ? output_json : print)(answer);
}

static size_t top(const struct heap_question *question, size_t if_absent)
{
    return flag_number(question->invocation, FLAG_top, if_absent);
}

/* The text shows a total, for which it needs every row. */
static size_t histogram_rows(const struct heap_question *question)
{
    return question->is_in_batch || question->invocation->flags[FLAG_json] ? top(question, SIZE_MAX) : SIZE_MAX;
}

static void show_histogram(const struct heap_question *question, json_t *rows)
{
    if (question->invocation->flags[FLAG_json])
        output_json(rows);
    else
        heap_text_histogram(rows, top(question, SIZE_MAX));
}

static bool find(const struct heap_question *question, struct inspector *inspector, object_number *object,
                 struct problem *problem)
{
    const char *words = question->invocation->flags[question->mode == FLAG_root_path ? FLAG_root_path : FLAG_object];
    *object = words ? inspector_find(inspector, words, problem) : 0;
    return *object || !words;
}

static json_t *summarise(const struct heap_graph *graph)
{
    struct class_share live = {0}, dead = {0};
    GRAPH_EACH_OBJECT (object, graph) {
        struct class_share *share = graph_is_live(graph, object) ? &live : &dead;
        share->instances++;
        share->bytes += (int64_t)graph_bytes(graph, object);
    }
    const struct object_model *model = &graph->dump.model;
    json_t *summary =
        graph->layout.is_dump
            ? json_pack("{sI s{si si si si}}", "used_bytes", (json_int_t)live.bytes + dead.bytes, "layout",
                        "header_bytes", (int)model->header_bytes, "array_header_bytes", (int)model->array_header_bytes,
                        "reference_bytes", (int)model->reference_bytes, "alignment", (int)model->alignment)
            : spaces_summary();
    json_object_update_new(summary, json_pack("{sI sI si sI so*}", "live_objects", (json_int_t)live.instances,
                                              "live_bytes", (json_int_t)live.bytes, "classes", (int)graph->class_count,
                                              "threads", (json_int_t)BUFFER_COUNT(&graph->threads, struct graph_thread),
                                              "tick", graph->layout.is_dump ? NULL : json_integer(machine_tick())));
    return summary;
}

/* `earlier` has what is to be taken away from the histogram. */
static json_t *work_out(const struct heap_question *question, struct inspector *inspector, struct histogram *earlier,
                        struct problem *problem)
{
    const struct invocation *invocation = question->invocation;
    object_number object;
    if (!find(question, inspector, &object, problem))
        return NULL;
    switch (question->mode) {
    case FLAG_histo:
    case FLAG_since:
        histogram_add_graph(earlier, inspector->graph, invocation->flags[FLAG_garbage], 1);
        return histogram_finish(earlier, histogram_rows(question));
    case FLAG_dominators:
        return inspector_dominators(inspector, object, top(question, DEFAULT_WIDTH),
                                    flag_number(invocation, FLAG_depth, DEFAULT_DEPTH));
    case FLAG_object:
        return inspector_object(inspector, object, top(question, DEFAULT_FIELDS));
    case FLAG_root_path:
        return inspector_path(inspector->graph, object);
    case FLAG_query:
        return oql_run(question->query, inspector, top(question, SIZE_MAX), problem);
    case FLAG_waste:
        return waste_report(inspector->graph, top(question, DEFAULT_WIDTH));
    default:
        return summarise(inspector->graph);
    }
}

static void answer(const struct heap_question *question, const struct heap_graph *graph, struct histogram *earlier)
{
    static void (*const printers[FLAG_COUNT])(json_t *) = {
        [FLAG_summary] = heap_text_summary, [FLAG_waste] = heap_text_waste,    [FLAG_dominators] = heap_text_dominators,
        [FLAG_object] = heap_text_object,   [FLAG_root_path] = heap_text_path, [FLAG_query] = heap_text_results};
    struct inspector inspector = {.graph = graph};
    struct problem problem;
    json_t *result = work_out(question, &inspector, earlier, &problem);
    if (!result)
        fail("%s", problem.text);
    if (question->mode == FLAG_histo || question->mode == FLAG_since)
        show_histogram(question, result);
    else
        show(question, dumps_mark(graph, result), printers[question->mode]);
    inspector_free(&inspector);
}

static void write_dump(const struct heap_question *question, const struct replaying *replaying,
                       struct heap_graph *graph)
{
    const char *path = question->dump.path, *ending = strrchr(path, '.');
    if (current_thread->exception && class_of(current_thread->exception)->name == SYMBOL("java/lang/OutOfMemoryError"))
        graph->failed_thread = machine_graph_current_thread();
    uint64_t bytes = hprof_write(graph, question->dump.whole.descriptor, replaying->recording->launch->started_millis,
                                 ending && strcmp(ending, ".gz") == 0);
    if (!bytes)
        fail("cannot write %s: %s", path, strerror(errno));
    if (question->invocation->flags[FLAG_json])
        output_json(json_pack("{so sI}", "file", printable_json(path), "bytes", (json_int_t)bytes));
}

static void build_graph_at(struct replayer *replayer, const struct instant *instant, struct heap_graph *graph)
{
    replaying_reach(replayer, instant);
    if (!replayer_has_run(replayer))
        fail("the recording ends before its machine has run, so it has no heap");
    machine_graph_build(graph);
}

static int ask_recording(struct replaying *replaying, struct replayer *replayer)
{
    const struct heap_question *question = replaying->context;
    struct heap_graph graph;
    struct histogram earlier = {0};
    if (replaying->observers)
        replaying_check(replayer, allocation_profile_begin(replayer, &(struct allocation_profile_options){0}));
    if (question->mode == FLAG_since) {
        build_graph_at(replayer, &question->since, &graph);
        histogram_add_graph(&earlier, &graph, false, -1);
        graph_free(&graph);
    }
    build_graph_at(replayer, &replaying->at, &graph);
    if (replaying->observers) {
        replaying_check(replayer, allocation_profile_run(replayer));
        show_histogram(question, allocation_profile_histogram(histogram_rows(question)));
    } else if (question->mode == FLAG_dump) {
        write_dump(question, replaying, &graph);
    } else {
        answer(question, &graph, &earlier);
    }
    graph_free(&graph);
    return 0;
}

static enum flag choose_mode(const struct invocation *invocation)
{
    static const enum flag modes[] = {FLAG_summary, FLAG_histo, FLAG_dominators, FLAG_object, FLAG_root_path,
                                      FLAG_query,   FLAG_waste, FLAG_since,      FLAG_dump,   FLAG_batch};
    enum flag chosen = FLAG_COUNT;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (!invocation->flags[modes[i]] || (chosen == FLAG_dominators && modes[i] == FLAG_object))
            continue;
        if (chosen != FLAG_COUNT && !(chosen == FLAG_histo && modes[i] == FLAG_since))
            fail("heap answers one question at a time, not %s and %s", flag_info[chosen].spelling,
                 flag_info[modes[i]].spelling);
        chosen = modes[i];
    }
    if (invocation->flags[FLAG_garbage] && chosen != FLAG_histo)
        fail("--all goes with --histo");
    if (flag_number(invocation, FLAG_depth, 0) > DEEPEST)
        fail("--depth needs a number up to %d; --object goes on from there", DEEPEST);
    return chosen == FLAG_COUNT ? FLAG_summary : chosen;
}

/* What a batch keeps between questions. A recording's graph is built at the first that the cache cannot answer. */
struct open_heap {
    struct replayer *replayer;
    const struct instant *at;
    struct heap_graph graph;
    struct inspector inspector;
};

static json_t *answer_in_batch(struct heap_batch *batch, const struct invocation *invocation, struct problem *problem)
{
    struct open_heap *open = batch->context;
    struct heap_question question = {invocation, choose_mode(invocation), .is_in_batch = true};
    if (question.mode == FLAG_query && !(question.query = oql_parse(invocation->flags[FLAG_query], problem)))
        return NULL;
    if (!open->inspector.graph && open->replayer)
        build_graph_at(open->replayer, open->at, &open->graph);
    open->inspector.graph = &open->graph;
    json_t *result = work_out(&question, &open->inspector, &(struct histogram){0}, problem);
    if (question.query)
        oql_free(question.query);
    return dumps_mark(&open->graph, result);
}

static int serve_batch(const struct invocation *invocation, struct open_heap *open, uint64_t cache_seed)
{
    batch_serve(&(struct heap_batch){invocation,
                                     FLAG(summary) | FLAG(histo) | FLAG(dominators) | FLAG(object) | FLAG(root_path) |
                                         FLAG(query) | FLAG(waste) | FLAG(top) | FLAG(depth),
                                     answer_in_batch, open, cache_seed});
    inspector_free(&open->inspector);
    graph_free(&open->graph);
    return 0;
}

static int serve_recording(struct replaying *replaying, struct replayer *replayer)
{
    return serve_batch(replaying->invocation, &(struct open_heap){replayer, .at = &replaying->at},
                       replaying_question_key(replaying));
}

static int heap_in_batch(const struct invocation *invocation)
{
    struct open_heap dump = {0};
    if (dumps_is_source(invocation, FLAG(at) | FLAG(gc) | FLAG(heap))) {
        dumps_read(invocation->operands[0], &dump.graph);
        return serve_batch(invocation, &dump, 0);
    }
    return replaying_start(&(struct replaying){.invocation = invocation,
                                               .body = serve_recording,
                                               .sandbox = {.readable = {STDIN_FILENO}, .readable_count = 1}});
}

/* One graph at a time, since each may take most of the memory. */
static int ask_dump(const struct heap_question *question)
{
    const char *word = question->invocation->operands[0];
    struct heap_graph graph;
    struct histogram earlier = {0};
    if (question->mode == FLAG_since) {
        uint64_t millis = dumps_read_earlier(question->invocation->flags[FLAG_since], &graph);
        histogram_add_graph(&earlier, &graph, false, -1);
        graph_free(&graph);
        dumps_read_later(word, &graph, millis);
    } else {
        dumps_read(word, &graph);
    }
    answer(question, &graph, &earlier);
    graph_free(&graph);
    return 0;
}

static int heap(const struct invocation *invocation)
{
    static struct heap_question question;
    question = (struct heap_question){invocation, .mode = choose_mode(invocation)};
    if (question.mode == FLAG_batch)
        return heap_in_batch(invocation);
    struct problem problem;
    if (question.mode == FLAG_query && !(question.query = oql_parse(invocation->flags[FLAG_query], &problem)))
        fail("%s", problem.text);
    if (dumps_is_source(invocation, FLAG(at) | FLAG(dump) | FLAG(gc) | FLAG(heap)))
        return ask_dump(&question);

    const struct recording *recording = operand_recording(invocation, 0);
    struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
    if (question.mode == FLAG_since &&
        !instant_resolve(invocation->flags[FLAG_since], recording, &chunks.source, &question.since, &problem))
        fail("%s", problem.text);
    struct replaying replaying = {.invocation = invocation,
                                  .body = ask_recording,
                                  .context = &question,
                                  .observers = invocation->flags[FLAG_garbage] ? allocation_profile_observers() : NULL,
                                  .remembers = question.mode != FLAG_dump};
    /* The other questions are about the collector, or about the past. */
    if (question.mode != FLAG_summary && question.mode != FLAG_since && !invocation->flags[FLAG_garbage])
        replaying.needed_from = REPLAYING_FROM_AT;
    if (question.mode != FLAG_dump)
        return replaying_start(&replaying);
    question.dump = result_file_open(invocation->flags[FLAG_dump]);
    replaying.sandbox.writable[replaying.sandbox.writable_count++] = question.dump.whole.descriptor;
    int status = replaying_start(&replaying);
    result_file_close(&question.dump, status == 0);
    return status;
}

const struct command heap_command = {
    .name = "heap",
    .operands = "SOURCE",
    .summary = "Look into the heap at any instant of a recording, or in an HPROF file",
    .example = "reprise heap last --at 50% --histo",
    .style = OPERANDS_PLAIN,
    .flags = FLAG(at) | FLAG(summary) | FLAG(histo) | FLAG(garbage) | FLAG(dominators) | FLAG(object) |
             FLAG(root_path) | FLAG(query) | FLAG(waste) | FLAG(since) | FLAG(dump) | FLAG(top) | FLAG(depth) |
             FLAG(batch) | FLAG(gc) | FLAG(heap) | FLAG(json) | FLAG(store),
    .run = heap,
};
