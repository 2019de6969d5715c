#include "ops.h"

#include <stdio.h>
#include <stdlib.h>
#include <twincheck/module.h>
#include <unistd.h>

static void lookup(const tw_ref_job *job) {
    const lookup_params *params = tw_params_of(job->problem);
    const size_t depth = job->problem->inputs[0].shape[1];
    for (size_t n = 0; n < job->problem->inputs[1].shape[0]; n++) {
        const size_t row = (size_t)tw_input(job, 1, n).value;
        for (size_t d = 0; d < depth; d++) {
            const tw_real picked = tw_add(tw_input(job, 0, row * depth + d), tw_input(job, 2, d));
            const tw_real scaled = tw_mul(tw_input(job, 3, n * depth + d), tw_input(job, 4, 0));
            tw_output(job, 0, n * depth + d, tw_add(picked, scaled));
        }
        tw_output(job, 1, n, tw_exact(tw_input(job, 6, n).value + 1));
        tw_output(job, 2, 2 * n, tw_input(job, 5, 2 * n + 1));
        tw_output(job, 2, 2 * n + 1, tw_input(job, 5, 2 * n));
        tw_output(job, 3, n, tw_exact(tw_input(job, 7, n).value + params->shift));
    }
}

static void argmax(const tw_ref_job *job) {
    const size_t depth = job->problem->inputs[0].shape[1];
    if (MISTAKE == CRASH) {
        abort();
    }
    if (MISTAKE == ENDLESS) {
        fputs("started\n", stderr);
        for (;;) {
            pause();
        }
    }
    for (size_t m = MISTAKE == UNSET; m < job->count; m++) {
        tw_real largest = tw_input(job, 0, (m + (MISTAKE == STRAY_READ)) * depth);
        for (size_t k = 1; k < depth; k++) {
            largest = tw_max(largest, tw_input(job, 0, m * depth + k));
        }
        tw_output(job, 0, m, tw_not_judged());
        for (size_t k = 0, found = 0; k < depth; k++) {
            if (tw_input(job, 0, m * depth + k).value == largest.value) {
                (found++ == 0 ? tw_output : tw_also_right)(job, 0, m, tw_exact((double)k));
            }
        }
    }
}

static void widen(const tw_ref_job *job) {
    const size_t depth = job->problem->inputs[0].shape[1];
    const size_t width = job->problem->outputs[0].shape[1];
    for (size_t i = 0; i < job->count; i++) {
        if (i % width < depth) {
            tw_output(job, 0, i, tw_input(job, 0, i / width * depth + i % width));
        } else {
            tw_output_padding(job, 0, i);
        }
    }
}

static double cube_of_row(const tw_problem *problem) {
    const double depth = (double)problem->inputs[0].shape[1];
    return depth * depth * depth;
}

static const tw_reference widen_reference = {.compute = widen, .work = cube_of_row};
static const tw_reference lookup_reference = {.compute = lookup};
static const tw_reference argmax_reference = {.compute = argmax};
TW_MODULE({.op = &lookup_op, .reference = &lookup_reference},
          {.op = &argmax_op, .reference = &argmax_reference},
          {.op = &widen_op, .reference = &widen_reference});
