/* One run on one axis of ticks: the heap, the classes and the lanes, as three charts that zoom together. */
import {axis, lineChart} from "charts.js";
import {colour, fill, html, seriesName} from "dom.js";
import {compact, count, duration, size} from "format.js";
import {describeLane, laneCount, laneHeight, paintLanes, stateTitles} from "lanes.js";
import {legend} from "widgets.js";
import {Zooming} from "zooming.js";

const scaleHeight = 48;

/** @param {any} scale */
function fitGutter(scale) {
    scale.width = scale.chart.width < 600 ? 88 : 136;
}

/**
 * @param {Scope} scope
 * @param {string} label
 * @param {number} height
 * @param {object} y
 * @param {object[]} plugins
 */
function chartRow(scope, label, height, y, plugins = []) {
    const hasScale = plugins.length > 0;
    const x = axis(
        hasScale ? "ticks (bytecodes executed)" : "",
        {
            /* The same plot in each chart, however far a label would stick out. */
            afterFit: (/** @type {any} */ scale) =>
                Object.assign(scale, {paddingLeft: 0, paddingRight: 12}, hasScale && {height: scaleHeight}),
        },
        {
            display: hasScale,
            align: "inner",
            callback: compact,
            autoSkip: false,
            maxTicksLimit: innerWidth < 700 ? 5 : 10,
        },
    );
    x.grid = Object.assign(x.grid, {drawTicks: hasScale});
    const options = {events: [], scales: {x, y: {...y, afterFit: fitGutter}}, elements: {point: {radius: 0}}};
    return lineChart(scope, {label, height, options, plugins});
}

/**
 * The last row at or before the tick, and the next.
 * @param {number[][]} rows
 * @param {number} tick
 */
function around(rows, tick) {
    const next = rows.findIndex(row => row[0] > tick);
    return next < 0 ? [rows[rows.length - 1], undefined] : [rows[next - 1], rows[next]];
}

/**
 * Interpolates between samples.
 * @param {number[][]} rows
 * @param {number} tick
 * @param {number} column
 */
function valueAt(rows, tick, column) {
    const [before = [0, 0, 0, 0, 0], after] = around(rows, tick);
    return (
        before[column] + (after ? ((after[column] - before[column]) * (tick - before[0])) / (after[0] - before[0]) : 0)
    );
}

/**
 * The greatest value of a curve within a range, or at the points next to it, from which a line leads in.
 * @param {{x: number, y: number}[]} points
 * @param {TickRange} range
 */
function highest(points, {from, to}) {
    return points.reduce(
        (most, {y}, index) =>
            (points[index + 1]?.x ?? to) >= from && (points[index - 1]?.x ?? from) <= to ? Math.max(most, y) : most,
        0,
    );
}

/**
 * The oldest generation lies lowest.
 * @param {Activity} activity
 */
function heapDatasets({pools, heap}) {
    /** @param {number} column */
    const curve = column => heap.map(row => ({x: row[0], y: row.slice(column).reduce((sum, used) => sum + used, 0)}));
    const generations = pools.map((_, index) => {
        const paint = colour(seriesName(pools.length - 1 - index));
        const below = index === pools.length - 1 ? "origin" : "-1";
        return {
            data: curve(2 + index),
            fill: below,
            borderWidth: 1.25,
            borderColor: paint,
            backgroundColor: `${paint}70`,
        };
    });
    const capacity = heap.filter(row => row[1]).map(row => ({x: row[0], y: row[1]}));
    return [
        ...generations.reverse(),
        {data: capacity, stepped: true, borderWidth: 1, borderDash: [4, 3], borderColor: colour("muted")},
    ];
}

export class TimeAxis {
    /**
     * @param {Scope} scope
     * @param {Activity} activity
     * @param {TickRange} range
     * @param {{onRange: (range: TickRange) => void, onPick: (tick: number) => void}} listeners
     */
    constructor(scope, activity, range, {onRange, onPick}) {
        this.activity = activity;
        this.isDue = false;
        this.scope = scope;
        this.heap = chartRow(
            scope,
            "Heap in use, by generation",
            190,
            axis("heap in use", {min: 0}, {callback: size, maxTicksLimit: 6}),
        );
        this.classes = chartRow(
            scope,
            "Classes loaded",
            64,
            axis("classes", {min: 0}, {maxTicksLimit: 3, precision: 0, autoSkip: false}),
        );
        const painter = {
            id: "lanes",
            afterDraw: (/** @type {any} */ chart) => {
                paintLanes(chart, this.activity);
                this.zooming?.placeMarker();
            },
        };
        this.lanes = chartRow(
            scope,
            "Collections, output and the state of each thread",
            0,
            {...axis("", {}, {display: false}), grid: {display: false, drawBorder: false}},
            [painter],
        );
        this.heapLegend = html("div");
        this.surface = html(
            "div",
            {class: "time-axis", tabindex: 0, role: "group", "aria-label": "The run's time axis"},
            this.heap.element,
            this.classes.element,
            this.lanes.element,
        );
        /** @type {Zooming} */
        this.zooming = new Zooming(
            this.surface,
            {
                ticks: activity.ticks,
                plot: () => this.lanes.chart.chartArea ?? {left: 0, width: 1},
                describe: (tick, clientY, ticksPerPixel) => this.describe(tick, clientY, ticksPerPixel),
                onRange: shown => {
                    this.drawSoon();
                    onRange(shown);
                },
                onPick,
            },
            range,
        );
        /** @type {[string, string][]} */
        const states = Object.entries(stateTitles).map(([name, title]) => [title, name]);
        this.element = html(
            "div",
            {},
            this.heapLegend,
            this.surface,
            legend([...states, ["minor collection", "minor"], ["major", "major"], ["full", "full"]]),
        );
        this.show(activity);
    }

    /** @param {Activity} activity of the whole run, or of what is in sight */
    show(activity) {
        this.activity = activity;
        const {pools, classes, to} = activity;
        /** @type {[string, string][]} */
        const generations = pools.map((name, index) => [name, seriesName(pools.length - 1 - index)]);

        const datasets = heapDatasets(activity);
        const [used, capacity] = datasets.slice(-2).map(({data}) => Math.max(0, ...data.map(({y}) => y)));
        /* A capacity far above the use would flatten the curves, so the legend gives it instead. */
        const isRoomy = capacity > 4 * used;
        this.heap.chart.data.datasets = isRoomy ? datasets.slice(0, -1) : datasets;
        fill(
            this.heapLegend,
            legend([...generations, isRoomy ? [`of a capacity of ${size(capacity)}`, "card"] : ["capacity", "muted"]]),
        );
        const loaded = [...classes, ...classes.slice(-1).map(([tick, number]) => [Math.max(tick, to), number])];
        this.classes.chart.data.datasets = [
            {data: loaded.map(([x, y]) => ({x, y})), stepped: true, borderWidth: 1.5, borderColor: colour("series-5")},
        ];
        this.lanes.element.style.height = `${laneCount(activity) * laneHeight + scaleHeight}px`;
        this.draw();
    }

    draw() {
        for (const {chart} of [this.heap, this.classes, this.lanes]) {
            Object.assign(chart.options.scales.x, {min: this.zooming.range.from, max: this.zooming.range.to});
            /* Chart.js scales by the points in sight, and there may be none. */
            chart.options.scales.y.suggestedMax = Math.max(
                1,
                ...chart.data.datasets.map((/** @type {any} */ {data}) => highest(data, this.zooming.range)),
            );
            chart.update();
        }
    }

    drawSoon() {
        if (!this.isDue) {
            this.isDue = true;
            requestAnimationFrame(() => {
                this.isDue = false;
                if (!this.scope.signal.aborted) {
                    this.draw();
                }
            });
        }
    }

    /** @param {number} tick @param {number} clientY @param {number} ticksPerPixel */
    describe(tick, clientY, ticksPerPixel) {
        const {clock, heap, pools, classes} = this.activity;
        const row = Math.floor((clientY - this.lanes.element.getBoundingClientRect().top) / laneHeight);
        const when = `tick ${count(tick)}, about ${duration(valueAt(clock, tick, 1) / 1000)} in`;
        if (row >= 0) {
            return [when, ...describeLane(this.activity, row, tick, 5 * ticksPerPixel)];
        }
        return [
            when,
            ...pools.map((name, index) => `${name}: about ${size(valueAt(heap, tick, 2 + index))}`),
            `${count(around(classes, tick)[0]?.[1] ?? 0)} classes`,
        ];
    }
}
