/* The cache is direct-mapped. An entry stays true until a class is freed, which discards all compiled code. */
#include "vm/compiler/lookup.h"

#include "vm/compiler/crossing.h"
#include "vm/linking/dispatch.h"

#include <string.h>

/* Metadata is aligned to 16 bytes, as are the entries, so the masked bits are an offset in the table as they stand. */
enum { ENTRY_COUNT = 4096, OFFSET_MASK = (ENTRY_COUNT - 1) * 16 };

static struct entry {
    uint32_t class, selector, answer, unused;
} * entries MACHINE_STATE;

static uint32_t fill(uint32_t class, uint32_t selector)
{
    const struct call_target *target = wide_pointer(selector - 1);
    uint32_t answer = selector & 1
                          ? narrow_pointer(dispatch_known_selection(wide_pointer(class), target->named, target->method))
                          : class_is_subtype(wide_pointer(class), wide_pointer(selector));
    if (answer || !(selector & 1))
        entries[((class + 2 * selector) & OFFSET_MASK) / sizeof *entries] = (struct entry){class, selector, answer, 0};
    return answer;
}

#define ENTRY_FIELD(field) at_offset(RCX, narrow_pointer(&entries->field))

void lookup_write_stub(void)
{
    entries = meta_allocate(ENTRY_COUNT * sizeof *entries);
    x86(X86_LEA, RCX, at_index(RAX, RDX, 1, 0));
    x86_with_constant(X86_AND, in_register(RCX), OFFSET_MASK);
    x86(X86_CMP, RAX, ENTRY_FIELD(class));
    uint8_t *other_class = x86_jump(IF_NOT_EQUAL, NULL);
    x86(X86_CMP, RDX, ENTRY_FIELD(selector));
    uint8_t *other_selector = x86_jump(IF_NOT_EQUAL, NULL);
    x86(X86_LOAD, RAX, ENTRY_FIELD(answer));
    x86_return();
    x86_aim_here(other_class);
    x86_aim_here(other_selector);
    x86_load_constant(RCX, (uintptr_t)fill);
    x86_jump(ALWAYS, stub_address(STUB_HELP_KEEPING_VECTORS));
}

void lookup_forget(void)
{
    if (entries)
        memset(entries, 0, ENTRY_COUNT * sizeof *entries);
}
