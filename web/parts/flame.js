/* Allocation by stack as a flame graph that hangs from its root. Choosing a frame gives it the whole width. */
import {fill, html} from "dom.js";
import {isLibrary, percent, size, unqualified} from "format.js";

const rowHeight = 20;
const leastShare = 0.003;

/** @typedef {{name: string, bytes: number, isClass: boolean, parent?: Flame, children: Map<string, Flame>}} Flame */

/** @param {Site[]} sites */
function merge(sites) {
    /** @type {Flame} */
    const root = {name: "all", bytes: 0, isClass: false, children: new Map()};
    for (const site of sites) {
        const methods = site.stack.map(frame => frame.replace(/\([^()]*\)$/, "")).reverse();
        let node = root;
        root.bytes += site.bytes;
        [...methods, site.class].forEach((name, depth) => {
            const child = node.children.get(name) ?? {
                name,
                bytes: 0,
                isClass: depth === methods.length,
                parent: node,
                children: new Map(),
            };
            node.children.set(name, child);
            child.bytes += site.bytes;
            node = child;
        });
    }
    return root;
}

/** @param {Site[]} sites */
export function flameGraph(sites) {
    const root = merge(sites);
    const graph = html("div", "flame");

    /** @param {Flame} chosen */
    function draw(chosen) {
        /** @type {HTMLElement[]} */
        const bars = [];
        let deepest = 0;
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
                        title: `${node.name}: ${size(node.bytes)}, ${percent(node.bytes / root.bytes)}`,
                        style: {top: `${depth * rowHeight}px`, left: `${100 * left}%`, width: `${100 * share}%`},
                        onclick: () => draw(node)?.focus({preventScroll: true}),
                    },
                    share > 0.03 && `${unqualified(node.name)} ${size(node.bytes)}`,
                ),
            );
        };
        /** @param {Flame} node @param {number} depth @param {number} left */
        const addBelow = (node, depth, left) => {
            for (const child of [...node.children.values()].sort((a, b) => b.bytes - a.bytes)) {
                const share = child.bytes / chosen.bytes;
                if (share >= leastShare) {
                    addBar(child, depth, left, share);
                    addBelow(child, depth + 1, left);
                }
                left += share;
            }
        };
        const above = [chosen];
        while (above[0].parent) {
            above.unshift(above[0].parent);
        }
        above.forEach((node, depth) => addBar(node, depth, 0, 1));
        addBelow(chosen, above.length, 0);
        fill(graph, bars).style.height = `${(deepest + 1) * rowHeight}px`;
        return bars[above.length - 1];
    }

    draw(root);
    return html("div", "flame-frame", graph);
}
