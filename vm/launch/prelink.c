/* Goes through the entries of -XX:Prelink. They may come from a forged recording, so each number is checked. */
#include "vm/launch/prelink.h"

#include "vm/linking/call_site.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/threads/call.h"

#include <string.h>

enum { INVOKEDYNAMIC_BYTES = 5, NO_NUMBER = UINT32_MAX };

static bool is_running MACHINE_STATE;

static uint32_t take_number(const char **at)
{
    if (**at != '.')
        return NO_NUMBER;
    uint32_t number = 0;
    while (*++*at >= '0' && **at <= '9')
        number = number * 10 + (uint32_t)(**at - '0');
    return number;
}

static bool has_constant(const struct class *class, uint32_t index, uint8_t tag)
{
    return class->file && index < class->file->constant_count && class->file->tags[index] == tag;
}

static void link_polymorphic(struct class *class, uint32_t index)
{
    struct call_target target;
    if (has_constant(class, index, CONSTANT_METHOD) &&
        resolve_call(class, (uint16_t)index, BC_invokevirtual, &target) && target.kind == CALL_POLYMORPHIC)
        call_site_link_polymorphic(class, (uint16_t)index, target.method);
}

static void link_dynamic(struct class *class, uint32_t method, uint32_t offset)
{
    const struct method_info *info = method < class->method_count ? class->methods[method].info : NULL;
    if (!info || (uint64_t)offset + INVOKEDYNAMIC_BYTES > info->code_length)
        return;
    const uint8_t *site = info->code + offset;
    if (*site == BC_invokedynamic && has_constant(class, read_u2(site + 1), CONSTANT_INVOKE_DYNAMIC))
        call_site_link_dynamic(class, read_u2(site + 1), site);
}

static void link_entry(const char *entry, struct loader *application)
{
    size_t length = strcspn(entry + 1, ".;");
    struct loader *loader = *entry == PRELINK_APPLICATION ? application : loader_boot();
    struct class *class = loader_try_load(loader, symbol_intern(entry + 1, length));
    if (!class || !class_link(class))
        return;
    const char *rest = entry + 1 + length;
    uint32_t first = take_number(&rest), second = take_number(&rest);
    if (second != NO_NUMBER)
        link_dynamic(class, first, second);
    else if (first != NO_NUMBER)
        link_polymorphic(class, first);
    else if (*entry == PRELINK_INITIALISED)
        class_initialise(class);
}

void prelink_run(const char *entries)
{
    is_running = true;
    struct loader *application =
        loader_of(call_static("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;").ref);
    exception_take();
    for (const char *end; (end = strchr(entries, ';')); entries = end + 1) {
        if (end > entries)
            link_entry(entries, application);
        exception_take();
    }
    is_running = false;
}

bool prelink_is_running(void)
{
    return is_running;
}
