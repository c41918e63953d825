/* Indexes the source files of a pair, through the cache and on all processors. */
#include "config.h"

#include "sooner/references.h"

#include "sooner/syntax.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A larger source file is generated or is data. Only so much text is in memory at a time. */
enum { INDEX_LIMIT_BYTES = 1 << 20, BATCH_BYTES = 8 << 20 };

bool path_is_vendored(const char *path)
{
	static const char *const folders[] = {
		"node_modules", "bower_components", "vendor",	   "vendored",
		"_vendor",	"third_party",	    "third-party", "thirdparty",
		"3rdparty",	"site-packages",    "_deps"
	};

	for (const char *at = path, *end; (end = strchr(at, '/')); at = end + 1)
		for (size_t i = 0; i < COUNT_OF(folders); i++)
			if (strlen(folders[i]) == (size_t)(end - at) &&
			    text_starts_with(at, folders[i]))
				return true;
	return text_ends_with(path, ".min.js");
}

struct unindexed_file {
	struct indexed_file *file;
	const char *cache_key; /* NULL for a file of the work tree */
	struct buffer text;
};

struct index_loader {
	struct repo *repo;
	struct cache *cache;
	struct arena *arena, scratch;
	struct arena *worker_arenas;
	VEC(struct unindexed_file) batch;
	size_t batch_bytes, done_count, file_count;
	struct progress *progress;
};

static bool may_hold_tests(const struct indexed_file *file)
{
	return file->is_test_code || path_may_have_inline_tests(file->ref.path);
}

static int index_one(void *data, size_t number, size_t worker, struct error *err)
{
	struct index_loader *loader = data;
	struct unindexed_file *pending = &loader->batch.items[number];
	struct source_file source = { pending->file->ref.path, buffer_text(&pending->text),
				      pending->text.length };

	if (memchr(source.text, '\0', source.length))
		source.length = 0;
	pending->file->index = file_index_of(&source, may_hold_tests(pending->file),
					     &loader->worker_arenas[worker]);
	return progress_step(loader->progress, "indexing the source", loader->done_count + number,
			     loader->file_count, err);
}

/* What was finished is cached also after cancelling, so that the next try goes on from there. */
static int index_batch(struct index_loader *loader, struct error *err)
{
	int rc = parallel_each(loader->batch.count, index_one, loader, err);
	struct buffer packed = { 0 };

	for (size_t i = 0; i < loader->batch.count; i++) {
		struct unindexed_file *pending = &loader->batch.items[i];

		buffer_release(&pending->text);
		if (!pending->cache_key || !pending->file->index.definition_count)
			continue;
		buffer_truncate(&packed, 0);
		file_index_code(&(struct codec){ .out = &packed }, &pending->file->index);
		cache_put(loader->cache, pending->cache_key, packed.data, packed.length);
	}
	cache_flush(loader->cache);
	buffer_release(&packed);
	loader->done_count += loader->batch.count;
	loader->batch.count = loader->batch_bytes = 0;
	return rc;
}

static bool take_cached(struct index_loader *loader, struct indexed_file *file, const char *key,
			struct buffer *packed)
{
	if (!key || !cache_get(packed, loader->cache, key))
		return false;

	struct codec codec = codec_reader(packed, loader->arena);

	file_index_code(&codec, &file->index);
	if (codec.failed)
		file->index = (struct file_index){ 0 };
	loader->done_count += !codec.failed;
	return !codec.failed;
}

static int load_file(struct index_loader *loader, struct indexed_file *file, struct buffer *packed,
		     struct error *err)
{
	struct unindexed_file pending = { .file = file };

	if (*file->ref.blob)
		pending.cache_key =
			arena_format(&loader->scratch, "index %s %d %" PRIx64, file->ref.blob,
				     may_hold_tests(file), language_version(file->ref.path));
	if (take_cached(loader, file, pending.cache_key, packed))
		return 0;
	/* A file that is too large, or that a partial clone lacks, is indexed as an empty one. */
	if (repo_read(&pending.text, loader->repo, &file->ref, INDEX_LIMIT_BYTES, err) < 0) {
		buffer_release(&pending.text);
		if (err->kind != ERR_FORMAT && err->kind != ERR_MISSING)
			return -1;
		pending.cache_key = NULL;
	}
	VEC_PUSH(loader->batch, pending);
	loader->batch_bytes += pending.text.length;
	return loader->batch_bytes > BATCH_BYTES ? index_batch(loader, err) : 0;
}

static int compare_files(const void *left, const void *right)
{
	const struct indexed_file *a = left, *b = right;

	return a->is_old != b->is_old ? a->is_old - b->is_old : strcmp(a->ref.path, b->ref.path);
}

static void add_file(struct source_index *index, struct indexed_file *files, struct file_ref ref,
		     bool is_old, const struct settings *settings, struct arena *arena)
{
	if (!ref.path || !ref.is_regular || !language_is_source(ref.path))
		return;
	ref.path = arena_strdup(arena, ref.path);
	files[index->file_count++] = (struct indexed_file){
		.ref = ref,
		.is_test_code = path_is_test_code(ref.path, settings),
		.is_old = is_old,
		.twin = NO_INDEX,
	};
	index->new_count += !is_old;
}

static struct indexed_file *find_file(const struct source_index *index, const char *path,
				      bool is_old)
{
	const struct indexed_file key = { .ref.path = path, .is_old = is_old };

	if (!path || !index->file_count)
		return NULL;
	return bsearch(&key, index->files, index->file_count, sizeof key, compare_files);
}

/* Vendored code is left out unless it changes. */
static struct indexed_file *list_files(struct source_index *index,
				       const struct file_list *old_files,
				       const struct change_list *changes,
				       const struct settings *settings, struct arena *arena)
{
	struct indexed_file *files =
		arena_array(arena, old_files->count + 2 * changes->count, sizeof *files);
	struct names changed = { 0 };

	*index = (struct source_index){ .files = files };
	for (size_t i = 0; i < changes->count; i++) {
		add_file(index, files, changes->items[i].old, true, settings, arena);
		add_file(index, files, changes->items[i].new, false, settings, arena);
		if (changes->items[i].old.path)
			names_add(&changed, changes->items[i].old.path);
	}
	for (size_t i = 0; i < old_files->count; i++)
		if (names_find(&changed, old_files->items[i].path) == NO_INDEX &&
		    !path_is_vendored(old_files->items[i].path))
			add_file(index, files, old_files->items[i], false, settings, arena);
	qsort(files, index->file_count, sizeof *files, compare_files);
	for (size_t i = 0; i < changes->count; i++) {
		struct indexed_file *old = find_file(index, changes->items[i].old.path, true);
		struct indexed_file *new = find_file(index, changes->items[i].new.path, false);

		if (old && new) {
			old->twin = (uint32_t)(new - files);
			new->twin = (uint32_t)(old - files);
		}
	}
	names_release(&changed);
	return files;
}

int source_index_load(struct source_index *out, struct repo *repo, struct cache *cache,
		      const struct file_list *old_files, const struct change_list *changes,
		      const struct settings *settings, struct arena *arena,
		      struct progress *progress, struct error *err)
{
	struct indexed_file *files = list_files(out, old_files, changes, settings, arena);
	struct index_loader loader = { .repo = repo,
				       .cache = cache,
				       .arena = arena,
				       .worker_arenas =
					       xcalloc(processor_count(), sizeof(struct arena)),
				       .file_count = out->file_count,
				       .progress = progress };
	struct buffer packed = { 0 };
	int rc = 0;

	for (size_t i = 0; rc == 0 && i < out->file_count; i++)
		rc = load_file(&loader, &files[i], &packed, err);
	if (rc == 0)
		rc = index_batch(&loader, err);
	for (size_t i = 0; i < out->file_count; i++) {
		files[i].first_definition = (uint32_t)out->definition_count;
		out->definition_count += files[i].index.definition_count;
	}
	for (size_t i = 0; i < loader.batch.count; i++)
		buffer_release(&loader.batch.items[i].text);
	for (size_t i = 0; i < processor_count(); i++)
		arena_absorb(arena, &loader.worker_arenas[i]);
	free(loader.worker_arenas);
	free(loader.batch.items);
	arena_release(&loader.scratch);
	buffer_release(&packed);
	return rc;
}

const struct indexed_file *source_index_find(const struct source_index *index, const char *path,
					     bool on_old_side)
{
	const struct indexed_file *old = on_old_side ? find_file(index, path, true) : NULL;

	return old ? old : find_file(index, path, false);
}

const struct indexed_file *source_index_file_of(const struct source_index *index,
						uint32_t definition)
{
	size_t low = 0, high = index->file_count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(index->files[middle].first_definition <= definition ? &low : &high) = middle;
	}
	return &index->files[low];
}

uint32_t indexed_file_definition_at(const struct indexed_file *file, uint32_t line)
{
	const struct definition *definitions = file->index.definitions;
	uint32_t low = 0, high = (uint32_t)file->index.definition_count;

	while (high - low > 1) {
		uint32_t middle = (low + high) / 2;

		*(definitions[middle].lines.first <= line ? &low : &high) = middle;
	}
	while (low && definitions[low].lines.last < line)
		low = definitions[low].parent;
	return file->first_definition + low;
}
