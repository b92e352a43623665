/* How each part of the machine puts its state into a portable checkpoint, and gets it back.
 *
 * One function serves both ways, so that they cannot disagree: every call here writes a variable while a checkpoint is
 * saved, and assigns to it while one is restored. Neither way collects or runs Java. What is read is checked as far as
 * its kind goes; a part checks the rest with archive_require. docs/checkpoints-reference.md has the format. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/inspect/values.h"

struct archive;
struct class;
struct class_unit;
struct field;
struct method;
struct symbol;
struct symbol_map;
struct thread;
struct wait_queue;

struct archive_part {
    const char *name;
    void (*transfer)(struct archive *archive);
};

/* Defines a part. Parts are found by name, and come in any order, after the classes, objects and threads exist. One
 * that a checkpoint lacks keeps its first state, so new state goes into a new part, and a released part never changes.
 */
#define ARCHIVE_PART(name)                                                          \
    static void transfer_##name(struct archive *archive);                           \
    static const struct archive_part archive_part_##name                            \
        __attribute__((used, section("archive_parts"))) = {#name, transfer_##name}; \
    static void transfer_##name(struct archive *archive)

bool archive_is_reading(const struct archive *archive);
/* Unless `holds`, reading ends as damaged and does not return; saving goes on, and fails in the end. */
void archive_require(struct archive *archive, bool holds, const char *otherwise);

/* These return what was written or read. */
uint64_t archive_number(struct archive *archive, uint64_t number);
uint64_t archive_below(struct archive *archive, uint64_t number, uint64_t bound);
/* Of things that each take at least a byte of the checkpoint. */
uint32_t archive_count(struct archive *archive, uint32_t count);

#define ARCHIVE_NUMBER(archive, variable) \
    ((variable) = (__typeof__(variable))archive_number(archive, (uint64_t)(variable)))
#define ARCHIVE_BELOW(archive, variable, bound) \
    ((variable) = (__typeof__(variable))archive_below(archive, (uint64_t)(variable), bound))

/* Transfers a vector's length, and loops over its items, which are zero before they are read. */
#define ARCHIVE_EACH(archive, item, vector)                                                                        \
    for (__typeof__((vector)->items) item =                                                                        \
             ((vector)->items = archive_items(archive, (vector)->items, sizeof *(vector)->items, &(vector)->count, \
                                              &(vector)->capacity));                                               \
         item && item < (vector)->items + (vector)->count; item++)
void *archive_items(struct archive *archive, void *items, size_t item_bytes, uint32_t *count, uint32_t *capacity);

/* Only for what Java or a recording sees as these very bytes. */
void archive_bytes(struct archive *archive, void *bytes, size_t length);
/* The same for memory that is zero before it is read, and may be mostly zero. Declares what it writes as used. */
void archive_sparse(struct archive *archive, void *start, size_t length);

/* Each of these may be null. Texts and blocks are read into meta_allocate's memory, with a zero byte after them. */
void archive_text(struct archive *archive, const char **text);
void archive_block(struct archive *archive, const uint8_t **bytes, uint32_t *length);
void archive_symbol(struct archive *archive, const struct symbol **symbol);
void archive_ref(struct archive *archive, jref *object);
void archive_thread(struct archive *archive, struct thread **thread);
void archive_method(struct archive *archive, struct method **method);
void archive_field(struct archive *archive, struct field **field);
/* One of the unit's roots. */
void archive_cell(struct archive *archive, struct class_unit *unit, jref **cell);

/* What is defined once, and named by its number from then on. */
enum archive_kind { ARCHIVE_UNIT, ARCHIVE_LOADER, ARCHIVE_MODULE, ARCHIVE_PACKAGE, ARCHIVE_CLASS, ARCHIVE_KINDS };

/* Transfers a pointer to such a thing, or NULL, and returns it. */
void *archive_pointer(struct archive *archive, enum archive_kind kind, const void *pointer);
#define ARCHIVE_POINTER(archive, kind, variable) ((variable) = archive_pointer(archive, ARCHIVE_##kind, variable))
/* While saving: false for what has been unloaded. */
bool archive_knows(struct archive *archive, const void *pointer);
/* For a vector of pointers, which leaves out those that have been unloaded. */
#define ARCHIVE_LIVING(archive, kind, vector) \
    ((vector)->items = archive_living(archive, ARCHIVE_##kind, (vector)->items, &(vector)->count, &(vector)->capacity))
void *archive_living(struct archive *archive, enum archive_kind kind, void *items, uint32_t *count, uint32_t *capacity);

/* Keeps the map's order. `value` transfers one, and returns it. */
void archive_map(struct archive *archive, struct symbol_map *map, void *(*value)(struct archive *archive, void *value));
/* Every thread that is in a queue must be saved with it. */
void archive_queue(struct archive *archive, struct wait_queue *queue);
