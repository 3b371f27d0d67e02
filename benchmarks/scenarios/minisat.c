/* minisat as an irace target-runner. It prints the CPU time, which the bound limits. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    double bound = atof(words[5]);
    char seed[40];
    int status;
    struct rusage usage;
    if (!fork()) {
        struct itimerval timer = {.it_value = {bound, fmod(bound, 1) * 1e6}};
        snprintf(seed, sizeof seed, "-rnd-seed=%ld", atol(words[3]) + 1);
        words[2] = "minisat", words[3] = "-rnd-init", words[5] = seed;
        if (freopen("/dev/null", "w", stdout) && !setitimer(ITIMER_PROF, &timer, NULL))
            execvp(words[2], words + 2);
        return 1;
    }
    wait3(&status, 0, &usage);
    if (WIFEXITED(status) && WEXITSTATUS(status) < 10) return 1;
    double took = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec
        + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    took = WIFEXITED(status) ? fmin(took, bound) : bound;
    printf("%g %g\n", took, took);
}
