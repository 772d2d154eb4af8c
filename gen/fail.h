/* How the generator's programs give up: they run at build time, so one message and an exit do. */
#ifndef GEN_FAIL_H
#define GEN_FAIL_H

#include <error.h>
#include <stdlib.h>

#define fail(...) (error(0, 0, __VA_ARGS__), exit(EXIT_FAILURE))

#endif
