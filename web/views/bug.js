/* A hunted bug as an interleaving: a column for each thread, and the steps from the first preemption to the failure. */
import {addressOf} from "address.js";
import {breakable, html, seriesName} from "dom.js";
import {count, duration, unqualified} from "format.js";
import {card, facts, link, notice, stack} from "widgets.js";

/**
 * The story ends with the failure, or with where each thread then is.
 * @param {StoryStep[]} story
 * @param {number} index
 */
function toneOf(story, index) {
    const {tick, text} = story[index];
    return text.startsWith("is preempted") ? "preempted" : tick === story[story.length - 1].tick ? "failing" : "";
}

/** @param {Subject} subject @param {StoryStep[]} story */
function interleaving(subject, story) {
    const threads = [...new Set(story.flatMap(({thread}) => thread ?? []))];
    const rows = `2 / span ${story.length}`;
    /** @param {number} index */
    const paint = index => ({"--thread": `var(--${seriesName(index)})`, "grid-column": index + 2});
    const steps = story.map(({tick, thread, text, at}, index) => {
        const place = thread === null ? {"grid-column": "2 / -1"} : paint(threads.indexOf(thread));
        return [
            html(
                "div",
                {class: "when", style: {"grid-row": index + 2}},
                link(addressOf(subject, "run", {at: tick}), count(tick)),
            ),
            html(
                "div",
                {class: `step ${toneOf(story, index)}`, style: {...place, "grid-row": index + 2}},
                thread !== null && html("span", "who", `${thread} `),
                html("span", {}, breakable(unqualified(text))),
                stack(at, 8, unqualified),
            ),
        ];
    });
    return html(
        "div",
        "scrolls",
        html(
            "div",
            {class: "interleaving", style: {"--threads": Math.max(threads.length, 1)}},
            html("div", "when hint", "tick"),
            threads.map((name, index) => [
                html("div", {class: "thread", style: paint(index)}, name),
                html("div", {class: "lifeline", style: {...paint(index), "grid-row": rows}}),
            ]),
            steps,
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
                facts(
                    ["Trials", count(hunt.trials)],
                    ["Searched for", duration(hunt.seconds)],
                    ["Preemptions needed", count(hunt.preemptions)],
                ),
            ),
            card(
                "How it happens",
                "time runs downwards; a tick opens that instant",
                hunt.story?.length
                    ? interleaving(subject, hunt.story)
                    : html("p", "hint", "It fails whatever the schedule."),
            ),
        ]
    );
}
