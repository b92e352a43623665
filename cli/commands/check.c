/* reprise check: reads all of every recording, and names those that are damaged.
 *
 * Damage can crash LMDB, so a child process does the reading. If it dies, the recording that it was at is damaged, and
 * another child goes on with the next. */
#include "store/check.h"

#include "cli/command.h"
#include "cli/crash.h"
#include "cli/output.h"
#include "cli/store_operands.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared with the child. */
struct finding {
    size_t next; /* the recording that is being read, or that is damaged */
    char name[RECORDING_NAME_LIMIT + 1];
    struct problem problem;
};

/* Stops at the first that is damaged. */
static void check_from(struct store *store, const struct recording_key *keys, size_t count, struct finding *finding)
{
    struct blob_set sound_blobs = {0};
    for (; finding->next < count; finding->next++) {
        const struct recording_key *key = &keys[finding->next];
        struct recording recording = {0};
        finding->name[0] = '\0';
        problem_set(&finding->problem, "reading it crashes, so pages of the store's file are missing or wrong");
        bool sound = store_load(store, key, &recording, &finding->problem);
        if (recording.summary)
            snprintf(finding->name, sizeof finding->name, "%s", recording.summary->name);
        sound = sound && check_events(store, &recording, &sound_blobs, &finding->problem);
        recording_free(&recording);
        if (!sound && store_has(store, key))
            break;
    }
    blob_set_free(&sound_blobs);
}

static void check_in_child(struct store *store, const struct recording_key *keys, size_t count, struct finding *finding)
{
    struct problem problem;
    pid_t child = store_fork(store, &problem);
    if (child < 0)
        fail("%s", problem.text);
    if (child == 0) {
        crash_quietly();
        if (store_reopen(store, &finding->problem))
            check_from(store, keys, count, finding);
        _exit(0);
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

static void report(const struct invocation *invocation, const struct recording_key *key, const struct finding *finding,
                   json_t *damaged)
{
    json_array_append_new(damaged, json_pack("{sssoso}", "id", recording_id_text(key).text, "name",
                                             printable_json(*finding->name ? finding->name : NULL), "damage",
                                             printable_json(finding->problem.text)));
    if (invocation->flags[FLAG_json])
        return;
    printf("%s  ", recording_id_text(key).text);
    printable_print(stdout, *finding->name ? finding->name : "(name lost)");
    fputs(": ", stdout);
    printable_print(stdout, finding->problem.text);
    putchar('\n');
}

static int check(const struct invocation *invocation)
{
    struct store *store = operand_store(invocation);
    struct problem problem;
    LOCAL_BUFFER(listed);
    if (!store_list(store, &listed, &problem))
        fail("%s", problem.text);
    const struct recording_key *keys = (const struct recording_key *)listed.data;
    size_t count = listed.length / sizeof *keys;
    struct finding *finding = mmap(NULL, sizeof *finding, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    problem_require_memory(finding == MAP_FAILED ? NULL : finding);

    json_t *damaged = json_array();
    for (; finding->next < count; finding->next++) {
        check_in_child(store, keys, count, finding);
        if (finding->next < count)
            report(invocation, &keys[finding->next], finding, damaged);
    }
    size_t damaged_count = json_array_size(damaged);
    if (invocation->flags[FLAG_json])
        output_json(json_pack("{sIsO}", "recordings", (json_int_t)count, "damaged", damaged));
    else if (!damaged_count)
        printf("no damage in %zu recording%s\n", count, count == 1 ? "" : "s");
    json_decref(damaged);
    if (damaged_count)
        fail("the store is damaged in %zu of its %zu recordings; `reprise remove ID` deletes one", damaged_count,
             count);
    return 0;
}

const struct command check_command = {
    .name = "check",
    .operands = "",
    .summary = "Look for damage in the store, and name the recordings affected",
    .example = "reprise check",
    .needs_no_machine = true,
    .flags = FLAG(json) | FLAG(store),
    .run = check,
};
