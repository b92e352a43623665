/* Where every number comes from: a command's JSON, from the server or from within a report. */
import {fill, html} from "dom.js";
import {commandLine, duration} from "format.js";
import {command, notice} from "widgets.js";

/** @type {Settings} */
export const settings = JSON.parse(document.getElementById("settings")?.textContent ?? "{}");
export const isReport = Boolean(settings.answers);

const refreshMillis = 1000;

class NotInReport extends Error {}

/**
 * A Java long may have more digits than a number holds.
 * @param {string} _
 * @param {unknown} value
 * @param {{source?: string}} context
 */
function keepLongsExact(_, value, {source = ""} = {}) {
    return !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

/** @param {number} millis */
export function pause(millis) {
    return new Promise(resolve => setTimeout(resolve, millis));
}

/** @param {Scope} scope @param {string[]} question @returns {Promise<Reply>} */
async function askOnce(scope, question) {
    const text = JSON.stringify(question);
    if (settings.answers) {
        const kept = settings.answers.find(([asked]) => JSON.stringify(asked) === text);
        if (!kept) {
            throw new NotInReport();
        }
        return kept[1];
    }
    const query = new URLSearchParams({q: text, v: scope.version ?? ""});
    const response = await fetch(`ask?${query}`, {signal: scope.signal}).catch(() => {
        throw new Error("The server does not answer. Start `reprise web` again, and open the address that it prints.");
    });
    if (!response.ok) {
        throw new Error(await response.text());
    }
    const body = await response.text();
    return JSON.parse(body, ["heap", "diff"].includes(question[0]) && /\d{16}/.test(body) ? keepLongsExact : undefined);
}

/**
 * @param {Scope} scope
 * @param {string[]} question a command, its operands, and flags as --name=value
 * @param {(reply: Reply) => void} [onProgress]
 * @returns {Promise<any>} what the command prints with --json
 */
export async function ask(scope, question, onProgress) {
    const begun = performance.now();
    for (;;) {
        const reply = await askOnce(scope, question);
        scope.signal.throwIfAborted();
        if (reply.error) {
            throw new Error(reply.error);
        }
        if ("result" in reply) {
            return reply.result;
        }
        onProgress?.(reply);
        await pause(Math.min(15 + (performance.now() - begun) / 10, 300));
    }
}

/**
 * A flag for a question, unless it has no value.
 * @param {string} name
 * @param {string | number | null} value
 */
export function flag(name, value) {
    return value === null || value === "" ? [] : [`--${name}=${value}`];
}

/** @param {string} activity such as "Looking for races" */
export function progressBar(activity) {
    const bar = html("progress", {"aria-label": activity});
    const text = html("span", {}, `${activity}…`);
    /** @param {Reply} reply */
    const update = ({progress, queued, seconds}) => {
        const elapsed = seconds ? ` ${duration(seconds)}` : "";
        text.textContent = queued ? "Waiting for another analysis to end…" : `${activity}…${elapsed}`;
        if (typeof progress === "number") {
            bar.value = progress;
        }
    };
    return {element: html("div", {class: "waiting", "aria-busy": "true"}, bar, text), update};
}

/** @param {unknown} error @param {string[]} [question] */
export function failure(error, question) {
    /* A question for the debugger is no command line. */
    const line = question && question[0] !== "debug" && command(commandLine(question));
    if (error instanceof NotInReport) {
        return notice(
            "empty",
            "This report does not hold that",
            "With the recording, `reprise web` shows it, and so does:",
            line,
        );
    }
    return notice("error", "That did not work", error instanceof Error ? error.message : String(error), line);
}

/**
 * An element that shows progress, and then the answer or why there is none.
 * @param {Scope} scope
 * @param {string} activity
 * @param {string[]} question
 * @param {(answer: any) => Content} show
 */
export function answered(scope, activity, question, show) {
    const progress = progressBar(activity);
    const box = html("div", "answer", progress.element);
    ask(scope, question, progress.update)
        .then(
            answer => scope.signal.aborted || fill(box, show(answer)),
            error => fill(box, failure(error, question)),
        )
        .catch(error => {
            fill(box, failure(error, question));
            reportError(error);
        });
    return box;
}

/**
 * Asks again and again while the page is in sight, and tells of each answer that is new.
 * @param {Scope} scope
 * @param {string[]} question
 * @param {(answer: any) => unknown} onChange
 */
export async function watch(scope, question, onChange) {
    for (let known = ""; ; await pause(refreshMillis)) {
        scope.signal.throwIfAborted();
        const answer = known && document.hidden ? JSON.parse(known) : await ask(scope, question);
        if (known !== JSON.stringify(answer)) {
            known = JSON.stringify(answer);
            await onChange(answer);
        }
    }
}

/**
 * As `answered`, for an answer that may change.
 * @param {Scope} scope
 * @param {string} activity
 * @param {string[]} question
 * @param {(answer: any) => Content} show
 */
export function watched(scope, activity, question, show) {
    const box = html("div", "answer", progressBar(activity).element);
    watch(scope, question, answer => fill(box, show(answer))).catch(error => fill(box, failure(error, question)));
    return box;
}

/**
 * For a part of a view that is replaced: each scope ends the one before.
 * @param {Scope} parent
 */
export function successiveScopes(parent) {
    let present = new AbortController();
    parent.signal.addEventListener("abort", () => present.abort());
    return () => {
        present.abort();
        present = new AbortController();
        return {...parent, signal: present.signal};
    };
}

/**
 * What is known of a recording holds until it has more events.
 * @param {Recording} recording
 */
export function versionOf({id, events}) {
    return `${id}:${events}`;
}
