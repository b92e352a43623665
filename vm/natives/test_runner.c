/* The one native of the class that runs a hunt's tests: see analysis/hunt/runner/Gate.java. */
#include "vm/inspect/objects.h"
#include "vm/launch/prelink.h"
#include "vm/natives/native.h"

NATIVE_SINCE(test_runner_gate, gate_prelink, "reprise/Gate.prelink(Ljava/lang/String;)V")
{
    LOCAL_TEXT(entries);
    if (args[0].ref)
        prelink_run(string_to_utf8(args[0].ref, &entries));
    return NO_VALUE;
}
