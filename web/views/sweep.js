/* One experiment: its plots and its rows, which fill in while it runs. */
import {address} from "address.js";
import {ask, failure, flag, progressBar, settings, successiveScopes, watch} from "answers.js";
import {axis, lineChart} from "charts.js";
import {colour, fill, html, seriesName} from "dom.js";
import {count, duration, percent, size} from "format.js";
import {table} from "table.js";
import {badge, button, card, command, download, heading, legend, meter, notice, tabs} from "widgets.js";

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
            ? [
                  panelChart(scope, plot, panel),
                  legend(plot.series.map((title, place) => [title, seriesName(place), dashes[place % dashes.length]])),
              ]
            : html("p", "hint", "No result gives a point here."),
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

/** @param {Sweep} sweep */
export function sweepBadge({cells, cells_done: done, running}) {
    return done === cells ? badge("finished", "good") : running ? badge("running", "warning") : badge("stopped", "bad");
}

/** @param {Sweep | undefined} sweep @param {SweepRow[]} rows of one recording */
function adviceNotice(sweep, rows) {
    if (sweep && sweep.cells_done < sweep.cells) {
        const sequel = sweep.running
            ? "The plots fill in as the others finish."
            : "No process of this store runs it. The same `reprise sweep` goes on from here.";
        const progress = `${count(sweep.cells_done)} of ${count(sweep.cells)} cells have a result`;
        return notice("warning", "The sweep is unfinished, so nothing is recommended", `${progress}. ${sequel}`);
    }
    const advice = rows.find(row => row.recommended)?.recommendation;
    return advice
        ? notice("good", `Best for ${advice.goal}`, `By ${advice.criterion}:`, command(advice.flags ?? advice.reprise_flags))
        : notice("warning", "Nothing is recommended", "No configuration that was tried meets the goal.");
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
    const goal = choices.get("goal") ?? own.find(row => row.recommended)?.recommendation?.goal;
    /** @param {string} choice @param {string[]} titles @param {string | undefined} present */
    const pills = (choice, titles, present) =>
        tabs(
            choice,
            titles.map(title => ({
                title,
                href: address(["sweep", name], {...Object.fromEntries(choices), [choice]: title}),
                isPresent: title === present,
            })),
            "pills",
        );
    return [
        recordings.length > 1 && pills("recording", recordings, recordings[index]),
        html("div", "line", html("span", "hint", "Goal"), pills("goal", goals, goal)),
        adviceNotice(sweep, own),
        rows.length > 0 && [
            html(
                "div",
                "columns",
                Object.entries(plots).map(([key, plot]) => plotCard(scope, key, plot, index)),
            ),
            card("Configurations", null, rowsTable(own)),
        ],
    ];
}

/** @type {View} */
export function sweepView(scope, [name], choices) {
    const status = html("span", "line cells");
    const body = html("div", "answer", progressBar("Reading the results").element);
    const nextScope = successiveScopes(scope);
    const question = ["results", name, ...flag("goal", choices.get("goal"))];
    let shown = "";
    /** @param {Sweep | undefined} sweep */
    const show = async sweep => {
        if (shown !== JSON.stringify([sweep])) {
            shown = JSON.stringify([sweep]);
            const [rows, plots] = await Promise.all([ask(scope, question), ask(scope, ["results", name, "--curves"])]);
            const {cells = 0, cells_done: done = 0} = sweep ?? {};
            fill(body, results(nextScope(), name, {sweep, rows, plots}, choices));
            fill(status, sweep && [sweepBadge(sweep), meter(`${count(done)} of ${count(cells)} cells`, done / cells)]);
        }
    };
    /** @param {Sweep[]} sweeps */
    const onChange = sweeps => show(sweeps.find(each => each.name === name));
    (settings.answers ? show(settings.progress) : watch(scope, ["list", "--sweeps"], onChange)).catch(error =>
        fill(body, failure(error, question)),
    );
    return [heading(name, status), body];
}
