/* The tree of class loaders, what each loaded and why, and the life of one class. */
import {addressOf, remember} from "address.js";
import {answered, flag} from "answers.js";
import {breakable, fill, html} from "dom.js";
import {count, counted} from "format.js";
import {stack} from "stack.js";
import {table} from "table.js";
import {badge, card, folded, link, notice} from "widgets.js";

const siblingsShown = 20;
/** @type {Record<string, string>} for the steps that have no cause */
const meanings = {
    ask: "the loader is asked for the name",
    "not-found": "the loader does not have it",
    verify: "its bytecode is checked",
    prepare: "its static fields get their default values",
    ready: "its initialiser has returned",
};

/**
 * @param {Subject} subject
 * @param {Activity["loaders"]} loaders
 * @param {ClassEvent[]} events
 * @param {string | null} chosen
 */
function loaderTree(subject, loaders, events, chosen) {
    /** @type {Map<string | null, Set<string>>} */
    const children = new Map();
    loaders.forEach(({loader, parent}) => children.set(parent, (children.get(parent) ?? new Set()).add(loader)));
    /** @type {Map<string | null, number>} */
    const defined = new Map();
    events.forEach(({loader, event}) => defined.set(loader, (defined.get(loader) ?? 0) + Number(event === "load")));
    const unloaded = new Set(events.filter(({event}) => event === "unload").map(({loader}) => loader));
    /** @param {string[]} names @returns {Content} */
    const branch = names =>
        names.length > 0 &&
        html(
            "ul",
            "tree",
            names.slice(0, siblingsShown).map(name =>
                html(
                    "li",
                    {},
                    html(
                        "div",
                        "line",
                        html(
                            "a",
                            {
                                href: addressOf(subject, "classes", {loader: name}),
                                class: "code",
                                "aria-current": name === chosen && "true",
                            },
                            name,
                        ),
                        html("span", "hint", counted(defined.get(name) ?? 0, "class", "classes")),
                        unloaded.has(name) && badge("unloads"),
                    ),
                    branch([...(children.get(name) ?? [])]),
                ),
            ),
            names.length > siblingsShown &&
                html(
                    "li",
                    {},
                    folded(counted(names.length - siblingsShown, "more loader"), () =>
                        branch(names.slice(siblingsShown)),
                    ),
                ),
        );
    return branch([...(children.get(null) ?? [])]);
}

/** @param {Subject} subject @param {ClassEvent[]} events @param {URLSearchParams} choices */
function eventsCard(subject, events, choices) {
    const loader = choices.get("loader");
    const loads = events.filter(each => each.event === "load" && (!loader || each.loader === loader));
    /* The log has no class that was not found, but a replay can tell of it. */
    const lookUp = html("p", "hint");
    /** @param {string} search */
    const offerLookUp = search => {
        const name = search.trim();
        const offer = link(addressOf(subject, "classes", {why: name}), `Did anything ask for ${name}?`);
        fill(lookUp, /^\S+$/.test(name) && ["A class that was not found is not in this list. ", offer]);
    };
    offerLookUp(choices.get("search") ?? "");
    return card(
        `${counted(loads.length, "class", "classes")} loaded${loader ? ` by ${loader}` : ""}`,
        loader && link(addressOf(subject, "classes"), "All loaders"),
        table(
            loads,
            [
                {title: "Tick", style: "number minor", value: each => each.tick},
                {
                    title: "Class",
                    style: "code",
                    value: each => each.class,
                    show: each => link(addressOf(subject, "classes", {why: each.class}), each.class),
                },
                {title: "Loader", style: "minor", value: each => each.loader},
                {
                    title: "Why",
                    style: "minor",
                    value: each => `${each.cause} ${each.source}`,
                    show: each => [breakable(each.cause ?? ""), html("div", "hint", each.source)],
                },
            ],
            {
                search: "Search by class, loader, cause or source",
                text: choices.get("search") ?? "",
                onSearch: search => {
                    remember({search});
                    offerLookUp(search);
                },
                page: 25,
            },
        ),
        lookUp,
    );
}

/** @param {Subject} subject @param {ClassEvent[]} steps */
function lifeTable(subject, steps) {
    if (steps.length === 0) {
        return notice(
            "empty",
            "Nothing in this run asked for that class",
            "Give its full name, such as `java.util.Map$Entry`.",
        );
    }
    /* A parent that lacks a class is how delegation works, unless nobody has it. */
    const failures = steps.some(({event}) => event === "load") ? ["fail"] : ["fail", "not-found"];
    const withNewStack = new Set(steps.filter((step, index) => String(step.stack) !== String(steps[index - 1]?.stack)));
    return table(steps, [
        {
            title: "Tick",
            style: "number",
            value: step => step.tick,
            show: ({tick, thread, thread_name: name}) => [
                link(addressOf(subject, "run", {at: tick, thread}), count(tick)),
                html("div", "hint narrow-only", name),
            ],
        },
        {
            title: "Step",
            value: step => step.event,
            show: ({event, loader}) => [
                badge(event, failures.includes(event) ? "bad" : "plain"),
                html("div", "hint narrow-only", loader),
            ],
        },
        {title: "Thread", style: "minor unbroken", value: step => step.thread_name},
        {title: "Loader", style: "code minor", value: step => step.loader},
        {
            title: "Why",
            style: "wide",
            value: step => step.cause,
            show: step => [
                breakable(step.cause ?? meanings[step.event] ?? ""),
                withNewStack.has(step) && stack(step.stack ?? [], 1),
            ],
        },
    ]);
}

/** @type {SubjectView} */
export function classesView(scope, subject, choices) {
    const name = choices.get("why");
    if (name) {
        return card(
            ["The life of ", html("span", "code", name)],
            link(addressOf(subject, "classes"), "All classes"),
            answered(scope, "Replaying", ["classes", subject.word, ...flag("why", name)], steps =>
                lifeTable(subject, steps),
            ),
        );
    }
    return answered(scope, "Reading the log", ["classes", subject.word], events =>
        html(
            "div",
            "columns with-side",
            card(
                "Loaders",
                null,
                answered(scope, "Replaying", ["activity", subject.word], ({loaders}) =>
                    loaderTree(subject, loaders, events, choices.get("loader")),
                ),
            ),
            eventsCard(subject, events, choices),
        ),
    );
}
