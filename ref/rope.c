// Turns each pair (x, y) to (x cos - y sin, x sin + y cos), and passes the other elements on.
#include <math.h>
#include <twincheck/real.h>

// Where an element lies.
typedef struct place {
    size_t batch, token;
    bool turns;
    size_t pair;          // its number in the head
    size_t first, second; // the pair's elements, along the innermost axis
} place;

static size_t width_of(const tw_problem *problem) {
    const tw_rope_params *params = tw_params_of(problem);
    const tw_tensor *input = &problem->inputs[0];
    return params->width > 0 ? params->width : input->shape[input->rank - 1] / params->heads;
}

static place locate(const tw_problem *problem, const size_t position[TW_MAX_RANK]) {
    const tw_rope_params *params = tw_params_of(problem);
    const uint32_t last = problem->inputs[0].rank - 1;
    const size_t in_head = position[last] % (problem->inputs[0].shape[last] / params->heads);
    const size_t half = width_of(problem) / 2;
    const bool interleaved = params->pairs == TW_ROPE_INTERLEAVED;
    place at = {.batch = position[0], .token = position[last - 1], .turns = in_head < 2 * half};
    at.pair = interleaved ? in_head / 2 : in_head % half;
    at.first = position[last] - in_head + (interleaved ? 2 * at.pair : at.pair);
    at.second = at.first + (interleaved ? 1 : half);
    return at;
}

// A kernel may work each frequency out by itself, or as the one before times the ratio.
static tw_real angle_of(const tw_ref_job *job, double position, size_t pair) {
    const tw_rope_params *params = tw_params_of(job->problem);
    const double exponent =
        log((double)params->base) * 2 * (double)pair / (double)width_of(job->problem);
    const double angle = position * exp(-exponent);
    const double error = angle * 0x1p-24 * (3 * (double)pair + 4 * exponent + 4);
    return (tw_real){angle, angle - error, angle + error, job, TW_COMPUTED};
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    const tw_rope_params *params = tw_params_of(problem);
    const tw_tensor *input = &problem->inputs[0];
    const uint32_t last = input->rank - 1;
    const size_t half = width_of(problem) / 2;
    const double *ids = job->inputs[TW_ROPE_IDS];
    size_t position[TW_MAX_RANK] = {0};
    for (size_t i = 0; i < job->count; i++, tw_ref_advance(input, position)) {
        const place at = locate(problem, position);
        if (!at.turns) {
            tw_output(job, 0, i, tw_input(job, 0, i));
        } else if (position[last] == at.first) {
            const size_t partner = i + at.second - at.first;
            const size_t token = at.batch * input->shape[last - 1] + at.token;
            const size_t angle =
                (ids != NULL ? (size_t)(int64_t)ids[token] : token) * half + at.pair;
            tw_real cosine = tw_input(job, TW_ROPE_COS, angle);
            tw_real sine = tw_input(job, TW_ROPE_SIN, angle);
            if (params->base != 0) {
                const tw_real turn =
                    angle_of(job, ids != NULL ? ids[token] : (double)at.token, at.pair);
                cosine = tw_cos(turn);
                sine = tw_sin(turn);
            }
            const tw_real x = tw_input(job, 0, i);
            const tw_real y = tw_input(job, 0, partner);
            tw_output(job, 0, i, tw_sub(tw_mul(x, cosine), tw_mul(y, sine)));
            tw_output(job, 0, partner, tw_add(tw_mul(x, sine), tw_mul(y, cosine)));
        }
    }
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_rope_params *params = tw_params_of(problem);
    const place at = locate(problem, position);
    const uint32_t last = problem->inputs[input].rank - 1;
    if (!at.turns) {
        return input == 0;
    }
    if (input == 0) {
        region->begin[last] = at.first;
        region->count[last] = 2;
        region->step[last] = at.second - at.first;
        return true;
    }
    region->begin[0] = at.batch;
    region->begin[1] = at.token;
    if (input != TW_ROPE_IDS) {
        region->begin[last] = at.pair;
    }
    if (input != TW_ROPE_IDS && params->positions > 0) { // only the data says which row
        region->begin[0] = 0;
        region->count[0] = params->positions;
    }
    return true;
}

const tw_reference tw_ref_rope = {
    .compute = compute, .sources = sources, .shapes = tw_ref_same_shape};
