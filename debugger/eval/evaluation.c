/* Walks an expression's tree. Types are those that the values have at run time, so no cast of a reference is needed. */
#include "debugger/eval/evaluation.h"

#include "base/buffer_items.h"
#include "debugger/core/occurrences.h"
#include "debugger/eval/display.h"
#include "debugger/eval/invocation.h"
#include "debugger/eval/operators.h"
#include "debugger/eval/scratch_machine.h"
#include "vm/inspect/objects.h"

#include <ctype.h>
#include <string.h>

enum { NAME_BYTES = 1024 };

#define REFUSE(...) problem_set(evaluation->problem, __VA_ARGS__)

static bool find_frame(const struct evaluation *evaluation, struct frame *frame)
{
    const struct thread *thread = ids_thread(evaluation->thread);
    return thread && frames_find(thread, evaluation->frame_index, frame);
}

static bool load(struct evaluation *evaluation, struct lvalue place, const char *name, struct datum *result)
{
    struct frame frame = {0};
    find_frame(evaluation, &frame);
    evaluation->place = place;
    return scope_read(&frame, place, result) || REFUSE("%s has no value here", name);
}

/* Whether the expression is a chain of names whose first is no variable; if so, `name` is that chain. */
static bool spell_free_name(const struct evaluation *evaluation, const struct expression *expression, char *name)
{
    struct frame frame;
    if (expression->kind == EXPRESSION_NAME) {
        snprintf(name, NAME_BYTES, "%s", expression->name);
        return strcmp(name, "$exception") != 0 &&
               (!find_frame(evaluation, &frame) || scope_find(&frame, name).kind == PLACE_NONE);
    }
    if (expression->kind != EXPRESSION_FIELD || !spell_free_name(evaluation, expression->left, name))
        return false;
    snprintf(name + strlen(name), NAME_BYTES - strlen(name), ".%s", expression->name);
    return true;
}

/* NULL if the expression does not name a class. */
static struct class *named_class(const struct evaluation *evaluation, const struct expression *expression)
{
    char name[NAME_BYTES];
    struct frame frame;
    if (!spell_free_name(evaluation, expression, name))
        return NULL;
    struct class *class = ids_likeliest_class(find_frame(evaluation, &frame) ? frame.method->holder : NULL, name);
    if (class || !evaluation->may_call || !evaluation->thread || !isupper((uint8_t)expression->name[0]))
        return class;
    static const char *const packages[] = {"", "java.lang.", "java.util."};
    for (size_t i = 0; i < COUNT_OF(packages) && !class; i++) {
        char whole[2 * NAME_BYTES];
        snprintf(whole, sizeof whole, "%s%s", packages[i], name);
        class = invocation_load(evaluation->thread, whole);
    }
    return class;
}

static bool evaluate_name(struct evaluation *evaluation, const char *name, struct datum *result)
{
    if (strcmp(name, "$exception") == 0) {
        *result =
            datum_of('L', ref_value(ids_thread(evaluation->thread) ? ids_thread(evaluation->thread)->exception : 0));
        return true;
    }
    struct frame frame;
    if (!find_frame(evaluation, &frame))
        return REFUSE("there is no frame here, and no class %s is loaded", name);
    struct lvalue place = scope_find(&frame, name);
    if (place.kind != PLACE_NONE)
        return load(evaluation, place, name, result);
    struct variable any = variables_of(frame.method);
    if (!variables_next(&any) && frame.method->info->max_locals)
        return REFUSE("%s is unknown here: %s has no names for its local variables; compile it with javac -g", name,
                      class_external_name(frame.method->holder));
    return REFUSE("%s is no variable, field or loaded class here", name);
}

static bool evaluate_target(struct evaluation *evaluation, const struct expression *member, struct datum *target)
{
    if (!evaluation_run(evaluation, member->left, target))
        return false;
    if (!datum_class(*target))
        return REFUSE("%s has no member %s", target->type == 'L' ? "null" : "a primitive value", member->name);
    return true;
}

static bool evaluate_field(struct evaluation *evaluation, const struct expression *expression, struct datum *result)
{
    const char *name = expression->name;
    struct datum target = {.type = 'L'};
    struct class *class = named_class(evaluation, expression->left);
    if (!class && !evaluate_target(evaluation, expression, &target))
        return false;
    jref object = datum_object(target);
    evaluation->place.kind = PLACE_NONE;
    if (class ? strcmp(name, "class") == 0 : datum_class(target)->component && strcmp(name, "length") == 0) {
        *result = class ? datum_of('L', ref_value(class->mirror)) : datum_of('I', int_value(array_length(object)));
        return true;
    }
    if (class && strcmp(name, "this") == 0) {
        struct frame frame;
        object = find_frame(evaluation, &frame) ? scope_enclosing_instance(&frame, class) : 0;
        *result = datum_of('L', ref_value(object));
        return object || REFUSE("no instance of %s encloses this frame", class_external_name(class));
    }
    class = class ? class : datum_class(target);
    const struct field *field = scope_field(class, name);
    if (!field)
        return REFUSE("%s has no field %s", class_external_name(class), name);
    if (!object && !(field->access & ACC_STATIC))
        return REFUSE("the field %s of %s is not static", name, class_external_name(class));
    return load(evaluation, scope_place_of(object, field), name, result);
}

static bool evaluate_element(struct evaluation *evaluation, const struct expression *expression, struct datum *result)
{
    struct datum array, index;
    if (!evaluation_run(evaluation, expression->left, &array) || !evaluation_run(evaluation, expression->right, &index))
        return false;
    const struct class *class = datum_class(array);
    index = datum_unboxed(index);
    if (!class || !class->component || datum_widening(index.type, 'I') < 0)
        return REFUSE("[] needs an array and an int");
    int32_t length = array_length(datum_object(array));
    if (index.value.i < 0 || index.value.i >= length)
        return REFUSE("index %d is out of bounds for length %d", index.value.i, length);
    uint64_t offset = ARRAY_HEADER_BYTES + ((uint64_t)index.value.i << class->element_shift);
    return load(evaluation, (struct lvalue){PLACE_HEAP, class->name->text[1], array.object, offset, NULL},
                "the element", result);
}

static FILE *begin_text(struct evaluation *evaluation)
{
    static size_t length;
    char **text = problem_require_memory(calloc(1, sizeof *text));
    BUFFER_PUSH(&evaluation->texts, char **, text);
    return problem_require_memory(open_memstream(text, &length));
}

static const char *end_text(struct evaluation *evaluation, FILE *stream)
{
    fclose(stream);
    return *BUFFER_ITEMS(&evaluation->texts, char **)[BUFFER_COUNT(&evaluation->texts, char **) - 1];
}

static bool call(struct evaluation *evaluation, struct method_invocation *calling, struct datum *result)
{
    evaluation->wanted_call = !evaluation->may_call;
    if (!evaluation->may_call)
        return REFUSE("no method can be called here");
    calling->thread = evaluation->thread;
    calling->is_virtual = true;
    if (!invocation_perform(calling, evaluation->problem))
        return false;
    *result = calling->result;
    if (!calling->exception)
        return true;
    FILE *stream = begin_text(evaluation);
    display_exception(stream, ids_object(calling->exception));
    return REFUSE("the call threw %s", end_text(evaluation, stream));
}

static bool call_named(struct evaluation *evaluation, const struct expression *expression,
                       struct method_invocation *calling, struct datum *result)
{
    const char *name = expression->name;
    if (!evaluation->may_call)
        return call(evaluation, calling, result);
    struct class *class = expression->left ? named_class(evaluation, expression->left) : NULL;
    struct frame frame;
    if (!expression->left) {
        if (!find_frame(evaluation, &frame))
            return REFUSE("there is no frame here to find %s in", name);
        class = frame.method->holder;
        calling->receiver = datum_of('L', ref_value(frame_receiver(&frame)));
    } else if (!class) {
        if (!evaluate_target(evaluation, expression, &calling->receiver))
            return false;
        class = datum_class(calling->receiver);
    }
    LOCAL_BUFFER(arguments);
    for (const struct expression *each = expression->right; each; each = each->next)
        if (!evaluation_run(evaluation, each, BUFFER_PUSH(&arguments, struct datum, {0})))
            return false;
    calling->arguments = BUFFER_ITEMS(&arguments, struct datum);
    calling->argument_count = BUFFER_COUNT(&arguments, struct datum);
    for (struct class *each = class; each && !calling->method; each = expression->left ? NULL : scope_outer_class(each))
        calling->method = invocation_choose(each, name, calling->arguments, calling->argument_count);
    if (!calling->method)
        return REFUSE("%s has no method %s for such arguments", class_external_name(class), name);
    struct class *actual = datum_class(calling->receiver);
    if (!(calling->method->access & ACC_STATIC) && (!actual || !class_is_subtype(actual, calling->method->holder)))
        return REFUSE("the method %s of %s is not static", name, class_external_name(calling->method->holder));
    return call(evaluation, calling, result);
}

static bool stringify(struct evaluation *evaluation, struct datum *datum)
{
    if (!datum_class(*datum) || datum_is_string(*datum) || datum_is_primitive(datum_unboxed(*datum)))
        return true;
    struct method_invocation calling = {.method = invocation_choose(datum_class(*datum), "toString", NULL, 0),
                                        .receiver = *datum};
    return call(evaluation, &calling, datum);
}

static bool concatenate(struct evaluation *evaluation, struct datum left, struct datum right, struct datum *result)
{
    if (!stringify(evaluation, &left) || !stringify(evaluation, &right))
        return false;
    FILE *stream = begin_text(evaluation);
    display_as_string(stream, left);
    display_as_string(stream, right);
    *result = (struct datum){DATUM_TEXT, .text = end_text(evaluation, stream)};
    return true;
}

/* A string that the machine does not have can only be compared by its content. */
static bool are_same(struct evaluation *evaluation, struct datum left, struct datum right)
{
    if (left.type == 'L' && right.type == 'L')
        return left.object == right.object;
    struct datum empty = {DATUM_TEXT, .text = ""};
    return datum_is_string(left) && datum_is_string(right) && concatenate(evaluation, left, empty, &left) &&
           concatenate(evaluation, right, empty, &right) && strcmp(left.text, right.text) == 0;
}

static bool evaluate_condition(struct evaluation *evaluation, const struct expression *expression, struct datum *result)
{
    if (!evaluation_run(evaluation, expression, result))
        return false;
    *result = datum_unboxed(*result);
    return result->type == 'Z' || REFUSE("a condition must be a boolean");
}

static bool evaluate_binary(struct evaluation *evaluation, const struct expression *expression, struct datum *result)
{
    const char *name = expression->name;
    if (strcmp(name, "&&") == 0 || strcmp(name, "||") == 0)
        return evaluate_condition(evaluation, expression->left, result) &&
               (result->value.i == (*name == '|') || evaluate_condition(evaluation, expression->right, result));
    struct datum left, right;
    if (!evaluation_run(evaluation, expression->left, &left) || !evaluation_run(evaluation, expression->right, &right))
        return false;
    if (*name == '+' && (datum_is_string(left) || datum_is_string(right)))
        return concatenate(evaluation, left, right, result);
    if (strchr("=!", *name) && !datum_is_primitive(left) && !datum_is_primitive(right)) {
        *result = datum_of('Z', bool_value(are_same(evaluation, left, right) == (*name == '=')));
        return true;
    }
    return operators_binary(name, datum_unboxed(left), datum_unboxed(right), result, evaluation->problem);
}

static bool evaluate_on_operand(struct evaluation *evaluation, const struct expression *expression,
                                struct datum *result)
{
    struct datum operand;
    if (!evaluation_run(evaluation, expression->left, &operand))
        return false;
    if (expression->kind == EXPRESSION_INSTANCEOF) {
        struct class *actual = datum_class(operand), *wanted = ids_likeliest_class(actual, expression->name);
        *result = datum_of('Z', bool_value(actual && wanted && class_is_subtype(actual, wanted)));
        return true;
    }
    operand = datum_unboxed(operand);
    if (expression->kind == EXPRESSION_UNARY)
        return operators_unary(expression->name[0], operand, result, evaluation->problem);
    *result = datum_convert(operand, expression->literal.type);
    return (datum_is_primitive(operand) && operand.type != 'Z') || REFUSE("only a number can be cast to a number");
}

static bool evaluate_value(struct evaluation *evaluation, const struct expression *expression, struct datum *result)
{
    switch (expression->kind) {
    case EXPRESSION_LITERAL:
        *result = expression->literal;
        return !result->object || datum_object(*result) ||
               REFUSE("no object #%u is reachable at this instant", result->object);
    case EXPRESSION_CALL:
        return call_named(evaluation, expression, &(struct method_invocation){.receiver.type = 'L'}, result);
    case EXPRESSION_BINARY:
        return evaluate_binary(evaluation, expression, result);
    case EXPRESSION_CHOICE:
        return evaluate_condition(evaluation, expression->left, result) &&
               evaluation_run(evaluation, result->value.i ? expression->right : expression->right->next, result);
    default:
        return evaluate_on_operand(evaluation, expression, result);
    }
}

bool evaluation_run(struct evaluation *evaluation, const struct expression *expression, struct datum *result)
{
    *result = (struct datum){.type = 'V'};
    evaluation->place.kind = PLACE_NONE;
    if (expression->kind == EXPRESSION_NAME)
        return evaluate_name(evaluation, expression->name, result);
    if (expression->kind == EXPRESSION_FIELD)
        return evaluate_field(evaluation, expression, result);
    if (expression->kind == EXPRESSION_ELEMENT)
        return evaluate_element(evaluation, expression, result);
    bool has_value = evaluate_value(evaluation, expression, result);
    evaluation->place.kind = PLACE_NONE;
    return has_value;
}

void evaluation_display(struct evaluation *evaluation, FILE *stream, struct datum result)
{
    struct class *class = datum_class(result);
    const struct method *own = class ? invocation_choose(class, "toString", NULL, 0) : NULL;
    bool is_plain = !own || !own->holder->super || datum_is_string(result) || class->kind == CLASS_MIRROR ||
                    datum_is_primitive(datum_unboxed(result)) || own->holder->name == SYMBOL("java/lang/Enum");
    if (is_plain || !evaluation->may_call || occurrences_now.moment.kind == MOMENT_END) {
        display_fully(stream, result);
        return;
    }
    (frames_is_library(class) ? display_briefly : display_fully)(stream, result);
    fputc(' ', stream);
    if (stringify(evaluation, &result))
        display_briefly(stream, result);
    else
        fprintf(stream, "(toString: %s)", evaluation->problem->text);
}

void evaluation_end(struct evaluation *evaluation)
{
    BUFFER_EACH (char **, text, &evaluation->texts) {
        free(**text);
        free(*text);
    }
    buffer_free(&evaluation->texts);
    if (evaluation->may_call)
        scratch_machine_discard();
}

enum condition_outcome evaluation_of_condition(const struct expression *condition, struct problem *problem)
{
    struct evaluation evaluation = {.thread = current_thread->id, .problem = problem};
    struct datum result;
    bool is_boolean = evaluation_run(&evaluation, condition, &result) &&
                      ((result = datum_unboxed(result)).type == 'Z' || problem_set(problem, "it is no boolean"));
    evaluation_end(&evaluation);
    return !is_boolean ? CONDITION_FAILED : result.value.i ? CONDITION_TRUE : CONDITION_FALSE;
}
