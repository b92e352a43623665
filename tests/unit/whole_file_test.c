/* Files that take their names only when whole, on file systems with and without unnamed files. */
#include "base/bytes.h"
#include "base/whole_file.h"
#include "tests/unit/unit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* From here on this process is answered as on NFS. */
static void lack_unnamed_files(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    CU_ASSERT_EQUAL(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EOPNOTSUPP), SCMP_SYS(openat), 1,
                                     SCMP_A2(SCMP_CMP_MASKED_EQ, O_TMPFILE, O_TMPFILE)),
                    0);
    CU_ASSERT_EQUAL(seccomp_load(filter), 0);
    seccomp_release(filter);
}

static int count_files(void)
{
    DIR *directory = opendir(".");
    int count = 0;
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        count += entry->d_type != DT_DIR;
    if (directory)
        closedir(directory);
    return count;
}

static bool holds(const char *expected)
{
    char content[16] = {0};
    int descriptor = open("file", O_RDONLY);
    bool is_same = read(descriptor, content, sizeof content - 1) >= 0 && strcmp(content, expected) == 0;
    close(descriptor);
    return is_same;
}

static bool begin(struct whole_file *file, enum whole_file_mode mode, const char *content)
{
    return whole_file_open(file, "file", mode) && descriptor_write_all(file->descriptor, content, strlen(content));
}

static void check_keeping_and_discarding(int names_while_open)
{
    struct whole_file first, second;
    CU_ASSERT_FATAL(begin(&first, WHOLE_FILE_NEW, "first") && begin(&second, WHOLE_FILE_NEW, "second"));
    CU_ASSERT_EQUAL(count_files(), 2 * names_while_open);
    CU_ASSERT(whole_file_close(&first, true));
    CU_ASSERT(!whole_file_close(&second, true) && errno == EEXIST);
    CU_ASSERT(!begin(&second, WHOLE_FILE_NEW, "third") && errno == EEXIST);
    CU_ASSERT(begin(&second, WHOLE_FILE_REPLACE, "part") && !whole_file_close(&second, false));
    CU_ASSERT(holds("first"));
    CU_ASSERT(begin(&second, WHOLE_FILE_REPLACE, "last") && whole_file_close(&second, true));
    CU_ASSERT(holds("last"));
    CU_ASSERT_EQUAL(count_files(), 1);
}

static void check_being_killed(void)
{
    /* So that the janitors can be awaited too. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        pid_t writer = fork();
        struct whole_file file;
        if (writer == 0)
            _exit(begin(&file, WHOLE_FILE_REPLACE, "part") && raise(signals[i]));
        int ending;
        CU_ASSERT(waitpid(writer, &ending, 0) == writer && WIFSIGNALED(ending));
        while (wait(NULL) > 0)
            continue;
        CU_ASSERT(holds("last"));
        CU_ASSERT_EQUAL(count_files(), 1);
    }
}

TEST(whole_file, is_unnamed_until_it_is_whole)
{
    check_keeping_and_discarding(0);
    check_being_killed();
}

TEST(whole_file, leaves_no_temporary_name_behind)
{
    lack_unnamed_files();
    check_keeping_and_discarding(1);
    check_being_killed();
}
