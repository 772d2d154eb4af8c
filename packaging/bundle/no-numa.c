/*
 * What the bundle's LTTng-UST links to in the traced program instead of libnuma: a machine without
 * NUMA. A real libnuma under its own name would be handed to a program that later opens its own,
 * and under another name its constructor would overwrite the variables of one already loaded.
 * LTTng-UST uses NUMA only to place buffers, which the consumer daemon does, with the real library.
 */
#include <errno.h>

static int unsupported(void)
{
    errno = ENOSYS;
    return -1;
}

long get_mempolicy(void)
{
    return unsupported();
}

int numa_available(void)
{
    return unsupported();
}

int numa_node_of_cpu(void)
{
    return unsupported();
}

int numa_preferred(void)
{
    return 0;
}

void numa_set_localalloc(void)
{
}

void numa_set_preferred(void)
{
}
