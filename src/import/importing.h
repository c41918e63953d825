/* One import on its way from files to the database. */
#ifndef SOONER_IMPORT_IMPORTING_H
#define SOONER_IMPORT_IMPORTING_H

#include "sooner/import.h"

struct importing {
	struct import_outcome *out;
	struct workspace *workspace;
	const struct import_options *options;
	const struct settings *settings;
	struct arena *arena; /* the outcome's */
	struct arena scratch;
	struct report *report;
	struct report mutation_report; /* apart, since its tests are only killers */
	bool head_by_default;
	/* The report's cycles whose names come from a file or folder, and so identify nothing. */
	struct index_map labelled;
	VEC(struct store_batch) batches;
	VEC(const char *) notes;
};

struct importing importing_start(struct import_outcome *out, struct workspace *workspace,
				 struct report *report, const struct import_options *options,
				 struct arena *arena);
void importing_note(struct importing *importing, const char *fmt, ...) PRINTF_LIKE(2, 3);
/* Unless rc tells of a failure or this is a dry run, stores everything. Returns the outcome. */
int importing_finish(struct importing *importing, int rc, struct error *err);

/*
 * Sets (*matches)[i] to the index in files, those of out->version, of reported path i; it is
 * negative if the path is left out. Fails if all are. what names the paths' source in that message.
 */
int importing_match_paths(ptrdiff_t **matches, struct file_list *files, struct importing *importing,
			  const struct names *reported, const char *what, struct error *err);
/* Takes the mutants of the report that was read from path. */
int importing_add_mutants(struct importing *importing, const struct report *from, const char *path,
			  struct error *err);
/* Makes them the planted faults of every pair that ends at out->version. */
int importing_mutants(struct store_batch *out, struct importing *importing, struct error *err);
/* Matches the report's paths to the files of out->version, and packs their coverage. */
int importing_coverage(struct new_snapshot *out, struct importing *importing, struct error *err);
/* Adds from's lines to into. tests renumbers the tests, and may be NULL. */
void hits_absorb(struct line_hits *into, const struct line_hits *from, const uint32_t *tests);

#endif
