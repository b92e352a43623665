/* The natives of java.util.TimeZone. */
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/java_string.h"
#include "vm/objects/platform_string.h"

NATIVE(time_zone_name, "java/util/TimeZone.getSystemTimeZoneID(Ljava/lang/String;)Ljava/lang/String;")
{
    struct world_call call = {.operation = WORLD_time_zone};
    return ref_value(world_perform(&call) < 0 ? 0 : platform_string_new(call.output.data, call.output.length));
}

NATIVE(time_zone_by_offset, "java/util/TimeZone.getSystemGMTOffsetID()Ljava/lang/String;")
{
    struct world_call call = {.operation = WORLD_time_zone_offset};
    world_perform(&call);
    int64_t seconds;
    world_take_answer(&call, &seconds, sizeof seconds);
    int64_t minutes = seconds / 60, size = minutes < 0 ? -minutes : minutes;
    LOCAL_TEXT(name);
    text_printf(&name, "GMT");
    if (minutes)
        text_printf(&name, "%c%02ld:%02ld", minutes < 0 ? '-' : '+', size / 60, size % 60);
    return ref_value(string_new(text_chars(&name)));
}
