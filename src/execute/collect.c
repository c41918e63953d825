/* Records the coverage and results of one commit, in the work tree or a temporary checkout. */
#include "config.h"

#include "collect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A bare repository has only HEAD. */
static int choose_head(struct version *out, const char **uncommitted, struct repo *repo,
		       struct arena *arena, struct error *err)
{
	if (repo_resolve(out, repo, "HEAD", err) < 0)
		return -1;
	if (!repo_work_tree(repo))
		return 0;
	if (collect_find_uncommitted(uncommitted, repo, out, arena, err) < 0)
		return -1;
	return *uncommitted ? 0 : repo_work_version(out, repo, err);
}

int collection_versions(struct version_list *out, const char **uncommitted,
			struct workspace *workspace, struct text_list revisions, size_t tags,
			struct arena *arena, struct error *err)
{
	struct version_list tagged = { 0 };
	struct repo *repo;

	*uncommitted = NULL;
	if (workspace_repo(&repo, workspace, err) < 0 ||
	    (tags && repo_tags(&tagged, repo, tags, arena, err) < 0))
		return -1;
	if (tags && !tagged.count)
		return fail(err, ERR_MISSING,
			    "this repository has no tags; name commits with --at");
	*out = (struct version_list){
		.items = arena_array(arena, tagged.count + revisions.count + 1, sizeof *out->items),
	};
	for (; out->count < tagged.count; out->count++)
		out->items[out->count] = tagged.items[out->count];
	for (size_t i = 0; i < revisions.count; i++)
		if (repo_resolve(&out->items[out->count++], repo, revisions.items[i], err) < 0)
			return -1;
	return out->count ? 0
			  : choose_head(&out->items[out->count++], uncommitted, repo, arena, err);
}

/* What is stored for the commit already. */
struct stored_tests {
	const char **measured;
	size_t measured_count;
};

static int read_stored(struct stored_tests *out, struct collecting *collecting, struct error *err)
{
	struct coverage_snapshot snapshot = { 0 };
	struct catalog catalog;
	int rc = 0;

	if (store_read_begin(&catalog, collecting->store, collecting->arena, err) < 0)
		return -1;
	for (size_t i = 0; i < catalog.covered_count; i++)
		if (strcmp(catalog.covered_commits[i], collecting->commit.id) == 0)
			rc = store_read_snapshot(&snapshot, collecting->store,
						 collecting->commit.id, collecting->arena, err);
	store_read_end(collecting->store);
	out->measured = arena_array(collecting->arena, snapshot.test_count, sizeof *out->measured);
	out->measured_count = rc == 0 ? snapshot.test_count : 0;
	for (size_t i = 0; i < out->measured_count; i++)
		out->measured[i] = catalog.test_names[snapshot.tests[i]];
	return rc;
}

/*
 * The latest duration of each test at another commit, and else the mean. The results at this
 * commit are left out, so that the parts stay the same while some of them are being stored.
 */
static int estimate_seconds(double *seconds, struct collecting *collecting, struct error *err)
{
	static const double least_seconds = 0.001;
	struct history history;
	size_t known = 0;
	double total = 0;

	if (workspace_history(&history, collecting->workspace, collecting->arena, err) < 0)
		return -1;

	double *latest = arena_array(collecting->arena, history.test_count, sizeof *latest);
	const uint32_t *matches = results_match(&collecting->results, history.test_names,
						history.test_count, collecting->arena);

	for (const struct cycle *cycle = history.cycles;
	     cycle < history.cycles + history.cycle_count; cycle++) {
		if (cycle->commit && strcmp(cycle->commit, collecting->commit.id) == 0)
			continue;
		for (size_t i = 0; i < cycle->run_count; i++)
			if (!isnan(cycle->runs[i].seconds))
				latest[cycle->runs[i].test] =
					MAX(cycle->runs[i].seconds, least_seconds);
	}
	for (size_t test = 0; test < collecting->results.count; test++) {
		seconds[test] = matches[test] == NO_INDEX ? 0 : latest[matches[test]];
		total += seconds[test];
		known += seconds[test] > 0;
	}
	for (size_t test = 0; test < collecting->results.count; test++)
		if (seconds[test] == 0)
			seconds[test] = known ? total / (double)known : 1;
	return 0;
}

struct collect_queue {
	struct collecting *collecting;
	uint32_t *tests;
	size_t count, handed, finished;
};

/*
 * Queues this shard's tests. The whole suite is dealt into shards, measured tests included, so that
 * a shard which is resumed gets the same tests as before.
 */
static int fill_queue(struct collect_queue *queue, struct error *err)
{
	struct collecting *collecting = queue->collecting;
	struct shard shard = collecting->collection->shard;
	size_t count = collecting->results.count;
	double *seconds = arena_array(collecting->arena, count, sizeof *seconds);
	bool *mine = arena_array(collecting->arena, count, sizeof *mine);

	queue->tests = arena_array(collecting->arena, count, sizeof *queue->tests);
	for (uint32_t test = 0; test < count; test++)
		queue->tests[test] = test;
	if (shard.count > 1 && estimate_seconds(seconds, collecting, err) < 0)
		return -1;
	/* A test whose coverage a refresh has carried forward need not run, so it takes no time. */
	for (size_t test = 0; collecting->summary->carried_count && test < count; test++)
		seconds[test] *= !collecting->is_settled[test];
	shard_deal(mine, queue->tests, count, seconds, shard);
	for (uint32_t test = 0; test < count; test++)
		if (mine[test] && !collecting->is_settled[test])
			queue->tests[queue->count++] = test;
	return 0;
}

static uint32_t next_test(void *data)
{
	struct collect_queue *queue = data;

	return queue->handed < queue->count ? queue->tests[queue->handed++] : NO_INDEX;
}

static void test_started(void *data, uint32_t test)
{
	struct collect_queue *queue = data;
	struct error noticed_later;

	(void)test;
	progress_step(queue->collecting->progress, "measuring tests", queue->finished, queue->count,
		      &noticed_later);
}

static bool test_finished(void *data, uint32_t test, const struct outcome *outcome)
{
	struct collect_queue *queue = data;
	struct collecting *collecting = queue->collecting;

	results_note(&collecting->results, test, outcome);
	collecting->is_measured[test] |= outcome->is_measured;
	queue->finished++;
	return true;
}

/* A test that fails beside others may only have been in their way. */
static int measure(struct collect_queue *queue, struct harness *harness, struct error *err)
{
	struct collecting *collecting = queue->collecting;
	struct dispatch dispatch = { next_test, test_started, test_finished, queue };
	size_t jobs = harness_jobs(harness, collecting->collection->jobs), count = queue->count;

	if (harness_run(harness, &dispatch, jobs, err) < 0)
		return -1;
	if (MIN(jobs, count) < 2)
		return 0;
	queue->count = queue->handed = queue->finished = 0;
	for (size_t i = 0; i < count; i++)
		if (collecting->results.runs[queue->tests[i]].verdict == VERDICT_FAIL)
			queue->tests[queue->count++] = queue->tests[i];
	return harness_run(harness, &dispatch, 1, err);
}

static void summarise(struct collecting *collecting)
{
	struct collection_summary *summary = collecting->summary;
	const struct results *results = &collecting->results;
	const char **failed = arena_array(collecting->arena, results->count, sizeof *failed);
	const char **unmeasured = arena_array(collecting->arena, results->count, sizeof *failed);

	summary->failed.items = failed;
	summary->unmeasured.items = unmeasured;
	for (size_t test = 0; test < results->count; test++) {
		const struct test_run *run = &results->runs[test];

		if (run->test == NO_INDEX)
			continue;
		if (run->verdict == VERDICT_FAIL)
			failed[summary->failed.count++] = results->aliases[test].name;
		if (collecting->is_measured[test])
			summary->measured_count++;
		else if (run->verdict != VERDICT_SKIP)
			unmeasured[summary->unmeasured.count++] = results->aliases[test].name;
	}
}

static int plan(struct collect_queue *queue, const struct stored_tests *stored, struct error *err)
{
	struct collecting *collecting = queue->collecting;
	enum collect_mode mode = collecting->collection->mode;
	size_t count = collecting->summary->test_count = collecting->results.count;
	const uint32_t *matches = results_match(&collecting->results, stored->measured,
						stored->measured_count, collecting->arena);

	collecting->is_settled = arena_array(collecting->arena, count, sizeof(bool));
	collecting->is_measured = arena_array(collecting->arena, count, sizeof(bool));
	for (size_t test = 0; mode != COLLECT_AGAIN && test < count; test++)
		collecting->is_settled[test] = matches[test] != NO_INDEX;
	if (mode == COLLECT_REFRESH && collect_carry(collecting, err) < 0)
		return -1;
	return fill_queue(queue, err);
}

static int collect_with(struct collecting *collecting, struct harness *harness,
			const struct stored_tests *stored, struct error *err)
{
	struct collect_queue queue = { .collecting = collecting };
	struct collection_summary *summary = collecting->summary;
	struct error interruption;
	double began = clock_seconds();

	collecting->results = results_for(harness, collecting->arena);
	if (plan(&queue, stored, err) < 0)
		return -1;

	int rc = measure(&queue, harness, &interruption);

	summary->seconds = clock_seconds() - began;
	if (harness_coverage_is_sound(harness)) {
		summarise(collecting);
		if (collect_require_sources(collecting, err) < 0 ||
		    collect_store(collecting, harness_path_prefix(harness), err) < 0)
			return -1;
	}
	if (rc < 0)
		*err = interruption;
	else if (summary->unmeasured.count > summary->failed.count && !summary->measured_count &&
		 !summary->carried_count && !stored->measured_count)
		return fail(err, ERR_MISSING,
			    "no test left any coverage, so only the results were stored; check the "
			    "build and runner.report (see sooner-runners(7))");
	return rc;
}

/* Some projects look at the name of their folder. */
static int check_out(const char **top, char **scratch, struct collecting *collecting,
		     struct error *err)
{
	if (folder_make_temporary(scratch, err) < 0)
		return -1;
	*top = arena_format(collecting->arena, "%s/%s", *scratch,
			    workspace_name(collecting->workspace));
	return repo_export(collecting->repo, collecting->commit.id, *top,
			   &collecting->summary->checkout_notes, collecting->arena,
			   collecting->progress, err);
}

static int collect_tests(struct collecting *collecting, const struct stored_tests *stored,
			 struct error *err)
{
	const struct collection *collection = collecting->collection;
	struct runner_options options = {
		.top = workspace_top(collecting->workspace),
		.work_tree = workspace_top(collecting->workspace),
		.is_checkout = !collection->version.is_work_tree,
		.settings = &workspace_settings(collecting->workspace)->runner,
		.command = collection->command,
		.coverage = &collecting->report,
		.progress = collecting->progress,
	};
	struct harness *harness = NULL;
	char *scratch = NULL;
	int rc = -1;

	if ((!options.is_checkout || check_out(&options.top, &scratch, collecting, err) == 0) &&
	    runner_choose(&collecting->summary->runner, &options, err) == 0 &&
	    harness_open(&harness, collecting->summary->runner, &options, err) == 0)
		rc = collect_with(collecting, harness, stored, err);
	harness_close(harness);
	folder_remove(scratch);
	free(scratch);
	report_release(&collecting->report);
	return rc;
}

/*
 * The cache key that marks a commit as fully collected. Without the mark, only building the commit
 * can tell whether it has tests left. The key changes with the command and with what is stored.
 */
static const char *finished_key(const struct collecting *collecting,
				const struct stored_tests *stored)
{
	const struct collection *collection = collecting->collection;
	const struct runner_settings *runner = &workspace_settings(collecting->workspace)->runner;
	const char *const settings[] = { runner->name, runner->command,	  runner->build,
					 runner->dir,  runner->classpath, runner->list };
	uint64_t hash = hash_combine(collection->shard.number, collection->shard.count);

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		hash = hash_combine(hash, hash_text(settings[i]));
	for (size_t i = 0; i < collection->command.count; i++)
		hash = hash_combine(hash, hash_text(collection->command.items[i]));
	return arena_format(collecting->arena, "collected %s %zu %llx", collecting->commit.id,
			    stored->measured_count, (unsigned long long)hash);
}

static bool is_finished(struct collecting *collecting, const struct stored_tests *stored)
{
	const struct collection *collection = collecting->collection;
	struct buffer count = { 0 };
	bool finished = !collection->version.is_work_tree && collection->mode != COLLECT_AGAIN &&
			cache_get(&count, workspace_cache(collecting->workspace),
				  finished_key(collecting, stored));

	collecting->summary->test_count = strtoul(buffer_text(&count), NULL, 10);
	buffer_release(&count);
	return finished;
}

static int note_finished(struct collecting *collecting, struct error *err)
{
	struct cache *cache = workspace_cache(collecting->workspace);
	const char *count = arena_format(collecting->arena, "%zu", collecting->summary->test_count);
	struct stored_tests stored;

	if (read_stored(&stored, collecting, err) < 0)
		return -1;
	if (stored.measured_count)
		cache_put(cache, finished_key(collecting, &stored), count, strlen(count));
	cache_flush(cache);
	return 0;
}

int collection_run(struct collection_summary *out, struct workspace *workspace,
		   const struct collection *collection, struct arena *arena,
		   struct progress *progress, struct error *err)
{
	struct collecting collecting = { .collection = collection,
					 .summary = out,
					 .workspace = workspace,
					 .arena = arena,
					 .progress = progress };
	struct stored_tests stored;

	*out = (struct collection_summary){ 0 };
	if (workspace_repo(&collecting.repo, workspace, err) < 0 ||
	    repo_resolve(&collecting.commit, collecting.repo, collection->version.id, err) < 0 ||
	    workspace_store(&collecting.store, workspace, STORE_WRITE, err) < 0 ||
	    read_stored(&stored, &collecting, err) < 0)
		return -1;
	if (is_finished(&collecting, &stored))
		return 0;
	return collect_tests(&collecting, &stored, err) < 0 ? -1 : note_finished(&collecting, err);
}
