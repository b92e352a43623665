/* Gives a class file what its replacement says outside the code: annotations, signatures, exceptions and the names of
 * parameters. The format check leaves annotations alone, so these may be malformed, and no length is trusted. */
#include "vm/classfile/bytecode.h"
#include "vm/classfile/replacement.h"

#include <string.h>

enum { MAX_ANNOTATION_DEPTH = 64 };

/* A way through an attribute. Past its end it reads zeros, and changes nothing. */
struct walk {
    struct attribute body;
    size_t at;
    uint16_t base; /* what is added to each constant's index */
};

static bool has_more(const struct walk *walk)
{
    return walk->at < walk->body.length;
}

static uint32_t take(struct walk *walk, size_t bytes)
{
    size_t at = walk->at;
    walk->at += bytes;
    if (!walk->body.bytes || walk->at > walk->body.length)
        return 0;
    return bytes == 1 ? walk->body.bytes[at] : read_u2(walk->body.bytes + at);
}

/* Index 0 names no constant, and stays. */
static void renumber_index(struct walk *walk)
{
    uint32_t index = take(walk, 2), moved = index + walk->base;
    if (index)
        memcpy((uint8_t *)walk->body.bytes + walk->at - 2, (uint8_t[]){moved >> 8, moved & UINT8_MAX}, 2);
}

static void renumber_annotation(struct walk *walk, int depth);

static void renumber_value(struct walk *walk, int depth)
{
    uint32_t tag = take(walk, 1);
    if (depth > MAX_ANNOTATION_DEPTH) {
        walk->at = walk->body.length;
    } else if (tag == '@') {
        renumber_annotation(walk, depth + 1);
    } else if (tag == '[') {
        for (uint32_t left = take(walk, 2); left > 0 && has_more(walk); left--)
            renumber_value(walk, depth + 1);
    } else {
        renumber_index(walk);
        if (tag == 'e')
            renumber_index(walk);
    }
}

static void renumber_annotation(struct walk *walk, int depth)
{
    renumber_index(walk);
    for (uint32_t left = take(walk, 2); left > 0 && has_more(walk); left--) {
        renumber_index(walk);
        renumber_value(walk, depth);
    }
}

static void renumber_annotations(struct walk *walk)
{
    for (uint32_t left = take(walk, 2); left > 0 && has_more(walk); left--)
        renumber_annotation(walk, 0);
}

static void renumber_parameter_annotations(struct walk *walk)
{
    for (uint32_t left = take(walk, 1); left > 0; left--)
        renumber_annotations(walk);
}

static void renumber_default(struct walk *walk)
{
    renumber_value(walk, 0);
}

static void renumber_type_annotations(struct walk *walk)
{
    /* The size of target_info for each target_type that occurs outside code (JVMS 4.7.20). */
    static const uint8_t target_bytes[UINT8_MAX + 1] = {
        [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    for (uint32_t left = take(walk, 2); left > 0 && has_more(walk); left--) {
        uint32_t target = take(walk, 1);
        walk->at += target_bytes[target];
        size_t path_steps = take(walk, 1);
        walk->at += 2 * path_steps;
        renumber_annotation(walk, 0);
    }
}

static void renumber_exceptions(struct walk *walk)
{
    for (uint32_t left = take(walk, 2); left > 0; left--)
        renumber_index(walk);
}

static void renumber_parameters(struct walk *walk)
{
    for (uint32_t left = take(walk, 1); left > 0; left--) {
        renumber_index(walk);
        take(walk, 2);
    }
}

static struct attribute renumbered(struct attribute body, void (*renumber)(struct walk *), uint16_t base)
{
    renumber(&(struct walk){body, 0, base});
    return body;
}

static void adopt_member(struct member_info *member, const struct member_info *revised, uint16_t base)
{
    member->signature = revised->signature;
    member->annotations = renumbered(revised->annotations, renumber_annotations, base);
    member->type_annotations = renumbered(revised->type_annotations, renumber_type_annotations, base);
}

static void adopt_method(struct method_info *method, const struct method_info *revised, uint16_t base)
{
    adopt_member(&method->member, &revised->member, base);
    method->parameter_annotations = renumbered(revised->parameter_annotations, renumber_parameter_annotations, base);
    method->annotation_default = renumbered(revised->annotation_default, renumber_default, base);
    method->exceptions = renumbered(revised->exceptions, renumber_exceptions, base);
    method->parameters = renumbered(revised->parameters, renumber_parameters, base);
}

void replacement_adopt_attributes(struct classfile *file, const struct classfile *replacement, uint16_t base)
{
    file->signature = replacement->signature;
    file->source_file = replacement->source_file;
    file->annotations = renumbered(replacement->annotations, renumber_annotations, base);
    file->type_annotations = renumbered(replacement->type_annotations, renumber_type_annotations, base);
    for (uint32_t i = 0; i < file->field_count; i++)
        adopt_member(&file->fields[i].member, &replacement->fields[i].member, base);
    for (uint32_t i = 0; i < file->method_count; i++)
        adopt_method(&file->methods[i], replacement_find_method(replacement, &file->methods[i]), base);
}
