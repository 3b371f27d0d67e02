/* What a target-runner is given: two ids, a seed, an instance, perhaps a bound, and switches. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static char **switches;
static double bound;
static uint64_t state;

static const char *text(const char *name) {
    for (char **word = switches; word[0] && word[1]; word += 2)
        if (!strcmp(*word, name)) return word[1];
    return "0";
}

static double number(const char *name) { return atof(text(name)); }
static int is(const char *name, const char *value) { return !strcmp(text(name), value); }

static double uniform(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return ((state ^ state >> 29) * 0x9e3779b97f4a7c15u >> 11) / 9007199254740992.0;
}

/* The settings enter the seed, so that sharing a seed brings a tuner no advantage. */
static void start(int count, char **words) {
    if (count < 5) exit(1);
    switches = words + 5;
    if (*switches && **switches != '-') bound = atof(*switches++);
    state = atol(words[3]);
    for (char **word = switches; *word; word++)
        for (char *letter = *word; *letter; letter++) state = state * 1000003u + *letter;
}
