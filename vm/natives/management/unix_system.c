/* com.sun.security.auth.module.UnixSystem: who the process is, for JAAS's Unix login. */
#include "vm/classes/loader.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"

#define UNIX_SYSTEM "com/sun/security/auth/module/UnixSystem"

/* The class is the platform loader's, and may have been extended. */
static uint32_t offset_of(jref system, const char *name)
{
    const struct class *class = class_of(system);
    while (class->name != SYMBOL(UNIX_SYSTEM))
        class = class->super;
    return class_declared_field(class, symbol_of(name))->offset;
}

static jref new_groups(void)
{
    struct world_call call = {.operation = WORLD_own_groups};
    world_perform(&call);
    int32_t count = (int32_t)(call.output.length / sizeof(uint32_t));
    uint32_t *numbers = meta_copy(call.output.data, call.output.length);
    jref groups = array_new_primitive('J', count);
    for (int32_t i = 0; groups && i < count; i++)
        ((int64_t *)array_elements(groups))[i] = numbers[i];
    meta_free(numbers);
    return groups;
}

NATIVE(unix_system_fill, UNIX_SYSTEM ".getUnixInfo()V")
{
    jref groups = new_groups();
    if (!groups)
        return NO_VALUE;
    object_set_ref(args[0].ref, offset_of(args[0].ref, "groups"), groups);
    int64_t user = WORLD_ASK(host_figure, WORLD_FIGURE_USER);
    OBJECT_FIELD(int64_t, args[0].ref, offset_of(args[0].ref, "uid")) = user;
    OBJECT_FIELD(int64_t, args[0].ref, offset_of(args[0].ref, "gid")) = WORLD_ASK(host_figure, WORLD_FIGURE_GROUP);
    struct world_call call = {.operation = WORLD_account_name, .arguments = {false, user}};
    jref name = world_perform(&call) < 0 ? 0 : platform_string_new(call.output.data, call.output.length);
    object_set_ref(args[0].ref, offset_of(args[0].ref, "username"), name);
    return NO_VALUE;
}
