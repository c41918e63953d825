/* The steps that load a pair, in their order, and what they hand each other. */
#ifndef SOONER_PAIR_LOAD_H
#define SOONER_PAIR_LOAD_H

#include "sooner/pair.h"
#include "sooner/references.h"
#include "sooner/syntax.h"

/* A larger file is not compared, and counts among a pair's other files. */
enum { SOURCE_LIMIT_BYTES = 8 << 20 };

struct pair_internals {
	atomic_size_t holders;
	struct arena arena;
	/* What curves count, with estimated reach. The first two are by enum coverage_weight. */
	struct line_values all_lines[2], changed_lines[2];
	struct sparse_matrix production_edit_tests; /* the rows of test code are empty */
};

/* Which part of a file is test code. */
struct test_code {
	bool is_whole_file;
	struct inline_tests inline_tests;
};

bool test_code_has_line(const struct test_code *code, uint32_t line);
bool test_code_has_unit(const struct test_code *code, enum unit_kind kind, struct line_span lines);
/* By the file's path and text alone, for where the suite is not known. */
struct test_code test_code_of(const struct source_file *file, const struct settings *settings,
			      struct arena *arena);
/* By unit. old_code and new_code are by file of the churn. */
bool *test_code_units(const struct churn *churn, const struct test_code *old_code,
		      const struct test_code *new_code, struct arena *arena);

/* A file that differs between a snapshot's commit and the pair's older side. */
struct drifted_file {
	const char *old_path, *new_path; /* NULL where it does not exist */
	struct line_move *moves;	 /* by old line; a file is an index into load.drift_paths */
	size_t move_count;
};

/* The files of one snapshot that differ on the older side. */
struct drift {
	VEC(struct drifted_file) files;
	struct names old_paths; /* beside files */
};

/* Lines of the older side that were written after some of the coverage was measured. */
struct unseen_lines {
	uint32_t path; /* in load.drift_paths */
	struct line_span lines;
};

/* What the database holds of one of the pair's coverage sources. */
struct source_data {
	struct coverage_snapshot snapshot; /* only its paths */
	const char *const *blobs;	   /* only for a commit that the clone lacks */
	struct drift drift;
};

/* Where a stored commit stands towards the two sides of the pair. */
struct stored_commit {
	struct commit_place from, to;
};

enum {
	CYCLE_PAST = 1,	   /* strategies may know it */
	CYCLE_OUTCOME = 2, /* run on the newer side */
	CYCLE_TOO_OLD = 4, /* past, but beyond the setting history.cycles; its runs are not read */
};

/* A cycle, a snapshot or a listing, taken as a sign that its tests existed at the time. */
struct sighting {
	enum { SIGHTING_LISTING, SIGHTING_SNAPSHOT, SIGHTING_CYCLE } kind;
	uint32_t index;			    /* among those of its kind */
	const struct stored_commit *commit; /* NULL for a cycle of no commit */
	const char *present_commit;	    /* has the commit's files; NULL if the clone has none */
	double time;			    /* of the commit, else of the cycle */
	const uint32_t *tests;		    /* of the catalog; NULL unless they were needed */
	size_t test_count;
	size_t depth;	 /* orders commits of one date: see struct commit_place */
	bool is_foreign; /* from another branch, and so of no account */
};

/* A function or a churned unit of the older side, which tests may be estimated to reach. */
struct estimated_code {
	const char *path;
	struct line_span lines;
	uint32_t body_line; /* the first that runs only when it is called */
	bool is_churned;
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
	struct text_list given_suite; /* empty if the suite is to be worked out */

	/* The newer side is the work tree or HEAD, so the suite is that side's, not the older's. */
	bool is_current;
	bool is_backtest;	    /* it must know nothing that came after its cycles */
	struct change_list changes; /* between the two sides */

	struct catalog catalog;
	uint64_t store_stamp; /* when the catalog was read */
	struct names commit_ids;
	struct stored_commit *commits; /* beside commit_ids */
	uint8_t *cycle_roles;	       /* CYCLE_ bits, by cycle of the catalog */
	struct placed_snapshots snapshots;
	struct coverage_snapshot *measured; /* beside snapshots, without paths */
	VEC(struct sighting) sightings;	    /* the newest first */
	/* By test of the catalog. NO_INDEX if it is gone or unknown, and so not in the suite. */
	uint32_t *last_sighting, *suite_test;
	bool *is_listed; /* by test of the catalog: a current listing holds it */
	/* By test of the catalog: the cases that it is the entry of. Has no rows if none has any.
	 */
	struct sparse_matrix entry_cases;
	uint32_t *measured_as; /* by test of the catalog: the entry whose coverage it takes */

	struct source_data *sources;	  /* beside the pair's coverage sources */
	struct coverage_snapshot covered; /* only the paths, of all sources together */
	struct names drift_paths;
	VEC(struct unseen_lines) unseen_lines;

	/* Beside the pair's coverage files. Outlines are there for changed files, or if whole. */
	const struct outline **outlines;
	/* Beside the coverage files, if whole; and beside the old sides of the churn's files. */
	const struct test_code *covered_test_code, *changed_test_code;
	struct file_list old_files; /* once load_old_files has run */

	struct source_index index; /* empty until load_index has run, which not every pair needs */
	struct written_tests written;	     /* comes with the index */
	struct test_roots roots;	     /* by test of the suite */
	const struct reference_graph *graph; /* NULL without the index */

	const uint32_t *first_unit; /* by coverage file, in the counts' all_units; if whole */
	const struct estimated_code *code;
	struct sparse_matrix code_tests; /* beside code: the tests estimated to reach each */
};

/* Those up to load_opened need the database to be open for reading. */

/* Places the stored commits, and reads the cycles from before the newer side and on it. */
int load_cycles(struct load *load, struct error *err);
/* Finds each test's last sighting, unless a listing shows that it is gone. */
int load_sightings(struct load *load, struct error *err);
/* Takes out the tests whose file or name has left the source since their last sighting. */
int drop_removed_tests(struct load *load, struct error *err);
/* A part of load_suite: lets the cases of an entry take its place in the suite, and its results. */
void split_entries(struct load *load);
/* Orders the suite, gives each test its coverage source, and finds the faults. */
int load_suite(struct load *load, struct error *err);
/* A part of load_suite: sets the durations, and their bits of flags. */
void load_durations(struct load *load, uint8_t *flags);
int load_sources(struct load *load, struct error *err);
/* Adds the tests that only the source knows: all, or those that are new since the last record. */
int add_written_tests(struct load *load, struct error *err);
/* Else only the coverage of the pair's changed files is needed. Needs the churn. */
bool needs_all_coverage(const struct pair *pair);
/* The data files that tests opened. */
int load_opened(struct load *load, struct error *err);
int load_drift(struct load *load, struct error *err);
/* The coverage, carried to the older side. Needs the churn, and reads the database again. */
int load_coverage(struct load *load, struct error *err);
/* load_drift and load_coverage, through the cache. */
int load_carried_coverage(struct load *load, struct error *err);
/* That, and the outlines beside the coverage files. */
int load_coverage_and_outlines(struct load *load, struct error *err);
/* Tells test code from production code, and counts the units of the latter. */
int load_test_code(struct load *load, struct error *err);
/* Which tests reach what. */
void load_reach(struct load *load);
/* Joins the changed data files to the edits. */
void load_changes_reach(struct load *load);
void load_line_values(struct load *load);
int load_references(struct load *load, struct error *err);
int load_mentions(struct load *load, struct error *err);
void load_change_features(struct load *load);
/* Needs the churn and the whole suite, and reads the database again. */
int load_mutants(struct load *load, struct error *err);
int load_estimate(struct load *load, struct error *err);
/* A part of load_estimate: adds load.code to the lines that curves count. */
void load_estimated_lines(struct load *load);

/* Fills in running, referring and by_mention. It needs the words. */
void load_edit_links(struct change_features *features, struct load *load);
/* Fills in the change features that are about words. It needs their families. */
void load_shared_words(struct change_features *features, struct load *load);

/* Takes the place of all steps before load_reach, for a workspace that has matrices. */
int load_matrices(struct load *load, struct error *err);

/* Indexes the source, once. */
int load_index(struct load *load, struct error *err);
/* In the index; NO_INDEX if the unit's file is not there. */
uint32_t definition_of_unit(const struct load *load, const struct churn_unit *unit);
/* Whether a test's first reference is a module that it merely stands in, among other tests. */
bool is_only_file_of_test(const struct load *load, uint32_t test, uint32_t definition);
/* Lists the files of the older side, once. */
int load_old_files(struct load *load, struct error *err);
/* Reads a file of the older side. out->path is NULL if there is none that can be source. */
int load_old_source(struct source_file *out, struct load *load, const char *path,
		    struct error *err);
/* Outlines files of the older side, through the cache. One that is no source gets no units. */
int outline_files(struct outline *out, struct load *load, const char *const *paths, size_t count,
		  enum granularity granularity, struct error *err);
/* The same for a file of any version. */
int outline_file(struct outline *out, struct load *load, const struct file_ref *file,
		 struct error *err);
/* The tests of one of the placed snapshots, read when first asked for. */
int load_measured(const struct coverage_snapshot **out, struct load *load, size_t snapshot,
		  struct error *err);
/* The commit whose source a sighting saw; without one, that which was current at its date. */
int sighted_commit(const char **out, const struct sighting *sighting, struct load *load,
		   struct error *err);
/* NULL for NULL. */
const struct stored_commit *stored_commit(const struct load *load, const char *id);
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
	const struct change_list *changes; /* of the range, if they are known already */
	struct cache *cache;		   /* keeps the churn; may be NULL */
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
