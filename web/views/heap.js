/* The heap at one instant: its histogram, its dominator tree, single objects, and the OQL console. */
import {addressOf, kept} from "address.js";
import {answered, flag} from "answers.js";
import {breakable, fill, html} from "dom.js";
import {dumpCaveats} from "dump.js";
import {count, counted, jsonText, size} from "format.js";
import {histogramTable} from "histogram.js";
import {atChosenInstant, atFlag, instantForm, instantWords} from "instant.js";
import {table} from "table.js";
import {button, card, facts, folded, link, meter, tabs} from "widgets.js";

const mentionFields = ["id", "class", "bytes", "length", "text", "text_length", "boxed", "constant", "retained_bytes"];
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

/**
 * A query may give anything members with an object's names.
 * @param {any} value
 */
function isMention(value) {
    const hasOnlyThose = Object.keys(value).every(name => mentionFields.includes(name));
    return hasOnlyThose && /^0x/.test(value.id) && typeof value.class === "string" && typeof value.bytes === "number";
}

/** @param {number} unit */
function charLiteral(unit) {
    const character = String.fromCharCode(unit);
    return /[\p{C}\p{Zl}\p{Zp}]/u.test(character) ? `'\\u${unit.toString(16).padStart(4, "0")}'` : `'${character}'`;
}

/** @param {Mention} object */
function contentOf({class: name, text, text_length: length, boxed, constant}) {
    if (boxed !== undefined) {
        return name === "java.lang.Character" ? charLiteral(Number(boxed)) : jsonText(boxed);
    }
    const cut = length ? `… of ${count(length)} characters` : "";
    return constant ?? (text === undefined || name === "java.lang.Class" ? "" : JSON.stringify(text) + cut);
}

class HeapBrowser {
    /** @param {Scope} scope @param {Subject} subject @param {URLSearchParams} choices @param {string | null} at */
    constructor(scope, subject, choices, at) {
        this.scope = scope;
        this.subject = subject;
        this.choices = choices;
        this.at = at;
        this.part = choices.get("show");
        this.queryBox = html(
            "textarea",
            {rows: 3, spellcheck: "false", "aria-label": "Query", placeholder: examples[0]},
            choices.get("draft") ?? choices.get("query"),
        );
        this.instant = instantForm(at, () => this.submit());
    }

    /**
     * Within the view, the query goes along: the one that was run, and what has been typed since.
     * @param {Choices} choices
     */
    address(choices) {
        const [query, typed] = [this.choices.get("query"), this.queryBox.value];
        return addressOf(this.subject, "heap", {at: this.at, query, draft: typed === query ? null : typed, ...choices});
    }

    /** Either form takes what is typed in both. An object's address holds for one instant only, so it stays behind. */
    submit() {
        const typed = this.part === "query" ? {query: this.queryBox.value.trim(), draft: null} : {};
        const show = this.part === "object" ? null : this.part;
        location.hash = this.address({show, at: this.instant.box.value.trim(), ...typed});
    }

    /** @param {string} activity @param {string[]} flags @param {(answer: any) => Content} show */
    answered(activity, flags, show) {
        return answered(this.scope, activity, ["heap", this.subject.word, ...flags, ...atFlag(this.at)], show);
    }

    /** @param {Mention} object */
    mention(object) {
        const {id, class: name, length, text} = object;
        const content = contentOf(object);
        return html(
            "span",
            "code",
            link(
                this.address({show: "object", object: id}),
                name === "java.lang.Class" ? `class ${text}` : name.replace("[]", `[${length ?? ""}]`),
            ),
            content && html("span", "literal", ` ${content}`),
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
        if (isMention(value)) {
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
                `Live objects by class ${instantWords(this.at)}`,
                `${counted(objects, "object")}, ${size(bytes)}`,
                histogramTable(this.subject, rows, {at: this.at, search: "Search by class"}),
            );
        });
    }

    /** @param {Dominator} node @param {boolean} isOpen @returns {Content} */
    dominatorEntry(node, isOpen) {
        const line = [html("span", {}, this.reached(node)), meter(size(node.retained_bytes), node.share)];
        const below = () =>
            node.children.length
                ? this.branch(node, node.children, isOpen)
                : this.answered("Finding dominators", ["--dominators", ...flag("object", node.id)], children =>
                      this.branch(node, children, false),
                  );
        const state = kept(`dominator ${node.id}`, {isOpen: isOpen && node.children.length > 0});
        return html("li", {}, node.child_count ? folded(line, below, state) : html("div", "leaf", line));
    }

    /**
     * The last line has what is left out, and shows more of it.
     * @param {Dominator | null} parent
     * @param {Dominator[]} largest of those directly below it
     * @param {boolean} opensFirst
     */
    branch(parent, largest, opensFirst) {
        const list = html("ul", "dominators");
        const whole = largest.length ? Math.round(largest[0].retained_bytes / largest[0].share) : 0;
        const state = kept(`below ${parent?.id}`, {shown: largest.length});
        const showMore = () => {
            const flags = ["--dominators", ...flag("object", parent?.id ?? null), `--top=${state.shown}`, "--depth=1"];
            list.lastChild?.replaceWith(html("li", {}, this.answered("Finding dominators", flags, draw)));
        };
        /** @param {Dominator[]} nodes */
        const draw = nodes => {
            const below = parent ? parent.retained_bytes - parent.bytes : whole;
            const rest = nodes.reduce((left, node) => left - node.retained_bytes, below);
            const others = button(`and ${parent ? `${count(parent.child_count - nodes.length)} ` : ""}more`, () => {
                state.shown *= 4;
                showMore();
            });
            const hasMore = parent ? parent.child_count > nodes.length : rest > 0;
            fill(
                list,
                nodes.map((node, place) => this.dominatorEntry(node, opensFirst && place === 0)),
                hasMore && html("li", "leaf rest", others, meter(size(rest), rest / whole)),
            );
            return null;
        };
        draw(largest);
        if (state.shown > largest.length) {
            showMore();
        }
        return list;
    }

    dominators() {
        return card(
            `Dominator tree ${instantWords(this.at)}`,
            "what would be freed with each object",
            this.answered("Finding dominators", ["--dominators"], roots => this.branch(null, roots, true)),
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
                                show: ({type, value}) =>
                                    type === "C" ? html("span", "code literal", charLiteral(value)) : this.value(value),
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

    /**
     * Results are mostly of one class, so only their addresses tell them apart.
     * @param {any} value
     */
    result(value) {
        const isBare = value && typeof value === "object" && isMention(value) && !contentOf(value);
        return [this.value(value), isBare && html("span", "hint code", ` @${value.id}`)];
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
                        show: (/** @type {{value: unknown}} */ row) => this.result(part(row.value)),
                    })),
                ],
            ),
        );
    }

    query() {
        const text = this.choices.get("query") ?? "";
        const box = this.queryBox;
        /** @param {Event} event */
        const onsubmit = event => {
            event.preventDefault();
            this.submit();
        };
        const form = html(
            "form",
            {class: "sections", onsubmit},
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
                      examples.map(query =>
                          html("p", "code", link(this.address({show: "query", query, draft: null}), query)),
                      ),
                  ),
        ];
    }

    view() {
        const parts = [
            {name: "histogram", title: "Histogram", make: () => this.histogram()},
            {name: "dominators", title: "Dominators", make: () => this.dominators()},
            {name: "query", title: "Query", make: () => this.query()},
            {name: "object", title: "Object", make: () => this.object()},
        ];
        const present = parts.find(({name}) => name === this.part) ?? parts[0];
        const pills = html("div");
        const drawPills = () => {
            const entries = parts
                .filter(part => part.name !== "object" || part === present)
                .map(part => ({
                    title: part.title,
                    href: part === present ? location.hash : this.address({show: part.name}),
                    isPresent: part === present,
                }));
            fill(pills, tabs("Parts of the heap", entries, "pills"));
        };
        this.queryBox.addEventListener("input", drawPills);
        drawPills();
        return [
            html("div", "subject", pills, this.subject.recording && this.instant.element),
            !this.subject.recording && this.answered("Reading the dump", [], dumpCaveats),
            present.make(),
        ];
    }
}

/** @type {SubjectView} */
export function heapView(scope, subject, choices) {
    return atChosenInstant(scope, subject, choices, at => new HeapBrowser(scope, subject, choices, at).view());
}
