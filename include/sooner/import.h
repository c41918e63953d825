/* Putting reports, report files and other databases into a workspace's database. */
#ifndef SOONER_IMPORT_H
#define SOONER_IMPORT_H

#include "sooner/formats.h"
#include "sooner/matrix.h"
#include "sooner/workspace.h"

/* Which results form one cycle, where their files name none. */
enum cycle_split { CYCLE_PER_CALL, CYCLE_PER_FILE, CYCLE_PER_FOLDER };

/* {0} gives the defaults. */
struct import_options {
	/* A revision. NULL is HEAD to import_files, and no commit to import_report. */
	const char *at;
	/* For results that name no cycle. Those of one name and commit become one cycle. */
	const char *cycle;
	double started;			 /* seconds since 1970; 0 to take it from the report */
	const struct settings *settings; /* NULL for the workspace's */
	struct progress *progress;

	/* Only for import_files. */
	const char *test; /* owns all the coverage */
	enum cycle_split split;
	bool is_complete; /* the files hold the whole suite */
	bool dry_run;	  /* only counts, and needs no repository */
};

struct imported_file {
	const char *path, *format;
	struct report_counts counts;
};

/* All of it lives in the arena. */
struct import_outcome {
	const struct imported_file *files;
	size_t file_count;
	struct version version; /* what at stood for; its id is "" if nothing was stored there */
	size_t measured_tests, matched_files, mutant_count;
	struct text_list unmatched, ambiguous; /* paths, as the report spells them */
	struct text_list notes;		       /* sentences for the user, also about those paths */
	struct store_changes changes;
};

/*
 * Each call is one transaction, and a failure leaves the database as it was. Coverage needs a
 * commit. The report is finished and may be rearranged; the caller still releases it.
 */
int import_report(struct import_outcome *out, struct workspace *workspace, struct report *report,
		  const struct import_options *options, struct arena *arena, struct error *err);
/* paths are report files, sooner databases, or folders of them. */
int import_files(struct import_outcome *out, struct workspace *workspace, struct text_list paths,
		 const struct import_options *options, struct arena *arena, struct error *err);

struct matrix_files {
	const char *coverage, *faults; /* either may be NULL */
	enum test_axis axis;
	bool dry_run;
};

/* Each replaces the stored matrix of its kind. The database must hold no commit's coverage. */
int import_matrices(struct import_outcome *out, struct workspace *workspace,
		    const struct matrix_files *files, struct arena *arena, struct error *err);

#endif
