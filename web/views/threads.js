/* All threads at one instant, however many: their number by state, the carriers of virtual ones, and their stacks. */
import {addressOf, kept} from "address.js";
import {answered} from "answers.js";
import {breakable, fill, html} from "dom.js";
import {dumpCaveats} from "dump.js";
import {count, counted, isLibrary} from "format.js";
import {atFlag, endOf, instantForm, instantWords} from "instant.js";
import {table} from "table.js";
import {deadlockNotices, stateWords, threadList} from "thread-dump.js";
import {badge, card, meter} from "widgets.js";

/** @param {ThreadAtInstant[]} threads */
function total(threads) {
    return threads.reduce((sum, thread) => sum + (thread.count ?? 1), 0);
}

/**
 * How many are in each state at each of the program's lines.
 * @param {ThreadAtInstant[]} threads
 */
function censusTable(threads) {
    /** @type {Map<string, {kind: string, state: string, place: string, number: number}>} */
    const rows = new Map();
    for (const thread of threads) {
        const place = thread.stack.find(frame => !isLibrary(frame)) ?? "only in the JDK";
        const row = {kind: thread.virtual ? "virtual" : "platform", state: stateWords(thread), place, number: 0};
        const key = JSON.stringify(row);
        rows.set(key, {...row, number: (rows.get(key)?.number ?? 0) + (thread.count ?? 1)});
    }
    const all = total(threads);
    return table(
        [...rows.values()].sort((a, b) => b.number - a.number),
        [
            {
                title: "Threads",
                style: "number",
                value: row => row.number,
                show: row => meter(count(row.number), row.number / all),
            },
            {title: "Kind", style: "minor", value: row => row.kind},
            {title: "State", style: "unbroken", value: row => row.state},
            {title: "At", style: "code wide", value: row => row.place, show: row => breakable(row.place)},
        ],
        {page: 10},
    );
}

/** @param {ThreadAtInstant[]} threads */
function carriersCard(threads) {
    const mounted = threads.filter(({carrier}) => carrier);
    return (
        mounted.length > 0 &&
        card(
            "Carriers in use",
            "one is pinned while its virtual thread waits on it",
            table(mounted, [
                {title: "Carrier", value: thread => thread.carrier},
                {title: "Virtual thread", value: thread => thread.name},
                {
                    title: "Is",
                    value: thread => thread.state,
                    show: ({state}) => (state === "RUNNABLE" ? badge("mounted", "good") : badge("pinned", "bad")),
                },
            ]),
        )
    );
}

/** @param {ThreadAtInstant[]} threads */
function stacksCard(threads) {
    const state = kept("thread search", {text: ""});
    const label = "Search by name, state or frame";
    const box = html("input", {type: "search", placeholder: label, "aria-label": label, value: state.text});
    const list = html("div");
    const draw = () => {
        state.text = box.value;
        const words = box.value.toLowerCase().split(/\s+/);
        const found = threads.filter(thread => {
            const text = [thread.name, stateWords(thread), ...thread.stack].join(" ").toLowerCase();
            return words.every(word => text.includes(word));
        });
        fill(list, found.length ? threadList(found) : html("p", "hint", "Nothing matches."));
    };
    box.addEventListener("input", draw);
    draw();
    return card("Stacks", null, html("div", "table", box, list));
}

/** @type {SubjectView} */
export function threadsView(scope, subject, choices) {
    const at = (subject.recording && choices.get("at")) || endOf(subject);
    /** @param {ThreadDump} dump */
    const show = dump => {
        const {threads} = dump;
        const virtual = total(threads.filter(thread => thread.virtual));
        return [
            dumpCaveats(dump),
            deadlockNotices(dump),
            card(
                `${counted(total(threads), "thread")} ${instantWords(at)}`,
                virtual > 0 && `${count(virtual)} of them virtual`,
                censusTable(threads),
            ),
            carriersCard(threads),
            stacksCard(threads),
        ];
    };
    return [
        subject.recording &&
            instantForm(at, typed => location.assign(addressOf(subject, "threads", {at: typed}))).element,
        answered(scope, "Reading the stacks", ["stack", subject.word, ...atFlag(at)], show),
    ];
}
