/* What the recordings of a group sent each other: a lifeline for each node, an arrow from each send to its receipt, and
 * the faults that a hunt inflicted between them. */
import {address, remember} from "address.js";
import {answered, flag, successiveScopes, versionOf} from "answers.js";
import {fill, html, svg} from "dom.js";
import {count, counted} from "format.js";
import {stack} from "stack.js";
import {systemCards} from "system.js";
import {button, card, heading, legend, link, notice} from "widgets.js";

const rowsPerPage = 200;
const [rowHeight, nameHeight, margin] = [26, 20, 12];
/* Of a message, `timeline` gives so many. */
const previewBytes = 32;

/** @param {TrafficStep} step */
function describe({kind, bytes, data}) {
    const amount = `${count(bytes)} B`;
    const content = data ? JSON.stringify(data) + (bytes > previewBytes ? `… of ${amount}` : "") : bytes > 0 && amount;
    return [kind, content].filter(Boolean).join(" ");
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
 * The lives of one node share a lifeline.
 * @param {Recording} member
 */
function nodeOf({name, system}) {
    return system?.node ?? name;
}

class TrafficView {
    /**
     * @param {Scope} scope
     * @param {string} group
     * @param {Recording[]} members
     * @param {TrafficStep[]} rows steps, and faults between them
     */
    constructor(scope, group, members, rows) {
        this.group = group;
        this.members = new Map(members.map(member => [member.name, member]));
        this.nodes = [...new Set(members.map(nodeOf))];
        this.rows = rows;
        this.places = new Map(rows.map(({number}, place) => [number, place]));
        this.nextScope = successiveScopes(scope);
        this.first = 0;
        this.diagram = html("div", "messages");
        this.pages = html("div", "aside");
        this.detail = html(
            "div",
            "detail",
            notice("empty", "Choose a step", "You get its stack, and that of the send which it received."),
        );
        const entries = legend([
            ["message", "accent"],
            ["messages that cross", "bad"],
            ["connection", "muted"],
        ]);
        const steps = rows.filter(({kind}) => kind !== "fault").length;
        this.element = html(
            "div",
            "columns with-detail",
            card(`${counted(steps, "step")} in causal order`, this.pages, entries, this.diagram),
            this.detail,
        );
    }

    /** @param {string} name of a recording */
    nodeNamed(name) {
        const member = this.members.get(name);
        return member ? nodeOf(member) : name;
    }

    /** @param {TrafficStep} step */
    row(step) {
        if (step.kind === "fault") {
            return html("div", {class: "row fault", tabindex: -1, title: step.text}, step.text);
        }
        const text = describe(step);
        const title = `Step ${step.number} at tick ${count(step.tick)}: ${text}; peer ${step.peer}`;
        return html(
            "button",
            {type: "button", class: "row", title, onclick: () => this.choose(step.number)},
            html("b", {}, this.nodeNamed(step.recording)),
            " ",
            html("span", {}, text),
        );
    }

    /** @param {number} first the place of the page's first row */
    showPage(first) {
        const {nodes, rows} = this;
        const shown = rows.slice((this.first = first), first + rowsPerPage);
        const gap = Math.min((innerWidth > 860 ? 380 : 130) / Math.max(nodes.length - 1, 1), 130);
        const [width, top] = [(nodes.length - 1) * gap + 2 * margin, nodes.length * nameHeight + 4];
        const height = top + shown.length * rowHeight;
        /** @param {number} place */
        const point = place => [
            margin + gap * nodes.indexOf(this.nodeNamed(rows[place].recording)),
            top + (Math.max(place - first, -0.5) + 0.5) * rowHeight,
        ];
        const lifelines = nodes.map((_, index) => {
            const x = margin + gap * index;
            return svg("line", {class: "lifeline", x1: x, x2: x, y1: index * nameHeight + 2, y2: height});
        });
        const arrows = shown.map(({causes = [], crosses, bytes}, index) =>
            causes.map(cause =>
                arrow(
                    point(this.places.get(cause) ?? 0),
                    point(first + index),
                    crosses ? "crossing" : bytes ? "message" : "control",
                ),
            ),
        );
        const marks = shown.map(({kind}, index) => {
            const [cx, cy] = point(first + index);
            return kind !== "fault" && svg("circle", {cx, cy, r: 4.5});
        });
        /* Each name has a line of its own, so none is cut short. */
        const names = nodes.map((name, index) => {
            const member = [...this.members.values()].find(each => nodeOf(each) === name);
            const style = {"margin-left": `${margin + gap * index + 6}px`};
            return html("a", {class: "member", href: address(["recording", member?.id ?? "", "run"]), style}, name);
        });
        this.buttons = shown.map(step => this.row(step));
        this.diagram.style.setProperty("--lanes", `${width}px`);
        fill(
            this.diagram,
            svg("svg", {width, height, "aria-hidden": "true"}, lifelines, arrows, marks),
            html("div", {style: {height: `${top}px`}}, names),
            this.buttons,
        );
        fill(
            this.pages,
            first > 0 && button("Earlier", () => this.reveal(first - 1)),
            first + rowsPerPage < rows.length && button("Later", () => this.reveal(first + rowsPerPage)),
        );
    }

    /** @param {number} place of a row, which gets the focus */
    reveal(place) {
        const first = place - (place % rowsPerPage);
        if (first !== this.first) {
            this.showPage(first);
            remember({first: first || null, step: null});
        }
        const row = this.buttons?.[place - first];
        row?.focus();
        return row;
    }

    /** @param {TrafficStep} step */
    stepEntry(step) {
        const id = this.members.get(step.recording)?.id ?? "";
        return [
            html(
                "p",
                "line",
                html("span", "name", step.recording),
                html("span", "code", describe(step)),
                link(
                    address(["recording", id, "run"], {at: step.tick, thread: step.thread}),
                    `tick ${count(step.tick)}`,
                ),
            ),
            stack(step.stack ?? [], 12),
        ];
    }

    /** @param {number} number of a step */
    choose(number) {
        const place = this.places.get(number);
        if (place === undefined) {
            return;
        }
        this.diagram.querySelector("[aria-current]")?.removeAttribute("aria-current");
        this.reveal(place)?.setAttribute("aria-current", "true");
        remember({step: number});
        const receipts = this.rows.filter(({causes}) => causes?.includes(number));
        fill(
            this.detail,
            card(
                `Step ${number} and its causes`,
                receipts.map(each => button(`Received in step ${each.number}`, () => this.choose(each.number))),
                answered(
                    this.nextScope(),
                    "Replaying",
                    ["timeline", this.group, ...flag("why", number)],
                    (/** @type {TrafficStep[]} */ causes) => causes.map(step => this.stepEntry(step)),
                ),
            ),
        );
    }

    faultButtons() {
        const places = this.rows.flatMap(({kind}, place) => (kind === "fault" ? [place] : []));
        return places.map((place, index) =>
            button(`Fault ${index + 1} in the diagram: ${this.rows[place].fault}`, () => this.reveal(place)),
        );
    }
}

/**
 * @param {Scope} scope
 * @param {string} group
 * @param {Recording[]} members
 * @param {TrafficStep[]} rows
 * @param {URLSearchParams} choices
 */
function groupCards(scope, group, members, rows, choices) {
    const view = new TrafficView(scope, group, members, rows);
    const wanted = Math.min(Math.max(Number(choices.get("first")) || 0, 0), Math.max(rows.length - 1, 0));
    view.showPage(wanted - (wanted % rowsPerPage));
    view.choose(Number(choices.get("step")));
    const find = members[0]?.system;
    return [
        find && systemCards(find, view.faultButtons()),
        rows.length
            ? view.element
            : notice("empty", "Nothing was sent", "No recording of this group has a TCP connection."),
    ];
}

/** @type {View} */
export function groupView(scope, [group], choices) {
    return [
        heading(group, html("span", "hint", "a group of recordings")),
        answered(scope, "Reading the store", ["list"], (/** @type {Recording[]} */ all) => {
            const members = all
                .filter(each => each.group === group)
                .sort((a, b) => a.name.localeCompare(b.name, "en", {numeric: true}));
            const inner = {...scope, version: members.map(versionOf).join()};
            return answered(inner, "Joining the sockets", ["timeline", group], rows =>
                groupCards(inner, group, members, rows, choices),
            );
        }),
    ];
}
