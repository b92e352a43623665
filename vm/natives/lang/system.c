/* The natives of System, and those that tell the library about its process: properties and clocks. */
#include "vm/classes/loader.h"
#include "vm/launch/boot.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/threads/scheduling.h"

#include <string.h>

#define SYSTEM "java/lang/System"
#define RAW_PROPERTIES "jdk/internal/util/SystemProps$Raw"
#define VM "jdk/internal/misc/VM"
#define CDS "jdk/internal/misc/CDS"

enum { NANOS_A_MILLI = 1000000, NANOS_A_SECOND = 1000000000 };

static union value set_stream(const struct symbol *name, jref stream)
{
    struct class *system = KNOWN_CLASS(SYSTEM);
    object_set_ref(system->mirror, class_declared_field(system, name)->offset, stream);
    return NO_VALUE;
}

NATIVE(system_set_in, SYSTEM ".setIn0(Ljava/io/InputStream;)V")
{
    return set_stream(SYMBOL("in"), args[0].ref);
}

NATIVE(system_set_out, SYSTEM ".setOut0(Ljava/io/PrintStream;)V")
{
    return set_stream(SYMBOL("out"), args[0].ref);
}

NATIVE(system_set_err, SYSTEM ".setErr0(Ljava/io/PrintStream;)V")
{
    return set_stream(SYMBOL("err"), args[0].ref);
}

NATIVE(system_millis, SYSTEM ".currentTimeMillis()J")
{
    return long_value(WORLD_ASK(wall_clock, 0) / NANOS_A_MILLI);
}

/* Boot times its own phases. A constant clock keeps all boots alike. */
NATIVE(system_nanos, SYSTEM ".nanoTime()J")
{
    return long_value(scheduling_is_booting() ? 0 : WORLD_ASK(steady_clock, 0));
}

NATIVE(vm_nano_adjustment, VM ".getNanoTimeAdjustment(J)J")
{
    int64_t now = WORLD_ASK(wall_clock, 0), seconds;
    if (__builtin_sub_overflow(now / NANOS_A_SECOND, args[0].j, &seconds) || seconds >= 1L << 32 ||
        seconds <= -(1L << 32))
        return long_value(-1);
    return long_value(seconds * NANOS_A_SECOND + now % NANOS_A_SECOND);
}

NATIVE(system_library_name, SYSTEM ".mapLibraryName(Ljava/lang/String;)Ljava/lang/String;")
{
    if (!args[0].ref)
        return throw_null_pointer();
    LOCAL_TEXT(name);
    text_printf(&name, "lib");
    string_to_modified_utf8(args[0].ref, &name);
    text_printf(&name, ".so");
    return ref_value(string_from_utf8(name.chars, name.length));
}

static jref new_strings(uint32_t count)
{
    return array_new_of(KNOWN_CLASS("java/lang/String"), (int32_t)count);
}

static void set_string(const jref *array, int32_t index, const char *text)
{
    jref string = exception_pending() ? 0 : platform_string_new(text, strlen(text));
    if (string)
        array_set_ref(*array, index, string);
}

/* The value of a constant of SystemProps.Raw, or -1. */
static int32_t raw_constant(const char *name)
{
    struct class *class = KNOWN_CLASS(RAW_PROPERTIES);
    const struct field *field = class_declared_field(class, symbol_of(name));
    return field ? OBJECT_FIELD(int32_t, class->mirror, field->offset) : -1;
}

/* The place of a.b is the constant _a_b_NDX. */
static void set_platform_property(const jref *array, const char *name, const char *value)
{
    LOCAL_TEXT(constant);
    text_printf(&constant, "_%s_NDX", name);
    for (char *dot = constant.chars; (dot = strchr(dot, '.'));)
        *dot = '_';
    int32_t index = raw_constant(constant.chars);
    if (index >= 0)
        set_string(array, index, value);
}

NATIVE(platform_properties, RAW_PROPERTIES ".platformProperties()[Ljava/lang/String;")
{
    static const struct property fixed[] = {{"file.separator", "/"},
                                            {"path.separator", ":"},
                                            {"line.separator", "\n"},
                                            {"java.io.tmpdir", "/tmp"},
                                            {"sun.arch.data.model", "64"},
                                            {"sun.cpu.endian", "little"},
                                            {"sun.io.unicode.encoding", "UnicodeLittle"}};
    struct world_call call = {.operation = WORLD_platform};
    world_perform(&call);
    LOCAL_TEXT(texts);
    size_t count = world_take_texts(&call, &texts);
    jref array = new_strings((uint32_t)raw_constant("FIXED_LENGTH"));
    ROOTED(array);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        set_platform_property(&array, fixed[i].name, fixed[i].value);
    for (const char *name = texts.chars; count >= 2; count -= 2) {
        const char *value = name + strlen(name) + 1;
        set_platform_property(&array, name, value);
        /* The names that later JDKs have for these. */
        if (strcmp(name, "file.encoding") == 0)
            set_platform_property(&array, "native.encoding", value);
        if (option_after(name, "sun.std"))
            set_platform_property(&array, option_after(name, "sun."), value);
        name = value + strlen(value) + 1;
    }
    return ref_value(array);
}

NATIVE(vm_properties, RAW_PROPERTIES ".vmProperties()[Ljava/lang/String;")
{
    jref array = new_strings(2 * options.properties.count);
    ROOTED(array);
    for (int32_t i = 0; i < (int32_t)options.properties.count; i++) {
        set_string(&array, 2 * i, options.properties.items[i].name);
        set_string(&array, 2 * i + 1, options.properties.items[i].value);
    }
    return ref_value(array);
}

NATIVE(vm_arguments, VM ".getRuntimeArguments()[Ljava/lang/String;")
{
    jref array = new_strings(options.vm_arguments.count);
    ROOTED(array);
    for (int32_t i = 0; i < (int32_t)options.vm_arguments.count; i++)
        set_string(&array, i, options.vm_arguments.items[i]);
    return ref_value(array);
}

#define FIGURE_NATIVE(function, signature, figure)                        \
    NATIVE(function, signature)                                           \
    {                                                                     \
        return long_value(WORLD_ASK(host_figure, WORLD_FIGURE_##figure)); \
    }
FIGURE_NATIVE(vm_user, VM ".getuid()J", USER)
FIGURE_NATIVE(vm_effective_user, VM ".geteuid()J", EFFECTIVE_USER)
FIGURE_NATIVE(vm_group, VM ".getgid()J", GROUP)
FIGURE_NATIVE(vm_effective_group, VM ".getegid()J", EFFECTIVE_GROUP)

NATIVE_ALIAS(native_do_nothing, VM ".initialize()V");

NATIVE_SINCE(later_jdks, has_preview_features, "jdk/internal/misc/PreviewFeatures.isPreviewEnabled()Z")
{
    return bool_value(options.preview);
}

/* There is no class data archive. */
NATIVE_CONSTANT(CDS ".isDumpingClassList0()Z", false);
NATIVE_CONSTANT(CDS ".isDumpingArchive0()Z", false);
NATIVE_CONSTANT(CDS ".isSharingEnabled0()Z", false);
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, CDS ".getCDSConfigStatus()I");
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, CDS ".needsClassInitBarrier0(Ljava/lang/Class;)Z");
NATIVE_ALIAS(native_do_nothing, CDS ".initializeFromArchive(Ljava/lang/Class;)V");

/* This fixes the order of Set.of. Given 0 the library would read the clock instead. */
NATIVE(cds_seed, CDS ".getRandomSeedForDumping()J")
{
    return long_value((int64_t)(boot_seed() * 0x9e3779b97f4a7c15U >> 16 | 1UL << 48));
}

NATIVE(vm_temporary_directory, "jdk/internal/vm/VMSupport.getVMTemporaryDirectory()Ljava/lang/String;")
{
    return ref_value(string_new("/tmp"));
}
