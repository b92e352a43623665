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

TEST(heap, a_dump_cut_anywhere_is_refused_with_an_offset_or_partial)
{
    struct buffer dump = sample_dump();
    uint32_t most = 0;
    for (size_t length = 1; length <= dump.length; length++) {
        struct heap_graph graph = {0};
        struct problem problem = {0};
        uint8_t *copy = memcpy(problem_require_memory(malloc(length)), dump.data, length);
        if (hprof_read_bytes((struct span){copy, length}, "it", 1, &graph, &problem)) {
            CU_ASSERT_EQUAL(graph.dump.cut_offset != 0, length < dump.length);
            CU_ASSERT(graph.dump.cut_offset <= length && graph.object_count - graph.class_count >= most);
            most = graph.object_count - graph.class_count;
            for (object_number object = graph.class_count + 1; object <= graph.object_count; object++)
                CU_ASSERT(graph_is_live(&graph, object));
        } else {
            CU_ASSERT(!most && strstr(problem.text, "offset"));
        }
        graph_free(&graph);
        free(copy);
    }
    CU_ASSERT_EQUAL(most, 6);
    buffer_free(&dump);
}

/* Each query with its results as JSON, or with a part of its error. */
static void check_queries(const char *const (*cases)[2], size_t count)
{
    struct buffer dump = sample_dump();
    struct heap_graph graph = {0};
    struct inspector inspector = {.graph = &graph};
    struct problem problem;
    CU_ASSERT_FATAL(hprof_read_bytes(buffer_span(&dump), "the sample", 1, &graph, &problem));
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

TEST(heap, queries_may_be_in_the_dialect_of_mat)
{
    static const char *const cases[][2] = {
        {"SELECT size FROM Node WHERE size >= 1L AND size < 1.5F;", "[1]"},
        {"SELECT toHex(@objectAddress) FROM INSTANCEOF java.lang.Object WHERE @length = 2", "[\"0x200\",\"0x310\"]"},
        {"SELECT toString(s) AS Value, s.@usedHeapSize AS \"Own size\", s.getRetainedHeapSize() FROM java.lang.String "
         "s",
         "[{\"Value\":\"hi\",\"Own size\":16,\"s.getRetainedHeapSize()\":32}]"},
        {"SELECT s.@displayName, s.value.@technicalName FROM \"java\\.lang\\.S\\w+\" s",
         "[[\"java.lang.String @ 0x300  hi\",\"char[2] @ 0x310\"]]"},
        {"SELECT toString(s) LIKE \"h\", s LIKE \"(?i)H.\", s NOT LIKE \"\\d+\" FROM java.lang.String s",
         "[[false,true,true]]"},
        {"SELECT s.value[0] = 'h', s.value.@valueArray.get(1), s.value[-1:-1].size() FROM java.lang.String s",
         "[[true,105,1]]"},
        {"SELECT DISTINCT classof(n).@name FROM Node n /* one */ // row", "[\"Node\"]"},
        {"SELECT c.@numberOfObjects, c.@superClass.@name FROM OBJECTS Node c", "[[3,\"java.lang.Object\"]]"},
        {"SELECT n.size FROM OBJECTS 0x110,0x120 n", "[1,2]"},
        {"SELECT size FROM 0x20 WHERE size IN (0, 2)", "[0,2]"},
        {"SELECT count(*) FROM ${snapshot}.getClassesByName(\"Node\", true)", "[3]"},
        {"SELECT count(*) FROM (SELECT * FROM java.lang.Class c WHERE c.@name = \"Node\" AND c IMPLEMENTS a.IClass)",
         "[3]"},
        {"SELECT v.@length FROM OBJECTS (SELECT OBJECTS s.value FROM java.lang.String s) v", "[2]"},
        {"SELECT v.n.size + v.twice FROM OBJECTS (SELECT n, n.size * 2 AS twice FROM Node n) v", "[0,3,6]"},
        {"SELECT n.size FROM Node n WHERE n NOT IN (SELECT OBJECTS a[0:-1] FROM Node[] a)", "[0,2]"},
        {"SELECT n.size FROM Node n WHERE n.value IN (SELECT 'hi')", "[0]"},
        {"SELECT n.size FROM Node n WHERE n.size + 1 IN (SELECT m.size, m FROM Node m)", "[0,1]"},
        {"SELECT (SELECT count(m) FROM Node m WHERE m.size < n.size)[0] FROM Node n", "[0,1,2]"},
        {"SELECT (SELECT m.size FROM OBJECTS (n.next) m)[0] FROM Node n", "[1,2,0]"},
        {"SELECT map([1, 2], (SELECT count(m) FROM Node m WHERE m.size < it)[0])", "[1,2]"},
        {"SELECT size FROM Node WHERE size = 2 UNION (SELECT @length FROM char[])", "[2,2]"},
        {"SELECT classof(o).@name FROM OBJECTS (SELECT AS RETAINED SET * FROM java.lang.String) o",
         "[\"java.lang.String\",\"char[]\"]"},
        {"SELECT count(*) FROM OBJECTS (SELECT AS RETAINED SET * FROM Node)", "[5]"},
        {"SELECT s.value IN dominators(s), dominatorof(s).size, inbounds(s).size() FROM java.lang.String s",
         "[[true,0,1]]"},
        {"SELECT a.@GCRootInfo.size() FROM Node[] a", "[1]"},
        {"SELECT n.size FROM Node n WHERE (SELECT m FROM OBJECTS ${n}.next m WHERE m.size > 1) != null", "[1]"},
        {"SELECT @name FROM OBJECTS INSTANCEOF 1 c WHERE c.@name.contains(\"Node\")", "[\"Node\",\"Node[]\"]"},
        {"SELECT toString(s).contains(\"i\"), toString(s).matches(\"i\") FROM java.lang.String s", "[[true,false]]"},
        {"SELECT count(*) FROM OBJECTS ${snapshot}.getGCRoots()", "[8]"},
        {"select objects.size from Node objects", "[0,1,2]"},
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
        {"select '\xc3\xa9' + mass(n) from Node n", "column 14: there is no function mass"},
        {"select count([1], 'it >')", "column 24: expected an expression"},
        {"select n * 2 from Node n", "column 10: Node@0x100 is no number"},
        {"select 'open", "column 8: this ' is never closed"},
        {"select n.@weight from Node n", "column 10: there is no attribute @weight"},
        {"select * from Node n where n like \"(\"", "column 35: this is no regular expression"},
        {"select * from Node n where n not 1", "column 34: expected \"like\" or \"in\""},
        {"select * from \"No.e.\"", "column 15: no class No.e."},
        {"select * from 0x100", "column 15: Node@0x100 is no class"},
        {"select * from objects 0x999", "no object 0x999"},
        {"select @length", "column 8: nothing is called"},
        {"select 1 /* open", "column 10: this comment is never closed"},
        {deep, "at most 200 levels"},
    };
    check_queries(cases, sizeof cases / sizeof *cases);
}
