/* Numbers and names for people. Sizes are decimal, as the commands print them. */

/** @param {number} number */
export function count(number) {
    return Math.round(number).toLocaleString("en-US");
}

/** @param {number} number @param {string} one @param {string} many */
export function counted(number, one, many = `${one}s`) {
    return `${count(number)} ${number === 1 ? one : many}`;
}

/** @param {number} bytes */
export function size(bytes) {
    const units = ["B", "kB", "MB", "GB", "TB"];
    let [number, power] = [bytes, 0];
    for (; Math.abs(number) >= 1000 && power + 1 < units.length; power++) {
        number /= 1000;
    }
    /* The one tie that printf rounds down and toFixed up. */
    return `${(number % 1 === 0.25 ? number - 0.01 : number).toFixed(power ? 1 : 0)} ${units[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
    if (seconds >= 120) {
        return seconds >= 7200 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 60).toFixed(1)} min`;
    }
    return seconds >= 1 ? `${seconds.toFixed(1)} s` : `${Number((seconds * 1000).toPrecision(3))} ms`;
}

/** @param {number} share */
export function percent(share) {
    return `${(100 * share).toFixed(1)}%`;
}

/**
 * A number on an axis, such as 1.25M, with all the digits that it has.
 * @param {number} number
 */
export function compact(number) {
    return number.toLocaleString("en-US", {notation: "compact", maximumSignificantDigits: 15});
}

/** @param {string} stamp as in 2026-01-31T14:03:20+0100 */
export function started(stamp) {
    return stamp.slice(0, "2026-01-31T14:03:20".length).replace("T", " ");
}

/**
 * Without packages: HashMap.put for java.util.HashMap.put.
 * @param {string} name
 */
export function unqualified(name) {
    return name.replace(/\b(?:[a-z]\w*\.)+(?=[A-Z])/g, "");
}

/** @param {string} name of a class or a frame */
export function isLibrary(name) {
    return /^(?:[\w.]+\/)?(?:java|javax|jdk|sun|com\.sun)\./.test(name);
}

/**
 * A command line that a shell takes as it is.
 * @param {string[]} words
 */
export function commandLine(words) {
    const quoted = words.map(word => (/^[\w=:./%+-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`));
    return ["reprise", ...quoted].join(" ");
}

/**
 * As JSON, with the digits of a BigInt.
 * @param {unknown} value
 */
export function jsonText(value) {
    return typeof value === "bigint"
        ? String(value)
        : JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part));
}

/**
 * The flag that gives a heap of at least this size.
 * @param {number} bytes
 */
export function heapFlag(bytes) {
    return `-Xmx${Math.ceil(bytes / 2 ** 20)}m`;
}

/**
 * With its sign.
 * @param {number} amount
 * @param {(amount: number) => string} format
 */
export function change(amount, format) {
    return `${amount > 0 ? "+" : amount < 0 ? "−" : ""}${format(Math.abs(amount))}`;
}
