/* Threads, frames and variables. The client names a frame or an object by a number, which is its place in a table. */
#include "base/buffer_items.h"
#include "base/printable.h"
#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "debugger/dap/requests.h"
#include "debugger/eval/display.h"
#include "debugger/eval/evaluation.h"
#include "debugger/eval/variables.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { MAIN_THREAD = 1, MOST_ELEMENTS = 1000 };

struct dap_reference {
    uint32_t thread, frame_index;
    uint32_t object; /* 0 for a frame */
};

struct variable_search {
    const char *wanted;
    json_t *data_id;
};

static struct buffer references;

void dap_forget_references(void)
{
    references.length = 0;
}

static json_int_t refer_to(struct dap_reference reference)
{
    BUFFER_PUSH(&references, struct dap_reference, reference);
    return (json_int_t)BUFFER_COUNT(&references, struct dap_reference);
}

/* All zero if there is none. */
static struct dap_reference reference_in(const json_t *arguments, const char *name)
{
    uint64_t index = (uint64_t)dap_integer(arguments, name) - 1;
    return index < BUFFER_COUNT(&references, struct dap_reference)
               ? BUFFER_ITEMS(&references, struct dap_reference)[index]
               : (struct dap_reference){0};
}

DAP(threads)
{
    json_t *threads = json_array();
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger) {
        LOCAL_TEXT(name);
        if (!thread->object)
            continue;
        stack_describe_thread_name(&name, thread);
        json_array_append_new(threads,
                              json_pack("{si so}", "id", (int)thread->id, "name", printable_json(text_chars(&name))));
    }
    /* A client steps back only in a thread. */
    if (!json_array_size(threads))
        json_array_append_new(threads, json_pack("{si ss}", "id", MAIN_THREAD, "name", "main"));
    return json_pack("{so}", "threads", threads);
}

/* Of several files with the class's name, the one of its package. NULL if there is none. */
static json_t *source_of(const struct class *class)
{
    const char *name = class->file->source_file ? class->file->source_file->text : "",
               *slash = strrchr(class->name->text, '/');
    json_t *paths = json_object_get(dap.sources, name), *path;
    LOCAL_TEXT(end);
    text_printf(&end, "%s%.*s/%s", slash ? "/" : "", slash ? (int)(slash - class->name->text) : 0, class->name->text,
                name);
    size_t index;
    json_array_foreach(paths, index, path)
    {
        const json_t *declared = json_object_get(dap.folders, json_string_value(path));
        size_t length = json_string_length(path), folder_length = slash ? (size_t)(slash + 1 - class->name->text) : 0;
        if (declared && (json_string_length(declared) != folder_length ||
                         strncmp(json_string_value(declared), class->name->text, folder_length) != 0))
            continue;
        bool is_in_package =
            length >= end.length && strcmp(json_string_value(path) + length - end.length, end.chars) == 0;
        if (declared || is_in_package || (json_array_size(paths) == 1 && !frames_is_library(class)))
            return json_pack("{ss sO}", "name", name, "path", path);
    }
    return NULL;
}

DAP(stackTrace)
{
    const struct thread *thread = ids_thread((uint32_t)dap_integer(arguments, "threadId"));
    json_int_t first = dap_integer(arguments, "startFrame"), most = dap_integer(arguments, "levels") ?: INT32_MAX,
               total = 0;
    json_t *shown = json_array();
    LOCAL_BUFFER(frames);
    if (thread)
        frames_list(thread, &frames);
    for (uint32_t i = 0; i < BUFFER_COUNT(&frames, struct frame); i++) {
        const struct frame *frame = BUFFER_ITEMS(&frames, struct frame) + i;
        if (frame->method->marks & MARK_HIDDEN || total++ < first || (json_int_t)json_array_size(shown) >= most)
            continue;
        int line = frames_line(frame->method, frame->offset);
        json_t *source = line > 0 ? source_of(frame->method->holder) : NULL;
        json_array_append_new(shown, json_pack("{sI so so* si si ss}", "id",
                                               refer_to((struct dap_reference){thread->id, .frame_index = i}), "name",
                                               DISPLAYED(display_frame(stream, frame->method, frame->offset)), "source",
                                               source, "line", source ? line - 1 + dap.first_line : 0, "column",
                                               source ? 1 : 0, "presentationHint", source ? "normal" : "subtle"));
    }
    return json_pack("{so sI}", "stackFrames", shown, "totalFrames", total);
}

DAP(scopes)
{
    return json_pack("{s[{ss ss sI sb}]}", "scopes", "name", "Locals", "presentationHint", "locals",
                     "variablesReference", dap_integer(arguments, "frameId"), "expensive", false);
}

static bool visit_variables(struct variable_visitor *visitor, const json_t *arguments, json_int_t first,
                            json_int_t count, struct problem *problem)
{
    struct dap_reference reference = reference_in(arguments, "variablesReference");
    const struct thread *thread = ids_thread(reference.thread);
    if (ids_object(reference.object))
        variables_visit_members(visitor, ids_object(reference.object), first, count);
    else if (thread && frames_find(thread, reference.frame_index, &visitor->frame))
        variables_visit_locals(visitor);
    else
        return problem_set(problem, "the run has moved since that was shown");
    return true;
}

/* Adds what lets the client open it. */
static json_t *openable(json_t *described, struct datum datum)
{
    jref object = datum_is_string(datum) ? 0 : datum_object(datum);
    json_object_set_new(described, "variablesReference",
                        json_integer(object ? refer_to((struct dap_reference){.object = datum.object}) : 0));
    if (object && class_of(object)->component)
        json_object_set_new(described, "indexedVariables", json_integer(array_length(object)));
    return described;
}

static void list_variable(struct variable_visitor *visitor, const char *name, struct lvalue place)
{
    struct datum datum = {.type = 'V'};
    json_t *value = scope_read(&visitor->frame, place, &datum) ? DISPLAYED(display_briefly(stream, datum))
                                                               : json_string("<no longer kept>");
    json_array_append_new(visitor->context,
                          openable(json_pack("{so so}", "name", printable_json(name), "value", value), datum));
}

DAP(variables)
{
    struct variable_visitor visitor = {list_variable, .context = json_array()};
    /* An array has no named variables, and a client that pages asks for those too. */
    bool wants_none = strcmp(dap_text(arguments, "filter"), "named") == 0;
    if (visit_variables(&visitor, arguments, dap_integer(arguments, "start"), wants_none ? 0 : dap_integer(arguments, "count") ?: MOST_ELEMENTS, problem))
        return json_pack("{so}", "variables", visitor.context);
    json_decref(visitor.context);
    return NULL;
}

static json_t *data_id(struct lvalue place)
{
    jref holder = place.kind == PLACE_HEAP ? ids_object(place.holder) : 0;
    return holder ? json_sprintf("%u/%u:%" PRIu64 ":%s", place.holder, ids_shape(holder), place.offset,
                                 place.field ? place.field->name->text : "")
                  : NULL;
}

static void note_place(struct variable_visitor *visitor, const char *name, struct lvalue place)
{
    struct variable_search *search = visitor->context;
    if (!search->data_id && strcmp(name, search->wanted) == 0)
        search->data_id = data_id(place);
}

/* The caller ends the evaluation. */
static bool evaluate(const json_t *arguments, const char *text, struct evaluation *evaluation, struct datum *result)
{
    struct dap_reference frame = reference_in(arguments, "frameId");
    evaluation->thread = frame.thread;
    evaluation->frame_index = frame.frame_index;
    /* A result may point into it. */
    static struct expression *expression;
    if (expression)
        expression_free(expression);
    expression = expression_parse(text, evaluation->problem);
    if (!expression)
        return false;
    evaluation->may_call = evaluation->may_call && expression_has_call(expression);
    return evaluation_run(evaluation, expression, result);
}

DAP(dataBreakpointInfo)
{
    const char *name = dap_text(arguments, "name");
    struct variable_search search = {.wanted = name};
    struct variable_visitor visitor = {note_place, .context = &search};
    if (json_object_get(arguments, "variablesReference")) {
        visit_variables(&visitor, arguments, *name == '[' ? strtol(name + 1, NULL, 10) : 0, 1, problem);
    } else {
        struct evaluation evaluation = {.problem = problem};
        struct datum value;
        search.data_id = evaluate(arguments, name, &evaluation, &value) ? data_id(evaluation.place) : NULL;
        evaluation_end(&evaluation);
    }
    return json_pack("{so? ss s[s]}", "dataId", search.data_id, "description",
                     search.data_id ? name : "only a field or an element can be watched", "accessTypes", "write");
}

/* What a call has made is gone with its copy of the machine, so that is shown whole and cannot be opened. */
DAP(evaluate)
{
    struct evaluation evaluation = {.may_call = strcmp(dap_text(arguments, "context"), "hover") != 0,
                                    .problem = problem};
    struct datum value;
    json_t *body = NULL;
    if (evaluate(arguments, dap_text(arguments, "expression"), &evaluation, &value))
        body = openable(json_pack("{so}", "result", DISPLAYED(evaluation_display(&evaluation, stream, value))),
                        evaluation.may_call ? (struct datum){.type = 'V'} : value);
    evaluation_end(&evaluation);
    return body;
}
