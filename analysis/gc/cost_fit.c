/* Least squares of relative errors, with no price below zero.
 *
 * A sample gives two equations. One is for the collector's own time. The other is for the rest, less its recording's
 * mean, since a tick takes longer in some programs than in others and that is no collector's doing. What these leave
 * unexplained is the ticks' own time. */
#include "analysis/gc/cost_fit.h"

#include "base/buffer_items.h"

#include <math.h>

enum { DESCENTS = 20000, REWEIGHTINGS = 3, LEAST_RANKED = 4 };
/* Times under a millisecond are mostly noise. */
static const double noise_nanos = 1e6;
/* The program's time varies less from run to run than the model errs in the collector's. */
static const double program_weight = 2;
/* Kinds of work that always come together share their price, instead of one taking all by chance. */
static const double ridge = 3e-3;
/* An equation that is further off counts in proportion to its error, and not to the square: Huber's loss. */
static const double outlying_error = 0.15;

struct equations {
    double products[WORK_KINDS][WORK_KINDS], targets[WORK_KINDS];
    const struct prices *earlier; /* or NULL */
};

static double priced(const double *work, const struct prices *prices)
{
    double nanos = 0;
    for (size_t i = 0; i < WORK_KINDS; i++)
        nanos += work[i] * prices->nanos[i];
    return nanos;
}

static void add_equation(struct equations *all, const double *work, double nanos, double weight)
{
    double error = all->earlier ? fabs(priced(work, all->earlier) - nanos) * weight : 0;
    double square = weight * weight * (error > outlying_error ? outlying_error / error : 1);
    for (size_t i = 0; i < WORK_KINDS; i++) {
        all->targets[i] += square * work[i] * nanos;
        for (size_t j = 0; j < WORK_KINDS; j++)
            all->products[i][j] += square * work[i] * work[j];
    }
}

static void add_recording(struct equations *all, const struct cost_sample *samples, size_t count)
{
    double mean_work[WORK_KINDS] = {0}, mean_nanos = 0;
    for (const struct cost_sample *each = samples; each < samples + count; each++) {
        mean_nanos += (each->measured_nanos - each->measured_gc_nanos) / (double)count;
        for (size_t i = 0; i < WORK_KINDS; i++)
            mean_work[i] += each->program[i] / (double)count;
    }
    double scale = fmax(mean_nanos, 0) + noise_nanos;
    for (const struct cost_sample *each = samples; each < samples + count; each++) {
        double work[WORK_KINDS];
        for (size_t i = 0; i < WORK_KINDS; i++)
            work[i] = each->program[i] - mean_work[i];
        work[WORK_ticks] = 0;
        add_equation(all, work, each->measured_nanos - each->measured_gc_nanos - mean_nanos, program_weight / scale);
        /* Relative to the measured time alone, twice too much would count as twice the error of half too little. */
        double measured = fmax(each->measured_gc_nanos, 0) + noise_nanos;
        double modelled = all->earlier ? priced(each->collector, all->earlier) + noise_nanos : measured;
        add_equation(all, each->collector, each->measured_gc_nanos, 1 / sqrt(measured * modelled));
    }
}

static struct prices solve(const struct equations *all)
{
    struct prices prices = {0};
    for (size_t step = 0; step < (size_t)DESCENTS * WORK_KINDS; step++) {
        size_t kind = step % WORK_KINDS;
        double own = all->products[kind][kind];
        prices.nanos[kind] = 0;
        prices.nanos[kind] =
            own > 0 ? fmax(all->targets[kind] - priced(all->products[kind], &prices), 0) / (own * (1 + ridge))
                    : costs_usual_price(kind);
    }
    return prices;
}

static double price_of_a_tick(const struct cost_sample *samples, size_t count, size_t left_out, struct prices others)
{
    others.nanos[WORK_ticks] = 0;
    LOCAL_BUFFER(each_price);
    for (const struct cost_sample *each = samples; each < samples + count; each++)
        if (each->recording != left_out)
            BUFFER_PUSH(&each_price, double,
                        (each->measured_nanos - each->measured_gc_nanos - priced(each->program, &others)) /
                            each->program[WORK_ticks]);
    double median = cost_fit_median(BUFFER_ITEMS(&each_price, double), BUFFER_COUNT(&each_price, double));
    return median > 0 ? median : costs_usual_price(WORK_ticks);
}

struct prices cost_fit(const struct cost_sample *samples, size_t count, size_t left_out)
{
    struct prices prices;
    for (size_t round = 0; round <= REWEIGHTINGS; round++) {
        struct equations all = {.earlier = round ? &prices : NULL};
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && samples[end].recording == samples[first].recording)
                end++;
            if (samples[first].recording != left_out)
                add_recording(&all, samples + first, end - first);
        }
        prices = solve(&all);
    }
    prices.nanos[WORK_ticks] = price_of_a_tick(samples, count, left_out, prices);
    return prices;
}

static int smaller_first(const void *a, const void *b)
{
    return LARGER_FIRST(*(const double *)b, *(const double *)a);
}

double cost_fit_median(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            values[kept++] = values[i];
    if (!kept)
        return NAN;
    qsort(values, kept, sizeof *values, smaller_first);
    return (values[(kept - 1) / 2] + values[kept / 2]) / 2;
}

/* From the middle one; equal values share the mean of theirs. */
static double rank_of(double value, const double *values, size_t count)
{
    double rank = 0;
    for (size_t i = 0; i < count; i++)
        rank += (values[i] < value) - (values[i] > value);
    return rank / 2;
}

static double rank_correlation(const double *a, const double *b, size_t count)
{
    double both = 0, squares_a = 0, squares_b = 0;
    for (size_t i = 0; i < count; i++) {
        double rank_a = rank_of(a[i], a, count), rank_b = rank_of(b[i], b, count);
        both += rank_a * rank_b;
        squares_a += rank_a * rank_a;
        squares_b += rank_b * rank_b;
    }
    return count >= LEAST_RANKED && squares_a > 0 && squares_b > 0 ? both / sqrt(squares_a * squares_b) : NAN;
}

struct cost_errors cost_fit_errors(const struct cost_sample *samples, size_t count, const struct prices *prices)
{
    LOCAL_BUFFER(columns);
    double *modelled = (double *)buffer_extend(&columns, 4 * count * sizeof(double)), *measured = modelled + count,
           *gc_errors = measured + count, *time_errors = gc_errors + count;
    for (size_t i = 0; i < count; i++) {
        const struct cost_sample *each = &samples[i];
        double collecting = priced(each->collector, prices);
        modelled[i] = priced(each->program, prices) + collecting;
        measured[i] = each->measured_nanos;
        gc_errors[i] = each->measured_gc_nanos > 0 ? fabs(collecting / each->measured_gc_nanos - 1) : NAN;
        time_errors[i] = fabs(modelled[i] / measured[i] - 1);
    }
    return (struct cost_errors){rank_correlation(modelled, measured, count), cost_fit_median(gc_errors, count),
                                cost_fit_median(time_errors, count)};
}
