/* Churns and outlines as bytes for the cache, without the texts of their files. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

static void code_outline(struct codec *codec, struct outline *outline)
{
	struct sparse_matrix *line_units = &outline->line_units;
	struct outline_unit *units =
		codec_array(codec, outline->units, outline->unit_count, sizeof *units);

	outline->units = units;
	for (size_t i = 0; !codec->failed && i < outline->unit_count; i++)
		units[i].name = codec_text(codec, units[i].name);
	if (line_units->start && CODEC_ITEMS(codec, line_units->start, line_units->row_count + 1))
		CODEC_ITEMS(codec, line_units->items, line_units->start[line_units->row_count]);
}

static void code_file(struct codec *codec, struct churn_file *file)
{
	file->old.path = codec_text(codec, file->old.path);
	file->new.path = codec_text(codec, file->new.path);
	file->language = codec_text(codec, file->language);
	file->fallback = codec_text(codec, file->fallback);
	code_outline(codec, &file->outline);
	CODEC_ITEMS(codec, file->moves, file->move_count);
}

static void code_unit(struct codec *codec, struct churn_unit *unit)
{
	const char **defines =
		codec_array(codec, unit->defines, unit->define_count, sizeof *defines);

	unit->defines = defines;
	for (size_t i = 0; !codec->failed && i < unit->define_count; i++)
		defines[i] = codec_text(codec, defines[i]);
	unit->name = codec_text(codec, unit->name);
	unit->new_name = codec_text(codec, unit->new_name);
	CODEC_ITEMS(codec, unit->probes, unit->probe_count);
}

static void code_edit(struct codec *codec, struct churn_edit *edit)
{
	edit->kind = codec_text(codec, edit->kind);
	edit->what = codec_text(codec, edit->what);
	edit->changed_words = codec_text(codec, edit->changed_words);
	edit->statement_words = codec_text(codec, edit->statement_words);
	CODEC_ITEMS(codec, edit->probes, edit->probe_count);
	CODEC_ITEMS(codec, edit->old_marks.items, edit->old_marks.count);
	CODEC_ITEMS(codec, edit->new_marks.items, edit->new_marks.count);
}

static void code_site(struct codec *codec, struct diff_site *site)
{
	CODEC_ITEMS(codec, site->old.nodes, site->old.count);
	CODEC_ITEMS(codec, site->new.nodes, site->new.count);
}

static void code_costs(struct codec *codec, struct edit_cost *costs, size_t count)
{
	const struct whole_unit *previous = NULL; /* as it was when packed */

	for (size_t i = 0; !codec->failed && i < count; i++) {
		struct edit_cost *cost = &costs[i];
		struct diff_site *sites =
			codec_array(codec, cost->sites, cost->site_count, sizeof *sites);
		bool is_shared = i && cost->whole == previous;

		cost->sites = sites;
		for (size_t s = 0; !codec->failed && s < cost->site_count; s++)
			code_site(codec, &sites[s]);
		previous = cost->whole;
		if (is_shared)
			cost->whole = costs[i - 1].whole;
		else if (cost->whole && CODEC_ITEMS(codec, cost->whole, 1))
			code_site(codec, &cost->whole->site);
	}
}

static void code_churn(struct codec *codec, struct churn *churn)
{
	struct churn_file *files =
		codec_array(codec, churn->files, churn->file_count, sizeof *files);
	struct churn_unit *units =
		codec_array(codec, churn->units, churn->unit_count, sizeof *units);
	struct churn_edit *edits =
		codec_array(codec, churn->edits, churn->edit_count, sizeof *edits);
	struct edit_cost *costs =
		codec_array(codec, churn->internals->costs, churn->edit_count, sizeof *costs);

	for (size_t i = 0; !codec->failed && i < churn->file_count; i++)
		code_file(codec, &files[i]);
	for (size_t i = 0; !codec->failed && i < churn->unit_count; i++)
		code_unit(codec, &units[i]);
	for (size_t i = 0; !codec->failed && i < churn->edit_count; i++)
		code_edit(codec, &edits[i]);
	code_costs(codec, costs, churn->edit_count);
	churn->files = files;
	churn->units = units;
	churn->edits = edits;
	churn->internals->costs = costs;
}

static uint64_t add_source(uint64_t hash, const struct source_file *source)
{
	if (!source->path)
		return hash_combine(hash, 0);
	hash = hash_combine(hash_combine(hash, hash_text(source->path)),
			    outline_version(source->path));
	return hash_bytes(source->text, source->length, hash);
}

static uint64_t fingerprint_of(const struct file_change *changes, size_t count,
			       enum granularity granularity)
{
	uint64_t hash = granularity;

	for (size_t i = 0; i < count; i++)
		hash = add_source(add_source(hash, &changes[i].old), &changes[i].new);
	return hash;
}

void churn_pack(struct buffer *out, struct churn *churn, const struct file_change *changes,
		size_t count, enum granularity granularity)
{
	uint64_t fingerprint = fingerprint_of(changes, count, granularity);
	struct codec codec = { .out = out };

	codec_array(&codec, &fingerprint, 1, sizeof fingerprint);
	codec_array(&codec, churn, 1, sizeof *churn);
	code_churn(&codec, churn);
}

/* Gives each file of one side its text again. */
static void restore_texts(struct churn *churn, const struct file_change *changes, size_t count,
			  bool is_old)
{
	struct index_map by_path = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		const char *path = is_old ? changes[i].old.path : changes[i].new.path;

		if (path)
			*index_map_slot(&by_path, hash_text(path)) = i;
	}
	for (size_t i = 0; i < churn->file_count; i++) {
		struct churn_file *file = (struct churn_file *)&churn->files[i];
		struct source_file *source = is_old ? &file->old : &file->new;

		source->text = "";
		if (source->path) {
			const struct file_change *change =
				&changes[index_map_get(&by_path, hash_text(source->path))];

			source->text = arena_strndup(&churn->internals->arena,
						     is_old ? change->old.text : change->new.text,
						     source->length);
		}
	}
	index_map_release(&by_path);
}

struct churn *churn_unpack(const struct buffer *packed, const struct file_change *changes,
			   size_t count, enum granularity granularity)
{
	struct churn *churn = xcalloc(1, sizeof *churn);
	struct churn_internals *internals = churn->internals = xcalloc(1, sizeof *internals);
	struct codec codec = codec_reader(packed, &internals->arena);
	const uint64_t *fingerprint = codec_array(&codec, NULL, 1, sizeof *fingerprint);
	const struct churn *header = codec_array(&codec, NULL, 1, sizeof *header);

	codec.failed = codec.failed || *fingerprint != fingerprint_of(changes, count, granularity);
	if (!codec.failed) {
		*churn = *header;
		churn->internals = internals;
		code_churn(&codec, churn);
	}
	if (codec.failed) {
		churn_free(churn);
		return NULL;
	}
	restore_texts(churn, changes, count, true);
	restore_texts(churn, changes, count, false);
	return churn;
}

void outline_pack(struct buffer *out, const struct outline *outline)
{
	struct codec codec = { .out = out };
	struct outline copy = *outline;

	codec_array(&codec, &copy, 1, sizeof copy);
	code_outline(&codec, &copy);
}

bool outline_unpack(struct outline *out, const struct buffer *packed, struct arena *arena)
{
	struct codec codec = codec_reader(packed, arena);
	const struct outline *header = codec_array(&codec, NULL, 1, sizeof *header);

	if (header) {
		*out = *header;
		code_outline(&codec, out);
	}
	return !codec.failed;
}
