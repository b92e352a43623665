/* What the JMX agent of -Dcom.sun.management.jmxremote asks of the VM. */
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/platform_string.h"

#include <sys/stat.h>

/* HotSpot adds the command line, for tools that attach. */
NATIVE(agent_properties, "jdk/internal/vm/VMSupport.initAgentProperties(Ljava/util/Properties;)Ljava/util/Properties;")
{
    return args[0];
}

/* Asked of the password file. */
NATIVE(agent_file_is_private, "jdk/internal/agent/FileSystemImpl.isAccessUserOnly0(Ljava/lang/String;)Z")
{
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[0].ref, &text);
    if (!path)
        return NO_VALUE;
    int64_t mode = IO_ASK_PATH(file_mode, path, WORLD_CURRENT_DIRECTORY);
    return mode < 0 ? io_throw(mode) : bool_value(!(mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)));
}
