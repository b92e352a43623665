"""Times the web page on a run of a million events and on a heap of ten million objects.

Each time is from the change of the URL to the frame that shows the view, in headless Chromium without a GPU.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import browser
import harness

OPEN = """
    const [fragment, selector, done] = arguments;
    const begun = performance.now();
    const look = () => document.querySelector(selector) ?
        requestAnimationFrame(() => done(performance.now() - begun)) : requestAnimationFrame(look);
    addEventListener("hashchange", look, {once: true});
    location.hash = fragment;"""

# One step of a pinch in each frame.
ZOOM = """
    const [done] = arguments;
    const axis = document.querySelector(".time-axis");
    const times = [];
    const step = () => {
        if (times.push(performance.now()) > 120) {
            return done(times.slice(1).map((time, index) => time - times[index]));
        }
        axis.dispatchEvent(new WheelEvent("wheel", {ctrlKey: true, clientX: 800, deltaY: times.length > 60 ? 8 : -8}));
        requestAnimationFrame(step);
    };
    requestAnimationFrame(step);"""


def record(store: Path, *words: str) -> dict:
    for command in (["record", "--seed", "1", "-cp", str(browser.programs()), *words], ["show", "--json", "last"]):
        result = harness.run([harness.REPRISE, *command], env={"REPRISE_STORE": store})
        if result.returncode:
            raise SystemExit(result.stderr)
    return json.loads(result.stdout)


def time_view(page: browser.Browser, url: str, title: str, fragment: str, selector: str) -> None:
    millis = []
    for _ in range(4):
        page.open(f"{url}#/sweeps")
        millis.append(page.driver.execute_async_script(OPEN, fragment, selector))
        page.settle()
    print(f"{title:40} first {millis[0] / 1000:6.2f} s, then {statistics.median(millis[1:]) / 1000:5.2f} s", flush=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory(prefix="reprise-web-") as scratch, browser.serving(Path(scratch)) as url:
        run = record(Path(scratch), "-Xmx16m", "Turns", "8", "125000")
        heap = f"#/recording/{record(Path(scratch), '-Xmx1g', 'Forest', '10000000')['id']}/heap"
        page = browser.Chromium(Path(scratch))
        try:
            page.driver.set_script_timeout(harness.TIMEOUT_SECONDS)
            time_view(page, url, f"a run of {run['events']:,} events", f"#/recording/{run['id']}/run", ".time-axis")
            frames = sorted(page.driver.execute_async_script(ZOOM))
            print(f"a frame while zooming: median {statistics.median(frames):.0f} ms, longest {frames[-1]:.0f} ms")
            time_view(page, url, "histogram of 10,000,000 objects", heap, "tbody tr")
            time_view(page, url, "their dominator tree", f"{heap}?show=dominators", ".dominators")
            time_view(page, url, "one of them", f"{heap}?show=object&object=Forest.root", "tbody tr")
        finally:
            page.driver.quit()


if __name__ == "__main__":
    main()
