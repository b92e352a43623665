/* Takes a view of each thread that the census finds. */
#include "analysis/hunt/thread_roll.h"

#include "base/buffer_items.h"
#include "vm/inspect/thread_census.h"

const struct buffer *thread_roll_entries(struct thread_roll *roll)
{
    if (roll->entries.length)
        return &roll->entries;
    struct thread_objects all = thread_objects_find();
    for (uint32_t i = 0; i < all.count; i++) {
        struct roll_entry *entry = BUFFER_PUSH(&roll->entries, struct roll_entry, {0});
        entry->thread = thread_view_of(&entry->view, all.items[i]);
    }
    meta_free(all.items);
    return &roll->entries;
}

void thread_roll_free(struct thread_roll *roll)
{
    BUFFER_EACH (struct roll_entry, entry, &roll->entries)
        thread_view_free(&entry->view);
    buffer_free(&roll->entries);
    key_map_free(&roll->runners);
}
