/* The report that readers fill: its tests, paths, lines and runs, and its memory limits. */
#include "config.h"

#include "reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a name costs beside its text: slots in a table, and the record that it stands for. */
enum { NAME_OVERHEAD_BYTES = 160 };

/* Thirty years: anything longer is a clock reading, and would overflow sums. */
enum { LONGEST_SECONDS = 1000000000 };

uint32_t report_test(struct report *report, struct test_alias alias)
{
	struct buffer *key = &report->key;
	const char *scope = alias.scope ? alias.scope : "";

	/* The scope's length keeps it apart from the name. printf is too slow for a long table. */
	buffer_truncate(key, 0);
	buffer_putc(key, (char)('0' + alias.kind));
	for (size_t length = strlen(scope); length; length /= 10)
		buffer_putc(key, (char)('0' + length % 10));
	buffer_putc(key, ' ');
	buffer_puts(key, scope);

	size_t name_offset = key->length;

	buffer_puts(key, alias.name);

	uint32_t test = names_add_bytes(&report->test_keys, key->data, key->length);

	if (test == report->tests.count) {
		alias.scope = *scope ? arena_strdup(&report->arena, scope) : "";
		alias.name = report->test_keys.items[test] + name_offset;
		VEC_PUSH(report->tests, alias);
		VEC_PUSH(report->measured, false);
		report->held_bytes += key->length + name_offset + NAME_OVERHEAD_BYTES;
	}
	return test;
}

uint32_t report_path(struct report *report, const char *path)
{
	char *forward = strchr(path, '\\') ? xstrdup(path) : NULL;

	for (char *at = forward; at && (at = strchr(at, '\\'));)
		*at = '/';

	uint32_t index = names_add(&report->paths, forward ? forward : path);

	if (index == report->hits.count) {
		VEC_PUSH(report->hits, (struct line_hits){ 0 });
		report->held_bytes += strlen(path) + NAME_OVERHEAD_BYTES;
	}
	free(forward);
	return index;
}

static bool is_absolute(const char *path)
{
	return *path == '/' || *path == '\\' || (*path && path[1] == ':');
}

static void add_components(struct buffer *path, const char *components)
{
	for (const char *at = components; *(at += strspn(at, "/\\"));) {
		size_t length = strcspn(at, "/\\");
		const char *text = buffer_text(path),
			   *slash = text_last_byte(text, '/', path->length);
		const char *last = slash ? slash + 1 : text;

		if (length == 2 && strncmp(at, "..", 2) == 0 && *last && strcmp(last, "..") != 0) {
			size_t start = (size_t)(last - text);

			buffer_truncate(path, start > 1 ? start - 1 : start);
		} else if (length != 1 || *at != '.') {
			if (*last)
				buffer_putc(path, '/');
			buffer_add(path, at, length);
		}
		at += length;
	}
}

int report_check_enclosing(size_t length, struct error *err)
{
	if (length <= ENCLOSING_LIMIT)
		return 0;
	return fail(
		err, ERR_FORMAT,
		"the name of a folder or suite is longer than the limit of %d bytes; shorten it",
		ENCLOSING_LIMIT);
}

int report_path_in(uint32_t *out, struct report *report, const char *folder, const char *name,
		   struct error *err)
{
	struct buffer path = { 0 };

	if (!*name)
		return fail(err, ERR_FORMAT, "a source file has no name; " WRITE_AGAIN);
	if (report_check_enclosing(strlen(folder), err) < 0)
		return -1;
	if (is_absolute(name) || !*folder) {
		folder = name;
		name = "";
	}
	if (*folder == '/')
		buffer_putc(&path, '/');
	add_components(&path, folder);
	add_components(&path, name);
	*out = report_path(report, buffer_text(&path));
	buffer_release(&path);
	return report_check_size(report, err);
}

uint32_t report_cycle(struct report *report, const char *name)
{
	uint32_t index = names_add(&report->cycle_keys, name ? name : "");

	if (index == report->cycles.count) {
		const char *kept = report->cycle_keys.items[index];

		VEC_PUSH(report->cycles,
			 (struct report_cycle){ .name = *kept ? kept : NULL, .started = NAN });
		report->held_bytes += strlen(kept) + 2 * NAME_OVERHEAD_BYTES;
	}
	return index;
}

/* A test's lines in a file take a bit for every line up to the last, however few they are. */
static bool outgrows_source(const struct report *report)
{
	return report->source &&
	       report->held_bytes > report->held_before_source + MEGABYTES(GROWTH_FREE_MB) +
					    GROWTH_LIMIT * report->source->unpacked_bytes;
}

int report_check_size(const struct report *report, struct error *err)
{
	if (outgrows_source(report))
		return fail(
			err, ERR_FORMAT,
			"the data needs more memory than the limit of %d times the file's size; "
			"leave source files with huge line numbers out of the report",
			GROWTH_LIMIT);
	if (report->held_bytes <= MEGABYTES(MEMORY_LIMIT_MB))
		return 0;
	return fail(err, ERR_FORMAT,
		    "the data needs more than the limit of %d MB of memory; import it in parts",
		    MEMORY_LIMIT_MB);
}

uint32_t report_owner(struct report *report, const struct test_alias *named,
		      const struct read_options *options)
{
	const struct test_alias *owner = options->test ? options->test : named;

	if (!owner)
		owner = options->fallback_test;
	if (!owner)
		return NO_INDEX;

	uint32_t test = report_test(report, *owner);

	report->measured.items[test] = true;
	report->names_no_test = false;
	return test;
}

int report_add_lines(struct report *report, uint32_t test, uint32_t path, const uint32_t *lines,
		     size_t count, struct error *err)
{
	uint32_t highest = 0;

	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, lines[i]);
	if (highest > LINE_LIMIT)
		return fail(err, ERR_FORMAT,
			    "a line number of %.500s is above the limit of %d; "
			    "leave that file out of the report",
			    report->paths.items[path], LINE_LIMIT);
	if (test != NO_INDEX)
		report->measured.items[test] = true;
	report->held_bytes += line_hits_add(&report->hits.items[path], test, lines, count);
	return report_check_size(report, err);
}

int report_add_range(struct report *report, uint32_t test, uint32_t path, uint32_t first,
		     uint32_t last, struct error *err)
{
	if (first < 1 || first > last)
		return fail(err, ERR_FORMAT, "%u to %u is not a range of lines; " WRITE_AGAIN,
			    first, last);
	/* The last line makes the room. Filling whole words keeps huge ranges cheap. */
	if (report_add_lines(report, test, path, &last, 1, err) < 0)
		return -1;

	uint64_t *lines = line_hits_row(&report->hits.items[path], test)->lines;

	for (; first < last && first % 64; first++)
		bits_set(lines, first);
	memset(lines + first / 64, 0xff, (last - first) / 64 * sizeof *lines);
	for (first += (last - first) / 64 * 64; first < last; first++)
		bits_set(lines, first);
	return 0;
}

void report_add_opened(struct report *report, uint32_t test, const char *path)
{
	struct opened_file opened = { test, names_add(&report->opened_paths, path) };
	uint32_t *place = index_map_slot(&report->opened_keys, (uint64_t)test << 32 | opened.path);

	if (*place == NO_INDEX) {
		*place = (uint32_t)report->opened.count;
		VEC_PUSH(report->opened, opened);
	}
}

void report_add_run(struct report *report, uint32_t cycle, struct test_run run)
{
	VEC_PUSH(report->cycles.items[cycle].runs, run);
	report->held_bytes += 2 * sizeof run;
}

void report_add_mutant(struct report *report, struct mutant mutant)
{
	struct arena *arena = &report->arena;
	char *path = arena_strdup(arena, mutant.path);

	for (char *at = path; (at = strchr(at, '\\'));)
		*at = '/';
	mutant.path = path;
	mutant.before = arena_strdup(arena, mutant.before);
	mutant.after = arena_strdup(arena, mutant.after);
	mutant.killers =
		arena_copy(arena, mutant.killers, mutant.killer_count, sizeof *mutant.killers);
	VEC_PUSH(report->mutants, mutant);
	report->held_bytes += strlen(path) + strlen(mutant.before) + strlen(mutant.after) +
			      mutant.killer_count * sizeof *mutant.killers + NAME_OVERHEAD_BYTES;
}

void report_add_result(struct report *report, struct test_alias alias, struct test_run run)
{
	run.test = report_test(report, alias);
	report_add_run(report, report_cycle(report, NULL), run);
}

void report_date_cycle(struct report *report, uint32_t cycle, double time)
{
	double *started = &report->cycles.items[cycle].started;

	*started = fmin(*started, time);
}

void report_warn(struct report *report, const struct source *in, const char *fmt, ...)
{
	struct buffer text = { 0 };
	va_list args;

	buffer_printf(&text, "%s: ", in->path);
	va_start(args, fmt);
	buffer_vprintf(&text, fmt, args);
	va_end(args);
	names_add(&report->warnings, text.data);
	buffer_release(&text);
}

/* The runs of one test in the cycle at hand. */
struct merged_runs {
	bool seen;
	size_t place, timed;
	double total_seconds;
};

static void merge_run(struct test_run *merged, struct merged_runs *tally, struct test_run run)
{
	/* A skip says nothing about a test that also ran. */
	if (run.verdict == VERDICT_SKIP && merged->verdict != VERDICT_SKIP)
		return;
	if (merged->verdict == VERDICT_SKIP && run.verdict != VERDICT_SKIP) {
		tally->timed = 0;
		tally->total_seconds = 0;
	}
	if (run.seconds >= 0 && run.seconds < LONGEST_SECONDS) {
		tally->timed++;
		tally->total_seconds += run.seconds;
	}
	if (merged->verdict != VERDICT_FAIL)
		merged->verdict = run.verdict;
	merged->flaky = merged->verdict == VERDICT_PASS && (merged->flaky || run.flaky);
	merged->seconds = tally->timed ? tally->total_seconds / (double)tally->timed : NAN;
}

static void merge_cycle(struct report_cycle *cycle, struct merged_runs *tallies)
{
	struct test_run *runs = cycle->runs.items;
	size_t kept = 0;

	for (size_t i = 0; i < cycle->runs.count; i++) {
		struct test_run run = runs[i];
		struct merged_runs *tally = &tallies[run.test];

		if (!tally->seen) {
			*tally = (struct merged_runs){ .seen = true, .place = kept };
			runs[kept++] = run;
		}
		merge_run(&runs[tally->place], tally, run);
	}
	cycle->runs.count = kept;
	for (size_t i = 0; i < kept; i++)
		tallies[runs[i].test].seen = false;
}

void report_finish(struct report *report)
{
	struct merged_runs *tallies = xcalloc(report->tests.count, sizeof *tallies);

	for (size_t c = 0; c < report->cycles.count; c++)
		merge_cycle(&report->cycles.items[c], tallies);
	free(tallies);
}

void report_release(struct report *report)
{
	for (size_t p = 0; p < report->hits.count; p++)
		line_hits_release(&report->hits.items[p]);
	for (size_t c = 0; c < report->cycles.count; c++)
		free(report->cycles.items[c].runs.items);
	free(report->tests.items);
	free(report->measured.items);
	free(report->hits.items);
	free(report->cycles.items);
	free(report->mutants.items);
	names_release(&report->paths);
	names_release(&report->opened_paths);
	free(report->opened.items);
	index_map_release(&report->opened_keys);
	names_release(&report->test_files);
	index_map_release(&report->file_of_test);
	names_release(&report->warnings);
	names_release(&report->test_keys);
	buffer_release(&report->key);
	names_release(&report->cycle_keys);
	arena_release(&report->arena);
	*report = (struct report){ 0 };
}

static void count_file(struct report_counts *counts, uint64_t *tests, const struct line_hits *hits)
{
	size_t word_count = 0;

	for (size_t r = 0; r < hits->rows.count; r++)
		word_count = MAX(word_count, hits->rows.items[r].word_count);

	uint64_t *covered = xcalloc(word_count, sizeof *covered);

	for (size_t r = 0; r < hits->rows.count; r++) {
		const struct hit_row *row = &hits->rows.items[r];

		for (size_t w = 0; w < row->word_count; w++)
			covered[w] |= row->lines[w];
		if (row->test != NO_INDEX) {
			bits_set(tests, row->test);
			counts->test_line_pairs += bits_count(row->lines, row->word_count);
		}
	}
	counts->files_hit += hits->rows.count > 0;
	counts->covered_lines += bits_count(covered, word_count);
	free(covered);
}

static void count_cycle(struct report_counts *counts, uint64_t *tests,
			const struct report_cycle *cycle)
{
	for (size_t i = 0; i < cycle->runs.count; i++) {
		const struct test_run *run = &cycle->runs.items[i];

		bits_set(tests, run->test);
		counts->passed += run->verdict == VERDICT_PASS;
		counts->failed += run->verdict == VERDICT_FAIL;
		counts->skipped += run->verdict == VERDICT_SKIP;
		counts->flaky += run->flaky;
	}
	counts->cycles += cycle->runs.count > 0;
}

struct report_counts report_count(const struct report *report)
{
	struct report_counts counts = { 0 };
	size_t word_count = bits_words(report->tests.count);
	uint64_t *tests = xcalloc(word_count, sizeof *tests);

	for (size_t p = 0; p < report->hits.count; p++)
		count_file(&counts, tests, &report->hits.items[p]);
	for (size_t c = 0; c < report->cycles.count; c++)
		count_cycle(&counts, tests, &report->cycles.items[c]);
	for (size_t m = 0; m < report->mutants.count; m++)
		for (size_t i = 0; i < report->mutants.items[m].killer_count; i++)
			bits_set(tests, report->mutants.items[m].killers[i]);
	counts.tests = bits_count(tests, word_count);
	free(tests);
	return counts;
}
