/* Loads and checks a heap policy. */
#include "replay/gc/gc_policy.h"

#include "vm/gc/services.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { LARGEST_STATE_BYTES = 1 << 20 };

static uint64_t loaded_hash;

static bool hash_file(const char *path, uint64_t *hash)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char block[8192];
    *hash = 0;
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        *hash = XXH3_64bits_withSeed(block, length, *hash);
    *hash |= 1;
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

uint64_t gc_policy_hash(void)
{
    return loaded_hash;
}

bool gc_policy_load(const char *path, struct problem *problem)
{
    /* Given a bare name, dlopen would search the system's libraries. */
    char full[PATH_MAX];
    if (!realpath(path, full))
        return problem_set(problem, "cannot read the policy %s: %s", path, strerror(errno));
    void *library = dlopen(full, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return problem_set(problem, "cannot load the policy: %s; build it with cc -shared -fPIC", dlerror());
    const struct reprise_policy *policy = dlsym(library, "reprise_policy");
    if (!policy)
        return problem_set(problem, "%s defines no reprise_policy; see vm/include/reprise_policy.h", path);
    if (policy->version < 1 || policy->version > REPRISE_POLICY_VERSION)
        return problem_set(problem, "%s is a policy of version %u, and this reprise takes 1 to %d; build it again",
                           path, policy->version, REPRISE_POLICY_VERSION);
    if (policy->state_bytes > LARGEST_STATE_BYTES)
        return problem_set(problem, "%s wants %zu bytes of state, and a policy may have %d", path, policy->state_bytes,
                           LARGEST_STATE_BYTES);
    if (!hash_file(full, &loaded_hash))
        return problem_set(problem, "cannot read the policy %s: %s", path, strerror(errno));
    /* An earlier version's structure is shorter, and what it lacks stays NULL. */
    static struct reprise_policy whole;
    memcpy(&whole, policy, policy->version == 1 ? offsetof(struct reprise_policy, nursery) : sizeof whole);
    gc_services.policy = &whole;
    return true;
}
