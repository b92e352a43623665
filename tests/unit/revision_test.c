/* What a released revision had stays as it was. */
#include "tests/unit/unit.h"
#include "vm/natives/native.h"

#include <string.h>
#include <xxhash.h>

extern const struct native_entry natives_start[] __asm__("__start_native_table");
extern const struct native_entry natives_end[] __asm__("__stop_native_table");

/* A sum, so that the order in which the linker gathered them does not matter. */
static uint64_t fingerprint_of_natives(void)
{
    uint64_t sum = 0;
    for (const struct native_entry *entry = natives_start; entry < natives_end; entry++)
        if (revision_has(entry->change))
            sum += XXH3_64bits(entry->signature, strlen(entry->signature));
    return sum;
}

/* If this fails, a new native lacks its NATIVE_SINCE, or one of the release's is gone. Never change the number. */
TEST(revision, the_first_has_the_natives_that_it_was_released_with)
{
    CU_ASSERT_TRUE_FATAL(revision_select(1));
    CU_ASSERT_EQUAL(fingerprint_of_natives(), 0xe5f279359c7b3e32U);
}

TEST(revision, only_known_ones_can_be_selected)
{
    CU_ASSERT_FALSE(revision_select(0));
    CU_ASSERT_FALSE(revision_select(MACHINE_REVISION + 1));
    CU_ASSERT_EQUAL(revision_in_force(), MACHINE_REVISION);
}
