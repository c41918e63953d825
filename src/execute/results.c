#include "config.h"

#include "results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double execution_interval_seconds(void)
{
	/* Half of what a killed job may lose, which leaves the other half for the storing. */
	static const double usual = 10, least = 0.01;
	const char *text = getenv("SOONER_INTERVAL");
	double seconds;

	return text && number_parse(&seconds, text) && seconds >= least ? seconds : usual;
}

void results_init(struct results *results, const struct harness *harness, struct arena *arena)
{
	size_t count = harness_tests(harness)->count;
	const char **names = arena_array(arena, count, sizeof *names);
	struct test_alias *aliases = arena_array(arena, count, sizeof *aliases);

	*results = (struct results){ .names = names,
				     .aliases = aliases,
				     .count = count,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .runs = arena_array(arena, count, sizeof *results->runs),
				     .is_measured = arena_array(arena, count, sizeof(bool)),
				     .is_unstored = arena_array(arena, count, sizeof(bool)),
				     .is_gone = arena_array(arena, count, sizeof(bool)),
				     .store_due = clock_seconds() + execution_interval_seconds() };
	for (size_t i = 0; i < count; i++) {
		names[i] = arena_strdup(arena, harness_tests(harness)->items[i]);
		aliases[i] = (struct test_alias){ ALIAS_RUNNER, "", names[i] };
		results->runs[i].test = NO_INDEX;
	}
}

void results_note(struct results *results, uint32_t test, const struct outcome *outcome)
{
	pthread_mutex_lock(&results->lock);

	struct test_run *run = &results->runs[test];
	bool had_failed = run->test != NO_INDEX && run->verdict == VERDICT_FAIL;

	if (!had_failed || outcome->verdict != VERDICT_SKIP)
		*run = (struct test_run){ .test = test,
					  .verdict = outcome->verdict,
					  .flaky = outcome->verdict == VERDICT_PASS &&
						   (had_failed || outcome->is_flaky),
					  .seconds = outcome->seconds };
	results->is_measured[test] |= outcome->is_measured;
	results->is_unstored[test] = true;
	pthread_mutex_unlock(&results->lock);
}

void results_note_unlisted(struct results *results, const char *name, const struct outcome *outcome)
{
	pthread_mutex_lock(&results->lock);

	struct unlisted_result result = {
		.alias = { ALIAS_RUNNER, "", arena_strdup(&results->unlisted_names, name) },
		.run = { .test = (uint32_t)(results->count + results->unlisted.count),
			 .verdict = outcome->verdict,
			 .flaky = outcome->is_flaky,
			 .seconds = outcome->seconds },
		.is_measured = outcome->is_measured,
		.is_unstored = true,
	};

	VEC_PUSH(results->unlisted, result);
	pthread_mutex_unlock(&results->lock);
}

bool results_relist(const struct test_alias **out, size_t *count, const struct results *results,
		    struct arena *arena)
{
	struct test_alias *aliases =
		arena_array(arena, results->count + results->unlisted.count, sizeof *aliases);

	*out = aliases;
	*count = 0;
	for (size_t test = 0; test < results->count; test++)
		if (!results->is_gone[test])
			aliases[(*count)++] = results->aliases[test];
	for (size_t i = 0; i < results->unlisted.count; i++)
		aliases[(*count)++] = results->unlisted.items[i].alias;
	return results->unlisted.count || *count != results->count;
}

void results_release(struct results *results)
{
	free(results->unlisted.items);
	arena_release(&results->unlisted_names);
}

uint32_t *results_match(const struct results *results, const char *const *known, size_t count,
			struct arena *arena)
{
	uint32_t *matches = arena_array(arena, results->count, sizeof *matches);

	aliases_match(matches, results->aliases, results->count, known, count);
	return matches;
}

void results_count_verdicts(size_t verdicts[3], const struct results *results)
{
	for (size_t i = 0; i < results->count; i++)
		if (results->runs[i].test != NO_INDEX)
			verdicts[results->runs[i].verdict]++;
	for (size_t i = 0; i < results->unlisted.count; i++)
		verdicts[results->unlisted.items[i].run.verdict]++;
}

double results_tick_seconds(void)
{
	return MIN(execution_interval_seconds(), 1);
}

bool results_store_is_due(struct results *results)
{
	if (clock_seconds() < results->store_due)
		return false;
	results->store_due = clock_seconds() + execution_interval_seconds();
	return true;
}

struct unstored results_take_unstored(struct results *results, struct arena *arena)
{
	pthread_mutex_lock(&results->lock);

	size_t most = results->count + results->unlisted.count;
	struct unstored taken = { .runs = arena_array(arena, most, sizeof *taken.runs),
				  .is_measured = arena_array(arena, most, sizeof(bool)),
				  .aliases = arena_array(arena, most, sizeof *taken.aliases) };

	for (size_t test = 0; test < results->count; test++) {
		if (results->is_unstored[test]) {
			taken.is_measured[taken.count] = results->is_measured[test];
			taken.aliases[taken.count] = results->aliases[test];
			taken.runs[taken.count++] = results->runs[test];
			results->is_unstored[test] = false;
		}
	}
	for (size_t i = 0; i < results->unlisted.count; i++) {
		struct unlisted_result *result = &results->unlisted.items[i];

		if (result->is_unstored) {
			taken.is_measured[taken.count] = result->is_measured;
			taken.aliases[taken.count] = result->alias;
			taken.runs[taken.count++] = result->run;
			result->is_unstored = false;
		}
	}
	pthread_mutex_unlock(&results->lock);
	return taken;
}

void results_put_back(struct results *results, struct unstored unstored)
{
	pthread_mutex_lock(&results->lock);
	for (size_t i = 0; i < unstored.count; i++) {
		uint32_t test = unstored.runs[i].test;

		if (test < results->count)
			results->is_unstored[test] = true;
		else
			results->unlisted.items[test - results->count].is_unstored = true;
	}
	pthread_mutex_unlock(&results->lock);
}

int results_store_session(const struct results *results, const struct harness *harness,
			  struct cycle *cycles, size_t count, struct workspace *workspace,
			  struct error *err)
{
	struct arena arena = { 0 };
	struct session session = harness_session(harness, &arena);
	const struct names *unlisted = harness_unlisted_tests(harness);
	size_t test_count = results->count + unlisted->count;
	/* Only the tests of the groups are named; the other aliases stay gaps. */
	struct test_alias *aliases = arena_array(&arena, test_count, sizeof *aliases);
	struct store_batch batch = { .aliases = aliases,
				     .alias_count = test_count,
				     .sessions = cycles,
				     .session_count = count };
	struct store_changes changes;

	for (size_t g = 0; g < session.group_count; g++) {
		for (size_t i = 0; i < session.groups[g].count; i++) {
			uint32_t test = session.groups[g].tests[i];

			if (test < results->count)
				aliases[test] = results->aliases[test];
		}
	}
	for (size_t i = 0; i < unlisted->count; i++)
		aliases[results->count + i] =
			(struct test_alias){ ALIAS_RUNNER, "", unlisted->items[i] };
	for (size_t i = 0; i < count; i++)
		cycles[i].session = &session;

	int rc = workspace_write(&changes, workspace, &batch, 1, NULL, err);

	for (size_t i = 0; i < count; i++)
		cycles[i].session = NULL;
	arena_release(&arena);
	return rc;
}

size_t results_deal(uint32_t *tests, size_t count, const struct results *results,
		    const struct history *history, struct shard shard, struct arena *arena)
{
	if (shard.count <= 1)
		return count;

	const double *known = durations_estimate(history, arena);
	const uint32_t *matches =
		results_match(results, history->test_names, history->test_count, arena);
	double *seconds = arena_array(arena, results->count, sizeof *seconds);
	bool *mine = arena_array(arena, count, sizeof *mine);
	size_t kept = 0;

	for (size_t test = 0; test < results->count; test++)
		seconds[test] = matches[test] == NO_INDEX ? NAN : known[matches[test]];
	seconds_guess_unknown(seconds, results->count);

	struct test_costs costs = costs_estimate(history, matches, seconds, results->count, arena);

	shard_deal(mine, tests, count, results->names, &costs, shard);
	for (size_t i = 0; i < count; i++)
		if (mine[i])
			tests[kept++] = tests[i];
	return kept;
}

bool path_is_built(const char *top, const char *path, struct arena *arena)
{
	static const char *const markers[] = { "CMakeCache.txt",    "config.status", "build.ninja",
					       "pyvenv.cfg",	    "CACHEDIR.TAG",  "maven-status",
					       ".package-lock.json" };

	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
		for (size_t i = 0; i < COUNT_OF(markers); i++) {
			const char *marker = arena_format(arena, "%s/%.*s/%s", top,
							  (int)(slash - path), path, markers[i]);

			if (file_exists(marker) || folder_exists(marker))
				return true;
		}
	return false;
}

const char *builds_folder(const struct workspace *workspace, struct arena *arena)
{
	const char *cache = workspace_cache_path(workspace);

	if (!cache)
		return NULL;
	return arena_format(arena, "%.*sbuilds", (int)(path_basename(cache) - cache), cache);
}

const char *user_folder(const struct workspace *workspace, struct arena *arena)
{
	const char *top = workspace_top(workspace), *below = NULL;
	char *here = realpath(".", NULL);

	if (top && here && text_starts_with(here, arena_format(arena, "%s/", top)))
		below = arena_strdup(arena, here + strlen(top) + 1);
	free(here);
	return below;
}

int require_writable(struct workspace *workspace, struct error *err)
{
	struct store *store;

	if (workspace_store(&store, workspace, STORE_WRITE, err) < 0)
		return -1;
	return store_check_writable(store, err);
}

const char *cycle_unique_name(const char *prefix, struct arena *arena)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	uint64_t hash = hash_combine(hash_combine((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec),
				     (uint64_t)getpid());

	return arena_format(arena, "%s%012llx", prefix, (unsigned long long)(hash >> 16));
}

double cycle_next_start(const struct cycle *cycles, size_t count, const char *commit, double wanted)
{
	static const double step_seconds = 0.001;
	/* A cycle without a date stands behind the latest one that has a date. */
	double start = wanted, latest = -INFINITY;

	for (const struct cycle *cycle = cycles; cycle < cycles + count; cycle++) {
		latest = fmax(latest, cycle->started);
		if (commit && cycle->commit && strcmp(cycle->commit, commit) == 0)
			start = fmax(start, latest + step_seconds);
		else if (floor(cycle->started) == wanted)
			start = fmax(start, cycle->started + step_seconds);
	}
	return start;
}
