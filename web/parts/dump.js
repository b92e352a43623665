/* What must be said beside any answer about a heap dump. */
import {notice} from "widgets.js";

/** @param {DumpFacts} dump */
export function dumpCaveats({partial, dumps_in_file: dumps = 1}) {
    return [
        partial &&
            notice(
                "error",
                "The dump is truncated",
                "This is partial: it has only the objects before the cut, and takes all of them for live.",
            ),
        dumps > 1 && notice("empty", `The file holds ${dumps} dumps`, "This is the first."),
    ];
}
