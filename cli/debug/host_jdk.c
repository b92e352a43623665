/* A recording needs no JDK, so doing without one is no failure. */
#include "cli/debug/host_jdk.h"

#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "debugger/eval/jdk_world.h"

#include <signal.h>
#include <stdlib.h>

struct world *host_jdk_world(const struct recording *recording)
{
    struct jdk recorded = jdk_of_launch(recording->launch->arguments, recording->launch->n_arguments);
    char *home = jdk_search_like(recorded);
    struct problem problem;
    problem_set(&problem,
                "no JDK %ld was found, so calls in expressions can use only the classes that the run has loaded; set "
                "JAVA_HOME to one",
                strtol(recorded.version, NULL, 10));
    struct world *world = home ? jdk_world_create(home, &problem) : NULL;
    if (!world)
        say("%s", problem.text);
    /* The live world has taken it, but a replay is to end with the reader of its output. */
    signal(SIGPIPE, SIG_DFL);
    free(home);
    return world;
}
