/* Guesses what a mistyped verb or option was meant to be. */
#ifndef CLI_SPELLING_H
#define CLI_SPELLING_H

/* The word that `typed` is most likely a slip for, or null. `words` ends with null. */
const char *spelling_nearest(const char *typed, const char *const *words);

#endif
