/* Defines a class: parses it, resolves its supertypes, builds its tables and its mirror, and tells its loader.
 *
 * Until the vtable is appended the class is a draft at a provisional address, which nothing else may keep. */
#include "vm/classes/class_definition.h"

#include "vm/archive.h"
#include "vm/classes/agent.h"
#include "vm/classes/class_text.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/layout.h"
#include "vm/classes/load_request.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classes/module.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/upcalls.h"
#include "vm/classlib/versions.h"
#include "vm/interp/interpreter.h"
#include "vm/launch/options.h"
#include "vm/linking/access.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/threads/monitor.h"

#include <string.h>

static uint64_t hidden_class_count MACHINE_STATE;

void class_throw_error(struct class_error *error)
{
    throw_new(error->class_name, "%s", text_chars(&error->message));
    text_free(&error->message);
}

static struct classfile *parse(const struct class_definition *definition)
{
    enum loader_kind kind = definition->loader->kind;
    struct parse_request request = {.bytes = definition->bytes,
                                    .length = definition->length,
                                    .name = definition->name,
                                    .hidden = definition->is_hidden,
                                    .privileged = definition->is_privileged || kind <= LOADER_PLATFORM,
                                    .trusted = kind == LOADER_BOOT || !options.verify,
                                    .jdk = library_version(),
                                    .preview = options.preview};
    struct class_error error = {0};
    struct classfile *file = classfile_parse(&request, &error);
    if (!file)
        class_throw_error(&error);
    return file;
}

/* HotSpot puts the class's address here. A count has the same shape, and is the same in every run. */
static const struct symbol *hidden_name(const struct symbol *stem)
{
    LOCAL_TEXT(name);
    text_printf(&name, "%s+0x%016llx", stem->text, (unsigned long long)++hidden_class_count);
    return symbol_intern(name.chars, name.length);
}

static struct class *new_draft(const struct class_definition *definition, struct classfile *file)
{
    struct class *draft = meta_allocate(sizeof *draft);
    draft->file = file;
    draft->loader = definition->loader;
    draft->access = file->access;
    draft->is_hidden = definition->is_hidden;
    draft->is_privileged = definition->is_privileged;
    draft->name = draft->is_hidden ? hidden_name(definition->name ? definition->name : file->name) : file->name;
    draft->package = package_for_class(draft->loader, draft->name);
    draft->module = draft->package->module;
    draft->nest_host = definition->nest_host;
    return draft;
}

static bool check_package(const struct class *draft)
{
    if (draft->loader->kind <= LOADER_PLATFORM || strncmp(draft->name->text, "java/", strlen("java/")) != 0)
        return true;
    LOCAL_TEXT(loader);
    LOCAL_TEXT(package);
    throw_new("java/lang/SecurityException", "Class loader (instance of): %s tried to load prohibited package name: %s",
              describe_loader(&loader, draft->loader),
              describe_dotted(&package, draft->package->name->text, draft->package->name->length));
    return false;
}

static bool load_interfaces(struct class *draft)
{
    const struct classfile *file = draft->file;
    draft->interfaces = meta_allocate(file->interface_count * sizeof(struct class *));
    for (uint32_t i = 0; i < file->interface_count; i++) {
        struct class *interface = loader_load_for(draft, "interface of", constant_text(file, file->interfaces[i]));
        if (!interface)
            return false;
        if (!class_is_interface(interface)) {
            LOCAL_TEXT(origin);
            throw_new("java/lang/IncompatibleClassChangeError",
                      "class %s can not implement %s, because it is not an interface (%s)", class_external_name(draft),
                      class_external_name(interface), describe_origin(&origin, interface, false));
            return false;
        }
        draft->interfaces[draft->interface_count++] = interface;
    }
    return true;
}

static bool load_superclass(struct class *draft)
{
    if (!draft->file->super_class)
        return true;
    draft->super = loader_load_for(draft, "superclass of", constant_text(draft->file, draft->file->super_class));
    if (draft->super && class_is_interface(draft->super))
        throw_new("java/lang/IncompatibleClassChangeError", "class %s has interface %s as super class",
                  class_external_name(draft), class_external_name(draft->super));
    return !exception_pending();
}

static bool load_supertypes(struct class *draft)
{
    if (load_request_is_defining(draft->loader, draft->name)) {
        throw_new("java/lang/ClassCircularityError", "%s", draft->name->text);
        return false;
    }
    if (!call_depth_enter())
        return false;
    struct load_request request = {.name = draft->name, .defining = draft->loader};
    load_request_begin(&request);
    bool loaded = load_interfaces(draft) && load_superclass(draft);
    load_request_end(&request);
    call_depth_leave();
    return loaded;
}

static void classify(struct class *class)
{
    static const struct {
        const char *name;
        enum class_kind kind;
        enum reference_strength strength;
    } special[] = {
        {"java/lang/Class", CLASS_MIRROR, REFERENCE_NONE},
        {"java/lang/ref/Reference", CLASS_REFERENCE, REFERENCE_NONE},
        {"java/lang/ref/SoftReference", CLASS_REFERENCE, REFERENCE_SOFT},
        {"java/lang/ref/WeakReference", CLASS_REFERENCE, REFERENCE_WEAK},
        {"java/lang/ref/FinalReference", CLASS_REFERENCE, REFERENCE_FINAL},
        {"java/lang/ref/PhantomReference", CLASS_REFERENCE, REFERENCE_PHANTOM},
    };
    if (class->super) {
        class->kind = class->super->kind;
        class->strength = class->super->strength;
        class->has_finalizer = class->super->has_finalizer;
        class->is_magic_accessor = class->super->is_magic_accessor;
    }
    if (class->loader->kind != LOADER_BOOT)
        return;
    class->is_magic_accessor |= class->name == SYMBOL("jdk/internal/reflect/MagicAccessorImpl");
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        if (strcmp(special[i].name, class->name->text) == 0) {
            class->kind = special[i].kind;
            class->strength = special[i].strength;
        }
    }
}

static void make_methods(struct class *draft)
{
    const struct classfile *file = draft->file;
    draft->method_count = file->method_count;
    draft->methods = meta_allocate(file->method_count * sizeof *draft->methods);
    for (uint32_t i = 0; i < file->method_count; i++) {
        const struct method_info *info = &file->methods[i];
        const struct member_info *member = &info->member;
        uint32_t slots = descriptor_parameter_slots(member->descriptor->text) + !(member->access & ACC_STATIC);
        draft->methods[i] = (struct method){.holder = draft,
                                            .name = member->name,
                                            .descriptor = member->descriptor,
                                            .info = info,
                                            .argument_slots = (uint16_t)slots,
                                            .vtable_index = -1,
                                            .access = member->access,
                                            .marks = member->marks | (draft->is_hidden ? MARK_HIDDEN : 0)};
        if (member->name == SYMBOL("finalize") && member->descriptor == SYMBOL("()V") && !(member->access & ACC_STATIC))
            draft->has_finalizer = !options.never_finalizes && (info->code_length != 1 || info->code[0] != BC_return);
    }
}

/* An estimate of what HotSpot's structures for this class file take. */
static uint32_t metaspace_bytes(const struct class *class)
{
    enum { PER_CLASS = 560, PER_SLOT = 8, PER_CONSTANT = 14, PER_FIELD = 12, PER_METHOD = 152 };
    const struct classfile *file = class->file;
    size_t bytes = PER_CLASS + PER_SLOT * (size_t) class->vtable_length + PER_CONSTANT * (size_t)file->constant_count +
                   PER_FIELD * (size_t)file->field_count + PER_METHOD * (size_t)file->method_count;
    for (uint32_t i = 0; i < file->method_count; i++)
        bytes += file->methods[i].code_length + file->methods[i].stack_map.length;
    return (uint32_t)align_up(bytes, sizeof(uint64_t));
}

/* For a draft that became nothing. The parsed file is the caller's. */
static void free_draft(struct class *draft)
{
    meta_free(draft->interfaces);
    meta_free(draft->interface_table);
    meta_free(draft->all_interfaces.items);
    meta_free(draft->methods);
    meta_free((char *)draft->external_name);
    meta_free(draft);
}

static struct class *complete(struct class *draft)
{
    class_index_interfaces(draft);
    make_methods(draft);
    struct class *class = dispatch_append_vtable(draft);
    if (!class)
        return NULL;
    meta_free(draft);
    class_index_superclasses(class);
    layout_instance(class);
    class_index_members(class);
    class->resolved = meta_allocate(class->file->constant_count * sizeof *class->resolved);
    class->resolved[class->file->this_class].class = class;
    class->metaspace_bytes = metaspace_bytes(class);
    for (uint32_t i = 0; i < class->method_count; i++)
        interpreter_prepare_method(&class->methods[i]);
    return class;
}

static struct class *build(struct class *draft)
{
    if (!check_package(draft) || !load_supertypes(draft))
        return NULL;
    classify(draft);
    return access_check_supertypes(draft) ? complete(draft) : NULL;
}

static bool has_supertypes_of_its_file(const struct class *draft)
{
    bool fits = draft->interface_count == draft->file->interface_count && !draft->super == !draft->file->super_class &&
                !(draft->super && class_is_interface(draft->super));
    for (uint32_t i = 0; fits && i < draft->interface_count; i++)
        fits = class_is_interface(draft->interfaces[i]);
    return fits;
}

struct class *class_define_again(struct class *draft, struct attribute file)
{
    draft->loader = draft->unit->loader;
    draft->file = parse(&(struct class_definition){.loader = draft->loader,
                                                   .bytes = (uint8_t *)file.bytes,
                                                   .length = file.length,
                                                   .is_hidden = draft->is_hidden,
                                                   .is_privileged = draft->is_privileged});
    if (!draft->file || !has_supertypes_of_its_file(draft))
        return NULL;
    /* The parser takes a boot class's descriptors on trust, which a checkpoint has not earned. */
    for (uint32_t i = 0; i < draft->file->method_count; i++)
        if (!descriptor_can_be_walked(draft->file->methods[i].member.descriptor->text))
            return NULL;
    draft->access = draft->file->access;
    draft->untransformed = file;
    classify(draft);
    return complete(draft);
}

/* From the mirror's allocation to the loader's record no Java runs, so other threads see all of the class or none. */
static bool publish(struct class *class, const struct class_definition *definition, const jref *protection_domain,
                    const jref *class_data)
{
    struct loader *loader = class->loader;
    if (loader->kind == LOADER_BOOT)
        class->metaspace_bytes = heap_boot_metaspace_charge(class->metaspace_bytes);
    if (!heap_charge_metaspace(class->metaspace_bytes) || !mirror_create(class))
        return false;
    if (*protection_domain)
        object_set_ref(class->mirror, LIBRARY_FIELD(class_protection_domain), *protection_domain);
    if (*class_data)
        object_set_ref(class->mirror, LIBRARY_FIELD(class_data), *class_data);
    if (!class->is_hidden && !loader_record(loader, class))
        return false;
    class_unit_add(class->is_hidden && !definition->is_strong ? class_unit_new(loader, true) : loader->unit, class);
    if (class->nest_host)
        class_unit_depend_on(class->unit, class->nest_host);
    class_event(CLASS_EVENT_LOAD, class, definition->source, load_request_cause(class->name));
    if (loader->kind != LOADER_BOOT && !class->is_hidden)
        upcall(UPCALL_loader_add_class, loader_object(loader), class->mirror);
    return !exception_pending();
}

static struct class *parse_and_build(const struct class_definition *definition)
{
    struct classfile *file = parse(definition);
    if (file) {
        struct class *draft = new_draft(definition, file);
        struct class *class = build(draft);
        if (class) {
            class->untransformed = definition->untransformed.bytes ? definition->untransformed
                                                                   : (struct attribute){file->bytes, file->length};
            return class;
        }
        free_draft(draft);
        classfile_free(file);
    }
    meta_free(definition->bytes);
    meta_free((uint8_t *)definition->untransformed.bytes);
    return NULL;
}

struct class *class_define(struct class_definition *definition)
{
    jref protection_domain = definition->protection_domain, class_data = definition->class_data;
    ROOTED(protection_domain);
    ROOTED(class_data);
    struct loader *loader = definition->loader;
    bool locks = !definition->is_hidden && loader_needs_lock(loader);
    if (locks)
        monitor_enter(loader_object(loader), NULL);
    if (!definition->is_hidden)
        agent_transform(definition, &protection_domain);
    struct class *class = parse_and_build(definition);
    struct class *rival = class && definition->was_searched_for ? loader_find_loaded(loader, class->name) : NULL;
    if (rival)
        class = rival;
    else if (class && !publish(class, definition, &protection_domain, &class_data))
        class = NULL;
    if (locks)
        monitor_exit(loader_object(loader));
    if (!class && definition->name)
        class_event_step(CLASS_STEP_FAILED, definition->name, loader, NULL);
    return class;
}

ARCHIVE_PART(hidden_classes)
{
    ARCHIVE_NUMBER(archive, hidden_class_count);
}
