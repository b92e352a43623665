/* A fault is a row of numbers. They may come from a forged recording, so each is checked. */
#include "analysis/system/stored_faults.h"

#include "base/buffer_items.h"

static const json_int_t LONGEST_NANOS = 1000000000000000, LATEST_WALL_NANOS = INT64_MAX / 2;

static json_t *names_of(const struct system *system)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < system->count; i++)
        json_array_append_new(names, json_string(system->nodes[i].name));
    return names;
}

json_t *stored_faults_json(const struct system *system, const struct fault_plan *plan, json_t *rules)
{
    json_t *rows = json_array();
    BUFFER_EACH (const struct system_fault, fault, &plan->faults)
        json_array_append_new(rows,
                              json_pack("[IIIIIIIII]", (json_int_t)fault->kind, (json_int_t)fault->moment.node,
                                        (json_int_t)fault->moment.site, (json_int_t)fault->moment.occurrence,
                                        (json_int_t)fault->target, (json_int_t)fault->nanos, (json_int_t)fault->senders,
                                        (json_int_t)fault->receivers, (json_int_t)fault->argument));
    return json_pack("{sO? so sI sb sI so}", "rules", rules, "nodes", names_of(system), "seed", (json_int_t)plan->seed,
                     "is_late", plan->is_late, "wall_nanos", (json_int_t)system->wall_nanos, "faults", rows);
}

static bool read_fault(json_t *row, const struct system *system, struct fault_plan *plan)
{
    json_int_t kind, node, site, occurrence, target, nanos, senders, receivers, argument;
    if (json_unpack(row, "[IIIIIIIII]", &kind, &node, &site, &occurrence, &target, &nanos, &senders, &receivers,
                    &argument) ||
        (uint64_t)kind >= FAULT_KIND_COUNT || (uint64_t)node >= system->count || (uint64_t)target >= system->count ||
        (uint64_t)(senders | receivers) >> system->count || nanos > LONGEST_NANOS ||
        nanos < (kind == FAULT_SKEW ? -LONGEST_NANOS : 0))
        return false;
    BUFFER_PUSH(&plan->faults, struct system_fault,
                {{.node = (uint32_t)node, .site = (uint64_t)site, .occurrence = (uint32_t)occurrence},
                 (enum fault_kind)kind,
                 (uint32_t)target,
                 nanos,
                 (uint32_t)senders,
                 (uint32_t)receivers,
                 (uint64_t)argument});
    return true;
}

bool stored_faults_read(const json_t *stored, struct system *system, struct fault_plan *plan)
{
    json_t *names = names_of(system), *rows = json_object_get(stored, "faults");
    bool fits = json_equal(names, json_object_get(stored, "nodes"));
    json_decref(names);
    plan->seed = (uint64_t)json_integer_value(json_object_get(stored, "seed"));
    plan->is_late = json_is_true(json_object_get(stored, "is_late"));
    system->wall_nanos = json_integer_value(json_object_get(stored, "wall_nanos"));
    for (size_t i = 0; fits && i < json_array_size(rows); i++)
        fits = read_fault(json_array_get(rows, i), system, plan);
    return fits && system->wall_nanos > 0 && system->wall_nanos < LATEST_WALL_NANOS;
}
