/* They are known by their packages. */
#include "base/test_frameworks.h"

#include <string.h>

bool test_frameworks_have(const char *class_name)
{
    static const char *const packages[] = {"org/junit/",      "junit/",       "org/hamcrest/",   "org/assertj/",
                                           "org/opentest4j/", "org/mockito/", "org/awaitility/", "net/bytebuddy/",
                                           "org/testng/",     "org/easymock/"};
    for (size_t i = 0; i < sizeof packages / sizeof *packages; i++)
        if (*class_name == *packages[i] && strncmp(class_name, packages[i], strlen(packages[i])) == 0)
            return true;
    return false;
}

size_t test_frameworks_first_test(char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(words[i], JUNIT_RUNNER) == 0)
            return i + 1;
    return count;
}
