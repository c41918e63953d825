#include "config.h"

#include "columns.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { RANK_COUNT = 3, NO_RANK = RANK_COUNT };

/*
 * The headers of each role, the surest first. Two columns of the best rank are ambiguous. Where a
 * published table has both, BuildId is the run of the suite, and Cycle only counts days.
 */
static const struct {
	const char *name, *headers[RANK_COUNT];
} roles[COLUMN_ROLE_COUNT] = {
	[COLUMN_CYCLE] = { "cycle",
			   { "buildid", "cycle cycleid cyclenumber cicycle",
			     "build buildnumber buildno run runid runnumber pipeline "
			     "pipelineid" } },
	[COLUMN_TEST] = { "test",
			  { "test", "testname testcase testcasename nodeid",
			    "name testid testcaseid" } },
	[COLUMN_VERDICT] = { "verdict",
			     { "verdict", "result outcome status testresult teststatus",
			       "failed passed success" } },
	[COLUMN_DURATION] = { "duration",
			      { "duration",
				"elapsed elapsedtime runtime executiontime testduration",
				"time" } },
	[COLUMN_DATE] = { "date",
			  { "date",
			    "started startedat start starttime startdate timestamp datetime",
			    "lastrun" } },
	[COLUMN_COMMIT] = { "commit",
			    { "commit", "sha commitid commitsha commithash", "revision" } },
	[COLUMN_BASE] = { "base", { "base", "basecommit", "basesha" } },
	[COLUMN_CLASS] = { "class", { "class", "classname", "testclass" } },
};

static const struct {
	const char *words;
	double seconds;
} units[] = {
	{ "s sec secs seconds", 1 },
	{ "ms msec millis milliseconds", 1e-3 },
	{ "us \xc2\xb5s micros microseconds", 1e-6 },
	{ "ns nanos nanoseconds", 1e-9 },
	{ "min mins minutes", 60 },
	{ "h hours", 3600 },
};

const char *column_role_name(enum column_role role)
{
	return roles[role].name;
}

static int choose(struct history_columns *columns, const char *mapping, struct error *err)
{
	const char *equals = strchr(mapping, '=');

	for (int role = 0; equals && role < COLUMN_ROLE_COUNT; role++) {
		size_t length = strlen(roles[role].name);

		if (strncasecmp(mapping, roles[role].name, length) == 0 &&
		    scan_space(mapping + length) == equals) {
			columns->chosen[role] = scan_space(equals + 1);
			return 0;
		}
	}
	return fail(err, ERR_USAGE,
		    "import.column takes ROLE=HEADER, where the role is cycle, test, verdict, "
		    "duration, date, commit, base or class; '%.200s' is not that",
		    mapping);
}

int columns_init(struct history_columns *columns, const struct settings *settings,
		 struct error *err)
{
	*columns = (struct history_columns){ .unit_seconds = 1 };
	for (size_t i = 0; settings && i < settings->import.column.count; i++)
		if (choose(columns, settings->import.column.items[i], err) < 0)
			return -1;
	return 0;
}

/* Where the last word starts, as in "time (ms)", "time_ms" and "timeMs". */
static size_t last_word(const char *header)
{
	size_t start = strlen(header);

	while (start && strchr(")]", header[start - 1]))
		start--;
	while (start && !strchr(" _-.([/", header[start - 1]) &&
	       !(header[start - 1] >= 'a' && header[start] >= 'A' && header[start] <= 'Z'))
		start--;
	return start;
}

/* 0 unless the header ends in a unit of time. */
static double unit_of(const char *header)
{
	const char *word = header + last_word(header);

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (word_among(word, units[i].words))
			return units[i].seconds;
	return 0;
}

static int rank_by_name(enum column_role role, const char *header)
{
	int rank = 0;

	while (rank < RANK_COUNT && !word_among(header, roles[role].headers[rank]))
		rank++;
	return rank;
}

static int rank_of(const struct history_columns *columns, enum column_role role, const char *header)
{
	const char *chosen = columns->chosen[role];

	if (chosen && !*chosen)
		return NO_RANK;
	if (chosen && strcmp(chosen, header) == 0)
		return 0;
	if (chosen)
		return *header && word_equals(chosen, header) ? 1 : NO_RANK;
	if (role != COLUMN_DURATION || unit_of(header) == 0)
		return rank_by_name(role, header);

	char *stem = xstrndup(header, last_word(header));
	int rank = *stem ? rank_by_name(role, stem) : 1;

	if (text_ends_with(stem, " in "))
		rank = rank_by_name(role, text_trim_end(stem, strlen(stem) - strlen(" in ")));
	free(stem);
	return rank;
}

static bool is_chosen(const struct history_columns *columns, const char *header)
{
	for (int role = 0; role < COLUMN_ROLE_COUNT; role++)
		if (columns->chosen[role] && rank_of(columns, role, header) != NO_RANK)
			return true;
	return false;
}

/* The best column for a role, and in *rival another that is as good. Either can be NO_INDEX. */
static uint32_t best_column(uint32_t *rival, const struct history_columns *columns,
			    enum column_role role, struct table_row row)
{
	uint32_t best = NO_INDEX;
	int best_rank = NO_RANK;

	*rival = NO_INDEX;
	for (uint32_t i = 0; i < row.count; i++) {
		int rank = rank_of(columns, role, row.cells[i]);

		if (rank == NO_RANK || (!columns->chosen[role] && is_chosen(columns, row.cells[i])))
			continue;
		if (rank < best_rank) {
			best_rank = rank;
			best = i;
			*rival = NO_INDEX;
		} else if (rank == best_rank) {
			*rival = i;
		}
	}
	return best;
}

int columns_score(const struct history_columns *columns, struct table_row row)
{
	uint32_t rival;
	int score = 0;

	for (int role = 0; role <= COLUMN_DURATION; role++)
		score += best_column(&rival, columns, role, row) != NO_INDEX;
	return score;
}

static int lacks_column(const struct history_columns *columns, enum column_role role,
			struct table_row header, struct error *err)
{
	struct buffer list = { 0 };

	for (size_t i = 0; i < header.count && list.length < 500; i++)
		buffer_printf(&list, "%s'%.60s'", i ? ", " : "", header.cells[i]);
	error_set(
		err, ERR_FORMAT,
		"no column is called '%.200s' (there are %s); name the one that holds the %s with "
		"--set import.column=%s=HEADER",
		columns->chosen[role] ? columns->chosen[role] : roles[role].name,
		buffer_text(&list), roles[role].name, roles[role].name);
	buffer_release(&list);
	return -1;
}

int columns_find(struct history_columns *columns, struct table_row header, struct error *err)
{
	for (int role = 0; role < COLUMN_ROLE_COUNT; role++) {
		const char *chosen = columns->chosen[role];
		uint32_t rival, best = best_column(&rival, columns, role, header);

		if (best == NO_INDEX && (role <= COLUMN_VERDICT || (chosen && *chosen)))
			return lacks_column(columns, role, header, err);
		if (rival != NO_INDEX)
			return fail(
				err, ERR_FORMAT,
				"both '%.60s' and '%.60s' could hold the %s; rename one, or choose "
				"with --set import.column=%s=HEADER",
				header.cells[best], header.cells[rival], roles[role].name,
				roles[role].name);
		if (best != NO_INDEX && word_among(header.cells[best], "lastresults"))
			return fail(
				err, ERR_USAGE,
				"LastResults is never read, since it holds verdicts of the cycle "
				"itself; choose another column");
		if (best != NO_INDEX && role == COLUMN_DURATION && unit_of(header.cells[best]) != 0)
			columns->unit_seconds = unit_of(header.cells[best]);
		columns->index[role] = best;
	}
	return 0;
}
