/* The ticks of an axis, and their labels. */
#include "config.h"

#include "sooner/chart.h"

#include <math.h>
#include <stdio.h>

struct short_text axis_text(enum axis_unit unit, double value)
{
	struct short_text out = { "-" };

	if (isnan(value))
		return out;
	if (unit == AXIS_SECONDS)
		return duration_text(value);
	if (unit == AXIS_SHARE)
		snprintf(out.text, sizeof out.text, "%.0f%%", round(value * 100) + 0.0);
	else
		snprintf(out.text, sizeof out.text, unit == AXIS_COUNT ? "%.0f" : "%.2f", value);
	return out;
}

struct short_text axis_tick_text(enum axis_unit unit, double value)
{
	struct short_text out = axis_text(unit, value);

	if (unit != AXIS_SECONDS)
		return out;
	if (value >= 3600 && fmod(value, 3600) == 0)
		snprintf(out.text, sizeof out.text, "%gh", value / 3600);
	else if (value >= 60 && fmod(value, 60) == 0)
		snprintf(out.text, sizeof out.text, "%gm", value / 60);
	else
		snprintf(out.text, sizeof out.text, value < 0.1 ? "%gms" : "%gs",
			 value < 0.1 ? value * 1000 : value);
	return out;
}

double axis_tick_step(const struct axis *axis, int parts)
{
	double least = (axis->most - axis->least) / MAX(parts, 1);
	double unit = axis->unit != AXIS_SECONDS || least < 30 ? 1 : least < 1800 ? 60 : 3600;
	double power = pow(10, floor(log10(least / unit))) * unit, ratio = least / power;
	/* The extra step between 2 and 5: 3 gives times 30 s, and 2.5 gives shares 25%. */
	double middle = axis->unit == AXIS_SECONDS		   ? 3
			: axis->unit == AXIS_SHARE && power > 0.05 ? 2.5
								   : 5;
	const double factors[] = { 1, 2, middle, 5, 10 };
	size_t choice = 0;

	while (choice + 1 < COUNT_OF(factors) && factors[choice] < ratio)
		choice++;

	double step = factors[choice] * power;

	return axis->unit == AXIS_COUNT ? fmax(step, 1) : step;
}
