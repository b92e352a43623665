/* What the recordings of a group sent each other: a lifeline for each, and an arrow from each send to its receipt. */
import {address} from "address.js";
import {answered, flag, versionOf} from "answers.js";
import {html, svg} from "dom.js";
import {count, counted} from "format.js";
import {card, heading, legend, link, notice, stack} from "widgets.js";

const stepsPerPage = 200;
const [rowHeight, top, characterWidth] = [24, 48, 6.5];

/** @param {string} text @param {number} length */
function cut(text, length) {
    return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** @param {TrafficStep} step */
function describe({kind, bytes, data}) {
    return [kind, data ? JSON.stringify(data) : bytes > 0 && `${count(bytes)} B`].filter(Boolean).join(" ");
}

/** @param {number[]} from @param {number[]} to @param {string} style */
function arrow([x1, y1], [x2, y2], style) {
    const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
    return svg(
        "g",
        {class: `arrow ${style}`},
        svg("line", {x1, y1, x2, y2}),
        svg("path", {d: "M-5 0l-9 -4v8z", transform: `translate(${x2} ${y2}) rotate(${degrees})`}),
    );
}

/**
 * @param {string} group
 * @param {Recording[]} members
 * @param {TrafficStep[]} all
 * @param {number} first
 * @param {number} chosen
 */
function diagram(group, members, all, first, chosen) {
    const steps = all.slice(first, first + stepsPerPage);
    const laneWidth = Math.min(Math.max((innerWidth - 48) / members.length, 116), 270);
    const [width, height] = [members.length * laneWidth, top + steps.length * rowHeight];
    /** @param {string} name */
    const across = name => laneWidth * (0.5 + members.findIndex(member => member.name === name));
    /** @param {TrafficStep} step */
    const place = step => [across(step.recording), top + Math.max(step.number - 1 - first, -0.75) * rowHeight];
    const lifelines = members.map(({id, name}) => [
        svg("line", {class: "lifeline", x1: across(name), x2: across(name), y1: 26, y2: height}),
        svg(
            "a",
            {href: address(["recording", id, "run"])},
            svg("text", {class: "member", x: across(name), y: 16}, cut(name, laneWidth / characterWidth - 4)),
        ),
    ]);
    const arrows = steps.flatMap(step =>
        step.causes.map(cause =>
            arrow(place(all[cause - 1]), place(step), step.crosses ? "crossing" : step.bytes ? "message" : "control"),
        ),
    );
    const marks = steps.map(step => {
        const [x, y] = place(step);
        /* On the side that its arrow leaves free. */
        const side = across(step.peer) > x ? -1 : 1;
        return svg(
            "a",
            {
                href: address(["group", group], {first: first || null, step: step.number}),
                class: step.number === chosen ? "mark chosen" : "mark",
            },
            svg("title", {}, `Step ${step.number} at tick ${count(step.tick)}: ${describe(step)}; peer ${step.peer}`),
            svg("circle", {cx: x, cy: y, r: 4.5}),
            svg(
                "text",
                {x: x + 11 * side, y: y + 4, "text-anchor": side > 0 ? "start" : "end"},
                cut(describe(step), (laneWidth / 2 - 8) / characterWidth),
            ),
        );
    });
    return html(
        "div",
        "scrolls",
        svg("svg", {class: "messages", width, height, "aria-label": "Message diagram"}, lifelines, arrows, marks),
    );
}

/** @param {Recording[]} members @param {TrafficStep} step */
function stepEntry(members, step) {
    const id = members.find(({name}) => name === step.recording)?.id ?? "";
    return [
        html(
            "p",
            "line",
            html("span", "name", step.recording),
            html("span", "code", describe(step)),
            link(address(["recording", id, "run"], {at: step.tick}), `tick ${count(step.tick)}`),
        ),
        stack(step.stack ?? [], 12),
    ];
}

/**
 * @param {Scope} scope
 * @param {string} group
 * @param {Recording[]} members
 * @param {TrafficStep[]} steps
 * @param {URLSearchParams} choices
 */
function trafficCards(scope, group, members, steps, choices) {
    if (steps.length === 0) {
        return notice("empty", "Nothing was sent", "No recording of this group has a TCP connection.");
    }
    const [first, chosen] = [Math.max(Number(choices.get("first")) || 0, 0), Number(choices.get("step"))];
    const pages = [
        first > 0 && link(address(["group", group], {first: Math.max(first - stepsPerPage, 0)}), "Earlier"),
        first + stepsPerPage < steps.length && link(address(["group", group], {first: first + stepsPerPage}), "Later"),
    ];
    return html(
        "div",
        "columns with-detail",
        card(
            `${counted(steps.length, "step")} in causal order`,
            pages,
            legend([
                ["message", "accent"],
                ["messages that cross", "bad"],
                ["connection", "muted"],
            ]),
            diagram(group, members, steps, first, chosen),
        ),
        chosen
            ? card(
                  `Step ${chosen} and its causes`,
                  null,
                  answered(
                      scope,
                      "Replaying",
                      ["timeline", group, ...flag("why", chosen)],
                      (/** @type {TrafficStep[]} */ causes) => causes.map(step => stepEntry(members, step)),
                  ),
              )
            : notice("empty", "Choose a step", "You get its stack, and that of the send which it received."),
    );
}

/** @type {View} */
export function groupView(scope, [group], choices) {
    return [
        heading(group, html("span", "hint", "a group of recordings")),
        answered(scope, "Reading the store", ["list"], (/** @type {Recording[]} */ all) => {
            const members = all.filter(each => each.group === group).sort((a, b) => a.name.localeCompare(b.name));
            const inner = {...scope, version: members.map(versionOf).join()};
            return answered(inner, "Joining the sockets", ["timeline", group], steps =>
                trafficCards(inner, group, members, steps, choices),
            );
        }),
    ];
}
