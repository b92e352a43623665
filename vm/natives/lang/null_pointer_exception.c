/* java.lang.NullPointerException, whose message is worked out only when it is asked for. */
#include "vm/classfile/null_message.h"
#include "vm/launch/options.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/java_string.h"

NATIVE(null_pointer_message, "java/lang/NullPointerException.getExtendedNPEMessage()Ljava/lang/String;")
{
    struct method *method = NULL;
    uint32_t offset = 0;
    if (!options_flag_is_on("ShowCodeDetailsInExceptionMessages", true) ||
        !backtrace_top(args[0].ref, &method, &offset) || !method->info || offset >= method->info->code_length)
        return NO_VALUE;
    LOCAL_TEXT(message);
    if (!null_message_append(&message, method->holder->file, method->info, offset))
        return NO_VALUE;
    return ref_value(string_new(text_chars(&message)));
}
