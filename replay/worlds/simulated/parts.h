/* What the files of the simulated world share. All of its objects are in the METADATA arena. */
#pragma once

#include "replay/worlds/simulated/network.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/arena/arena.h"
#include "vm/arena/pool.h"

#include <errno.h>

/* Opens the definition of an operation's handler, which returns the call's result. */
#define SIMULATED(name) int64_t simulated_##name(struct world_call *call __attribute__((unused)))

/* clang-format off */
#define SIMULATED_OPERATIONS(X)                                                                                      \
    X(wall_clock) X(steady_clock) X(boot_appended) X(handle_signal) X(terminals) X(host_figure) X(process_id)        \
    X(read) X(write) X(close) X(read_at) X(write_at) X(pre_close) X(duplicate) X(duplicate_onto) X(pipe) X(seek)     \
    X(available) X(size) X(truncate) X(sync) X(lock) X(transfer) X(status_flags)                                     \
    X(map) X(unmap) X(map_read) X(map_write) X(map_sync) X(map_refresh) X(map_store) X(map_exchange)                 \
    X(standard_stream)                                                                                               \
    X(open) X(status) X(file_mode) X(access) X(real_path) X(read_link) X(list) X(make_directory) X(remove) X(rename) \
    X(change_mode) X(change_owner) X(change_times) X(volume_status) X(make_link)                                     \
    X(socket_create) X(socket_bind) X(socket_listen) X(socket_connect) X(socket_accept) X(socket_shutdown)           \
    X(socket_address) X(socket_get_option) X(socket_set_option) X(socket_send) X(socket_receive)                     \
    X(lookup_addresses) X(lookup_name)                                                                               \
    X(library_open) X(library_symbol) X(foreign_call) X(map_show)                                                    \
    X(readiness) X(selector_create) X(selector_change) X(selector_take) X(counter_create)
/* clang-format on */

#define SIMULATED_DECLARATION(name) int64_t simulated_##name(struct world_call *call);
SIMULATED_OPERATIONS(SIMULATED_DECLARATION)
#undef SIMULATED_DECLARATION

/* simulated.c */

extern struct simulated_options simulated_options;

/* Lengthens the call's output, which starts empty, and returns the new bytes. */
void *simulated_output(struct world_call *call, size_t length);
void simulated_output_append(struct world_call *call, const void *bytes, size_t length);
struct world_file_time simulated_file_time(void);
/* 0 if there is no choice, or nobody to make it. */
uint32_t simulated_choose(enum simulated_freedom freedom, uint32_t bound);

/* host.c */

/* Answers a call that changes nothing as the host first did. The output stays valid. */
int64_t simulated_ask_host(struct world_call *call);
/* The host world's descriptor for reading a file, opened once; or a negative errno. */
int64_t simulated_host_file(const char *path);
/* Returns how many bytes there were, or a negative errno. */
int64_t simulated_host_read(int64_t file, int64_t position, void *into, size_t length);
/* Texts: the names in a directory of the host's. */
struct world_bytes simulated_host_listing(const char *path);

/* overlay.c */

/* A file or a directory that the program has opened, made or changed. */
struct simulated_node {
    struct world_file_status status;
    int64_t host_file; /* where the content is until the first change; otherwise -1 */
    char *content;
    size_t capacity;
    bool made; /* the host has nothing of it, nor anything below it */
    bool has_order;
    uint32_t order;   /* of a directory's entries: see SIMULATED_LISTING */
    uint32_t number;  /* in the disk's log, or 0 */
    const char *name; /* the last that it had there */
};

/* For replaying the disk's log. A change that the names no longer allow is passed over. */
struct simulated_node *simulated_node_new(int64_t mode);
struct simulated_node *simulated_node_at(const char *path);
/* `from` is NULL for a first name, and `to` for a removal. */
void simulated_node_move(struct simulated_node *node, const char *from, const char *to);

/* The bytes of a file that the program has written; otherwise none. */
struct world_bytes simulated_written_content(struct world_bytes name);
int64_t simulated_node_read(const struct simulated_node *node, int64_t position, struct world_call *call, size_t most);
int64_t simulated_node_write(struct simulated_node *node, int64_t position, struct world_bytes bytes);
int64_t simulated_node_resize(struct simulated_node *node, int64_t size);

/* disk.c. Each does nothing unless there is a disk. */

/* Before a node's first change. */
void simulated_disk_adopt(struct simulated_node *node, const char *path, bool is_new);
void simulated_disk_note_move(struct simulated_node *node, const char *from, const char *to);
void simulated_disk_note_write(struct simulated_node *node, int64_t position, struct world_bytes bytes);
void simulated_disk_note_resize(struct simulated_node *node, int64_t size);
/* `path` counts only for a directory. Returns 0 or a negative errno. */
int64_t simulated_disk_sync(const struct simulated_node *node, const char *path);
/* 0, or the negative errno with which a write fails at present. */
int64_t simulated_disk_refusal(bool grows);

/* written_jar.c */

/* Answers boot_appended from a jar's bytes. */
int64_t simulated_class_in_jar(struct world_call *call, struct world_bytes jar);

/* descriptors.c */

enum simulated_kind {
    SIMULATED_FILE, /* or directory */
    SIMULATED_NULL,
    SIMULATED_RANDOM,
    SIMULATED_INPUT,
    SIMULATED_OUTPUT,
    SIMULATED_PIPE,
    SIMULATED_SOCKET, /* of a stream, not yet connected or listening */
    SIMULATED_CONNECTION,
    SIMULATED_LISTENER,
    SIMULATED_DATAGRAMS,
    SIMULATED_COUNTER,
    SIMULATED_SELECTOR,
};

struct simulated_queue {
    char *bytes;
    size_t start, end, capacity;
};

struct simulated_option {
    int level, name;
    int64_t value;
};

/* What a descriptor stands for. */
struct simulated_file {
    enum simulated_kind kind;
    uint32_t users;
    int flags;
    int64_t position; /* also a counter's count, and the number of a standard stream */
    struct simulated_node *node;
    char *path;

    /* What has arrived: bytes; a listener's struct simulated_file pointers; datagrams, each after its header. */
    struct simulated_queue inbox;
    struct simulated_file *peer; /* whose inbox a write goes to; NULL once that is closed */
    bool at_end, shut_for_writing;
    bool is_outgoing; /* a connection that has a port to itself */
    bool is_lagging;  /* a read was cut short, so the rest has not arrived when `available` next asks */
    size_t promised;  /* the bytes that `available` has told of, which no read is short of */
    int family;
    struct world_connection ends;
    VECTOR(struct simulated_option) options;

    /* A connection among several hosts, which has no `peer`. */
    struct packet route;
    bool is_connecting, has_peer_ended, is_reset;
    int error;
    size_t unread_by_peer, unreported; /* the second has been read here, and the peer does not know */

    VECTOR(struct world_event) interests; /* a selector's */
};

static inline size_t simulated_queue_length(const struct simulated_queue *queue)
{
    return queue->end - queue->start;
}

void simulated_queue_add(struct simulated_queue *queue, const void *bytes, size_t length);
/* Returns the first `length` bytes, which stay valid until the next addition. */
const void *simulated_queue_take(struct simulated_queue *queue, size_t length);

void simulated_descriptors_begin(bool takes_over);
struct simulated_file *simulated_file_new(enum simulated_kind kind, int flags);
/* Gives it the lowest free number. */
int64_t simulated_adopt(struct simulated_file *file);
/* NULL if the number is not in use. */
struct simulated_file *simulated_file_of(int64_t descriptor);
/* NULL unless it is open for more than the `opposite` access. */
struct simulated_file *simulated_file_open_for(int64_t descriptor, int opposite);
/* The numbers that simulated_adopt has given out lie between these. */
int64_t simulated_descriptor_start(void);
int64_t simulated_descriptor_end(void);
/* The POLL events that hold. */
int simulated_events(int64_t descriptor);

/* mappings.c */

/* The numbers below `first_number` are those of a replay that is taken over. */
void simulated_mappings_begin(uint32_t first_number);
/* The world's mapping_holds. */
bool simulated_mapping_holds(struct world *world, int64_t number, int64_t offset, uint64_t word);

/* sockets.c */

int64_t simulated_datagram_send(struct simulated_file *socket, struct world_bytes bytes,
                                const struct world_address *to);
int64_t simulated_datagram_take(struct simulated_file *socket, struct world_call *call, size_t most, bool peeks,
                                bool with_sender);

/* Takes NULL for the receiver. */
void simulated_datagram_arrive(struct simulated_file *receiver, struct world_address sender, struct world_bytes bytes);
struct simulated_file *simulated_bound_to(uint16_t port, enum simulated_kind kind);
uint16_t simulated_ensure_port(struct simulated_file *socket);
void simulated_skip_ports(uint32_t count);
/* Whether SO_LINGER is on, with no time. */
bool simulated_lingers_not(const struct simulated_file *socket);
int64_t simulated_lookup_answer(enum world_lookup outcome, const void *answer, size_t length);
bool simulated_is_named(struct world_bytes name, const char *known);

/* network.c */

#define SIMULATED_AS_ONE_HOST INT64_MIN

/* The result; or SIMULATED_AS_ONE_HOST, if the usual handler is to answer. */
int64_t simulated_network_answer(struct world_call *call);
int64_t simulated_network_send(struct simulated_file *socket, struct world_bytes bytes, const struct world_address *to);
/* Differs between hosts, and between lives. */
uint64_t simulated_salt(void);
/* These are for a file whose route has an endpoint. The second returns the read's result. */
int simulated_endpoint_events(const struct simulated_file *socket);
int64_t simulated_endpoint_note_read(struct simulated_file *socket, int64_t result);
int64_t simulated_endpoint_write(struct simulated_file *socket, struct world_bytes bytes);
void simulated_endpoint_close(struct simulated_file *socket, bool was_accepted);

/* selectors.c */

bool simulated_selector_is_ready(const struct simulated_file *selector);
/* Takes a descriptor that is being closed out of every selector. */
void simulated_selectors_forget(int64_t descriptor);
