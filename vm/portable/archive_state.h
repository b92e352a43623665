/* What the files of this folder share of a checkpoint that is being saved or restored. */
#pragma once

#include "vm/archive.h"
#include "vm/classfile/key_table.h"
#include "vm/portable.h"

struct activation;
struct frame_shape;

struct archive {
    struct portable_sink *sink;     /* while saving */
    struct portable_source *source; /* while restoring */
    uint8_t *piece, *at, *end;
    uint64_t untaken;    /* bytes of the source after this piece */
    const char *failure; /* the first, while saving */

    VECTOR(void *) defined[ARCHIVE_KINDS];
    struct key_table numbers; /* while saving: the place of each among those of its kind, plus one */

    /* Objects are numbered from 1 in the order of their addresses. */
    uint32_t object_count;
    uint64_t *reached; /* while saving: a bit for each possible reference */
    uint32_t *ranks;   /* and for each word of those, how many bits are set before it */
    jref *objects;     /* while restoring: by number */

    struct thread *running;
    uint32_t queued_threads;
    union value *scratch;           /* for a continuation's frames */
    struct key_table shape_numbers; /* by instruction, plus one */
    VECTOR(struct frame_shape) shapes;
};

void archive_flush(struct archive *archive);
void archive_define(struct archive *archive, enum archive_kind kind, void *pointer);
/* As archive_pointer, for one that is never NULL. */
void *archive_existing(struct archive *archive, enum archive_kind kind, const void *pointer);
#define ARCHIVE_EXISTING(archive, kind, variable) ((variable) = archive_existing(archive, ARCHIVE_##kind, variable))

/* The stages, in their order. */
void loaders_transfer(struct archive *archive);
void classes_transfer(struct archive *archive);
void loaders_transfer_classes(struct archive *archive);
void objects_transfer(struct archive *archive);
void threads_transfer(struct archive *archive);
/* Saves each thread's frames. Restoring them is threads_reenter, which runs on the host's stack. */
void threads_save_frames(struct archive *archive);
bool threads_reenter(struct archive *archive);
void objects_release(struct archive *archive);

/* An activation's frames. To restore them its `outermost` is given, and the rest is filled in. None may begin past
 * `limit`. */
void frames_save(struct archive *archive, const struct activation *activation, const struct thread *waiter);
void frames_restore(struct archive *archive, struct activation *activation, const union value *limit);
/* Those that a StackChunk holds. */
void frames_transfer_frozen(struct archive *archive, jref chunk);
void frames_release(struct archive *archive);
