/* XLA sees no GPU unless NVML starts, and does without every other function of it. */
int nvmlInit_v2(void)
{
    return 0;
}
