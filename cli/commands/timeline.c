/* reprise timeline: what the recordings of a group sent each other, in one causal order. */
#include "analysis/timeline/timeline.h"
#include "cli/cluster/group_faults.h"
#include "cli/cluster/group_traffic.h"
#include "cli/cluster/traffic_stacks.h"
#include "cli/command.h"
#include "cli/json_fields.h"
#include "cli/output.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { NAME_WIDTH = 16 };

static const struct {
    const char *name, *preposition;
} kinds[] = {
    [TRAFFIC_CONNECT] = {"connect", "to"},   [TRAFFIC_ACCEPT] = {"accept", "from"}, [TRAFFIC_SEND] = {"send", "to"},
    [TRAFFIC_RECEIVE] = {"receive", "from"}, [TRAFFIC_CLOSE] = {"close", "to"},     [TRAFFIC_END] = {"end", "from"},
};

struct group {
    const struct invocation *invocation;
    struct group_traffic members;
    struct timeline timeline;
    struct output_array printed;
};

static json_t *address_json(const struct world_address *address)
{
    char host[INET6_ADDRSTRLEN] = "";
    inet_ntop(address->family, address->bytes, host, sizeof host);
    return json_sprintf(address->family == AF_INET6 ? "[%s]:%u" : "%s:%u", host, address->port);
}

static json_t *step_json(const struct group *group, size_t index)
{
    const struct traffic_step *step = traffic_step(&group->members.traffic, index);
    const struct traffic_side *side = traffic_side(&group->members.traffic, step->side);
    const size_t *numbers = group->timeline.numbers, crossed = group->timeline.crossed[index];
    struct causes causes = timeline_causes(&group->members.traffic, index);
    json_t *object = json_object(), *cause_numbers = json_array();
    for (size_t i = 0; i < causes.count; i++)
        json_array_append_new(cause_numbers, json_integer(numbers[causes.steps[i]]));
#define SET(name, value) json_object_set_new(object, name, value)
    SET("number", json_integer(numbers[index]));
    SET("recording", printable_json(group_traffic_owner(&group->members, step->side)->summary->name));
    SET("tick", json_integer(step->tick));
    SET("thread", json_integer(step->thread));
    SET("kind", json_string(kinds[step->kind].name));
    SET("peer", side->partner == TRAFFIC_NONE
                    ? address_json(&side->ends.peer)
                    : printable_json(group_traffic_owner(&group->members, side->partner)->summary->name));
    SET("local_address", address_json(&side->ends.local));
    SET("peer_address", address_json(&side->ends.peer));
    SET("offset", json_integer(step->offset));
    SET("bytes", json_integer(step->bytes));
    SET("data", step->preview_length ? printable_json_bytes(step->preview, step->preview_length) : json_null());
    SET("causes", cause_numbers);
    SET("crosses", crossed == TRAFFIC_NONE ? json_null() : json_integer(numbers[crossed]));
#undef SET
    return object;
}

static void print_line(const struct group *group, size_t index, const json_t *described)
{
    const struct traffic_step *step = traffic_step(&group->members.traffic, index);
    const size_t *numbers = group->timeline.numbers, crossed = group->timeline.crossed[index];
    const char *name = group_traffic_owner(&group->members, step->side)->summary->name;
    printf("%5zu  ", numbers[index]);
    printable_print(stdout, name);
    printf("%*s %12" PRIu64 "  %s ", NAME_WIDTH - (int)strnlen(name, NAME_WIDTH), "", step->tick,
           kinds[step->kind].name);
    if (step->bytes)
        printf("%" PRIu64 " byte%s ", step->bytes, step->bytes == 1 ? "" : "s");
    printf("%s ", kinds[step->kind].preposition);
    printable_print(stdout, json_string_value(json_object_get(described, "peer")));
    struct causes causes = timeline_causes(&group->members.traffic, index);
    if (causes.count)
        printf(causes.count > 1 ? " (%zu to %zu)" : " (%zu)", numbers[causes.steps[0]],
               numbers[causes.steps[causes.count - 1]]);
    if (step->preview_length) {
        putchar(' ');
        json_dumpf(json_object_get(described, "data"), stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        fputs(step->bytes > step->preview_length ? "..." : "", stdout);
    }
    if (crossed != TRAFFIC_NONE)
        printf("  CROSSES %zu", numbers[crossed]);
    putchar('\n');
}

/* `stack` may be NULL. */
static void print_step(struct group *group, size_t index, json_t *stack)
{
    json_t *described = step_json(group, index);
    if (group->invocation->flags[FLAG_json]) {
        if (stack)
            json_object_set(described, "stack", stack);
        output_array_add(&group->printed, described);
        return;
    }
    print_line(group, index, described);
    json_decref(described);
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const char *frame = json_string_value(json_array_get(stack, i));
        fputs("\tat ", stdout);
        printable_print(stdout, frame ? frame : "");
        putchar('\n');
    }
}

/* For steps of one side. */
static void print_with_stacks(struct group *group, const size_t *steps, size_t count)
{
    if (!count)
        return;
    const struct recording *recording =
        group_traffic_owner(&group->members, traffic_step(&group->members.traffic, steps[0])->side);
    json_t *stacks = traffic_stacks(group->invocation, &recording->key, &group->members.traffic, steps, count);
    for (size_t i = 0; i < count; i++)
        print_step(group, steps[i], json_array_get(stacks, i));
    json_decref(stacks);
}

static void explain(struct group *group, uint64_t number)
{
    if (number < 1 || number > group->timeline.count)
        fail("there is no step %" PRIu64 "; the timeline has %zu", number, group->timeline.count);
    size_t step = group->timeline.steps[number - 1];
    struct causes causes = timeline_causes(&group->members.traffic, step);
    print_with_stacks(group, causes.steps, causes.count);
    print_with_stacks(group, &step, 1);
}

static void print_faults_after(struct group *group, json_t *faults, size_t number)
{
    EACH_ITEM(fault, faults)
    {
        if ((size_t)field_integer(fault, "after") != number)
            continue;
        if (group->invocation->flags[FLAG_json]) {
            output_array_add(&group->printed, json_deep_copy(fault));
            continue;
        }
        fputs("FAULT  ", stdout);
        field_print(fault, "text");
        putchar('\n');
    }
}

static void print_all(struct group *group)
{
    json_t *faults = group_faults_steps(&group->members.recordings, &group->members.traffic, &group->timeline);
    print_faults_after(group, faults, 0);
    for (size_t i = 0; i < group->timeline.count; i++) {
        print_step(group, group->timeline.steps[i], NULL);
        print_faults_after(group, faults, i + 1);
    }
    json_decref(faults);
}

static int timeline(const struct invocation *invocation)
{
    struct group group = {invocation, .members = group_traffic_load(invocation, invocation->operands[0])};
    if (!timeline_create(&group.timeline, &group.members.traffic))
        fail("these recordings cannot be of one run: by their addresses, some bytes arrived before they were sent; "
             "give each run a --group of its own");
    if (invocation->flags[FLAG_step])
        explain(&group, flag_number(invocation, FLAG_step, 0));
    else
        print_all(&group);
    if (invocation->flags[FLAG_json])
        output_array_end(&group.printed);
    else if (!group.timeline.count)
        say("no recording of this group has a TCP connection");

    timeline_free(&group.timeline);
    traffic_free(&group.members.traffic);
    return 0;
}

const struct command timeline_command = {
    .name = "timeline",
    .operands = "GROUP",
    .summary = "Show what the recordings of a group sent each other, in causal order",
    .example = "reprise timeline checkout --why 12",
    .flags = FLAG(step) | FLAG(json) | FLAG(store),
    .run = timeline,
};
