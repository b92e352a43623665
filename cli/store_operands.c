/* Finds the store, and recordings in it. */
#include "cli/store_operands.h"

#include "base/buffer_items.h"
#include "cli/output.h"
#include "replay/snapshots/cache.h"
#include "store/network.h"
#include "store/window.h"
#include "vm/arena/text.h"

#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NULL if it is empty, too. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void find_data_directory(char path[PATH_MAX])
{
    const char *data = variable("XDG_DATA_HOME"), *home = variable("HOME");
    if (data && data[0] == '/') {
        snprintf(path, PATH_MAX, "%s/reprise", data);
        return;
    }
    const struct passwd *user = home ? NULL : getpwuid(getuid());
    if (!home && !user)
        fail("there is no home directory for the store; name one with --store or REPRISE_STORE");
    snprintf(path, PATH_MAX, "%s/.local/share/reprise", home ? home : user->pw_dir);
}

const char *operand_store_path(const struct invocation *invocation)
{
    static char path[PATH_MAX];
    const char *named = invocation->flags[FLAG_store] ? invocation->flags[FLAG_store] : variable("REPRISE_STORE");
    if (named)
        return named;
    if (!*path) {
        find_data_directory(path);
        network_choose_directory(path, sizeof path);
    }
    return path;
}

struct store *operand_store(const struct invocation *invocation)
{
    static struct store *store;
    struct problem problem;
    if (!store && !(store = store_open(operand_store_path(invocation), &problem)))
        fail("%s", problem.text);
    return store;
}

const char *operand_cache_path(const struct invocation *invocation)
{
    static char path[PATH_MAX + sizeof "/cache"];
    snprintf(path, sizeof path, "%s/cache", operand_store_path(invocation));
    return path;
}

void operand_remove_checkpoints(const struct invocation *invocation, const struct recording_key *key)
{
    int code = cache_remove(operand_cache_path(invocation), key);
    if (code)
        say("warning: checkpoints may be left in %s: %s", operand_cache_path(invocation), strerror(code));
}

const char *operand_user_cache_path(void)
{
    static char path[PATH_MAX];
    const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (caches && caches[0] == '/')
        snprintf(path, sizeof path, "%s/reprise", caches);
    else if (home)
        snprintf(path, sizeof path, "%s/.cache/reprise", home);
    else
        return NULL;
    /* A file that another host replaces would vanish from under its mapping. */
    network_choose_directory(path, sizeof path);
    return path;
}

const char *operand_boot_cache_path(void)
{
    const char *size = variable("REPRISE_CACHE_SIZE");
    uint64_t limit;
    return size && flags_parse_size(size, &limit) && !limit ? NULL : operand_user_cache_path();
}

struct recording_key operand_key(const struct invocation *invocation, size_t operand)
{
    struct problem problem;
    struct recording_key key;
    if (!store_find(operand_store(invocation), invocation->operands[operand], &key, &problem))
        fail("%s", problem.text);
    return key;
}

const struct recording *operand_recording(const struct invocation *invocation, size_t operand)
{
    static struct buffer loaded; /* keeps each one reachable */
    struct recording *recording = problem_require_memory(calloc(1, sizeof *recording));
    BUFFER_PUSH(&loaded, struct recording *, recording);
    struct problem problem;
    struct recording_key key = operand_key(invocation, operand);
    store_hold(operand_store(invocation), &key);
    if (!store_load(operand_store(invocation), &key, recording, &problem))
        fail("%s", problem.text);
    return recording;
}

void operand_note_beginning(const struct recording *recording)
{
    static bool is_noted;
    const Checkpoint *start = window_start(recording->summary);
    if (!start || is_noted)
        return;
    is_noted = true;
    /* The time is known only from the program's own readings of the clock. */
    LOCAL_TEXT(elapsed);
    if (start->millis)
        text_printf(&elapsed, ", %.3f s into the run", start->millis / 1000.0);
    say("note: the recording begins at tick %" PRIu64 "%s; nothing is known of what happened before", start->tick,
        text_chars(&elapsed));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct recording *)a)->summary->name, ((const struct recording *)b)->summary->name);
}

const struct buffer *operand_group(const struct invocation *invocation, const char *name)
{
    static struct buffer members;
    struct store *store = operand_store(invocation);
    LOCAL_BUFFER(keys);
    struct problem problem;
    if (!store_list(store, &keys, &problem))
        fail("%s", problem.text);
    BUFFER_EACH (struct recording_key, key, &keys) {
        struct recording recording = {0};
        if (!store_load(store, key, &recording, &problem))
            say("warning: %s", problem.text);
        if (recording.launch && recording.launch->group && strcmp(recording.launch->group, name) == 0)
            BUFFER_PUSH(&members, struct recording, recording);
        else
            recording_free(&recording);
    }
    if (!members.length)
        fail("no recording in this store has the group \"%s\"; `reprise record --group` gives one", name);
    BUFFER_SORT(&members, struct recording, by_name);
    return &members;
}
