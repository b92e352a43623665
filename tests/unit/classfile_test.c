/* The jimage reader, the parser and both verifiers, on the JDK's own classes. */
#include "tests/unit/image_classes.h"
#include "tests/unit/unit.h"

#include "cli/java/jdk_search.h"

#include <stdlib.h>

static size_t image_length;

static uint8_t *open_image(void)
{
    char version[JDK_VERSION_CHARS], *home = jdk_search_usual(version);
    CU_ASSERT_PTR_NOT_NULL_FATAL(home);
    uint8_t *bytes = image_map(home, &image_length);
    free(home);
    CU_ASSERT_PTR_NOT_NULL_FATAL(bytes);
    return bytes;
}

TEST(jimage, finds_classes_and_their_modules)
{
    open_image();
    struct jimage_resource found;
    CU_ASSERT_EQUAL_FATAL(jimage_find_class(&image, NULL, "java/sql/Date", &found), JIMAGE_FOUND);
    CU_ASSERT_STRING_EQUAL(found.module, "java.sql");
    CU_ASSERT_EQUAL(memcmp(found.bytes, "\xca\xfe\xba\xbe", 4), 0);
    CU_ASSERT_EQUAL(jimage_find_class(&image, "java.base", "module-info", &found), JIMAGE_FOUND);
    CU_ASSERT_EQUAL(jimage_find_class(&image, "java.base", "java/sql/Date", &found), JIMAGE_ABSENT);
    const char *absent[] = {"", "/", "Object", "java/lang/", "java/lang/Objec", "java.lang/Object", "java.lang.Object"};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        CU_ASSERT_EQUAL(jimage_find_class(&image, NULL, absent[i], &found), JIMAGE_ABSENT);
    CU_ASSERT_STRING_EQUAL(jimage_package_module(&image, "java/util/logging/Logger", 17), "java.logging");
    CU_ASSERT_STRING_EQUAL(jimage_package_module(&image, "java.util", 9), "java.base");
    CU_ASSERT_PTR_NULL(jimage_package_module(&image, "java", 4));
}

TEST(jimage, refuses_a_damaged_image)
{
    uint8_t *bytes = open_image();
    size_t index_length = (size_t)(image.data - bytes);
    struct jimage other;
    CU_ASSERT_PTR_NOT_NULL(strstr(jimage_open(&other, bytes, 27), "not a jimage"));
    CU_ASSERT_PTR_NOT_NULL(strstr(jimage_open(&other, bytes, index_length - 1), "ends inside its index"));
    CU_ASSERT_PTR_NOT_NULL(strstr(jimage_open(&other, bytes, index_length), "cut short"));
    memset(bytes + (image.offsets - bytes), 0xff, 4UL * image.table_length);
    CU_ASSERT_PTR_NOT_NULL(strstr(jimage_open(&other, bytes, image_length), "damaged"));
    bytes[6]++;
    CU_ASSERT_PTR_NOT_NULL(strstr(jimage_open(&other, bytes, image_length), "version"));
}

TEST(classfile, every_prefix_is_truncated)
{
    open_image();
    const struct classfile *whole = image_load(NULL, symbol_of("java/util/Optional"))->file;
    for (size_t length = 0; length < whole->length; length++) {
        struct class_error error;
        CU_ASSERT_PTR_NULL_FATAL(classfile_parse(&(struct parse_request){whole->bytes, .length = length}, &error));
        CU_ASSERT_STRING_EQUAL(text_chars(&error.message), "Truncated class file");
        text_free(&error.message);
    }
}

TEST(classfile, only_privileged_files_have_marks)
{
    open_image();
    const struct classfile *privileged = image_load(NULL, symbol_of("java/lang/Class"))->file;
    struct class_error error;
    const struct classfile *plain =
        classfile_parse(&(struct parse_request){privileged->bytes, .length = privileged->length}, &error);
    uint32_t marked = 0;
    for (uint32_t i = 0; i < plain->method_count; i++) {
        const struct member_info *method = &privileged->methods[i].member;
        CU_ASSERT_EQUAL(plain->methods[i].member.marks, 0);
        marked += method->name == symbol_of("getMethods") && method->marks == MARK_CALLER_SENSITIVE;
    }
    CU_ASSERT_EQUAL(marked, 1);
}

/* Version 49 has no invokedynamic, and calls no static or default method of an interface directly. */
static bool fits_version_49(const struct classfile *file, const char *refusal)
{
    return !file->bootstrap_count && !strstr(refusal, "Illegal type in constant pool");
}

TEST(verifier, both_verifiers_accept_the_class_library)
{
    enum { CLASS_COUNT = 3000 };
    open_image();
    LOCAL_KEY_TABLE(seen);
    static struct class *classes[CLASS_COUNT];
    uint32_t count = 0, inferred = 0;
    classes[count++] = image_load(NULL, symbol_of("java/lang/System"));
    for (uint32_t next = 0; next < count; next++) {
        struct classfile *file = classes[next]->file;
        for (uint16_t i = 1; i < file->constant_count && count < CLASS_COUNT; i++) {
            struct class *named = file->tags[i] == CONSTANT_CLASS ? image_load(NULL, constant_text(file, i)) : NULL;
            if (named && (*key_table_at(&seen, narrow_pointer(named)))++ == 0)
                classes[count++] = named;
        }
        struct class_error error;
        uint16_t version = file->major_version;
        CU_ASSERT_EQUAL(verifier_verify(classes[next], file, &image_hierarchy, &error), VERIFY_PASSED);
        file->major_version = 49;
        bool passed = verifier_verify(classes[next], file, &image_hierarchy, &error) == VERIFY_PASSED;
        CU_ASSERT(passed || !fits_version_49(file, text_chars(&error.message)));
        inferred += passed;
        file->major_version = version;
    }
    CU_ASSERT_EQUAL(count, CLASS_COUNT);
    CU_ASSERT(inferred > CLASS_COUNT / 2);
}
