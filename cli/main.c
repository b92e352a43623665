/* The entry point: finds the command, and runs it. */
#include "base/problem.h"
#include "cli/command.h"
#include "cli/compiler_setup.h"
#include "cli/crash.h"
#include "cli/help.h"
#include "cli/output.h"
#include "vm/arena/arena.h"
#include "vm/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *find_command(const char *name)
{
    if (command_named(name))
        return command_named(name);
    struct spelling_match nearest = {.word = name};
    for (const struct command *const *each = commands; *each; each++)
        spelling_offer(&nearest, (*each)->name);
    spelling_offer(&nearest, "--help");
    spelling_offer(&nearest, "--version");
    spelling_offer(&nearest, flag_info[FLAG_store].spelling);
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

static int dispatch(char **words, size_t count, const char *unmapped)
{
    if (count == 0) {
        help_print_overview(stderr);
        return EXIT_REPRISE_FAILED;
    }
    put_command_first(words, count);
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        if (count > 1)
            help_print_command(find_command(words[1]));
        else
            help_print_overview(stdout);
        return 0;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("reprise " REPRISE_VERSION ", machine revision %d\n", MACHINE_REVISION);
        return 0;
    }
    static struct invocation invocation;
    invocation.command = find_command(words[0]);
    flags_parse(&invocation, words + 1, count - 1);
    bool takes_checkpoints = invocation.flags[FLAG_cut_from] || invocation.flags[FLAG_with_checkpoints];
    if (unmapped && (!invocation.command->needs_no_machine || takes_checkpoints))
        fail("cannot reserve the address range of the %s arena; is `ulimit -v` set, or vm.overcommit_memory 2?",
             unmapped);
    if (!invocation.wants_help)
        return invocation.command->run(&invocation);
    help_print_command(invocation.command);
    return 0;
}

int main(int argc, char **argv)
{
    const char *unmapped = arena_reserve_all();
    occupy_standard_descriptors();
    crash_install_handler();
    compiler_setup_from_environment();
    return output_finish(dispatch(argv + 1, argc > 0 ? argc - 1 : 0, unmapped));
}
