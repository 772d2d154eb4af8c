#include "advise/convolutions.h"

#include "advise/measured.h"
#include "model/words.h"

bool judge_convolution(struct conv_advice *advice, const struct op *op,
                       const struct measurements *measured)
{
    if (op->problem.family != PROBLEM_CONV || !measured_suits_op(measured, op))
        return false;
    const struct measurement *row = measurements_find(measured, &op->problem, &op->choice);
    guint timed = 0;
    for (guint i = 0; row && i < row->attempts->len; i++)
        timed += g_array_index(row->attempts, struct attempt, i).outcome == OUTCOME_TIMED;
    if (!timed)
        return false;
    *advice = (struct conv_advice){.op = op, .winner = measurement_winner(row)};
    advice->verdict = advice->winner ? VERDICT_MEASURED_FASTER : VERDICT_MEASURED_NO_GAIN;
    advice->reason = word_printf("The replay timed %s against the one that ran.",
                                 phrase_counted(timed, "other algorithm").text);
    if (advice->winner) {
        advice->speedup = samples_speedup(&advice->winner->samples);
        advice->saving = saving_of(op, advice->speedup);
    }
    return true;
}
