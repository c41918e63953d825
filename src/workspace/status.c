#include "config.h"

#include "sooner/status.h"

#include "status_survey.h"

enum { MOST_ADVICE = 4 };

static bool has_current_cycle(const struct database_survey *survey)
{
	for (size_t c = 0; c < survey->catalog.cycle_count; c++)
		if (survey_is_current(survey, &survey->catalog.cycles[c]))
			return true;
	return false;
}

/* Results from the coverage's own commit are the fair comparison, if there are any. */
static int find_unjoined(struct database_status *out, struct database_survey *survey,
			 size_t recent_count, struct error *err)
{
	const struct catalog *catalog = &survey->catalog;
	uint8_t *seen = arena_array(survey->arena, catalog->test_count, sizeof *seen);

	if (!survey->current || catalog->cycle_count == 0)
		return 0;
	if (survey_mark_measured(seen, survey, survey->current, err) < 0 ||
	    survey_mark_results(seen, survey, has_current_cycle(survey) ? 0 : recent_count, err) <
		    0)
		return -1;
	out->only_in_results = survey_tests(survey, seen, SEEN_MEASURED | SEEN_RUN, SEEN_RUN);
	/* The results of tests whose coverage a refresh has carried are older. */
	if (survey_mark_results(seen, survey, recent_count, err) < 0)
		return -1;
	out->only_in_coverage =
		survey_tests(survey, seen, SEEN_MEASURED | SEEN_LISTED, SEEN_MEASURED);
	return 0;
}

static const char *coverage_advice(const struct database_status *status, struct arena *arena)
{
	if (status->covered_count == 0)
		return "Reach is only estimated from the source. 'sooner collect' would add "
		       "measured "
		       "reach, durations, and the changes that no test runs; 'sooner import FILE' "
		       "reads a report.";
	if (!status->nearest)
		return "No coverage belongs to HEAD or an ancestor of it: run 'sooner collect', or "
		       "fetch more history if this clone is shallow.";
	if (status->nearest->behind_head)
		return arena_format(
			arena, "The coverage is %u commit%s old; 'sooner collect' renews it.",
			status->nearest->behind_head, plural(status->nearest->behind_head));
	return NULL;
}

static struct text_list advise(const struct database_status *status, bool has_repo,
			       struct arena *arena)
{
	const char **advice = arena_array(arena, MOST_ADVICE, sizeof *advice);
	size_t count = 0;

	if (has_repo && (advice[count] = coverage_advice(status, arena)))
		count++;
	if (status->cycle_count == 0)
		advice[count++] =
			"Add durations and failures with 'sooner run', or import results, "
			"such as JUnit XML or a CSV of CI history.";
	if (status->only_in_coverage.count && status->only_in_results.count)
		advice[count++] = "If those are the same tests, give them the same names in both "
				  "reports; sooner-database(5) says how names are joined.";
	if (has_repo && status->test_count)
		advice[count++] = "See the order with 'sooner rank', or explore it with 'sooner'.";
	else if (status->cycle_count)
		advice[count++] = "Compare the strategies on this history with 'sooner replay'.";
	return (struct text_list){ advice, count };
}

int workspace_status(struct database_status *out, struct workspace *workspace, struct arena *arena,
		     struct progress *progress, struct error *err)
{
	const char *path = workspace_database_path(workspace);
	struct database_survey survey;

	if (survey_begin(&survey, workspace, arena, progress, err) < 0)
		return -1;
	*out = (struct database_status){
		.path = arena_strdup(arena, path),
		.exists = file_exists(path),
		.bytes = survey_file_bytes(path),
		.cache_bytes = survey_file_bytes(workspace_cache_path(workspace)),
		.test_count = survey.catalog.test_count,
		.covered = survey.covered,
		.covered_count = survey.catalog.covered_count,
		.nearest = survey.nearest,
		.cycle_count = survey.catalog.cycle_count,
	};

	int rc = store_read_check(survey.store, err);

	if (rc == 0)
		rc = find_unjoined(out, &survey,
				   (size_t)workspace_settings(workspace)->history.recent, err);
	store_read_end(survey.store);
	if (out->cycle_count) {
		out->first_cycle = survey.catalog.cycles[0];
		out->last_cycle = survey.catalog.cycles[out->cycle_count - 1];
	}
	static const char *const matrix_advice[] = {
		"These are matrices: see their order with 'rank', score it with 'eval', or leave "
		"out the command to explore."
	};

	out->advice = workspace_has_matrices(workspace)
			      ? (struct text_list){ matrix_advice, 1 }
			      : advise(out, workspace_has_repo(workspace), arena);
	return rc;
}
