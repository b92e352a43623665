/* Finds a method's shortcut among those that the linker gathered from vm/natives/shortcuts. */
#include "vm/interp/shortcut.h"

#include "vm/inspect/loaders.h"
#include "vm/interp/translation.h"
#include "vm/revision.h"

#include <string.h>

extern const struct shortcut shortcuts_start[] __asm__("__start_shortcut_table");
extern const struct shortcut shortcuts_end[] __asm__("__stop_shortcut_table");

/* A method that an agent has redefined is not among its holder's. */
const struct shortcut *shortcut_for(const struct method *method)
{
    const struct class *holder = method->holder;
    if (holder->loader != loader_boot() || !revision_has(CHANGE_shortcuts) || method->access & ACC_SYNCHRONIZED ||
        method < holder->methods || method >= holder->methods + holder->method_count)
        return NULL;
    for (const struct shortcut *each = shortcuts_start; each < shortcuts_end; each++)
        if (each->method[0] == method->name->text[0] && strcmp(each->class_name, holder->name->text) == 0 &&
            strncmp(each->method, method->name->text, method->name->length) == 0 &&
            strcmp(each->method + method->name->length, method->descriptor->text) == 0)
            return each;
    return NULL;
}

const struct shortcut *shortcut_of(const struct method *method)
{
    const struct translation *translation = method->translation;
    return translation && translation->sites[0].op == OP_shortcut ? wide_pointer((uint32_t)translation->code[0].x)
                                                                  : NULL;
}
