/* Natives of java.lang.ref.Reference and PhantomReference. */
#include "vm/compiler/leaf.h"
#include "vm/gc/heap.h"
#include "vm/gc/references.h"
#include "vm/launch/options.h"
#include "vm/natives/native.h"

/* In early updates of each JDK, Reference.get reads the field itself. */
NATIVE_SINCE(later_jdks, reference_get, "java/lang/ref/Reference.get0()Ljava/lang/Object;")
{
    return ref_value(heap_read_referent(args[0].ref));
}
LEAF(reference_get);

NATIVE(reference_refers_to, "java/lang/ref/Reference.refersTo0(Ljava/lang/Object;)Z")
{
    return bool_value(references_refers_to(args[0].ref, args[1].ref));
}
LEAF(reference_refers_to);

NATIVE_ALIAS(reference_refers_to, "java/lang/ref/PhantomReference.refersTo0(Ljava/lang/Object;)Z");

NATIVE(reference_clear, "java/lang/ref/Reference.clear0()V")
{
    references_clear(args[0].ref);
    return NO_VALUE;
}

NATIVE(reference_take_pending, "java/lang/ref/Reference.getAndClearReferencePendingList()Ljava/lang/ref/Reference;")
{
    return ref_value(references_take_pending());
}

NATIVE(reference_has_pending, "java/lang/ref/Reference.hasReferencePendingList()Z")
{
    return bool_value(references_have_pending());
}

NATIVE(reference_wait_for_pending, "java/lang/ref/Reference.waitForReferencePendingList()V")
{
    references_wait_for_pending();
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, finalization_is_enabled, "java/lang/ref/Finalizer.isFinalizationEnabled()Z")
{
    return bool_value(!options.never_finalizes);
}

/* It is for the flight recorder's statistics. */
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, "java/lang/ref/Finalizer.reportComplete(Ljava/lang/Object;)V");
