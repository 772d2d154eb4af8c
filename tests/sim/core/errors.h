/* The errors that the doubles can give: the driver's name, the runtime's name and a sentence. */
#ifndef SIM_ERRORS_H
#define SIM_ERRORS_H

#include <cuda.h>

struct sim_error {
    CUresult code;
    const char *driver_name, *runtime_name, *text;
};

const struct sim_error *sim_error(int code);

#endif
