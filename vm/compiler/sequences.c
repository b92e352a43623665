/* Loads and stores of references are as vm/gc/barriers.h says, for what the collector has declared. */
#include "vm/compiler/sequences.h"

#include "vm/classes/layout.h"
#include "vm/compiler/lookup.h"
#include "vm/compiler/space.h"
#include "vm/gc/heap.h"
#include "vm/interp/probing.h"
#include "vm/offheap/offheap.h"

struct place_operand sequence_element(enum reg array, enum reg index, uint32_t shift)
{
    if (shift == 0)
        return at_index(index, array, 3, ARRAY_HEADER_BYTES);
    x86(X86_LEA | X86_WIDE, RAX, in_object(array, 0));
    return at_index(RAX, index, shift, ARRAY_HEADER_BYTES);
}

void sequence_running_thread(enum reg result)
{
    x86(X86_LOAD | X86_WIDE, RAX, at_address(&current_thread));
    x86(X86_LOAD, result, at_offset(RAX, offsetof(struct thread, current)));
}

/* Returns the jump that is taken while the switch is off. */
static uint8_t *skip_unless(const bool *is_on)
{
    x86_with_constant(X86_CMP | X86_BYTES, at_address(is_on), false);
    return x86_jump(IF_EQUAL, NULL);
}

void sequence_reference_load(enum reg result, struct place_operand place)
{
    x86(X86_LOAD, result, place);
    if (!barriers.resolve)
        return;
    uint8_t *is_calm = skip_unless(&heap_is_relocating);
    x86_move(RDX, result);
    x86_shift(X86_SHIFT_RIGHT, RDX, BARRIER_CHUNK_SHIFT);
    x86_with_constant(X86_CMP | X86_BYTES, at_offset(RDX, narrow_pointer(BARRIER_CHUNKS)), false);
    uint8_t *stays = x86_jump(IF_EQUAL, NULL);
    x86(X86_LEA | X86_WIDE, RAX, place);
    crossing_emit_help(heap_heal);
    x86(X86_LOAD, result, in_register(RAX));
    x86_aim_here(is_calm);
    x86_aim_here(stays);
}

static void store_watched(uint64_t holder_and_value, jref *slot)
{
    heap_store((jref)holder_and_value, slot, (jref)(holder_and_value >> 32));
}

/* The slot's address is in RDX. Returns the jump past the store, which the call has then made. */
static uint8_t *store_if_watched(enum reg holder, enum reg value)
{
    uint8_t *is_calm = skip_unless(&heap_watches_stores);
    x86_move(RAX, value);
    x86_shift(X86_SHIFT_LEFT | X86_WIDE, RAX, 32);
    x86(X86_OR | X86_WIDE, RAX, in_register(holder));
    crossing_emit_help(store_watched);
    uint8_t *done = x86_jump(ALWAYS, NULL);
    x86_aim_here(is_calm);
    return done;
}

void sequence_reference_store(enum reg holder, struct place_operand place, enum reg value)
{
    if (!barriers.before_store && !barriers.marks_cards) {
        x86(X86_STORE, value, place);
        return;
    }
    enum reg slot = barriers.before_store ? RDX : RAX;
    x86(X86_LEA | X86_WIDE, slot, place);
    uint8_t *done = barriers.before_store ? store_if_watched(holder, value) : NULL;
    x86(X86_STORE, value, at_offset(slot, 0));
    if (barriers.marks_cards) {
        x86_shift(X86_SHIFT_RIGHT | X86_WIDE, slot, CARD_SHIFT);
        x86_store_constant(X86_BYTES, at_offset(slot, ARENA_CARDS_START), CARD_DIRTY);
    }
    if (done)
        x86_aim_here(done);
}

static void look_up_subtype(void)
{
    x86_call(stub_address(STUB_LOOK_UP));
    x86_with_constant(X86_CMP, in_register(RAX), 1);
}

void sequence_class_test(enum reg object, const struct class *type)
{
    int32_t wanted = (int32_t)narrow_pointer(type);
    const struct class *element = class_element((struct class *)type);
    if (element->primitive || element->access & ACC_FINAL) {
        x86_with_constant(X86_CMP, class_word(object), wanted);
        return;
    }
    x86(X86_LOAD, RAX, class_word(object));
    if (type->depth < CLASS_DISPLAY_SIZE) {
        x86_with_constant(
            X86_CMP, at_offset(RAX, (int64_t)(offsetof(struct class, display) + type->depth * sizeof(void *))), wanted);
    } else {
        x86_load_constant(RDX, lookup_subtype_selector(type));
        look_up_subtype();
    }
}

/* Most arrays are of Object, which has no superclass, or get instances of just their own component. */
void sequence_store_test(enum reg array, enum reg value)
{
    uint8_t *passed[3];
    x86(X86_TEST, value, in_register(value));
    passed[0] = x86_jump(IF_EQUAL, NULL);
    x86(X86_LOAD, RDX, class_word(array));
    x86(X86_LOAD, RDX, at_offset(RDX, offsetof(struct class, component)));
    x86_with_constant(X86_CMP | X86_BYTES, at_offset(RDX, offsetof(struct class, depth)), 0);
    passed[1] = x86_jump(IF_EQUAL, NULL);
    x86(X86_LOAD, RAX, class_word(value));
    x86(X86_CMP, RAX, in_register(RDX));
    passed[2] = x86_jump(IF_EQUAL, NULL);
    look_up_subtype();
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        x86_aim_here(passed[i]);
}

static bool refill(uint64_t unused, uintptr_t end)
{
    (void)unused;
    return heap_try_refill(end - heap_buffer.top);
}

/* Where the object would end is in RDX. */
static const void *write_refill(const void *again, const void *exit)
{
    space_swap_regions();
    const void *code = x86_cursor;
    x86_load_constant(RCX, (uintptr_t)refill);
    x86_call(stub_address(STUB_HELP_KEEPING_VECTORS));
    x86_with_constant(X86_CMP | X86_BYTES, in_register(RAX), false);
    x86_jump(IF_NOT_EQUAL, again);
    x86_jump(ALWAYS, exit);
    space_swap_regions();
    return code;
}

/* As heap_try_allocate. */
void sequence_allocation(enum reg result, const struct class *class, enum reg length, int32_t fixed_length,
                         const void *exit)
{
    bool is_array = class_is_array(class);
    const void *again = x86_cursor;
    x86(X86_LOAD | X86_WIDE, RAX, at_address(&heap_buffer.count));
    x86(X86_CMP | X86_WIDE, RAX, at_address(&heap_buffer.last_fast));
    x86_jump(IF_NOT_BELOW, exit);
    x86(X86_LOAD | X86_WIDE, result, at_address(&heap_buffer.top));
    if (length == NO_REGISTER) {
        size_t bytes =
            is_array ? ARRAY_HEADER_BYTES + ((size_t)fixed_length << class->element_shift) : class->instance_bytes;
        x86(X86_LEA | X86_WIDE, RDX, at_offset(result, (int64_t)align_up(bytes, OBJECT_ALIGNMENT)));
    } else {
        x86(X86_LEA | X86_WIDE, RDX,
            at_index(result, length, class->element_shift, ARRAY_HEADER_BYTES + OBJECT_ALIGNMENT - 1));
        x86_with_constant(X86_AND | X86_WIDE, in_register(RDX), -OBJECT_ALIGNMENT);
    }
    x86(X86_CMP | X86_WIDE, RDX, at_address(&heap_buffer.limit));
    x86_jump(IF_ABOVE, probe_kinds & PROBES_OF_EFFECTS ? exit : write_refill(again, exit));
    x86_with_constant(X86_ADD | X86_WIDE, in_register(RAX), 1);
    x86(X86_STORE | X86_WIDE, RAX, at_address(&heap_buffer.count));
    x86(X86_STORE, RAX, at_offset(result, offsetof(struct object, number)));
    x86(X86_STORE | X86_WIDE, RDX, at_address(&heap_buffer.top));
    x86_store_constant(0, at_offset(result, offsetof(struct object, class)), (int32_t)narrow_pointer(class));
    if (length != NO_REGISTER)
        x86(X86_STORE, length, at_offset(result, offsetof(struct array, length)));
    else if (is_array)
        x86_store_constant(0, at_offset(result, offsetof(struct array, length)), fixed_length);
    x86_shift(X86_SHIFT_RIGHT | X86_WIDE, result, 3);
}

/* As layout_may_read_address. That holds for all of a mirror, so no static field is written here. */
static void exit_if_address(enum reg base, enum reg offset, char type, const void *exit)
{
    x86_move(RCX, offset);
    x86_shift(X86_SHIFT_RIGHT | X86_WIDE, RCX, 2);
    x86_load_constant(RDX, LAYOUT_LAST_WORD);
    x86(X86_CMP | X86_WIDE, RCX, in_register(RDX));
    x86(X86_MOVE_IF + IF_ABOVE, RCX, in_register(RDX));
    x86(X86_LOAD, RAX, class_word(base));
    x86(X86_LOAD | X86_WIDE, RAX, at_offset(RAX, offsetof(struct class, address_words)));
    x86_unary(X86_SHIFT_RIGHT | X86_WIDE, in_register(RAX));
    x86_with_constant(X86_AND, in_register(RAX), type == 'J' ? 3 : 1);
    x86_jump(IF_NOT_EQUAL, exit);
}

/* Reading a referent has to be noted, and so has writing a static field. */
static void exit_if_special(enum reg base, bool writes, const void *exit)
{
    x86(X86_LOAD, RAX, class_word(base));
    for (enum class_kind kind = writes ? CLASS_MIRROR : CLASS_REFERENCE; kind <= CLASS_REFERENCE; kind++) {
        x86_with_constant(X86_CMP | X86_BYTES, at_offset(RAX, offsetof(struct class, kind)), kind);
        x86_jump(IF_EQUAL, exit);
    }
}

static int64_t private_word(int64_t address)
{
    return offheap_is_private(address, sizeof(int64_t)) ? address : 0;
}

/* Leaves in RAX where the word at the address can be accessed. The common case is that of offheap_is_private. */
static void find_word_off_heap(enum reg address, bool writes, const void *exit)
{
    space_swap_regions();
    const void *unusual = x86_cursor;
    x86_move(RAX, address);
    x86_load_constant(RCX, writes ? (uintptr_t)private_word : (uintptr_t)offheap_word);
    x86_call(stub_address(STUB_HELP_KEEPING_VECTORS));
    x86(X86_TEST | X86_WIDE, RAX, in_register(RAX));
    x86_jump(IF_EQUAL, exit);
    uint8_t *back = x86_jump(ALWAYS, NULL);
    space_swap_regions();
    x86_load_constant(RAX, ARENA_OFFHEAP_START);
    x86(X86_CMP | X86_WIDE, address, in_register(RAX));
    x86_jump(IF_LESS, unusual);
    x86(X86_LEA | X86_WIDE, RAX, at_offset(address, sizeof(int64_t)));
    x86(X86_CMP | X86_WIDE, RAX, at_address(&offheap_pool.top));
    x86_jump(IF_ABOVE, unusual);
    x86_with_constant(X86_CMP | X86_BYTES, at_address(&shared_memory_includes_offheap), false);
    x86_jump(IF_NOT_EQUAL, unusual);
    x86_move(RAX, address);
    x86_aim_here(back);
}

/* The offset of a null base is an address. */
void sequence_unsafe_place(enum reg base, enum reg offset, char type, bool writes, const void *exit)
{
    x86(X86_TEST, base, in_register(base));
    if (type == 'L') {
        x86_jump(IF_EQUAL, exit);
        exit_if_special(base, writes, exit);
        x86(X86_LEA | X86_WIDE, RAX, at_index(offset, base, 3, 0));
        return;
    }
    uint8_t *in_heap = x86_jump(IF_NOT_EQUAL, NULL);
    find_word_off_heap(offset, writes, exit);
    uint8_t *off_heap = x86_jump(ALWAYS, NULL);
    x86_aim_here(in_heap);
    exit_if_address(base, offset, type, exit);
    x86(X86_LEA | X86_WIDE, RAX, at_index(offset, base, 3, 0));
    x86_aim_here(off_heap);
}

void sequence_swap(enum reg result, char type, enum reg holder, struct place_operand place, enum reg expected,
                   enum reg value)
{
    if (type == 'L')
        sequence_reference_load(result, place);
    x86(X86_CMP | (type == 'J' ? X86_WIDE : 0), expected, type == 'L' ? in_register(result) : place);
    x86_load_constant(result, false);
    uint8_t *differs = x86_jump(IF_NOT_EQUAL, NULL);
    x86_load_constant(result, true);
    if (type == 'L')
        sequence_reference_store(holder, place, value);
    else
        x86(x86_store_opcode(type), value, place);
    x86_aim_here(differs);
}
