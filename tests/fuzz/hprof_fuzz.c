/* Reads libFuzzer's inputs as heap dumps, and asks each that is accepted what `heap` and `oom` ask.
 * `REPRISE_SEED_FILE=FILE` writes a first input. */
/* clang-format off */
/* links: analysis/heap/collections analysis/heap/frozen analysis/heap/orphans analysis/heap/dominators analysis/heap/graph analysis/heap/h analysis/heap/inspector analysis/heap/n analysis/oom/ownership analysis/oom/suspects analysis/oom/retained_set analysis/oom/waste analysis/heap/dump_threads base/bytes base/key_map base/problem base/printable */
/* clang-format on */
#include "analysis/heap/dump_threads.h"
#include "analysis/heap/histogram.h"
#include "analysis/heap/inspector.h"
#include "analysis/oom/retained_set.h"
#include "analysis/oom/waste.h"
#include "tests/unit/sample_dump.h"

#include <stdio.h>

enum { OBJECTS_INSPECTED = 24 };

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count, (void)words;
    FILE *seed = getenv("REPRISE_SEED_FILE") ? fopen(getenv("REPRISE_SEED_FILE"), "w") : NULL;
    if (seed) {
        struct buffer dump = sample_dump();
        fwrite(dump.data, 1, dump.length, seed);
        fclose(seed);
        buffer_free(&dump);
    }
    return 0;
}

static void browse(const struct heap_graph *graph)
{
    struct inspector inspector = {.graph = graph};
    struct histogram histogram = {0};
    histogram_add_graph(&histogram, graph, true, 1);
    json_decref(histogram_finish(&histogram, SIZE_MAX));
    json_decref(inspector_dominators(&inspector, 0, 2, 3));
    for (object_number object = graph->object_count; object && graph->object_count - object < OBJECTS_INSPECTED;
         object--) {
        json_decref(inspector_object(&inspector, object, 4));
        json_decref(inspector_path(graph, object));
    }
    json_decref(dump_threads_json(&inspector));
    json_decref(waste_report(graph, 2));
    inspector_free(&inspector);
}

static void diagnose(const struct heap_graph *graph)
{
    struct history history = {0};
    struct ownership ownership;
    ownership_find(&ownership, graph, &history.holders);
    history_add_census(&history, &ownership, 0);
    for (enum measure measure = 0; measure < MEASURE_KINDS; measure++) {
        struct suspects suspects;
        suspects_find(&suspects, &history, &ownership, measure);
        for (const struct suspect *suspect = suspects.list; suspect < suspects.list + suspects.count; suspect++) {
            struct retained_set retained = retained_set_of(&ownership, &suspects, suspect);
            json_decref(names_path(graph, &ownership.tree, retained.pile, false));
            buffer_free(&retained.members);
            json_decref(retained_set_loaders(&ownership, &suspects, suspect));
        }
        suspects_free(&suspects);
    }
    ownership_free(&ownership);
    history_free(&history);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct heap_graph graph = {0};
    struct problem problem;
    if (hprof_read_bytes((struct span){data, size}, "the input", 1, &graph, &problem)) {
        browse(&graph);
        diagnose(&graph);
    }
    graph_free(&graph);
    return 0;
}
