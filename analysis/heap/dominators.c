/* Lengauer and Tarjan's algorithm with path compression, without recursion. The simpler Semi-NCA is quadratic on a
 * shape that heaps have: a long list whose items are also in a table.
 *
 * Vertices are objects in the order of a depth-first search, and vertex 1 stands for all roots. Arrays are used again
 * once their first job is done, since they are most of the memory that an analysis needs. */
#include "analysis/heap/dominators.h"

enum { ROOTS = 1 };

/* In place of a vertex, with its referrer's. A third of a heap are leaves with one referrer, which dominates them. */
#define OWNED_LEAF 0x80000000U

/* An edge from a vertex that the search met later. */
struct late_edge {
    uint32_t from, next;
};

struct dominator_search {
    uint32_t count;
    uint32_t *vertex_of; /* by object */
    uint32_t *parent;    /* in the search; later the ancestor in the forest */
    uint32_t *semi;
    uint32_t *label; /* at first the next edge to follow */
    uint32_t *late;  /* the first of its late edges, from 1; later its dominator */
    uint32_t
        *bucket; /* at first its object; later the first vertex that it semidominates, and then the next of those */
    struct buffer late_edges;
    uint64_t *shared; /* a bit for each object that has edges, is a root, or is referred to twice */
};

static uint32_t *new_array(size_t count)
{
    return graph_new_array(count + 2, sizeof(uint32_t));
}

static bool has_bit(const uint64_t *bits, object_number object)
{
    return bits[object / 64] >> object % 64 & 1;
}

static void set_bit(uint64_t *bits, object_number object)
{
    bits[object / 64] |= 1ULL << object % 64;
}

static uint64_t *find_shared(const struct heap_graph *graph)
{
    uint64_t *seen = graph_new_array(graph->object_count / 64 + 1, sizeof *seen);
    uint64_t *shared = graph_new_array(graph->object_count / 64 + 1, sizeof *shared);
    for (uint32_t i = 0; i < graph->first_edges[graph->object_count + 1]; i++)
        if (!(graph->edges[i] & EDGE_WEAK))
            set_bit(has_bit(seen, graph->edges[i]) ? shared : seen, graph->edges[i]);
    GRAPH_EACH_OBJECT (object, graph)
        if (graph->first_edges[object] != graph->first_edges[object + 1])
            set_bit(shared, object);
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        set_bit(shared, root->object);
    free(seen);
    return shared;
}

static uint32_t enter(struct dominator_search *search, const struct heap_graph *graph, object_number object,
                      uint32_t parent)
{
    uint32_t vertex = search->vertex_of[object] = ++search->count;
    search->parent[vertex] = search->semi[vertex] = parent;
    search->bucket[vertex] = object;
    search->label[vertex] = graph->first_edges[object];
    return vertex;
}

static void descend(struct dominator_search *search, const struct heap_graph *graph, uint32_t vertex)
{
    while (vertex != ROOTS) {
        if (search->label[vertex] == graph->first_edges[search->bucket[vertex] + 1]) {
            vertex = search->parent[vertex];
            continue;
        }
        uint32_t edge = graph->edges[search->label[vertex]++];
        if (!edge || edge & EDGE_WEAK)
            continue;
        if (!has_bit(search->shared, edge)) {
            search->vertex_of[edge] = OWNED_LEAF | vertex;
            continue;
        }
        uint32_t target = search->vertex_of[edge];
        if (!target) {
            vertex = enter(search, graph, edge, vertex);
        } else if (vertex < search->semi[target]) {
            search->semi[target] = vertex;
        } else if (vertex > target && search->semi[target] != ROOTS) {
            BUFFER_PUSH(&search->late_edges, struct late_edge, {vertex, search->late[target]});
            search->late[target] = BUFFER_COUNT(&search->late_edges, struct late_edge);
        }
    }
}

/* The vertex of least semidominator on the path up from `vertex`, among those after `done`, which are linked. */
static uint32_t evaluate(struct dominator_search *search, uint32_t vertex, uint32_t done)
{
    uint32_t *ancestor = search->parent, *label = search->label;
    /* Goes up with the links reversed, and comes down compressing them. */
    uint32_t below = 0, at = vertex;
    while (ancestor[at] > done) {
        uint32_t above = ancestor[at];
        ancestor[at] = below;
        below = at;
        at = above;
    }
    while (below) {
        uint32_t next = ancestor[below];
        if (search->semi[label[at]] < search->semi[label[below]])
            label[below] = label[at];
        ancestor[below] = ancestor[at];
        at = below;
        below = next;
    }
    return label[vertex];
}

static void find_dominators(struct dominator_search *search)
{
    uint32_t *semi = search->semi, *dominator = search->late, *bucket = search->bucket;
    const struct late_edge *edges = BUFFER_ITEMS(&search->late_edges, struct late_edge);
    for (uint32_t vertex = ROOTS; vertex <= search->count; vertex++) {
        search->label[vertex] = vertex;
        bucket[vertex] = 0;
    }
    for (uint32_t vertex = search->count; vertex >= ROOTS; vertex--) {
        for (uint32_t below = bucket[vertex]; below; below = bucket[below]) {
            uint32_t least = evaluate(search, below, vertex);
            dominator[below] = semi[least] < semi[below] ? least : vertex;
        }
        for (uint32_t edge = search->late[vertex]; edge; edge = edges[edge - 1].next) {
            uint32_t least = semi[evaluate(search, edges[edge - 1].from, vertex)];
            semi[vertex] = least < semi[vertex] ? least : semi[vertex];
        }
        if (semi[vertex] == search->parent[vertex]) {
            dominator[vertex] = semi[vertex];
        } else {
            bucket[vertex] = bucket[semi[vertex]];
            bucket[semi[vertex]] = vertex;
        }
    }
    for (uint32_t vertex = ROOTS + 1; vertex <= search->count; vertex++)
        if (dominator[vertex] != semi[vertex])
            dominator[vertex] = dominator[dominator[vertex]];
}

struct dominators dominators_find(const struct heap_graph *graph)
{
    size_t count = graph->object_count;
    struct dominator_search search = {ROOTS,
                                      new_array(count),
                                      new_array(count),
                                      new_array(count),
                                      new_array(count),
                                      new_array(count),
                                      new_array(count),
                                      {0},
                                      find_shared(graph)};
    BUFFER_EACH (struct graph_root, root, &graph->roots)
        if (search.vertex_of[root->object])
            search.semi[search.vertex_of[root->object]] = ROOTS;
        else
            descend(&search, graph, enter(&search, graph, root->object, ROOTS));
    free(search.shared);
    find_dominators(&search);
    buffer_free(&search.late_edges);
    free(search.parent);
    free(search.semi);
    free(search.label);

    uint32_t *object_of = search.bucket;
    object_of[ROOTS] = 0;
    GRAPH_EACH_OBJECT (object, graph)
        if (!(search.vertex_of[object] & OWNED_LEAF))
            object_of[search.vertex_of[object]] = object;
    struct dominators result = {search.vertex_of, graph_new_array(count + 1, sizeof(uint64_t))};
    GRAPH_EACH_OBJECT (object, graph)
        if (result.parents[object] & OWNED_LEAF) {
            result.parents[object] = object_of[result.parents[object] & ~OWNED_LEAF];
            result.retained[object] = graph_bytes(graph, object);
            result.retained[result.parents[object]] += result.retained[object];
        }
    for (uint32_t vertex = search.count; vertex > ROOTS; vertex--) {
        object_number object = object_of[vertex];
        result.parents[object] = object_of[search.late[vertex]];
        result.retained[object] += graph_bytes(graph, object);
        result.retained[result.parents[object]] += result.retained[object];
    }
    free(search.late);
    free(object_of);
    return result;
}

void dominators_free(struct dominators *dominators)
{
    free(dominators->parents);
    free(dominators->retained);
    *dominators = (struct dominators){0};
}
