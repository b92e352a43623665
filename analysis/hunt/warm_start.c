/* Classes are kept by name in the order of their initialisation, and methods by key with a byte for each instruction.
 */
#include "analysis/hunt/warm_start.h"

#include "analysis/hunt/user_code.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/control/warming.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/probes.h"
#include "vm/machine.h"

#include <string.h>

enum {
    MOST_PASSES = 4,
    LOADING_TICKS = 200000, /* of a class, with what it sets off */
    /* A trial is unusually long if it takes so many times the one that gave the heat, and this much more. */
    LONG_FACTOR = 8,
    LONG_TICKS = 2000000,
};

enum { UNHEARD_OF, HEARD_OF, PUBLISHED };

struct method_stock {
    uint32_t instruction_count;
    size_t first_flag;
};

static struct {
    struct key_map initialised, numbers; /* the second of the methods, from 1 */
    struct buffer names;                 /* each is a loader's kind, a class's name and a zero */
    size_t stocked_length, published_length;
    struct buffer methods, flags;
    bool has_changed;
    uint64_t waste;
    struct key_map natives; /* that have been called */
    struct key_map hot;     /* by start and method */
    struct key_map lengths; /* by start */
    uint64_t start;         /* whose methods are being visited */
} warm;

static struct {
    bool is_warm;
    uint64_t start_tick, waking_ticks;
} present MACHINE_STATE;

void warm_start_reset(void)
{
    key_map_free(&warm.initialised);
    key_map_free(&warm.numbers);
    key_map_free(&warm.hot);
    key_map_free(&warm.lengths);
    warm.names.length = warm.methods.length = warm.flags.length = 0;
    warm.stocked_length = warm.published_length = warm.waste = 0;
}

void warm_start_note_initialisation(const struct class *class)
{
    if (class->is_hidden || class->loader->kind > LOADER_APPLICATION)
        return;
    /* Where its name ends. */
    uint64_t *end = key_map_at(&warm.initialised, origin_class_key(class));
    if (!*end) {
        BUFFER_PUSH(&warm.names, uint8_t, (uint8_t) class->loader->kind);
        buffer_append(&warm.names, class->name->text, class->name->length + 1);
        *end = warm.names.length;
    }
    warm.waste += present.is_warm && *end > warm.published_length ? LOADING_TICKS : 0;
}

bool warm_start_has_news(void)
{
    return warm.stocked_length < warm.names.length;
}

uint64_t warm_start_waste(void)
{
    return warm.waste;
}

void warm_start_publish(void)
{
    warm.published_length = warm.names.length;
    warm.waste = 0;
    for (size_t i = 0; i < warm.flags.length; i++)
        warm.flags.data[i] = warm.flags.data[i] ? PUBLISHED : UNHEARD_OF;
}

/* Also those of the classes that are loaded meanwhile. */
static void visit_methods(void (*visit)(struct method *method))
{
    for (const struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++) {
            struct class *class = unit->classes.items[i];
            for (uint32_t j = 0; class->state != CLASS_LOADED && j < class->method_count; j++)
                if (class->methods[j].info && !(class->methods[j].access & ACC_ABSTRACT) &&
                    !class->methods[j].successor)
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
    if (method->access & ACC_NATIVE && method->native)
        *key_map_at(&warm.natives, origin_method_key(method)) = true;
    if (!method_is_translated(method) || method->holder->is_hidden || method->name == SYMBOL("<clinit>"))
        return;
    uint32_t count = warming_instruction_count(method);
    struct method_stock *stock = stock_of(method);
    if (!stock) {
        stock = BUFFER_PUSH(&warm.methods, struct method_stock, {count, warm.flags.length});
        memset(buffer_extend(&warm.flags, count), 0, count);
        *key_map_at(&warm.numbers, origin_method_key(method)) = BUFFER_COUNT(&warm.methods, struct method_stock);
    }
    for (uint32_t i = 0; i < count && count == stock->instruction_count; i++)
        if (!warm.flags.data[stock->first_flag + i] && warming_is_resolved(method, i))
            warm.flags.data[stock->first_flag + i] = HEARD_OF;
}

void warm_start_take_stock(void)
{
    visit_methods(note_method);
    warm.stocked_length = warm.names.length;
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
    const char *end = (const char *)warm.names.data + warm.published_length;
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
    if (method->access & ACC_NATIVE && key_map_get(&warm.natives, origin_method_key(method)))
        warming_bind(method);
    const struct method_stock *stock = stock_of(method);
    if (!method->info->code || (!stock && !method->holder->is_hidden) || method->name == SYMBOL("<clinit>") ||
        (!method_is_translated(method) && !warming_translate(method)))
        return;
    uint32_t count = warming_instruction_count(method);
    for (uint32_t i = 0; i < count && (!stock || count == stock->instruction_count); i++)
        if ((!stock || warm.flags.data[stock->first_flag + i] == PUBLISHED) && !warming_is_resolved(method, i)) {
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
    present.is_warm = true;
}

static void forget_heat(struct method *method)
{
    if (method_is_translated(method))
        warming_forget_heat(method);
}

void warm_start_forget_heat(void)
{
    visit_methods(forget_heat);
    probe_select(0, NULL);
    present.start_tick = machine_tick();
}

static uint64_t key_of_start(struct setting setting)
{
    return origin_mix(setting.start.place, 2U * setting.start.occurrence + setting.is_late);
}

static uint64_t heat_key(const struct method *method)
{
    return origin_mix(warm.start, origin_method_key(method));
}

static void note_heat(struct method *method)
{
    if (method_is_translated(method) && warming_is_hot(method))
        *key_map_at(&warm.hot, heat_key(method)) = true;
}

void warm_start_note_heat(struct setting setting)
{
    warm.start = key_of_start(setting);
    visit_methods(note_heat);
    uint64_t *length = key_map_at(&warm.lengths, warm.start);
    *length = *length ?: machine_tick() - present.start_tick + 1;
}

bool warm_start_knows_heat(struct setting setting)
{
    return key_map_get(&warm.lengths, key_of_start(setting));
}

static void compile_method(struct method *method)
{
    if (method_is_translated(method) && key_map_get(&warm.hot, heat_key(method)))
        warming_compile(method);
}

void warm_start_compile(struct setting setting, bool rests)
{
    if (!warm_start_knows_heat(setting))
        return;
    warm.start = key_of_start(setting);
    visit_methods(compile_method);
    present.waking_ticks = LONG_FACTOR * key_map_get(&warm.lengths, warm.start) + LONG_TICKS;
    if (rests)
        warming_let_compiler_rest(true);
}

void warm_start_note_progress(uint64_t ticks)
{
    if (warming_is_compiler_resting() && ticks > present.waking_ticks)
        warming_let_compiler_rest(false);
}
