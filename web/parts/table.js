/* A table that sorts and searches, and makes only the rows that have been asked for. It keeps all three. */
import {kept} from "address.js";
import {fill, html} from "dom.js";
import {count} from "format.js";
import {button} from "widgets.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | null | undefined} value by which it sorts and searches
 * @property {(row: Row) => Content} [show]
 * @property {string} [style] classes: number, code, wide, unbroken, minor (hidden on a narrow screen)
 */

/**
 * What has no value comes last in either direction.
 * @param {unknown} a
 * @param {unknown} b
 * @param {number} direction
 */
function compare(a, b, direction) {
    const [lacksA, lacksB] = [a, b].map(value => Number(value === null || value === undefined));
    const order = typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
    return lacksA - lacksB || order * direction;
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
    const state = kept(`table ${columns.map(({title}) => title)}`, {text, shown: page, column: -1, descends: false});
    const box = html("input", {type: "search", placeholder: search, "aria-label": search, value: state.text});
    let ordered = rows;

    function draw() {
        const {shown} = state;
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
                    state.shown *= 4;
                    draw();
                }),
            ],
        );
    }

    function sort() {
        const column = columns[state.column];
        heads.forEach(each => each.removeAttribute("aria-sort"));
        if (column) {
            heads[state.column].setAttribute("aria-sort", state.descends ? "descending" : "ascending");
            ordered = [...rows].sort((a, b) => compare(column.value(a), column.value(b), state.descends ? -1 : 1));
        }
        draw();
    }

    /** @param {number} index */
    function sortBy(index) {
        state.descends = state.column === index ? !state.descends : Boolean(columns[index].style?.includes("number"));
        state.column = index;
        sort();
    }

    /** @type {HTMLElement[]} */
    const heads = columns.map((column, index) =>
        html(
            "th",
            {class: column.style, scope: "col"},
            button(column.title, () => sortBy(index)),
        ),
    );
    box.addEventListener("input", () => {
        state.text = box.value;
        onSearch?.(box.value);
        draw();
    });
    sort();
    return html(
        "div",
        "table",
        search && box,
        html("div", "scrolls", html("table", {}, html("thead", {}, html("tr", {}, heads)), body)),
        foot,
    );
}
