#include "config.h"

#include "framework.h"

#include <stdlib.h>
#include <string.h>

/* Holds a weighing and its pair, or what is built on another's memory. */
struct shared {
	atomic_size_t holders;
	struct arena arena;
	struct shared *base;
	struct pair *pair;
};

struct own_order {
	const char *label;
	struct text_list tests;
};

/* All that a board depends on. */
struct request {
	struct pair *pair;
	struct settings settings;
	const struct strategy *strategies[MOST_LANES];
	size_t strategy_count;
	enum curve_kind curve;
	const struct own_order *own;
};

struct boards {
	struct request met; /* by app->board, which keeps its pair alive */
	const struct own_order *own;
	struct job *job;
};

struct board_job {
	struct job job;
	struct request request;
	struct board *board;
};

static struct shared *shared_hold(struct shared *shared)
{
	if (shared)
		shared->holders++;
	return shared;
}

static struct shared *shared_new(struct shared *base)
{
	struct shared *shared = xcalloc(1, sizeof *shared);

	shared->holders = 1;
	shared->base = shared_hold(base);
	return shared;
}

static void shared_free(struct shared *shared)
{
	while (shared && --shared->holders == 0) {
		struct shared *base = shared->base;

		arena_release(&shared->arena);
		pair_free(shared->pair);
		free(shared);
		shared = base;
	}
}

struct board *board_hold(struct board *board)
{
	if (board)
		board->holders++;
	return board;
}

static void lane_release(struct lane *lane)
{
	shared_free(lane->curve_memory);
	shared_free(lane->ranking_memory);
	shared_free(lane->earlier_memory);
}

void board_free(struct board *board)
{
	if (!board || --board->holders > 0)
		return;
	for (size_t i = 0; i < board->lane_count; i++)
		lane_release(&board->lanes[i]);
	lane_release(&board->own);
	shared_free(board->memory);
	free(board);
}

struct series board_series(const struct board *board, const struct lane *lane, bool by_time)
{
	size_t index = lane->strategy ? (size_t)(lane - board->lanes) : 0;

	return (struct series){ .letter = (char)(lane->strategy ? 'A' + index : '*'),
				.label = lane->label,
				.style = lane->strategy ? style_of_series(index) : STYLE_BOLD,
				.x = by_time ? lane->elapsed : NULL,
				.y = lane->curve.share,
				.count = lane->curve.count,
				.summary = by_time ? lane->curve.time_area : lane->curve.area };
}

struct boards *boards_new(void)
{
	return xcalloc(1, sizeof(struct boards));
}

void boards_free(struct boards *boards)
{
	free(boards);
}

void app_set_own_order(struct app *app, const char *label, struct text_list tests)
{
	struct own_order *own = arena_array(&app->arena, 1, sizeof *own);

	own->label = label ? arena_strdup(&app->arena, label) : NULL;
	own->tests = texts_copy(tests, &app->arena);
	app->boards->own = label ? own : NULL;
}

/* On the worker: filling in what could not be taken from the board before. */

static void rank_own_order(struct lane *lane, const struct suite *suite, struct text_list first)
{
	struct arena *arena = &lane->ranking_memory->arena;
	uint32_t *order = arena_array(arena, suite->count, sizeof *order);
	uint32_t *position = arena_array(arena, suite->count, sizeof *position);
	uint32_t placed = 0;

	for (uint32_t test = 0; test < suite->count; test++)
		position[test] = NO_INDEX;
	for (size_t i = 0; i <= first.count; i++) {
		for (uint32_t test = 0; test < suite->count; test++) {
			if (position[test] == NO_INDEX &&
			    (i == first.count || strcmp(suite->names[test], first.items[i]) == 0)) {
				position[test] = placed;
				order[placed++] = test;
			}
		}
	}
	lane->ranking.order = order;
	lane->ranking.position = position;
}

static int rank_lane(struct lane *lane, struct board_job *work, struct error *err)
{
	const struct board *board = work->board;
	const struct suite *suite = &board->pair->suite;

	lane->ranking_memory = shared_new(board->memory);

	struct arena *arena = &lane->ranking_memory->arena;
	double *elapsed = arena_array(arena, suite->count, sizeof *elapsed), seconds = 0;

	if (!lane->strategy)
		rank_own_order(lane, suite, work->request.own->tests);
	else if (ranking_of(&lane->ranking, board->weighing, lane->strategy, (struct budget){ 0 },
			    arena, &work->job.progress, err) < 0)
		return -1;
	for (size_t i = 0; i < suite->count; i++)
		elapsed[i] = seconds += suite->seconds[lane->ranking.order[i]];
	lane->elapsed = elapsed;
	return 0;
}

static int fill_lane(struct lane *lane, struct board_job *work, struct error *err)
{
	if (!lane->label || lane->lacks)
		return 0;
	if (progress_step(&work->job.progress, work->job.ops->what, 0, 0, err) < 0)
		return -1;
	if (!lane->ranking_memory && rank_lane(lane, work, err) < 0) {
		lane->lacks = arena_strdup(&lane->ranking_memory->arena, err->text);
		return err->kind == ERR_CANCELLED ? -1 : 0;
	}
	if (!lane->curve_memory) {
		lane->curve_memory = shared_new(NULL);
		lane->curve = weighing_curve(work->board->weighing, lane->ranking.order,
					     work->board->curve, &lane->curve_memory->arena);
	}
	return 0;
}

static int board_run(struct job *job, struct error *err)
{
	struct board_job *work = (struct board_job *)job;
	struct board *board = work->board;

	if (!board->weighing)
		board->weighing =
			weighing_of(board->pair, &work->request.settings, &board->memory->arena);
	for (size_t i = 0; i < board->lane_count; i++)
		if (fill_lane(&board->lanes[i], work, err) < 0)
			return -1;
	return fill_lane(&board->own, work, err);
}

/* On the drawing thread: deciding what is out of date. */

static bool lists_key(const struct strategy *strategy, const char *key)
{
	for (const char *const *keys = strategy->settings; keys && *keys; keys++)
		if (strcmp(*keys, key) == 0)
			return true;
	return false;
}

/* With a strategy of NULL: whether it can affect anything on a board. */
static bool affects(const char *key, const struct strategy *strategy,
		    const struct settings *settings)
{
	if (text_starts_with(key, "ui."))
		return false;
	/* One that reorders can start from the order of any other. */
	if (!strategy || lists_key(strategy, key) ||
	    (strategy->reorders && *settings->codynaq.base))
		return true;
	if (text_starts_with(key, "kernel.") || text_starts_with(key, "weight."))
		return strategy->uses_kernel;
	if (settings->select != SELECT_ALL || strcmp(key, "seed") == 0 ||
	    strcmp(key, "select") == 0 || text_starts_with(key, "rule."))
		return true;
	for (size_t i = 0; i < strategy_count; i++)
		if (lists_key(strategy_table[i], key))
			return false;
	return true;
}

static bool is_affected(const struct strategy *strategy, const struct settings *before,
			const struct settings *now)
{
	for (size_t i = 0; i < setting_count; i++)
		if (setting_differs(&setting_table[i], before, now) &&
		    affects(setting_table[i].key, strategy, now))
			return true;
	return false;
}

static const struct lane *lane_of(const struct board *board, const struct strategy *strategy)
{
	for (size_t i = 0; i < board->lane_count; i++)
		if (board->lanes[i].strategy == strategy && !board->lanes[i].lacks)
			return &board->lanes[i];
	return NULL;
}

/* old is the board before, if it has the same pair. */
static struct lane plan_lane(const struct board *board, const struct board *old,
			     const struct strategy *strategy, const struct settings *settings)
{
	const struct lane *before = old ? lane_of(old, strategy) : NULL;
	struct lane lane = { .strategy = strategy, .label = strategy->name };

	if (before && !is_affected(strategy, &old->weighing->settings, settings)) {
		lane.ranking = before->ranking;
		lane.elapsed = before->elapsed;
		lane.ranking_memory = shared_hold(before->ranking_memory);
		if (old->curve == board->curve &&
		    old->weighing->settings.coverage.weight == settings->coverage.weight) {
			lane.curve = before->curve;
			lane.curve_memory = shared_hold(before->curve_memory);
		}
	} else if (before) {
		lane.earlier_position = before->ranking.position;
		lane.earlier_memory = shared_hold(before->ranking_memory);
	} else if (board->pair->coverage.present &&
		   pair_depth_for(strategy, settings) > board->pair->depth) {
		lane.lacks = "is waiting for the rest of the coverage";
	} else {
		lane.lacks = pair_lacks(board->pair, strategy);
	}
	return lane;
}

static struct board *plan_board(const struct request *request, const struct board *old)
{
	struct board *board = board_hold(xcalloc(1, sizeof *board));

	if (old && old->pair != request->pair)
		old = NULL;
	board->pair = request->pair;
	board->curve = request->curve;
	if (board->curve == CURVE_ALL_LINES && board->pair->depth != PAIR_WHOLE)
		board->curve = CURVE_CHANGED;
	if (old && !is_affected(NULL, &old->weighing->settings, &request->settings)) {
		board->memory = shared_hold(old->memory);
		board->weighing = old->weighing;
	} else {
		board->memory = shared_new(NULL);
		board->memory->pair = pair_hold(request->pair);
	}
	board->lane_count = request->strategy_count;
	for (size_t i = 0; i < board->lane_count; i++)
		board->lanes[i] = plan_lane(board, old, request->strategies[i], &request->settings);
	board->own.label = request->own ? request->own->label : NULL;
	return board;
}

static void put_board(struct app *app, struct board *board)
{
	bool same_pair = board && app->board && board->pair == app->board->pair;

	app_changed(app, same_pair ? CHANGED_BOARD : CHANGED_BOARD | CHANGED_PAIR);
	if (!same_pair)
		app->unit = NO_INDEX;
	board_free(app->board);
	app->board = board;
}

void board_drop(struct app *app)
{
	job_cancel(app->worker, &app->boards->job);
	if (app->board)
		put_board(app, NULL);
}

static void board_done(struct app *app, struct job *job, const struct error *err)
{
	struct board_job *work = (struct board_job *)job;

	if (err)
		return;
	work->board->arrived = clock_seconds();
	app->boards->met = work->request;
	put_board(app, board_hold(work->board));
}

static void board_release(struct job *job)
{
	board_free(((struct board_job *)job)->board);
}

static bool same_subject(const struct request *a, const struct request *b)
{
	return a->pair == b->pair && a->strategy_count == b->strategy_count &&
	       memcmp(a->strategies, b->strategies, a->strategy_count * sizeof *a->strategies) == 0;
}

void board_refresh(struct app *app, struct pair *pair)
{
	static const struct job_ops ops = { .what = "ranking",
					    .queue = QUEUE_COMPUTE,
					    .run = board_run,
					    .done = board_done,
					    .release = board_release };
	struct boards *boards = app->boards;
	struct request wanted = { .pair = pair,
				  .settings = app->settings,
				  .strategy_count = app->strategy_count,
				  .curve = app->curve,
				  .own = boards->own };

	memcpy(wanted.strategies, app->strategies, sizeof wanted.strategies);
	/* A job that lags only in its settings may finish, or a held key would never see a result.
	 */
	if (boards->job && same_subject(&((struct board_job *)boards->job)->request, &wanted))
		return;
	job_cancel(app->worker, &boards->job);
	if (!pair || (app->board && same_subject(&boards->met, &wanted) &&
		      boards->met.curve == wanted.curve && boards->met.own == wanted.own &&
		      !is_affected(NULL, &boards->met.settings, &wanted.settings)))
		return;

	struct board_job *work = job_new(&ops, sizeof *work);

	work->request = wanted;
	work->board = plan_board(&wanted, app->board);
	job_start(app->worker, &boards->job, &work->job);
}
