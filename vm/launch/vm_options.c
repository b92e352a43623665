/* The options that `java` passes on to its VM. Messages have HotSpot's wording, since scripts look for it. */
#include "vm/launch/vm_options.h"

#include "vm/classlib/versions.h"
#include "vm/gc/flags.h"
#include "vm/gc/heap.h"
#include "vm/launch/hotspot_flags.h"
#include "vm/launch/option_syntax.h"
#include "vm/machine.h"

#include <string.h>

enum {
    KILOBYTE = 1024,
    DEFAULT_STACK_BYTES = 1024 * KILOBYTE,
    SMALLEST_STACK_BYTES = 136 * KILOBYTE,
    LARGEST_STACK_BYTES = 1024 * 1024 * KILOBYTE,
};

enum option_outcome { TAKEN, REFUSED, IGNORED, UNKNOWN };

/* The library reads these as properties under jdk.module. A repeatable one is numbered from 0. */
static const struct module_option {
    const char *prefix, *property;
    bool repeatable;
    uint16_t since; /* the first JDK that has it */
} module_options[] = {
    {"--add-modules=", "addmods", true, 17},
    {"--add-exports=", "addexports", true, 17},
    {"--add-opens=", "addopens", true, 17},
    {"--add-reads=", "addreads", true, 17},
    {"--patch-module=", "patch", true, 17},
    {"--enable-native-access=", "enable.native.access", true, 17},
    {"--limit-modules=", "limitmods", false, 17},
    {"--module-path=", "path", false, 17},
    {"--upgrade-module-path=", "upgrade.path", false, 17},
    {"--illegal-native-access=", "illegal.native.access", false, 25},
};

/* -XX flags that the rest of the machine reads through options_flag. */
static const char plain_flags[] =
    "DisableAttachMechanism OnOutOfMemoryError PerfDisableSharedMem UsePerfData CrashOnOutOfMemoryError "
    "ExitOnOutOfMemoryError HeapDumpGzipLevel HeapDumpOnOutOfMemoryError HeapDumpPath "
    "IgnoreUnrecognizedVMOptions MaxJavaStackTraceDepth PrintCommandLineFlags PrintFlagsFinal "
    "ShowCodeDetailsInExceptionMessages StackTraceInThrowable UnlockDiagnosticVMOptions UnlockExperimentalVMOptions";
/* cli/ has turned these into -Xmx. */
static const char host_flags[] = "MaxRAM MaxRAMPercentage MinRAMPercentage";

static uint32_t module_option_counts[COUNT_OF(module_options)] MACHINE_STATE;
static const char *first_unknown MACHINE_STATE;

__attribute__((format(printf, 1, 2))) static const char *keep_formatted(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_chars(&text);
}

__attribute__((format(printf, 2, 3))) static enum option_outcome refuse(struct text *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(error, format, arguments);
    va_end(arguments);
    return REFUSED;
}

void vm_options_set_property(const char *name, const char *value)
{
    vector_push(&options.properties, (struct property){name, value});
}

static struct property split_assignment(const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    return (struct property){meta_copy(assignment, length), assignment + length + (assignment[length] == '=')};
}

static bool is_reserved_property(const char *name)
{
    const char *rest = option_after(name, "jdk.module.");
    for (size_t i = 0; rest && i < COUNT_OF(module_options); i++) {
        const char *suffix = option_after(rest, module_options[i].property);
        if (suffix && (*suffix == '\0' || *suffix == '.') && library_version() >= module_options[i].since)
            return true;
    }
    return option_after(name, "java.vm.specification.") ||
           option_is_among(name, "java.vm.name java.vm.vendor java.vm.version jdk.debug");
}

static enum option_outcome take_property(const char *assignment, struct text *error)
{
    struct property property = split_assignment(assignment);
    if (*property.value && option_is_among(property.name, "java.ext.dirs java.endorsed.dirs"))
        return refuse(error, "-D%s is not supported.  Use -classpath instead.", assignment);
    if (is_reserved_property(property.name))
        return IGNORED;
    vm_options_set_property(property.name, property.value);
    return TAKEN;
}

static enum option_outcome take_module_option(const char *option, struct text *error)
{
    for (size_t i = 0; i < COUNT_OF(module_options); i++) {
        const struct module_option *known = &module_options[i];
        const char *value = option_after(option, known->prefix);
        if (!value || library_version() < known->since)
            continue;
        if (option_after(option, "--patch-module=") && !strchr(value, '='))
            return refuse(error, "Missing '=' in --patch-module specification");
        const char *name = known->repeatable
                               ? keep_formatted("jdk.module.%s.%u", known->property, module_option_counts[i]++)
                               : keep_formatted("jdk.module.%s", known->property);
        vm_options_set_property(name, value);
        return TAKEN;
    }
    return UNKNOWN;
}

static enum option_outcome take_assertions(const char *option)
{
    LOCAL_TEXT(head);
    size_t head_length = strcspn(option, ":");
    text_append(&head, option, head_length);
    bool enabled = option[1] == 'e';
    if (option_is_among(option, "-esa -enablesystemassertions -dsa -disablesystemassertions")) {
        options.system_assertions = enabled;
    } else if (!option_is_among(text_chars(&head), "-ea -enableassertions -da -disableassertions")) {
        return UNKNOWN;
    } else if (!option[head_length] || !option[head_length + 1]) {
        options.assertions = enabled;
    } else {
        static const char dots[] = "...";
        const char *name = option + head_length + 1;
        size_t length = strlen(name);
        bool is_package = length >= strlen(dots) && strcmp(name + length - strlen(dots), dots) == 0;
        length -= is_package ? strlen(dots) : 0;
        vector_push(&options.assertion_rules, (struct assertion_rule){meta_copy(name, length), is_package, enabled});
    }
    return TAKEN;
}

static enum option_outcome take_stack_size(const char *option, const char *size, uint64_t unit, struct text *error)
{
    uint64_t units = 0;
    if (!option_parse_size(size, &units))
        return refuse(error, "Invalid thread stack size: %s", option);
    if (units > LARGEST_STACK_BYTES / unit)
        return refuse(error, "Invalid thread stack size: %s\n%s", option,
                      "The specified size exceeds the maximum representable size.");
    if (units && units * unit < SMALLEST_STACK_BYTES)
        return refuse(error, "The Java thread stack size specified is too small. Specify at least %dk",
                      SMALLEST_STACK_BYTES / KILOBYTE);
    options.stack_bytes = units ? align_up(units * unit, KILOBYTE) : DEFAULT_STACK_BYTES;
    return TAKEN;
}

static enum option_outcome take_boot_class_path(const char *path)
{
    while (*path) {
        size_t length = strcspn(path, ":");
        if (length)
            vector_push(&options.boot_class_path, meta_copy(path, length));
        path += length + (path[length] == ':');
    }
    return TAKEN;
}

static enum option_outcome take_verification(const char *option, const char *which, struct text *error)
{
    if (*which && !option_is_among(which, ":none :remote :all"))
        return refuse(error, "Unrecognized verification option: %s", option);
    options.verify = strcmp(which, ":none") != 0;
    return TAKEN;
}

static enum option_outcome offer_to_heap(const char *option, struct text *error)
{
    if (!heap_take_option(option, error))
        return UNKNOWN;
    return error->length ? REFUSED : TAKEN;
}

static bool is_number(const char *text)
{
    uint64_t unused = 0;
    text += *text == '-';
    return option_parse_size(text, &unused) || (*text && text[strspn(text, "0123456789.")] == '\0');
}

/* `setting` is what follows -XX:. */
static enum option_outcome check_flag_form(const char *setting, struct property flag, struct text *error)
{
    bool has_sign = *setting == '+' || *setting == '-';
    enum hotspot_flag_kind kind = hotspot_flag_kind(flag.name);
    if (kind == FLAG_UNKNOWN || kind == FLAG_OBSOLETE)
        return kind == FLAG_UNKNOWN ? UNKNOWN : IGNORED;
    if (kind == FLAG_SWITCH && !has_sign)
        return refuse(error, "Missing +/- setting for VM option '%s'", setting);
    if (kind != FLAG_SWITCH && has_sign)
        return refuse(error, "Unexpected +/- setting in VM option '%s'", setting + 1);
    if (has_sign == (strchr(setting, '=') != NULL) || (kind == FLAG_NUMBER && !is_number(flag.value)))
        return refuse(error, "Improperly specified VM option '%s'", setting + has_sign);
    return TAKEN;
}

static enum option_outcome apply_flag(const char *option, struct property flag, struct text *error)
{
    uint64_t number = 0;
    bool is_count = option_parse_size(flag.value, &number);
    if (strcmp(flag.name, "ThreadStackSize") == 0)
        return take_stack_size(option, flag.value, KILOBYTE, error);
    if (strcmp(flag.name, "ActiveProcessorCount") == 0) {
        if (number > 0 && number <= INT32_MAX)
            options.processors = (uint32_t)number;
    } else if (strcmp(flag.name, "MaxDirectMemorySize") == 0) {
        if (!is_count)
            return refuse(error, "Improperly specified VM option '%s=%s'", flag.name, flag.value);
        vm_options_set_property("sun.nio.MaxDirectMemorySize", keep_formatted("%lu", number));
    } else if (strcmp(flag.name, "AutoBoxCacheMax") == 0) {
        vm_options_set_property("java.lang.Integer.IntegerCache.high", keep_formatted("%lu", number));
    } else if (strcmp(flag.name, "BytecodeVerificationRemote") == 0) {
        options.verify = strcmp(flag.value, "true") == 0;
    } else if (strcmp(flag.name, "UseContainerSupport") == 0) {
        return revision_has(CHANGE_control_group_limits) ? TAKEN : IGNORED;
    } else if (strcmp(flag.name, "EnableDynamicAgentLoading") == 0) {
        return library_version() >= 21 ? TAKEN : IGNORED;
    } else if (!option_is_among(flag.name, plain_flags) && !option_is_among(flag.name, host_flags)) {
        return IGNORED;
    }
    return TAKEN;
}

static enum option_outcome take_flag(const char *option, const char *setting, struct text *error)
{
    bool has_sign = *setting == '+' || *setting == '-';
    struct property flag = split_assignment(setting + has_sign);
    if (has_sign)
        flag.value = *setting == '+' ? "true" : "false";
    enum option_outcome form = check_flag_form(setting, flag, error);
    /* The compiler finds these among the arguments. Java cannot tell that they have an effect. */
    if (form == REFUSED || option_is_among(flag.name, "TieredStopAtLevel PrintCompilation"))
        return form;
    enum option_outcome verdict = offer_to_heap(option, error);
    if (verdict == UNKNOWN && form == TAKEN)
        verdict = apply_flag(option, flag, error);
    else if (verdict == UNKNOWN)
        verdict = form;
    if (verdict == TAKEN)
        vector_push(&options.flags, flag);
    return verdict;
}

static bool means_nothing_here(const char *option)
{
    static const char *const prefixes[] = {
        "-Xlog:", "-Xloggc:", "-verbose:",         "-Xmaxjitcodesize",         "-Xoss",
        "-Xmaxf", "-Xminf",   "--illegal-access=", "-XX:StartFlightRecording", "-XX:FlightRecorderOptions"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (option_after(option, prefixes[i]))
            return true;
    return option_is_among(option, "-Xshare:on -Xcheck:jni -Xrs -Xprof -Xlog");
}

/* Options that ask for what is so in any case. */
static bool is_always_so(const char *option)
{
    return option_is_among(option, "-Xbatch -Xshare:off -Xshare:auto -Xdebug -Xnoclassgc") ||
           (library_version() < 25 && strcmp(option, "-Xnoagent") == 0);
}

static enum option_outcome take_later_option(const char *option, struct text *error)
{
    const char *value = NULL;
    if (library_version() >= 21 && (value = option_after(option, "--finalization="))) {
        if (!option_is_among(value, "enabled disabled"))
            return refuse(error, "Invalid finalization value '%s', must be 'disabled' or 'enabled'.", value);
        options.never_finalizes = strcmp(value, "disabled") == 0;
    } else if (library_version() >= 25 && (value = option_after(option, "--sun-misc-unsafe-memory-access="))) {
        if (!option_is_among(value, "allow warn debug deny"))
            return refuse(error, "Value specified to --sun-misc-unsafe-memory-access not recognized: '%s'", value);
        vm_options_set_property("sun.misc.unsafe.memory.access", value);
    }
    return value ? TAKEN : UNKNOWN;
}

static enum option_outcome take_extra_option(const char *option, struct text *error)
{
    if (option_after(option, "-agentlib:") || option_after(option, "-agentpath:") || option_after(option, "-Xrun"))
        return refuse(error, "%s is not supported: reprise cannot load native (JVMTI) agents", option);
    if (option_after(option, "-Xbootclasspath:") || option_after(option, "-Xbootclasspath/p:"))
        return refuse(error, "%.*s is no longer a supported option.", (int)strcspn(option, ":"), option);
    if (option_is_among(option, "-verbose -verbose:class -Xlog:class+load -Xlog:class+load=info")) {
        options.verbose_class = true;
        return TAKEN;
    }
    if (strcmp(option, "--enable-preview") == 0) {
        options.preview = true;
        return TAKEN;
    }
    enum option_outcome verdict = take_assertions(option);
    if (verdict == UNKNOWN)
        verdict = take_module_option(option, error);
    if (verdict == UNKNOWN)
        verdict = take_later_option(option, error);
    if (verdict == UNKNOWN)
        verdict = offer_to_heap(option, error);
    if (verdict != UNKNOWN)
        return verdict;
    if (is_always_so(option) || option_is_among(option, "-Xint -Xcomp -Xmixed"))
        return TAKEN;
    return means_nothing_here(option) ? IGNORED : UNKNOWN;
}

static enum option_outcome take(const char *option, struct text *error)
{
    const char *rest = NULL;
    if (option_after(option, "-Dcom.sun.management") && !options.management_agent) {
        options.management_agent = true;
        take_module_option("--add-modules=jdk.management.agent", error);
    }
    /* HotSpot runs no program with these, so to ignore them would be to run one unasked. */
    if (strcmp(option, "-Xshare:dump") == 0 || (library_version() >= 25 && strcmp(option, "-XX:AOTMode=create") == 0))
        return refuse(error, "%s is not supported: reprise cannot write HotSpot's archives", option);
    if ((rest = option_after(option, "-D")))
        return take_property(rest, error);
    if ((rest = option_after(option, "-XX:")))
        return means_nothing_here(option) ? IGNORED : take_flag(option, rest, error);
    if ((rest = option_after(option, "-Xss")))
        return take_stack_size(option, rest, 1, error);
    if ((rest = option_after(option, "-Xbootclasspath/a:")))
        return take_boot_class_path(rest);
    if ((rest = option_after(option, "-Xverify")))
        return take_verification(option, rest, error);
    if ((rest = option_after(option, "-javaagent:"))) {
        vector_push(&options.agents, rest);
        return take_module_option("--add-modules=java.instrument", error);
    }
    return take_extra_option(option, error);
}

bool vm_options_take(const char *option, struct text *error)
{
    enum option_outcome verdict = take(option, error);
    if (verdict == IGNORED)
        vector_push(&options.ignored, option);
    if (verdict == UNKNOWN && !first_unknown)
        first_unknown = option;
    return verdict != REFUSED;
}

void vm_options_begin(void)
{
    const struct property identity[] = {
        {"java.vm.specification.name", "Java Virtual Machine Specification"},
        {"java.vm.specification.vendor", "Oracle Corporation"},
        {"java.vm.specification.version", keep_formatted("%u", library_version())},
        {"java.vm.name", "reprise 64-Bit VM"},
        {"java.vm.vendor", "reprise"},
        {"java.vm.info", "interpreted mode"},
        {"jdk.debug", "release"},
        {"jdk.attach.allowAttachSelf", "true"}, /* or libraries would start a process to attach from outside */
        {"java.class.path", ""},
        {"java.library.path", ""},
        {"sun.java.launcher", "SUN_STANDARD"},
    };
    options = (struct options){.verify = true, .stack_bytes = DEFAULT_STACK_BYTES, .processors = 1};
    memset(module_option_counts, 0, sizeof module_option_counts);
    first_unknown = NULL;
    for (size_t i = 0; i < COUNT_OF(identity); i++)
        vector_push(&options.properties, identity[i]);
    vm_options_set_property("java.vm.version", keep_formatted("%u+%u-reprise", library_version(), revision_in_force()));
}

static void refuse_unknown_flag(const char *setting, struct text *error)
{
    text_printf(error, "Unrecognized VM option '%s'", setting);
    struct spelling_match nearest = {.word = split_assignment(setting).name};
    hotspot_flags_offer(&nearest);
    /* Among a thousand names, a few letters abbreviate something by chance. */
    if (!nearest.best || strlen(nearest.word) * 2 < (size_t)nearest.best_length)
        return;
    const char *name = meta_copy(nearest.best, (size_t)nearest.best_length);
    enum hotspot_flag_kind kind = hotspot_flag_kind(name);
    if (kind == FLAG_UNKNOWN || kind == FLAG_OBSOLETE)
        return;
    bool is_switch = kind == FLAG_SWITCH;
    text_printf(error, "\nDid you mean '%s%s%s'?", is_switch ? "(+/-)" : "", name, is_switch ? "" : "=<value>");
}

static void refuse_unknown(const char *option, struct text *error)
{
    const char *setting = option_after(option, "-XX:");
    if (setting) {
        refuse_unknown_flag(setting + (*setting == '+' || *setting == '-'), error);
        return;
    }
    text_printf(error, "Unrecognized option: %s", option);
    struct spelling_match nearest = {.word = meta_copy(option, strcspn(option, "=:"))};
    option_offer_names(&nearest);
    if (nearest.best && strncmp(option, nearest.best, (size_t)nearest.best_length) != 0)
        text_printf(error, "\nDid you mean '%.*s'?", nearest.best_length, nearest.best);
}

bool vm_options_end(struct text *error)
{
    if (first_unknown && !options_flag_is_on("IgnoreUnrecognizedVMOptions", false)) {
        refuse_unknown(first_unknown, error);
        return false;
    }
    const char *home = options_property("java.home");
    if (home && !options_property("sun.boot.library.path"))
        vm_options_set_property("sun.boot.library.path", keep_formatted("%s/lib", home));
    struct text appended = {0};
    for (uint32_t i = 0; i < options.boot_class_path.count; i++)
        text_printf(&appended, "%s%s", i ? ":" : "", options.boot_class_path.items[i]);
    if (appended.length)
        vm_options_set_property("jdk.boot.class.path.append", text_chars(&appended));
    return true;
}
