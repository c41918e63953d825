/* The steps that load a pair, in their order, and what they hand each other. */
#ifndef SOONER_PAIR_LOAD_H
#define SOONER_PAIR_LOAD_H

#include "sooner/change_features.h"
#include "sooner/pair.h"

/* A larger file is not compared, and counts among a pair's other files. */
enum { SOURCE_LIMIT_BYTES = 8 << 20 };

struct pair_internals {
	atomic_size_t holders;
	struct arena arena;
	/* By enum coverage_weight. */
	struct line_values all_lines[2], changed_lines[2];
};

/* A file that changed between the commit of the coverage and the pair's older side. */
struct drifted_file {
	const char *old_path, *new_path; /* NULL where it does not exist */
	struct line_move *moves;	 /* by old line, to one of these files */
	struct line_span *edited;	 /* new lines that no coverage has seen */
	size_t move_count, edited_count;
	size_t unit_count; /* changed or added */
};

struct load {
	struct pair *pair;
	struct arena *arena; /* the pair's */
	struct arena scratch;
	struct workspace *workspace;
	struct repo *repo;
	struct store *store;
	const struct settings *settings;
	struct progress *progress;
	uint32_t first_unknown_cycle; /* NO_INDEX if all are known */

	struct catalog catalog;
	struct coverage_snapshot snapshot;
	uint32_t *suite_test; /* by test of the catalog; NO_INDEX if not in the suite */
	const struct drifted_file *drift;
	size_t drift_count;

	/* Beside the pair's coverage files. Outlines are there for changed files, or if whole. */
	const struct outline **outlines;
	struct file_list old_files; /* once load_old_files has run */
};

/* Finds the commit whose coverage serves the pair, and reads what was recorded there. */
int load_snapshot(struct load *load, struct error *err);
int load_drift(struct load *load, struct error *err);
/* Loads the suite, the cycles from before the newer side, and the tests that fail on that side. */
int load_suite(struct load *load, struct error *err);
/* The coverage, carried forward to the older side. Needs the churn. */
int load_coverage(struct load *load, struct error *err);
int load_outlines(struct load *load, struct error *err);
/* Which tests reach what. */
void load_reach(struct load *load);
void load_line_values(struct load *load);
int load_mentions(struct load *load, struct error *err);
int load_change_features(struct load *load, struct error *err);

/* Where a test is written, on the older side. path is NULL if that is unknown. */
struct test_body {
	const char *path;
	struct line_span lines;
};

/* Fills in bodies, which is by test and starts zeroed. */
int load_test_bodies(struct test_body *bodies, struct load *load, struct error *err);
/* Fills in the change features' words, edit_words, word_tests, centrality and word_count. */
int load_shared_words(struct change_features *features, struct load *load,
		      const struct test_body *bodies, struct error *err);

/* Lists the files of the older side, once. */
int load_old_files(struct load *load, struct error *err);
/* Reads a file of the older side. out->path is NULL if there is none that can be source. */
int load_old_source(struct source_file *out, struct load *load, const char *path,
		    struct error *err);
/* Outlines files of the older side, through the cache. One that is no source gets no units. */
int outline_files(struct outline *out, struct load *load, const char *const *paths, size_t count,
		  enum granularity granularity, struct error *err);
bool snapshot_has(const struct coverage_snapshot *snapshot, const char *path);

/* Gathers the tests that ran some lines of one file, for many targets in one pass. */
struct probe {
	const struct file_coverage *file;
	struct sparse_builder group_targets;
};

void probe_add(struct probe *probe, uint32_t target, uint32_t line);
/* Adds a cell (target, test) for each test that ran a line of a target. Releases the probe. */
void probe_finish(struct sparse_builder *out, struct probe *probe, size_t target_count);

/* What two versions differ in. */
struct range_diff {
	struct churn *churn;
	struct text_list other_files;
};

struct compare_options {
	const struct settings *settings;
	/* Its files count as source, whatever their names. May be NULL. */
	const struct coverage_snapshot *snapshot;
	struct cache *cache; /* keeps the churn; may be NULL */
	struct progress *progress;
};

/* The caller frees out->churn. */
int sources_compare(struct range_diff *out, struct repo *repo, const struct range *range,
		    const struct compare_options *options, struct arena *arena, struct error *err);
/* Leaves both paths NULL unless every side that exists is text. */
int change_read(struct file_change *out, struct repo *repo, const struct changed_file *file,
		struct arena *arena, struct error *err);
/* out->path is NULL for a link, a submodule, and a binary or huge file. */
int source_read(struct source_file *out, struct repo *repo, const struct file_ref *file,
		struct arena *arena, struct error *err);

#endif
