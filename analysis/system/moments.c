/* The simulated world says what a call did to the disk or the network, and the stack says who did it. */
#include "analysis/system/moments.h"

#include "analysis/origin.h"
#include "analysis/system/stalls.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "base/problem.h"
#include "vm/inspect/stacks.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    SITE_FRAMES = 4, /* so that the callers of a shared routine for sending are told apart */
    PREVIEW_BYTES = 24,
    /* Clocks are read far more often than anything else is done. */
    CLOCK_FIRST_READINGS = 32,
    CLOCK_STRIDE = 16,
    LOSSES_NAMED = 3,
    MAIN_THREAD = 1,
};

struct loss {
    const char *path;
    size_t bytes;
};

static struct {
    const char *const *hosts;
    char folder[PATH_MAX];
    struct key_map readings; /* by site */
    struct buffer losses;

    /* Of the present call. */
    bool has_act, has_packet;
    enum disk_act act;
    const char *path;
    struct packet packet;
    const void *bytes;
} moments;

void moments_begin(const char *const *hosts)
{
    moments.hosts = hosts;
    if (!getcwd(moments.folder, sizeof moments.folder))
        *moments.folder = '\0';
}

void moments_begin_call(void)
{
    moments.has_act = moments.has_packet = false;
}

void moments_note_packet(const struct packet *packet, const void *bytes)
{
    if (packet->kind != PACKET_CONNECT && packet->kind != PACKET_DATA && packet->kind != PACKET_DATAGRAM)
        return;
    moments.has_packet = true;
    moments.packet = *packet;
    moments.bytes = bytes;
}

void moments_note_disk(enum disk_act act, const char *path)
{
    moments.has_act = true;
    moments.act = act;
    moments.path = path;
}

static bool is_programs(const struct stack_walk *walk)
{
    return !walk->method->holder->is_hidden && origin_is_program(walk->method->holder);
}

static uint64_t site_here(enum node_deed kind)
{
    uint64_t site = kind + 1;
    uint32_t count = 0;
    for (struct stack_walk walk = stack_walk(current_thread); count < SITE_FRAMES && stack_next(&walk);)
        if (is_programs(&walk)) {
            site = origin_mix(origin_mix(site, origin_method_key(walk.method)), walk.offset);
            count++;
        }
    return site;
}

static bool is_telling_reading(void)
{
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && walk.method->access & ACC_NATIVE)
        continue;
    if (stack_is_exhausted(&walk) || !is_programs(&walk))
        return false;
    uint64_t count = ++*key_map_at(&moments.readings, site_here(AFTER_CLOCK));
    return count <= CLOCK_FIRST_READINGS || count % CLOCK_STRIDE == 0;
}

static bool recognise(const struct world_call *call, enum node_deed *kind)
{
    static const enum node_deed of_acts[] = {
        [DISK_WRITTEN] = AFTER_WRITE, [DISK_RESIZED] = AFTER_WRITE,  [DISK_EMPTIED] = AFTER_WRITE,
        [DISK_SYNCED] = AFTER_SYNC,   [DISK_CREATED] = AFTER_NAMING, [DISK_RENAMED] = AFTER_NAMING,
        [DISK_REMOVED] = AFTER_NAMING};
    if (moments.has_act || moments.has_packet) {
        *kind = moments.has_act                         ? of_acts[moments.act]
                : moments.packet.kind == PACKET_CONNECT ? AFTER_CONNECT
                                                        : AFTER_SEND;
        return true;
    }
    switch (call->operation) {
    case WORLD_read:
    case WORLD_socket_receive:
        *kind = AFTER_RECEIVE;
        return call->result > 0 && simulated_route_of(call->arguments[0], &moments.packet);
    case WORLD_socket_accept:
        *kind = AFTER_ACCEPT;
        return call->result >= 0 && simulated_route_of(call->result, &moments.packet);
    case WORLD_wall_clock:
    case WORLD_steady_clock:
        *kind = AFTER_CLOCK;
        return is_telling_reading();
    default:
        return false;
    }
}

static const char *shortened(const char *path)
{
    size_t length = strlen(moments.folder);
    if (!length || strncmp(path, moments.folder, length) != 0 || (path[length] && path[length] != '/'))
        return path;
    return path[length] ? path + length + 1 : "its working directory";
}

static void describe_bytes(struct text *text, const uint8_t *bytes, size_t length)
{
    size_t shown = MIN(length, (size_t)PREVIEW_BYTES), plain = 0;
    while (plain < shown &&
           ((bytes[plain] >= ' ' && bytes[plain] <= '~') || bytes[plain] == '\r' || bytes[plain] == '\n'))
        plain++;
    if (plain < shown) {
        text_printf(text, "%zu byte%s", length, length == 1 ? "" : "s");
        return;
    }
    text_printf(text, "\"");
    for (size_t i = 0; i < shown; i++)
        text_printf(text, bytes[i] == '\n' ? "\\n" : bytes[i] == '\r' ? "\\r" : "%c", bytes[i]);
    text_printf(text, shown < length ? "...\"" : "\"");
}

static const uint8_t *received_by(const struct world_call *call)
{
    return (const uint8_t *)call->output.data + call->output.length - call->result;
}

static void describe_deed(struct text *text, const struct world_call *call, enum node_deed kind)
{
    static const char *const verbs[] = {[DISK_WRITTEN] = "wrote to", [DISK_RESIZED] = "changed the length of",
                                        [DISK_EMPTIED] = "emptied",  [DISK_SYNCED] = "synced",
                                        [DISK_CREATED] = "created",  [DISK_RENAMED] = "renamed a file to",
                                        [DISK_REMOVED] = "removed"};
    const char *peer = moments.hosts[moments.packet.to];
    if (moments.has_act) {
        text_printf(text, "%s %s", verbs[moments.act], shortened(moments.path));
    } else if (kind == AFTER_CONNECT) {
        text_printf(text, "began to connect to %s:%u", peer, moments.packet.to_port);
    } else if (kind == AFTER_ACCEPT) {
        text_printf(text, "accepted a connection from %s", peer);
    } else if (kind == AFTER_SEND) {
        text_printf(text, "sent ");
        describe_bytes(text, moments.bytes, moments.packet.length);
        text_printf(text, " to %s", peer);
    } else if (kind == AFTER_RECEIVE) {
        text_printf(text, "received ");
        describe_bytes(text, received_by(call), (size_t)call->result);
        if (moments.packet.endpoint)
            text_printf(text, " from %s", peer);
    } else {
        text_printf(text, "read the clock");
    }
}

/* The innermost frames are mostly a routine for sending or writing, so the callers come too. */
static void describe_place(struct text *text, const struct thread *thread, uint32_t most)
{
    uint32_t count = 0;
    for (struct stack_walk walk = stack_walk(thread); count < most && stack_next(&walk);)
        if (is_programs(&walk)) {
            text_printf(text, count++ ? "\t" : "");
            stack_describe_frame(text, walk.method, walk.offset);
        }
}

static void append_line(struct buffer *words, struct text *line)
{
    for (size_t i = 0; i < line->length; i++)
        buffer_append(words, line->chars[i] && line->chars[i] != '\n' ? line->chars + i : " ", 1);
    buffer_append(words, "\n", 1);
    text_free(line);
}

static uint64_t message_of(const struct world_call *call, enum node_deed kind)
{
    if (kind == AFTER_SEND)
        return moments.packet.endpoint ?: XXH3_64bits(moments.bytes, moments.packet.length);
    if (kind != AFTER_RECEIVE)
        return 0;
    return moments.packet.endpoint ? moments.packet.endpoint ^ 1 : XXH3_64bits(received_by(call), (size_t)call->result);
}

bool moments_end_call(const struct world_call *call, struct node_moment *moment, struct buffer *words)
{
    enum node_deed kind;
    if (!recognise(call, &kind))
        return false;
    bool is_on_socket = kind <= AFTER_RECEIVE;
    *moment = (struct node_moment){kind,
                                   .site = site_here(kind),
                                   .peer = is_on_socket ? moments.packet.to : 0,
                                   .endpoint = is_on_socket ? moments.packet.endpoint : 0,
                                   .message = message_of(call, kind),
                                   .thread = stalls_key_of(current_thread)};
    if (words) {
        struct text line = {0};
        describe_deed(&line, call, kind);
        append_line(words, &line);
        describe_place(&line, current_thread, SITE_FRAMES);
        append_line(words, &line);
        stack_describe_thread_name(&line, current_thread);
        append_line(words, &line);
    }
    return true;
}

void moments_note_loss(const char *path, size_t bytes)
{
    BUFFER_EACH (struct loss, loss, &moments.losses)
        if (strcmp(loss->path, path) == 0) {
            loss->bytes += bytes;
            return;
        }
    BUFFER_PUSH(&moments.losses, struct loss, {path, bytes});
}

void moments_describe_losses(struct buffer *words)
{
    LOCAL_TEXT(text);
    size_t count = BUFFER_COUNT(&moments.losses, struct loss);
    for (size_t i = 0; i < MIN(count, (size_t)LOSSES_NAMED); i++) {
        const struct loss *loss = BUFFER_ITEMS(&moments.losses, struct loss) + i;
        text_printf(&text, i ? ", " : "");
        if (loss->bytes)
            text_printf(&text, "%zu byte%s of %s", loss->bytes, loss->bytes == 1 ? "" : "s", shortened(loss->path));
        else
            text_printf(&text, "a change to the name or size of %s", shortened(loss->path));
    }
    if (count > LOSSES_NAMED)
        text_printf(&text, " and changes to %zu more files", count - LOSSES_NAMED);
    buffer_append(words, text.chars, text.length);
}

void moments_describe_main_thread(struct buffer *words)
{
    LOCAL_TEXT(text);
    const struct thread *main = thread_by_id(MAIN_THREAD);
    if (main)
        describe_place(&text, main, 1);
    buffer_append(words, text.chars, text.length);
}
