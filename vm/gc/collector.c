/* The table of collectors. Each is a file in collectors/ that defines NAME_collector. The first is the default. */
#include "vm/gc/collector.h"

#include "vm/arena/pool.h"

/* clang-format off */
#define COLLECTORS(X) \
    X(serial) X(parallel) X(cms) X(g1) X(shenandoah) X(semispace) X(marksweep) X(markcompact) X(refcount) X(immix) \
    X(stickyimmix) X(incremental) X(epsilon)
/* clang-format on */

#define DECLARE(name) extern const struct collector name##_collector;
COLLECTORS(DECLARE)

#define ROW(name) &name##_collector,
static const struct collector *const table[] = {COLLECTORS(ROW)};

const struct collector *collector MACHINE_STATE;

static bool is_in_any_case(const char *typed, const char *name)
{
    while (*name && (*typed == *name || *typed - 'A' == *name - 'a'))
        typed++, name++;
    return !*typed && !*name;
}

const struct collector *collector_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (is_in_any_case(name, table[i]->name))
            return table[i];
    return NULL;
}

const char *heap_collector_name(size_t index)
{
    return index < COUNT_OF(table) ? table[index]->name : NULL;
}
