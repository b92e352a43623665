/* What a sweep recommends for one recording, and on what that rests. */
import {html} from "dom.js";
import {count, counted, percent} from "format.js";
import {command, notice} from "widgets.js";

/* Below this `reprise results` does not speak of escape analysis either. */
const notableUnstoredShare = 0.1;

/** @param {SweepRow} row @param {Advice} advice */
function basisWords({runs, hotspot}, {basis}) {
    if (basis === "hotspot") {
        return `It was confirmed in ${counted(hotspot?.runs ?? 0, "run")} on HotSpot.`;
    }
    return basis === "replays"
        ? `It was measured in ${counted(runs, "replay")}.`
        : `It rests on the model and ${counted(runs, "replay")}, which is too few to measure it.`;
}

/** @param {SweepRow} row @param {Advice} advice */
function recommendationNotice(row, advice) {
    const {flags, research} = advice;
    const mayEscape = flags && !row.hotspot && (row.unstored_share ?? 0) >= notableUnstoredShare;
    /** @param {string} text */
    const line = text => html("p", "hint", text);
    return notice(
        "good",
        `Best for ${advice.goal}`,
        `By ${advice.criterion}, ${flags ? "for `java`" : "but only for reprise"}:`,
        command(flags ?? advice.reprise_flags),
        line(basisWords(row, advice)),
        advice.tied_with.map(tied => line(`It is a tie with ${tied}`)),
        mayEscape &&
            line(`HotSpot's escape analysis may remove up to ${percent(row.unstored_share ?? 0)} of the allocation.`),
        research &&
            line(
                `${percent(research.gain)} better${research.measured ? "" : " by the model"}, but only in reprise: ${research.flags}`,
            ),
    );
}

/** @param {Sweep | undefined} sweep @param {SweepRow[]} rows of one recording */
export function adviceNotice(sweep, rows) {
    if (sweep && sweep.cells_done < sweep.cells) {
        const sequel = sweep.running
            ? "The plots fill in as the others finish."
            : "No process of this store runs it. The same `reprise sweep` goes on from here.";
        const progress = `${count(sweep.cells_done)} of ${count(sweep.cells)} cells have a result`;
        return notice("warning", "The sweep is unfinished, so nothing is recommended", `${progress}. ${sequel}`);
    }
    const row = rows.find(({recommendation}) => recommendation);
    return row?.recommendation
        ? recommendationNotice(row, row.recommendation)
        : notice("warning", "Nothing is recommended", "No configuration that was tried meets the goal.");
}
