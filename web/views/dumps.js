/* Two heap dumps of one program: the holders and the classes that have grown. */
import {addressOf} from "address.js";
import {answered, flag, settings} from "answers.js";
import {html} from "dom.js";
import {change, count, size} from "format.js";
import {suspectList} from "suspects.js";
import {table} from "table.js";
import {card, facts, link, notice} from "widgets.js";

/** @param {Subject} subject @param {{earlier_live_bytes: number, live_bytes: number, suspects: Suspect[]}} growth */
function growthCards(subject, {earlier_live_bytes: before, live_bytes: after, suspects}) {
    const [first] = suspects;
    return [
        notice(
            first ? "warning" : "plain",
            first ? `${first.holder} has grown most` : "No holder has grown by much",
            "Two dumps cannot tell a leak from a cache that is filling, nor which lines stored it. A recording can.",
            facts(["Live then", size(before)], ["Live now", size(after)], ["Change", change(after - before, size)]),
        ),
        first && card("Holders that have grown", null, suspectList(subject, null, suspects, "heap")),
    ];
}

/** @param {ClassShare[]} rows */
function changesTable(rows) {
    return table(
        rows,
        [
            {title: "Class", style: "code wide", value: row => row.class},
            {title: "Objects", style: "number", value: row => row.instances, show: row => change(row.instances, count)},
            {title: "Size", style: "number", value: row => row.bytes, show: row => change(row.bytes, size)},
        ],
        {search: "Search by class", page: 15},
    );
}

/** @type {SubjectView} */
export function dumpsView(scope, subject, choices) {
    const others = (settings.dumps ?? []).filter(path => path !== subject.word);
    const earlier = others.find(path => path === choices.get("with"));
    if (!earlier) {
        /** @param {string} path */
        const entry = path => html("li", "code", link(addressOf(subject, "compare", {with: path}), path));
        return others.length
            ? card("Choose the earlier dump", null, html("ul", "plain", others.map(entry)))
            : notice("empty", "There is nothing to compare with", "Give `reprise web` a second `--hprof FILE`.");
    }
    const operands = [subject.word, ...flag("diff", earlier)];
    return [
        html(
            "p",
            "hint",
            `Since ${earlier}. `,
            link(
                addressOf({...subject, path: ["dump", earlier]}, "compare", {with: subject.word}),
                "The other way round",
            ),
        ),
        answered(scope, "Comparing", ["oom", ...operands], growth => growthCards(subject, growth)),
        card("Change by class", null, answered(scope, "Counting objects", ["heap", ...operands], changesTable)),
    ];
}
