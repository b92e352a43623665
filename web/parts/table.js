/* A table that sorts and searches, and makes only the rows that have been asked for. */
import {fill, html} from "dom.js";
import {count} from "format.js";
import {button} from "widgets.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | null | undefined} value by which it sorts and searches
 * @property {(row: Row) => Content} [show]
 * @property {string} [style] classes: number, code, wide, minor (hidden on a narrow screen)
 */

/** @param {unknown} a @param {unknown} b */
function compare(a, b) {
    return typeof a === "number" && typeof b === "number" ? a - b : String(a ?? "").localeCompare(String(b ?? ""));
}

/** @template Row @param {Column<Row>} column @param {Row} row */
function cell({value, show, style}, row) {
    const plain = value(row);
    return html("td", style ?? "", show ? show(row) : typeof plain === "number" ? count(plain) : plain);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{search?: string, text?: string, onSearch?: (text: string) => void, page?: number}} options
 *     `search` labels a search box, and `text` is what it starts with
 */
export function table(rows, columns, {search, text = "", onSearch, page = 50} = {}) {
    const body = html("tbody");
    const foot = html("div", "table-foot");
    const box = html("input", {type: "search", placeholder: search, "aria-label": search, value: text});
    let ordered = rows;
    let shown = page;

    function draw() {
        const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
        const found = ordered.filter(row =>
            words.every(word =>
                columns.some(column =>
                    String(column.value(row) ?? "")
                        .toLowerCase()
                        .includes(word),
                ),
            ),
        );
        fill(
            body,
            found.slice(0, shown).map(row =>
                html(
                    "tr",
                    {},
                    columns.map(column => cell(column, row)),
                ),
            ),
        );
        fill(
            foot,
            found.length === 0 && (rows.length ? "Nothing matches." : "None."),
            found.length > shown && [
                `${count(shown)} of ${count(found.length)}`,
                button("Show more", () => {
                    shown *= 4;
                    draw();
                }),
            ],
        );
    }

    /** @param {Column<Row>} column @param {HTMLElement} head */
    function sortBy(column, head) {
        const before = head.getAttribute("aria-sort");
        const descends = before ? before === "ascending" : Boolean(column.style?.includes("number"));
        heads.forEach(each => each.removeAttribute("aria-sort"));
        head.setAttribute("aria-sort", descends ? "descending" : "ascending");
        ordered = [...rows].sort((a, b) => compare(column.value(a), column.value(b)) * (descends ? -1 : 1));
        draw();
    }

    /** @type {HTMLElement[]} */
    const heads = columns.map((column, index) =>
        html(
            "th",
            {class: column.style, scope: "col"},
            button(column.title, () => sortBy(column, heads[index])),
        ),
    );
    box.addEventListener("input", () => {
        onSearch?.(box.value);
        draw();
    });
    draw();
    return html(
        "div",
        "table",
        search && box,
        html("div", "scrolls", html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
        foot,
    );
}
