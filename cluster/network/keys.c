/* Making, keeping and listing keys. */
#include "cluster/network/keys.h"

#include "base/bytes.h"
#include "base/lines.h"
#include "base/whole_file.h"

#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct key_text key_text(const struct key *key)
{
    struct key_text written;
    sodium_bin2hex(written.text, sizeof written.text, key->bytes, sizeof key->bytes);
    return written;
}

bool key_parse(const char *text, size_t length, struct key *key)
{
    return length == 2 * sizeof key->bytes &&
           sodium_hex2bin(key->bytes, sizeof key->bytes, text, length, NULL, NULL, NULL) == 0;
}

struct key_pair keys_generate(void)
{
    struct key_pair pair;
    crypto_box_keypair(pair.public.bytes, pair.secret.bytes);
    return pair;
}

static bool parse_secret(const char *text, struct key_pair *pair)
{
    return text && key_parse(text, strlen(text), &pair->secret) &&
           crypto_scalarmult_base(pair->public.bytes, pair->secret.bytes) == 0;
}

static bool read_pair(const char *path, struct key_pair *pair, struct problem *problem)
{
    struct lines lines;
    if (!lines_open(&lines, path, problem))
        return false;
    bool parsed = parse_secret(lines_next(&lines), pair);
    return lines_close(&lines, problem) &&
           (parsed || problem_set(problem, "%s holds no key; remove it, and `reprise keygen` makes another", path));
}

/* If another process was quicker, its pair stands. */
static bool write_new_pair(const char *path, struct problem *problem)
{
    struct key_pair pair = keys_generate();
    struct whole_file file;
    return (whole_file_open(&file, path, WHOLE_FILE_NEW) &&
            whole_file_close(&file, dprintf(file.descriptor, "%s\n", key_text(&pair.secret).text) > 0)) ||
           errno == EEXIST || problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}

bool keys_ensure_own(const char *store_directory, struct key_pair *own, struct problem *problem)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/key", store_directory);
    return (access(path, F_OK) == 0 || write_new_pair(path, problem)) && read_pair(path, own, problem);
}

bool keys_load_own(const char *store_directory, struct key_pair *own, struct problem *problem)
{
    const char *secret = getenv("REPRISE_KEY");
    if (secret && *secret)
        return parse_secret(lines_clean(strndupa(secret, LINE_BYTES_LIMIT)), own) ||
               problem_set(problem, "REPRISE_KEY must be a secret key of 64 hexadecimal digits");
    if (!store_directory)
        return problem_set(problem,
                           "this server needs a key; set REPRISE_KEY to the content of a store's file \"key\"");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/key", store_directory);
    if (access(path, F_OK) < 0)
        return problem_set(problem, "the store %s has no key; `reprise keygen` makes one", store_directory);
    return read_pair(path, own, problem);
}

bool keys_is_listed(const char *path, const struct key *key, bool *is_listed, struct problem *problem)
{
    struct lines lines;
    *is_listed = false;
    if (!lines_open(&lines, path, problem))
        return false;
    size_t faulty = 0;
    for (const char *line; (line = lines_next(&lines));) {
        struct key listed;
        if (key_parse(line, strcspn(line, " \t"), &listed))
            *is_listed |= sodium_memcmp(&listed, key, sizeof listed) == 0;
        else if (!faulty)
            faulty = lines.number;
    }
    return lines_close(&lines, problem) &&
           (!faulty || problem_set(problem,
                                   "%s:%zu: a line must start with a key of 64 hexadecimal digits, as "
                                   "`reprise keygen` prints it",
                                   path, faulty));
}
