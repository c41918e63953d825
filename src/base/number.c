/* Reads numbers and durations, and prints durations. */
#include "config.h"

#include "sooner/base.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The program never sets LC_NUMERIC, so strtod always takes a decimal point. */
bool number_parse(double *out, const char *text)
{
	char *end;

	*out = strtod(text, &end);
	return end != text && *end == '\0' && isfinite(*out) && !strpbrk(text, "xX");
}

/* Moves *text past a unit of time, and returns its length in seconds; 0 if there is none. */
static double take_unit(const char **text)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {
		{ "ms", 0.001 }, { "min", 60 },	 { "s", 1 },	  { "m", 60 },
		{ "h", 3600 },	 { "d", 86400 }, { "w", 604800 },
	};

	*text += strspn(*text, " ");
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (text_starts_with(*text, units[i].name)) {
			*text += strlen(units[i].name);
			*text += strspn(*text, " ");
			return units[i].seconds;
		}
	}
	return 0;
}

bool duration_parse(double *seconds, const char *text)
{
	*seconds = 0;
	do {
		size_t digits = strspn(text, "0123456789.");
		char *end;
		double amount = strtod(text, &end);

		if (digits == 0 || end != text + digits)
			return false;
		text = end;

		double unit_seconds = take_unit(&text);

		if (unit_seconds == 0)
			return false;
		*seconds += amount * unit_seconds;
	} while (*text);
	return isfinite(*seconds);
}

struct short_text duration_text(double seconds)
{
	struct short_text out = { "?" };
	double whole = round(seconds), minutes = round(seconds / 60);

	if (!isfinite(seconds))
		return out;
	if (seconds > 0 && seconds < 0.00095)
		snprintf(out.text, sizeof out.text, "<1 ms");
	else if (seconds < 0.0995)
		snprintf(out.text, sizeof out.text, "%.0f ms", seconds * 1000);
	else if (whole < 60)
		snprintf(out.text, sizeof out.text, "%.*f s", seconds < 0.995 ? 2 : 1, seconds);
	else if (whole < 3600)
		snprintf(out.text, sizeof out.text, "%.0fm %02.0fs", floor(whole / 60),
			 fmod(whole, 60));
	else
		snprintf(out.text, sizeof out.text, "%.0fh %02.0fm", floor(minutes / 60),
			 fmod(minutes, 60));
	return out;
}
