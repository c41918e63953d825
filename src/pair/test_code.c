/* Tells a pair's test code from its production code, by paths, marks and the suite's names. */
#include "config.h"

#include "load.h"

#include "sooner/rules.h"

#include <fnmatch.h>
#include <string.h>

bool test_code_has_line(const struct test_code *code, uint32_t line)
{
	return code->is_whole_file || inline_tests_hold(code->inline_tests, line);
}

/* By its last line, since other attributes may stand above the one that marks it. */
bool test_code_has_unit(const struct test_code *code, enum unit_kind kind, struct line_span lines)
{
	return kind == UNIT_FILE ? code->is_whole_file : test_code_has_line(code, lines.last);
}

struct test_code test_code_of(const struct source_file *file, const struct settings *settings,
			      struct arena *arena)
{
	enum code_kind kind = file->path ? path_code_kind(file->path, settings) : CODE_PRODUCTION;
	struct test_code code = { .is_whole_file = kind == CODE_TEST };

	if (kind == CODE_UNDECIDED && file->text)
		code.inline_tests = inline_tests_of(file->path, file->text, file->length, arena);
	return code;
}

bool *test_code_units(const struct churn *churn, const struct test_code *old_code,
		      const struct test_code *new_code, struct arena *arena)
{
	bool *is_test_code = arena_array(arena, churn->unit_count, sizeof *is_test_code);

	/* A unit that moves between test code and production code is production code. */
	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];

		is_test_code[i] = (unit->status == UNIT_ADDED ||
				   test_code_has_unit(&old_code[unit->old_file], unit->kind,
						      unit->old_lines)) &&
				  (unit->status == UNIT_DELETED ||
				   test_code_has_unit(&new_code[unit->new_file], unit->kind,
						      unit->new_lines));
	}
	return is_test_code;
}

/* What the names of a suite's tests say of where they are written. */
struct named_files {
	struct names paths;	/* of tests named PATH::FUNCTION or PATH::CLASS::FUNCTION */
	struct names functions; /* the same names in full, without parameters */
	struct names words;	/* every identifier of every name; empty until one is needed */
	const struct suite *suite;
};

static void note_name(struct named_files *named, const char *name)
{
	size_t length = strcspn(name, "[");
	const char *joint = strstr(name, "::");

	if (joint && joint < name + length) {
		names_add_bytes(&named->paths, name, (size_t)(joint - name));
		names_add_bytes(&named->functions, name, length);
	}
}

static void note_words(struct names *words, const char *name)
{
	size_t length = strcspn(name, "[");

	for (size_t start = 0, end; start < length; start = end + 1) {
		for (end = start; end < length && is_word_byte(name[end]);)
			end++;
		names_add_bytes(words, name + start, end - start);
	}
}

static bool names_have_word(struct named_files *named, const char *word)
{
	if (!named->words.count)
		for (size_t test = 0; test < named->suite->count; test++)
			note_words(&named->words, named->suite->names[test]);
	return names_find(&named->words, word) != NO_INDEX;
}

/*
 * Whether a test is named after a class such as ParserTest. The bare name is no evidence, since
 * tests are as often named after what they test, as in "Parser.reads_numbers".
 */
static bool is_test_class(struct named_files *named, const char *path, struct arena *arena)
{
	static const char *const forms[] = { "?*Test", "?*Tests", "?*Spec", "?*[a-z]IT",
					     "Test[A-Z]*" };
	const char *name = path_basename(path);
	const char *stem = arena_strndup(arena, name, strcspn(name, "."));

	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (fnmatch(forms[i], stem, 0) == 0)
			return names_have_word(named, stem);
	return false;
}

/*
 * Whether a function of the file is a test of the suite. The path alone is no evidence, since
 * doctests and linters' plug-ins name production files: "app/calc.py::app.calc.add".
 */
static int defines_a_test(bool *out, struct load *load, const struct named_files *named,
			  const char *path, struct error *err)
{
	struct buffer name = { 0 };
	struct outline outline;

	if (outline_files(&outline, load, &path, 1, GRANULARITY_METHOD, err) < 0)
		return -1;
	for (size_t i = 0; i < outline.unit_count && !*out; i++) {
		buffer_truncate(&name, 0);
		buffer_printf(&name, "%s::", path);
		for (const char *c = outline.units[i].name; *c; c++)
			if (*c == '.')
				buffer_puts(&name, "::");
			else
				buffer_putc(&name, *c);
		*out = outline.units[i].kind == UNIT_FUNCTION &&
		       names_find(&named->functions, name.data) != NO_INDEX;
	}
	buffer_release(&name);
	return 0;
}

/* A file without its text is read from the older side, if its language has inline tests. */
static int classify(struct test_code *out, struct load *load, struct named_files *named,
		    struct source_file file, struct error *err)
{
	const char *path = file.path;

	if (path && !file.text && path_may_have_inline_tests(path)) {
		if (load_old_source(&file, load, path, err) < 0)
			return -1;
		file.path = path;
	}
	*out = test_code_of(&file, load->settings, &load->scratch);
	if (!path || path_may_have_inline_tests(path) ||
	    path_code_kind(path, load->settings) != CODE_UNDECIDED)
		return 0;
	out->is_whole_file = is_test_class(named, path, &load->scratch);
	if (out->is_whole_file || names_find(&named->paths, path) == NO_INDEX)
		return 0;
	return defines_a_test(&out->is_whole_file, load, named, path, err);
}

static int classify_files(struct load *load, struct named_files *named, struct error *err)
{
	struct pair *pair = load->pair;
	const struct churn *churn = pair->churn;
	size_t covered_count = pair->depth == PAIR_WHOLE ? pair->coverage.file_count : 0;
	struct test_code *covered = arena_array(&load->scratch, covered_count, sizeof *covered);
	struct test_code *old_code =
		arena_array(&load->scratch, churn->file_count, sizeof *covered);
	struct test_code *new_code =
		arena_array(&load->scratch, churn->file_count, sizeof *covered);

	for (size_t i = 0; i < covered_count; i++)
		if (classify(&covered[i], load, named,
			     (struct source_file){ .path = pair->coverage.files[i].path }, err) < 0)
			return -1;
	for (size_t i = 0; i < churn->file_count; i++)
		if (classify(&old_code[i], load, named, churn->files[i].old, err) < 0 ||
		    classify(&new_code[i], load, named, churn->files[i].new, err) < 0)
			return -1;
	load->covered_test_code = covered;
	load->changed_test_code = old_code;
	pair->is_test_code = test_code_units(churn, old_code, new_code, load->arena);
	return 0;
}

static size_t count_production(const struct test_code *code, const struct outline *outline)
{
	size_t count = 0;

	for (size_t i = 0; i < outline->unit_count; i++)
		count += !test_code_has_unit(code, outline->units[i].kind, outline->units[i].lines);
	return count;
}

/* The files that churn would compare if they changed, but for those with coverage. */
static struct text_list uncovered_sources(struct load *load)
{
	const char **paths = arena_array(&load->scratch, load->old_files.count, sizeof *paths);
	size_t count = 0;

	for (size_t i = 0; i < load->old_files.count; i++) {
		const char *path = load->old_files.items[i].path;

		if (churn_is_source(path) && coverage_index(load->pair, path) == NO_INDEX &&
		    !rules_ignore_path(load->settings, path) &&
		    !path_is_test_code(path, load->settings))
			paths[count++] = path;
	}
	return (struct text_list){ paths, count };
}

/* Over all production code, so that a version has as many units in one pair as in the next. */
static int count_unchanged(struct load *load, struct named_files *named, struct error *err)
{
	struct pair *pair = load->pair;
	size_t count = 0, churned = pair->unit_count[UNIT_CHANGED] + pair->unit_count[UNIT_DELETED];

	if (load_old_files(load, err) < 0)
		return -1;

	struct text_list paths = uncovered_sources(load);
	struct outline *outlines = arena_array(&load->scratch, paths.count, sizeof *outlines);

	if (outline_files(outlines, load, paths.items, paths.count, load->settings->granularity,
			  err) < 0)
		return -1;
	for (size_t i = 0; i < paths.count; i++) {
		struct test_code code;

		if (classify(&code, load, named, (struct source_file){ .path = paths.items[i] },
			     err) < 0)
			return -1;
		count += count_production(&code, &outlines[i]);
	}
	for (size_t i = 0; i < pair->coverage.file_count; i++)
		if (!rules_ignore_path(load->settings, pair->coverage.files[i].path))
			count += count_production(&load->covered_test_code[i], load->outlines[i]);
	pair->unchanged_count = count - MIN(count, churned);
	return 0;
}

int load_test_code(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct named_files named = { .suite = &pair->suite };

	for (size_t test = 0; test < pair->suite.count; test++)
		note_name(&named, pair->suite.names[test]);

	int rc = classify_files(load, &named, err);

	for (size_t i = 0; rc == 0 && i < pair->churn->unit_count; i++)
		pair->unit_count[pair->churn->units[i].status] += !pair->is_test_code[i];
	if (rc == 0 && pair->depth == PAIR_WHOLE && pair->coverage.present)
		rc = count_unchanged(load, &named, err);
	names_release(&named.paths);
	names_release(&named.functions);
	names_release(&named.words);
	return rc;
}
