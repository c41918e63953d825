/* What each line of a pair is worth, and the curves that follow from it. */
#include "config.h"

#include "load.h"

/* Adds one line to its group's value, under each weighting. */
static void add_line(double **values[2], size_t index, const struct file_coverage *file,
		     size_t line, struct arena *arena)
{
	uint32_t group = coverage_group(file, line);

	if (group == NO_INDEX)
		return;
	for (size_t weight = 0; weight < 2; weight++) {
		bool weighed = weight == WEIGH_INSTRUCTIONS && file->instructions;

		if (!values[weight][index])
			values[weight][index] =
				arena_array(arena, file->group_count, sizeof(double));
		values[weight][index][group] += weighed ? MAX(file->instructions[line], 1) : 1;
	}
}

static void start_values(double **values[2], struct line_values kept[2], struct load *load)
{
	const struct pair_coverage *coverage = &load->pair->coverage;

	for (size_t weight = 0; weight < 2; weight++) {
		values[weight] = arena_array(load->arena, coverage->file_count, sizeof(double *));
		kept[weight] = (struct line_values){ coverage->files, coverage->file_count,
						     (const double *const *)values[weight] };
	}
}

void load_line_values(struct load *load)
{
	const struct pair *pair = load->pair;
	const struct file_coverage *files = pair->coverage.files;
	uint64_t **counted =
		arena_array(&load->scratch, pair->coverage.file_count, sizeof *counted);
	double **all[2], **changed[2];

	start_values(all, pair->internals->all_lines, load);
	start_values(changed, pair->internals->changed_lines, load);
	for (size_t f = 0; pair->depth == PAIR_WHOLE && f < pair->coverage.file_count; f++)
		for (size_t line = 0; line < files[f].line_count; line++)
			if (!test_code_has_line(&load->covered_test_code[f], (uint32_t)line))
				add_line(all, f, &files[f], line, load->arena);
	for (size_t i = 0; i < pair->churn->unit_count; i++) {
		const struct churn_unit *unit = &pair->churn->units[i];

		if (pair->unit_reach[i] != REACH_TESTED || pair->is_test_code[i])
			continue;

		uint32_t f = coverage_index(pair, pair->churn->files[unit->old_file].old.path);

		if (!counted[f])
			counted[f] = arena_array(&load->scratch, bits_words(files[f].line_count),
						 sizeof **counted);
		for (size_t p = 0; p < unit->probe_count; p++) {
			uint32_t line = unit->probes[p];

			if (line < files[f].line_count && !bits_has(counted[f], line)) {
				bits_set(counted[f], line);
				add_line(changed, f, &files[f], line, load->arena);
			}
		}
	}
}

const char *coverage_weight_warning(const struct pair_coverage *coverage,
				    const struct settings *settings)
{
	size_t uncounted = 0;

	if (settings->coverage.weight != WEIGH_INSTRUCTIONS)
		return NULL;
	for (size_t i = 0; i < coverage->file_count; i++)
		uncounted += !coverage->files[i].instructions;
	if (!uncounted)
		return NULL;
	return uncounted == coverage->file_count
		       ? "the coverage has no instruction counts, so lines are counted"
		       : "some files have no instruction counts, so their lines are counted";
}

struct curve weighted_pair_curve(const struct weighted_pair *weighted, const uint32_t *order,
				 enum curve_kind kind, struct arena *arena)
{
	const struct pair *pair = weighted->pair;
	const struct suite *suite = &pair->suite;
	int weight = weighted->settings.coverage.weight;

	if (kind == CURVE_UNITS) {
		struct sparse_matrix tests = sparse_transpose(&weighted->counts.all_units, arena);

		return curve_of_targets(order, suite->count, suite->seconds, &tests, arena);
	}
	if (kind == CURVE_PLANTED)
		return curve_of_targets(order, suite->count, suite->seconds, &pair->planted_faults,
					arena);
	if (kind == CURVE_EDITS || kind == CURVE_FAULTS)
		return curve_of_targets(order, suite->count, suite->seconds,
					kind == CURVE_EDITS
						? &pair->internals->production_edit_tests
						: &pair->faults,
					arena);
	return curve_of_lines(order, suite->count, suite->seconds,
			      kind == CURVE_CHANGED ? &pair->internals->changed_lines[weight]
						    : &pair->internals->all_lines[weight],
			      arena);
}
