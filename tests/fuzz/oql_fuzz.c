/* Parses libFuzzer's inputs as queries, and runs them on a small heap. Those with a regular expression are only parsed:
 * the C library compiles some short ones into gigabytes. */
/* clang-format off */
/* links: analysis/heap/collections analysis/heap/frozen analysis/heap/orphans analysis/heap/dominators analysis/heap/graph analysis/heap/h analysis/heap/inspector analysis/heap/n analysis/heap/oql base/bytes base/key_map base/problem base/printable */
/* clang-format on */
#include "analysis/heap/oql_tree.h"
#include "tests/unit/sample_dump.h"

/* Each callback multiplies the work by the size of the heap. */
enum { MOST_CALLBACKS = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_quick(const struct oql_query *query)
{
    int callbacks = 0;
    for (const struct oql_node *node = query->newest; node; node = node->older)
        callbacks += node->kind == OQL_MATCH
                         ? MOST_CALLBACKS + 1
                         : node->kind == OQL_SUBQUERY || (node->function && node->function->callback);
    return callbacks <= MOST_CALLBACKS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct buffer dump;
    static struct heap_graph graph;
    static struct inspector inspector = {.graph = &graph};
    struct problem problem;
    if (!dump.length) {
        dump = sample_dump();
        if (!hprof_read_bytes(buffer_span(&dump), "the sample", 1, &graph, &problem))
            abort();
    }
    char *text = problem_require_memory(strndup((const char *)data, size));
    struct oql_query *query = oql_parse(text, &problem);
    if (query && is_quick(query))
        json_decref(oql_run(query, &inspector, SIZE_MAX, &problem));
    if (query)
        oql_free(query);
    free(text);
    return 0;
}
