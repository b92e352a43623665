/* A choice is a row of numbers, and a hash is a signed one. Kinds have the numbers of plan.h. */
#include "analysis/hunt/stored_plan.h"

#include "base/buffer_items.h"

enum { MOST_CHOICES = 2000 };

#define SETTING_FORMAT "sI sb si sb si si s[IIi]"
#define CHOICE_FORMAT "[iiIiiI]"

json_t *stored_plan_json(const struct kept_plan *kept, json_t *rules)
{
    if (BUFFER_COUNT(&kept->plan.choices, struct choice) > MOST_CHOICES)
        return json_null();
    json_t *choices = json_array(), *contended = json_array();
    BUFFER_EACH (const struct choice, choice, &kept->plan.choices)
        json_array_append_new(choices, json_pack(CHOICE_FORMAT, choice->moment.kind, choice->moment.thread,
                                                 (json_int_t)choice->moment.site, choice->moment.occurrence,
                                                 choice->kind, (json_int_t)choice->argument));
    BUFFER_EACH (const uint64_t, key, &kept->knowledge)
        json_array_append_new(contended, json_integer((json_int_t)*key));
    const struct setting *setting = &kept->plan.setting;
    return json_pack("{" SETTING_FORMAT " so so sO?}", "boot_seed", (json_int_t)setting->boot_seed, "late",
                     setting->is_late, "points", setting->points, "long_turns", setting->has_long_turns, "patience",
                     setting->patience, "processors", setting->processors, "start", (json_int_t)setting->start.method,
                     (json_int_t)setting->start.place, setting->start.occurrence, "choices", choices, "contended",
                     contended, "rules", rules);
}

static bool read_choice(json_t *row, struct plan *plan)
{
    int place, thread, occurrence, kind;
    json_int_t site, argument;
    if (json_unpack(row, CHOICE_FORMAT, &place, &thread, &site, &occurrence, &kind, &argument) != 0)
        return false;
    BUFFER_PUSH(&plan->choices, struct choice,
                {{(enum choice_point_kind)place, (uint32_t)thread, (uint64_t)site, .occurrence = (uint32_t)occurrence},
                 (enum choice_kind)kind,
                 (uint32_t)argument});
    return true;
}

bool stored_plan_read(const json_t *stored, struct kept_plan *kept)
{
    json_int_t boot_seed, method, place;
    int is_late, points, has_long_turns, patience, processors, occurrence;
    json_t *choices, *contended;
    if (json_unpack((json_t *)stored, "{" SETTING_FORMAT " so so}", "boot_seed", &boot_seed, "late", &is_late, "points",
                    &points, "long_turns", &has_long_turns, "patience", &patience, "processors", &processors, "start",
                    &method, &place, &occurrence, "choices", &choices, "contended", &contended) != 0 ||
        (unsigned)points > POINTS_PROGRAM)
        return false;
    kept->plan.setting = (struct setting){(uint64_t)boot_seed,
                                          is_late,
                                          (enum point_set)points,
                                          has_long_turns,
                                          .patience = (uint32_t)patience,
                                          .processors = (uint32_t)processors};
    kept->plan.setting.start = (struct start){(uint64_t)method, (uint64_t)place, (uint32_t)occurrence};
    for (size_t i = 0; i < json_array_size(contended); i++)
        BUFFER_PUSH(&kept->knowledge, uint64_t, (uint64_t)json_integer_value(json_array_get(contended, i)));
    for (size_t i = 0; i < json_array_size(choices); i++)
        if (!read_choice(json_array_get(choices, i), &kept->plan))
            return false;
    kept->plan.setting.has_weak_memory = plan_variations(&kept->plan) & VARIATION(MEMORY);
    return true;
}
