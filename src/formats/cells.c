#include "config.h"

#include "cells.h"
#include "table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { DAY_SECONDS = 86400, LONGEST_CELL = 80 };

static const char digits[] = "0123456789";

bool cell_is_unknown(const char *text)
{
	return !*text || word_equals(text, "") || word_among(text, "na nan null none unknown");
}

/* The length of the mark between groups of thousands that text starts with; else 0. */
static size_t group_mark(const char *text, char decimal_mark)
{
	const char *const marks[] = { decimal_mark == '.' ? "," : ".",
				      " ",
				      "'",
				      "\xc2\xa0",
				      "\xe2\x80\xaf",
				      "\xe2\x80\x99" };

	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		const char *group = text_after(text, marks[i]);

		if (group && strspn(group, digits) == 3)
			return strlen(marks[i]);
	}
	return 0;
}

/* Copies text with a decimal point and no marks between thousands. False if it has other marks. */
static bool make_plain(char *out, const char *text, char decimal_mark)
{
	size_t lead = strspn(text, digits), mark;
	bool may_group = lead >= 1 && lead <= 3 && *text != '0';

	out = (char *)memcpy(out, text, lead) + lead;
	for (text += lead; may_group && (mark = group_mark(text, decimal_mark)); text += mark + 3)
		out = (char *)memcpy(out, text + mark, 3) + 3;
	for (; *text; text++, out++) {
		*out = *text;
		if (*text == decimal_mark)
			*out = '.';
		else if (*text == '.' || *text == ',')
			return false;
	}
	*out = '\0';
	return true;
}

/* H:MM:SS, or M:SS.F. Without a fraction, two parts could as well be hours and minutes. */
static double parse_stopwatch(const char *text)
{
	uint32_t part;
	double total = 0, seconds;
	int colons = 0;

	for (; strchr(text, ':'); colons++) {
		if (!scan_number(&part, &text) || !scan_byte(&text, ':'))
			return NAN;
		total = (total + part) * 60;
	}
	if (colons > 2 || (colons < 2 && !strchr(text, '.')) || !number_parse(&seconds, text))
		return NAN;
	return seconds < 0 ? NAN : total + seconds;
}

static double parse_duration(const char *text, char decimal_mark, double unit_seconds)
{
	char plain[LONGEST_CELL];
	double value;

	if (strlen(text) >= sizeof plain || !make_plain(plain, text, decimal_mark))
		return NAN;
	if (number_parse(&value, plain))
		value *= unit_seconds;
	else if (!duration_parse(&value, plain))
		value = parse_stopwatch(plain);
	return value >= 0 && isfinite(value) ? value : NAN;
}

static struct cell_readings either_way(double value)
{
	return (struct cell_readings){ { value, value } };
}

/*
 * Nearly every duration is just digits, perhaps with a decimal mark, and is read here without
 * strtod. Up to 15 digits and their power of ten are exact, so the quotient is rounded as there.
 */
static bool read_simple_duration(struct cell_readings *out, const char *text, double unit_seconds)
{
	enum { EXACT_DIGITS = 15, GROUP_DIGITS = 3 };
	const char *mark = NULL, *at = text;
	double number = 0, scale = 1;

	for (; *at && at - text < EXACT_DIGITS; at++) {
		if (is_digit(*at)) {
			number = number * 10 + (*at - '0');
			scale *= mark ? 10 : 1;
		} else if ((*at == '.' || *at == ',') && !mark) {
			mark = at;
		} else {
			return false;
		}
	}
	if (*at || !is_digit(*text))
		return false;
	*out = either_way(number / scale * unit_seconds);
	if (mark) {
		bool may_group = *text != '0' && mark - text <= GROUP_DIGITS &&
				 at - (mark + 1) == GROUP_DIGITS;

		out->by[*mark == '.'] = may_group ? number * unit_seconds : NAN;
	}
	return true;
}

struct cell_readings cell_duration(const char *text, double unit_seconds)
{
	struct cell_readings simple;

	if (!*text)
		return either_way(NAN);
	if (read_simple_duration(&simple, text, unit_seconds))
		return simple;
	return (struct cell_readings){ { parse_duration(text, '.', unit_seconds),
					 parse_duration(text, ',', unit_seconds) } };
}

/*
 * A date written as one number: spreadsheet days, YYYYMMDD, or seconds or milliseconds since 1970.
 * For any likely year, the size of the number tells which.
 */
static double parse_counted_date(double number)
{
	if (number >= 3e4 && number < 1e5) /* a spreadsheet's days since the end of 1899 */
		return round((number - 25569) * DAY_SECONDS);
	if (number >= 1.9e7 && number < 3e7) {
		uint32_t date = (uint32_t)number;

		return time_of_date(date / 10000, date / 100 % 100, date % 100);
	}
	if (number >= 1e8 && number < 1e10)
		return number;
	return number >= 1e11 && number < 1e13 ? number / 1000 : NAN;
}

static uint32_t full_year(uint32_t year)
{
	return year < 100 ? year + 2000 : year;
}

static double parse_worded_date(const char *text)
{
	static const char *const layouts[] = { "%d %b %Y", "%d-%b-%Y",	   "%b %d, %Y",
					       "%b %d %Y", "%a, %d %b %Y", "%a, %b %d, %Y" };

	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		struct tm date = { 0 };
		const char *clock = strptime(text, layouts[i], &date);

		if (clock)
			return time_of_date(full_year((uint32_t)(date.tm_year + 1900)),
					    (uint32_t)date.tm_mon + 1, (uint32_t)date.tm_mday) +
			       time_parse_clock(clock);
	}
	return NAN;
}

struct cell_readings cell_date(const char *text)
{
	const char *at = text;
	uint32_t first, second, third;
	double number;

	if (!*text)
		return either_way(NAN);
	if (number_parse(&number, text))
		return either_way(parse_counted_date(number));

	char mark = text[strspn(text, digits)];

	if (!mark || !strchr("-/.", mark) || !scan_number(&first, &at) || !scan_byte(&at, mark) ||
	    !scan_number(&second, &at) || !scan_byte(&at, mark) || !scan_number(&third, &at))
		return either_way(parse_worded_date(text));

	double clock = time_parse_clock(at);

	if (first >= 1000)
		return either_way(time_of_date(first, second, third) + clock);
	if (mark == '-' && third < 100) /* the year could be at either end */
		return either_way(NAN);

	double day_first = time_of_date(full_year(third), second, first) + clock;

	if (mark == '.')
		return either_way(day_first);
	return (struct cell_readings){ { day_first,
					 time_of_date(full_year(third), first, second) + clock } };
}

static double reading_by(struct cell_readings cell, bool second)
{
	return isnan(cell.by[second]) ? cell.by[!second] : cell.by[second];
}

struct cell_readings cell_least(struct cell_readings a, struct cell_readings b)
{
	return (struct cell_readings){ { fmin(reading_by(a, false), reading_by(b, false)),
					 fmin(reading_by(a, true), reading_by(b, true)) } };
}

bool convention_observe(struct column_convention *convention, struct cell_readings cell,
			const char *text, size_t line)
{
	bool fits[2] = { !isnan(cell.by[0]), !isnan(cell.by[1]) };

	if (fits[0] != fits[1]) {
		convention->shown[fits[1]] = true;
	} else if (fits[0] && cell.by[0] != cell.by[1] && !convention->doubtful_line) {
		convention->doubtful_line = line;
		snprintf(convention->doubtful_text, sizeof convention->doubtful_text, "%s", text);
	}
	return fits[0] || fits[1];
}

bool convention_is_clear(const struct column_convention *convention)
{
	return !convention->doubtful_line || convention->shown[0] != convention->shown[1];
}

double convention_apply(const struct column_convention *convention, struct cell_readings cell)
{
	return reading_by(cell, convention->shown[1]);
}
