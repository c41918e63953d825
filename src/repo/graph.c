/* The commit graph: ancestors, queueds, merge bases and the order of commits. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

uint32_t graph_node(struct repo *repo, const git_oid *id)
{
	struct graph *graph = &repo->graph;
	uint32_t *node = index_map_slot(&graph->by_id, hash_bytes(id->id, sizeof id->id, 0));

	if (*node == NO_INDEX) {
		*node = (uint32_t)graph->nodes.count;
		VEC_PUSH(graph->nodes, (struct graph_node){ .id = *id });
	}
	return *node;
}

int graph_load(struct repo *repo, uint32_t node, struct error *err)
{
	struct graph *graph = &repo->graph;
	struct graph_node loaded = graph->nodes.items[node];
	git_commit *commit;
	char id[ID_SIZE];

	if (loaded.loaded)
		return 0;
	git_oid_tostr(id, sizeof id, &loaded.id);
	if (git_commit_lookup(&commit, repo->git, &loaded.id) < 0)
		return fail_object(err, repo, "commit", id);
	loaded.loaded = true;
	loaded.tree = *git_commit_tree_id(commit);
	loaded.time = git_commit_time(commit);
	loaded.first_parent = (uint32_t)graph->parents.count;
	if (names_find(&repo->shallow_commits, id) == NO_INDEX)
		loaded.parent_count = git_commit_parentcount(commit);
	for (unsigned i = 0; i < loaded.parent_count; i++)
		VEC_PUSH(graph->parents, graph_node(repo, git_commit_parent_id(commit, i)));
	graph->nodes.items[node] = loaded;
	git_commit_free(commit);
	return 0;
}

int graph_node_named(uint32_t *out, struct repo *repo, const char *commit, struct error *err)
{
	git_oid id;

	if (git_oid_fromstrp(&id, commit) < 0)
		return fail(err, ERR_MISSING, "'%s' is no commit id", commit);
	*out = graph_node(repo, &id);
	return graph_load(repo, *out, err);
}

uint32_t graph_parent(const struct repo *repo, uint32_t node, size_t index)
{
	const struct graph_node *child = &repo->graph.nodes.items[node];

	return index < child->parent_count ? repo->graph.parents.items[child->first_parent + index]
					   : NO_INDEX;
}

int64_t graph_time(const struct repo *repo, uint32_t node)
{
	return repo->graph.nodes.items[node].time;
}

void walk_add(struct ancestor_walk *walk, uint32_t node)
{
	uint32_t *place = index_map_slot(&walk->queued, node);

	if (*place == NO_INDEX) {
		*place = (uint32_t)walk->queue.count;
		VEC_PUSH(walk->queue, node);
	}
}

int walk_next(uint32_t *out, struct ancestor_walk *walk, struct repo *repo, struct error *err)
{
	*out = NO_INDEX;
	if (walk->visited == walk->queue.count)
		return 0;

	uint32_t node = walk->queue.items[walk->visited++], parent;

	if (graph_load(repo, node, err) < 0)
		return -1;
	*out = node;
	if (walk->visited > WALK_BEFORE_TRUSTING_DATES &&
	    graph_time(repo, node) + CLOCK_SKEW_SECONDS < walk->oldest_time)
		return 0;
	for (size_t i = 0; (parent = graph_parent(repo, node, i)) != NO_INDEX; i++)
		walk_add(walk, parent);
	return 0;
}

int walk_start(struct ancestor_walk *walk, struct repo *repo, const char *commit, struct error *err)
{
	uint32_t node;

	if (graph_node_named(&node, repo, commit, err) < 0)
		return -1;
	walk_add(walk, node);
	return 0;
}

void walk_release(struct ancestor_walk *walk)
{
	free(walk->queue.items);
	index_map_release(&walk->queued);
}

/* The newest common ancestor. A shallow history is short, so all of it is walked. */
static int shallow_merge_base(uint32_t *out, struct repo *repo, const char *a, const char *b,
			      struct error *err)
{
	struct ancestor_walk walks[2] = { { .oldest_time = INT64_MIN },
					  { .oldest_time = INT64_MIN } };
	uint32_t node;
	int rc = 0;

	*out = NO_INDEX;
	for (size_t side = 0; side < 2 && rc == 0; side++) {
		rc = walk_start(&walks[side], repo, side ? b : a, err);
		while (rc == 0 && (rc = walk_next(&node, &walks[side], repo, err)) == 0 &&
		       node != NO_INDEX)
			if (side && index_map_get(&walks[0].queued, node) != NO_INDEX &&
			    (*out == NO_INDEX || graph_time(repo, node) > graph_time(repo, *out)))
				*out = node;
	}
	walk_release(&walks[0]);
	walk_release(&walks[1]);
	return rc;
}

int repo_merge_base(struct version *out, struct repo *repo, const struct version *a,
		    const struct version *b, struct error *err)
{
	uint32_t node = NO_INDEX;
	git_oid one, other, base;

	if (repo_is_shallow(repo)) {
		if (shallow_merge_base(&node, repo, a->id, b->id, err) < 0)
			return -1;
	} else if (git_oid_fromstr(&one, a->id) == 0 && git_oid_fromstr(&other, b->id) == 0 &&
		   git_merge_base(&base, repo->git, &one, &other) == 0) {
		node = graph_node(repo, &base);
	}
	if (node == NO_INDEX)
		return fail(err, ERR_MISSING, "%s and %s have no common ancestor%s", a->name,
			    b->name,
			    repo_is_shallow(repo)
				    ? " in this shallow clone; run 'git fetch --unshallow'"
				    : "; compare them with two dots");
	return version_of_node(out, repo, node, err);
}

/*
 * Sorts a commit after its ancestors even if its date is wrong: time is never earlier than an
 * ancestor's, and depth, which breaks ties, is greater.
 */
struct commit_sort_key {
	int64_t time;
	size_t depth;
	uint32_t node;
};

static int compare_sort_keys(const void *left, const void *right)
{
	const struct commit_sort_key *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return a->node < b->node ? -1 : 1;
}

/*
 * Fills in the sort keys of a node and its loaded ancestors. A depth of 0 marks one not yet done.
 */
static void find_sort_key(struct commit_sort_key *sort_keys, const struct repo *repo,
			  uint32_t start)
{
	VEC(uint32_t) stack = { 0 };

	VEC_PUSH(stack, start);
	while (stack.count) {
		uint32_t node = stack.items[stack.count - 1], parent;
		struct commit_sort_key sort_key = { graph_time(repo, node), 1, node };
		size_t height = stack.count;

		for (size_t i = 0; (parent = graph_parent(repo, node, i)) != NO_INDEX; i++) {
			if (!repo->graph.nodes.items[parent].loaded)
				continue;
			if (!sort_keys[parent].depth)
				VEC_PUSH(stack, parent);
			sort_key.time = MAX(sort_key.time, sort_keys[parent].time);
			sort_key.depth = MAX(sort_key.depth, sort_keys[parent].depth + 1);
		}
		if (stack.count == height) {
			sort_keys[node] = sort_key;
			stack.count--;
		}
	}
	free(stack.items);
}

int graph_sort(struct repo *repo, uint32_t *nodes, size_t count, struct error *err)
{
	struct ancestor_walk walk = { .oldest_time = INT64_MIN };
	uint32_t node = 0;
	int rc = 0;

	for (size_t i = 0; i < count; i++)
		walk_add(&walk, nodes[i]);
	while (rc == 0 && node != NO_INDEX && walk.visited < count + WALK_BEFORE_TRUSTING_DATES)
		rc = walk_next(&node, &walk, repo, err);
	walk_release(&walk);
	if (rc < 0)
		return -1;

	struct commit_sort_key *sort_keys = xcalloc(repo->graph.nodes.count, sizeof *sort_keys);
	struct commit_sort_key *sorted = xcalloc(count, sizeof *sorted);

	for (size_t i = 0; i < count; i++) {
		find_sort_key(sort_keys, repo, nodes[i]);
		sorted[i] = sort_keys[nodes[i]];
	}
	qsort(sorted, count, sizeof *sorted, compare_sort_keys);
	for (size_t i = 0; i < count; i++)
		nodes[i] = sorted[i].node;
	free(sorted);
	free(sort_keys);
	return 0;
}
