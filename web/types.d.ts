/* The types that the page's JSDoc comments name: its own, and those fields of the commands' JSON that it reads. */

declare const Chart: any;
interface AbortSignal {
    throwIfAborted(): void;
}

type Content = Node | string | false | null | undefined | Content[];
type Attributes = Record<
    string,
    string | number | boolean | null | undefined | ((event: Event) => void) | Record<string, string | number>
>;
type Choices = Record<string, string | number | null | undefined>;

interface Reply {
    result?: unknown;
    error?: string;
    progress?: number | null;
    queued?: boolean;
    seconds?: number;
}

/* The server gives `store` and `dumps`; a report gives `answers`, and what it is about. */
interface Settings {
    store?: string;
    dumps?: string[];
    answers?: [string[], Reply][];
    recording?: string;
    sweep?: string;
}

/* The life of a view, or of a part of one. Answers are cached under `version`. */
interface Scope {
    signal: AbortSignal;
    version?: string;
}

/* A recording or a heap dump: `word` is what commands call it, and `path` what URLs do. */
interface Subject {
    word: string;
    name: string;
    path: string[];
    recording?: Recording;
}

type View = (scope: Scope, path: string[], choices: URLSearchParams) => Content;
type SubjectView = (scope: Scope, subject: Subject, choices: URLSearchParams) => Content;

/* list, show */
interface Recording {
    id: string;
    name: string;
    group: string | null;
    command: string;
    started: string;
    state: string;
    jdk: string;
    collector: string;
    exit_status: number | null;
    seconds: number;
    ticks: number;
    events: number;
    bytes: number;
    threads: number;
    hunt: Hunt | null;
}
interface Hunt {
    failure: {kind: string; message: string};
    trials: number;
    seconds: number;
    preemptions: number;
    story?: StoryStep[];
}
interface StoryStep {
    tick: number;
    thread: string | null;
    text: string;
    at: string[];
}

/* activity */
interface TickRange {
    from: number;
    to: number;
}
type ThreadState = "running" | "runnable" | "blocked" | "waiting" | "sleeping" | "io";
interface Lane {
    id: number;
    name: string | null;
    spans: [from: number, to: number, state: ThreadState, running: number][];
}
interface Collection {
    number: number;
    tick: number;
    scope: "minor" | "major" | "full";
    cause: string | null;
    reason: string | null;
    before_bytes: number;
    after_bytes: number;
    modelled_nanos: number;
}
interface Activity extends TickRange {
    ticks: number;
    program_tick: number;
    full_tick: number | null;
    replayed: boolean;
    exact: boolean;
    pools: string[];
    heap: number[][];
    classes: number[][];
    clock: number[][];
    collections: Collection[];
    collection_count: number;
    threads: Lane[];
    thread_count: number;
    output: {tick: number; descriptor: number; text: string | null}[];
    output_marks: number[][];
    output_count: number;
    loaders: {loader: string; parent: string | null}[];
}

/* stack */
interface ThreadAtInstant {
    name: string;
    daemon: boolean;
    virtual: boolean;
    count: number;
    carrier: string | null;
    state: string;
    stack: string[];
    holds: {class: string}[];
    waits_for: {class: string} | null;
    held_up_by: string | null;
}
interface ThreadDump {
    threads: ThreadAtInstant[];
    deadlocks: string[][];
}

/* races */
interface Access {
    thread: string | null;
    tick: number;
    write: boolean;
    stack: string[] | null;
}
interface Race {
    field: string;
    count: number;
    benign: boolean;
    accesses: Access[];
}

/* classes */
interface ClassEvent {
    tick: number;
    event: string;
    class: string;
    loader: string | null;
    source: string | null;
    cause: string | null;
    stack?: string[];
}

/* diff */
interface Parting {
    by_program: boolean;
    kind: string;
    tick: number;
    thread: number;
    thread_name?: string;
    stack?: string[];
    events: (Record<string, unknown> | null)[];
}
interface Difference {
    same: boolean;
    facts: Record<string, unknown[]>;
    first: Parting | null;
    input: Parting | null;
    clock: Parting | null;
    schedule: Parting | null;
    classes: {load: Parting | null; init: Parting | null; only_in: string[][]};
    collections: {first: Parting | null};
}

/* timeline */
interface TrafficStep {
    number: number;
    recording: string;
    tick: number;
    kind: string;
    peer: string;
    bytes: number;
    data: string | null;
    causes: number[];
    crosses: number | null;
    stack?: string[];
}

/* oom, profile */
interface Suspect {
    holder: string;
    retained_bytes: number;
    share: number;
    path: string[];
    classes?: ClassShare[];
    threads_hold?: {holder: string; bytes: number} | null;
    history?: {tick: number; bytes: number}[];
    allocated_at?: string[];
    stored_at?: string[];
    submitted_at?: string[];
    own_frame?: string;
    verdict?: string;
    evidence?: {fact: string; text: string}[];
    would_decide?: string;
    descriptors?: number;
}
interface DumpFacts {
    partial?: boolean;
    dumps_in_file?: number;
}
interface Diagnosis extends DumpFacts {
    area: string;
    verdict: string;
    ran_out: boolean;
    has_history: boolean;
    suspects: Suspect[];
    message?: string;
    failed_in?: string;
    live_bytes?: number;
    heap_bytes?: number;
    first_tick?: number;
    more_heap?: {outcome: string; heap_bytes: number};
}
interface Site {
    class: string;
    bytes: number;
    stack: string[];
}

/* heap */
interface ClassShare {
    class: string;
    instances: number;
    bytes: number;
}
interface Mention {
    id: string;
    class: string;
    bytes: number;
    length?: number;
    text?: string;
    via?: string | null;
    retained_bytes?: number;
    skipped?: number;
}
interface Dominator extends Mention {
    retained_bytes: number;
    share: number;
    child_count: number;
    children: Dominator[];
}
interface HeapObject extends Mention {
    dominator: Mention | null;
    fields: {name: string; value: any}[];
    referrers: Mention[];
    referrer_count: number;
    roots: string[];
}

/* list --sweeps, results */
interface Sweep {
    id: string;
    name: string;
    started: string;
    recordings: string[];
    cells: number;
    cells_done: number;
}
interface SweepRow {
    recording: string;
    collector: string;
    policy: string | null;
    flags: string | null;
    outcome: string;
    cause: string | null;
    recommended: boolean;
    recommendation?: {goal: string; criterion: string; flags: string};
    heap_bytes: number;
    collections: number;
    copied_bytes: number;
    marked_bytes: number;
    modelled_cost: number;
    modelled_gc_cost: number;
    modelled_max_pause: number;
    gc_seconds: number;
}
interface PlotAxis {
    title: string;
    logarithmic: boolean;
}
interface PlotPoint {
    series: number;
    x: number;
    y: number;
    margin: number;
}
interface Plot {
    title: string;
    x: PlotAxis;
    y: PlotAxis;
    series: string[];
    panels: {title: string; points: PlotPoint[]}[];
    svg: string;
}
