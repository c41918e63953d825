/* Turns the alignment of two versions of a unit into edits. */
#include "config.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* Sizes before weighting: of a statement that came or went, and of one that changed place. */
static const double WHOLE_STATEMENT_SIZE = 0.7, MOVE_SIZE = 0.5;

/* The size of an edit to a message or a logging call, before weight.string. */
static const double MESSAGE_SIZE = 0.2;

/* How many statements that coverage cannot see are passed over in search of one that it can. */
enum { UNSEEN_RUN_LIMIT = 8 };

static const uint64_t CONTROL_ROLES = ROLE(LOOP) | ROLE(BRANCH) | ROLE(JUMP);

struct line_list {
	uint32_t *items;
	size_t count, capacity;
};

static struct line_span span_of(struct statements statements, uint32_t index)
{
	if (index == NO_INDEX)
		return (struct line_span){ 0 };
	return (struct line_span){ statements.items[index].first_line,
				   statements.items[index].last_line };
}

struct line_span unit_version_span(const struct unit_version *version)
{
	return version ? (struct line_span){ version->unit->first_line, version->unit->last_line }
		       : (struct line_span){ 0 };
}

static int compare_lines(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

/*
 * Adds a statement's lines. Coverage never records a label or a bare declaration, so for those the
 * next statement's lines are added too.
 */
static void add_statement_lines(struct line_list *list, struct unit_comparison *pair,
				uint32_t index)
{
	for (int run = 0; index < pair->old.count && run < UNSEEN_RUN_LIMIT; run++, index++) {
		struct line_numbers lines =
			statement_lines(pair->old_version->unit, &pair->old, index, &pair->scratch);

		for (size_t i = 0; i < lines.count; i++)
			VEC_PUSH(*list, lines.items[i]);
		if (!(pair->old.items[index].nodes->roles & ROLE(UNSEEN)))
			break;
	}
}

/*
 * The probes (lines whose tests reach an edit) of one or two old statements. Statement 0 is the
 * signature, whose probes are the whole body.
 */
static struct line_numbers probes_of(struct unit_comparison *pair, uint32_t first, uint32_t second)
{
	struct line_list list = { 0 };
	size_t count = 0;

	if (first == 0 || second == 0)
		return pair->body;
	add_statement_lines(&list, pair, first);
	add_statement_lines(&list, pair, second);
	if (list.count)
		qsort(list.items, list.count, sizeof *list.items, compare_lines);
	for (size_t i = 0; i < list.count; i++)
		if (!count || list.items[i] != list.items[count - 1])
			list.items[count++] = list.items[i];

	struct line_numbers probes = {
		arena_copy(&pair->file->kept, list.items, count, sizeof *list.items), count
	};

	free(list.items);
	return probes;
}

static struct pending_edit *add_edit(struct unit_comparison *pair, const char *kind, uint32_t old,
				     uint32_t new, struct line_numbers probes)
{
	uint64_t roles = (old == NO_INDEX ? 0 : pair->old.items[old].roles) |
			 (new == NO_INDEX ? 0 : pair->new.items[new].roles);
	const struct unit_version *version =
		pair->old_version ? pair->old_version : pair->new_version;
	const char *what = roles & ROLE(LOOP)		? "loop"
			   : roles & ROLE(BRANCH)	? "branch"
			   : roles & ROLE(JUMP)		? "return or jump"
			   : version->unit->is_function ? "statement"
			   : version->unit->is_import	? "import"
							: "declaration";

	VEC_PUSH(pair->edits,
		 (struct pending_edit){
			 .shown = { .kind = kind,
				    .what = version->unit->is_function && (!old || !new)
						    ? "signature"
						    : what,
				    .old_lines = span_of(pair->old, old),
				    .new_lines = span_of(pair->new, new),
				    .probes = probes.items,
				    .probe_count = probes.count,
				    .changed_words = "",
				    .statement_words = "" },
			 .cost = { .weight = roles & CONTROL_ROLES ? WEIGHT_CONTROL
								   : WEIGHT_STATEMENT },
			 .old_statement = old,
			 .new_statement = new,
		 });
	return &pair->edits.items[pair->edits.count - 1];
}

static struct token_difference describe(struct unit_comparison *pair, struct pending_edit *edit)
{
	uint32_t old = edit->old_statement, new = edit->new_statement;

	return describe_tokens(&edit->shown, pair,
			       old == NO_INDEX ? NULL : pair->old.items[old].nodes,
			       new == NO_INDEX ? NULL : pair->new.items[new].nodes);
}

static void size_as_message(struct pending_edit *edit, const char *what)
{
	edit->shown.what = what;
	edit->cost = (struct edit_cost){ .weight = WEIGHT_STRING, .base = MESSAGE_SIZE };
}

static bool only_reports(const struct statement *statement)
{
	const struct syntax_node *nodes = statement->nodes;

	for (uint32_t i = 0; i < nodes->size; i++)
		if (nodes[i].roles & ROLE(TOKEN) && !syntax_only_reports(&nodes[i]))
			return false;
	return statement->roles & (ROLE(MESSAGE) | ROLE(LOGGING));
}

/* Whether an edit's statements are imports that were only sorted or regrouped. */
static bool is_regrouping(const struct unit_comparison *pair, uint32_t old, uint32_t new)
{
	return (old == NO_INDEX || pair->old_kept[old]) && (new == NO_INDEX || pair->new_kept[new]);
}

static void add_sized(struct unit_comparison *pair, const char *kind, uint32_t old, uint32_t new,
		      struct line_numbers probes)
{
	if (is_regrouping(pair, old, new))
		return;

	struct pending_edit *edit = add_edit(pair, kind, old, new, probes);
	const struct statement *statement =
		old == NO_INDEX ? &pair->new.items[new] : &pair->old.items[old];

	edit->cost.base = old == NO_INDEX || new == NO_INDEX ? WHOLE_STATEMENT_SIZE : MOVE_SIZE;
	if (only_reports(statement) && (new == NO_INDEX || only_reports(&pair->new.items[new])))
		size_as_message(edit, statement->roles & ROLE(LOGGING) ? "logging" : "message");
	describe(pair, edit);
}

/* Equal for statements with the same tokens, in whatever order and grouping. */
static uint64_t token_sum(const struct syntax_node *nodes)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < nodes->size; i++)
		sum += nodes[i].roles & ROLE(TOKEN) ? nodes[i].label : 0;
	return sum;
}

static void add_modified(struct unit_comparison *pair, uint32_t old, uint32_t new)
{
	static const char *const token_words[WEIGHT_COUNT + 1] = {
		[WEIGHT_OPERATOR] = "operator or keyword",
		[WEIGHT_LITERAL] = "constant",
		[WEIGHT_NAME] = "name",
		[WEIGHT_TYPE] = "type",
		[WEIGHT_STRING] = "string",
	};
	const struct statement *before = &pair->old.items[old];
	struct pending_edit *edit =
		add_edit(pair, "modified", old, new, probes_of(pair, old, NO_INDEX));
	struct token_difference difference = describe(pair, edit);
	const struct syntax_node *from = without_messages(before->nodes, &pair->scratch);
	const struct syntax_node *to = without_messages(pair->new.items[new].nodes, &pair->scratch);
	/* Words that become one word, which could pass for a key, are still a plain string. */
	bool is_code = difference.code_strings > difference.plain_strings;
	const char *tokens = is_code && difference.weight == WEIGHT_STRING
				     ? "string used as code"
				     : token_words[difference.weight];

	if (from->hash == to->hash) {
		size_as_message(edit, "message");
		return;
	}
	if (only_reports(before) && only_reports(&pair->new.items[new])) {
		size_as_message(edit, "logging");
		return;
	}
	find_sites(&edit->cost, from, to, &pair->file->kept, &pair->scratch);
	edit->cost.has_string = difference.code_strings || difference.plain_strings;
	edit->cost.string_weight = is_code ? WEIGHT_LITERAL : WEIGHT_STRING;
	if (edit->cost.base > 0)
		edit->shown.what = "too many differences to weigh each";
	else if (before->roles & (ROLE(LOOP) | ROLE(BRANCH)))
		edit->shown.what =
			before->roles & ROLE(LOOP) ? "loop condition" : "branch condition";
	else if (tokens && (old || !pair->old_version->unit->is_function))
		edit->shown.what = tokens;
	/* The kernels hardly notice order: swapped arguments would weigh like a rename. */
	if (token_sum(from) == token_sum(to)) {
		edit->cost.base = MAX(edit->cost.base, MOVE_SIZE);
		if (old && !(before->roles & (ROLE(LOOP) | ROLE(BRANCH))))
			edit->shown.what = "order of its parts";
	}
}

/* Adds an edit to the whole unit that cannot change its behaviour, such as renaming a local. */
static struct pending_edit *add_harmless(struct unit_comparison *pair, const char *kind,
					 const char *what)
{
	struct pending_edit *edit = add_edit(pair, kind, 0, 0, pair->body);

	edit->shown.what = what;
	edit->cost = (struct edit_cost){ .weight = WEIGHT_RENAME, .base = 1 };
	return edit;
}

static void add_renames(struct unit_comparison *pair)
{
	struct churn_edit found = { 0 };

	if (!undo_renames(pair, &found))
		return;

	struct churn_edit *edit = &add_harmless(pair, "renamed", "names")->shown;

	edit->old_marks = found.old_marks;
	edit->new_marks = found.new_marks;
}

static void add_annotations(struct unit_comparison *pair)
{
	for (uint32_t i = 0; i < pair->old.count; i++) {
		uint32_t j = pair->pairing.new_of[i];

		if (j != NO_INDEX && pair->old.items[i].faint != pair->new.items[j].faint) {
			struct churn_edit *edit =
				&add_harmless(pair, "annotated", "annotations")->shown;

			edit->old_lines = span_of(pair->old, i);
			edit->new_lines = span_of(pair->new, j);
			return;
		}
	}
}

/* Adds an edit if the unit changed places with its siblings, or its enclosing scope changed. */
static void add_relocation(struct unit_comparison *pair)
{
	const struct unit_version *old = pair->old_version, *new = pair->new_version;
	bool requalified =
		old->unit->is_named &&
		old->unit->name_label ==
			new->unit->name_label &&strcmp(old->unit->name, new->unit->name) != 0;
	bool owner_renamed = old->parent && new->parent &&
			     (!old->parent->partner || old->parent->partner == new->parent);

	if (requalified && owner_renamed) {
		add_harmless(pair, "renamed", "enclosing scope");
	} else if (requalified || old->relocated) {
		struct pending_edit *edit = add_edit(pair, "moved", 0, 0, pair->body);

		edit->cost.base = MOVE_SIZE;
		if (requalified)
			edit->shown.what = "enclosing scope";
	}
}

static uint32_t partner_in_order(const struct unit_comparison *pair, uint32_t new)
{
	uint32_t old = new == NO_INDEX ? NO_INDEX : pair->pairing.old_of[new];

	return old != NO_INDEX && pair->in_order[old] ? old : NO_INDEX;
}

/* For each new statement, the nearest old one before and after it in its block. */
static uint32_t *find_neighbours(struct unit_comparison *pair)
{
	const struct statement *items = pair->new.items;
	size_t count = pair->new.count;
	uint32_t *before = arena_array(&pair->scratch, 2 * count, sizeof *before);
	uint32_t *after = before + count;

	for (size_t j = 0; j < count; j++) {
		size_t back = count - 1 - j;
		uint32_t previous = items[j].previous, next = items[back].next;

		before[j] = partner_in_order(pair, previous);
		if (before[j] == NO_INDEX && previous != NO_INDEX)
			before[j] = before[previous];
		after[back] = partner_in_order(pair, next);
		if (after[back] == NO_INDEX && next != NO_INDEX)
			after[back] = after[next];
	}
	return before;
}

/* The tests that reach an insertion ran a statement beside it, or else the one around it. */
static struct line_numbers *insertion_probes(struct unit_comparison *pair)
{
	size_t count = pair->new.count;
	const uint32_t *before = find_neighbours(pair), *after = before + count;
	struct line_numbers *probes = arena_array(&pair->scratch, count, sizeof *probes);

	for (size_t j = 1; j < count; j++) {
		uint32_t parent = pair->new.items[j].parent;

		if (pair->pairing.old_of[j] != NO_INDEX)
			continue;
		if (before[j] != NO_INDEX || after[j] != NO_INDEX)
			probes[j] = probes_of(pair, before[j], after[j]);
		else if (pair->pairing.old_of[parent] != NO_INDEX)
			probes[j] = probes_of(pair, pair->pairing.old_of[parent], NO_INDEX);
		else
			probes[j] = probes[parent];
	}
	return probes;
}

static void move_statement(struct unit_comparison *pair, uint32_t old, uint32_t new)
{
	const struct statement *from = &pair->old.items[old], *to = &pair->new.items[new];
	uint32_t file = pair->new_version->side->file;

	if (from->nodes->hash == to->nodes->hash) {
		move_tree(pair->file, from->nodes, to->nodes, file);
		return;
	}
	for (uint32_t i = 0; i < from->nodes->size; i++) {
		uint32_t line = from->nodes[i].first_line;
		uint32_t target = MIN(to->first_line + (line - from->first_line), to->last_line);

		move_line(pair->file, line, (struct line_move){ file, target, true });
	}
}

static void add_old_statement(struct unit_comparison *pair, uint32_t old)
{
	uint32_t new = pair->pairing.new_of[old];
	const struct statement *from = &pair->old.items[old];

	if (new == NO_INDEX) {
		add_sized(pair, "removed", old, NO_INDEX, probes_of(pair, old, NO_INDEX));
		move_line(pair->file, from->first_line, (struct line_move){ .changed = true });
		return;
	}

	const struct statement *to = &pair->new.items[new];

	move_statement(pair, old, new);
	if (from->nodes->hash != to->nodes->hash && !is_regrouping(pair, old, new))
		add_modified(pair, old, new);
	if (!old)
		return;
	if (pair->pairing.new_of[from->parent] != to->parent || from->slot != to->slot)
		add_sized(pair, "nested", old, new, probes_of(pair, old, NO_INDEX));
	else if (!pair->in_order[old] && pair->in_order[from->parent])
		add_sized(pair, "moved", old, new, probes_of(pair, old, NO_INDEX));
}

/* Records where closing braces went: coverage lists their lines, but no statement holds them. */
static void move_block_ends(struct unit_comparison *pair)
{
	for (size_t i = pair->old.count; i-- > 0;) {
		uint32_t j = pair->pairing.new_of[i];

		if (j != NO_INDEX)
			move_line(pair->file, pair->old.items[i].nodes->last_line,
				  (struct line_move){ pair->new_version->side->file,
						      pair->new.items[j].nodes->last_line, false });
	}
}

void find_edits(struct unit_comparison *pair)
{
	add_renames(pair);
	align_statements(pair);
	find_kept_import_statements(pair);
	add_annotations(pair);
	add_relocation(pair);

	const struct line_numbers *probes = insertion_probes(pair);
	uint32_t new = 0;

	for (uint32_t old = 0; old <= pair->old.count; old++) {
		bool ended = old == pair->old.count;

		if (ended || pair->in_order[old])
			for (; new < (ended ? pair->new.count : pair->pairing.new_of[old]);
			     new += 1)
				if (pair->pairing.old_of[new] == NO_INDEX)
					add_sized(pair, "inserted", NO_INDEX, new, probes[new]);
		if (!ended)
			add_old_statement(pair, old);
	}
	move_block_ends(pair);
}

void add_whole_edit(struct unit_comparison *pair, uint32_t statement)
{
	const struct unit_version *old = pair->old_version, *new = pair->new_version;
	uint32_t index = statement == NO_INDEX ? 0 : statement;
	struct pending_edit *edit =
		old ? add_edit(pair, "deleted", index, NO_INDEX, probes_of(pair, index, NO_INDEX))
		    : add_edit(pair, "added", NO_INDEX, index, (struct line_numbers){ 0 });

	edit->cost = (struct edit_cost){ .weight = WEIGHT_COUNT, .base = 1 };
	if (statement != NO_INDEX) {
		describe(pair, edit);
		return;
	}
	if ((old ? old : new)->unit->is_function)
		edit->shown.what = "function";
	edit->shown.old_lines = unit_version_span(old);
	edit->shown.new_lines = unit_version_span(new);
	describe_tokens(&edit->shown, pair, old ? old->unit->nodes : NULL,
			new ? new->unit->nodes : NULL);
}
