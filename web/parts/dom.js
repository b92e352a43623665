/* Makes elements. A string becomes a text node and never markup, which is why nothing recorded can become script. */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes "onclick" and its kin take listeners, and "style" takes properties
 * @param {Content[]} content
 */
function complete(element, attributes, content) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") {
            element.addEventListener(name.slice("on".length), value);
        } else if (value && typeof value === "object") {
            const {style} = /** @type {HTMLElement} */ (/** @type {Element} */ (element));
            Object.entries(value).forEach(([property, setting]) => style.setProperty(property, String(setting)));
        } else if (value !== false && value !== null && value !== undefined) {
            element.setAttribute(name, String(value));
        }
    }
    return fill(element, content);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
    const children = document.createDocumentFragment();
    /** @param {Content} each */
    const add = each => {
        if (Array.isArray(each)) {
            each.forEach(add);
        } else if (each) {
            children.append(each);
        }
    };
    add(content);
    element.replaceChildren(children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes or just the class
 * @param {Content[]} content
 */
export function html(tag, attributes = {}, ...content) {
    const all = typeof attributes === "string" ? {class: attributes || null} : attributes;
    return complete(document.createElement(tag), all, content);
}

/**
 * Text whose long names wrap after a package or a class, where they would else wrap at any letter.
 * @param {string} text
 * @returns {Content}
 */
export function breakable(text) {
    return text.split(/(?<=\w[.$])(?=[A-Za-z<])(?!java:)/).map((part, index) => [index > 0 && html("wbr"), part]);
}

/** @param {string} tag @param {Attributes} attributes @param {Content[]} content */
export function svg(tag, attributes, ...content) {
    return complete(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * The present value of one of the style sheet's colours, for a canvas.
 * @param {string} name
 */
export function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * The name of a colour that tells things apart.
 * @param {number} index
 */
export function seriesName(index) {
    const seriesColours = 16;
    return `series-${index % seriesColours}`;
}
