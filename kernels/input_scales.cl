// How measurements are scaled before they enter a network. Each scale only brings a typical value
// to about 1, and none is a threshold. The trained weights depend on all of them, and on the
// factors of 2 in the functions that set the inputs, so changing one means training again. train/
// repeats those of the frame network and of the smoothing network.

// The softsign function. It is 0 at 0, a half at `knee`, and levels off at -1 and 1.
#define SOFTSIGN(value, knee) ((value) / (fabs(value) + (knee)))
// The same curve, levelling off at 2 or at 3.
#define SOFT_LIMIT_2(value, knee) (2 * SOFTSIGN(value, knee))
#define SOFT_LIMIT_3(value, knee) (3 * SOFTSIGN(value, knee))
// A level relative to a ridge's height, where `gain` is about one over that height.
#define RELATIVE_INPUT(value, gain) SOFT_LIMIT_3((value) * (gain), 2.0f)
// The same for a gain of 2 / `knee`, with fewer operations that wait for one another.
#define RELATIVE_TO_KNEE(value, knee) (3 * (value) / (fabs(value) + (knee)))
// Compares two positive values. The result is from -2 to 2, and is 0 where they are equal.
#define BALANCE(a, b) (2 * ((a) - (b)) / ((a) + (b)))

// Divisors: the measurement that gives an input of 1.
static __constant float brightness_unit_levels = 128;
static __constant float colour_unit_levels = 64;
static __constant float strip_tint_unit_levels = 32;
static __constant float linear_light_unit = 20000;  // In squared levels.
static __constant float passed_peaks_unit = 6;

// Floors, which are added to a divisor so that the noise of a faint signal is not amplified.
static __constant float height_floor_levels = 4;
static __constant float line_height_floor_levels = 2;
static __constant float flank_floor_levels = 4;
static __constant float contrast_floor_levels = 8;
static __constant float linear_light_floor = 300;  // In squared levels.
static __constant float linear_base_floor = 100;   // In squared levels.
static __constant float light_ratio_floor = 0.05f;
static __constant float seed_weight_floor = 0.1f;  // For a sum of probabilities.
static __constant float width_floor_steps = 2;
static __constant float sigma_floor_steps = 0.01f;

// Knees: the measurement at which SOFTSIGN gives half of its limit.
static __constant float height_knee_levels = 12;
static __constant float line_height_knee_levels = 25;
static __constant float appearance_height_knee_levels = 60;
static __constant float strip_roughness_knee_levels = 2;
static __constant float seed_roughness_knee_levels = 1.5f;
static __constant float seed_width_knee_steps = 5;
static __constant float line_width_knee_steps = 6;
static __constant float appearance_width_knee_steps = 8;
static __constant float averaged_width_knee_steps = 30;
static __constant float sigma_knee_steps = 0.3f;
static __constant float slope_knee = 1;  // In steps per line.
static __constant float logit_knee = 4;
static __constant float logit_margin_knee = 3;
static __constant float track_knee_links = 2;
static __constant float few_seeds_knee = 2;
static __constant float many_seeds_knee = 24;
static __constant float residual_knee_sigmas = 3;
static __constant float heights_per_noise_at_knee = 8;
static __constant float widths_per_sigma_at_knee = 16;

// Factors for measurements that are usually small.
static __constant float screen_roughness_factor = 4;
static __constant float seed_roughness_factor = 6;
static __constant float ring_factor = 4;
static __constant float contrast_factor = 3;
static __constant float misfit_factor = 3;
static __constant float height_change_factor = 4;
static __constant float bend_factor = 3;
static __constant float near_white_factor = 4;
static __constant float best_probability_factor = 3;
static __constant float odd_moment_factor = 8;
static __constant float centre_offset_factor = 4;

// The line network's inputs that have no soft limit are clamped to plus or minus this.
static __constant float line_input_limit = 4;
