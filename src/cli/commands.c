/* The table of commands, and finding one by name. */
#include "config.h"

#include "sooner/cli.h"

#include <string.h>

extern const struct command command_demo, command_learn, command_import, command_collect,
	command_status, command_churn, command_rank, command_explain, command_eval, command_replay,
	command_run, command_mutate, command_prune, command_settings, command_strategies,
	command_keys, command_help;

const struct command *const command_table[] = {
	&command_demo,	&command_learn,	 &command_collect, &command_import,	&command_status,
	&command_churn, &command_rank,	 &command_explain, &command_run,	&command_mutate,
	&command_eval,	&command_replay, &command_prune,   &command_strategies, &command_settings,
	&command_keys,	&command_help,
};

const size_t command_count = COUNT_OF(command_table);

const struct command *command_find(const char *name)
{
	for (size_t i = 0; i < command_count; i++)
		if (strcmp(command_table[i]->name, name) == 0)
			return command_table[i];
	return NULL;
}

const char *command_nearest(const char *word)
{
	const char *names[COUNT_OF(command_table)];

	for (size_t i = 0; i < command_count; i++)
		names[i] = command_table[i]->name;
	return text_nearest(word, names, command_count);
}

int fail_command(struct error *err, const char *word)
{
	const char *nearest = command_nearest(word);

	if (nearest)
		return fail(err, ERR_USAGE, "unknown command '%s'; did you mean %s?", word,
			    nearest);
	return fail(err, ERR_USAGE, "unknown command '%s'; see 'sooner --help'", word);
}
