/* A recording needs no JDK, so doing without one is no failure. */
#include "cli/debug/host_jdk.h"

#include "cli/java/java_host.h"
#include "cli/output.h"
#include "debugger/eval/jdk_world.h"

#include <signal.h>
#include <stdlib.h>

struct world *host_jdk_world(void)
{
    unsigned version;
    char *home = java_host_find_jdk(&version);
    struct problem problem = {"calls in expressions can use only the classes that the run has loaded"};
    struct world *world = home ? jdk_world_create(home, &problem) : NULL;
    if (!world)
        say("%s", problem.text);
    /* The live world has taken it, but a replay is to end with the reader of its output. */
    signal(SIGPIPE, SIG_DFL);
    free(home);
    return world;
}
