/* The table of interned strings.
 *
 * A program can tell when a string has left the table, since an equal one then takes its place. So the table holds it
 * by a real WeakReference, without a queue, whose clearing is recorded and followed like any other. */
#include "vm/objects/string_table.h"

#include "vm/archive.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/gc/references.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/revision.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LEAST_CAPACITY = 4096 };

struct interned {
    jref object; /* the string, or the reference to it */
    uint32_t hash : 31, is_weak : 1;
};

struct bucket {
    uint32_t hash, position; /* in `strings`, plus one */
};

static struct {
    VECTOR(struct interned) strings;
    struct bucket *buckets;
    uint32_t capacity;
} table MACHINE_STATE;

static jref bytes_of(jref string)
{
    return object_ref(string, LIBRARY_FIELD(string_bytes));
}

static uint32_t hash_of(jref string)
{
    return (uint32_t)XXH3_64bits(array_elements(bytes_of(string)), (size_t)array_length(bytes_of(string))) >> 1;
}

static bool same_chars(jref left, jref right)
{
    size_t length = (size_t)array_length(bytes_of(left));
    return string_length(left) == string_length(right) && length == (size_t)array_length(bytes_of(right)) &&
           memcmp(array_elements(bytes_of(left)), array_elements(bytes_of(right)), length) == 0;
}

static jref string_of(const struct interned *entry)
{
    return entry->is_weak ? heap_read_referent(entry->object) : entry->object;
}

static struct interned *find(jref string, uint32_t hash)
{
    for (uint32_t at = hash; table.capacity; at++) {
        struct bucket bucket = table.buckets[at & (table.capacity - 1)];
        if (!bucket.position)
            break;
        struct interned *entry = &table.strings.items[bucket.position - 1];
        jref known = bucket.hash == hash ? string_of(entry) : 0;
        if (known && same_chars(known, string))
            return entry;
    }
    return NULL;
}

static void append(struct interned entry)
{
    vector_push(&table.strings, entry);
    uint32_t at = entry.hash;
    while (table.buckets[at & (table.capacity - 1)].position)
        at++;
    table.buckets[at & (table.capacity - 1)] = (struct bucket){entry.hash, table.strings.count};
}

/* Keeps the first so many, and leaves room for at least half as many again. */
static void index_strings(uint32_t kept)
{
    for (table.capacity = LEAST_CAPACITY; table.capacity < 3 * kept;)
        table.capacity *= 2;
    meta_free(table.buckets);
    table.buckets = meta_allocate(table.capacity * sizeof *table.buckets);
    for (table.strings.count = 0; table.strings.count < kept;)
        append(table.strings.items[table.strings.count]);
}

/* Drops the cleared references. */
static void rebuild(void)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < table.strings.count; i++)
        if (!table.strings.items[i].is_weak || !references_refers_to(table.strings.items[i].object, 0))
            table.strings.items[kept++] = table.strings.items[i];
    index_strings(kept);
}

static void add(struct interned entry)
{
    if (table.strings.count * 2 >= table.capacity)
        rebuild();
    append(entry);
}

jref string_intern(jref string)
{
    uint32_t hash = hash_of(string);
    const struct interned *known = find(string, hash);
    if (known)
        return string_of(known);
    ROOTED(string);
    struct class *class = KNOWN_CLASS("java/lang/ref/WeakReference");
    jref reference = class ? object_new(class) : 0;
    if (!reference)
        return 0;
    object_set_ref(reference, LIBRARY_FIELD(reference_referent), string);
    add((struct interned){reference, hash, .is_weak = true});
    return string;
}

jref string_intern_symbol(const struct class *of, const struct symbol *symbol)
{
    jref string = string_from_utf8(symbol->text, symbol->length);
    if (!string)
        return 0;
    if (class_unit_can_be_unloaded(of->unit) && revision_has(CHANGE_reclaimed_classes))
        return string_intern(string);
    uint32_t hash = hash_of(string);
    struct interned *known = find(string, hash);
    struct interned entry = {known ? string_of(known) : string, hash, .is_weak = false};
    if (known)
        *known = entry;
    else
        add(entry);
    return entry.object;
}

void string_visit_interned(root_visitor visit, void *context)
{
    for (uint32_t i = 0; i < table.strings.count; i++)
        visit(&table.strings.items[i].object, context);
}

ARCHIVE_PART(interned_strings)
{
    ARCHIVE_EACH(archive, entry, &table.strings)
    {
        archive_ref(archive, &entry->object);
        entry->is_weak = archive_below(archive, entry->is_weak, 2);
        entry->hash = archive_below(archive, entry->hash, 1U << 31);
        archive_require(archive, entry->object, "an interned string is null");
    }
    if (archive_is_reading(archive))
        index_strings(table.strings.count);
}
