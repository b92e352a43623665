/* The intrinsics. Each does the common case of its native in vm/natives, and leaves for the others. */
#include "vm/compiler/intrinsics.h"

#include "vm/classes/layout.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/compiler/generator.h"
#include "vm/gc/heap.h"
#include "vm/inspect/probes.h"
#include "vm/offheap/offheap.h"

#include <string.h>

/* The arguments of Unsafe's accessors. */
enum { BASE = 1, OFFSET = 2, VALUE = 4 };

struct intrinsic {
    const char *class_name, *name;
    /* Returns the result, or NO_REGISTER. */
    enum reg (*generate)(struct generator *generator, uint32_t opcode);
    uint32_t opcode;
};

static enum reg argument(struct generator *generator, uint32_t index)
{
    return generator_use(generator, generator_argument(generator, index));
}

static enum reg first_argument(struct generator *generator, uint32_t opcode)
{
    (void)opcode;
    return argument(generator, 0);
}

static enum reg nothing(struct generator *generator, uint32_t opcode)
{
    (void)generator;
    (void)opcode;
    return NO_REGISTER;
}

static enum reg mirror_of_class(struct generator *generator, uint32_t opcode)
{
    enum reg object = argument(generator, 0), result = generator_spare(generator);
    x86(X86_LOAD, RAX, class_word(object));
    x86(opcode, result, at_offset(RAX, offsetof(struct class, mirror)));
    return result;
}

static enum reg running_thread(struct generator *generator, uint32_t opcode)
{
    enum reg result = generator_spare(generator);
    x86(X86_LOAD | X86_WIDE, RAX, at_address(&current_thread));
    x86(opcode, result, at_offset(RAX, offsetof(struct thread, current)));
    return result;
}

static enum reg is_instance(struct generator *generator, uint32_t opcode)
{
    enum reg mirror = argument(generator, 0), object = argument(generator, 1), result = generator_spare(generator);
    x86_move(RAX, object);
    x86(X86_TEST, object, in_register(object));
    uint8_t *is_null = x86_jump(IF_EQUAL, NULL);
    x86(X86_LOAD, RAX, class_word(object));
    x86(X86_LOAD, RDX, in_object(mirror, MIRROR_CLASS_OFFSET));
    x86_call(stub_address(STUB_LOOK_UP));
    x86_aim_here(is_null);
    x86(opcode, result, in_register(RAX));
    return result;
}

static enum reg referent(struct generator *generator, uint32_t opcode)
{
    enum reg reference = argument(generator, 0), result = generator_spare(generator);
    x86_move(RAX, reference);
    crossing_emit_help(heap_read_referent);
    x86(opcode, result, in_register(RAX));
    return result;
}

static enum reg square_root(struct generator *generator, uint32_t opcode)
{
    enum reg input = argument(generator, 0), result = generator_spare(generator);
    x86(X86_TO_VECTOR | X86_WIDE, XMM0, in_register(input));
    x86(opcode, XMM0, in_register(XMM0));
    x86(X86_FROM_VECTOR | X86_WIDE, XMM0, in_register(result));
    return result;
}

static struct place_operand unsafe_place(struct generator *generator)
{
    enum reg offset = argument(generator, OFFSET), base = argument(generator, BASE);
    return at_index(offset, base, 3, 0);
}

static struct place_operand heap_place(struct generator *generator)
{
    struct place_operand place = unsafe_place(generator);
    x86(X86_TEST, place.index, in_register(place.index));
    generator_exit_if(generator, IF_EQUAL);
    return place;
}

/* As layout_may_read_address. */
static void exit_if_address(struct generator *generator, struct place_operand place, uint32_t opcode)
{
    x86_move(RCX, place.base);
    x86_shift(X86_SHIFT_RIGHT | X86_WIDE, RCX, 2);
    x86_load_constant(RDX, LAYOUT_LAST_WORD);
    x86(X86_CMP | X86_WIDE, RCX, in_register(RDX));
    x86(X86_MOVE_IF + IF_ABOVE, RCX, in_register(RDX));
    x86(X86_LOAD, RAX, class_word(place.index));
    x86(X86_LOAD | X86_WIDE, RAX, at_offset(RAX, offsetof(struct class, address_words)));
    x86_unary(X86_SHIFT_RIGHT | X86_WIDE, in_register(RAX));
    x86_with_constant(X86_AND, in_register(RAX), opcode & X86_WIDE ? 3 : 1);
    generator_exit_if(generator, IF_NOT_EQUAL);
}

/* The offset of a null base is an address. */
static enum reg unsafe_get(struct generator *generator, uint32_t opcode)
{
    enum reg result = generator_spare(generator);
    struct place_operand place = unsafe_place(generator);
    x86(X86_TEST, place.index, in_register(place.index));
    uint8_t *in_heap = x86_jump(IF_NOT_EQUAL, NULL);
    x86_move(RAX, place.base);
    crossing_emit_help(offheap_word);
    x86(X86_TEST | X86_WIDE, RAX, in_register(RAX));
    generator_exit_if(generator, IF_EQUAL);
    uint8_t *off_heap = x86_jump(ALWAYS, NULL);
    x86_aim_here(in_heap);
    exit_if_address(generator, place, opcode);
    x86(X86_LEA | X86_WIDE, RAX, place);
    x86_aim_here(off_heap);
    x86(opcode, result, at_offset(RAX, 0));
    return result;
}

/* Reading a referent has to be noted. */
static struct place_operand reference_place(struct generator *generator)
{
    struct place_operand place = heap_place(generator);
    x86(X86_LOAD, RAX, class_word(place.index));
    x86_with_constant(X86_CMP | X86_BYTES, at_offset(RAX, offsetof(struct class, kind)), CLASS_REFERENCE);
    generator_exit_if(generator, IF_EQUAL);
    return place;
}

static enum reg unsafe_get_reference(struct generator *generator, uint32_t opcode)
{
    (void)opcode;
    enum reg result = generator_spare(generator);
    generate_reference_load(result, reference_place(generator));
    return result;
}

static enum reg unsafe_put_reference(struct generator *generator, uint32_t opcode)
{
    (void)opcode;
    enum reg value = argument(generator, VALUE);
    struct place_operand place = heap_place(generator);
    generate_reference_store(place.index, place, value);
    return NO_REGISTER;
}

/* `opcode` is the store, or 0 for a reference. */
static enum reg unsafe_compare_and_set(struct generator *generator, uint32_t opcode)
{
    enum reg expected = argument(generator, VALUE), value = argument(generator, VALUE + (opcode & X86_WIDE ? 2 : 1));
    enum reg result = generator_spare(generator);
    struct place_operand place = opcode ? heap_place(generator) : reference_place(generator);
    if (opcode)
        exit_if_address(generator, place, opcode);
    else
        generate_reference_load(result, place);
    x86(X86_CMP | (opcode & X86_WIDE), expected, opcode ? place : in_register(result));
    x86_load_constant(result, false);
    uint8_t *differs = x86_jump(IF_NOT_EQUAL, NULL);
    x86_load_constant(result, true);
    if (opcode)
        x86(opcode, value, place);
    else
        generate_reference_store(place.index, place, value);
    x86_aim_here(differs);
    return result;
}

#define UNSAFE "jdk/internal/misc/Unsafe"

static const struct intrinsic intrinsics[] = {
    {"java/lang/Object", "getClass", mirror_of_class, X86_LOAD},
    {"java/lang/Thread", "currentThread", running_thread, X86_LOAD},
    {"java/lang/Class", "isInstance", is_instance, X86_LOAD},
    {"java/lang/ref/Reference", "get0", referent, X86_LOAD},
    {"java/lang/StrictMath", "sqrt", square_root, X86_FLOAT_ROOT | X86_DOUBLE},
    {"java/lang/Float", "floatToRawIntBits", first_argument, 0},
    {"java/lang/Float", "intBitsToFloat", first_argument, 0},
    {"java/lang/Double", "doubleToRawLongBits", first_argument, 0},
    {"java/lang/Double", "longBitsToDouble", first_argument, 0},
    {UNSAFE, "loadFence", nothing, 0},
    {UNSAFE, "storeFence", nothing, 0},
    {UNSAFE, "fullFence", nothing, 0},
    {UNSAFE, "getByte", unsafe_get, X86_LOAD_SIGNED_8},
    {UNSAFE, "getChar", unsafe_get, X86_LOAD_UNSIGNED_16},
    {UNSAFE, "getShort", unsafe_get, X86_LOAD_SIGNED_16},
    {UNSAFE, "getInt", unsafe_get, X86_LOAD},
    {UNSAFE, "getIntVolatile", unsafe_get, X86_LOAD},
    {UNSAFE, "getLong", unsafe_get, X86_LOAD | X86_WIDE},
    {UNSAFE, "getLongVolatile", unsafe_get, X86_LOAD | X86_WIDE},
    {UNSAFE, "getReference", unsafe_get_reference, 0},
    {UNSAFE, "getReferenceVolatile", unsafe_get_reference, 0},
    {UNSAFE, "putReference", unsafe_put_reference, 0},
    {UNSAFE, "putReferenceVolatile", unsafe_put_reference, 0},
    {UNSAFE, "compareAndSetInt", unsafe_compare_and_set, X86_STORE},
    {UNSAFE, "compareAndSetLong", unsafe_compare_and_set, X86_STORE | X86_WIDE},
    {UNSAFE, "compareAndSetReference", unsafe_compare_and_set, 0},
};

const struct intrinsic *intrinsic_for(const struct method *method)
{
    bool must_report = probe_kinds & (PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE | PROBE_EVERY_STALE_READ);
    if (!method->native || method->holder->loader != loader_boot() ||
        (must_report && method->holder->name == SYMBOL(UNSAFE)))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (strcmp(intrinsics[i].name, method->name->text) == 0 &&
            strcmp(intrinsics[i].class_name, method->holder->name->text) == 0)
            return &intrinsics[i];
    return NULL;
}

void intrinsic_generate(const struct intrinsic *intrinsic, struct generator *generator)
{
    enum reg result = intrinsic->generate(generator, intrinsic->opcode);
    if (result != NO_REGISTER)
        generator_define(generator, ((const struct call *)generator->step->at)->result, result);
}
