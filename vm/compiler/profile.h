/* What baseline code counts for the optimiser, and what optimised code has learnt by failing. A method has one profile,
 * which its inlined copies share. It lies beside the code, and is discarded with it. */
#pragma once

#include "vm/interp/translation.h"

enum { RECEIVER_ROWS = 3 };

/* The first classes that a call has met. Behind a guard, the first is not counted. */
struct receivers {
    struct receiver_row {
        uint32_t class, count;
    } rows[RECEIVER_ROWS];
    uint32_t others;
};

union site_profile {
    struct {
        uint32_t reached, fell_through; /* of a branch */
    };
    struct receivers *receivers; /* of a virtual or interface call, or NULL */
    uint32_t *cases;             /* of a switch, or NULL */
};

enum site_mark {
    MARK_WRONG_GUESS = 0x1, /* optimised code must allow for all that the instruction can do */
    MARK_NOT_HOISTED = 0x2, /* its checks stay in their loop */
};

/* Optimised code for a method from its start, or from the header of one of its loops on. */
struct version {
    struct method *method;
    uint32_t start;           /* an instruction's index */
    const void *entry, *body; /* for a call, and for a frame that is there; NULL if it was refused */
    uint32_t bytes;
    uint32_t failures, departures; /* exits for a wrong guess, and to an outer loop */
    bool is_retired;
    struct version *next;
};

struct method_profile {
    int32_t countdown; /* of entries and rounds, to the optimiser */
    uint32_t entries;
    uint32_t retirements;
    bool has_misleading_samples;
    struct version *versions; /* that are not retired */
    uint8_t *marks;           /* by instruction, a set of enum site_mark */
    union site_profile sites[];
};

/* Not while effects are probed, since the optimiser drops and moves accesses. */
bool profile_is_kept(void);
/* Makes it if need be. */
struct method_profile *profile_of(struct method *method);
void profile_forget_all(void);

/* These three make the place for the counts of an instruction. */
union site_profile *profile_site(struct method *method, const struct instruction *at);
struct receivers *profile_place_for_receivers(struct method *method, const struct instruction *at);
uint32_t *profile_place_for_cases(struct method *method, const struct instruction *at);
void profile_count_receiver(struct receivers *receivers, const struct class *class);
/* STUB_COUNT_RECEIVER, which does the same. */
void profile_write_stub(void);

/* How likely a branch is to be taken: 0 or 1 only if the other way has never been. */
float profile_taken(struct method *method, const struct instruction *at);
/* The same for each case of a switch, and the default. */
void profile_share_cases(struct method *method, const struct instruction *at, float *shares);
/* The commonest first. A class that has been unloaded counts 0. */
struct receivers profile_receivers(struct method *method, const struct instruction *at);
/* NULL if there is none, not even a refused one. */
struct version *profile_version(const struct method *method, uint32_t start);

/* The ticks from where the version starts to the end of the method's code. */
static inline int32_t version_rest(const struct version *version)
{
    return version->start ? (int32_t)version->method->translation->sites[version->start].rest
                          : version->method->tick_length;
}
