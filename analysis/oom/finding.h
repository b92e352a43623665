/* One suspect, examined: what it holds, where that came from, and the facts that its verdict rests on. */
#pragma once

#include "analysis/oom/evidence.h"
#include "analysis/oom/verdict.h"

struct oom_finding {
    const struct suspect *suspect; /* NULL for one outside the heap */
    enum area area;
    struct facts facts;
    struct judgement judgement;
    int64_t amount, growth;
    bool is_users;       /* its holder is in the user's code */
    bool explains_error; /* it is outside the heap, and has much of what ran out */
    struct retained_set retained;
    struct object_origin origin;
    struct buffer specimens;
    json_t *report; /* without the verdict and its evidence, which may change when the program runs on */
};

/* Leaves the judgement to the caller. Of a dump's facts only `kind` and `share` are known. */
struct oom_finding finding_examine(const struct evidence *evidence, const struct suspects *suspects,
                                   const struct suspect *suspect, enum area area);
void finding_free(struct oom_finding *finding);

/* Less growth than this is no finding. */
int64_t finding_least_growth(const struct evidence *evidence, enum measure measure, const struct suspect *suspect);

/* Adds `allocated_at`, `stored_at`, `submitted_at` and `own_frame` to the report. */
void finding_describe_origin(struct oom_finding *finding, const struct call_stacks *stacks);
