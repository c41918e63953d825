/* What rank and run say of a selection, and the gates of --fail-on. */
#ifndef SOONER_CLI_TRIAGE_REPORT_H
#define SOONER_CLI_TRIAGE_REPORT_H

#include "sooner/cli.h"
#include "sooner/export.h"

void triage_print(const struct triage *triage, struct arena *arena);
/* Lists the blind spots on standard error, for formats whose output holds only tests. */
void triage_note_blind_spots(const struct blind_spots *blind);
/* Names the changed data and lock files, if any, in one line. */
void triage_note_data_files(const struct pair *pair, void (*print)(const char *fmt, ...),
			    struct arena *arena);
void triage_add_json(json_t *report, const struct triage *triage, struct arena *arena);

/*
 * The blind spots that are changes, data and lock files among them, in a few lines; nothing if
 * there is none. print is print_line or print_note.
 */
void unchecked_print(const struct blind_spots *blind, void (*print)(const char *fmt, ...));
/* All of them, as the member "unchecked", in the form of rank's "blind_spots". */
void unchecked_add_json(json_t *report, const struct blind_spots *blind);

/* A row for a command's options. */
#define FAIL_ON_OPTION                                                                             \
	{                                                                                          \
		"fail-on", 0, "KIND,...",                                                          \
			"exit with 1 on these blind spots: stale, uncovered, unreached, new, "     \
			"survived, outside, "                                                      \
			"unmeasured, aged, unknown, guessed",                                      \
			true                                                                       \
	}

/* The option fail-on, as a bit for each enum blind_kind. */
int call_gates(unsigned *out, struct call *call, struct error *err);
/* Whether a blind spot trips one of the gates. Names those that trip on standard error. */
bool gates_hold(unsigned gates, const struct blind_spots *blind, const struct pair *pair);

#endif
