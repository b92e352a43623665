/* Parses a class file from its magic number to its end, and says why one is refused. */
#include "vm/arena/pool.h"
#include "vm/classfile/key_table.h"
#include "vm/classfile/parser.h"
#include "vm/classlib/versions.h"

enum { OLDEST_VERSION = 45, FIRST_PREVIEW_VERSION = 56, PREVIEW_MINOR_VERSION = 0xffff };
enum {
    CLASS_FLAGS =
        ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM
};

static const char format_error[] = "java/lang/ClassFormatError";

/* The first refusal stands. Returns whether this is it. */
__attribute__((format(printf, 3, 0))) static bool set_error(struct classfile_parser *parser, const char *error_class,
                                                            const char *format, va_list arguments)
{
    if (parser->error->class_name)
        return false;
    parser->error->class_name = error_class;
    text_vprintf(&parser->error->message, format, arguments);
    return true;
}

bool parser_refuse(struct classfile_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (set_error(parser, format_error, format, arguments))
        text_printf(&parser->error->message, " in class file %s", parser->name);
    va_end(arguments);
    return false;
}

bool parser_refuse_plainly(struct classfile_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(parser, format_error, format, arguments);
    va_end(arguments);
    return false;
}

bool parser_refuse_as(struct classfile_parser *parser, const char *error_class, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(parser, error_class, format, arguments);
    va_end(arguments);
    return false;
}

static bool check_version(struct classfile_parser *parser, unsigned newest, bool preview)
{
    static const char error[] = "java/lang/UnsupportedClassVersionError";
    const char *name = parser->name;
    unsigned major = parser->file->major_version, minor = parser->file->minor_version;
    if (major < OLDEST_VERSION)
        return parser_refuse_as(parser, error,
                                "%s (class file version %u.%u) was compiled with an invalid major version", name, major,
                                minor);
    if (major > newest)
        return parser_refuse_as(
            parser, error,
            "%s has been compiled by a more recent version of the Java Runtime (class file version "
            "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
            name, major, minor, newest);
    if (major < FIRST_PREVIEW_VERSION || minor == 0)
        return true;
    if (minor != PREVIEW_MINOR_VERSION)
        return parser_refuse_as(parser, error,
                                "%s (class file version %u.%u) was compiled with an invalid non-zero minor version",
                                name, major, minor);
    if (major != newest)
        return parser_refuse_as(
            parser, error,
            "%s (class file version %u.%u) was compiled with preview features that are unsupported. "
            "This version of the Java Runtime only recognizes preview features for class file "
            "version %u.%d",
            name, major, minor, newest, PREVIEW_MINOR_VERSION);
    return preview ||
           parser_refuse_as(parser, error,
                            "Preview features are not enabled for %s (class file version %u.%u). Try running with "
                            "'--enable-preview'",
                            name, major, minor);
}

static bool take_this_class(struct classfile_parser *parser, const struct parse_request *request)
{
    struct classfile *file = parser->file;
    file->this_class = take_u2(parser);
    if (!parser_has(parser, file->this_class, CONSTANT_CLASS))
        return parser_refuse(parser, "Invalid this class index %u in constant pool", file->this_class);
    file->name = constant_text(file, file->this_class);
    REQUIRE(parser, file->name->text[0] != '[', "Bad class name");
    if (!request->name)
        parser->name = file->name->text;
    else if (request->hidden)
        return legal_class_name(parser, request->name);
    else if (request->name != file->name)
        return parser_refuse_as(parser, "java/lang/NoClassDefFoundError", "%s (wrong name: %s)", parser->name,
                                file->name->text);
    return true;
}

static bool take_super_class(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    uint16_t index = file->super_class = take_u2(parser);
    REQUIRE(parser, index ? parser_has(parser, index, CONSTANT_CLASS) : file->name == SYMBOL("java/lang/Object"),
            "Invalid superclass index %u", index);
    REQUIRE(parser, !index || constant_text(file, index)->text[0] != '[', "Bad superclass name");
    return true;
}

static bool take_interfaces(struct classfile_parser *parser)
{
    struct classfile *file = parser->file;
    file->interface_count = take_u2(parser);
    file->interfaces = meta_allocate(file->interface_count * sizeof *file->interfaces);
    for (uint32_t i = 0; i < file->interface_count; i++) {
        TRY(parser_need(parser, 2));
        uint16_t index = file->interfaces[i] = take_u2(parser);
        REQUIRE(parser, parser_has(parser, index, CONSTANT_CLASS), "Interface name has bad constant pool index %u",
                index);
        REQUIRE(parser, constant_text(file, index)->text[0] != '[', "Bad interface name");
    }
    if (!parser->strict || file->interface_count < 2)
        return true;
    LOCAL_KEY_TABLE(seen);
    for (uint32_t i = 0; i < file->interface_count; i++) {
        const struct symbol *name = constant_text(file, file->interfaces[i]);
        REQUIRE(parser, (*key_table_at(&seen, narrow_pointer(name)))++ == 0, "Duplicate interface name \"%s\"",
                name->text);
    }
    return true;
}

static bool parse_file(struct classfile_parser *parser, const struct parse_request *request)
{
    struct classfile *file = parser->file;
    TRY(parser_need(parser, 8));
    uint32_t magic = take_u4(parser);
    REQUIRE(parser, magic == 0xcafebabe, "Incompatible magic value %u", magic);
    file->minor_version = take_u2(parser);
    file->major_version = take_u2(parser);
    TRY(check_version(parser, LIBRARY_CLASS_FILE_OFFSET + parser->jdk, request->preview) && parse_constants(parser) &&
        parser_need(parser, 8));
    file->access = take_u2(parser);
    TRY(legal_class_access(parser, &file->access, CLASS_FLAGS));
    REQUIRE(parser, !parser->module_tag, "Unknown constant tag %u", parser->module_tag);
    TRY(take_this_class(parser, request) && take_super_class(parser) && take_interfaces(parser));
    TRY(parse_fields(parser) && parse_methods(parser) && parse_class_attributes(parser));
    if (parser->at != parser->end)
        return parser_refuse_plainly(parser, "Extra bytes at the end of class file %s", parser->name);

    const struct symbol *object = SYMBOL("java/lang/Object");
    REQUIRE(parser, file->name != object || file->interface_count == 0,
            "java.lang.Object cannot implement an interface");
    REQUIRE(parser,
            !(file->access & ACC_INTERFACE) || !file->super_class || constant_text(file, file->super_class) == object,
            "Interfaces must have java.lang.Object as superclass");
    return true;
}

struct classfile *classfile_parse(const struct parse_request *request, struct class_error *error)
{
    *error = (struct class_error){0};
    struct classfile *file = meta_allocate(sizeof *file);
    file->is_hidden = request->hidden;
    file->bytes = request->bytes;
    file->length = (uint32_t)request->length;
    struct classfile_parser parser = {
        .at = file->bytes,
        .end = file->bytes + file->length,
        .file = file,
        .jdk = request->jdk ?: LIBRARY_FIRST_VERSION,
        .error = error,
        .name = request->name ? request->name->text : "<Unknown>",
        .strict = !request->trusted,
        .privileged = request->privileged,
    };
    bool parsed = parse_file(&parser, request);
    meta_free(parser.legal_as);
    if (parsed)
        return file;
    classfile_free(file);
    return NULL;
}

void classfile_visit_blocks(struct classfile *file, block_visitor visit)
{
    for (uint32_t i = 0; i < file->method_count; i++)
        visit(file->methods[i].handlers);
    void *blocks[] = {file->tags,    file->constants,  file->interfaces, file->fields,
                      file->methods, file->bootstraps, file->components, file};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        visit(blocks[i]);
}

void classfile_free(struct classfile *file)
{
    classfile_visit_blocks(file, meta_free);
}
