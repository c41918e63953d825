/*
 * Drift: where the lines of each coverage source are on a pair's older side. A source in the same
 * line of history as a nearer one is compared only with that, and then follows its drift. So a year
 * of nightly snapshots costs one year's changes, and each comparison stays in the cache.
 */
#include "config.h"

#include "line_moves.h"

#include <string.h>

static const struct drifted_file *drift_find(const struct drift *drift, const char *path)
{
	uint32_t index = path ? names_find(&drift->old_paths, path) : NO_INDEX;

	return index == NO_INDEX ? NULL : &drift->files.items[index];
}

static void drift_add(struct drift *drift, struct drifted_file file)
{
	if (names_add(&drift->old_paths, file.old_path) == drift->files.count)
		VEC_PUSH(drift->files, file);
}

/* A file on the way, and how its lines go on from there. onward is NULL if they stay. */
struct waypoint {
	const struct drifted_file *onward;
	uint32_t path;
};

static struct line_move follow(struct waypoint waypoint, uint32_t line)
{
	if (!waypoint.onward)
		return (struct line_move){ .file = waypoint.path, .line = line };
	return line < waypoint.onward->move_count ? waypoint.onward->moves[line]
						  : (struct line_move){ 0 };
}

static void note_unseen(struct load *load, struct waypoint waypoint, struct line_span span)
{
	if (!waypoint.onward)
		VEC_PUSH(load->unseen_lines, (struct unseen_lines){ waypoint.path, span });
	for (uint32_t line = span.first; waypoint.onward && line <= span.last; line++) {
		struct line_move move = follow(waypoint, line);

		if (move.line)
			VEC_PUSH(load->unseen_lines,
				 (struct unseen_lines){ move.file, { move.line, move.line } });
	}
}

/* Joins the moves up to a version with the drift from that version on. */
static void join_drift(struct drift *out, struct load *load, struct traced_files traced,
		       const struct drift *onward)
{
	struct waypoint *waypoints = arena_array(&load->scratch, traced.count, sizeof *waypoints);

	for (size_t i = 0; i < traced.count; i++) {
		const struct traced_file *file = &traced.items[i];

		if (file->new_path)
			waypoints[i] =
				(struct waypoint){ drift_find(onward, file->new_path),
						   names_add(&load->drift_paths, file->new_path) };
		for (size_t e = 0; file->new_path && e < file->edited_count; e++)
			note_unseen(load, waypoints[i], file->edited[e]);
	}
	for (size_t i = 0; i < traced.count; i++) {
		struct traced_file *file = &traced.items[i];
		const struct drifted_file *next = waypoints[i].onward;

		for (size_t line = 0; line < file->move_count; line++)
			if (file->moves[line].line)
				file->moves[line] = follow(waypoints[file->moves[line].file],
							   file->moves[line].line);
		if (file->old_path)
			drift_add(out,
				  (struct drifted_file){ file->old_path,
							 next ? next->new_path : file->new_path,
							 file->moves, file->move_count });
	}
	for (size_t i = 0; i < onward->files.count; i++)
		drift_add(out, onward->files.items[i]);
}

/* Coverage can only come from a measured file, and go there or to a new one. */
static int changes_since(struct change_list *out, struct load *load, const struct version *from,
			 const struct version *to, struct error *err)
{
	size_t kept = 0;

	if (repo_changes(out, load->repo, from, to, &load->scratch, err) < 0)
		return -1;
	for (size_t i = 0; i < out->count; i++) {
		const struct changed_file *file = &out->items[i];

		/* With several sources, a file can pass under a name that none of them measured. */
		if (snapshot_has(&load->covered, file->old.path) ||
		    ((!file->old.path || load->pair->coverage.source_count > 1) &&
		     churn_is_source(changed_file_path(file))))
			out->items[kept++] = *file;
	}
	out->count = kept;
	return 0;
}

static const struct file_ref *find_by_blob(const struct file_list *files, const char *blob)
{
	for (size_t i = 0; blob && i < files->count; i++)
		if (strcmp(files->items[i].blob, blob) == 0)
			return &files->items[i];
	return NULL;
}

/* A file whose measured content is nowhere to be had keeps none of its coverage. */
static void lose_file(struct source_data *source, struct load *load, const char *path,
		      const struct file_ref *now)
{
	drift_add(&source->drift, (struct drifted_file){ path, now ? now->path : NULL, NULL, 0 });
	if (now)
		VEC_PUSH(load->unseen_lines,
			 (struct unseen_lines){ names_add(&load->drift_paths, now->path),
						{ 1, LINE_LIMIT } });
}

/* Without the commit, the stored ids of its files tell which of them differ. */
static int changes_by_content(struct change_list *out, struct source_data *source,
			      struct load *load, struct error *err)
{
	const struct coverage_snapshot *snapshot = &source->snapshot;

	*out = (struct change_list){
		arena_array(&load->scratch, snapshot->path_count, sizeof *out->items), 0
	};
	if (load_old_files(load, err) < 0)
		return -1;
	for (size_t i = 0; i < snapshot->path_count; i++) {
		const char *path = snapshot->paths[i], *blob = source->blobs[i];
		const struct file_ref *now = file_list_find(&load->old_files, path);

		if (now && blob && strcmp(now->blob, blob) == 0)
			continue;
		now = now ? now : find_by_blob(&load->old_files, blob);
		if (!now || !blob || !repo_has_blob(load->repo, blob)) {
			lose_file(source, load, path, now);
			continue;
		}

		struct changed_file *file = &out->items[out->count++];

		*file = (struct changed_file){ { .path = path, .is_regular = true }, *now };
		memcpy(file->old.blob, blob, MIN(strlen(blob), sizeof file->old.blob - 1));
	}
	return 0;
}

static bool has_path(const struct names *paths, const char *path)
{
	return path && names_find(paths, path) != NO_INDEX;
}

/* Adds the files from which lines came into the needed ones. */
static void add_origins(struct names *needed, struct traced_files traced)
{
	for (const struct traced_file *file = traced.items; file < traced.items + traced.count;
	     file++)
		for (size_t line = 0; file->is_interdependent && line < file->move_count; line++)
			if (file->old_path && file->moves[line].line &&
			    has_path(needed, traced.items[file->moves[line].file].new_path))
				names_add(needed, file->old_path);
}

/* Parsing is the cost, so other files are traced only if lines may have come from them. */
static int trace_needed(struct traced_files *out, struct load *load, struct change_list changes,
			const struct names *needed, struct error *err)
{
	struct change_list part = { arena_array(&load->scratch, changes.count, sizeof *part.items),
				    0 };

	for (size_t i = 0; i < changes.count; i++)
		if (has_path(needed, changes.items[i].old.path) ||
		    has_path(needed, changes.items[i].new.path))
			part.items[part.count++] = changes.items[i];
	if (trace_line_moves(out, load, part, false, err) < 0)
		return -1;
	for (size_t i = 0; part.count < changes.count && i < out->count; i++)
		if (out->items[i].is_interdependent)
			return trace_line_moves(out, load, changes, false, err);
	return 0;
}

/* The nearest source is traced whole, since its unmeasured units are counted. */
static int trace_sources(struct load *load, struct names *needed, struct error *err)
{
	struct pair *pair = load->pair;
	const struct drift none = { 0 }, *chain_drift = &none;
	const struct version *chain_end = &pair->range.from;
	bool needs_all = needs_all_coverage(pair);

	for (size_t s = 0; s < pair->coverage.source_count; s++) {
		const struct placed_snapshot *placed = &pair->coverage.sources[s].snapshot;
		struct source_data *source = &load->sources[s];
		bool is_in_line = placed->origin == SNAPSHOT_EARLIER;
		struct change_list changes;
		struct traced_files traced;

		if ((placed->is_present
			     ? changes_since(&changes, load, &placed->version,
					     is_in_line ? chain_end : &pair->range.from, err)
			     : changes_by_content(&changes, source, load, err)) < 0 ||
		    (needs_all || s == 0 ? trace_line_moves(&traced, load, changes, s == 0, err)
					 : trace_needed(&traced, load, changes, needed, err)) < 0)
			return -1;
		add_origins(needed, traced);
		for (size_t i = 0; s == 0 && i < traced.count; i++)
			pair->coverage.unmeasured_units += traced.items[i].unit_count;
		join_drift(&source->drift, load, traced, is_in_line ? chain_drift : &none);
		if (is_in_line) {
			chain_drift = &source->drift;
			chain_end = &placed->version;
		}
	}
	return 0;
}

int load_drift(struct load *load, struct error *err)
{
	const struct churn *churn = load->pair->churn;
	struct names needed = { 0 };

	for (size_t i = 0; i < churn->file_count; i++)
		if (churn->files[i].old.path)
			names_add(&needed, churn->files[i].old.path);

	int rc = trace_sources(load, &needed, err);

	cache_flush(workspace_cache(load->workspace));
	names_release(&needed);
	return rc;
}
