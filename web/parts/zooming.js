/* Zooming, panning and picking on a time axis, by pointer and by keyboard. */
import {fill, html} from "dom.js";

/* So that a zoom or a held key has its effects once, when it rests. */
export const restMillis = 200;
const leastTicks = 20;
const leastDragPixels = 5;

/**
 * @typedef {object} Zoomable
 * @property {number} ticks of the whole run
 * @property {() => {left: number, width: number}} plot where the ticks are, in pixels within the element
 * @property {(range: TickRange) => void} onRange
 * @property {(tick: number) => void} onPick
 * @property {(tick: number, clientY: number, ticksPerPixel: number) => string[]} describe
 */

export class Zooming {
    /** @param {HTMLElement} element @param {Zoomable} owner @param {TickRange} range */
    constructor(element, owner, range) {
        this.element = element;
        this.owner = owner;
        this.range = this.bounded(range);
        /** @type {number | null} */
        this.picked = null;
        /** @type {number | null} the tick at which a drag began */
        this.anchor = null;
        this.marker = html("div", {class: "marker", hidden: ""});
        this.band = html("div", {class: "band", hidden: ""});
        this.tip = html("div", {class: "tip", hidden: ""});
        element.append(this.band, this.marker, this.tip);
        element.addEventListener("pointerdown", event => this.press(event));
        element.addEventListener("pointermove", event => this.hover(event));
        element.addEventListener("pointerup", event => this.release(event));
        element.addEventListener("pointerleave", () => this.leave());
        element.addEventListener("wheel", event => this.roll(event), {passive: false});
        element.addEventListener("keydown", event => this.type(event));
    }

    get span() {
        return this.range.to - this.range.from;
    }

    /** @param {TickRange} range */
    bounded({from, to}) {
        const span = Math.round(Math.min(Math.max(to - from, leastTicks), Math.max(this.owner.ticks, 1)));
        const start = Math.round(Math.max(Math.min(from, this.owner.ticks - span), 0));
        return {from: start, to: start + span};
    }

    /** @param {TickRange} range */
    show(range) {
        this.range = this.bounded(range);
        this.owner.onRange(this.range);
    }

    showAll() {
        this.show({from: 0, to: this.owner.ticks});
    }

    /** Of the picked instant if it is in sight, else of the middle. */
    get focus() {
        const {
            picked,
            range: {from, to},
        } = this;
        return picked !== null && from <= picked && picked <= to ? picked : (from + to) / 2;
    }

    /** @param {number} factor above 1 shows more @param {number} fixed the tick that stays in its place */
    zoom(factor, fixed = this.focus) {
        this.show({from: fixed - (fixed - this.range.from) * factor, to: fixed + (this.range.to - fixed) * factor});
    }

    /** @param {number} share of what is shown */
    pan(share) {
        this.show({from: this.range.from + share * this.span, to: this.range.to + share * this.span});
    }

    /** @param {number} tick */
    pick(tick) {
        this.picked = Math.round(Math.min(Math.max(tick, 0), this.owner.ticks));
        this.placeMarker();
        this.owner.onPick(this.picked);
    }

    /** @param {number} tick */
    pixelOf(tick) {
        const {left, width} = this.owner.plot();
        return left + (width * (tick - this.range.from)) / this.span;
    }

    /** @param {MouseEvent} event */
    tickOf(event) {
        const {left, width} = this.owner.plot();
        const share = (event.clientX - this.element.getBoundingClientRect().left - left) / width;
        return Math.round(this.range.from + this.span * Math.min(Math.max(share, 0), 1));
    }

    placeMarker() {
        this.marker.hidden = this.focus !== this.picked;
        this.marker.style.left = `${this.pixelOf(this.focus)}px`;
    }

    /** @param {PointerEvent} event */
    press(event) {
        if (event.button === 0) {
            this.anchor = this.tickOf(event);
            this.element.setPointerCapture(event.pointerId);
        }
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const tick = this.tickOf(event);
        const box = this.element.getBoundingClientRect();
        const [here, there] = [this.pixelOf(tick), this.pixelOf(this.anchor ?? tick)];
        this.band.hidden = this.tip.hidden = false;
        this.band.style.left = `${Math.min(here, there)}px`;
        this.band.style.width = `${Math.abs(here - there)}px`;
        const lines = this.owner.describe(tick, event.clientY, this.span / this.owner.plot().width);
        fill(
            this.tip,
            lines.map(line => line && html("div", {}, line)),
        );
        this.tip.style.top = `${event.clientY - box.top + 16}px`;
        this.tip.style.left = `${Math.max(here > box.width / 2 ? here - this.tip.offsetWidth - 12 : here + 12, 0)}px`;
    }

    /** @param {PointerEvent} event */
    release(event) {
        const [anchor, tick] = [this.anchor, this.tickOf(event)];
        this.leave();
        if (anchor !== null && Math.abs(this.pixelOf(tick) - this.pixelOf(anchor)) < leastDragPixels) {
            this.pick(tick);
        } else if (anchor !== null) {
            this.show({from: Math.min(anchor, tick), to: Math.max(anchor, tick)});
        }
    }

    leave() {
        this.anchor = null;
        this.band.hidden = this.tip.hidden = true;
    }

    /**
     * The plain wheel is left to scroll the page.
     * @param {WheelEvent} event
     */
    roll(event) {
        if (event.ctrlKey || event.metaKey) {
            this.zoom(Math.exp(Math.max(Math.min(event.deltaY, 60), -60) / 150), this.tickOf(event));
        } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            this.pan((event.deltaX || event.deltaY) / this.owner.plot().width);
        } else {
            return;
        }
        event.preventDefault();
    }

    /** @param {KeyboardEvent} event */
    type(event) {
        /** @param {number} sign */
        const step = sign =>
            event.shiftKey ? this.pan(sign / 4) : this.pick(this.focus + sign * Math.ceil(this.span / 50));
        /** @type {Record<string, () => void>} */
        const actions = {
            "+": () => this.zoom(1 / 2),
            "=": () => this.zoom(1 / 2),
            "-": () => this.zoom(2),
            0: () => this.showAll(),
            ArrowLeft: () => step(-1),
            ArrowRight: () => step(1),
        };
        if (event.key in actions && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            actions[event.key]();
        }
    }
}
