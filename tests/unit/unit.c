/* Runs the CUnit tests. Usage: unit-tests [--list | --exactly] [FILTER...]; a filter is any part of suite.name. */
#include "tests/unit/unit.h"

#include "vm/arena/arena.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEST_SECONDS_LIMIT = 300, WALK_DESCRIPTORS = 16 };

static struct unit_test *first_test;
static struct unit_test **last_link = &first_test;

void unit_register(struct unit_test *test)
{
    *last_link = test;
    last_link = &test->next;
}

static bool passes_here(const struct unit_test *test)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return false;
    CU_add_test(CU_add_suite(test->suite, NULL, NULL), test->name, test->body);
    if (CU_run_all_tests() != CUE_SUCCESS)
        return false;
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("%s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    if (CU_get_number_of_asserts() == 0) {
        puts("the test asserts nothing");
        return false;
    }
    return CU_get_number_of_failures() == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static bool passes_in_child(const struct unit_test *test)
{
    char directory[] = P_tmpdir "/reprise-unit-XXXXXX";
    if (!mkdtemp(directory)) {
        perror(directory);
        return false;
    }
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(TEST_SECONDS_LIMIT);
        bool passed = chdir(directory) == 0 && passes_here(test);
        fflush(stdout);
        _exit(!passed);
    }
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        perror("running a test");
    else if (WIFSIGNALED(status))
        printf("%s\n", strsignal(WTERMSIG(status)));
    nftw(directory, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
    return status == 0;
}

static bool is_selected(const char *name, char **filters, int count, bool exactly)
{
    for (int i = 0; i < count; i++)
        if (exactly ? strcmp(name, filters[i]) == 0 : strstr(name, filters[i]) != NULL)
            return true;
    return count == 0;
}

int main(int count, char **words)
{
    const char *unmapped = arena_reserve_all();
    if (unmapped) {
        fprintf(stderr, "cannot reserve the %s arena\n", unmapped);
        return 1;
    }
    bool list = count > 1 && strcmp(words[1], "--list") == 0;
    bool exactly = count > 1 && strcmp(words[1], "--exactly") == 0;
    int first_filter = list || exactly ? 2 : 1;
    int passed = 0, failed = 0;
    for (const struct unit_test *test = first_test; test; test = test->next) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "%s.%s", test->suite, test->name);
        if (!is_selected(name, words + first_filter, count - first_filter, exactly))
            continue;
        if (list) {
            puts(name);
        } else if (passes_in_child(test)) {
            passed++;
        } else {
            printf("FAILED %s\n", name);
            failed++;
        }
    }
    if (list)
        return 0;
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
