/* Turns JAVA_ARGS into a list that means the same on every host. Refusals have the wording of `java`. */
#include "cli/java/java_arguments.h"

#include "base/typed_file.h"
#include "cli/java/jdk_search.h"
#include "cli/java/wildcards.h"
#include "cli/java/word_list.h"
#include "replay/worlds/live/host_limits.h"
#include "replay/worlds/live/live.h"
#include "vm/arena/arena.h"
#include "vm/gc/flags.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STATUS_REFUSED = 1,
    STATUS_FAILURE = 125,
    MEGABYTE = 1 << 20,
    FILE_LIMIT_BYTES = 64 * MEGABYTE,
    /* HotSpot's ergonomics: a quarter of the memory, but half of it while that is less than a small heap. */
    SMALL_HEAP_BYTES = 130862280,
    MAX_RAM_PERCENTAGE = 25,
    MIN_RAM_PERCENTAGE = 50,
    HEAP_ALIGNMENT = 2 * MEGABYTE,
};

static const char system_library_path[] = "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                                          "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/lib:/usr/lib";

__attribute__((format(printf, 1, 2))) static bool refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

/* It may be a pipe, so its size is not asked for. */
static bool split_file(struct word_list *words, const char *path)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *file = typed_file_open(path);
    if (!file && (errno == EILSEQ || errno == EFBIG))
        return refuse("Error: argument file %s starts as UTF-16, and cannot be read so: %s", path, strerror(errno));
    if (!file)
        return refuse("Error: could not open `%s'", path);
    char *text = calloc(FILE_LIMIT_BYTES + 2, 1);
    size_t length = text ? fread(text, 1, FILE_LIMIT_BYTES + 1, file) : 0;
    bool read = false;
    if (!text || ferror(file)) {
        refuse("Error: loading: %s", path);
    } else if (length > FILE_LIMIT_BYTES) {
        refuse("Error: argument file %s is larger than %d MB", path, FILE_LIMIT_BYTES / MEGABYTE);
    } else if (strlen(text) < length) {
        refuse("Error: argument file %s has zero bytes in it; save it as UTF-8", path);
    } else {
        word_list_split_file(words, option_after(text, byte_order_mark) ?: text);
        read = true;
    }
    free(text);
    fclose(file);
    return read;
}

static size_t end_of_options(const struct word_list *words)
{
    return option_find_end(words->items, words->count);
}

/* Whether the next word would be one of the program's, or @files were turned off. */
static bool expansion_has_ended(const struct word_list *words)
{
    size_t end = end_of_options(words);
    for (size_t i = 0; i < end; i++)
        if (strcmp(words->items[i], "--disable-@files") == 0)
            return true;
    return end < words->count && !(end + 1 == words->count && option_takes_value(words->items[end]));
}

static bool add_expanded(struct word_list *words, const char *word)
{
    /* The first line of a script hands over "--source 17 OPTIONS" as one word. */
    bool is_script_line = option_after(word, "--source ");
    if (!(is_script_line || (word[0] == '@' && word[1])) || expansion_has_ended(words))
        word_list_add(words, word);
    else if (is_script_line)
        return word_list_split_variable(words, word) || refuse("Error: Unmatched quote in %s", word);
    else if (word[1] == '@')
        word_list_add(words, word + 1);
    else
        return split_file(words, word + 1);
    return true;
}

static bool split_variable(struct word_list *words, const char *name, const char *note)
{
    const char *value = getenv(name);
    if (!value)
        return true;
    fprintf(stderr, "%sPicked up %s: %s\n", note, name, value);
    return word_list_split_variable(words, value) || refuse("Error: Unmatched quote in environment variable %s", name);
}

static bool add_launcher_variable(struct word_list *words, const char *name)
{
    struct word_list given = {0};
    bool added = split_variable(&given, name, "NOTE: ");
    for (size_t i = 0; added && i < given.count; i++)
        added = add_expanded(words, given.items[i]);
    word_list_free(&given);
    size_t end = end_of_options(words);
    for (size_t i = 0; added && i <= end && i < words->count; i++) {
        const char *word = words->items[i];
        if (option_is_among(word, "-jar --dry-run") || (i == end && word[0] == '-'))
            return refuse("Error: Option %s is not allowed in environment variable %s", word, name);
    }
    return added &&
           (end == words->count || refuse("Error: Cannot specify main class in environment variable %s", name));
}

static void insert_inherited(struct word_list *words, size_t index, struct word_list *inherited)
{
    for (size_t i = 0; i < inherited->count; i++)
        word_list_insert(words, index + i, OPTION_INHERITED "%s", inherited->items[i]);
    word_list_free(inherited);
}

static bool insert_vm_variable(struct word_list *words, size_t index, const char *name)
{
    struct word_list inherited = {0};
    bool split = split_variable(&inherited, name, "");
    insert_inherited(words, index, &inherited);
    return split;
}

static const char *without_origin(const char *word)
{
    return option_after(word, OPTION_INHERITED) ?: word;
}

/* From the back, so that what a file brings in is not looked at again. */
static bool expand_vm_option_files(struct word_list *words)
{
    bool read = true;
    for (size_t i = end_of_options(words); read && i-- > 0;) {
        const char *path = option_after(without_origin(words->items[i]), "-XX:VMOptionsFile=");
        struct word_list inherited = {0};
        if (path && (read = split_file(&inherited, path))) {
            word_list_remove(words, i);
            insert_inherited(words, i, &inherited);
        }
    }
    return read;
}

static void insert_class_path(struct word_list *words, size_t index, const char *prefix, const char *class_path)
{
    char *expanded = wildcards_expand(class_path);
    word_list_insert(words, index, "%s%s", prefix, expanded);
    free(expanded);
}

static void expand_class_paths(struct word_list *words)
{
    static const char joined[] = "--class-path=";
    size_t end = end_of_options(words);
    for (size_t i = 0; i < end; i++) {
        const char *class_path = option_after(words->items[i], joined);
        if (class_path)
            insert_class_path(words, i, joined, class_path);
        else if (i > 0 && option_is_class_path(words->items[i - 1]))
            insert_class_path(words, i, "", words->items[i]);
        else
            continue;
        word_list_remove(words, i + 1);
    }
    if (getenv("CLASSPATH"))
        insert_class_path(words, 0, "-Djava.class.path=", getenv("CLASSPATH"));
}

static void mark_source_file(struct word_list *words)
{
    size_t end = end_of_options(words);
    const char *suffix = end < words->count ? strrchr(words->items[end], '.') : NULL;
    if (suffix && strcmp(suffix, ".java") == 0 && access(words->items[end], F_OK) == 0)
        word_list_insert(words, 0, OPTION_SOURCE_FILE);
}

/* What follows the last option that starts with `prefix`, or "". */
static const char *given_value(const struct word_list *words, const char *prefix)
{
    const char *value = NULL;
    for (size_t i = end_of_options(words); !value && i-- > 0;)
        value = option_after(without_origin(words->items[i]), prefix);
    return value ?: "";
}

static uint64_t given_size(const struct word_list *words, const char *prefix, uint64_t by_default)
{
    uint64_t bytes = 0;
    return option_parse_size(given_value(words, prefix), &bytes) && bytes ? bytes : by_default;
}

static uint64_t share_of(uint64_t memory, const char *percentage, double by_default)
{
    double given = strtod(percentage, NULL);
    return (uint64_t)((double)memory * (given > 0 && given <= 100 ? given : by_default) / 100);
}

static uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static bool heeds_control_groups(const struct word_list *words)
{
    bool heeds = true;
    for (size_t i = 0, end = end_of_options(words); i < end; i++) {
        const char *word = without_origin(words->items[i]);
        if (option_is_among(word, "-XX:+UseContainerSupport -XX:-UseContainerSupport"))
            heeds = option_after(word, "-XX:+") != NULL;
    }
    return heeds;
}

static uint64_t default_heap_bytes(const struct word_list *words)
{
    uint64_t memory = given_size(words, "-XX:MaxRAM=", host_limits_memory(heeds_control_groups(words)).total_bytes);
    uint64_t bytes = share_of(memory, given_value(words, "-XX:MinRAMPercentage="), MIN_RAM_PERCENTAGE);
    if (bytes >= SMALL_HEAP_BYTES)
        bytes =
            larger(share_of(memory, given_value(words, "-XX:MaxRAMPercentage="), MAX_RAM_PERCENTAGE), SMALL_HEAP_BYTES);
    bytes = larger(bytes, larger(given_size(words, "-Xms", 0), given_size(words, "-ms", 0)));
    bytes = larger(bytes, given_size(words, "-XX:InitialHeapSize=", 0));
    return bytes < HEAP_LIMIT_BYTES ? align_up(bytes, HEAP_ALIGNMENT) : HEAP_LIMIT_BYTES;
}

/* In front, so that the user's own options override them. */
static void insert_host_defaults(struct word_list *words, const char *java_home)
{
    const char *library_path = getenv("LD_LIBRARY_PATH");
    word_list_insert(words, 0, OPTION_IMPLIED "-Xmx%lu", default_heap_bytes(words));
    word_list_insert(words, 0, OPTION_IMPLIED "-XX:ActiveProcessorCount=%u",
                     host_limits_processors(heeds_control_groups(words)));
    word_list_insert(words, 0, OPTION_IMPLIED "-Djava.library.path=%s%s%s", library_path ?: "", library_path ? ":" : "",
                     system_library_path);
    word_list_insert(words, 0, OPTION_IMPLIED "-Djava.home=%s", java_home);
}

static bool expand(struct word_list *words, char *const *given, size_t count)
{
    if (!add_launcher_variable(words, "JDK_JAVA_OPTIONS"))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_expanded(words, given[i]))
            return false;
    expand_class_paths(words);
    mark_source_file(words);
    return insert_vm_variable(words, 0, "JAVA_TOOL_OPTIONS") &&
           insert_vm_variable(words, end_of_options(words), "_JAVA_OPTIONS") && expand_vm_option_files(words);
}

int java_arguments_prepare(struct java_arguments *prepared, char *const *words, size_t count)
{
    *prepared = (struct java_arguments){0};
    char version[JDK_VERSION_CHARS], *java_home = jdk_search_usual(version);
    if (!java_home)
        return STATUS_FAILURE;
    struct word_list expanded = {0};
    if (!expand(&expanded, words, count)) {
        word_list_free(&expanded);
        free(java_home);
        return STATUS_REFUSED;
    }
    insert_host_defaults(&expanded, java_home);
    word_list_insert(&expanded, 0, OPTION_JDK "%s", version);
    for (size_t i = 0, end = end_of_options(&expanded); i <= end && i < expanded.count; i++)
        live_expect_path(expanded.items[i]);
    *prepared = (struct java_arguments){java_home, expanded.items, expanded.count};
    return 0;
}

void java_arguments_copy(struct java_arguments *copy, const char *const *items, size_t count)
{
    struct word_list words = {0};
    for (size_t i = 0; i < count; i++)
        word_list_add(&words, items[i]);
    *copy = (struct java_arguments){NULL, words.items, words.count};
}

void java_arguments_insert(struct java_arguments *arguments, const char *option)
{
    struct word_list words = {arguments->items, arguments->count};
    size_t end = end_of_options(&words);
    /* An option that lacks its value must go on lacking it. */
    if (end > 0 && (option_takes_value(words.items[end - 1]) || strcmp(words.items[end - 1], "-jar") == 0))
        end--;
    word_list_insert(&words, end, OPTION_IMPLIED "%s", option);
    arguments->items = words.items;
    arguments->count = words.count;
}

void java_arguments_free(struct java_arguments *arguments)
{
    word_list_free(&(struct word_list){arguments->items, arguments->count});
    free(arguments->java_home);
    *arguments = (struct java_arguments){0};
}
