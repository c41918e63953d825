/* What rank says of a selection, and the gates of --fail-on. */
#ifndef SOONER_CLI_TRIAGE_REPORT_H
#define SOONER_CLI_TRIAGE_REPORT_H

#include "sooner/cli.h"
#include "sooner/export.h"

void triage_print(const struct triage *triage, struct arena *arena);
/* Lists the blind spots on standard error, for formats whose output holds only tests. */
void triage_note_blind_spots(const struct blind_spots *blind);
void triage_add_json(json_t *report, const struct triage *triage, struct arena *arena);

/* The option fail-on, as a bit for each enum blind_kind. */
int call_gates(unsigned *out, struct call *call, struct error *err);
/* Whether a blind spot trips one of the gates. Names those that trip on standard error. */
bool gates_hold(unsigned gates, const struct blind_spots *blind, const struct pair *pair);

#endif
