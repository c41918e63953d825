/*
 * How the lines of changed files moved between two versions. Neighbouring pairs ask nearly the
 * same, so it is cached file by file. A unit may have moved between files that gain or lose units,
 * so those files are compared and cached as one group.
 */
#include "config.h"

#include "line_moves.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct move_tracer {
	struct load *load;
	struct cache *cache;
	VEC(struct traced_file) files;
	struct buffer bytes;
};

static uint64_t add_ref(uint64_t hash, const struct file_ref *file)
{
	if (!file->path)
		return hash_combine(hash, 0);
	return hash_combine(hash_combine(hash, outline_version(file->path)),
			    hash_combine(hash_text(file->path), hash_text(file->blob)));
}

static const char *key_of(struct move_tracer *tracer, const struct changed_file *files,
			  size_t count, bool interdependent)
{
	uint64_t hash = interdependent;

	for (size_t i = 0; i < count; i++)
		hash = add_ref(add_ref(hash, &files[i].old), &files[i].new);
	return arena_format(&tracer->load->scratch, "drift %" PRIx64, hash);
}

static void code_file(struct codec *codec, struct traced_file *file)
{
	file->old_path = codec_text(codec, file->old_path);
	file->new_path = codec_text(codec, file->new_path);
	file->moves = codec_array(codec, file->moves, file->move_count, sizeof *file->moves);
	file->edited = codec_array(codec, file->edited, file->edited_count, sizeof *file->edited);
}

/* Takes in a packed group, whose moves count its files from 0. */
static bool take_group(struct move_tracer *tracer)
{
	struct codec codec = codec_reader(&tracer->bytes, &tracer->load->scratch);
	size_t first = tracer->files.count;

	while (!codec.failed && codec.at < codec.end) {
		struct traced_file *file = codec_array(&codec, NULL, 1, sizeof *file);

		if (!file)
			break;
		code_file(&codec, file);
		for (size_t line = 0; !codec.failed && line < file->move_count; line++)
			file->moves[line].file += (uint32_t)first;
		if (!codec.failed)
			VEC_PUSH(tracer->files, *file);
	}
	if (codec.failed)
		tracer->files.count = first;
	return !codec.failed;
}

static bool take_cached(struct move_tracer *tracer, const char *key)
{
	return cache_get(&tracer->bytes, tracer->cache, key) && take_group(tracer);
}

/* Packs the files that have a place in the group, caches them, and takes them in. */
static void add_group(struct move_tracer *tracer, const struct traced_file *files,
		      const uint32_t *members, size_t count, const uint32_t *place, const char *key)
{
	struct codec codec = { .out = &tracer->bytes };

	buffer_truncate(&tracer->bytes, 0);
	for (size_t i = 0; i < count; i++) {
		struct traced_file file = files[members[i]];

		for (size_t line = 0; line < file.move_count; line++)
			file.moves[line].file =
				file.moves[line].line ? place[file.moves[line].file] : 0;
		codec_array(&codec, &file, 1, sizeof file);
		code_file(&codec, &file);
	}
	cache_put(tracer->cache, key, tracer->bytes.data, tracer->bytes.length);
	take_group(tracer);
}

static struct traced_file *files_of(const struct churn *churn, struct arena *arena)
{
	struct traced_file *files = arena_array(arena, churn->file_count, sizeof *files);

	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];

		if (unit->status != UNIT_DELETED) {
			files[unit->new_file].unit_count++;
			files[unit->new_file].edited_count += unit->edit_count;
		}
	}
	for (size_t i = 0; i < churn->file_count; i++) {
		const struct churn_file *file = &churn->files[i];

		files[i].old_path = file->old.path;
		files[i].new_path = file->new.path;
		files[i].moves =
			arena_copy(arena, file->moves, file->move_count, sizeof *file->moves);
		files[i].move_count = file->move_count;
		files[i].edited =
			arena_array(arena, files[i].edited_count, sizeof *files[i].edited);
		files[i].edited_count = 0;
	}
	for (size_t i = 0; i < churn->edit_count; i++) {
		const struct churn_unit *unit = &churn->units[churn->edits[i].unit];
		struct traced_file *file =
			unit->status == UNIT_DELETED ? NULL : &files[unit->new_file];

		if (file)
			file->edited[file->edited_count++] = churn->edits[i].new_lines;
	}
	return files;
}

/*
 * Marks the files that lost or gained a unit or a name. It may have moved to or from another file,
 * so comparing such a file alone could give a different result.
 */
static bool *find_interdependent(const struct churn *churn, struct arena *arena)
{
	bool *interdependent = arena_array(arena, churn->file_count, sizeof *interdependent);

	for (const struct churn_unit *unit = churn->units; unit < churn->units + churn->unit_count;
	     unit++) {
		if (unit->old_file == unit->new_file && unit->status == UNIT_CHANGED)
			continue;
		if (unit->old_file != NO_INDEX)
			interdependent[unit->old_file] = true;
		if (unit->new_file != NO_INDEX)
			interdependent[unit->new_file] = true;
	}
	for (size_t i = 0; i < churn->file_count; i++) {
		const struct churn_file *file = &churn->files[i];

		interdependent[i] |= !file->old.path || !file->new.path ||
				     strcmp(file->old.path, file->new.path) != 0;
		for (size_t line = 0; line < file->move_count; line++)
			if (file->moves[line].line && file->moves[line].file != i)
				interdependent[i] = interdependent[file->moves[line].file] = true;
	}
	return interdependent;
}

/*
 * Caches each independent file alone, and the interdependent ones as a group. Overwrites changes.
 */
static void add_groups(struct move_tracer *tracer, const struct churn *churn,
		       struct changed_file *changes, size_t count)
{
	struct arena *arena = &tracer->load->scratch;
	struct traced_file *files = files_of(churn, arena);
	const bool *interdependent = find_interdependent(churn, arena);
	uint32_t *place = arena_array(arena, churn->file_count, sizeof *place);
	uint32_t *members = arena_array(arena, churn->file_count, sizeof *members);
	struct index_map alone = { 0 };
	uint32_t member_count = 0;
	size_t left = 0;

	for (uint32_t i = 0; i < churn->file_count; i++) {
		files[i].is_interdependent = interdependent[i];
		if (interdependent[i])
			members[place[i] = member_count++] = i;
		else
			*index_map_slot(&alone, hash_text(files[i].old_path)) = i;
	}
	for (size_t i = 0; i < count; i++) {
		const char *path = changes[i].old.path;
		uint32_t file = path ? index_map_get(&alone, hash_text(path)) : NO_INDEX;

		if (file == NO_INDEX)
			changes[left++] = changes[i];
		else
			add_group(tracer, files, &file, 1, place,
				  key_of(tracer, &changes[i], 1, false));
	}
	if (left)
		add_group(tracer, files, members, member_count, place,
			  key_of(tracer, changes, left, true));
	index_map_release(&alone);
}

static int trace(struct move_tracer *tracer, struct changed_file *changes, size_t count,
		 struct error *err)
{
	struct load *load = tracer->load;
	struct file_change *sources = arena_array(&load->scratch, count, sizeof *sources);
	size_t source_count = 0;
	struct churn *churn;

	for (size_t i = 0; i < count; i++) {
		struct file_change *source = &sources[source_count];

		if (progress_step(load->progress, "reading changed files", i, count, err) < 0 ||
		    change_read(source, load->repo, &changes[i], &load->scratch, err) < 0)
			return -1;
		source_count += source->old.path || source->new.path;
	}
	if (churn_new(&churn, sources, source_count, GRANULARITY_METHOD, load->progress, err) < 0)
		return -1;
	add_groups(tracer, churn, changes, count);
	churn_free(churn);
	return 0;
}

/* Returns 1 if a file's changes are small enough to be traced without parsing, and traces them. */
static int trace_by_lines(struct move_tracer *tracer, const struct changed_file *file,
			  struct error *err)
{
	const char *key =
		arena_format(&tracer->load->scratch, "line %s", key_of(tracer, file, 1, false));
	const uint32_t first = 0;
	struct arena arena = { 0 };
	struct file_change sources;
	struct line_diff diff;

	if (take_cached(tracer, key))
		return 1;

	int rc = change_read(&sources, tracer->load->repo, file, &arena, err);

	if (rc == 0 && sources.old.path && line_diff_of(&diff, &sources, &arena)) {
		struct traced_file traced = { .old_path = file->old.path,
					      .new_path = file->new.path,
					      .moves = diff.moves,
					      .edited = diff.edited,
					      .move_count = diff.move_count,
					      .edited_count = diff.edited_count };

		add_group(tracer, &traced, &first, 1, &first, key);
		rc = 1;
	}
	arena_release(&arena);
	return rc;
}

int trace_line_moves(struct traced_files *out, struct load *load, struct change_list changes,
		     bool counts_units, struct error *err)
{
	struct move_tracer tracer = { .load = load, .cache = workspace_cache(load->workspace) };
	size_t unknown = 0;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < changes.count; i++) {
		const struct changed_file *file = &changes.items[i];
		bool stays = file->old.path && file->new.path;
		int traced = stays && !counts_units ? trace_by_lines(&tracer, file, err) : 0;

		if (!traced && !(stays && take_cached(&tracer, key_of(&tracer, file, 1, false))))
			changes.items[unknown++] = *file;
		rc = MIN(traced, 0);
	}
	if (rc == 0 && unknown &&
	    !take_cached(&tracer, key_of(&tracer, changes.items, unknown, true)))
		rc = trace(&tracer, changes.items, unknown, err);
	out->items = arena_copy(&load->scratch, tracer.files.items, tracer.files.count,
				sizeof *out->items);
	out->count = tracer.files.count;
	free(tracer.files.items);
	buffer_release(&tracer.bytes);
	return rc;
}
