/* Each view's URL. It is all in the fragment, so that a report's file has the same ones. */

/** @param {string[]} path @param {Choices} choices those that are null or empty are left out */
export function address(path, choices = {}) {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(choices)) {
        if (value !== null && value !== undefined && value !== "") {
            query.set(name, String(value));
        }
    }
    return `#/${path.map(encodeURIComponent).join("/")}${String(query) && `?${query}`}`;
}

/** Throws URIError if it is malformed. */
export function presentAddress() {
    const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
    return {
        path: path.split("/").filter(Boolean).map(decodeURIComponent),
        choices: new URLSearchParams(query.join("?")),
    };
}

/**
 * Notes in the URL what the view already shows.
 * @param {Choices} changes
 */
export function remember(changes) {
    const {path, choices} = presentAddress();
    history.replaceState(history.state, "", address(path, {...Object.fromEntries(choices), ...changes}));
}

/**
 * Another view of the same recording or dump.
 * @param {Subject} subject
 * @param {string} view
 * @param {Choices} choices
 */
export function addressOf(subject, view, choices = {}) {
    return address([...subject.path, view], choices);
}

/** @type {Map<string, any>} */
const keptStates = new Map();

/**
 * An object that belongs to this entry of the browser's history. A part of a view notes in it what the user has done,
 * and so is the same when it is drawn again, or when Back leads to it.
 * @template State
 * @param {string} part
 * @param {State} initial
 * @returns {State}
 */
export function kept(part, initial) {
    if (!history.state) {
        history.replaceState(Math.random(), "");
    }
    const key = `${history.state} ${part}`;
    return keptStates.get(key) ?? keptStates.set(key, initial).get(key);
}
