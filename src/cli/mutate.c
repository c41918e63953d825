/* "sooner mutate": plants faults in a range's changes, and tells which of them tests find. */
#include "config.h"

#include "sooner/cli.h"
#include "sooner/execute.h"
#include "sooner/process.h"
#include "sooner/syntax.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct column columns[] = {
	{ "path", NULL, COLUMN_TEXT },	  { "line", NULL, COLUMN_COUNT },
	{ "column", NULL, COLUMN_COUNT }, { "before", NULL, COLUMN_TEXT },
	{ "after", NULL, COLUMN_TEXT },	  { "status", NULL, COLUMN_TEXT },
	{ "reached", NULL, COLUMN_FLAG }, { "killers", NULL, COLUMN_COUNT },
};

static struct table table_of(const struct planting_summary *summary, struct arena *arena)
{
	struct table table = { columns, COUNT_OF(columns), arena, { 0 } };

	for (size_t m = 0; m < summary->count; m++) {
		const struct mutant *mutant = &summary->mutants[m];

		table_text(&table, mutant->path);
		table_number(&table, mutant->line);
		table_number(&table, mutant->column);
		table_text(&table, mutant->before);
		table_text(&table, mutant->after);
		table_text(&table, mutant_status_name(mutant->status));
		table_number(&table, !mutant->is_unreached);
		table_number(&table, (double)mutant->killer_count);
	}
	return table;
}

/* Tests that run at once fail in any order, so the names are sorted. */
static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_json(struct call *call, const struct pair *pair,
		       const struct planting_summary *summary)
{
	struct table table = table_of(summary, &call->arena);
	json_t *report = json_pair_report(pair, call->settings), *mutants = table_json(&table);

	for (size_t m = 0; m < summary->count; m++) {
		size_t count = summary->mutants[m].killer_count;
		const char **names = arena_array(&call->arena, count, sizeof *names);

		for (size_t i = 0; i < count; i++)
			names[i] = summary->test_names[summary->mutants[m].killers[i]];
		qsort(names, count, sizeof *names, compare_names);
		json_object_set_new(json_array_get(mutants, m), "killed_by",
				    json_texts((struct text_list){ names, count }));
	}
	json_object_set_new(report, "possible", json_integer((json_int_t)summary->possible_count));
	json_object_set_new(report, "tried", json_integer((json_int_t)summary->tried_count));
	json_object_set_new(report, "left",
			    json_integer((json_int_t)(summary->sample_count - summary->count)));
	json_object_set_new(report, "seconds", json_number(summary->seconds));
	json_object_set_new(report, "mutants", mutants);
	json_print(report);
}

static const char *excerpt(const char *code, struct arena *arena)
{
	return syntax_excerpt(code, 0, strlen(code), arena);
}

static void print_survivors(const struct planting_summary *summary, bool are_unreached,
			    const char *title, struct arena *arena)
{
	for (size_t m = 0; m < summary->count; m++) {
		const struct mutant *mutant = &summary->mutants[m];

		if (mutant->status != MUTANT_SURVIVED || mutant->is_unreached != are_unreached)
			continue;
		if (title) {
			print_line("%s", "");
			print_line("%s", title);
		}
		title = NULL;
		print_line("  %s:%u:%u  '%s' became '%s'", mutant->path, mutant->line,
			   mutant->column, excerpt(mutant->before, arena),
			   excerpt(mutant->after, arena));
	}
}

static void print_text(struct call *call, const struct pair *pair,
		       const struct planting_summary *summary)
{
	size_t counts[MUTANT_INVALID + 1] = { 0 };

	print_pair_title(pair);
	if (!summary->possible_count) {
		print_line("No fault can be planted: no changed statement of production code "
			   "has a place for one.");
		return;
	}
	for (size_t m = 0; m < summary->count; m++)
		counts[summary->mutants[m].status]++;
	print_line("%zu planted fault%s of %zu possible: %zu killed, %zu survived, %zu timed out, "
		   "%zu invalid",
		   summary->count, plural(summary->count), summary->possible_count,
		   counts[MUTANT_KILLED], counts[MUTANT_SURVIVED], counts[MUTANT_TIMEOUT],
		   counts[MUTANT_INVALID]);
	if (summary->tried_count)
		print_line("Tried %zu in %s.", summary->tried_count,
			   duration_text(summary->seconds).text);
	else if (summary->count == summary->sample_count)
		print_line("All were stored already; --again tries them anew.");
	print_survivors(summary, false, "No test noticed these:", &call->arena);
	print_survivors(summary, true, "No passing test runs these:", &call->arena);
}

static int parse_planting(struct planting *out, const struct call *call, struct error *err)
{
	struct budget budget;
	int most = 0, jobs = 0;

	if (call_integer(&most, call, "most", 1, INT_MAX, err) < 0 ||
	    call_integer(&jobs, call, "jobs", 1, MOST_JOBS, err) < 0 ||
	    call_budget(&budget, call, err) < 0)
		return -1;
	if (budget.kind != BUDGET_NONE && (budget.kind != BUDGET_SECONDS || budget.amount <= 0))
		return fail(err, ERR_USAGE,
			    "--budget of mutate takes a time above 0, such as 10m; --most limits "
			    "the number of faults");
	*out = (struct planting){ .most = (size_t)most,
				  .budget_seconds = budget.kind == BUDGET_NONE ? 0 : budget.amount,
				  .jobs = (size_t)jobs,
				  .again = call_flag(call, "again"),
				  .command = call->trailing_command };
	return 0;
}

static void print_planted(struct call *call, const struct pair *pair,
			  const struct planting_summary *summary)
{
	size_t failing = summary->failing.count, left = summary->sample_count - summary->count;

	if (call->format == FORMAT_TEXT) {
		print_text(call, pair, summary);
	} else if (call->format == FORMAT_JSON) {
		print_json(call, pair, summary);
	} else {
		struct table table = table_of(summary, &call->arena);

		table_print(&table, FORMAT_CSV);
	}
	if (failing)
		print_note("left out %zu test%s that failed without a planted fault: %s%s", failing,
			   plural(failing), summary->failing.items[0], failing > 1 ? ", ..." : "");
	if (left)
		print_note("the budget ended with %zu fault%s left; mutate again to go on", left,
			   plural(left));
}

static int run_mutate(struct call *call, struct error *err)
{
	struct planting_summary summary;
	struct planting planting;
	struct pair *pair;

	if (parse_planting(&planting, call, err) < 0 ||
	    call_pair(&pair, call, PAIR_CHANGES, err) < 0)
		return -1;
	planting.pair = pair;
	progress_log_attach(&call->progress, execution_interval_seconds());
	process_cancel_on_signals(&call->progress);

	int rc = planting_run(&summary, call->workspace, &planting, &call->arena, &call->progress,
			      err);

	for (size_t i = 0; i < summary.notes.count; i++)
		print_note("%s", summary.notes.items[i]);
	if (rc == 0)
		print_planted(call, pair, &summary);
	else if (err->kind == ERR_CANCELLED)
		error_set(
			err, ERR_CANCELLED,
			"interrupted, with %zu more planted fault%s stored; mutate again to go on",
			summary.tried_count, plural(summary.tried_count));
	pair_free(pair);
	return rc;
}

const struct command command_mutate = {
	.name = "mutate",
	.summary = "plant faults in the changes, and record which tests find each",
	.operands = "[RANGE]",
	.description = "Makes one small wrong edit at a time to the statements that the range "
		       "changed or added, in a temporary checkout, and runs the tests that can "
		       "reach it. A fault that survives is a change that no test checks. It goes "
		       "on where an earlier call stopped.",
	.most_operands = 1,
	.takes_command = true,
	.reports = true,
	.options =
		(const struct option_spec[]){
			{ "most", 0, "N", "try a sample of N faults, spread over the changed units",
			  false },
			{ "budget", 0, "TIME", "stop after this time, such as 10m", false },
			{ "again", 0, NULL, "try also the faults that are stored already", false },
			{ "jobs", 'j', "N", "run N tests at once", false },
			{ NULL },
		},
	.run = run_mutate,
};
