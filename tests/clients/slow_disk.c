/* A preload for LTTng's daemons. While the file SLOW_DISK exists, writes to files do not return. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void *data, size_t size)
{
    const char *flag = getenv("SLOW_DISK");
    struct stat status;
    while (flag && access(flag, F_OK) == 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        usleep(10000);
    return syscall(SYS_write, file, data, size);
}
