/* The live world's JNI libraries, and the memory that they share with Java. */
#include "replay/worlds/live/live_world.h"
#include "vm/arena/arena.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

LIVE(library_open)
{
    void *library = dlopen(live_input_text(world, call, 0), RTLD_LAZY);
    if (library)
        return (int64_t)library;
    live_output_text(world, call, dlerror());
    return -ENOEXEC;
}

LIVE(library_symbol)
{
    return (int64_t)dlsym((void *)call->arguments[0], live_input_text(world, call, 0));
}

LIVE(library_close)
{
    return dlclose((void *)call->arguments[0]) == 0 ? 0 : -EINVAL;
}

/* Through the kernel, so that a wrong address from Java is an error and no crash. */
static int64_t transfer(typeof(process_vm_readv) *move, void *bytes, int64_t address, size_t length)
{
    ssize_t moved = move(getpid(), &(struct iovec){bytes, length}, 1, &(struct iovec){(void *)address, length}, 1, 0);
    return moved == (ssize_t)length ? 0 : -EFAULT;
}

LIVE(memory_read)
{
    int64_t address = call->arguments[0];
    size_t length = (size_t)call->arguments[1];
    void *bytes = live_output(world, call, length);
    if (arena_contains((uintptr_t)address, length)) {
        memcpy(bytes, (void *)address, length);
        return 0;
    }
    int64_t result = transfer(process_vm_readv, bytes, address, length);
    call->output.length = result < 0 ? 0 : length;
    return result;
}

LIVE(memory_write)
{
    return transfer(process_vm_writev, (void *)call->inputs[0].data, call->arguments[0], call->inputs[0].length);
}
