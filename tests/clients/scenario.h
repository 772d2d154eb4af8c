/* The main function of a client that holds several scenarios, of which its first argument picks
 * one. */
#ifndef CLIENTS_SCENARIO_H
#define CLIENTS_SCENARIO_H

#include <stdio.h>
#include <string.h>

struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }

#define SCENARIOS(...)                                                                             \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct scenario scenarios[] = {__VA_ARGS__};                                  \
        setvbuf(stdout, NULL, _IOLBF, 0);                                                          \
        for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {            \
            if (strcmp(argv[1], scenarios[i].name) == 0) {                                         \
                scenarios[i].run(argv + 2);                                                        \
                return 0;                                                                          \
            }                                                                                      \
        }                                                                                          \
        fputs("no such scenario\n", stderr);                                                       \
        return 64;                                                                                 \
    }

#define UNUSED __attribute__((unused))

#endif
