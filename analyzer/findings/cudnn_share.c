/* Is cuDNN to blame at all? Its time against how long the processes that used it lived. */
#include "findings/finder.h"

#define SMALL_SHARE 0.2

/* 0 unless every process's is known. */
static double summed_lifetimes(const struct run *run)
{
    double sum = 0;
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        if (process->lifetime_ns <= 0)
            return 0;
        sum += (double)process->lifetime_ns;
    }
    return sum;
}

void find_cudnn_share(struct finding *finding, const struct run *run)
{
    double lifetime = summed_lifetimes(run), gpu = (double)run_total_ns(run);
    if (!lifetime || run->clock != RUN_CLOCK_GPU || gpu > lifetime)
        return;
    finding->title = g_strdup_printf("cuDNN kept the GPU busy for %s of the run.",
                                     phrase_share(gpu / lifetime).text);
}
