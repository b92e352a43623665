/* jdk.internal.loader.NativeLibraries. The JDK's own libraries count as built in: their natives are the VM's, and their
 * files, which would call the host behind the world's back, are never opened. */
#include "vm/natives/native.h"
#include "vm/runtime/exception.h"
#include "vm/runtime/java_string.h"

#include <string.h>

#define LIBRARIES "jdk/internal/loader/NativeLibraries"
#define LIBRARY "L" LIBRARIES "$NativeLibraryImpl;"

static const char *const built_in[] = {"attach", "awt",        "extnet",         "instrument", "jaas", "java",
                                       "jimage", "management", "management_ext", "net",        "nio",  "prefs",
                                       "rmi",    "zip"};

NATIVE(libraries_find_built_in, LIBRARIES ".findBuiltinLib(Ljava/lang/String;)Ljava/lang/String;")
{
    const struct symbol *file = string_to_symbol(args[0].ref);
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        LOCAL_TEXT(candidate);
        text_printf(&candidate, "lib%s.so", built_in[i]);
        if (strcmp(text_chars(&candidate), file->text) == 0)
            return ref_value(string_new(built_in[i]));
    }
    return NO_VALUE;
}

NATIVE(libraries_load, LIBRARIES ".load(" LIBRARY "Ljava/lang/String;ZZZ)Z")
{
    if (args[2].i && string_to_symbol(args[1].ref) == SYMBOL("attach"))
        return throw_new("java/lang/UnsupportedOperationException",
                         "reprise does not support the Attach API: start an agent with -javaagent");
    if (args[2].i)
        return bool_value(true);
    LOCAL_TEXT(path);
    return throw_new("java/lang/UnsatisfiedLinkError", "%s: reprise does not load JNI libraries",
                     string_to_utf8(args[1].ref, &path));
}

/* A built-in library has no symbols to look up, and nothing to release. */
NATIVE_ALIAS(native_do_nothing, LIBRARIES ".findEntry0(" LIBRARY "Ljava/lang/String;)J");
NATIVE_ALIAS(native_do_nothing, LIBRARIES ".unload(Ljava/lang/String;ZZJ)V");
