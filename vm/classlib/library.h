/* The seam to the class library: all that the machine knows of one JDK's private parts is in one table.
 *
 * A table lists only what differs from that of the `earlier` JDK. docs/class-library.md says how to add one. */
#pragma once

#include "vm/classlib/fields.h"
#include "vm/classlib/upcalls.h"

struct class;
struct method;
struct symbol;

struct library_field_name {
    const char *class_name, *name;
};

/* With no class it is a virtual call on the first argument; with a dot before its name, a call of just that class's
 * method. A parameter that has a minus before it is one that callers pass and that this JDK's method does not take. */
struct library_method_name {
    const char *class_name, *name, *descriptor;
};

/* For either of the two: the earlier JDK has it, and this one does not. */
#define LIBRARY_GONE \
    {                \
        .name = ""   \
    }

/* A field that the VM adds to a boot class. Those called `unused` only give the object its size on HotSpot. */
struct injected_field {
    const char *class_name, *name, *descriptor;
};

/* It initialises a class, or else runs a function, which may leave an exception pending. */
struct library_boot_step {
    const char *class_name;
    void (*run)(void);
};

/* A method whose bytecode a native stands in for. */
struct replaced_method {
    const char *module, *class_name, *name;
};

struct class_library {
    uint16_t version; /* 17, as in Runtime.version().feature() */
    const struct class_library *earlier;
    struct library_field_name fields[LIBRARY_FIELD_COUNT];
    struct library_method_name upcalls[UPCALL_COUNT];

    /* Each of these lists is whole, and ends in an entry that is all zero. */
    const struct injected_field *injected_fields;
    const struct library_boot_step *boot_steps;
    const struct replaced_method *replaced_methods;
};

extern const struct class_library jdk17;

/* That of the running machine. */
extern const struct class_library *class_library;

/* Whether a native stands in for the method's bytecode. Such a method takes no ticks and shows no frame. */
bool library_replaces(const struct method *method);

/* The class that `name` means in the code of `from`. That is `name` itself, but for the library's own calls of
 * ProcessEnvironment, which go to OnDemandEnvironment (replay/worlds/live/java.base). Never collects. */
const struct symbol *library_linked_name(const struct class *from, const struct symbol *name);

/* Short forms for the tables' descriptors. */
#define TYPE_OBJECT "Ljava/lang/Object;"
#define TYPE_CLASS "Ljava/lang/Class;"
#define TYPE_STRING "Ljava/lang/String;"
#define TYPE_MEMBER "Ljava/lang/invoke/MemberName;"
