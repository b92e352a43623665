/* Saves and restores a whole machine, stage by stage.
 *
 * Invariants:
 * - Each stage names only what an earlier one has defined.
 * - Nothing collects, runs Java or asks the world in between, so references need no roots. */
#include "vm/portable/checkpoint.h"

#include "vm/gc/heap.h"
#include "vm/portable/archive_state.h"
#include "vm/threads/context.h"

#include <string.h>

/* Of the stages. A new part needs no new format. */
enum { FORMAT = 1, RESTORER_STACK_BYTES = 1 << 20 };

extern const struct archive_part parts_start[] __asm__("__start_archive_parts");
extern const struct archive_part parts_end[] __asm__("__stop_archive_parts");

static void save_parts(struct archive *archive)
{
    for (const struct archive_part *part = parts_start; part < parts_end; part++) {
        archive_text(archive, &(const char *){part->name});
        part->transfer(archive);
    }
    archive_text(archive, &(const char *){NULL});
}

static void restore_parts(struct archive *archive)
{
    LOCAL_KEY_TABLE(seen);
    for (;;) {
        const char *name = NULL;
        archive_text(archive, &name);
        if (!name)
            return;
        const struct archive_part *part = parts_start;
        while (part < parts_end && strcmp(part->name, name) != 0)
            part++;
        meta_free((char *)name);
        archive_require(archive, part < parts_end, "it has a part that this release does not know");
        archive_require(archive, !(*key_table_at(&seen, (uintptr_t)part))++, "it has a part twice");
        part->transfer(archive);
    }
}

static void transfer_all_but_frames(struct archive *archive)
{
    archive_require(archive, archive_number(archive, FORMAT) == FORMAT, "it is in the format of a later release");
    loaders_transfer(archive);
    classes_transfer(archive);
    loaders_transfer_classes(archive);
    objects_transfer(archive);
    threads_transfer(archive);
    (archive_is_reading(archive) ? restore_parts : save_parts)(archive);
}

static void release(struct archive *archive)
{
    objects_release(archive);
    frames_release(archive);
    key_table_free(&archive->numbers);
    for (size_t kind = 0; kind < ARCHIVE_KINDS; kind++)
        meta_free(archive->defined[kind].items);
}

const char *portable_save(struct portable_sink *sink)
{
    const char *obstacle = portable_obstacle();
    if (obstacle)
        return obstacle;
    uint8_t *piece = arena_borrow(PORTABLE_PIECE_BYTES);
    struct archive archive = {.sink = sink, .piece = piece, .at = piece, .end = piece + PORTABLE_PIECE_BYTES};
    transfer_all_but_frames(&archive);
    threads_save_frames(&archive);
    archive_flush(&archive);
    release(&archive);
    arena_return(piece, PORTABLE_PIECE_BYTES);
    return archive.failure;
}

/* Restoring runs on a thread that Java never sees, since only a thread can make the machine fail. */
struct restorer {
    struct thread thread;
    struct archive archive;
    bool is_done;
};

static void run_restorer(void)
{
    struct restorer *restorer = (struct restorer *)current_thread;
    heap_set_restoring(true);
    transfer_all_but_frames(&restorer->archive);
    heap_set_restoring(false);
    restorer->is_done = true;
    context_leave();
}

bool portable_restore(struct portable_source *source)
{
    struct restorer *restorer = meta_allocate(sizeof *restorer);
    restorer->archive = (struct archive){.source = source, .untaken = source->length};
    if (!context_create(&restorer->thread, RESTORER_STACK_BYTES, run_restorer))
        return false;
    current_thread = &restorer->thread;
    context_enter();
    bool is_whole = restorer->is_done && threads_reenter(&restorer->archive);
    release(&restorer->archive);
    if (!is_whole)
        return false;
    context_free(&restorer->thread);
    meta_free(restorer);
    return true;
}
