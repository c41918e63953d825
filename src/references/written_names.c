/* Joins the names that runners and reports give to the tests that are written in the source. */
#include "config.h"

#include "sooner/references.h"

#include "sooner/syntax.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Two written tests end in the same parts. */
#define SEVERAL (NO_INDEX - 1)

enum { MOST_PARTS = 12 };

/* A title that is computed, as in it.each. */
struct title_pattern {
	const char *glob;
	uint32_t test, next;
};

struct name_matcher {
	const char *const *written;
	size_t written_count;
	struct index_map exact;
	/* The rest is made when a name first needs it. */
	struct index_map endings;
	struct index_map first_pattern; /* by file, in patterns */
	VEC(struct title_pattern) patterns;
	struct arena arena;
};

/* A hash for each ending of a name: its last part, its last two, and so on. */
struct endings {
	uint64_t hashes[MOST_PARTS];
	size_t count;
};

/* The length of the separator that ends at an offset. lcov writes "__" for any of the others. */
static size_t separator_before(const char *name, size_t at)
{
	if (at > 2 && memcmp(name + at - 3, " > ", 3) == 0)
		return 3;
	if (at > 1 && memcmp(name + at - 2, "__", 2) == 0)
		return 2;
	return strchr(":#./$", name[at - 1]) != NULL;
}

/* Results leave out a module's ".py", and GoogleTest numbers the types of a suite. */
static bool is_optional(const char *part, size_t length)
{
	return strspn(part, "0123456789") >= length || (length == 2 && memcmp(part, "py", 2) == 0);
}

static struct endings endings_of(const char *name, size_t end)
{
	struct endings endings = { .count = 0 };
	uint64_t hash = 0;

	while (end && endings.count < MOST_PARTS) {
		size_t start = end;

		while (start && !separator_before(name, start))
			start--;
		if (!is_optional(name + start, end - start))
			hash = endings.hashes[endings.count++] =
				hash_bytes(name + start, end - start, hash);
		end = start ? start - separator_before(name, start) : 0;
	}
	return endings;
}

/* The length of a placeholder such as %s, $name or ${code} in a title; 0 for other text. */
static size_t placeholder_length(const char *at)
{
	size_t length = 1;

	if (*at == '%')
		return at[1] && strchr("sdifjoOp#$", at[1]) ? 2 : 0;
	if (*at != '$')
		return 0;
	for (int depth = 0; at[1] == '{' && at[length];) {
		depth += (at[length] == '{') - (at[length] == '}');
		length++;
		if (!depth)
			return length;
	}
	while (is_word_byte(at[length]) || (at[length] == '.' && is_word_byte(at[length + 1])) ||
	       (length == 1 && at[1] == '#'))
		length++;
	return length > 1 ? length : 0;
}

static size_t file_length(const char *name)
{
	return strchr(name, '#') ? strcspn(name, "#") : 0;
}

static void add_pattern(struct name_matcher *matcher, uint32_t test)
{
	const char *name = matcher->written[test], *title = name + file_length(name);
	struct buffer glob = { 0 };
	bool is_computed = false;

	if (!strpbrk(title, "%$"))
		return;
	for (const char *at = title; *at;) {
		size_t length = placeholder_length(at);

		is_computed |= length > 0;
		buffer_puts(&glob, length ? "*" : "\\");
		buffer_add(&glob, at, !length);
		at += MAX(length, 1);
	}

	const char *text = buffer_finish(&glob, &matcher->arena);

	if (!is_computed)
		return;

	uint32_t *first =
		index_map_slot(&matcher->first_pattern, hash_bytes(name, file_length(name), 0));

	VEC_PUSH(matcher->patterns, (struct title_pattern){ text, test, *first });
	*first = (uint32_t)matcher->patterns.count - 1;
}

/* The hash of a whole name is offered a second time, turned over, to tell it from an ending. */
static void offer_endings(struct name_matcher *matcher)
{
	for (uint32_t test = 0; test < matcher->written_count; test++) {
		struct endings endings =
			endings_of(matcher->written[test], strlen(matcher->written[test]));

		for (size_t i = 0; endings.count && i <= endings.count; i++) {
			uint32_t *known = index_map_slot(
				&matcher->endings,
				i < endings.count ? endings.hashes[i] : ~endings.hashes[i - 1]);

			*known = *known == NO_INDEX ? test : SEVERAL;
		}
		add_pattern(matcher, test);
	}
}

/* One of the two names must end in the whole of the other, and no second written test may fit. */
static uint32_t match_ending(const struct name_matcher *matcher, const char *name, size_t length)
{
	struct endings endings = endings_of(name, length);
	uint32_t found = NO_INDEX;

	for (size_t i = endings.count; i-- && found == NO_INDEX;) {
		found = index_map_get(&matcher->endings, ~endings.hashes[i]);
		if (found == NO_INDEX && i + 1 == endings.count)
			found = index_map_get(&matcher->endings, endings.hashes[i]);
	}
	return found < SEVERAL ? found : NO_INDEX;
}

/* Of several patterns that fit, the longest says most. */
static uint32_t match_pattern(const struct name_matcher *matcher, const char *name)
{
	const struct title_pattern *best = NULL;
	size_t length = file_length(name);

	for (uint32_t at = index_map_get(&matcher->first_pattern, hash_bytes(name, length, 0));
	     at != NO_INDEX; at = matcher->patterns.items[at].next) {
		const struct title_pattern *pattern = &matcher->patterns.items[at];

		if ((!best || strlen(pattern->glob) >= strlen(best->glob)) &&
		    fnmatch(pattern->glob, name + length, 0) == 0)
			best = pattern;
	}
	return best ? best->test : NO_INDEX;
}

/* A name may go on after the written one, as in test[1], test(int), Test/case and "title #2". */
static bool may_end_at(const char *name, size_t at)
{
	return !name[at] || strchr("[(/{", name[at]) || text_starts_with(name + at, " #") ||
	       text_starts_with(name + at, " [") || text_starts_with(name + at, " (") ||
	       text_starts_with(name + at, "::case_");
}

static uint32_t match(struct name_matcher *matcher, const char *name)
{
	uint32_t found = NO_INDEX;

	for (size_t end = strlen(name); end && found == NO_INDEX; end--)
		if (may_end_at(name, end))
			found = index_map_get(&matcher->exact, hash_bytes(name, end, 0));
	if (found != NO_INDEX)
		return found;
	if (!matcher->endings.count)
		offer_endings(matcher);
	found = match_pattern(matcher, name);

	/* A folder before the "#" or "::" is not a test with the rest as its case. */
	size_t member =
		strstr(name, "::") ? (size_t)(strstr(name, "::") - name) : file_length(name);

	for (size_t end = strlen(name); end > member && found == NO_INDEX; end--)
		if (may_end_at(name, end))
			found = match_ending(matcher, name, end);
	return found;
}

void written_names_match(uint32_t *out, const char *const *names, size_t count,
			 const char *const *written, size_t written_count)
{
	struct name_matcher matcher = { .written = written, .written_count = written_count };

	for (uint32_t test = 0; test < written_count; test++)
		*index_map_slot(&matcher.exact,
				hash_bytes(written[test], strlen(written[test]), 0)) = test;
	for (size_t i = 0; i < count; i++)
		out[i] = written_count ? match(&matcher, names[i]) : NO_INDEX;
	index_map_release(&matcher.exact);
	index_map_release(&matcher.endings);
	index_map_release(&matcher.first_pattern);
	free(matcher.patterns.items);
	arena_release(&matcher.arena);
}
