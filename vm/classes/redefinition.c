/* Nothing that a running frame relies on is changed. A method keeps its identity and its old code, and only hands new
 * calls on to a successor. The successor's constants are appended to the class's. */
#include "vm/classes/redefinition.h"

#include "vm/classes/agent.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classfile/replacement.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/versions.h"
#include "vm/compiler/compiler.h"
#include "vm/interp/interpreter.h"
#include "vm/launch/options.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/revision.h"

#include <string.h>

#define UNSUPPORTED "java/lang/UnsupportedOperationException"

struct replacement {
    struct class *class;
    struct class_definition definition;
    struct classfile *file;
};

bool class_is_modifiable(const struct class *class)
{
    return class->file && !class->is_hidden;
}

static void transform(struct replacement *replacement, const struct redefinition *request)
{
    struct class *class = replacement->class = request->class;
    struct class_definition *definition = &replacement->definition;
    *definition =
        (struct class_definition){class->loader,   class->name,        request->bytes,
                                  request->length, .redefined = class, .is_retransformation = !request->bytes};
    if (definition->is_retransformation) {
        definition->bytes = meta_copy(class->untransformed.bytes, class->untransformed.length);
        definition->length = class->untransformed.length;
    }
    jref domain = object_ref(class->mirror, LIBRARY_FIELD(class_protection_domain));
    ROOTED(domain);
    agent_transform(definition, &domain);
}

/* False with an exception pending. Unlike its first version, the replacement of a boot class is not trusted. */
static bool parse(struct replacement *replacement)
{
    struct class *class = replacement->class;
    struct parse_request request = {.bytes = replacement->definition.bytes,
                                    .length = replacement->definition.length,
                                    .name = class->name,
                                    .privileged = class->loader->kind <= LOADER_PLATFORM,
                                    .trusted = !options.verify,
                                    .jdk = library_version(),
                                    .preview = options.preview};
    struct class_error error = {0};
    replacement->file = classfile_parse(&request, &error);
    if (!replacement->file) {
        class_throw_error(&error);
        return false;
    }
    const char *change = replacement_forbidden_change(class->file, replacement->file);
    if (change)
        throw_new(UNSUPPORTED, "class redefinition failed: attempted to %s", change);
    return !change;
}

static bool check(struct replacement *replacement)
{
    struct class *class = replacement->class;
    return parse(replacement) && class_link(class) && (!options.verify || class_verify(class, replacement->file));
}

static void succeed(struct method *method, const struct method_info *revised)
{
    struct method_info *info = meta_copy(method->info, sizeof *info);
    info->max_stack = revised->max_stack;
    info->max_locals = revised->max_locals;
    info->code = revised->code;
    info->code_length = revised->code_length;
    info->ldc_base = revised->ldc_base;
    info->handlers = revised->handlers;
    info->handler_count = revised->handler_count;
    info->code_attributes = revised->code_attributes;
    struct method *successor = meta_copy(method, sizeof *method);
    successor->info = info;
    successor->translation = NULL;
    successor->successor = NULL;
    successor->tick_length = 0;
    interpreter_prepare_method(successor);
    interpreter_forward_method(method, successor);
    vector_push(&method->holder->successors, successor);
}

/* The class library drops what it has cached about a class when this count moves. Subclasses cache what they inherit.
 */
static void outdate_reflection(const struct class *redefined)
{
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++) {
            const struct class *class = unit->classes.items[i], *ancestor = class;
            while (ancestor && ancestor != redefined)
                ancestor = ancestor->super;
            if (ancestor && class->mirror)
                OBJECT_FIELD(int32_t, class->mirror, LIBRARY_FIELD(class_redefinitions))++;
        }
}

static void replace_code(struct replacement *replacement)
{
    struct class *class = replacement->class;
    /* Merging rewrites the bytes. */
    size_t length = replacement->definition.length;
    vector_push(&class->redefinitions,
                (struct attribute){meta_copy(replacement->definition.bytes, length), (uint32_t)length});
    /* A call that is handed on is slower, and agents mostly change a few methods. */
    bool keeps_constants = replacement_keeps_constants(class->file, replacement->file);
    const struct method_info **changed = meta_allocate(class->method_count * sizeof(struct method_info *));
    for (uint32_t i = 0; i < class->method_count; i++) {
        const struct method *method = &class->methods[i];
        const struct method_info *revised = replacement_find_method(replacement->file, method->info);
        if (revised->code &&
            (method->successor || !keeps_constants || !replacement_has_same_code(method->info, revised)))
            changed[i] = revised;
    }
    uint16_t old_count = class->file->constant_count;
    size_t resolved_bytes = old_count * sizeof *class->resolved;
    replacement_merge(class->file, replacement->file);
    if (revision_has(CHANGE_redefined_attributes))
        replacement_adopt_attributes(class->file, replacement->file, old_count);
    /* As with the constants, the old array stays. */
    class->resolved =
        memcpy(meta_allocate(class->file->constant_count * sizeof *class->resolved), class->resolved, resolved_bytes);
    for (uint32_t i = 0; i < class->method_count; i++)
        if (changed[i])
            succeed(&class->methods[i], changed[i]);
    meta_free(changed);
}

static void install(struct replacement *replacement)
{
    struct class *class = replacement->class;
    struct class_definition *definition = &replacement->definition;
    if (!definition->is_retransformation)
        class->untransformed =
            definition->untransformed.bytes
                ? definition->untransformed
                : (struct attribute){meta_copy(definition->bytes, definition->length), (uint32_t)definition->length};
    else
        meta_free((uint8_t *)definition->untransformed.bytes);
    replace_code(replacement);
    if (revision_has(CHANGE_redefined_attributes))
        outdate_reflection(class);
}

bool class_redefine_again(struct class *class, struct attribute file)
{
    struct replacement replacement = {class, .definition = {.bytes = (uint8_t *)file.bytes, .length = file.length}};
    if (!parse(&replacement) || !replacement_fits(class->file, replacement.file))
        return false;
    replace_code(&replacement);
    return true;
}

static void discard(struct replacement *replacement)
{
    if (replacement->file)
        classfile_free(replacement->file);
    meta_free(replacement->definition.bytes);
    meta_free((uint8_t *)replacement->definition.untransformed.bytes);
}

/* Of several revisions of one class, the last counts. */
static bool is_superseded(const struct replacement *replacement, const struct replacement *end)
{
    for (const struct replacement *later = replacement + 1; later < end; later++)
        if (later->class == replacement->class)
            return true;
    return false;
}

void classes_redefine(const struct redefinition *requests, uint32_t count)
{
    struct replacement *revisions = meta_allocate(count * sizeof *revisions), *end = revisions + count;
    for (uint32_t i = 0; i < count; i++)
        transform(&revisions[i], &requests[i]);
    for (struct replacement *each = revisions; each < end && check(each);)
        each++;
    /* From here on no Java runs, unless to make an exception. */
    for (struct replacement *each = revisions; each < end && !exception_pending(); each++)
        if (!replacement_fits(each->class->file, each->file))
            throw_new(UNSUPPORTED, "class redefinition failed: reprise has no room for more constants of %s",
                      class_external_name(each->class));
    for (struct replacement *each = revisions; each < end; each++)
        (exception_pending() || is_superseded(each, end) ? discard : install)(each);
    if (!exception_pending())
        compiler_discard();
    meta_free(revisions);
}
