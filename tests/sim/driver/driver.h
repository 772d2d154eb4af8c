/* The driver API, a thin layer over core/. cuda.h renames most functions to their _v2 form. */
#ifndef SIM_DRIVER_H
#define SIM_DRIVER_H

#include "core/calls.h"
#include "core/context.h"

#define ENTER()                                                                                    \
    do {                                                                                           \
        SIM_TRY(SIM_COUNT_CALL());                                                                 \
        SIM_TRY(sim_driver_check(__func__));                                                       \
    } while (0)

/* For the calls that work before cuInit. */
#define ENTER_UNINITIALISED()                                                                      \
    do {                                                                                           \
        SIM_TRY(SIM_COUNT_CALL());                                                                 \
        sim_driver_check(__func__);                                                                \
    } while (0)

#endif
