/* Reading the files and folders of one import into one report. */
#include "config.h"

#include "importing.h"

#include "sooner/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct report_merger {
	struct importing importing;
	struct report report;
	VEC(struct imported_file) files;
	size_t skipped_count;
	const char *first_skipped;
};

struct input_file {
	const char *path;
	const char *inner; /* the part of path below the folder that was named; NULL if none was */
};

/* A file's name without what says its format. */
static const char *stem_of(const char *name, struct arena *arena)
{
	static const char *const suffixes[] = { ".gz",		 ".json",     ".xml", ".info",
						".lcov",	 ".gcov",     ".out", ".cov",
						".coverprofile", ".coverage", ".dat", ".txt",
						".tap",		 ".csv" };
	char *stem = arena_strdup(arena, name);

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (text_ends_with(stem, suffixes[i]) && strlen(stem) > strlen(suffixes[i]))
			stem[strlen(stem) - strlen(suffixes[i])] = '\0';
	return text_starts_with(stem, ".coverage.") ? stem + strlen(".coverage.") : stem;
}

/* The cycle for the results of a file that names none. */
static uint32_t cycle_for(struct report_merger *merger, struct input_file input)
{
	struct importing *importing = &merger->importing;
	struct arena *arena = &importing->scratch;
	const char *name = input.inner ? input.inner : input.path, *key = input.path;

	if (importing->options->split == CYCLE_PER_CALL)
		return report_cycle(&merger->report, NULL);
	if (importing->options->split == CYCLE_PER_FOLDER && input.inner) {
		name = arena_strndup(arena, name, strcspn(name, "/"));
		key = arena_format(arena, "%.*s%s", (int)(input.inner - key), key, name);
	}

	/* The slash keeps the key apart from the names in a table. */
	uint32_t cycle = report_cycle(&merger->report, arena_format(arena, "/%s", key));

	merger->report.cycles.items[cycle].name = stem_of(name, arena);
	*index_map_slot(&importing->labelled, cycle) = cycle;
	return cycle;
}

static void absorb_cycles(struct report_merger *merger, const struct report *from,
			  const uint32_t *tests, struct input_file input)
{
	struct report *into = &merger->report;

	for (size_t c = 0; c < from->cycles.count; c++) {
		const struct report_cycle *read = &from->cycles.items[c];
		uint32_t index =
			read->name ? report_cycle(into, read->name) : cycle_for(merger, input);
		struct report_cycle *cycle = &into->cycles.items[index];

		cycle->started = fmin(cycle->started, read->started);
		if (read->commit)
			cycle->commit = arena_strdup(&into->arena, read->commit);
		if (read->base)
			cycle->base = arena_strdup(&into->arena, read->base);
		for (size_t i = 0; i < read->runs.count; i++) {
			struct test_run run = read->runs.items[i];

			run.test = tests[run.test];
			report_add_run(into, index, run);
		}
	}
}

/* May take from's coverage away. */
static void absorb(struct report_merger *merger, struct report *from, struct input_file input)
{
	struct report *into = &merger->report;
	uint32_t *tests = xcalloc(from->tests.count, sizeof *tests);
	bool same_numbers = true;

	for (uint32_t t = 0; t < from->tests.count; t++) {
		tests[t] = report_test(into, from->tests.items[t]);
		into->measured.items[tests[t]] |= from->measured.items[t];
		same_numbers &= tests[t] == t;
	}
	for (size_t p = 0; p < from->paths.count; p++) {
		size_t known = into->paths.count, path = report_path(into, from->paths.items[p]);

		if (same_numbers && path == known) {
			into->hits.items[path] = from->hits.items[p];
			from->hits.items[p] = (struct line_hits){ 0 };
		} else {
			hits_absorb(&into->hits.items[path], &from->hits.items[p], tests);
		}
	}
	absorb_cycles(merger, from, tests, input);
	free(tests);
}

static void list_file(struct report_merger *merger, const char *path, const char *format,
		      struct report_counts counts)
{
	VEC_PUSH(merger->files, (struct imported_file){ arena_strdup(merger->importing.arena, path),
							format, counts });
}

static int take_report(struct report_merger *merger, struct report *read,
		       const struct reader *reader, struct input_file input, struct error *err)
{
	bool dry_run = merger->importing.options->dry_run;

	if (read->names_no_test && !dry_run)
		return fail(
			err, ERR_FORMAT,
			"%s: this coverage names no test; record it test by test (sooner collect "
			"does), name its one test with --test, or import a folder with a file "
			"for each test",
			input.path);
	if (read->names_no_test)
		importing_note(&merger->importing,
			       "%s: this coverage names no test, so importing it needs --test",
			       input.path);
	for (size_t i = 0; i < read->warnings.count; i++)
		names_add(&merger->report.warnings, read->warnings.items[i]);
	report_finish(read);
	list_file(merger, input.path, reader->name, report_count(read));
	if (reader->has_mutants)
		return importing_add_mutants(&merger->importing, read, input.path, err);
	if (!dry_run)
		absorb(merger, read, input);
	return 0;
}

static int add_report_file(struct report_merger *merger, struct input_file input, struct error *err)
{
	struct importing *importing = &merger->importing;
	struct test_alias given = { ALIAS_RUNNER, "", importing->options->test };
	struct test_alias by_file = { ALIAS_COVERAGE, "",
				      input.inner ? stem_of(input.inner, &importing->scratch)
						  : NULL };
	struct read_options options = {
		.test = given.name ? &given : NULL,
		.fallback_test = by_file.name ? &by_file : NULL,
		.settings = importing->settings,
		.progress = importing->options->progress,
	};
	const struct reader *reader;
	struct report read = { 0 };
	int rc = report_read(&read, &reader, input.path, &options, err);

	/* A build folder may hold an old one, and nothing in it says of which commit. */
	if (input.inner && reader && reader->has_mutants && (rc == 0 || err->kind == ERR_FORMAT)) {
		importing_note(importing, "skipped the mutation report %s; name it to import it",
			       input.path);
		rc = 0;
	} else if (rc == 0) {
		rc = take_report(merger, &read, reader, input, err);
	} else if (input.inner && !reader && err->kind == ERR_FORMAT) {
		if (merger->skipped_count++ == 0)
			merger->first_skipped = arena_strdup(&importing->scratch, input.path);
		rc = 0;
	}
	report_release(&read);
	return rc;
}

/* To SQLite an empty file is an empty database. Only its name tells it from a failed report. */
static bool is_empty_database(const char *path)
{
	struct stat info;

	return text_ends_with(path, ".db") && stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
	       info.st_size == 0;
}

static int add_file(struct report_merger *merger, struct input_file input, struct error *err)
{
	struct importing *importing = &merger->importing;
	struct report_counts counts;
	struct store_batch batch;

	if (is_empty_database(input.path)) {
		list_file(merger, input.path, "sooner", (struct report_counts){ 0 });
		return 0;
	}
	if (!store_recognizes(input.path))
		return add_report_file(merger, input, err);
	if (store_export(&batch, &counts, input.path, importing->settings->database.wait_seconds,
			 &importing->scratch, err) < 0)
		return -1;
	for (size_t i = 0; i < batch.snapshot_count; i++)
		if (matrix_is_id(batch.snapshots[i].commit))
			return fail(
				err, ERR_FORMAT,
				"%s holds matrices, which belong to no commit; open it with --db",
				input.path);
	VEC_PUSH(importing->batches, batch);
	list_file(merger, input.path, "sooner", counts);
	return 0;
}

static int add_folder(struct report_merger *merger, const char *folder, struct error *err)
{
	size_t before = merger->files.count;
	size_t length = strlen(folder) + !text_ends_with(folder, "/");
	struct names paths = { 0 };
	int rc = folder_list(&paths, folder, err);

	for (size_t i = 0; rc == 0 && i < paths.count; i++)
		rc = add_file(merger,
			      (struct input_file){ paths.items[i], paths.items[i] + length }, err);
	names_release(&paths);
	if (rc == 0 && merger->files.count == before)
		return fail(err, ERR_FORMAT,
			    "%s holds no coverage or results; sooner-formats(5) lists what can be "
			    "read",
			    folder);
	return rc;
}

int import_files(struct import_outcome *out, struct workspace *workspace, struct text_list paths,
		 const struct import_options *options, struct arena *arena, struct error *err)
{
	struct report_merger merger = { 0 };
	int rc = 0;

	merger.importing = importing_start(out, workspace, &merger.report, options, arena);
	merger.importing.head_by_default = !options->at;
	for (size_t i = 0; rc == 0 && i < paths.count; i++)
		rc = folder_exists(paths.items[i])
			     ? add_folder(&merger, paths.items[i], err)
			     : add_file(&merger, (struct input_file){ paths.items[i], NULL }, err);
	if (merger.skipped_count)
		importing_note(
			&merger.importing, "skipped %zu file%s of no known format, such as %s",
			merger.skipped_count, plural(merger.skipped_count), merger.first_skipped);
	rc = importing_finish(&merger.importing, rc, err);
	out->files = arena_copy(arena, merger.files.items, merger.files.count,
				sizeof *merger.files.items);
	out->file_count = merger.files.count;
	free(merger.files.items);
	report_release(&merger.report);
	return rc;
}
