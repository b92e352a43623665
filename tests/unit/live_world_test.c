/* The live world by itself: descriptors, watches, signals and mappings. */
#include "replay/worlds/live/live.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HERE = WORLD_CURRENT_DIRECTORY, PAGE = 4096 };

static const int64_t hour_nanos = 3600000000000;

static struct world *world;
static struct world_call last;
static char error[PATH_MAX * 2];

static int64_t perform(struct world_call call)
{
    last = call;
    world->perform(world, &last);
    return last.result;
}

#define GIVE(name, text, ...) \
    perform(                  \
        (struct world_call){.operation = WORLD_##name, .arguments = {__VA_ARGS__}, .inputs = {{text, strlen(text)}}})
#define ASK(name, ...) GIVE(name, "", __VA_ARGS__)

static void open_world(void)
{
    const char *home = getenv("JAVA_HOME");
    world = live_world_create(home ? home : "/usr/lib/jvm/java-17-openjdk-amd64", error, sizeof error);
    CU_ASSERT_PTR_NOT_NULL_FATAL(world);
}

static void open_pipe(int32_t ends[2])
{
    CU_ASSERT_EQUAL_FATAL(ASK(pipe, 0), 0);
    memcpy(ends, last.output.data, 2 * sizeof *ends);
}

static void watch(uint32_t thread, int descriptor, int events, int64_t timeout_nanos)
{
    world->watch(world, &(struct world_watch){thread, descriptor, events, timeout_nanos, false});
}

static struct world_wake next_wake(void)
{
    struct world_wake wake;
    while (!world->poll(world, WORLD_POLL_IDLE, -1, &wake, 1))
        continue;
    return wake;
}

static bool is_quiet(void)
{
    struct world_wake wake;
    return !world->poll(world, WORLD_POLL_IDLE, 1000000, &wake, 1);
}

TEST(live_world, refuses_a_missing_or_false_image)
{
    CU_ASSERT_PTR_NULL(live_world_create(".", error, sizeof error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error, "./lib/modules: No such file"));
    mkdir("lib", 0777);
    FILE *image = fopen("lib/modules", "w");
    CU_ASSERT_PTR_NOT_NULL_FATAL(image);
    fputs("this is text, and long enough to be taken for a header", image);
    fclose(image);
    *error = 0;
    CU_ASSERT_PTR_NULL(live_world_create(".", error, sizeof error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error, "./lib/modules: "));
}

TEST(live_world, finds_boot_classes)
{
    open_world();
    CU_ASSERT_EQUAL_FATAL(GIVE(boot_class, "java/util/Map$Entry", 0), 0);
    CU_ASSERT_NSTRING_EQUAL(last.output.data, "\xca\xfe\xba\xbe", 4);
    CU_ASSERT_EQUAL(GIVE(boot_class, "java/util/Nothing", 0), -ENOENT);
    CU_ASSERT_EQUAL(GIVE(boot_package, "java/util/logging", 0), 0);
    CU_ASSERT_NSTRING_EQUAL(last.output.data, "java.logging", strlen("java.logging"));
    live_world_destroy(world);
}

TEST(live_world, numbers_descriptors_whatever_reprise_has_open)
{
    CU_ASSERT(dup(STDERR_FILENO) >= 3);
    open_world();
    for (int expected = 32; expected < 200; expected++)
        CU_ASSERT_EQUAL(GIVE(open, ".", HERE, O_RDONLY), expected);
    CU_ASSERT_EQUAL(ASK(close, 70) | ASK(close, 35), 0);
    CU_ASSERT_EQUAL(ASK(close, 35), -EBADF);
    CU_ASSERT_EQUAL(ASK(close, 3), -EBADF);
    CU_ASSERT_EQUAL(ASK(read, -1, 1), -EBADF);
    CU_ASSERT_EQUAL(ASK(duplicate, 32), 35);
    CU_ASSERT_EQUAL(ASK(duplicate, 32), 70);
    for (int host = 100; host < 200; host++)
        CU_ASSERT_EQUAL(fcntl(host, F_GETFD), FD_CLOEXEC);
    live_world_destroy(world);
    CU_ASSERT_EQUAL(fcntl(100, F_GETFD), -1);
}

TEST(live_world, never_waits_on_an_inherited_stream_nor_changes_it)
{
    int ends[2];
    CU_ASSERT_EQUAL_FATAL(pipe(ends), 0);
    int output = dup(STDOUT_FILENO);
    dup2(ends[0], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    open_world();
    int64_t empty = ASK(read, 0, 10);
    static char large[1 << 20];
    memset(large, 'x', sizeof large - 1);
    int64_t first = GIVE(write, large, 1), second = GIVE(write, large, 1);
    dup2(output, STDOUT_FILENO);
    CU_ASSERT_EQUAL(empty, -EAGAIN);
    CU_ASSERT(first > 0 && first < (int64_t)strlen(large));
    CU_ASSERT_EQUAL(second, -EAGAIN);
    CU_ASSERT_EQUAL(ASK(read, 0, sizeof large), first);
    CU_ASSERT_FALSE((fcntl(ends[0], F_GETFL) | fcntl(ends[1], F_GETFL)) & O_NONBLOCK);
    live_world_destroy(world);
}

TEST(live_world, wakes_ten_thousand_timers_in_order)
{
    enum { THREADS = 10000 };
    open_world();
    /* A third are due, a third far off, and a third are taken back. */
    unsigned seed = 1;
    static char kinds[THREADS + 1];
    for (uint32_t thread = 1; thread <= THREADS; thread++) {
        kinds[thread] = (char)(rand_r(&seed) % 3);
        watch(thread, -1, 0, kinds[thread] == 1 ? hour_nanos + rand_r(&seed) : 0);
    }
    for (uint32_t thread = THREADS; thread >= 1; thread--)
        if (kinds[thread] == 2)
            world->unwatch(world, thread);
    int64_t early = 0;
    static bool woken[THREADS + 1];
    for (uint32_t thread = 1; thread <= THREADS; thread++) {
        if (kinds[thread] != 0)
            continue;
        struct world_wake wake = next_wake();
        CU_ASSERT_FATAL(wake.kind == WORLD_WAKE_TIMEOUT && kinds[wake.subject] == 0 && !woken[wake.subject]);
        woken[wake.subject] = true;
        /* Only watches begun within one step of the clock can tie. */
        early += wake.subject > thread + THREADS / 2;
    }
    CU_ASSERT_EQUAL(early, 0);
    CU_ASSERT(is_quiet());
    live_world_destroy(world);
}

TEST(live_world, a_timer_is_never_early)
{
    enum { NANOS = 3000000 };
    open_world();
    int64_t start = ASK(steady_clock, 0), deadline = ASK(wall_clock, 0) + 2L * NANOS;
    watch(1, -1, 0, NANOS);
    watch(2, -1, 0, INT64_MAX);
    CU_ASSERT_EQUAL(next_wake().subject, 1);
    CU_ASSERT(ASK(steady_clock, 0) - start >= NANOS);
    world->watch(world, &(struct world_watch){3, -1, 0, deadline, true});
    CU_ASSERT_EQUAL(next_wake().subject, 3);
    CU_ASSERT(ASK(wall_clock, 0) >= deadline);
    live_world_destroy(world);
}

TEST(live_world, wakes_all_who_watch_a_descriptor)
{
    open_world();
    int32_t ends[2];
    open_pipe(ends);
    for (uint32_t thread = 1; thread <= 3; thread++)
        watch(thread, ends[0], POLLIN, hour_nanos);
    world->unwatch(world, 2);
    CU_ASSERT(is_quiet());
    GIVE(write, "x", ends[1]);
    struct world_wake first = next_wake(), second = next_wake();
    CU_ASSERT(first.kind == WORLD_WAKE_READY && second.kind == WORLD_WAKE_READY);
    CU_ASSERT_EQUAL(first.subject * second.subject, 3);
    CU_ASSERT(is_quiet());

    /* Also while other threads run. */
    watch(4, ends[0], POLLIN, -1);
    while (!world->poll(world, WORLD_POLL_SLICE, 0, &first, 1))
        continue;
    CU_ASSERT_EQUAL(first.subject, 4);
    live_world_destroy(world);
}

TEST(live_world, a_watch_does_not_outlive_its_descriptor)
{
    open_world();
    int32_t ends[2], again[2];
    open_pipe(ends);
    watch(1, ends[0], POLLIN, -1);
    CU_ASSERT_EQUAL(ASK(pre_close, ends[0]), 0);
    CU_ASSERT_EQUAL(next_wake().subject, 1);
    CU_ASSERT_EQUAL(ASK(read, ends[0], 1), 0);
    CU_ASSERT_EQUAL(GIVE(write, "x", ends[1]), -EPIPE);
    ASK(close, ends[0]);
    open_pipe(again);
    CU_ASSERT_EQUAL(again[0], ends[0]);
    watch(2, again[0], POLLIN, -1);
    CU_ASSERT(is_quiet());
    watch(3, (int)GIVE(open, "file", HERE, O_RDWR | O_CREAT, 0666), POLLIN, -1);
    CU_ASSERT_EQUAL(next_wake().subject, 3);
    live_world_destroy(world);
}

TEST(live_world, reports_signals_but_leaves_an_ignored_hangup)
{
    signal(SIGHUP, SIG_IGN);
    open_world();
    CU_ASSERT_EQUAL(ASK(handle_signal, SIGHUP, WORLD_SIGNAL_REPORT), WORLD_SIGNAL_IGNORE);
    CU_ASSERT_EQUAL(ASK(handle_signal, SIGSEGV, WORLD_SIGNAL_REPORT), -EINVAL);
    CU_ASSERT_EQUAL(ASK(handle_signal, SIGUSR1, WORLD_SIGNAL_REPORT), WORLD_SIGNAL_DEFAULT);
    raise(SIGHUP);
    CU_ASSERT_EQUAL(ASK(raise_signal, SIGUSR1), 0);
    struct world_wake wake = next_wake();
    CU_ASSERT(wake.kind == WORLD_WAKE_SIGNAL && wake.subject == SIGUSR1);
    CU_ASSERT(is_quiet());
    live_world_destroy(world);
    CU_ASSERT_PTR_EQUAL(signal(SIGUSR1, SIG_DFL), SIG_DFL);
}

TEST(live_world, a_fifo_waits_for_its_other_end)
{
    open_world();
    mkfifo("fifo", 0666);
    CU_ASSERT_EQUAL(GIVE(open, "fifo", HERE, O_WRONLY), -EAGAIN);
    int64_t reader = GIVE(open, "fifo", HERE, O_RDONLY);
    CU_ASSERT_EQUAL(ASK(read, reader, 1), -EAGAIN);
    ASK(close, GIVE(open, "fifo", HERE, O_WRONLY));
    CU_ASSERT_EQUAL(ASK(read, reader, 1), 0);
    live_world_destroy(world);
}

TEST(live_world, survives_a_mapped_file_that_shrinks)
{
    open_world();
    int64_t file = GIVE(open, "file", HERE, O_RDWR | O_CREAT, 0666);
    ASK(truncate, file, 4L * PAGE);
    int64_t mapping = ASK(map, file, true, 0, 4L * PAGE);
    ASK(close, file);
    CU_ASSERT_EQUAL(GIVE(map_write, "kept", mapping, 0), 4);
    CU_ASSERT_EQUAL(truncate("file", PAGE), 0);
    CU_ASSERT_EQUAL(GIVE(map_write, "lost", mapping, PAGE), 0);
    CU_ASSERT_EQUAL(ASK(map_read, mapping, 0, 4L * PAGE), PAGE);
    CU_ASSERT_STRING_EQUAL(last.output.data, "kept");
    CU_ASSERT_EQUAL(ASK(map_read, mapping, 1, 4L * PAGE), -EINVAL);
    CU_ASSERT_EQUAL(ASK(unmap, mapping), 0);
    CU_ASSERT_EQUAL(ASK(map_read, mapping, 0, 1), -EINVAL);
    live_world_destroy(world);
}
