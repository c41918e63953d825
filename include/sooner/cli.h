/* The commands, and what they share: options, progress and output. */
#ifndef SOONER_CLI_H
#define SOONER_CLI_H

#include "sooner/ranking.h"

#include <jansson.h>

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_ERROR };

struct option_spec {
	const char *name;  /* without its dashes */
	char letter;	   /* 0 for none */
	const char *value; /* what the help calls its value; NULL for a flag */
	const char *help;
	bool repeats;
};

struct call;

struct command {
	const char *name, *summary;
	const char *operands;	 /* for the help, such as "[RANGE]" */
	const char *description; /* a paragraph for the help */
	size_t least_operands, most_operands;
	bool takes_command;		   /* accepts "-- COMMAND..." */
	bool reports;			   /* takes --format text|json|csv */
	const char *const *own_formats;	   /* further formats; ends with NULL; may be NULL */
	const struct option_spec *options; /* ends with a NULL name; may be NULL */
	/* Formats beyond those, by index; NULL past the last. May be NULL. */
	const char *(*more_formats)(size_t index);
	/* Returns an exit status, or -1 with err filled. */
	int (*run)(struct call *call, struct error *err);
};

extern const struct command *const command_table[];
extern const size_t command_count;
/* What runs when no command is named. */
extern const struct command command_explore;
extern const struct option_spec common_options[];

/* These give NULL if there is none. */
const struct command *command_find(const char *name);
const char *command_nearest(const char *word);
/* For a word that is no command. */
int fail_command(struct error *err, const char *word);
/* Appends the names that --format takes, parted by commas. */
void command_list_formats(struct buffer *out, const struct command *command);
void help_print(const struct command *command);

enum output_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_OWN };

/* One command line, parsed. -C has been applied, so paths are relative to the current folder. */
struct call {
	const struct command *command;
	struct text_list operands, trailing_command;
	enum output_format format;
	const char *format_name;
	struct workspace_options workspace_options;
	struct workspace *workspace; /* open before the command runs */
	const struct settings *settings;
	/* Draws a bar on a terminal's standard error once work is slow. */
	struct progress progress;
	struct arena arena;	  /* lives as long as the command */
	struct text_list *values; /* by option */
	bool has_noted_weight;
};

/* Fills in all but the workspace, the settings and the progress. */
int call_parse(struct call *call, int argc, char **argv, struct error *err);
/* The option's value, or NULL. */
const char *call_option(const struct call *call, const char *name);
struct text_list call_options(const struct call *call, const char *name);
bool call_flag(const struct call *call, const char *name);
/* Leaves *out alone if the option is absent. */
int call_integer(int *out, const struct call *call, const char *name, int least, int most,
		 struct error *err);
/* The option budget; BUDGET_NONE if absent. */
int call_budget(struct budget *out, const struct call *call, struct error *err);
/* The option strategy as one name, else the setting strategy. */
int call_strategy(const struct strategy **out, const struct call *call, struct error *err);

struct strategy_list {
	const struct strategy **items;
	size_t count;
};

/* The option strategy as names parted by commas; count is 0 if absent. */
int call_strategies(struct strategy_list *out, struct call *call, struct error *err);
/* Reports the names in each @FILE that stand for none of the tests. */
void call_note_unknown_tests(struct call *call, struct text_list tests);
/* Loads the pair that the first operand names, or the default one. */
int call_pair(struct pair **out, struct call *call, enum pair_depth depth, struct error *err);
/* The same for any range, or NULL for the default, and any settings. */
int call_pair_named(struct pair **out, struct call *call, const char *text, enum pair_depth depth,
		    const struct settings *settings, struct error *err);
/* Fails, saying what to type, if the pair's suite is empty. */
int pair_require_tests(const struct pair *pair, struct error *err);

/* Output. Each takes the progress bar away first, and makes users' text printable. */

void progress_bar_attach(struct progress *progress);
/* Where there is no bar, writes a line now and then: so often at first, and later less. */
void progress_log_attach(struct progress *progress, double interval_seconds);
void progress_bar_clear(void);
/* One line on standard output; and one on standard error, after "sooner: ". */
void print_line(const char *fmt, ...) PRINTF_LIKE(1, 2);
void print_note(const char *fmt, ...) PRINTF_LIKE(1, 2);
/* Appends the first few names, as in "a, b and 3 more". */
void list_first_names(struct buffer *out, struct text_list names, size_t most);
/* Both print through print_line or print_note. */
void print_indented(const char *output, void (*print)(const char *fmt, ...));
void print_suite_failure(const char *reason, void (*print)(const char *fmt, ...));
/* Whole lines for another program, byte for byte; only a terminal gets them made printable. */
void print_exact(const char *text);
/* Warns, once in a call, if the pair's curves count lines though instructions were asked for. */
void call_note_weight(struct call *call, const struct pair *pair, const struct settings *settings);
void print_pair_title(const struct pair *pair);
/* Says from which place on the order is approximate, if it is. */
void call_note_approximation(struct call *call, const struct ranking *ranking);
/* Says how many tests have estimated reach, if any has. */
void pair_note_estimates(const struct pair *pair, void (*print)(const char *fmt, ...));

/* A JSON report with the program's version and the settings in force. */
json_t *json_report(const struct settings *settings);
/* The same, with the two sides of a pair and where its coverage is from. */
json_t *json_pair_report(const struct pair *pair, const struct settings *settings);
/* The same, with the strategy and how far its order is exact. */
json_t *json_ranking_report(const struct ranking *ranking, const struct settings *settings);
/* Invalid UTF-8 is replaced; NULL and NAN become null. */
json_t *json_text(const char *text);
json_t *json_number(double number);
json_t *json_texts(struct text_list texts);
/* Prints the report and frees it. */
void json_print(json_t *report);

/* Rows that can be printed as text or CSV, or turned into JSON. */
enum column_type {
	COLUMN_TEXT,
	COLUMN_COUNT,
	COLUMN_NUMBER,	/* three decimals in text */
	COLUMN_SHARE,	/* from 0 to 1; a percentage in text */
	COLUMN_SECONDS, /* with a unit in text */
	COLUMN_FLAG,
};

struct column {
	const char *key;   /* in JSON and CSV; NULL to leave the column out of them */
	const char *title; /* in text; NULL to leave it out of that */
	enum column_type type;
};

struct table_cell {
	const char *text;
	double number;
};

struct table {
	const struct column *columns;
	size_t column_count;
	struct arena *arena;
	VEC(struct table_cell) cells;
};

/* Cells go in row by row. NULL and NAN mean unknown. Texts are copied to the table's arena. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double number);
/* These consume the table: do not use it afterwards. */
void table_print(struct table *table, enum output_format format);
json_t *table_json(struct table *table);

#endif
