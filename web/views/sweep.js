/* One experiment: its plots and its rows, which fill in while it runs. */
import {address} from "address.js";
import {adviceNotice} from "advice.js";
import {ask, failure, flag, isReport, progressBar, settings, successiveScopes, watch} from "answers.js";
import {axis, lineChart} from "charts.js";
import {colour, fill, html, seriesName} from "dom.js";
import {count, duration, percent, size} from "format.js";
import {table} from "table.js";
import {badge, button, card, download, heading, legend, meter, tabs} from "widgets.js";

const goals = ["throughput", "pause", "footprint"];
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

/** @param {string} title @param {number} index @returns {[title: string, colour: string, dashes: number[]]} */
function seriesStyle(title, index) {
    return title === "the limit" ? [title, "text", []] : [title, seriesName(index), dashes[index % dashes.length]];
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
        const [, name, borderDash] = seriesStyle(label, index);
        const paint = colour(name);
        return {
            label,
            data,
            borderColor: paint,
            backgroundColor: paint,
            borderWidth: 2,
            borderDash,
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
            ? [panelChart(scope, plot, panel), legend(plot.series.map(seriesStyle))]
            : html("p", "hint", "No result gives a point here."),
    );
}

/** @param {SweepRow[]} rows */
function rowsTable(rows) {
    /**
     * @param {string} title
     * @param {(row: SweepRow) => number | null} figure
     * @param {(value: number) => string} format
     */
    const column = (title, figure, format, style = "number minor") => {
        /** @param {SweepRow} row */
        const value = row => (row.outcome === "same" ? (figure(row) ?? null) : null);
        return {
            title,
            style,
            value,
            show: (/** @type {SweepRow} */ row) => value(row) !== null && format(value(row) ?? 0),
        };
    };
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
            column(
                "Times the limit",
                row => row.limit_ratio,
                ratio => ratio.toFixed(2),
            ),
            column("CPU time, measured", row => row.cpu_seconds, duration),
            column("In GC, measured", row => row.gc_cpu_seconds, duration),
        ],
        {page: 100},
    );
}

/** @param {Sweep} sweep */
export function sweepBadge({cells, cells_done: done, running}) {
    return done === cells ? badge("finished", "good") : running ? badge("running", "warning") : badge("stopped", "bad");
}

/** @param {string} name @param {URLSearchParams} choices @param {Choices} changes */
function changed(name, choices, changes) {
    return address(["sweep", name], {...Object.fromEntries(choices), ...changes});
}

/**
 * The usual goals, and a box for any other.
 * @param {string} name
 * @param {URLSearchParams} choices
 * @param {SweepRow[]} rows
 */
function goalChooser(name, choices, rows) {
    const goal = choices.get("goal") ?? rows.find(row => row.recommendation)?.recommendation?.goal;
    const offered = [...goals, ...(!isReport && rows.some(row => row.requests) ? ["latency"] : [])];
    const box = html("input", {
        value: choices.get("goal"),
        placeholder: "footprint,pause<50ms",
        "aria-label": "A goal with bounds",
    });
    /** @param {Event} event */
    const onsubmit = event => {
        event.preventDefault();
        location.assign(changed(name, choices, {goal: box.value.trim()}));
    };
    return [
        html("span", "hint", "Goal"),
        tabs(
            "Goals",
            offered.map(title => ({title, href: changed(name, choices, {goal: title}), isPresent: title === goal})),
            "pills",
        ),
        !isReport && html("form", {class: "line", onsubmit}, box, html("button", {type: "submit"}, "Advise")),
    ];
}

/**
 * @param {Scope} scope
 * @param {string} name
 * @param {{sweep?: Sweep, rows: SweepRow[], plots: Record<string, Plot>}} found
 * @param {URLSearchParams} choices
 */
function results(scope, name, {sweep, rows, plots}, choices) {
    const recordings = [...new Set(rows.map(row => row.recording))];
    const index = Math.max(recordings.indexOf(choices.get("recording") ?? ""), 0);
    const own = rows.filter(row => row.recording === recordings[index]);
    /** @param {string} title @param {number} place */
    const pill = (title, place) => ({
        title,
        href: changed(name, choices, {recording: title}),
        isPresent: place === index,
    });
    /* How far each collector is from the least possible cost says most, so that comes first. */
    const ordered = Object.entries(plots).sort(([a], [b]) => Number(b === "limit") - Number(a === "limit"));
    return [
        recordings.length > 1 && tabs("Recordings", recordings.map(pill), "pills"),
        adviceNotice(sweep, own),
        rows.length > 0 && [
            html(
                "div",
                "columns",
                ordered.map(([key, plot]) => plotCard(scope, key, plot, index)),
            ),
            card("Configurations", null, rowsTable(own)),
        ],
    ];
}

/** @type {View} */
export function sweepView(scope, [name], choices) {
    const status = html("span", "line cells");
    const body = html("div", "answer", progressBar("Reading the results").element);
    const chooser = html("div", "line", goalChooser(name, choices, []));
    const nextScope = successiveScopes(scope);
    const question = ["results", name, ...flag("goal", choices.get("goal"))];
    let shown = "";
    /** @param {Sweep | undefined} sweep */
    const show = async sweep => {
        if (shown !== JSON.stringify([sweep])) {
            shown = JSON.stringify([sweep]);
            const [rows, plots] = await Promise.all([ask(scope, question), ask(scope, ["results", name, "--curves"])]);
            const {cells = 0, cells_done: done = 0} = sweep ?? {};
            /* Not under the user's hands. */
            if (!chooser.contains(document.activeElement)) {
                fill(chooser, goalChooser(name, choices, rows));
            }
            fill(body, results(nextScope(), name, {sweep, rows, plots}, choices));
            fill(status, sweep && [sweepBadge(sweep), meter(`${count(done)} of ${count(cells)} cells`, done / cells)]);
        }
    };
    /** @param {Sweep[]} sweeps */
    const onChange = sweeps => show(sweeps.find(each => each.name === name));
    (isReport ? show(settings.progress) : watch(scope, ["list", "--sweeps"], onChange)).catch(error =>
        fill(body, failure(error, question)),
    );
    return [heading(name, status), chooser, body];
}
