/* The intrinsics. Each does the common case of its native in vm/natives, and leaves for the others. */
#include "vm/compiler/intrinsics.h"

#include "vm/classes/loader.h"
#include "vm/compiler/generator.h"
#include "vm/gc/heap.h"
#include "vm/inspect/probes.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

#define UNSAFE "jdk/internal/misc/Unsafe"

static const struct intrinsic intrinsics[] = {
    {"java/lang/Object", "getClass", INTRINSIC_CLASS, 0},
    {"java/lang/Thread", "currentThread", INTRINSIC_THREAD, 0},
    {"java/lang/Class", "isInstance", INTRINSIC_IS_INSTANCE, 0},
    {"java/lang/ref/Reference", "get0", INTRINSIC_REFERENT, 0},
    {"java/lang/StrictMath", "sqrt", INTRINSIC_ROOT, 0},
    {"java/lang/Float", "floatToRawIntBits intBitsToFloat", INTRINSIC_SAME_BITS, 0},
    {"java/lang/Double", "doubleToRawLongBits longBitsToDouble", INTRINSIC_SAME_BITS, 0},
    {UNSAFE, "loadFence storeFence fullFence", INTRINSIC_NOTHING, 0},
    {UNSAFE, "getByte getByteVolatile", INTRINSIC_GET, 'B'},
    {UNSAFE, "getChar", INTRINSIC_GET, 'C'},
    {UNSAFE, "getShort", INTRINSIC_GET, 'S'},
    {UNSAFE, "getInt getIntVolatile getFloat", INTRINSIC_GET, 'I'},
    {UNSAFE, "getLong getLongVolatile getDouble", INTRINSIC_GET, 'J'},
    {UNSAFE, "getReference getReferenceVolatile", INTRINSIC_GET, 'L'},
    {UNSAFE, "putByte putByteVolatile", INTRINSIC_PUT, 'B'},
    {UNSAFE, "putChar putShort", INTRINSIC_PUT, 'S'},
    {UNSAFE, "putInt putIntVolatile putFloat", INTRINSIC_PUT, 'I'},
    {UNSAFE, "putLong putLongVolatile putDouble", INTRINSIC_PUT, 'J'},
    {UNSAFE, "putReference putReferenceVolatile", INTRINSIC_PUT, 'L'},
    {UNSAFE, "compareAndSetInt", INTRINSIC_SWAP, 'I'},
    {UNSAFE, "compareAndSetLong", INTRINSIC_SWAP, 'J'},
    {UNSAFE, "compareAndSetReference", INTRINSIC_SWAP, 'L'},
};

const struct intrinsic *intrinsic_for(const struct method *method)
{
    bool must_report = probe_kinds & (PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE | PROBE_EVERY_STALE_READ);
    if (!method->native || method->holder->loader != loader_boot() ||
        (must_report && method->holder->name == SYMBOL(UNSAFE)))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (strcmp(intrinsics[i].class_name, method->holder->name->text) == 0 &&
            option_is_among(method->name->text, intrinsics[i].names))
            return &intrinsics[i];
    return NULL;
}

static enum reg argument(struct generator *generator, uint32_t index)
{
    return generator_use(generator, generator_argument(generator, index));
}

static void test_instance(enum reg mirror, enum reg object)
{
    x86_move(RAX, object);
    x86(X86_TEST, object, in_register(object));
    uint8_t *is_null = x86_jump(IF_EQUAL, NULL);
    x86(X86_LOAD, RAX, class_word(object));
    x86(X86_LOAD, RDX, in_object(mirror, MIRROR_CLASS_OFFSET));
    x86_call(stub_address(STUB_LOOK_UP));
    x86_aim_here(is_null);
}

static enum reg ask_of_operand(struct generator *generator, enum intrinsic_kind kind)
{
    enum reg first = argument(generator, 0), second = kind == INTRINSIC_IS_INSTANCE ? argument(generator, 1) : first;
    enum reg result = generator_spare(generator);
    if (kind == INTRINSIC_CLASS) {
        x86(X86_LOAD, RAX, class_word(first));
        x86(X86_LOAD, result, at_offset(RAX, offsetof(struct class, mirror)));
    } else if (kind == INTRINSIC_ROOT) {
        x86(X86_TO_VECTOR | X86_WIDE, XMM0, in_register(first));
        x86(X86_FLOAT_ROOT | X86_DOUBLE, XMM0, in_register(XMM0));
        x86(X86_FROM_VECTOR | X86_WIDE, XMM0, in_register(result));
    } else if (kind == INTRINSIC_REFERENT) {
        x86_move(RAX, first);
        crossing_emit_help(heap_read_referent);
        x86(X86_LOAD, result, in_register(RAX));
    } else {
        test_instance(first, second);
        x86(X86_LOAD, result, in_register(RAX));
    }
    return result;
}

static enum reg access_unsafely(struct generator *generator, enum intrinsic_kind kind, char type)
{
    enum reg base = argument(generator, UNSAFE_BASE), offset = argument(generator, UNSAFE_OFFSET);
    enum reg first = kind == INTRINSIC_GET ? NO_REGISTER : argument(generator, UNSAFE_VALUE);
    enum reg second = kind == INTRINSIC_SWAP ? argument(generator, UNSAFE_VALUE + (type == 'J' ? 2 : 1)) : NO_REGISTER;
    enum reg address = kind == INTRINSIC_SWAP ? generator_spare(generator) : RAX;
    enum reg result = kind == INTRINSIC_PUT ? NO_REGISTER : generator_spare(generator);
    sequence_unsafe_place(base, offset, type, kind != INTRINSIC_GET, generator_exit(generator));
    x86_move(address, RAX);
    struct place_operand place = at_offset(address, 0);
    if (kind == INTRINSIC_SWAP)
        sequence_swap(result, type, base, place, first, second);
    else if (type == 'L' && kind == INTRINSIC_GET)
        sequence_reference_load(result, place);
    else if (type == 'L')
        sequence_reference_store(base, place, first);
    else
        x86(kind == INTRINSIC_GET ? x86_load_opcode(type) : x86_store_opcode(type),
            kind == INTRINSIC_GET ? result : first, place);
    return result;
}

void intrinsic_generate(const struct intrinsic *intrinsic, struct generator *generator)
{
    enum reg result = NO_REGISTER;
    if (intrinsic->kind == INTRINSIC_SAME_BITS)
        result = argument(generator, 0);
    else if (intrinsic->kind == INTRINSIC_THREAD)
        sequence_running_thread(result = generator_spare(generator));
    else if (intrinsic->kind >= INTRINSIC_GET)
        result = access_unsafely(generator, intrinsic->kind, intrinsic->type);
    else if (intrinsic->kind != INTRINSIC_NOTHING)
        result = ask_of_operand(generator, intrinsic->kind);
    if (result != NO_REGISTER)
        generator_define(generator, ((const struct call *)generator->step->at)->result, result);
}
