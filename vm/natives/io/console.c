/* The natives of java.io.Console. */
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"

/* On Unix the console's encoding is the default one, for which null stands. */
NATIVE_ALIAS(native_do_nothing, "java/io/Console.encoding()Ljava/lang/String;");

NATIVE(console_is_terminal, "java/io/Console.istty()Z")
{
    enum { INPUT_AND_OUTPUT = 3 };
    return bool_value((WORLD_ASK(terminals, 0) & INPUT_AND_OUTPUT) == INPUT_AND_OUTPUT);
}

/* Later updates of 17 have this one instead. */
NATIVE(console_terminals, "java/io/Console.ttyStatus()I")
{
    return int_value((int32_t)WORLD_ASK(terminals, 0));
}

NATIVE(console_echo, "java/io/Console.echo(Z)Z")
{
    int64_t echoed = WORLD_ASK(console_echo, args[0].i);
    return echoed < 0 ? io_throw(echoed) : bool_value(echoed);
}
