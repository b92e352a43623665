"""The study of README.md. Each part writes its tables beside this file."""

import argparse
import functools
import json
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence

import policies
from bench import APPLICATIONS, BUILD, HERE, JDK, Row, gc_seconds, program, record, report, write_table

SWITCHES = {"serial": "Serial", "parallel": "Parallel", "g1": "G1", "shenandoah": "Shenandoah"}
# Every configuration has the first turns on HotSpot. The advice, and those near the best, have all.
FIRST_TURNS, TURNS, NEAR = 2, 7, 1.15


def fit() -> None:
    """Prints the prices for vm/gc/prices.c."""
    lines = (HERE / "prices.sweep").read_text().splitlines()
    record(name for line in lines if line.startswith("recordings") for name in line.replace(",", " ").split()[2:])
    for name, nanos in report("sweep", HERE / "prices.sweep", "--jobs", "1", "--fit", "prices")["prices"].items():
        print(f"    .{name} = {round(nanos * 1000)},")


@functools.cache
def swept() -> list[Row]:
    record(APPLICATIONS)
    return list(report("sweep", HERE / "collectors.sweep", "--jobs", "1", "--plots", "plots"))


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float:
    return statistics.correlation(*([sorted(values).index(each) for each in values] for values in (first, second)))


def errors_of_usual_prices(rows: Sequence[Row], times: Sequence[Row], suffix: str) -> Row:
    return {f"usual_rank_correlation{suffix}": rank_correlation([row["modelled_cost"] for row in rows],
                                                                [each["cpu_seconds"] for each in times]),
            f"usual_gc_error{suffix}": statistics.median(abs(row["modelled_gc_cost"] / 1e9 / gc_seconds(each) - 1)
                                                         for row, each in zip(rows, times) if gc_seconds(each))}


def collectors() -> None:
    table = [{**row, "fastest_cpu_seconds": row.get("fastest", {}).get("cpu_seconds")} for row in swept()]
    write_table("collectors.csv", table, [
        "recording", "collector", "heap_factor", "heap_bytes", "peak_live_bytes", "allocated_bytes", "outcome",
        "collections", "modelled_cost", "modelled_gc_cost", "runs", "cpu_seconds", "fastest_cpu_seconds",
        "gc_cpu_seconds", "concurrent_cpu_seconds", "max_pause_cpu_seconds", "latency_seconds", "lower_bound_overhead",
        "limit_ratio", "unstored_share", "recommended"])
    shutil.copy(BUILD / "plots/limit.svg", HERE / "collectors.svg")
    shutil.copy(BUILD / "plots/overhead.svg", HERE / "overhead.svg")
    errors = []
    for refitted in report("results", "collectors", "--fit", HERE / "prices")["left_out"]:
        rows = [row for row in swept() if row["recording"] == refitted["recording"] and row["outcome"] == "same"]
        errors.append({**refitted, **errors_of_usual_prices(rows, [row["fastest"] for row in rows], ""),
                       **errors_of_usual_prices(rows, rows, "_by_means")})
    medians = {key: statistics.median(each[key] for each in errors) for key in list(errors[0])[1:]}
    write_table("model.csv", [*errors, {"recording": "median", **medians}])


def run_hotspot(name: str, flags: str) -> list[float]:
    """Its CPU time and its time on the clock; nothing if it fails."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run([JDK / "bin/java", *flags.split(), "-XX:+ExitOnOutOfMemoryError", *program(name)],
                          stdout=subprocess.DEVNULL, cwd=BUILD)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return [] if done.returncode else [cpu_seconds, time.monotonic() - start]


def is_near_best(flags: str, runs: dict[str, list[list[float]]]) -> bool:
    fastest = {key: min(each)[0] for key, each in runs.items() if all(each)}
    return flags in fastest and fastest[flags] <= NEAR * min(fastest.values())


def hotspot() -> None:
    """Runs each swept configuration that HotSpot has, by turns, and holds the advice against the best."""
    kept = BUILD / "hotspot.json"
    times: dict[str, list[list[float]]] = json.loads(kept.read_text()) if kept.exists() else {}
    table = []
    for name in APPLICATIONS:
        rows = [row for row in swept() if row["recording"] == name]
        [advised] = [row["recommendation"]["flags"] for row in rows if row["recommended"]]
        tried = {advised, *(f"-XX:+Use{SWITCHES[row['collector']]}GC -Xms{row['heap_bytes'] >> 20}m "
                            f"-Xmx{row['heap_bytes'] >> 20}m" for row in rows if row["collector"] in SWITCHES)}
        runs = {flags: times.setdefault(f"{name} {flags}", []) for flags in sorted(tried)}
        for turn, flags in ((turn, flags) for turn in range(TURNS) for flags in runs):
            if len(runs[flags]) == turn and (turn < FIRST_TURNS or flags == advised or is_near_best(flags, runs)):
                runs[flags].append(run_hotspot(name, flags))
                kept.write_text(json.dumps(times))
        medians = {flags: [statistics.median(column) for column in zip(*each)] for flags, each in runs.items()
                   if all(each)}
        best = min(cpu_seconds for cpu_seconds, _ in medians.values())
        table += [{"recording": name, "flags": flags, "recommended": flags == advised, "ran": flags in medians,
                   "runs": len(runs[flags]),
                   **dict(zip(["cpu_seconds", "seconds"], medians.get(flags, ["", ""]))),
                   "against_best": medians[flags][0] / best if flags in medians else ""} for flags in runs]
    write_table("hotspot.csv", table)


def policy() -> None:
    policies.compare({row["recording"]: [(used, nanos / 1e9) for used, nanos, _, _ in row["limit"]] for row in swept()})


def main() -> None:
    parts = {part.__name__: part for part in (fit, collectors, hotspot, policy)}
    parser = argparse.ArgumentParser("datasets/study/run", description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"{', '.join(parts)} (default: all but fit)")
    chosen = parser.parse_args().parts or list(parts)[1:]
    if set(chosen) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
