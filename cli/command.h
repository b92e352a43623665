/* What a command is. Each has a file in cli/commands, and a row in COMMANDS. */
#pragma once

#include "cli/flags.h"

/* In the order of `reprise --help`. */
/* clang-format off */
#define COMMANDS(X) \
    X(run) \
    X(record) \
    X(replay) \
    X(verify) \
    X(list) \
    X(show) \
    X(events) \
    X(hunt) \
    X(races) \
    X(stack) \
    X(debug) \
    X(diff) \
    X(activity) \
    X(oom) \
    X(heap) \
    X(profile) \
    X(stat) \
    X(regions) \
    X(measure) \
    X(limit) \
    X(sweep) \
    X(results) \
    X(work) \
    X(serve) \
    X(push) \
    X(pull) \
    X(keygen) \
    X(timeline) \
    X(classes) \
    X(web) \
    X(report) \
    X(export) \
    X(import) \
    X(remove) \
    X(check) \
    X(compact) \
    X(jdk) \
    X(manual) \
    X(complete)
/* clang-format on */

/* What the operands of a command are. */
enum operand_style {
    OPERANDS_PLAIN,
    OPERANDS_WITH_GC_FLAGS, /* HotSpot's GC flags may stand among them */
    OPERANDS_JAVA_ARGS,     /* java's, among whose options the command's flags may stand */
};

struct command {
    const char *name;
    const char *operands; /* as the synopsis shows them: a word each, the last in [] if optional, "..." for more */
    const char *summary, *example;
    enum operand_style style;
    bool needs_no_machine; /* so that it works under `ulimit -v`, which leaves no room for the arenas */
    flag_set flags;        /* FLAG(a) | FLAG(b) */
    int (*run)(const struct invocation *invocation); /* returns the exit status */
};

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND

/* All of them, and then NULL. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_named(const char *name);
