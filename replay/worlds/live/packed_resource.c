/* A packed resource has layers, each with a header that names its method: "zip" is zlib, and "compact-cp" has moved the
 * texts of a class file's constant pool to the image's table of strings. */
#include "replay/worlds/live/packed_resource.h"

#include "vm/classfile/classfile.h"

#include <string.h>
#include <zlib.h>

struct __attribute__((packed)) layer_header {
    uint32_t magic;
    uint64_t packed_length, plain_length;
    uint32_t method, settings; /* places in the table of strings */
    uint8_t is_last;
};

enum { MOST_LAYERS = 4, MOST_PLAIN_BYTES = 1 << 28 };
/* Tags that stand for a CONSTANT_UTF8. A descriptor's class names are cut out after each L, and follow it in pairs of
 * package and simple name. */
enum { SHARED_TEXT = 23, SHARED_DESCRIPTOR = 25 };

static bool copy_bytes(struct span *rest, size_t length, struct buffer *plain)
{
    if (length > rest->length)
        return false;
    buffer_append(plain, rest->data, length);
    *rest = (struct span){rest->data + length, rest->length - length};
    return true;
}

/* Big-endian. If the first bit is set, the next two give the length in bytes, which is four otherwise. */
static bool take_number(struct span *rest, uint32_t *number)
{
    if (!rest->length)
        return false;
    bool is_short = *rest->data & 0x80;
    size_t length = is_short ? *rest->data >> 5 & 3 : sizeof *number;
    if (!length || length > rest->length)
        return false;
    *number = *rest->data & (is_short ? 0x1f : 0x7f);
    for (size_t i = 1; i < length; i++)
        *number = *number << 8 | rest->data[i];
    *rest = (struct span){rest->data + length, rest->length - length};
    return true;
}

static const char *take_string(const struct jimage *image, struct span *rest)
{
    uint32_t place;
    return take_number(rest, &place) && place < image->strings_size ? image->strings + place : NULL;
}

static bool restore_descriptor(const struct jimage *image, const char *outline, struct span *rest, struct buffer *plain)
{
    uint32_t length;
    if (!take_number(rest, &length) || length > rest->length)
        return false;
    struct span names = {rest->data, length};
    *rest = (struct span){rest->data + length, rest->length - length};
    for (; *outline && plain->length < MOST_PLAIN_BYTES; outline++) {
        buffer_append(plain, outline, 1);
        if (*outline != 'L')
            continue;
        const char *package = take_string(image, &names), *name = take_string(image, &names);
        if (!package || !name)
            return false;
        buffer_append(plain, package, strlen(package));
        buffer_append(plain, "/", *package != '\0');
        buffer_append(plain, name, strlen(name));
    }
    return true;
}

static bool restore_text(const struct jimage *image, uint8_t tag, struct span *rest, struct buffer *plain)
{
    const char *text = take_string(image, rest);
    if (!text)
        return false;
    buffer_append(plain, (uint8_t[]){CONSTANT_UTF8, 0, 0}, 3);
    size_t start = plain->length;
    if (tag == SHARED_TEXT)
        buffer_append(plain, text, strlen(text));
    else if (!restore_descriptor(image, text, rest, plain))
        return false;
    size_t length = plain->length - start;
    plain->data[start - 2] = (uint8_t)(length >> 8);
    plain->data[start - 1] = (uint8_t)length;
    return length <= UINT16_MAX;
}

/* With its tag. The kinds that only a module-info has are missing: the library unpacks those itself. */
static size_t constant_length(struct span constant)
{
    switch (*constant.data) {
    case CONSTANT_UTF8:
        return constant.length < 3 ? SIZE_MAX : 3 + (size_t)(constant.data[1] << 8 | constant.data[2]);
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
        return 3;
    case CONSTANT_METHOD_HANDLE:
        return 4;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        return 9;
    default:
        return 5;
    }
}

static bool restore_constants(const struct jimage *image, struct span rest, struct buffer *plain)
{
    enum { BEFORE_CONSTANTS = 10 };
    if (!copy_bytes(&rest, BEFORE_CONSTANTS, plain))
        return false;
    uint32_t count = (uint32_t)(plain->data[BEFORE_CONSTANTS - 2] << 8 | plain->data[BEFORE_CONSTANTS - 1]);
    for (uint32_t index = 1; index < count; index++) {
        if (!rest.length || plain->length > MOST_PLAIN_BYTES)
            return false;
        uint8_t tag = *rest.data;
        if (tag == SHARED_TEXT || tag == SHARED_DESCRIPTOR) {
            rest = (struct span){rest.data + 1, rest.length - 1};
            if (!restore_text(image, tag, &rest, plain))
                return false;
        } else if (!copy_bytes(&rest, constant_length(rest), plain)) {
            return false;
        }
        index += tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE;
    }
    return copy_bytes(&rest, rest.length, plain);
}

static bool read_header(struct span layer, struct layer_header *header)
{
    if (layer.length < sizeof *header)
        return false;
    memcpy(header, layer.data, sizeof *header);
    return header->magic == 0xcafefafa;
}

static bool unpack_layer(const struct jimage *image, const struct layer_header *header, struct span packed,
                         struct buffer *plain)
{
    if (header->method >= image->strings_size || header->plain_length > MOST_PLAIN_BYTES)
        return false;
    const char *method = image->strings + header->method;
    if (strcmp(method, "compact-cp") == 0)
        return restore_constants(image, packed, plain);
    uLongf length = header->plain_length;
    return strcmp(method, "zip") == 0 &&
           uncompress(buffer_extend(plain, length), &length, packed.data, packed.length) == Z_OK &&
           length == header->plain_length;
}

bool packed_resource_unpack(const struct jimage *image, struct jimage_resource *resource, struct buffer *plain)
{
    if (!resource->is_packed)
        return true;
    struct span content = {resource->bytes, resource->length};
    struct layer_header header;
    size_t layers = 0;
    for (; read_header(content, &header); content = buffer_span(plain)) {
        struct buffer inner = {0};
        struct span packed = {content.data + sizeof header, content.length - sizeof header};
        bool unpacked = layers++ < MOST_LAYERS && unpack_layer(image, &header, packed, &inner);
        buffer_free(plain);
        *plain = inner;
        if (!unpacked)
            return false;
    }
    *resource = (struct jimage_resource){resource->module, content.data, content.length, false};
    return layers > 0;
}
