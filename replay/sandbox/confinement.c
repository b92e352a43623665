/* The seccomp filter of a replay. It lists what is allowed, so a system call that nobody thought of is refused. */
#include "replay/sandbox/confinement.h"

#include "vm/arena/arena.h"

#include <errno.h>
#include <linux/futex.h>
#include <seccomp.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EQUALS(argument, value) SCMP_CMP(argument, SCMP_CMP_EQ, value, 0)

static const int harmless_calls[] = {
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mremap),
    SCMP_SYS(mincore),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(restart_syscall),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigaltstack),
    SCMP_SYS(poll),
    SCMP_SYS(getrandom),
    SCMP_SYS(sched_yield),
};

/* The C library tries these and does without them: stdio asks what its descriptor is, and qsort how much memory there
 * is. The sanitizers look for files and flags before they report. */
static const int refused_calls[] = {
    SCMP_SYS(newfstatat), SCMP_SYS(fstat),    SCMP_SYS(ioctl), SCMP_SYS(sysinfo),
#ifdef UNDER_ASAN
    SCMP_SYS(open),       SCMP_SYS(readlink), SCMP_SYS(stat),  SCMP_SYS(prctl),
#endif
};

/* Others can reach the host: MADV_HWPOISON takes a page frame from it. */
static const int harmless_advice[] = {MADV_DONTNEED,   MADV_FREE,     MADV_HUGEPAGE,
                                      MADV_NOHUGEPAGE, MADV_DONTDUMP, MADV_POPULATE_WRITE};

/* What mutexes and condition variables need, within one process. */
static const int waits_and_wakes[] = {FUTEX_WAIT_PRIVATE, FUTEX_WAKE_PRIVATE, FUTEX_WAIT_BITSET_PRIVATE,
                                      FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME};

/* Returns 0 or a negative errno. */
static int add_rules(scmp_filter_ctx filter, const struct confinement *confinement)
{
    int code = 0;
#define RULE(action, call, ...) code = code ? code : seccomp_rule_add(filter, action, call, __VA_ARGS__)
    for (size_t i = 0; i < COUNT(harmless_calls); i++)
        RULE(SCMP_ACT_ALLOW, harmless_calls[i], 0);
    for (size_t i = 0; i < COUNT(refused_calls); i++)
        RULE(SCMP_ACT_ERRNO(EPERM), refused_calls[i], 0);
    for (size_t i = 0; i < confinement->readable_count; i++)
        RULE(SCMP_ACT_ALLOW, SCMP_SYS(read), 1, EQUALS(0, confinement->readable[i]));
    for (size_t i = 0; i < confinement->writable_count; i++)
        RULE(SCMP_ACT_ALLOW, SCMP_SYS(write), 1, EQUALS(0, confinement->writable[i]));
    for (size_t i = 0; i < COUNT(harmless_advice); i++)
        RULE(SCMP_ACT_ALLOW, SCMP_SYS(madvise), 1, EQUALS(2, harmless_advice[i]));
    for (size_t i = 0; confinement->has_threads && i < COUNT(waits_and_wakes); i++)
        RULE(SCMP_ACT_ALLOW, SCMP_SYS(futex), 1, EQUALS(1, waits_and_wakes[i]));
#ifdef UNDER_ASAN
    if (!confinement->has_threads)
        RULE(SCMP_ACT_ERRNO(EPERM), SCMP_SYS(futex), 0);
#endif
    RULE(SCMP_ACT_ALLOW, SCMP_SYS(mprotect), 1, SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0));
    RULE(SCMP_ACT_ALLOW, SCMP_SYS(mprotect), 1,
         SCMP_A0(SCMP_CMP_MASKED_EQ, ~(ARENA_COMPILED_SIZE - 1UL), ARENA_COMPILED_START));
    RULE(SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2, SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0),
         SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_TYPE | MAP_ANONYMOUS, MAP_PRIVATE | MAP_ANONYMOUS));
    RULE(SCMP_ACT_ALLOW, SCMP_SYS(tgkill), 1, EQUALS(0, getpid())); /* for abort */
#undef RULE
    return code;
}

static bool is_among(int descriptor, const int *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (descriptors[i] == descriptor)
            return true;
    return false;
}

static void close_others(const struct confinement *confinement)
{
    int highest = -1;
    for (size_t i = 0; i < confinement->readable_count; i++)
        highest = MAX(highest, confinement->readable[i]);
    for (size_t i = 0; i < confinement->writable_count; i++)
        highest = MAX(highest, confinement->writable[i]);
    for (int descriptor = 0; descriptor < highest; descriptor++)
        if (!is_among(descriptor, confinement->readable, confinement->readable_count) &&
            !is_among(descriptor, confinement->writable, confinement->writable_count))
            close(descriptor);
    closefrom(highest + 1);
}

bool confine(const struct confinement *confinement, struct problem *problem)
{
    close_others(confinement);
    /* A core dump would be a file with the program's bytes in it. The limit does not stop one that is piped. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);

    scmp_filter_ctx filter = problem_require_memory(seccomp_init(SCMP_ACT_KILL_PROCESS));
    int code = add_rules(filter, confinement);
    if (!code && !(code = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS)) &&
        !(code = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1)))
        code = seccomp_load(filter);
    seccomp_release(filter);
    return !code || problem_set(problem, "cannot confine the replay with seccomp: %s", strerror(-code));
}
