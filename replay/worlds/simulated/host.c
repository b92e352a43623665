/* What the simulated world reads from the host. Each answer is kept, outside the machine, so that every run from a
 * snapshot gets the same one and no descriptor is opened twice. */
#include "base/bytes.h"
#include "base/problem.h"
#include "replay/worlds/simulated/parts.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { HOST_STACK_BYTES = 128 * 1024 };

struct answer {
    XXH128_hash_t question;
    int64_t result;
    struct buffer output;
};

static void *answers; /* a tree for tsearch */

static int compare_questions(const void *a, const void *b)
{
    return XXH128_cmp(&((const struct answer *)a)->question, &((const struct answer *)b)->question);
}

/* A system call fails on a page that replay/snapshots/rewind.h has protected, where a store only makes it writable. */
static __attribute__((noinline)) void touch_stack(void)
{
    volatile char room[HOST_STACK_BYTES];
    for (size_t at = 0; at < sizeof room; at += PAGE_BYTES)
        room[at] = 0;
}

/* The kept answer, or a new and empty one. */
static struct answer *answer_to(const struct world_call *call, bool *is_new)
{
    uint64_t parts[] = {call->operation, XXH3_64bits(call->arguments, sizeof call->arguments),
                        XXH3_64bits(call->inputs[0].data, call->inputs[0].length),
                        XXH3_64bits(call->inputs[1].data, call->inputs[1].length)};
    struct answer wanted = {.question = XXH3_128bits(parts, sizeof parts)};
    struct answer **found = tfind(&wanted, &answers, compare_questions);
    *is_new = !found;
    if (found)
        return *found;
    if (!simulated_options.host)
        simulated_refuse("the operation %s, which needs the host", world_operation_info[call->operation].name);
    touch_stack();
    struct answer *answer = memcpy(problem_require_memory(malloc(sizeof wanted)), &wanted, sizeof wanted);
    problem_require_memory(tsearch(answer, &answers, compare_questions));
    return answer;
}

static int64_t perform(struct world_call *call)
{
    simulated_options.host->perform(simulated_options.host, call);
    return call->result;
}

int64_t simulated_ask_host(struct world_call *call)
{
    bool is_new;
    struct answer *answer = answer_to(call, &is_new);
    if (is_new) {
        answer->result = perform(call);
        buffer_append(&answer->output, call->output.data, call->output.length);
    }
    call->output = (struct world_bytes){answer->output.data, answer->output.length};
    return answer->result;
}

static struct world_call opening(const char *path, int flags)
{
    return (struct world_call){
        .operation = WORLD_open, .arguments = {WORLD_CURRENT_DIRECTORY, flags}, .inputs = {{path, strlen(path)}}};
}

int64_t simulated_host_file(const char *path)
{
    struct world_call call = opening(path, O_RDONLY);
    return simulated_ask_host(&call);
}

int64_t simulated_host_read(int64_t file, int64_t position, void *into, size_t length)
{
    struct world_call call = {.operation = WORLD_read_at, .arguments = {file, (int64_t)length, position}};
    if (perform(&call) > 0)
        memcpy(into, call.output.data, call.output.length);
    return call.result;
}

struct world_bytes simulated_host_listing(const char *path)
{
    struct world_call call = opening(path, O_RDONLY | O_DIRECTORY);
    bool is_new;
    struct answer *answer = answer_to(&call, &is_new);
    if (is_new && perform(&call) >= 0) {
        struct world_call listing = {.operation = WORLD_list, .arguments = {call.result}};
        while (perform(&listing) == 0 && listing.output.length)
            buffer_append(&answer->output, listing.output.data, listing.output.length);
        perform(&(struct world_call){.operation = WORLD_close, .arguments = {call.result}});
    }
    return (struct world_bytes){answer->output.data, answer->output.length};
}
