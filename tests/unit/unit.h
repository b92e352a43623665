/* How a CUnit test is defined. There is no central list: each test registers itself.
 *
 *     TEST(pool, reuses_a_freed_block)
 *     {
 *         CU_ASSERT_PTR_EQUAL(first, second);
 *     }
 *
 * Each test runs in a process of its own, with the arenas reserved and a new empty working directory. */
#pragma once

#include <CUnit/CUnit.h>

struct unit_test {
    const char *suite, *name;
    CU_TestFunc body;
    struct unit_test *next;
};

void unit_register(struct unit_test *test);

#define TEST(suite_name, test_name)                                                                      \
    static void test_##suite_name##_##test_name(void);                                                   \
    __attribute__((constructor)) static void register_##suite_name##_##test_name(void)                   \
    {                                                                                                    \
        static struct unit_test test = {#suite_name, #test_name, test_##suite_name##_##test_name, NULL}; \
        unit_register(&test);                                                                            \
    }                                                                                                    \
    static void test_##suite_name##_##test_name(void)
