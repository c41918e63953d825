/* A report's coverage, matched to the files of a commit and packed for the database. */
#include "config.h"

#include "importing.h"
#include "paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAP_ADVICE "--map FROM=TO replaces the start of a report's paths"

void hits_absorb(struct line_hits *into, const struct line_hits *from, const uint32_t *tests)
{
	VEC(uint32_t) lines = { 0 };

	for (size_t r = 0; r < from->rows.count; r++) {
		const struct hit_row *row = &from->rows.items[r];

		lines.count = 0;
		BITS_EACH (line, row->lines, row->word_count)
			VEC_PUSH(lines, (uint32_t)line);
		line_hits_add(into, tests && row->test != NO_INDEX ? tests[row->test] : row->test,
			      lines.items, lines.count);
	}
	for (uint32_t line = 0; line < from->instructions.count; line++)
		line_hits_weigh(into, line, from->instructions.items[line]);
	free(lines.items);
}

static struct text_list paths_with(const struct importing *importing, const struct names *paths,
				   const ptrdiff_t *matches, ptrdiff_t outcome)
{
	const char **items = arena_array(importing->arena, paths->count, sizeof *items);
	size_t count = 0;

	for (size_t i = 0; i < paths->count; i++)
		if (matches[i] == outcome)
			items[count++] = arena_strdup(importing->arena, paths->items[i]);
	return (struct text_list){ items, count };
}

/* A tracked file to show beside a path: one of the same name, else of the same kind. */
static const char *tracked_example(const struct file_list *files, const char *path)
{
	const char *name = path_basename(path), *suffix = strrchr(name, '.'), *alike = NULL;

	for (size_t f = 0; f < files->count; f++) {
		if (strcmp(path_basename(files->items[f].path), name) == 0)
			return files->items[f].path;
		if (!alike && suffix && text_ends_with(files->items[f].path, suffix))
			alike = files->items[f].path;
	}
	if (alike)
		return alike;
	return files->count ? files->items[0].path : "no file";
}

static int fail_unmatched(const struct importing *importing, const struct file_list *files,
			  const char *what, struct error *err)
{
	const struct import_outcome *out = importing->out;
	const char *path = (out->ambiguous.count ? out->ambiguous : out->unmatched).items[0];

	return fail(err, ERR_FORMAT,
		    "no path in the %s matches %s file of %s: the report has %.600s, and the "
		    "commit has %.600s; " MAP_ADVICE,
		    what, out->ambiguous.count ? "just one" : "a", out->version.name, path,
		    tracked_example(files, path));
}

static void note_left_out(struct importing *importing, struct text_list paths, const char *reason)
{
	if (paths.count)
		importing_note(importing, "left out %zu path%s matching %s of %s, such as %s; %s",
			       paths.count, plural(paths.count), reason,
			       importing->out->version.name, paths.items[0], MAP_ADVICE);
}

/* A report does not say what it was measured on, and HEAD was only assumed. */
static int note_edited(struct importing *importing, struct repo *repo, const struct names *covered,
		       struct error *err)
{
	struct change_list changes;
	struct version work;

	if (!workspace_top(importing->workspace))
		return 0;
	if (repo_work_version(&work, repo, err) < 0 ||
	    repo_changes(&changes, repo, &importing->out->version, &work, &importing->scratch,
			 err) < 0)
		return -1;
	for (size_t i = 0; i < changes.count; i++) {
		const char *path = changes.items[i].old.path;

		if (path && names_find(covered, path) != NO_INDEX) {
			importing_note(importing,
				       "%s differs from HEAD; if the coverage was measured on the "
				       "edited file, commit it and import again",
				       path);
			break;
		}
	}
	return 0;
}

struct coverage_packing {
	struct file_coverage *files;
	const struct names *paths;
	struct line_hits **hits; /* beside paths */
	struct arena *arenas;	 /* by worker */
	struct progress *progress;
};

static int pack_file(void *data, size_t index, size_t worker, struct error *err)
{
	struct coverage_packing *packing = data;

	packing->files[index] = coverage_pack(packing->hits[index], packing->paths->items[index],
					      &packing->arenas[worker]);
	return progress_step(packing->progress, "packing coverage", index, packing->paths->count,
			     err);
}

/* Fills covered with the tracked paths. Several paths of the report can stand for one. */
static int pack_files(struct new_snapshot *out, struct names *covered, struct importing *importing,
		      const struct file_list *files, const ptrdiff_t *matches, struct error *err)
{
	struct report *report = importing->report;
	struct arena *scratch = &importing->scratch;
	const char **blobs = arena_array(scratch, report->paths.count, sizeof *blobs);
	struct coverage_packing packing = {
		.files = arena_array(scratch, report->paths.count, sizeof *packing.files),
		.paths = covered,
		.hits = arena_array(scratch, report->paths.count, sizeof *packing.hits),
		.arenas = arena_array(scratch, processor_count(), sizeof *packing.arenas),
		.progress = importing->options->progress,
	};

	for (size_t i = 0; i < report->paths.count; i++) {
		if (matches[i] < 0)
			continue;

		uint32_t index = names_add(covered, files->items[matches[i]].path);

		blobs[index] = files->items[matches[i]].blob;
		if (packing.hits[index])
			hits_absorb(packing.hits[index], &report->hits.items[i], NULL);
		else
			packing.hits[index] = &report->hits.items[i];
	}

	int rc = parallel_each(covered->count, pack_file, &packing, err);

	for (size_t worker = 0; worker < processor_count(); worker++)
		arena_absorb(scratch, &packing.arenas[worker]);
	out->files = packing.files;
	out->blobs = blobs;
	out->file_count = importing->out->matched_files = covered->count;
	return rc;
}

/* A tracked file that a test opened is data, unless its lines are measured. */
static void pack_opened(struct new_snapshot *out, struct importing *importing,
			const struct file_list *files, const struct names *covered)
{
	const struct report *report = importing->report;
	struct test_set *sets =
		arena_array(&importing->scratch, report->opened_paths.count, sizeof *sets);
	struct sparse_builder cells = { 0 };

	for (size_t i = 0; i < report->opened.count; i++)
		if (report->measured.items[report->opened.items[i].test])
			sparse_add(&cells, report->opened.items[i].path,
				   report->opened.items[i].test);

	struct sparse_matrix tests = sparse_finish(&cells, report->opened_paths.count,
						   report->tests.count, &importing->scratch);

	for (size_t i = 0; i < report->opened_paths.count; i++) {
		const char *path = report->opened_paths.items[i];

		if (file_list_find(files, path) && names_find(covered, path) == NO_INDEX)
			sets[out->opened_count++] =
				(struct test_set){ path, sparse_row(&tests, i),
						   sparse_row_size(&tests, i), NAN };
	}
	out->opened = sets;
}

int importing_match_paths(ptrdiff_t **matches, struct file_list *files, struct importing *importing,
			  const struct names *reported, const char *what, struct error *err)
{
	struct import_outcome *outcome = importing->out;
	struct go_modules modules;
	struct repo *repo;

	*matches = arena_array(&importing->scratch, reported->count, sizeof **matches);
	if (workspace_repo(&repo, importing->workspace, err) < 0 ||
	    repo_files(files, repo, outcome->version.id, &importing->scratch, err) < 0 ||
	    go_modules_read(&modules, repo, files, &importing->scratch, err) < 0 ||
	    paths_match(*matches, reported, files, modules, importing->settings->import.map,
			workspace_top(importing->workspace), err) < 0)
		return -1;
	outcome->unmatched = paths_with(importing, reported, *matches, PATH_UNMATCHED);
	outcome->ambiguous = paths_with(importing, reported, *matches, PATH_AMBIGUOUS);
	if (reported->count &&
	    outcome->unmatched.count + outcome->ambiguous.count == reported->count)
		return fail_unmatched(importing, files, what, err);
	note_left_out(importing, outcome->unmatched, "no file");
	note_left_out(importing, outcome->ambiguous, "several files");
	return 0;
}

int importing_coverage(struct new_snapshot *out, struct importing *importing, struct error *err)
{
	struct names covered = { 0 };
	struct file_list files;
	ptrdiff_t *matches;
	struct repo *repo;

	if (workspace_repo(&repo, importing->workspace, err) < 0 ||
	    importing_match_paths(&matches, &files, importing, &importing->report->paths,
				  "coverage", err) < 0)
		return -1;

	int rc = pack_files(out, &covered, importing, &files, matches, err);

	pack_opened(out, importing, &files, &covered);
	if (rc == 0 && importing->head_by_default)
		rc = note_edited(importing, repo, &covered, err);
	names_release(&covered);
	return rc;
}
