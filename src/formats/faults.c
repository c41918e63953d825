/* Which tests find which faults. */
#include "config.h"

#include "table.h"

struct faults_state {
	struct report *report;
	size_t fault_column, test_column;
	struct names names;
	struct index_map seen;
	struct sparse_builder cells;
};

static size_t find_column(struct table_row row, const char *headers)
{
	size_t column = 0;

	while (column < row.count && !word_among(row.cells[column], headers))
		column++;
	return column;
}

static const char fault_headers[] = "fault faultid", test_headers[] = "test testid testname";

static int score_header(const void *data, struct table_row row)
{
	(void)data;
	return find_column(row, fault_headers) < row.count &&
	       find_column(row, test_headers) < row.count;
}

static int take_header(void *data, struct table_row row, char separator, struct error *err)
{
	struct faults_state *faults = data;

	(void)separator;
	faults->fault_column = find_column(row, fault_headers);
	faults->test_column = find_column(row, test_headers);
	if (!score_header(data, row))
		return fail(err, ERR_FORMAT, "the header must name the columns fault and test");
	return 0;
}

static void add_finder(struct faults_state *faults, uint32_t fault, uint32_t test)
{
	uint32_t *seen = index_map_slot(&faults->seen, (uint64_t)fault << 32 | test);

	if (*seen == NO_INDEX)
		sparse_add(&faults->cells, fault, test);
	*seen = fault;
}

static int take_row(void *data, struct table_row row, struct error *err)
{
	struct faults_state *faults = data;
	const char *fault = table_cell(row, faults->fault_column);
	const char *test = table_cell(row, faults->test_column);

	if (!*fault || !*test)
		return fail(err, ERR_FORMAT, "the row has no %s; fill it in, or remove the row",
			    *fault ? "test" : "fault");
	add_finder(faults, names_add(&faults->names, fault),
		   report_test(faults->report, (struct test_alias){ ALIAS_RUNNER, "", test }));
	return report_check_size(faults->report, err);
}

static int read_failures(struct faults_state *faults, struct source *in, struct error *err)
{
	static const struct read_options no_options;
	const struct reader *reader = reader_for(in, NULL);
	struct report results = { 0 };

	if (!reader || !reader->has_results)
		return fail(err, ERR_FORMAT,
			    "faults come as a CSV in UTF-8 with the columns fault and test, or as "
			    "test results, and this is neither");

	int rc = reader_run(&results, reader, in, &no_options, err);

	for (size_t c = 0; rc == 0 && c < results.cycles.count; c++) {
		const struct report_cycle *cycle = &results.cycles.items[c];

		for (size_t i = 0; i < cycle->runs.count; i++) {
			struct test_run run = cycle->runs.items[i];
			uint32_t test = report_test(faults->report, results.tests.items[run.test]);

			if (run.verdict == VERDICT_FAIL)
				add_finder(faults,
					   names_add(&faults->names,
						     results.test_keys.items[run.test]),
					   test);
		}
	}
	report_release(&results);
	return rc;
}

int faults_read(struct sparse_matrix *out, struct report *report, const char *path,
		struct error *err)
{
	static const struct table_handlers handlers = { score_header, take_header, take_row };
	struct faults_state faults = { .report = report };
	struct source in;
	int rc = source_open(&in, path, NULL, err);

	if (rc == 0 && table_score(in.data + in.start, &handlers, NULL))
		rc = table_read(&in, &handlers, &faults, err);
	else if (rc == 0)
		rc = read_failures(&faults, &in, err);
	if (rc < 0)
		source_locate_error(&in, err);
	*out = sparse_finish(&faults.cells, faults.names.count, report->tests.count,
			     &report->arena);
	source_close(&in);
	names_release(&faults.names);
	index_map_release(&faults.seen);
	return rc;
}
