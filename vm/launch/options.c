/* Walks over the arguments of `java` as its launcher does, and hands on those that are meant for the VM. */
#include "vm/launch/options.h"

#include "vm/arena/arena.h"
#include "vm/classlib/java_launcher.h"
#include "vm/classlib/versions.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/vm_options.h"

#include <string.h>

struct options options MACHINE_STATE;

static const struct {
    const char *names;
    unsigned requests;
} request_options[] = {
    {"-showversion", REQUEST_SHOW_VERSION},
    {"--show-version", REQUEST_SHOW_VERSION | REQUEST_STANDARD_OUTPUT},
    {"-version", REQUEST_VERSION},
    {"--version -Xinternalversion", REQUEST_VERSION | REQUEST_STANDARD_OUTPUT},
    {"-fullversion", REQUEST_FULL_VERSION},
    {"--full-version", REQUEST_FULL_VERSION | REQUEST_STANDARD_OUTPUT},
    {"-help -h -?", REQUEST_HELP},
    {"--help", REQUEST_HELP | REQUEST_STANDARD_OUTPUT},
    {"-X", REQUEST_EXTRA_HELP},
    {"--help-extra", REQUEST_EXTRA_HELP | REQUEST_STANDARD_OUTPUT},
    {"--list-modules", REQUEST_LIST_MODULES},
    {"--show-resolved-modules", REQUEST_RESOLVED_MODULES},
    {"--validate-modules", REQUEST_VALIDATE_MODULES},
    {"--dry-run", REQUEST_DRY_RUN},
};

/* What the VM is told in place of a word of the launcher's. */
static const struct property synonyms[] = {
    {"-verbosegc", "-verbose:gc"},
    {"-verify", "-Xverify:all"},
    {"-Xfuture", "-Xverify:all"},
    {"-verifyremote", "-Xverify:remote"},
    {"-noverify", "-Xverify:none"},
    {"-noclassgc", "-Xnoclassgc"},
    {"-debug", "-Xdebug"},
    {"-Xdiag", "-Dsun.java.launcher.diag=true"},
    {"--show-module-resolution", "-Djdk.module.showModuleResolution=true"},
    {"--validate-modules", "-Djdk.module.validation=true"},
};

static const struct {
    const char *names, *wanted;
} missing_values[] = {
    {"-cp -classpath --class-path", "class path specification"},
    {"-p --module-path --upgrade-module-path", "module path specification"},
    {"-m --module -d --describe-module", "module name"},
    {"--source", "source version"},
    {"-jar", "jar file specification"},
};

struct option_parser {
    const char *const *next, *const *end;
    struct text *error;
    bool has_class_path, names_source_file;
};

static const char *keep(const char *word)
{
    return meta_copy(word, strlen(word));
}

static const char *keep_joined(const char *head, const char *tail)
{
    struct text joined = {0};
    text_printf(&joined, "%s%s", head, tail);
    return text_chars(&joined);
}

static bool vm_refused(struct text *error)
{
    text_printf(error, "\nError: Could not create the Java Virtual Machine."
                       "\nError: A fatal exception has occurred. Program will exit.");
    return false;
}

static bool pass_on(struct option_parser *parser, const char *option)
{
    if (option_after(option, "-Djava.class.path="))
        parser->has_class_path = true;
    else if (!option_after(option, "-Dsun.java.command") && !option_after(option, "-Dsun.java.launcher"))
        vector_push(&options.vm_arguments, option);
    return vm_options_take(option, parser->error) || vm_refused(parser->error);
}

static bool refuse_missing_value(struct option_parser *parser, const char *name)
{
    const char *wanted = "modules to be specified";
    for (size_t i = 0; i < COUNT_OF(missing_values); i++)
        if (option_is_among(name, missing_values[i].names))
            wanted = missing_values[i].wanted;
    text_printf(parser->error, "Error: %s requires %s", name, wanted);
    return false;
}

static bool choose_mode(struct option_parser *parser, enum launch_mode mode, const char *name)
{
    if (options.mode == LAUNCH_SOURCE) {
        text_printf(parser->error, "Error: Option %s is not allowed with --source", name);
        return false;
    }
    options.mode = mode;
    return true;
}

static bool take_with_value(struct option_parser *parser, const char *name, const char *value)
{
    if (!value || (!*value && !option_is_class_path(name)))
        return refuse_missing_value(parser, name);
    if (option_is_class_path(name)) {
        if (options.mode != LAUNCH_SOURCE)
            options.mode = LAUNCH_CLASS;
        return pass_on(parser, keep_joined("-Djava.class.path=", value));
    }
    if (option_is_among(name, "-m --module")) {
        options.what = value;
        return choose_mode(parser, LAUNCH_MODULE, name) &&
               pass_on(parser, keep_joined("-Djdk.module.main=", meta_copy(value, strcspn(value, "/"))));
    }
    if (option_is_among(name, "-d --describe-module")) {
        options.described_module = value;
        return true;
    }
    if (strcmp(name, "--source") == 0) {
        options.mode = LAUNCH_SOURCE;
        return pass_on(parser, keep_joined("-Djdk.internal.javac.source=", value));
    }
    return pass_on(parser, keep_joined(strcmp(name, "-p") == 0 ? "--module-path=" : keep_joined(name, "="), value));
}

/* The launcher's own options may have a value that starts with a dash, and the VM's may not. */
static const char *next_value(struct option_parser *parser, const char *name)
{
    if (parser->next == parser->end || (**parser->next == '-' && !option_is_class_path(name)))
        return NULL;
    return keep(*parser->next++);
}

static bool take_plain(struct option_parser *parser, const char *word)
{
    if (library_version() >= 25 && option_is_among(word, "-Xfuture -checksource -cs -noasyncgc"))
        return pass_on(parser, word); /* which refuses them */
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(request_options); i++) {
        if (option_is_among(word, request_options[i].names)) {
            options.requests |= request_options[i].requests;
            known = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(word, synonyms[i].name) == 0)
            return pass_on(parser, synonyms[i].value);
    if (known || option_is_among(word, "-server -client --disable-@files"))
        return true;
    if (strcmp(word, "-XshowSettings") == 0 || option_after(word, "-XshowSettings:"))
        options.settings = word;
    else if (option_is_among(word, "-zero -checksource -cs -noasyncgc") || option_after(word, "-splash:"))
        vector_push(&options.ignored, word);
    else if (option_after(word, "-ss") || option_after(word, "-ms") || option_after(word, "-mx"))
        return pass_on(parser, keep_joined("-X", word + 1));
    else
        return pass_on(parser, word);
    return true;
}

static bool take_option(struct option_parser *parser, const char *word)
{
    const char *rest = NULL;
    if (option_after(word, OPTION_JDK))
        return true;
    if ((rest = option_after(word, OPTION_IMPLIED "-XX:Prelink="))) {
        options.prelink = meta_copy(rest, strlen(rest));
        return true;
    }
    if ((rest = option_after(word, OPTION_IMPLIED)))
        return vm_options_take(rest, parser->error) || vm_refused(parser->error);
    if ((rest = option_after(word, OPTION_INHERITED)))
        return pass_on(parser, rest);
    if (strcmp(word, OPTION_SOURCE_FILE) == 0) {
        parser->names_source_file = true;
        return true;
    }
    if (strcmp(word, "-jar") == 0)
        return parser->next < parser->end ? choose_mode(parser, LAUNCH_JAR, word) : refuse_missing_value(parser, word);
    if (option_takes_value(word))
        return take_with_value(parser, word, next_value(parser, word));
    const char *equals = option_after(word, "--") ? strchr(word, '=') : NULL;
    const char *name = equals ? meta_copy(word, equals - word) : NULL;
    return name && option_takes_value(name) ? take_with_value(parser, name, equals + 1) : take_plain(parser, word);
}

static bool take_program(struct option_parser *parser)
{
    if (!options.what && parser->next < parser->end)
        options.what = keep(*parser->next++);
    if (!options.what) {
        options.mode = LAUNCH_NOTHING;
        return true;
    }
    if (options.mode == LAUNCH_NOTHING && !parser->has_class_path)
        vm_options_set_property("java.class.path", ".");
    if (options.mode == LAUNCH_NOTHING || options.mode == LAUNCH_CLASS)
        options.mode = parser->names_source_file ? LAUNCH_SOURCE : LAUNCH_CLASS;
    if (options.mode == LAUNCH_JAR)
        vm_options_set_property("java.class.path", options.what);
    if (options.mode == LAUNCH_SOURCE) {
        vector_push(&options.program_arguments, options.what);
        options.what = java_launcher_for_sources();
        if (library_version() >= 25)
            vm_options_set_property("sun.java.launcher.mode", "source");
    }
    while (parser->next < parser->end)
        vector_push(&options.program_arguments, keep(*parser->next++));

    struct text command = {0};
    text_printf(&command, "%s", options.what);
    for (uint32_t i = 0; i < options.program_arguments.count; i++)
        text_printf(&command, " %s", options.program_arguments.items[i]);
    vm_options_set_property("sun.java.command", text_chars(&command));
    return options.mode != LAUNCH_SOURCE || pass_on(parser, "--add-modules=ALL-DEFAULT");
}

static bool take_jdk(struct option_parser *parser)
{
    const char *named = option_find_first(parser->next, (size_t)(parser->end - parser->next), OPTION_JDK);
    uint64_t version = LIBRARY_FIRST_VERSION;
    const char *first_number = named ? meta_copy(named, strspn(named, "0123456789")) : NULL;
    if (named && !(option_parse_size(first_number, &version) && library_is_known(version))) {
        text_printf(parser->error, "This reprise runs JDK " LIBRARY_VERSIONS ", and not JDK %s.", named);
        return false;
    }
    library_select((uint16_t)version);
    return true;
}

bool options_parse(const char *const *arguments, size_t count, struct text *error)
{
    struct option_parser parser = {.next = arguments, .end = arguments + count, .error = error};
    if (!take_jdk(&parser))
        return false;
    vm_options_begin();
    while (!options.what && parser.next < parser.end && **parser.next == '-') {
        const char *word = keep(*parser.next++);
        if (!take_option(&parser, word))
            return false;
        if (option_is_final(word))
            parser.next = parser.end;
    }
    return take_program(&parser) && (vm_options_end(error) || vm_refused(error));
}

static const char *last_value(const struct property *items, uint32_t count, const char *name)
{
    while (count-- > 0)
        if (strcmp(items[count].name, name) == 0)
            return items[count].value;
    return NULL;
}

const char *options_property(const char *name)
{
    return last_value(options.properties.items, options.properties.count, name);
}

const char *options_flag(const char *name)
{
    return last_value(options.flags.items, options.flags.count, name);
}

bool options_flag_is_on(const char *name, bool by_default)
{
    const char *value = options_flag(name);
    return value ? strcmp(value, "true") == 0 : by_default;
}
