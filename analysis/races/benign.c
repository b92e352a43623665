/* The list of the library's classes that race on purpose. The rest, such as ArrayList, race only when they are misused.
 */
#include "analysis/races/benign.h"

#include "analysis/origin.h"
#include "vm/launch/option_syntax.h"

/* The first row whose prefix fits decides. */
static const struct {
    const char *prefix;
    bool is_benign;
} rows[] = {
    {"java/lang/AbstractStringBuilder", false},
    {"java/util/regex/Matcher", false},
    {"java/util/zip/CRC32", false},
    {"sun/security/provider/DigestBase", false},
    {"java/lang/", true},
    {"java/util/concurrent/", true},
    {"java/util/Currency", true},
    {"java/util/Locale", true},
    {"java/util/ResourceBundle", true},
    {"java/util/TimeZone", true},
    {"java/util/jar/", true},
    {"java/util/logging/", true},
    {"java/util/regex/", true},
    {"java/util/stream/", true},
    {"java/util/zip/", true},
    {"java/io/ClassCache", true},
    {"java/io/File", true},
    {"java/io/ObjectStream", true},
    {"java/io/Piped", true},
    {"java/math/", true},
    {"java/net/", true},
    {"java/nio/Bits", true},
    {"java/nio/channels/", true},
    {"java/nio/charset/", true},
    {"java/nio/file/", true},
    {"java/security/", true},
    {"java/text/BreakIterator", true},
    {"java/text/DateFormatSymbols", true},
    {"java/text/DecimalFormatSymbols", true},
    {"java/time/", true},
    {"jdk/", true},
    {"sun/", true},
};

/* Views and hashes that a collection makes on first use, and again if two threads are first. */
static const char cached_fields[] =
    "keySet values entrySet navigableKeySet descendingMap entrySetView descendingMapView navigableKeySetView";

enum { REMEMBERED = 1024 };

static bool look_up(const struct class *class)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (option_after(class->name->text, rows[i].prefix))
            return rows[i].is_benign && !origin_is_program(class);
    return false;
}

bool benign_class(const struct class *class)
{
    static struct {
        uint32_t name_hash;
        bool is_benign;
    } remembered[REMEMBERED];
    uint32_t hash = class->name->hash;
    if (remembered[hash % REMEMBERED].name_hash != hash)
        remembered[hash % REMEMBERED] = (typeof(*remembered)){hash, look_up(class)};
    return remembered[hash % REMEMBERED].is_benign;
}

/* All formats write to its one instance, and nothing reads it. */
static bool is_sink(const struct class *class)
{
    return class->name == SYMBOL("java/text/DontCareFieldPosition");
}

bool benign_field(const struct field *field, const struct class *of_object)
{
    if (origin_is_program(field->holder))
        return false;
    /* No program can guard the library's static fields, so it cannot have misused them. */
    return field->access & ACC_STATIC || benign_class(field->holder) || is_sink(of_object) ||
           option_is_among(field->name->text, cached_fields);
}
