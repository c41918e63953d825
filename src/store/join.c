/*
 * Joins aliases into tests. Equal texts are one test. Then each rule, the strictest first,
 * proposes links between the groups formed so far. Groups that the links connect become one only
 * if no two of them share a style, since otherwise the match is not unique. All of a rule's links
 * are judged together, so the order of the aliases makes no difference.
 */
#include "config.h"

#include "internal.h"
#include "keys.h"

#include <stdlib.h>
#include <string.h>

/* A key that more labels than this offer cannot identify a test, so it is passed over. */
enum { MOST_OFFERS_PER_KEY = 64 };

struct alias_groups {
	const struct alias_label *labels;
	size_t count;
	uint32_t *group;  /* by label: the first label of its group */
	unsigned *styles; /* by group */
};

static uint32_t root_of(uint32_t *parent, uint32_t item)
{
	while (parent[item] != item)
		item = parent[item] = parent[parent[item]];
	return item;
}

static void unite(uint32_t *parent, uint32_t a, uint32_t b)
{
	a = root_of(parent, a);
	b = root_of(parent, b);
	parent[MAX(a, b)] = MIN(a, b);
}

static void group_equal_texts(struct alias_groups *joining)
{
	struct index_map first_of_text = { 0 };

	for (uint32_t i = 0; i < joining->count; i++) {
		const char *text = joining->labels[i].text;
		uint32_t *first = text ? index_map_slot(&first_of_text, hash_text(text)) : NULL;

		if (first && *first == NO_INDEX)
			*first = i;
		joining->group[i] = first ? *first : i;
		joining->styles[joining->group[i]] |= joining->labels[i].style;
	}
	index_map_release(&first_of_text);
}

static unsigned excluded_styles(unsigned styles, const struct join_rule *rule)
{
	if (rule->cross_kind && (styles & STYLES_COVERAGE))
		styles |= STYLES_COVERAGE;
	if (rule->cross_kind && (styles & STYLES_RESULT))
		styles |= STYLES_RESULT;
	return styles;
}

/*
 * Puts the label's keys in keys. present holds the styles that occur at all: a group that has every
 * one of them can join no other, so its labels get no keys.
 */
static void make_keys(struct join_keys *keys, const struct alias_groups *joining, uint32_t label,
		      void (*make)(struct join_keys *, const struct alias_label *),
		      unsigned present)
{
	keys->hashes.count = 0;
	if (joining->labels[label].text && (present & ~joining->styles[joining->group[label]]))
		make(keys, &joining->labels[label]);
}

/* Numbers the keys that are sought, and lists for each the groups that offer it. */
static struct sparse_matrix find_offers(uint32_t *sought, const struct alias_groups *joining,
					const struct join_rule *rule, struct arena *arena)
{
	struct sparse_builder offers = { 0 };
	struct index_map numbers = { 0 };
	struct join_keys keys = { 0 };
	uint32_t key_count = 0;
	unsigned present = 0;

	for (size_t i = 0; i < joining->count; i++)
		present |= joining->labels[i].style;
	for (uint32_t i = 0; i < joining->count; i++) {
		make_keys(&keys, joining, i, rule->seek, present);

		uint32_t *number =
			keys.hashes.count ? index_map_slot(&numbers, keys.hashes.items[0]) : NULL;

		if (number && *number == NO_INDEX)
			*number = key_count++;
		sought[i] = number ? *number : NO_INDEX;
	}
	for (uint32_t i = 0; key_count && i < joining->count; i++) {
		make_keys(&keys, joining, i, rule->offer, present);
		for (size_t k = 0; k < keys.hashes.count; k++) {
			uint32_t number = index_map_get(&numbers, keys.hashes.items[k]);

			if (number != NO_INDEX)
				sparse_add(&offers, number, joining->group[i]);
		}
	}
	index_map_release(&numbers);
	free(keys.hashes.items);
	buffer_release(&keys.text);
	return sparse_finish(&offers, key_count, joining->count, arena);
}

static void propose(uint32_t *links, const struct alias_groups *joining,
		    const struct join_rule *rule, uint32_t seeker, const uint32_t *offering,
		    size_t count)
{
	unsigned excluded = excluded_styles(joining->styles[seeker], rule);
	uint32_t found = NO_INDEX;

	for (size_t i = 0; i < count; i++) {
		if (joining->styles[offering[i]] & excluded)
			continue;
		if (!rule->single)
			unite(links, seeker, offering[i]);
		else if (found != NO_INDEX && found != offering[i])
			return;
		found = offering[i];
	}
	if (found != NO_INDEX)
		unite(links, seeker, found);
}

static void accept_links(struct alias_groups *joining, uint32_t *links, struct arena *arena)
{
	unsigned *styles = arena_array(arena, joining->count, sizeof *styles);
	bool *clashes = arena_array(arena, joining->count, sizeof *clashes);

	for (uint32_t i = 0; i < joining->count; i++) {
		if (joining->group[i] != i)
			continue;

		uint32_t root = root_of(links, i);

		clashes[root] |= (styles[root] & joining->styles[i]) != 0;
		styles[root] |= joining->styles[i];
	}
	for (uint32_t i = 0; i < joining->count; i++) {
		uint32_t root = root_of(links, joining->group[i]);

		if (!clashes[root]) {
			joining->group[i] = root;
			joining->styles[root] = styles[root];
		}
	}
}

static void apply_rule(struct alias_groups *joining, const struct join_rule *rule)
{
	struct arena arena = { 0 };
	uint32_t *sought = arena_array(&arena, joining->count, sizeof *sought);
	uint32_t *links = arena_copy(&arena, joining->group, joining->count, sizeof *links);
	struct sparse_matrix offers = find_offers(sought, joining, rule, &arena);

	for (uint32_t i = 0; i < joining->count; i++)
		if (sought[i] != NO_INDEX &&
		    sparse_row_size(&offers, sought[i]) <= MOST_OFFERS_PER_KEY)
			propose(links, joining, rule, joining->group[i],
				sparse_row(&offers, sought[i]),
				sparse_row_size(&offers, sought[i]));
	accept_links(joining, links, &arena);
	arena_release(&arena);
}

/* For each label, the first label of the same test. */
static uint32_t *group_labels(const struct alias_label *labels, size_t count, struct arena *arena)
{
	struct alias_groups joining = {
		.labels = labels,
		.count = count,
		.group = arena_array(arena, count, sizeof *joining.group),
		.styles = arena_array(arena, count, sizeof *joining.styles),
	};

	group_equal_texts(&joining);
	for (size_t r = 0; r < join_rule_count; r++)
		apply_rule(&joining, &join_rules[r]);
	return joining.group;
}

/* The files that node ids name, by the dotted name that pytest's results give each. */
struct pytest_modules {
	struct names dotted;
	VEC(const char *) paths; /* NULL where two files have the same dotted name */
};

static void add_module(struct pytest_modules *modules, const char *node_id, struct arena *arena)
{
	size_t length = test_name_node_path_length(node_id);
	const char *path = arena_strndup(arena, node_id, length);
	char *dotted = arena_strndup(arena, node_id, length - strlen(".py"));

	for (char *slash = dotted; (slash = strchr(slash, '/'));)
		*slash = '.';

	uint32_t module = names_add(&modules->dotted, dotted);

	if (module == modules->paths.count)
		VEC_PUSH(modules->paths, path);
	else if (modules->paths.items[module] && strcmp(modules->paths.items[module], path) != 0)
		modules->paths.items[module] = NULL;
}

/*
 * Shows pytest's results as node ids where it can. A test that covers nothing is known only by its
 * result's name, such as "tests.test_a#test_b", which pytest does not accept as an argument. The
 * node ids of other tests in its file give the path: "tests/test_a.py::test_b".
 */
static void show_node_ids(const char **names, const struct alias_label *const *shown, size_t count,
			  struct arena *arena)
{
	struct pytest_modules modules = { 0 };
	struct names distinct = { 0 };
	uint32_t *uses = arena_array(arena, count, sizeof *uses);

	for (size_t test = 0; test < count; test++)
		if (test_name_node_path_length(names[test]))
			add_module(&modules, names[test], arena);
	for (size_t test = 0; modules.paths.count && test < count; test++) {
		struct alias_label label = label_scoped(*shown[test]);
		const char *node_id =
			label.scope_length
				? test_name_node_id(
					  arena_strndup(arena, label.text, label.scope_length),
					  label.name, &modules.dotted, modules.paths.items, arena)
				: NULL;

		if (node_id)
			names[test] = node_id;
		uses[names_add(&distinct, names[test])]++;
	}
	for (size_t test = 0; modules.paths.count && test < count; test++)
		if (uses[names_find(&distinct, names[test])] > 1)
			names[test] = shown[test]->text;
	names_release(&distinct);
	names_release(&modules.dotted);
	free(modules.paths.items);
}

struct joined_aliases aliases_join(const struct test_alias *aliases, size_t count,
				   struct arena *arena)
{
	struct alias_label *labels = arena_array(arena, count, sizeof *labels);
	uint32_t *test_of = arena_array(arena, count, sizeof *test_of), test_count = 0;
	const char **names = arena_array(arena, count, sizeof *names);
	const struct alias_label **shown = arena_array(arena, count, sizeof *shown);

	for (size_t i = 0; i < count; i++)
		labels[i] = label_of(&aliases[i], arena);

	const uint32_t *group = group_labels(labels, count, arena);

	for (size_t i = 0; i < count; i++) {
		if (!labels[i].text) {
			test_of[i] = NO_INDEX;
			continue;
		}

		uint32_t test = test_of[i] = group[i] == i ? test_count++ : test_of[group[i]];

		if (!names[test] || labels[i].style < shown[test]->style) {
			names[test] = labels[i].text;
			shown[test] = &labels[i];
		}
	}
	show_node_ids(names, shown, test_count, arena);
	return (struct joined_aliases){ test_of, count, names, test_count };
}

void aliases_match(uint32_t *out, const struct test_alias *aliases, size_t count,
		   const char *const *known, size_t known_count)
{
	struct arena arena = { 0 };
	struct alias_label *labels = arena_array(&arena, known_count + count, sizeof *labels);

	for (size_t i = 0; i < known_count; i++) {
		labels[i] = label_of(&(struct test_alias){ ALIAS_RUNNER, "", known[i] }, &arena);
		labels[i].style = STYLE_KNOWN;
	}
	for (size_t i = 0; i < count; i++)
		labels[known_count + i] = label_of(&aliases[i], &arena);

	const uint32_t *group = group_labels(labels, known_count + count, &arena) + known_count;

	for (size_t i = 0; i < count; i++)
		out[i] = group[i] < known_count ? group[i] : NO_INDEX;
	arena_release(&arena);
}
