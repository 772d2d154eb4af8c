/* Checks what any recording on this machine needs: /dev/shm, LTTng and the CUDA driver. */
#ifndef DOCTOR_MACHINE_H
#define DOCTOR_MACHINE_H

#include "doctor/checkup.h"

void doctor_check_machine(struct checkup *checkup);

#endif
