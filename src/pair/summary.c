/* A pair's changed units without its coverage, cached for the list of versions. */
#include "config.h"

#include "load.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The cached form: for each unit its status and whether it is test code, its diversity, path and
 * name, each ended by a NUL. */
static void pack(struct buffer *out, const struct churn *churn, const double *diversity,
		 const bool *is_test_code)
{
	buffer_add(out, "", 0);
	for (size_t i = 0; i < churn->unit_count; i++) {
		const struct churn_unit *unit = &churn->units[i];

		buffer_printf(out, "%d%d%c%a%c%s%c%s%c", unit->status, is_test_code[i], 0,
			      diversity[i], 0, churn_unit_path(churn, unit), 0, unit->name, 0);
	}
}

static struct churn_summary unpack(const struct buffer *packed, struct arena *arena)
{
	const char *at = arena_strndup(arena, buffer_text(packed), packed->length), *fields[4];
	size_t field_count = 0;

	for (size_t i = 0; i < packed->length; i++)
		field_count += at[i] == '\0';

	size_t count = field_count / COUNT_OF(fields), production_count = 0;
	struct churned_unit *units = arena_array(arena, count, sizeof *units);

	for (size_t i = 0; i < count; i++) {
		for (size_t f = 0; f < COUNT_OF(fields); f++, at += strlen(at) + 1)
			fields[f] = at;
		units[i] =
			(struct churned_unit){ .status = CLAMP(*fields[0] - '0', 0, UNIT_ADDED),
					       .diversity = strtod(fields[1], NULL),
					       .path = fields[2],
					       .name = fields[3],
					       .is_test_code = *fields[0] && fields[0][1] == '1' };
		production_count += !units[i].is_test_code;
	}
	return (struct churn_summary){ units, count, production_count };
}

static const char *key_of(const struct range *range, const struct settings *settings,
			  struct arena *arena)
{
	static const char *const families[] = { "churn.", "kernel.", "weight.", "rule.ignore",
						"rule.test-code" };
	struct buffer values = { 0 };

	for (size_t i = 0; i < setting_count; i++) {
		for (size_t f = 0; f < COUNT_OF(families); f++) {
			if (text_starts_with(setting_table[i].key, families[f])) {
				setting_print(&values, &setting_table[i], settings);
				buffer_putc(&values, ' ');
			}
		}
	}
	return arena_format(arena, "summary %s %s %" PRIx64, range->from.id, range->to.id,
			    hash_text(buffer_finish(&values, arena)));
}

static const bool *find_test_code(const struct churn *churn, const struct settings *settings,
				  struct arena *arena)
{
	struct test_code *old_code = arena_array(arena, churn->file_count, sizeof *old_code);
	struct test_code *new_code = arena_array(arena, churn->file_count, sizeof *new_code);

	for (size_t i = 0; i < churn->file_count; i++) {
		old_code[i] = test_code_of(&churn->files[i].old, settings, arena);
		new_code[i] = test_code_of(&churn->files[i].new, settings, arena);
	}
	return test_code_units(churn, old_code, new_code, arena);
}

static int summarise(struct buffer *packed, struct workspace *workspace, const struct range *range,
		     const struct compare_options *options, struct arena *scratch,
		     struct error *err)
{
	struct range_diff diff;
	struct repo *repo;

	if (workspace_has_matrices(workspace))
		return 0;
	if (workspace_repo(&repo, workspace, err) < 0 ||
	    sources_compare(&diff, repo, range, options, scratch, err) < 0)
		return -1;
	pack(packed, diff.churn,
	     churn_weigh(diff.churn, &options->settings->kernel, scratch).unit_diversity,
	     find_test_code(diff.churn, options->settings, scratch));
	churn_free(diff.churn);
	return 0;
}

int workspace_churn_summary(struct churn_summary *out, struct workspace *workspace,
			    const struct range *range, const struct settings *settings,
			    struct arena *arena, struct progress *progress, struct error *err)
{
	struct compare_options options = { .settings = settings, .progress = progress };
	struct cache *cache = workspace_cache(workspace);
	struct arena scratch = { 0 };
	struct buffer packed = { 0 };
	const char *key = range->to.is_work_tree ? NULL : key_of(range, settings, &scratch);
	int rc = 0;

	if (!key || !cache_get(&packed, cache, key)) {
		rc = summarise(&packed, workspace, range, &options, &scratch, err);
		if (rc == 0 && key) {
			cache_put(cache, key, packed.data, packed.length);
			cache_flush(cache);
		}
	}
	*out = unpack(&packed, arena);
	buffer_release(&packed);
	arena_release(&scratch);
	return rc;
}
