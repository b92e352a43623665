/* reprise jdk: makes a JAVA_HOME for build tools, which links to the usual JDK in all but bin/java. */
#include "base/bytes.h"
#include "base/problem.h"
#include "cli/command.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As with any java, the JDK is the one around it. That makes the script java.home's, so forked JVMs are recorded too.
 * A build tool starts many JVMs with the same options, so a taken name must not stop one. */
static const char script[] =
    "#!/bin/sh\n"
    "# Takes the arguments of java, and records. REPRISE_OPTIONS carries reprise's own options.\n"
    "set -euf\n"
    "JAVA_HOME=$(dirname \"$(dirname \"$(readlink -f \"$0\")\")\")\n"
    "export JAVA_HOME\n"
    "exec \"$JAVA_HOME/bin/reprise\" record --or-similar ${REPRISE_OPTIONS:-} -- \"$@\"\n";

static int make_folder(int parent, const char *path)
{
    return mkdirat(parent, path, ACCESSPERMS) == 0 ? openat(parent, path, O_DIRECTORY | O_CLOEXEC) : -1;
}

/* Leaves out the names that the folder has already. */
static bool link_entries(const char *home, const char *part, int folder)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", home, part);
    DIR *entries = opendir(path);
    if (!entries)
        return errno == ENOENT;
    bool linked = true;
    for (struct dirent *entry; linked && (entry = readdir(entries));) {
        snprintf(path + length, sizeof path - (size_t)length, "%s", entry->d_name);
        linked = symlinkat(path, folder, entry->d_name) == 0 || errno == EEXIST;
    }
    closedir(entries);
    return linked;
}

/* A folder beside the program finds it by a relative path, so that the two can be moved together. */
static bool link_program(const char *folder, int bin)
{
    char program[PATH_MAX], home[PATH_MAX], relative[NAME_MAX + sizeof "../../"];
    if (!realpath("/proc/self/exe", program) || !realpath(folder, home))
        return false;
    const char *name = basename(program);
    snprintf(relative, sizeof relative, "../../%s", name);
    bool is_beside = basename(home) - home == name - program && memcmp(home, program, (size_t)(name - program)) == 0;
    return symlinkat(is_beside ? relative : program, bin, "reprise") == 0;
}

static bool write_script(int bin)
{
    int file = openat(bin, "java", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, ACCESSPERMS);
    return file >= 0 && descriptor_write_all(file, script, strlen(script)) && close(file) == 0;
}

static int make_jdk(const struct invocation *invocation)
{
    char version[JDK_VERSION_CHARS], *home = jdk_search_usual(version);
    if (!home)
        return EXIT_REPRISE_FAILED;
    const char *path = invocation->operands[0];
    int folder = make_folder(AT_FDCWD, path);
    int bin = folder < 0 ? -1 : make_folder(folder, "bin");
    if (bin < 0 || !write_script(bin) || !link_program(path, bin) || !link_entries(home, "", folder) ||
        !link_entries(home, "bin/", bin))
        fail("cannot make %s: %s", path, strerror(errno));
    free(home);
    return 0;
}

const struct command jdk_command = {
    .name = "jdk",
    .operands = "FOLDER",
    .summary = "Make a JAVA_HOME whose java records, for build tools",
    .example = "reprise jdk recording-jdk",
    .needs_no_machine = true,
    .run = make_jdk,
};
