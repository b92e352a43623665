/* The command `stale`, and what a move says as it passes such a read. */
#include "debugger/console/stale_reads.h"

#include "vm/inspect/objects.h"

#include <inttypes.h>

static struct {
    uint64_t count, wanted; /* the second is 0 for all */
    struct moment found;
} listing;

static void display_location(const struct access *access)
{
    const struct class *class = class_of(access->holder);
    const struct field *field = access->field;
    if (!field && !class_is_array(class))
        field = layout_field_at(access->holder, access->offset);
    if (field)
        fprintf(console.out, "%s.%s", class_external_name(field->holder), field->name->text);
    else if (class_is_array(class))
        fprintf(console.out, "#%u[%" PRIu64 "]", ids_object_id(access->holder),
                (access->offset - ARRAY_HEADER_BYTES) >> class->element_shift);
    else
        fprintf(console.out, "#%u", ids_object_id(access->holder));
}

void stale_read_announce(const struct occurrence *read)
{
    const struct access *access = &read->access;
    const struct missed_store *miss = &read->miss;
    struct frame frame;
    fprintf(console.out, "tick %" PRIu64 ", thread ", read->moment.tick);
    display_thread(console.out, current_thread);
    console_first_own_frame(current_thread, &frame);
    if (frame.method) {
        fputs(", ", console.out);
        display_frame(console.out, frame.method, frame.offset);
    }
    fputs(miss->is_failed_update ? ": a weak compare-and-set of " : ": a stale read of ", console.out);
    display_location(access);
    if (miss->is_failed_update) {
        fputs(" fails for no reason\n", console.out);
        return;
    }
    fputs(" sees ", console.out);
    display_briefly(console.out, datum_of(access->type, miss->seen));
    fputs(miss->is_lasting ? " from now on, where memory has " : " where memory has ", console.out);
    display_briefly(console.out, datum_of(access->type, object_peek(access->holder, access->offset, access->type)));
    fprintf(console.out, "; it misses the store at tick %" PRIu64 "\n", miss->tick);
}

static bool note_read(struct moment_watcher *watcher, const struct occurrence *read)
{
    (void)watcher;
    if (++listing.count == listing.wanted)
        listing.found = read->moment;
    if (!listing.wanted) {
        fprintf(console.out, "%" PRIu64 ". ", listing.count);
        stale_read_announce(read);
    }
    return false;
}

bool console_stale(const char *operands)
{
    static struct moment_watcher watcher = {MOMENTS(STALE_READ), .stops_at = note_read};
    listing.count = 0;
    if (!console_number(operands, 0, &listing.wanted))
        return false;
    struct moment origin = occurrences_now.moment;
    bool is_whole = travel_survey(&watcher, travel_launch_tick(), travel_end());
    if (listing.wanted && listing.wanted <= listing.count) {
        travel_to(listing.found);
        console.before_move = origin;
        stale_read_announce(&occurrences_now);
        console_arrive();
        return true;
    }
    travel_to(origin);
    if (!is_whole)
        return REFUSE("interrupted");
    if (listing.wanted)
        return REFUSE("the run has %" PRIu64 " stale read%s", listing.count, listing.count == 1 ? "" : "s");
    if (!listing.count)
        fputs("no read of this run is stale\n", console.out);
    return true;
}
