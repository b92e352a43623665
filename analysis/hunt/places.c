/* Counts the instructions before it that do the same, once for each place. */
#include "analysis/hunt/places.h"

#include "analysis/origin.h"
#include "base/key_map.h"
#include "vm/classfile/bytecode.h"

static struct key_map known;

static uint64_t deed_at(const struct method *method, uint32_t offset)
{
    const uint8_t *instruction = method->info->code + offset;
    bool names_member = *instruction >= BC_getstatic && *instruction <= BC_invokeinterface;
    return origin_mix(*instruction,
                      names_member ? constant_member_name(method->holder->file, read_u2(instruction + 1))->hash : 0);
}

static uint64_t find_key(const struct method *method, uint32_t offset)
{
    uint64_t deed = deed_at(method, offset), earlier = 0;
    for (uint32_t at = 0; at < offset; at += bytecode_length(method->info->code, method->info->code_length, at) ?: 1)
        earlier += deed_at(method, at) == deed;
    return origin_mix(origin_mix(origin_method_key(method), deed), earlier);
}

uint64_t places_key(const struct method *method, uint32_t offset)
{
    uint64_t by_offset = origin_mix(origin_method_key(method), offset);
    if (!method->info || offset >= method->info->code_length)
        return by_offset;
    /* With the length, since two loaders may each have their own version of a class. */
    uint64_t *key = key_map_at(&known, origin_mix(by_offset, method->info->code_length));
    return *key ?: (*key = find_key(method, offset));
}
