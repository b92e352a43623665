/* The lanes of the time axis: collections, output and each thread's states, painted on a chart that has their scale. */
import {colour} from "dom.js";
import {count, duration, percent, size} from "format.js";

export const laneHeight = 22;
const lanesBeforeThreads = 2;
const inset = 4;

/** @type {Record<ThreadState, string>} */
export const stateTitles = {
    running: "running",
    runnable: "ready to run",
    blocked: "blocked on a monitor",
    waiting: "waiting",
    sleeping: "sleeping",
    io: "in I/O",
};

/** @param {Lane} lane */
export function laneName(lane) {
    return lane.name ?? `thread ${lane.id}`;
}

/** @param {Activity} activity */
export function laneCount(activity) {
    return lanesBeforeThreads + activity.threads.length;
}

/**
 * The middle goes, since the threads of a pool differ at the end.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} width
 */
function fitted(pen, text, width) {
    let shown = text;
    for (let half = Math.min(text.length >> 1, 30); half > 0 && pen.measureText(shown).width > width; half--) {
        shown = `${text.slice(0, half)}…${text.slice(-half)}`;
    }
    return shown;
}

/**
 * For each column of pixels, the share of its ticks in which the thread runs.
 * @param {Lane} lane
 * @param {(tick: number) => number} column which has fractions
 * @param {number} width
 */
function runningShares({spans}, column, width) {
    const shares = new Float64Array(Math.ceil(width));
    for (const [from, to, , running] of spans) {
        const [left, right] = [column(from), column(to)];
        for (let each = Math.floor(left); running > 0 && each < right; each++) {
            shares[each] += running * (Math.min(right, each + 1) - Math.max(left, each));
        }
    }
    return shares;
}

/** @param {any} chart @param {Activity} activity */
function paintNames({ctx: pen, chartArea: area}, activity) {
    pen.font = `12px ${Chart.defaults.font.family}`;
    pen.textAlign = "right";
    pen.textBaseline = "middle";
    ["Collections", "Output", ...activity.threads.map(laneName)].forEach((name, row) => {
        pen.fillStyle = colour(row < lanesBeforeThreads ? "muted" : "text");
        pen.fillText(fitted(pen, name, area.left - 8), area.left - 8, area.top + (row + 0.5) * laneHeight);
    });
}

/** @param {any} chart @param {Activity} activity */
export function paintLanes(chart, activity) {
    const {
        ctx: pen,
        chartArea: area,
        scales: {
            x: {min, max},
        },
    } = chart;
    const names = [...Object.keys(stateTitles), "minor", "major", "full", "muted", "bad"];
    const colours = Object.fromEntries(names.map(name => [name, colour(name)]));
    /** @param {number} tick */
    const across = tick => area.left + area.width * Math.min(Math.max((tick - min) / (max - min), 0), 1);
    /**
     * @param {number} row
     * @param {number} from
     * @param {number} to
     * @param {string} name
     * @param {number} height
     */
    const bar = (row, from, to, name, height = 1, leastWidth = 1) => {
        const [left, pixels] = [Math.floor(across(from)), (laneHeight - 2 * inset) * height];
        if (to >= min && from <= max) {
            pen.fillStyle = colours[name];
            pen.fillRect(
                left,
                area.top + (row + 1) * laneHeight - inset - pixels,
                Math.max(Math.floor(across(to)) - left, leastWidth),
                pixels,
            );
        }
    };
    pen.save();
    paintNames(chart, activity);
    activity.collections.forEach(({tick, scope}) => bar(0, tick, tick, scope, scope === "minor" ? 0.65 : 1, 2));
    activity.output_marks.forEach(([tick, descriptor]) =>
        bar(1, tick, tick, descriptor === 2 ? "bad" : "muted", 0.65, 2),
    );
    activity.threads.forEach((lane, index) => {
        const row = lanesBeforeThreads + index;
        lane.spans.forEach(([from, to, state]) => bar(row, from, to, state === "running" ? "runnable" : state));
        pen.fillStyle = colours.running;
        runningShares(lane, tick => across(tick) - area.left, area.width).forEach((share, column) => {
            /* A turn far shorter than a pixel still shows. */
            const pixels = share > 0 ? (laneHeight - 2 * inset) * Math.max(share, 0.15) : 0;
            pen.fillRect(Math.floor(area.left) + column, area.top + (row + 1) * laneHeight - inset - pixels, 1, pixels);
        });
    });
    pen.restore();
}

/** @param {Collection} collection */
function describeCollection({number, scope, cause, reason, before_bytes, after_bytes, modelled_nanos}) {
    return [
        `Collection ${number}, ${scope}: ${cause}`,
        reason ?? "",
        `${size(before_bytes)} to ${size(after_bytes)} in ${duration(modelled_nanos / 1e9)} (modelled)`,
    ];
}

/**
 * @template {{tick: number}} T
 * @param {T[]} items
 * @param {number} tick
 * @param {number} reach
 */
function nearest(items, tick, reach) {
    return items
        .filter(item => Math.abs(item.tick - tick) <= reach)
        .sort((a, b) => Math.abs(a.tick - tick) - Math.abs(b.tick - tick))
        .slice(0, 1);
}

/**
 * Lines that say what is under the pointer.
 * @param {Activity} activity
 * @param {number} row
 * @param {number} tick
 * @param {number} reach in ticks
 */
export function describeLane(activity, row, tick, reach) {
    if (row < lanesBeforeThreads) {
        return row === 0
            ? nearest(activity.collections, tick, reach).flatMap(describeCollection)
            : nearest(activity.output, tick, reach).map(({text}) => (text ?? "").slice(0, 200));
    }
    const lane = activity.threads[row - lanesBeforeThreads];
    const span = lane?.spans.find(([from, to]) => from <= tick && tick < to);
    if (!span) {
        return [];
    }
    const [from, to, state, running] = span;
    return [
        laneName(lane),
        running > 0 && running < 1
            ? `running ${percent(running)}, else mostly ${stateTitles[state]}`
            : `${stateTitles[state]} for ${count(to - from)} ticks`,
    ];
}
