#!/bin/sh
# Has Gradle compile a test and run it. The client, the daemon and the test's worker are a recording each.
set -eu
gradle --offline --no-daemon --gradle-user-home "$PWD/home" test >&2
# The daemon outlives its client by a moment.
while pgrep -f 'GradleDaemo[n]' >/dev/null; do sleep 1; done
grep -o 'name="SumTest" tests="[0-9]*" skipped="[0-9]*" failures="[0-9]*"' build/test-results/test/TEST-SumTest.xml
