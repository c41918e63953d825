/* Reads the changed source files of a range, and hands them to churn. */
#include "config.h"

#include "load.h"

#include "sooner/rules.h"

#include <stdlib.h>
#include <string.h>

/* git looks this far for a NUL too. */
enum { BINARY_PROBE_BYTES = 8000 };
enum { CACHED_CHURN_LIMIT_BYTES = 32 << 20 };

int source_read(struct source_file *out, struct repo *repo, const struct file_ref *file,
		struct arena *arena, struct error *err)
{
	struct buffer text = { 0 };
	int rc = 0;

	*out = (struct source_file){ 0 };
	if (!file->path || !file->is_regular)
		return 0;
	if (repo_read(&text, repo, file, SOURCE_LIMIT_BYTES, err) < 0) {
		rc = err->kind == ERR_FORMAT ? 0 : -1;
	} else if (!memchr(buffer_text(&text), '\0', MIN(text.length, BINARY_PROBE_BYTES))) {
		out->path = file->path;
		out->length = text.length;
		out->text = buffer_finish(&text, arena);
	}
	buffer_release(&text);
	return rc;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool snapshot_has(const struct coverage_snapshot *snapshot, const char *path)
{
	return snapshot && snapshot->path_count && path &&
	       bsearch(&path, snapshot->paths, snapshot->path_count, sizeof path, compare_texts);
}

static bool is_compared(const struct changed_file *file, const struct compare_options *options)
{
	if (snapshot_has(options->snapshot, file->old.path))
		return true;
	return (file->old.path && churn_is_source(file->old.path)) ||
	       (file->new.path &&churn_is_source(file->new.path));
}

int change_read(struct file_change *out, struct repo *repo, const struct changed_file *file,
		struct arena *arena, struct error *err)
{
	if (source_read(&out->old, repo, &file->old, arena, err) < 0 ||
	    source_read(&out->new, repo, &file->new, arena, err) < 0)
		return -1;
	if (!out->old.path != !file->old.path || !out->new.path != !file->new.path)
		*out = (struct file_change){ 0 };
	return 0;
}

/*
 * The churn, through the cache. Each range has one cache entry, so a new state of the working tree
 * replaces the entry of the previous state.
 */
static int churn_cached(struct churn **out, const struct range *range,
			const struct file_change *sources, size_t count,
			const struct compare_options *options, struct error *err)
{
	enum granularity granularity = options->settings->granularity;
	struct cache *cache = count ? options->cache : NULL;
	char *key = xformat("churn %s %s %d", range->from.id,
			    range->to.is_work_tree ? "work" : range->to.id, granularity);
	struct buffer packed = { 0 };
	int rc = 0;

	if (cache && cache_get(&packed, cache, key))
		*out = churn_unpack(&packed, sources, count, granularity);
	if (!*out &&
	    (rc = churn_new(out, sources, count, granularity, options->progress, err)) == 0 &&
	    cache) {
		buffer_truncate(&packed, 0);
		churn_pack(&packed, *out, sources, count, granularity);
		if (packed.length <= CACHED_CHURN_LIMIT_BYTES)
			cache_put(cache, key, packed.data, packed.length);
		cache_flush(cache);
	}
	buffer_release(&packed);
	free(key);
	return rc;
}

int sources_compare(struct range_diff *out, struct repo *repo, const struct range *range,
		    const struct compare_options *options, struct arena *arena, struct error *err)
{
	struct change_list changes =
		options->changes ? *options->changes : (struct change_list){ 0 };
	struct arena scratch = { 0 };
	int rc = options->changes
			 ? 0
			 : repo_changes(&changes, repo, &range->from, &range->to, &scratch, err);
	struct file_change *sources = arena_array(&scratch, changes.count, sizeof *sources);
	const char **others = arena_array(arena, changes.count, sizeof *others);
	size_t source_count = 0;

	*out = (struct range_diff){ .other_files.items = others };
	for (size_t i = 0; rc == 0 && i < changes.count; i++) {
		const struct changed_file *file = &changes.items[i];
		const char *path = file->new.path ? file->new.path : file->old.path;
		struct file_change *source = &sources[source_count];

		if (rules_ignore_path(options->settings, path))
			continue;
		rc = progress_step(options->progress, "reading changed files", i, changes.count,
				   err);
		if (rc == 0 && is_compared(file, options))
			rc = change_read(source, repo, file, &scratch, err);
		if (source->old.path || source->new.path)
			source_count++;
		else
			others[out->other_files.count++] = arena_strdup(arena, path);
	}
	if (rc == 0)
		rc = churn_cached(&out->churn, range, sources, source_count, options, err);
	arena_release(&scratch);
	return rc;
}
