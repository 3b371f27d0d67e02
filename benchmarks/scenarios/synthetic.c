/* Spaces whose truth is known; -DSCENARIO names one. An instance holds its scale and four shifts
   of the optimum. Seed 0 turns the noise off, so that a winner can be judged exactly. */
#include <math.h>
#include <stdio.h>
#include "runner.h"

static double scale, shift[4];
static int is_noisy;

static double normal(void) {
    return is_noisy * sqrt(-2 * log(1 - uniform())) * cos(2 * M_PI * uniform());
}
static double square(double x) { return x * x; }

static double bowl(void) {
    return scale * (10 + 10 * square(number("--x") - 0.3 - shift[0])
        + 5 * square(number("--y") - 0.7 - shift[1]) + 2 * square(number("--z") - 0.5 - shift[2])
        + 0.5 * normal());
}

/* A choice that decides which other parameters count, an interaction, a dummy, skewed noise. */
static double mixed(void) {
    double size = log10(number("--size")) / 3, rate = number("--rate");
    double cost = 6 * square(size - 0.6 - shift[0]) + 8 * square(rate - 0.5 * size - shift[1])
        + 0.1 * fabs(number("--depth") - 4);
    if (is("--mode", "b")) cost += 6 * square(number("--u") - 0.8 - shift[2]);
    else if (is("--mode", "c")) cost += 0.3 + square(number("--v") - 0.2 - shift[3]);
    else cost += 0.6;
    return scale * (10 + cost + exp(-1.2 + 0.8 * normal()));
}

/* A curved valley that falls towards a cliff, as longer steps help until a search diverges. */
static double cliff(void) {
    double step = number("--step"), push = number("--push"), pace = step + 0.5 * push;
    double cost = 2 * (1 - pace) + 8 * square(number("--damp") - 0.2 - square(step) - shift[0] / 2)
        + 3 * square(push - 0.4 - shift[1]) + 2 * fabs(number("--a") - 0.25 - shift[2])
        + square(number("--b") - 0.8) + 0.5 * square(number("--c") - number("--a"))
        + 0.3 * !is("--rule", "q");
    return scale * (10 + (pace > 0.9 + shift[3] / 4 ? 10 : cost) + 0.3 * normal());
}

/* Seconds. Effects multiply, and so does the noise. */
static double seconds(void) {
    double restarts = log10(number("--restarts")) / 4, decay = number("--decay");
    double power = 7 * square(restarts - 0.45 - shift[0]) + 6 * square(decay - 0.8 - shift[1])
        + 3 * number("--random") + 3 * square(number("--keep") - 0.6 * decay - shift[2])
        + 0.15 * fabs(number("--level") - 3) + 0.4 * is("--phase", "off")
        + (is("--branch", "score") ? 4 * square(number("--bump") - 0.3 - shift[3])
            : is("--branch", "queue") ? 0.5 : 1.5);
    return 0.2 * pow(scale, 0.3) * exp(power + 0.5 * normal());
}

int main(int count, char **words) {
    start(count, words);
    is_noisy = atol(words[3]) != 0;
    FILE *file = fopen(words[4], "r");
    if (!file || fscanf(file, "%lf %lf %lf %lf %lf", &scale, shift, shift + 1, shift + 2, shift + 3) != 5)
        return 1;
    double cost = SCENARIO();
    if (bound) printf("%.6g %.6g\n", fmin(cost, bound), fmin(cost, bound));
    else printf("%.10g\n", cost);
}
