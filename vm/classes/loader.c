/* Loaders, and how a name becomes a class through one (section 5.3 of the specification). */
#include "vm/classes/loader.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/array_class.h"
#include "vm/classes/boot_loader.h"
#include "vm/classes/class_text.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/load_request.h"
#include "vm/classes/mirror.h"
#include "vm/classes/module.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/upcalls.h"
#include "vm/linking/constraints.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/threads/monitor.h"

#include <string.h>

enum { MAX_DIMENSIONS = 255 };

static struct loader *boot MACHINE_STATE;
static uint32_t custom_loader_count MACHINE_STATE;

static struct loader *loader_new(enum loader_kind kind, const char *label, jref object)
{
    struct loader *loader = meta_allocate(sizeof *loader);
    loader->kind = kind;
    loader->label = meta_copy(label, strlen(label));
    loader->unit = class_unit_new(loader, false);
    loader->object = class_unit_new_root(loader->unit);
    *loader->object = object;
    loader->unnamed_module = module_new(loader, NULL);
    return loader;
}

static struct class *load_essential(const char *name)
{
    struct class *class = loader_try_load(boot, symbol_of(name));
    if (!class)
        machine_fail("the class library has no usable %s", name);
    return class;
}

void loader_bootstrap(void)
{
    boot = loader_new(LOADER_BOOT, "boot", 0);
    load_essential("java/lang/Object");
    load_essential("java/lang/String");
    mirror_bootstrap(load_essential("java/lang/Class"));
    array_class_bootstrap(load_essential("java/lang/Cloneable"), load_essential("java/io/Serializable"));
}

void loader_adopt_boot(struct loader *loader)
{
    boot = loader;
}

struct loader *loader_boot(void)
{
    return boot;
}

static struct loader *loader_for_new_object(jref object)
{
    struct class *class = class_of(object);
    if (class->name == SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader") && class->loader == boot)
        return loader_new(LOADER_PLATFORM, "platform", object);
    if (class->name == SYMBOL("jdk/internal/loader/ClassLoaders$AppClassLoader") && class->loader == boot)
        return loader_new(LOADER_APPLICATION, "app", object);
    bool for_reflection = class->name == SYMBOL("jdk/internal/reflect/DelegatingClassLoader") && class->loader == boot;
    LOCAL_TEXT(label);
    text_printf(&label, "%s#%u", class_external_name(class), ++custom_loader_count);
    return loader_new(for_reflection ? LOADER_REFLECTION : LOADER_CUSTOM, text_chars(&label), object);
}

struct loader *loader_of(jref class_loader)
{
    if (!class_loader)
        return boot;
    uint32_t *link = &OBJECT_FIELD(uint32_t, class_loader, LIBRARY_FIELD(loader_link));
    if (!*link)
        *link = narrow_pointer(loader_for_new_object(class_loader));
    return wide_pointer(*link);
}

jref loader_object(const struct loader *loader)
{
    return *loader->object;
}

bool loader_needs_lock(const struct loader *loader)
{
    return loader != boot && !object_ref(*loader->object, LIBRARY_FIELD(loader_parallel_locks));
}

bool loader_record(struct loader *loader, struct class *class)
{
    struct class *existing = symbol_map_get(&loader->classes, class->name);
    if (existing == class)
        return true;
    if (existing) {
        LOCAL_TEXT(loader_name);
        LOCAL_TEXT(origin);
        throw_new("java/lang/LinkageError", "loader %s attempted duplicate %s definition for %s. (%s)",
                  describe_loader(&loader_name, loader), class_kind_word(class), class_external_name(class),
                  describe_origin(&origin, class, true));
        return false;
    }
    if (!constraints_admit_class(loader, class))
        return false;
    symbol_map_put(&loader->classes, class->name, class);
    if (class->loader != loader)
        class_unit_depend_on(loader->unit, class);
    return true;
}

static struct class *call_load_class(struct loader *loader, const struct symbol *name)
{
    LOCAL_TEXT(dotted);
    describe_dotted(&dotted, name->text, name->length);
    jref string = string_from_utf8(text_chars(&dotted), dotted.length);
    if (!string)
        return NULL;
    jref mirror = call_virtual(*loader->object, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", string).ref;
    if (exception_pending() || !mirror)
        return NULL;
    struct class *class = mirror_class(mirror);
    return class->name == name && class->file && loader_record(loader, class) ? class : NULL;
}

static struct class *ask_user_loader(struct loader *loader, const struct symbol *name)
{
    if (!loader_needs_lock(loader))
        return call_load_class(loader, name);
    monitor_enter(*loader->object, NULL);
    struct class *class = symbol_map_get(&loader->classes, name);
    if (!class)
        class = call_load_class(loader, name);
    monitor_exit(*loader->object);
    return class;
}

/* The name of the class inside an array descriptor, or NULL if there is none or the descriptor is malformed. */
static const struct symbol *element_name(const struct symbol *name, size_t dimensions)
{
    const char *type = name->text + dimensions;
    size_t length = name->length - dimensions;
    if (length < 3 || type[0] != 'L' || type[1] == '[' || type[length - 1] != ';')
        return NULL;
    return symbol_intern(type + 1, length - 2);
}

static struct class *primitive_element(const struct symbol *name, size_t dimensions)
{
    char type = name->text[dimensions];
    return name->length == dimensions + 1 && type != 'V' ? class_primitive(type) : NULL;
}

static struct class *load_class(struct loader *loader, const struct symbol *name, struct class_cause cause)
{
    if (loader->kind == LOADER_REFLECTION)
        loader = loader_of(object_ref(*loader->object, LIBRARY_FIELD(loader_parent)));
    struct class *class = symbol_map_get(&loader->classes, name);
    if (class)
        return class;
    struct load_request request = {.name = name, .cause = cause.purpose ? cause : class_cause_here()};
    load_request_begin(&request);
    class_event_step(CLASS_STEP_ASKED, name, loader, NULL);
    class = loader == boot ? boot_loader_define(name) : ask_user_loader(loader, name);
    if (!class)
        class_event_step(CLASS_STEP_NOT_FOUND, name, loader, NULL);
    load_request_end(&request);
    return class;
}

static struct class *load_class_or_array(struct loader *loader, const struct symbol *name, struct class_cause cause)
{
    size_t dimensions = strspn(name->text, "[");
    if (!dimensions)
        return load_class(loader, name, cause);
    if (dimensions > MAX_DIMENSIONS)
        return NULL;
    const struct symbol *element = element_name(name, dimensions);
    struct class *class = element ? load_class(loader, element, cause) : primitive_element(name, dimensions);
    while (class && dimensions--)
        class = class_array_of(class);
    return class;
}

struct class *loader_try_load(struct loader *loader, const struct symbol *name)
{
    return load_class_or_array(loader, name, (struct class_cause){0});
}

static struct class *load_or_throw(struct loader *loader, const struct symbol *name, struct class_cause cause)
{
    struct class *class = load_class_or_array(loader, name, cause);
    if (class)
        return class;
    if (!exception_pending())
        throw_new("java/lang/NoClassDefFoundError", "%s", name->text);
    else if (exception_pending_is("java/lang/ClassNotFoundException"))
        throw_wrapped("java/lang/NoClassDefFoundError", "%s", name->text);
    return NULL;
}

struct class *loader_load(struct loader *loader, const struct symbol *name)
{
    return load_or_throw(loader, name, (struct class_cause){0});
}

struct class *loader_load_for(struct class *subject, const char *purpose, const struct symbol *name)
{
    return load_or_throw(subject->loader, name, (struct class_cause){.purpose = purpose, .subject = subject});
}

struct class *loader_load_type(struct loader *loader, const char *type)
{
    size_t dimensions = strspn(type, "[");
    if (type[dimensions] != 'L')
        return dimensions ? loader_load(loader, symbol_intern(type, dimensions + 1)) : class_primitive(*type);
    size_t length = strcspn(type, ";");
    return loader_load(loader, dimensions ? symbol_intern(type, length + 1) : symbol_intern(type + 1, length - 1));
}

struct class *loader_find_loaded(const struct loader *loader, const struct symbol *name)
{
    size_t dimensions = strspn(name->text, "[");
    if (!dimensions)
        return symbol_map_get(&loader->classes, name);
    const struct symbol *element = element_name(name, dimensions);
    struct class *class = element ? symbol_map_get(&loader->classes, element) : primitive_element(name, dimensions);
    while (class && dimensions--)
        class = class->array_class;
    return class;
}

bool loader_check_package_access(struct loader *loader, struct class *class, struct class *from)
{
    if (loader == boot || !class_element(class)->file)
        return true;
    jref domain = object_ref(from->mirror, LIBRARY_FIELD(class_protection_domain));
    if (!domain || !library_static_ref(FIELD_system_security_manager))
        return true;
    if (domain == object_ref(class_element(class)->mirror, LIBRARY_FIELD(class_protection_domain)))
        return true;
    upcall(UPCALL_loader_check_package, *loader->object, class_element(class)->mirror, domain);
    return !exception_pending();
}

struct class *loader_initialise(const char *name)
{
    struct class *class = loader_load(boot, symbol_of(name));
    return class && class_initialise(class) ? class : NULL;
}

ARCHIVE_PART(loader_labels)
{
    ARCHIVE_NUMBER(archive, custom_loader_count);
}
