/* A clock is a tree over the digits of a lane's number. Nodes count their users, and are copied before a change if they
 * have several. A missing node stands for zeros.
 *
 * A join takes over the other clock's node wherever that is at least as late in every lane. So clocks that have met
 * share their nodes, and the next join passes over those at once: it costs in proportion to what differs, and not to
 * the number of threads. */
#include "analysis/races/vector_clock.h"

#include "base/problem.h"

#include <stdlib.h>
#include <sys/param.h>

static struct clock_node *share(struct clock_node *node)
{
    if (node)
        node->users++;
    return node;
}

static void drop(struct clock_node *node, uint32_t height)
{
    if (!node || --node->users)
        return;
    for (size_t i = 0; height && i < CLOCK_FAN; i++)
        drop(node->children[i], height - 1);
    free(node);
}

/* Makes the node one that may be changed. */
static struct clock_node *own(struct clock_node **place, uint32_t height)
{
    struct clock_node *shared = *place;
    if (shared && shared->users == 1)
        return shared;
    struct clock_node *copy = *place = problem_require_memory(malloc(sizeof *copy));
    *copy = shared ? *shared : (struct clock_node){0};
    copy->users = 1;
    for (size_t i = 0; height && i < CLOCK_FAN; i++)
        share(copy->children[i]);
    if (shared)
        shared->users--;
    return copy;
}

static void grow(struct vector_clock *clock)
{
    struct clock_node *below = clock->root;
    clock->root = NULL;
    clock->height++;
    if (below)
        own(&clock->root, clock->height)->children[0] = below;
}

void vector_clock_advance(struct vector_clock *clock, uint32_t lane, uint64_t time)
{
    if (vector_clock_time(clock, lane) >= time)
        return;
    while (lane >> CLOCK_FAN_BITS * clock->height >= CLOCK_FAN)
        grow(clock);
    struct clock_node **place = &clock->root;
    for (uint32_t height = clock->height; height; height--)
        place = &own(place, height)->children[(lane >> CLOCK_FAN_BITS * height) % CLOCK_FAN];
    own(place, 0)->times[lane % CLOCK_FAN] = time;
}

static struct clock_node *joined_leaves(struct clock_node *ours, struct clock_node *theirs)
{
    bool is_behind = false, is_ahead = false;
    for (size_t i = 0; i < CLOCK_FAN; i++) {
        is_behind |= ours->times[i] < theirs->times[i];
        is_ahead |= ours->times[i] > theirs->times[i];
    }
    if (!is_ahead || !is_behind)
        return share(is_ahead ? ours : theirs);
    struct clock_node *both = NULL;
    own(&both, 0);
    for (size_t i = 0; i < CLOCK_FAN; i++)
        both->times[i] = MAX(ours->times[i], theirs->times[i]);
    return both;
}

/* The caller becomes a user of the result. */
static struct clock_node *joined(struct clock_node *ours, struct clock_node *theirs, uint32_t height)
{
    if (ours == theirs || !ours || !theirs)
        return share(ours ? ours : theirs);
    if (!height)
        return joined_leaves(ours, theirs);
    struct clock_node *both = NULL;
    own(&both, height);
    bool is_ours = true, is_theirs = true;
    for (size_t i = 0; i < CLOCK_FAN; i++) {
        both->children[i] = joined(ours->children[i], theirs->children[i], height - 1);
        is_ours &= both->children[i] == ours->children[i];
        is_theirs &= both->children[i] == theirs->children[i];
    }
    if (!is_ours && !is_theirs)
        return both;
    drop(both, height);
    return share(is_theirs ? theirs : ours);
}

void vector_clock_join(struct vector_clock *into, const struct vector_clock *from)
{
    if (!from->root || from->root == into->root)
        return;
    while (into->height < from->height)
        grow(into);
    struct vector_clock other = {share(from->root), from->height};
    while (other.height < into->height)
        grow(&other);
    struct clock_node *both = joined(into->root, other.root, into->height);
    drop(into->root, into->height);
    into->root = both;
    vector_clock_clear(&other);
}

void vector_clock_clear(struct vector_clock *clock)
{
    drop(clock->root, clock->height);
    *clock = (struct vector_clock){0};
}
