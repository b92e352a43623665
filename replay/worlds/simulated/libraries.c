/* The simulated world's native code: the few functions of the C library whose effects no program can see. Libraries
 * that map files call them. Any other code could do anything, and is refused by name. */
#include "replay/worlds/simulated/parts.h"

#include <string.h>
#include <sys/mman.h>

/* No host has code at these addresses, so none of a replay that is taken over is mistaken for them. */
enum { C_LIBRARY = 1, FIRST_FUNCTION = 16 };

static int64_t page_size(const int64_t *arguments __attribute__((unused)))
{
    return PAGE_BYTES;
}

static int64_t take_advice(const int64_t *arguments)
{
    uint32_t advice = (uint32_t)arguments[2];
    bool is_aligned = arguments[0] % PAGE_BYTES == 0;
    return advice == POSIX_MADV_DONTNEED || (advice < POSIX_MADV_DONTNEED && is_aligned) ? 0 : EINVAL;
}

static const struct {
    const char *name;
    int64_t (*run)(const int64_t *arguments);
} functions[] = {{"getpagesize", page_size}, {"posix_madvise", take_advice}};

static bool starts_with(struct world_bytes text, const char *start)
{
    return text.length >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

static bool ends_with(struct world_bytes text, const char *ending)
{
    size_t length = strlen(ending);
    return text.length >= length && memcmp((const char *)text.data + text.length - length, ending, length) == 0;
}

SIMULATED(library_open)
{
    struct world_bytes path = call->inputs[0];
    /* The machine asks for this ahead of any other, and does without it. */
    if (ends_with(path, "/lib/server/libjvm.so"))
        return -ENOEXEC;
    if (!ends_with(path, "/lib/libsyslookup.so"))
        simulated_refuse("the native library %.*s", (int)path.length, (const char *)path.data);
    return C_LIBRARY;
}

SIMULATED(library_symbol)
{
    struct world_bytes name = call->inputs[0];
    for (size_t i = 0; call->arguments[0] == C_LIBRARY && i < COUNT_OF(functions); i++)
        if (name.length == strlen(functions[i].name) && ends_with(name, functions[i].name))
            return FIRST_FUNCTION + (int64_t)i;
    /* The JDK takes it for a JNI library, and looks there for hooks and native methods. */
    if (call->arguments[0] == C_LIBRARY && (starts_with(name, "JNI_") || starts_with(name, "Java_")))
        return 0;
    simulated_refuse("the native function %.*s", (int)name.length, (const char *)name.data);
}

SIMULATED(foreign_call)
{
    uint64_t index = (uint64_t)call->arguments[2] - FIRST_FUNCTION;
    if (index >= COUNT_OF(functions))
        simulated_refuse("a call of native code");
    struct foreign_results results = {{functions[index].run(call->inputs[0].data)}};
    simulated_output_append(call, &(struct jni_request){.kind = JNI_REQUEST_return}, sizeof(struct jni_request));
    simulated_output_append(call, &results, sizeof results);
    return 0;
}

SIMULATED(map_show)
{
    return 0;
}
