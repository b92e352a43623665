/* A stack, with the source beside it. */
import {breakable, fill, html} from "dom.js";
import {counted, isLibrary} from "format.js";
import {excerpt, sourcePlace} from "source.js";
import {folded} from "widgets.js";

const linesAround = 5;

/**
 * Its position is a button if there is source to show.
 * @param {string} frame Class.method(File.java:12)
 * @param {(method: string) => string} abridge
 * @param {boolean} showsLine from the start
 */
function frameLine(frame, abridge, showsLine) {
    const [, method, position] = /^(.*)\(([^()]*)\)$/s.exec(frame) ?? ["", frame, ""];
    const place = sourcePlace(frame);
    const style = isLibrary(frame) ? "library" : "";
    if (!place) {
        return html("li", style, breakable(abridge(method)), position && html("span", "position", `(${position})`));
    }
    const opener = html("button", {type: "button", class: "position", onclick: () => show(!isOpen)}, `(${position})`);
    const lines = html("div");
    let isOpen = false;
    /** @param {boolean} opens */
    const show = opens => {
        isOpen = opens;
        opener.setAttribute("aria-expanded", String(opens));
        fill(lines, (opens || showsLine) && excerpt(place, opens ? linesAround : 0));
    };
    show(false);
    return html("li", style, breakable(abridge(method)), opener, lines);
}

/**
 * @param {string[]} frames
 * @param {number} shown before the rest is folded
 * @param {(method: string) => string} abridge
 */
export function stack(frames, shown = 8, abridge = String) {
    const withLine = frames.findIndex(frame => !isLibrary(frame) && sourcePlace(frame));
    /** @param {number} from @param {number} to */
    const list = (from, to) =>
        html(
            "ol",
            {},
            frames.slice(from, to).map((frame, index) => frameLine(frame, abridge, from + index === withLine)),
        );
    /** @param {number} from @param {number} to @param {string} noun */
    const fold = (from, to, noun) =>
        to - from > 1 ? folded(counted(to - from, noun), () => list(from, to)) : list(from, to);
    /* The program's first frame must not be lost below the library's. */
    const own = frames.findIndex(frame => !isLibrary(frame));
    const start = own > 3 ? own : 0;
    return html(
        "div",
        "stack",
        start > 0 && [list(0, 1), fold(1, start, "library frame")],
        list(start, start + shown),
        fold(start + shown, frames.length, "more frame"),
    );
}
