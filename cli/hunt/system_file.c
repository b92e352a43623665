/* Lines of the form KEY = VALUE: first those for the whole system, and then each node's under its [name]. */
#include "cli/hunt/system_file.h"

#include "analysis/heap/names.h"
#include "base/buffer_items.h"
#include "base/typed_file.h"
#include "cli/java/word_list.h"
#include "cli/output.h"
#include "vm/launch/spelling.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_FILE_BYTES = 1 << 20,
    LARGEST_SEED_BYTES = 64 << 20,
    LONGEST_NAME = 40,
    MOST_FAULTS = 1000,
    DEEPEST_FOLDER = 32
};

#define SYSTEM_KEYS "faults at-once most-faults longest-fault patience disk fail-on fail-on-throw known"
#define NODE_KEYS "java driver env file files start on-exit"

static struct {
    const char *path;
    unsigned line, section_line;
    struct system_file *file;
    struct system_node *node; /* NULL before the first section */
    struct word_list keys;    /* that the section has had */
    size_t seed_bytes;
} reading;

static __attribute__((format(printf, 1, 2))) _Noreturn void refuse(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fail("%s:%u: %s", reading.path, reading.line, text);
}

struct system system_file_defaults(void)
{
    return (struct system){.faults = fault_defaults(), .at_once = 3, .most_faults = 6, .longest_nanos = 20000000000};
}

unsigned system_file_faults(const char *list, const char *where)
{
    unsigned set = 0;
    for (size_t length; *(list += strspn(list, ", \t")); list += length) {
        length = strcspn(list, ", \t");
        char *word = names_format("%.*s", (int)length, list);
        LOCAL_BUFFER(known);
        unsigned named = strcasecmp(word, "default") == 0 ? fault_defaults()
                         : strcasecmp(word, "all") == 0   ? (1U << FAULT_KIND_COUNT) - 1
                                                          : 0;
        for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
            named |= (unsigned)(strcasecmp(word, fault_spelling(kind)) == 0) << kind;
            buffer_append(&known, fault_spelling(kind), strlen(fault_spelling(kind)));
            buffer_append(&known, ", ", 2);
        }
        if (!named && strcasecmp(word, "none") != 0)
            fail("%s: there is no fault \"%s\"; there are %.*sand default, all and none", where, word,
                 (int)known.length, known.data);
        set |= named;
        free(word);
    }
    return set;
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static char *unquoted(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", *text) || strchr(text + 1, *text) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static char *plain(char *value)
{
    return unquoted(trimmed(value));
}

static size_t choice_of(const char *key, const char *value, const char *const *words, const char *listed)
{
    for (size_t i = 0; words[i]; i++)
        if (strcasecmp(value, words[i]) == 0)
            return i;
    refuse("%s must be %s, not \"%s\"", key, listed, value);
}

#define CHOICE(key, value, listed, ...) choice_of(key, plain(value), (const char *const[]){__VA_ARGS__, NULL}, listed)

static uint32_t count_of(const char *key, const char *value)
{
    char *end;
    unsigned long count = strtoul(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || count < 1 || count > MOST_FAULTS)
        refuse("%s needs a number from 1 to %d, not \"%s\"", key, MOST_FAULTS, value);
    return (uint32_t)count;
}

static int64_t nanos_of(const char *key, const char *value, double least_nanos)
{
    static const struct {
        const char *name;
        double nanos;
    } units[] = {{"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit;
    double amount = strtod(value, &unit);
    bool is_decimal = unit > value && unit == value + strspn(value, "0123456789.");
    for (size_t i = 0; is_decimal && i < sizeof units / sizeof *units; i++)
        if (strcasecmp(unit + (*unit == ' '), units[i].name) == 0 && amount * units[i].nanos >= least_nanos &&
            amount * units[i].nanos <= 1e15)
            return llround(amount * units[i].nanos);
    refuse("%s needs a time such as 500ms, 20s or 2min, not \"%s\"", key, value);
}

static void set_system_key(const char *key, char *value)
{
    struct system *system = &reading.file->system;
    if (strcmp(key, "faults") == 0) {
        char *where = names_format("%s:%u", reading.path, reading.line);
        system->faults = system_file_faults(plain(value), where);
        free(where);
    } else if (strcmp(key, "at-once") == 0) {
        system->at_once = count_of(key, plain(value));
    } else if (strcmp(key, "most-faults") == 0) {
        system->most_faults = count_of(key, plain(value));
    } else if (strcmp(key, "longest-fault") == 0) {
        system->longest_nanos = nanos_of(key, plain(value), 1e6);
    } else if (strcmp(key, "patience") == 0) {
        system->patience_nanos = nanos_of(key, plain(value), 1e6);
    } else if (strcmp(key, "disk") == 0) {
        system->syncs_names = CHOICE(key, value, "posix or ext4", "posix", "ext4");
    } else if (strcmp(key, "known") == 0) {
        BUFFER_PUSH(&system->known, char *, names_format("%s", unquoted(value)));
    } else if (strcmp(key, "fail-on") == 0) {
        reading.file->fail_on = names_format("%s", unquoted(value));
    } else {
        reading.file->fail_on_throw = names_format("%s", plain(value));
    }
}

static struct seed_file *add_seed(const char *path, uint32_t mode)
{
    return BUFFER_PUSH(&reading.node->files, struct seed_file, {names_format("%s", path), .mode = mode});
}

static void add_text_file(char *path, const char *text)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        add_seed(path, S_IFDIR | ACCESSPERMS);
    }
    struct buffer *content = &add_seed(path, S_IFREG | DEFFILEMODE)->content;
    for (; *text; text++) {
        bool is_escape = text[0] == '\\' && (text[1] == 'n' || text[1] == '\\');
        text += is_escape;
        buffer_append(content, is_escape && *text == 'n' ? "\n" : text, 1);
    }
    buffer_append(content, "\n", 1);
}

static void copy_file(const char *source, const char *target, const struct stat *status)
{
    if ((reading.seed_bytes += (size_t)status->st_size) > LARGEST_SEED_BYTES)
        refuse("with %s, the files to copy have more than %d MB", source, LARGEST_SEED_BYTES >> 20);
    struct buffer *content = &add_seed(target, status->st_mode | S_IWUSR)->content;
    int file = open(source, O_RDONLY | O_CLOEXEC);
    if (file < 0 ||
        !descriptor_read_all(file, buffer_extend(content, (size_t)status->st_size), (size_t)status->st_size))
        refuse("cannot read %s: %s", source, strerror(errno));
    close(file);
}

static void copy_folder(const char *source, const char *target, unsigned depth)
{
    struct dirent **entries;
    int count = scandir(source, &entries, NULL, alphasort);
    if (count < 0 || depth > DEEPEST_FOLDER)
        refuse("cannot read the folder %s: %s", source, strerror(count < 0 ? errno : ELOOP));
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        char *from = names_format("%s/%s", source, name), *to = names_format("%s/%s", target, name);
        struct stat status;
        if (stat(from, &status) < 0 || (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)))
            refuse("%s is neither a file nor a folder", from);
        if (S_ISDIR(status.st_mode)) {
            add_seed(to, S_IFDIR | ACCESSPERMS);
            copy_folder(from, to, depth + 1);
        } else {
            copy_file(from, to, &status);
        }
        free(from);
        free(to);
    }
    free((void *)entries);
}

/* Comments are gone by now, so what an argument file would take for one is text. */
static char *with_hashes_quoted(const char *words)
{
    struct buffer text = {0};
    for (char quote = 0; *words; words++) {
        bool is_bare = *words == '#' && !quote;
        size_t length = quote && *words == '\\' && words[1] ? 2 : 1;
        buffer_append(&text, is_bare ? "\"#\"" : words, is_bare ? 3 : length);
        words += length - 1;
        if (length == 1 && strchr("\"'", *words))
            quote = (char)(!quote ? *words : quote == *words ? 0 : quote);
    }
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

static void set_node_key(const char *key, char *subject, char *value)
{
    struct system_node *node = reading.node;
    if (strcmp(key, "java") == 0) {
        struct word_list words = {0};
        char *escaped = with_hashes_quoted(value);
        word_list_split_file(&words, escaped);
        free(escaped);
        node->command = (char *const *)words.items;
        node->command_length = words.count;
    } else if (strcmp(key, "driver") == 0) {
        node->is_driver = CHOICE(key, value, "yes or no", "no", "yes", "false", "true") % 2;
    } else if (strcmp(key, "env") == 0) {
        BUFFER_PUSH(&node->variables, char *, names_format("%s=%s", subject, unquoted(value)));
    } else if (strcmp(key, "file") == 0) {
        add_text_file(subject, unquoted(value));
    } else if (strcmp(key, "files") == 0) {
        copy_folder(unquoted(value), ".", 0);
    } else if (strcmp(key, "start") == 0) {
        node->start_nanos = nanos_of(key, plain(value), 0);
    } else {
        node->on_exit =
            (enum exit_rule)CHOICE(key, value, "fail, stay-down or restart", "fail", "stay-down", "restart");
    }
}

static bool is_among(const char *key, const char *keys)
{
    size_t length = strlen(key);
    for (const char *at = keys; length && (at = strstr(at, key)); at++)
        if ((at == keys || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static void check_key(const char *key, const char *subject)
{
    const char *keys = reading.node ? NODE_KEYS : SYSTEM_KEYS;
    if (is_among(key, reading.node ? SYSTEM_KEYS : NODE_KEYS))
        refuse(reading.node ? "%s is for the whole system, so it belongs before the first [node]"
                            : "%s belongs to a node, so a line such as [server] must come first",
               key);
    struct spelling_match nearest = {.word = key};
    spelling_offer_among(&nearest, keys);
    if (!is_among(key, keys) && nearest.best)
        refuse("there is no key \"%s\"; did you mean %.*s?", key, nearest.best_length, nearest.best);
    if (!is_among(key, keys))
        refuse("there is no key \"%s\"; here there are: %s", key, keys);
    if (is_among(key, "env file") != (*subject != '\0'))
        refuse(*subject ? "nothing may stand between %s and the =" : "%s needs a name before the =", key);
    word_list_insert(&reading.keys, 0, *subject ? "%s %s" : "%s", key, subject);
    for (size_t i = 1; i < reading.keys.count && !is_among(key, "files known"); i++)
        if (strcmp(reading.keys.items[i], reading.keys.items[0]) == 0)
            refuse("%s is given twice", reading.keys.items[0]);
}

static void read_setting(char *line)
{
    char *value = strchr(line, '=');
    if (!value)
        refuse("this is neither a [node] nor a KEY = VALUE: %s", line);
    *value++ = '\0';
    char *subject = line + strcspn(line, " \t");
    if (*subject)
        *subject++ = '\0';
    for (char *letter = line; *letter; letter++)
        *letter = *letter == '_' ? '-' : (char)tolower((unsigned char)*letter);
    subject = unquoted(trimmed(subject));
    check_key(line, subject);
    if (!*(value = trimmed(value)) && !*subject)
        refuse("%s has no value", line);
    if (reading.node)
        set_node_key(line, subject, value);
    else
        set_system_key(line, value);
}

static void close_section(void)
{
    word_list_free(&reading.keys);
    reading.keys = (struct word_list){0};
    if (reading.node && !reading.node->command_length) {
        reading.line = reading.section_line;
        refuse("%s needs a line such as: java = -cp classes Main", reading.node->name);
    }
}

static void open_section(char *line)
{
    struct system *system = &reading.file->system;
    close_section();
    char *end = strchr(line, ']');
    if (!end || *plain(end + 1))
        refuse("a node's line is its name in brackets, and no more");
    *end = '\0';
    char *name = unquoted(trimmed(line + 1));
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._");
    if (!isalpha((unsigned char)*name) || name[length] || length > LONGEST_NAME || strcasecmp(name, "localhost") == 0)
        refuse("\"%s\" is no name for a host: it has a letter and then up to %d letters, digits, dots and hyphens, and "
               "is not localhost",
               name, LONGEST_NAME - 1);
    for (uint32_t i = 0; i < system->count; i++)
        if (strcasecmp(system->nodes[i].name, name) == 0)
            refuse("there is a node %s already", system->nodes[i].name);
    if (system->count == MOST_NODES)
        refuse("a system can have at most %d nodes", MOST_NODES);
    reading.node = &system->nodes[system->count++];
    reading.node->name = names_format("%s", name);
    reading.section_line = reading.line;
}

/* With a line feed at the end of each line, and a zero byte after the last. */
static struct buffer text_of(const char *path)
{
    FILE *stream = typed_file_open(path);
    struct buffer text = {0};
    for (int letter, last = 0; stream && (letter = getc(stream)) != EOF; last = letter) {
        if (!letter || text.length >= LARGEST_FILE_BYTES)
            fail(letter ? "%s has more than 1 MB, which no description of a system has" : "%s is no text", path);
        if (letter != '\n' || last != '\r')
            buffer_append(&text, letter == '\r' ? "\n" : &(char){(char)letter}, 1);
    }
    if (!stream || ferror(stream))
        fail("cannot read %s: %s", path, strerror(errno));
    fclose(stream);
    buffer_append(&text, "\n", 2);
    return text;
}

/* Where the text of a line ends: at a # or ; that follows a blank or nothing, and is not between two quotes. */
static char *end_of_text(char *line, char *end)
{
    for (char *at = line; at < end; at++) {
        bool starts_word = at == line || strchr(" \t", at[-1]);
        char *closing =
            strchr("\"'", *at) && (starts_word || at[-1] == '=') ? memchr(at + 1, *at, (size_t)(end - at - 1)) : NULL;
        if (starts_word && strchr("#;", *at))
            end = at;
        at = closing ?: at;
    }
    while (end > line && strchr(" \t", end[-1]))
        end--;
    return end;
}

/* Ends the line that begins there, without its comments and with those that a backslash continues, and returns the
 * next. A line that is all comment continues what it is in the middle of. */
static char *cut_line(char *line, unsigned *count)
{
    for (char *kept = line, *part = line;; (*count)++) {
        char *end = strchr(part, '\n'), *start = part + strspn(part, " \t"), *last = end_of_text(start, end);
        bool has_backslash = last > start && last[-1] == '\\';
        bool continues = end[1] && (has_backslash || (part > line && last == start && start < end));
        kept = (char *)memmove(kept, start, (size_t)(last - start)) + (last - start) - has_backslash;
        part = end + 1;
        if (!continues) {
            *kept = '\0';
            return part;
        }
    }
}

void system_file_read(const char *path, struct system_file *file)
{
    static const char mark[] = "\xef\xbb\xbf";
    *file = (struct system_file){.system = system_file_defaults()};
    reading = (typeof(reading)){path, .file = file};
    struct buffer text = text_of(path);
    char *folder = names_format("%s", path), *line = (char *)text.data;
    if (chdir(dirname(folder)) < 0)
        fail("cannot enter the folder of %s: %s", path, strerror(errno));
    free(folder);
    line += strncmp(line, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    for (unsigned count = 1; *line; count++) {
        reading.line = count;
        char *next = cut_line(line, &count);
        line = trimmed(line);
        if (*line == '[')
            open_section(line);
        else if (*line)
            read_setting(line);
        line = next;
    }
    close_section();
    buffer_free(&text);
    for (uint32_t i = 0; i < file->system.count; i++)
        if (file->system.nodes[i].is_driver)
            return;
    fail("%s has no node with driver = yes, so no trial would end", path);
}
