/*
 * Undoes consistent renames. Giving a local a name that the function did not use cannot change
 * behaviour, so any such mapping is safe; a poor guess only leaves more edits than were made.
 */
#include "config.h"

#include "internal.h"

#include <stdlib.h>

enum { USED = 1, BOUND = 2, OUTER = 4 };

/* How one version uses each name. A member has a key of its own, apart from the variable. */
struct name_usage {
	struct index_map flags;
	struct statements statements;
	const char *text;
};

struct renamer {
	struct unit_comparison *pair;
	struct name_usage old, new;
	struct index_map targets; /* from an old key to an index into labels */
	struct index_map taken;	  /* new keys */
	VEC(uint64_t) labels;
};

static bool is_name(const struct syntax_node *node)
{
	return syntax_weight(node) == WEIGHT_NAME;
}

static uint64_t key_of(const struct syntax_node *node)
{
	return node->label + ((node->roles & (ROLE(VARIABLE) | ROLE(MEMBER))) != ROLE(VARIABLE));
}

static uint32_t flags_of(const struct name_usage *usage, const struct syntax_node *node)
{
	uint32_t flags = index_map_get(&usage->flags, key_of(node));

	return flags == NO_INDEX ? 0 : flags;
}

static bool binds(const struct name_usage *usage, const struct syntax_node *node)
{
	char initial = usage->text[node->start];

	if (node->roles & ROLE(LOWERCASE) && initial >= 'A' && initial <= 'Z')
		return false;
	return node->roles & ROLE(LOCAL) && key_of(node) == node->label;
}

static void collect_name_usage(struct name_usage *usage)
{
	for (size_t i = 0; i < usage->statements.count; i++) {
		const struct syntax_node *nodes = usage->statements.items[i].nodes;

		for (const struct syntax_node *node = nodes; node < nodes + nodes->size; node++) {
			if (!is_name(node))
				continue;

			uint32_t flags = flags_of(usage, node) | USED |
					 (binds(usage, node) ? BOUND : 0) |
					 (node->roles & ROLE(GLOBAL) ? OUTER : 0);

			*index_map_slot(&usage->flags, key_of(node)) = flags;
		}
	}
}

/* Hashes each statement with a blank for every name that the other version lacks. */
static uint64_t *masked_keys(const struct name_usage *usage, const struct name_usage *other,
			     struct arena *arena)
{
	uint64_t *keys = arena_array(arena, usage->statements.count, sizeof *keys);

	for (size_t i = 0; i < usage->statements.count; i++) {
		const struct syntax_node *nodes = usage->statements.items[i].nodes;

		for (const struct syntax_node *node = nodes; node < nodes + nodes->size; node++) {
			bool masked = is_name(node) && !flags_of(other, node);

			keys[i] = hash_combine(keys[i], masked ? 0 : node->label + node->size);
		}
	}
	return keys;
}

static void propose(struct renamer *renamer, const struct syntax_node *old,
		    const struct syntax_node *new)
{
	if (!is_name(old) || !is_name(new) || flags_of(&renamer->new, old) ||
	    flags_of(&renamer->old, new))
		return;

	bool local = flags_of(&renamer->old, old) == (USED | BOUND) &&
		     flags_of(&renamer->new, new) == (USED | BOUND);
	bool elsewhere = index_map_get(&renamer->pair->work->renamed,
				       renamed_key(old->label, new->label)) != NO_INDEX;

	if ((!local && !elsewhere) || index_map_get(&renamer->targets, key_of(old)) != NO_INDEX ||
	    index_map_get(&renamer->taken, key_of(new)) != NO_INDEX)
		return;
	*index_map_slot(&renamer->targets, key_of(old)) = (uint32_t)renamer->labels.count;
	*index_map_slot(&renamer->taken, key_of(new)) = 0;
	VEC_PUSH(renamer->labels, new->label);
}

static void find_renames(struct renamer *renamer)
{
	struct unit_comparison *pair = renamer->pair;
	struct pairing pairing = pairing_new(pair->old.count, pair->new.count, &pair->scratch);

	pairing_by_key(&pairing, pairing_whole(&pairing),
		       masked_keys(&renamer->old, &renamer->new, &pair->scratch),
		       masked_keys(&renamer->new, &renamer->old, &pair->scratch));
	for (size_t i = 0; i < pair->old.count; i++) {
		if (pairing.new_of[i] == NO_INDEX)
			continue;

		const struct syntax_node *old = pair->old.items[i].nodes;
		const struct syntax_node *new = pair->new.items[pairing.new_of[i]].nodes;

		for (size_t k = 0; k < MIN(old->size, new->size); k++)
			propose(renamer, &old[k], &new[k]);
	}
}

/* Callers see a function's name, and in some languages those of its parameters. */
static bool is_seen_outside(const struct syntax_node *node, size_t statement,
			    const struct syntax_unit *unit)
{
	return !statement && !(node->roles & ROLE(FIELD)) &&
	       (node->roles & ROLE(EXPOSED) || node->label == unit->name_label);
}

/* Lists the tokens whose keys are in a map, and gives them their labels if there are any. */
static struct byte_spans visit_renamed(const struct unit_version *version,
				       struct statements statements, const struct index_map *keys,
				       const uint64_t *labels, struct arena *arena)
{
	VEC(struct byte_span) spans = { 0 };

	for (size_t i = 0; i < statements.count; i++) {
		struct syntax_node *nodes = statements.items[i].nodes;

		for (struct syntax_node *node = nodes; node < nodes + nodes->size; node++) {
			uint32_t target =
				is_name(node) ? index_map_get(keys, key_of(node)) : NO_INDEX;

			if (target == NO_INDEX || is_seen_outside(node, i, version->unit))
				continue;
			VEC_PUSH(spans, (struct byte_span){ node->start, node->end });
			if (labels)
				node->label = labels[target];
		}
		syntax_seal(nodes, nodes->size);
	}

	struct byte_spans kept = spans_in_order(spans.items, spans.count, arena);

	free(spans.items);
	return kept;
}

bool undo_renames(struct unit_comparison *pair, struct churn_edit *edit)
{
	struct renamer renamer = {
		.pair = pair,
		.old = { .statements = pair->old, .text = pair->old_version->side->source.text },
		.new = { .statements = pair->new, .text = pair->new_version->side->source.text },
	};

	collect_name_usage(&renamer.old);
	collect_name_usage(&renamer.new);
	find_renames(&renamer);
	if (renamer.labels.count) {
		edit->old_marks = visit_renamed(pair->old_version, pair->old, &renamer.targets,
						renamer.labels.items, &pair->file->kept);
		edit->new_marks = visit_renamed(pair->new_version, pair->new, &renamer.taken, NULL,
						&pair->file->kept);
	}
	index_map_release(&renamer.old.flags);
	index_map_release(&renamer.new.flags);
	index_map_release(&renamer.targets);
	index_map_release(&renamer.taken);
	free(renamer.labels.items);
	return edit->old_marks.count > 0;
}
