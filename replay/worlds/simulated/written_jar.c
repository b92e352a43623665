/* Agents write a jar and append it to the boot class path. The host has never seen that file. */
#include "replay/worlds/simulated/parts.h"
#include "vm/arena/text.h"

#include <zip.h>

enum { LARGEST_CLASS_BYTES = 64 << 20 };

static bool read_entry(struct world_call *call, zip_t *archive, const char *name)
{
    zip_stat_t status;
    if (zip_stat(archive, name, ZIP_FL_ENC_RAW, &status) < 0 || status.size > LARGEST_CLASS_BYTES)
        return false;
    zip_file_t *entry = zip_fopen_index(archive, status.index, 0);
    if (!entry)
        return false;
    bool whole = zip_fread(entry, simulated_output(call, status.size), status.size) == (zip_int64_t)status.size;
    zip_fclose(entry);
    return whole;
}

int64_t simulated_class_in_jar(struct world_call *call, struct world_bytes jar)
{
    zip_source_t *source = zip_source_buffer_create(jar.data, jar.length, false, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive) {
        zip_source_free(source);
        return -ENOENT;
    }
    LOCAL_TEXT(name);
    text_printf(&name, "%.*s.class", (int)call->inputs[0].length, (const char *)call->inputs[0].data);
    bool found = read_entry(call, archive, text_chars(&name));
    zip_discard(archive);
    if (!found)
        call->output.length = 0;
    return found ? 0 : -ENOENT;
}
