/* Records the coverage and results of one commit, in the work tree or a temporary checkout. */
#include "config.h"

#include "collect.h"

#include "sooner/process.h"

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

struct collect_queue {
	struct collecting *collecting;
	uint32_t *tests;
	size_t count, handed;
	atomic_size_t finished;
};

/*
 * Queues this shard's tests. Those that the shards have run are dealt too, so that a shard gets the
 * same tests whenever it starts. A refresh leaves out the carried ones, which take no time.
 */
static void fill_queue(struct collect_queue *queue, const struct history *history)
{
	struct collecting *collecting = queue->collecting;
	const struct collection *collection = collecting->collection;
	struct history durations = collect_history_to_deal_by(collecting, history);
	size_t count = 0;

	queue->tests = arena_array(collecting->arena, collecting->results.count, sizeof(uint32_t));
	for (uint32_t test = 0; test < collecting->results.count; test++)
		if (collection->mode != COLLECT_REFRESH || !collecting->is_settled[test] ||
		    collecting->stored_flags[test] & STORED_IN_SHARDS)
			queue->tests[count++] = test;
	count = results_deal(queue->tests, count, &collecting->results, &durations,
			     collection->shard, collecting->arena);
	for (size_t i = 0; i < count; i++)
		if (!collecting->is_settled[queue->tests[i]])
			queue->tests[queue->count++] = queue->tests[i];
	collecting->has_spared_tests = queue->count < count;
}

static uint32_t next_test(void *data)
{
	struct collect_queue *queue = data;

	return queue->handed < queue->count ? queue->tests[queue->handed++] : NO_INDEX;
}

static void report_progress(struct collect_queue *queue)
{
	struct error noticed_later;

	progress_step(queue->collecting->progress, "measuring tests", queue->finished, queue->count,
		      &noticed_later);
}

static void test_started(void *data, uint32_t test)
{
	(void)test;
	report_progress(data);
}

static bool test_finished(void *data, uint32_t test, const struct outcome *outcome)
{
	static const unsigned failed_here = STORED_HAS_VERDICT | STORED_MUST_REPEAT;
	struct collect_queue *queue = data;
	struct collecting *collecting = queue->collecting;
	struct outcome noted = *outcome;

	noted.is_flaky |= (collecting->stored_flags[test] & failed_here) == failed_here;
	if (collecting->stored_flags[test] & STORED_MUST_REPEAT && outcome->verdict != VERDICT_FAIL)
		collecting->has_cleared_failure = true;
	results_note(&collecting->results, test, &noted);
	queue->finished++;
	return true;
}

static bool test_unasked(void *data, const char *name, const struct outcome *outcome)
{
	struct collect_queue *queue = data;

	results_note_unlisted(&queue->collecting->results, name, outcome);
	queue->finished += !queue->count;
	return true;
}

static void test_passed_over(void *data, uint32_t test, enum passed_over reason)
{
	struct collect_queue *queue = data;

	queue->collecting->results.is_gone[test] = reason != PASSED_OVER_REPORTED;
	queue->finished++;
}

/* A database that is busy for a while must not end the work. The last store reports its error. */
static void tick(void *data)
{
	struct collect_queue *queue = data;
	struct error tried_again_later;

	report_progress(queue);
	if (results_store_is_due(&queue->collecting->results))
		collect_store_finished(queue->collecting, &tried_again_later);
}

/* A test that fails beside others may only have been in their way, if sooner put it there. */
static int measure(struct collect_queue *queue, struct error *err)
{
	struct collecting *collecting = queue->collecting;
	struct harness *harness = collecting->harness;
	struct dispatch dispatch = { .next = next_test,
				     .started = test_started,
				     .finished = test_finished,
				     .unasked = test_unasked,
				     .passed_over = test_passed_over,
				     .data = queue,
				     .tick = tick,
				     .tick_seconds = results_tick_seconds() };
	size_t jobs = harness_jobs(harness, collecting->collection->jobs), count = queue->count;

	if (harness_run(harness, &dispatch, jobs, err) < 0)
		return -1;
	if (MIN(jobs, count) < 2 ||
	    (collecting->summary->runner->shares_process && harness_runs_own_jobs(harness)))
		return 0;
	queue->count = queue->handed = 0;
	queue->finished = 0;
	for (size_t i = 0; i < count; i++)
		if (collecting->results.runs[queue->tests[i]].verdict == VERDICT_FAIL)
			queue->tests[queue->count++] = queue->tests[i];
	return harness_run(harness, &dispatch, 1, err);
}

static void summarise(struct collecting *collecting)
{
	struct collection_summary *summary = collecting->summary;
	const struct results *results = &collecting->results;
	struct arena *arena = collecting->arena;
	struct words failed = { 0 }, flaky = { 0 }, unmeasured = { 0 }, elsewhere = { 0 };

	results_count_verdicts(summary->verdicts, results);
	if (harness_suite_failure(collecting->harness))
		summary->suite_failure =
			arena_strdup(arena, harness_suite_failure(collecting->harness));
	for (size_t test = 0; test < results->count; test++) {
		const struct test_run *run = &results->runs[test];
		const char *name = results->names[test];

		if (run->test == NO_INDEX) {
			if (collecting->stored_flags[test] & STORED_FAILS_HERE)
				WORDS_ADD(&elsewhere, arena, name);
			continue;
		}
		if (run->verdict == VERDICT_FAIL)
			WORDS_ADD(&failed, arena, name);
		if (run->flaky)
			WORDS_ADD(&flaky, arena, name);
		if (results->is_measured[test])
			summary->measured_count++;
		else if (run->verdict != VERDICT_SKIP)
			WORDS_ADD(&unmeasured, arena, name);
	}
	for (size_t i = 0; i < results->unlisted.count; i++) {
		const struct unlisted_result *result = &results->unlisted.items[i];
		const char *name = arena_strdup(arena, result->alias.name);

		if (result->run.verdict == VERDICT_FAIL)
			WORDS_ADD(&failed, arena, name);
		if (result->is_measured)
			summary->measured_count++;
		else if (result->run.verdict != VERDICT_SKIP)
			WORDS_ADD(&unmeasured, arena, name);
	}
	summary->failed = (struct text_list){ failed.items, failed.count };
	summary->flaky = (struct text_list){ flaky.items, flaky.count };
	summary->unmeasured = (struct text_list){ unmeasured.items, unmeasured.count };
	summary->failed_elsewhere = (struct text_list){ elsewhere.items, elsewhere.count };
}

/* Whether status 0 is to vouch for tests that ran earlier. A refresh promises less. */
static bool is_whole_gate(const struct collection *collection)
{
	return collection->is_gate && collection->mode == COLLECT_MISSING;
}

static int plan(struct collect_queue *queue, const struct stored_tests *stored, const char *filter,
		struct error *err)
{
	struct collecting *collecting = queue->collecting;
	const struct results *results = &collecting->results;
	const struct history *history = &stored->history;
	struct arena *arena = collecting->arena;
	enum collect_mode mode = collecting->collection->mode;
	const uint32_t *measured =
		results_match(results, stored->measured, stored->measured_count, arena);
	const uint32_t *known =
		results_match(results, history->test_names, history->test_count, arena);
	bool must_run_all = stored->has_suite_failure ||
			    (is_whole_gate(collecting->collection) &&
			     collect_has_other_command(collecting, stored, filter));
	bool follows_a_shard = false;

	collecting->summary->test_count = results->count;
	collecting->is_settled = arena_array(arena, results->count, sizeof(bool));
	collecting->stored_flags = arena_array(arena, results->count, sizeof(uint8_t));
	for (size_t test = 0; test < results->count; test++) {
		uint8_t flags = known[test] == NO_INDEX ? 0 : stored->flags[known[test]];

		collecting->stored_flags[test] = flags;
		collecting->is_settled[test] = mode != COLLECT_AGAIN && !must_run_all &&
					       measured[test] != NO_INDEX &&
					       !(flags & STORED_MUST_REPEAT);
		follows_a_shard |= (flags & STORED_IN_SHARDS) != 0;
	}
	/* The first shard carries for all. If a later one carried more, the deal would change. */
	if (mode == COLLECT_REFRESH && !follows_a_shard && !stored->has_suite_failure &&
	    (collect_carry(collecting, err) < 0 ||
	     (collecting->summary->carried_count && collect_store_carried(collecting, err) < 0)))
		return -1;
	collect_begin_cycles(collecting, history);
	fill_queue(queue, history);
	return 0;
}

/*
 * A runner may tell of the files that no test entered only at its end. Coverage is stored by test,
 * so one test is stored again to take those along.
 */
static int store_last(struct collecting *collecting, struct error *err)
{
	struct results *results = &collecting->results;

	for (size_t test = 0; test < results->count; test++) {
		if (results->is_measured[test]) {
			results->is_unstored[test] = true;
			break;
		}
	}
	return collect_store_finished(collecting, err);
}

static int store_session(struct collecting *collecting, struct error *err)
{
	struct cycle cycles[] = {
		{ .name = collecting->first_cycle, .commit = collecting->commit.id },
		{ .name = collecting->repeat_cycle, .commit = collecting->commit.id }
	};

	return results_store_session(&collecting->results, collecting->harness, cycles,
				     COUNT_OF(cycles), collecting->workspace, err);
}

/* Without a list to begin with, only a whole run that passes tells which tests there are. */
static int correct_listing(struct collecting *collecting, const char *filter, bool is_trusted,
			   struct error *err)
{
	struct collection_summary *summary = collecting->summary;
	const struct test_alias *aliases;

	if (!results_relist(&aliases, &summary->test_count, &collecting->results,
			    collecting->arena) ||
	    !is_trusted)
		return 0;
	return workspace_write_listing(collecting->workspace, collecting->commit.id,
				       summary->runner->name, filter, aliases, summary->test_count,
				       err);
}

static int recall_tests(struct known_tests *out, void *data, struct error *err)
{
	struct collecting *collecting = data;
	struct range range = { .from = collecting->commit, .to = collecting->commit };
	struct pair *pair;

	/* Shards must all deal from one list, whatever the earlier ones have stored. */
	if (collecting->collection->shard.count > 1)
		return 0;
	if (pair_load(&pair, collecting->workspace, &range, PAIR_CHANGES,
		      workspace_settings(collecting->workspace), collecting->progress, err) < 0)
		return -1;
	out->items = arena_array(collecting->arena, pair->suite.count, sizeof *out->items);
	for (; out->count < pair->suite.count; out->count++)
		out->items[out->count].name =
			arena_strdup(collecting->arena, pair->suite.names[out->count]);
	pair_free(pair);
	return 0;
}

static int collect_with(struct collecting *collecting, const struct runner_options *options,
			const struct stored_tests *stored, struct error *err)
{
	struct collect_queue queue = { .collecting = collecting };
	struct collection_summary *summary = collecting->summary;
	struct results *results = &collecting->results;
	const char *filter = runner_filter(summary->runner, options,
					   collecting->collection->overrides, collecting->arena);
	bool is_listed = !options->earlier;
	struct error interruption;
	double began = clock_seconds();

	results_init(results, collecting->harness, collecting->arena);
	if ((is_listed && workspace_write_listing(collecting->workspace, collecting->commit.id,
						  summary->runner->name, filter, results->aliases,
						  results->count, err) < 0) ||
	    plan(&queue, stored, filter, err) < 0)
		return -1;

	bool has_work = queue.count > 0 || !is_listed;
	int rc = measure(&queue, &interruption);

	summary->seconds = clock_seconds() - began;
	summarise(collecting);

	bool has_passed = rc == 0 && !summary->failed.count && !summary->suite_failure;

	if (store_last(collecting, err) < 0 ||
	    correct_listing(collecting, filter, is_listed || has_passed, err) < 0 ||
	    (has_work && (rc == 0 || summary->suite_failure) && store_session(collecting, err) < 0))
		return -1;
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

/* A list serves to resume, carry, deal shards and repeat failures. A plain first run needs none. */
static bool needs_list(const struct collection *collection, const struct stored_tests *stored)
{
	for (size_t test = 0; test < stored->history.test_count; test++)
		if (stored->flags[test] & (STORED_FAILS_HERE | STORED_MUST_REPEAT))
			return true;
	return stored->measured_count || stored->has_suite_failure ||
	       collection->mode == COLLECT_REFRESH || collection->shard.count > 1;
}

static int open_runner(struct collecting *collecting, struct runner_options *options,
		       const struct stored_tests *stored, struct error *err)
{
	static const struct earlier_tests all_unlisted = { .wants_all = true };
	const struct runner **runner = &collecting->summary->runner;

	if (runner_choose(runner, options, collecting->arena, err) < 0)
		return -1;
	if ((*runner)->finds_tests_late && !needs_list(collecting->collection, stored))
		options->earlier = &all_unlisted;
	return harness_open(&collecting->harness, *runner, options, err);
}

static int collect_tests(struct collecting *collecting, const struct stored_tests *stored,
			 struct error *err)
{
	const struct collection *collection = collecting->collection;
	struct runner_options options = {
		.top = workspace_top(collecting->workspace),
		.work_tree = workspace_top(collecting->workspace),
		.is_checkout = !collection->version.is_work_tree,
		.user_folder = user_folder(collecting->workspace, collecting->arena),
		.builds_folder = builds_folder(collecting->workspace, collecting->arena),
		.settings = &workspace_settings(collecting->workspace)->runner,
		.command = collection->command,
		.recall = recall_tests,
		.recall_data = collecting,
		.coverage = &collecting->report,
		.progress = collecting->progress,
	};
	char *scratch = NULL;
	int rc = -1;

	if ((!options.is_checkout || check_out(&options.top, &scratch, collecting, err) == 0) &&
	    open_runner(collecting, &options, stored, err) == 0)
		rc = collect_with(collecting, &options, stored, err);
	harness_close(collecting->harness);
	results_release(&collecting->results);
	folder_remove(scratch);
	free(scratch);
	report_release(&collecting->report);
	return rc;
}

/*
 * The cache key that marks a commit as fully collected. Without the mark, only building the commit
 * can tell whether it has tests left. The key changes with the command, the runners' variables, and
 * the stored coverage and failures.
 */
static const char *finished_key(const struct collecting *collecting,
				const struct stored_tests *stored)
{
	const struct collection *collection = collecting->collection;
	const struct runner_settings *runner = &workspace_settings(collecting->workspace)->runner;
	const char *const settings[] = { runner->name, runner->command,	  runner->build,
					 runner->dir,  runner->classpath, runner->list };
	uint64_t hash = hash_combine(collection->shard.number, collection->shard.count);
	const char *folder = user_folder(collecting->workspace, collecting->arena);

	hash = hash_combine(hash_combine(hash, collection->is_gate),
			    hash_text(folder ? folder : ""));
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		hash = hash_combine(hash, hash_text(settings[i]));
	for (size_t i = 0; i < collection->command.count; i++)
		hash = hash_combine(hash, hash_text(collection->command.items[i]));
	for (size_t test = 0; test < stored->history.test_count; test++)
		if (stored->flags[test] & STORED_MUST_REPEAT)
			hash = hash_combine(hash_combine(hash, stored->flags[test]),
					    hash_text(stored->history.test_names[test]));
	for (size_t i = 0; i < runner_count; i++)
		for (const char *const *name = runner_table[i]->filter_variables; name && *name;
		     name++)
			hash = hash_combine(hash, hash_text(getenv(*name) ? getenv(*name) : ""));
	return arena_format(collecting->arena, "collected %s %zu %llx", collecting->commit.id,
			    stored->measured_count, (unsigned long long)hash);
}

static bool is_finished(struct collecting *collecting, const struct stored_tests *stored)
{
	const struct collection *collection = collecting->collection;
	struct buffer count = { 0 };
	bool finished = !collection->version.is_work_tree && collection->mode != COLLECT_AGAIN &&
			!stored->has_suite_failure &&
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

	if (collecting->summary->failed.count || collecting->summary->failed_elsewhere.count ||
	    collecting->summary->suite_failure)
		return 0;
	if (collect_read_stored(&stored, collecting, err) < 0)
		return -1;
	if (stored.measured_count)
		cache_put(cache, finished_key(collecting, &stored), count, strlen(count));
	cache_flush(cache);
	return 0;
}

/* A test that fails only after others passes when it is repeated without them. */
static bool must_confirm(const struct collecting *collecting)
{
	const struct collection_summary *summary = collecting->summary;

	return is_whole_gate(collecting->collection) && summary->runner->shares_process &&
	       collecting->has_cleared_failure && collecting->has_spared_tests &&
	       !summary->failed.count && !summary->suite_failure;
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
	    collect_read_stored(&stored, &collecting, err) < 0)
		return -1;
	if (is_finished(&collecting, &stored))
		return 0;
	if (require_writable(workspace, err) < 0 || collect_tests(&collecting, &stored, err) < 0)
		return -1;
	if (!must_confirm(&collecting))
		return note_finished(&collecting, err);

	struct collection whole = *collection;

	whole.mode = COLLECT_AGAIN;
	return collection_run(out, workspace, &whole, arena, progress, err);
}
