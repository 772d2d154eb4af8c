/*
 * What the bundle's libxml2 links to instead of ICU: a converter that knows no encoding. libxml2
 * turns to ICU only for encodings that it and iconv lack, and LTTng's XML is UTF-8. The real one
 * is twice the size of all the rest, and needs a newer libstdc++ than RHEL 9 has.
 */
#include <stdlib.h>

#define PASTE(name, major) name##_##major
#define WITH_MAJOR(name, major) PASTE(name, major)
#define ICU(name) WITH_MAJOR(name, ICU_MAJOR)

#define U_FILE_ACCESS_ERROR 4 /* ICU's answer to an unknown encoding */

void *ICU(ucnv_open)(const char *encoding, int *error)
{
    (void)encoding;
    *error = U_FILE_ACCESS_ERROR;
    return NULL;
}

/* These take a converter, and there never is one. */
#define UNREACHABLE(name)                                                                          \
    void ICU(name)(void)                                                                           \
    {                                                                                              \
        abort();                                                                                   \
    }

UNREACHABLE(ucnv_close)
UNREACHABLE(ucnv_convertEx)
UNREACHABLE(ucnv_setFromUCallBack)
UNREACHABLE(ucnv_setToUCallBack)
UNREACHABLE(UCNV_FROM_U_CALLBACK_STOP)
UNREACHABLE(UCNV_TO_U_CALLBACK_STOP)
