/* The hunts of test suites, and in each which tests can fail. */
import {address} from "address.js";
import {answered, watched} from "answers.js";
import {breakable, html} from "dom.js";
import {count, counted, duration, started} from "format.js";
import {table} from "table.js";
import {badge, card, command, facts, heading, link, notice} from "widgets.js";

/** @type {Map<string, [title: string, tone: Tone]>} in the order of the table */
const outcomes = new Map([
    ["flaky", ["flaky", "bad"]],
    ["order", ["depends on order", "bad"]],
    ["fails", ["fails", "bad"]],
    ["known", ["known to fail", "warning"]],
    ["not-hunted", ["not hunted", "warning"]],
    ["clean", ["clean", "good"]],
    ["set-aside", ["nothing to vary", "plain"]],
]);

/** @param {SuiteTest[]} tests */
function tally(tests) {
    return html(
        "span",
        "line",
        [...outcomes].map(([name, [title, tone]]) => {
            const number = tests.filter(({outcome}) => outcome === name).length;
            return number > 0 && badge(`${title}: ${count(number)}`, tone);
        }),
    );
}

/** @param {SuiteHunt[]} hunts */
function huntsCard(hunts) {
    if (hunts.length === 0) {
        return notice(
            "empty",
            "No suite has been hunted yet",
            "A hunt tells which of a build's tests can fail, and records each failure.",
            command("reprise hunt --build mvn test"),
        );
    }
    return card(
        counted(hunts.length, "hunt"),
        null,
        table([...hunts].reverse(), [
            {
                title: "Ended",
                style: "unbroken",
                value: each => each.ended,
                show: ({id, ended}) => link(address(["suite", id]), started(ended)),
            },
            {title: "Tests", style: "number", value: each => each.tests.length},
            {title: "First test", style: "code minor", value: each => each.tests[0]?.test},
            {title: "Outcomes", value: () => null, show: each => tally(each.tests)},
        ]),
    );
}

/** @param {SuiteTest} test @param {Recording | undefined} recording */
function explanation({after, needs, polluter, not_hunted: refusal, recording: name}, recording) {
    return [
        refusal,
        recording?.hunt?.failure.message,
        name && !recording && `Its recording, ${name}, is no longer in the store.`,
        after?.length &&
            `It passes alone, and fails after ${after.join(", ")}${polluter ? ", which pollutes it" : ""}.`,
        needs?.length && `It fails alone, and passes after ${needs.join(", ")}.`,
    ].map(line => (line ? html("div", "hint", breakable(line)) : null));
}

/** @param {SuiteHunt} hunt @param {Recording[]} recordings */
function suiteCards({tests, ended, seconds, seed, orders}, recordings) {
    const byName = new Map(recordings.map(recording => [recording.name, recording]));
    /** @param {SuiteTest} test */
    const rank = test => [...outcomes.keys()].indexOf(test.outcome);
    /** @param {SuiteTest} test */
    const nameCell = test => {
        const recording = byName.get(test.recording ?? "");
        const name = recording ? link(address(["recording", recording.id]), test.test) : breakable(test.test);
        return [html("span", "code", name), explanation(test, recording)];
    };
    return [
        html(
            "div",
            "subject",
            heading(`A hunt of ${counted(tests.length, "test")}`, tally(tests)),
            facts(["Ended", started(ended)], ["Took", duration(seconds)], ["Seed", String(seed)]),
        ),
        orders < 2 &&
            notice("warning", "The tests were not run in both orders", "One that pollutes another may be missed."),
        card(
            "Tests",
            "one that failed leads to its story",
            table(
                [...tests].sort((a, b) => rank(a) - rank(b)),
                [
                    {title: "Test", style: "wide", value: test => test.test, show: nameCell},
                    {
                        title: "Outcome",
                        value: test => outcomes.get(test.outcome)?.[0],
                        show: test => badge(...(outcomes.get(test.outcome) ?? [test.outcome, "plain"])),
                    },
                    {title: "Trials", style: "number minor", value: test => test.trials},
                ],
                {search: "Search by name or outcome"},
            ),
        ),
    ];
}

/** @type {View} */
export function suitesView(scope) {
    return [heading("Hunts of test suites"), watched(scope, "Reading the store", ["list", "--suites"], huntsCard)];
}

/** @type {View} */
export function suiteView(scope, [id]) {
    return answered(scope, "Reading the store", ["list", "--suites"], (/** @type {SuiteHunt[]} */ hunts) => {
        const hunt = hunts.find(each => each.id === id);
        return hunt
            ? answered(scope, "Reading the store", ["list"], recordings => suiteCards(hunt, recordings))
            : notice("empty", "There is no such hunt", "The store keeps the latest 50.");
    });
}
