/* The classes that run tests in a hunt. The build compiles them from analysis/hunt/runner. */
#pragma once

#include "base/test_frameworks.h"
#include "replay/worlds/simulated/simulated.h"

/* The path is only a name: the simulated world has the classes. */
#define JUNIT_RUNNER_OPTION "-Xbootclasspath/a:/reprise/junit"

/* What it exits with, having said why, if there is no test to run. */
enum { JUNIT_REFUSED = 125 };

extern const struct simulated_class junit_runner_classes[];
