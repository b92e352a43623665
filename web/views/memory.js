/* Why memory ran out: the verdict, each suspect's growth and path, what retains the heap, and what allocated it. */
import {addressOf} from "address.js";
import {answered} from "answers.js";
import {axis, lineChart} from "charts.js";
import {colour, html, seriesName} from "dom.js";
import {dumpCaveats} from "dump.js";
import {flameGraph, flameNode} from "flame.js";
import {compact, count, counted, heapFlag, size} from "format.js";
import {atFlag, endOf, instantWords} from "instant.js";
import {stack} from "stack.js";
import {areaWords, suspectList} from "suspects.js";
import {table} from "table.js";
import {treemap} from "treemap.js";
import {card, facts, legend, link, meter, notice} from "widgets.js";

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

/** @type {[field: string, title: string][]} */
const kindsOutsideHeap = [
    ["zlib_bytes", "zlib's streams"],
    ["unsafe_bytes", "Unsafe and arenas"],
    ["direct_bytes", "Direct buffers"],
    ["mappings_bytes", "Mapped files"],
    ["metaspace_bytes", "Metaspace"],
    ["stack_bytes", "Reserved for stacks"],
];

/** @param {NonNullable<Diagnosis["more_heap"]>} trial @returns {[string, string]} */
function trialFact({outcome, ticks, heap_bytes: bytes}) {
    return outcome === "heap-bound" && !ticks
        ? ["Would more heap help?", "no heap that may be tried has room for it"]
        : [`Would ${bytes ? heapFlag(bytes) : "more heap"} help?`, trialOutcomes[outcome] ?? "unknown"];
}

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
        ["Asking for", diagnosis.requested_bytes !== undefined && size(diagnosis.requested_bytes)],
        ["Unknown", diagnosis.first_tick !== undefined && `what happened before tick ${count(diagnosis.first_tick)}`],
        [
            "Live heap",
            diagnosis.live_bytes !== undefined &&
                `${size(diagnosis.live_bytes)}${limit ? ` under ${heapFlag(limit)}` : ""}`,
        ],
        trial ? trialFact(trial) : ["", null],
    );
    const where = stack(diagnosis.failed_at ?? [], 1);
    if (!title || !first) {
        /* Never green: a leak that has only just begun may not show yet. */
        const finding = diagnosis.has_history && !ranOut ? "Nothing grows steadily so far." : "No holder stands out.";
        return notice(
            ranOut ? "error" : "plain",
            ranOut ? "Memory ran out" : "Memory did not run out",
            finding,
            figures,
            where,
        );
    }
    const caveat = diagnosis.has_history ? "" : " A dump has no history, so this goes by size alone.";
    return notice(
        verdict === "undecided" && !ranOut ? "warning" : "error",
        ranOut ? title : `${title}, though memory has not run out`,
        `\`${first.holder}\` ${diagnosis.has_history ? "" : "probably "}${deed}.${caveat}`,
        figures,
        where,
    );
}

/**
 * Only those that are measured in the unit of the first.
 * @param {Scope} scope
 * @param {Suspect[]} all
 */
function growthChart(scope, all) {
    const [{area = "heap", history: [start, ...later] = []}] = all;
    const suspects = all.filter(each => (each.area ?? "heap") === area && each.history);
    const format = area === "descriptors" ? count : size;
    const datasets = suspects.map(({holder, history = []}, index) => {
        const paint = colour(seriesName(index));
        return {
            label: holder,
            data: history.map(({tick, bytes, descriptors}) => ({x: tick, y: descriptors ?? bytes})),
            borderColor: paint,
            borderWidth: 2,
            backgroundColor: `${paint}22`,
            fill: index === 0,
            pointRadius: 2,
        };
    });
    const callbacks = {
        title: (/** @type {any[]} */ [{raw}]) => `tick ${count(raw.x)}`,
        label: (/** @type {any} */ {dataset, raw}) => `${dataset.label}: ${format(raw.y)}`,
    };
    const scales = {
        x: axis("ticks (bytecodes executed)", {min: start.tick, max: later.pop()?.tick}, {callback: compact}),
        y: axis(
            area === "descriptors" ? "open descriptors" : `bytes ${areaWords(area) || "retained"}`,
            {min: 0},
            {callback: format},
        ),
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

/** @param {Record<string, number>} totals */
function outsideHeapCard(totals) {
    const rows = kindsOutsideHeap.filter(([field]) => totals[field] > 0).sort(([a], [b]) => totals[b] - totals[a]);
    const all = rows.reduce((sum, [field]) => sum + totals[field], 0);
    return card(
        "Outside the heap",
        `${size(all)}, and ${counted(totals.descriptors, "open descriptor")}`,
        table(rows, [
            {title: "Kind", style: "wide", value: ([, title]) => title},
            {
                title: "Size",
                style: "number",
                value: ([field]) => totals[field],
                show: ([field]) => meter(size(totals[field]), totals[field] / all),
            },
        ]),
        totals.native_calls > 0 &&
            html("p", "hint", "The program calls native libraries. What they allocate for themselves is not seen."),
    );
}

/** @param {Scope} scope @param {Subject} subject @param {string | null} at */
function retainersCard(scope, subject, at) {
    /** @param {Dominator} node */
    const hrefOf = node => addressOf(subject, "heap", {at, show: "object", object: node.id});
    return card(
        `What retains the heap ${instantWords(at)}`,
        link(addressOf(subject, "heap", {at, show: "dominators"}), "As a tree"),
        answered(scope, "Finding dominators", ["heap", subject.word, "--dominators", ...atFlag(at)], roots =>
            treemap(scope, roots, hrefOf),
        ),
    );
}

/** @param {Scope} scope @param {Subject} subject @param {Diagnosis} diagnosis */
function diagnosisCards(scope, subject, diagnosis) {
    const {suspects, area, verdict, more_suspects: more} = diagnosis;
    const at = subject.recording && diagnosis.ran_out && area !== "stack" ? "oom" : endOf(subject);
    const list =
        suspects.length > 0 &&
        card(
            verdict === "none" ? "Largest holders" : "Suspects",
            verdict !== "none" && "the likeliest first",
            suspectList(subject, at, suspects, area),
            more && verdict !== "none" ? html("p", "hint", `${count(more)} more grow, less than these.`) : null,
        );
    return [
        dumpCaveats(diagnosis),
        !diagnosis.partial && verdictNotice(diagnosis),
        suspects[0]?.history?.length
            ? html("div", "columns growth", card("Growth", null, growthChart(scope, suspects)), list)
            : list,
        diagnosis.outside_heap && outsideHeapCard(diagnosis.outside_heap),
        retainersCard(scope, subject, at),
    ];
}

/** @param {Site[]} sites */
function allocations(sites) {
    const root = flameNode("all");
    for (const site of sites) {
        let node = root;
        root.amount += site.bytes;
        for (const name of [site.class, ...site.stack.map(frame => frame.replace(/\([^()]*\)$/, ""))].reverse()) {
            node = flameNode(name, node);
            node.amount += site.bytes;
        }
        node.isClass = true;
    }
    return [
        flameGraph(root, size),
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
    return [
        answered(scope, "Diagnosing", ["oom", subject.word], diagnosis => diagnosisCards(scope, subject, diagnosis)),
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
