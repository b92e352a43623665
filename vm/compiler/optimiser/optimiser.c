/* Runs the passes. graph.h has the form that they work on. */
#include "vm/compiler/optimiser/optimiser.h"

#include "vm/compiler/optimiser/passes.h"
#include "vm/compiler/space.h"
#include "vm/tiers.h"

#include <string.h>

static const struct {
    const char *name;
    void (*run)(struct ir_graph *graph);
    bool needs_loop;
} passes[] = {
    {"parsing", parse_method, false},         {"loops", loops_find, false},      {"numbering", numbering_run, false},
    {"hoisting", hoisting_run, true},         {"ranges", ranges_run, true},      {"renumbering", numbering_run, true},
    {"dead-code", dead_code_remove, false},   {"vectors", vectors_run, true},    {"ticks", ticks_assign, false},
    {"registers", registers_allocate, false}, {"emission", emission_run, false},
};

static bool has_loop_without_calls(const struct ir_graph *graph)
{
    EACH_BLOCK (block, graph)
        if (ir_is_header(block) && !block->loop->has_calls)
            return true;
    return false;
}

static bool is_to_be_dumped(const struct method *method, const char *pass)
{
    return tier_settings.dumped_method && strcmp(tier_settings.dumped_method, method->name->text) == 0 &&
           (!tier_settings.dumped_pass || strcmp(tier_settings.dumped_pass, pass) == 0);
}

const char *optimiser_compile(struct version *version)
{
    struct ir_graph graph = {.version = version};
    for (size_t i = 0; i < COUNT_OF(passes) && !graph.refusal; i++) {
        if (passes[i].needs_loop && !has_loop_without_calls(&graph))
            continue;
        passes[i].run(&graph);
        if (!graph.refusal && is_to_be_dumped(version->method, passes[i].name))
            dump_graph(&graph, passes[i].name);
    }
    ir_free(&graph);
    return graph.refusal;
}
