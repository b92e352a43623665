/* The store's recordings, and the heap dumps that the server was given. */
import {address, remember} from "address.js";
import {answered, settings} from "answers.js";
import {html} from "dom.js";
import {endingBadge, endingText} from "ending.js";
import {counted, duration, size, started} from "format.js";
import {table} from "table.js";
import {card, command, commandEnd, heading, link, notice} from "widgets.js";

/** @param {Recording} recording */
function nameCell({id, name, group, command: line}) {
    return [
        link(address(["recording", id]), name),
        commandEnd(line),
        group && html("div", "hint narrow-only", "in ", link(address(["group", group]), group)),
    ];
}

/** @param {Recording[]} recordings @param {string} text */
function recordingsCard(recordings, text) {
    if (recordings.length === 0) {
        return notice(
            "empty",
            "No recordings yet",
            "Run a program with `reprise record` in place of `java`, and reload this page.",
            command("reprise record --name first -cp classes Main"),
        );
    }
    return card(
        counted(recordings.length, "recording"),
        null,
        table(
            [...recordings].reverse(),
            [
                {
                    title: "Name",
                    style: "wide",
                    value: each => `${each.name} ${each.id} ${each.command}`,
                    show: nameCell,
                },
                {title: "Ended", value: endingText, show: endingBadge},
                {
                    title: "Group",
                    style: "minor",
                    value: each => each.group,
                    show: ({group}) => group && link(address(["group", group]), group),
                },
                {title: "Started", style: "number minor", value: each => started(each.started)},
                {
                    title: "Took",
                    style: "number minor",
                    value: each => each.seconds,
                    show: each => duration(each.seconds),
                },
                {title: "Ticks", style: "number minor", value: each => each.ticks},
                {title: "Size", style: "number", value: each => each.bytes, show: each => size(each.bytes)},
            ],
            {search: "Search name, command, group, ending", text, onSearch: search => remember({search})},
        ),
    );
}

/** @type {View} */
export function recordingsView(scope, _, choices) {
    const dumps = settings.dumps ?? [];
    return [
        heading("Recordings", html("span", "hint code", settings.store)),
        answered(scope, "Reading the store", ["list"], all => recordingsCard(all, choices.get("search") ?? "")),
        dumps.length > 0 &&
            card(
                "Heap dumps",
                null,
                html(
                    "ul",
                    "plain",
                    dumps.map(path => html("li", "code", link(address(["dump", path, "memory"]), path))),
                ),
            ),
    ];
}
