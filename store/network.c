/* Telling a network file system from a local one. */
#include "store/network.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/utsname.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const uint32_t network_types[] = {
    NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC,  CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,  AFS_SUPER_MAGIC, AFS_FS_MAGIC,
    CEPH_SUPER_MAGIC, CODA_SUPER_MAGIC, V9FS_MAGIC,       OCFS2_SUPER_MAGIC, 0x0bd00bd0, /* Lustre */
    0x47504653,                                                                          /* GPFS */
    0x19830326,                                                                          /* BeeGFS */
    0xaad7aaea,                                                                          /* PanFS */
    0x01161970,                                                                          /* GFS2 */
};

/* FUSE also serves local disks, and the root of many a container. */
static const char *const network_fuse_types[] = {
    "fuse.sshfs",  "fuse.glusterfs", "fuse.ceph-fuse", "fuse.juicefs", "fuse.mfs",
    "fuse.rclone", "fuse.s3fs",      "fuse.gcsfuse",   "fuse.daos",
};

static bool is_network_fuse_type(const char *type)
{
    for (size_t i = 0; i < COUNT(network_fuse_types); i++)
        if (strcmp(type, network_fuse_types[i]) == 0)
            return true;
    return false;
}

static bool is_on_network_fuse(const char *path)
{
    char real[PATH_MAX], line[3 * PATH_MAX];
    FILE *table = realpath(path, real) ? setmntent("/proc/self/mounts", "r") : NULL;
    if (!table)
        return false;
    bool is_network = false;
    size_t longest = 0;
    for (struct mntent mount; getmntent_r(table, &mount, line, sizeof line);) {
        size_t length = strcmp(mount.mnt_dir, "/") == 0 ? 0 : strlen(mount.mnt_dir);
        if (length >= longest && strncmp(real, mount.mnt_dir, length) == 0 && (!real[length] || real[length] == '/')) {
            longest = length;
            is_network = is_network_fuse_type(mount.mnt_type);
        }
    }
    endmntent(table);
    return is_network;
}

static bool is_on_network(const char *path)
{
    char copy[PATH_MAX], *existing = copy;
    snprintf(copy, sizeof copy, "%s", path);
    struct statfs volume;
    while (statfs(existing, &volume) < 0) {
        if (errno != ENOENT || strcmp(existing, ".") == 0)
            return false;
        existing = dirname(existing);
    }
    for (size_t i = 0; i < COUNT(network_types); i++)
        if ((uint32_t)volume.f_type == network_types[i])
            return true;
    return volume.f_type == FUSE_SUPER_MAGIC && is_on_network_fuse(existing);
}

struct host_entry {
    char text[sizeof "/hosts/" + sizeof(struct utsname)];
};

/* The name outlasts a reboot, as the machine id of a diskless node does not, and NFS 4 tells its clients apart by it.
 */
static struct host_entry place_of_this_host(void)
{
    struct utsname host;
    struct host_entry place;
    uname(&host);
    snprintf(place.text, sizeof place.text, "/hosts/%s", host.nodename);
    return place;
}

void network_choose_directory(char *path, size_t size)
{
    size_t length = strlen(path);
    if (is_on_network(path))
        snprintf(path + length, size - length, "%s", place_of_this_host().text);
}

bool network_forbids_writing(const char *path)
{
    if (!is_on_network(path))
        return false;
    char real[PATH_MAX];
    const char *name = realpath(path, real) ? real : path;
    struct host_entry place = place_of_this_host();
    size_t length = strlen(name), ending = strlen(place.text);
    return length < ending || strcmp(name + length - ending, place.text) != 0;
}
