#include "summing.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <twincheck/ref.h>

typedef struct machine {
    tw_summing kernel;
    bool in_integers;
    double *terms;
} machine;

static double flushed(machine *self, double x, bool half) {
    const bool subnormal = x != 0 && fabs(x) < (half ? 0x1p-14 : FLT_MIN);
    return subnormal && tw_random_below(&self->kernel.random, 100) < self->kernel.flush_percent
               ? copysign(0, x)
               : x;
}

static double nearest(const machine *self, double x) {
    return self->kernel.contract.math == TW_MATH_F16
               ? tw_ref_half_to_double(tw_ref_double_to_half(x))
               : (float)x;
}

static double rounded(machine *self, double x) {
    if (self->in_integers || x == 0) {
        return x;
    }
    return nearest(self, flushed(self, x, self->kernel.contract.math == TW_MATH_F16));
}

static double load(machine *self, const tw_tensor *tensor, const void *data, size_t index) {
    return rounded(self, flushed(self, tw_ref_decode(tensor, data, index), tensor->type == TW_F16));
}

// Terms are rounded here, unless they fuse with an addition.
static double add_up(machine *self, const double *terms, size_t count) {
    const tw_order order = self->kernel.order;
    if (count > (order == TW_PAIRWISE ? 1 : 64) && order >= TW_BLOCKED) {
        const size_t half = count / 2;
        const double left = add_up(self, terms, half);
        return rounded(self, left + add_up(self, terms + half, count - half));
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double term = terms[order == TW_BACKWARD ? count - 1 - i : i];
        sum = term == 0 ? sum
                        : rounded(self, sum + (self->kernel.fused ? term : rounded(self, term)));
    }
    return sum;
}

static double total(machine *self, size_t count) {
    for (size_t i = self->kernel.lost_begin; i < self->kernel.lost_end; i++) {
        self->terms[i] = 0;
    }
    return add_up(self, self->terms, count);
}

static double average(machine *self, size_t count) {
    const double reciprocal =
        self->in_integers ? 1 / (double)count : nearest(self, 1 / (double)count);
    for (size_t i = 0; self->kernel.division == TW_DIVIDE_FIRST && i < count; i++) {
        self->terms[i] *= reciprocal;
    }
    const double sum = total(self, count);
    if (self->kernel.division == TW_DIVIDE_FIRST) {
        return sum;
    }
    return rounded(self,
                   self->kernel.division == TW_DIVIDE ? sum / (double)count : sum * reciprocal);
}

static double pool(machine *self, const tw_pool2d_params *params, size_t depth) {
    if (params->mode == TW_POOL_AVG) {
        return average(self, depth);
    }
    for (size_t i = 0; i < depth; i++) {
        self->terms[i] *= self->terms[i];
    }
    return rounded(self, sqrt(average(self, depth)));
}

static double weigh(machine *self, const tw_problem *problem, const tw_inputs *inputs,
                    size_t depth) {
    const tw_tensor *tensors = problem->inputs;
    for (size_t i = 0; i < depth; i++) {
        self->terms[i] *= load(self, &tensors[1], inputs->data[1], i);
    }
    if (tensors[2].rank == 0) {
        return total(self, depth);
    }
    const double step = (double)tensors[0].quantization.scale * tensors[1].quantization.scale;
    self->terms[depth] = tensors[2].type == TW_S32
                             ? rounded(self, tw_ref_decode(&tensors[2], inputs->data[2], 0) * step)
                             : load(self, &tensors[2], inputs->data[2], 0);
    return total(self, depth + 1);
}

static void normalize(machine *self, const tw_problem *problem, size_t line, size_t depth,
                      void *output) {
    const double beta = rounded(self, problem->params.softmax.beta);
    double max = -INFINITY;
    for (size_t i = 0; i < depth; i++) {
        max = fmax(max, self->terms[i]);
    }
    for (size_t i = 0; i < depth; i++) {
        // The distance may overflow half precision, but float32 kernels must see to it.
        const double distance = self->terms[i] - max;
        const double kept = distance < -FLT_MAX ? distance : rounded(self, distance);
        self->terms[i] = rounded(self, exp(rounded(self, kept * beta)));
    }
    double *exponentials = tw_duplicate(self->terms, depth * sizeof(double));
    const double sum = total(self, depth);
    const double reciprocal = rounded(self, 1 / sum);
    for (size_t i = 0; i < depth; i++) {
        const double share = self->kernel.division == TW_DIVIDE ? exponentials[i] / sum
                                                                : exponentials[i] * reciprocal;
        tw_ref_encode(&problem->outputs[0], rounded(self, share), output, line * depth + i);
    }
    free(exponentials);
}

static double clamped(const tw_problem *problem, double x) {
    const tw_op *op = problem->op;
    const tw_value limits =
        tw_field_get(tw_field_find(op->fields, op->field_count, "clamp"), &problem->params);
    return x < limits.items[0] ? limits.items[0] : x > limits.items[1] ? limits.items[1] : x;
}

void *tw_simulate(tw_summing kernel, const tw_case *c, const tw_inputs *inputs, size_t depth) {
    const tw_problem *problem = &c->problem;
    const tw_tensor *input = &problem->inputs[0];
    const bool pools = problem->op == &tw_op_pool2d;
    const bool linear =
        pools ? problem->params.pool2d.mode == TW_POOL_AVG : problem->op != &tw_op_softmax;
    machine self = {
        .kernel = kernel,
        .in_integers =
            linear && tw_type_is_quantized(input->type) && kernel.contract.sums == TW_SUMS_EXACT,
        .terms = tw_allocate(depth + 1, sizeof(double)),
    };
    void *output = tw_allocate(tw_dense_size(&problem->outputs[0]), 1);
    for (size_t line = 0; line < tw_tensor_count(input) / depth; line++) {
        for (size_t i = 0; i < depth; i++) {
            self.terms[i] = load(&self, input, inputs->data[0], line * depth + i);
        }
        if (problem->op == &tw_op_softmax) {
            normalize(&self, problem, line, depth, output);
        } else {
            const double result = pools ? pool(&self, &problem->params.pool2d, depth)
                                        : weigh(&self, problem, inputs, depth);
            tw_ref_encode(&problem->outputs[0], clamped(problem, result), output, line);
        }
    }
    free(self.terms);
    return output;
}
