/* A thread dump. Virtual threads that are alike come as one entry with their number. */
import {kept} from "address.js";
import {breakable, fill, html} from "dom.js";
import {count, counted, isLibrary} from "format.js";
import {stack} from "stack.js";
import {badge, button, folded, notice} from "widgets.js";

const threadsAtFirst = 50;
const threadsOpen = 3;

/** @param {ThreadAtInstant} thread */
export function stateWords({state}) {
    return state.toLowerCase().replace("_", " ");
}

/** @param {ThreadAtInstant} thread @param {number | null} chosen */
function interest(thread, chosen) {
    const isOwn = !thread.stack.every(isLibrary);
    const marks = [thread.id === chosen, thread.held_up_by, thread.current && isOwn, isOwn, !thread.daemon];
    return marks.reduce((/** @type {number} */ sum, mark) => 2 * sum + Number(Boolean(mark)), 0);
}

/** @param {ThreadAtInstant} thread @param {boolean} isOpen */
function threadEntry(thread, isOpen) {
    const {name, state, holds = [], waits_for: awaited, held_up_by: obstacle, count: alike = 1} = thread;
    const tone = state === "RUNNABLE" ? "good" : state === "BLOCKED" ? "bad" : "plain";
    return folded(
        [
            html("span", "name", alike > 1 ? `${name} and ${counted(alike - 1, "other")}` : name),
            thread.virtual && badge("virtual", "plain"),
            badge(stateWords(thread), tone),
            thread.current && badge("runs now", "warning"),
        ],
        () => [
            thread.carrier && html("p", "hint", `${state === "RUNNABLE" ? "mounted on" : "pins"} ${thread.carrier}`),
            thread.carries && html("p", "hint", `carries ${thread.carries}`),
            awaited && html("p", "hint", "waits for a ", breakable(awaited.class), obstacle && `, held by ${obstacle}`),
            holds.length > 0 && html("p", "hint", "holds ", breakable(holds.map(lock => `a ${lock.class}`).join(", "))),
            thread.stack.length ? stack(thread.stack) : html("p", "hint", "It runs no Java code."),
        ],
        kept(`thread ${thread.id} ${name}`, {isOpen}),
    );
}

/**
 * The chosen thread comes first, and then the program's own.
 * @param {ThreadAtInstant[]} threads
 * @param {number | null} chosen
 */
export function threadList(threads, chosen = null) {
    const ordered = [...threads].sort((a, b) => interest(b, chosen) - interest(a, chosen) || b.count - a.count);
    const state = kept("threads", {shown: threadsAtFirst});
    const list = html("div", "threads");
    const draw = () => {
        const rest = ordered.slice(state.shown).reduce((sum, thread) => sum + (thread.count ?? 1), 0);
        const showMore = () => {
            state.shown *= 4;
            draw();
        };
        fill(
            list,
            ordered
                .slice(0, state.shown)
                .map((thread, place) => threadEntry(thread, place < threadsOpen && interest(thread, chosen) > 0)),
            rest > 0 && html("div", "table-foot", `and ${count(rest)} more`, button("Show more", showMore)),
        );
    };
    draw();
    return list;
}

/** @param {ThreadDump} dump */
export function deadlockNotices({deadlocks}) {
    return deadlocks.map(cycle => notice("error", "Deadlock", `${cycle.join(", ")}: each waits for the next.`));
}
