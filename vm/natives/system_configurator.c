/* The one native of libsystemconf, by which Red Hat's builds of the class library ask whether the host is in FIPS mode.
 */
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"

#include <fcntl.h>

/* A kernel that was built without the mode has no such file. */
NATIVE_SINCE(built_in_systemconf, system_is_in_fips_mode, "java/security/SystemConfigurator.getSystemFIPSEnabled()Z")
{
    int descriptor = io_open(WORLD_CURRENT_DIRECTORY, "/proc/sys/crypto/fips_enabled", O_RDONLY, 0, true);
    if (descriptor < 0)
        return bool_value(false);
    const void *first;
    bool is_on = io_fetch(descriptor, 1, IO_CURRENT_POSITION, &first) == 1 && *(const char *)first == '1';
    io_close(descriptor);
    return bool_value(is_on);
}
