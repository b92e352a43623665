/* What a hunt of several JVMs found: the failure, and the faults that lead to it. */
import {address} from "address.js";
import {isReport} from "answers.js";
import {html} from "dom.js";
import {count, counted, duration} from "format.js";
import {stack} from "stack.js";
import {table} from "table.js";
import {badge, card, facts, link, notice} from "widgets.js";

/** @param {SystemFind} find */
function conditions({fails_plainly: failsPlainly, needs_schedule: needsSchedule, shrunk_in_part: isInPart, faults}) {
    if (failsPlainly) {
        return "It fails with no fault, and nothing varied.";
    }
    const schedule = needsSchedule ? ", and other thread schedules and latencies than the plain run" : "";
    return `It takes ${counted(faults.length, "injected fault")}${schedule}.${isInPart ? " Fewer may do." : ""}`;
}

/** @param {SystemFind} find @param {Content} aside beside the story */
export function systemCards(find, aside) {
    const {failure, story} = find;
    return [
        notice(
            "error",
            `The hunt found a failure on ${failure.node}: ${failure.kind}`,
            failure.message,
            html("p", "conditions", conditions(find)),
            facts(["Trials", count(find.trials)], ["Searched for", duration(find.seconds)]),
        ),
        card(
            "How it happens",
            aside,
            table(story, [
                {
                    title: "Simulated time",
                    style: "number",
                    value: step => step.seconds,
                    show: step => `${step.seconds.toFixed(3)} s`,
                },
                {
                    title: "What",
                    style: "wide",
                    value: step => step.text,
                    show: ({text, after}) => [
                        after && [badge("fault", "warning"), " "],
                        text,
                        stack(after?.stack ?? [], 3),
                    ],
                },
            ]),
        ),
    ];
}

/** @type {SubjectView} */
export function systemView(_, {recording}) {
    const group = !isReport && recording?.group;
    return (
        recording?.system &&
        systemCards(recording.system, group && link(address(["group", group]), "With all nodes and messages"))
    );
}
