/* The seam to the class library: all that the machine knows of one JDK's private parts is in one table.
 *
 * A table lists only what differs from that of the `earlier` JDK. docs/class-library.md says how to add one. */
#pragma once

#include "vm/classlib/fields.h"
#include "vm/classlib/upcalls.h"

struct class;
struct method;
struct symbol;
struct text;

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

/* A field that the VM adds to a boot class, unless that declares it. Those called `unused` only give the object its
 * size on HotSpot. */
struct injected_field {
    const char *class_name, *name, *descriptor;
};

/* It initialises a class, or else runs a function, which may leave an exception pending. */
struct library_boot_step {
    const char *class_name;
    void (*run)(void);
};

/* Methods whose bytecode a native stands in for; their names have spaces between them. */
struct replaced_methods {
    const char *module, *class_name, *names;
};

/* Natives whose signatures begin with `now` began with `before` in the earlier JDK, and find their arguments in the
 * same places. */
struct renamed_native {
    const char *now, *before;
};

struct class_library {
    uint16_t version; /* 17, as in Runtime.version().feature() */
    const struct class_library *earlier;
    struct library_field_name fields[LIBRARY_FIELD_COUNT];
    struct library_method_name upcalls[UPCALL_COUNT];

    /* Each list ends in an entry that is all zero, and may be NULL. Boot steps take the place of the earlier JDK's, and
     * the rest add to them. */
    const struct library_boot_step *boot_steps;
    const struct injected_field *injected_fields;
    const struct replaced_methods *replaced_methods;
    const struct renamed_native *renamed_natives;
};

extern const struct class_library jdk17, jdk21, jdk25;

/* That of the running machine. */
extern const struct class_library *class_library;

/* Whether a native stands in for the method's bytecode. Such a method takes no ticks and shows no frame. */
bool library_replaces(const struct method *method);

/* The class that `name` means in the code of `from`. That is `name` itself, but for the library's own calls of
 * ProcessEnvironment, which go to OnDemandEnvironment (replay/worlds/live/java.base). Never collects. */
const struct symbol *library_linked_name(const struct class *from, const struct symbol *name);

/* Turns a native's signature into the one that it had before `library`. */
void library_rename_native(const struct class_library *library, struct text *signature);

/* Short forms for the tables' descriptors. */
#define LINKAGE "java/lang/invoke/MethodHandleNatives"
#define LAUNCHER "sun/launcher/LauncherHelper"
#define TYPE_OBJECT "Ljava/lang/Object;"
#define TYPE_CLASS "Ljava/lang/Class;"
#define TYPE_STRING "Ljava/lang/String;"
#define TYPE_MEMBER "Ljava/lang/invoke/MemberName;"
