/* How a recording ended. */
import {badge} from "widgets.js";

/* Of a node that was crashed, or that outlived its trial. */
const killedStatus = 137;
/** @type {Map<string, Tone>} any other ending is bad */
const tones = new Map([
    ["exit 0", "good"],
    ["running", "warning"],
    ["incomplete", "warning"],
    ["stopped", "plain"],
]);

/** @param {Recording} recording */
export function endingText({name, state, exit_status: status, thrown, hunt, system}) {
    const failure = system?.failure.recording === name ? system.failure : hunt?.failure;
    if (failure) {
        return `hunted: ${failure.kind}`;
    }
    if (system && status === killedStatus) {
        return "stopped";
    }
    if (thrown) {
        return thrown.replace(/^.*[.$](?=.)/s, "");
    }
    return status === null ? (state === "complete" ? "failed" : state) : `exit ${status}`;
}

/** @param {Recording} recording */
export function endingBadge(recording) {
    const text = endingText(recording);
    return badge(text, tones.get(text) ?? "bad");
}
