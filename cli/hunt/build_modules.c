/* The tool is given a probe from cli/hunt/probes, which leaves a file for each JVM: entries of KEY=VALUE that each end
 * in a zero byte. Gradle takes it as an init script. Maven takes it as the `java` for its forks, and that goes on to
 * run the tests, since each version of Surefire wants another conversation from its fork. */
#include "cli/hunt/build_modules.h"

#include "base/buffer_items.h"
#include "base/directory.h"
#include "base/scratch_directory.h"
#include "base/waiting.h"
#include "cli/java/jdk_search.h"
#include "cli/output.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/launch/option_syntax.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The build makes it from cli/hunt/probes. */
extern const struct simulated_class build_probes[];

/* Surefire sees no JDK around it, and so puts everything on the class path, even if the project has modules. */
static const char maven_java[] = "#!/bin/sh\n"
                                 "probe=${0%/bin/java}\n"
                                 "\"$probe/real-java\" -XX:TieredStopAtLevel=1 -cp \"$probe\" SurefireProbe \"$probe\" "
                                 "\"$@\" </dev/null >&2 || exit\n"
                                 "exec \"$probe/real-java\" \"$@\"\n";

static const double POLL_SECONDS = 0.05;

struct probe_path {
    char path[2 * PATH_MAX];
};

static struct probe_path inside(const struct scratch *scratch, const char *name, const char *suffix)
{
    struct probe_path place;
    snprintf(place.path, sizeof place.path, "%s/%s%s", scratch->path, name, suffix);
    return place;
}

static bool write_file(struct probe_path place, const void *bytes, size_t length, struct problem *problem)
{
    int file = open(place.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    bool is_written = file >= 0 && descriptor_write_all(file, bytes, length);
    if (!is_written)
        problem_set(problem, "cannot write %s: %s", place.path, strerror(errno));
    close(file);
    return is_written;
}

static bool write_probes(const struct scratch *scratch, struct problem *problem)
{
    for (const struct simulated_class *probe = build_probes; probe->name; probe++)
        if (!write_file(inside(scratch, probe->name, strchr(probe->name, '.') ? "" : ".class"), probe->bytes.data,
                        probe->bytes.length, problem))
            return false;
    return true;
}

static bool prepare_maven(const struct scratch *scratch, struct word_list *words, struct problem *problem)
{
    char version[JDK_VERSION_CHARS], *home = jdk_search_usual(version), java[PATH_MAX];
    if (!home)
        return problem_set(problem, "the build cannot run without a JDK");
    snprintf(java, sizeof java, "%s/bin/java", home);
    free(home);
    if (symlink(java, inside(scratch, "real-java", "").path) != 0 || directory_create(inside(scratch, "bin", "").path))
        return problem_set(problem, "cannot write in %s: %s", scratch->path, strerror(errno));
    word_list_insert(words, words->count, "-Djvm=%s/bin/java", scratch->path);
    /* Or a flaky test of one module would hide the modules that depend on it. */
    word_list_add(words, "-Dmaven.test.failure.ignore=true");
    return write_file(inside(scratch, "bin/java", ""), maven_java, strlen(maven_java), problem);
}

static void prepare_gradle(const struct scratch *scratch, struct word_list *words)
{
    word_list_insert(words, 1, "--init-script=%s/probe.gradle", scratch->path);
    word_list_insert(words, 1, "-Dorg.gradle.configuration-cache=false");
}

static bool run(const struct word_list *words, struct problem *problem)
{
    LOCAL_BUFFER(arguments);
    buffer_append(&arguments, words->items, words->count * sizeof *words->items);
    BUFFER_PUSH(&arguments, char *, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    signal(SIGCHLD, SIG_DFL);
    pid_t tool;
    int status = 0,
        error = posix_spawnp(&tool, words->items[0], &actions, NULL, BUFFER_ITEMS(&arguments, char *), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return problem_set(problem, "cannot start %s: %s", words->items[0], strerror(error));
    while (waitpid(tool, &status, WNOHANG) == 0)
        if (!waiting_sleep(POLL_SECONDS, problem)) {
            kill(tool, SIGTERM);
            TEMP_FAILURE_RETRY(waitpid(tool, &status, 0));
            return false;
        }
    return !status || problem_set(problem, "the build failed, so no test was hunted");
}

/* A hunt makes no report of coverage, and its counters would be a race in every method. */
static bool is_coverage_agent(const char *option)
{
    return option_after(option, "-javaagent:") && strstr(option, "jacoco");
}

static void take_entry(struct test_module *module, const char *entry)
{
    const struct {
        const char *key;
        struct word_list *list;
    } lists[] = {{"variable=", &module->variables}, {"suite=", &module->classes}, {"include=", &module->included},
                 {"exclude=", &module->excluded},   {"tags=", &module->tags},     {"java=", &module->java}};
    if (option_after(entry, "directory=") && !module->directory)
        module->directory = problem_require_memory(strdup(option_after(entry, "directory=")));
    module->forks_each_class |= strcmp(entry, "fork=class") == 0;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const char *value = option_after(entry, lists[i].key);
        if (value && !is_coverage_agent(value))
            word_list_add(lists[i].list, value);
    }
}

static int compare_lists(const struct word_list *left, const struct word_list *right)
{
    int order = LARGER_FIRST(right->count, left->count);
    for (size_t i = 0; !order && i < left->count; i++)
        order = strcmp(left->items[i], right->items[i]);
    return order;
}

static int compare_modules(const void *a, const void *b)
{
    const struct test_module *left = a, *right = b;
    return strcmp(left->directory, right->directory)
               ?: compare_lists(&left->classes, &right->classes) ?: compare_lists(&left->tags, &right->tags);
}

/* Surefire may fork many JVMs for one module, and tells each of all its tests. */
static void read_module(const char *path, struct buffer *modules)
{
    struct test_module module = {0};
    FILE *file = fopen(path, "re");
    char *entry = NULL;
    for (size_t room = 0; file && getdelim(&entry, &room, '\0', file) > 0;)
        take_entry(&module, entry);
    free(entry);
    if (file)
        fclose(file);
    bool is_new = module.directory && module.classes.count;
    BUFFER_EACH (struct test_module, known, modules)
        is_new = is_new && compare_modules(known, &module) != 0;
    if (is_new) {
        BUFFER_PUSH(modules, struct test_module, module);
        return;
    }
    free(module.directory);
    struct word_list *lists[] = {&module.variables, &module.classes, &module.included,
                                 &module.excluded,  &module.tags,    &module.java};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        word_list_free(lists[i]);
}

static void read_modules(const struct scratch *scratch, struct buffer *modules)
{
    glob_t found;
    if (glob(inside(scratch, "module-*", "").path, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            read_module(found.gl_pathv[i], modules);
    globfree(&found);
    BUFFER_SORT(modules, struct test_module, compare_modules);
}

void build_modules_find(char *const *command, size_t length, struct buffer *modules)
{
    bool is_maven = length && option_after(basename(command[0]), "mvn");
    if (!is_maven && !(length && option_after(basename(command[0]), "gradle")))
        fail("--build needs a command of Maven or Gradle, as in: reprise hunt --build mvn test");
    struct word_list words = {0};
    struct scratch scratch;
    struct problem problem;
    for (size_t i = 0; i < length; i++)
        word_list_add(&words, command[i]);
    if (!scratch_create(&scratch, &problem))
        fail("%s", problem.text);
    if (!is_maven)
        prepare_gradle(&scratch, &words);
    bool has_run = write_probes(&scratch, &problem) && (!is_maven || prepare_maven(&scratch, &words, &problem)) &&
                   run(&words, &problem);
    if (has_run)
        read_modules(&scratch, modules);
    scratch_remove(&scratch);
    word_list_free(&words);
    waiting_pass_signal_on();
    if (!has_run)
        fail("%s", problem.text);
    if (!modules->length)
        fail("the build came to no tests; %s",
             is_maven ? "give it a phase such as `test`, and let Surefire fork its JVM without a <jvm> of its own"
                      : "give it a task such as `test`");
}
