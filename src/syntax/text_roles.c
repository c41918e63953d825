/*
 * Finds what a file's strings are for: messages, which only a person reads; code, such as patterns,
 * queries, keys and formats; or neither. share/languages/README has the rules.
 */
#include "config.h"

#include "grammar.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A longer callee is matched by its end. */
enum { CALLEE_LIMIT_BYTES = 80 };

/* How a function uses a variable. */
enum { IS_LOCAL = 1, IS_REPORTED = 2, HAS_OTHER_USE = 4 };

struct text_marker {
	const struct text_rules *rules;
	struct syntax_node *nodes;
	const char *text;
	bool *is_text;	   /* a string, or an expression that builds one from a string */
	bool *is_reported; /* stands where text would be a message */
};

struct callee {
	char name[CALLEE_LIMIT_BYTES + 1];
};

static uint32_t end_of(const struct syntax_node *nodes, uint32_t index)
{
	return index + nodes[index].size;
}

static void mark_run(struct syntax_node *nodes, uint32_t begin, uint32_t end, uint64_t role)
{
	for (uint32_t at = begin; at < end; at++)
		nodes[at].roles |= role;
}

/* Whether a node has a role itself, or through its operator. */
static bool acts_as(const struct syntax_node *nodes, uint32_t index, uint64_t role)
{
	if (nodes[index].roles & ROLE(TOKEN))
		return false;

	uint32_t second = nodes[index].size > 1 ? end_of(nodes, index + 1) : NO_INDEX;

	return nodes[index].roles & role || (second < end_of(nodes, index) &&
					     (nodes[second].roles & (role | ROLE(NAMED))) == role);
}

static uint32_t last_child(const struct syntax_node *nodes, uint32_t index)
{
	uint32_t last = index;

	EACH_CHILD(child, nodes, index)
	last = child;
	return last;
}

/* A call's list of arguments, or NO_INDEX for any other node. */
static uint32_t arguments_of(const struct syntax_node *nodes, uint32_t index)
{
	EACH_CHILD(child, nodes, index)
	if (nodes[child].roles & ROLE(ARGUMENTS))
		return child;
	return NO_INDEX;
}

/* The text in lower case and without blanks. */
static struct callee callee_between(const char *text, uint32_t start, uint32_t end)
{
	struct callee callee = { 0 };
	size_t length = 0;

	for (uint32_t at = end - MIN(end - start, CALLEE_LIMIT_BYTES); at < end; at++)
		if ((unsigned char)text[at] > ' ')
			callee.name[length++] = (char)tolower((unsigned char)text[at]);
	return callee;
}

/* The first argument, from 1, that a matching pattern such as assert_eq!@3 speaks of; else 0. */
static unsigned match_callee(const struct callee_patterns *patterns, const struct callee *callee)
{
	size_t length = strlen(callee->name);

	for (size_t i = 0; length && i < patterns->count; i++) {
		const struct callee_pattern *pattern = &patterns->items[i];

		/* Every call meets every pattern, and most differ in the last letter. */
		if ((pattern->last == '*' || pattern->last == callee->name[length - 1]) &&
		    fnmatch(pattern->glob, callee->name, 0) == 0)
			return pattern->first_argument;
	}
	return 0;
}

static bool has_text_child(const struct text_marker *marker, uint32_t index)
{
	EACH_CHILD(child, marker->nodes, index)
	if (marker->is_text[child])
		return true;
	return false;
}

static bool builds_text(const struct text_marker *marker, uint32_t index)
{
	const struct syntax_node *nodes = marker->nodes;

	if (nodes[index].roles & ROLE(STRING))
		return true;
	if (acts_as(nodes, index, ROLE(TEXTUAL)))
		return has_text_child(marker, index);

	uint32_t arguments = arguments_of(nodes, index);

	if (arguments == NO_INDEX ||
	    (!has_text_child(marker, index) && !has_text_child(marker, arguments)))
		return false;

	struct callee callee =
		callee_between(marker->text, nodes[index].start, nodes[arguments].start);

	return match_callee(&marker->rules->calls[CALLS_TEXT], &callee);
}

static void report(struct text_marker *marker, uint32_t index)
{
	marker->is_reported[index] = true;
	if (marker->is_text[index])
		mark_run(marker->nodes, index, end_of(marker->nodes, index), ROLE(MESSAGE));
}

static bool token_is_among(const struct text_marker *marker, uint32_t index,
			   const struct names *words)
{
	const struct syntax_node *node = &marker->nodes[index];

	for (size_t i = 0; i < words->count; i++)
		if (lexeme_is(marker->text,
			      (struct lexeme){ .start = node->start, .end = node->end },
			      words->items[i]))
			return true;
	return false;
}

static bool is_comma(const struct text_marker *marker, uint32_t index)
{
	return marker->text[marker->nodes[index].start] == ',';
}

/*
 * Reports the arguments from one on. With is_format, those after the first text are part of its
 * message. A macro's arguments are bare tokens, so there the commas tell them apart.
 */
static void report_arguments(struct text_marker *marker, uint32_t arguments, unsigned first,
			     bool is_format)
{
	struct syntax_node *nodes = marker->nodes;
	uint32_t begin = arguments + 1;
	unsigned number = 1;
	bool has_commas = false;

	EACH_CHILD(child, nodes, arguments)
	has_commas |= is_comma(marker, child);
	EACH_CHILD(child, nodes, arguments)
	{
		if (is_comma(marker, child)) {
			begin = child;
			number++;
			continue;
		}
		if (nodes[child].size > 2 && nodes[child + 1].roles & ROLE(MEMBER) &&
		    token_is_among(marker, child + 1, &marker->rules->message_keywords))
			mark_run(nodes, child, end_of(nodes, child), ROLE(MESSAGE));
		if (number >= first && is_format && marker->is_text[child] &&
		    (!has_commas || child <= begin + 1)) {
			mark_run(nodes, has_commas ? begin : child, end_of(nodes, arguments),
				 ROLE(MESSAGE));
			return;
		}
		if (number >= first && !has_commas)
			report(marker, child);
		number += !has_commas && !(nodes[arguments].roles & ROLE(BARE));
	}
}

static bool is_log_method(const struct callee_patterns *calls, struct callee callee)
{
	size_t end = strlen(callee.name);
	struct callee method = { 0 };

	while (end && is_word_byte(callee.name[end - 1]))
		end--;
	memcpy(method.name, callee.name + end, strlen(callee.name + end));
	while (end && strchr(".:->?", callee.name[end - 1]))
		end--;
	callee.name[end] = '\0';
	return match_callee(&calls[CALLS_LOG_METHOD], &method) &&
	       match_callee(&calls[CALLS_LOGGER], &callee);
}

static void mark_logging(struct syntax_node *nodes, uint32_t call, uint32_t message)
{
	mark_run(nodes, call, end_of(nodes, call), ROLE(LOGGING));
	mark_run(nodes, message, end_of(nodes, call), ROLE(MESSAGE));
}

static void mark_call(struct text_marker *marker, uint32_t call, uint32_t arguments)
{
	struct syntax_node *nodes = marker->nodes;
	const struct callee_patterns *calls = marker->rules->calls;
	struct callee callee =
		callee_between(marker->text, nodes[call].start, nodes[arguments].start);
	bool logs = match_callee(&calls[CALLS_LOG], &callee) || is_log_method(calls, callee);
	unsigned first;

	/* As in fprintf(stderr, ...). */
	if (!logs && nodes[arguments].size > 2 && nodes[arguments + 1].roles & ROLE(VARIABLE) &&
	    marker->is_text[arguments + 2]) {
		struct callee longer =
			callee_between(marker->text, nodes[call].start, nodes[arguments + 1].end);

		logs = match_callee(&calls[CALLS_LOG], &longer);
	}
	if (logs) {
		mark_logging(nodes, call, arguments + 1);
	} else if ((first = match_callee(&calls[CALLS_MESSAGE_FORMAT], &callee))) {
		report_arguments(marker, arguments, first, true);
	} else if ((first = match_callee(&calls[CALLS_MESSAGE], &callee)) ||
		   nodes[call].roles & ROLE(THROWN)) {
		report_arguments(marker, arguments, first, false);
	} else if (has_text_child(marker, arguments) && match_callee(&calls[CALLS_CODE], &callee)) {
		EACH_CHILD(child, nodes, arguments)
		if (marker->is_text[child])
			nodes[child].roles |= ROLE(CODE);
	}
}

/* As in std::cerr << "text", where the leftmost operand stands for the callee. */
static void mark_stream(struct text_marker *marker, uint32_t index)
{
	struct syntax_node *nodes = marker->nodes;
	uint32_t target = index;

	if (nodes[index].parent + 1 == index && acts_as(nodes, index - 1, ROLE(STREAM)))
		return;
	while (acts_as(nodes, target, ROLE(STREAM)))
		target++;

	uint32_t arguments = arguments_of(nodes, target);
	struct callee callee =
		callee_between(marker->text, nodes[target].start,
			       arguments == NO_INDEX ? nodes[target].end : nodes[arguments].start);
	bool logs = match_callee(&marker->rules->calls[CALLS_LOG], &callee);

	if (!logs && !match_callee(&marker->rules->calls[CALLS_MESSAGE], &callee))
		return;
	mark_run(nodes, index, target, ROLE(MESSAGE));
	mark_run(nodes, end_of(nodes, target), end_of(nodes, index), ROLE(MESSAGE));
	if (logs)
		mark_run(nodes, index, end_of(nodes, index), ROLE(LOGGING));
}

static void mark_messages_at(struct text_marker *marker, uint32_t index)
{
	struct syntax_node *nodes = marker->nodes;
	uint32_t arguments = arguments_of(nodes, index);

	if (nodes[index].roles & ROLE(THROWN))
		report(marker, index);
	if (arguments != NO_INDEX) {
		mark_call(marker, index, arguments);
	} else if (acts_as(nodes, index, ROLE(STREAM))) {
		mark_stream(marker, index);
	} else if (acts_as(nodes, index, ROLE(ASSERTION))) {
		bool after_condition = false;

		EACH_CHILD(child, nodes, index)
		{
			if (after_condition)
				report(marker, child);
			after_condition |= (nodes[child].roles & ROLE(NAMED)) != 0;
		}
	}
}

static bool is_variable(const struct syntax_node *node)
{
	const uint64_t wanted = ROLE(VARIABLE) | ROLE(TOKEN);

	return (node->roles & (wanted | ROLE(MEMBER))) == wanted;
}

/* The variable that a node assigns text to, or NO_INDEX. */
static uint32_t text_target(const struct text_marker *marker, uint32_t index)
{
	const struct syntax_node *nodes = marker->nodes;
	uint32_t target = NO_INDEX;

	if (!(nodes[index].roles & ROLE(ASSIGNMENT)) || !marker->is_text[last_child(nodes, index)])
		return NO_INDEX;
	for (uint32_t at = index + 1, value = last_child(nodes, index); at < value; at++) {
		if (syntax_weight(&nodes[at]) != WEIGHT_NAME)
			continue;
		if (target != NO_INDEX || !is_variable(&nodes[at]))
			return NO_INDEX;
		target = at;
	}
	return target;
}

static uint32_t uses_of(const struct index_map *uses, const struct syntax_node *node)
{
	uint32_t flags = index_map_get(uses, node->label);

	return flags == NO_INDEX ? 0 : flags;
}

static void collect_uses(struct index_map *uses, const struct text_marker *marker,
			 uint32_t function)
{
	const struct syntax_node *nodes = marker->nodes;
	uint32_t target = NO_INDEX;

	for (uint32_t at = function; at < end_of(nodes, function); at++) {
		if (nodes[at].roles & ROLE(ASSIGNMENT))
			target = text_target(marker, at);
		if (!is_variable(&nodes[at]))
			continue;

		uint32_t flags = uses_of(uses, &nodes[at]);

		if (at == target)
			flags |= nodes[at].roles & ROLE(LOCAL) ? IS_LOCAL : 0;
		else if (marker->is_reported[at] || nodes[at].roles & ROLE(MESSAGE))
			flags |= IS_REPORTED;
		else
			flags |= HAS_OTHER_USE;
		*index_map_slot(uses, nodes[at].label) = flags;
	}
}

/* As in: text = "no such " + name; raise KeyError(text) */
static void mark_message_variables(struct text_marker *marker, uint32_t function)
{
	struct syntax_node *nodes = marker->nodes;
	struct index_map uses = { 0 };

	collect_uses(&uses, marker, function);
	for (uint32_t at = function; at < end_of(nodes, function); at++) {
		uint32_t variable = is_variable(&nodes[at]) ? at : text_target(marker, at);

		if (variable == NO_INDEX ||
		    uses_of(&uses, &nodes[variable]) != (IS_LOCAL | IS_REPORTED))
			continue;

		uint32_t parent = nodes[at].parent;
		bool is_declared = variable != at && nodes[parent].roles & ROLE(LOCAL) &&
				   last_child(nodes, parent) == at && at - parent <= 3;

		mark_run(nodes, is_declared ? parent : at, end_of(nodes, at), ROLE(MESSAGE));
	}
	index_map_release(&uses);
}

static bool starts_query(const char *text, size_t length)
{
	static const char *const verbs[] = { "select ",	     "insert into ",  "delete from ",
					     "UPDATE ",	     "create table ", "create index ",
					     "alter table ", "drop table ",   "WITH " };
	size_t at = 0;

	/* Past a prefix such as the f of f"...", the quotes and any blanks. */
	while (at < MIN(length, 2) && isalpha((unsigned char)text[at]))
		at++;
	at = at < length && strchr("\"'`#", text[at]) ? at : 0;
	while (at < length && !isalpha((unsigned char)text[at]))
		at++;
	for (size_t i = 0; i < COUNT_OF(verbs); i++) {
		size_t size = strlen(verbs[i]);

		/* The verbs in capitals also start sentences, so only capitals count. */
		if (size <= length - at && (isupper((unsigned char)*verbs[i])
						    ? strncmp(text + at, verbs[i], size)
						    : strncasecmp(text + at, verbs[i], size)) == 0)
			return true;
	}
	return false;
}

/* Whether the strings in an expression read as words, without the marks of patterns and formats. */
static bool reads_as_words(const struct text_marker *marker, uint32_t index)
{
	bool has_words = false;

	for (uint32_t at = index; at < end_of(marker->nodes, index); at++) {
		const struct syntax_node *node = &marker->nodes[at];
		const char *text = marker->text + node->start;
		size_t length = node->end - node->start;

		if (syntax_weight(node) != WEIGHT_STRING)
			continue;
		if (starts_query(text, length))
			return false;
		for (size_t i = 0; i < length; i++) {
			if (strchr("[]^$|*+=<>%{}", text[i]) ||
			    (text[i] == '\\' && i + 1 < length && !strchr("nt\"'", text[i + 1])))
				return false;
			has_words |= text[i] == ' ' && i && i + 1 < length &&
				     is_word_byte(text[i - 1]) && is_word_byte(text[i + 1]);
		}
	}
	return has_words;
}

static void mark_code_strings(struct text_marker *marker)
{
	struct syntax_node *nodes = marker->nodes;

	for (uint32_t at = 1; at < nodes->size; at += marker->is_text[at] ? nodes[at].size : 1) {
		if (!marker->is_text[at] || nodes[at].roles & ROLE(MESSAGE) ||
		    (!(nodes[at].roles & ROLE(CODE)) && reads_as_words(marker, at)))
			continue;
		for (uint32_t part = at; part < end_of(nodes, at); part++)
			if (nodes[part].roles & ROLE(STRING))
				nodes[part].roles |= ROLE(CODE);
	}
}

/* As in self.count = 0, which is all the declaration that such a field has. */
static void mark_assigned_field(struct text_marker *marker, uint32_t index)
{
	struct syntax_node *nodes = marker->nodes;

	if (nodes[index].roles & ROLE(ASSIGNMENT) && nodes[index].size > 4 &&
	    nodes[index + 1].size == 3 &&
	    token_is_among(marker, index + 2, &marker->rules->self_names))
		nodes[index + 3].roles |= ROLE(FIELD);
}

void mark_text_roles(struct syntax_node *nodes, const char *text, const struct text_rules *rules)
{
	bool *flags = xcalloc(nodes->size, 2 * sizeof *flags);
	struct text_marker marker = { rules, nodes, text, flags, flags + nodes->size };

	for (uint32_t at = nodes->size; at-- > 1;)
		marker.is_text[at] = builds_text(&marker, at);
	for (uint32_t at = 1; at < nodes->size; at++) {
		if (!(nodes[at].roles & ROLE(MESSAGE)))
			mark_messages_at(&marker, at);
		mark_assigned_field(&marker, at);
	}
	for (uint32_t at = 1; at < nodes->size; at++) {
		if (nodes[at].roles & (ROLE(FUNCTION) | ROLE(LAMBDA))) {
			mark_message_variables(&marker, at);
			at += nodes[at].size - 1;
		}
	}
	mark_code_strings(&marker);
	free(flags);
}

static void add_pattern(struct callee_patterns *patterns, const char *word)
{
	const char *number = strchr(word, '@');
	size_t length = strcspn(word, "@");
	char *glob = xstrndup(word, length);

	for (size_t i = 0; i < length; i++)
		glob[i] = (char)tolower((unsigned char)glob[i]);
	VEC_PUSH(*patterns, (struct callee_pattern){
				    glob, glob[length - 1] == ']' ? (char)'*' : glob[length - 1],
				    number ? (unsigned)strtoul(number + 1, NULL, 10) : 1 });
}

bool text_rules_add(struct text_rules *rules, const char *key, const char *word)
{
	static const char *const keys[CALLS_COUNT] = {
		[CALLS_LOG] = "log-calls",
		[CALLS_LOGGER] = "loggers",
		[CALLS_LOG_METHOD] = "log-methods",
		[CALLS_MESSAGE] = "message-calls",
		[CALLS_MESSAGE_FORMAT] = "message-formats",
		[CALLS_TEXT] = "text-calls",
		[CALLS_CODE] = "code-calls",
	};
	uint32_t kind = text_find(key, keys, CALLS_COUNT);

	if (kind != NO_INDEX && *word != '@')
		add_pattern(&rules->calls[kind], word);
	else if (strcmp(key, "message-keywords") == 0)
		names_add(&rules->message_keywords, word);
	else if (strcmp(key, "self-names") == 0)
		names_add(&rules->self_names, word);
	else
		return false;
	return true;
}
