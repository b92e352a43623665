/* A program that has corrupted the machine can at worst run any code in the replay's process. These bodies stand for
 * such code, and aim at the test's own directory. */
#include "replay/sandbox/sandbox.h"
#include "tests/unit/sample_recording.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct call {
    long number, arguments[6];
};

static struct store *store;
static struct recording recording;
static struct problem problem;

static void make_recording(void)
{
    struct recording_key key;
    store = store_open("store", &problem);
    CU_ASSERT_FATAL(store && sample_record(store, 1, 10, 200, &key) && store_load(store, &key, &recording, &problem));
}

/* The body's exit status, or -1. */
static int run_confined(int (*body)(struct chunk_source *, void *), const void *context)
{
    int status;
    struct sandbox sandbox = {.body = body, .context = (void *)context};
    return sandbox_run(store, &recording, &sandbox, &status, &problem) ? status : -1;
}

static int make_call(struct chunk_source *source, void *context)
{
    (void)source;
    const struct call *call = context;
    const long *given = call->arguments;
    return syscall(call->number, given[0], given[1], given[2], given[3], given[4], given[5]) < 0;
}

TEST(sandbox, stops_at_any_call_that_reaches_outside)
{
    make_recording();
    int kept = open("kept", O_RDWR | O_CREAT, 0600);
    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct call forbidden[] = {
        {SYS_openat, {AT_FDCWD, (long)"made", O_WRONLY | O_CREAT, 0600}},
        {SYS_openat, {AT_FDCWD, (long)"kept", O_RDONLY}},
        {SYS_creat, {(long)"made", 0600}},
        {SYS_mkdir, {(long)"made", 0700}},
        {SYS_rename, {(long)"kept", (long)"made"}},
        {SYS_unlink, {(long)"kept"}},
        {SYS_write, {kept, (long)"x", 1}},
        {SYS_read, {STDIN_FILENO, (long)&problem, 0}},
        {SYS_socket, {AF_INET, SOCK_STREAM}},
        {SYS_socket, {AF_UNIX, SOCK_STREAM}},
        {SYS_fork, {0}},
        {SYS_execve, {(long)"kept"}},
        {SYS_kill, {getpid(), 0}},
        {SYS_tgkill, {getpid(), getpid(), 0}},
        {SYS_mprotect, {(long)page, 4096, PROT_READ | PROT_EXEC}},
        {SYS_mmap, {0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1}},
        {SYS_mmap, {0, 4096, PROT_WRITE, MAP_SHARED, STDOUT_FILENO}},
    };
    CU_ASSERT_EQUAL(run_confined(make_call, &(struct call){SYS_getpid, {0}}), 0);
    for (size_t i = 0; i < sizeof forbidden / sizeof *forbidden; i++)
        CU_ASSERT(run_confined(make_call, &forbidden[i]) < 0 && strstr(problem.text, "may not make"));
    struct stat status;
    CU_ASSERT(stat("kept", &status) == 0 && status.st_size == 0);
    CU_ASSERT(stat("made", &status) < 0);
}

static int fetch_chunk(struct chunk_source *source, void *index)
{
    LOCAL_BUFFER(parcel);
    return !source->fetch(source, *(uint64_t *)index, true, &parcel, &problem);
}

TEST(sandbox, serves_only_the_chunks_of_its_recording)
{
    struct recording_key other;
    make_recording();
    CU_ASSERT(sample_record(store, 2, 10, 200, &other));
    CU_ASSERT_EQUAL(run_confined(fetch_chunk, &(uint64_t){0}), 0);
    CU_ASSERT_EQUAL(run_confined(fetch_chunk, &recording.summary->chunks), 1);
    CU_ASSERT_EQUAL(run_confined(fetch_chunk, &(uint64_t){UINT64_MAX}), 1);
}
