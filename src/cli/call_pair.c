/* Loads the pair that a command line names. */
#include "config.h"

#include "sooner/cli.h"

int call_pair(struct pair **out, struct call *call, enum pair_depth depth, struct error *err)
{
	const char *text = call->operands.count ? call->operands.items[0] : NULL;
	struct range range;

	*out = NULL;
	if (workspace_range(&range, call->workspace, text, err) < 0)
		return -1;
	return pair_load(out, call->workspace, &range, depth, call->settings, &call->progress, err);
}

int pair_require_tests(const struct pair *pair, struct error *err)
{
	if (pair->suite.count)
		return 0;
	return fail(err, ERR_MISSING,
		    "no tests are known at or before %s; record them with 'sooner collect', or "
		    "read reports with 'sooner import'",
		    pair->range.from.name);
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
			    !coverage->present
				    ? json_null()
				    : json_pack("{s:s, s:I, s:I}", "commit", coverage->version.id,
						"age_commits", (json_int_t)coverage->age_commits,
						"unmeasured_units",
						(json_int_t)coverage->unmeasured_units));
	return report;
}

void print_pair_title(const struct pair *pair)
{
	print_line("%s..%s: %zu changed, %zu deleted, %zu added", pair->range.from.name,
		   pair->range.to.name, pair->unit_count[UNIT_CHANGED],
		   pair->unit_count[UNIT_DELETED], pair->unit_count[UNIT_ADDED]);
}
