/* Chooses among the files of one name, and reads one. */
#include "cli/web/sources.h"

#include "base/printable.h"
#include "base/problem.h"
#include "base/typed_file.h"
#include "cli/debug/source_index.h"
#include "cli/web/question.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

enum { LARGEST_SOURCE_BYTES = 8 << 20 };

json_t *sources_names(const json_t *index)
{
    json_t *names = json_array(), *paths;
    const char *name;
    json_object_foreach((json_t *)index, name, paths)
    {
        if (json_array_size(paths))
            json_array_append_new(names, json_string(name));
    }
    return names;
}

static json_t *read_text(const char *path, struct problem *problem)
{
    struct stat status;
    errno = EFBIG;
    bool fits = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SOURCE_BYTES;
    FILE *file = fits ? typed_file_open(path) : NULL;
    if (!file) {
        problem_set(problem, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    LOCAL_BUFFER(text);
    size_t room = 2 * (size_t)status.st_size + 1;
    size_t length = fread(buffer_extend(&text, room), 1, room, file);
    fclose(file);
    return printable_json_bytes(text.data, length);
}

/* Takes `text`. */
static void append_answer(const char *path, json_t *text, const struct problem *problem, struct buffer *reply)
{
    if (!text) {
        question_append_error(reply, problem->text);
        return;
    }
    json_t *answer = json_pack("{s{so so}}", "result", "path", printable_json(path), "text", text);
    char *printed = problem_require_memory(json_dumps(answer, JSON_COMPACT));
    buffer_append(reply, printed, strlen(printed));
    free(printed);
    json_decref(answer);
}

void sources_answer(const json_t *index, const char *wanted, struct buffer *reply)
{
    struct problem problem;
    const char *path = source_index_choose(index, wanted, &problem);
    append_answer(path, path ? read_text(path, &problem) : NULL, &problem, reply);
}

/* An entry's name begins with its module's. */
static json_t *read_entry(zip_t *archive, const char *wanted)
{
    zip_stat_t status;
    for (zip_uint64_t i = 0; zip_stat_index(archive, i, 0, &status) == 0; i++) {
        const char *slash = strchr(status.name, '/');
        if (!slash || strcmp(slash + 1, wanted) != 0 || status.size > LARGEST_SOURCE_BYTES)
            continue;
        zip_file_t *entry = zip_fopen_index(archive, i, 0);
        if (!entry)
            return NULL;
        LOCAL_BUFFER(text);
        bool is_whole =
            zip_fread(entry, buffer_extend(&text, status.size + 1), status.size) == (zip_int64_t)status.size;
        zip_fclose(entry);
        return is_whole ? printable_json_bytes(text.data, status.size) : NULL;
    }
    return NULL;
}

void sources_answer_of_jdk(struct jdk recorded, const char *wanted, struct buffer *reply)
{
    struct problem problem;
    /* The lines of another update would mislead. */
    char *home = jdk_search_same(recorded), path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/src.zip", home ?: "");
    zip_t *archive = home ? zip_open(path, ZIP_RDONLY, NULL) : NULL;
    json_t *text = archive ? read_entry(archive, wanted) : NULL;
    if (!home)
        problem_set(&problem, "The source is in JDK %.40s, which is not on this machine.", recorded.version);
    else if (!archive)
        problem_set(&problem, "The JDK's source is not installed: there is no %.300s.", path);
    else
        problem_set(&problem, "%.300s has no %.200s.", path, wanted);
    append_answer(path, text, &problem, reply);
    if (archive)
        zip_discard(archive);
    free(home);
}
