/* Two runs side by side, and where they part. */
import {address, addressOf, remember} from "address.js";
import {answered, versionOf} from "answers.js";
import {breakable, html} from "dom.js";
import {endingBadge, endingText} from "ending.js";
import {count, jsonText} from "format.js";
import {table} from "table.js";
import {TimeAxis} from "time-axis.js";
import {button, card, link, notice, stack} from "widgets.js";
import {restMillis} from "zooming.js";

const OWN_DOING = "After the same inputs they act differently, over the clock, identity hashes or the order of Set.of";
/** @type {Record<string, string>} */
const partingKinds = {
    input: "They get different inputs",
    clock: "They read different times",
    switch: "They switch threads differently",
};

/**
 * Each side's event, with only the fields that say what it is or that differ.
 * @param {Parting} parting
 */
function eventTexts({events}) {
    /** @param {unknown} value */
    const text = value => (typeof value === "string" ? value : jsonText(value));
    /** @param {string} name */
    const tells = name =>
        ["tick", "kind", "operation", "input", "class", "scope", "cause"].includes(name) ||
        text(events[0]?.[name]) !== text(events[1]?.[name]);
    /** @param {unknown} value */
    const readable = value => (/[\0\uFFFD]/.test(text(value)) ? "(binary data)" : text(value));
    return events.map(
        event =>
            Object.entries(event ?? {})
                .filter(([name]) => tells(name))
                .map(([name, value]) => `${name}=${readable(value)}`)
                .join(" ") || "nothing more",
    );
}

/** @param {Difference} difference @param {Recording[]} runs */
function differenceTable({facts, input, clock, schedule, classes, collections}, runs) {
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
        ...Object.entries(facts).map(([name, sides]) => [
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

/** @param {Difference} difference */
function partingNotice({same, first, schedule}) {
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
    const thread = first.thread_name ? `thread "${first.thread_name}"` : `thread ${first.thread}`;
    return notice(
        "warning",
        `The runs part at tick ${count(first.tick)}`,
        `${first.by_program ? OWN_DOING : (partingKinds[first.kind] ?? "The programs' states differ")}, in ${thread}.`,
        stack(first.stack ?? [], 4),
    );
}

/**
 * Both axes show the same ticks, and move together.
 * @param {Scope} scope
 * @param {Recording[]} runs
 * @param {number | null} parting
 * @param {URLSearchParams} choices
 */
function pairedAxes(scope, runs, parting, choices) {
    const wanted = {from: Number(choices.get("from")), to: Number(choices.get("to"))};
    const ticks = Math.max(...runs.map(run => run.ticks));
    /** @type {TimeAxis[]} */
    const axes = [];
    let resting = 0;
    /** @param {TickRange} range */
    const onRange = range => {
        axes.forEach(each => {
            each.zooming.range = range;
            each.drawSoon();
        });
        clearTimeout(resting);
        resting = setTimeout(() => scope.signal.aborted || remember({...range}), restMillis);
    };
    const controls = html(
        "div",
        "aside",
        html("span", "hint", "Drag to zoom both; click to open an instant."),
        button("+", () => axes[0]?.zooming.zoom(1 / 2), "Zoom in"),
        button("−", () => axes[0]?.zooming.zoom(2), "Zoom out"),
        button("Whole runs", () => axes[0]?.zooming.showAll()),
    );
    const cards = html(
        "div",
        "columns at-top",
        runs.map(run => {
            /** @param {number | null} at */
            const instant = at => address(["recording", run.id, "run"], {at});
            return card(
                link(instant(parting), run.name),
                endingBadge(run),
                answered(
                    {...scope, version: versionOf(run)},
                    "Replaying",
                    ["activity", run.id],
                    (/** @type {Activity} */ activity) => {
                        const from =
                            activity.program_tick > ticks / 4 ? Math.min(activity.program_tick, parting ?? ticks) : 0;
                        const each = new TimeAxis(
                            scope,
                            {...activity, ticks},
                            axes[0]?.zooming.range ?? (wanted.to > wanted.from ? wanted : {from, to: ticks}),
                            {onRange, onPick: tick => location.assign(instant(Math.min(tick, run.ticks)))},
                        );
                        each.zooming.picked = parting;
                        axes.push(each);
                        return each.element;
                    },
                ),
            );
        }),
    );
    return [controls, cards];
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
                                  style: "code minor",
                                  value: each => each.command,
                                  show: each => html("span", "clipped", each.command),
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
            (/** @type {Difference} */ difference) => [
                partingNotice(difference),
                pairedAxes(scope, [own, other], difference.first?.tick ?? null, choices),
                differenceTable(difference, [own, other]),
            ],
        );
    });
}
