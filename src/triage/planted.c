#include "config.h"

#include "sooner/planted.h"

#include <ctype.h>
#include <string.h>

enum { MOST_CODE_COLS = 32 };

struct planted_tally planted_tally_of(const struct pair *pair, const bool *selected)
{
	const struct sparse_matrix *killers = &pair->planted_faults;
	struct planted_tally tally = { .count = killers->row_count,
				       .found_by_suite = killers->row_count };

	for (size_t row = 0; row < killers->row_count; row++) {
		bool is_found = false;

		for (size_t i = 0; i < sparse_row_size(killers, row); i++)
			is_found |= selected[sparse_row(killers, row)[i]];
		tally.found += is_found;
	}
	for (size_t i = 0; i < pair->mutant_count; i++) {
		tally.count += pair->mutants[i].status == MUTANT_SURVIVED;
		tally.uncounted += pair->mutants[i].status != MUTANT_INVALID;
	}
	tally.uncounted -= tally.count;
	return tally;
}

bool survivor_is_at(const struct mutant *mutant, const struct churn *churn, uint32_t unit,
		    struct line_span lines)
{
	return mutant->status == MUTANT_SURVIVED && mutant->line >= lines.first &&
	       mutant->line <= lines.last && churn->units[unit].status != UNIT_DELETED &&
	       strcmp(mutant->path, churn->files[churn->units[unit].new_file].new.path) == 0;
}

size_t unit_survivor_count(const struct pair *pair, uint32_t unit)
{
	size_t count = 0;

	for (size_t i = 0; i < pair->mutant_count; i++)
		count += survivor_is_at(&pair->mutants[i], pair->churn, unit,
					pair->churn->units[unit].new_lines);
	return count;
}

static void add_code(struct buffer *out, const char *code)
{
	struct buffer line = { 0 };

	for (const char *c = code; *c; c++)
		if (!isspace((unsigned char)*c))
			buffer_putc(&line, *c);
		else if (line.length && c[1] && !isspace((unsigned char)c[1]))
			buffer_putc(&line, ' ');
	buffer_putc(out, '\'');
	text_shorten(out, buffer_text(&line), MOST_CODE_COLS, "...");
	buffer_putc(out, '\'');
	buffer_release(&line);
}

void mutant_describe(struct buffer *out, const struct mutant *mutant)
{
	/* An imported report may give only what the code became. */
	if (*mutant->before) {
		add_code(out, mutant->before);
		buffer_puts(out, *mutant->after ? " to " : " dropped");
	}
	if (*mutant->after || !*mutant->before)
		add_code(out, mutant->after);
}

/* Where units nest, as a method does in a class, the one of the fewest lines. */
static uint32_t unit_of(const struct churn *churn, const struct mutant *survivor)
{
	uint32_t best = NO_INDEX, least = UINT32_MAX;

	for (uint32_t unit = 0; unit < churn->unit_count; unit++) {
		struct line_span lines = churn->units[unit].new_lines;

		if (survivor_is_at(survivor, churn, unit, lines) &&
		    lines.last - lines.first < least) {
			best = unit;
			least = lines.last - lines.first;
		}
	}
	return best;
}

/* Where coverage is old, mutate tries tests on a unit though none is known to enter it. */
static bool is_unrun(const struct pair *pair, const struct mutant *survivor)
{
	uint32_t unit = unit_of(pair->churn, survivor);

	return survivor->is_unreached || (unit != NO_INDEX && pair->unit_reach[unit] == REACH_NONE);
}

static struct blind_spot spot_of(const struct pair *pair, const struct mutant *survivor,
				 struct arena *arena)
{
	const struct churn *churn = pair->churn;
	struct blind_spot spot = { .path = survivor->path,
				   .line = survivor->line,
				   .unit = unit_of(churn, survivor),
				   .test = NO_INDEX };
	struct buffer what = { 0 };

	if (spot.unit != NO_INDEX) {
		const struct churn_unit *unit = &churn->units[spot.unit];

		spot.name = unit->new_name ? unit->new_name : unit->name;
	}
	buffer_puts(&what, "planted: ");
	mutant_describe(&what, survivor);
	if (is_unrun(pair, survivor))
		buffer_puts(&what, "; no test runs it");
	spot.what = buffer_finish(&what, arena);
	return spot;
}

static const char *summary_of(size_t run, size_t unrun, struct arena *arena)
{
	if (!run)
		return unrun ? arena_format(arena, "%zu planted fault%s that no test runs", unrun,
					    plural(unrun))
			     : NULL;
	return arena_format(arena, "%zu change%s that tests run but do not check%s", run,
			    plural(run),
			    unrun ? arena_format(arena, ", and %zu that none runs", unrun) : "");
}

struct blind_group survivors_of(const struct pair *pair, struct arena *arena)
{
	struct blind_spot *spots = arena_array(arena, pair->mutant_count, sizeof *spots);
	size_t count = 0, unrun = 0;

	/* Those that no test runs come last, since coverage tells of them too. */
	for (int unreached = 0; unreached < 2; unreached++) {
		for (size_t i = 0; i < pair->mutant_count; i++) {
			const struct mutant *mutant = &pair->mutants[i];

			if (mutant->status != MUTANT_SURVIVED ||
			    is_unrun(pair, mutant) != unreached)
				continue;
			spots[count++] = spot_of(pair, mutant, arena);
			unrun += (size_t)unreached;
		}
	}
	return (struct blind_group){ summary_of(count - unrun, unrun, arena), spots, count };
}
