"""Tunes a heap-sizing policy on half of the applications, and compares it with others on the rest."""

import csv
import ctypes
import io
import itertools
import math
import re
import statistics
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from bench import APPLICATIONS, BUILD, HERE, ROOT, Row, gc_seconds, reprise, report, write_table

TUNING = ["clojure", "jackson", "jython", "netty", "tomcat"]
TESTING = [name for name in APPLICATIONS if name not in TUNING]
FIRST_HEAP_BYTES = 16 << 20
# A policy reads the program's time at the usual price of a tick.
NANOS_A_TICK = int(re.findall(r"\.ticks = (\d+),", (ROOT / "vm/gc/prices.c").read_text())[0]) / 1000
PRICES = [3e-8 / NANOS_A_TICK / 1.36 ** step for step in range(12)]
REPLAYED_PRICE = PRICES[4]
COLOURS = {"limit": "#000000", "hotspot": "#999999", "membalancer": "#0072b2", "yield": "#d55e00"}
Curve = list[tuple[float, float]]  # the average in use, and the GC time
Points = list[list[int]]  # as `reprise limit --csv` prints them
Rule = Callable[[Sequence[int]], int]  # from the members of a struct reprise_sizing to a capacity


class Policy(ctypes.Structure):
    """The start of struct reprise_policy."""
    _fields_ = [("version", ctypes.c_uint32), ("state_bytes", ctypes.c_size_t),
                ("capacity", ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_void_p, ctypes.c_void_p))]


def build(name: str, price: float, **settings: float) -> Path:
    built = BUILD / f"{name}-{'-'.join(f'{each:.3g}' for each in [price, *settings.values()])}.so"
    source = ROOT / f"datasets/policies/{name}.c"
    if not built.exists() or built.stat().st_mtime < source.stat().st_mtime:
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", "-I", ROOT / "vm/include", f"-DPRICE_OF_A_BYTE={price}",
                        *(f"-D{key}={value}" for key, value in settings.items()), "-o", built, source, "-lm"],
                       check=True)
    return built


def lifetimes(name: str) -> Points:
    kept = BUILD / f"{name}.csv"
    if not kept.exists():
        kept.write_text(reprise("limit", name, "--csv"))
    return [[int(each) for each in row] for row in list(csv.reader(io.StringIO(kept.read_text())))[1:]]


def lent_rule(library: Path) -> Rule:
    policy = Policy.in_dll(ctypes.CDLL(str(library)), "reprise_policy")
    state = ctypes.create_string_buffer(policy.state_bytes)
    return lambda sizing: int(policy.capacity(state, (ctypes.c_uint64 * len(sizing))(*sizing)))


def hotspot_rule(least_free: float) -> Rule:
    """As vm/gc/policy.c has it, with MaxHeapFreeRatio at its default unless that is too low."""
    shrinking = 0.0

    def capacity(sizing: Sequence[int]) -> int:
        nonlocal shrinking
        least, most = (max(sizing[0] / (1 - free), FIRST_HEAP_BYTES) for free in (least_free, max(least_free, 0.7)))
        share, shrinking = shrinking, min(4 * shrinking, 1) or 0.1 if sizing[1] > most else 0
        return int(max(least, sizing[1] - share * max(sizing[1] - most, 0)))
    return capacity


def simulate(rule: Rule, points: Points) -> Row:
    """What markcompact would do under the rule, from the exact lifetimes and without a replay."""
    capacity, freed, used_area, capacity_area, nanos, last = FIRST_HEAP_BYTES, 0, 0.0, 0, 0, points[0]
    for before, point in itertools.pairwise(points):
        tick, allocated, live, cost = point
        used_area += ((before[1] + allocated) / 2 - freed) * (tick - before[0])
        capacity_area += capacity * (tick - before[0])
        if allocated - freed >= capacity:
            program_nanos = round((tick - last[0]) * NANOS_A_TICK)
            capacity = rule([live, capacity, FIRST_HEAP_BYTES, 1 << 31, allocated - last[1], program_nanos, cost])
            freed, nanos, last = allocated - live, nanos + cost, point
    return {"used": used_area / points[-1][0], "capacity": capacity_area / points[-1][0], "seconds": nanos / 1e9}


def curves_of(name: str, settings: dict[str, float], average: str = "used") -> dict[str, Curve]:
    points = lifetimes(name)
    rules = {"hotspot": [hotspot_rule(percent / 100) for percent in range(15, 80, 5)],
             "membalancer": [lent_rule(build("membalancer", price)) for price in PRICES],
             "yield": [lent_rule(build("yield", price, **settings)) for price in PRICES]}
    return {key: [(run[average], run["seconds"]) for run in (simulate(rule, points) for rule in each)]
            for key, each in rules.items()}


def time_at(curve: Curve, used: float) -> float | None:
    """On a straight line between its neighbours in a log-log plot."""
    for (left, high), (right, low) in itertools.pairwise(sorted(curve)):
        if left <= used <= right and left < right and low > 0 < high:
            return float(high * (low / high) ** (math.log(used / left) / math.log(right / left)))
    return None


def ratio(curve: Curve, other: Curve) -> float:
    """Of their GC times at the same average: the geometric mean over all averages that both reach."""
    least, most = max(min(curve)[0], min(other)[0]), min(max(curve)[0], max(other)[0])
    pairs = [(time_at(curve, used), time_at(other, used))
             for used in (least * (most / least) ** ((step + 0.5) / 40) for step in range(40))]
    ratios = [own / theirs for own, theirs in pairs if own and theirs]
    return statistics.geometric_mean(ratios) if ratios else math.nan


def tune() -> dict[str, float]:
    tried = [{"LEAST_YIELD": least, "YIELD_MEMORY": memory} for least in (0.03, 0.1, 0.3) for memory in (0.0, 0.5)]
    scores = [statistics.geometric_mean(ratio(curves["yield"], curves["membalancer"])
                                        for curves in (curves_of(name, settings) for name in TUNING))
              for settings in tried]
    write_table("tuning.csv", [{**settings, "against_membalancer": score} for settings, score in zip(tried, scores)])
    return tried[scores.index(min(scores))]


def check_by_replays(settings: dict[str, float]) -> None:
    table = []
    for name in TESTING:
        for library in build("membalancer", REPLAYED_PRICE), build("yield", REPLAYED_PRICE, **settings):
            replay = report("measure", name, "--gc", "markcompact", f"-Xms{FIRST_HEAP_BYTES}", "-Xmx2g", "--policy",
                            library)
            simulated = simulate(lent_rule(library), lifetimes(name))
            table.append({"recording": name, "policy": library.name.partition("-")[0],
                          "simulated_used_bytes": round(simulated["used"]), "used_bytes": replay["average_used_bytes"],
                          "simulated_seconds": simulated["seconds"],
                          "modelled_seconds": replay["modelled_gc_cost"] / 1e9,
                          "measured_seconds": gc_seconds(replay)})
            write_table("replays.csv", table)


def panel(name: str, curves: dict[str, Curve], left: int) -> str:
    """Both axes are logarithmic, and reach a little beyond the rules."""
    points = [point for rule, curve in curves.items() if rule != "limit" for point in curve if point[1]]
    least, most = min(points)[0] / 1.15, max(points)[0] * 1.15
    low, high = min(seconds for _, seconds in points) / 4, max(seconds for _, seconds in points) * 1.3

    def place(used: float, seconds: float) -> tuple[float, float]:
        return 170 * math.log(used / least, most / least), 170 - 170 * math.log(seconds / low, high / low)

    lines = "".join(f'<polyline fill="none" stroke-width="2" stroke="{COLOURS[rule]}" points="'
                    + " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in sorted(curve) if point[1]) + '"/>'
                    for rule, curve in curves.items())
    labels = [f'<text x="{place(each * 1e6, low)[0]:.0f}" y="184" text-anchor="middle">{each}</text>'
              for each in (50, 75, 100, 150, 200, 300, 500, 750) if least < each * 1e6 < most]
    labels += [f'<text x="-4" y="{place(least, each)[1] + 4:.0f}" text-anchor="end">{each}</text>'
               for each in (0.01, 0.03, 0.1, 0.3, 1, 3, 10) if low < each < high]
    return (f'<g transform="translate({left},45)"><text y="-6">{name}</text><svg width="170" height="170">{lines}</svg>'
            f'<rect width="170" height="170" fill="none" stroke="#bbbbbb"/>{"".join(labels)}</g>\n')


def plot(curves: dict[str, dict[str, Curve]]) -> None:
    legend = "".join(f'<tspan dx="16" fill="{colour}">{rule}</tspan>' for rule, colour in COLOURS.items())
    (HERE / "policies.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{215 * len(curves) + 10}" height="240" '
        f'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="40" y="16">Modelled GC seconds against the average megabytes in use{legend}</text>\n'
        + "".join(panel(name, each, 40 + 215 * i) for i, (name, each) in enumerate(curves.items())) + "</svg>\n")


def compare(limits: dict[str, Curve]) -> None:
    settings = tune()
    summary: list[Row] = []
    plotted = {name: {"limit": limits[name], **curves_of(name, settings)} for name in TESTING}
    for name, curves in plotted.items():
        by_capacity = curves_of(name, settings, "capacity")
        summary.append({"recording": name, "against_membalancer": ratio(curves["yield"], curves["membalancer"]),
                        "against_hotspot": ratio(curves["yield"], curves["hotspot"]),
                        "by_capacity": ratio(by_capacity["yield"], by_capacity["membalancer"]),
                        **{f"{rule}_to_limit": ratio(curves[rule], curves["limit"]) for rule in list(COLOURS)[1:]}})
    means = {key: statistics.geometric_mean(float(each[key]) for each in summary) for key in list(summary[0])[1:]}
    write_table("policies.csv", [*summary, {"recording": "geometric mean", **means}])
    plot(plotted)
    check_by_replays(settings)
