/* The page's frame, and which view each URL has. */
import {address, kept, presentAddress} from "address.js";
import {isReport, settings} from "answers.js";
import {fill, html, svg} from "dom.js";
import {groupView} from "group.js";
import {recordingsView} from "recordings.js";
import {useJdkOf} from "source.js";
import {dumpView, recordingView} from "subject.js";
import {suitesView, suiteView} from "suites.js";
import {sweepView} from "sweep.js";
import {sweepsView} from "sweeps.js";
import {link, notice, tabs} from "widgets.js";

/** @type {Map<string, View>} by the first part of the path */
const views = new Map(
    Object.entries({
        "": recordingsView,
        recording: recordingView,
        dump: dumpView,
        group: groupView,
        suites: suitesView,
        suite: suiteView,
        sweeps: sweepsView,
        sweep: sweepView,
    }),
);

const home = settings.recording ? ["recording", settings.recording] : settings.sweep ? ["sweep", settings.sweep] : [];
const bar = html("header", "bar");
const main = html("main", {tabindex: -1});
let leaving = new AbortController();
let place = {top: 0};

/** @param {string} section */
function fillBar(section) {
    const [isExperiment, isSuite] = [section.startsWith("sweep"), section.startsWith("suite")];
    fill(
        bar,
        html(
            "a",
            {class: "brand", href: address(home)},
            svg("svg", {viewBox: "0 0 16 16", "aria-hidden": "true"}, svg("path", {d: "M8 3v10L1 8zM15 3v10L8 8z"})),
            "reprise",
        ),
        isReport
            ? html("span", "hint", "report")
            : tabs(
                  "Sections",
                  [
                      {title: "Recordings", href: address([]), isPresent: !isExperiment && !isSuite},
                      {title: "Tests", href: address(["suites"]), isPresent: isSuite},
                      {title: "Experiments", href: address(["sweeps"]), isPresent: isExperiment},
                  ],
                  "pills",
              ),
    );
}

function wantedPlace() {
    try {
        const {path, choices} = presentAddress();
        return {path: path.length ? path : home, choices};
    } catch {
        return {path: ["malformed"], choices: new URLSearchParams()};
    }
}

function show() {
    leaving.abort();
    leaving = new AbortController();
    place.top = scrollY;
    place = kept("scroll", {top: 0});
    const {path, choices} = wantedPlace();
    const [section = "", ...rest] = path;
    const view = views.get(section);
    document.title = [...rest.slice(0, 1), "reprise"].join(" · ");
    fillBar(section);
    useJdkOf();
    /* After Back the page needs its height at once, to have its place while it loads. */
    const {top} = place;
    main.style.minHeight = top ? `${top + innerHeight - main.offsetTop}px` : "";
    fill(
        main,
        view
            ? view({signal: leaving.signal}, rest, choices)
            : notice(
                  "empty",
                  "There is no such page",
                  "Its address may be cut short.",
                  link(address(home), "Back to the start"),
              ),
    );
    scrollTo(0, top);
}

document.body.append(bar, main);
history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
    show();
    main.focus({preventScroll: true});
});
addEventListener("keydown", event => {
    const search = document.querySelector("input[type=search]");
    if (event.key === "/" && search instanceof HTMLElement && !document.activeElement?.matches("input, textarea")) {
        event.preventDefault();
        search.focus();
    }
});
/* A canvas does not follow the style sheet by itself. */
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
show();
