/* jdk.internal.loader.NativeLibraries and RawNativeLibraries. The JDK's libraries for files, sockets and the VM count
 * as built in: their natives are the VM's, since they would call the host behind the world's back. */
#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/upcalls.h"
#include "vm/jni/jni.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/natives/desktop.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/offheap/shared_memory.h"
#include "vm/threads/call.h"

#include <string.h>

#define LIBRARIES "jdk/internal/loader/NativeLibraries"
#define LIBRARY_CLASS LIBRARIES "$NativeLibraryImpl"
#define LIBRARY "L" LIBRARY_CLASS ";"
#define RAW_LIBRARIES "jdk/internal/loader/RawNativeLibraries"
#define RAW_LIBRARY_CLASS RAW_LIBRARIES "$RawNativeLibraryImpl"
#define LINK_ERROR "java/lang/UnsatisfiedLinkError"
#define HANDLE(library) OBJECT_FIELD(int64_t, library, KNOWN_FIELD(LIBRARY_CLASS, "handle"))

static const char built_in[] = "attach extnet instrument jaas java jimage management management_agent management_ext "
                               "net nio prefs rmi sctp zip";

static bool is_library_built_in(const char *name)
{
    if (strcmp(name, "awt") == 0)
        return !desktop_needs_library();
    /* Only Red Hat's builds have it. With any other, the name is free for a user's library. */
    if (strcmp(name, "systemconf") == 0)
        return revision_has(CHANGE_built_in_systemconf) &&
               loader_find_loaded(loader_boot(), SYMBOL("java/security/SystemConfigurator"));
    return option_is_among(name, built_in);
}

NATIVE(libraries_find_built_in, LIBRARIES ".findBuiltinLib(Ljava/lang/String;)Ljava/lang/String;")
{
    const char *rest = option_after(string_to_symbol(args[0].ref)->text, "lib");
    const char *suffix = rest ? strrchr(rest, '.') : NULL;
    if (!suffix || strcmp(suffix, ".so") != 0)
        return NO_VALUE;
    LOCAL_TEXT(text);
    text_append(&text, rest, (size_t)(suffix - rest));
    const char *name = text_chars(&text);
    return ref_value(is_library_built_in(name) ? string_new(name) : 0);
}

static int64_t find_symbol(int64_t handle, const char *name)
{
    struct world_call call = IO_PATH_CALL(library_symbol, name, handle);
    return world_perform(&call) > 0 ? call.result : 0;
}

static int64_t open_of_jdk(const char *file)
{
    LOCAL_TEXT(path);
    text_printf(&path, "%s/lib/%s", options_property("java.home"), file);
    return IO_ASK_PATH(library_open, text_chars(&path), 0);
}

static bool has_opened_java MACHINE_STATE;

ARCHIVE_PART(native_libraries)
{
    ARCHIVE_NUMBER(archive, has_opened_java);
}

/* A library may link to these two without saying where they are, since `java` has always loaded them. HotSpot is not
 * started, and libjava.so serves only with its helpers for strings and exceptions. False with an exception pending. */
static bool open_what_java_would_have(void)
{
    if (has_opened_java)
        return true;
    int64_t java = open_of_jdk("server/libjvm.so") > 0 ? open_of_jdk("libjava.so") : 0;
    int64_t set_encoding = java > 0 ? find_symbol(java, "InitializeEncoding") : 0;
    jref key = set_encoding ? string_new("sun.jnu.encoding") : 0;
    jref encoding = key ? upcall(UPCALL_system_property, key).ref : 0;
    if (encoding)
        jni_call_with_text(set_encoding, string_to_symbol(encoding)->text);
    has_opened_java = !exception_pending();
    return has_opened_java;
}

static struct class *requester_of(jref library)
{
    return mirror_class(object_ref(library, KNOWN_FIELD(LIBRARY_CLASS, "fromClass")));
}

/* False with an exception pending. */
static bool run_on_load(int64_t handle, jref library, const char *path)
{
    int64_t hook = find_symbol(handle, "JNI_OnLoad");
    int32_t version = hook ? jni_call_hook(hook, requester_of(library)->loader) : 0;
    if (exception_pending())
        return false;
    if (!hook || jni_has_version(version))
        return true;
    throw_new(LINK_ERROR, "unsupported JNI version 0x%08X required by %s", (unsigned)version, path);
    return false;
}

/* The arguments begin with the library, its path and whether it is built in. */
static union value load_library(const union value *args, bool is_jni, bool exists)
{
    bool is_built_in = args[2].i;
    if (is_built_in)
        return bool_value(true);
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[1].ref, &text);
    if (!path || !open_what_java_would_have())
        return NO_VALUE;
    if (desktop_owns(requester_of(args[0].ref)) && !desktop_needs_library() && !desktop_load_library())
        return NO_VALUE;
    struct world_call call = IO_PATH_CALL(library_open, path, 0);
    int64_t handle = io_perform(&call);
    if (handle <= 0) {
        LOCAL_TEXT(reason);
        world_take_texts(&call, &reason);
        return exists ? throw_new(LINK_ERROR, "%s: %s", path, text_chars(&reason)) : bool_value(false);
    }
    shared_memory_begin();
    if (is_jni && !run_on_load(handle, args[0].ref, path)) {
        WORLD_ASK(library_close, handle);
        return NO_VALUE;
    }
    HANDLE(args[0].ref) = handle;
    return bool_value(true);
}

NATIVE(libraries_load, LIBRARIES ".load(" LIBRARY "Ljava/lang/String;ZZZ)Z")
{
    return load_library(args, args[3].i, args[4].i);
}

NATIVE_SINCE(later_jdks, libraries_load_jni, LIBRARIES ".load(" LIBRARY "Ljava/lang/String;ZZ)Z")
{
    return load_library(args, true, args[3].i);
}

NATIVE_SINCE(later_jdks, library_find_entry, "jdk/internal/loader/NativeLibrary.findEntry0(JLjava/lang/String;)J")
{
    LOCAL_TEXT(name);
    return long_value(args[0].j ? find_symbol(args[0].j, string_to_utf8(args[2].ref, &name)) : 0);
}

/* A built-in library has no handle. */
NATIVE(libraries_find_entry, LIBRARIES ".findEntry0(" LIBRARY "Ljava/lang/String;)J")
{
    LOCAL_TEXT(name);
    int64_t handle = HANDLE(args[0].ref);
    return long_value(handle ? find_symbol(handle, string_to_utf8(args[1].ref, &name)) : 0);
}

static union value unload_library(int64_t handle, bool is_built_in, bool is_jni)
{
    int64_t hook = !is_built_in && is_jni ? find_symbol(handle, "JNI_OnUnload") : 0;
    if (hook)
        jni_call_hook(hook, loader_boot());
    if (!is_built_in)
        WORLD_ASK(library_close, handle);
    return NO_VALUE;
}

NATIVE(libraries_unload, LIBRARIES ".unload(Ljava/lang/String;ZZJ)V")
{
    return unload_library(args[3].j, args[1].i, args[2].i);
}

NATIVE_SINCE(later_jdks, libraries_unload_jni, LIBRARIES ".unload(Ljava/lang/String;ZJ)V")
{
    return unload_library(args[2].j, args[1].i, true);
}

NATIVE_SINCE(later_jdks, raw_library_load, RAW_LIBRARIES ".load0(L" RAW_LIBRARY_CLASS ";Ljava/lang/String;)Z")
{
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[1].ref, &text);
    int64_t handle = path && open_what_java_would_have() ? IO_ASK_PATH(library_open, path, 0) : 0;
    if (handle <= 0)
        return bool_value(false);
    shared_memory_begin();
    OBJECT_FIELD(int64_t, args[0].ref, KNOWN_FIELD(RAW_LIBRARY_CLASS, "handle")) = handle;
    return bool_value(true);
}

NATIVE_SINCE(later_jdks, raw_library_unload, RAW_LIBRARIES ".unload0(Ljava/lang/String;J)V")
{
    return unload_library(args[1].j, false, false);
}
