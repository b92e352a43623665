"""The environments that make a run use one tier of execution, or switch between them often."""

from collections.abc import Mapping

INTERPRETED = {"REPRISE_COMPILE_AFTER": "0"}
OPTIMISED = {"REPRISE_COMPILE_AFTER": "2", "REPRISE_COMPILER": "optimise-after=40"}
COMPILED: Mapping[str, Mapping[str, str]] = {
    "baseline": {"REPRISE_COMPILE_AFTER": "2", "REPRISE_COMPILER": "optimise-after=0"},
    "optimised": OPTIMISED,
    "later": {"REPRISE_COMPILE_AFTER": "20", "REPRISE_COMPILER": "optimise-after=700"},
    "without vectors": {**OPTIMISED, "REPRISE_COMPILER": "optimise-after=200,no-vectors"},
    "forced exits": {**OPTIMISED, "REPRISE_COMPILER": "optimise-after=100,exit-every=60"},
}
ALL: Mapping[str, Mapping[str, str]] = {"interpreter": INTERPRETED, **COMPILED}
