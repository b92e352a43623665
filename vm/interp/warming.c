/* Calls on the translator's, the linker's and the compiler's own work, from outside an instruction. */
#include "vm/control/warming.h"

#include "vm/classes/loader.h"
#include "vm/compiler/compiler.h"
#include "vm/interp/install.h"
#include "vm/interp/quicken.h"
#include "vm/natives/desktop.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"

enum { HOT_SHARE = 64 /* of the compiler's threshold */ };

uint32_t warming_instruction_count(const struct method *method)
{
    return method->translation->count;
}

bool warming_is_resolved(const struct method *method, uint32_t instruction)
{
    enum op op = method->translation->sites[instruction].op;
    return op != OP_unresolved && op != OP_unresolved_type_test;
}

bool warming_is_hot(const struct method *method)
{
    return method->translation->compilations || method->translation->heat > compiler_settings.threshold / HOT_SHARE;
}

void warming_bind(struct method *method)
{
    if (!method->native && !desktop_owns(method->holder))
        install_native(method, native_find_built_in(method));
}

void warming_forget_heat(struct method *method)
{
    if (method->translation->heat)
        method->translation->heat = 0;
}

void warming_let_compiler_rest(bool rests)
{
    compiler_is_resting = rests;
    install_everywhere();
}

bool warming_is_compiler_resting(void)
{
    return compiler_is_resting;
}

void warming_compile(struct method *method)
{
    if (compiler_settings.threshold && !method->translation->compilations && !method->successor)
        compiler_compile(method);
}

bool warming_translate(struct method *method)
{
    bool is_translated = translate(method);
    exception_take();
    return is_translated;
}

void warming_resolve(struct method *method, uint32_t instruction)
{
    quicken_ahead(method, &method->translation->code[instruction]);
    exception_take();
}

struct class *warming_load(struct loader *loader, const char *name)
{
    struct class *class = loader_try_load(loader, symbol_of(name));
    bool is_linked = class && class_link(class);
    exception_take();
    return is_linked ? class : NULL;
}

void warming_initialise(struct class *class)
{
    if (class->state != CLASS_INITIALISING)
        class_initialise(class);
    exception_take();
}
