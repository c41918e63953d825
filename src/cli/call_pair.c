/* Loads the pair that a command line names. */
#include "config.h"

#include "sooner/cli.h"

#include "sooner/matrix.h"
#include "sooner/triage.h"

/* With the true change unknown, leaving tests out would be blind. */
static int check_history(const struct range *range, const struct call *call, struct error *err)
{
	static const char problem[] =
		"this shallow clone lacks the commit that the change is measured from; "
		"run 'git fetch --unshallow' (in GitHub Actions, set fetch-depth: 0), or name a "
		"range";

	if (!range->lacks_history)
		return 0;
	if (call_flag(call, "budget") || call_flag(call, "confidence"))
		return fail(err, ERR_MISSING, "%s", problem);
	print_note("%s", problem);
	return 0;
}

static void note_doubts(const struct pair *pair)
{
	const char *example = NULL;
	size_t unseen = 0;

	if (coverage_is_borrowed(&pair->coverage))
		print_note("there is no coverage of %s or before, so that of %s is borrowed",
			   pair->range.from.name, pair->coverage.sources->snapshot.version.name);
	for (size_t test = pair->suite.count; test--;) {
		unseen += (pair->suite.flags[test] & TEST_UNSEEN) != 0;
		example = pair->suite.flags[test] & TEST_UNSEEN ? pair->suite.names[test] : example;
	}
	if (unseen)
		print_note("%zu test%s, such as %s, " UNSEEN_REMARK, unseen, plural(unseen),
			   example);
}

void call_note_weight(struct call *call, const struct pair *pair, const struct settings *settings)
{
	const char *warning = coverage_weight_warning(&pair->coverage, settings);

	if (!warning || call->has_noted_weight)
		return;
	print_note("coverage.weight is instructions, but %s", warning);
	call->has_noted_weight = true;
}

int call_pair(struct pair **out, struct call *call, enum pair_depth depth, struct error *err)
{
	return call_pair_named(out, call, call->operands.count ? call->operands.items[0] : NULL,
			       depth, call->settings, err);
}

int call_pair_named(struct pair **out, struct call *call, const char *text, enum pair_depth depth,
		    const struct settings *settings, struct error *err)
{
	struct range range;

	*out = NULL;
	if (workspace_range(&range, call->workspace, text, err) < 0 ||
	    check_history(&range, call, err) < 0 ||
	    pair_load(out, call->workspace, &range, depth, settings, &call->progress, err) < 0)
		return -1;
	note_doubts(*out);
	call_note_weight(call, *out, settings);
	return 0;
}

int pair_require_tests(const struct pair *pair, struct error *err)
{
	if (pair->suite.count)
		return 0;
	return fail(
		err, ERR_MISSING,
		"no tests are known at or before %s: the source has none in a form that sooner "
		"reads; 'sooner collect' asks the test runner, and 'sooner import' reads reports",
		pair->range.from.name);
}

static json_t *coverage_json(const struct pair_coverage *coverage)
{
	const struct placed_snapshot *nearest = &coverage->sources->snapshot;
	json_t *sources = json_array();

	for (size_t i = 0; i < coverage->source_count; i++) {
		const struct coverage_source *source = &coverage->sources[i];

		json_array_append_new(sources, json_pack("{s:s, s:I, s:I}", "commit",
							 source->snapshot.commit, "age_commits",
							 (json_int_t)source->snapshot.age_commits,
							 "tests", (json_int_t)source->test_count));
	}
	return json_pack("{s:s, s:I, s:I, s:b, s:o}", "commit", nearest->version.id, "age_commits",
			 (json_int_t)nearest->age_commits, "unmeasured_units",
			 (json_int_t)coverage->unmeasured_units, "borrowed",
			 coverage_is_borrowed(coverage), "sources", sources);
}

json_t *json_pair_report(const struct pair *pair, const struct settings *settings)
{
	const struct pair_coverage *coverage = &pair->coverage;
	const struct range *range = &pair->range;
	json_t *report = json_report(settings);

	json_object_set_new(report, "from", json_text(range->from.id));
	json_object_set_new(report, "to",
			    json_text(range->to.is_work_tree ? range->to.name : range->to.id));
	json_object_set_new(report, "from_name", json_text(range->from.name));
	json_object_set_new(report, "to_name", json_text(range->to.name));
	json_object_set_new(report, "coverage",
			    coverage->present ? coverage_json(coverage) : json_null());
	if (pair->estimate.test_count)
		json_object_set_new(report, "estimated_tests",
				    json_integer((json_int_t)pair->estimate.test_count));
	return report;
}

json_t *json_ranking_report(const struct ranking *ranking, const struct settings *settings)
{
	json_t *report = json_pair_report(ranking->weighted->pair, settings);

	json_object_set_new(report, "strategy", json_text(ranking->strategy->name));
	json_object_set_new(report, "approximate_after",
			    ranking->approximate_after
				    ? json_integer((json_int_t)ranking->approximate_after)
				    : json_null());
	return report;
}

void call_note_approximation(struct call *call, const struct ranking *ranking)
{
	if (ranking->approximate_after)
		print_note("on so many tests, %s", ranking_approximation(ranking, &call->arena));
}

void print_pair_title(const struct pair *pair)
{
	if (matrix_is_id(pair->range.from.id)) {
		print_line("Matrices: %zu tests, %zu items covered, %zu faults found",
			   pair->suite.count, pair->unchanged_count, pair->faults.row_count);
		return;
	}
	print_line("%s..%s: %zu changed, %zu deleted, %zu added", pair->range.from.name,
		   pair->range.to.name, pair->unit_count[UNIT_CHANGED],
		   pair->unit_count[UNIT_DELETED], pair->unit_count[UNIT_ADDED]);
}

void pair_note_estimates(const struct pair *pair, void (*print)(const char *fmt, ...))
{
	if (pair->estimate.test_count)
		print("~ reach is estimated from the source for %zu of %zu test%s; 'sooner "
		      "collect' measures it",
		      pair->estimate.test_count, pair->suite.count, plural(pair->suite.count));
}
