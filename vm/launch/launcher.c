/* What the `java` command does once the class library has booted. The library's LauncherHelper does most of it. */
#include "vm/launch/launcher.h"

#include "vm/archive.h"
#include "vm/classes/agent.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/java_launcher.h"
#include "vm/classlib/upcalls.h"
#include "vm/launch/flag_report.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/launch/prelink.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/observer.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"
#include "vm/world/world.h"

#include <string.h>

enum { STANDARD_OUTPUT = 1, STANDARD_ERROR = 2 };

static bool requested(unsigned requests)
{
    return options.requests & requests;
}

static jref word_new(const char *word)
{
    return platform_string_new(word, strlen(word));
}

/* Through the world, unlike a log: these lines are the run's result. */
static void print_line(int descriptor, const char *head, const char *tail)
{
    LOCAL_TEXT(line);
    text_printf(&line, "%s%s\n", head, tail);
    world_perform(&(struct world_call){
        .operation = WORLD_write, .arguments = {descriptor}, .inputs = {{line.chars, line.length}}});
}

static void note_ignored_options(void)
{
    LOCAL_TEXT(list);
    for (uint32_t i = 0; i < options.ignored.count; i++)
        text_printf(&list, " %s", options.ignored.items[i]);
    if (list.length)
        observe_log(STANDARD_ERROR, "reprise: note: without effect here:%s\n", text_chars(&list));
}

static void print_full_version(void)
{
    jref name = string_new("java.runtime.version");
    if (!name)
        return;
    jref version = call_static("java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", name).ref;
    if (!version)
        return;
    LOCAL_TEXT(text);
    string_to_utf8(version, &text);
    if (requested(REQUEST_STANDARD_OUTPUT)) {
        print_line(STANDARD_OUTPUT, "openjdk ", text_chars(&text));
    } else {
        text_printf(&text, "\"");
        print_line(STANDARD_ERROR, "openjdk full version \"", text_chars(&text));
    }
}

static int64_t size_given_with(const char *prefix)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < options.vm_arguments.count; i++) {
        const char *size = option_after(options.vm_arguments.items[i], prefix);
        if (size)
            option_parse_size(size, &bytes);
    }
    return (int64_t)bytes;
}

static void show_settings(void)
{
    jref option = string_new(options.settings);
    if (option)
        upcall(UPCALL_launcher_show_settings, true, option, size_given_with("-Xms"), size_given_with("-Xmx"),
               (int64_t)options.stack_bytes);
}

static void call_helper_with(enum upcall method, const char *word)
{
    jref string = word_new(word);
    if (string)
        upcall(method, string);
}

static void print_usage(bool to_error)
{
    call_helper_with(UPCALL_launcher_begin_help, "java");
    if (!exception_pending())
        upcall(UPCALL_launcher_print_help, to_error);
}

/* Prints what comes before the program, or in its place. Returns whether that was all that had been asked for. */
static bool answer_requests(void)
{
    bool to_error = !requested(REQUEST_STANDARD_OUTPUT);
    if (options.settings)
        show_settings();
    if (!exception_pending() && requested(REQUEST_RESOLVED_MODULES))
        upcall(UPCALL_launcher_show_modules);
    if (!exception_pending() && requested(REQUEST_VERSION | REQUEST_SHOW_VERSION))
        upcall(requested(REQUEST_SHOW_VERSION) ? UPCALL_launcher_show_version : UPCALL_launcher_print_version,
               to_error);
    if (exception_pending() || requested(REQUEST_VERSION | REQUEST_VALIDATE_MODULES))
        return true;
    if (requested(REQUEST_FULL_VERSION))
        print_full_version();
    else if (requested(REQUEST_LIST_MODULES))
        upcall(UPCALL_launcher_list_modules);
    else if (options.described_module)
        call_helper_with(UPCALL_launcher_describe_module, options.described_module);
    else if (requested(REQUEST_EXTRA_HELP))
        upcall(UPCALL_launcher_print_extra_help, to_error);
    else if (requested(REQUEST_HELP))
        print_usage(to_error);
    else
        return false;
    return true;
}

/* Opens the jar, to refuse a bad one in the words of java's C launcher. While it stays open the library does not read
 * its directory again. Null after a refusal, or with an exception pending. */
static jref open_jar(void)
{
    jref path = word_new(options.what);
    jref jar = path ? call_new("java/util/zip/ZipFile", "(Ljava/lang/String;)V", path) : 0;
    if (jar || !exception_pending_is("java/io/IOException"))
        return jar;
    bool unreadable = exception_pending_is("java/nio/file/FileSystemException") ||
                      exception_pending_is("java/io/FileNotFoundException");
    exception_take();
    /* The C launcher can open a directory, and fails only when it reads. */
    jref file = unreadable ? call_new("java/io/File", "(Ljava/lang/String;)V", word_new(options.what)) : 0;
    unreadable = file && !call_virtual(file, "isDirectory", "()Z").i;
    print_line(STANDARD_ERROR, unreadable ? "Error: Unable to access jarfile " : "Error: Invalid or corrupt jarfile ",
               options.what);
    return 0;
}

/* Where the main class is missing or unfit, the helper says so and exits. */
static struct class *load_main_class(void)
{
    jref jar = 0;
    ROOTED(jar);
    if (options.mode == LAUNCH_JAR && !(jar = open_jar()))
        return NULL;
    jref what = word_new(options.what);
    if (!what)
        return NULL;
    jref mirror = upcall(UPCALL_launcher_load_main, true, options.mode, what).ref;
    if (exception_pending())
        return NULL;
    struct class *main_class = mirror_class(mirror);
    if (jar)
        call_virtual(jar, "close", "()V");
    return exception_pending() ? NULL : main_class;
}

static jref program_arguments_new(void)
{
    jref array = array_new_of(KNOWN_CLASS("java/lang/String"), (int32_t)options.program_arguments.count);
    ROOTED(array);
    for (uint32_t i = 0; array && i < options.program_arguments.count; i++) {
        jref word = word_new(options.program_arguments.items[i]);
        if (!word)
            return 0;
        array_set_ref(array, (int32_t)i, word);
    }
    return array;
}

static jref main_object_new(struct class *main_class)
{
    if (main_class->access & ACC_ABSTRACT)
        return throw_new("java/lang/InstantiationException", "%s", class_external_name(main_class)).ref;
    struct call_target constructor;
    if (!resolve_named_call(NULL, main_class, SYMBOL("<init>"), SYMBOL("()V"), BC_invokespecial, &constructor))
        return 0;
    jref object = object_new(main_class);
    ROOTED(object);
    if (object)
        call_method(constructor.method, (union value[]){ref_value(object)});
    return exception_pending() ? 0 : object;
}

static struct class *launched MACHINE_STATE;

ARCHIVE_PART(main_class)
{
    ARCHIVE_POINTER(archive, CLASS, launched);
}

static bool call_main(struct class *main_class)
{
    struct main_form form = java_launcher_main_form();
    const struct symbol *descriptor = form.takes_arguments ? SYMBOL("([Ljava/lang/String;)V") : SYMBOL("()V");
    struct call_target target;
    launched = main_class;
    if (!class_initialise_resumably(main_class) ||
        !resolve_named_call(NULL, main_class, SYMBOL("main"), descriptor,
                            form.is_static ? BC_invokestatic : BC_invokevirtual, &target))
        return false;
    jref words = is_reentering() ? 0 : program_arguments_new();
    ROOTED(words);
    jref receiver = words && !form.is_static ? main_object_new(main_class) : 0;
    if (exception_pending())
        return false;
    /* Resolution began at the receiver's own class, so no other method overrides this one. */
    union value arguments[] = {ref_value(receiver), ref_value(words)};
    words = 0; /* from here on, only main's frame keeps them alive */
    call_resumably(target.method, arguments + form.is_static);
    return !exception_pending();
}

static bool start_agent(const char *option)
{
    LOCAL_TEXT(error);
    if (agent_start_from_option(AGENT_PREMAIN, option, &error))
        return true;
    if (!exception_pending())
        print_line(STANDARD_ERROR, text_chars(&error), "");
    return false;
}

static bool start_management_agent(void)
{
    jref loader = call_static("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;").ref;
    struct class *agent = loader ? loader_load(loader_of(loader), SYMBOL("jdk/internal/agent/Agent")) : NULL;
    struct call_target target;
    if (agent && class_initialise(agent) &&
        resolve_named_call(NULL, agent, SYMBOL("startAgent"), SYMBOL("()V"), BC_invokestatic, &target))
        call_method(target.method, &NO_VALUE);
    return !exception_pending();
}

int launcher_run(void)
{
    if (is_reentering())
        return !launched || !call_main(launched);
    note_ignored_options();
    flag_report_print();
    if (!agents_extend_boot_class_path())
        return 1;
    for (uint32_t i = 0; i < options.agents.count; i++)
        if (!start_agent(options.agents.items[i]))
            return 1;
    if (options.management_agent && !start_management_agent())
        return 1;
    if (answer_requests())
        return exception_pending();
    if (options.mode == LAUNCH_NOTHING) {
        if (!java_launcher_print_short_usage())
            print_usage(true);
        return 1;
    }
    struct class *main_class = load_main_class();
    if (main_class && options.prelink)
        prelink_run(options.prelink);
    return !main_class || !(requested(REQUEST_DRY_RUN) || call_main(main_class));
}
