/* The entry point: finds the command, and prints help. */
#include "cli/command.h"
#include "cli/crash.h"
#include "cli/output.h"
#include "store/problem.h"
#include "vm/machine.h"
#include "vm/memory/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_ADDRESS(name) &name##_command,
static const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS) NULL};

static void print_overview(FILE *stream)
{
    fputs("reprise is a Java virtual machine whose runs can be repeated exactly.\n\n"
          "usage: reprise COMMAND [OPTIONS] ...\n\n",
          stream);
    for (const struct command *const *each = commands; *each; each++)
        fprintf(stream, "  %-8s %-10s %s\n", (*each)->name, (*each)->operands, (*each)->summary);
    fputs("\nJAVA_ARGS is what java takes. REC is a recording's name, a prefix of its id, or \"last\".\n"
          "`reprise COMMAND --help` shows a command's options.\n\n"
          "example:\n"
          "  reprise record --name first -cp classes Main\n"
          "  reprise replay first\n",
          stream);
}

static void print_help(const struct command *command)
{
    printf("usage: reprise %s [OPTIONS]%s%s\n\n%s.\n\noptions:\n", command->name, *command->operands ? " " : "",
           command->operands, command->summary);
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_info *info = &flag_info[flag];
        int width = 21 - (int)strlen(info->spelling);
        if (command->flags >> flag & 1)
            printf("  %s %-*s %s\n", info->spelling, width, info->value ? info->value : "", info->help);
    }
    if (command->style == OPERANDS_WITH_GC_FLAGS)
        printf("  %-22s %s\n", "-Xmx64m, -XX:...", "HotSpot's GC flags, which override the recorded ones");
    printf("\nexample:\n  %s\n", command->example);
}

static const struct command *find_command(const char *name)
{
    struct nearest nearest = {.word = name};
    for (const struct command *const *each = commands; *each; each++) {
        if (strcmp((*each)->name, name) == 0)
            return *each;
        nearest_offer(&nearest, (*each)->name);
    }
    if (nearest.best)
        fail("there is no command \"%s\"; did you mean \"%s\"?", name, nearest.best);
    fail("there is no command \"%s\"; `reprise --help` lists them", name);
}

/* If a standard descriptor were left closed, the store would get its number, and then the program's output. */
static void occupy_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            fail("cannot open /dev/null: %s", strerror(errno));
}

/* Moves the command's name to the front, since --store may come before it. */
static void put_command_first(char **words, size_t count)
{
    size_t at = strcmp(words[0], "--store") == 0 ? 2 : strncmp(words[0], "--store=", 8) == 0 ? 1 : 0;
    if (at >= count)
        fail("a command must follow --store DIR; `reprise --help` lists them");
    char *name = words[at];
    memmove(words + 1, words, at * sizeof *words);
    words[0] = name;
}

static int dispatch(char **words, size_t count)
{
    if (count == 0) {
        print_overview(stderr);
        return EXIT_REPRISE_FAILED;
    }
    put_command_first(words, count);
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        if (count > 1)
            print_help(find_command(words[1]));
        else
            print_overview(stdout);
        return 0;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("reprise, machine revision %d\n", MACHINE_REVISION);
        return 0;
    }
    static struct invocation invocation;
    invocation.command = find_command(words[0]);
    flags_parse(&invocation, words + 1, count - 1);
    if (!invocation.wants_help)
        return invocation.command->run(&invocation);
    print_help(invocation.command);
    return 0;
}

static void tune_compiler(void)
{
    const char *setting = getenv("REPRISE_COMPILE_AFTER");
    if (!setting || !*setting)
        return;
    char *end;
    unsigned long runs = strtoul(setting, &end, 10);
    if (*end || runs > INT32_MAX)
        fail("REPRISE_COMPILE_AFTER must be a number of runs, or 0 for never, not \"%s\"", setting);
    machine_compile_after((uint32_t)runs);
}

int main(int argc, char **argv)
{
    const char *unmapped = arena_reserve_all();
    if (unmapped)
        fail("cannot reserve the address range of the %s arena; is `ulimit -v` set, or vm.overcommit_memory 2?",
             unmapped);
    occupy_standard_descriptors();
    crash_install_handler();
    tune_compiler();
    return output_finish(dispatch(argv + 1, argc > 0 ? argc - 1 : 0));
}
