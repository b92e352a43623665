/* Finds the paths among the options. Once they are relative, they mean the same wherever the bundle is unloaded. */
#include "cli/hunt/shipping.h"

#include "cli/hunt/manifest.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char path_options[] = "-cp -classpath --class-path -p --module-path --upgrade-module-path";
static const char *const path_prefixes[] = {
    "--class-path=",      "-Djava.class.path=",     "--module-path=", "-javaagent:",
    "-Xbootclasspath/a:", "--upgrade-module-path=", "--patch-module="};

/* A file keeps its own name even if it is a link, since a jar's name may be its module's. */
static bool resolve(const char *path, char absolute[PATH_MAX])
{
    const char *name = basename(path);
    if (!*name || option_is_among(name, ". .."))
        return realpath(*path ? path : ".", absolute);
    char parent[PATH_MAX], real[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s.", (int)(name - path), path);
    return realpath(parent, real) && snprintf(absolute, PATH_MAX, "%s/%s", real[1] ? real : "", name) < PATH_MAX &&
           access(absolute, F_OK) == 0;
}

bool shipping_add_file(struct shipment *shipment, const char *path, struct problem *problem)
{
    char absolute[PATH_MAX];
    if (!resolve(path, absolute))
        return problem_set(problem, "cannot ship %s: %s", path, strerror(errno));
    return file_bundle_add(&shipment->bundle, absolute, NULL, problem);
}

static void append_relative(const char *directory, const char *absolute, struct buffer *word)
{
    const char *inside = option_after(absolute, directory);
    if (inside && (*inside == '/' || !*inside)) {
        absolute = inside;
        directory = "";
    }
    buffer_append(word, ".", 1);
    for (; *directory; directory++)
        buffer_append(word, "/..", *directory == '/' && directory[1] ? strlen("/..") : 0);
    buffer_append(word, absolute, strlen(absolute));
}

/* With all that its manifest names by a relative path, if it is a jar. */
static bool add_code(struct shipment *shipment, const char *absolute, struct problem *problem)
{
    struct blob_id name = blob_id_of((struct span){(const uint8_t *)absolute, strlen(absolute)});
    if (!blob_set_add(&shipment->code, &name))
        return true;
    LOCAL_BUFFER(entries);
    manifest_class_path(absolute, &entries);
    bool added = file_bundle_add(&shipment->bundle, absolute, NULL, problem);
    for (size_t at = 0; added && at < entries.length; at += strlen((const char *)entries.data + at) + 1) {
        const char *entry = (const char *)entries.data + at;
        char path[PATH_MAX], resolved[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s", (int)(basename(absolute) - absolute), absolute, entry);
        if (*entry && *entry != '/' && resolve(path, resolved))
            added = add_code(shipment, resolved, problem);
    }
    return added;
}

/* Ships the paths that stand in `word` from `start` to `end`, and adds the word as it must be on a node. */
static bool add_paths(struct shipment *shipment, const char *word, const char *start, const char *end,
                      struct problem *problem)
{
    LOCAL_BUFFER(rewritten);
    buffer_append(&rewritten, word, start - word);
    for (size_t length; start <= end; start += length + 1) {
        char path[PATH_MAX], absolute[PATH_MAX];
        length = (const char *)(memchr(start, ':', end - start) ?: end) - start;
        snprintf(path, sizeof path, "%.*s", (int)length, start);
        if (!resolve(path, absolute))
            buffer_append(&rewritten, start, length);
        else if (add_code(shipment, absolute, problem))
            append_relative(shipment->directory, absolute, &rewritten);
        else
            return false;
        buffer_append(&rewritten, ":", start + length < end);
    }
    buffer_append(&rewritten, end, strlen(end) + 1);
    word_list_add(&shipment->words, (const char *)rewritten.data);
    return true;
}

/* NULL if it has none. */
static const char *start_of_paths(const char *before, const char *word)
{
    const char *start = option_is_among(before, path_options) || strcmp(before, "--patch-module") == 0 ? word : NULL;
    for (size_t i = 0; !start && i < sizeof path_prefixes / sizeof *path_prefixes; i++)
        start = option_after(word, path_prefixes[i]);
    if (!start || !(option_after(word, "--patch-module=") || strcmp(before, "--patch-module") == 0))
        return start;
    const char *after_module = strchr(start, '=');
    return after_module ? after_module + 1 : NULL;
}

static bool add_option(struct shipment *shipment, const char *before, const char *word, struct problem *problem)
{
    const char *start = start_of_paths(before, word);
    if (start)
        return add_paths(shipment, word, start, strchrnul(start, option_after(word, "-javaagent:") ? '=' : '\0'),
                         problem);
    word_list_add(&shipment->words, word);
    return true;
}

/* The VM has its own natives, and no use for HotSpot's archive or the sources. */
static bool is_of_class_library(const char *path)
{
    return !option_is_among(strrchr(path, '.') ?: path, ".so .jsa .zip") && access(path, R_OK) == 0;
}

static bool add_class_library(struct shipment *shipment, struct problem *problem)
{
    static const char *const parts[] = {"release", "conf", "lib"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", shipment->java_home, parts[i]);
        if (!file_bundle_add(&shipment->bundle, path, is_of_class_library, problem))
            return false;
    }
    return true;
}

bool shipping_add_program(struct shipment *shipment, const char *const *arguments, size_t count,
                          struct problem *problem)
{
    if (!getcwd(shipment->directory, sizeof shipment->directory))
        return problem_set(problem, "cannot find the working directory: %s", strerror(errno));
    file_bundle_add_directory(&shipment->bundle, shipment->directory);
    size_t end = option_find_end(arguments, count), next = 0;
    bool has_class_path = false, runs_file = false;
    for (; next < end; next++) {
        const char *word = option_after(arguments[next], OPTION_INHERITED) ?: arguments[next];
        shipment->java_home = option_after(word, OPTION_IMPLIED "-Djava.home=") ?: shipment->java_home;
        runs_file |= option_is_among(word, "-jar --source " OPTION_SOURCE_FILE);
        has_class_path |= option_is_class_path(word) || option_after(word, "--class-path=") ||
                          option_after(word, "-Djava.class.path=");
        if (!option_after(word, OPTION_IMPLIED) && strcmp(word, OPTION_SOURCE_FILE) != 0 &&
            !add_option(shipment, next ? arguments[next - 1] : "", word, problem))
            return false;
    }
    const char *what = next < count ? arguments[next++] : NULL;
    if (what && runs_file && !add_paths(shipment, what, what, strchr(what, '\0'), problem))
        return false;
    for (next -= what && !runs_file; next < count; next++)
        word_list_add(&shipment->words, arguments[next]);
    bool looks_here = !has_class_path && !runs_file && !(what && *what == '-');
    return (!looks_here || shipping_add_file(shipment, ".", problem)) && add_class_library(shipment, problem);
}

/* A pipe or a terminal stays behind: it may never end, and only a trial can tell whether the program wants it. */
bool shipping_add_input(struct shipment *shipment, struct problem *problem)
{
    struct stat input, null;
    if (fstat(STDIN_FILENO, &input) < 0)
        return true;
    if (S_ISCHR(input.st_mode) && stat("/dev/null", &null) == 0 && input.st_rdev == null.st_rdev)
        shipment->input = "";
    if (!S_ISREG(input.st_mode) || lseek(STDIN_FILENO, 0, SEEK_CUR) != 0)
        return true;
    shipment->input = "/dev/stdin";
    return file_bundle_add(&shipment->bundle, shipment->input, NULL, problem);
}

void shipping_free(struct shipment *shipment)
{
    file_bundle_free(&shipment->bundle);
    blob_set_free(&shipment->code);
    word_list_free(&shipment->words);
}
