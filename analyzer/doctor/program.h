/* Checks how a program comes by its cuDNN, and whether a preload can see its calls. */
#ifndef DOCTOR_PROGRAM_H
#define DOCTOR_PROGRAM_H

#include "doctor/checkup.h"

/*
 * Runs the command for up to `seconds`, untraced. It is only inspected if `seconds` is 0, or if it
 * is a folder or a library.
 */
void doctor_check_program(struct checkup *checkup, char **command, double seconds);

#endif
