/* Where the ticks of a run, or of a stretch of it, go: by stack as a flame graph, and by method. */
import {addressOf} from "address.js";
import {answered, flag} from "answers.js";
import {breakable} from "dom.js";
import {flameGraph, flameNode} from "flame.js";
import {count, percent} from "format.js";
import {table} from "table.js";
import {card, legend, link, meter} from "widgets.js";

/** @param {TickProfile["methods"][0]} method */
function nameOf(method) {
    return `${method.class}.${method.name}`;
}

/** @param {TickProfile} profile */
function stackTree({methods, stacks}) {
    const root = flameNode("all");
    /** @type {Flame[]} */
    const nodes = [];
    for (const {method, caller, total_ticks: ticks} of stacks) {
        const node = flameNode(nameOf(methods[method]), caller === null ? root : nodes[caller]);
        node.amount += ticks;
        root.amount += caller === null ? ticks : 0;
        nodes.push(node);
    }
    return root;
}

/** @param {Subject} subject @param {TickProfile} profile @param {boolean} isWhole */
function profileCards(subject, profile, isWhole) {
    const root = stackTree(profile);
    /** @param {string} title @param {"self_ticks" | "total_ticks"} field @param {string} style */
    const share = (title, field, style) => ({
        title,
        style,
        value: (/** @type {TickProfile["methods"][0]} */ method) => method[field],
        show: (/** @type {TickProfile["methods"][0]} */ method) =>
            meter(percent(method[field] / root.amount), method[field] / root.amount),
    });
    return [
        card(
            `Ticks ${count(profile.from)} to ${count(profile.to)} by stack`,
            [
                "Every bytecode counts; waiting, collections and native code do not.",
                isWhole
                    ? link(addressOf(subject, "run"), "Choose a stretch")
                    : link(addressOf(subject, "profile"), "Whole run"),
            ],
            flameGraph(root, count),
            legend([
                ["the program's methods", "series-1"],
                ["the JDK's", "series-7"],
            ]),
        ),
        card(
            "By method",
            null,
            table(
                profile.methods,
                [
                    {title: "Method", style: "code wide", value: nameOf, show: method => breakable(nameOf(method))},
                    {title: "Own ticks", style: "number minor", value: method => method.self_ticks},
                    share("Own share", "self_ticks", "number"),
                    share("With callees", "total_ticks", "number"),
                ],
                {search: "Search by method", page: 15},
            ),
        ),
    ];
}

/** @type {SubjectView} */
export function profileView(scope, subject, choices) {
    const range = [...flag("from", choices.get("from")), ...flag("to", choices.get("to"))];
    return answered(scope, "Counting ticks", ["profile", subject.word, "--ticks", ...range], profile =>
        profileCards(subject, profile, range.length === 0),
    );
}
