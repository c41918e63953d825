/* The one table of settings, and the values in force. */
#ifndef SOONER_SETTINGS_H
#define SOONER_SETTINGS_H

#include "sooner/base.h"

enum granularity { GRANULARITY_METHOD, GRANULARITY_STATEMENT, GRANULARITY_FILE };
enum kernel_type { KERNEL_SUBTREE, KERNEL_SUBSET, KERNEL_PARTIAL };
enum kernel_scope { SCOPE_STATEMENT, SCOPE_WHOLE };
enum selection { SELECT_ALL, SELECT_WINDOWS, SELECT_BLOOM };
enum reward { REWARD_DEFAULT, REWARD_COUNT, REWARD_TEST, REWARD_RANK };
enum reveal { REVEAL_RUN, REVEAL_ALL };
enum coverage_weight { WEIGH_LINES, WEIGH_INSTRUCTIONS };
enum version_kind { VERSIONS_AUTO, VERSIONS_TAGS, VERSIONS_COMMITS };

enum weight {
	WEIGHT_CONTROL,
	WEIGHT_OPERATOR,
	WEIGHT_LITERAL,
	WEIGHT_NAME,
	WEIGHT_STATEMENT,
	WEIGHT_TYPE,
	WEIGHT_STRING,
	WEIGHT_RENAME,
	WEIGHT_COUNT
};

/* A stretch of history: so many cycles, or so many seconds if it was given with a unit. */
struct window {
	double length;
	bool in_seconds;
};

struct text_list {
	const char *const *items;
	size_t count;
};

/*
 * A plain value: copy it to hand it to another thread. Texts are never NULL, and live in the arena
 * given to settings_set. Choices are ints that hold the enum named beside them.
 */
struct settings {
	const char *strategy;
	int seed;
	int select;	 /* enum selection */
	int granularity; /* enum granularity */
	struct kernel_settings {
		int type;  /* enum kernel_type */
		int scope; /* enum kernel_scope */
		double lambda, mu, weights[WEIGHT_COUNT];
	} kernel;
	struct {
		int weight; /* enum coverage_weight */
		int max_age;
	} coverage;
	struct {
		int cycles, recent;
	} history;
	struct {
		int window;
		double alpha;
	} rocket;
	struct {
		struct window failure, execution;
	} windows;
	struct {
		int bits, hashes;
	} bloom;
	struct {
		int reward; /* enum reward */
	} retecs;
	struct {
		const char *base;
		int size, threshold;
	} codynaq;
	struct {
		int reveal; /* enum reveal */
		bool overlap;
	} replay;
	struct {
		double cost, words, history;
	} blend;
	struct {
		struct text_list always, never, raise, suite, ignore, test_code;
	} rule;
	struct {
		struct text_list map, column;
	} import;
	struct runner_settings {
		const char *name, *command, *build, *dir, *list, *run, *report, *classpath;
		double timeout_seconds;
	} runner;
	struct {
		double wait_seconds;
	} database;
	struct {
		const char *strategies;
		int versions; /* enum version_kind */
		bool ascii, mouse;
		struct text_list bind;
	} ui;
};

enum setting_type {
	SETTING_FLAG,	  /* bool */
	SETTING_INTEGER,  /* int */
	SETTING_NUMBER,	  /* double */
	SETTING_CHOICE,	  /* int, an index into choices */
	SETTING_DURATION, /* double, in seconds */
	SETTING_WINDOW,	  /* struct window */
	SETTING_TEXT,	  /* const char * */
	SETTING_LIST,	  /* struct text_list; each value adds an item, and "" empties it */
};

struct setting {
	const char *key, *initial, *help;
	enum setting_type type;
	size_t offset;
	double least, most;
	double step;		    /* how far a key press in the explorer moves a number */
	const char *const *choices; /* ends with NULL */
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* NULL if there is none of that name. */
const struct setting *setting_find(const char *key);
/* Where the value is. Its C type is given by the setting's type. */
const void *setting_value(const struct setting *setting, const struct settings *settings);
/* Appends the value as settings_set takes it; a list's items are parted by line ends. */
void setting_print(struct buffer *out, const struct setting *setting,
		   const struct settings *settings);
/* Moves a number by so many steps within its range, or a flag or choice round its values. */
void setting_nudge(const struct setting *setting, struct settings *settings, int steps);

void settings_init(struct settings *settings);
/* Fails with ERR_USAGE and names the key. arena may be NULL unless the value is a text or list. */
int settings_set(struct settings *settings, struct arena *arena, const char *key, const char *value,
		 struct error *err);

#endif
