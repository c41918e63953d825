/* Coverage that is joined from several sources is slow to carry, so the result is cached. */
#include "config.h"

#include "load.h"

/* All that load_drift and load_coverage leave for the later steps. */
struct carried_coverage {
	uint64_t inputs;
	struct file_coverage *files;
	struct unseen_lines *unseen_lines;
	const char **drift_paths;
	size_t file_count, unseen_count, drift_path_count, unmeasured_units;
};

static void code_file(struct codec *codec, struct file_coverage *file)
{
	file->path = codec_text(codec, file->path);
	CODEC_ITEMS(codec, file->group_of_line, file->line_count);
	if (file->instructions)
		CODEC_ITEMS(codec, file->instructions, file->line_count);
	CODEC_ITEMS(codec, file->row_test, file->row_count);
	CODEC_ITEMS(codec, file->rows, file->row_count * file->row_words);
}

static void code_carried(struct codec *codec, struct carried_coverage *carried)
{
	CODEC_ITEMS(codec, carried->files, carried->file_count);
	for (size_t i = 0; !codec->failed && i < carried->file_count; i++)
		code_file(codec, &carried->files[i]);
	CODEC_ITEMS(codec, carried->unseen_lines, carried->unseen_count);
	CODEC_ITEMS(codec, carried->drift_paths, carried->drift_path_count);
	for (size_t i = 0; !codec->failed && i < carried->drift_path_count; i++)
		carried->drift_paths[i] = codec_text(codec, carried->drift_paths[i]);
}

/* A hash of all that the result depends on. */
static uint64_t inputs_of(const struct load *load)
{
	const struct pair *pair = load->pair;
	uint64_t hash = load->store_stamp;

	for (size_t s = 0; s < pair->coverage.source_count; s++) {
		const struct placed_snapshot *placed = &pair->coverage.sources[s].snapshot;

		hash = hash_combine(hash, hash_text(placed->commit));
		hash = hash_combine(hash, placed->origin * 2U + placed->is_present);
	}
	hash = hash_bytes(load->suite_test, load->catalog.test_count * sizeof(uint32_t), hash);
	hash = hash_bytes(pair->suite.source, pair->suite.count * sizeof(uint32_t), hash);
	if (load->entry_cases.row_count)
		hash = hash_bytes(load->measured_as, load->catalog.test_count * sizeof(uint32_t),
				  hash);
	for (size_t i = 0; !needs_all_coverage(pair) && i < pair->churn->file_count; i++)
		if (pair->churn->files[i].old.path)
			hash = hash_combine(hash, hash_text(pair->churn->files[i].old.path));
	return hash;
}

static bool restore(struct load *load, const struct buffer *packed, uint64_t inputs)
{
	struct pair_coverage *coverage = &load->pair->coverage;
	struct codec codec = codec_reader(packed, load->arena);
	struct carried_coverage *carried = codec_array(&codec, NULL, 1, sizeof *carried);

	if (!carried || carried->inputs != inputs)
		return false;
	code_carried(&codec, carried);
	if (codec.failed)
		return false;
	coverage->files = carried->files;
	coverage->file_count = carried->file_count;
	coverage->unmeasured_units = carried->unmeasured_units;
	for (size_t i = 0; i < carried->unseen_count; i++)
		VEC_PUSH(load->unseen_lines, carried->unseen_lines[i]);
	for (size_t i = 0; i < carried->drift_path_count; i++)
		names_add(&load->drift_paths, carried->drift_paths[i]);
	return true;
}

static void pack(struct buffer *packed, struct load *load, uint64_t inputs)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct codec codec = { .out = packed };
	struct carried_coverage carried = {
		.inputs = inputs,
		.files = (struct file_coverage *)coverage->files,
		.file_count = coverage->file_count,
		.unseen_lines = load->unseen_lines.items,
		.unseen_count = load->unseen_lines.count,
		.drift_paths = load->drift_paths.items,
		.drift_path_count = load->drift_paths.count,
		.unmeasured_units = coverage->unmeasured_units,
	};

	buffer_truncate(packed, 0);
	codec_array(&codec, &carried, 1, sizeof carried);
	code_carried(&codec, &carried);
}

int load_carried_coverage(struct load *load, struct error *err)
{
	const struct pair *pair = load->pair;

	if (pair->coverage.source_count < 2 || !load->store_stamp)
		return load_drift(load, err) < 0 ? -1 : load_coverage(load, err);

	struct cache *cache = workspace_cache(load->workspace);
	/* The inputs are not in the key, so that a new result takes the place of the last. */
	const char *key = arena_format(&load->scratch, "coverage %s %s", pair->range.from.id,
				       needs_all_coverage(pair) ? "all" : "changed");
	uint64_t inputs = inputs_of(load);
	struct buffer packed = { 0 };
	int rc = 0;

	if (!cache_get(&packed, cache, key) || !restore(load, &packed, inputs)) {
		rc = load_drift(load, err) < 0 ? -1 : load_coverage(load, err);
		if (rc == 0 && store_stamp(load->store) == load->store_stamp) {
			pack(&packed, load, inputs);
			cache_put(cache, key, packed.data, packed.length);
			cache_flush(cache);
		}
	}
	buffer_release(&packed);
	return rc;
}
