/* The simulated world's descriptors, and the operations on what is already open. */
#include "replay/worlds/simulated/parts.h"
#include "vm/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    STANDARD_STREAMS = 3,
    /* A replay that is taken over is taken to have used no number from here on. */
    FIRST_AFTER_A_REPLAY = 4096,
    PIPE_BYTES = 64 * 1024,
    CONNECTION_BYTES = 1024 * 1024,
};

static struct {
    VECTOR(struct simulated_file *) files;
    uint32_t first_own; /* the numbers from STANDARD_STREAMS up to this are the replay's */
} table MACHINE_STATE;

void simulated_queue_add(struct simulated_queue *queue, const void *bytes, size_t length)
{
    if (!length)
        return;
    if (queue->end + length > queue->capacity) {
        size_t kept = simulated_queue_length(queue);
        if (kept)
            memmove(queue->bytes, queue->bytes + queue->start, kept);
        size_t capacity = MAX(queue->capacity, 2 * (kept + length));
        *queue = (struct simulated_queue){meta_resize(queue->bytes, capacity), 0, kept, capacity};
    }
    memcpy(queue->bytes + queue->end, bytes, length);
    queue->end += length;
}

const void *simulated_queue_take(struct simulated_queue *queue, size_t length)
{
    queue->start += length;
    return length ? queue->bytes + queue->start - length : "";
}

struct simulated_file *simulated_file_new(enum simulated_kind kind, int flags)
{
    return meta_copy(&(struct simulated_file){.kind = kind, .flags = flags}, sizeof(struct simulated_file));
}

void simulated_descriptors_begin(bool takes_over)
{
    table = (typeof(table)){.first_own = takes_over ? FIRST_AFTER_A_REPLAY : STANDARD_STREAMS};
    simulated_mappings_begin(takes_over ? FIRST_AFTER_A_REPLAY : 0);
    while (table.files.count < table.first_own)
        vector_push(&table.files, NULL);
    for (int stream = 0; stream < STANDARD_STREAMS; stream++) {
        struct simulated_file *file = table.files.items[stream] =
            simulated_file_new(stream ? SIMULATED_OUTPUT : SIMULATED_INPUT, stream ? O_WRONLY : O_RDONLY);
        file->position = stream;
        file->users = 1;
    }
}

int64_t simulated_adopt(struct simulated_file *file)
{
    uint32_t number = table.first_own;
    while (number < table.files.count && table.files.items[number])
        number++;
    if (number == table.files.count)
        vector_push(&table.files, NULL);
    table.files.items[number] = file;
    file->users++;
    return number;
}

static bool is_the_replays(int64_t descriptor)
{
    return descriptor >= STANDARD_STREAMS && descriptor < table.first_own;
}

static void reopen(int64_t descriptor)
{
    const char *path = simulated_options.reopen ? simulated_options.reopen(descriptor) : NULL;
    struct world_call call = {.arguments = {WORLD_CURRENT_DIRECTORY, O_RDONLY},
                              .inputs = {{path, path ? strlen(path) : 0}}};
    int64_t opened = path ? simulated_open(&call) : -1;
    if (opened < 0)
        simulated_refuse("a file or socket that the recorded run had opened");
    table.files.items[descriptor] = table.files.items[opened];
    table.files.items[opened] = NULL;
}

struct simulated_file *simulated_file_of(int64_t descriptor)
{
    if (is_the_replays(descriptor) && !table.files.items[descriptor])
        reopen(descriptor);
    return (uint64_t)descriptor < table.files.count ? table.files.items[descriptor] : NULL;
}

int64_t simulated_descriptor_start(void)
{
    return table.first_own;
}

int64_t simulated_descriptor_end(void)
{
    return table.files.count;
}

static void release(struct simulated_file *file)
{
    if (file->users > 1) {
        file->users--;
        return;
    }
    if (file->route.endpoint)
        simulated_endpoint_close(file, file->users);
    if (file->peer) {
        file->peer->at_end = true;
        file->peer->peer = NULL;
    }
    while (file->kind == SIMULATED_LISTENER && simulated_queue_length(&file->inbox)) {
        struct simulated_file *unaccepted;
        memcpy(&unaccepted, simulated_queue_take(&file->inbox, sizeof(void *)), sizeof(void *));
        release(unaccepted);
    }
    void *blocks[] = {file->path, file->inbox.bytes, file->options.items, file->interests.items, file};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        meta_free(blocks[i]);
}

/* `replacement` may be NULL. */
static int64_t replace(int64_t descriptor, struct simulated_file *replacement)
{
    if (is_the_replays(descriptor))
        return 0;
    struct simulated_file *file = simulated_file_of(descriptor);
    if (!file)
        return -EBADF;
    if (replacement)
        replacement->users++;
    table.files.items[descriptor] = replacement;
    simulated_selectors_forget(descriptor);
    release(file);
    return 0;
}

SIMULATED(close)
{
    bool is_standard = (uint64_t)call->arguments[0] < STANDARD_STREAMS;
    return replace(call->arguments[0], is_standard ? simulated_file_new(SIMULATED_NULL, O_RDWR) : NULL);
}

SIMULATED(pre_close)
{
    struct simulated_file *dead_end = simulated_file_new(SIMULATED_CONNECTION, O_RDWR);
    dead_end->at_end = dead_end->shut_for_writing = true;
    return replace(call->arguments[0], dead_end);
}

SIMULATED(duplicate)
{
    struct simulated_file *file = simulated_file_of(call->arguments[0]);
    return file ? simulated_adopt(file) : -EBADF;
}

SIMULATED(duplicate_onto)
{
    struct simulated_file *file = simulated_file_of(call->arguments[0]);
    return file ? replace(call->arguments[1], file) : -EBADF;
}

SIMULATED(pipe)
{
    struct simulated_file *source = simulated_file_new(SIMULATED_PIPE, O_RDONLY);
    source->peer = simulated_file_new(SIMULATED_PIPE, O_WRONLY);
    source->peer->peer = source;
    int32_t numbers[2];
    numbers[0] = (int32_t)simulated_adopt(source);
    numbers[1] = (int32_t)simulated_adopt(source->peer);
    simulated_output_append(call, numbers, sizeof numbers);
    return 0;
}

SIMULATED(counter_create)
{
    return simulated_adopt(simulated_file_new(SIMULATED_COUNTER, O_RDWR));
}

/* How much a write can hand to the peer now. */
static size_t room_at_peer(const struct simulated_file *file)
{
    return (file->kind == SIMULATED_PIPE ? PIPE_BYTES : CONNECTION_BYTES) - simulated_queue_length(&file->peer->inbox);
}

int simulated_events(int64_t descriptor)
{
    const struct simulated_file *file = simulated_file_of(descriptor);
    if (!file)
        return POLLNVAL;
    if (file->route.endpoint)
        return simulated_endpoint_events(file);
    int arrived = simulated_queue_length(&file->inbox) || file->at_end ? POLLIN : 0;
    switch (file->kind) {
    case SIMULATED_PIPE:
    case SIMULATED_CONNECTION:
        return arrived | (!file->peer || file->shut_for_writing || room_at_peer(file) ? POLLOUT : 0);
    case SIMULATED_SOCKET:
        return POLLOUT | POLLHUP;
    case SIMULATED_LISTENER:
        return arrived;
    case SIMULATED_DATAGRAMS:
        return arrived | POLLOUT;
    case SIMULATED_COUNTER:
        return (file->position ? POLLIN : 0) | POLLOUT;
    case SIMULATED_SELECTOR:
        return simulated_selector_is_ready(file) ? POLLIN : 0;
    default:
        return POLLIN | POLLOUT;
    }
}

static struct world_bytes unread_input(const struct simulated_file *file)
{
    struct world_bytes all = simulated_options.input ? simulated_options.input() : (struct world_bytes){"", 0};
    return (struct world_bytes){(const char *)all.data + file->position, all.length - (size_t)file->position};
}

/* The bytes follow from the time, so they differ between two schedules but not between two runs of one. */
static int64_t read_random(struct world_call *call, size_t length)
{
    uint8_t *bytes = simulated_output(call, length);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)XXH3_64bits_withSeed(&i, sizeof i, (uint64_t)simulated_elapsed() ^ simulated_salt());
    return (int64_t)length;
}

/* A stream has no boundaries, so a transfer may end anywhere; but a pipe keeps a small write whole. */
static size_t cut_short(const struct simulated_file *file, enum simulated_freedom freedom, size_t count)
{
    bool is_whole = file->kind == SIMULATED_PIPE && count <= PIPE_BUF;
    size_t fewer = is_whole ? 0 : simulated_choose(freedom, (uint32_t)count);
    return fewer ? fewer : count;
}

static int64_t read_from(struct simulated_file *file, struct world_call *call, size_t most)
{
    switch (file->kind) {
    case SIMULATED_FILE: {
        int64_t count = simulated_node_read(file->node, file->position, call, most);
        file->position += MAX(count, 0);
        return count;
    }
    case SIMULATED_NULL:
        return 0;
    case SIMULATED_RANDOM:
        return read_random(call, most);
    case SIMULATED_INPUT:
        call->output = unread_input(file);
        call->output.length = MIN(call->output.length, most);
        file->position += (int64_t)call->output.length;
        return (int64_t)call->output.length;
    case SIMULATED_PIPE:
    case SIMULATED_CONNECTION: {
        size_t whole = MIN(most, simulated_queue_length(&file->inbox));
        size_t count = file->promised ? whole : cut_short(file, SIMULATED_SHORT_READ, whole);
        file->is_lagging = count < whole;
        file->promised -= MIN(file->promised, count);
        simulated_output_append(call, simulated_queue_take(&file->inbox, count), count);
        int64_t result = count || file->at_end || !most ? (int64_t)count : -EAGAIN;
        return file->route.endpoint && most ? simulated_endpoint_note_read(file, result) : result;
    }
    case SIMULATED_DATAGRAMS:
        return simulated_datagram_take(file, call, most, false, false);
    case SIMULATED_COUNTER:
        if (!file->position)
            return -EAGAIN;
        simulated_output_append(call, &file->position, sizeof file->position);
        file->position = 0;
        return sizeof file->position;
    default:
        return -ENOTCONN;
    }
}

static int64_t write_to_peer(struct simulated_file *file, struct world_bytes bytes)
{
    if (file->shut_for_writing || (!file->peer && file->kind == SIMULATED_PIPE))
        return -EPIPE;
    /* As with TCP, it is the first write after the peer's close that brings the news. */
    file->shut_for_writing = !file->peer;
    if (!file->peer)
        return (int64_t)bytes.length;
    size_t count = cut_short(file, SIMULATED_SHORT_WRITE, MIN(bytes.length, room_at_peer(file)));
    simulated_queue_add(&file->peer->inbox, bytes.data, count);
    return count || !bytes.length ? (int64_t)count : -EAGAIN;
}

static int64_t write_to_file(const struct simulated_file *file, int64_t position, struct world_bytes bytes)
{
    int64_t failure = simulated_disk_refusal(position > file->node->status.size - (int64_t)bytes.length);
    int64_t count = failure ?: simulated_node_write(file->node, position, bytes);
    return count > 0 && file->flags & O_DSYNC ? simulated_disk_sync(file->node, NULL) ?: count : count;
}

static int64_t write_to(struct simulated_file *file, struct world_bytes bytes)
{
    switch (file->kind) {
    case SIMULATED_FILE: {
        if (file->flags & O_APPEND)
            file->position = file->node->status.size;
        int64_t count = write_to_file(file, file->position, bytes);
        file->position += MAX(count, 0);
        return count;
    }
    case SIMULATED_OUTPUT:
        if (simulated_options.printed)
            simulated_options.printed((int)file->position, bytes.data, bytes.length);
        return (int64_t)bytes.length;
    case SIMULATED_NULL:
    case SIMULATED_RANDOM:
        return (int64_t)bytes.length;
    case SIMULATED_PIPE:
    case SIMULATED_CONNECTION:
        return file->route.endpoint ? simulated_endpoint_write(file, bytes) : write_to_peer(file, bytes);
    case SIMULATED_DATAGRAMS:
        return simulated_datagram_send(file, bytes, NULL);
    case SIMULATED_COUNTER: {
        int64_t added;
        if (bytes.length < sizeof added)
            return -EINVAL;
        memcpy(&added, bytes.data, sizeof added);
        file->position += added;
        return sizeof added;
    }
    default:
        return -EPIPE;
    }
}

struct simulated_file *simulated_file_open_for(int64_t descriptor, int opposite)
{
    struct simulated_file *file = simulated_file_of(descriptor);
    return file && (file->flags & O_ACCMODE) != opposite ? file : NULL;
}

static size_t transfer_size(int64_t asked)
{
    return MIN((size_t)asked, (size_t)WORLD_TRANSFER_LIMIT);
}

SIMULATED(read)
{
    struct simulated_file *file = simulated_file_open_for(call->arguments[0], O_WRONLY);
    return file ? read_from(file, call, transfer_size(call->arguments[1])) : -EBADF;
}

SIMULATED(write)
{
    int stream = is_the_replays(call->arguments[0]) ? world_printed_stream(call) : 0;
    struct simulated_file *file = simulated_file_open_for(stream ? stream : call->arguments[0], O_RDONLY);
    return file ? write_to(file, call->inputs[0]) : -EBADF;
}

SIMULATED(read_at)
{
    const struct simulated_file *file = simulated_file_open_for(call->arguments[0], O_WRONLY);
    if (!file || !file->node)
        return file ? -ESPIPE : -EBADF;
    return simulated_node_read(file->node, call->arguments[2], call, transfer_size(call->arguments[1]));
}

SIMULATED(write_at)
{
    const struct simulated_file *file = simulated_file_open_for(call->arguments[0], O_RDONLY);
    if (!file || !file->node)
        return file ? -ESPIPE : -EBADF;
    int64_t position = file->flags & O_APPEND ? file->node->status.size : call->arguments[1];
    return write_to_file(file, position, call->inputs[0]);
}

SIMULATED(transfer)
{
    struct simulated_file *source = simulated_file_open_for(call->arguments[0], O_WRONLY);
    struct simulated_file *target = simulated_file_open_for(call->arguments[1], O_RDONLY);
    if (!source || !target || !source->node)
        return source && target ? -EINVAL : -EBADF;
    int64_t position = call->arguments[2] < 0 ? source->position : call->arguments[2];
    int64_t count = simulated_node_read(source->node, position, call, transfer_size(call->arguments[3]));
    if (count > 0)
        count = write_to(target, call->output);
    if (count > 0 && call->arguments[2] < 0)
        source->position += count;
    call->output.length = 0;
    return count;
}

SIMULATED(seek)
{
    struct simulated_file *file = simulated_file_of(call->arguments[0]);
    if (!file || !file->node)
        return !file ? -EBADF : file->kind < SIMULATED_INPUT ? 0 : -ESPIPE;
    int64_t whence = call->arguments[2], position;
    int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? file->position : file->node->status.size;
    if (__builtin_add_overflow(origin, call->arguments[1], &position) || position < 0)
        return -EINVAL;
    return file->position = position;
}

SIMULATED(available)
{
    struct simulated_file *file = simulated_file_of(call->arguments[0]);
    if (!file)
        return -EBADF;
    if (file->node)
        return MAX(file->node->status.size - file->position, 0);
    file->promised = file->is_lagging ? 0 : simulated_queue_length(&file->inbox);
    file->is_lagging = false;
    return (int64_t)(file->kind == SIMULATED_INPUT ? unread_input(file).length : file->promised);
}

SIMULATED(size)
{
    const struct simulated_file *file = simulated_file_of(call->arguments[0]);
    return !file ? -EBADF : file->node ? file->node->status.size : 0;
}

SIMULATED(truncate)
{
    const struct simulated_file *file = simulated_file_open_for(call->arguments[0], O_RDONLY);
    return file && file->node ? simulated_node_resize(file->node, call->arguments[1]) : -EINVAL;
}

SIMULATED(sync)
{
    const struct simulated_file *file = simulated_file_of(call->arguments[0]);
    return !file ? -EBADF : file->node ? simulated_disk_sync(file->node, file->path) : -EINVAL;
}

/* Locks keep other processes out, and there are none. */
SIMULATED(lock)
{
    return simulated_file_of(call->arguments[0]) ? 0 : -EBADF;
}

SIMULATED(status_flags)
{
    const struct simulated_file *file = simulated_file_of(call->arguments[0]);
    return file ? file->flags & (O_ACCMODE | O_APPEND) : -EBADF;
}

SIMULATED(standard_stream)
{
    const struct simulated_file *file = simulated_file_of(call->arguments[1]);
    return file && file->kind == SIMULATED_OUTPUT ? file->position : 0;
}
