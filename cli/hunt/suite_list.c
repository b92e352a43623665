/* A file is named by its time, so the order of the names is that of the hunts. */
#include "cli/hunt/suite_list.h"

#include "analysis/suite/suite_report.h"
#include "base/whole_file.h"
#include "cli/json_fields.h"
#include "cli/output.h"
#include "cli/store_operands.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { HUNTS_KEPT = 50 };

struct suite_files {
    const char *folder;
    struct dirent **entries;
    int count;
};

static int is_of_hunt(const struct dirent *entry)
{
    return strcmp(entry->d_name + strspn(entry->d_name, "0123456789"), ".json") == 0;
}

const char *suite_list_folder(const struct invocation *invocation)
{
    static char folder[2 * PATH_MAX];
    const char *store = operand_store_path(invocation);
    char here[PATH_MAX] = "";
    if (!*folder)
        snprintf(folder, sizeof folder, "%s/%s/suites", *store != '/' && getcwd(here, sizeof here) ? here : "",
                 store + (*store == '/'));
    return folder;
}

static void open_files(const struct invocation *invocation, struct suite_files *files)
{
    *files = (struct suite_files){.folder = suite_list_folder(invocation)};
    files->count = scandir(files->folder, &files->entries, is_of_hunt, versionsort);
}

static void close_files(struct suite_files *files)
{
    for (int i = 0; i < files->count; i++)
        free(files->entries[i]);
    free(files->entries);
}

static json_t *brief_of(const json_t *test)
{
    static const char *const kept[] = {"test", "trials", "recording", "not_hunted", "polluter", "after", "needs"};
    json_t *brief = json_pack("{ss}", "outcome", suite_report_outcome(test));
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        json_object_set(brief, kept[i], json_object_get(test, kept[i]) ?: json_null());
    return brief;
}

static json_t *summary_of(const json_t *result, const char *id, time_t now)
{
    json_t *tests = json_array();
    EACH_ITEM(test, json_object_get(result, "tests"))
    json_array_append_new(tests, brief_of(test));
    char ended[64] = "";
    struct tm time;
    if (localtime_r(&now, &time))
        strftime(ended, sizeof ended, "%FT%T%z", &time);
    return json_pack("{ss ss sO sO sO so}", "id", id, "ended", ended, "seconds", json_object_get(result, "seconds"),
                     "seed", json_object_get(result, "seed"), "orders", json_object_get(result, "orders"), "tests",
                     tests);
}

static bool write_summary(struct store *store, const char *folder, const json_t *result)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char id[48], path[3 * PATH_MAX];
    snprintf(id, sizeof id, "%lld%06ld", (long long)now.tv_sec, now.tv_nsec / 1000);
    snprintf(path, sizeof path, "%s/%s.json", folder, id);
    int created = mkdir(folder, S_IRWXU) == 0 ? open(folder, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (created >= 0) {
        store_share(store, created);
        close(created);
    }
    struct whole_file file;
    if (!whole_file_open(&file, path, WHOLE_FILE_NEW))
        return false;
    store_share(store, file.descriptor);
    json_t *summary = summary_of(result, id, now.tv_sec);
    char *text = problem_require_memory(json_dumps(summary, JSON_COMPACT | JSON_REAL_PRECISION(12)));
    bool is_written = whole_file_close(&file, descriptor_write_all(file.descriptor, text, strlen(text)));
    free(text);
    json_decref(summary);
    return is_written;
}

void suite_list_add(const struct invocation *invocation, const json_t *result)
{
    struct suite_files files;
    open_files(invocation, &files);
    if (!write_summary(operand_store(invocation), files.folder, result))
        say("warning: the web page will not list this hunt: cannot write in %s: %s", files.folder, strerror(errno));
    for (int i = 0; i <= files.count - HUNTS_KEPT; i++) {
        char path[3 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", files.folder, files.entries[i]->d_name);
        unlink(path);
    }
    close_files(&files);
}

static void print_summary(const json_t *summary)
{
    const json_t *tests = json_object_get(summary, "tests");
    size_t failed = 0;
    EACH_ITEM(test, tests)
    failed += *field_text(test, "recording") != '\0';
    field_print(summary, "ended");
    printf("  %6zu of %6zu tests failed\n", failed, json_array_size(tests));
    EACH_ITEM(test, tests)
    {
        if (!*field_text(test, "recording"))
            continue;
        fputs("  ", stdout);
        field_print(test, "test");
        fputs("  (", stdout);
        field_print(test, "recording");
        puts(")");
    }
}

int suite_list_print(const struct invocation *invocation)
{
    struct suite_files files;
    struct output_array array = {0};
    open_files(invocation, &files);
    for (int i = 0; i < files.count; i++) {
        char path[3 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", files.folder, files.entries[i]->d_name);
        json_error_t error;
        json_t *summary = json_load_file(path, 0, &error);
        if (!json_is_array(json_object_get(summary, "tests")))
            say("warning: %s is no summary of a hunt%s%s", path, summary ? "" : ": ", error.text);
        else if (invocation->flags[FLAG_json])
            output_array_add(&array, json_incref(summary));
        else
            print_summary(summary);
        json_decref(summary);
    }
    if (invocation->flags[FLAG_json])
        output_array_end(&array);
    close_files(&files);
    return 0;
}
