#include "config.h"

#include "sooner/evaluate.h"

#include "sooner/formats.h"

#include <math.h>

void ranking_score(double scores[SCORE_COUNT], const struct ranking *ranking,
		   const struct sparse_matrix *faults, struct arena *arena)
{
	const struct suite *suite = &ranking->weighted->pair->suite;
	struct curve found =
		curve_of_targets(ranking->order, suite->count, suite->seconds, faults, arena);
	size_t first = curve_first_gain(&found);
	bool fails = first<suite->count, timed = suite->timed_count> 0;
	double seconds = 0;

	for (size_t i = 0; fails && i <= first; i++)
		seconds += suite->seconds[ranking->order[i]];
	scores[SCORE_APSC] =
		weighted_pair_curve(ranking->weighted, ranking->order, CURVE_ALL_LINES, arena).area;
	scores[SCORE_APFD] = found.area;
	scores[SCORE_APFDC] = timed ? found.time_area : NAN;
	scores[SCORE_FIRST_POSITION] = fails ? (double)first + 1 : NAN;
	scores[SCORE_FIRST_SECONDS] = fails && timed ? seconds : NAN;
	scores[SCORE_FIRST_SHARE] = scores[SCORE_FIRST_SECONDS] / suite->total_seconds;
}

int pair_read_faults(struct sparse_matrix *out, size_t *missed, const struct pair *pair,
		     const char *path, struct arena *arena, struct error *err)
{
	struct sparse_builder joined = { 0 };
	struct report report = { 0 };
	struct sparse_matrix listed = { 0 };
	int rc = faults_read(&listed, &report, path, err);
	uint32_t *suite_test = arena_array(arena, report.tests.count, sizeof *suite_test);

	*missed = 0;
	if (rc == 0)
		aliases_match(suite_test, report.tests.items, report.tests.count, pair->suite.names,
			      pair->suite.count);
	for (uint32_t fault = 0; rc == 0 && fault < listed.row_count; fault++) {
		const uint32_t *tests = sparse_row(&listed, fault);
		size_t before = joined.cells.count;

		for (size_t i = 0; i < sparse_row_size(&listed, fault); i++)
			if (suite_test[tests[i]] != NO_INDEX)
				sparse_add(&joined, fault, suite_test[tests[i]]);
		*missed += joined.cells.count == before;
	}
	if (*missed && *missed == listed.row_count)
		rc = fail(err, ERR_FORMAT,
			  "%s: none of its tests is in the suite; it has '%s' where the suite has "
			  "'%s'",
			  path, report.tests.items[listed.items[0]].name, pair->suite.names[0]);
	*out = sparse_finish(&joined, listed.row_count, pair->suite.count, arena);
	report_release(&report);
	return rc;
}
