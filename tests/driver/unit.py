"""The CUnit tests, one check each."""

import harness
from checks import PROCESSORS, Check, Selector, command_check, describe, simple_check

# They are built as the program under test is.
VARIANT = next((each for each in ("asan", "debug") if harness.REPRISE.parent == harness.BUILD / each), "release")
PROGRAM = harness.BUILD / VARIANT / "unit-tests"


def checks(selected: Selector) -> list[Check]:
    built = harness.build("-j", str(PROCESSORS), f"variant={VARIANT}", "unit")
    if built.returncode:
        return [simple_check("unit/build", lambda: describe(built))]
    names = harness.run([PROGRAM, "--list"]).stdout.split()
    return [command_check(f"unit/{name}", [PROGRAM, "--exactly", name]) for name in names if selected(f"unit/{name}")]
