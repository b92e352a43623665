/* The natives of Object, String, Float, Double, Shutdown and their small kin. */
#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/compiler/leaf.h"
#include "vm/launch/boot.h"
#include "vm/launch/options.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"
#include "vm/observer.h"
#include "vm/threads/monitor.h"

NATIVE(object_get_class, "java/lang/Object.getClass()Ljava/lang/Class;")
{
    return ref_value(class_of(args[0].ref)->mirror);
}

NATIVE(object_hash_code, "java/lang/Object.hashCode()I")
{
    return int_value(args[0].ref ? object_identity_hash(args[0].ref) : 0);
}
LEAF(object_hash_code);
NATIVE_ALIAS(object_hash_code, "java/lang/System.identityHashCode(Ljava/lang/Object;)I");

NATIVE(object_copy, "java/lang/Object.clone()Ljava/lang/Object;")
{
    struct class *class = class_of(args[0].ref), *cloneable = KNOWN_CLASS("java/lang/Cloneable");
    if (!cloneable)
        return NO_VALUE;
    if (!class_is_subtype(class, cloneable) || class->kind == CLASS_REFERENCE)
        return throw_new("java/lang/CloneNotSupportedException", "%s", class_external_name(class));
    return ref_value(object_clone(args[0].ref));
}

NATIVE(object_notify, "java/lang/Object.notify()V")
{
    monitor_notify(args[0].ref, false);
    return NO_VALUE;
}

NATIVE(object_notify_all, "java/lang/Object.notifyAll()V")
{
    monitor_notify(args[0].ref, true);
    return NO_VALUE;
}

NATIVE(object_wait, "java/lang/Object.wait(J)V")
{
    if (args[1].j < 0)
        return throw_new("java/lang/IllegalArgumentException", "timeout value is negative");
    monitor_wait(args[0].ref, args[1].j ? nanos_of_millis(args[1].j) : NO_TIMEOUT);
    return NO_VALUE;
}

NATIVE(string_canonical, "java/lang/String.intern()Ljava/lang/String;")
{
    return ref_value(string_intern(args[0].ref));
}

NATIVE_CONSTANT("java/lang/StringUTF16.isBigEndian()Z", false);
NATIVE_CONSTANT("java/util/concurrent/atomic/AtomicLong.VMSupportsCS8()Z", true);

/* There are no vector registers, so the Vector API runs its own Java code, as under a HotSpot without C2. */
NATIVE_CONSTANT("jdk/internal/vm/vector/VectorSupport.registerNatives()I", 0);
NATIVE_CONSTANT("jdk/internal/vm/vector/VectorSupport.getMaxLaneCount(Ljava/lang/Class;)I", -1);

NATIVE_SINCE(later_jdks, vector_features, "jdk/internal/vm/vector/VectorSupport.getCPUFeatures()Ljava/lang/String;")
{
    return ref_value(string_new(""));
}

NATIVE(same_bits, "java/lang/Float.floatToRawIntBits(F)I")
{
    return args[0];
}
NATIVE_ALIAS(same_bits, "java/lang/Float.intBitsToFloat(I)F");
NATIVE_ALIAS(same_bits, "java/lang/Double.doubleToRawLongBits(D)J");
NATIVE_ALIAS(same_bits, "java/lang/Double.longBitsToDouble(J)D");

NATIVE(runtime_processors, "java/lang/Runtime.availableProcessors()I")
{
    return int_value((int32_t)options.processors);
}

NATIVE(shutdown_before_halt, "java/lang/Shutdown.beforeHalt()V")
{
    OBSERVE(ending, true);
    return NO_VALUE;
}

NATIVE(shutdown_halt, "java/lang/Shutdown.halt0(I)V")
{
    machine_exit(args[0].i);
}
