/* A thread waits for the tools and keeps time, and rings for the machine's own thread. That renews the counters and,
 * for a request, forks: the copy answers from its still picture while the program runs on.
 *
 * Nothing is made before the first round, so a short run leaves no file. */
#include "cli/java/jdk_tools.h"

#include "base/bytes.h"
#include "base/hidden_copy.h"
#include "cli/crash.h"
#include "cli/heap/dumps.h"
#include "cli/java/attach_socket.h"
#include "cli/java/diagnostic_commands.h"
#include "cli/java/perf_counters.h"
#include "replay/worlds/live/visitors.h"
#include "vm/launch/options.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUND_MILLIS = 200, COMMAND_POLL_MILLIS = 20 };

static struct {
    bool has_socket, has_counters;
    pthread_mutex_t making; /* held while the socket's file is made or removed */
    bool has_stopped;
    struct attach_request request;
    atomic_bool has_request;
    pid_t copy;
    sem_t forked;
} tools = {.making = PTHREAD_MUTEX_INITIALIZER};

static _Noreturn void answer_in_copy(void)
{
    /* The program's output and its signals' handlers are not for the copy. */
    __fpurge(stdout);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    diagnostic_answer(&tools.request);
    fflush(stdout);
    _exit(0);
}

static void visit(void)
{
    if (tools.has_counters)
        perf_counters_renew(tools.has_socket);
    if (!tools.has_request)
        return;
    tools.has_request = false;
    tools.copy = hidden_copy_start(fork, tools.request.connection);
    if (tools.copy == 0)
        answer_in_copy();
    if (tools.copy < 0)
        dprintf(tools.request.connection, "1\nreprise cannot fork: %s\n", strerror(errno));
    sem_post(&tools.forked);
}

static void serve(void)
{
    if (diagnostic_asks_for_collection(&tools.request))
        live_ask_for_collection();
    tools.has_request = true;
    live_ring();
    TEMP_FAILURE_RETRY(sem_wait(&tools.forked));
    if (tools.copy > 0) {
        TEMP_FAILURE_RETRY(waitpid(tools.copy, NULL, 0));
        hidden_copy_forget(tools.copy);
    }
    close(tools.request.connection);
}

static void *wait_for_tools(void *unused)
{
    for (struct pollfd listener = {.fd = -1, .events = POLLIN};;) {
        if (poll(&listener, 1, ROUND_MILLIS) > 0 && attach_socket_accept(listener.fd, &tools.request))
            serve();
        pthread_mutex_lock(&tools.making);
        bool has_stopped = tools.has_stopped;
        if (!has_stopped && tools.has_socket)
            listener.fd = attach_socket_maintain(listener.fd);
        if (!has_stopped && tools.has_counters)
            live_ring();
        pthread_mutex_unlock(&tools.making);
        if (has_stopped)
            return unused;
    }
}

static int dump_heap(const char *path)
{
    return dumps_write(&(struct dump_order){path, .report = -1});
}

void jdk_tools_start(void)
{
    live_admit((struct live_visitor){visit, dump_heap});
    tools.has_socket = !options_flag_is_on("DisableAttachMechanism", false);
    tools.has_counters = options_flag_is_on("UsePerfData", true) && !options_flag_is_on("PerfDisableSharedMem", false);
    if (!tools.has_socket && !tools.has_counters)
        return;
    perf_counters_note_start();
    sem_init(&tools.forked, false, 0);
    /* Signals are the program's. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, wait_for_tools, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void jdk_tools_stop(void)
{
    pthread_mutex_lock(&tools.making);
    tools.has_stopped = true;
    attach_socket_remove(getpid());
    perf_counters_remove();
    pthread_mutex_unlock(&tools.making);
}

/* The command is the user's own, and often one of the tools. */
static void run_command(const char *command)
{
    dprintf(STDOUT_FILENO, "#   Executing /bin/sh -c \"%s\"...\n", command);
    pid_t shell;
    int error = posix_spawn(&shell, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", (char *)command, NULL}, environ);
    if (error)
        dprintf(STDOUT_FILENO, "cannot run /bin/sh: %s\n", strerror(error));
    for (; !error && waitpid(shell, NULL, WNOHANG) == 0; poll(NULL, 0, COMMAND_POLL_MILLIS))
        visit();
}

static void run_commands(const char *commands)
{
    for (const char *next = commands; *(next += strspn(next, "; "));) {
        LOCAL_BUFFER(command);
        for (; *next && *next != ';'; next++) {
            char id[16];
            bool is_id = next[0] == '%' && next[1] == 'p';
            buffer_append(&command, is_id ? id : next, is_id ? (size_t)snprintf(id, sizeof id, "%d", getpid()) : 1);
            next += is_id || (next[0] == '%' && next[1] == '%');
        }
        buffer_append(&command, "", 1);
        run_command((const char *)command.data);
    }
}

static void on_ran_out(struct observer *observer, const char *message)
{
    observer->ran_out = NULL;
    dumps_write_if_asked(message);
    const char *commands = options_flag("OnOutOfMemoryError");
    if (!commands || !*commands)
        return;
    dprintf(STDOUT_FILENO, "#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n", message, commands);
    /* The usual one is kill -9 %p. */
    crash_await_commit();
    run_commands(commands);
}

struct observer *jdk_tools_observer(void)
{
    static struct observer observer = {.ran_out = on_ran_out, .keeps_no_metadata = true};
    return &observer;
}
