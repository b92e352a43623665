/* The one way to save and restore a machine.
 *
 * WHAT IS SAVED
 *
 * A machine is its variables (MACHINE_STATE) and the arenas, which hold even its threads' C stacks and its compiled
 * code. Both lie at the same addresses in every process of one build. So a snapshot is a copy of memory, and nothing in
 * it is parsed or relocated. It has the variables, and each page of the arenas that
 *
 *   - the ledger lists as used (vm/arena/arena.h),
 *   - is not all zero, and
 *   - does not lie in the free part of the young generation, which is large and full of garbage.
 *
 * IN MEMORY
 *
 * A snapshot is a list of pages by address. Taking one compares each page with that of the "kindred" snapshot, the last
 * that was taken or restored, and shares it if they are equal. Restoring one zeroes the pages that it lacks and copies
 * those that differ. Changes are thus found by comparing, which costs the running machine nothing. Pages are counted
 * references, and no snapshot depends on another: they may form a chain or a tree, and be freed in any order.
 *
 * IN A STREAM
 *
 * A stream is a series of extents, each an address and a length and then the bytes, ended by an empty one. The
 * variables come first. Whoever owns the stream adds the header, the checksum and any compression.
 *
 * WHO DECIDES WHEN
 *
 *   checkpoint.h   adds a replayer's place in its recording, for seeking.h and the debugger
 *   boot_cache.h   keeps a booted machine on disk with the answers that its boot was given
 *   rewind.h       a hunt's trials, which cannot afford to compare every page, learn of changes from write faults
 *   gc_survey.h    goes back to having no machine, so that one process can replay twice
 *
 * INVARIANTS
 *
 *   1. The machine has no state elsewhere, and holds no address of the host's heap or libraries. What binds it to a
 *      process (machine_attach) is left alone by a restore. e2e/test_structure checks the variables.
 *   2. A page that the ledger does not list is zero. The ledger is itself in an arena, and is restored with the rest.
 *   3. Nothing reads the free part of the young generation before writing it.
 *   4. A saved page never changes.
 *   5. A snapshot has addresses of code to run. It is a cache for one build, trusted as a program would be; a form that
 *      outlives the build must describe the machine in Java's terms instead. */
#include "replay/snapshots/snapshot.h"

#include "base/buffer_items.h"
#include "base/problem.h"
#include "replay/snapshots/machine_memory.h"
#include "vm/gc/statistics.h"

#include <link.h>
#include <xxhash.h>

struct memory_range {
    char *start;
    size_t length;
};

struct saved_page {
    size_t users;
    char bytes[PAGE_BYTES];
};

struct page_entry {
    char *address;
    struct saved_page *page;
};

struct snapshot {
    size_t users;
    struct buffer variables, entries;
    struct heap_gaps gaps;
};

/* It counts among its users. */
static struct snapshot *kindred;
static uint64_t total_bytes;

static bool is_in_gap(const struct heap_gaps *gaps, const char *page)
{
    for (size_t i = 0; i < HEAP_GAP_COUNT; i++)
        if ((uintptr_t)page >= gaps->starts[i] && (uintptr_t)page + PAGE_BYTES <= gaps->ends[i])
            return true;
    return false;
}

struct page_search {
    struct heap_gaps left_out;
    struct buffer *extents;
};

static void search_range(void *start, size_t size, void *context)
{
    struct page_search *search = context;
    UNPOISON(start, size);
    for (char *page = start, *end = page + size; page < end; page += PAGE_BYTES) {
        char *first = page;
        while (page < end && !is_in_gap(&search->left_out, page) && !page_is_zero(page))
            page += PAGE_BYTES;
        if (page > first)
            BUFFER_PUSH(search->extents, struct memory_range, {first, (size_t)(page - first)});
    }
}

/* Lists the runs of pages that are not zero, in address order. */
static void find_extents(struct heap_gaps left_out, struct buffer *extents)
{
    arena_visit_used(search_range, &(struct page_search){left_out, extents});
}

/* The snapshot's copy of a page, or NULL. `cursor` starts at 0, and addresses must rise from call to call. */
static struct saved_page *find_page(const struct snapshot *snapshot, size_t *cursor, const char *address)
{
    const struct page_entry *entries = BUFFER_ITEMS(&snapshot->entries, struct page_entry);
    size_t count = BUFFER_COUNT(&snapshot->entries, struct page_entry);
    while (*cursor < count && entries[*cursor].address < address)
        ++*cursor;
    return *cursor < count && entries[*cursor].address == address ? entries[*cursor].page : NULL;
}

static struct saved_page *share_or_copy(size_t *cursor, const char *address)
{
    struct saved_page *page = kindred ? find_page(kindred, cursor, address) : NULL;
    if (!page || memcmp(page->bytes, address, PAGE_BYTES) != 0) {
        page = problem_require_memory(malloc(sizeof *page));
        page->users = 0;
        memcpy(page->bytes, address, PAGE_BYTES);
        total_bytes += sizeof *page;
    }
    page->users++;
    return page;
}

static void make_kindred(struct snapshot *snapshot)
{
    snapshot->users++;
    snapshot_free(kindred);
    kindred = snapshot;
}

struct snapshot *snapshot_take(void)
{
    struct snapshot *snapshot = problem_require_memory(malloc(sizeof *snapshot));
    *snapshot = (struct snapshot){.users = 1, .gaps = heap_gaps()};
    buffer_append(&snapshot->variables, machine_variables, MACHINE_VARIABLES_BYTES);
    LOCAL_BUFFER(extents);
    find_extents(snapshot->gaps, &extents);
    size_t cursor = 0;
    BUFFER_EACH (struct memory_range, extent, &extents)
        for (char *page = extent->start; page < extent->start + extent->length; page += PAGE_BYTES)
            BUFFER_PUSH(&snapshot->entries, struct page_entry, {page, share_or_copy(&cursor, page)});
    total_bytes += snapshot->entries.capacity + snapshot->variables.capacity;
    make_kindred(snapshot);
    return snapshot;
}

void snapshot_restore(struct snapshot *snapshot)
{
    LOCAL_BUFFER(extents);
    LOCAL_BUFFER(spared); /* pages that will be free heap, and are left as they are */
    find_extents((struct heap_gaps){0}, &extents);
    size_t cursor = 0;
    BUFFER_EACH (struct memory_range, extent, &extents)
        for (char *page = extent->start; page < extent->start + extent->length; page += PAGE_BYTES) {
            if (is_in_gap(&snapshot->gaps, page))
                BUFFER_PUSH(&spared, char *, page);
            else if (!find_page(snapshot, &cursor, page))
                memset(page, 0, PAGE_BYTES);
        }
    BUFFER_EACH (struct page_entry, entry, &snapshot->entries)
        if (memcmp(entry->address, entry->page->bytes, PAGE_BYTES) != 0)
            memcpy(entry->address, entry->page->bytes, PAGE_BYTES);
    memcpy(machine_variables, snapshot->variables.data, snapshot->variables.length);
    /* An early ledger may not list them: invariant 2. */
    BUFFER_EACH (char *, page, &spared)
        arena_use(*page, PAGE_BYTES);
    make_kindred(snapshot);
}

void snapshot_free(struct snapshot *snapshot)
{
    if (!snapshot || --snapshot->users)
        return;
    BUFFER_EACH (struct page_entry, entry, &snapshot->entries)
        if (--entry->page->users == 0) {
            total_bytes -= sizeof *entry->page;
            free(entry->page);
        }
    total_bytes -= snapshot->entries.capacity + snapshot->variables.capacity;
    buffer_free(&snapshot->entries);
    buffer_free(&snapshot->variables);
    free(snapshot);
}

uint64_t snapshot_total_bytes(void)
{
    return total_bytes;
}

static void unpoison_range(void *start, size_t size, void *context)
{
    (void)context;
    UNPOISON(start, size);
}

void snapshot_discard_machine(void)
{
    arena_visit_used(unpoison_range, NULL);
    arena_discard_all();
}

/* The program comes first, and the libraries do not matter: the machine holds none of their addresses. */
static int hash_program_notes(struct dl_phdr_info *program, size_t size, void *hash)
{
    (void)size;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            *(uint64_t *)hash = XXH3_64bits_withSeed((const void *)(program->dlpi_addr + segment->p_vaddr),
                                                     segment->p_memsz, *(uint64_t *)hash);
    return 1;
}

/* The notes include the linker's build id, a hash of the whole program. */
uint64_t snapshot_build(void)
{
    uint64_t hash = 0;
    dl_iterate_phdr(hash_program_notes, &hash);
    return hash;
}

void snapshot_write(void (*put)(void *stream, const void *bytes, size_t length), void *stream)
{
    LOCAL_BUFFER(extents);
    BUFFER_PUSH(&extents, struct memory_range, {machine_variables, MACHINE_VARIABLES_BYTES});
    find_extents(heap_gaps(), &extents);
    BUFFER_EACH (struct memory_range, extent, &extents) {
        put(stream, extent, sizeof *extent);
        put(stream, extent->start, extent->length);
    }
    put(stream, &(struct memory_range){0}, sizeof(struct memory_range));
}

static bool is_the_machines(struct memory_range extent)
{
    return (extent.start == machine_variables && extent.length == MACHINE_VARIABLES_BYTES) ||
           arena_contains((uintptr_t)extent.start, extent.length);
}

bool snapshot_read(bool (*get)(void *stream, void *bytes, size_t length), void *stream)
{
    snapshot_discard_machine();
    for (struct memory_range extent; get(stream, &extent, sizeof extent);) {
        if (!extent.length)
            return true;
        if (!is_the_machines(extent) || !get(stream, extent.start, extent.length))
            break;
    }
    /* The ledger may not have been read: invariant 2. */
    arena_discard_all();
    return false;
}
