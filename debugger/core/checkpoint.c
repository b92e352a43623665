/* A checkpoint is the machine's variables, and a list by address of its pages that are neither zero nor free heap.
 *
 * Changed pages are found by comparing, which costs the running replay nothing. */
#include "debugger/core/checkpoint.h"

#include "base/buffer_items.h"
#include "vm/arena/arena.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

#include <string.h>

struct page {
    size_t users;
    char bytes[PAGE_BYTES];
};

struct entry {
    uintptr_t address;
    struct page *page;
};

struct checkpoint {
    size_t users;
    struct replay_progress progress;
    uintptr_t variables_address;
    struct buffer variables, entries;
    struct heap_gaps gaps;
};

/* Goes through a checkpoint's entries in step with the machine's pages. */
struct merge {
    const struct entry *next, *end;
    struct checkpoint *checkpoint;
    struct buffer stale;  /* addresses; one may be of the ledger, so none is cleared before all have been visited */
    struct buffer spared; /* addresses of stale pages that lie in the free heap, and are left as they are */
};

/* The last that was saved or restored, and so the most like the machine. It counts among its users. */
static struct checkpoint *kindred;
static uint64_t total_bytes;

static struct merge merge_with(const struct checkpoint *other, struct checkpoint *checkpoint)
{
    const struct entry *first = other ? BUFFER_ITEMS(&other->entries, struct entry) : NULL;
    return (struct merge){first, other ? first + BUFFER_COUNT(&other->entries, struct entry) : NULL,
                          .checkpoint = checkpoint};
}

static void make_kindred(struct checkpoint *checkpoint)
{
    checkpoint->users++;
    checkpoint_free(kindred);
    kindred = checkpoint;
}

static bool is_in_gap(const struct heap_gaps *gaps, uintptr_t page)
{
    for (size_t i = 0; i < HEAP_GAP_COUNT; i++)
        if (page >= gaps->starts[i] && page + PAGE_BYTES <= gaps->ends[i])
            return true;
    return false;
}

static struct page *share_or_copy(struct merge *merge, uintptr_t address)
{
    while (merge->next != merge->end && merge->next->address < address)
        merge->next++;
    if (merge->next != merge->end && merge->next->address == address &&
        memcmp(merge->next->page->bytes, (void *)address, PAGE_BYTES) == 0) {
        merge->next->page->users++;
        return merge->next->page;
    }
    struct page *page = problem_require_memory(malloc(sizeof *page));
    page->users = 1;
    memcpy(page->bytes, (void *)address, PAGE_BYTES);
    total_bytes += sizeof *page;
    return page;
}

static void save_piece(uintptr_t start, const void *bytes, size_t length, void *context)
{
    struct merge *merge = context;
    struct checkpoint *checkpoint = merge->checkpoint;
    if (!arena_contains(start, 1)) {
        checkpoint->variables_address = start;
        buffer_append(&checkpoint->variables, bytes, length);
        return;
    }
    for (uintptr_t address = start; address < start + length; address += PAGE_BYTES)
        if (!is_in_gap(&checkpoint->gaps, address))
            BUFFER_PUSH(&checkpoint->entries, struct entry, {address, share_or_copy(merge, address)});
}

struct checkpoint *checkpoint_save(const struct replayer *replayer)
{
    struct checkpoint *checkpoint = problem_require_memory(malloc(sizeof *checkpoint));
    *checkpoint = (struct checkpoint){.users = 1, .progress = replayer_progress(replayer), .gaps = heap_gaps()};
    struct merge merge = merge_with(kindred, checkpoint);
    machine_save(save_piece, &merge);
    total_bytes += checkpoint->entries.capacity + checkpoint->variables.capacity;
    make_kindred(checkpoint);
    return checkpoint;
}

static void list_stale_pages(uintptr_t start, const void *bytes, size_t length, void *context)
{
    (void)bytes;
    struct merge *merge = context;
    if (!arena_contains(start, 1))
        return;
    for (uintptr_t address = start; address < start + length; address += PAGE_BYTES) {
        while (merge->next != merge->end && merge->next->address < address)
            merge->next++;
        bool is_kept = merge->next != merge->end && merge->next->address == address;
        if (!is_kept)
            BUFFER_PUSH(is_in_gap(&merge->checkpoint->gaps, address) ? &merge->spared : &merge->stale, uintptr_t,
                        address);
    }
}

bool checkpoint_restore(struct checkpoint *checkpoint, struct replayer *replayer, struct problem *problem)
{
    struct merge merge = merge_with(checkpoint, checkpoint);
    machine_save(list_stale_pages, &merge);
    BUFFER_EACH (uintptr_t, address, &merge.stale)
        memset((void *)*address, 0, PAGE_BYTES);
    buffer_free(&merge.stale);
    BUFFER_EACH (struct entry, entry, &checkpoint->entries)
        if (memcmp((void *)entry->address, entry->page->bytes, PAGE_BYTES) != 0)
            memcpy((void *)entry->address, entry->page->bytes, PAGE_BYTES);
    machine_restore_piece(checkpoint->variables_address, checkpoint->variables.data, checkpoint->variables.length);
    /* An early ledger may not have them, and what it lacks a later restore would take for zero. */
    BUFFER_EACH (uintptr_t, address, &merge.spared)
        arena_use((void *)*address, PAGE_BYTES);
    buffer_free(&merge.spared);
    make_kindred(checkpoint);
    return replayer_resume(replayer, &checkpoint->progress, problem);
}

void checkpoint_free(struct checkpoint *checkpoint)
{
    if (!checkpoint || --checkpoint->users)
        return;
    BUFFER_EACH (struct entry, entry, &checkpoint->entries)
        if (--entry->page->users == 0) {
            total_bytes -= sizeof *entry->page;
            free(entry->page);
        }
    total_bytes -= checkpoint->entries.capacity + checkpoint->variables.capacity;
    buffer_free(&checkpoint->entries);
    buffer_free(&checkpoint->variables);
    free(checkpoint);
}

uint64_t checkpoint_bytes(void)
{
    return total_bytes;
}
