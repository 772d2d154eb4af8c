#include "findings/finder.h"

/* In the order in which they are shown. */
static const struct {
    const char *name;
    bool actionable;
    void (*find)(struct finding *finding, const struct run *run);
} finders[] = {
    {"cudnn_share", false, find_cudnn_share},
};

struct finding_case *finding_add_case(struct finding *finding, const struct problem *problem,
                                      double weight, const char *format, ...)
{
    GString *text = g_string_new(NULL);
    if (problem) {
        g_autofree char *shape = phrase_problem(problem, NULL);
        g_string_printf(text, "%s %s: ", problem->kind, shape);
    }
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    struct finding_case found = {problem, NULL, g_string_free(text, FALSE), weight};
    g_array_append_val(finding->cases, found);
    return &g_array_index(finding->cases, struct finding_case, finding->cases->len - 1);
}

static int weightier_first(const void *left, const void *right)
{
    const struct finding_case *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void free_finding(void *pointer)
{
    struct finding *finding = pointer;
    for (guint i = 0; i < finding->cases->len; i++)
        g_free(g_array_index(finding->cases, struct finding_case, i).text);
    g_array_unref(finding->cases);
    g_free(finding->title);
    g_free(finding->remedy);
    g_free(finding);
}

GPtrArray *findings_of_run(const struct run *run)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(free_finding);
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++) {
        struct finding *finding = g_new(struct finding, 1);
        *finding = (struct finding){
            .name = finders[i].name,
            .actionable = finders[i].actionable,
            .cost_ns = VALUE_UNKNOWN,
            .cases = g_array_new(FALSE, FALSE, sizeof(struct finding_case)),
        };
        finders[i].find(finding, run);
        g_array_sort(finding->cases, weightier_first);
        if (finding->title)
            g_ptr_array_add(findings, finding);
        else
            free_finding(finding);
    }
    return findings;
}
