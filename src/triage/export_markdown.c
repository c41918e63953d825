/* The summary for a pull request. */
#include "config.h"

#include "sooner/export.h"

#include <string.h>

/* Keeps a summary well within the size that a pull request's comment may have. */
enum { MOST_SPOTS = 15, MOST_TESTS = 50, MOST_NAME_COLS = 200 };

/* Prose, in which a path or a tag may stand. */
static void add_escaped(struct buffer *out, const char *text)
{
	struct buffer printable = { 0 };

	text_printable(&printable, text);
	for (const char *c = buffer_text(&printable); *c; c++) {
		if (strchr("\\`*_[]<>&|~$@#!", *c))
			buffer_putc(out, '\\');
		buffer_putc(out, *c);
	}
	buffer_release(&printable);
}

/* A code span, whose fence is longer than any run of backticks inside it. */
static void add_code(struct buffer *out, const char *text)
{
	struct buffer shown = { 0 }, fence = { 0 };

	text_shorten(&shown, text, MOST_NAME_COLS, "...");
	do
		buffer_putc(&fence, '`');
	while (strstr(buffer_text(&shown), fence.data));

	const char *gap = fence.length > 1 ? " " : "";

	buffer_printf(out, "%s%s%s%s%s", fence.data, gap, buffer_text(&shown), gap, fence.data);
	buffer_release(&fence);
	buffer_release(&shown);
}

static void add_blind_group(struct buffer *out, const struct blind_group *group)
{
	struct buffer label = { 0 };

	buffer_puts(out, "- **");
	add_escaped(out, group->summary);
	buffer_puts(out, "**\n");
	for (size_t i = 0; i < MIN(group->count, MOST_SPOTS); i++) {
		buffer_truncate(&label, 0);
		blind_spot_label(&label, &group->spots[i]);
		buffer_puts(out, "  - ");
		add_code(out, buffer_text(&label));
		buffer_puts(out, ": ");
		add_escaped(out, group->spots[i].what);
		buffer_putc(out, '\n');
	}
	if (group->count > MOST_SPOTS)
		buffer_printf(out, "  - and %zu more\n", group->count - MOST_SPOTS);
	buffer_release(&label);
}

static void add_tests(struct buffer *out, const char *title, struct text_list names)
{
	if (!names.count)
		return;
	buffer_printf(out, "\n<details><summary>%s (%zu)</summary>\n\n", title, names.count);
	for (size_t i = 0; i < MIN(names.count, MOST_TESTS); i++) {
		buffer_printf(out, "%zu. ", i + 1);
		add_code(out, names.items[i]);
		buffer_putc(out, '\n');
	}
	if (names.count > MOST_TESTS)
		buffer_printf(out, "\nand %zu more\n", names.count - MOST_TESTS);
	buffer_puts(out, "\n</details>\n");
}

void export_markdown(struct buffer *out, const struct triage *triage)
{
	const struct range *range = &triage->ranking->weighted->pair->range;
	struct arena arena = { 0 };
	struct triage_lines lines = triage_lines(triage, &arena);

	buffer_puts(out, "## Tests for ");
	add_code(out, arena_format(&arena, "%s..%s", range->from.name, range->to.name));
	buffer_printf(out, "\n\nStrategy `%s`, budget `%s`.\n\n### Blind spots\n\n",
		      triage->ranking->strategy->name, budget_text(triage->budget).text);
	if (!blind_spots_any(&triage->blind))
		buffer_puts(out, "None known.\n");
	for (size_t kind = 0; kind < BLIND_KIND_COUNT; kind++)
		if (triage->blind.groups[kind].summary)
			add_blind_group(out, &triage->blind.groups[kind]);
	buffer_puts(out, "\n### Selection\n\n");
	for (size_t i = 0; i < lines.count; i++) {
		buffer_printf(out, "- **%s:** ", lines.items[i].label);
		add_escaped(out, lines.items[i].text);
		buffer_putc(out, '\n');
	}
	add_tests(out, "Selected tests", triage_names(triage, true, &arena));
	add_tests(out, "Tests left out", triage_names(triage, false, &arena));
	arena_release(&arena);
}
