/* Live objects by class. */
import {addressOf} from "address.js";
import {size} from "format.js";
import {table} from "table.js";
import {link, meter} from "widgets.js";

/**
 * @param {Subject} subject
 * @param {ClassShare[]} rows
 * @param {{at: string | number | null, page?: number, search?: string}} options
 */
export function histogramTable(subject, rows, {at, page, search}) {
    const total = rows.reduce((sum, row) => sum + row.bytes, 0);
    /** @param {string} name */
    const instances = name => addressOf(subject, "heap", {at, show: "query", query: `select x from ${name} x`});
    return table(
        rows,
        [
            {
                title: "Class",
                style: "code wide",
                value: row => row.class,
                show: row => link(instances(row.class), row.class),
            },
            {title: "Objects", style: "number", value: row => row.instances},
            {
                title: "Size",
                style: "number",
                value: row => row.bytes,
                show: row => meter(size(row.bytes), row.bytes / total),
            },
        ],
        {page, search},
    );
}
