/* The meson runner, as its files share it. */
#ifndef RUNNER_MESON_H
#define RUNNER_MESON_H

#include "build_folder.h"
#include "framework.h"

#include <jansson.h>

/* What test() made. meson cannot choose among entries of one name, so they are one here. */
struct meson_entry {
	const char *name;
	uint32_t test;	 /* NO_INDEX if it is split into cases */
	unsigned copies; /* how many of that name the command selects */
	bool is_whole, is_serial;
	struct program program;
};

struct meson {
	const char *folder;
	struct words command; /* "meson test" and its options */
	struct words names;   /* of the tests that the user's command asks for */
	bool keeps_entries_whole;
	bool takes_patterns; /* names are patterns from version 1.2 */
	struct meson_entry *entries;
	size_t entry_count;
	struct names entry_names;
	uint32_t *entry_of_test;
};

/* meson.c */

/* The entry that meson shows as "NAME", "project:suite / NAME" or "project:NAME"; or NO_INDEX. */
uint32_t meson_find(const struct meson *meson, const char *shown);

/* meson_batch.c */

/* Runs the entries of these names, and gives the results in meson's log as an array. */
int meson_run_entries(json_t **results, struct slot *slot, struct process_spec *spec,
		      const struct words *names, struct error *err);
/* The command for the build folder, to which arguments can be added. */
struct process_spec meson_command(struct harness *harness, struct arena *arena);
const char *meson_text(const json_t *object, const char *key);
int meson_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);

/* meson_build.c */

/* Finds or configures the build folder, and builds it. named is "" if the user names none. */
int meson_build(const char **folder, struct harness *harness, const char *named, struct error *err);

#endif
