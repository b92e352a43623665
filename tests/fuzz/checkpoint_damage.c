/* Restores a cut recording's checkpoint again and again, each time with one number or byte changed. The reader must
 * refuse it or take it, but neither crash nor hang.
 *
 *     checkpoint-damage STORE REC SEED TRIALS
 *
 * A checkpoint has megabytes, nearly all of them class files and bodies, which would drown libFuzzer. So a first
 * reading notes which calls read which bytes, and each such site gets an equal share of the trials. A trial is a copy
 * of a reading that has come to its place. */
#include "analysis/hunt/random.h"
#include "replay/log/replayer.h"
#include "replay/sandbox/confinement.h"
#include "store/window.h"
#include "vm/arena/arena.h"
#include "vm/gc/script.h"
#include "vm/portable.h"

#include <execinfo.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SITE_FRAMES = 7,
    SHOWN_FRAMES = 10,
    MOST_READS = 1 << 24,
    TRIALS_A_READING = 500,
    NUMBER_BYTES = 10,
    MORE = 0x80,
    PATIENCE_SECONDS = 10,
};

enum ending { TAKEN, REFUSED, CRASHED, ENDINGS };

struct read {
    uint64_t site;
    uint32_t offset, length;
};

struct damage {
    uint32_t offset, old_length, length;
    uint8_t bytes[NUMBER_BYTES];
};

static struct recording recording;
static struct buffer checkpoint;
static size_t place;
static struct damage damages[TRIALS_A_READING];
static size_t damage_count, next_damage;
static bool is_trial;

/* Shared with the readings. */
static struct {
    uint64_t endings[ENDINGS];
    size_t read_count;
    struct read reads[MOST_READS];
} * notes;

static struct world_bytes advance_to(size_t end)
{
    struct world_bytes piece = {checkpoint.data + place, MIN(end, checkpoint.length) - place};
    place += piece.length;
    return piece;
}

/* Pieces are single bytes, but grow while one call reads on. */
static struct world_bytes take_and_note(struct portable_source *source)
{
    (void)source;
    static size_t run;
    void *frames[SITE_FRAMES];
    uint64_t site = 0;
    for (int i = backtrace(frames, SITE_FRAMES); i-- > 0;)
        site = origin_mix(site, (uintptr_t)frames[i]);
    run = notes->read_count && notes->reads[notes->read_count - 1].site == site ? run + 1 : 0;
    struct read read = {site, .offset = (uint32_t)place};
    struct world_bytes piece = advance_to(place + 1 + run / NUMBER_BYTES);
    read.length = (uint32_t)piece.length;
    if (notes->read_count < MOST_READS)
        notes->reads[notes->read_count++] = read;
    return piece;
}

static void show_crash(int number)
{
    void *frames[SHOWN_FRAMES];
    char line[32 * SHOWN_FRAMES];
    int length = snprintf(line, sizeof line, "SIG%s at", sigabbrev_np(number));
    for (int i = 2, count = backtrace(frames, SHOWN_FRAMES); i < count; i++)
        length += snprintf(line + length, sizeof line - (size_t)length, " %p", frames[i]);
    descriptor_write_all(STDOUT_FILENO, line, (size_t)length);
    _exit(CRASHED);
}

static void begin_trial(void)
{
    struct problem problem;
    munmap(notes, sizeof *notes);
    setrlimit(RLIMIT_CPU, &(struct rlimit){PATIENCE_SECONDS, 2UL * PATIENCE_SECONDS});
    if (!confine(&(struct confinement){.writable = (int[]){STDOUT_FILENO, STDERR_FILENO}, .writable_count = 2},
                 &problem))
        _exit(CRASHED);
    is_trial = true;
}

static enum ending await(pid_t process)
{
    int status;
    if (process < 0 || waitpid(process, &status, 0) < 0 || !WIFEXITED(status))
        return CRASHED;
    return MIN(WEXITSTATUS(status), CRASHED);
}

static struct world_bytes take_and_try(struct portable_source *source)
{
    (void)source;
    for (; !is_trial && next_damage < damage_count && damages[next_damage].offset == place; next_damage++) {
        const struct damage *damage = &damages[next_damage];
        pid_t trial = fork();
        if (trial == 0) {
            begin_trial();
            place = MIN(place + damage->old_length, checkpoint.length);
            return (struct world_bytes){damage->bytes, damage->length};
        }
        enum ending ending = await(trial);
        notes->endings[ending]++;
        if (ending == CRASHED)
            dprintf(STDOUT_FILENO, "; a crash from damage to byte %u\n", damage->offset);
    }
    if (!is_trial && next_damage == damage_count)
        _exit(TAKEN);
    return advance_to(is_trial ? checkpoint.length : damages[next_damage].offset);
}

static void refuse_call(struct world *world, struct world_call *call)
{
    (void)world;
    (void)call;
    machine_abandon();
}

static void ignore_watch(struct world *world, const struct world_watch *watch)
{
    (void)world;
    (void)watch;
}

static enum ending read_in_copy(struct world_bytes (*take)(struct portable_source *source))
{
    pid_t reading = fork();
    if (reading != 0)
        return await(reading);
    struct machine_launch launch = replayer_launch(&recording);
    launch.checkpoint = &(struct portable_source){take, checkpoint.length + NUMBER_BYTES};
    machine_attach(&(struct world){refuse_call, .watch = ignore_watch}, NULL, NULL);
    heap_add_margin();
    bool is_taken = machine_create(&launch);
    if (!is_taken && !is_trial)
        dprintf(STDERR_FILENO, "%s\n", machine_message());
    _exit(is_taken ? TAKEN : REFUSED);
}

static uint64_t number_at(uint32_t offset, uint32_t *length)
{
    uint64_t number = 0;
    for (*length = 0; *length < NUMBER_BYTES && offset + *length < checkpoint.length;) {
        uint8_t byte = checkpoint.data[offset + *length];
        number |= (uint64_t)(byte % MORE) << 7 * (*length)++;
        if (byte < MORE)
            break;
    }
    return number;
}

/* What the same site read elsewhere is most likely to pass its check. */
static struct damage draw_damage(uint64_t *random, const struct read *first, size_t count)
{
    const struct read *read = first + random_below(random, count), *other = first + random_below(random, count);
    struct damage damage = {read->offset + (uint32_t)random_below(random, read->length), 1, .length = 1};
    if (random_below(random, 4) == 0) {
        damage.bytes[0] = checkpoint.data[damage.offset] ^ 1 << random_below(random, 8);
        return damage;
    }
    uint64_t number = number_at(damage.offset, &damage.old_length), power = 1UL << random_below(random, 64);
    uint64_t choices[] = {0,          number + 1,
                          number - 1, power - 1,
                          power,      random_below(random, 2 * number + 8),
                          -power,     number_at(other->offset, &damage.length)};
    number = choices[random_below(random, sizeof choices / sizeof *choices)];
    for (damage.length = 0; number >= MORE; number /= MORE)
        damage.bytes[damage.length++] = (uint8_t)(number | MORE);
    damage.bytes[damage.length++] = (uint8_t)number;
    return damage;
}

static int by_site(const void *left, const void *right)
{
    const struct read *first = left, *second = right;
    return first->site != second->site ? (first->site > second->site) - (first->site < second->site)
                                       : (first->offset > second->offset) - (first->offset < second->offset);
}

static int by_offset(const void *left, const void *right)
{
    uint32_t first = ((const struct damage *)left)->offset, second = ((const struct damage *)right)->offset;
    return (first > second) - (first < second);
}

static bool load(const char *path, const char *name, struct problem *problem)
{
    struct store *store = store_open(path, problem);
    struct recording_key key;
    if (!store || !store_find(store, name, &key, problem) || !store_load(store, &key, &recording, problem))
        return false;
    struct stored_chunks chunks = store_chunks(store, &recording);
    struct piece_reader reader = {&chunks.source, .checkpoint = window_start(recording.summary)};
    bool is_whole = reader.checkpoint || problem_set(problem, "%s was not cut", name);
    while (is_whole && (is_whole = piece_reader_next(&reader, problem)) && reader.piece.length)
        buffer_append(&checkpoint, reader.piece.data, reader.piece.length);
    piece_reader_free(&reader);
    store_close(store);
    return is_whole;
}

static void catch_crashes(void)
{
    static char stack[1 << 16];
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU};
    backtrace(&(void *){NULL}, 1); /* it loads a library, which a trial cannot */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = show_crash, .sa_flags = SA_ONSTACK}, NULL);
}

static int complain(const char *text)
{
    fprintf(stderr, "%s\n", text);
    return 2;
}

int main(int count, char **words)
{
    struct problem problem;
    if (arena_reserve_all() || count != 5)
        return complain("usage: checkpoint-damage STORE REC SEED TRIALS");
    if (!load(words[1], words[2], &problem))
        return complain(problem.text);
    catch_crashes();
    notes = mmap(NULL, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (notes == MAP_FAILED || read_in_copy(take_and_note) != TAKEN)
        return complain("the checkpoint cannot be restored even as it is");

    qsort(notes->reads, notes->read_count, sizeof *notes->reads, by_site);
    LOCAL_BUFFER(starts);
    for (size_t i = 0; i <= notes->read_count; i++)
        if (i == 0 || i == notes->read_count || notes->reads[i].site != notes->reads[i - 1].site)
            BUFFER_PUSH(&starts, size_t, i);
    size_t sites = BUFFER_COUNT(&starts, size_t) - 1;
    uint64_t random = strtoull(words[3], NULL, 10);
    for (uint64_t left = strtoull(words[4], NULL, 10); left > 0; left -= damage_count) {
        damage_count = MIN(left, (uint64_t)TRIALS_A_READING);
        for (size_t i = 0; i < damage_count; i++) {
            const size_t *start = BUFFER_ITEMS(&starts, size_t) + random_below(&random, sites);
            damages[i] = draw_damage(&random, notes->reads + start[0], start[1] - start[0]);
        }
        qsort(damages, damage_count, sizeof *damages, by_offset);
        if (read_in_copy(take_and_try) != TAKEN)
            return complain("a reading that had no damage failed");
    }
    printf("%zu sites: %" PRIu64 " taken, %" PRIu64 " refused, %" PRIu64 " crashed\n", sites, notes->endings[TAKEN],
           notes->endings[REFUSED], notes->endings[CRASHED]);
    return notes->endings[CRASHED] > 0;
}
