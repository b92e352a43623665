/* Classes are kept by name in the order of their initialisation, and methods by key with a byte for each instruction.
 */
#include "analysis/hunt/warm_start.h"

#include "analysis/hunt/user_code.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/control/warming.h"
#include "vm/inspect/loaders.h"

#include <string.h>

enum { MOST_PASSES = 4 };

struct method_stock {
    uint32_t instruction_count;
    bool is_hot;
    size_t first_flag;
};

static struct {
    bool is_learning;
    struct key_map initialised, numbers; /* the second of the methods, from 1 */
    struct buffer names;                 /* each is a loader's kind, a class's name and a zero */
    struct buffer methods, flags;
    bool has_changed;
} warm;

void warm_start_begin_learning(void)
{
    key_map_free(&warm.initialised);
    key_map_free(&warm.numbers);
    warm.names.length = warm.methods.length = warm.flags.length = 0;
    warm.is_learning = true;
}

void warm_start_end_learning(void)
{
    warm.is_learning = false;
}

void warm_start_note_initialisation(const struct class *class)
{
    if (!warm.is_learning || class->is_hidden || class->loader->kind > LOADER_APPLICATION ||
        (*key_map_at(&warm.initialised, origin_class_key(class)))++)
        return;
    BUFFER_PUSH(&warm.names, uint8_t, (uint8_t) class->loader->kind);
    buffer_append(&warm.names, class->name->text, class->name->length + 1);
}

/* Also those of the classes that are loaded meanwhile. */
static void visit_methods(void (*visit)(struct method *method))
{
    for (const struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++) {
            struct class *class = unit->classes.items[i];
            for (uint32_t j = 0; class->state != CLASS_LOADED && j < class->method_count; j++)
                if (class->methods[j].info && class->methods[j].info->code && !class->methods[j].successor)
                    visit(&class->methods[j]);
        }
}

static struct method_stock *stock_of(const struct method *method)
{
    uint64_t number = key_map_get(&warm.numbers, origin_method_key(method));
    return number ? &BUFFER_ITEMS(&warm.methods, struct method_stock)[number - 1] : NULL;
}

static void note_method(struct method *method)
{
    if (!method_is_translated(method) || method->holder->is_hidden || method->name == SYMBOL("<clinit>"))
        return;
    uint32_t count = warming_instruction_count(method);
    struct method_stock *stock = stock_of(method);
    if (!stock) {
        stock = BUFFER_PUSH(&warm.methods, struct method_stock, {count, false, warm.flags.length});
        memset(buffer_extend(&warm.flags, count), 0, count);
        *key_map_at(&warm.numbers, origin_method_key(method)) = BUFFER_COUNT(&warm.methods, struct method_stock);
    }
    stock->is_hot |= warming_is_hot(method);
    for (uint32_t i = 0; i < count && count == stock->instruction_count; i++)
        warm.flags.data[stock->first_flag + i] |= warming_is_resolved(method, i);
}

void warm_start_take_stock(void)
{
    if (warm.is_learning)
        visit_methods(note_method);
}

/* The user's own initialisers are part of what is tested. */
static bool runs_user_code(const struct class *class)
{
    for (; class; class = class->super)
        if (class->state != CLASS_INITIALISED && user_code_has(class) &&
            class_declared_method(class, SYMBOL("<clinit>"), SYMBOL("()V")))
            return true;
    return false;
}

static struct loader *loader_of_kind(enum loader_kind kind)
{
    const struct class_unit *unit = class_unit_first();
    while (unit && unit->loader->kind != kind)
        unit = unit->next;
    return unit ? unit->loader : NULL;
}

static void initialise_classes(void)
{
    const char *end = (const char *)warm.names.data + warm.names.length;
    for (const char *entry = (const char *)warm.names.data; entry < end; entry += strlen(entry + 1) + 2) {
        struct loader *loader = loader_of_kind((enum loader_kind)(*entry)) ?: loader_of_kind(LOADER_APPLICATION);
        struct class *class = loader ? warming_load(loader, entry + 1) : NULL;
        if (class && !runs_user_code(class))
            warming_initialise(class);
    }
}

/* A hidden class has no lasting name, but is small and mostly runs whole. */
static void resolve_method(struct method *method)
{
    const struct method_stock *stock = stock_of(method);
    if ((!stock && !method->holder->is_hidden) || method->name == SYMBOL("<clinit>") ||
        (!method_is_translated(method) && !warming_translate(method)))
        return;
    uint32_t count = warming_instruction_count(method);
    for (uint32_t i = 0; i < count && (!stock || count == stock->instruction_count); i++)
        if ((!stock || warm.flags.data[stock->first_flag + i]) && !warming_is_resolved(method, i)) {
            warming_resolve(method, i);
            warm.has_changed |= warming_is_resolved(method, i);
        }
}

void warm_start_prepare(void)
{
    initialise_classes();
    warm.has_changed = true;
    for (int pass = 0; pass < MOST_PASSES && warm.has_changed; pass++) {
        warm.has_changed = false;
        visit_methods(resolve_method);
    }
}

static void compile_method(struct method *method)
{
    const struct method_stock *stock = method_is_translated(method) ? stock_of(method) : NULL;
    if (stock && stock->is_hot)
        warming_compile(method);
}

void warm_start_compile(void)
{
    visit_methods(compile_method);
}
