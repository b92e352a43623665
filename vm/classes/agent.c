/* What the JDK's libinstrument does through JVMTI. The class library reads the manifest and calls the transformers. */
#include "vm/classes/agent.h"

#include "vm/archive.h"
#include "vm/classes/class_unloading.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classlib/upcalls.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/revision.h"
#include "vm/threads/call.h"

#include <string.h>

static VECTOR(struct agent *) agents MACHINE_STATE;

struct agent *agent_numbered(int64_t number)
{
    return agents.items[number];
}

void agent_append_to_search(jref jar, bool of_boot_loader)
{
    ROOTED(jar);
    if (of_boot_loader) {
        LOCAL_TEXT(path);
        string_to_utf8(jar, &path);
        vector_push(&options.boot_class_path, meta_copy(text_chars(&path), path.length));
        return;
    }
    jref loader = call_static("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;").ref;
    if (loader)
        upcall(UPCALL_loader_append_jar, loader, jar);
    if (exception_pending_is("java/lang/NoSuchMethodError"))
        throw_wrapped("java/lang/UnsupportedOperationException", "Not supported");
}

/* Null if the jar cannot be read or has no manifest, and with any other exception pending. */
static jref read_main_attributes(jref path)
{
    jref jar = path ? call_new("java/util/jar/JarFile", "(Ljava/lang/String;Z)V", path, false) : 0;
    ROOTED(jar);
    jref manifest = jar ? call_virtual(jar, "getManifest", "()Ljava/util/jar/Manifest;").ref : 0;
    ROOTED(manifest);
    if (!exception_pending())
        call_virtual(jar, "close", "()V");
    if (!manifest || exception_pending()) {
        if (exception_pending_is("java/io/IOException"))
            exception_take();
        return 0;
    }
    return call_virtual(manifest, "getMainAttributes", "()Ljava/util/jar/Attributes;").ref;
}

/* The value without the blanks around it; null if it is absent, or if an exception is pending. */
static jref attribute(const jref *attributes, const char *name)
{
    jref key = exception_pending() ? 0 : string_new(name);
    jref value = key ? call_virtual(*attributes, "getValue", "(Ljava/lang/String;)Ljava/lang/String;", key).ref : 0;
    return value ? call_virtual(value, "trim", "()Ljava/lang/String;").ref : 0;
}

/* The path with its links followed; NULL with an exception pending. */
static const char *real_path(const char *path, struct text *real)
{
    jref name = platform_string_new(path, strlen(path));
    jref file = name ? call_new("java/io/File", "(Ljava/lang/String;)V", name) : 0;
    name = file ? call_virtual(file, "getCanonicalPath", "()Ljava/lang/String;").ref : 0;
    return name ? platform_string_bytes(name, real) : NULL;
}

/* The path of a URI: without its query, and with %20 for a space. */
static void append_uri_path(struct text *path, const char *uri)
{
    for (; *uri && *uri != ' ' && *uri != '?'; uri++) {
        uint64_t byte = (uint8_t)*uri;
        if (byte == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2) {
            option_parse_size((char[]){'0', 'x', uri[1], uri[2], 0}, &byte);
            uri += 2;
        }
        text_append(path, &(char){(char)byte}, 1);
    }
}

/* The entries are separated by spaces, and are relative to the jar. */
static void append_boot_class_path(const jref *attributes, const char *jar)
{
    jref entries = attribute(attributes, "Boot-Class-Path");
    if (!entries)
        return;
    LOCAL_TEXT(list);
    LOCAL_TEXT(real);
    const char *entry = string_to_utf8(entries, &list);
    bool are_uris = revision_has(CHANGE_agent_boot_resources);
    if (are_uris && !(jar = real_path(jar, &real)))
        return;
    const char *slash = strrchr(jar, '/');
    for (; *entry; entry += strspn(entry, " ")) {
        size_t length = strcspn(entry, " ");
        LOCAL_TEXT(path);
        if (*entry != '/' && slash)
            text_append(&path, jar, (size_t)(slash + 1 - jar));
        if (are_uris)
            append_uri_path(&path, entry);
        else
            text_append(&path, entry, length);
        vector_push(&options.boot_class_path, meta_copy(text_chars(&path), path.length));
        entry += length;
    }
}

/* The library finds the boot loader's resources itself, on a path that it was given while it booted. */
static void tell_library_boot_class_path(void)
{
    LOCAL_TEXT(list);
    for (uint32_t i = 0; i < options.boot_class_path.count; i++)
        text_printf(&list, "%s%s", i ? ":" : "", options.boot_class_path.items[i]);
    jref text = platform_string_new(list.chars, list.length);
    jref path = text ? upcall(UPCALL_class_path_new, text, true).ref : 0;
    ROOTED(path);
    jref loader = path ? upcall(UPCALL_loader_of_boot).ref : 0;
    if (loader)
        upcall(UPCALL_loader_set_path, loader, path);
}

static const char *jar_of_option(const char *option, struct text *jar)
{
    text_append(jar, option, strcspn(option, "="));
    return text_chars(jar);
}

bool agents_extend_boot_class_path(void)
{
    uint32_t count_before = options.boot_class_path.count;
    for (uint32_t i = 0; revision_has(CHANGE_agent_boot_resources) && i < options.agents.count; i++) {
        LOCAL_TEXT(jar);
        jar_of_option(options.agents.items[i], &jar);
        jref attributes = read_main_attributes(platform_string_new(text_chars(&jar), jar.length));
        ROOTED(attributes);
        if (attributes)
            append_boot_class_path(&attributes, jar.chars);
        if (exception_pending())
            return false;
    }
    if (options.boot_class_path.count > count_before)
        tell_library_boot_class_path();
    return !exception_pending();
}

static bool is_true(const jref *attributes, const char *name)
{
    jref flag = attribute(attributes, name);
    return flag && call_static("java/lang/Boolean", "parseBoolean", "(Ljava/lang/String;)Z", flag).i;
}

static struct agent *agent_new(const jref *attributes, enum agent_entry entry, const char *jar)
{
    bool may_retransform = is_true(attributes, "Can-Retransform-Classes");
    bool may_redefine = is_true(attributes, "Can-Redefine-Classes");
    jref module = exception_pending() ? 0 : string_new("java.instrument");
    if (module)
        upcall(UPCALL_module_load, module);
    if (exception_pending())
        return NULL;
    struct agent *agent = meta_allocate(sizeof *agent);
    class_unloading_forbid();
    agent->instrumentation = class_unit_new_root(loader_boot()->unit);
    agent->may_retransform = may_retransform;
    agent->jar = meta_copy(jar, strlen(jar));
    vector_push(&agents, agent);
    bool warns = entry == AGENT_ATTACHED && !options_flag("EnableDynamicAgentLoading");
    *agent->instrumentation = upcall(UPCALL_agent_new, (int64_t)agents.count - 1, may_redefine, false, warns).ref;
    return exception_pending() ? NULL : agent;
}

bool agent_start(enum agent_entry entry, const char *jar, const char *arguments, struct text *error)
{
    jref path = platform_string_new(jar, strlen(jar));
    ROOTED(path);
    jref attributes = read_main_attributes(path);
    ROOTED(attributes);
    if (!attributes) {
        text_printf(error, "Error opening zip file or JAR manifest missing : %s", jar);
        return false;
    }
    static const char *const class_keys[] = {[AGENT_PREMAIN] = "Premain-Class",
                                             [AGENT_OF_EXECUTABLE_JAR] = "Launcher-Agent-Class",
                                             [AGENT_ATTACHED] = "Agent-Class"};
    const char *class_key = class_keys[entry];
    jref class_name = attribute(&attributes, class_key);
    ROOTED(class_name);
    if (!class_name) {
        text_printf(error, "Failed to find %s manifest attribute in %s", class_key, jar);
        return false;
    }
    if (entry != AGENT_PREMAIN || !revision_has(CHANGE_agent_boot_resources))
        append_boot_class_path(&attributes, jar);
    struct agent *agent = agent_new(&attributes, entry, jar);
    if (agent && entry != AGENT_OF_EXECUTABLE_JAR)
        agent_append_to_search(path, false);
    jref text = arguments && !exception_pending() ? platform_string_new(arguments, strlen(arguments)) : 0;
    if (!exception_pending())
        upcall(entry == AGENT_PREMAIN ? UPCALL_agent_premain : UPCALL_agent_main, *agent->instrumentation, class_name,
               text);
    return !exception_pending();
}

bool agent_start_from_option(enum agent_entry entry, const char *option, struct text *error)
{
    LOCAL_TEXT(jar);
    const char *equals = strchr(option, '=');
    return agent_start(entry, jar_of_option(option, &jar), equals ? equals + 1 : NULL, error);
}

static uint32_t position_among_transforming(const struct agent *agent)
{
    uint32_t position = 0;
    while (position < agent->transforming.count && agent->transforming.items[position] != current_thread)
        position++;
    return position;
}

/* NULL stands for the loader's unnamed module. */
static struct module *named_module_for(const struct class_definition *definition)
{
    struct package *package =
        definition->name ? package_find(definition->loader, package_name_of(definition->name)) : NULL;
    return package && package->module->name ? package->module : NULL;
}

static void call_transformers(const struct agent *agent, bool retransformable, struct class_definition *definition,
                              const jref *protection_domain)
{
    jref name = definition->name ? string_new(definition->name->text) : 0;
    ROOTED(name);
    jref bytes = exception_pending() ? 0 : array_new_bytes(definition->bytes, definition->length);
    if (!bytes)
        return;
    struct module *module = named_module_for(definition);
    jref result =
        upcall(UPCALL_agent_transform, *agent->instrumentation, module ? module_object(module) : 0,
               loader_object(definition->loader), name, definition->redefined ? definition->redefined->mirror : 0,
               *protection_domain, bytes, retransformable)
            .ref;
    if (exception_pending() || !result)
        return;
    if (retransformable && !definition->untransformed.bytes)
        definition->untransformed = (struct attribute){definition->bytes, (uint32_t)definition->length};
    else
        meta_free(definition->bytes);
    definition->length = (size_t)array_length(result);
    definition->bytes = meta_copy(array_elements(result), definition->length);
    /* The new code will call the agent's classes, which are in unnamed modules. */
    if (module)
        upcall(UPCALL_module_transformed, module_object(module));
}

void agent_transform(struct class_definition *definition, const jref *protection_domain)
{
    for (int retransformable = definition->is_retransformation; retransformable <= 1; retransformable++) {
        for (uint32_t i = 0; i < agents.count; i++) {
            struct agent *agent = agents.items[i];
            /* An agent does not see the classes that its own transformers load. */
            if (!agent->has_transformers[retransformable] ||
                position_among_transforming(agent) < agent->transforming.count)
                continue;
            vector_push(&agent->transforming, current_thread);
            call_transformers(agent, retransformable, definition, protection_domain);
            exception_take();
            uint32_t position = position_among_transforming(agent);
            agent->transforming.items[position] = agent->transforming.items[--agent->transforming.count];
        }
    }
}

/* No thread is transforming, since that cannot be reentered. */
ARCHIVE_PART(agents)
{
    ARCHIVE_EACH(archive, each, &agents)
    {
        struct agent *agent = *each = *each ?: meta_allocate(sizeof *agent);
        archive_cell(archive, loader_boot()->unit, &agent->instrumentation);
        archive_text(archive, &agent->jar);
        ARCHIVE_NUMBER(archive, agent->may_retransform);
        ARCHIVE_NUMBER(archive, agent->has_transformers[0]);
        ARCHIVE_NUMBER(archive, agent->has_transformers[1]);
    }
    ARCHIVE_EACH(archive, path, &options.boot_class_path)
    {
        archive_text(archive, path);
        archive_require(archive, *path != NULL, "an entry of the boot class path is missing");
    }
}
