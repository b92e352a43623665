/* Chooses among the files of one name, and reads one. */
#include "cli/web/sources.h"

#include "base/printable.h"
#include "base/problem.h"
#include "base/typed_file.h"
#include "cli/debug/source_index.h"
#include "cli/web/question.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

void sources_answer(const json_t *index, const char *wanted, struct buffer *reply)
{
    struct problem problem;
    const char *path = source_index_choose(index, wanted, &problem);
    json_t *text = path ? read_text(path, &problem) : NULL;
    if (!text) {
        question_append_error(reply, problem.text);
        return;
    }
    json_t *answer = json_pack("{s{ss so}}", "result", "path", path, "text", text);
    char *printed = problem_require_memory(json_dumps(answer, JSON_COMPACT));
    buffer_append(reply, printed, strlen(printed));
    free(printed);
    json_decref(answer);
}
