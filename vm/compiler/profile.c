/* Keeps the profiles, and reads them as probabilities. */
#include "vm/compiler/profile.h"

#include "vm/classes/class_unit.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/space.h"
#include "vm/compiler/x86.h"
#include "vm/interp/probing.h"

#include <string.h>

/* Fewer runs than this do not show that a way is never taken. */
enum { TELLING_RUNS = 30 };

static VECTOR(struct translation *) profiled MACHINE_STATE;

static void *allocate_zeroed(size_t bytes)
{
    return memset(space_allocate(bytes), 0, bytes);
}

bool profile_is_kept(void)
{
    return compiler_settings.optimiser_threshold && !(probe_kinds & PROBES_OF_EFFECTS);
}

struct method_profile *profile_of(struct method *method)
{
    struct translation *translation = method->translation;
    if (!translation->profile) {
        translation->profile =
            allocate_zeroed(sizeof *translation->profile + translation->count * sizeof(union site_profile));
        translation->profile->marks = allocate_zeroed(translation->count);
        translation->profile->countdown = (int32_t)compiler_settings.optimiser_threshold;
        vector_push(&profiled, translation);
    }
    return translation->profile;
}

void profile_forget_all(void)
{
    vector_keep_if(&profiled, translation, (translation->profile = NULL));
}

union site_profile *profile_site(struct method *method, const struct instruction *at)
{
    return &profile_of(method)->sites[at - method->translation->code];
}

struct receivers *profile_place_for_receivers(struct method *method, const struct instruction *at)
{
    union site_profile *site = profile_site(method, at);
    if (!site->receivers)
        site->receivers = allocate_zeroed(sizeof *site->receivers);
    return site->receivers;
}

uint32_t *profile_place_for_cases(struct method *method, const struct instruction *at)
{
    union site_profile *site = profile_site(method, at);
    const struct switch_table *table = wide_pointer((uint32_t)at->x);
    if (!site->cases)
        site->cases = allocate_zeroed((table->count + 1) * sizeof *site->cases);
    return site->cases;
}

void profile_count_receiver(struct receivers *receivers, const struct class *class)
{
    for (struct receiver_row *row = receivers->rows; row < receivers->rows + RECEIVER_ROWS; row++)
        if (!row->class || row->class == narrow_pointer(class)) {
            *row = (struct receiver_row){narrow_pointer(class), row->count + 1};
            return;
        }
    receivers->others++;
}

void profile_write_stub(void)
{
    for (uint32_t i = 0; i < RECEIVER_ROWS; i++) {
        struct place_operand class = at_offset(RDX, (int64_t)(i * sizeof(struct receiver_row))), count = class;
        count.displacement += offsetof(struct receiver_row, count);
        x86(X86_CMP, RAX, class);
        uint8_t *differs = x86_jump(IF_NOT_EQUAL, NULL);
        const void *matches = x86_cursor;
        x86_unary(X86_INCREMENT, count);
        x86_return();
        x86_aim_here(differs);
        x86_with_constant(X86_CMP, class, 0);
        uint8_t *is_taken = x86_jump(IF_NOT_EQUAL, NULL);
        x86(X86_STORE, RAX, class);
        x86_jump(ALWAYS, matches);
        x86_aim_here(is_taken);
    }
    x86_unary(X86_INCREMENT, at_offset(RDX, offsetof(struct receivers, others)));
    x86_return();
}

static bool may_go_any_way(struct method *method, const struct instruction *at, float runs)
{
    return runs < TELLING_RUNS || profile_of(method)->marks[at - method->translation->code] & MARK_WRONG_GUESS;
}

float profile_taken(struct method *method, const struct instruction *at)
{
    const union site_profile *site = profile_site(method, at);
    float taken = (float)(site->reached - site->fell_through), runs = taken + (float)site->fell_through;
    if ((taken == 0 || !site->fell_through) && !may_go_any_way(method, at, runs))
        return taken > 0;
    float share = (taken + 0.5F) / (runs + 1);
    return share < 0.99999F ? share : 0.99999F;
}

void profile_share_cases(struct method *method, const struct instruction *at, float *shares)
{
    const uint32_t *cases = profile_place_for_cases(method, at);
    const struct switch_table *table = wide_pointer((uint32_t)at->x);
    uint32_t count = table->count + 1;
    float runs = 0;
    for (uint32_t i = 0; i < count; i++)
        runs += (float)cases[i];
    float doubt = may_go_any_way(method, at, runs) ? 1 : 0;
    for (uint32_t i = 0; i < count; i++) {
        /* Baseline code may count it as the default. */
        bool is_like_default = cases[count - 1] && switch_cases_agree(&table->cases[i], &table->cases[count - 1]);
        shares[i] = ((float)cases[i] + (is_like_default ? 1 : doubt) / (float)count) / (runs + 1);
    }
}

struct receivers profile_receivers(struct method *method, const struct instruction *at)
{
    const struct receivers *counted = profile_site(method, at)->receivers;
    struct receivers seen = counted ? *counted : (struct receivers){0};
    for (struct receiver_row *row = seen.rows; row < seen.rows + RECEIVER_ROWS && row->class; row++) {
        const struct class_unit *unit = class_element(wide_pointer(row->class))->unit;
        row->count = unit && unit->is_unloaded ? 0 : row->count;
    }
    for (uint32_t i = 1; i < RECEIVER_ROWS; i++)
        for (struct receiver_row *row = &seen.rows[i]; row > seen.rows && row->count > row[-1].count; row--) {
            struct receiver_row rarer = row[-1];
            row[-1] = *row;
            *row = rarer;
        }
    return seen;
}

struct version *profile_version(const struct method *method, uint32_t start)
{
    struct version *version =
        method->translation && method->translation->profile ? method->translation->profile->versions : NULL;
    while (version && version->start != start)
        version = version->next;
    return version;
}
