/* The heap at one instant: its histogram, its dominator tree, single objects, and the OQL console. */
import {addressOf} from "address.js";
import {answered, flag} from "answers.js";
import {breakable, html} from "dom.js";
import {count, counted, jsonText, size} from "format.js";
import {dumpCaveats} from "dump.js";
import {histogramTable} from "histogram.js";
import {table} from "table.js";
import {card, facts, folded, link, meter, tabs} from "widgets.js";

const resultLimit = 1000;
const mostColumns = 8;
const examples = [
    "select s from java.lang.String s where s.value.length > 200",
    "select {name: t.name.toString(), daemon: t.daemon} from instanceof java.lang.Thread t",
];

/** @param {unknown} value */
function sortKey(value) {
    return typeof value === "number" ? value : jsonText(value);
}

class HeapBrowser {
    /** @param {Scope} scope @param {Subject} subject @param {URLSearchParams} choices */
    constructor(scope, subject, choices) {
        this.scope = scope;
        this.subject = subject;
        this.choices = choices;
        this.at = subject.recording ? choices.get("at") : null;
    }

    /** @param {Choices} choices */
    address(choices) {
        return addressOf(this.subject, "heap", {at: this.at, ...choices});
    }

    /** @param {string} activity @param {string[]} flags @param {(answer: any) => Content} show */
    answered(activity, flags, show) {
        return answered(this.scope, activity, ["heap", this.subject.word, ...flags, ...flag("at", this.at)], show);
    }

    /** @param {Mention} object */
    mention({id, class: name, length, text}) {
        const isClass = name === "java.lang.Class";
        return html(
            "span",
            "code",
            link(
                this.address({show: "object", object: id}),
                isClass ? `class ${text}` : name.replace("[]", `[${length ?? ""}]`),
            ),
            !isClass && text !== undefined && html("span", "literal", ` ${JSON.stringify(text)}`),
        );
    }

    /**
     * Of a field, or of a query.
     * @param {any} value
     * @returns {Content}
     */
    value(value) {
        if (value === null || typeof value !== "object") {
            return html("span", "code literal", jsonText(value));
        }
        if (typeof value.id === "string" && typeof value.class === "string") {
            return this.mention(value);
        }
        return html(
            "ul",
            "plain",
            Object.entries(value).map(([name, part]) =>
                html("li", {}, !Array.isArray(value) && html("span", "hint", `${name}: `), this.value(part)),
            ),
        );
    }

    /**
     * With the field or root that leads to it.
     * @param {Mention} object
     */
    reached(object) {
        return [
            object.via && object.via !== "class" && html("span", "hint code", breakable(`${object.via} `)),
            this.mention(object),
        ];
    }

    histogram() {
        return this.answered("Counting objects", ["--histo"], (/** @type {ClassShare[]} */ rows) => {
            const [objects, bytes] = rows.reduce(([a, b], row) => [a + row.instances, b + row.bytes], [0, 0]);
            return card(
                "Live objects by class",
                `${counted(objects, "object")}, ${size(bytes)}`,
                histogramTable(this.subject, rows, {at: this.at, search: "Search by class"}),
            );
        });
    }

    /**
     * @param {Dominator[]} nodes
     * @param {number} total of such nodes
     * @param {boolean} opensFirst
     * @returns {Content}
     */
    branch(nodes, total, opensFirst) {
        return html(
            "ul",
            "dominators",
            nodes.map((node, place) => {
                const line = [html("span", {}, this.reached(node)), meter(size(node.retained_bytes), node.share)];
                const below = () =>
                    node.children.length
                        ? this.branch(node.children, node.child_count, opensFirst && place === 0)
                        : this.answered("Finding dominators", ["--dominators", ...flag("object", node.id)], children =>
                              this.branch(children, node.child_count, false),
                          );
                return html(
                    "li",
                    {},
                    node.child_count
                        ? folded(line, below, opensFirst && place === 0 && node.children.length > 0)
                        : html("div", "leaf", line),
                );
            }),
            total > nodes.length && html("li", "leaf hint", `and ${count(total - nodes.length)} smaller`),
        );
    }

    dominators() {
        return card(
            "Dominator tree",
            "what would be freed with each object",
            this.answered("Finding dominators", ["--dominators"], roots => this.branch(roots, roots.length, true)),
        );
    }

    /** @param {HeapObject} object */
    objectCards(object) {
        const {fields, referrers, referrer_count: referrerCount, dominator} = object;
        const path = this.answered("Searching", flag("path", object.id), (/** @type {Mention[]} */ steps) =>
            html(
                "ol",
                "path",
                steps.map(step =>
                    html(
                        "li",
                        {},
                        step.skipped ? html("div", "hint", counted(step.skipped, "more step")) : null,
                        this.reached(step),
                    ),
                ),
            ),
        );
        return [
            card(
                this.mention(object),
                null,
                facts(
                    ["Address", object.id],
                    ["Own size", size(object.bytes)],
                    ["Retains", size(object.retained_bytes ?? 0)],
                    ["Dominated by", dominator && this.mention(dominator)],
                    ["A root as", object.roots.join(", ")],
                ),
            ),
            html(
                "div",
                "columns at-top",
                card(
                    object.length === undefined ? "Fields" : "Elements",
                    (object.length ?? 0) > fields.length && `the first ${fields.length}`,
                    table(
                        fields,
                        [
                            {title: "Name", style: "code", value: field => field.name},
                            {
                                title: "Value",
                                style: "wide",
                                value: field => field.value?.class ?? field.value,
                                show: field => this.value(field.value),
                            },
                            {
                                title: "Retains",
                                style: "number",
                                value: field => field.value?.retained_bytes,
                                show: ({value}) => value?.retained_bytes > 0 && size(value.retained_bytes),
                            },
                        ],
                        {page: 25},
                    ),
                ),
                html(
                    "div",
                    "sections",
                    card("Path from a root", null, path),
                    card(
                        counted(referrerCount, "referrer"),
                        referrerCount > referrers.length && `the first ${referrers.length}`,
                        table(
                            referrers,
                            [
                                {
                                    title: "Object",
                                    style: "half",
                                    value: each => each.class,
                                    show: each => this.mention(each),
                                },
                                {
                                    title: "By",
                                    style: "code",
                                    value: each => each.via,
                                    show: each => breakable(each.via ?? ""),
                                },
                            ],
                            {page: 10},
                        ),
                    ),
                ),
            ),
        ];
    }

    object() {
        return this.answered("Reading the object", flag("object", this.choices.get("object") || "0"), object =>
            this.objectCards(object),
        );
    }

    /** @param {unknown[]} results */
    results(results) {
        const width = Array.isArray(results[0]) ? results[0].length : 0;
        const isTabular =
            width > 1 && width <= mostColumns && results.every(row => Array.isArray(row) && row.length === width);
        /** @type {[string, (result: any) => unknown][]} */
        const parts = isTabular
            ? Array.from({length: width}, (_, index) => [`Value ${index + 1}`, result => result[index]])
            : [["Result", result => result]];
        return card(
            `${results.length < resultLimit ? "" : "The first "}${counted(results.length, "result")}`,
            null,
            table(
                results.map((value, index) => ({value, number: index + 1})),
                [
                    {title: "#", style: "number", value: row => row.number},
                    ...parts.map(([title, part]) => ({
                        title,
                        style: isTabular ? "" : "wide",
                        value: (/** @type {{value: unknown}} */ row) => sortKey(part(row.value)),
                        show: (/** @type {{value: unknown}} */ row) => this.value(part(row.value)),
                    })),
                ],
            ),
        );
    }

    query() {
        const text = this.choices.get("query") ?? "";
        const box = html(
            "textarea",
            {rows: 3, spellcheck: "false", "aria-label": "Query", placeholder: examples[0]},
            text,
        );
        const form = html(
            "form",
            {class: "sections", onsubmit: event => this.go(event, {show: "query", query: box.value.trim()})},
            box,
            html("div", "line", html("button", {type: "submit"}, "Run"), html("span", "hint", "or Ctrl+Enter")),
        );
        box.addEventListener(
            "keydown",
            event => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
        );
        return [
            card("Object query language", null, form),
            text
                ? this.answered("Querying", [...flag("query", text), `--top=${resultLimit}`], results =>
                      this.results(results),
                  )
                : card(
                      "Examples",
                      null,
                      examples.map(query => html("p", "code", link(this.address({show: "query", query}), query))),
                  ),
        ];
    }

    /** @param {Event} submission @param {Choices} choices */
    go(submission, choices) {
        submission.preventDefault();
        location.hash = this.address(choices);
    }

    /**
     * An object's address holds for one instant only.
     * @param {string} show
     */
    instantForm(show) {
        const box = html("input", {
            value: this.at,
            placeholder: "end",
            size: 14,
            title: "a tick, 50%, +90s, gc:3, oom or end",
        });
        const kept = show === "object" ? {} : {show, query: this.choices.get("query")};
        return html(
            "form",
            {class: "line", onsubmit: event => this.go(event, {...kept, at: box.value.trim()})},
            html("label", "line hint", "Instant", box),
            html("button", {type: "submit"}, "Go"),
        );
    }
}

/** @type {SubjectView} */
export function heapView(scope, subject, choices) {
    const browser = new HeapBrowser(scope, subject, choices);
    const parts = [
        {name: "histogram", title: "Histogram", make: () => browser.histogram()},
        {name: "dominators", title: "Dominators", make: () => browser.dominators()},
        {name: "query", title: "Query", make: () => browser.query()},
        {name: "object", title: "Object", make: () => browser.object()},
    ];
    const present = parts.find(({name}) => name === choices.get("show")) ?? parts[0];
    const entries = parts
        .filter(part => part.name !== "object" || part === present)
        .map(part => ({
            title: part.title,
            href: part === present ? location.hash : browser.address({show: part.name}),
            isPresent: part === present,
        }));
    return [
        html(
            "div",
            "subject",
            tabs("Parts of the heap", entries, "pills"),
            subject.recording && browser.instantForm(present.name),
        ),
        !subject.recording && browser.answered("Reading the dump", [], dumpCaveats),
        present.make(),
    ];
}
