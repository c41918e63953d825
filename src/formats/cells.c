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
	return word_equals(text, "") || word_among(text, "na nan null none unknown");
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

struct cell_readings cell_duration(const char *text, double unit_seconds)
{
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

static struct cell_readings either_way(double value)
{
	return (struct cell_readings){ { value, value } };
}

struct cell_readings cell_date(const char *text)
{
	const char *at = text;
	uint32_t first, second, third;
	double number;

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
	bool second = convention->shown[1];

	return isnan(cell.by[second]) ? cell.by[!second] : cell.by[second];
}
