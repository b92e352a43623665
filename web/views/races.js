/* A run's data races, each with its two accesses side by side. */
import {addressOf} from "address.js";
import {answered, isReport} from "answers.js";
import {html} from "dom.js";
import {count, counted} from "format.js";
import {stack} from "stack.js";
import {badge, card, link, notice} from "widgets.js";

/** @param {Subject} subject @param {Access} access */
function accessColumn(subject, {write, thread, thread_id: id, tick, stack: frames}) {
    return html(
        "div",
        {},
        html(
            "p",
            "line",
            badge(write ? "write" : "read", write ? "bad" : "plain"),
            html("span", "name", thread),
            link(addressOf(subject, "run", {at: tick, thread: id}), `tick ${count(tick)}`),
        ),
        stack(frames ?? []),
    );
}

/** @param {Subject} subject @param {Race} race */
function raceCard(subject, race) {
    return card(
        html("span", "code", race.field, typeof race.index === "number" && `, element ${count(race.index)}`),
        [race.benign && badge("benign"), counted(race.count, "time")],
        html(
            "div",
            "columns",
            race.accesses.map(access => accessColumn(subject, access)),
        ),
    );
}

/** @type {SubjectView} */
export function racesView(scope, subject, choices) {
    const withBenign = choices.has("benign");
    const other =
        !isReport &&
        link(
            addressOf(subject, "races", {benign: withBenign ? null : "yes"}),
            withBenign ? "Hide the class library's deliberate races" : "Also show the class library's deliberate races",
        );
    return answered(
        scope,
        "Looking for races",
        ["races", subject.word, ...(withBenign ? ["--benign"] : [])],
        (/** @type {Race[]} */ races) =>
            races.length === 0
                ? notice(
                      "good",
                      "No data race in this run",
                      "Another schedule may have one: `reprise hunt` tries many.",
                      other,
                  )
                : [
                      html(
                          "p",
                          "hint",
                          `${counted(races.length, "race")}: two threads reach one field, at least one writes, and nothing orders them. `,
                          other,
                      ),
                      races.map(race => raceCard(subject, race)),
                  ],
    );
}
