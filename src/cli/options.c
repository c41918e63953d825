/* Parses the command line against the tables of options. */
#include "config.h"

#include "sooner/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct option_spec common_options[] = {
	{ "directory", 'C', "DIR", "act as if started in DIR", true },
	{ "db", 0, "FILE", "use this database, not the repository's own", false },
	{ "set", 0, "KEY=VALUE", "change a setting for this call", true },
	{ "help", 'h', NULL, "show this help", false },
	{ "version", 0, NULL, "show the version", false },
	{ NULL },
};

static const struct option_spec format_option = { "format", 0, "FORMAT", "", false };
static const char *const standard_formats[] = { "text", "json", "csv", NULL };

enum { MOST_OPTIONS = 32 };

/* Lists the command's options. The common ones come first, so their indexes are fixed. */
static size_t list_options(const struct option_spec *out[MOST_OPTIONS],
			   const struct command *command)
{
	size_t count = 0;

	for (const struct option_spec *spec = common_options; spec->name; spec++)
		out[count++] = spec;
	for (const struct option_spec *spec = command->options; spec && spec->name; spec++)
		out[count++] = spec;
	if (command->reports)
		out[count++] = &format_option;
	return count;
}

struct text_list call_options(const struct call *call, const char *name)
{
	const struct option_spec *specs[MOST_OPTIONS];
	size_t count = list_options(specs, call->command);

	for (size_t i = 0; i < count; i++)
		if (strcmp(specs[i]->name, name) == 0)
			return call->values[i];
	return (struct text_list){ 0 };
}

const char *call_option(const struct call *call, const char *name)
{
	struct text_list values = call_options(call, name);

	return values.count ? values.items[values.count - 1] : NULL;
}

bool call_flag(const struct call *call, const char *name)
{
	return call_options(call, name).count > 0;
}

struct option_parser {
	struct call *call;
	char **next, **end;
	size_t word_count;
};

static void append(struct option_parser *parser, struct text_list *list, const char *word)
{
	if (!list->items)
		list->items = arena_array(&parser->call->arena, parser->word_count, sizeof word);
	((const char **)list->items)[list->count++] = word;
}

static int fail_usage(struct error *err, const struct call *call)
{
	const char *name = call->command->name;

	return fail(err, ERR_USAGE, "%s; see 'sooner %s%s--help'", err->text, name,
		    *name ? " " : "");
}

static int fail_option(struct error *err, const struct call *call, const char *word,
		       const struct option_spec *const *specs, size_t count)
{
	char *name = xstrndup(word, strcspn(word, "="));
	const char *names[MOST_OPTIONS];

	for (size_t i = 0; i < count; i++)
		names[i] = specs[i]->name;

	const char *nearest = text_nearest(name + strspn(name, "-"), names, count);

	if (nearest)
		error_set(err, ERR_USAGE, "unknown option '%s'; did you mean --%s?", name, nearest);
	else
		error_set(err, ERR_USAGE, "unknown option '%s'", name);
	free(name);
	return nearest ? -1 : fail_usage(err, call);
}

/* Whether the word is this option. *attached is the value that it carries, or NULL. */
static bool names_option(const char **attached, const char *word, const struct option_spec *spec)
{
	if (word[1] != '-') {
		*attached = word[2] ? word + 2 : NULL;
		return word[1] == spec->letter;
	}
	if (!text_starts_with(word + 2, spec->name))
		return false;

	const char *rest = word + 2 + strlen(spec->name);

	*attached = *rest ? rest + 1 : NULL;
	return *rest == '\0' || *rest == '=';
}

static int parse_option(struct option_parser *parser, const char *word, struct error *err)
{
	const struct option_spec *specs[MOST_OPTIONS];
	size_t count = list_options(specs, parser->call->command), i = 0;
	const char *value = NULL;

	while (i < count && !names_option(&value, word, specs[i]))
		i++;
	if (i == count)
		return fail_option(err, parser->call, word, specs, count);
	if (!specs[i]->value && value)
		return fail(err, ERR_USAGE, "--%s takes no value", specs[i]->name);
	if (specs[i]->value && !value && parser->next == parser->end)
		return fail(err, ERR_USAGE, "%s needs a value: %s", word, specs[i]->value);
	if (specs[i]->value && !specs[i]->repeats && parser->call->values[i].count)
		return fail(err, ERR_USAGE, "--%s can be given only once", specs[i]->name);
	if (specs[i]->value && !value)
		value = *parser->next++;
	append(parser, &parser->call->values[i], value ? value : "");
	return 0;
}

static int parse_words(struct option_parser *parser, struct error *err)
{
	struct call *call = parser->call;

	while (parser->next < parser->end) {
		const char *word = *parser->next++;
		bool may_be_command = call->command == &command_explore && !call->operands.count;

		if (strcmp(word, "--") == 0) {
			while (parser->next < parser->end)
				append(parser,
				       call->command->takes_command ? &call->trailing_command
								    : &call->operands,
				       *parser->next++);
		} else if (word[0] == '-' && word[1]) {
			if (parse_option(parser, word, err) < 0)
				return -1;
		} else if (may_be_command && command_find(word)) {
			if (call_flag(call, "strategy"))
				return fail(err, ERR_USAGE, "--strategy goes after '%s'", word);
			call->command = command_find(word);
		} else if (may_be_command && parser->next < parser->end && command_nearest(word) &&
			   !text_starts_with(*parser->next, "--set") &&
			   !text_starts_with(*parser->next, "--db")) {
			return fail_command(err, word);
		} else {
			append(parser, &call->operands, word);
		}
	}
	return 0;
}

void command_list_formats(struct buffer *out, const struct command *command)
{
	for (const char *const *name = standard_formats; *name; name++)
		buffer_printf(out, "%s%s", name == standard_formats ? "" : ", ", *name);
	for (const char *const *name = command->own_formats; name && *name; name++)
		buffer_printf(out, ", %s", *name);
	for (size_t i = 0; command->more_formats && command->more_formats(i); i++)
		buffer_printf(out, ", %s", command->more_formats(i));
}

static int choose_format(struct call *call, struct error *err)
{
	const char *name = call_option(call, "format");
	struct buffer listed = { 0 };

	call->format_name = name ? name : standard_formats[FORMAT_TEXT];
	command_list_formats(&listed, call->command);

	char *known = buffer_finish(&listed, &call->arena),
	     *rest = arena_strdup(&call->arena, known);
	size_t index = 0;

	for (const char *each; (each = strtok_r(rest, ", ", &rest)); index++) {
		if (strcmp(each, call->format_name) == 0) {
			call->format = (enum output_format)MIN(index, FORMAT_OWN);
			return 0;
		}
	}
	return fail(err, ERR_USAGE, "--format must be one of %s, not '%s'", known,
		    call->format_name);
}

static int check_operands(const struct call *call, struct error *err)
{
	const struct command *command = call->command;

	if (call->operands.count < command->least_operands)
		error_set(err, ERR_USAGE, "%s needs %s", command->name, command->operands);
	else if (call->operands.count > command->most_operands && command == &command_explore)
		return fail_command(err, call->operands.items[0]);
	else if (call->operands.count > command->most_operands)
		error_set(err, ERR_USAGE, "did not expect '%s'",
			  call->operands.items[command->most_operands]);
	else
		return 0;
	return fail_usage(err, call);
}

int call_parse(struct call *call, int argc, char **argv, struct error *err)
{
	struct option_parser parser = { call, argv + (argc > 0), argv + argc, (size_t)argc };

	call->command = &command_explore;
	call->values = arena_array(&call->arena, MOST_OPTIONS, sizeof *call->values);
	if (parse_words(&parser, err) < 0)
		return -1;
	if (call_flag(call, "help") || call_flag(call, "version"))
		return 0;
	if (check_operands(call, err) < 0 || choose_format(call, err) < 0)
		return -1;

	struct text_list folders = call_options(call, "directory");

	for (size_t i = 0; i < folders.count; i++)
		if (chdir(folders.items[i]) < 0)
			return fail(err, ERR_IO, "cannot go to %s: %s", folders.items[i],
				    strerror(errno));
	call->workspace_options = (struct workspace_options){ ".", call_option(call, "db"),
							      call_options(call, "set") };
	return 0;
}
