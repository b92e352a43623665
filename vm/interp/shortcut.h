/* Shortcuts: C that does the common case of a hot method of the class library, in no ticks.
 *
 * The method's first instruction makes the attempt, and if that is not done its own bytecode runs. So every exception
 * is the library's, and so is whatever differs between JDKs. An attempt keeps the rules of vm/compiler/leaf.h. Whether
 * it is done, and what it does, must follow from the arguments and from what Java can read: never from the processor or
 * the collector. Which methods have one, and when each is done, belongs to the revision. */
#pragma once

#include "vm/compiler/leaf.h"
#include "vm/inspect/classes.h"

enum shortcut_trait {
    SHORTCUT_WRITES = 0x1,
    SHORTCUT_REPORTS = 0x2, /* to probes, since the program's own arrays may be among its operands */
};

struct __attribute__((aligned(32))) shortcut {
    const char *class_name, *method; /* the name with the descriptor */
    struct leaf_attempt (*attempt)(union value *args);
    unsigned traits;
};

#define SHORTCUT_JOIN_(left, right) left##right
#define SHORTCUT_JOIN(left, right) SHORTCUT_JOIN_(left, right)
#define SHORTCUT(class_name, method, function, traits)                       \
    static const struct shortcut SHORTCUT_JOIN(shortcut_entry_, __COUNTER__) \
        __attribute__((used, section("shortcut_table"))) = {class_name, method, function, traits}

/* NULL if the method has none. */
const struct shortcut *shortcut_for(const struct method *method);
/* The same, but quick, and NULL until the method is translated. */
const struct shortcut *shortcut_of(const struct method *method);
