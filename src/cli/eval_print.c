/* The tables of "sooner eval", as text, CSV and JSON. */
#include "config.h"

#include "eval.h"

#include <math.h>
#include <string.h>

/* Of the unscored pairs that share a reason, text names only so many. */
enum { MOST_NAMED_PAIRS = 6 };

/* The groups of columns that a table of strategies can have. */
enum { WITH_MEANS = 1, WITH_SPREAD = 2, WITH_COMPARISON = 4 };

static const struct column score_columns[] = {
	[SCORE_APSC] = { "apsc", "APSC", COLUMN_NUMBER },
	[SCORE_APFD] = { "apfd", "APFD", COLUMN_NUMBER },
	[SCORE_APFDC] = { "apfdc", "APFDc", COLUMN_NUMBER },
	[SCORE_FIRST_POSITION] = { "first_failure_position", "first failure at", COLUMN_NUMBER },
	[SCORE_FIRST_SECONDS] = { "first_failure_seconds", "after", COLUMN_SECONDS },
	[SCORE_FIRST_SHARE] = { "first_failure_time_share", "of the time", COLUMN_SHARE },
};

static const struct column spread_columns[] = {
	{ "spread", "spread", COLUMN_NUMBER },
	{ "least", "least", COLUMN_NUMBER },
	{ "most", "most", COLUMN_NUMBER },
};

static const struct column comparison_columns[] = {
	{ "baseline", NULL, COLUMN_TEXT },
	{ "compared_pairs", NULL, COLUMN_COUNT },
	{ "reordered_pairs", "reordered", COLUMN_COUNT },
	{ "difference", "difference", COLUMN_NUMBER },
	{ "difference_low", "95% from", COLUMN_NUMBER },
	{ "difference_high", "to", COLUMN_NUMBER },
	{ "p", "p", COLUMN_NUMBER },
	{ "p_holm", "Holm", COLUMN_NUMBER },
	{ "a12", "A12", COLUMN_NUMBER },
	{ "finding", "finding", COLUMN_TEXT },
};

static const struct column side_columns[] = {
	{ "from_name", "from", COLUMN_TEXT },
	{ "to_name", "to", COLUMN_TEXT },
};

static const struct column count_columns[] = {
	{ "changed", "changed", COLUMN_COUNT }, { "deleted", "deleted", COLUMN_COUNT },
	{ "added", "added", COLUMN_COUNT },	{ "unchanged", "unchanged", COLUMN_COUNT },
	{ "tests", "tests", COLUMN_COUNT },	{ "faults", "faults", COLUMN_COUNT },
};

const char *score_key(enum score score)
{
	return score_columns[score].key;
}

/* Only while the table has no cells. Returns the table's own copies. */
static struct column *add_columns(struct table *table, const struct column *columns, size_t count)
{
	struct column *all = arena_array(table->arena, table->column_count + count, sizeof *all);

	for (size_t i = 0; i < table->column_count + count; i++)
		all[i] = i < table->column_count ? table->columns[i]
						 : columns[i - table->column_count];
	table->columns = all;
	table->column_count += count;
	return all + table->column_count - count;
}

static void add_numbers(struct table *table, const double *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_number(table, numbers[i]);
}

static void add_comparison(struct table *table, const struct study_table *rows, size_t index,
			   bool is_text)
{
	const struct study_row *row = &rows->rows[index];
	const double numbers[] = { row->difference, row->low,	 row->high,
				   row->p,	    row->p_holm, row->a12 };

	table_text(table, rows->rows[row->baseline].label);
	table_number(table, (double)row->pair_count);
	table_number(table, (double)row->reordered_count);
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		bool is_p = i == 3 || i == 4;

		if (is_text && row->baseline == index)
			table_text(table, "");
		else if (is_text && is_p && numbers[i] < 0.001)
			table_text(table, "<0.001");
		else
			table_number(table, numbers[i]);
	}
	table_text(table, study_finding(rows, index));
}

static struct table strategy_rows(const struct eval_report *report, const struct study_table *rows,
				  size_t pair_count, unsigned groups)
{
	struct table table = { .arena = &report->call->arena };

	add_columns(&table, &(struct column){ "name", "strategy", COLUMN_TEXT }, 1);
	if (report->sweep_key)
		add_columns(&table, &(struct column){ "value", report->sweep_key, COLUMN_TEXT }, 1);
	if (groups & WITH_MEANS) {
		struct column *scores = add_columns(&table, score_columns, SCORE_COUNT);

		scores[SCORE_APSC].title = study_measure_name(&report->study, SCORE_APSC);
		if (pair_count == 1 && report->study.seed_count == 1)
			scores[SCORE_FIRST_POSITION].type = COLUMN_COUNT;
	}
	if (groups & WITH_SPREAD)
		add_columns(&table, spread_columns, COUNT_OF(spread_columns));
	if (groups & WITH_COMPARISON)
		add_columns(&table, comparison_columns, COUNT_OF(comparison_columns));
	for (size_t i = 0; i < rows->row_count; i++) {
		const struct study_row *row = &rows->rows[i];

		table_text(&table, row->strategy->name);
		if (report->sweep_key)
			table_text(&table, row->value);
		if (groups & WITH_MEANS)
			add_numbers(&table, row->mean, SCORE_COUNT);
		if (groups & WITH_SPREAD)
			add_numbers(&table, (double[]){ row->spread, row->least, row->most },
				    COUNT_OF(spread_columns));
		if (groups & WITH_COMPARISON)
			add_comparison(&table, rows, i, report->call->format == FORMAT_TEXT);
	}
	return table;
}

static void add_counts(struct table *table, const struct study_pair *pair)
{
	table_number(table, (double)pair->unit_count[UNIT_CHANGED]);
	table_number(table, (double)pair->unit_count[UNIT_DELETED]);
	table_number(table, (double)pair->unit_count[UNIT_ADDED]);
	table_number(table, pair->has_coverage ? (double)pair->unchanged_count : NAN);
	table_number(table, (double)pair->test_count);
	table_number(table, pair->knows_faults ? (double)pair->fault_count : NAN);
}

/* Text has a column for each strategy, and CSV one for each of its scores, such as total.apfd. */
static void print_pairs(const struct eval_report *report)
{
	const struct study *study = &report->study;
	struct table table = { .arena = &report->call->arena };

	add_columns(&table, side_columns, COUNT_OF(side_columns));
	add_columns(&table, count_columns, COUNT_OF(count_columns));
	for (size_t i = 0; i < report->table.row_count; i++) {
		const char *label = report->table.rows[i].label;
		struct column *own = add_columns(&table, score_columns, SCORE_COUNT);

		for (enum score score = 0; score < SCORE_COUNT; score++) {
			own[score].key = arena_format(table.arena, "%s.%s", label, own[score].key);
			own[score].title = score == report->measure ? label : NULL;
		}
	}
	for (size_t p = 0; p < study->pairs.count; p++) {
		const struct study_pair *pair = &study->pairs.items[p];

		if (pair->unscored)
			continue;
		table_text(&table, pair->range.from.name);
		table_text(&table, pair->range.to.name);
		add_counts(&table, pair);
		for (size_t i = 0; i < report->table.row_count; i++)
			for (enum score score = 0; score < SCORE_COUNT; score++)
				table_number(&table, study_score(pair, i, score));
	}
	table_print(&table, report->call->format);
}

static void print_unscored(const struct study *study, void (*print)(const char *fmt, ...))
{
	struct names reasons = { 0 };

	for (size_t i = 0; i < study->pairs.count; i++)
		if (study->pairs.items[i].unscored)
			names_add(&reasons, study->pairs.items[i].unscored);
	for (size_t reason = 0; reason < reasons.count; reason++) {
		struct buffer list = { 0 };
		size_t count = 0;

		for (size_t i = 0; i < study->pairs.count; i++) {
			const struct study_pair *pair = &study->pairs.items[i];

			if (pair->unscored && strcmp(pair->unscored, reasons.items[reason]) == 0 &&
			    count++ < MOST_NAMED_PAIRS)
				buffer_printf(&list, " %s..%s", pair->range.from.name,
					      pair->range.to.name);
		}
		if (count > MOST_NAMED_PAIRS)
			buffer_printf(&list, " and %zu more", count - MOST_NAMED_PAIRS);
		print("Not scored, as %s:%s", reasons.items[reason], buffer_text(&list));
		buffer_release(&list);
	}
	names_release(&reasons);
}

static void note_missing_coverage(const struct study *study)
{
	size_t count = 0;
	bool is_needed = false;

	for (size_t i = 0; i < study->strategy_count; i++)
		is_needed |= (study->strategies[i]->needs & (NEEDS_CHANGE | NEEDS_ALL_UNITS)) != 0;
	for (size_t i = 0; i < study->pairs.count; i++)
		count += !study->pairs.items[i].unscored && !study->pairs.items[i].has_reach;
	if (count && is_needed)
		print_note("without coverage of %zu pair%s, the strategies that need it are scored "
			   "there by the suite's own order",
			   count, plural(count));
}

static unsigned groups_of(const struct eval_report *report)
{
	bool compares = report->has_many || report->baseline || report->sweep_key;

	return WITH_MEANS | (report->study.seed_count > 1 ? WITH_SPREAD : 0) |
	       (compares && report->table.row_count > 1 ? WITH_COMPARISON : 0);
}

static void print_strategies(const struct eval_report *report, unsigned groups)
{
	struct table table =
		strategy_rows(report, &report->table, report->study.scored_count, groups);

	table_print(&table, report->call->format);
}

static void print_comparison(const struct eval_report *report)
{
	const struct study_table *table = &report->table;
	const char *measure = study_measure_name(&report->study, report->measure);
	size_t count = table->rows[0].pair_count;

	print_line("%s", "");
	if (report->sweep_key && !report->baseline)
		print_line("%s on %zu pair%s, against %s=%s", measure, count, plural(count),
			   report->sweep_key, table->rows[0].value);
	else
		print_line("%s on %zu pair%s, against %s%s", measure, count, plural(count),
			   table->rows[table->rows[0].baseline].strategy->name,
			   report->baseline ? "" : ", the best");
	print_strategies(report, WITH_COMPARISON);
	if (table->caution)
		print_line("%s", table->caution);
}

static void print_text(const struct eval_report *report)
{
	const struct study *study = &report->study;
	const char *measure = study_measure_name(study, report->measure);

	if (call_flag(report->call, "per-pair")) {
		print_line("%s on each pair", measure);
		print_pairs(report);
		print_line("%s", "");
	}
	if (report->has_many)
		print_line("Means over %zu pair%s, %zu with %s", study->scored_count,
			   plural(study->scored_count), study->faulty_count,
			   study->by_planted_faults ? "planted faults" : "failures");
	else if (study->by_planted_faults)
		print_line("Scored by the %zu planted fault%s that some test finds",
			   study->pairs.items[0].fault_count,
			   plural(study->pairs.items[0].fault_count));
	print_strategies(report, groups_of(report) & ~(unsigned)WITH_COMPARISON);
	if (study->seed_count > 1)
		print_line("Spread, least and most are of the %s over %zu seeds.", measure,
			   study->seed_count);
	if (groups_of(report) & WITH_COMPARISON)
		print_comparison(report);
	if (report->has_many && study->scored_count < study->pairs.count) {
		print_line("%s", "");
		print_unscored(study, print_line);
	}
}

static void print_csv(const struct eval_report *report)
{
	if (call_flag(report->call, "per-pair")) {
		print_pairs(report);
	} else {
		print_strategies(report, groups_of(report));
		if (groups_of(report) & WITH_COMPARISON && report->table.caution)
			print_note("%s", report->table.caution);
	}
	if (report->has_many)
		print_unscored(&report->study, print_note);
}

static json_t *ranked_pair_json(const struct eval_report *report, size_t index)
{
	struct arena *arena = &report->call->arena;
	const struct study *study = &report->study;
	struct study_table means = study_means(study, index, 1, report->measure, arena);
	struct table scores = strategy_rows(report, &means, 1, WITH_MEANS | WITH_SPREAD);
	struct table counts = { count_columns, COUNT_OF(count_columns), arena, { 0 } };
	json_t *entry = json_copy(json_array_get(report->pair_reports, index));

	add_counts(&counts, &study->pairs.items[index]);

	json_t *count_rows = table_json(&counts);

	json_object_update(entry, json_array_get(count_rows, 0));
	json_decref(count_rows);
	/* Scripts rely on a number here, also where the faults are unknown. */
	json_object_set_new(entry, "faults",
			    json_integer((json_int_t)study->pairs.items[index].fault_count));
	json_object_set_new(entry, "scored", json_boolean(!study->pairs.items[index].unscored));
	json_object_set_new(entry, "strategies", table_json(&scores));
	return entry;
}

static void print_json(const struct eval_report *report)
{
	const struct study *study = &report->study;
	json_t *out = json_report(report->call->settings);
	json_t *pairs = json_array(), *unscored = json_array();
	struct table table = strategy_rows(report, &report->table, study->scored_count,
					   WITH_MEANS | WITH_SPREAD | WITH_COMPARISON);

	for (size_t i = 0; i < study->pairs.count; i++) {
		const struct study_pair *pair = &study->pairs.items[i];

		if (pair->results)
			json_array_append_new(pairs, ranked_pair_json(report, i));
		if (pair->unscored) {
			json_t *entry = json_copy(json_array_get(report->pair_reports, i));

			json_object_set_new(entry, "reason", json_text(pair->unscored));
			json_array_append_new(unscored, entry);
		}
	}
	if (!report->has_many)
		json_object_update(out, json_array_get(pairs, 0));
	if (report->has_many || call_flag(report->call, "per-pair"))
		json_object_set(out, "pairs", pairs);
	json_decref(pairs);
	json_object_set_new(out, "unscored", unscored);
	json_object_set_new(out, "planted", json_boolean(study->by_planted_faults));
	json_object_set_new(out, "approximate", json_boolean(study->approximate != NULL));
	json_object_set_new(out, "seeds", json_integer((json_int_t)study->seed_count));
	json_object_set_new(out, "by", json_text(score_key(report->measure)));
	json_object_set_new(out, "sweep", json_text(report->sweep_key));
	json_object_set_new(out, "too_few_pairs", json_boolean(report->table.caution != NULL));
	json_object_set_new(out, "strategies", table_json(&table));
	json_print(out);
}

void eval_print(struct eval_report *report)
{
	note_missing_coverage(&report->study);
	if (report->study.approximate)
		print_note("%s " APPROXIMATE_REMARK, report->study.approximate->name);
	if (report->study.has_estimates && report->call->format != FORMAT_JSON)
		(report->call->format == FORMAT_TEXT ? print_line : print_note)(
			"~ tests without coverage count with their estimated reach");
	if (report->call->format == FORMAT_JSON)
		print_json(report);
	else if (report->call->format == FORMAT_CSV)
		print_csv(report);
	else
		print_text(report);
}
