/* The live world's child processes: starting them, and learning how they ended. */
#include "replay/worlds/live/environment.h"
#include "replay/worlds/live/live_world.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_STREAMS = 3, SIGNALLED_STATUS = 128 };

struct spawn {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char **words; /* the directory, then the command */
    char **environment;
    int child_ends[STANDARD_STREAMS], own_ends[STANDARD_STREAMS]; /* of new pipes, or -1 */
    pid_t child;
};

/* Pointers to the texts of an input, ending in NULL. The caller frees the array. */
static char **split_texts(struct live_world *world, const struct world_call *call, int index)
{
    char *texts = (char *)live_input_text(world, call, index), *end = texts + call->inputs[index].length;
    size_t count = 0;
    for (const char *text = texts; text < end; text += strlen(text) + 1)
        count++;
    char **words = live_grow(NULL, 0, count + 1, sizeof *words);
    for (size_t i = 0; i < count; i++, texts += strlen(texts) + 1)
        words[i] = texts;
    return words;
}

/* The functions from here to the handlers return 0 or an errno, as posix_spawn does. */

static int add_pipe(struct spawn *spawn, int stream)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return errno;
    spawn->child_ends[stream] = ends[stream != STDIN_FILENO];
    spawn->own_ends[stream] = ends[stream == STDIN_FILENO];
    if (fcntl(spawn->own_ends[stream], F_SETFL, O_NONBLOCK) < 0)
        return errno;
    return posix_spawn_file_actions_adddup2(&spawn->actions, spawn->child_ends[stream], stream);
}

static int add_shared(struct live_world *world, struct spawn *spawn, int stream, int64_t descriptor)
{
    int host = live_host_descriptor(world, descriptor), flags = fcntl(host, F_GETFL);
    if (flags < 0)
        return errno;
    /* The child expects a stream that blocks, and the mode is shared; so from now on this side polls first. */
    if (descriptor >= STANDARD_STREAMS && !world->descriptors[descriptor].poll_first) {
        if (fcntl(host, F_SETFL, flags & ~O_NONBLOCK) < 0)
            return errno;
        world->descriptors[descriptor].poll_first = true;
    }
    return posix_spawn_file_actions_adddup2(&spawn->actions, host, stream);
}

static int add_streams(struct live_world *world, const struct world_call *call, struct spawn *spawn)
{
    int error = 0;
    for (int stream = 0; stream < STANDARD_STREAMS && !error; stream++) {
        if (call->arguments[stream] == WORLD_STREAM_PIPE)
            error = add_pipe(spawn, stream);
        else if (call->arguments[stream] == WORLD_STREAM_AS_OUTPUT)
            error = posix_spawn_file_actions_adddup2(&spawn->actions, STDOUT_FILENO, stream);
        else
            error = add_shared(world, spawn, stream, call->arguments[stream]);
    }
    /* Not everything is close-on-exec: LMDB's file is not, nor what this process inherited. */
    return error ? error : posix_spawn_file_actions_addclosefrom_np(&spawn->actions, STANDARD_STREAMS);
}

/* Handlers end with exec anyway. Of the ignored signals only those that the live world ignores for its own sake are
 * restored, so that nohup reaches the children, as it does under java. */
static void reset_signals(struct spawn *spawn)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&spawn->attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&spawn->attributes, &signals);
    posix_spawnattr_setflags(&spawn->attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    /* While SIGCHLD is ignored the kernel keeps no exit status. */
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
}

static int execute(struct spawn *spawn, char *path)
{
    char **words = spawn->words;
    int error = posix_spawn(&spawn->child, path, &spawn->actions, &spawn->attributes, words + 1, spawn->environment);
    if (error != ENOEXEC)
        return error;
    /* A script without #! is the shell's. The file actions have their own copy of the directory. */
    char *program = words[1];
    words[0] = "/bin/sh";
    words[1] = path;
    error = posix_spawn(&spawn->child, words[0], &spawn->actions, &spawn->attributes, words, spawn->environment);
    words[1] = program;
    return error;
}

/* As execvp, along this process's PATH. posix_spawnp does not run scripts without #!. */
static int search_and_execute(struct spawn *spawn)
{
    char *program = spawn->words[1];
    if (!*program || strchr(program, '/'))
        return execute(spawn, program);
    const char *folders = getenv("PATH");
    int failure = ENOENT;
    for (const char *folder = folders ? folders : ":/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":"), error = ENAMETOOLONG;
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%.*s%s/%s", length, folder, length ? "" : ".", program) < (int)sizeof path)
            error = execute(spawn, path);
        if (error != EACCES && error != ENOENT && error != ENOTDIR && error != ELOOP && error != ENAMETOOLONG)
            return error;
        failure = failure == EACCES ? failure : error;
        folder += length;
        if (!*folder)
            return failure;
    }
}

static int start(struct live_world *world, const struct world_call *call, struct spawn *spawn)
{
    if (!spawn->words[0] || !spawn->words[1])
        return EINVAL;
    int error = add_streams(world, call, spawn);
    if (!error && call->arguments[3] & WORLD_SPAWN_IN_DIRECTORY)
        error = posix_spawn_file_actions_addchdir_np(&spawn->actions, spawn->words[0]);
    reset_signals(spawn);
    return error ? error : search_and_execute(spawn);
}

LIVE(process_spawn)
{
    char **given = split_texts(world, call, 1);
    struct spawn spawn = {.words = split_texts(world, call, 0),
                          .environment = live_environment_of_child(given, call->arguments[3]),
                          .child_ends = {-1, -1, -1},
                          .own_ends = {-1, -1, -1}};
    posix_spawn_file_actions_init(&spawn.actions);
    posix_spawnattr_init(&spawn.attributes);
    int error = start(world, call, &spawn);
    posix_spawnattr_destroy(&spawn.attributes);
    posix_spawn_file_actions_destroy(&spawn.actions);
    free(spawn.words);
    free(spawn.environment);
    free(given);

    for (int stream = 0; stream < STANDARD_STREAMS; stream++) {
        bool piped = spawn.own_ends[stream] >= 0;
        if (piped)
            close(spawn.child_ends[stream]);
        if (piped && error)
            close(spawn.own_ends[stream]);
        if (!error) {
            int32_t descriptor = piped ? (int32_t)live_adopt(world, spawn.own_ends[stream]) : -1;
            live_output_append(world, call, &descriptor, sizeof descriptor);
        }
    }
    return error ? -error : spawn.child;
}

LIVE(process_watch)
{
    return live_adopt(world, pidfd_open((pid_t)call->arguments[0], 0));
}

LIVE(process_outcome)
{
    siginfo_t outcome = {0};
    if (waitid(P_PID, (id_t)call->arguments[0], &outcome, WEXITED | WNOHANG | (call->arguments[1] ? 0 : WNOWAIT)) < 0)
        return -errno;
    if (outcome.si_pid == 0)
        return -EAGAIN;
    return outcome.si_code == CLD_EXITED ? outcome.si_status : SIGNALLED_STATUS + outcome.si_status;
}
