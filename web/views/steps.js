/* The debugger: from any instant, steps in both directions, and from a value to the write that made it. */
import {addressOf} from "address.js";
import {answered, ask, flag, progressBar, successiveScopes} from "answers.js";
import {breakable, fill, html} from "dom.js";
import {count, isLibrary} from "format.js";
import {endOf, instantForm} from "instant.js";
import {excerpt, sourcePlace} from "source.js";
import {button, card, folded, link, notice} from "widgets.js";

const linesAround = 9;
/** @type {Map<string, Set<string>>} each recording's, as the console's `break` takes them */
const breakpointsOf = new Map();
const moves = [
    ["reverse-continue", "◀ Run back", "Back to a breakpoint, or to the start"],
    ["reverse-finish", "⇤ Out", "Back to the call of this method"],
    ["reverse-step", "↶ Into", "Back to the line before, into calls"],
    ["reverse-next", "← Back", "Back to the line before in this method"],
    ["next", "Over →", "To the next line of this method"],
    ["step", "Into ↷", "To the next line, into calls"],
    ["finish", "Out ⇥", "Out of this method"],
    ["continue", "Run on ▶", "To a breakpoint, or to the end"],
];

/** @param {Choices} choices */
function flagsOf(choices) {
    return Object.entries(choices).flatMap(([name, value]) => flag(name, value ?? null));
}

class Stepper {
    /** @param {Scope} scope @param {Subject} subject @param {Stop} stop */
    constructor(scope, subject, stop) {
        this.scope = scope;
        this.subject = subject;
        this.stop = stop;
        this.nextScope = successiveScopes(scope);
        this.stopScope = scope;
        /** @type {Map<string, {isOpen: boolean}>} by a variable's path, so that it stays open from step to step */
        this.folds = new Map();
        this.breakpoints = breakpointsOf.get(subject.word) ?? new Set();
        breakpointsOf.set(subject.word, this.breakpoints);
        this.queue = Promise.resolve();
        this.message = html("div", {class: "said", role: "status"});
        this.body = html("div", {class: "columns at-top", tabindex: -1});
        this.instant = instantForm("", from => this.go(() => ({from: from || endOf(subject)})));
        const buttons = moves.map(([command, text, label]) => button(text, () => this.run(command), label));
        this.element = html(
            "div",
            "sections",
            html("div", "subject", html("div", "line moves", buttons), this.instant.element),
            this.message,
            this.body,
        );
        this.draw();
    }

    get here() {
        const {place, thread, frame, frames} = this.stop;
        return frames.length ? {from: place, thread, frame} : {from: place};
    }

    /** @param {Choices} choices */
    question(choices) {
        return ["debug", this.subject.word, ...flagsOf(choices)];
    }

    /**
     * Each move starts where the one before has ended, however quickly they are asked for.
     * @param {() => Choices} choose
     * @param {(said: string) => string} phrase
     * @param {() => void} onArrival
     */
    go(choose, phrase = String, onArrival = () => {}) {
        this.queue = this.queue.then(async () => {
            const progress = progressBar("Replaying");
            fill(this.message, progress.element);
            try {
                const before = addressOf(this.subject, "steps", this.here);
                this.stop = await ask(this.scope, this.question(choose()), progress.update);
                onArrival();
                const after = addressOf(this.subject, "steps", this.here);
                if (after !== before) {
                    history.pushState(null, "", after);
                }
                const {said, output} = this.stop;
                fill(this.message, said && phrase(said), output && `It prints: ${output}`);
                this.draw();
            } catch (error) {
                fill(this.message, html("span", "stderr", error instanceof Error ? error.message : String(error)));
            }
        });
    }

    /** @param {string} command of the console @param {(said: string) => string} [phrase] */
    run(command, phrase) {
        this.go(() => ({...this.here, do: command, break: [...this.breakpoints].join(" ")}), phrase);
    }

    /**
     * One that the debugger refuses is not set.
     * @param {string} place
     */
    toggleBreakpoint(place) {
        const isNew = !this.breakpoints.has(place);
        this.go(
            () => ({...this.here, break: isNew ? place : null}),
            String,
            () => this.breakpoints[isNew ? "add" : "delete"](place),
        );
    }

    /** @param {string} file @param {number} line */
    lineButton(file, line) {
        const place = `${file}:${line}`;
        const isSet = this.breakpoints.has(place);
        const title = `${isSet ? "Remove the" : "Set a"} breakpoint at ${place}`;
        const onclick = () => this.toggleBreakpoint(place);
        return html("button", {type: "button", title, "aria-pressed": String(isSet), onclick}, String(line));
    }

    breakpointsForm() {
        const box = html("input", {
            placeholder: "Class:LINE or Class.method",
            "aria-label": "Breakpoint",
            spellcheck: "false",
        });
        /** @param {Event} event */
        const onsubmit = event => {
            event.preventDefault();
            const place = box.value.replace(/\s/g, "");
            if (place && !this.breakpoints.has(place)) {
                this.toggleBreakpoint(place);
            }
        };
        const removers = [...this.breakpoints].map(place =>
            button(`${place} ✕`, () => this.toggleBreakpoint(place), `Remove the breakpoint at ${place}`),
        );
        return [
            html("form", {class: "line", onsubmit}, box, html("button", {type: "submit"}, "Set a breakpoint")),
            removers.length > 0 && html("div", "line breakpoints", removers),
        ];
    }

    /** @param {Variable} variable @param {string} path */
    variableEntry({name, value, expression, object}, path) {
        /** @param {string} said */
        const phrase = said => `This is where ${path} gets its value${said.slice(expression.length)}`;
        const toWrite = () => this.run(`last-write ${expression}`, phrase);
        const line = [
            html("span", "label", name),
            " = ",
            path === "this" ? value : button(value, toWrite, `Go to the write that made ${path} ${value}`),
        ];
        const state = this.folds.get(path) ?? {isOpen: false};
        this.folds.set(path, state);
        return html(
            "li",
            {},
            object ? folded(line, () => this.members(object, path, 0), state) : html("div", "leaf", line),
        );
    }

    /** @param {Variable[]} variables @param {string} holder the path to their object @returns {Content} */
    variableList(variables, holder) {
        /** @param {string} name */
        const pathOf = name => (holder && !name.startsWith("[") ? `${holder}.${name}` : holder + name);
        return html(
            "ul",
            "variables code",
            variables.map(variable => this.variableEntry(variable, pathOf(variable.name))),
        );
    }

    /** @param {number} object @param {string} path @param {number} first element @returns {Content} */
    members(object, path, first) {
        const question = this.question({from: this.stop.place, object, first});
        return answered(this.stopScope, "Reading", question, ({variables, length}) => {
            const next = first + variables.length;
            return [
                variables.length ? this.variableList(variables, path) : html("p", "hint", "It has nothing in it."),
                next < (length ?? 0) && folded(`${count(length - next)} more`, () => this.members(object, path, next)),
            ];
        });
    }

    variablesCard() {
        const {variables, has_names: hasNames} = this.stop;
        const [locals, statics] = [false, true].map(kind => variables.filter(each => each.static === kind));
        const box = html("input", {placeholder: "A Java expression", "aria-label": "Expression", spellcheck: "false"});
        const result = html("div", "code said");
        /** @param {Event} event */
        const onsubmit = event => {
            event.preventDefault();
            const question = this.question({...this.here, do: `print ${box.value}`});
            fill(
                result,
                answered(this.stopScope, "Evaluating", question, ({said, output}) => output + said),
            );
        };
        return card(
            "Variables",
            "a value leads to the write that made it",
            locals.length ? this.variableList(locals, "") : html("p", "hint", "There is no local variable here."),
            !hasNames && html("p", "hint", "Compile with javac -g to see all of them, by name."),
            statics.length > 0 && html("div", {}, html("h3", {}, "Static fields"), this.variableList(statics, "")),
            html("form", {class: "line", onsubmit}, box, html("button", {type: "submit"}, "Evaluate")),
            result,
        );
    }

    placeCard() {
        const {tick, thread, threads, frame, frames, place} = this.stop;
        /** @type {HTMLSelectElement} */
        const chooser = html(
            "select",
            {"aria-label": "Thread", onchange: () => this.go(() => ({from: place, thread: chooser.value}))},
            threads.map(({id, name}) => html("option", {value: id, selected: id === thread && ""}, name)),
        );
        const chosen = frames.find(({index}) => index === frame)?.text ?? "";
        const source = sourcePlace(chosen);
        /** @param {{index: number, text: string}} each */
        const frameEntry = ({index, text}) =>
            html(
                "button",
                {
                    type: "button",
                    class: isLibrary(text) && "library",
                    "aria-current": index === frame && "true",
                    onclick: () => this.go(() => ({from: place, thread, frame: index})),
                },
                breakable(text),
            );
        return card(
            link(addressOf(this.subject, "run", {at: tick, thread}), `Tick ${count(tick)}`),
            html("label", "line", "Thread", chooser),
            source
                ? excerpt(source, linesAround, line => this.lineButton(source.file, line))
                : html(
                      "p",
                      "hint",
                      "There is no source for this frame. Name its folder with reprise web --source DIR.",
                  ),
            this.breakpointsForm(),
            html("div", "frames code", frames.map(frameEntry)),
        );
    }

    draw() {
        const {tick, thrown, has_ended: hasEnded} = this.stop;
        const hadFocus = this.body.contains(document.activeElement);
        this.stopScope = this.nextScope();
        this.instant.box.value = String(tick);
        this.message.append(thrown ? html("div", "stderr", `It throws ${thrown}`) : "");
        fill(
            this.body,
            hasEnded
                ? notice("empty", "The recording ends here", "Step back, or name an instant.")
                : [this.placeCard(), this.variablesCard()],
        );
        if (hadFocus) {
            this.body.focus({preventScroll: true});
        }
    }
}

/** @type {SubjectView} */
export function stepsView(scope, subject, choices) {
    const hasFailed = subject.recording?.exit_status !== 0;
    const from = choices.get("from") || (hasFailed ? endOf(subject) : "start");
    const [thread, frame] = [choices.get("thread"), choices.get("frame")];
    /** @param {Choices} wanted @param {(stop: Stop) => Content} show */
    const stopAt = (wanted, show) => answered(scope, "Replaying", ["debug", subject.word, ...flagsOf(wanted)], show);
    /** @param {Stop} stop */
    const stepper = stop => new Stepper(scope, subject, stop).element;
    /* A link may be about a thread that has just ended. */
    return stopAt({from}, stop =>
        stop.threads.some(({id}) => String(id) === thread) ? stopAt({from, thread, frame}, stepper) : stepper(stop),
    );
}
