/* Reads each test's coverage from its source, and carries it to the pair's older side. */
#include "config.h"

#include "load.h"

#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int load_sources(struct load *load, struct error *err)
{
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct arena *scratch = &load->scratch;
	struct names paths = { 0 };
	int rc = 0;

	load->sources = arena_array(scratch, coverage->source_count, sizeof *load->sources);
	for (size_t s = 0; rc == 0 && s < coverage->source_count; s++) {
		const struct placed_snapshot *placed = &coverage->sources[s].snapshot;
		struct source_data *source = &load->sources[s];

		rc = store_read_paths(&source->snapshot, load->store, placed->commit, scratch, err);
		if (rc == 0 && !placed->is_present)
			rc = store_read_blobs(&source->blobs, load->store, placed->commit,
					      &source->snapshot, scratch, err);
		for (size_t p = 0; rc == 0 && p < source->snapshot.path_count; p++)
			names_add(&paths, source->snapshot.paths[p]);
	}

	const char **sorted = arena_copy(scratch, paths.items, paths.count, sizeof *sorted);

	qsort(sorted, paths.count, sizeof *sorted, compare_paths);
	load->covered = (struct coverage_snapshot){ .paths = sorted, .path_count = paths.count };
	arena_absorb(scratch, &paths.arena);
	names_release(&paths);
	return rc;
}

struct coverage_carry {
	struct load *load;
	bool wants_all;
	struct names changed_paths; /* else only these: the old sides of the pair's own files */
	const uint32_t *suite_test; /* by test of the database as it is now */
	const uint32_t
		*known_test; /* by the same: its place in the load's catalog; NULL if equal */
	/* Files that are put together from moved lines or several sources. */
	struct names gathered_paths;
	VEC(struct line_hits) gathered;
	VEC(struct file_coverage) files;
};

static bool is_wanted(const struct coverage_carry *carry, const char *path)
{
	return path && (carry->wants_all || names_find(&carry->changed_paths, path) != NO_INDEX);
}

/* Valid until the next call. */
static struct line_hits *hits_of(struct coverage_carry *carry, const char *path)
{
	uint32_t index = names_add(&carry->gathered_paths, path);

	if (index == carry->gathered.count)
		VEC_PUSH(carry->gathered, (struct line_hits){ 0 });
	return &carry->gathered.items[index];
}

/* Stands in the place of a test whose coverage comes from another source, or that is gone. */
#define NOT_FROM_HERE (NO_INDEX - 1)

/* Appends a row for each case that takes its entry's coverage, numbered as in the suite. */
static void add_heirs(struct file_coverage *file, const struct coverage_carry *carry, size_t source,
		      struct arena *arena)
{
	const struct load *load = carry->load;
	const struct sparse_matrix *cases = &load->entry_cases;
	VEC(struct cell) heirs = { 0 };

	for (uint32_t row = 0; row < file->row_count; row++) {
		uint32_t entry = file->row_test[row];

		if (entry != NO_INDEX && carry->known_test)
			entry = carry->known_test[entry];
		for (size_t i = 0; entry != NO_INDEX && i < sparse_row_size(cases, entry); i++) {
			uint32_t heir = sparse_row(cases, entry)[i], test = load->suite_test[heir];

			if (load->measured_as[heir] == entry && test != NO_INDEX &&
			    load->pair->suite.source[test] == source)
				VEC_PUSH(heirs, (struct cell){ row, test });
		}
	}
	if (!heirs.count)
		return;

	size_t count = file->row_count + heirs.count,
	       row_bytes = file->row_words * sizeof(uint64_t);
	uint32_t *tests = arena_array(arena, count, sizeof *tests);
	uint64_t *rows = arena_array(arena, count, row_bytes);

	memcpy(tests, file->row_test, file->row_count * sizeof *tests);
	memcpy(rows, file->rows, file->row_count * row_bytes);
	for (size_t i = 0, row = file->row_count; i < heirs.count; i++, row++) {
		tests[row] = heirs.items[i].column;
		memcpy(rows + row * file->row_words, coverage_row(file, heirs.items[i].row),
		       row_bytes);
	}
	file->row_test = tests;
	file->rows = rows;
	file->row_count = count;
	free(heirs.items);
}

/* Numbers a stored file's tests as in the suite. Returns whether all of them are wanted. */
static bool renumber(struct file_coverage *file, const struct coverage_carry *carry, size_t source,
		     struct arena *arena)
{
	size_t stored_count = file->row_count;

	if (carry->load->entry_cases.row_count)
		add_heirs(file, carry, source, arena);

	uint32_t *tests = (uint32_t *)file->row_test;
	bool has_all = true;

	for (size_t row = 0; row < stored_count; row++) {
		if (tests[row] == NO_INDEX)
			continue;
		tests[row] = carry->suite_test[tests[row]];
		if (tests[row] == NO_INDEX ||
		    carry->load->pair->suite.source[tests[row]] != source) {
			tests[row] = NOT_FROM_HERE;
			has_all = false;
		}
	}
	return has_all;
}

/* NULL for a line that is gone, or that went to a file which is not wanted. */
static struct line_hits *target_of(struct coverage_carry *carry, struct line_move move)
{
	const char *path = move.line ? carry->load->drift_paths.items[move.file] : NULL;

	return is_wanted(carry, path) ? hits_of(carry, path) : NULL;
}

static void move_row(struct coverage_carry *carry, const struct drifted_file *file, uint32_t test,
		     uint32_t *lines, size_t count)
{
	for (size_t i = 0; i < count && lines[i] < file->move_count;) {
		struct line_move first = file->moves[lines[i]];
		size_t moved = 0;

		if (!first.line) {
			i++;
			continue;
		}
		/* Neighbours nearly always move together, so they are added in runs. */
		for (; i < count && lines[i] < file->move_count && file->moves[lines[i]].line &&
		       file->moves[lines[i]].file == first.file;
		     i++)
			lines[moved++] = file->moves[lines[i]].line;

		struct line_hits *hits = target_of(carry, first);

		if (hits)
			line_hits_add(hits, test, lines, moved);
	}
}

/* drifted is NULL if the file is the same on the older side. */
static void gather(struct coverage_carry *carry, const struct file_coverage *stored,
		   const struct drifted_file *drifted)
{
	uint32_t *lines = xcalloc(stored->line_count, sizeof *lines);
	struct line_hits *hits = drifted ? NULL : hits_of(carry, stored->path);

	for (size_t row = 0; row < stored->row_count; row++) {
		if (stored->row_test[row] == NOT_FROM_HERE)
			continue;

		size_t count = coverage_row_lines(lines, stored, row);

		if (drifted)
			move_row(carry, drifted, stored->row_test[row], lines, count);
		else
			line_hits_add(hits, stored->row_test[row], lines, count);
	}
	for (uint32_t line = 0; stored->instructions && line < stored->line_count; line++) {
		if (drifted)
			hits = line < drifted->move_count ? target_of(carry, drifted->moves[line])
							  : NULL;
		if (hits)
			line_hits_weigh(hits, drifted ? drifted->moves[line].line : line,
					stored->instructions[line]);
	}
	free(lines);
}

static bool feeds_wanted(const struct coverage_carry *carry, const struct drifted_file *file)
{
	uint32_t asked = NO_INDEX;

	for (size_t line = 0; line < file->move_count; line++) {
		if (!file->moves[line].line || file->moves[line].file == asked)
			continue;
		asked = file->moves[line].file;
		if (is_wanted(carry, carry->load->drift_paths.items[asked]))
			return true;
	}
	return false;
}

static int carry_file(struct coverage_carry *carry, size_t source, const char *path,
		      struct error *err)
{
	struct load *load = carry->load;
	const struct drift *drift = &load->sources[source].drift;
	uint32_t index = names_find(&drift->old_paths, path);
	const struct drifted_file *drifted = index == NO_INDEX ? NULL : &drift->files.items[index];
	const struct pair_coverage *coverage = &load->pair->coverage;
	struct file_coverage stored;
	struct arena arena = { 0 };

	/* A file that was measured has coverage, even if none of its lines is left. */
	if (drifted && is_wanted(carry, drifted->new_path))
		hits_of(carry, drifted->new_path);
	if (drifted ? !feeds_wanted(carry, drifted) : !is_wanted(carry, path))
		return 0;

	int rc = store_read_coverage(&stored, load->store,
				     coverage->sources[source].snapshot.commit, path, &arena, err);

	if (rc == 0 && renumber(&stored, carry, source, &arena) && !drifted &&
	    coverage->source_count == 1) {
		VEC_PUSH(carry->files, stored);
		arena_absorb(load->arena, &arena);
	} else if (rc == 0) {
		gather(carry, &stored, drifted);
	}
	arena_release(&arena);
	return rc;
}

/* Another process may have written since the suite was read, and so renumbered the tests. */
static void map_tests(struct coverage_carry *carry, const struct catalog *now)
{
	struct load *load = carry->load;
	bool is_same = now->test_count == load->catalog.test_count;

	for (size_t i = 0; is_same && i < now->test_count; i++)
		is_same = strcmp(now->test_names[i], load->catalog.test_names[i]) == 0;
	carry->suite_test = load->suite_test;
	if (is_same)
		return;

	struct test_alias *aliases = arena_array(&load->scratch, now->test_count, sizeof *aliases);
	uint32_t *known = arena_array(&load->scratch, now->test_count, sizeof *known);
	uint32_t *tests = arena_array(&load->scratch, now->test_count, sizeof *tests);

	for (size_t i = 0; i < now->test_count; i++)
		aliases[i] = (struct test_alias){ ALIAS_RUNNER, "", now->test_names[i] };
	aliases_match(known, aliases, now->test_count, load->catalog.test_names,
		      load->catalog.test_count);
	for (size_t i = 0; i < now->test_count; i++)
		tests[i] = known[i] == NO_INDEX ? NO_INDEX : load->suite_test[known[i]];
	carry->known_test = known;
	carry->suite_test = tests;
}

static int carry_sources(struct coverage_carry *carry, struct error *err)
{
	struct load *load = carry->load;
	struct catalog now;
	int rc = 0;

	if (store_read_begin(&now, load->store, &load->scratch, err) < 0)
		return -1;
	map_tests(carry, &now);
	for (size_t s = 0; s < load->pair->coverage.source_count; s++) {
		const struct coverage_snapshot *snapshot = &load->sources[s].snapshot;

		for (size_t p = 0; rc == 0 && p < snapshot->path_count; p++)
			if (progress_step(load->progress, "reading coverage", p,
					  snapshot->path_count, err) < 0 ||
			    carry_file(carry, s, snapshot->paths[p], err) < 0)
				rc = -1;
	}
	store_read_end(load->store);
	return rc;
}

static int compare_files(const void *a, const void *b)
{
	return strcmp(((const struct file_coverage *)a)->path,
		      ((const struct file_coverage *)b)->path);
}

/* Whether the change redefines a name. If so, any covered file may mention that name. */
static bool redefines_a_name(const struct churn *churn)
{
	for (size_t i = 0; i < churn->unit_count; i++)
		if (churn->units[i].status != UNIT_ADDED && churn->units[i].define_count)
			return true;
	return false;
}

bool needs_all_coverage(const struct pair *pair)
{
	return pair->depth == PAIR_WHOLE || redefines_a_name(pair->churn);
}

int load_coverage(struct load *load, struct error *err)
{
	struct pair *pair = load->pair;
	struct coverage_carry carry = {
		.load = load,
		.wants_all = needs_all_coverage(pair),
	};

	for (size_t i = 0; i < pair->churn->file_count; i++)
		if (pair->churn->files[i].old.path)
			names_add(&carry.changed_paths, pair->churn->files[i].old.path);

	int rc = pair->coverage.present ? carry_sources(&carry, err) : 0;

	for (size_t i = 0; i < carry.gathered.count; i++) {
		VEC_PUSH(carry.files, coverage_pack(&carry.gathered.items[i],
						    carry.gathered_paths.items[i], load->arena));
		line_hits_release(&carry.gathered.items[i]);
	}

	struct file_coverage *files =
		arena_copy(load->arena, carry.files.items, carry.files.count, sizeof *files);

	qsort(files, carry.files.count, sizeof *files, compare_files);
	pair->coverage.files = files;
	pair->coverage.file_count = carry.files.count;
	free(carry.files.items);
	free(carry.gathered.items);
	names_release(&carry.gathered_paths);
	names_release(&carry.changed_paths);
	return rc;
}

uint32_t coverage_index(const struct pair *pair, const char *path)
{
	const struct file_coverage key = { .path = path }, *files = pair->coverage.files;
	const struct file_coverage *found =
		path ? bsearch(&key, files, pair->coverage.file_count, sizeof key, compare_files)
		     : NULL;

	return found ? (uint32_t)(found - files) : NO_INDEX;
}

static const struct coverage_source *oldest_source(const struct pair_coverage *coverage)
{
	const struct coverage_source *oldest = coverage->sources;

	for (size_t i = 1; i < coverage->source_count; i++)
		if (coverage->sources[i].snapshot.age_commits > oldest->snapshot.age_commits)
			oldest = &coverage->sources[i];
	return oldest;
}

size_t coverage_age(const struct pair_coverage *coverage)
{
	return coverage->present ? oldest_source(coverage)->snapshot.age_commits : 0;
}

bool coverage_is_borrowed(const struct pair_coverage *coverage)
{
	return coverage->present && coverage->sources->snapshot.origin == SNAPSHOT_BORROWED;
}

static void describe_source(struct buffer *out, const struct placed_snapshot *snapshot)
{
	size_t age = snapshot->age_commits;

	buffer_puts(out, snapshot->version.name);
	if (snapshot->origin == SNAPSHOT_BORROWED)
		buffer_printf(out, ", borrowed from %zu commit%s later or aside", age, plural(age));
	else if (age)
		buffer_printf(out, ", %zu commit%s old", age, plural(age));
}

void coverage_describe(struct buffer *out, const struct pair_coverage *coverage)
{
	const struct coverage_source *oldest = oldest_source(coverage);
	size_t others = 0;

	describe_source(out, &coverage->sources->snapshot);
	if (oldest == coverage->sources)
		return;
	for (size_t i = 1; i < coverage->source_count; i++)
		others += coverage->sources[i].test_count;
	buffer_printf(out, "; for %zu test%s from %s", others, plural(others),
		      coverage->source_count > 2 ? "as far back as " : "");
	describe_source(out, &oldest->snapshot);
}
