/* Feeds libFuzzer's inputs to the parser and, if they parse, to the verifier and the analysis of null messages.
 * Other classes come from the JDK at JAVA_HOME.
 *
 * links: vm/classfile vm/arena/arena vm/arena/text */
#include "tests/unit/image_classes.h"
#include "vm/arena/failure.h"
#include "vm/classfile/bytecode.h"
#include "vm/classfile/null_message.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

/* The metadata pool would hide overruns from ASan. This stands in for it: each block has a poisoned gap before it,
 * and is never used again. */
enum { GAP_BYTES = 32, RESTART_BYTES = 96 << 20, EXPLAINED_INSTRUCTIONS = 40 };
static uintptr_t top = ARENA_METADATA_START;

extern char machine_state_start[] __asm__("__start_machine_state"), machine_state_end[] __asm__("__stop_machine_state");

void machine_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    abort();
}

__attribute__((no_sanitize("address"))) static size_t exchange_size(void *block, size_t size)
{
    size_t old = ((size_t *)block)[-1];
    ((size_t *)block)[-1] = size;
    return old;
}

void *meta_allocate(size_t size)
{
    char *block = (char *)top + GAP_BYTES;
    top += GAP_BYTES + align_up(size, 16);
    INVARIANT(top + GAP_BYTES < ARENA_METADATA_START + ARENA_METADATA_SIZE);
    ASAN_POISON_MEMORY_REGION(block - GAP_BYTES, align_up(size, 16) + 2UL * GAP_BYTES);
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    exchange_size(block, size);
    return memset(block, 0, size);
}

/* Copies what fits to `heir`. */
static void retire(void *block, void *heir, size_t heir_size)
{
    size_t size = exchange_size(block, SIZE_MAX);
    INVARIANT(size != SIZE_MAX);
    memmove(heir, block, size < heir_size ? size : heir_size);
    ASAN_POISON_MEMORY_REGION(block, size);
}

void meta_free(void *block)
{
    if (block)
        retire(block, block, 0);
}

void *meta_resize(void *block, size_t size)
{
    void *resized = meta_allocate(size);
    if (block)
        retire(block, resized, size);
    return resized;
}

void *meta_copy(const void *bytes, size_t size)
{
    return memcpy(meta_allocate(size + 1), bytes, size);
}

/* Symbols are never freed, so now and then everything starts again. All the state that is linked here starts as zero.
 */
__attribute__((no_sanitize("address"))) static void restart(void)
{
    for (volatile char *byte = machine_state_start; byte < machine_state_end; byte++)
        *byte = 0;
    image_classes = (struct key_table){0};
    top = ARENA_METADATA_START;
}

static void explain_nulls(const struct classfile *file, const struct method_info *method)
{
    uint32_t offset = 0;
    for (int i = 0; i < EXPLAINED_INSTRUCTIONS && offset < method->code_length; i++) {
        LOCAL_TEXT(message);
        null_message_append(&message, file, method, offset);
        classfile_line_number(file, method, offset);
        offset += bytecode_length(method->code, method->code_length, offset);
    }
}

static void verify(struct classfile *file)
{
    struct class *class = meta_allocate(sizeof *class);
    *class = (struct class){file, file->super_class ? image_load(NULL, constant_text(file, file->super_class)) : NULL};
    if (file->super_class && !class->super)
        class->super = image_load(NULL, SYMBOL("java/lang/Object"));
    struct class_error error;
    enum verify_outcome outcome = verifier_verify(class, file, &image_hierarchy, &error);
    INVARIANT((outcome == VERIFY_REFUSED) == (error.message.length > 0));
    for (uint32_t i = 0; outcome == VERIFY_PASSED && i < file->method_count; i++)
        explain_nulls(file, &file->methods[i]);
}

int LLVMFuzzerInitialize(int *count __attribute__((unused)), char ***arguments __attribute__((unused)))
{
    size_t length = 0;
    const char *home = getenv("JAVA_HOME");
    if (arena_reserve_all() || !home || !image_map(home, &length)) {
        fprintf(stderr, "classfile_fuzz needs the arenas' addresses, and JAVA_HOME set to a JDK 17\n");
        exit(2);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    if (top > ARENA_METADATA_START + RESTART_BYTES)
        restart();
    struct class_error error;
    struct classfile *file =
        classfile_parse(&(struct parse_request){bytes, length, .privileged = true, .hidden = length % 8 == 0}, &error);
    INVARIANT(file ? !error.class_name : error.message.length > 0);
    if (file) {
        verify(file);
        classfile_free(file);
    }
    return 0;
}
