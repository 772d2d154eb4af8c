/* What the generated exports of the CUDA libraries expand to: count the call and succeed. */
#ifndef SIM_STUB_H
#define SIM_STUB_H

#include "core/calls.h"

#define SIM_STUB(name)                                                                             \
    __attribute__((weak)) int name(void)                                                           \
    {                                                                                              \
        sim_note_stub(__func__);                                                                   \
        return SIM_COUNT_CALL();                                                                   \
    }

#endif
