/* What the program has taken outside the heap and not given back, by the line that took it: blocks of memory, and
 * descriptors. It hears of each one, and needs no probe for that.
 *
 * A pool takes a large block and hands out parts of it, so the line that took the block may be innocent. Under
 * PROBE_WRITE the ledger therefore notes which line last stored each address within such a block in a field. A part
 * that was given back is handed out again; one that was not stays with the line that kept it. */
#pragma once

#include "analysis/oom/provenance.h"

/* name, as the report has it */
#define NATIVE_KINDS(X)           \
    X(NATIVE_UNSAFE, "unsafe")    \
    X(NATIVE_DIRECT, "direct")    \
    X(NATIVE_ZLIB, "zlib")        \
    X(NATIVE_MAPPING, "mappings") \
    X(NATIVE_DESCRIPTOR, "descriptors")

#define NATIVE_ENUMERATOR(name, word) name,
enum native_kind { NATIVE_KINDS(NATIVE_ENUMERATOR) NATIVE_KIND_COUNT };
#undef NATIVE_ENUMERATOR

/* Amounts are bytes, but a descriptor counts as 1. */
struct native_site {
    enum native_kind kind;
    uint32_t stack; /* the first that led through the line */
    bool is_of_class_loading, is_jdk_image, is_of_parts;
    int64_t amount, peak, amounts[CENSUS_LIMIT];
    int64_t closed, cleaned; /* given back by the program; and by a cleaner or finalizer, after a collection */
};

struct native_block {
    int64_t address, amount; /* the address may be a descriptor; no amount if the entry is free */
    uint32_t site;
    uint32_t maker;     /* the number of the library's object that was being constructed, or 0 */
    uint8_t census;     /* the first that counts it */
    bool is_used_later; /* after two censuses */
};

struct native_ledger {
    struct observer observer;
    struct provenance *provenance; /* has the stacks */
    struct buffer sites, blocks, free_blocks, pools;
    struct key_map sites_by_stack, sites_by_line, blocks_by_address;
    struct key_map parts; /* by address: the stack */
    uint32_t censuses;
    uint64_t strangers[NATIVE_KIND_COUNT]; /* blocks that were given back, but not seen to be taken */
    uint64_t native_calls;                 /* of code whose own allocations the ledger cannot hear of */
};

void native_ledger_create(struct native_ledger *ledger, struct provenance *provenance, struct observer *rest);
void native_ledger_clear(struct native_ledger *ledger);
/* For PROBE_WRITE. */
bool native_ledger_wants(const struct method *method, const struct field *field);

/* Along with each of the history's. */
void native_ledger_add_census(struct native_ledger *ledger);
/* After the last: gives each pool's block to the line that has most of its parts. */
void native_ledger_settle_pools(struct native_ledger *ledger);

/* NULL unless a block starts there, or the descriptor is open. */
struct native_block *native_ledger_find(const struct native_ledger *ledger, int64_t address);

static inline struct native_site *native_ledger_site(const struct native_ledger *ledger, uint32_t site)
{
    return &BUFFER_ITEMS(&ledger->sites, struct native_site)[site];
}
