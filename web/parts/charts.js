/* Chart.js in the page's colours. */
import {colour, html} from "dom.js";

/** @param {string} title @param {object} more Chart.js's options for a scale @param {object} ticks */
export function axis(title, more = {}, ticks = {}) {
    return {
        type: "linear",
        title: {display: Boolean(title), text: title, color: colour("muted")},
        grid: {color: colour("grid"), borderColor: colour("line"), tickColor: colour("line")},
        ticks: {color: colour("muted"), maxRotation: 0, maxTicksLimit: 7, includeBounds: false, ...ticks},
        ...more,
    };
}

/**
 * A line chart that lives as long as the scope.
 * @param {Scope} scope
 * @param {{label: string, height: number, datasets?: object[], options: object, plugins?: object[]}} design
 */
export function lineChart(scope, {label, height, datasets = [], options, plugins = []}) {
    const canvas = html("canvas", {role: "img", "aria-label": label});
    const element = html("div", {class: "chart", style: {height: `${height}px`}}, canvas);
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.plugins.legend.display = false;
    const chart = new Chart(canvas, {
        type: "line",
        data: {datasets},
        options: {
            animation: false,
            maintainAspectRatio: false,
            parsing: false,
            locale: "en-US",
            interaction: {mode: "nearest", intersect: false},
            ...options,
        },
        plugins,
    });
    scope.signal.addEventListener("abort", () => chart.destroy());
    return {element, chart};
}
