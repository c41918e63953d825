/* coverage.py's contexts, which its data file and its JSON report share. */
#ifndef FORMATS_CONTEXTS_H
#define FORMATS_CONTEXTS_H

#include "reading.h"

/* Start it with the report alone, add every label, and resolve them before adding lines. */
struct coveragepy_contexts {
	struct report *report;
	struct names labels;
	uint32_t *test_of_label;
	uint32_t unlabelled; /* the test of lines that no label gives one */

	/* The first test on each line, kept only until two tests have shared one. */
	struct index_map first_on_line;
	bool shared;
	size_t test_count;
};

void contexts_resolve(struct coveragepy_contexts *contexts, const struct read_options *options);
int contexts_add_lines(struct coveragepy_contexts *contexts, uint32_t label, uint32_t path,
		       const uint32_t *lines, size_t count, struct error *err);
/* Warns if the lines look as they do when coverage.py loses contexts. */
void contexts_check(const struct coveragepy_contexts *contexts, const struct source *in);
void contexts_release(struct coveragepy_contexts *contexts);

#endif
