/* The `dnntrace` command: picks the verb, each of which has a file of its own in this folder. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

#include "cli/spelling.h"

extern const struct verb record_verb, report_verb, diff_verb, advise_verb, replay_verb,
    timeline_verb, doctor_verb;

static const struct verb *const verbs[] = {
    &record_verb, &report_verb,   &diff_verb,   &advise_verb,
    &replay_verb, &timeline_verb, &doctor_verb,
};

static void print_help(FILE *out)
{
    fputs("Usage: dnntrace VERB [OPTIONS] ...\n\n"
          "Shows what an unmodified program asks of cuDNN, and what that costs.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        fprintf(out, "  %-9s %s\n", verbs[i]->name, verbs[i]->summary);
    fputs("\nStart with:  dnntrace record -- python train.py\n"
          "'dnntrace VERB --help' lists a verb's options.\n",
          out);
}

static const struct verb *find_verb(const char *name)
{
    const char *names[G_N_ELEMENTS(verbs) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (strcmp(name, verbs[i]->name) == 0)
            return verbs[i];
        names[i] = verbs[i]->name;
    }
    const char *nearest = spelling_nearest(name, names);
    if (nearest)
        cli_misuse("unknown verb '%s'; did you mean '%s'?", name, nearest);
    cli_misuse("unknown verb '%s'", name);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("dnntrace " DNNTRACE_VERSION);
    } else if (!g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1])) {
        current_verb = find_verb(argv[1]);
        return current_verb->run(argc - 1, argv + 1);
    } else if (argc > 2) {
        fputs(find_verb(argv[2])->help, stdout);
    } else {
        print_help(stdout);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_error("cannot write the output: %s", strerror(errno));
    return status;
}
