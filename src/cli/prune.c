/* "sooner prune": removes old data from the database. */
#include "config.h"

#include "sooner/cli.h"

#include "sooner/status.h"

#include <limits.h>
#include <math.h>
#include <time.h>

static const struct column columns[] = {
	{ "kind", "kind", COLUMN_TEXT },
	{ "name", "name", COLUMN_TEXT },
	{ "commit", NULL, COLUMN_TEXT },
};

static void add_row(struct table *table, const char *kind, const char *name, const char *commit)
{
	table_text(table, kind);
	table_text(table, name);
	table_text(table, commit);
}

static struct table plan_table(const struct prune_plan *plan, struct call *call)
{
	struct table table = { .columns = columns,
			       .column_count = COUNT_OF(columns),
			       .arena = &call->arena };

	for (size_t i = 0; i < plan->drops.commit_count; i++)
		add_row(&table, "coverage", plan->covered[i].version.name,
			plan->covered[i].version.id);
	for (size_t i = 0; i < plan->drops.cycle_count; i++)
		add_row(&table, "cycle", plan->cycles[i].name, plan->cycles[i].commit);
	for (size_t i = 0; i < plan->drops.test_count; i++)
		add_row(&table, "test", plan->drops.tests[i], NULL);
	if (plan->cache_bytes)
		add_row(&table, "cache", workspace_cache_path(call->workspace), NULL);
	return table;
}

static int read_rules(struct prune_rules *rules, const struct call *call, struct error *err)
{
	const char *age = call_option(call, "older-than");
	int coverage = -1, cycles = -1;
	double seconds = NAN;

	if (call_integer(&coverage, call, "keep-coverage", 0, INT_MAX, err) < 0 ||
	    call_integer(&cycles, call, "keep-cycles", 0, INT_MAX, err) < 0)
		return -1;
	if (age && !duration_parse(&seconds, age))
		return fail(err, ERR_USAGE, "--older-than takes a time such as 90d, not '%s'", age);
	*rules = (struct prune_rules){
		.keep_coverage = coverage < 0 ? SIZE_MAX : (size_t)coverage,
		.keep_cycles = cycles < 0 ? SIZE_MAX : (size_t)cycles,
		.before = (double)time(NULL) - seconds,
		.removed_tests = call_flag(call, "removed-tests"),
		.cache = call_flag(call, "cache"),
	};
	if (coverage < 0 && cycles < 0 && !age && !rules->removed_tests && !rules->cache)
		return fail(err, ERR_USAGE,
			    "say what to drop: --keep-coverage N, --keep-cycles N, --older-than "
			    "TIME, --removed-tests or --cache");
	return 0;
}

static int run_prune(struct call *call, struct error *err)
{
	bool confirmed = call_flag(call, "yes");
	struct prune_rules rules;
	struct prune_plan plan;

	if (read_rules(&rules, call, err) < 0 ||
	    prune_plan(&plan, call->workspace, &rules, &call->arena, &call->progress, err) < 0 ||
	    (confirmed && prune_apply(call->workspace, &plan, err) < 0))
		return -1;

	struct table table = plan_table(&plan, call);
	size_t count = table.cells.count / COUNT_OF(columns);

	if (call->format == FORMAT_JSON) {
		json_t *report = json_report(call->settings);

		json_object_set_new(report, "dropped", json_boolean(confirmed));
		json_object_set_new(report, "items", table_json(&table));
		json_print(report);
	} else if (call->format == FORMAT_CSV) {
		table_print(&table, FORMAT_CSV);
	} else if (count) {
		table_print(&table, FORMAT_TEXT);
		print_line(confirmed ? "Dropped %zu item%s."
				     : "Would drop %zu item%s; add --yes to do so.",
			   count, plural(count));
	} else {
		print_line("Nothing to drop.");
	}
	return STATUS_OK;
}

static const struct option_spec option_specs[] = {
	{ .name = "keep-coverage", .value = "N", .help = "keep the coverage of only N commits" },
	{ .name = "keep-cycles", .value = "N", .help = "keep only the newest N cycles" },
	{ .name = "older-than",
	  .value = "TIME",
	  .help = "drop older coverage and cycles, such as 90d" },
	{ .name = "removed-tests", .help = "drop tests that recent coverage and cycles lack" },
	{ .name = "cache", .help = "drop the cache of parsed files" },
	{ .name = "yes", .letter = 'y', .help = "really drop them" },
	{ 0 },
};

const struct command command_prune = {
	.name = "prune",
	.summary = "drop old coverage, old cycles, removed tests or the cache",
	.operands = "",
	.description =
		"Lists what the options would drop, and drops it only with --yes. The coverage "
		"nearest to HEAD stays, unless --keep-coverage is 0. What has no date is never "
		"taken as old.",
	.reports = true,
	.options = option_specs,
	.run = run_prune,
};
