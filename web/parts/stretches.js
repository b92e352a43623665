/* The detail of the stretch of a run that an axis shows, which the whole run's answer may have thinned out. */
import {ask, flag, isReport} from "answers.js";

/**
 * @param {Scope} scope
 * @param {string} recording
 * @param {Activity} whole
 * @param {TickRange} range
 * @param {number | null} lanes if more than the usual
 * @returns {Promise<Activity>}
 */
export async function activityIn(scope, recording, whole, {from, to}, lanes = null) {
    if (whole.exact || isReport || (to - from >= whole.ticks && !lanes)) {
        return whole;
    }
    const flags = [...flag("from", from), ...flag("to", to), ...flag("top", lanes)];
    return ask(scope, ["activity", recording, ...flags, ...(whole.replayed ? [] : ["--log-only"])]).catch(() => whole);
}
