/* jdk.internal.perf.Perf: counters that the library keeps of itself. No other process reads them. */
#include "vm/classlib/upcalls.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/call.h"
#include "vm/world/world.h"

#define PERF "jdk/internal/perf/Perf"

enum { NANOS_A_SECOND = 1000000000 };

/* Unlike allocateDirect, this is not charged to MaxDirectMemorySize. */
static union value new_counter(int32_t capacity, const void *value, int32_t length)
{
    int64_t address = offheap_allocate((size_t)capacity);
    if (!address)
        return throw_plain("java/lang/OutOfMemoryError");
    offheap_store(address, value, (size_t)(length < capacity ? length : capacity));
    return ref_value(upcall_new_direct_buffer(address, capacity));
}

NATIVE(perf_create_long, PERF ".createLong(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;")
{
    return new_counter(sizeof args[4].j, &args[4].j, sizeof args[4].j);
}

NATIVE(perf_create_bytes, PERF ".createByteArray(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;")
{
    if (!args[4].ref)
        return throw_null_pointer();
    return new_counter(args[5].i, array_elements(args[4].ref), array_length(args[4].ref));
}

NATIVE(perf_counter, PERF ".highResCounter()J")
{
    return long_value(WORLD_ASK(steady_clock, 0));
}

NATIVE(perf_frequency, PERF ".highResFrequency()J")
{
    return long_value(NANOS_A_SECOND);
}
