/* A hunted bug: what it takes, its cause, and its steps as an interleaving with a column for each thread. */
import {addressOf} from "address.js";
import {isReport} from "answers.js";
import {breakable, html, seriesName} from "dom.js";
import {count, counted, duration, unqualified} from "format.js";
import {stack} from "stack.js";
import {badge, card, facts, link, notice} from "widgets.js";

/* More would be too narrow to read, so each step then names its thread instead. */
const mostColumns = 4;
const mainThread = 1;

/** @type {Record<string, string>} by the names that --without takes */
const variations = {
    gc: "the moment of a collection",
    liveness: "a collection that ignores dead locals",
    notify: "which waiter notify wakes",
    spurious: "a spurious wake-up",
    timeouts: "a sleep or short timeout that overtakes a thread",
    hashes: "identity hashes",
    "set-order": "the order of Set.of and Map.of",
    "class-init": "which thread initialises a class",
    mounting: "the order in which virtual threads get a carrier",
    carriers: "more carriers for virtual threads",
    clock: "the clock's exact reading, or a timer that is a little late",
    date: "the date or the time of day",
    "short-io": "a short read or write",
    "directory-order": "the order of a directory's entries",
    ports: "a freed port that is handed out again",
    processors: "the number of processors",
    memory: "a stale read, or a weak update that fails",
};

/** @type {Record<string, string>} */
const staleCauses = {
    x86: "x86 hardware can do this.",
    arm: "x86 hardware cannot do this; a processor such as Arm, or a compiler, may.",
    compiler: "No processor does this, but a compiler may.",
    "32-bit": "Only a 32-bit JVM may do this.",
};

/** @param {Hunt} hunt */
function conditions(hunt) {
    /** @param {string} name */
    const words = name => variations[name] ?? name;
    if (hunt.fails_always) {
        return ["It fails on every schedule that was tried: this is no heisenbug."];
    }
    const plainly = "It fails when each thread runs until it blocks and nothing is varied";
    if (hunt.passes === false) {
        return [`${plainly}. There were too few trials to tell whether it ever passes.`];
    }
    if (hunt.fails_plainly) {
        const differences = (hunt.passes_with ?? []).map(name => `One that passes differs in ${words(name)}.`);
        return [`${plainly}; other trials pass.`, ...differences];
    }
    return [
        `It takes ${counted(hunt.preemptions, "preemption")}.`,
        ...(hunt.shrunk_in_part ? ["Shrinking ran out of effort or time, so fewer may do."] : []),
        ...(hunt.mattered ?? []).map(name => `It depends on ${words(name)}.`),
    ];
}

/**
 * With its id, if another thread of these steps has the same name.
 * @param {StoryStep} step
 * @param {StoryStep[]} steps
 */
function threadName({thread, thread_id: id}, steps) {
    const hasTwin = id && steps.some(other => other.thread === thread && other.thread_id && other.thread_id !== id);
    return hasTwin ? `${thread} #${id}` : thread;
}

/**
 * The story ends with the failure, or with where each thread then is.
 * @param {StoryStep[]} story
 * @param {number} index
 */
function toneOf(story, index) {
    const {tick, text, stale} = story[index];
    if (stale || text.startsWith("is preempted")) {
        return stale ? "stale" : "preempted";
    }
    return tick === story[story.length - 1].tick ? "failing" : "";
}

/** @param {Subject} subject @param {StaleRead} stale */
function staleNote(subject, {missed, remedy, takes}) {
    return html(
        "div",
        "note",
        badge("stale read", "warning"),
        " It misses ",
        link(addressOf(subject, "run", {at: missed.tick}), `the store at tick ${count(missed.tick)}`),
        `. To forbid that, ${remedy}. ${staleCauses[takes] ?? ""}`,
    );
}

/** @param {Subject} subject @param {StoryStep} step */
function stepLinks(subject, {tick, text, thread_id: thread}) {
    const isThrow = text.startsWith("throws");
    /* A test's runner only throws it again, and `end` is where it began. */
    const isEnd = isThrow && thread === mainThread && subject.recording?.thrown;
    /* The tick of a throw is counted by then, and its frame may be gone. */
    const at = isEnd ? "end" : isThrow ? tick - 1 : tick;
    const whose = isEnd ? null : thread;
    return [
        link(addressOf(subject, "run", {at, thread: whose}), count(tick)),
        !isReport && link(addressOf(subject, "steps", {from: at, thread: whose}), "variables"),
    ];
}

/** @param {Subject} subject @param {StoryStep[]} story */
function interleaving(subject, story) {
    const names = story.map(step => threadName(step, story));
    const threads = [...new Set(names.flatMap(name => name ?? []))];
    const rows = `2 / span ${story.length}`;
    /** @param {number} index */
    const paint = index => ({"--thread": `var(--${seriesName(index)})`, "grid-column": index + 2});
    const steps = story.map((step, index) => {
        const name = names[index];
        const place = name === null ? {"grid-column": "2 / -1"} : paint(threads.indexOf(name));
        return [
            html("div", {class: "when", style: {"grid-row": index + 2}}, stepLinks(subject, step)),
            html(
                "div",
                {class: `step ${toneOf(story, index)}`, style: {...place, "grid-row": index + 2}},
                name !== null && html("span", "who", `${name} `),
                html("span", {}, breakable(unqualified(step.text))),
                stack(step.at, 8, unqualified),
                step.stale && staleNote(subject, step.stale),
            ),
        ];
    });
    const style = threads.length > mostColumns || innerWidth <= 860 ? "in-one-column" : "in-columns";
    return html(
        "div",
        {class: `interleaving ${style}`, style: {"--threads": Math.max(threads.length, 1)}},
        html("div", "when hint", "tick"),
        threads.map((name, index) => [
            html("div", {class: "thread", style: paint(index)}, name),
            html("div", {class: "lifeline", style: {...paint(index), "grid-row": rows}}),
        ]),
        steps,
    );
}

/** @param {StoryStep[]} cause */
function causeCard(cause) {
    /** @param {string} role */
    const letter = role => String.fromCharCode("A".charCodeAt(0) + cause.findIndex(step => step.role === role));
    return card(
        `It happens if ${letter("first")} comes before ${letter("second")}, and not the other way round`,
        null,
        html(
            "ol",
            {class: "cause", type: "A"},
            cause.map(step =>
                html(
                    "li",
                    {},
                    html("span", "name", `${threadName(step, cause) ?? ""} `),
                    breakable(unqualified(step.text)),
                    stack(step.at, 8, unqualified),
                ),
            ),
        ),
    );
}

/** @type {SubjectView} */
export function bugView(_, subject) {
    const hunt = subject.recording?.hunt;
    return (
        hunt && [
            notice(
                "error",
                `The hunt found a failure: ${hunt.failure.kind}`,
                hunt.failure.message,
                html("p", "conditions", conditions(hunt).join(" ")),
                facts(["Trials", count(hunt.trials)], ["Searched for", duration(hunt.seconds)]),
            ),
            hunt.cause?.length ? causeCard(hunt.cause) : null,
            hunt.story?.length
                ? card("How it happens", "time runs downwards", interleaving(subject, hunt.story))
                : null,
        ]
    );
}
