/* A run on its time axis, with the stacks and the heap at the instant that is picked. */
import {addressOf, remember} from "address.js";
import {answered, ask, failure, isReport, pause, progressBar, successiveScopes} from "answers.js";
import {fill, html} from "dom.js";
import {count, counted, duration, size} from "format.js";
import {histogramTable} from "histogram.js";
import {atFlag, endOf, instantWords} from "instant.js";
import {activityIn} from "stretches.js";
import {table} from "table.js";
import {deadlockNotices, threadList} from "thread-dump.js";
import {TimeAxis} from "time-axis.js";
import {badge, button, card, link} from "widgets.js";
import {restMillis} from "zooming.js";

/* A canvas can be only so high. */
const mostLanes = 600;

/**
 * @param {Scope} scope
 * @param {Subject} subject
 * @param {number | null} tick null is the end
 * @param {number | null} thread that a link is about
 */
function instantCards(scope, subject, tick, thread) {
    const at = tick ?? endOf(subject);
    return [
        card(
            `Threads ${instantWords(at)}`,
            !isReport && link(addressOf(subject, "steps", {from: at, thread}), "Step from here"),
            answered(scope, "Replaying", ["stack", subject.word, ...atFlag(at)], dump => [
                deadlockNotices(dump),
                threadList(dump.threads, thread),
            ]),
        ),
        card(
            `Live objects ${instantWords(at)}`,
            link(addressOf(subject, "heap", {at}), "Browse this heap"),
            answered(scope, "Counting objects", ["heap", subject.word, "--histo", ...atFlag(at)], rows =>
                histogramTable(subject, rows, {at, page: 8}),
            ),
        ),
    ];
}

/**
 * The list is one stop for Tab. Up and Down go from write to write, and Enter picks one.
 * @param {Event} event
 */
function moveAmongWrites(event) {
    const {key, currentTarget} = /** @type {KeyboardEvent} */ (event);
    const writes = [.../** @type {HTMLElement} */ (currentTarget).querySelectorAll("span")];
    const place = writes.findIndex(each => each === document.activeElement);
    const step = key === "ArrowUp" ? -1 : key === "ArrowDown" ? 1 : 0;
    if (step) {
        event.preventDefault();
        writes[place < 0 ? writes.length - 1 : place + step]?.focus();
    } else if (key === "Enter") {
        writes[place]?.click();
    }
}

/** @param {Activity} activity @param {TickRange} range @param {(tick: number) => void} pick */
function outputCard({output, output_count: total, replayed}, {from, to}, pick) {
    const writes = output.filter(({tick}) => from <= tick && tick <= to);
    const lines = html(
        "pre",
        {
            class: "output",
            tabindex: 0,
            "aria-label": "Output; Up, Down and Enter pick a line",
            onkeydown: moveAmongWrites,
        },
        writes.map(({tick, descriptor, text}) =>
            html(
                "span",
                {
                    class: descriptor === 2 && "stderr",
                    tabindex: -1,
                    title: `tick ${count(tick)}`,
                    onclick: () => pick(tick),
                },
                text,
            ),
        ),
    );
    requestAnimationFrame(() => lines.scrollTo(0, lines.scrollHeight));
    return card(
        "Output",
        total > output.length && `the last ${count(output.length)} of ${count(total)} writes; zoom in for others`,
        writes.length
            ? lines
            : html("p", "hint", replayed ? "The program prints nothing in this stretch." : "It comes with the replay."),
    );
}

/** @param {Activity} activity @param {TickRange} range @param {(tick: number) => void} pick */
function collectionsCard({collections, collection_count: total}, {from, to}, pick) {
    const shown = collections.filter(({tick}) => from <= tick && tick <= to);
    const tones = /** @type {const} */ ({minor: "plain", major: "warning", full: "bad"});
    return card(
        "Collections",
        total > collections.length
            ? `a sample of ${count(total)}; zoom in for all`
            : counted(shown.length, "collection"),
        shown.length === 0
            ? html("p", "hint", "Nothing is collected in this stretch.")
            : table(
                  shown,
                  [
                      {
                          title: "Tick",
                          style: "number",
                          value: gc => gc.tick,
                          show: gc => button(count(gc.tick), () => pick(gc.tick)),
                      },
                      {title: "Scope", value: gc => gc.scope, show: gc => badge(gc.scope, tones[gc.scope])},
                      {
                          title: "Why",
                          style: "wide",
                          value: gc => gc.cause,
                          show: gc => [gc.cause, gc.reason && html("div", "hint", gc.reason)],
                      },
                      {
                          title: "Before",
                          style: "number minor",
                          value: gc => gc.before_bytes,
                          show: gc => size(gc.before_bytes),
                      },
                      {title: "After", style: "number", value: gc => gc.after_bytes, show: gc => size(gc.after_bytes)},
                      {
                          title: "Modelled time",
                          style: "number minor",
                          value: gc => gc.modelled_nanos,
                          show: gc => duration(gc.modelled_nanos / 1e9),
                      },
                  ],
                  {page: 6},
              ),
    );
}

/**
 * A short program is lost beside the JDK's boot, so that is left out of sight.
 * @param {Activity} activity
 * @param {URLSearchParams} choices
 */
function firstRange({ticks, program_tick: start}, choices) {
    const [from, to] = [Number(choices.get("from")), Number(choices.get("to"))];
    return to > from ? {from, to} : {from: start > ticks / 4 ? start : 0, to: ticks};
}

class RunView {
    /**
     * @param {Scope} scope
     * @param {Subject} subject
     * @param {URLSearchParams} choices
     * @param {Activity} whole
     */
    constructor(scope, subject, choices, whole) {
        this.scope = scope;
        this.subject = subject;
        this.whole = whole;
        this.thread = Number(choices.get("thread")) || null;
        /** @type {number | null} */
        this.lanes = null;
        this.nextStretch = successiveScopes(scope);
        this.nextInstant = successiveScopes(scope);
        this.status = html("div", "status");
        this.limits = html("p", "hint");
        this.links = html("p", "line hint");
        this.instant = html("div", "columns");
        this.lists = html("div", "columns");
        this.axis = new TimeAxis(scope, whole, firstRange(whole, choices), {
            onRange: range => this.showStretch(range, true),
            onPick: tick => this.showInstant(tick),
        });
        const {zooming} = this.axis;
        zooming.picked = /^\d+$/.test(choices.get("at") ?? "") ? Number(choices.get("at")) : null;
        const controls = [
            this.status,
            html("span", "hint minor", "Click an instant, drag to zoom. Keys: ← → + − 0"),
            button("+", () => zooming.zoom(1 / 2), "Zoom in"),
            button("−", () => zooming.zoom(2), "Zoom out"),
            button("Whole run", () => zooming.showAll()),
        ];
        this.element = html(
            "div",
            "sections",
            card("Time axis", controls, this.axis.element, this.limits, !isReport && this.links),
            this.instant,
            this.lists,
        );
        this.complete();
    }

    /** The log's part is on the screen at once; the replay's follows, and leaves checkpoints for the instants. */
    async complete() {
        const question = ["activity", this.subject.word];
        const {zooming} = this.axis;
        if (!this.whole.replayed) {
            const progress = progressBar("Replaying for threads and output");
            fill(this.status, progress.element);
            this.showStretch(zooming.range);
            try {
                this.whole = await ask(this.scope, question, progress.update);
            } catch (error) {
                this.instant.before(failure(error, question));
            }
            fill(this.status);
        }
        if (!this.scope.signal.aborted) {
            this.showStretch(zooming.range);
            await this.showInstant(zooming.picked);
            if (this.thread) {
                /* It needs its height before its answers have come. */
                this.instant.classList.add("sought");
                this.instant.scrollIntoView();
            }
        }
    }

    /** @param {Activity} activity @param {TickRange} range */
    present(activity, range) {
        const {threads, thread_count: total, full_tick: full} = activity;
        /** @param {number} tick */
        const pick = tick => this.axis.zooming.pick(tick);
        const showMore = () => {
            this.lanes = Math.min(4 * threads.length, mostLanes);
            this.showStretch(this.axis.zooming.range);
        };
        this.axis.show(activity);
        fill(
            this.limits,
            total > threads.length && [
                `These are the ${threads.length} busiest of ${count(total)} threads. `,
                !isReport && threads.length < mostLanes && [button("Show more", showMore), " "],
            ],
            full !== null && `From tick ${count(full)} on there was no room for states or output.`,
        );
        fill(
            this.links,
            "For this stretch:",
            link(addressOf(this.subject, "profile", {...range}), "where the ticks go"),
            link(addressOf(this.subject, "regions", {...range}), "the heap's regions"),
        );
        fill(this.lists, outputCard(activity, range, pick), collectionsCard(activity, range, pick));
    }

    /** @param {TickRange} range @param {boolean} hasMoved */
    async showStretch(range, hasMoved = false) {
        const scope = this.nextStretch();
        const {activity: shown} = this.axis;
        if (shown.replayed !== this.whole.replayed || range.from < shown.from || range.to > shown.to) {
            this.axis.show(this.whole);
        }
        this.lists.setAttribute("aria-busy", "true");
        await pause(hasMoved ? restMillis : 0);
        if (hasMoved && !scope.signal.aborted) {
            remember({...range});
        }
        const activity = await activityIn(scope, this.subject.word, this.whole, range, this.lanes);
        if (!scope.signal.aborted) {
            this.present(activity, range);
            this.lists.removeAttribute("aria-busy");
        }
    }

    /** @param {number | null} tick */
    async showInstant(tick) {
        const scope = this.nextInstant();
        this.instant.setAttribute("aria-busy", "true");
        await pause(this.instant.firstChild ? restMillis : 0);
        if (!scope.signal.aborted) {
            remember({at: tick});
            /* So that the page does not jump while the answers are on their way. */
            this.instant.style.minHeight = `${this.instant.offsetHeight}px`;
            fill(this.instant, instantCards(scope, this.subject, tick, this.thread)).removeAttribute("aria-busy");
        }
    }
}

/** @type {SubjectView} */
export function runView(scope, subject, choices) {
    return answered(
        scope,
        "Reading the log",
        ["activity", subject.word, ...(isReport ? [] : ["--log-only"])],
        whole => new RunView(scope, subject, choices, whole).element,
    );
}
