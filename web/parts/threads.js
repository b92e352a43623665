/* A thread dump. */
import {breakable, html} from "dom.js";
import {counted, isLibrary} from "format.js";
import {badge, folded, notice, stack} from "widgets.js";

const threadsShown = 200;
const threadsOpen = 3;

/** @param {ThreadAtInstant} thread */
function interest(thread) {
    return 4 * Number(Boolean(thread.held_up_by)) + 2 * Number(!thread.stack.every(isLibrary)) + Number(!thread.daemon);
}

/** @param {ThreadAtInstant} thread @param {number} place */
function threadEntry(thread, place) {
    const {name, state, holds, waits_for: awaited, held_up_by: obstacle} = thread;
    const tone = state === "RUNNABLE" ? "good" : state === "BLOCKED" ? "bad" : "plain";
    return folded(
        [
            html("span", "name", thread.count > 1 ? `${name} and ${counted(thread.count - 1, "other")}` : name),
            thread.virtual && badge("virtual", "plain"),
            badge(state.toLowerCase().replace("_", " "), tone),
        ],
        () => [
            thread.carrier && html("p", "hint", `${state === "RUNNABLE" ? "mounted on" : "pins"} ${thread.carrier}`),
            awaited && html("p", "hint", "waits for a ", breakable(awaited.class), obstacle && `, held by ${obstacle}`),
            holds.length > 0 && html("p", "hint", "holds ", breakable(holds.map(lock => `a ${lock.class}`).join(", "))),
            thread.stack.length ? stack(thread.stack) : html("p", "hint", "It runs no Java code."),
        ],
        place < threadsOpen && interest(thread) > 0,
    );
}

/**
 * The program's own threads come first.
 * @param {ThreadDump} dump
 */
export function threadDump({threads, deadlocks}) {
    const ordered = [...threads].sort((a, b) => interest(b) - interest(a));
    return html(
        "div",
        "threads",
        deadlocks.map(cycle => notice("error", "Deadlock", `${cycle.join(", ")}: each waits for the next.`)),
        ordered.slice(0, threadsShown).map(threadEntry),
        threads.length > threadsShown &&
            html("p", "hint", `and ${counted(threads.length - threadsShown, "more thread")}`),
    );
}
