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
type Tone = "good" | "bad" | "warning" | "plain";
type Choices = Record<string, string | number | null | undefined>;

interface Reply {
    result?: unknown;
    error?: string;
    progress?: number | null;
    queued?: boolean;
    seconds?: number;
}

/* The server gives `store`, `dumps` and the names of `sources`; a report gives `answers`, and what it is about. */
interface Settings {
    store?: string;
    dumps?: string[];
    sources?: string[];
    answers?: [string[], Reply][];
    recording?: string;
    sweep?: string;
    progress?: Sweep;
}

interface Flame {
    name: string;
    amount: number;
    isClass: boolean;
    parent?: Flame;
    children: Map<string, Flame>;
}

interface SourcePlace {
    folders: string[];
    file: string;
    line: number;
    /* The version and the home of the JDK that has the file; nothing if it is the program's. */
    jdk: string[];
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
    java_home?: string | null;
    collector: string;
    exit_status: number | null;
    seconds: number;
    ticks: number;
    events: number;
    bytes: number;
    threads: number;
    thrown: string | null;
    hunt: Hunt | null;
    system: SystemFind | null;
}
interface Hunt {
    failure: {kind: string; message: string};
    trials: number;
    seconds: number;
    preemptions: number;
    fails_always: boolean;
    fails_plainly: boolean;
    passes?: boolean;
    passes_with?: string[];
    mattered?: string[];
    shrunk_in_part?: boolean;
    cause?: StoryStep[];
    story?: StoryStep[];
}
interface StoryStep {
    tick: number;
    thread: string | null;
    thread_id?: number | null;
    role?: string;
    text: string;
    at: string[];
    stale?: StaleRead;
}
interface StaleRead {
    missed: {tick: number};
    remedy: string;
    takes: string;
}
interface SystemFind {
    node: string;
    failure: {kind: string; message: string; node: string; recording: string};
    trials: number;
    seconds: number;
    fails_plainly: boolean;
    needs_schedule: boolean;
    shrunk_in_part: boolean;
    faults: unknown[];
    story: {seconds: number; text: string; after?: {stack: string[]}}[];
}

/* list --suites */
interface SuiteTest {
    test: string;
    outcome: string;
    trials: number | null;
    recording: string | null;
    not_hunted: string | null;
    polluter: string | null;
    after: string[] | null;
    needs: string[] | null;
}
interface SuiteHunt {
    id: string;
    ended: string;
    seconds: number;
    seed: number;
    orders: number;
    tests: SuiteTest[];
}

/* debug --batch */
interface Variable {
    name: string;
    value: string;
    expression: string;
    static: boolean;
    object: number | null;
}
interface Stop {
    place: string;
    tick: number;
    has_ended: boolean;
    thrown: string | null;
    thread: number;
    frame: number;
    threads: {id: number; name: string}[];
    frames: {index: number; text: string}[];
    variables: Variable[];
    has_names: boolean;
    said: string;
    output: string;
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
    exhausted_tick: number | null;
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
    id: number;
    current?: boolean;
    carries?: string | null;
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
interface ThreadDump extends DumpFacts {
    threads: ThreadAtInstant[];
    deadlocks: string[][];
}

/* races */
interface Access {
    thread_id: number;
    thread: string | null;
    tick: number;
    write: boolean;
    stack: string[] | null;
}
interface Race {
    field: string;
    count: number;
    index?: number | null;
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
    thread: number;
    thread_name?: string;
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
    thread: number;
    causes?: number[];
    fault?: string;
    text?: string;
    crosses: number | null;
    stack?: string[];
}

/* oom, profile */
interface Suspect {
    holder: string;
    retained_bytes: number;
    share: number;
    area?: string;
    kind?: string;
    growth_bytes?: number;
    peak_bytes?: number;
    peak_descriptors?: number;
    path?: string[];
    classes?: ClassShare[];
    threads_hold?: {holder: string; bytes: number} | null;
    history?: {tick: number; bytes: number; descriptors?: number}[];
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
    failed_at?: string[];
    requested_bytes?: number;
    more_suspects?: number;
    outside_heap?: Record<string, number>;
    more_heap?: {outcome: string; heap_bytes: number; ticks: number};
}
interface Site {
    class: string;
    bytes: number;
    stack: string[];
}

interface TickProfile extends TickRange {
    methods: {class: string; name: string; self_ticks: number; total_ticks: number}[];
    stacks: {method: number; caller: number | null; total_ticks: number}[];
}

/* regions */
interface RegionMap extends TickRange {
    regions: number;
    region_bytes: number;
    samples: {tick: number; kinds: string; fills: string}[];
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
    text_length?: number;
    boxed?: unknown;
    constant?: string;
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
    fields: {name: string; type: string; value: any}[];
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
    running: boolean;
}
interface Advice {
    goal: string;
    criterion: string;
    flags: string | null;
    reprise_flags: string;
    basis: string;
    tied_with: string[];
    research: {flags: string; gain: number; measured: boolean} | null;
}
interface SweepRow {
    recording: string;
    collector: string;
    policy: string | null;
    flags: string | null;
    outcome: string;
    cause: string | null;
    recommended: boolean;
    recommendation?: Advice;
    runs: number;
    requests: number;
    hotspot?: {runs: number};
    limit_ratio: number | null;
    unstored_share: number | null;
    heap_bytes: number;
    collections: number;
    copied_bytes: number;
    marked_bytes: number;
    modelled_cost: number;
    modelled_gc_cost: number;
    modelled_max_pause: number;
    cpu_seconds: number;
    gc_cpu_seconds: number;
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
