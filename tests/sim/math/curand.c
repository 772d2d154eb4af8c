#include "math/handle.h"

CREATES_HANDLE(curandCreateGenerator)
