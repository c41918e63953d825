/* Flattens tree-sitter's tree, leaving out what cannot change behaviour. */
#include "config.h"

#include "grammar.h"

#include <stdlib.h>
#include <string.h>

enum { PARSE_LIMIT_BYTES = 4 << 20, PARSE_LIMIT_SECONDS = 30, FEED_BYTES = 4096 };

/* A node of the grammar's tree whose children are being visited. */
struct flatten_frame {
	uint32_t kind;
	uint32_t holder;       /* the flat node that takes them */
	uint64_t passed_roles; /* the roles that a transparent node has through its place */
	uint16_t field;
	bool transparent, in_function, in_error;
};

struct flattener {
	const struct grammar *grammar;
	const char *text;
	TSTreeCursor cursor;
	VEC(struct syntax_node) nodes;
	VEC(struct flatten_frame) frames;
	struct buffer normalized;
	size_t unparsed_count;
};

void syntax_seal(struct syntax_node *nodes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		nodes[i].hash = nodes[i].label;
		nodes[i].size = 1;
	}
	for (size_t i = count; i-- > 1;) {
		struct syntax_node *parent = &nodes[nodes[i].parent];

		parent->hash = hash_combine(parent->hash, nodes[i].hash);
		parent->size += nodes[i].size;
	}
}

enum weight syntax_weight(const struct syntax_node *node)
{
	if (!(node->roles & ROLE(TOKEN)))
		return WEIGHT_COUNT;
	if (node->roles & (ROLE(STRING) | ROLE(PROSE)))
		return WEIGHT_STRING;
	if (node->roles & ROLE(LITERAL))
		return WEIGHT_LITERAL;
	if (node->roles & ROLE(TYPE))
		return WEIGHT_TYPE;
	return node->roles & ROLE(NAMED) ? WEIGHT_NAME : WEIGHT_OPERATOR;
}

static bool is_blank(char byte)
{
	return (unsigned char)byte <= ' ';
}

static bool is_quote(char byte)
{
	return byte == '"' || byte == '\'';
}

/* Adds the letters before a string's first quote, and returns how many bytes they take. */
static size_t normalize_prefix(struct buffer *out, const char *text, size_t length)
{
	size_t at = 0;

	for (; at < length && !is_quote(text[at]); at++)
		if ((text[at] | 0x20) != 'u')
			buffer_putc(out, (char)(text[at] | 0x20));
	return at;
}

/* Writes 'a', "a", u"a" and """a""" in one form, so that a change of quotes is no edit. */
static void normalize_quoted(struct buffer *out, const char *text, size_t length)
{
	size_t at = normalize_prefix(out, text, length);
	size_t quotes = length - at >= 6 && text[at + 1] == text[at] ? 3 : 1;

	buffer_putc(out, '"');
	for (at += quotes; at + quotes < length; at++) {
		if (text[at] == '\\' && !is_quote(text[++at]))
			buffer_putc(out, '\\');
		if (text[at] != '\r')
			buffer_putc(out, text[at]);
	}
}

/* A token's label is its text, free of line-end style and, outside strings, of layout. */
static uint64_t token_label(struct flattener *flat, const struct syntax_node *node)
{
	const char *text = flat->text + node->start;
	size_t length = node->end - node->start;
	struct buffer *out = &flat->normalized;

	if (!(node->roles & (ROLE(STRING) | ROLE(PROSE) | ROLE(TYPE) | ROLE(FAINT))))
		return hash_bytes(text, length, 0);
	buffer_truncate(out, 0);
	if (node->roles & ROLE(QUOTED)) {
		normalize_quoted(out, text, length);
	} else {
		for (size_t at = 0; at < length; at++)
			if (node->roles & ROLE(STRING) ? text[at] != '\r' : !is_blank(text[at]))
				buffer_putc(out, text[at]);
	}
	return hash_bytes(buffer_text(out), out->length, node->roles & ROLE(STRING) ? 2 : 0);
}

/* Splits a macro's body, which is one token to the grammar, with the lexer. */
static void add_raw_tokens(struct flattener *flat, struct syntax_node node)
{
	static const uint64_t roles[] = {
		[LEXEME_WORD] = ROLE(NAMED),
		[LEXEME_NUMBER] = ROLE(NAMED) | ROLE(LITERAL),
		[LEXEME_STRING] = ROLE(NAMED) | ROLE(STRING),
		[LEXEME_MARK] = 0,
	};
	struct lexer lexer = { flat->text, node.start, node.end, node.first_line, false };

	for (struct lexeme lexeme; lexer_next(&lexer, &lexeme);) {
		node.roles = ROLE(TOKEN) | ROLE(HEADER) | roles[lexeme.kind];
		node.start = (uint32_t)lexeme.start;
		node.end = (uint32_t)lexeme.end;
		node.first_line = node.last_line = lexeme.line;
		node.label = token_label(flat, &node);
		VEC_PUSH(flat->nodes, node);
	}
}

static uint32_t kind_of(const struct grammar *grammar, TSNode node)
{
	TSSymbol symbol = ts_node_symbol(node);

	return MIN(symbol, grammar->error_kind);
}

static bool has_interpolation(struct flattener *flat)
{
	bool found = false;

	if (!ts_tree_cursor_goto_first_child(&flat->cursor))
		return false;
	do {
		uint32_t kind = kind_of(flat->grammar, ts_tree_cursor_current_node(&flat->cursor));

		found = flat->grammar->kinds[kind].roles & ROLE(INTERPOLATION);
	} while (!found && ts_tree_cursor_goto_next_sibling(&flat->cursor));
	ts_tree_cursor_goto_parent(&flat->cursor);
	return found;
}

static bool is_token(struct flattener *flat, TSNode node, uint64_t roles)
{
	if (roles & ROLE(STRING))
		return !has_interpolation(flat);
	if (roles & (ROLE(BLOCK) | ROLE(MEMBERS)))
		return false;
	return roles & (ROLE(LITERAL) | ROLE(TYPE) | ROLE(PROSE)) || !ts_node_child_count(node);
}

static void locate(struct syntax_node *out, TSNode node)
{
	TSPoint end = ts_node_end_point(node);

	out->start = ts_node_start_byte(node);
	out->end = ts_node_end_byte(node);
	out->first_line = ts_node_start_point(node).row + 1;
	out->last_line = MAX(out->first_line, end.row + (end.column > 0));
}

/* A binding reaches down through declarators and patterns to the names that it binds. */
static uint64_t inherited_roles(const struct syntax_node *holder, uint64_t roles)
{
	bool reaches =
		roles & ROLE(NAME) || (holder->roles & ROLE(PATTERN) && !(roles & ROLE(HEADER)));

	return reaches ? holder->roles & (ROLE(LOCAL) | ROLE(EXPOSED) | ROLE(FIELD)) : 0;
}

static bool is_dropped(uint64_t roles, const struct flatten_frame *parent,
		       const struct grammar *grammar)
{
	return roles & ROLE(IGNORED) ||
	       (roles & ROLE(PUNCTUATION) && !(roles & (ROLE(SIGNIFICANT) | ROLE(DELIMITER))) &&
		parent->kind != grammar->error_kind);
}

static bool is_trailing(const struct flattener *flat, const struct syntax_node *node)
{
	struct lexer lexer = { .text = flat->text, .at = node->end, .end = flat->nodes.items->end };
	struct lexeme next;

	return !lexer_next(&lexer, &next) || strchr(")]}", flat->text[next.start]);
}

/* A string with code in it is an inner node, whose label must still tell a raw one apart. */
static uint64_t inner_label(struct flattener *flat, const struct syntax_node *node)
{
	if (!(node->roles & ROLE(QUOTED)))
		return node->label;
	buffer_truncate(&flat->normalized, 0);
	normalize_prefix(&flat->normalized, flat->text + node->start, node->end - node->start);
	return hash_bytes(buffer_text(&flat->normalized), flat->normalized.length, node->label);
}

static void add_token(struct flattener *flat, struct syntax_node node)
{
	node.roles |= ROLE(TOKEN);
	node.label = token_label(flat, &node);
	if (node.end > node.start && (!(node.roles & ROLE(PROSE)) || flat->normalized.length))
		VEC_PUSH(flat->nodes, node);
}

/* Takes in the node under the cursor. Returns whether its children are wanted, and their frame. */
static bool visit(struct flatten_frame *out, struct flattener *flat,
		  const struct flatten_frame *parent)
{
	const struct grammar *grammar = flat->grammar;
	TSNode source = ts_tree_cursor_current_node(&flat->cursor);
	uint32_t kind = kind_of(grammar, source);
	uint64_t own = grammar->kinds[kind].roles;
	TSFieldId field = own & ROLE(NAMED) ? ts_tree_cursor_current_field_id(&flat->cursor) : 0;
	uint64_t placed = grammar_roles_within(grammar, parent->kind, field, kind) |
			  (own & ROLE(NAMED) ? parent->passed_roles : 0);
	struct syntax_node *holder = &flat->nodes.items[parent->holder];
	struct syntax_node node = {
		.label = grammar->kinds[kind].label,
		.roles = own | placed | inherited_roles(holder, own | placed),
		.parent = parent->holder,
		.symbol = (uint16_t)kind,
		.field = parent->transparent ? parent->field : grammar->field_keys[field],
	};

	if (is_dropped(node.roles, parent, grammar))
		return false;
	locate(&node, source);
	if (node.roles & ROLE(DELIMITER) && is_trailing(flat, &node))
		return false;
	flat->unparsed_count += parent->in_error;
	if (node.roles & ROLE(FAINT) || (node.roles & ROLE(ANNOTATION) && parent->in_function)) {
		node.roles = ROLE(FAINT);
		holder->faint += (uint32_t)token_label(flat, &node);
		return false;
	}
	if (node.roles & ROLE(RAW)) {
		add_raw_tokens(flat, node);
		return false;
	}
	if (is_token(flat, source, node.roles)) {
		add_token(flat, node);
		return false;
	}
	*out = (struct flatten_frame){
		.kind = kind,
		.holder = parent->holder,
		.field = node.field,
		.transparent = node.roles & ROLE(TRANSPARENT),
		.in_function = node.roles & ROLE(FUNCTION) ||
			       (parent->in_function && !(node.roles & ROLE(MEMBERS))),
		.in_error = node.roles & ROLE(ERROR) ||
			    (parent->in_error && !(node.roles & (ROLE(FUNCTION) | ROLE(MEMBERS)))),
	};
	if (out->transparent) {
		out->passed_roles = placed & ~ROLE(TRANSPARENT);
	} else {
		out->holder = (uint32_t)flat->nodes.count;
		node.label = inner_label(flat, &node);
		VEC_PUSH(flat->nodes, node);
	}
	return true;
}

static void flatten(struct flattener *flat, TSNode root)
{
	uint32_t kind = kind_of(flat->grammar, root);
	struct flatten_frame frame = { .kind = kind,
				       .in_error = kind == flat->grammar->error_kind };
	struct syntax_node top = { .roles = flat->grammar->kinds[kind].roles | ROLE(MEMBERS),
				   .parent = NO_INDEX,
				   .symbol = (uint16_t)kind };
	bool descend = true;

	locate(&top, root);
	VEC_PUSH(flat->nodes, top);
	flat->cursor = ts_tree_cursor_new(root);
	for (;;) {
		if (descend && ts_tree_cursor_goto_first_child(&flat->cursor)) {
			VEC_PUSH(flat->frames, frame);
		} else {
			while (flat->frames.count &&
			       !ts_tree_cursor_goto_next_sibling(&flat->cursor)) {
				ts_tree_cursor_goto_parent(&flat->cursor);
				flat->frames.count--;
			}
		}
		if (!flat->frames.count)
			break;
		descend = visit(&frame, flat, &flat->frames.items[flat->frames.count - 1]);
	}
	ts_tree_cursor_delete(&flat->cursor);
	free(flat->frames.items);
	buffer_release(&flat->normalized);
	syntax_seal(flat->nodes.items, flat->nodes.count);
}

struct parser_input {
	const char *text;
	size_t length;
	double deadline;
	bool is_late;
};

/*
 * Gives tree-sitter the next piece of text, or none once the deadline has passed. This is the time
 * limit, since no timeout call exists in all versions of tree-sitter.
 */
static const char *feed_text(void *payload, uint32_t at, TSPoint point, uint32_t *count)
{
	struct parser_input *feed = payload;
	size_t start = MIN(at, feed->length);

	(void)point;
	feed->is_late |= clock_seconds() > feed->deadline;
	*count = feed->is_late ? 0 : (uint32_t)MIN(feed->length - start, FEED_BYTES);
	return feed->text + start;
}

static TSTree *parse_in_time(TSParser *parser, const char *text, size_t length)
{
	struct parser_input feed = { text, length, clock_seconds() + PARSE_LIMIT_SECONDS, false };
	TSTree *tree = ts_parser_parse(
		parser, NULL,
		(TSInput){ .payload = &feed, .read = feed_text, .encoding = TSInputEncodingUTF8 });

	if (!feed.is_late)
		return tree;
	ts_tree_delete(tree);
	return NULL;
}

static TSTree *run_parser(const char **problem, const struct grammar *grammar, const char *text,
			  size_t length)
{
	TSParser *parser = ts_parser_new();
	TSTree *tree = NULL;

	if (!grammar->usable) {
		*problem = "its language definition cannot be read";
	} else if (length > PARSE_LIMIT_BYTES) {
		*problem = "larger than 4 MiB";
	} else if (!ts_parser_set_language(parser, grammar->parser)) {
		*problem = "its grammar does not fit the tree-sitter library";
	} else {
		tree = parse_in_time(parser, text, length);
		*problem = tree ? NULL : "parsing took over 30 seconds";
	}
	ts_parser_delete(parser);
	return tree;
}

struct syntax_node *syntax_parse(const char **problem, const struct language *language,
				 const char *text, size_t length)
{
	*problem = "no grammar";
	if (!language)
		return NULL;

	struct flattener flat = { .grammar = language_grammar(language), .text = text };
	struct buffer prepared = { 0 };

	if (language->prepare && length && length <= PARSE_LIMIT_BYTES) {
		buffer_add(&prepared, text, length);
		language->prepare(prepared.data, length);
	}

	TSTree *tree =
		run_parser(problem, flat.grammar, prepared.data ? prepared.data : text, length);

	buffer_release(&prepared);
	if (!tree)
		return NULL;
	flatten(&flat, ts_tree_root_node(tree));
	ts_tree_delete(tree);
	if (flat.unparsed_count * 2 > flat.nodes.count) {
		*problem = "too many syntax errors";
		free(flat.nodes.items);
		return NULL;
	}
	mark_text_roles(flat.nodes.items, text, &flat.grammar->text_rules);
	return flat.nodes.items;
}
