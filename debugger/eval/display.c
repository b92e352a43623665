/* Reads objects field by field. */
#include "debugger/eval/display.h"

#include "base/printable.h"
#include "base/problem.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/objects.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENTS = 100, MOST_CHARACTERS = 1000, DOUBLE_DIGITS = 17 };

static ssize_t pass_lines(void *cookie, const char *bytes, size_t length)
{
    struct buffer *line = cookie;
    for (size_t i = 0; i < length; i++) {
        buffer_append(line, bytes[i] ? &bytes[i] : "\\x00", bytes[i] ? 1 : 4);
        if (bytes[i] != '\n')
            continue;
        buffer_append(line, "", 1);
        printable_print_lines(stdout, (char *)line->data);
        line->length = 0;
    }
    return (ssize_t)length;
}

FILE *display_output(void)
{
    static FILE *stream;
    static struct buffer line;
    if (!stream) {
        stream = problem_require_memory(fopencookie(&line, "w", (cookie_io_functions_t){.write = pass_lines}));
        setvbuf(stream, NULL, _IOLBF, 0);
    }
    return stream;
}

/* With the fewest digits that tell it from its neighbours, laid out as Double.toString does. */
static void print_real(FILE *stream, double real, bool is_float)
{
    if (!isfinite(real)) {
        fputs(isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity", stream);
        return;
    }
    char text[DOUBLE_DIGITS * 2];
    int decimals = 0;
    do
        snprintf(text, sizeof text, "%.*e", ++decimals, real);
    while ((is_float ? strtof(text, NULL) : strtod(text, NULL)) != real);
    char *end = strchr(text, 'e');
    int exponent = (int)strtol(end + 1, NULL, 10);
    if (exponent < -3 || exponent >= 7)
        fprintf(stream, "%.*sE%d", (int)(end - text), text, exponent);
    else
        fprintf(stream, "%.*f", decimals - (end[-1] == '0') > exponent ? decimals - (end[-1] == '0') - exponent : 1,
                strtod(text, NULL));
}

static void print_character(FILE *stream, uint16_t unit)
{
    if (unit < 0x80)
        fputc(unit, stream);
    else if (unit < 0x800)
        fprintf(stream, "%c%c", 0xc0 | unit >> 6, 0x80 | (unit & 0x3f));
    else
        fprintf(stream, "%c%c%c", 0xe0 | unit >> 12, 0x80 | (unit >> 6 & 0x3f), 0x80 | (unit & 0x3f));
}

static void print_quoted(FILE *stream, const char *text, size_t length, char quote)
{
    static const char special[] = "\b\t\n\f\r\\";
    fputc(quote, stream);
    size_t i = 0;
    for (; i < length && (i < MOST_CHARACTERS || (text[i] & 0xc0) == 0x80); i++) {
        const char *found = memchr(special, text[i], sizeof special - 1);
        if (found || text[i] == quote)
            fprintf(stream, "\\%c", found ? "btnfr\\"[found - special] : quote);
        else
            fprintf(stream, (uint8_t)text[i] < ' ' ? "\\u%04x" : "%c", text[i]);
    }
    fprintf(stream, "%c%s", quote, i < length ? "..." : "");
}

bool display_as_string(FILE *stream, struct datum datum)
{
    datum = datum_unboxed(datum);
    LOCAL_TEXT(text);
    if (datum.type == 'Z')
        fputs(datum.value.i ? "true" : "false", stream);
    else if (datum.type == 'C')
        print_character(stream, (uint16_t)datum.value.i);
    else if (datum.type == 'F' || datum.type == 'D')
        print_real(stream, datum_convert(datum, 'D').value.d, datum.type == 'F');
    else if (datum_is_primitive(datum))
        fprintf(stream, "%" PRId64, datum_convert(datum, 'J').value.j);
    else if (datum.type == DATUM_TEXT)
        fputs(datum.text, stream);
    else if (!datum_object(datum))
        fputs(datum.type == 'V' ? "void" : "null", stream);
    else if (datum_is_string(datum) && object_peek_ref(datum_object(datum), LIBRARY_FIELD(string_bytes)))
        fputs(string_to_utf8(datum_object(datum), &text), stream);
    else
        return false;
    return true;
}

void display_class(FILE *stream, const struct class *class)
{
    if (class->component) {
        display_class(stream, class->component);
        fputs("[]", stream);
    } else {
        fputs(class_external_name((struct class *)class), stream);
    }
}

static jref constant_name(jref object)
{
    for (const struct class *class = class_of(object); class; class = class->super)
        if (class->name == SYMBOL("java/lang/Enum"))
            return object_peek_ref(object, LIBRARY_FIELD(enum_name));
    return 0;
}

/* Whether that says all about it. */
static bool print_summary(FILE *stream, struct datum datum)
{
    datum = datum_unboxed(datum);
    char *text = NULL;
    size_t length = 0;
    FILE *plain = problem_require_memory(open_memstream(&text, &length));
    jref object = datum_object(datum), name = object ? constant_name(object) : 0;
    bool is_simple = display_as_string(plain, name ? datum_of('L', ref_value(name)) : datum);
    fclose(plain);
    if (is_simple && (datum.type == 'C' || datum_is_string(datum)))
        print_quoted(stream, text, length, datum.type == 'C' ? '\'' : '"');
    else
        fputs(text, stream);
    free(text);
    if (is_simple)
        return true;
    const struct class *class = class_of(object), *mirrored = class->kind == CLASS_MIRROR ? mirror_class(object) : NULL;
    display_class(stream, mirrored ? mirrored : class->component ? class->component : class);
    if (class->component)
        fprintf(stream, "[%d]", array_length(object));
    fprintf(stream, "%s#%u", mirrored ? ".class" : "", datum.object);
    return mirrored;
}

void display_briefly(FILE *stream, struct datum datum)
{
    print_summary(stream, datum);
}

static void print_fields(FILE *stream, jref object, const struct class *class, const char **separator)
{
    if (class->super)
        print_fields(stream, object, class->super, separator);
    for (const struct field *field = class->fields; field != class->fields + class->field_count; field++) {
        if (field->access & ACC_STATIC || !field->info)
            continue;
        char type = field->descriptor->text[0];
        fprintf(stream, "%s%s = ", *separator, field->name->text);
        display_briefly(stream, datum_of(type, object_peek(object, field->offset, type)));
        *separator = ", ";
    }
}

void display_fully(FILE *stream, struct datum datum)
{
    if (print_summary(stream, datum))
        return;
    jref object = datum_object(datum);
    const struct class *class = class_of(object);
    const char *separator = "";
    fputs(" {", stream);
    print_fields(stream, object, class, &separator);
    for (int32_t i = 0; class->component && i < array_length(object) && i < MOST_ELEMENTS; i++) {
        char type = class->name->text[1];
        fputs(i ? ", " : "", stream);
        size_t offset = ARRAY_HEADER_BYTES + ((size_t)i << class->element_shift);
        display_briefly(stream, datum_of(type, object_peek(object, offset, type)));
    }
    fputs(class->component && array_length(object) > MOST_ELEMENTS ? ", ...}" : "}", stream);
}

void display_frame(FILE *stream, struct method *method, uint32_t offset)
{
    LOCAL_TEXT(text);
    stack_describe_frame(&text, method, offset);
    fputs(text_chars(&text), stream);
}

void display_thread(FILE *stream, const struct thread *thread)
{
    LOCAL_TEXT(text);
    stack_describe_thread_name(&text, thread);
    print_quoted(stream, text_chars(&text), text.length, '"');
}

void display_exception(FILE *stream, jref exception)
{
    display_class(stream, class_of(exception));
    jref message = object_peek_ref(exception, LIBRARY_FIELD(throwable_message));
    if (message) {
        fputs(": ", stream);
        display_as_string(stream, datum_of('L', ref_value(message)));
    }
}
