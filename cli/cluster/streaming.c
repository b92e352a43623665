/* Starts the sender, and waits for it. */
#include "cli/cluster/streaming.h"

#include "base/child.h"
#include "cli/cluster/connecting.h"
#include "cli/output.h"
#include "cli/store_operands.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void streaming_check(const struct invocation *invocation)
{
    if (invocation->flags[FLAG_push])
        client_close(connecting_client(invocation, invocation->flags[FLAG_push]));
}

/* In a session of its own, so that the Ctrl-C which ends the program does not end it; and without the program's
 * streams, whose readers would otherwise wait for it. */
static int spawn_apart(const char *const *words, pid_t *child)
{
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&streams);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&streams, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&streams, STDERR_FILENO + 1);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    signal(SIGCHLD, SIG_DFL);
    int code = posix_spawn(child, words[0], &streams, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    return code;
}

pid_t streaming_start(const struct invocation *invocation, const struct recording_key *key)
{
    const char *endpoint = invocation->flags[FLAG_push];
    if (!endpoint)
        return 0;
    struct recording_id_text id = recording_id_text(key);
    const char *words[] = {CHILD_REPRISE, "push",   "--follow", "--store", operand_store_path(invocation),
                           id.text,       endpoint, NULL};
    pid_t sender;
    int code = spawn_apart(words, &sender);
    if (code)
        fail("cannot start the process that pushes the recording: %s", strerror(code));
    return sender;
}

void streaming_finish(const struct invocation *invocation, pid_t sender, const struct recording_key *key)
{
    int ending = 0;
    if (!sender)
        return;
    /* The sender ends when the recording is complete, or has no writer. One that ended early needs to be told. */
    store_stop_writing(operand_store(invocation), key);
    if (TEMP_FAILURE_RETRY(waitpid(sender, &ending, 0)) < 0 || ending)
        say("warning: the server has not got all of the recording; this sends the rest, or says why not:\n"
            "  reprise push %s %s",
            recording_id_text(key).text, invocation->flags[FLAG_push]);
}
