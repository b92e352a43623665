/* The live world's native libraries, and the memory that they share with Java. */
#include "replay/worlds/live/live_world.h"
#include "vm/arena/arena.h"

#include <dlfcn.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* mlockall would back the arenas' terabytes with memory until the host had none. The kernel refuses it to a thread
 * that may lock less than the process has mapped. Threads for native code start from this one, and inherit that. */
static void forbid_locking_all_memory(void)
{
    const rlim_t most = ARENA_OFFHEAP_SIZE;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct rights[_LINUX_CAPABILITY_U32S_3];
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (syscall(SYS_capget, &header, rights) == 0 && rights[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) {
        rights[0].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
        syscall(SYS_capset, &header, rights);
        /* Single ranges can then still be locked. */
        if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){most, MAX(most, limit.rlim_max)}) == 0)
            return;
        limit.rlim_cur = limit.rlim_max;
    }
    limit.rlim_cur = MIN(limit.rlim_cur, most);
    setrlimit(RLIMIT_MEMLOCK, &limit);
}

LIVE(library_open)
{
    forbid_locking_all_memory();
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
