/* Why memory ran out: the verdict, each suspect's growth and path, what retains the heap, and what allocated it. */
import {addressOf} from "address.js";
import {answered} from "answers.js";
import {axis, lineChart} from "charts.js";
import {breakable, colour, html, seriesName} from "dom.js";
import {dumpCaveats} from "dump.js";
import {flameGraph} from "flame.js";
import {compact, count, percent, size} from "format.js";
import {treemap} from "treemap.js";
import {card, facts, folded, legend, link, meter, notice, stack} from "widgets.js";

/* `reprise report` asks for as many. */
const stacksInFlame = 2000;

/** @type {Record<string, [string, string]>} a title, and what the first suspect does */
const verdicts = {
    leak: ["A leak", "has piled up objects, and nothing releases them"],
    "queue-backlog": ["A queue's backlog", "takes work in faster than it gives it out"],
    "finalizer-backlog": ["A backlog of finalizers", "falls behind the objects that await it"],
    "loader-leak": ["A leak of class loaders", "pins loaders, and so all their classes"],
    "thread-leak": ["A leak of threads", "runs in more and more threads that never end"],
    "direct-memory": ["Direct buffers pile up", "holds buffers whose memory lies outside the heap"],
    "native-memory": ["Memory outside the heap piles up", "takes native memory, and does not give it back"],
    "descriptor-leak": ["A leak of descriptors", "answers for files, sockets or selectors that stay open"],
    "oversized-request": ["One oversized request", "is filled by a single operation"],
    undecided: ["Undecided", "may be a leak, but the evidence does not show it"],
    "huge-allocation": ["One huge allocation", "asks for more than there is"],
    "heap-too-small": ["The heap is too small", "needs more room for a time, but does not leak"],
    recursion: ["Runaway recursion", "calls itself until the stack is full"],
};

/** @type {Record<string, string>} */
const trialOutcomes = {
    released: "yes: the memory is released",
    steady: "yes: it stops growing",
    finished: "for this run only",
    "heap-bound": "no: it fills up too",
    "tick-bound": "not as far as was tried",
};

/** @param {Diagnosis} diagnosis */
function verdictNotice(diagnosis) {
    const {
        verdict,
        suspects: [first],
        ran_out: ranOut,
        more_heap: trial,
        heap_bytes: limit,
    } = diagnosis;
    const [title, deed] = verdicts[verdict] ?? [];
    const figures = facts(
        ["Error", diagnosis.message],
        ["In", diagnosis.failed_in],
        ["Unknown", diagnosis.first_tick !== undefined && `what happened before tick ${count(diagnosis.first_tick)}`],
        [
            "Live heap",
            diagnosis.live_bytes !== undefined && `${size(diagnosis.live_bytes)}${limit ? ` of ${size(limit)}` : ""}`,
        ],
        [
            `Would ${trial?.heap_bytes ? size(trial.heap_bytes) : "more"} of heap help?`,
            trial && (trialOutcomes[trial.outcome] ?? "unknown"),
        ],
    );
    if (!title || !first) {
        return notice(
            ranOut ? "error" : "good",
            ranOut ? "Memory ran out" : "Memory did not run out",
            "No holder stands out.",
            figures,
        );
    }
    const caveat = diagnosis.has_history ? "" : " A dump has no history, so this goes by size alone.";
    return notice(
        verdict === "undecided" && !ranOut ? "warning" : "error",
        ranOut ? title : `${title}, though memory has not run out`,
        `\`${first.holder}\` ${diagnosis.has_history ? "" : "probably "}${deed}.${caveat}`,
        figures,
    );
}

/** @param {Scope} scope @param {Suspect[]} suspects */
function growthChart(scope, suspects) {
    const datasets = suspects.map(({holder, history = []}, index) => {
        const paint = colour(seriesName(index));
        return {
            label: holder,
            data: history.map(({tick, bytes}) => ({x: tick, y: bytes})),
            borderColor: paint,
            borderWidth: 2,
            backgroundColor: `${paint}22`,
            fill: index === 0,
            pointRadius: 2,
        };
    });
    const callbacks = {
        title: (/** @type {any[]} */ [{raw}]) => `tick ${count(raw.x)}`,
        label: (/** @type {any} */ {dataset, raw}) => `${dataset.label}: ${size(raw.y)}`,
    };
    const scales = {
        x: axis(
            "ticks (bytecodes executed)",
            {min: 0, max: suspects[0].history?.slice(-1)[0]?.tick},
            {callback: compact},
        ),
        y: axis("retained", {min: 0}, {callback: size}),
    };
    return [
        lineChart(scope, {
            label: "What each suspect retains over the run",
            height: 260,
            datasets,
            options: {scales, plugins: {tooltip: {callbacks}}},
        }).element,
        legend(suspects.map(({holder}, index) => [holder, seriesName(index)])),
    ];
}

/** @param {string} title @param {string[] | undefined} frames */
function labelledStack(title, frames) {
    return frames && frames.length > 0 && html("div", {}, html("h3", {}, title), stack(frames, 3));
}

/** @param {Suspect} suspect */
function evidenceList({verdict = "none", evidence = [], would_decide: question, own_frame: frame}) {
    const lines = [...evidence.map(({text}) => text), question && `To find out ${question}`, frame && `Your line: ${frame}`];
    return (
        verdict !== "none" &&
        html(
            "div",
            {},
            html("h3", {}, `Evidence: ${verdict}`),
            lines.map(line => line && html("p", "hint", breakable(line))),
        )
    );
}

/** @param {Suspect} suspect @param {number} place @param {boolean} isOfStack */
function suspectEntry(suspect, place, isOfStack) {
    const {holder, retained_bytes: retained, share, path, classes = [], threads_hold: held} = suspect;
    const summary = [
        html("span", "name code", breakable(holder)),
        retained > 0 && meter(`${size(retained)}, ${percent(share)}`, share),
        suspect.descriptors !== undefined && meter(`${count(suspect.descriptors)} descriptors`, share),
    ];
    return folded(
        summary,
        () =>
            html(
                "div",
                "sections",
                evidenceList(suspect),
                !isOfStack &&
                    path.length > 0 &&
                    html(
                        "div",
                        {},
                        html("h3", {}, "Path from a root"),
                        html(
                            "ol",
                            "path code",
                            path.map(step => html("li", {}, breakable(step))),
                        ),
                    ),
                labelledStack(isOfStack ? "Repeating" : "Allocated at", suspect.allocated_at),
                labelledStack(isOfStack ? "Entered from" : "Stored at", suspect.stored_at),
                labelledStack("Submitted at", suspect.submitted_at),
                held &&
                    html(
                        "div",
                        {},
                        html("h3", {}, "They hold"),
                        html("p", "hint", `${size(held.bytes)} in `, breakable(held.holder)),
                    ),
                classes.length > 0 &&
                    html(
                        "div",
                        {},
                        html("h3", {}, "Made of"),
                        html(
                            "p",
                            "hint",
                            classes
                                .map(each => `${count(each.instances)} ${each.class} (${size(each.bytes)})`)
                                .join(", "),
                        ),
                    ),
            ),
        place === 0,
    );
}

/** @param {Scope} scope @param {Diagnosis} diagnosis */
function diagnosisCards(scope, diagnosis) {
    const {suspects, area} = diagnosis;
    const list =
        suspects.length > 0 &&
        card(
            diagnosis.verdict === "none" ? "Largest holders" : "Suspects",
            diagnosis.verdict !== "none" && "the likeliest first",
            html(
                "div",
                "suspects",
                suspects.map((suspect, place) => suspectEntry(suspect, place, area === "stack")),
            ),
        );
    return [
        dumpCaveats(diagnosis),
        !diagnosis.partial && verdictNotice(diagnosis),
        suspects.some(({history}) => history)
            ? html("div", "columns growth", card("Growth", null, growthChart(scope, suspects)), list)
            : list,
    ];
}

/** @param {Site[]} sites */
function allocations(sites) {
    return [
        flameGraph(sites),
        legend([
            ["the program's methods", "series-1"],
            ["the JDK's", "series-7"],
            ["the class allocated", "series-2"],
        ]),
        sites.length >= stacksInFlame &&
            html("p", "hint", `These are the ${count(stacksInFlame)} stacks that allocate most.`),
    ];
}

/** @type {SubjectView} */
export function memoryView(scope, subject) {
    /** @param {Dominator} node */
    const hrefOf = node => addressOf(subject, "heap", {show: "object", object: node.id});
    return [
        answered(scope, "Diagnosing", ["oom", subject.word], diagnosis => diagnosisCards(scope, diagnosis)),
        card(
            "What retains the heap",
            link(addressOf(subject, "heap", {show: "dominators"}), "As a tree"),
            answered(scope, "Finding dominators", ["heap", subject.word, "--dominators"], roots =>
                treemap(scope, roots, hrefOf),
            ),
        ),
        subject.recording &&
            card(
                "What allocated it",
                "width is bytes over the whole run; choose a frame to zoom",
                answered(
                    scope,
                    "Counting allocations",
                    ["profile", subject.word, `--top=${stacksInFlame}`],
                    allocations,
                ),
            ),
    ];
}
