/* Gives each covered file its units: from the churn, from the cache, or by parsing. */
#include "config.h"

#include "load.h"

#include <inttypes.h>
#include <stdlib.h>

struct unparsed_file {
	const char *key;
	struct source_file source;
	struct outline *outline;
};

struct outline_parsing {
	struct load *load;
	enum granularity granularity;
	VEC(struct unparsed_file) files;
	struct arena *arenas;					/* by worker */
	int (*meanwhile)(struct load *load, struct error *err); /* other work; may be NULL */
};

static int parse_one(void *data, size_t index, size_t worker, struct error *err)
{
	struct outline_parsing *parsing = data;

	if (parsing->meanwhile && index-- == 0)
		return parsing->meanwhile(parsing->load, err);

	struct unparsed_file *file = &parsing->files.items[index];

	*file->outline = outline_of(&file->source, parsing->granularity, &parsing->arenas[worker]);
	return progress_step(parsing->load->progress, "parsing", index, parsing->files.count, err);
}

/* Takes the outline from the cache, or else reads the file for parsing. */
static int look_up(struct outline *out, struct outline_parsing *parsing, const struct file_ref *ref,
		   struct buffer *bytes, struct error *err)
{
	struct load *load = parsing->load;
	struct unparsed_file file = { .outline = out };

	if (!ref)
		return 0;
	/* A file of the work tree has no blob id. */
	file.key = *ref->blob ? arena_format(&load->scratch, "outline %s %d %" PRIx64, ref->blob,
					     parsing->granularity, outline_version(ref->path))
			      : NULL;
	if (file.key && cache_get(bytes, workspace_cache(load->workspace), file.key) &&
	    outline_unpack(file.outline, bytes, &load->scratch))
		return 0;
	*file.outline = (struct outline){ 0 };
	if (source_read(&file.source, load->repo, ref, &load->scratch, err) < 0)
		return -1;
	if (file.source.path)
		VEC_PUSH(parsing->files, file);
	return 0;
}

/* Also after cancelling, so that the next try starts where this one stopped. */
static void remember(struct outline_parsing *parsing, struct buffer *bytes)
{
	struct cache *cache = workspace_cache(parsing->load->workspace);

	for (size_t i = 0; i < parsing->files.count; i++) {
		const struct unparsed_file *file = &parsing->files.items[i];

		if (!file->key || !file->outline->line_units.start)
			continue;
		buffer_truncate(bytes, 0);
		outline_pack(bytes, file->outline);
		cache_put(cache, file->key, bytes->data, bytes->length);
	}
	cache_flush(cache);
}

/* A NULL file gets no units. */
static int outline_refs(struct outline *out, struct load *load, const struct file_ref *const *files,
			size_t count, enum granularity granularity,
			int (*meanwhile)(struct load *load, struct error *err), struct error *err)
{
	struct outline_parsing parsing = { .load = load,
					   .granularity = granularity,
					   .meanwhile = meanwhile };
	struct buffer bytes = { 0 };
	int rc = 0;

	parsing.arenas = arena_array(&load->scratch, processor_count(), sizeof *parsing.arenas);
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = look_up(&out[i], &parsing, files[i], &bytes, err);
	if (rc == 0)
		rc = parallel_each(parsing.files.count + !!meanwhile, parse_one, &parsing, err);
	remember(&parsing, &bytes);
	for (size_t i = 0; i < processor_count(); i++)
		arena_absorb(&load->scratch, &parsing.arenas[i]);
	free(parsing.files.items);
	buffer_release(&bytes);
	return rc;
}

int outline_files(struct outline *out, struct load *load, const char *const *paths, size_t count,
		  enum granularity granularity, struct error *err)
{
	const struct file_ref **files = arena_array(&load->scratch, count, sizeof *files);

	if (load_old_files(load, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		files[i] = file_list_find(&load->old_files, paths[i]);
	return outline_refs(out, load, files, count, granularity, NULL, err);
}

int outline_file(struct outline *out, struct load *load, const struct file_ref *file,
		 struct error *err)
{
	*out = (struct outline){ 0 };
	return outline_refs(out, load, &file, 1, GRANULARITY_METHOD, NULL, err);
}

/* Those that are left: coverage may have moved into files that were not measured. */
static int outline_unchanged(struct load *load, struct error *err)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct outline *outlines =
		arena_array(&load->scratch, coverage->file_count, sizeof *outlines);
	const char **paths = arena_array(&load->scratch, coverage->file_count, sizeof *paths);
	size_t count = 0;

	for (size_t i = 0; i < coverage->file_count; i++) {
		if (!load->outlines[i]) {
			load->outlines[i] = &outlines[count];
			paths[count++] = coverage->files[i].path;
		}
	}
	return outline_files(outlines, load, paths, count, load->settings->granularity, err);
}

/* Carrying coverage keeps one processor busy, so the others parse the files that it will have. */
static int carry_while_parsing(struct outline *out, struct load *load, struct error *err)
{
	const struct churn *churn = load->pair->churn;
	size_t count = load->covered.path_count;
	const struct file_ref **files = arena_array(&load->scratch, count, sizeof *files);
	struct names changed = { 0 };

	if (load_old_files(load, err) < 0)
		return -1;
	for (size_t i = 0; i < churn->file_count; i++)
		if (churn->files[i].old.path)
			names_add(&changed, churn->files[i].old.path);
	for (size_t i = 0; i < count; i++)
		if (names_find(&changed, load->covered.paths[i]) == NO_INDEX)
			files[i] = file_list_find(&load->old_files, load->covered.paths[i]);
	names_release(&changed);
	return outline_refs(out, load, files, count, load->settings->granularity,
			    load_carried_coverage, err);
}

int load_coverage_and_outlines(struct load *load, struct error *err)
{
	const struct pair *pair = load->pair;
	size_t early_count = pair->depth == PAIR_WHOLE ? load->covered.path_count : 0;
	struct outline *early = arena_array(&load->scratch, early_count, sizeof *early);

	if ((early_count ? carry_while_parsing(early, load, err)
			 : load_carried_coverage(load, err)) < 0)
		return -1;
	load->outlines =
		arena_array(&load->scratch, pair->coverage.file_count, sizeof *load->outlines);
	for (size_t i = 0; i < early_count; i++) {
		uint32_t covered = coverage_index(pair, load->covered.paths[i]);

		if (covered != NO_INDEX)
			load->outlines[covered] = &early[i];
	}
	for (size_t i = 0; i < pair->churn->file_count; i++) {
		uint32_t covered = coverage_index(pair, pair->churn->files[i].old.path);

		if (covered != NO_INDEX)
			load->outlines[covered] = &pair->churn->files[i].outline;
	}
	return pair->depth == PAIR_WHOLE && pair->coverage.file_count ? outline_unchanged(load, err)
								      : 0;
}
