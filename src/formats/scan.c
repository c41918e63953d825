/* The small pieces that reports are made of: numbers, counts and times. */
#include "config.h"

#include "reading.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *scan_space(const char *text)
{
	while (is_space(*text))
		text++;
	return text;
}

const char *scan_comments(const char *text)
{
	for (text = scan_space(text); *text == '#'; text = scan_space(text))
		text += strcspn(text, "\n");
	return text;
}

char *text_trim_end(char *text, size_t length)
{
	while (length && is_space(text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

bool scan_number(uint32_t *out, const char **text)
{
	const char *start = *text;
	uint64_t number = 0;

	for (; is_digit(**text); ++*text)
		number = MIN(number * 10 + (uint64_t)(**text - '0'), UINT32_MAX);
	*out = (uint32_t)number;
	return *text != start;
}

bool scan_byte(const char **text, char byte)
{
	if (**text != byte)
		return false;
	++*text;
	return true;
}

int hits_parse(bool *hit, const char *text, struct error *err)
{
	double count;

	if (!number_parse(&count, text))
		return fail(err, ERR_FORMAT, "'%.40s' is not a count of hits; " WRITE_AGAIN, text);
	*hit = count > 0;
	return 0;
}

bool verdict_find(uint8_t *out, const struct verdict_word *words, const char *word)
{
	while (words->word && strcmp(words->word, word) != 0)
		words++;
	*out = words->verdict;
	return words->word;
}

double time_of_date(uint32_t year, uint32_t month, uint32_t day)
{
	if (year < 1000 || year > 9999 || month < 1 || month > 12 || day > 31)
		return NAN;

	struct tm date = { .tm_year = (int)year - 1900,
			   .tm_mon = (int)month - 1,
			   .tm_mday = (int)day };
	time_t seconds = timegm(&date);

	/* timegm turns the 30th of February into a day in March. */
	return date.tm_mday == (int)day ? (double)seconds : NAN;
}

/* Seconds east of Greenwich, for "Z", "UTC", "+01:00", "+0100", "+01" or nothing. */
static double parse_zone(const char *text)
{
	uint32_t hours, minutes = 0;

	if (!*text || !strcasecmp(text, "Z") || !strcasecmp(text, "UTC") ||
	    !strcasecmp(text, "GMT"))
		return 0;

	int sign = *text == '-' ? -1 : 1;
	const char *digits = text + 1;

	if (!(scan_byte(&text, '+') || scan_byte(&text, '-')) || !scan_number(&hours, &text))
		return NAN;
	if (text - digits == 4) {
		minutes = hours % 100;
		hours /= 100;
	} else if (scan_byte(&text, ':') && !scan_number(&minutes, &text)) {
		return NAN;
	}
	return *text || hours > 23 || minutes > 59 ? NAN : sign * (hours * 3600.0 + minutes * 60);
}

static double take_fraction(const char **text)
{
	double fraction = 0, unit = 1;

	if (scan_byte(text, '.') || scan_byte(text, ','))
		for (; is_digit(**text); ++*text) {
			unit /= 10;
			fraction += unit * (**text - '0');
		}
	return fraction;
}

double time_parse_clock(const char *text)
{
	uint32_t hours, minutes, seconds = 0;

	if (!*text)
		return 0;
	if (!scan_byte(&text, 'T') && !scan_byte(&text, ',') && *text != ' ')
		return NAN;
	text = scan_space(text);
	if (!scan_number(&hours, &text) || !scan_byte(&text, ':') ||
	    !scan_number(&minutes, &text) ||
	    (scan_byte(&text, ':') && !scan_number(&seconds, &text)))
		return NAN;
	if (hours > 24 || minutes > 59 || seconds > 60)
		return NAN;

	double fraction = take_fraction(&text);

	text = scan_space(text);

	bool afternoon = strncasecmp(text, "PM", 2) == 0;

	if (afternoon || strncasecmp(text, "AM", 2) == 0) {
		hours = hours % 12 + (afternoon ? 12 : 0);
		text = scan_space(text + 2);
	}
	return hours * 3600.0 + minutes * 60 + seconds + fraction - parse_zone(text);
}

double time_parse(const char *text)
{
	uint32_t year, month, day;

	if (!scan_number(&year, &text) || !scan_byte(&text, '-') || !scan_number(&month, &text) ||
	    !scan_byte(&text, '-') || !scan_number(&day, &text))
		return NAN;
	return time_of_date(year, month, day) + time_parse_clock(text);
}

size_t text_line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n';
	return line;
}
