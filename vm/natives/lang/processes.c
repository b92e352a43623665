/* java.lang.Process and ProcessHandle. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/versions.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/threads/reentry.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#define HANDLE "java/lang/ProcessHandleImpl."
#define INFO "java/lang/ProcessHandleImpl$Info"

enum { STANDARD_STREAMS = 3, NOT_A_CHILD = -2, UNKNOWN = -1, UNWATCHED_PAUSE_NANOS = 20000000 };

/* In OpenJDK these read the PATH and the host's clock rate, which are the world's business here. */
NATIVE_ALIAS(native_do_nothing, "java/lang/ProcessImpl.init()V");
NATIVE_ALIAS(native_do_nothing, HANDLE "initNative()V");

static void append_array(struct text *text, jref bytes)
{
    if (bytes)
        text_append(text, array_elements(bytes), (size_t)array_length(bytes));
}

NATIVE(process_start, "java/lang/ProcessImpl.forkAndExec(I[B[B[BI[BI[B[IZ)I")
{
    enum { PROGRAM = 3, ARGUMENTS = 4, ENVIRONMENT = 6, VARIABLES = 7, DIRECTORY = 8, STREAMS = 9, MERGE_ERRORS = 10 };
    /* The library has ended each text with a zero byte. */
    LOCAL_TEXT(command);
    LOCAL_TEXT(environment);
    append_array(&command, args[DIRECTORY].ref);
    if (!args[DIRECTORY].ref)
        text_append(&command, "", 1);
    append_array(&command, args[PROGRAM].ref);
    append_array(&command, args[ARGUMENTS].ref);
    append_array(&environment, args[ENVIRONMENT].ref);

    int32_t streams[STANDARD_STREAMS];
    memcpy(streams, array_elements(args[STREAMS].ref), sizeof streams);
    int flags = (args[DIRECTORY].ref ? WORLD_SPAWN_IN_DIRECTORY : 0) |
                (args[ENVIRONMENT].ref ? WORLD_SPAWN_WITH_ENVIRONMENT : 0);
    /* OnDemandEnvironment marks a block of changes by a negative count. */
    if (args[VARIABLES].i < 0 && revision_has(CHANGE_variables_on_demand))
        flags |= WORLD_SPAWN_WITH_CHANGES;
    struct world_call call = {
        .operation = WORLD_process_spawn,
        .arguments = {streams[0], streams[1], args[MERGE_ERRORS].i ? WORLD_STREAM_AS_OUTPUT : streams[2], flags},
        .inputs = {{text_chars(&command), command.length}, {text_chars(&environment), environment.length}}};
    if (io_perform(&call) < 0) {
        LOCAL_TEXT(reason);
        int number = (int)-(uint64_t)call.result;
        io_error_text(call.result, &reason);
        return library_version() >= 21
                   ? throw_new("java/io/IOException", "Exec failed, error: %d (%s) ", number, text_chars(&reason))
                   : throw_new("java/io/IOException", "error=%d, %s", number, text_chars(&reason));
    }
    world_take_answer(&call, streams, sizeof streams);
    for (int stream = 0; stream < STANDARD_STREAMS; stream++)
        ((int32_t *)array_elements(args[STREAMS].ref))[stream] = world_take_descriptor(streams[stream]);
    return int_value((int32_t)call.result);
}

NATIVE(process_wait, HANDLE "waitForProcessExit0(JZ)I")
{
    RESUMABLE;
    int64_t id = args[0].j, outcome;
    while ((outcome = is_reentering() ? -EAGAIN : WORLD_ASK(process_outcome, id, args[2].i)) == -EAGAIN) {
        int watch = is_reentering() ? current_thread->descriptor : world_take_descriptor(WORLD_ASK(process_watch, id));
        /* A program that has used up its descriptors must still learn of the exit. */
        if (watch < 0) {
            thread_wait_descriptor(NO_DESCRIPTOR, 0, UNWATCHED_PAUSE_NANOS);
            continue;
        }
        thread_wait_descriptor(watch, POLLIN, NO_TIMEOUT);
        io_close(watch);
    }
    if (outcome < 0)
        return int_value(outcome == -ECHILD ? NOT_A_CHILD : UNKNOWN);
    return int_value((int32_t)outcome);
}

NATIVE(process_own_id, HANDLE "getCurrentPid0()J")
{
    return long_value(WORLD_ASK(process_id, 0));
}

static struct world_process status_of(int64_t id)
{
    struct world_process process = {id, UNKNOWN, UNKNOWN, UNKNOWN};
    struct world_call call = {.operation = WORLD_process_status, .arguments = {id}};
    if (world_perform(&call) >= 0)
        world_take_answer(&call, &process, sizeof process);
    return process;
}

/* Ids are used again, so a handle also has the start time, or 0 if it did not learn it. */
static bool started_at(const struct world_process *process, int64_t start_millis)
{
    return start_millis == 0 || process->start_millis == start_millis;
}

NATIVE(process_start_time, HANDLE "isAlive0(J)J")
{
    return long_value(status_of(args[0].j).start_millis);
}

NATIVE(process_parent, HANDLE "parent0(JJ)J")
{
    struct world_process process = status_of(args[0].j);
    return long_value(started_at(&process, args[2].j) ? process.parent : UNKNOWN);
}

NATIVE(process_destroy, HANDLE "destroy0(JJZ)Z")
{
    struct world_process process = status_of(args[0].j);
    int signal = args[4].i ? SIGKILL : SIGTERM;
    return bool_value(started_at(&process, args[2].j) && WORLD_ASK(process_signal, args[0].j, signal) == 0);
}

static void store_if_room(jref array, size_t index, int64_t value)
{
    if (array && index < (size_t)array_length(array))
        ((int64_t *)array_elements(array))[index] = value;
}

/* If the result exceeds the arrays, the library calls again with larger ones. */
NATIVE(process_children, HANDLE "getProcessPids0(J[J[J[J)I")
{
    struct world_call call = {.operation = WORLD_process_list, .arguments = {args[0].j}};
    if (world_perform(&call) < 0)
        return io_throw_as("java/lang/RuntimeException", call.result);
    struct world_process process;
    size_t count = call.output.length / sizeof process;
    for (size_t i = 0; i < count; i++) {
        memcpy(&process, (const char *)call.output.data + i * sizeof process, sizeof process);
        store_if_room(args[2].ref, i, process.id);
        store_if_room(args[3].ref, i, process.parent);
        store_if_room(args[4].ref, i, process.start_millis);
    }
    return int_value((int32_t)count);
}

/* The next three fill in the Info at *info, and return false with an exception pending. */

static bool set_text(const jref *info, uint32_t offset, const char *text)
{
    jref string = *text ? platform_string_new(text, strlen(text)) : 0;
    object_set_ref(*info, offset, string);
    return !exception_pending();
}

/* As in OpenJDK, an empty word ends the command. */
static bool set_arguments(const jref *info, const char *command, const char *end)
{
    int32_t count = -1;
    for (const char *word = command; word < end && *word; word += strlen(word) + 1)
        count++;
    if (count < 0)
        return true;
    jref arguments = array_new_of(KNOWN_CLASS("java/lang/String"), count);
    ROOTED(arguments);
    for (int32_t i = 0; arguments && i < count; i++) {
        command += strlen(command) + 1;
        jref word = platform_string_new(command, strlen(command));
        if (!word)
            return false;
        array_set_ref(arguments, i, word);
    }
    object_set_ref(*info, KNOWN_FIELD(INFO, "arguments"), arguments);
    return arguments != 0;
}

static bool set_command_line(const jref *info, char *command, const char *end)
{
    for (char *at = command; at < end; at++)
        *at = *at ? *at : ' ';
    return set_text(info, KNOWN_FIELD(INFO, "commandLine"), command);
}

NATIVE(process_info, INFO ".info0(J)V")
{
    const jref *info = &args[0].ref;
    struct world_process process = status_of(args[1].j);
    OBJECT_FIELD(int64_t, *info, KNOWN_FIELD(INFO, "totalTime")) = process.cpu_nanos;
    OBJECT_FIELD(int64_t, *info, KNOWN_FIELD(INFO, "startTime")) = process.start_millis;
    struct world_call call = {.operation = WORLD_process_describe, .arguments = {args[1].j}};
    if (world_perform(&call) < 0)
        return NO_VALUE;

    /* With two more zero bytes, even a forged answer has all three parts. */
    LOCAL_TEXT(answer);
    text_append(&answer, call.output.data, call.output.length);
    text_append(&answer, "\0", 2);
    char *user = answer.chars, *executable = user + strlen(user) + 1, *command = executable + strlen(executable) + 1;
    const char *end = user + call.output.length;
    bool cut_off = end - command >= WORLD_COMMAND_LIMIT && end[-1] != 0;
    /* The library joins the command line from the executable and the arguments, where it has both. */
    if (set_text(info, KNOWN_FIELD(INFO, "user"), user) && set_text(info, KNOWN_FIELD(INFO, "command"), executable) &&
        (cut_off || set_arguments(info, command, end)) && (cut_off || !*executable))
        set_command_line(info, command, end);
    return NO_VALUE;
}
