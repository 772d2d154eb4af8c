/*
 * A cuDNN of the major that VERSION gives, whose setter has other parameters than any known one:
 * more than fit in registers. With CLIENT, a program that calls it.
 */
#include <dlfcn.h>
#include <stdio.h>

#ifndef VERSION
#define VERSION 100000
#endif

#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, double p,      \
        double q, double r, double s, double t, double u, double v, double w, double x

int cudnnSetTensor4dDescriptor(PARAMETERS);

#ifndef CLIENT
size_t cudnnGetVersion(void)
{
    return VERSION;
}

int cudnnSetTensor4dDescriptor(PARAMETERS)
{
    printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i, j);
    printf("%g %g %g %g %g %g %g %g %g\n", p, q, r, s, t, u, v, w, x);
    return 42;
}
#else
int main(int argc, char **argv)
{
    (void)argc;
#ifdef LINKED
    (void)argv;
    int (*set)(PARAMETERS) = cudnnSetTensor4dDescriptor;
#else
    int (*set)(PARAMETERS) = dlsym(dlopen(argv[1], RTLD_NOW), "cudnnSetTensor4dDescriptor");
#endif
    for (int round = 0; round < 2; round++)
        printf("%d\n", set(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, .1, .2, .3, .4, .5, .6, .7, .8, .9));
    return 0;
}
#endif
