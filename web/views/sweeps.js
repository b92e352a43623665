/* The store's experiments. */
import {address} from "address.js";
import {watched} from "answers.js";
import {count, counted, started} from "format.js";
import {sweepBadge} from "sweep.js";
import {table} from "table.js";
import {card, command, heading, link, meter, notice} from "widgets.js";

/** @param {Sweep[]} sweeps */
function sweepsCard(sweeps) {
    if (sweeps.length === 0) {
        return notice(
            "empty",
            "No experiments yet",
            "A sweep replays a recording under each collector and heap size.",
            command("reprise sweep last --gc serial,immix --heap 1.5x,3x"),
        );
    }
    return card(
        counted(sweeps.length, "sweep"),
        null,
        table([...sweeps].reverse(), [
            {title: "Name", value: each => each.name, show: ({name}) => link(address(["sweep", name]), name)},
            {title: "Recordings", style: "minor", value: each => each.recordings.join(", ")},
            {title: "Started", style: "number minor", value: each => started(each.started)},
            {title: "State", value: each => Number(each.running), show: sweepBadge},
            {
                title: "Cells done",
                style: "number",
                value: each => each.cells_done,
                show: ({cells, cells_done: done}) => meter(`${count(done)} of ${count(cells)}`, done / cells),
            },
        ]),
    );
}

/** @type {View} */
export function sweepsView(scope) {
    return [heading("Experiments"), watched(scope, "Reading the store", ["list", "--sweeps"], sweepsCard)];
}
