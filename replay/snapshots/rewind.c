/* An undo log of pages, kept by a handler of write faults. It restores the same memory as snapshot.c, in a time that
 * depends on what a run has written and not on the machine's size.
 *
 * Each mark owns the stretch of the log up to the next: the pages first written in between, as they were at the mark.
 * So marks nest, and going back to an older one applies the stretches from the newest down.
 *
 * A fault costs as much as copying some thirty pages, and runs from one mark write much the same pages. So a page stays
 * writable and is copied back each time, until it has been found unchanged for a while.
 *
 * The invariant: a page is writable only if the newest mark's log has its content. */
#include "replay/snapshots/rewind.h"

#include "base/buffer_items.h"
#include "base/problem.h"
#include "replay/snapshots/machine_memory.h"
#include "replay/snapshots/snapshot.h"
#include "vm/arena/failure.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MARK_LIMIT = 6,
    LOG_PAGES = 1 << 24,
    /* The more pages there are, the more of its neighbours a fault takes in. That bounds the faults, and the kernel's
     * mappings. */
    PAGES_PER_NEIGHBOUR = 32,
    MOST_NEIGHBOURS = 64,
    REWINDS_PER_REVIEW = 8,
    IDLE_REVIEWS_ALLOWED = 8,
    /* So few pages stay in the processor's cache, where copying them is quicker still. */
    FEW_PAGES = 256,
    PATIENCE_WITH_FEW = 16,
};

struct logged_page {
    char *address;
    uint32_t idle_reviews;
    bool is_zero; /* then it has no copy */
};

struct mark {
    size_t first_page; /* in the log */
    struct buffer variables;
};

struct rewind_stretch {
    struct buffer addresses; /* of pages, in order */
    char *contents;          /* of those, and then the variables */
};

static struct {
    struct snapshot *no_machine;
    struct mark marks[MARK_LIMIT];
    size_t mark_count, page_count, rewinds;
    struct logged_page *pages;
    char (*copies)[PAGE_BYTES];
    uint64_t *writable; /* a bit for each page of the address space */
    struct sigaction next_handler;
} undo;

static _Noreturn void give_up(void)
{
    static const char message[] = "reprise: the host has no room for the pages that a trial changed\n";
    descriptor_write_all(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_REPRISE_FAILED);
}

static void protect(void *start, size_t size, int access)
{
    if (size && mprotect(start, size, access | (arena_is_executable((uintptr_t)start) ? PROT_EXEC : 0)) != 0)
        give_up();
}

static bool have_same_access(const char *page, const char *other)
{
    return arena_is_executable((uintptr_t)page) == arena_is_executable((uintptr_t)other);
}

static void protect_arenas(int access)
{
#define PROTECT_ARENA(name, start, size) protect((void *)(start), size, access);
    ARENAS(PROTECT_ARENA)
#undef PROTECT_ARENA
}

static bool is_writable(const char *page)
{
    uintptr_t number = (uintptr_t)page / PAGE_BYTES;
    return undo.writable[number / 64] >> number % 64 & 1;
}

static void note_writable(const char *page, bool writable)
{
    uintptr_t number = (uintptr_t)page / PAGE_BYTES;
    uint64_t *word = &undo.writable[number / 64], bit = 1UL << number % 64;
    *word = writable ? *word | bit : *word & ~bit;
}

static void log_page(char *page)
{
    if (undo.page_count == LOG_PAGES)
        give_up();
    UNPOISON(page, PAGE_BYTES);
    struct logged_page entry = {page, .is_zero = page_is_zero(page)};
    if (!entry.is_zero)
        memcpy(undo.copies[undo.page_count], page, PAGE_BYTES);
    undo.pages[undo.page_count++] = entry;
    note_writable(page, true);
}

static void handle_fault(int signal, siginfo_t *fault, void *context)
{
    (void)context;
    uintptr_t address = (uintptr_t)fault->si_addr;
    if (!undo.mark_count || !arena_contains(address, 1) || is_writable(fault->si_addr)) {
        /* The fault recurs, and is reported as any other. */
        sigaction(signal, &undo.next_handler, NULL);
        return;
    }
    size_t logged = undo.page_count - undo.marks[undo.mark_count - 1].first_page, size = PAGE_BYTES;
    for (size_t count = 2; count <= MOST_NEIGHBOURS && count * PAGES_PER_NEIGHBOUR * 2 <= logged; count *= 2)
        size *= 2;
    char *start = (char *)(address & ~(size - 1));
    for (char *page = start; page < start + size; page += PAGE_BYTES)
        if (!is_writable(page))
            log_page(page);
    protect(start, size, PROT_READ | PROT_WRITE);
}

static void *reserve(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return problem_require_memory(start == MAP_FAILED ? NULL : start);
}

static void begin_logging(void)
{
    undo.pages = reserve(LOG_PAGES * sizeof *undo.pages);
    undo.copies = reserve(LOG_PAGES * sizeof *undo.copies);
    undo.writable = reserve((ARENA_STACKS_START + ARENA_STACKS_SIZE) / PAGE_BYTES / 8);
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &undo.next_handler);
}

void rewind_prepare(void)
{
    undo.no_machine = snapshot_take();
}

static void forget_writable_pages(void)
{
    for (size_t i = undo.marks[undo.mark_count - 1].first_page; i < undo.page_count; i++)
        note_writable(undo.pages[i].address, false);
}

void rewind_to_snapshot(struct snapshot *snapshot)
{
    if (undo.mark_count) {
        forget_writable_pages();
        protect_arenas(PROT_READ | PROT_WRITE);
    }
    undo.mark_count = undo.page_count = 0;
    snapshot_discard_machine();
    snapshot_restore(snapshot);
}

void rewind_to_nothing(void)
{
    rewind_to_snapshot(undo.no_machine);
}

size_t rewind_mark(void)
{
    INVARIANT(undo.mark_count < MARK_LIMIT);
    if (!undo.pages)
        begin_logging();
    if (undo.mark_count)
        forget_writable_pages();
    arena_keep_pages();
    struct mark *mark = &undo.marks[undo.mark_count];
    mark->first_page = undo.page_count;
    mark->variables.length = 0;
    buffer_append(&mark->variables, machine_variables, MACHINE_VARIABLES_BYTES);
    protect_arenas(PROT_READ);
    return undo.mark_count++;
}

static void restore_page(size_t index)
{
    const struct logged_page *page = &undo.pages[index];
    UNPOISON(page->address, PAGE_BYTES);
    if (page->is_zero)
        memset(page->address, 0, PAGE_BYTES);
    else
        memcpy(page->address, undo.copies[index], PAGE_BYTES);
}

static bool is_as_logged(size_t index)
{
    const struct logged_page *page = &undo.pages[index];
    UNPOISON(page->address, PAGE_BYTES);
    return page->is_zero ? page_is_zero(page->address) : memcmp(page->address, undo.copies[index], PAGE_BYTES) == 0;
}

/* Protects the pages that runs have stopped changing. */
static void review_pages(size_t first)
{
    uint32_t allowed = IDLE_REVIEWS_ALLOWED * (undo.page_count - first < FEW_PAGES ? PATIENCE_WITH_FEW : 1);
    char *start = NULL, *end = NULL; /* of neighbours that are still to be protected */
    for (size_t i = undo.page_count; i-- > first;) {
        struct logged_page *page = &undo.pages[i];
        page->idle_reviews = is_as_logged(i) ? page->idle_reviews + 1 : 0;
        if (page->idle_reviews < allowed)
            continue;
        if (page->address + PAGE_BYTES != start || !have_same_access(page->address, start)) {
            protect(start, (size_t)(end - start), PROT_READ);
            end = page->address + PAGE_BYTES;
        }
        start = page->address;
        note_writable(page->address, false);
        *page = undo.pages[--undo.page_count];
        if (!page->is_zero && i < undo.page_count)
            memcpy(undo.copies[i], undo.copies[undo.page_count], PAGE_BYTES);
    }
    protect(start, (size_t)(end - start), PROT_READ);
}

void rewind_to(size_t mark)
{
    size_t first = undo.marks[mark].first_page;
    bool drops_marks = mark + 1 < undo.mark_count;
    if (drops_marks) {
        forget_writable_pages();
        protect_arenas(PROT_READ | PROT_WRITE);
    } else if (++undo.rewinds % REWINDS_PER_REVIEW == 0) {
        review_pages(first);
    }
    /* Backwards, since a page may be in the logs of several marks. */
    for (size_t i = undo.page_count; i-- > first;)
        restore_page(i);
    memcpy(machine_variables, undo.marks[mark].variables.data, MACHINE_VARIABLES_BYTES);
    if (drops_marks) {
        undo.mark_count = mark + 1;
        undo.page_count = first;
        protect_arenas(PROT_READ);
    }
}

static int compare_addresses(const void *a, const void *b)
{
    return LARGER_FIRST(*(const uintptr_t *)b, *(const uintptr_t *)a);
}

size_t rewind_stretch_bytes(const struct rewind_stretch *stretch)
{
    return BUFFER_COUNT(&stretch->addresses, char *) * PAGE_BYTES + MACHINE_VARIABLES_BYTES;
}

struct rewind_stretch *rewind_copy_stretch(size_t most_bytes)
{
    struct rewind_stretch *stretch = problem_require_memory(calloc(1, sizeof *stretch));
    for (size_t i = undo.marks[undo.mark_count - 2].first_page; i < undo.page_count; i++)
        if (!is_as_logged(i))
            BUFFER_PUSH(&stretch->addresses, char *, undo.pages[i].address);
    if (rewind_stretch_bytes(stretch) > most_bytes) {
        rewind_free_stretch(stretch);
        return NULL;
    }
    BUFFER_SORT(&stretch->addresses, char *, compare_addresses);
    char *to = stretch->contents = problem_require_memory(malloc(rewind_stretch_bytes(stretch)));
    BUFFER_EACH (char *const, page, &stretch->addresses)
        to = mempcpy(to, *page, PAGE_BYTES);
    memcpy(to, machine_variables, MACHINE_VARIABLES_BYTES);
    return stretch;
}

void rewind_follow_stretch(const struct rewind_stretch *stretch)
{
    char *const *pages = BUFFER_ITEMS(&stretch->addresses, char *const);
    size_t count = BUFFER_COUNT(&stretch->addresses, char *);
    for (size_t first = 0, end = 0; first < count; first = end) {
        do {
            if (!is_writable(pages[end]))
                log_page(pages[end]);
        } while (++end < count && pages[end] == pages[end - 1] + PAGE_BYTES &&
                 have_same_access(pages[end], pages[first]));
        size_t bytes = (end - first) * PAGE_BYTES;
        protect(pages[first], bytes, PROT_READ | PROT_WRITE);
        UNPOISON(pages[first], bytes);
        memcpy(pages[first], stretch->contents + first * PAGE_BYTES, bytes);
    }
    memcpy(machine_variables, stretch->contents + count * PAGE_BYTES, MACHINE_VARIABLES_BYTES);
}

void rewind_free_stretch(struct rewind_stretch *stretch)
{
    if (!stretch)
        return;
    buffer_free(&stretch->addresses);
    free(stretch->contents);
    free(stretch);
}
