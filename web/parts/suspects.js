/* The holders that a diagnosis blames, each with its evidence, its path and its lines. */
import {addressOf, kept} from "address.js";
import {isReport} from "answers.js";
import {breakable, html} from "dom.js";
import {change, count, percent, size} from "format.js";
import {stack} from "stack.js";
import {folded, link, meter} from "widgets.js";

/** @type {Record<string, string>} what the sizes are, where they are not the heap's */
const areas = {metaspace: "of metaspace", direct: "of direct memory", native: "outside the heap"};

/** @param {string} area */
export function areaWords(area) {
    return areas[area] ?? "";
}

/** @param {string} title @param {Content[]} content */
function section(title, ...content) {
    return html("div", {}, html("h3", {}, title), content);
}

/** @param {string} title @param {string[] | undefined} frames */
function labelledStack(title, frames) {
    return frames && frames.length > 0 && section(title, stack(frames, 3));
}

/** @param {Suspect} suspect */
function evidenceList({verdict = "none", evidence = [], would_decide: question, own_frame: frame}) {
    const lines = [
        ...evidence.map(({text}) => text),
        question && `To find out: ${question}`,
        frame && `Your line: ${frame}`,
    ];
    return (
        verdict !== "none" &&
        section(
            `Evidence: ${verdict}`,
            lines.map(line => line && html("p", "hint", breakable(line))),
        )
    );
}

/**
 * A path begins at a root, goes on by fields and arrays, and ends with a class. A static field leads to its object, and
 * any other step to the largest instance of its class.
 * @param {Subject} subject
 * @param {string | null} at
 * @param {string[]} path
 */
function pathList(subject, at, path) {
    const steps = path.map((step, index) => {
        const isField = index > 0 && index < path.length - 1 && !step.endsWith("[]");
        const object = isField ? step.slice(0, step.lastIndexOf(".")) : step;
        const href = addressOf(subject, "heap", {at, show: "object", object});
        const title = index ? `The largest ${object}` : null;
        const leadsOn = !isReport && /^[^\s()]+$/.test(step);
        return html("li", {}, leadsOn ? html("a", {href, title}, breakable(step)) : breakable(step));
    });
    return section("Path from a root", html("ol", "path code", steps));
}

/** @param {Subject} subject @param {string | null} at @param {ClassShare[]} classes */
function contentsLine(subject, at, classes) {
    const parts = classes.map(({class: name, instances, bytes}, index) => [
        `${index ? ", " : ""}${count(instances)} `,
        link(addressOf(subject, "heap", {at, show: "query", query: `select x from ${name} x`}), name),
        ` (${size(bytes)})`,
    ]);
    return section("Made of", html("p", "hint", parts));
}

/** @param {Suspect} suspect @param {string} area */
function amount({retained_bytes: retained, share, descriptors, growth_bytes: growth, history}, area) {
    if (descriptors !== undefined) {
        return meter(`${count(descriptors)} descriptors`, share);
    }
    const grown = growth !== undefined && !history ? `${change(growth, size)}, now ` : "";
    return retained > 0 && meter(`${grown}${size(retained)} ${areaWords(area)}`.trim() + `, ${percent(share)}`, share);
}

/** @param {Subject} subject @param {string | null} at @param {Suspect} suspect @param {string} area */
function details(subject, at, suspect, area) {
    const {path = [], classes = [], threads_hold: held, peak_bytes: peak, peak_descriptors: most} = suspect;
    const isOfStack = area === "stack";
    return html(
        "div",
        "sections",
        evidenceList(suspect),
        peak !== undefined && section("At its peak", html("p", "hint", `${size(peak)} (${suspect.kind})`)),
        most !== undefined && section("At its peak", html("p", "hint", `${count(most)} descriptors`)),
        !isOfStack && path.length > 0 && pathList(subject, at, path),
        labelledStack(isOfStack ? "Repeating" : "Allocated at", suspect.allocated_at),
        labelledStack(isOfStack ? "Entered from" : "Stored at", suspect.stored_at),
        labelledStack("Submitted at", suspect.submitted_at),
        held && section("They hold", html("p", "hint", `${size(held.bytes)} in `, breakable(held.holder))),
        classes.length > 0 && contentsLine(subject, at, classes),
    );
}

/**
 * @param {Subject} subject
 * @param {string | null} at the instant of the diagnosis
 * @param {Suspect[]} suspects
 * @param {string} area of those that name none
 */
export function suspectList(subject, at, suspects, area) {
    return html(
        "div",
        "suspects",
        suspects.map((suspect, place) =>
            folded(
                [html("span", "name code", breakable(suspect.holder)), amount(suspect, suspect.area ?? area)],
                () => details(subject, at, suspect, suspect.area ?? area),
                kept(`suspect ${place}`, {isOpen: place === 0}),
            ),
        ),
    );
}
