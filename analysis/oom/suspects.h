/* Chooses the holders that explain a heap: by how they grew if its history is known, and otherwise by their size.
 *
 * Holders nest, as in Main.APP, App.sessions, Session.name. The suspect is the innermost that is not merely one of
 * many: if there are ever more sessions it is App.sessions, and if the same few grow it is their field. */
#pragma once

#include "analysis/oom/ownership.h"

enum { CENSUS_LIMIT = 8, SUSPECT_LIMIT = 8 };

/* The tallies of all holders at evenly spaced instants, the present one last. A large heap may lack some of them. */
struct history {
    struct holders holders;
    struct buffer censuses[CENSUS_LIMIT];
    uint64_t ticks[CENSUS_LIMIT];
    uint32_t count;
    uint32_t middle; /* the census in the middle of the run */
};

/* Adds a census. The ownership must have been found with the history's holders. */
void history_add_census(struct history *history, const struct ownership *ownership, uint64_t tick);
void history_free(struct history *history);

struct suspect {
    uint32_t holder;
    int64_t amounts[CENSUS_LIMIT]; /* without those of the suspects within it */
    int64_t amount, growth;        /* now, and since the middle of the run */
    double urgency;                /* growth, of which the latest counts most */
    bool is_crowd;                 /* it is threads, and there are ever more of them */
};

struct suspects {
    enum measure measure;
    struct suspect list[SUSPECT_LIMIT]; /* the most likely first */
    uint32_t count;
    uint32_t left_out; /* that grow too, and have no room in the list */
    uint64_t total;
    uint32_t *blamed; /* by holding: the holder that answers for it, or 0 */
};

/* The history's last census must be of this ownership. */
void suspects_find(struct suspects *suspects, const struct history *history, const struct ownership *ownership,
                   enum measure measure);
void suspects_free(struct suspects *suspects);

static inline bool suspect_holds(const struct suspects *suspects, const struct suspect *suspect,
                                 const struct ownership *ownership, object_number object)
{
    return ownership->tree.parents[object] && suspects->blamed[ownership->holding_of[object]] == suspect->holder;
}

/* A holder's tally at a census; all zero if it was not there. */
struct tally history_tally(const struct history *history, uint32_t census, uint32_t holder);
