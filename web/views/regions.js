/* The heap's regions over time: a row for each, coloured by its use and as strong as it is full. */
import {addressOf} from "address.js";
import {answered, flag} from "answers.js";
import {axis, lineChart} from "charts.js";
import {colour, html} from "dom.js";
import {compact, count, counted, size} from "format.js";
import {card, legend, link, tabs} from "widgets.js";
import {restMillis, Zooming} from "zooming.js";

const collectors = ["g1", "shenandoah", "incremental"];
const fullFill = 9;
/** @type {Map<string, [title: string, colour: string]>} by the letters of `reprise regions` */
const kinds = new Map([
    ["E", ["eden", "series-2"]],
    ["S", ["survivor", "series-1"]],
    ["O", ["old", "series-0"]],
    ["H", ["humongous", "series-3"]],
]);

/**
 * A sample stands for the ticks that lead up to it.
 * @param {any} chart
 * @param {RegionMap} map
 */
function paintRegions({ctx: pen, chartArea: area, scales: {x, y}}, {from, samples}) {
    const colours = new Map([...kinds].map(([letter, [, name]]) => [letter, colour(name)]));
    /** @param {number} tick */
    const across = tick => Math.round(Math.min(Math.max(x.getPixelForValue(tick), area.left), area.right));
    pen.save();
    samples.forEach(({tick, kinds: letters, fills}, index) => {
        const [left, right] = [across(samples[index - 1]?.tick ?? from), across(tick)];
        /* Like neighbours are one rectangle, since there may be thousands. */
        for (let first = 0, end = 1; first < letters.length; first = end++) {
            while (letters[end] === letters[first] && fills[end] === fills[first]) {
                end++;
            }
            const [top, bottom] = [end, first].map(region => Math.round(y.getPixelForValue(region)));
            pen.fillStyle = colours.get(letters[first]) ?? "transparent";
            pen.globalAlpha = 0.2 + (0.8 * Number(fills[first])) / fullFill;
            pen.fillRect(left, top, right - left, bottom - top);
        }
    });
    pen.restore();
}

/** @param {RegionMap} map @param {number} tick @param {number} region */
function describe({samples}, tick, region) {
    const sample = samples.find(each => each.tick >= tick) ?? samples[samples.length - 1];
    const [use] = kinds.get(sample.kinds[region]) ?? [];
    const tally = [...kinds].map(([letter, [title]]) => `${count(sample.kinds.split(letter).length - 1)} ${title}`);
    const fill = `${use}, up to ${sample.fills[region]}/${fullFill} full`;
    return [
        `tick ${count(sample.tick)}`,
        region >= 0 ? `region ${region}: ${use ? fill : "free"}` : "",
        tally.join(", "),
    ];
}

/**
 * @param {Scope} scope
 * @param {Subject} subject
 * @param {RegionMap} map
 * @param {(range: TickRange) => void} onZoom
 */
function regionChart(scope, subject, map, onZoom) {
    const highest = Math.max(1, ...map.samples.map(sample => sample.kinds.length));
    const scales = {
        x: axis("ticks (bytecodes executed)", {min: map.from, max: map.to}, {callback: compact}),
        y: axis(`region, of ${size(map.region_bytes)} each`, {min: 0, max: highest}, {precision: 0}),
    };
    const {element, chart} = lineChart(scope, {
        label: "The use of each region over the run",
        height: 420,
        options: {events: [], scales},
        plugins: [{id: "regions", afterDraw: (/** @type {any} */ drawn) => paintRegions(drawn, map)}],
    });
    const surface = html("div", {class: "time-axis", tabindex: 0, role: "group", "aria-label": "Regions"}, element);
    let resting = 0;
    /** @type {Zooming} */
    const zooming = new Zooming(
        surface,
        {
            ticks: subject.recording?.ticks ?? map.to,
            plot: () => chart.chartArea,
            describe: (tick, clientY) =>
                describe(
                    map,
                    tick,
                    Math.floor(chart.scales.y.getValueForPixel(clientY - element.getBoundingClientRect().top)),
                ),
            onRange: range => {
                Object.assign(chart.options.scales.x, {min: range.from, max: range.to});
                chart.update();
                clearTimeout(resting);
                resting = setTimeout(() => scope.signal.aborted || onZoom(range), 2 * restMillis);
            },
            onPick: () => zooming.placeMarker(),
        },
        map,
    );
    return [
        surface,
        legend([...kinds.values()]),
        html(
            "p",
            "hint",
            `The run uses ${count(highest)} of ${counted(map.regions, "region")}. A pale one is less full.`,
        ),
    ];
}

/** @type {SubjectView} */
export function regionsView(scope, subject, choices) {
    const recorded = subject.recording?.collector ?? "";
    const collector = choices.get("gc") ?? (collectors.includes(recorded) ? recorded : collectors[0]);
    const [from, to, heap] = ["from", "to", "heap"].map(name => choices.get(name));
    /** @param {Choices} changes */
    const changed = changes => addressOf(subject, "regions", {gc: collector, heap, from, to, ...changes});
    const box = html("input", {value: heap, size: 10, placeholder: "as recorded", title: "a size such as 64m"});
    /** @param {Event} event */
    const onsubmit = event => {
        event.preventDefault();
        location.assign(changed({heap: box.value.trim()}));
    };
    const flags = Object.entries({gc: collector === recorded ? null : collector, heap, from, to});
    const question = ["regions", subject.word, ...flags.flatMap(([name, value]) => flag(name, value))];
    return [
        html(
            "div",
            "subject",
            tabs(
                "Collectors",
                collectors.map(title => ({title, href: changed({gc: title}), isPresent: title === collector})),
                "pills",
            ),
            html(
                "form",
                {class: "line", onsubmit},
                html("label", "line hint", "Heap", box),
                html("button", {type: "submit"}, "Go"),
            ),
        ),
        card(
            collector === recorded
                ? `Regions under ${collector}`
                : `Regions under ${collector}, in place of ${recorded}`,
            [html("span", "hint minor", "Drag to zoom."), to && link(changed({from: null, to: null}), "Whole run")],
            answered(scope, "Replaying", question, map =>
                regionChart(scope, subject, map, range => location.assign(changed({...range}))),
            ),
        ),
    ];
}
