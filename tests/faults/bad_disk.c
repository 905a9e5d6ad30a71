/* Preloaded into one program, this fails the call that the file $ROUNDSYNC_BAD_DISK names. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool fails(const char *call, int cause)
{
    const char *path = getenv("ROUNDSYNC_BAD_DISK");
    char named[32] = "";
    int file = path ? open(path, O_RDONLY) : -1;
    bool chosen = file >= 0 && read(file, named, sizeof named - 1) > 0 && strcmp(named, call) == 0;
    if (file >= 0) {
        close(file);
    }
    errno = cause;
    return chosen;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

int fsync(int descriptor)
{
    struct stat found;
    bool is_folder = fstat(descriptor, &found) == 0 && S_ISDIR(found.st_mode);
    return fails(is_folder ? "folder sync" : "sync", EIO) ? -1
                                                          : (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to)
{
    bool failed = fails("rename", EIO) || renameat(AT_FDCWD, from, AT_FDCWD, to) != 0 ||
                  fails("rename's answer", EIO);
    return failed ? -1 : 0;
}

int link(const char *from, const char *to)
{
    return fails("link", EPERM) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
