/* The small pieces that views share. */
import {breakable, html} from "dom.js";
import {counted, isLibrary} from "format.js";

/**
 * Text in which `backquotes` mark code.
 * @param {string} text
 */
function prose(text) {
    return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/**
 * @param {"empty" | "error" | "warning" | "good"} kind
 * @param {string} title
 * @param {string} text
 * @param {Content[]} more
 */
export function notice(kind, title, text, ...more) {
    return html(
        "div",
        {class: `notice ${kind}`, role: kind === "error" ? "alert" : null},
        html("strong", {}, title),
        html("p", text.includes("\n") ? "code" : "", prose(text)),
        more,
    );
}

/** @param {Content} title @param {Content} aside beside the title @param {Content[]} content */
export function card(title, aside, ...content) {
    return html("section", "card", html("header", {}, html("h2", {}, title), html("div", "aside", aside)), content);
}

/** @param {Content} title @param {Content[]} beside */
export function heading(title, ...beside) {
    return html("div", "heading", html("h1", {}, title), beside);
}

/** @param {string} text @param {"good" | "bad" | "warning" | "plain"} tone */
export function badge(text, tone = "plain") {
    return html("span", `badge ${tone}`, text);
}

/** @param {[string, Content][]} pairs those without a value are left out */
export function facts(...pairs) {
    return html(
        "dl",
        "facts",
        pairs.map(([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value))),
    );
}

/** @param {string} href @param {Content[]} content */
export function link(href, ...content) {
    return html(
        "a",
        {href},
        content.map(each => (typeof each === "string" ? breakable(each) : each)),
    );
}

/**
 * A command line to copy. It wraps between its words, and not after a flag's dashes.
 * @param {string} line
 */
export function command(line) {
    return html(
        "code",
        "command",
        line.split(/( )/).map(word => (word.startsWith("-") ? html("span", {}, word) : word)),
    );
}

/** @param {string} text @param {() => void} onclick @param {string} [label] for a button whose text is a sign */
export function button(text, onclick, label) {
    return html("button", {type: "button", onclick, "aria-label": label, title: label}, text);
}

/** @param {string} label @param {{title: string, href: string, isPresent: boolean}[]} entries @param {string} style */
export function tabs(label, entries, style = "tabs") {
    return html(
        "nav",
        {class: style, "aria-label": label},
        entries.map(({title, href, isPresent}) => html("a", {href, "aria-current": isPresent && "page"}, title)),
    );
}

/** @param {[string, string][]} entries each a title and the name of a colour */
export function legend(entries) {
    return html(
        "ul",
        "legend",
        entries.map(([title, name]) => html("li", {}, html("i", {style: {background: `var(--${name})`}}), title)),
    );
}

/**
 * A figure with a bar for its share.
 * @param {string} text
 * @param {number} share
 */
export function meter(text, share) {
    return html("span", "meter", html("i", {style: {"--share": Math.min(share || 0, 1)}}), html("span", {}, text));
}

/**
 * @param {string} frame Class.method(File.java:12)
 * @param {(method: string) => string} abridge
 */
function frameLine(frame, abridge) {
    const [, method, source] = /^(.*)\(([^()]*)\)$/s.exec(frame) ?? ["", frame, ""];
    return html(
        "li",
        isLibrary(frame) ? "library" : "",
        breakable(abridge(method)),
        source && html("span", "source", `(${source})`),
    );
}

/**
 * @param {string[]} frames
 * @param {number} shown before the rest is folded
 * @param {(method: string) => string} abridge
 */
export function stack(frames, shown = 8, abridge = String) {
    /** @param {string[]} part */
    const list = part =>
        html(
            "ol",
            {},
            part.map(frame => frameLine(frame, abridge)),
        );
    /** @param {string[]} part @param {string} noun */
    const fold = (part, noun) => (part.length > 1 ? folded(counted(part.length, noun), () => list(part)) : list(part));
    /* The program's first frame must not be lost below the library's. */
    const own = frames.findIndex(frame => !isLibrary(frame));
    const start = own > 3 ? own : 0;
    return html(
        "div",
        "stack",
        start > 0 && [list(frames.slice(0, 1)), fold(frames.slice(1, start), "library frame")],
        list(frames.slice(start, start + shown)),
        fold(frames.slice(start + shown), "more frame"),
    );
}

/**
 * A folded part that is made when it is first opened.
 * @param {Content} summary
 * @param {() => Content} make
 */
export function folded(summary, make, isOpen = false) {
    const body = html("div", "unfolded");
    const details = html("details", {open: isOpen && ""}, html("summary", {}, summary), body);
    const complete = () => {
        if (details.open && !body.firstChild) {
            body.append(html("div", {}, make()));
        }
    };
    details.addEventListener("toggle", complete);
    complete();
    return details;
}

/** @param {string} name @param {string} type @param {string} text */
export function download(name, type, text) {
    const href = URL.createObjectURL(new Blob([text], {type}));
    html("a", {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}
