/* Answers questions about the environment, and makes a child's without the machine seeing it. */
#include "replay/worlds/live/environment.h"

#include "replay/worlds/live/key_guard.h"
#include "replay/worlds/live/live_world.h"

#include <string.h>
#include <unistd.h>

static size_t count_entries(char *const *entries)
{
    size_t count = 0;
    while (entries && entries[count])
        count++;
    return count;
}

static bool has_name(const char *entry, struct world_bytes name)
{
    return strcspn(entry, "=") == name.length && memcmp(entry, name.data, name.length) == 0;
}

static bool any_has_name(char *const *entries, struct world_bytes name)
{
    for (; *entries; entries++)
        if (has_name(*entries, name))
            return true;
    return false;
}

LIVE(environment)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (!key_guard_withholds(*entry))
            live_output_text(world, call, *entry);
    return 0;
}

LIVE(environment_variable)
{
    struct world_bytes name = call->inputs[0];
    for (char **entry = environ; entry && *entry; entry++)
        if (has_name(*entry, name) && (*entry)[name.length] == '=' && !key_guard_withholds(*entry)) {
            const char *value = *entry + name.length + 1;
            live_output_append(world, call, value, strlen(value));
            return 0;
        }
    return -ENOENT;
}

char **live_environment_of_child(char *const *given, int64_t flags)
{
    bool has_changes = flags & WORLD_SPAWN_WITH_CHANGES;
    size_t inherited = has_changes || !(flags & WORLD_SPAWN_WITH_ENVIRONMENT) ? count_entries(environ) : 0, count = 0;
    char **entries = live_grow(NULL, 0, inherited + count_entries(given) + 1, sizeof *entries);
    for (size_t i = 0; i < inherited; i++) {
        char *entry = environ[i];
        struct world_bytes name = {entry, strcspn(entry, "=")};
        /* To the program a changed environment is a map, which has the first of two entries with one name. */
        bool is_lost = has_changes && (!entry[name.length] || any_has_name(given, name) || any_has_name(entries, name));
        if (!is_lost && !key_guard_withholds(entry))
            entries[count++] = entry;
    }
    for (; *given; given++)
        if (strchr(*given, '='))
            entries[count++] = *given;
    return entries;
}
