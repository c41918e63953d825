/* Runs the steps that make a churn, and gathers their findings. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static void read_side(struct file_side *side, struct file_work *file)
{
	struct source_file *source = &side->source;

	if (source->path) {
		source->path = arena_strdup(&file->kept, source->path);
		source->text = arena_strndup(&file->kept, source->text, source->length);

		const struct language *language =
			language_for(source->path, source->text, source->length);

		side->units =
			syntax_units_of(language, source->text, source->length, &file->scratch);
		if (language)
			file->file->language = language_name(language);
		if (side->units.problem)
			file->file->fallback = side->units.problem;
	} else {
		*source = (struct source_file){ .text = "" };
	}
	side->line_starts = line_starts_of(&side->line_count, source, &file->scratch);
	side->versions = arena_array(&file->scratch, side->units.count, sizeof *side->versions);
	for (size_t i = 0; i < side->units.count; i++) {
		struct syntax_unit *unit = &side->units.items[i];

		side->versions[i] = (struct unit_version){
			.unit = unit,
			.side = side,
			.parent = unit->parent == NO_INDEX ? NULL : &side->versions[unit->parent],
		};
	}
}

static void outline_old_side(struct file_work *file, enum granularity granularity)
{
	struct file_side *old = &file->old;
	uint32_t *indexes = arena_array(&file->scratch, old->units.count, sizeof *indexes);

	file->file->outline =
		outline_from(indexes, &old->source, &old->units, granularity, &file->kept);
	for (size_t i = 0; i < old->units.count; i++)
		old->versions[i].outline_index = indexes[i];
	file->file->move_count = old->line_count + 1;
	file->file->moves = file->moves =
		arena_array(&file->kept, file->file->move_count, sizeof *file->moves);
}

static void release_tree(struct unit_version *version)
{
	free(version->unit->nodes);
	version->unit->nodes = NULL;
}

/*
 * Most units are unchanged. Their trees are freed at once, so that memory use grows with the size
 * of the change and not with that of the files.
 */
static void mark_unchanged_units(struct file_work *file)
{
	for (size_t i = 0; i < file->old.units.count; i++) {
		struct unit_version *old = &file->old.versions[i], *new = old->partner;

		if (old->is_unchanged || !new || old->unit->hash != new->unit->hash ||
		    old->relocated ||
		    (old->unit->is_named && strcmp(old->unit->name, new->unit->name) != 0))
			continue;
		move_tree(file, old->unit->nodes, new->unit->nodes, new->side->file);
		old->is_unchanged = true;
		release_tree(old);
		release_tree(new);
	}
}

static int read_file_pair(void *data, size_t index, size_t worker, struct error *err)
{
	const struct churn_work *work = data;
	struct file_work *file = &work->files[index];

	(void)worker;
	if (progress_step(work->progress, "parsing", index, work->file_count, err) < 0)
		return -1;
	read_side(&file->old, file);
	read_side(&file->new, file);
	file->file->old = file->old.source;
	file->file->new = file->new.source;
	outline_old_side(file, work->granularity);
	if (file->file->fallback) {
		syntax_units_release(&file->old.units);
		syntax_units_release(&file->new.units);
		compare_by_hunks(file);
	} else {
		find_renamed_fields(file);
		find_kept_import_units(file);
		match_within_file(file);
		mark_unchanged_units(file);
	}
	return 0;
}

/* Added units are reported where they stand: after the last old unit that they follow. */
static void compare_added(const struct churn_work *work, struct file_work *file, size_t *next)
{
	for (; *next < file->new.units.count; ++*next) {
		struct unit_version *new = &file->new.versions[*next];

		if (new->partner &&new->partner->side == &file->old)
			break;
		if (!new->partner)
			compare_unit_versions(work, file, NULL, new);
	}
}

static int compare_file_pair(void *data, size_t index, size_t worker, struct error *err)
{
	const struct churn_work *work = data;
	struct file_work *file = &work->files[index];
	size_t next = 0;

	(void)worker;
	mark_unchanged_units(file);
	compare_added(work, file, &next);
	for (size_t i = 0; i < file->old.units.count; i++) {
		struct unit_version *old = &file->old.versions[i];

		if (!old->is_unchanged) {
			if (progress_step(work->progress, "comparing", index, work->file_count,
					  err) < 0)
				return -1;
			compare_unit_versions(work, file, old, old->partner);
		}
		if (old->partner && old->partner->side == &file->new) {
			next++;
			compare_added(work, file, &next);
		}
	}
	move_remaining_lines(file, work);
	return 0;
}

/* At file granularity, all findings of a file become one. */
static void merge_findings(struct file_work *file)
{
	const struct outline *outline = &file->file->outline;
	const struct file_side *old = &file->old, *new = &file->new;
	const char *path = old->source.path ? old->source.path : new->source.path;
	uint32_t *probes = arena_array(&file->kept, old->line_count, sizeof *probes);
	struct churn_unit unit = {
		.name = path_basename(path),
		.kind = UNIT_FILE,
		.status = !old->source.path  ? UNIT_ADDED
			  : new->source.path ? UNIT_CHANGED
					     : UNIT_DELETED,
		.old_file = old->source.path ? old->file : NO_INDEX,
		.new_file = new->source.path ? new->file : NO_INDEX,
		.outline_index = old->source.path ? 0 : NO_INDEX,
		.old_lines = { MIN(1, old->line_count), old->line_count },
		.new_lines = { MIN(1, new->line_count), new->line_count },
		.probes = probes,
	};

	for (uint32_t line = 1; line <= old->line_count; line++)
		if (sparse_row_size(&outline->line_units, line))
			probes[unit.probe_count++] = line;
	for (size_t i = 0; i < file->findings.count; i++)
		unit.edit_count += file->findings.items[i].unit.edit_count;

	struct pending_edit *edits = arena_array(&file->scratch, unit.edit_count, sizeof *edits),
			    *next = edits;

	for (size_t i = 0; i < file->findings.count; i++) {
		const struct unit_finding *finding = &file->findings.items[i];

		for (size_t k = 0; k < finding->unit.edit_count; k++) {
			*next = finding->edits[k];
			/* The unit moved to another file, and these refer to that one. */
			if (finding->unit.new_file != unit.new_file) {
				next->shown.new_lines = (struct line_span){ 0 };
				next->shown.new_marks = (struct byte_spans){ 0 };
			}
			next++;
		}
	}
	file->findings.items[0] = (struct unit_finding){ unit, edits };
	file->findings.count = 1;
}

static void gather(struct churn *churn, const struct churn_work *work)
{
	struct arena *arena = &churn->internals->arena;
	size_t unit_count = 0, edit_count = 0;

	for (struct file_work *file = work->files; file < work->files + work->file_count; file++) {
		if (work->granularity == GRANULARITY_FILE && file->findings.count)
			merge_findings(file);
		unit_count += file->findings.count;
		for (size_t i = 0; i < file->findings.count; i++)
			edit_count += file->findings.items[i].unit.edit_count;
	}

	struct churn_unit *units = arena_array(arena, unit_count, sizeof *units);
	struct churn_edit *edits = arena_array(arena, edit_count, sizeof *edits);
	struct edit_cost *costs = arena_array(arena, edit_count, sizeof *costs);

	for (struct file_work *file = work->files; file < work->files + work->file_count; file++) {
		for (size_t i = 0; i < file->findings.count; i++) {
			const struct unit_finding *finding = &file->findings.items[i];

			units[churn->unit_count] = finding->unit;
			units[churn->unit_count].first_edit = churn->edit_count;
			for (size_t k = 0; k < finding->unit.edit_count; k++, churn->edit_count++) {
				edits[churn->edit_count] = finding->edits[k].shown;
				edits[churn->edit_count].unit = (uint32_t)churn->unit_count;
				costs[churn->edit_count] = finding->edits[k].cost;
			}
			churn->unit_count++;
		}
	}
	churn->units = units;
	churn->edits = edits;
	churn->internals->costs = costs;
}

static void start_work(struct churn_work *work, struct churn *churn,
		       const struct file_change *changes, size_t count)
{
	struct arena *arena = &churn->internals->arena;
	const struct file_change *paired = pair_files(changes, &count, arena);
	struct churn_file *files = arena_array(arena, count, sizeof *files);

	churn->files = files;
	churn->file_count = work->file_count = count;
	work->files = xcalloc(count, sizeof *work->files);
	for (uint32_t i = 0; i < count; i++)
		work->files[i] = (struct file_work){ .old = { .source = paired[i].old, .file = i },
						     .new = { .source = paired[i].new, .file = i },
						     .file = &files[i] };
}

static void finish_work(struct churn_work *work, struct churn *churn)
{
	for (struct file_work *file = work->files; file < work->files + work->file_count; file++) {
		syntax_units_release(&file->old.units);
		syntax_units_release(&file->new.units);
		free(file->findings.items);
		free(file->renamed_fields.items);
		arena_release(&file->scratch);
		arena_absorb(&churn->internals->arena, &file->kept);
	}
	index_map_release(&work->renamed);
	free(work->files);
}

int churn_new(struct churn **out, const struct file_change *changes, size_t count,
	      enum granularity granularity, struct progress *progress, struct error *err)
{
	struct churn *churn = xcalloc(1, sizeof *churn);
	struct churn_work work = { .granularity = granularity, .progress = progress };

	churn->internals = xcalloc(1, sizeof *churn->internals);
	start_work(&work, churn, changes, count);

	int rc = parallel_each(work.file_count, read_file_pair, &work, err);

	if (rc == 0) {
		match_across_files(&work);
		rc = parallel_each(work.file_count, compare_file_pair, &work, err);
	}
	if (rc == 0)
		gather(churn, &work);
	finish_work(&work, churn);
	if (rc < 0)
		churn_free(churn);
	*out = rc < 0 ? NULL : churn;
	return rc;
}

void churn_free(struct churn *churn)
{
	if (!churn)
		return;
	arena_release(&churn->internals->arena);
	free(churn->internals);
	free(churn);
}
