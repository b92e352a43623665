/* Finds reprise's secret keys in the live world's answers, and masks them. */
#include "replay/worlds/live/key_guard.h"

#include "base/buffer_items.h"
#include "replay/worlds/live/live_world.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE "REPRISE_KEY="

enum {
    KEY_DIGITS = 64,
    /* A read may end within a key, so its start alone must give it away. Other data has these 48 bits by no accident.
     * They are also the most that a program can get of a key by reading a pipe in small steps. */
    TELLTALE_DIGITS = 12,
    KEY_FILE_BYTES = 4096,
    MASK = '*',
};

struct key_digits {
    char digits[KEY_DIGITS];
};

struct key_file {
    char path[PATH_MAX + sizeof "/key"];
};

/* What is known of one of the world's descriptors. */
struct stream {
    bool is_key_file;
    char tail[KEY_DIGITS]; /* the last bytes read, unmasked */
};

static struct {
    bool is_started;
    void (*warn)(void); /* NULL once it has been called */
    struct buffer keys, files, streams;
    struct buffer entries; /* the copies that `environ` points to */
} guard;

static bool is_known(const char *digits)
{
    BUFFER_EACH (struct key_digits, key, &guard.keys)
        if (memcmp(key->digits, digits, KEY_DIGITS) == 0)
            return true;
    return false;
}

static void learn_keys_in(const char *text, size_t length)
{
    for (size_t end = 0, run = 0; end < length; end++) {
        run = isxdigit((unsigned char)text[end]) ? run + 1 : 0;
        if (run == KEY_DIGITS && !is_known(text + end + 1 - KEY_DIGITS))
            buffer_append(&guard.keys, text + end + 1 - KEY_DIGITS, KEY_DIGITS);
    }
}

static void learn_keys_of(const struct key_file *file)
{
    int host = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (host < 0)
        return;
    char text[KEY_FILE_BYTES];
    ssize_t length = read(host, text, sizeof text);
    learn_keys_in(text, (size_t)MAX(length, 0));
    close(host);
}

bool key_guard_withholds(const char *entry)
{
    return guard.is_started && strncmp(entry, VARIABLE, strlen(VARIABLE)) == 0;
}

void key_guard_start(void (*warn)(void))
{
    guard.is_started = true;
    guard.warn = warn;
    for (char **entry = environ; entry && *entry; entry++) {
        if (!key_guard_withholds(*entry))
            continue;
        /* /proc/self/environ shows the bytes with which the process began, wherever `environ` points now. */
        size_t length = strlen(*entry);
        char *original = *entry;
        *entry = *BUFFER_PUSH(&guard.entries, char *, memcpy(live_grow(NULL, 0, length + 1, 1), original, length));
        learn_keys_in(original, length);
        memset(original + strlen(VARIABLE), MASK, length - strlen(VARIABLE));
    }
}

void key_guard_add_store(const char *directory)
{
    struct key_file file;
    snprintf(file.path, sizeof file.path, "%s/key", directory);
    BUFFER_EACH (struct key_file, known, &guard.files)
        if (strcmp(known->path, file.path) == 0)
            return;
    buffer_append(&guard.files, &file, sizeof file);
    learn_keys_of(&file);
}

static struct stream *stream_of(int64_t descriptor)
{
    while (BUFFER_COUNT(&guard.streams, struct stream) <= (size_t)descriptor)
        BUFFER_PUSH(&guard.streams, struct stream, {0});
    return &BUFFER_ITEMS(&guard.streams, struct stream)[descriptor];
}

/* By the file and not by its name, which may be a link's. */
static void note_open(const struct live_world *world, int64_t descriptor)
{
    struct stat opened, status;
    *stream_of(descriptor) = (struct stream){0};
    if (fstat(live_host_descriptor(world, descriptor), &opened) < 0 || opened.st_size > KEY_FILE_BYTES)
        return;
    BUFFER_EACH (struct key_file, file, &guard.files)
        if (stat(file->path, &status) == 0 && status.st_dev == opened.st_dev && status.st_ino == opened.st_ino) {
            stream_of(descriptor)->is_key_file = true;
            learn_keys_of(file);
        }
}

static void overwrite(void *digits, size_t count)
{
    memset(digits, MASK, count);
    if (guard.warn)
        guard.warn();
    guard.warn = NULL;
}

/* Masks the answer from `start` to `end`. */
static void mask(struct live_world *world, struct world_call *call, size_t start, size_t end)
{
    /* Not every answer lies in the world's own buffer. */
    struct world_bytes answer = call->output;
    if (answer.data != world->output.bytes) {
        call->output.length = 0;
        live_output_append(world, call, answer.data, answer.length);
    }
    overwrite(world->output.bytes + start, end - start);
}

/* Finds the next key, or start of one, from `*end` on. */
static bool find_key(const struct key_digits *key, const char *text, size_t length, size_t *start, size_t *end)
{
    const char *found = memmem(text + *end, length - *end, key->digits, TELLTALE_DIGITS);
    if (!found)
        return false;
    *start = *end = (size_t)(found - text);
    while (*end < MIN(length, *start + KEY_DIGITS) && text[*end] == key->digits[*end - *start])
        ++*end;
    return true;
}

void key_guard_mask(char *text, size_t length)
{
    BUFFER_EACH (struct key_digits, key, &guard.keys)
        for (size_t start, end = 0; find_key(key, text, length, &start, &end);)
            overwrite(text + start, end - start);
}

/* `text` has the answer's bytes from `lead` on, and what came before them up to there. */
static void mask_keys_in(struct live_world *world, struct world_call *call, const char *text, size_t length,
                         size_t lead)
{
    BUFFER_EACH (struct key_digits, key, &guard.keys)
        for (size_t start, end = 0; find_key(key, text, length, &start, &end);)
            if (end > lead)
                mask(world, call, MAX(start, lead) - lead, end - lead);
}

/* Also masks the rest of a key that began in earlier reads. */
static void mask_across_reads(struct live_world *world, struct world_call *call, struct stream *stream)
{
    char seam[2 * KEY_DIGITS];
    size_t head = MIN(call->output.length, (size_t)KEY_DIGITS);
    memcpy(seam, stream->tail, KEY_DIGITS);
    memcpy(seam + KEY_DIGITS, call->output.data, head);
    memmove(stream->tail, stream->tail + head, KEY_DIGITS - head);
    memcpy(stream->tail + KEY_DIGITS - head, (const char *)call->output.data + call->output.length - head, head);
    mask_keys_in(world, call, call->output.data, call->output.length, 0);
    mask_keys_in(world, call, seam, KEY_DIGITS + head, KEY_DIGITS);
}

static void mask_all_digits(struct live_world *world, struct world_call *call)
{
    for (size_t at = 0; at < call->output.length; at++)
        if (isxdigit(((const unsigned char *)call->output.data)[at]))
            mask(world, call, at, at + 1);
}

void key_guard_screen(struct live_world *world, struct world_call *call)
{
    if (!guard.is_started || call->result < 0)
        return;
    if (call->operation == WORLD_open)
        note_open(world, call->result);
    if (call->operation == WORLD_close)
        *stream_of(call->arguments[0]) = (struct stream){0};
    if (!guard.keys.length || !call->output.length || call->operation == WORLD_boot_class)
        return;
    if (call->operation != WORLD_read && call->operation != WORLD_read_at)
        mask_keys_in(world, call, call->output.data, call->output.length, 0);
    else if (stream_of(call->arguments[0])->is_key_file)
        mask_all_digits(world, call);
    else
        mask_across_reads(world, call, stream_of(call->arguments[0]));
}
