#include "check.h"

#include "sooner/store.h"

#include <stdio.h>

struct scene {
	char *folder, *path;
	struct store *store;
	struct arena arena;
	struct error err;
};

static const struct test_alias aliases[] = {
	{ ALIAS_COVERAGE, "", "suite__a" }, { ALIAS_COVERAGE, "", "suite__b" },
	{ ALIAS_RESULT, "suite", "b" },	    { ALIAS_RESULT, "suite", "a" },
	{ ALIAS_RUNNER, "", "suite::a" },
};

static int set_up(void **state)
{
	struct scene *scene = *state = xcalloc(1, sizeof *scene);

	if (folder_make_temporary(&scene->folder, &scene->err) < 0)
		return -1;
	scene->path = xformat("%s/new/facts.db", scene->folder);
	return store_open(&scene->store, scene->path, STORE_WRITE, 1, &scene->err);
}

static int tear_down(void **state)
{
	struct scene *scene = *state;

	store_close(scene->store);
	folder_remove(scene->folder);
	arena_release(&scene->arena);
	free(scene->folder);
	free(scene->path);
	free(scene);
	return 0;
}

static struct store_changes write_batch(struct scene *scene, struct store_batch batch)
{
	struct store_changes changes;

	batch.aliases = aliases;
	batch.alias_count = COUNT_OF(aliases);
	if (store_write(&changes, scene->store, &batch, 1, NULL, &scene->err) < 0)
		fail_msg("%s", scene->err.text);
	return changes;
}

/* Each of the tests covers the lines from its first up to its last. */
static struct store_changes cover(struct scene *scene, const char *path, const uint32_t *tests,
				  const uint32_t (*spans)[2], size_t count)
{
	struct line_hits hits = { 0 };

	for (size_t i = 0; i < count; i++)
		for (uint32_t line = spans[i][0]; line <= spans[i][1]; line++)
			line_hits_add(&hits, tests[i], &line, 1);

	struct file_coverage file = coverage_pack(&hits, path, &scene->arena);
	struct new_snapshot snapshot = { "c1", tests, count, &file, 1 };

	line_hits_release(&hits);
	return write_batch(scene,
			   (struct store_batch){ .snapshots = &snapshot, .snapshot_count = 1 });
}

/* Such as "a 3 x.c:1,2,3; ", for each test in the snapshot's order. */
static const char *describe_coverage(struct scene *scene)
{
	struct buffer text = { 0 };
	struct coverage_snapshot snapshot;
	struct catalog catalog;
	struct file_coverage file;
	uint32_t lines[64];

	assert_int_equal(store_read_begin(&catalog, scene->store, &scene->arena, &scene->err), 0);
	assert_int_equal(
		store_read_snapshot(&snapshot, scene->store, "c1", &scene->arena, &scene->err), 0);
	for (size_t i = 0; i < snapshot.test_count; i++) {
		buffer_printf(&text, "%s %u", catalog.test_names[snapshot.tests[i]],
			      snapshot.test_lines[i]);
		for (size_t p = 0; p < snapshot.path_count; p++) {
			assert_int_equal(store_read_coverage(&file, scene->store, "c1",
							     snapshot.paths[p], &scene->arena,
							     &scene->err),
					 0);
			for (size_t r = 0; r < file.row_count; r++) {
				if (file.row_test[r] != snapshot.tests[i])
					continue;
				buffer_printf(&text, " %s", file.path);
				for (size_t k = 0, n = coverage_row_lines(lines, &file, r); k < n;
				     k++)
					buffer_printf(&text, ":%u", lines[k]);
			}
		}
		buffer_puts(&text, "; ");
	}
	store_read_end(scene->store);
	return buffer_finish(&text, &scene->arena);
}

static struct store_changes add_cycle(struct scene *scene, const char *name, double started,
				      const struct test_run *runs, size_t count)
{
	struct new_cycle cycle = { .cycle = { name, NULL, started, runs, count },
				   .merges = name != NULL };

	return write_batch(scene, (struct store_batch){ .cycles = &cycle, .cycle_count = 1 });
}

static struct catalog read_history(struct scene *scene)
{
	struct catalog catalog;

	assert_int_equal(store_read_begin(&catalog, scene->store, &scene->arena, &scene->err), 0);
	for (size_t i = 0; i < catalog.cycle_count; i++)
		assert_int_equal(
			store_read_runs(&catalog, scene->store, i, &scene->arena, &scene->err), 0);
	store_read_end(scene->store);
	return catalog;
}

static void a_missing_database_reads_as_empty(void **state)
{
	struct scene *scene = *state;

	assert_int_equal(read_history(scene).test_count, 0);
	assert_string_equal(describe_coverage(scene), "");
	assert_false(file_exists(scene->path));
}

static void a_partial_run_replaces_only_its_own_tests(void **state)
{
	struct scene *scene = *state;
	static const uint32_t both[] = { 1, 0 }, spans[][2] = { { 1, 3 }, { 3, 4 } };

	assert_int_equal(cover(scene, "x.c", both, spans, 2).changed_snapshots, 1);
	assert_int_equal(cover(scene, "x.c", both, spans, 2).changed_snapshots, 0);
	assert_string_equal(describe_coverage(scene), "suite__b 3 x.c:1:2:3; suite::a 2 x.c:3:4; ");
	cover(scene, "y.c", both, spans + 1, 1);
	assert_string_equal(describe_coverage(scene), "suite__b 2 y.c:3:4; suite::a 2 x.c:3:4; ");
}

static void two_aliases_of_a_test_read_as_one_row(void **state)
{
	struct scene *scene = *state;
	static const uint32_t tests[] = { 0, 4, 1 }, spans[][2] = { { 1, 2 }, { 2, 3 }, { 9, 9 } };

	cover(scene, "x.c", tests, spans, 3);
	assert_string_equal(describe_coverage(scene), "suite::a 3 x.c:1:2:3; suite__b 1 x.c:9; ");
}

static void runs_come_back_exactly(void **state)
{
	struct scene *scene = *state;
	static const double durations[] = { 0, 0.001, 1.0 / 3, 2503.1, 1e-9, 4e15, NAN };

	for (size_t i = 0; i < COUNT_OF(durations); i++) {
		struct test_run runs[] = { { 3, VERDICT_PASS, true, durations[i] },
					   { 2, VERDICT_SKIP, false, NAN } };

		assert_int_equal(add_cycle(scene, NULL, NAN, runs, 2).new_cycles, 1);
		assert_int_equal(add_cycle(scene, NULL, NAN, runs, 2).known_cycles, 1);

		struct catalog catalog = read_history(scene);
		const struct test_run *got = catalog.cycles[i].runs;

		assert_int_equal(catalog.cycle_count, i + 1);
		assert_string_equal(catalog.test_names[got[0].test], "suite::a");
		assert_true(isnan(durations[i]) ? isnan(got[0].seconds)
						: got[0].seconds == durations[i]);
		assert_true(got[0].flaky && !got[1].flaky);
		assert_int_equal(got[1].verdict, VERDICT_SKIP);
	}
}

static void cycles_are_ordered_by_date_and_merged_by_name(void **state)
{
	struct scene *scene = *state;
	static const struct test_run runs[] = { { 3, VERDICT_PASS, false, 1 },
						{ 2, VERDICT_PASS, false, 2 },
						{ 4, VERDICT_FAIL, false, NAN } };

	add_cycle(scene, "late", 2000, runs, 1);
	add_cycle(scene, "undated", NAN, runs, 1);
	add_cycle(scene, "early", 1000, runs, 1);
	assert_int_equal(add_cycle(scene, "late", 2001, runs + 1, 2).extended_cycles, 1);

	struct catalog catalog = read_history(scene);
	const struct cycle *late = &catalog.cycles[1];

	assert_int_equal(catalog.cycle_count, 3);
	assert_string_equal(catalog.cycles[0].name, "early");
	assert_string_equal(catalog.cycles[2].name, "undated");
	assert_close(late->started, 2000);
	assert_int_equal(late->run_count, 2);
	assert_int_equal(late->runs[0].verdict, VERDICT_FAIL);
	assert_close(late->runs[0].seconds, 1);
}

static void a_dropped_test_leaves_no_trace(void **state)
{
	struct scene *scene = *state;
	static const uint32_t both[] = { 0, 1 }, spans[][2] = { { 1, 3 }, { 3, 4 } };
	static const struct test_run runs[] = { { 3, VERDICT_FAIL, false, 1 },
						{ 2, VERDICT_PASS, false, 2 } };
	static const char *const gone[] = { "suite::a" };

	cover(scene, "x.c", both, spans, 2);
	add_cycle(scene, "only a", NAN, runs, 1);
	add_cycle(scene, "both", NAN, runs, 2);
	assert_int_equal(store_drop(scene->store, &(struct drops){ .tests = gone, .test_count = 1 },
				    &scene->err),
			 0);
	assert_string_equal(describe_coverage(scene), "suite__b 2 x.c:3:4; ");

	struct catalog catalog = read_history(scene);

	assert_int_equal(catalog.test_count, 1);
	assert_int_equal(catalog.cycle_count, 1);
	assert_int_equal(catalog.cycles[0].run_count, 1);
	assert_close(catalog.cycles[0].runs[0].seconds, 2);
}

static void a_cancelled_write_stores_nothing(void **state)
{
	struct scene *scene = *state;
	static const struct test_run run = { 0, VERDICT_PASS, false, 1 };
	struct new_cycle cycle = { .cycle = { NULL, NULL, NAN, &run, 1 } };
	struct store_batch batch = { aliases, 1, NULL, 0, &cycle, 1 };
	struct progress progress = { .cancelled = true };
	struct store_changes changes;

	assert_int_equal(store_write(&changes, scene->store, &batch, 1, &progress, &scene->err),
			 -1);
	assert_int_equal(scene->err.kind, ERR_CANCELLED);
	assert_int_equal(read_history(scene).test_count, 0);
}

static void the_cache_keeps_bytes_and_survives_damage(void **state)
{
	struct scene *scene = *state;
	struct buffer value = { 0 };

	for (int round = 0; round < 2; round++) {
		struct cache *cache = cache_open(scene->path);

		assert_false(cache_get(&value, cache, "key"));
		cache_put(cache, "key", "a\0b", 3);
		assert_true(cache_get(&value, cache, "key"));
		cache_close(cache);
		cache = cache_open(scene->path);
		assert_true(cache_get(&value, cache, "key"));
		assert_int_equal(value.length, 3);
		assert_memory_equal(value.data, "a\0b", 3);
		cache_close(cache);
		assert_int_equal(file_write(scene->path, "not a database", 14, &scene->err), 0);
	}

	struct cache *nowhere = cache_open(arena_format(&scene->arena, "%s/below", scene->path));

	cache_put(nowhere, "key", "a", 1);
	cache_flush(nowhere);
	assert_false(cache_get(&value, nowhere, "key"));
	cache_close(nowhere);
	buffer_release(&value);
}

#define SCENE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE(a_missing_database_reads_as_empty),
		SCENE(a_partial_run_replaces_only_its_own_tests),
		SCENE(two_aliases_of_a_test_read_as_one_row),
		SCENE(runs_come_back_exactly),
		SCENE(cycles_are_ordered_by_date_and_merged_by_name),
		SCENE(a_dropped_test_leaves_no_trace),
		SCENE(a_cancelled_write_stores_nothing),
		SCENE(the_cache_keeps_bytes_and_survives_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
