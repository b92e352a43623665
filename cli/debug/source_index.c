/* Walks the folders, but not the hidden ones, and gives up on one that is far larger than any project. */
#include "cli/debug/source_index.h"

#include "base/problem.h"
#include "base/typed_file.h"
#include "cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENTRIES = 200000, OPEN_FOLDERS = 32, HEAD_BYTES = 1 << 15 };

static struct {
    json_t *paths;
    size_t entries;
    bool may_repeat;
} walking;

static bool is_source(const char *name)
{
    static const char *const kinds[] = {".java", ".kt", ".scala", ".groovy", ".clj"};
    for (size_t i = 0; strrchr(name, '.') && i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(strrchr(name, '.'), kinds[i]) == 0)
            return true;
    return false;
}

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    const char *name = path + place->base;
    if (kind == FTW_D)
        return place->level && *name == '.' ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
    if (is_source(name)) {
        if (!json_object_get(walking.paths, name))
            json_object_set_new(walking.paths, name, json_array());
        json_t *paths = json_object_get(walking.paths, name), *found = json_string(path);
        /* One folder may lie in another. */
        bool is_known = false;
        for (size_t i = 0; walking.may_repeat && i < json_array_size(paths); i++)
            is_known |= json_equal(found, json_array_get(paths, i));
        json_array_append_new(is_known ? NULL : paths, found);
    }
    return ++walking.entries < MOST_ENTRIES ? FTW_CONTINUE : FTW_STOP;
}

json_t *source_index(const char *folders)
{
    walking.paths = json_object();
    char *copy = problem_require_memory(strdup(folders));
    for (char *rest = copy, *folder; (folder = strsep(&rest, ":"));) {
        char *whole = realpath(folder, NULL);
        walking.entries = 0;
        walking.may_repeat = folder != copy;
        if (whole)
            nftw(whole, visit, OPEN_FOLDERS, FTW_PHYS | FTW_ACTIONRETVAL);
        free(whole);
    }
    free(copy);
    return walking.paths;
}

/* Past blanks and comments. */
static const char *next_token(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\r\n");
        else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

/* The folder of the package that a Java file declares, as in "com/example/". NULL if that cannot be told. */
static json_t *declared_folder(const char *path)
{
    struct stat status;
    bool is_java =
        strcmp(strrchr(path, '.') ?: "", ".java") == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    FILE *file = is_java ? typed_file_open(path) : NULL;
    if (!file)
        return NULL;
    char head[HEAD_BYTES];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    const char *at = next_token(head + (strncmp(head, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
    if (strncmp(at, "package", strlen("package")) != 0)
        return isalpha((uint8_t)*at) || *at == '@' ? json_string("") : NULL;
    size_t length = 0;
    for (at = next_token(at + strlen("package")); *at && *at != ';'; at = next_token(at + 1))
        head[length++] = *at == '.' ? '/' : *at;
    head[length++] = '/';
    return json_stringn(head, length);
}

bool source_index_fits(const char *path, const char *wanted)
{
    json_t *folder = declared_folder(path);
    size_t length = strrchr(wanted, '/') ? (size_t)(strrchr(wanted, '/') + 1 - wanted) : 0;
    bool fits =
        !folder || (json_string_length(folder) == length && !strncmp(json_string_value(folder), wanted, length));
    json_decref(folder);
    return fits;
}

json_t *source_index_folders(const json_t *index)
{
    json_t *folders = json_object(), *paths, *path;
    const char *name;
    size_t place;
    json_object_foreach((json_t *)index, name, paths)
    {
        json_array_foreach(paths, place, path)
        {
            json_object_set_new(folders, json_string_value(path), declared_folder(json_string_value(path)));
        }
    }
    return folders;
}

const char *source_index_choose(const json_t *index, const char *wanted, struct problem *problem)
{
    const char *name = strrchr(wanted, '/') ? strrchr(wanted, '/') + 1 : wanted, *found = NULL;
    const json_t *paths = json_object_get(index, name);
    size_t count = 0, length = strlen(wanted);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        size_t start = strlen(path) - length;
        bool is_in_place = strlen(path) > length && path[start - 1] == '/' && strcmp(path + start, wanted) == 0;
        if ((is_in_place || json_array_size(paths) == 1) && source_index_fits(path, wanted)) {
            found = path;
            count++;
        }
    }
    if (count != 1)
        problem_set(problem, "%s file is %.200s; name its folder with --source", count ? "more than one" : "no",
                    wanted);
    return count == 1 ? found : NULL;
}

void source_index_check(const char *folders)
{
    char *copy = problem_require_memory(strdup(folders ?: "."));
    for (char *rest = copy, *folder; (folder = strsep(&rest, ":"));)
        if (*folder && access(folder, R_OK) < 0)
            say("warning: cannot read the source folder %s: %s", folder, strerror(errno));
    free(copy);
}
