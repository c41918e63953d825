/* What is known about tests, as plain data: coverage, verdicts, and who touches what. */
#ifndef SOONER_FACTS_H
#define SOONER_FACTS_H

#include "sooner/base.h"

/* Lines count from 1. */
enum { LINE_LIMIT = 2000000 };

/* Room for a commit or blob id in hexadecimal, with its NUL. */
enum { ID_SIZE = 65 };

/*
 * A 0/1 matrix in compressed rows: row r has the columns from items[start[r]] up to, but not
 * including, items[start[r + 1]].
 */
struct sparse_matrix {
	size_t row_count, column_count;
	const size_t *start;
	const uint32_t *items;
};

static inline size_t sparse_row_size(const struct sparse_matrix *matrix, size_t row)
{
	return matrix->start[row + 1] - matrix->start[row];
}

static inline size_t sparse_cell_count(const struct sparse_matrix *matrix)
{
	return matrix->row_count ? matrix->start[matrix->row_count] : 0;
}

static inline const uint32_t *sparse_row(const struct sparse_matrix *matrix, size_t row)
{
	return matrix->items + matrix->start[row];
}

struct cell {
	uint32_t row, column;
};

/* Collects the cells of a sparse matrix in any order. Start it as {0}. */
struct sparse_builder {
	VEC(struct cell) cells;
};

void sparse_add(struct sparse_builder *builder, uint32_t row, uint32_t column);
/* A row keeps the order in which its cells were added. Releases the builder. */
struct sparse_matrix sparse_finish(struct sparse_builder *builder, size_t row_count,
				   size_t column_count, struct arena *arena);
/* The rows of the result are in rising order. */
struct sparse_matrix sparse_transpose(const struct sparse_matrix *matrix, struct arena *arena);

/* Coverage. NO_INDEX in the place of a test stands for lines run outside any test. */

struct hit_row {
	uint32_t test;
	size_t word_count;
	uint64_t *lines;
};

/* The lines of one file that each test ran, while they are being gathered. Start it as {0}. */
struct line_hits {
	VEC(struct hit_row) rows;
	struct index_map row_of_test; /* empty while the rows ascend by test */
	VEC(uint32_t) instructions;   /* by line; empty unless the report gives them */
	struct arena arena;	      /* keeps the rows' lines close together */
};

/* Adds an empty row if the test has none. */
struct hit_row *line_hits_row(struct line_hits *hits, uint32_t test);
/* Lines may repeat and come in any order. Returns the bytes by which hits grew. */
size_t line_hits_add(struct line_hits *hits, uint32_t test, const uint32_t *lines, size_t count);
void line_hits_weigh(struct line_hits *hits, uint32_t line, uint32_t instructions);
void line_hits_release(struct line_hits *hits);

/*
 * The coverage of one file. Lines that the very same tests run form a group, and each test that
 * enters the file has a row: a bit set over the groups. The size so follows what tests really
 * touch, not tests times lines.
 */
struct file_coverage {
	const char *path;
	size_t line_count, group_count, row_count, row_words;
	const uint32_t *group_of_line; /* for 0..line_count - 1; NO_INDEX where nothing ran */
	const uint32_t *instructions;  /* by line, or NULL */
	const uint32_t *row_test;
	const uint64_t *rows;
};

static inline const uint64_t *coverage_row(const struct file_coverage *file, size_t row)
{
	return file->rows + row * file->row_words;
}

static inline uint32_t coverage_group(const struct file_coverage *file, size_t line)
{
	return line < file->line_count ? file->group_of_line[line] : NO_INDEX;
}

/* Rows keep the order of hits, and groups are numbered by their first line. Copies the path. */
struct file_coverage coverage_pack(const struct line_hits *hits, const char *path,
				   struct arena *arena);
/* Writes the lines of one row, in rising order, to room for line_count. Returns how many. */
size_t coverage_row_lines(uint32_t *lines, const struct file_coverage *file, size_t row);

/* What is stored of a commit, so that it can be placed once the clone no longer has it. */
struct commit_record {
	const char *id;
	const char *tree; /* NULL if unknown */
	int64_t time;	  /* 0 if unknown */
};

/* Results. */

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_SKIP };

struct test_run {
	uint32_t test;
	uint8_t verdict; /* enum verdict */
	bool flaky;	 /* passed on a retry */
	double seconds;	 /* NAN if unknown */
};

/* Tests that share a name: those of one group, or those that open one data file. */
struct test_set {
	const char *name;
	const uint32_t *tests;
	size_t count;
	double seconds; /* what waking a group takes; NAN if unknown, and for a data file */
};

/* What a runner did in one cycle apart from its tests. A figure is NAN if it was not measured. */
struct session {
	double startup_seconds;	 /* without the build */
	double per_test_seconds; /* between one test and the next */
	double parallelism;	 /* the tests' durations over the time that they took together */
	const struct test_set *groups; /* the files, binaries or JVMs that it woke */
	size_t group_count;
	const char *failure; /* why it failed although no test is to blame; else NULL */
};

/* One run of a suite. It holds a test at most once, in the suite's own order. */
struct cycle {
	const char *name;
	const char *commit; /* NULL if unknown, or if the files differed from every commit */
	double started;	    /* seconds since 1970, or NAN */
	const struct test_run *runs;
	size_t run_count;
	const struct session *session; /* NULL unless sooner ran it; read with the runs */
	const char *base; /* the commit that its change is measured from; NULL if unknown */
};

/* How the names start of the cycles that "collect" stores, whose tests ran under coverage. */
#define COLLECTED_CYCLE_PREFIX "collect-"

static inline bool cycle_is_collected(const struct cycle *cycle)
{
	return cycle->name && text_starts_with(cycle->name, COLLECTED_CYCLE_PREFIX);
}

/* Cycles from oldest to newest. A run's test is an index into test_names. */
struct history {
	const char *const *test_names;
	size_t test_count;
	const struct cycle *cycles;
	size_t cycle_count;
};

/* How a report names a test. One test can have an alias of each kind. */
enum alias_kind {
	ALIAS_RUNNER,	/* exactly what the runner accepts */
	ALIAS_COVERAGE, /* a coverage report's label, perhaps mangled by lcov */
	ALIAS_RESULT,	/* a class or suite in scope, and a name */
};

struct test_alias {
	enum alias_kind kind;
	const char *scope; /* "" unless kind is ALIAS_RESULT */
	const char *name;
};

/*
 * The parts of a test's name, whichever tool wrote it. "tests/a.py::T::test_x[1]" has the path
 * tests/a.py, the scope T and the function test_x; "org.x.FooTest#works" has the scope
 * org.x.FooTest. Where tests have titles, as in JavaScript, the function is the title.
 */
struct test_name {
	const char *path;     /* NULL unless the name holds a file's path */
	const char *scope;    /* packages, modules and classes, parted by dots; may be "" */
	const char *function; /* "" if the test is a whole file */
};

struct test_name test_name_parse(const char *name, struct arena *arena);
/* The length without the parameters, which the parameter sets of one test share. */
size_t test_name_base_length(const char *name);
/*
 * An entry, such as a CTest test or a Go test function, stands for its cases, "ENTRY/case". Gives
 * the length of the longest entry that the first length bytes of a name can be a case of; 0 for
 * none.
 */
size_t test_name_entry_length(const char *name, size_t length);
/* The length of the file's path in a node id of pytest's; 0 for any other name. */
size_t test_name_node_path_length(const char *name);
/*
 * The node id for a result's "tests.test_a.T" and "test_b". modules holds the dotted names that are
 * known, and paths beside it their files, or NULL for an ambiguous one. NULL if none fits.
 */
const char *test_name_node_id(const char *scope, const char *function, const struct names *modules,
			      const char *const *paths, struct arena *arena);
/* With a space for each " > ", as Stryker and jest-junit join the titles of nested tests. */
const char *test_name_flat(const char *name, struct arena *arena);
/* The innermost class or module of the scope; "" if there is none. */
const char *test_name_class(const struct test_name *name);

#endif
