/* The small pieces that views share. */
import {breakable, html, svg} from "dom.js";

/**
 * Text in which `backquotes` mark code.
 * @param {string} text
 */
function prose(text) {
    return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));
}

/**
 * @param {"empty" | "error" | "warning" | "good" | "plain"} kind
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

/** @param {string} text @param {Tone} tone */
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

/** @param {string} name of a colour @param {number[] | undefined} dashes of a line; none for a patch */
function swatch(name, dashes) {
    const style = {stroke: `var(--${name})`, "stroke-dasharray": dashes?.join(" ") || "none"};
    return dashes
        ? svg("svg", {"aria-hidden": "true"}, svg("line", {x1: 0, x2: 28, y1: 5, y2: 5, style}))
        : html("i", {style: {background: `var(--${name})`}});
}

/** @param {[title: string, colour: string, dashes?: number[]][]} entries */
export function legend(entries) {
    return html(
        "ul",
        "legend",
        entries.map(([title, name, dashes]) => html("li", {}, swatch(name, dashes), title)),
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
 * As much of a command line as fits. Its end, the main class, says more than its class path.
 * @param {string} line
 */
export function commandEnd(line) {
    return html("div", {class: "hint code command-end", title: line}, html("bdi", {dir: "ltr"}, line));
}

/**
 * A folded part that is made when it is first opened.
 * @param {Content} summary
 * @param {() => Content} make
 * @param {{isOpen: boolean}} state which it keeps up to date
 */
export function folded(summary, make, state = {isOpen: false}) {
    const body = html("div", "unfolded");
    const details = html("details", {open: state.isOpen && ""}, html("summary", {}, summary), body);
    const complete = () => {
        state.isOpen = details.open;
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
