"""The unittest cases of tests/e2e. One check a test, but the tests of a class that has setUpClass stay together."""

import io
import unittest
from collections.abc import Iterator

import harness
from checks import Check, Selector, Verdict


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for each in suite:
        if isinstance(each, unittest.TestSuite):
            yield from flatten(each)
        else:
            yield each


def name_of(test: unittest.TestCase) -> str:
    """A file that cannot be imported is one test that fails, under the file's name."""
    return f"e2e/{test.id().removeprefix('unittest.loader._FailedTest.')}"


def run_tests(tests: list[unittest.TestCase]) -> list[Verdict]:
    result = unittest.TextTestRunner(io.StringIO()).run(unittest.TestSuite(tests))
    verdicts = [Verdict(name_of(test), "failed", detail) for test, detail in result.failures + result.errors]
    verdicts += [Verdict(name_of(test), "skipped", reason) for test, reason in result.skipped]
    # A subtest is named by its test and its parameters.
    spoken_of = {verdict.name.split()[0] for verdict in verdicts}
    passed = [name_of(test) for test in tests[:result.testsRun] if name_of(test) not in spoken_of]
    return verdicts + [Verdict(name, "passed") for name in passed]


def group_check(name: str, tests: list[unittest.TestCase]) -> Check:
    return Check(name, lambda: run_tests(tests), getattr(tests[0], "slow", False))


def checks(selected: Selector) -> list[Check]:
    groups: dict[str, list[unittest.TestCase]] = {}
    for test in flatten(unittest.defaultTestLoader.discover(str(harness.ROOT / "tests/e2e"))):
        name = name_of(test)
        if selected(name):
            shares_set_up = any("setUpClass" in vars(each) for each in type(test).__mro__[:-2])
            groups.setdefault(name.rpartition(".")[0] if shares_set_up else name, []).append(test)
    return [group_check(name, tests) for name, tests in groups.items()]
