/* The dominator tree as nested rectangles, whose areas are retained sizes. */
import {fill, html, seriesName} from "dom.js";
import {counted, size, unqualified} from "format.js";

const [titleHeight, margin, leastSide] = [20, 3, 14];

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * Halves the list by weight and the box across its longer side, which keeps tiles near to squares.
 * @param {number[]} weights
 * @param {Box} box
 * @returns {Box[]}
 */
function divide(weights, box) {
    if (weights.length <= 1) {
        return weights.map(() => box);
    }
    const total = weights.reduce((sum, weight) => sum + weight);
    let [count, first] = [1, weights[0]];
    while (count < weights.length - 1 && first + weights[count] / 2 < total / 2) {
        first += weights[count++];
    }
    const [width, height] = [(box.width * first) / total, (box.height * first) / total];
    const [a, b] =
        box.width > box.height
            ? [
                  {...box, width},
                  {...box, x: box.x + width, width: box.width - width},
              ]
            : [
                  {...box, height},
                  {...box, y: box.y + height, height: box.height - height},
              ];
    return [...divide(weights.slice(0, count), a), ...divide(weights.slice(count), b)];
}

/** @param {Box} box */
function placed({x, y, width, height}) {
    return {left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`};
}

/** @param {Dominator} node */
function titleOf(node) {
    return node.class === "java.lang.Class" ? `class ${node.text}` : node.class;
}

/**
 * @param {Dominator[]} nodes
 * @param {{retained_bytes: number, child_count?: number}} whole of which they are the largest parts
 * @param {Box} box
 * @param {(node: Dominator) => string} hrefOf
 * @param {string} [hue]
 * @returns {Content}
 */
function tiles(nodes, whole, box, hrefOf, hue) {
    const weights = nodes.map(node => node.retained_bytes);
    const others =
        whole.child_count === undefined
            ? "other objects"
            : whole.child_count > nodes.length
              ? counted(whole.child_count - nodes.length, "more object")
              : "its own";
    const rest = whole.retained_bytes - weights.reduce((sum, weight) => sum + weight, 0);
    return divide(rest > 0 ? [...weights, rest] : weights, box).map((place, index) => {
        const node = nodes[index];
        if (!node) {
            return html(
                "div",
                {class: "tile rest", style: placed(place)},
                place.width > 110 && place.height > titleHeight && `${others}, ${size(rest)}`,
            );
        }
        const own = hue ?? `var(--${seriesName(index)})`;
        const inside = {
            x: place.x + margin,
            y: place.y + titleHeight,
            width: place.width - 2 * margin,
            height: place.height - titleHeight - margin,
        };
        const title = `${node.via ? `${node.via}: ` : ""}${titleOf(node)} retains ${size(node.retained_bytes)}`;
        const hasRoom = place.width > 50 && place.height > titleHeight;
        return (
            Math.min(place.width, place.height) >= 2 && [
                html(
                    "a",
                    {
                        class: "tile",
                        href: hrefOf(node),
                        title,
                        tabindex: hasRoom ? null : -1,
                        style: {...placed(place), "--hue": own},
                    },
                    hasRoom && [html("b", {}, unqualified(titleOf(node))), ` ${size(node.retained_bytes)}`],
                ),
                node.children.length > 0 &&
                    Math.min(inside.width, inside.height) > leastSide &&
                    tiles(node.children, node, inside, hrefOf, own),
            ]
        );
    });
}

/** @param {Scope} scope @param {Dominator[]} roots @param {(node: Dominator) => string} hrefOf */
export function treemap(scope, roots, hrefOf) {
    const map = html("div", "treemap");
    const total = roots.length ? roots[0].retained_bytes / roots[0].share : 0;
    const watcher = new ResizeObserver(() =>
        fill(
            map,
            tiles(
                roots,
                {retained_bytes: total},
                {x: 0, y: 0, width: map.clientWidth, height: map.clientHeight},
                hrefOf,
            ),
        ),
    );
    watcher.observe(map);
    scope.signal.addEventListener("abort", () => watcher.disconnect());
    return map;
}
