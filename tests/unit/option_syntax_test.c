/* Sizes, and where the options of `java` end. */
#include "cli/java/java_arguments.h"
#include "tests/unit/unit.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"

static bool is_size(const char *text, uint64_t expected)
{
    uint64_t bytes = 0;
    return option_parse_size(text, &bytes) && bytes == expected;
}

TEST(option_syntax, reads_sizes)
{
    CU_ASSERT(is_size("0", 0));
    CU_ASSERT(is_size("8k", 8UL << 10));
    CU_ASSERT(is_size("8M", 8UL << 20));
    CU_ASSERT(is_size("3g", 3UL << 30));
    CU_ASSERT(is_size("0x1fT", 31UL << 40));
    CU_ASSERT(is_size("18446744073709551615", UINT64_MAX));
}

TEST(option_syntax, refuses_what_is_no_size)
{
    const char *texts[] = {"", "m", "-1", "1.5g", "8mb", " 8", "0x", "1e3", "18446744073709551616", "16777216t"};
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        CU_ASSERT_FALSE(option_parse_size(texts[i], &bytes));
}

#define WORDS(...) (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))

TEST(option_syntax, finds_the_end_of_the_options)
{
    CU_ASSERT_EQUAL(option_find_end(WORDS("-cp", "lib", "-ea", "Main", "-Dx")), 3);
    CU_ASSERT_EQUAL(option_find_end(WORDS("-jar", "-ea", "app.jar")), 2);
    CU_ASSERT_EQUAL(option_find_end(WORDS("-p", "lib", "-m", "app", "-ea")), 2);
    CU_ASSERT_EQUAL(option_find_end(WORDS("--module=app", "-ea")), 0);
    CU_ASSERT_EQUAL(option_find_end(WORDS("-ea", "-version", "-da")), 1);
    CU_ASSERT_EQUAL(option_find_end(WORDS("-ea", "-cp")), 2);
}

TEST(option_syntax, an_inserted_option_wins_and_stays_hidden)
{
    struct java_arguments arguments;
    java_arguments_copy(&arguments, WORDS("-Dx=user", "-jar", "app.jar", "-Dx=argument"));
    java_arguments_insert(&arguments, "-Dx=inserted");
    LOCAL_TEXT(error);
    CU_ASSERT_FATAL(options_parse(arguments.items, arguments.count, &error));
    java_arguments_free(&arguments);
    CU_ASSERT_STRING_EQUAL(options_property("x"), "inserted");
    CU_ASSERT_STRING_EQUAL(options_property("sun.java.command"), "app.jar -Dx=argument");
    CU_ASSERT_EQUAL(options.mode, LAUNCH_JAR);
    CU_ASSERT_EQUAL(options.vm_arguments.count, 1);
}
