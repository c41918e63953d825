/* Finds the coverage that serves a pair, and carries it forward to the pair's older side. */
#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

int load_snapshot(struct load *load, struct error *err)
{
	struct pair_coverage *coverage = &load->pair->coverage;
	const struct version *from = &load->pair->range.from;
	struct catalog catalog;
	uint32_t distance;

	if (store_read_begin(&catalog, load->store, &load->scratch, err) < 0)
		return -1;

	int rc =
		nearest_covered(&coverage->version, &distance, load->repo, &catalog, from->id, err);

	if (rc == 0 && distance != NO_INDEX) {
		coverage->present = true;
		coverage->age_commits = distance;
		if (distance == 0)
			coverage->version = *from;
		else
			repo_name_by_tag(&coverage->version, load->repo);
		rc = store_read_snapshot(&load->snapshot, load->store, coverage->version.id,
					 &load->scratch, err);
	}
	store_read_end(load->store);
	return rc;
}

struct coverage_carry {
	struct load *load;
	bool wants_all;
	struct names changed_paths; /* else only these: the old sides of the pair's own files */
	struct line_hits *hits;	    /* beside load->drift */
	VEC(struct file_coverage) files;
};

static bool is_wanted(const struct coverage_carry *carry, const char *path)
{
	return path && (carry->wants_all || names_find(&carry->changed_paths, path) != NO_INDEX);
}

/* Reads a file as it was recorded, with its tests numbered as in the suite. */
static int read_recorded(struct file_coverage *out, struct load *load, const char *path,
			 struct arena *arena, struct error *err)
{
	if (store_read_coverage(out, load->store, load->pair->coverage.version.id, path, arena,
				err) < 0)
		return -1;

	uint32_t *row_test = arena_array(arena, out->row_count, sizeof *row_test);

	for (size_t row = 0; row < out->row_count; row++)
		row_test[row] = out->row_test[row] == NO_INDEX
					? NO_INDEX
					: load->suite_test[out->row_test[row]];
	out->row_test = row_test;
	out->path = arena_strdup(arena, path);
	return 0;
}

static void move_row(struct coverage_carry *carry, const struct drifted_file *file, uint32_t test,
		     uint32_t *lines, size_t count)
{
	for (size_t i = 0; i < count && lines[i] < file->move_count;) {
		uint32_t target = file->moves[lines[i]].file;
		size_t moved = 0;

		/* Adjacent lines nearly always move together, so they are added as ranges. */
		for (; i < count && lines[i] < file->move_count &&
		       file->moves[lines[i]].file == target;
		     i++)
			if (file->moves[lines[i]].line)
				lines[moved++] = file->moves[lines[i]].line;
		if (moved)
			line_hits_add(&carry->hits[target], test, lines, moved);
	}
}

static bool feeds_wanted(const struct coverage_carry *carry, const struct drifted_file *file)
{
	const struct drifted_file *files = carry->load->drift;
	uint32_t asked = NO_INDEX;

	for (size_t line = 0; line < file->move_count; line++) {
		if (!file->moves[line].line || file->moves[line].file == asked)
			continue;
		asked = file->moves[line].file;
		if (is_wanted(carry, files[asked].new_path))
			return true;
	}
	return false;
}

static int move_file(struct coverage_carry *carry, const struct drifted_file *file,
		     struct error *err)
{
	struct file_coverage recorded;
	struct arena arena = { 0 };
	int rc = read_recorded(&recorded, carry->load, file->old_path, &arena, err);

	if (rc == 0) {
		uint32_t *lines = arena_array(&arena, recorded.line_count, sizeof *lines);
		size_t weighed =
			recorded.instructions ? MIN(recorded.line_count, file->move_count) : 0;

		for (size_t row = 0; row < recorded.row_count; row++)
			move_row(carry, file, recorded.row_test[row], lines,
				 coverage_row_lines(lines, &recorded, row));
		for (size_t line = 0; line < weighed; line++)
			if (file->moves[line].line)
				line_hits_weigh(&carry->hits[file->moves[line].file],
						file->moves[line].line,
						recorded.instructions[line]);
	}
	arena_release(&arena);
	return rc;
}

/* Adds the files that changed since the snapshot, and names their old paths in touched. */
static int carry_changed(struct coverage_carry *carry, struct names *touched, struct error *err)
{
	struct load *load = carry->load;
	int rc = 0;

	carry->hits = xcalloc(load->drift_count, sizeof *carry->hits);
	for (size_t i = 0; rc == 0 && i < load->drift_count; i++) {
		const struct drifted_file *file = &load->drift[i];

		if (!snapshot_has(&load->snapshot, file->old_path))
			continue;
		names_add(touched, file->old_path);
		rc = progress_step(load->progress, "carrying coverage", i, load->drift_count, err);
		if (rc == 0 && feeds_wanted(carry, file))
			rc = move_file(carry, file, err);
	}
	for (size_t i = 0; i < load->drift_count; i++) {
		const struct drifted_file *file = &load->drift[i];

		if (rc == 0 && is_wanted(carry, file->new_path) &&
		    (carry->hits[i].rows.count || snapshot_has(&load->snapshot, file->old_path)))
			VEC_PUSH(carry->files,
				 coverage_pack(&carry->hits[i], file->new_path, load->arena));
		line_hits_release(&carry->hits[i]);
	}
	free(carry->hits);
	return rc;
}

static int compare_files(const void *a, const void *b)
{
	return strcmp(((const struct file_coverage *)a)->path,
		      ((const struct file_coverage *)b)->path);
}

/* Whether the change redefines a name. If so, any covered file may mention that name. */
static bool redefines_a_name(const struct churn *churn)
{
	for (size_t i = 0; i < churn->unit_count; i++)
		if (churn->units[i].status != UNIT_ADDED && churn->units[i].define_count)
			return true;
	return false;
}

int load_coverage(struct load *load, struct error *err)
{
	const struct coverage_snapshot *snapshot = &load->snapshot;
	struct pair *pair = load->pair;
	struct coverage_carry carry = { .load = load,
					.wants_all = pair->depth == PAIR_WHOLE ||
						     redefines_a_name(pair->churn) };
	struct names touched = { 0 };

	for (size_t i = 0; i < pair->churn->file_count; i++)
		if (pair->churn->files[i].old.path)
			names_add(&carry.changed_paths, pair->churn->files[i].old.path);

	int rc = carry_changed(&carry, &touched, err);

	for (size_t i = 0; rc == 0 && i < snapshot->path_count; i++) {
		const char *path = snapshot->paths[i];
		struct file_coverage file;

		if (!is_wanted(&carry, path) || names_find(&touched, path) != NO_INDEX)
			continue;
		rc = progress_step(load->progress, "reading coverage", i, snapshot->path_count,
				   err);
		if (rc == 0 && (rc = read_recorded(&file, load, path, load->arena, err)) == 0)
			VEC_PUSH(carry.files, file);
	}

	struct file_coverage *files =
		arena_copy(load->arena, carry.files.items, carry.files.count, sizeof *files);

	qsort(files, carry.files.count, sizeof *files, compare_files);
	pair->coverage.files = files;
	pair->coverage.file_count = carry.files.count;
	for (size_t i = 0; i < carry.files.count; i++)
		pair->coverage.has_instructions |= files[i].instructions != NULL;
	free(carry.files.items);
	names_release(&carry.changed_paths);
	names_release(&touched);
	return rc;
}

uint32_t coverage_index(const struct pair *pair, const char *path)
{
	const struct file_coverage key = { .path = path }, *files = pair->coverage.files;
	const struct file_coverage *found =
		path ? bsearch(&key, files, pair->coverage.file_count, sizeof key, compare_files)
		     : NULL;

	return found ? (uint32_t)(found - files) : NO_INDEX;
}
