/* A file system of one file and the directories that lead to it. */
#include "debugger/eval/jdk_world.h"

#include "replay/worlds/live/live.h"
#include "replay/worlds/simulated/simulated.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    struct world *live;
    char path[PATH_MAX];
    const char *image;
    int64_t size;
} jdk;

static bool leads_to_image(struct world_bytes path)
{
    return path.length <= strlen(jdk.path) && memcmp(path.data, jdk.path, path.length) == 0 &&
           (path.length == 1 || jdk.path[path.length] == '/' || !jdk.path[path.length]);
}

static void perform(struct world *world, struct world_call *call)
{
    (void)world;
    static struct world_file_status status;
    struct world_bytes path = call->inputs[0];
    bool is_image = path.length == strlen(jdk.path);
    call->result = 0;
    if (call->operation == WORLD_boot_class || call->operation == WORLD_boot_package) {
        jdk.live->perform(jdk.live, call);
    } else if (call->operation == WORLD_error_text) {
        /* Not strerror, which may open a catalogue of translations. */
        const char *text = strerrordesc_np((int)call->arguments[0]) ?: "";
        call->output = (struct world_bytes){text, strlen(text)};
    } else if (call->operation == WORLD_read_at) {
        int64_t position = MIN(call->arguments[2], jdk.size);
        call->result = MIN(call->arguments[1], jdk.size - position);
        call->output = (struct world_bytes){jdk.image + position, (size_t)call->result};
    } else if (call->operation == WORLD_real_path && path.length == 1) {
        call->output = (struct world_bytes){"/", 1};
    } else if (call->operation == WORLD_real_path && leads_to_image(path)) {
        call->output = path;
    } else if (call->operation == WORLD_status && leads_to_image(path)) {
        status =
            (struct world_file_status){.mode = (is_image ? S_IFREG : S_IFDIR | S_IXUSR) | S_IRUSR, .size = jdk.size};
        call->output = (struct world_bytes){&status, sizeof status};
    } else if (call->operation != WORLD_open || !is_image || !leads_to_image(path)) {
        simulated_refuse("the host's answer to %s %.*s", world_operation_info[call->operation].name, (int)path.length,
                         path.length ? (const char *)path.data : "");
    }
}

struct world *jdk_world_create(const char *java_home, struct problem *problem)
{
    static struct world world = {.perform = perform};
    live_world_destroy(jdk.live);
    if (jdk.image && jdk.image != MAP_FAILED)
        munmap((void *)jdk.image, (size_t)jdk.size);
    jdk.image = NULL;
    jdk.live = live_world_create(java_home, problem->text, sizeof problem->text);
    if (!jdk.live)
        return NULL;
    snprintf(jdk.path, sizeof jdk.path, "%s/lib/modules", java_home);
    int file = open(jdk.path, O_RDONLY | O_CLOEXEC);
    jdk.size = lseek(file, 0, SEEK_END);
    jdk.image = mmap(NULL, (size_t)jdk.size, PROT_READ, MAP_PRIVATE, file, 0);
    if (jdk.image == MAP_FAILED)
        problem_set(problem, "cannot read %s: %s", jdk.path, strerror(errno));
    close(file);
    return jdk.image == MAP_FAILED ? NULL : &world;
}
