/* The mutants of pairs. They are kept apart from cycles, so that no history ever holds them. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

/* Gives alias ids. */
static int read_set(struct mutant_set *set, struct store *store, struct arena *arena,
		    struct error *err)
{
	VEC(struct mutant) mutants = { 0 };
	sqlite3_stmt *rows = NULL;
	int rc = !store->has_tables || store->format < 2
			 ? 0
			 : sql(&rows, store, err,
			       "SELECT path, line, place, before, after, status, unreached, tests "
			       "FROM mutant WHERE older = ? AND newer = ? ORDER BY 1, 2, 3, 4, 5",
			       "tt", set->from, set->to);

	for (; rc > 0; rc = sql_next(rows, store, err)) {
		uint64_t status = (uint64_t)sqlite3_column_int64(rows, 5);
		struct measured_list list;

		if (status > MUTANT_INVALID ||
		    !decode_measured(&list, column_blob(rows, 7), store, arena)) {
			rc = fail_damaged(err, store, "a planted fault cannot be read");
			break;
		}

		uint32_t *ids = arena_array(arena, list.count, sizeof *ids);

		for (size_t i = 0; i < list.count; i++)
			ids[i] = list.items[i].id;
		VEC_PUSH(mutants,
			 (struct mutant){ .path = column_text(rows, 0, arena),
					  .line = (uint32_t)sqlite3_column_int64(rows, 1),
					  .column = (uint32_t)sqlite3_column_int64(rows, 2),
					  .before = column_text(rows, 3, arena),
					  .after = column_text(rows, 4, arena),
					  .status = (enum mutant_status)status,
					  .killers = ids,
					  .killer_count = list.count,
					  .is_unreached = sqlite3_column_int(rows, 6) });
	}
	set->mutants = arena_copy(arena, mutants.items, mutants.count, sizeof *mutants.items);
	set->count = mutants.count;
	free(mutants.items);
	return rc;
}

int store_read_mutants(struct mutant_set *set, struct store *store, struct arena *arena,
		       struct error *err)
{
	if (read_set(set, store, arena, err) < 0)
		return -1;
	for (size_t m = 0; m < set->count; m++) {
		uint32_t *killers = (uint32_t *)set->mutants[m].killers;

		for (size_t i = 0; i < set->mutants[m].killer_count; i++)
			killers[i] = store->test_of[killers[i]];
	}
	return 0;
}

int mutant_sets_read(const struct mutant_set **out, size_t *count, struct store *store,
		     struct arena *arena, struct error *err)
{
	VEC(struct mutant_set) sets = { 0 };
	sqlite3_stmt *rows = NULL;
	int rc = !store->has_tables || store->format < 2
			 ? 0
			 : sql(&rows, store, err,
			       "SELECT DISTINCT older, newer FROM mutant ORDER BY 1, 2", "");

	for (; rc > 0; rc = sql_next(rows, store, err))
		VEC_PUSH(sets, (struct mutant_set){ .from = column_text(rows, 0, arena),
						    .to = column_text(rows, 1, arena) });
	for (size_t i = 0; rc == 0 && i < sets.count; i++)
		rc = read_set(&sets.items[i], store, arena, err);
	*out = arena_copy(arena, sets.items, sets.count, sizeof *sets.items);
	*count = sets.count;
	free(sets.items);
	return rc;
}

static int write_mutant(struct store *store, const struct mutant_set *set,
			const struct mutant *mutant, struct measured_list killers,
			struct error *err)
{
	struct buffer blob = { 0 };

	encode_measured(&blob, killers);

	int rc = sql(
		NULL, store, err,
		"INSERT INTO mutant VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
		"SET (status, unreached, tests) = (?8, ?9, ?10) "
		"WHERE (status, unreached, tests) != (?8, ?9, ?10)",
		"tttiittiib", set->from, set->to, mutant->path, (int64_t)mutant->line,
		(int64_t)mutant->column, mutant->before, mutant->after, (int64_t)mutant->status,
		(int64_t)mutant->is_unreached, &blob);

	buffer_release(&blob);
	return rc;
}

int mutants_write(struct store_changes *changes, struct store *store,
		  const struct store_batch *batch, const uint32_t *ids, struct error *err)
{
	int rc = 0;

	for (size_t s = 0; rc == 0 && s < batch->mutant_set_count; s++) {
		const struct mutant_set *set = &batch->mutant_sets[s];

		if (text_starts_with(set->to, MUTANTS_WORK_PREFIX))
			rc = sql(NULL, store, err,
				 "DELETE FROM mutant WHERE older = ? AND newer != ? "
				 "AND newer GLOB '" MUTANTS_WORK_PREFIX "*'",
				 "tt", set->from, set->to);
		for (size_t m = 0; rc == 0 && m < set->count; m++) {
			const struct mutant *mutant = &set->mutants[m];
			struct measured_list killers = { arena_array(&store->arena,
								     mutant->killer_count,
								     sizeof *killers.items),
							 mutant->killer_count };

			for (size_t i = 0; i < killers.count; i++)
				killers.items[i].id = ids[mutant->killers[i]];
			rc = write_mutant(store, set, mutant, killers, err);
			changes->changed_mutants += rc == 0 && sqlite3_changes(store->db) > 0;
		}
	}
	return rc;
}

/* A mutant that only dropped tests killed goes too: nothing is known about it any more. */
static int drop_killers(struct store *store, const struct mutant_set *set,
			const struct mutant *mutant, const bool *dropped, struct error *err)
{
	struct measured_list kept = {
		arena_array(&store->arena, mutant->killer_count, sizeof *kept.items), 0
	};

	for (size_t i = 0; i < mutant->killer_count; i++)
		if (!dropped[store->test_of[mutant->killers[i]]])
			kept.items[kept.count++].id = mutant->killers[i];
	if (kept.count == mutant->killer_count)
		return 0;
	if (kept.count)
		return write_mutant(store, set, mutant, kept, err);
	return sql(NULL, store, err,
		   "DELETE FROM mutant WHERE (older, newer, path, line, place, before, after) = "
		   "(?, ?, ?, ?, ?, ?, ?)",
		   "tttiitt", set->from, set->to, mutant->path, (int64_t)mutant->line,
		   (int64_t)mutant->column, mutant->before, mutant->after);
}

int mutants_drop_tests(struct store *store, const bool *dropped, struct error *err)
{
	const struct mutant_set *sets;
	size_t count;
	int rc = mutant_sets_read(&sets, &count, store, &store->arena, err);

	for (size_t s = 0; s < count; s++)
		for (size_t m = 0; rc == 0 && m < sets[s].count; m++)
			rc = drop_killers(store, &sets[s], &sets[s].mutants[m], dropped, err);
	return rc;
}

int store_has_mutants(struct store *store, const char *to, struct error *err)
{
	if (begin_reading(store, err) < 0)
		return -1;

	int rc = !store->has_tables || store->format < 2
			 ? 0
			 : sql(NULL, store, err, "SELECT 1 FROM mutant WHERE newer = ?", "t", to);

	store_read_end(store);
	return rc;
}
