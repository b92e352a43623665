/* The arguments of `java`, parsed.
 *
 * Parsing is pure, since a replay does it again. Whatever needs the host has been done before, by cli/: @argfiles,
 * JAVA_TOOL_OPTIONS, CLASSPATH and wildcards are expanded, and -Djava.home, -Xmx and -XX:ActiveProcessorCount are
 * always there. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/arena/text.h"

#include <stdbool.h>

/* Prefixes that cli/ gives to options for the VM that did not come from the command line. */
#define OPTION_IMPLIED "--implied="     /* by the host or by reprise; not among vm_arguments */
#define OPTION_INHERITED "--inherited=" /* from JAVA_TOOL_OPTIONS or its kin */
/* Has the version of the JDK, such as 21.0.10. Only its first number matters to the machine. */
#define OPTION_JDK OPTION_IMPLIED "--jdk="
/* Says that the main class's word is the name of a source file that exists. */
#define OPTION_SOURCE_FILE "--source-file"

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

/* What the launcher is asked to do besides calling main, or instead of it. */
enum launch_request {
    REQUEST_SHOW_VERSION = 0x1,
    REQUEST_VERSION = 0x2,
    REQUEST_FULL_VERSION = 0x4,
    REQUEST_HELP = 0x8,
    REQUEST_EXTRA_HELP = 0x10,
    REQUEST_LIST_MODULES = 0x20,
    REQUEST_RESOLVED_MODULES = 0x40,
    REQUEST_VALIDATE_MODULES = 0x80,
    REQUEST_DRY_RUN = 0x100,
    REQUEST_STANDARD_OUTPUT = 0x200, /* for the version and the help */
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
    bool verify;          /* classes of loaders other than the boot loader */
    bool preview;         /* --enable-preview */
    bool never_finalizes; /* --finalization=disabled */
    bool verbose_class;
    bool management_agent; /* for a property under com.sun.management */
    uint64_t stack_bytes;
    uint32_t processors;
    VECTOR(const char *) agents;   /* -javaagent, as JAR or JAR=OPTIONS */
    VECTOR(struct property) flags; /* the -XX flags that were given and have an effect; + and - are true and false */
    VECTOR(const char *) ignored;  /* HotSpot's options that mean nothing here */
    unsigned requests;             /* enum launch_request */
    const char *prelink;           /* see prelink.h; or NULL */
    const char *settings;          /* the -XshowSettings option, or NULL */
    const char *described_module;  /* or NULL */
};

extern struct options options;

/* Fills `options`, copying what it keeps, and offers the heap its flags. False with a message in `error`. */
bool options_parse(const char *const *arguments, size_t count, struct text *error);

/* A property's value, or NULL. */
const char *options_property(const char *name);

/* The value that was given last to -XX:`name`, or NULL. */
const char *options_flag(const char *name);
/* The same for a flag that is set with + or -. */
bool options_flag_is_on(const char *name, bool by_default);
