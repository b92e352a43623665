/* Two runs side by side, and where they part. */
import {address, addressOf, remember} from "address.js";
import {answered, pause, successiveScopes, versionOf} from "answers.js";
import {breakable, fill, html} from "dom.js";
import {endingBadge, endingText} from "ending.js";
import {count, jsonText} from "format.js";
import {stack} from "stack.js";
import {activityIn} from "stretches.js";
import {table} from "table.js";
import {TimeAxis} from "time-axis.js";
import {button, card, commandEnd, facts, link, notice} from "widgets.js";
import {restMillis} from "zooming.js";

const OWN_DOING = "After the same inputs they act differently, over the clock, identity hashes or the order of Set.of";
/** @type {Record<string, string>} */
const partingKinds = {
    input: "They get different inputs",
    clock: "They read different times",
    switch: "They switch threads differently",
    state: "After the same inputs their states differ, over identity hashes or arguments",
};

/** @type {Record<string, string>} */
const switchCauses = {slice: "its time is up", yield: "it yields", block: "it has to wait"};

/** @param {unknown} value */
function readable(value) {
    const text = jsonText(value) ?? "nothing";
    return typeof value === "string" && /[\0\uFFFD]/.test(value) ? "binary data" : text;
}

/**
 * What an event is, and the fields that those words have used up.
 * @param {Record<string, any>} event
 * @returns {[string, string[]]}
 */
function headline({kind, operation, result, to, cause, event, class: name, scope}) {
    switch (kind) {
        case "world":
            return [`${operation.replaceAll("_", " ")} returns ${readable(result ?? 0)}`, ["operation", "result"]];
        case "switch":
            return [`thread ${to} takes over, since ${switchCauses[cause] ?? cause}`, ["to", "cause"]];
        case "class":
            return [`${event} of ${name}`, ["event", "class"]];
        case "gc":
            return [`a ${scope} collection for ${cause}`, ["scope", "cause"]];
        default:
            return [kind, []];
    }
}

/**
 * Each side's event in words, with those of its other fields that differ.
 * @param {Parting} parting
 */
function eventTexts({events}) {
    /** @param {string} name */
    const tells = name => name === "input" || jsonText(events[0]?.[name]) !== jsonText(events[1]?.[name]);
    return events.map(event => {
        if (!event) {
            return "nothing more";
        }
        const [words, used] = headline(event);
        const others = Object.keys(event).filter(
            name => !["tick", "kind", "blob", ...used].includes(name) && tells(name),
        );
        const details = others.map(name => `; ${name.replaceAll("_", " ")} ${readable(event[name])}`);
        return `at tick ${count(Number(event.tick))}, ${words}${details.join("")}`;
    });
}

/** @param {Difference} difference @param {Recording[]} runs */
function differenceTable({facts: unlike, input, clock, schedule, classes, collections}, runs) {
    /** @type {[string, Parting | null][]} */
    const partings = [
        ["input", input],
        ["clock reading", clock],
        ["thread switch", schedule],
        ["class loaded", classes.load],
        ["class initialised", classes.init],
        ["collection", collections.first],
    ];
    const rows = [
        ...Object.entries(unlike).map(([name, sides]) => [
            name.replace("_", " "),
            ...sides.map(side => (typeof side === "number" ? count(side) : [side ?? "none"].flat().join(" "))),
        ]),
        ...partings.flatMap(([name, parting]) => (parting ? [[`first other ${name}`, ...eventTexts(parting)]] : [])),
        ...(classes.only_in.some(names => names.length)
            ? [
                  [
                      "classes in this run only",
                      ...classes.only_in.map(
                          names =>
                              `${names.slice(0, 8).join(", ") || "none"}${names.length > 8 ? ` and ${count(names.length - 8)} more` : ""}`,
                      ),
                  ],
              ]
            : []),
    ];
    return (
        rows.length > 0 &&
        card(
            "Differences",
            null,
            table(rows, [
                {title: "What", value: row => row[0]},
                ...runs.map(({name}, side) => ({
                    title: name,
                    style: "code half",
                    value: (/** @type {string[]} */ row) => row[1 + side],
                    show: (/** @type {string[]} */ row) => breakable(row[1 + side]),
                })),
            ]),
        )
    );
}

/** @param {Difference} difference @param {Recording[]} runs */
function partingNotice({same, first, schedule, facts: unlike}, runs) {
    if (!first && schedule) {
        return notice("good", "No input differs but the clock", "The program has one thread, so no switch matters.");
    }
    if (!first) {
        return notice(
            "good",
            same ? "The runs are the same" : "The program does the same in both",
            same ? "Inputs, switches, classes and collections all agree." : "Only the machine's own decisions differ.",
        );
    }
    const start = unlike.command ? " Their command lines differ too, which may be why." : "";
    const thread = first.thread_name ? `thread "${first.thread_name}"` : `thread ${first.thread}`;
    return notice(
        "warning",
        `The runs part at tick ${count(first.tick)}`,
        `${first.by_program ? OWN_DOING : (partingKinds[first.kind] ?? partingKinds.state)}, in ${thread}.${start}`,
        facts(
            ...eventTexts(first).map((text, side) => /** @type {[string, string]} */ ([`In ${runs[side].name}`, text])),
        ),
        stack(first.stack ?? [], 4),
    );
}

/** Both axes show the same ticks, and move together. */
class PairedAxes {
    /**
     * @param {Scope} scope
     * @param {Recording[]} runs
     * @param {number | null} parting
     * @param {URLSearchParams} choices
     */
    constructor(scope, runs, parting, choices) {
        this.scope = scope;
        this.parting = parting;
        this.wanted = {from: Number(choices.get("from")), to: Number(choices.get("to"))};
        this.ticks = Math.max(...runs.map(run => run.ticks));
        /** @type {{axis: TimeAxis, run: Recording, whole: Activity, title: HTMLElement}[]} */
        this.sides = [];
        this.nextScope = successiveScopes(scope);
        const zooming = () => this.sides[0]?.axis.zooming;
        this.controls = html(
            "div",
            "aside",
            html("span", "hint", "Drag to zoom both; click to pick an instant."),
            button("+", () => zooming()?.zoom(1 / 2), "Zoom in"),
            button("−", () => zooming()?.zoom(2), "Zoom out"),
            button("Whole runs", () => zooming()?.showAll()),
        );
        this.cards = html(
            "div",
            "columns at-top",
            runs.map(run => {
                const title = html("span");
                const question = ["activity", run.id];
                const axis = answered({...scope, version: versionOf(run)}, "Replaying", question, whole =>
                    this.add(run, whole, title),
                );
                return card(run.name, [title, endingBadge(run)], axis);
            }),
        );
    }

    /** @param {Recording} run @param {Activity} whole @param {HTMLElement} title */
    add(run, whole, title) {
        const {ticks, wanted, parting} = this;
        const from = whole.program_tick > ticks / 4 ? Math.min(whole.program_tick, parting ?? ticks) : 0;
        const range = this.sides[0]?.axis.zooming.range ?? (wanted.to > wanted.from ? wanted : {from, to: ticks});
        const axis = new TimeAxis(this.scope, {...whole, ticks}, range, {
            onRange: shown => this.show(shown, true),
            onPick: tick => this.pick(tick),
        });
        this.sides.push({axis, run, whole, title});
        this.pick(this.sides[0].axis.zooming.picked ?? parting);
        this.show(axis.zooming.range, false);
        return axis.element;
    }

    /** @param {number | null} tick */
    pick(tick) {
        for (const {axis, run, title} of this.sides) {
            const at = tick === null ? null : Math.min(tick, run.ticks);
            axis.zooming.picked = tick;
            axis.zooming.placeMarker();
            fill(
                title,
                link(address(["recording", run.id, "run"], {at}), at === null ? "Open" : `Open at tick ${count(at)}`),
            );
        }
    }

    /** @param {TickRange} range @param {boolean} hasMoved */
    async show(range, hasMoved) {
        const scope = this.nextScope();
        for (const {axis, whole} of this.sides) {
            axis.zooming.range = range;
            if (range.from < axis.activity.from || Math.min(range.to, whole.ticks) > axis.activity.to) {
                axis.show(whole);
            }
            axis.drawSoon();
        }
        this.cards.setAttribute("aria-busy", "true");
        await pause(hasMoved ? restMillis : 0);
        if (hasMoved && !scope.signal.aborted) {
            remember({...range});
        }
        for (const {axis, run, whole} of this.sides) {
            const activity = await activityIn({...scope, version: versionOf(run)}, run.id, whole, range);
            if (scope.signal.aborted) {
                return;
            }
            axis.show(activity);
        }
        this.cards.removeAttribute("aria-busy");
    }
}

/** @type {SubjectView} */
export function compareView(scope, subject, choices) {
    return answered(scope, "Reading the store", ["list"], (/** @type {Recording[]} */ all) => {
        const others = all.filter(({id}) => id !== subject.word).reverse();
        const [own, other] = [subject.recording, others.find(({id}) => id === choices.get("with"))];
        if (!own || !other) {
            return others.length === 0
                ? notice("empty", "There is nothing to compare with", "Record the program once more.")
                : card(
                      "Choose the other run",
                      null,
                      table(
                          others,
                          [
                              {
                                  title: "Name",
                                  value: each => each.name,
                                  show: each => link(addressOf(subject, "compare", {with: each.id}), each.name),
                              },
                              {
                                  title: "Command",
                                  style: "wide minor",
                                  value: each => each.command,
                                  show: each => commandEnd(each.command),
                              },
                              {title: "Ended", value: endingText, show: endingBadge},
                          ],
                          {search: "Search by name, command or ending"},
                      ),
                  );
        }
        return answered(
            {...scope, version: [own, other].map(versionOf).join()},
            "Comparing",
            ["diff", own.id, other.id],
            (/** @type {Difference} */ difference) => {
                const {controls, cards} = new PairedAxes(scope, [own, other], difference.first?.tick ?? null, choices);
                return [
                    partingNotice(difference, [own, other]),
                    controls,
                    cards,
                    differenceTable(difference, [own, other]),
                ];
            },
        );
    });
}
