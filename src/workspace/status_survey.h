/* A survey of what the database holds, in one read transaction, for both status and prune. */
#ifndef SOONER_WORKSPACE_STATUS_SURVEY_H
#define SOONER_WORKSPACE_STATUS_SURVEY_H

#include "sooner/status.h"

struct database_survey {
	struct store *store;
	struct catalog catalog;
	struct covered_commit *covered; /* oldest first */
	const struct covered_commit *nearest;
	const struct covered_commit *current; /* the nearest, else the newest; or NULL */
	struct arena *arena;
};

/* On success, the caller ends the store's read. */
int survey_begin(struct database_survey *out, struct workspace *workspace, struct arena *arena,
		 struct progress *progress, struct error *err);

enum { SEEN_MEASURED = 1, SEEN_LISTED = 2, SEEN_RUN = 4 };

/* The survey_mark_ functions set SEEN_ flags in seen, which has an entry for each test. */
int survey_mark_measured(uint8_t *seen, struct database_survey *survey,
			 const struct covered_commit *commit, struct error *err);
/* Marks the tests of the listing that was stored last. */
int survey_mark_listed(uint8_t *seen, struct database_survey *survey, struct error *err);
/* Marks the cycles at the current commit, and the newest recent_count of all. */
int survey_mark_results(uint8_t *seen, struct database_survey *survey, size_t recent_count,
			struct error *err);
/* The names of the tests whose marks, within the mask, are those wanted. */
struct text_list survey_tests(const struct database_survey *survey, const uint8_t *seen,
			      unsigned mask, unsigned wanted);
bool survey_is_current(const struct database_survey *survey, const struct cycle *cycle);
/* 0 if there is no such file. path may be NULL. */
size_t survey_file_bytes(const char *path);

#endif
