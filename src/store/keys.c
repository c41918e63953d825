/* Turns aliases into labels, and labels into the keys of each join rule. */
#include "config.h"

#include "keys.h"

#include <string.h>

/* How many nested pytest classes, and how many parts of a name, are tried. */
enum { MOST_CLASSES = 3, MOST_ENDINGS = 32 };

static bool is_word_byte(char byte)
{
	return byte == '_' || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
	       (byte >= 'A' && byte <= 'Z');
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (is_word_byte(text[length]))
		length++;
	return length;
}

static enum alias_style runner_style(const char *name)
{
	size_t scope_length = strcspn(name, "#[ ");

	if (test_name_node_path_length(name))
		return STYLE_NODE_ID;
	if (name[scope_length] == '#' && strcspn(name, "./") < scope_length)
		return STYLE_MEMBER;
	return STYLE_RUNNER;
}

static enum alias_style style_of(const struct test_alias *alias, bool scoped)
{
	const char *name = alias->name;

	if (alias->kind == ALIAS_RUNNER)
		return runner_style(name);
	if (alias->kind == ALIAS_COVERAGE)
		return strstr(name, "::") || strchr(name, '#') ? STYLE_QUALIFIED : STYLE_LABEL;
	if (!scoped)
		return STYLE_UNSCOPED;
	if (!strpbrk(alias->scope, " /") && strcmp(name + word_length(name), "()") == 0)
		return STYLE_CALL;
	return STYLE_SCOPED;
}

struct alias_label label_of(const struct test_alias *alias, struct arena *arena)
{
	const char *scope = alias->scope, *name = alias->name;

	if (!name)
		return (struct alias_label){ 0 };

	bool scoped = scope && *scope && strcmp(scope, name) != 0;
	const char *text = scoped ? arena_format(arena, "%s#%s", scope, name) : name;
	size_t length = scoped ? strlen(scope) : strcspn(text, "#[");

	if (text[length] != '#')
		length = 0;
	return (struct alias_label){ text, length, text + (length ? length + 1 : 0),
				     style_of(alias, scoped) };
}

struct alias_label label_scoped(struct alias_label label)
{
	const char *dot = text_last_byte(label.text, '.', strcspn(label.text, "[(/: "));

	if (!label.scope_length && dot && !test_name_node_path_length(label.text)) {
		label.scope_length = (size_t)(dot - label.text);
		label.name = dot + 1;
	}
	return label;
}

static void add_key(struct join_keys *keys, size_t from)
{
	VEC_PUSH(keys->hashes,
		 hash_bytes(buffer_text(&keys->text) + from, keys->text.length - from, 0));
}

static void finish_key(struct join_keys *keys)
{
	add_key(keys, 0);
	buffer_truncate(&keys->text, 0);
}

/* The length of the separator at the start of text; 0 if there is none. */
static size_t separator_length(const char *text)
{
	switch (*text) {
	case '.':
		return text_starts_with(text, ".py::") ? 5 : 1;
	case ':':
		return text[1] == ':' ? 2 : 0;
	case ' ':
		return text_starts_with(text, " > ") ? 3 : 0;
	default:
		return *text == '/' || *text == '#' || *text == '$';
	}
}

/* Appends text with dots for separators and without "()". Parameters stay as they are. */
static void put_dotted(struct buffer *out, const char *text, size_t length)
{
	const char *end = text + length;

	while (text < end && *text != '[') {
		size_t separator = separator_length(text),
		       plain = strcspn(text + 1, ".: /#$([") + 1;

		if (separator) {
			buffer_putc(out, '.');
			text += separator;
		} else if (text[0] == '(' && text[1] == ')') {
			text += 2;
		} else {
			buffer_add(out, text, MIN(plain, (size_t)(end - text)));
			text += plain;
		}
	}
	if (text < end)
		buffer_add(out, text, (size_t)(end - text));
}

static void dotted_key(struct join_keys *out, const struct alias_label *label)
{
	put_dotted(&out->text, label->text, strlen(label->text));
	finish_key(out);
}

static void offer_dotted(struct join_keys *out, const struct alias_label *label)
{
	size_t path_length = label->style & (STYLE_UNSCOPED | STYLE_SCOPED)
				     ? 0
				     : test_name_node_path_length(label->text);
	const char *function = path_length ? label->text + path_length + strlen("::") : "";

	dotted_key(out, label);
	/* A result whose class equals its name has no class, and pytest's a.py::a is one. */
	if (path_length && strlen(function) + strlen(".py") == path_length &&
	    text_starts_with(label->text, function))
		VEC_PUSH(out->hashes, hash_text(function));
	if (label->scope_length) {
		put_dotted(&out->text, label->text, label->scope_length);
		buffer_puts(&out->text, "__");
		put_dotted(&out->text, label->name, strlen(label->name));
		finish_key(out);
	}
}

/* Appends text as lcov leaves it. */
static void put_mangled(struct buffer *out, const char *text, size_t length)
{
	size_t start = out->length;

	buffer_add(out, text, length);
	for (size_t i = start; i < out->length; i++)
		if (!is_word_byte(out->data[i]))
			out->data[i] = '_';
}

static void seek_mangled(struct join_keys *out, const struct alias_label *label)
{
	if ((label->style & (STYLE_LABEL | STYLE_KNOWN)) && !label->text[word_length(label->text)])
		VEC_PUSH(out->hashes, hash_text(label->text));
}

/* Ends a mangled key with the name, both with and without a final "()". */
static void finish_mangled(struct join_keys *out, const char *name)
{
	put_mangled(&out->text, name, strlen(name));
	if (text_ends_with(name, "()")) {
		add_key(out, 0);
		buffer_truncate(&out->text, out->text.length - 2);
	}
	finish_key(out);
}

/* The scope from the given place on, and the name, with one or two underscores between. */
static void offer_glued(struct join_keys *out, const struct alias_label *label, size_t from)
{
	for (size_t width = 1; width <= 2; width++) {
		put_mangled(&out->text, label->text + from, label->scope_length - from);
		buffer_add(&out->text, "__", width);
		finish_mangled(out, label->name);
	}
}

/* pytest's results do not say where the module ends and the classes start, so try each place. */
static void offer_node_ids(struct join_keys *out, const struct alias_label *label)
{
	const char *scope = label->text, *end = scope + label->scope_length, *module_end = end;

	for (int classes = 0; module_end && classes <= MOST_CLASSES; classes++) {
		put_mangled(&out->text, scope, (size_t)(module_end - scope));
		buffer_puts(&out->text, "_py");
		for (const char *at = module_end; at < end; at++)
			put_mangled(&out->text, *at == '.' ? "::" : at, *at == '.' ? 2 : 1);
		buffer_puts(&out->text, "__");
		finish_mangled(out, label->name);
		module_end = text_last_byte(scope, '.', (size_t)(module_end - scope));
	}
}

static void offer_mangled(struct join_keys *out, const struct alias_label *label)
{
	struct alias_label scoped = label_scoped(*label);

	if (!label->scope_length)
		finish_mangled(out, label->text);
	if (scoped.scope_length) {
		offer_glued(out, &scoped, 0);
		offer_node_ids(out, &scoped);
	}
}

static void seek_ending(struct join_keys *out, const struct alias_label *label)
{
	if (label->style != STYLE_UNSCOPED)
		dotted_key(out, label);
}

static void offer_endings(struct join_keys *out, const struct alias_label *label)
{
	put_dotted(&out->text, label->text, strlen(label->text));

	const char *text = buffer_text(&out->text);

	for (size_t i = 0, dots = 0; text[i] && text[i] != '[' && dots < MOST_ENDINGS; i++) {
		if (text[i] == '.') {
			add_key(out, i + 1);
			dots++;
		}
	}
	buffer_truncate(&out->text, 0);
}

static void offer_mangled_endings(struct join_keys *out, const struct alias_label *label)
{
	const char *dot = text_last_byte(label->text, '.', label->scope_length);

	if (label->scope_length)
		finish_mangled(out, label->name);
	if (dot)
		offer_glued(out, label, (size_t)(dot - label->text) + 1);
}

const struct join_rule join_rules[] = {
	{ .seek = dotted_key, .offer = offer_dotted },
	{ .seek = seek_mangled, .offer = offer_mangled, .single = true },
	{ .seek = seek_ending, .offer = offer_endings, .single = true, .cross_kind = true },
	{ .seek = seek_mangled,
	  .offer = offer_mangled_endings,
	  .single = true,
	  .cross_kind = true },
};
const size_t join_rule_count = COUNT_OF(join_rules);
