/* Walks the stack outwards, until a frame decides. */
#include "analysis/reordering/accessor.h"

#include "analysis/origin.h"
#include "analysis/races/benign.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/threads.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

enum library_role { ROLE_UNKNOWN, ROLE_CONDUIT, ROLE_NEUTRAL, ROLE_TRUSTED };

enum { REMEMBERED = 1024, FRAMES_SEARCHED = 32 };

static enum library_role find_role(const struct class *class)
{
    const char *name = class->name->text;
    if (option_after(name, "java/util/concurrent/atomic/Atomic") || option_after(name, "java/lang/invoke/VarHandle") ||
        option_is_among(name, "jdk/internal/misc/Unsafe jdk/internal/misc/ScopedMemoryAccess sun/misc/Unsafe"))
        return ROLE_CONDUIT;
    return benign_class(class) ? ROLE_TRUSTED : ROLE_NEUTRAL;
}

static enum library_role role_of(const struct method *method)
{
    static struct {
        uint32_t name_hash;
        enum library_role role;
    } remembered[REMEMBERED];
    if (method->access & ACC_NATIVE || method->marks & MARK_HIDDEN)
        return ROLE_CONDUIT;
    uint32_t hash = method->holder->name->hash;
    if (!remembered[hash % REMEMBERED].role || remembered[hash % REMEMBERED].name_hash != hash)
        remembered[hash % REMEMBERED] = (typeof(*remembered)){hash, find_role(method->holder)};
    return remembered[hash % REMEMBERED].role;
}

/* What natives and the handles of elements access is passed on, and so is an atomic class's value. */
static bool is_librarys_own(const struct access *access, const struct method *running)
{
    const struct field *field = access->field;
    switch (role_of(running)) {
    case ROLE_CONDUIT:
        return field ? field->access & ACC_STATIC || !option_after(running->holder->name->text, "java/util/")
                     : !(running->access & ACC_NATIVE) && !strstr(running->holder->name->text, "$Array");
    case ROLE_NEUTRAL:
        return field && benign_field(field, class_of(access->holder));
    default:
        return true;
    }
}

struct accessor accessor_find(const struct access *access, bool (*is_subject)(const struct class *class))
{
    static const struct accessor trusted = {.is_trusted = true};
    const struct method *running = stack_running_method();
    if (!origin_is_program(running->holder) && is_librarys_own(access, running))
        return trusted;
    struct code_place place = {0};
    struct stack_walk walk = stack_walk(current_thread);
    for (int depth = 0; depth < FRAMES_SEARCHED && stack_next(&walk); depth++) {
        struct code_place here = {walk.method, walk.offset};
        if (origin_is_program(walk.method->holder) && !(walk.method->marks & MARK_HIDDEN)) {
            if (!is_subject(walk.method->holder))
                break;
            return place.method ? (struct accessor){false, place, here} : (struct accessor){.place = here};
        }
        enum library_role role = role_of(walk.method);
        if (role == ROLE_TRUSTED)
            break;
        if (role == ROLE_NEUTRAL && !place.method)
            place = here;
    }
    return trusted;
}

bool accessor_is_linkage(const struct class *class)
{
    return option_after(class->name->text, "java/lang/invoke/") ||
           option_after(class->name->text, "[Ljava/lang/invoke/");
}

bool accessor_links(const struct method *method)
{
    const struct symbol *class = method->holder->name;
    return class == SYMBOL("java/lang/invoke/VarForm") || class == SYMBOL("java/lang/invoke/MethodHandleNatives") ||
           (class == SYMBOL("java/lang/invoke/VarHandle") && !(method->access & ACC_PUBLIC));
}

enum linking accessor_linking(void)
{
    enum linking found = LINKING_ITSELF;
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        if (accessor_links(walk.method))
            return found;
        if (origin_is_program(walk.method->holder) || walk.method->holder->name == SYMBOL("java/lang/ClassLoader"))
            found = LINKING_FURTHER_OUT;
    }
    return LINKING_NOT;
}
