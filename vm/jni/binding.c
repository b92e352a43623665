/* Which function a native method runs: the one with its JNI name, or the one that RegisterNatives gave. */
#include "vm/classes/class_text.h"
#include "vm/classes/loader.h"
#include "vm/classlib/upcalls.h"
#include "vm/classlib/versions.h"
#include "vm/jni/jni.h"
#include "vm/jni/request.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"

#include <string.h>

/* Escapes modified UTF-8, in which each sequence is one UTF-16 unit, as the JNI specification says. */
static void append_escaped(struct text *name, const char *text, size_t length)
{
    static const char numbered[] = "_;[";
    for (const uint8_t *at = (const uint8_t *)text, *end = at + length; at < end;) {
        unsigned unit = *at++, following = unit >= 0xe0 ? 2 : unit >= 0xc0;
        for (unit &= following ? 0x3fU >> following : 0xff; following && at < end; following--)
            unit = unit << 6 | (*at++ & 0x3f);
        const char *special = unit && unit < 0x80 ? strchr(numbered, (int)unit) : NULL;
        if (special)
            text_printf(name, "_%d", (int)(special - numbered) + 1);
        else if (unit == '/' || unit - '0' < 10 || (unit | 0x20) - 'a' < 26)
            text_printf(name, "%c", unit == '/' ? '_' : (char)unit);
        else
            text_printf(name, "_0%04x", unit);
    }
}

static int64_t find_function(const struct method *method, const struct text *name)
{
    jref string = string_new(text_chars(name));
    ROOTED(string);
    /* For the warning about native access. */
    jref java_name = string && library_version() >= 25 ? string_new(method->name->text) : 0;
    if (exception_pending())
        return 0;
    return upcall(UPCALL_loader_find_native, loader_object(method->holder->loader), method->holder->mirror, string,
                  java_name)
        .j;
}

bool jni_bind(struct method *method)
{
    if (jni_member_of(method)->function)
        return true;
    LOCAL_TEXT(name);
    text_printf(&name, "Java_");
    append_escaped(&name, method->holder->name->text, method->holder->name->length);
    text_printf(&name, "_");
    append_escaped(&name, method->name->text, method->name->length);
    int64_t function = find_function(method, &name);
    if (!function && !exception_pending()) {
        const char *parameters = method->descriptor->text + 1;
        text_printf(&name, "__");
        append_escaped(&name, parameters, (size_t)(strrchr(parameters, ')') - parameters));
        function = find_function(method, &name);
    }
    if (!function && !exception_pending()) {
        LOCAL_TEXT(description);
        throw_new("java/lang/UnsatisfiedLinkError", "'%s'", describe_method(&description, method));
    }
    if (exception_pending())
        return false;
    jni_member_of(method)->function = function;
    return true;
}

SERVE(register_native)
{
    struct class *class = jni_class(operands[0]);
    const struct symbol *name = symbol_of(jni_text_at(call, 0));
    const struct symbol *descriptor = symbol_of(jni_text_at(call, name->length + 1));
    struct method *method = NULL;
    for (struct class *each = class; each && !method; each = each->super)
        method = class_declared_method(each, name, descriptor);
    LOCAL_TEXT(description);
    if (!method)
        throw_new("java/lang/NoSuchMethodError", "Method %s.%s%s not found", class_external_name(class), name->text,
                  descriptor->text);
    else if (!(method->access & ACC_NATIVE))
        throw_new("java/lang/NoSuchMethodError", "Method '%s' is not declared as native",
                  describe_method(&description, method));
    else
        jni_member_of(method)->function = operands[1];
    return exception_pending() ? -1 : 0;
}

SERVE(unregister_natives)
{
    struct class *class = jni_class(operands[0]);
    for (uint32_t i = 0; i < class->method_count; i++)
        if (class->methods[i].access & ACC_NATIVE)
            jni_member_of(&class->methods[i])->function = 0;
    return 0;
}
