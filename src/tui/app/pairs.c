/* A cache of recently used pairs, and the jobs that load pairs into it. */
#include "config.h"

#include "framework.h"

#include <stdlib.h>

enum { CACHED_PAIRS = 6, LARGE_SUITE = 3000 };

/* Where a whole pair takes longer than this, its changes are loaded and shown first. */
static const double QUICK_SECONDS = 0.15;

struct cached_pair {
	uint64_t key, last_use;
	struct pair *pair, *without_verdicts; /* the latter is made when first needed */
	char *problem;			      /* why it, or the rest of it, could not be loaded */
};

struct pair_cache {
	struct cached_pair entries[CACHED_PAIRS];
	uint64_t uses;
	bool is_quick;
	struct job *job;
};

struct pair_load_job {
	struct job job;
	struct range range;
	struct settings settings;
	uint64_t key;
	enum pair_depth depth;
	struct pair *pair;
	double seconds;
};

struct pair_cache *pairs_new(void)
{
	return xcalloc(1, sizeof(struct pair_cache));
}

static void entry_clear(struct cached_pair *entry)
{
	pair_free(entry->pair);
	pair_free(entry->without_verdicts);
	free(entry->problem);
	*entry = (struct cached_pair){ 0 };
}

void pairs_free(struct pair_cache *pairs)
{
	for (size_t i = 0; i < CACHED_PAIRS; i++)
		entry_clear(&pairs->entries[i]);
	free(pairs);
}

void pairs_forget(struct app *app)
{
	job_cancel(app->worker, &app->pairs->job);
	for (size_t i = 0; i < CACHED_PAIRS; i++)
		entry_clear(&app->pairs->entries[i]);
	app->problem = NULL;
}

static uint64_t version_key(const struct version *version)
{
	return version->is_work_tree ? 0 : hash_text(version->id);
}

uint64_t pair_key(const struct range *range, const struct settings *settings)
{
	uint64_t key = hash_combine(version_key(&range->from), version_key(&range->to));

	key = hash_combine(key, (uint64_t)settings->granularity);
	key = hash_combine(key, hash_bytes(&settings->history, sizeof settings->history, 0));
	for (size_t i = 0; i < settings->rule.ignore.count; i++)
		key = hash_combine(key, hash_text(settings->rule.ignore.items[i]));
	for (size_t i = 0; i < settings->rule.test_code.count; i++)
		key = hash_combine(hash_text(settings->rule.test_code.items[i]), key);
	return key;
}

static struct cached_pair *find_entry(struct pair_cache *pairs, uint64_t key)
{
	for (size_t i = 0; i < CACHED_PAIRS; i++) {
		if (pairs->entries[i].last_use && pairs->entries[i].key == key) {
			pairs->entries[i].last_use = ++pairs->uses;
			return &pairs->entries[i];
		}
	}
	return NULL;
}

static struct cached_pair *make_entry(struct pair_cache *pairs, uint64_t key)
{
	struct cached_pair *entry = find_entry(pairs, key);

	if (entry)
		return entry;
	entry = pairs->entries;
	for (size_t i = 1; i < CACHED_PAIRS; i++)
		if (pairs->entries[i].last_use < entry->last_use)
			entry = &pairs->entries[i];
	entry_clear(entry);
	*entry = (struct cached_pair){ .key = key, .last_use = ++pairs->uses };
	return entry;
}

static int load_run(struct job *job, struct error *err)
{
	struct pair_load_job *load = (struct pair_load_job *)job;
	double start = clock_seconds();
	int status = pair_load(&load->pair, job->workspace, &load->range, load->depth,
			       &load->settings, &job->progress, err);

	load->seconds = clock_seconds() - start;
	return status;
}

static void load_done(struct app *app, struct job *job, const struct error *err)
{
	struct pair_load_job *load = (struct pair_load_job *)job;
	struct cached_pair *entry = make_entry(app->pairs, load->key);

	app->problem = NULL; /* it may point into an entry that has just gone */
	if (err) {
		entry->problem = xstrdup(err->text);
		return;
	}
	pair_free(entry->pair);
	pair_free(entry->without_verdicts);
	entry->without_verdicts = NULL;
	entry->pair = pair_hold(load->pair);
	if (load->depth == PAIR_WHOLE)
		app->pairs->is_quick =
			load->seconds < QUICK_SECONDS && load->pair->suite.count < LARGE_SUITE;
}

static void load_release(struct job *job)
{
	pair_free(((struct pair_load_job *)job)->pair);
}

static void start_load(struct app *app, const struct range *range, const struct cached_pair *entry,
		       enum job_queue queue)
{
	static const struct job_ops ops = { .what = "loading the pair",
					    .run = load_run,
					    .done = load_done,
					    .release = load_release };
	struct pair_load_job *load = job_new(&ops, sizeof *load);

	load->job.queue = queue;
	load->range = *range;
	load->settings = app->settings;
	load->key = pair_key(range, &app->settings);
	load->depth = entry || app->pairs->is_quick ? PAIR_WHOLE : PAIR_CHURN;
	job_start(app->worker, &app->pairs->job, &load->job);
}

static bool is_complete(const struct cached_pair *entry)
{
	return entry && (entry->problem || entry->pair->depth == PAIR_WHOLE);
}

struct pair *pairs_current(struct app *app)
{
	struct pair_cache *pairs = app->pairs;
	uint64_t key = pair_key(&app->range, &app->settings);
	struct cached_pair *entry = find_entry(pairs, key);

	if (pairs->job && ((struct pair_load_job *)pairs->job)->key == key)
		job_requeue(app->worker, pairs->job, QUEUE_WORKSPACE);
	else if (!is_complete(entry))
		start_load(app, &app->range, entry, QUEUE_WORKSPACE);
	else if (pairs->job && pairs->job->queue == QUEUE_WORKSPACE)
		job_cancel(app->worker, &pairs->job);
	app->problem = entry ? entry->problem : NULL;
	if (app->problem)
		comparison_drop(app);
	if (!entry || entry->problem)
		return NULL;
	if (app->hides_verdicts && !entry->without_verdicts)
		entry->without_verdicts = pair_without_verdicts(entry->pair);
	return app->hides_verdicts ? entry->without_verdicts : entry->pair;
}

void pairs_prepare_neighbours(struct app *app)
{
	size_t cursor = app->versions.list.cursor;
	struct range ranges[2];
	size_t count = versions_range_at(&ranges[0], &app->versions, cursor - 1);

	count += versions_range_at(&ranges[count], &app->versions, cursor + 1);
	/* Load the changes of both neighbouring pairs first, and only then each whole pair. */
	for (size_t i = 0; i < 2 * count && !app->pairs->job; i++) {
		const struct range *range = &ranges[i < count ? i : i - count];
		struct cached_pair *entry = find_entry(app->pairs, pair_key(range, &app->settings));

		if (i < count ? !entry : !is_complete(entry))
			start_load(app, range, entry, QUEUE_SPARE);
	}
}
