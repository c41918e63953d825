/* Where stored commits stand in a history: before it, rewritten into it, or elsewhere. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

static const char *id_text(const git_oid *id, struct arena *arena)
{
	char text[ID_SIZE];

	return arena_strdup(arena, git_oid_tostr(text, sizeof text, id));
}

/* NO_INDEX if the clone lacks the commit. */
static uint32_t find_node(struct repo *repo, const char *commit)
{
	struct error absent;
	uint32_t node;

	return graph_node_named(&node, repo, commit, &absent) == 0 ? node : NO_INDEX;
}

bool repo_commit_record(struct commit_record *out, struct repo *repo, const char *commit,
			struct arena *arena)
{
	uint32_t node = find_node(repo, commit);

	if (node != NO_INDEX)
		*out = (struct commit_record){ arena_strdup(arena, commit),
					       id_text(&repo->graph.nodes.items[node].tree, arena),
					       graph_time(repo, node) };
	return node != NO_INDEX;
}

static uint64_t tree_key(const git_oid *tree)
{
	return hash_bytes(tree->id, sizeof tree->id, 0);
}

/* The commits that are being placed. */
struct commit_search {
	struct ancestor_walk walk;
	struct index_map sought_nodes;
	struct index_map node_of_tree; /* of the commits walked; the nearest wins */
	size_t left;		       /* the walk ends when so many have been met */
};

static int search_history(struct commit_search *search, struct repo *repo,
			  struct progress *progress, struct error *err)
{
	for (uint32_t node; search->left;) {
		if (walk_next(&node, &search->walk, repo, err) < 0 ||
		    (search->walk.visited % 1024 == 0 &&
		     progress_step(progress, "walking the history", search->walk.visited, 0, err) <
			     0))
			return -1;
		if (node == NO_INDEX)
			break;

		uint32_t *nearest = index_map_slot(&search->node_of_tree,
						   tree_key(&repo->graph.nodes.items[node].tree));

		if (*nearest == NO_INDEX)
			*nearest = node;
		search->left -= index_map_get(&search->sought_nodes, node) != NO_INDEX;
	}
	return 0;
}

int repo_place_commits(struct commit_place *out, struct repo *repo, const char *start,
		       const struct commit_record *commits, size_t count, struct arena *arena,
		       struct progress *progress, struct error *err)
{
	struct commit_search search = { .walk.oldest_time = INT64_MAX };
	uint32_t *nodes = xcalloc(count, sizeof *nodes);

	for (size_t i = 0; i < count; i++) {
		nodes[i] = find_node(repo, commits[i].id);
		out[i] = (struct commit_place){ .is_present = nodes[i] != NO_INDEX };
		out[i].time = out[i].is_present ? graph_time(repo, nodes[i]) : commits[i].time;
		if (out[i].is_present)
			*index_map_slot(&search.sought_nodes, nodes[i]) = 0;
		/* An absent commit is never met, so the walk goes back to its date. */
		search.left += !out[i].is_present && commits[i].tree;
		if (out[i].is_present || commits[i].tree)
			search.walk.oldest_time = MIN(search.walk.oldest_time, out[i].time);
	}
	search.left += search.sought_nodes.count;

	int rc = walk_start(&search.walk, repo, start, err) < 0
			 ? -1
			 : search_history(&search, repo, progress, err);

	for (size_t i = 0; rc == 0 && i < count; i++) {
		git_oid tree = { 0 };

		if (out[i].is_present)
			tree = repo->graph.nodes.items[nodes[i]].tree;
		else if (!commits[i].tree || git_oid_fromstr(&tree, commits[i].tree) < 0)
			continue;

		uint32_t twin = index_map_get(&search.node_of_tree, tree_key(&tree));

		out[i].is_ancestor = out[i].is_present &&
				     index_map_get(&search.walk.queued, nodes[i]) != NO_INDEX;
		if (out[i].is_ancestor)
			out[i].stand_in = commits[i].id;
		else if (twin != NO_INDEX)
			out[i].stand_in = id_text(&repo->graph.nodes.items[twin].id, arena);
		if (out[i].stand_in)
			out[i].depth = index_map_get(&search.walk.queued,
						     out[i].is_ancestor ? nodes[i] : twin);
	}
	walk_release(&search.walk);
	index_map_release(&search.sought_nodes);
	index_map_release(&search.node_of_tree);
	free(nodes);
	return rc;
}

/*
 * Ages. Each commit met has a bit set: bit i says that it is in the history of the i-th commit
 * asked about, and the last bit that it is in the history of start. Bits flow to parents, newest
 * commit first, until all that wait are in every history and so can add to no age.
 */
struct age_row {
	uint32_t node;
	bool is_queued, adds_to_an_age;
};

struct age_walk {
	struct repo *repo;
	size_t count, words;
	struct index_map row_of_node;
	VEC(struct age_row) rows;
	VEC(uint64_t) bits;
	VEC(uint32_t) queue; /* of rows */
};

static int add_bits(struct age_walk *walk, uint32_t node, const uint64_t *bits, struct error *err)
{
	uint32_t *slot = index_map_slot(&walk->row_of_node, node);
	bool has_grown = false;

	if (graph_load(walk->repo, node, err) < 0)
		return -1;
	if (*slot == NO_INDEX) {
		*slot = (uint32_t)walk->rows.count;
		VEC_PUSH(walk->rows, (struct age_row){ .node = node });
		VEC_RESERVE(walk->bits, walk->rows.count * walk->words);
	}

	struct age_row *row = &walk->rows.items[*slot];
	uint64_t *own = walk->bits.items + *slot * walk->words;

	for (size_t w = 0; w < walk->words; w++) {
		has_grown |= (bits[w] & ~own[w]) != 0;
		own[w] |= bits[w];
	}
	row->adds_to_an_age =
		bits_has(own, walk->count) && bits_count(own, walk->words) <= walk->count;
	if (has_grown && !row->is_queued) {
		row->is_queued = true;
		VEC_PUSH(walk->queue, *slot);
	}
	return 0;
}

/* Takes the newest row off the queue; NO_INDEX once nothing can change an age. */
static uint32_t next_row(struct age_walk *walk, int64_t *oldest_counted)
{
	int64_t newest_time = INT64_MIN;
	size_t newest = 0;
	bool is_open = false;

	for (size_t i = 0; i < walk->queue.count; i++) {
		const struct age_row *row = &walk->rows.items[walk->queue.items[i]];

		is_open |= row->adds_to_an_age;
		if (graph_time(walk->repo, row->node) > newest_time) {
			newest_time = graph_time(walk->repo, row->node);
			newest = i;
		}
	}
	/* With equal or wrong dates, a waiting commit may still lead to one that was counted. */
	if (!walk->queue.count || (!is_open && newest_time + CLOCK_SKEW_SECONDS < *oldest_counted))
		return NO_INDEX;

	uint32_t taken = walk->queue.items[newest];

	memmove(walk->queue.items + newest, walk->queue.items + newest + 1,
		(--walk->queue.count - newest) * sizeof *walk->queue.items);
	walk->rows.items[taken].is_queued = false;
	if (walk->rows.items[taken].adds_to_an_age)
		*oldest_counted = MIN(*oldest_counted, newest_time);
	return taken;
}

int repo_ages(uint32_t *out, struct repo *repo, const char *start, const char *const *commits,
	      size_t count, struct progress *progress, struct error *err)
{
	struct age_walk walk = { .repo = repo, .count = count, .words = bits_words(count + 1) };
	uint64_t *bits = xcalloc(walk.words, sizeof *bits);
	int64_t oldest_counted = INT64_MAX;
	uint32_t node, row;
	int rc = 0;

	for (size_t i = 0; rc == 0 && i <= count; i++) {
		memset(bits, 0, walk.words * sizeof *bits);
		bits_set(bits, i);
		rc = graph_node_named(&node, repo, i < count ? commits[i] : start, err) < 0
			     ? -1
			     : add_bits(&walk, node, bits, err);
	}
	for (size_t steps = 1; rc == 0 && (row = next_row(&walk, &oldest_counted)) != NO_INDEX;
	     steps++) {
		uint32_t child = walk.rows.items[row].node;

		memcpy(bits, walk.bits.items + row * walk.words, walk.words * sizeof *bits);
		for (size_t i = 0; rc == 0 && (node = graph_parent(repo, child, i)) != NO_INDEX;
		     i++)
			rc = add_bits(&walk, node, bits, err);
		if (rc == 0 && steps % 1024 == 0)
			rc = progress_step(progress, "walking the history", steps, 0, err);
	}
	memset(out, 0, count * sizeof *out);
	for (size_t r = 0; r < walk.rows.count; r++)
		for (size_t i = 0; walk.rows.items[r].adds_to_an_age && i < count; i++)
			out[i] += !bits_has(walk.bits.items + r * walk.words, i);
	index_map_release(&walk.row_of_node);
	free(walk.rows.items);
	free(walk.bits.items);
	free(walk.queue.items);
	free(bits);
	return rc;
}

/* The tagged commits from start back that no other tagged commit hides. */
static int find_last_tags(struct names *out, struct repo *repo, const char *start,
			  struct error *err)
{
	struct ancestor_walk walk = { 0 };
	int rc = walk_start(&walk, repo, start, err);

	for (; rc == 0 && walk.visited < walk.queue.count; walk.visited++) {
		uint32_t node = walk.queue.items[walk.visited], parent;
		char id[ID_SIZE];

		rc = graph_load(repo, node, err);
		if (index_map_get(&repo->tag_of_node, node) != NO_INDEX)
			names_add(out,
				  git_oid_tostr(id, sizeof id, &repo->graph.nodes.items[node].id));
		else
			for (size_t i = 0; (parent = graph_parent(repo, node, i)) != NO_INDEX; i++)
				walk_add(&walk, parent);
	}
	walk_release(&walk);
	return rc;
}

int repo_latest_tag(struct version *out, struct repo *repo, const char *start, struct error *err)
{
	struct names tagged = { 0 };
	size_t nearest = 0;
	int rc = tags_read(repo, err);

	if (rc == 0 && repo->tags.count)
		rc = find_last_tags(&tagged, repo, start, err);
	if (rc == 0 && !tagged.count)
		rc = fail(err, ERR_MISSING, "no tag leads to this commit");

	uint32_t *ages = xcalloc(tagged.count, sizeof *ages);

	if (rc == 0 && tagged.count > 1)
		rc = repo_ages(ages, repo, start, tagged.items, tagged.count, NULL, err);
	for (size_t i = 0; i < tagged.count; i++)
		nearest = ages[i] < ages[nearest] ? i : nearest;
	if (rc == 0 && (rc = repo_resolve(out, repo, tagged.items[nearest], err)) == 0)
		repo_name_by_tag(out, repo);
	names_release(&tagged);
	free(ages);
	return rc;
}

int repo_commit_at(struct version *out, uint32_t *steps, struct repo *repo, const char *start,
		   int64_t time, struct error *err)
{
	uint32_t node, parent;

	if (graph_node_named(&node, repo, start, err) < 0)
		return -1;
	for (*steps = 0;
	     graph_time(repo, node) > time && (parent = graph_parent(repo, node, 0)) != NO_INDEX;
	     ++*steps, node = parent)
		if (graph_load(repo, parent, err) < 0)
			return -1;
	return version_of_node(out, repo, node, err);
}

static int add_refs(struct ancestor_walk *walk, struct repo *repo, struct error *err)
{
	git_reference_iterator *refs;
	git_reference *ref;

	if (git_reference_iterator_new(&refs, repo->git) < 0)
		return fail(err, ERR_IO, "cannot list the branches: %s", git_reason());
	while (git_reference_next(&ref, refs) == 0) {
		git_object *commit;

		if (git_reference_peel(&commit, ref, GIT_OBJECT_COMMIT) == 0) {
			walk_add(walk, graph_node(repo, git_object_id(commit)));
			git_object_free(commit);
		}
		git_reference_free(ref);
	}
	git_reference_iterator_free(refs);
	return 0;
}

static int is_on_a_ref(bool *out, struct repo *repo, uint32_t node, struct error *err)
{
	struct ancestor_walk walk = { .oldest_time = graph_time(repo, node) };
	uint32_t met = 0;
	int rc = add_refs(&walk, repo, err);

	while (rc == 0 && met != NO_INDEX && index_map_get(&walk.queued, node) == NO_INDEX)
		rc = walk_next(&met, &walk, repo, err);
	*out = index_map_get(&walk.queued, node) != NO_INDEX;
	walk_release(&walk);
	return rc;
}

/* Whether start has at least half of the files that a branch changed, just as the branch does. */
static int has_changes_of(bool *out, struct repo *repo, const struct version *base,
			  const char *branch, const char *start, struct error *err)
{
	struct arena arena = { 0 };
	struct change_builder own = { .arena = &arena }, left = { .arena = &arena };
	struct names differing = { 0 };
	size_t landed = 0;
	int rc = trees_compare(&own, repo, base->id, branch, err) < 0
			 ? -1
			 : trees_compare(&left, repo, branch, start, err);

	for (size_t i = 0; i < left.files.count; i++)
		names_add(&differing, changed_file_path(&left.files.items[i]));
	for (size_t i = 0; i < own.files.count; i++)
		landed +=
			names_find(&differing, changed_file_path(&own.files.items[i])) == NO_INDEX;
	*out = landed * 2 >= own.files.count;
	names_release(&differing);
	free(own.files.items);
	free(left.files.items);
	arena_release(&arena);
	return rc;
}

int repo_was_rewritten(bool *out, struct repo *repo, const char *commit, const char *start,
		       struct error *err)
{
	struct version ends[2], base;
	uint32_t node;
	bool is_kept = false;

	if (graph_node_named(&node, repo, commit, err) < 0 ||
	    repo_resolve(&ends[0], repo, commit, err) < 0 ||
	    repo_resolve(&ends[1], repo, start, err) < 0)
		return -1;
	if (repo_merge_base(&base, repo, &ends[0], &ends[1], err) == 0) {
		if (has_changes_of(out, repo, &base, commit, start, err) < 0)
			return -1;
	} else if (err->kind == ERR_MISSING) {
		/* A shallow clone may hold a commit of this very history, but not the way to it. */
		*out = repo_is_shallow(repo);
	} else {
		return -1;
	}
	if (!*out && is_on_a_ref(&is_kept, repo, node, err) < 0)
		return -1;
	*out = *out || !is_kept;
	return 0;
}

bool repo_has_blob(struct repo *repo, const char *blob)
{
	git_odb *objects = NULL;
	git_oid id;
	bool exists = git_oid_fromstr(&id, blob) == 0 &&
		      git_repository_odb(&objects, repo->git) == 0 &&
		      git_odb_exists_ext(objects, &id, GIT_ODB_LOOKUP_NO_REFRESH);

	git_odb_free(objects);
	return exists;
}
