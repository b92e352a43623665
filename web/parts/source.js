/* Lines of the program's source files and the JDK's, as they are on the server's disk now. */
import {ask, isReport, settings} from "answers.js";
import {fill, html} from "dom.js";
import {isLibrary} from "format.js";

const names = new Set(settings.sources);
const forever = {signal: new AbortController().signal};
/** @type {Map<string, Promise<{path: string, lines: string[]}>>} for a moment, so that a view asks once for a file */
const files = new Map();
const keptMillis = 3000;
/** @type {string[] | null} the version and the home of the JDK whose frames are being shown */
let presentJdk = null;

/** @param {Recording} [recording] the one that the page turns to */
export function useJdkOf(recording) {
    presentJdk = recording && !isReport ? [recording.jdk, recording.java_home ?? ""] : null;
}

/**
 * Null if the server has no file of that name. It is asked for the JDK's only when one is to be shown.
 * @param {string} frame Class.method(File.java:12)
 * @returns {SourcePlace | null}
 */
export function sourcePlace(frame) {
    const [, method = "", file = "", line] = /^(?:[\w.@]*\/)*(.*)\(([^():]+):(\d+)\)$/s.exec(frame) ?? [];
    const folders = method.split(".").slice(0, -2);
    const jdk = isLibrary(frame) ? presentJdk : [];
    return file && jdk && (jdk.length > 0 || names.has(file)) ? {folders, file, line: Number(line), jdk} : null;
}

/** @param {SourcePlace} place @returns {Promise<{path: string, lines: string[]}>} */
async function read({folders, file, jdk}) {
    const {path, text} = await ask(forever, ["source", [...folders, file].join("/"), ...jdk]);
    return {path, lines: text.replace(/^\uFEFF|\r?\n$/g, "").split(/\r\n|\r|\n/)};
}

/** @param {SourcePlace} place @param {number} around @param {(line: number) => Content} label */
async function numberedLines(place, around, label) {
    const key = `${place.folders} ${place.file} ${place.jdk}`;
    const reading = files.get(key) ?? read(place);
    if (!files.has(key)) {
        files.set(key, reading);
        setTimeout(() => files.delete(key), keptMillis);
    }
    const {path, lines} = await reading;
    if (place.line > lines.length) {
        throw new Error(`${path} has no line ${place.line}: it has changed since the run.`);
    }
    const first = Math.max(place.line - around, 1);
    const shown = lines.slice(first - 1, place.line + around);
    const indent = Math.min(...shown.filter(line => line.trim()).map(line => line.search(/\S/)));
    return shown.map((line, index) =>
        html(
            "div",
            {class: first + index === place.line && "marked", title: `${path}, as it is now`},
            html("i", {}, label(first + index)),
            html("span", {}, line.slice(indent)),
        ),
    );
}

/**
 * @param {SourcePlace} place
 * @param {number} around lines on each side. A line alone was not asked for, so there is no word if it is not found.
 * @param {(line: number) => Content} label
 */
export function excerpt(place, around, label = String) {
    const box = html("div", {class: around ? "excerpt" : "excerpt alone", "aria-busy": "true"});
    numberedLines(place, around, label)
        .catch(error => around > 0 && html("p", "hint", error.message))
        .then(content => fill(box, content).removeAttribute("aria-busy"));
    return box;
}
