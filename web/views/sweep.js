/* One experiment: its plots and its rows, which fill in while it runs. */
import {address} from "address.js";
import {ask, failure, isReport, pause, progressBar, successiveScopes} from "answers.js";
import {axis, lineChart} from "charts.js";
import {colour, fill, html, seriesName} from "dom.js";
import {count, duration, percent, size} from "format.js";
import {table} from "table.js";
import {badge, button, card, command, download, heading, legend, meter, notice, tabs} from "widgets.js";

const refreshMillis = 1000;
/* So that a line shows through another that covers it. */
const dashes = [[], [6, 3], [2, 2], [8, 3, 2, 3]];

/**
 * Quoted, and kept from being a spreadsheet's formula.
 * @param {string | number} value
 */
function csvField(value) {
    return typeof value === "number"
        ? String(value)
        : `"${value.replace(/^(?=[=+\-@\t\r])/, "'").replace(/"/g, '""')}"`;
}

/** @param {Plot} plot */
function plotCsv({x, y, series, panels}) {
    const rows = panels.flatMap(({title, points}) =>
        points.map(point => [title, series[point.series], point.x, point.y, point.margin]),
    );
    return [["recording", "series", x.title, y.title, "margin"], ...rows]
        .map(row => `${row.map(csvField).join(",")}\r\n`)
        .join("");
}

/**
 * Ticks at 1, 2 and 5 times a power of ten, or only at the powers.
 * @param {any} scale
 */
function thinLogarithmicTicks(scale) {
    const digits = scale.max / scale.min > 500 ? "1" : "125";
    scale.ticks = scale.ticks.filter((/** @type {{value: number}} */ tick) => {
        const [leading] = tick.value.toExponential(3).split("e");
        return leading.endsWith(".000") && digits.includes(leading[0]);
    });
}

/**
 * Over less than a factor of ten a logarithmic axis would have too few ticks.
 * @param {PlotAxis} design
 * @param {number[]} values
 */
function plotAxis({title, logarithmic}, values) {
    const isWide =
        logarithmic && values.reduce((a, b) => Math.max(a, b)) > 10 * values.reduce((a, b) => Math.min(a, b));
    const callback = (/** @type {number} */ value) => value.toLocaleString("en-US", {maximumSignificantDigits: 6});
    return isWide
        ? axis(
              `${title}, logarithmic`,
              {type: "logarithmic", afterBuildTicks: thinLogarithmicTicks},
              {callback, maxTicksLimit: 12},
          )
        : axis(title);
}

/** Confidence intervals. */
const errorBars = {
    id: "margins",
    afterDatasetsDraw: (/** @type {any} */ {ctx: pen, data, scales: {x, y}}) => {
        for (const {data: points, borderColor} of data.datasets) {
            pen.fillStyle = borderColor;
            for (const point of points.filter((/** @type {PlotPoint} */ each) => each.margin > 0)) {
                const [high, low] = [point.y + point.margin, point.y - point.margin].map(value =>
                    y.getPixelForValue(Math.min(Math.max(value, y.min), y.max)),
                );
                pen.fillRect(x.getPixelForValue(point.x) - 0.5, high, 1, low - high);
            }
        }
    },
};

/** @param {Scope} scope @param {Plot} plot @param {Plot["panels"][0]} panel */
function panelChart(scope, plot, {title, points}) {
    const datasets = plot.series.map((label, index) => {
        const data = points.filter(({series}) => series === index);
        const paint = colour(seriesName(index));
        return {
            label,
            data,
            borderColor: paint,
            backgroundColor: paint,
            borderWidth: 2,
            borderDash: dashes[index % dashes.length],
            order: -index,
            pointRadius: data.length > 12 ? 0 : 3,
        };
    });
    const scales = {
        x: plotAxis(
            plot.x,
            points.map(({x}) => x),
        ),
        y: plotAxis(
            plot.y,
            points.map(({y}) => y),
        ),
    };
    return lineChart(scope, {
        label: `${plot.title}: ${title}`,
        height: 260,
        datasets,
        options: {scales},
        plugins: [errorBars],
    }).element;
}

/**
 * @param {Scope} scope
 * @param {string} name
 * @param {Plot} plot
 * @param {number} index of the recording
 */
function plotCard(scope, name, plot, index) {
    const panel = plot.panels[index];
    return card(
        plot.title,
        [
            button("SVG", () => download(`${name}.svg`, "image/svg+xml", plot.svg), `Download ${name}.svg`),
            button("CSV", () => download(`${name}.csv`, "text/csv", plotCsv(plot)), `Download ${name}.csv`),
        ],
        html("p", "hint", panel?.title),
        panel?.points.length
            ? [panelChart(scope, plot, panel), legend(plot.series.map((title, place) => [title, seriesName(place)]))]
            : html("p", "hint", "No result gives a point here yet."),
    );
}

/** @param {SweepRow[]} rows */
function rowsTable(rows) {
    /** @param {string} title @param {(row: SweepRow) => number} figure @param {(value: number) => string} format */
    const column = (title, figure, format, style = "number minor") => ({
        title,
        style,
        value: (/** @type {SweepRow} */ row) => (row.outcome === "same" ? figure(row) : null),
        show: (/** @type {SweepRow} */ row) => row.outcome === "same" && format(figure(row)),
    });
    return table(
        rows,
        [
            {
                title: "Collector",
                value: row => [row.collector, row.policy, row.flags].filter(Boolean).join(" "),
            },
            {
                title: "Heap",
                style: "number",
                value: row => row.heap_bytes,
                show: row => `${count(row.heap_bytes / 2 ** 20)} MiB`,
            },
            {
                title: "Outcome",
                value: row => (row.recommended ? "recommended" : row.outcome),
                show: row =>
                    row.outcome === "same"
                        ? badge(row.recommended ? "recommended" : "served", row.recommended ? "good" : "plain")
                        : [badge(row.outcome, "bad"), html("div", "hint", row.cause?.split("\n")[0])],
            },
            column("Collections", row => row.collections, count),
            column("Copied", row => row.copied_bytes, size),
            column("Marked", row => row.marked_bytes, size),
            column("In GC, modelled", row => row.modelled_gc_cost / row.modelled_cost, percent, "number"),
            column("Longest pause, modelled", row => row.modelled_max_pause / 1e9, duration),
            column("In GC, measured", row => row.gc_seconds, duration),
        ],
        {page: 100},
    );
}

/**
 * @param {Scope} scope
 * @param {string} name
 * @param {SweepRow[]} rows
 * @param {Record<string, Plot>} plots
 * @param {string | null} wanted
 */
function results(scope, name, rows, plots, wanted) {
    const recordings = [...new Set(rows.map(row => row.recording))];
    const index = Math.max(recordings.indexOf(wanted ?? ""), 0);
    const own = rows.filter(row => row.recording === recordings[index]);
    const advice = own.find(row => row.recommended)?.recommendation;
    return rows.length === 0
        ? notice("empty", "No result yet", "The plots fill in here as the cells finish.")
        : [
              recordings.length > 1 &&
                  tabs(
                      "Recordings",
                      recordings.map((title, place) => ({
                          title,
                          href: address(["sweep", name], {recording: title}),
                          isPresent: place === index,
                      })),
                      "pills",
                  ),
              advice && notice("good", `Best for ${advice.goal}`, `By ${advice.criterion}:`, command(advice.flags)),
              html(
                  "div",
                  "columns",
                  Object.entries(plots).map(([key, plot]) => plotCard(scope, key, plot, index)),
              ),
              card("Configurations", null, rowsTable(own)),
          ];
}

/**
 * @param {Scope} scope
 * @param {string} name
 * @param {HTMLElement} status
 * @param {(rows: SweepRow[], plots: Record<string, Plot>) => void} show
 */
async function follow(scope, name, status, show) {
    for (let shown = ""; ; await pause(refreshMillis)) {
        /** @type {Sweep[]} */
        const sweeps = isReport ? [] : await ask(scope, ["list", "--sweeps"]);
        const {id = "", cells = 0, cells_done: done = 0} = sweeps.find(each => each.name === name) ?? {};
        if (shown !== `${id} ${done}`) {
            shown = `${id} ${done}`;
            show(...(await Promise.all([ask(scope, ["results", name]), ask(scope, ["results", name, "--curves"])])));
            fill(status, cells > 0 && meter(`${count(done)} of ${count(cells)} cells`, done / cells));
        }
        if (done === cells) {
            return;
        }
    }
}

/** @type {View} */
export function sweepView(scope, [name], choices) {
    const status = html("span", "cells");
    const body = html("div", "answer", progressBar("Reading the results").element);
    const nextScope = successiveScopes(scope);
    follow(scope, name, status, (rows, plots) =>
        fill(body, results(nextScope(), name, rows, plots, choices.get("recording"))),
    ).catch(error => fill(body, failure(error, ["results", name])));
    return [heading(name, status), body];
}
