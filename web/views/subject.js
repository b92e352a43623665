/* The frame around the views of one recording or one heap dump: its facts and its tabs. */
import {address, addressOf} from "address.js";
import {answered, isReport, settings, versionOf} from "answers.js";
import {bugView} from "bug.js";
import {classesView} from "classes.js";
import {compareView} from "compare.js";
import {html} from "dom.js";
import {dumpsView} from "dumps.js";
import {endingBadge} from "ending.js";
import {count, duration, size, started} from "format.js";
import {heapView} from "heap.js";
import {memoryView} from "memory.js";
import {profileView} from "profile.js";
import {racesView} from "races.js";
import {regionsView} from "regions.js";
import {runView} from "run.js";
import {useJdkOf} from "source.js";
import {stepsView} from "steps.js";
import {systemView} from "system.js";
import {threadsView} from "threads.js";
import {badge, facts, folded, heading, link, notice, tabs} from "widgets.js";

/** @type {{name: string, title: string, view: SubjectView, suits: (recording?: Recording) => unknown}[]} */
const views = [
    {name: "bug", title: "Interleaving", view: bugView, suits: recording => recording?.hunt?.failure},
    {name: "system", title: "Faults", view: systemView, suits: recording => recording?.system},
    {name: "run", title: "Run", view: runView, suits: Boolean},
    {name: "steps", title: "Steps", view: stepsView, suits: recording => recording && !isReport},
    {name: "profile", title: "Profile", view: profileView, suits: recording => recording && !isReport},
    {name: "memory", title: "Memory", view: memoryView, suits: () => true},
    {name: "heap", title: "Heap", view: heapView, suits: () => true},
    {name: "regions", title: "Regions", view: regionsView, suits: recording => recording && !isReport},
    {name: "threads", title: "Threads", view: threadsView, suits: () => true},
    {name: "races", title: "Races", view: racesView, suits: Boolean},
    {name: "classes", title: "Classes", view: classesView, suits: Boolean},
    {name: "compare", title: "Compare", view: compareView, suits: recording => recording && !isReport},
    {name: "compare", title: "Compare", view: dumpsView, suits: recording => !recording},
];

/** @type {Recording | undefined} kept, so that the frame does not flicker from tab to tab */
let opened;

/**
 * @param {Scope} scope
 * @param {Subject} subject
 * @param {string | undefined} wanted
 * @param {URLSearchParams} choices
 */
function tabbed(scope, subject, wanted, choices) {
    const offered = views.filter(({suits}) => suits(subject.recording));
    const present = wanted ? offered.find(({name}) => name === wanted) : offered[0];
    document.title = `${subject.name} · ${present?.title ?? wanted} · reprise`;
    /* The other run may be of another JDK. */
    useJdkOf(wanted === "compare" ? undefined : subject.recording);
    return [
        tabs(
            "Views",
            offered.map(each => ({
                title: each.title,
                href: addressOf(subject, each.name),
                isPresent: each === present,
            })),
        ),
        present
            ? present.view(scope, subject, choices)
            : notice("empty", "There is no such view", "Choose one of the tabs above."),
    ];
}

/**
 * A build tool's class path would fill the window.
 * @param {string} line
 */
function commandPart(line) {
    const shown = 120;
    return line.length > 2 * shown ? folded(`…${line.slice(-shown)}`, () => line) : line;
}

/** @param {Recording} recording */
function recordingHead(recording) {
    const {group} = recording;
    return html(
        "div",
        "subject",
        html(
            "div",
            {},
            heading(recording.name, endingBadge(recording)),
            html("div", "hint code", commandPart(recording.command)),
        ),
        facts(
            ["Started", started(recording.started)],
            ["Took", duration(recording.seconds)],
            ["Ticks", count(recording.ticks)],
            ["Threads", count(recording.threads)],
            ["JDK", recording.jdk],
            ["Collector", recording.collector],
            ["Recorded", size(recording.bytes)],
            ["Group", group && (isReport ? group : link(address(["group", group]), group))],
        ),
    );
}

/** @type {View} */
export function recordingView(scope, [id, wanted], choices) {
    if (!/^[0-9a-f]{16}$/.test(id)) {
        return notice(
            "empty",
            "There is no such recording",
            "Its address has an id of 16 digits, and may be cut short.",
            link(address([]), "Back to the start"),
        );
    }
    /** @param {Recording} recording */
    const show = recording => {
        opened = recording;
        const subject = {word: id, name: recording.name, path: ["recording", id], recording};
        return [recordingHead(recording), tabbed({...scope, version: versionOf(recording)}, subject, wanted, choices)];
    };
    return opened?.id === id && opened.state === "complete"
        ? show(opened)
        : answered(scope, "Opening the recording", ["show", id], show);
}

/** @type {View} */
export function dumpView(scope, [path, wanted], choices) {
    if (!settings.dumps?.includes(path)) {
        return notice(
            "empty",
            "There is no such heap dump",
            "Name it when the server starts: `reprise web --hprof FILE`.",
        );
    }
    const name = path.slice(path.lastIndexOf("/") + 1);
    return [
        html("div", "subject", html("div", {}, heading(name, badge("heap dump")), html("div", "hint code", path))),
        tabbed(scope, {word: path, name, path: ["dump", path]}, wanted, choices),
    ];
}
