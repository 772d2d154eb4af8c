/* dnntrace doctor */
#include <stdlib.h>

#include "cli/cli.h"
#include "doctor/machine.h"
#include "doctor/program.h"
#include "render/doctor.h"

#define USUAL_SECONDS 60

static const char help[] =
    "Usage: dnntrace doctor [OPTIONS] [-- COMMAND...]\n"
    "\n"
    "Says whether tracing will work here, and what to do if not. With a COMMAND, it\n"
    "runs that untraced to see which cuDNN it loads. A library or a folder in its\n"
    "place, such as an unpacked wheel, is inspected and not run.\n"
    "\n"
    "  --format FORMAT     text (the default) or json\n"
    "  --timeout SECONDS   stop COMMAND after this long (60); 0 only inspects it\n"
    "\n"
    "Exits with 2 if there is a problem, and otherwise with 0.\n";

static int run_doctor(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"timeout", required_argument, NULL, 't'},
        {0},
    };
    bool as_json = false;
    double seconds = USUAL_SECONDS;
    for (int option; (option = cli_next_option(argc, argv, "+", options)) != -1;) {
        if (option == 'f')
            as_json = cli_parse_word("--format", optarg, (const char *[]){"text", "json", NULL});
        else
            seconds = cli_parse_number("--timeout", optarg, 0, 1e6);
    }

    struct checkup checkup = checkup_new();
    doctor_check_machine(&checkup);
    if (optind < argc)
        doctor_check_program(&checkup, argv + optind, seconds);
    (as_json ? doctor_render_json : doctor_render_text)(stdout, &checkup);
    enum health health = checkup_health(&checkup);
    checkup_clear(&checkup);
    return health == HEALTH_PROBLEM ? EXIT_TROUBLE : EXIT_SUCCESS;
}

const struct verb doctor_verb = {"doctor", "say whether tracing will work, and what to do if not",
                                 help, EXIT_TROUBLE, run_doctor};
