/* Classes in a checkpoint: their class files, from which they are built again, and how far they have come since.
 *
 * Of a constant pool only what took Java code to resolve is kept. Fields and methods resolve again unnoticed. */
#include "vm/portable/archive_state.h"

#include "vm/classes/array_class.h"
#include "vm/classes/class_definition.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classes/redefinition.h"
#include "vm/classfile/bytecode.h"
#include "vm/linking/call_site.h"

#include <string.h>

#define FOR_EACH_CLASS(archive, class)                                                 \
    for (uint32_t index = 0; index < (archive)->defined[ARCHIVE_CLASS].count; index++) \
        for (struct class *class = (archive)->defined[ARCHIVE_CLASS].items[index]; class; (class) = NULL)

/* Methods are numbered as the class file has them, and then come those that redefinitions made. */
static struct method *method_numbered(struct class *class, uint32_t number)
{
    return number < class->method_count ? &class->methods[number]
                                        : class->successors.items[number - class->method_count];
}

static uint32_t method_total(const struct class *class)
{
    return class->method_count + class->successors.count;
}

/* The total for a method that linking made up. */
static uint32_t number_of_method(const struct method *method)
{
    const struct class *class = method->holder;
    if ((uintptr_t)method - (uintptr_t) class->methods < class->method_count * sizeof *method)
        return (uint32_t)(method - class->methods);
    uint32_t later = 0;
    while (later < class->successors.count && class->successors.items[later] != method)
        later++;
    return class->method_count + later;
}

static struct method *transfer_primitive(struct archive *archive, const struct class *class, struct method *given)
{
    enum { MOST_SLOTS = 256 };
    struct method made = given ? *given : (struct method){0};
    archive_symbol(archive, &made.name);
    archive_symbol(archive, &made.descriptor);
    ARCHIVE_BELOW(archive, made.argument_slots, MOST_SLOTS + 1);
    if (given)
        return given;
    const struct method *declaration = call_site_find_polymorphic(class, made.name);
    archive_require(archive,
                    declaration && made.descriptor && made.descriptor->text[0] == '(' &&
                        strchr(made.descriptor->text, ')'),
                    "a method is no primitive of method handles");
    return call_site_primitive_of(declaration, made.argument_slots)
               ?: call_site_primitive(declaration, made.descriptor);
}

void archive_method(struct archive *archive, struct method **method)
{
    struct method *given = archive_is_reading(archive) ? NULL : *method;
    struct class *class = archive_pointer(archive, ARCHIVE_CLASS, given ? given->holder : NULL);
    if (!class) {
        *method = NULL;
        return;
    }
    uint32_t number = (uint32_t)archive_below(archive, given ? number_of_method(given) : 0, method_total(class) + 1UL);
    *method = number < method_total(class) ? method_numbered(class, number) : transfer_primitive(archive, class, given);
}

void archive_field(struct archive *archive, struct field **field)
{
    struct field *given = archive_is_reading(archive) ? NULL : *field;
    struct class *holder = archive_pointer(archive, ARCHIVE_CLASS, given ? given->holder : NULL);
    *field =
        holder
            ? &holder
                   ->fields[archive_below(archive, given ? (uint64_t)(given - holder->fields) : 0, holder->field_count)]
            : NULL;
}

/* Saving passes the class, and restoring an empty one to fill in. */
static void transfer_outline(struct archive *archive, struct class *outline, struct attribute *file)
{
    ARCHIVE_EXISTING(archive, UNIT, outline->unit);
    ARCHIVE_EXISTING(archive, PACKAGE, outline->package);
    ARCHIVE_EXISTING(archive, MODULE, outline->module);
    archive_symbol(archive, &outline->name);
    ARCHIVE_NUMBER(archive, outline->is_hidden);
    ARCHIVE_NUMBER(archive, outline->is_privileged);
    ARCHIVE_POINTER(archive, CLASS, outline->super);
    ARCHIVE_BELOW(archive, outline->interface_count, UINT16_MAX + 1);
    outline->interfaces = outline->interfaces ?: meta_allocate(outline->interface_count * sizeof(struct class *));
    for (uint32_t i = 0; i < outline->interface_count; i++)
        ARCHIVE_EXISTING(archive, CLASS, outline->interfaces[i]);
    archive_block(archive, &file->bytes, &file->length);
    archive_require(archive, outline->name && file->bytes, "a class has no name or no class file");
}

static bool save_next_supertype(struct archive *archive, const struct class *class, struct class **supertype)
{
    *supertype = class->super;
    for (uint32_t i = 0; (!*supertype || archive_knows(archive, *supertype)) && i < class->interface_count; i++)
        *supertype = class->interfaces[i];
    return *supertype && !archive_knows(archive, *supertype);
}

/* After its supertypes. A hierarchy can be deeper than the C stack. */
static void save_definition(struct archive *archive, struct class *wanted)
{
    struct class_list waiting = {0};
    vector_push(&waiting, wanted);
    while (waiting.count) {
        struct class *class = waiting.items[waiting.count - 1], *supertype;
        if (save_next_supertype(archive, class, &supertype)) {
            vector_push(&waiting, supertype);
            continue;
        }
        waiting.count--;
        archive_number(archive, true);
        transfer_outline(archive, class, &(struct attribute){class->file->bytes, class->file->length});
        archive_define(archive, ARCHIVE_CLASS, class);
    }
    meta_free(waiting.items);
}

static void save_definitions(struct archive *archive)
{
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++)
            if (unit->classes.items[i]->file && !archive_knows(archive, unit->classes.items[i]))
                save_definition(archive, unit->classes.items[i]);
    archive_number(archive, false);
}

static void restore_definitions(struct archive *archive)
{
    while (archive_below(archive, 0, 2)) {
        struct class *draft = meta_allocate(sizeof *draft);
        struct attribute file = {0};
        transfer_outline(archive, draft, &file);
        struct class *class = class_define_again(draft, file);
        archive_require(archive, class != NULL, "a class does not fit its supertypes");
        archive_define(archive, ARCHIVE_CLASS, class);
    }
}

static void transfer_arrays(struct archive *archive)
{
    struct class *interfaces[2] = {0};
    for (uint32_t i = 0; i < COUNT_OF(interfaces); i++) {
        interfaces[i] = archive_is_reading(archive) ? NULL : class_primitive_array('I')->interfaces[i];
        ARCHIVE_EXISTING(archive, CLASS, interfaces[i]);
        archive_require(archive, class_is_interface(interfaces[i]), "arrays have the wrong interfaces");
    }
    if (archive_is_reading(archive))
        array_class_bootstrap(interfaces[0], interfaces[1]);
    for (const char *type = "ZBCSIJFDV"; *type; type++)
        archive_define(archive, ARCHIVE_CLASS, class_primitive(*type));
    FOR_EACH_CLASS(archive, class)
    {
        if (archive_below(archive, class->array_class != NULL, 2))
            archive_define(archive, ARCHIVE_CLASS, class_array_of(class));
    }
}

static void transfer_redefinitions(struct archive *archive, struct class *class)
{
    bool is_reading = archive_is_reading(archive);
    for (uint32_t i = 0, count = archive_count(archive, class->redefinitions.count); i < count; i++) {
        struct attribute file = is_reading ? (struct attribute){0} : class->redefinitions.items[i];
        archive_block(archive, &file.bytes, &file.length);
        archive_require(archive, !is_reading || (file.bytes && class_redefine_again(class, file)),
                        "a redefinition does not fit its class");
    }
    if (!archive_below(archive, class->untransformed.bytes == class->file->bytes, 2))
        archive_block(archive, &class->untransformed.bytes, &class->untransformed.length);
}

void classes_transfer(struct archive *archive)
{
    (archive_is_reading(archive) ? restore_definitions : save_definitions)(archive);
    FOR_EACH_CLASS(archive, class)
    {
        transfer_redefinitions(archive, class);
    }
    transfer_arrays(archive);
}

/* An invokedynamic instruction, by its method and its offset; or NULL. */
static void transfer_site(struct archive *archive, struct class *class, const uint8_t **site)
{
    uint32_t number = 0;
    for (uint32_t i = 0; *site && !number && i < method_total(class); i++) {
        const struct method_info *info = method_numbered(class, i)->info;
        number = (uintptr_t)*site - (uintptr_t)info->code < info->code_length ? i + 1 : 0;
    }
    if (!ARCHIVE_BELOW(archive, number, method_total(class) + 1UL))
        return;
    const struct method_info *info = method_numbered(class, number - 1)->info;
    *site = info->code + archive_below(archive, *site ? (uint64_t)(*site - info->code) : 0, info->code_length);
}

static void transfer_links(struct archive *archive, struct class *class, union resolved *entry)
{
    struct linked_call *first = entry->link;
    for (struct linked_call **link = &first; archive_below(archive, *link != NULL, 2); link = &(*link)->next) {
        if (!*link) {
            *link = meta_allocate(sizeof **link);
            vector_push(&class->parts, *link);
        }
        archive_method(archive, &(*link)->method);
        archive_require(archive, (*link)->method != NULL, "a call is linked to nothing");
        archive_cell(archive, class->unit, &(*link)->appendix);
        transfer_site(archive, class, &(*link)->site);
    }
    entry->link = first;
}

static bool names_polymorphic_method(const struct class *class, uint16_t index)
{
    const struct class *named = class->resolved[class->file->constants[index].first].class;
    return named && call_site_find_polymorphic(named, constant_member_name(class->file, index));
}

static void transfer_constants(struct archive *archive, struct class *class)
{
    const struct classfile *file = class->file;
    for (uint16_t index = 1; index < file->constant_count; index++)
        if (file->tags[index] == CONSTANT_CLASS)
            ARCHIVE_POINTER(archive, CLASS, class->resolved[index].class);
    for (uint16_t index = 1; index < file->constant_count; index++) {
        uint8_t tag = file->tags[index];
        if (tag == CONSTANT_STRING || tag == CONSTANT_METHOD_TYPE || tag == CONSTANT_METHOD_HANDLE ||
            tag == CONSTANT_DYNAMIC)
            archive_cell(archive, class->unit, &class->resolved[index].cell);
        else if (tag == CONSTANT_INVOKE_DYNAMIC || (tag == CONSTANT_METHOD && names_polymorphic_method(class, index)))
            transfer_links(archive, class, &class->resolved[index]);
    }
    ARCHIVE_EACH(archive, failure, &class->failures)
    {
        const uint8_t *site = failure->key > UINT16_MAX ? (const uint8_t *)failure->key : NULL;
        transfer_site(archive, class, &site);
        failure->key = site ? (uintptr_t)site : archive_below(archive, failure->key, file->constant_count);
        archive_cell(archive, class->unit, &failure->error);
    }
}

ARCHIVE_PART(classes)
{
    FOR_EACH_CLASS(archive, class)
    {
        ARCHIVE_NUMBER(archive, class->metaspace_bytes);
        if (!class->file)
            continue;
        ARCHIVE_BELOW(archive, class->state, CLASS_ERRONEOUS + 1);
        class->awaits_reentry = archive_is_reading(archive) && class->state == CLASS_INITIALISING;
        archive_thread(archive, &class->initialiser);
        archive_queue(archive, &class->initialisation_waiters);
        archive_cell(archive, class->unit, &class->initialisation_error);
        archive_require(archive, (class->state == CLASS_ERRONEOUS) == (class->initialisation_error != NULL),
                        "a class failed for no reason");
        ARCHIVE_POINTER(archive, CLASS, class->nest_host);
        archive_text(archive, &class->nest_error);
        transfer_constants(archive, class);
    }
}
