/* LMDB deletes a row by unlinking it. Its bytes stay in free pages and, since LMDB uses its page buffers again without
 * clearing them, turn up in the unfilled middle of other pages. No call finds either, so this file reads the trees
 * itself, as version 1 of LMDB's file lays them out. It writes only once they have added up to LMDB's own counts. */
#include "store/wiping.h"

#include "base/buffer_items.h"
#include "store/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <unistd.h>

enum { FILE_VERSION = 1, META_PAGES = 2, DEPTH_LIMIT = 64 };
enum { PAGE_IS_BRANCH = 1, PAGE_IS_LEAF = 2 };
enum { NODE_OVERFLOWS = 1, NODE_IS_TABLE = 2 };

/* The offsets of its nodes follow, up to `gap_start`. The nodes lie from `gap_end` on. */
struct page_header {
    uint64_t number;
    uint16_t padding, flags, gap_start, gap_end;
};

/* The key follows, and in a leaf the value or the number of its first page. */
struct lmdb_node {
    uint32_t value_bytes; /* in a branch, this and `flags` are the number of a child */
    uint16_t flags, key_bytes;
};

struct tree {
    uint32_t padding;
    uint16_t flags, depth;
    uint64_t branch_pages, leaf_pages, overflow_pages, rows, root;
};

struct meta_page {
    struct page_header header;
    uint32_t magic, version;
    uint64_t address, map_bytes;
    struct tree free_list, tables;
    uint64_t last_page, commit;
};

struct range {
    uint64_t start, length;
};

struct survey {
    int file;
    uint64_t page_count, used_count;
    uint8_t *used;       /* a bit for each page */
    struct buffer stale; /* a struct range for each part of a used page that should be zero and is not */
};

static const uint8_t zeros[16 * PAGE_SIZE];

static bool mark_used(struct survey *survey, uint64_t first, uint64_t count)
{
    if (first >= survey->page_count || count > survey->page_count - first)
        return false;
    for (uint64_t number = first; number < first + count; number++) {
        if (isset(survey->used, number))
            return false;
        setbit(survey->used, number);
    }
    survey->used_count += count;
    return true;
}

static bool read_page(const struct survey *survey, uint64_t number, uint8_t *page, struct page_header *header)
{
    if (pread(survey->file, page, PAGE_SIZE, (off_t)(number * PAGE_SIZE)) != PAGE_SIZE)
        return false;
    memcpy(header, page, sizeof *header);
    return header->number == number;
}

static void note_gap(struct survey *survey, uint64_t number, const uint8_t *page, size_t start, size_t end)
{
    if (memcmp(page + start, zeros, end - start) != 0)
        BUFFER_PUSH(&survey->stale, struct range, {number * PAGE_SIZE + start, end - start});
}

/* A value of several pages was written from a new buffer, whose end LMDB does clear. */
static bool survey_overflow(struct survey *survey, uint64_t first, uint64_t value_bytes)
{
    uint8_t page[PAGE_SIZE];
    struct page_header header;
    uint64_t end = sizeof header + value_bytes;
    if (!mark_used(survey, first, howmany(end, PAGE_SIZE)))
        return false;
    if (end < PAGE_SIZE && read_page(survey, first, page, &header))
        note_gap(survey, first, page, end, PAGE_SIZE);
    return true;
}

static bool survey_tree(struct survey *survey, const struct tree *tree, unsigned depth);

static bool survey_value(struct survey *survey, const struct lmdb_node *node, struct span rest, unsigned depth)
{
    uint64_t first;
    struct tree table;
    if (node->flags == NODE_OVERFLOWS && rest.length >= sizeof first) {
        memcpy(&first, rest.data, sizeof first);
        return survey_overflow(survey, first, node->value_bytes);
    }
    if (node->flags == NODE_IS_TABLE && rest.length >= sizeof table) {
        memcpy(&table, rest.data, sizeof table);
        return survey_tree(survey, &table, depth);
    }
    return !node->flags && node->value_bytes <= rest.length;
}

/* Counts this page and those below it in `tree_pages`. */
static bool survey_page(struct survey *survey, uint64_t number, unsigned depth, uint64_t *tree_pages)
{
    uint8_t page[PAGE_SIZE];
    struct page_header header;
    if (depth > DEPTH_LIMIT || !mark_used(survey, number, 1) || !read_page(survey, number, page, &header) ||
        !(header.flags & (PAGE_IS_BRANCH | PAGE_IS_LEAF)) || header.gap_start < sizeof header ||
        header.gap_start > header.gap_end || header.gap_end > PAGE_SIZE)
        return false;
    ++*tree_pages;
    note_gap(survey, number, page, header.gap_start, header.gap_end);
    for (size_t at = sizeof header; at + sizeof(uint16_t) <= header.gap_start; at += sizeof(uint16_t)) {
        uint16_t offset;
        struct lmdb_node node;
        memcpy(&offset, page + at, sizeof offset);
        if (offset < header.gap_end || offset + sizeof node > PAGE_SIZE)
            return false;
        memcpy(&node, page + offset, sizeof node);
        size_t value = offset + sizeof node + node.key_bytes;
        if (value > PAGE_SIZE)
            return false;
        if (header.flags & PAGE_IS_BRANCH
                ? !survey_page(survey, (uint64_t)node.flags << 32 | node.value_bytes, depth + 1, tree_pages)
                : !survey_value(survey, &node, (struct span){page + value, PAGE_SIZE - value}, depth + 1))
            return false;
    }
    return true;
}

static bool survey_tree(struct survey *survey, const struct tree *tree, unsigned depth)
{
    uint64_t pages = 0;
    return (tree->root == UINT64_MAX || survey_page(survey, tree->root, depth, &pages)) &&
           pages == tree->branch_pages + tree->leaf_pages;
}

static bool survey_file(struct survey *survey)
{
    struct meta_page metas[META_PAGES];
    for (off_t i = 0; i < META_PAGES; i++)
        if (pread(survey->file, &metas[i], sizeof *metas, i * (off_t)PAGE_SIZE) != sizeof *metas ||
            metas[i].version != FILE_VERSION)
            return false;
    const struct meta_page *latest = &metas[metas[1].commit > metas[0].commit];
    return mark_used(survey, 0, META_PAGES) && survey_tree(survey, &latest->free_list, 0) &&
           survey_tree(survey, &latest->tables, 0);
}

static bool write_zeros(int file, struct range range)
{
    for (uint64_t done = 0; done < range.length;) {
        ssize_t count = pwrite(file, zeros, MIN(sizeof zeros, range.length - done), (off_t)(range.start + done));
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

static bool wipe_pages(int file, struct range range, struct wiped *wiped)
{
    if (fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)range.start, (off_t)range.length) == 0)
        return true;
    wiped->has_holes = false;
    return write_zeros(file, range);
}

/* False with errno set. Until the last commit is on the disk, a power cut would bring back the pages that it freed. */
static bool wipe_surveyed(const struct survey *survey, struct wiped *wiped)
{
    *wiped = (struct wiped){.used_bytes = survey->used_count * PAGE_SIZE, .has_holes = true};
    if (fdatasync(survey->file) < 0)
        return false;
    for (uint64_t first = 0, end; first < survey->page_count; first = end + 1) {
        for (end = first; end < survey->page_count && isclr(survey->used, end);)
            end++;
        if (end > first &&
            !wipe_pages(survey->file, (struct range){first * PAGE_SIZE, (end - first) * PAGE_SIZE}, wiped))
            return false;
    }
    BUFFER_EACH (struct range, range, &survey->stale)
        if (!write_zeros(survey->file, *range))
            return false;
    return fdatasync(survey->file) == 0;
}

static void wipe_file(struct transaction *transaction, struct wiped *wiped)
{
    const char *path = transaction->store->path;
    struct survey survey = {0};
    struct stat status;
    if (mdb_env_get_fd(transaction->store->environment, &survey.file) != 0 || fstat(survey.file, &status) < 0) {
        transaction_fail(transaction, "cannot examine the file of the store %s", path);
        return;
    }
    survey.page_count = howmany(status.st_size, PAGE_SIZE);
    survey.used = problem_require_memory(calloc(survey.page_count / NBBY + 1, 1));
    if (!survey_file(&survey))
        transaction_fail(transaction, "the store %s is damaged: its unused pages cannot be told from the rest", path);
    else if (!wipe_surveyed(&survey, wiped))
        transaction_fail(transaction, "cannot wipe the unused pages of the store %s: %s", path, strerror(errno));
    free(survey.used);
    buffer_free(&survey.stale);
}

bool wipe_unused(struct store *store, struct wiped *wiped, struct problem *problem)
{
    /* It changes no row, but keeps other writers out. */
    struct transaction transaction = transaction_write(store, problem);
    if (!transaction.failed && !locks_await_earlier_readers(store))
        transaction_fail(&transaction,
                         "a process that seems to be stopped is reading the store %s; `reprise compact` "
                         "wipes it when that has ended",
                         store->path);
    if (!transaction.failed)
        wipe_file(&transaction, wiped);
    return transaction_end(&transaction);
}
