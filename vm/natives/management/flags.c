/* HotSpotDiagnosticMXBean: heap dumps, and the -XX flags, none of which can be changed while the program runs. */
#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/launch/flag_report.h"
#include "vm/launch/options.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/threads/call.h"

#include <string.h>

#define FLAG "com/sun/management/internal/Flag"
#define ORIGIN "com/sun/management/VMOption$Origin"

static VECTOR(struct property) flags MACHINE_STATE;

/* They include the collector and the heap's size, so they are settled. */
static void settle_flags(void)
{
    if (flags.count)
        return;
    LOCAL_TEXT(proposal);
    flag_report_list(&proposal);
    struct world_call call = {.operation = WORLD_settle, .output = {proposal.chars, proposal.length}};
    world_perform(&call);
    struct text texts = {0}; /* kept for good */
    const char *name = NULL;
    for (size_t left = world_take_texts(&call, &texts), at = 0; left > 0; left--, at += strlen(texts.chars + at) + 1) {
        if (name)
            vector_push(&flags, (struct property){name, texts.chars + at});
        name = name ? NULL : texts.chars + at;
    }
}

/* The library only prints the value of a flag that cannot be written, so a string serves for every type. */
static jref new_flag(struct property flag)
{
    jref name = string_new(options_flag(flag.name) ? "VM_CREATION" : "ERGONOMIC");
    ROOTED(name);
    jref origin = name ? call_static(ORIGIN, "valueOf", "(Ljava/lang/String;)L" ORIGIN ";", name).ref : 0;
    ROOTED(origin);
    name = exception_pending() ? 0 : string_new(flag.name);
    jref value = name ? string_new(flag.value) : 0;
    return value ? call_new(FLAG, "(Ljava/lang/String;Ljava/lang/Object;ZZL" ORIGIN ";)V", name, value, false, false,
                            origin)
                 : 0;
}

static bool is_among(const char *name, jref names)
{
    for (int32_t index = 0; index < array_length(names); index++) {
        LOCAL_TEXT(text);
        if (array_ref(names, index) && strcmp(string_to_utf8(array_ref(names, index), &text), name) == 0)
            return true;
    }
    return false;
}

NATIVE_SINCE(dump_heap, diagnostic_dump_heap,
             "com/sun/management/internal/HotSpotDiagnostic.dumpHeap0(Ljava/lang/String;Z)V")
{
    LOCAL_TEXT(path);
    if (!platform_string_bytes(args[1].ref, &path))
        return NO_VALUE;
    int64_t result = IO_ASK_PATH(dump_heap, text_chars(&path), 0);
    return result < 0 ? io_throw(result) : NO_VALUE;
}

NATIVE_ALIAS(native_do_nothing, FLAG ".initialize()V");

NATIVE(flag_count, FLAG ".getInternalFlagCount()I")
{
    settle_flags();
    return int_value((int32_t)flags.count);
}

/* Null for the names asks for all. */
NATIVE(flag_fetch, FLAG ".getFlags([Ljava/lang/String;[L" FLAG ";I)I")
{
    settle_flags();
    int32_t filled = 0;
    for (uint32_t index = 0; index < flags.count && filled < array_length(args[1].ref); index++) {
        if (args[0].ref && !is_among(flags.items[index].name, args[0].ref))
            continue;
        jref flag = new_flag(flags.items[index]);
        if (exception_pending())
            return NO_VALUE;
        array_set_ref(args[1].ref, filled++, flag);
    }
    return int_value(filled);
}

ARCHIVE_PART(settled_flags)
{
    ARCHIVE_EACH(archive, flag, &flags)
    {
        archive_text(archive, &flag->name);
        archive_text(archive, &flag->value);
        archive_require(archive, flag->name && flag->value, "a flag has no name or no value");
    }
}
