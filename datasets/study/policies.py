"""Tunes a heap-sizing policy on half of the applications, and compares it with others on the rest."""

import csv
import ctypes
import io
import itertools
import math
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench import APPLICATIONS, BUILD, HERE, ROOT, Row, gc_seconds, reprise, report, write_table

TUNING, TESTING = APPLICATIONS[::2], APPLICATIONS[1::2]
FIRST_HEAP_BYTES = 16 << 20
REPLAYED_PRICES = [3e-8, 1e-8, 3e-9, 1e-9]
SIMULATED_PRICES = [3e-8 / 1.36 ** step for step in range(12)]
COLOURS = {"limit": "#000000", "hotspot": "#999999", "membalancer": "#0072b2", "yield": "#d55e00"}
Curve = list[tuple[float, float]]  # the average in use, and the GC time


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


def lifetimes(name: str) -> list[list[int]]:
    kept = BUILD / f"{name}.csv"
    if not kept.exists():
        kept.write_text(reprise("limit", name, "--csv"))
    return [[int(each) for each in row] for row in list(csv.reader(io.StringIO(kept.read_text())))[1:]]


def simulate(library: Path, points: Sequence[Sequence[int]]) -> tuple[float, float]:
    """What markcompact would do under the policy, from the exact lifetimes and without a replay."""
    policy = Policy.in_dll(ctypes.CDLL(str(library)), "reprise_policy")
    state = ctypes.create_string_buffer(policy.state_bytes)
    capacity, freed, area, nanos, last = FIRST_HEAP_BYTES, 0, 0.0, 0, points[0]
    for before, point in itertools.pairwise(points):
        tick, allocated, live, cost = point
        area += ((before[1] + allocated) / 2 - freed) * (tick - before[0])
        if allocated - freed >= capacity:
            sizing = (ctypes.c_uint64 * 7)(live, capacity, FIRST_HEAP_BYTES, 1 << 32, allocated - last[1],
                                           tick - last[0], cost)
            capacity, freed, nanos, last = policy.capacity(state, sizing), allocated - live, nanos + cost, point
    return area / points[-1][0], nanos / 1e9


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


def simulated_ratios(names: Sequence[str], settings: dict[str, float]) -> list[float]:
    return [ratio([simulate(build("yield", price, **settings), points) for price in SIMULATED_PRICES],
                  [simulate(build("membalancer", price), points) for price in SIMULATED_PRICES])
            for points in map(lifetimes, names)]


def tune() -> dict[str, float]:
    tried = [{"LEAST_YIELD": least, "YIELD_MEMORY": memory} for least in (0.03, 0.1, 0.3) for memory in (0.0, 0.5)]
    scores = [statistics.geometric_mean(simulated_ratios(TUNING, settings)) for settings in tried]
    write_table("tuning.csv", [{**settings, "against_membalancer": score} for settings, score in zip(tried, scores)])
    return tried[scores.index(min(scores))]


def replay(settings: dict[str, float]) -> list[Row]:
    sweep = ["sweep", *TESTING, "--gc", "markcompact", "--heap", "2g", "--set", f"Xms={FIRST_HEAP_BYTES}", "--rounds",
             "0"]
    lent = [*(build("membalancer", price) for price in REPLAYED_PRICES),
            *(build("yield", price, **settings) for price in REPLAYED_PRICES)]
    rows = (report(*sweep, "--name", "ratios", "--set", "MinHeapFreeRatio=25,45,65") +
            report(*sweep, "--name", "policies", "--policy", ",".join(each.name for each in lent)))
    return [{**row, "rule": (row["policy"] or "hotspot").partition("-")[0]} for row in rows]


def curves_of(rows: Sequence[Row], measured: bool, average: str = "average_used_bytes") -> dict[str, Curve]:
    curves = {"limit": [(used, nanos / 1e9) for used, nanos, _, _ in rows[0]["limit"] if nanos]}
    for row in rows:
        seconds = gc_seconds(row) if measured else row["modelled_gc_cost"] / 1e9
        curves.setdefault(row["rule"], []).append((row[average], seconds))
    return curves


def panel(name: str, curves: dict[str, Curve], left: int) -> str:
    """Both axes are logarithmic, and reach a little beyond the replays."""
    points = [point for rule, curve in curves.items() if rule != "limit" for point in curve]
    least, most = min(points)[0] / 1.15, max(points)[0] * 1.15
    low, high = min(seconds for _, seconds in points) / 4, max(seconds for _, seconds in points) * 1.3

    def place(used: float, seconds: float) -> tuple[float, float]:
        return 170 * math.log(used / least, most / least), 170 - 170 * math.log(seconds / low, high / low)

    lines = "".join(f'<polyline fill="none" stroke-width="2" stroke="{COLOURS[rule]}" points="'
                    + " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in sorted(curve)) + '"/>'
                    for rule, curve in curves.items())
    labels = [f'<text x="{place(each * 1e6, low)[0]:.0f}" y="184" text-anchor="middle">{each}</text>'
              for each in (50, 75, 100, 150, 200, 300) if least < each * 1e6 < most]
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


def compare() -> None:
    settings = tune()
    rows = replay(settings)
    write_table("policies.csv", rows, [
        "recording", "rule", "policy", "flags", "average_used_bytes", "average_heap_bytes", "collections",
        "marked_bytes", "modelled_gc_cost", "gc_cpu_seconds", "limit_ratio"])
    summary: list[Row] = []
    plotted = {}
    for name, simulated in zip(TESTING, simulated_ratios(TESTING, settings)):
        own = [row for row in rows if row["recording"] == name]
        measured, modelled = curves_of(own, True), curves_of(own, False)
        by_capacity = curves_of(own, False, "average_heap_bytes")
        plotted[name] = modelled
        summary.append({"recording": name, "measured": ratio(measured["yield"], measured["membalancer"]),
                        "modelled": ratio(modelled["yield"], modelled["membalancer"]), "simulated": simulated,
                        "by_capacity": ratio(by_capacity["yield"], by_capacity["membalancer"]),
                        "against_hotspot": ratio(measured["yield"], measured["hotspot"]),
                        **{f"{rule}_to_limit": ratio(modelled[rule], modelled["limit"]) for rule in list(COLOURS)[1:]}})
    means = {key: statistics.geometric_mean(float(each[key]) for each in summary) for key in list(summary[0])[1:]}
    write_table("comparison.csv", [*summary, {"recording": "geometric mean", **means}])
    plot(plotted)
