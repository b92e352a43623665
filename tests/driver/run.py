"""Runs the lint and the tests.

Each has a name, such as lint/tidy/vm/gc/heap.c, unit/pool.reuses_a_freed_block, programs/lang/Shifts or
e2e/test_launcher.Jars.test_missing_jar. A FILTER selects those whose name contains it:

    tests/run programs/ e2e/test_launcher
"""

import argparse
import sys

import end_to_end
import lint
import programs
import unit
from checks import PROCESSORS, run_checks, selector

PARTS = {"e2e": end_to_end.checks, "lint": lint.checks, "programs": programs.checks, "unit": unit.checks}


def main() -> int:
    parser = argparse.ArgumentParser("tests/run", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("filters", metavar="FILTER", nargs="*")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument("--jobs", type=int, default=PROCESSORS, help="how many run at once")
    parser.add_argument("--times", action="store_true", help="print how long each took")
    arguments = parser.parse_args()

    # Where every filter names its part, the other parts need not be prepared.
    named = {each.split("/")[0] for each in arguments.filters}
    parts = named if named and named <= PARTS.keys() else PARTS
    checks = [check for part in PARTS if part in parts for check in PARTS[part](selector(arguments.filters))]
    if arguments.list:
        print(*(check.name for check in checks), sep="\n")
        return 0
    return run_checks(checks, arguments.jobs, detail_lines=60, times=arguments.times)


if __name__ == "__main__":
    sys.exit(main())
