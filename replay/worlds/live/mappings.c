/* The host's side of mapped files and of native code's memory. The machine sees only copies of pieces.
 *
 * Each is a real mapping, not a duplicated descriptor: closing a duplicate would drop the program's locks on the file.
 */
#include "replay/worlds/live/parts.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <ucontext.h>

enum { HOST_PAGE_BYTES = 4096 };

struct host_mapping {
    char *start; /* NULL while the number is free */
    size_t length;
};

struct live_mappings {
    size_t capacity;
    struct host_mapping *items;
};

static struct host_mapping *free_number(struct live_world *world)
{
    if (!world->mappings)
        world->mappings = live_grow(NULL, 0, 1, sizeof *world->mappings);
    struct live_mappings *all = world->mappings;
    for (size_t number = 0; number < all->capacity; number++)
        if (!all->items[number].start)
            return &all->items[number];
    size_t old = all->capacity;
    all->capacity = old ? old * 2 : 16;
    all->items = live_grow(all->items, old, all->capacity, sizeof *all->items);
    return &all->items[old];
}

/* The mapping that a call names, if it has `length` bytes at the call's offset; otherwise NULL. */
static struct host_mapping *mapping_of(const struct live_world *world, const struct world_call *call, uint64_t length)
{
    uint64_t number = (uint64_t)call->arguments[0], offset = (uint64_t)call->arguments[1];
    if (!world->mappings || number >= world->mappings->capacity)
        return NULL;
    struct host_mapping *mapping = &world->mappings->items[number];
    return mapping->start && offset <= mapping->length && length <= mapping->length - offset ? mapping : NULL;
}

void live_mappings_destroy(struct live_world *world)
{
    if (!world->mappings)
        return;
    for (size_t number = 0; number < world->mappings->capacity; number++)
        if (world->mappings->items[number].start)
            munmap(world->mappings->items[number].start, world->mappings->items[number].length);
    free(world->mappings->items);
    free(world->mappings);
}

/* Touching a page that lies past the file's end, or for which the disk has no room, raises SIGBUS. A wrong
 * address in native code's memory raises SIGSEGV. */

static _Thread_local sigjmp_buf *volatile fault_exit;
static struct sigaction earlier_actions[NSIG];

/* Whether the 8 bytes at an address are `word`. It runs for every read of a mapped file, which cannot afford a
 * sigsetjmp: a fault in its first instruction resumes at word_is_missing. */
bool word_is_there(const char *address, uint64_t word) __attribute__((visibility("hidden")));
bool word_is_missing(void) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".globl word_is_there, word_is_missing\n"
        "word_is_there:\n"
        "    cmp %rsi, (%rdi)\n"
        "    sete %al\n"
        "    ret\n"
        "word_is_missing:\n"
        "    xor %eax, %eax\n"
        "    ret\n"
        ".popsection");

static void on_fault(int signal, siginfo_t *details, void *context)
{
    (void)details;
    greg_t *place = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (*place == (greg_t)word_is_there) {
        *place = (greg_t)word_is_missing;
    } else if (fault_exit) {
        siglongjmp(*fault_exit, 1);
    } else {
        sigaction(signal, &earlier_actions[signal], NULL);
        (void)raise(signal);
    }
}

static void catch_faults(int signal)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK}, previous;
    if (sigaction(signal, &action, &previous) == 0 && previous.sa_sigaction != on_fault)
        earlier_actions[signal] = previous;
}

static char *native_memory_at(int64_t address)
{
    static bool catches_faults;
    if (!catches_faults) {
        catch_faults(SIGBUS);
        catch_faults(SIGSEGV);
        catches_faults = true;
    }
    return (char *)address;
}

typedef int64_t mapped_access(struct live_world *world, struct world_call *call, char *place);

/* The result of an access to the `length` bytes that a call names, or -EFAULT. */
static int64_t guard(mapped_access *access, struct live_world *world, struct world_call *call, uint64_t length)
{
    const struct host_mapping *mapping = mapping_of(world, call, length);
    if (!mapping && call->arguments[0] != WORLD_NATIVE_MEMORY)
        return -EINVAL;
    char *volatile place = mapping ? mapping->start + call->arguments[1] : native_memory_at(call->arguments[1]);
    sigjmp_buf landing;
    if (sigsetjmp(landing, false)) {
        fault_exit = NULL;
        if (call->operation != WORLD_map_read)
            call->output.length = 0;
        return -EFAULT;
    }
    fault_exit = &landing;
    int64_t result = access(world, call, place);
    fault_exit = NULL;
    return result;
}

bool live_mapping_holds(struct world *world, int64_t number, int64_t offset, uint64_t word)
{
    if (number == WORLD_NATIVE_MEMORY)
        return word_is_there(native_memory_at(offset), word);
    const struct host_mapping *mapping = &((struct live_world *)world)->mappings->items[number];
    return (size_t)offset + sizeof word <= mapping->length && word_is_there(mapping->start + offset, word);
}

LIVE(map)
{
    int host = live_host_descriptor(world, call->arguments[0]);
    size_t length = (size_t)call->arguments[3];
    struct stat status;
    if (fstat(host, &status) < 0)
        return -errno;
    int protection = call->arguments[1] ? PROT_READ | PROT_WRITE : PROT_READ;
    char *start = mmap(NULL, length, protection, MAP_SHARED, host, call->arguments[2]);
    if (start == MAP_FAILED)
        return -errno;
    catch_faults(SIGBUS);
    struct host_mapping *mapping = free_number(world);
    *mapping = (struct host_mapping){start, length};
    live_output_identity(world, call, &status);
    return mapping - world->mappings->items;
}

LIVE(unmap)
{
    struct host_mapping *mapping = mapping_of(world, call, 0);
    if (!mapping)
        return -EINVAL;
    int64_t result = live_result(munmap(mapping->start, mapping->length));
    mapping->start = NULL;
    return result;
}

LIVE(map_show)
{
    struct host_mapping *mapping = mapping_of(world, &(struct world_call){.arguments = {call->arguments[0]}}, 0);
    char *place = (char *)call->arguments[1];
    if (!mapping)
        return -EINVAL;
    /* mremap would replace whatever is there. */
    if (mmap(place, mapping->length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != place ||
        mremap(mapping->start, mapping->length, mapping->length, MREMAP_MAYMOVE | MREMAP_FIXED, place) != place)
        return -ENOMEM;
    mapping->start = place;
    return 0;
}

/* Page by page, so that the output has all that came before a fault. */
static int64_t read_pages(struct live_world *world, struct world_call *call, char *place)
{
    size_t length = (size_t)call->arguments[2];
    char *bytes = live_output(world, call, length);
    volatile size_t *copied = &call->output.length;
    for (*copied = 0; *copied < length;) {
        size_t size = MIN(length - *copied, (size_t)HOST_PAGE_BYTES);
        memcpy(bytes + *copied, place + *copied, size);
        atomic_signal_fence(memory_order_seq_cst);
        *copied += size;
    }
    return 0;
}

LIVE(map_read)
{
    return guard(read_pages, world, call, (uint64_t)call->arguments[2]) == -EINVAL ? -EINVAL
                                                                                   : (int64_t)call->output.length;
}

/* Word by word, so that no value that another process is storing is torn. The words may reach past what
 * native code has from malloc. */
__attribute__((no_sanitize("address"))) static int64_t read_news(struct live_world *world, struct world_call *call,
                                                                 char *place)
{
    size_t length = call->inputs[0].length, at = 0;
    if (call->arguments[0] != WORLD_NATIVE_MEMORY && memcmp(place, call->inputs[0].data, length) == 0)
        return 0;
    char *bytes = live_output(world, call, length);
    for (uint64_t word; at < length; at += sizeof word) {
        word = *(volatile uint64_t *)(place + at);
        memcpy(bytes + at, &word, MIN(sizeof word, length - at));
    }
    if (memcmp(bytes, call->inputs[0].data, length) == 0)
        call->output.length = 0;
    return (int64_t)call->output.length;
}

LIVE(map_refresh)
{
    return guard(read_news, world, call, call->inputs[0].length);
}

/* memcpy may store a short value in two strokes, or twice. The fence keeps a later read from passing a word's store. */
static int64_t store(struct live_world *world, struct world_call *call, char *place)
{
    (void)world;
    struct world_bytes bytes = call->inputs[0];
    uint64_t value = 0;
    memcpy(&value, bytes.data, MIN(bytes.length, sizeof value));
    if (bytes.length == sizeof(uint16_t))
        __asm__ volatile("movw %w1, (%0)" : : "r"(place), "r"(value) : "memory");
    else if (bytes.length == sizeof(uint32_t))
        __asm__ volatile("movl %k1, (%0)" : : "r"(place), "r"(value) : "memory");
    else if (bytes.length == sizeof(uint64_t))
        __asm__ volatile("movq %1, (%0)" : : "r"(place), "r"(value) : "memory");
    else
        memcpy(place, bytes.data, bytes.length);
    if (bytes.length <= sizeof value)
        atomic_thread_fence(memory_order_seq_cst);
    return 0;
}

LIVE(map_store)
{
    return guard(store, world, call, call->inputs[0].length);
}

LIVE(map_write)
{
    int64_t failure = live_map_store(world, call);
    return failure == -EFAULT ? 0 : failure ? failure : (int64_t)call->inputs[0].length;
}

static int64_t exchange(struct live_world *world, struct world_call *call, char *place)
{
    size_t length = call->inputs[0].length;
    uint64_t expected = 0, value = 0;
    memcpy(&expected, call->inputs[0].data, length);
    memcpy(&value, call->inputs[1].data, length);
    uint64_t found = length == sizeof(uint64_t)
                         ? __sync_val_compare_and_swap((uint64_t *)place, expected, value)
                         : __sync_val_compare_and_swap((uint32_t *)place, (uint32_t)expected, (uint32_t)value);
    if (found != expected)
        live_output_append(world, call, &found, length);
    return (int64_t)call->output.length;
}

LIVE(map_exchange)
{
    return guard(exchange, world, call, call->inputs[0].length);
}

LIVE(map_sync)
{
    struct host_mapping *mapping = mapping_of(world, call, (uint64_t)call->arguments[2]);
    if (!mapping)
        return -EINVAL;
    return live_result(msync(mapping->start + call->arguments[1], (size_t)call->arguments[2], MS_SYNC));
}
