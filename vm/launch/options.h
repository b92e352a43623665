/* The arguments of `java`, parsed.
 *
 * Parsing is pure, since a replay does it again. Whatever needs the host has been done before, by cli/: @argfiles,
 * JAVA_TOOL_OPTIONS, CLASSPATH and wildcards are expanded, and -Djava.home, -Xmx and -XX:ActiveProcessorCount are
 * always there. */
#pragma once

#include "vm/memory/pool.h"
#include "vm/memory/text.h"

#include <stdbool.h>

/* The first four have the numbers that sun.launcher.LauncherHelper gives them. */
enum launch_mode { LAUNCH_NOTHING = 0, LAUNCH_CLASS = 1, LAUNCH_JAR = 2, LAUNCH_MODULE = 3, LAUNCH_SOURCE = 4 };

struct property {
    const char *name, *value;
};

/* One -ea or -da with an argument. */
struct assertion_rule {
    const char *name; /* dotted; a package's is without the three dots */
    bool is_package, enabled;
};

struct options {
    enum launch_mode mode;
    const char *what; /* the class, jar or module; as checkAndLoadMain wants it */
    VECTOR(const char *) program_arguments;
    VECTOR(const char *) vm_arguments;    /* as RuntimeMXBean.getInputArguments shows them */
    VECTOR(struct property) properties;   /* all that the VM gives to System, module options included; the last wins */
    VECTOR(const char *) boot_class_path; /* -Xbootclasspath/a */
    VECTOR(struct assertion_rule) assertion_rules;
    bool assertions, system_assertions;
    bool verify;  /* classes of loaders other than the boot loader */
    bool preview; /* --enable-preview */
    bool verbose_class;
    uint64_t stack_bytes;
    uint32_t processors;
};

extern struct options options;

/* Fills `options`, copying what it keeps, and offers the heap its flags. False with a message in `error`. */
bool options_parse(const char *const *arguments, size_t count, struct text *error);

/* A property's value, or NULL. */
const char *options_property(const char *name);
