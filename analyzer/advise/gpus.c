#include "advise/gpus.h"

#include <string.h>

#include "model/words.h"

/*
 * From NVIDIA's data sheets, by way of secondary sources. A plain "H100" is taken for the SXM
 * model. These were instead checked against what a card reported of itself: RTX 5090: deviceQuery,
 * in NVIDIA/nccl#1637; K80, RTX 2080 Ti, A40, L40S, H100 PCIe: torch.cuda.get_device_properties(),
 * as printed in public repositories; the K80's SMs also in krrishnarraj/clpeak,
 * results/NVIDIA_CUDA. Not checked against any source: A30.
 */
static const struct gpu gpus[] = {
    {"K80", 37, 13},         {"P100", 60, 56},     {"V100", 70, 80},       {"T4", 75, 40},
    {"RTX 2080 Ti", 75, 68}, {"A100", 80, 108},    {"A30", 80, 56},        {"A10", 86, 72},
    {"A40", 86, 84},         {"RTX 3090", 86, 82}, {"L4", 89, 58},         {"L40S", 89, 142},
    {"RTX 4090", 89, 128},   {"H100", 90, 132},    {"H100 SXM", 90, 132},  {"H100 PCIe", 90, 114},
    {"H200", 90, 132},       {"B200", 100, 148},   {"RTX 5090", 120, 170},
};

/* "NVIDIA GeForce RTX 4090" and "rtx-4090" both become "rtx4090". */
static char *simplify(const char *name)
{
    static const char *const brands[] = {"nvidia", "tesla", "geforce"};
    GString *simple = g_string_new(NULL);
    for (; *name; name++) {
        if (g_ascii_isalnum(*name))
            g_string_append_c(simple, g_ascii_tolower(*name));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(brands); i++) {
        if (g_str_has_prefix(simple->str, brands[i]))
            g_string_erase(simple, 0, (gssize)strlen(brands[i]));
    }
    return g_string_free(simple, FALSE);
}

/* What the driver appends to a model's name, as in "A100-SXM4-80GB". It changes no SM count. */
static bool is_packaging(const char *rest)
{
    return g_regex_match_simple("^(sxm[0-9]?|pcie|[0-9]{2,3}gb|hbm[0-9]e?)*$", rest, 0, 0);
}

const struct gpu *gpu_named(const char *name)
{
    g_autofree char *wanted = simplify(name);
    /* From the end, since a longer name follows the one that it starts with. */
    for (size_t i = G_N_ELEMENTS(gpus); i-- > 0;) {
        g_autofree char *listed = simplify(gpus[i].name);
        if (g_str_has_prefix(wanted, listed) && is_packaging(wanted + strlen(listed)))
            return gpu_intern(gpus[i].name, gpus[i].cc, gpus[i].sms);
    }
    return NULL;
}

const char *gpu_names(void)
{
    const char *names = gpus[0].name;
    for (size_t i = 1; i < G_N_ELEMENTS(gpus); i++)
        names = word_printf("%s, %s", names, gpus[i].name);
    return names;
}
