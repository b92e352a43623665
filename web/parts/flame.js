/* A flame graph that hangs from its root. Choosing a frame gives it the whole width. */
import {fill, html} from "dom.js";
import {isLibrary, percent, unqualified} from "format.js";

const rowHeight = 20;
const leastShare = 0.003;
/* Below the chosen frame; a recursion may have thousands. */
const mostRows = 200;

/** @param {string} name @param {Flame} [parent] @returns {Flame} */
export function flameNode(name, parent) {
    const node = parent?.children.get(name) ?? {name, amount: 0, isClass: false, parent, children: new Map()};
    parent?.children.set(name, node);
    return node;
}

/** @param {Flame} root @param {(amount: number) => string} format */
export function flameGraph(root, format) {
    const graph = html("div", "flame");

    /** @param {Flame} chosen */
    function draw(chosen) {
        /** @type {HTMLElement[]} */
        const bars = [];
        let deepest = 0;
        const above = [chosen];
        while (above[0].parent) {
            above.unshift(above[0].parent);
        }
        /**
         * @param {Flame} node
         * @param {number} depth
         * @param {number} left
         * @param {number} share
         */
        const addBar = (node, depth, left, share) => {
            deepest = Math.max(deepest, depth);
            bars.push(
                html(
                    "button",
                    {
                        type: "button",
                        class: node.isClass ? "made" : node === root || isLibrary(node.name) ? "library" : "own",
                        title: `${node.name}: ${format(node.amount)}, ${percent(node.amount / root.amount)}`,
                        style: {top: `${depth * rowHeight}px`, left: `${100 * left}%`, width: `${100 * share}%`},
                        onclick: () => draw(node)?.focus({preventScroll: true}),
                    },
                    share > 0.03 && `${unqualified(node.name)} ${format(node.amount)}`,
                ),
            );
        };
        /** @param {Flame} node @param {number} depth @param {number} left */
        const addBelow = (node, depth, left) => {
            for (const child of [...node.children.values()].sort((a, b) => b.amount - a.amount)) {
                const share = child.amount / chosen.amount;
                if (share >= leastShare && depth - above.length < mostRows) {
                    addBar(child, depth, left, share);
                    addBelow(child, depth + 1, left);
                }
                left += share;
            }
        };
        above.forEach((node, depth) => addBar(node, depth, 0, 1));
        addBelow(chosen, above.length, 0);
        fill(graph, bars).style.height = `${(deepest + 1) * rowHeight}px`;
        return bars[above.length - 1];
    }

    draw(root);
    return html("div", "flame-frame", graph);
}
