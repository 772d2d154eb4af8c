#include "replay/trust.h"

#include <errno.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/names.h"
#include "model/words.h"

/* Many systems give each user a group of their own, and a umask that lets it write. */
static bool is_private_group(gid_t gid)
{
    const struct passwd *user = getpwuid(geteuid());
    const struct group *group = getgrgid(gid);
    return user && group && user->pw_gid == gid && strcmp(user->pw_name, group->gr_name) == 0 &&
           (!group->gr_mem[0] || (!group->gr_mem[1] && !strcmp(group->gr_mem[0], user->pw_name)));
}

static bool others_can_write(const char *path, const struct stat *status)
{
    /* With an access list, the group's bits stand for everyone on it. */
    bool listed = getxattr(path, "system.posix_acl_access", NULL, 0) > 0;
    return (status->st_mode & S_IWOTH) ||
           ((status->st_mode & S_IWGRP) && (listed || !is_private_group(status->st_gid)));
}

const char *trust_objection(const char *path)
{
    g_autofree char *part = g_strdup(path);
    for (int depth = 0;; depth++) {
        struct stat status;
        if (lstat(part, &status) != 0)
            return word_printf("%s: %s", part, strerror(errno));
        if (depth == 0 && !S_ISREG(status.st_mode))
            return word_printf("%s is not a file", part);
        if (status.st_uid != 0 && status.st_uid != geteuid())
            return word_printf("%s belongs to another user", part);
        /* In a sticky folder such as /tmp, others cannot replace what is ours. They can add to it,
         * though, and a library looks in its own folder for more. */
        bool guarded = depth > 1 && (status.st_mode & S_ISVTX);
        if (!guarded && others_can_write(part, &status))
            return word_printf("other users can write to %s", part);
        if (strcmp(part, "/") == 0)
            return NULL;
        char *parent = g_path_get_dirname(part);
        g_free(part);
        part = parent;
    }
}

const char *trust_objection_to_cudnn(const char *path)
{
    const char *objection = trust_objection(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!objection && !listing)
        return word_printf("cannot list %s", folder);
    for (const char *name; !objection && (name = g_dir_read_name(listing));) {
        if (!dnn_is_library_name(name) || !strstr(name, ".so"))
            continue;
        g_autofree char *sibling = g_build_filename(folder, name, NULL);
        g_autofree char *real = realpath(sibling, NULL);
        if (real)
            objection = trust_objection(real);
    }
    return objection;
}
