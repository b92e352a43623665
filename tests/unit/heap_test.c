/* Dominators against their definition, the reader of dumps on damaged ones, and OQL. */
#include "analysis/heap/oql.h"
#include "tests/unit/sample_dump.h"
#include "tests/unit/unit.h"

#include <stdio.h>

enum { MOST_OBJECTS = 40, MOST_EDGES = 4, GRAPHS = 2000 };

static void reach(const struct heap_graph *graph, object_number object, object_number without, bool *reached)
{
    if (!object || object & EDGE_WEAK || object == without || reached[object])
        return;
    reached[object] = true;
    for (uint32_t i = graph->first_edges[object]; i < graph->first_edges[object + 1]; i++)
        reach(graph, graph->edges[i], without, reached);
}

static void reach_from_roots(const struct heap_graph *graph, object_number without, bool *reached)
{
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        reach(graph, root->object, without, reached);
}

/* An object retains what cannot be reached without it, and its dominator is the least of those that retain it. */
static void check_dominators(const struct heap_graph *graph)
{
    struct dominators found = dominators_find(graph);
    bool live[MOST_OBJECTS + 1] = {0};
    uint64_t retained[MOST_OBJECTS + 1] = {UINT64_MAX};
    object_number parents[MOST_OBJECTS + 1] = {0};
    reach_from_roots(graph, 0, live);
    GRAPH_EACH_OBJECT (object, graph) {
        bool rest[MOST_OBJECTS + 1] = {0};
        reach_from_roots(graph, object, rest);
        GRAPH_EACH_OBJECT (other, graph)
            retained[object] += live[other] && !rest[other] ? graph_bytes(graph, other) : 0;
        GRAPH_EACH_OBJECT (other, graph)
            if (other != object && live[other] && !rest[other] && retained[object] < retained[parents[other]])
                parents[other] = object;
    }
    GRAPH_EACH_OBJECT (object, graph) {
        CU_ASSERT_EQUAL_FATAL(found.retained[object], retained[object]);
        CU_ASSERT_EQUAL_FATAL(found.parents[object], parents[object]);
    }
    dominators_free(&found);
}

TEST(heap, dominators_match_their_definition)
{
    unsigned seed = 1;
    for (int round = 0; round < GRAPHS; round++) {
        uint32_t words[MOST_OBJECTS + 1], first_edges[MOST_OBJECTS + 2] = {0}, edges[MOST_OBJECTS * MOST_EDGES],
                                                                     count = 0;
        struct heap_graph graph = {.object_count = 1 + rand_r(&seed) % MOST_OBJECTS,
                                   .words = words,
                                   .first_edges = first_edges,
                                   .edges = edges};
        GRAPH_EACH_OBJECT (object, &graph) {
            words[object] = 2 + rand_r(&seed) % 100;
            for (int left = rand_r(&seed) % (2 + round % (MOST_EDGES - 1)) + round % 2; left > 0; left--) {
                uint32_t target =
                    rand_r(&seed) % 2 ? object % graph.object_count + 1 : rand_r(&seed) % (graph.object_count + 1);
                edges[count++] = target | (rand_r(&seed) % 10 ? 0 : EDGE_WEAK);
            }
            first_edges[object + 1] = count;
        }
        for (int left = 1 + rand_r(&seed) % 3; left > 0; left--)
            BUFFER_PUSH(&graph.roots, struct graph_root,
                        {.object = 1 + (uint64_t)rand_r(&seed) * graph.object_count / (RAND_MAX + 1UL)});
        check_dominators(&graph);
        graph_free(&graph);
    }
}

TEST(heap, a_dump_cut_anywhere_is_refused_with_an_offset)
{
    struct buffer dump = sample_dump();
    for (size_t length = 1; length <= dump.length; length++) {
        struct heap_graph graph = {0};
        struct problem problem = {0};
        uint8_t *copy = memcpy(problem_require_memory(malloc(length)), dump.data, length);
        CU_ASSERT_EQUAL(hprof_read_bytes((struct span){copy, length}, "it", &graph, &problem), length == dump.length);
        CU_ASSERT_EQUAL(strstr(problem.text, "offset") == NULL, length == dump.length);
        graph_free(&graph);
        free(copy);
    }
    buffer_free(&dump);
}

/* Each query with its results as JSON, or with a part of its error. */
static void check_queries(const char *const (*cases)[2], size_t count)
{
    struct buffer dump = sample_dump();
    struct heap_graph graph = {0};
    struct inspector inspector = {.graph = &graph};
    struct problem problem;
    CU_ASSERT_FATAL(hprof_read_bytes(buffer_span(&dump), "the sample", &graph, &problem));
    for (size_t i = 0; i < count; i++) {
        struct oql_query *query = oql_parse(cases[i][0], &problem);
        json_t *results = query ? oql_run(query, &inspector, SIZE_MAX, &problem) : NULL;
        char *text = results ? json_dumps(results, JSON_COMPACT) : strdup(problem.text);
        if (results ? strcmp(text, cases[i][1]) != 0 : !strstr(text, cases[i][1])) {
            fprintf(stderr, "%s gives %s\n", cases[i][0], text);
            CU_FAIL("a query's answer");
        }
        free(text);
        json_decref(results);
        if (query)
            oql_free(query);
    }
    inspector_free(&inspector);
    graph_free(&graph);
    buffer_free(&dump);
}

TEST(heap, queries_give_their_results)
{
    static const char *const cases[][2] = {
        {"select n.size from Node n", "[0,1,2]"},
        {"SELECT n.next.next.size FROM Node n WHERE n.size > 0 AND !(n.size == 2)", "[0]"},
        {"select count(n) from Node n where n.value == null", "[2]"},
        {"select count(*) from instanceof java.lang.Object o where o instanceof Node", "[3]"},
        {"select n.value.value.length from Node n", "[2,null,null]"},
        {"select s.toString() + s.length() from java.lang.String s where s == 'hi' && /^H\\w$/i.test(s)", "[\"hi2\"]"},
        {"select {size: n.size, referrers: count(referrers(n))} from Node n where n.size == 1",
         "[{\"size\":1,\"referrers\":2}]"},
        {"select a[0], a[1].size, a[2], a.length from [LNode; a", "[[null,1,null,2]]"},
        {"select rsizeof(s) == sizeof(s) + sizeof(s.value) from java.lang.String s", "[true]"},
        {"select classof(referees(n)[1]).name from Node n where n.value", "[\"java.lang.String\"]"},
        {"select objectid(heap.findClass('Node').statics.first)", "[\"0x100\"]"},
        {"select count(reachables(heap.findObject('0x200')))", "[5]"},
        {"select sum(heap.objects('Node'), 'it.size * 10 + index')", "[33]"},
        {"select map(top(heap.objects('Node'), 'rhs.size - lhs.size', 2), it.size)", "[2,1]"},
        {"select unique(map(heap.objects('Node'), 'it.size % 2'))", "[0,1]"},
        {"select max([3, 9, 4]) - 2 * -min([5, 1]) > 10 ? 7 / 2 : 0", "[3.5]"},
        {"select 9007199254740993 + 2", "[9007199254740995]"},
    };
    check_queries(cases, sizeof cases / sizeof *cases);
}

TEST(heap, a_wrong_query_is_told_its_column)
{
    char deep[1000] = "select ";
    memset(deep + strlen(deep), '(', 900);
    const char *const cases[][2] = {
        {"", "column 1: expected \"select\""},
        {"select from Node n", "column 8: expected an expression"},
        {"select m from Node n", "column 8: nothing is called m"},
        {"select n from Nod n", "column 15: no class Nod"},
        {"select n.siz from Node n", "column 10: Node has no field siz"},
        {"select n from Node n where", "column 27: expected an expression"},
        {"select '\xc3\xa9' + size(n) from Node n", "column 14: there is no function size"},
        {"select count([1], 'it >')", "column 24: expected an expression"},
        {"select n * 2 from Node n", "column 10: Node@0x100 is no number"},
        {"select 'open", "column 8: this ' is never closed"},
        {deep, "at most 200 levels"},
    };
    check_queries(cases, sizeof cases / sizeof *cases);
}
