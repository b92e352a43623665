/* How a recording ended. */
import {badge} from "widgets.js";

/** @param {Recording} recording */
export function endingText({state, exit_status: status, hunt}) {
    if (hunt?.failure) {
        return `hunted: ${hunt.failure.kind}`;
    }
    return status === null ? (state === "complete" ? "failed" : state) : `exit ${status}`;
}

/** @param {Recording} recording */
export function endingBadge(recording) {
    const text = endingText(recording);
    return badge(text, text === "exit 0" ? "good" : text === "running" || text === "incomplete" ? "warning" : "bad");
}
