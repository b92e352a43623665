/* The Attach API, as far as a program can load a Java agent into itself, which Mockito does. HotSpot is spoken to over
 * a socket; here the two methods that would use it are replaced. */
#include "vm/classes/agent.h"
#include "vm/classlib/versions.h"
#include "vm/launch/options.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/world/world.h"

#define MACHINE "sun/tools/attach/VirtualMachineImpl"
#define ATTACH "(Lcom/sun/tools/attach/spi/AttachProvider;Ljava/lang/String;)V"
#define REFUSAL "of the Attach API, reprise supports only loading a Java agent into the program itself"

/* It is null once the machine is detached. */
static uint32_t socket_path_offset(jref machine)
{
    return class_declared_field(class_of(machine), SYMBOL("socket_path"))->offset;
}

NATIVE(attach_begin, MACHINE ".<init>" ATTACH)
{
    call_method(class_declared_method(class_of(args[0].ref)->super, SYMBOL("<init>"), SYMBOL(ATTACH)), args);
    if (exception_pending())
        return NO_VALUE;
    LOCAL_TEXT(process);
    text_printf(&process, "%ld", WORLD_ASK(process_id, 0));
    if (string_to_symbol(args[2].ref) != symbol_of(text_chars(&process)))
        return throw_new("java/io/IOException", REFUSAL);
    object_set_ref(args[0].ref, socket_path_offset(args[0].ref), args[2].ref);
    return NO_VALUE;
}

static bool has_word(jref words, int32_t index, const struct symbol *word)
{
    return index < array_length(words) && array_ref(words, index) && string_to_symbol(array_ref(words, index)) == word;
}

/* The library turns the code into its exceptions. */
static int load_agent(const char *option)
{
    enum { LOADED = 0, BAD_JAR = 100, FAILED_TO_START = 102 };
    LOCAL_TEXT(error);
    if (agent_start_from_option(AGENT_ATTACHED, option, &error))
        return LOADED;
    if (!exception_pending())
        return BAD_JAR;
    call_virtual(exception_take(), "printStackTrace", "()V");
    exception_take();
    return FAILED_TO_START;
}

NATIVE(attach_execute, MACHINE ".execute(Ljava/lang/String;[Ljava/lang/Object;)Ljava/io/InputStream;")
{
    enum { LIBRARY, IS_ABSOLUTE, OPTION, WORD_COUNT };
    jref words = args[2].ref;
    if (!object_ref(args[0].ref, socket_path_offset(args[0].ref)))
        return throw_new("java/io/IOException", "Detached from target VM");
    if (string_to_symbol(args[1].ref) != SYMBOL("load") || !has_word(words, LIBRARY, SYMBOL("instrument")) ||
        array_length(words) != WORD_COUNT || !array_ref(words, OPTION))
        return throw_new("java/io/IOException", REFUSAL);
    LOCAL_TEXT(option);
    LOCAL_TEXT(answer);
    if (library_version() >= 21 && !options_flag_is_on("EnableDynamicAgentLoading", true))
        text_printf(&answer, "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch "
                             "target VM.");
    else
        text_printf(&answer, "return code: %d\n", load_agent(string_to_utf8(array_ref(words, OPTION), &option)));
    jref bytes = array_new_bytes(answer.chars, answer.length);
    return ref_value(bytes ? call_new("java/io/ByteArrayInputStream", "([B)V", bytes) : 0);
}
