/* Goes through the classes of the boot and the application loader, and keeps the entries that are new. */
#include "analysis/hunt/warmup.h"

#include "analysis/origin.h"
#include "base/bytes.h"
#include "base/key_map.h"
#include "vm/control/warming.h"
#include "vm/inspect/loaders.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/launch/prelink.h"

#include <string.h>
#include <xxhash.h>

static struct {
    struct key_map seen, translated;
    struct buffer entries;
    bool keeps;
} warmup;

static __attribute__((format(printf, 1, 2))) void note(const char *format, ...)
{
    LOCAL_TEXT(entry);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&entry, format, arguments);
    va_end(arguments);
    uint64_t *is_seen = key_map_at(&warmup.seen, XXH3_64bits(entry.chars, entry.length) | 1);
    if (!*is_seen && warmup.keeps)
        buffer_append(&warmup.entries, entry.chars, entry.length);
    *is_seen = true;
}

/* The others read system properties, which the program may set first, or the clock. */
static bool has_harmless_initialiser(const char *name)
{
    if (option_after(name, "java/util/concurrent/"))
        return !strstr(name, "ForkJoinPool") && !strstr(name, "CompletableFuture") && !strstr(name, "Publisher") &&
               !strstr(name, "Random");
    return option_after(name, "java/lang/invoke/");
}

/* The bootstrap methods of javac's own call sites have no effect that a program can see. */
static bool is_javacs(const struct classfile *file, uint16_t index)
{
    uint16_t handle = file->bootstraps[file->constants[index].first].method_handle;
    const struct symbol *class = constant_text(file, file->constants[file->constants[handle].second].first);
    return option_is_among(class->text, "java/lang/invoke/LambdaMetafactory java/lang/invoke/StringConcatFactory "
                                        "java/lang/runtime/ObjectMethods");
}

static void note_dynamic_sites(const struct class *class, char letter, uint16_t index)
{
    for (const struct linked_call *link = class->resolved[index].link; link; link = link->next)
        for (uint32_t i = 0; i < class->method_count; i++) {
            const struct method_info *info = class->methods[i].info;
            uintptr_t offset = (uintptr_t)link->site - (uintptr_t)info->code;
            if (offset < info->code_length)
                note("%c%s.%u.%lu;", letter, class->name->text, i, offset);
        }
}

static void note_call_sites(const struct class *class, char letter)
{
    const struct classfile *file = class->file;
    for (uint16_t index = 1; index < file->constant_count; index++) {
        if (!class->resolved[index].link)
            continue;
        if (file->tags[index] == CONSTANT_INVOKE_DYNAMIC && is_javacs(file, index))
            note_dynamic_sites(class, letter, index);
        else if (file->tags[index] == CONSTANT_METHOD &&
                 option_is_among(constant_text(file, file->constants[index].first)->text,
                                 "java/lang/invoke/MethodHandle java/lang/invoke/VarHandle"))
            note("%c%s.%u;", letter, class->name->text, index);
    }
}

static void note_loader(const struct loader *loader, char letter)
{
    for (uint32_t i = 0; i < loader->classes.capacity; i++) {
        const struct class *class = loader->classes.entries[i].value;
        /* What the library generates is found by no name until it has been generated again. */
        if (!class || !class->file || strstr(class->name->text, "$Species_") || strstr(class->name->text, "$Proxy"))
            continue;
        note("%c%s;", letter, class->name->text);
        if (class->loader != loader)
            continue;
        if (letter == PRELINK_BOOT && class->state == CLASS_INITIALISED && has_harmless_initialiser(class->name->text))
            note("%c%s;", PRELINK_INITIALISED, class->name->text);
        note_call_sites(class, letter);
    }
}

static void visit_classes(void (*visit)(struct class *class, void *context), void *context)
{
    for (const struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++)
            visit(unit->classes.items[i], context);
}

static void note_class(struct class *class, void *application)
{
    if (class->loader->kind == LOADER_APPLICATION)
        *(struct loader **)application = class->loader;
    for (uint32_t i = 0; i < class->method_count; i++)
        if (method_is_translated(&class->methods[i]))
            *key_map_at(&warmup.translated, origin_method_key(&class->methods[i])) = true;
}

static void take_stock(bool keeps)
{
    struct loader *application = NULL;
    warmup.keeps = keeps;
    visit_classes(note_class, &application);
    note_loader(loader_boot(), PRELINK_BOOT);
    if (application)
        note_loader(application, PRELINK_APPLICATION);
}

void warmup_note_start(void)
{
    static const char start[] = OPTION_IMPLIED "-XX:Prelink=";
    warmup.entries.length = 0;
    buffer_append(&warmup.entries, start, strlen(start));
    take_stock(false);
}

void warmup_note_end(void)
{
    take_stock(true);
}

const char *warmup_option(void)
{
    buffer_append(&warmup.entries, "", 1);
    return (const char *)warmup.entries.data;
}

static void translate_class(struct class *class, void *context)
{
    (void)context;
    for (struct method *method = class->methods; method < class->methods + class->method_count; method++) {
        bool has_run = class->is_hidden || key_map_get(&warmup.translated, origin_method_key(method));
        if (has_run && class->state != CLASS_LOADED && !method_is_translated(method) && method->info &&
            method->info->code)
            translate(method);
    }
}

void warmup_translate(void)
{
    visit_classes(translate_class, NULL);
}
