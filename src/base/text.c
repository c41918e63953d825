/* Compares text, fits it to a terminal, and suggests what a mistyped word means. */
#include "config.h"

#include "sooner/base.h"

#include <string.h>
#include <wchar.h>

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *text_last_byte(const char *text, char byte, size_t length)
{
	while (length--)
		if (text[length] == byte)
			return (char *)text + length;
	return NULL;
}

int text_compare_versions(const char *a, const char *b)
{
	static const char digits[] = "0123456789";
	const char *left = a, *right = b;

	while (*left && *right) {
		size_t length = 1;

		if (strchr(digits, *left) && strchr(digits, *right)) {
			left += strspn(left, "0");
			right += strspn(right, "0");
			length = strspn(left, digits);
			if (length != strspn(right, digits))
				return length < strspn(right, digits) ? -1 : 1;
		}

		int order = memcmp(left, right, length);

		if (order)
			return order;
		left += length;
		right += length;
	}
	return *left || *right ? strcmp(left, right) : strcmp(a, b);
}

struct text_character {
	size_t length, width_cols;
	bool printable;
};

/* These would let a name reorder the text around it. */
static bool overrides_direction(wchar_t wide)
{
	return (wide >= 0x202a && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069);
}

static bool is_plain(char byte)
{
	return byte >= ' ' && byte <= '~';
}

/* Most text is all printable ASCII, which takes a column for each byte. */
static size_t plain_length(const char *text)
{
	size_t length = 0;

	while (is_plain(text[length]))
		length++;
	return length;
}

static struct text_character next_character(const char *text)
{
	struct text_character replaced = { .length = 1, .width_cols = 1 };
	mbstate_t state = { 0 };
	wchar_t wide;

	if (is_plain(*text))
		return (struct text_character){ .length = 1, .width_cols = 1, .printable = true };

	size_t length = mbrtowc(&wide, text, strnlen(text, 4), &state);

	if (length == 0 || length > 4)
		return replaced;
	replaced.length = length;
	if (wcwidth(wide) < 0 || overrides_direction(wide))
		return replaced;
	return (struct text_character){ .length = length,
					.width_cols = (size_t)wcwidth(wide),
					.printable = true };
}

/* Appends the characters that lie wholly between two columns. */
static void add_columns(struct buffer *out, const char *text, size_t from_col, size_t to_col)
{
	buffer_add(out, "", 0);
	for (size_t col = 0; *text;) {
		struct text_character character = next_character(text);

		if (col + character.width_cols > to_col)
			break;
		if (col >= from_col && character.printable)
			buffer_add(out, text, character.length);
		else if (col >= from_col)
			buffer_putc(out, *text == '\t' || *text == '\n' ? ' ' : '?');
		col += character.width_cols;
		text += character.length;
	}
}

void text_printable(struct buffer *out, const char *text)
{
	size_t length = plain_length(text);

	buffer_add(out, text, length);
	if (text[length])
		add_columns(out, text + length, 0, SIZE_MAX);
}

size_t text_width(const char *text)
{
	size_t width_cols = plain_length(text);

	for (text += width_cols; *text;) {
		struct text_character character = next_character(text);

		width_cols += character.width_cols;
		text += character.length;
	}
	return width_cols;
}

void text_shorten(struct buffer *out, const char *text, size_t width_cols, const char *ellipsis)
{
	size_t full_cols = text_width(text), ellipsis_cols = text_width(ellipsis);

	if (full_cols <= width_cols || width_cols <= ellipsis_cols + 2) {
		add_columns(out, text, 0, width_cols);
		return;
	}

	/* Names of tests and files differ most at their ends. */
	size_t kept_cols = width_cols - ellipsis_cols, head_cols = kept_cols / 3;

	add_columns(out, text, 0, head_cols);
	buffer_puts(out, ellipsis);
	add_columns(out, text, full_cols - (kept_cols - head_cols), SIZE_MAX);
}

enum { LONGEST_WORD = 40 };

/* Insertions, deletions, replacements and swaps of neighbours that turn a into b. */
static size_t typing_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), cols = strnlen(b, LONGEST_WORD);
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = { { 0 } };

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= cols; j++) {
			size_t best = i + j;

			if (i && j)
				best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
					   cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][cols];
}

uint32_t text_find(const char *text, const char *const *items, size_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (strcmp(items[i], text) == 0)
			return i;
	return NO_INDEX;
}

const char *text_nearest(const char *word, const char *const *candidates, size_t count)
{
	size_t least = strlen(word) < 6 ? 2 : 3;
	const char *nearest = NULL;

	for (size_t i = 0; i < count; i++) {
		size_t distance = typing_distance(word, candidates[i]);

		if (distance < least) {
			least = distance;
			nearest = candidates[i];
		}
	}
	return nearest;
}
