/* The instant of a recording that a view is about. */
import {answered, flag, isReport} from "answers.js";
import {html} from "dom.js";
import {count} from "format.js";

/**
 * The end is the default, which is how a report has it.
 * @param {string | number | null} at
 */
export function atFlag(at) {
    return flag("at", String(at).toLowerCase() === "end" ? null : at);
}

/**
 * The end of a recording that is being made moves on, and an object's address would not hold there.
 * @param {Subject} subject
 */
export function endOf({recording}) {
    return !recording ? null : recording.state === "running" && !isReport ? String(recording.ticks) : "end";
}

/** @param {string | number | null} at */
export function instantWords(at) {
    const text = String(at);
    if (/^\d+$/.test(text)) {
        return `at tick ${count(Number(text))}`;
    }
    return at === null ? "" : text === "oom" ? "when memory ran out" : text === "end" ? "at the end" : `at ${text}`;
}

/**
 * Unless the user has named one, it is where the heap ran out, since what filled it may be gone by the end.
 * @param {Scope} scope
 * @param {Subject} subject
 * @param {URLSearchParams} choices
 * @param {(at: string | null) => Content} show which gets null for a dump
 */
export function atChosenInstant(scope, subject, choices, show) {
    const wanted = choices.get("at");
    if (wanted || !subject.recording) {
        return show(wanted && subject.recording && wanted.toLowerCase() !== "end" ? wanted : endOf(subject));
    }
    return answered(
        scope,
        "Reading the log",
        ["activity", subject.word, ...(isReport ? [] : ["--log-only"])],
        (/** @type {Activity} */ activity) => show(activity.exhausted_tick ? "oom" : endOf(subject)),
    );
}

/** @param {string | null} at @param {(at: string) => void} go */
export function instantForm(at, go) {
    const box = html("input", {value: at, size: 14, title: "a tick, 50%, +90s, gc:3, oom or end"});
    /** @param {Event} event */
    const onsubmit = event => {
        event.preventDefault();
        go(box.value.trim());
    };
    box.addEventListener("focus", () => box.select());
    const element = html(
        "form",
        {class: "line", onsubmit},
        html("label", "line hint", "Instant", box),
        html("button", {type: "submit"}, "Go"),
    );
    return {element, box};
}
