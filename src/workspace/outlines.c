/* Gives each covered file its units: from the churn, from the cache, or by parsing. */
#include "config.h"

#include "load.h"

#include <inttypes.h>
#include <stdlib.h>

struct pending {
	const char *key;
	struct source_file source;
	struct outline *outline;
};

struct parsing {
	struct load *load;
	VEC(struct pending) files;
	struct arena *arenas; /* by worker */
};

static int parse_one(void *data, size_t index, size_t worker, struct error *err)
{
	struct parsing *parsing = data;
	struct pending *file = &parsing->files.items[index];

	*file->outline = outline_of(&file->source, parsing->load->settings->granularity,
				    &parsing->arenas[worker]);
	return progress_step(parsing->load->progress, "parsing covered files", index,
			     parsing->files.count, err);
}

/* Takes the outline from the cache, or else reads the file for parsing. */
static int look_up(struct parsing *parsing, size_t index, struct buffer *bytes, struct error *err)
{
	struct load *load = parsing->load;
	const char *path = load->pair->coverage.files[index].path;
	const struct file_ref *ref = file_list_find(&load->old_files, path);
	struct pending file = { .outline = arena_array(&load->scratch, 1, sizeof *file.outline) };

	load->outlines[index] = file.outline;
	if (!ref)
		return 0;
	file.key = arena_format(&load->scratch, "outline %s %d %" PRIx64, ref->blob,
				load->settings->granularity, outline_version(path));
	if (cache_get(bytes, workspace_cache(load->workspace), file.key) &&
	    outline_unpack(file.outline, bytes->data, bytes->length, &load->scratch))
		return 0;
	*file.outline = (struct outline){ 0 };
	if (source_read(&file.source, load->repo, ref, &load->scratch, err) < 0)
		return -1;
	if (file.source.path)
		VEC_PUSH(parsing->files, file);
	return 0;
}

/* Also after cancelling, so that the next try starts where this one stopped. */
static void remember(struct parsing *parsing, struct buffer *bytes)
{
	struct cache *cache = workspace_cache(parsing->load->workspace);

	for (size_t i = 0; i < parsing->files.count; i++) {
		const struct pending *file = &parsing->files.items[i];

		if (!file->outline->line_units.start)
			continue;
		buffer_truncate(bytes, 0);
		outline_pack(bytes, file->outline);
		cache_put(cache, file->key, bytes->data, bytes->length);
	}
	cache_flush(cache);
}

static int outline_unchanged(struct load *load, struct error *err)
{
	struct parsing parsing = { .load = load };
	struct buffer bytes = { 0 };
	int rc = load_old_files(load, err);

	parsing.arenas = arena_array(&load->scratch, processor_count(), sizeof *parsing.arenas);
	for (size_t i = 0; rc == 0 && i < load->pair->coverage.file_count; i++)
		if (!load->outlines[i])
			rc = look_up(&parsing, i, &bytes, err);
	if (rc == 0)
		rc = parallel_each(parsing.files.count, parse_one, &parsing, err);
	remember(&parsing, &bytes);
	for (size_t i = 0; i < processor_count(); i++)
		arena_absorb(&load->scratch, &parsing.arenas[i]);
	free(parsing.files.items);
	buffer_release(&bytes);
	return rc;
}

int load_outlines(struct load *load, struct error *err)
{
	const struct pair *pair = load->pair;

	load->outlines =
		arena_array(&load->scratch, pair->coverage.file_count, sizeof *load->outlines);
	for (size_t i = 0; i < pair->churn->file_count; i++) {
		uint32_t covered = coverage_index(pair, pair->churn->files[i].old.path);

		if (covered != NO_INDEX)
			load->outlines[covered] = &pair->churn->files[i].outline;
	}
	return pair->depth == PAIR_WHOLE && pair->coverage.file_count ? outline_unchanged(load, err)
								      : 0;
}
