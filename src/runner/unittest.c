/* Python's unittest, as a worker: share/runners/python/sooner_unittest.py makes it one. */
#include "config.h"

#include "python.h"

#include <regex.h>
#include <string.h>

enum { SOURCE_LIMIT_BYTES = 16 << 20 };

/* A file that cannot be read counts as a match. */
static bool any_file_matches(const struct names *paths, const char *pattern)
{
	struct buffer text = { 0 };
	struct error unreadable;
	bool matches = false;
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
		memory_exhausted();
	for (size_t i = 0; i < paths->count && !matches; i++)
		matches = file_read(&text, paths->items[i], SOURCE_LIMIT_BYTES, &unreadable) < 0 ||
			  regexec(&compiled, buffer_text(&text), 0, NULL, 0) == 0;
	regfree(&compiled);
	buffer_release(&text);
	return matches;
}

static void add_at_any_level(struct names *out, const char *folder, const char *name,
			     struct arena *arena)
{
	static const char *const levels[] = { "", "*/", "*/*/", "*/*/*/" };

	for (size_t i = 0; i < COUNT_OF(levels); i++)
		paths_matching(out, folder, arena_format(arena, "%s%s", levels[i], name));
}

/* unittest looks for tests only in packages. */
static bool is_in_packages(const char *path, const char *folder, struct arena *arena)
{
	for (const char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));)
		if (!file_exists(
			    arena_format(arena, "%.*s/__init__.py", (int)(slash - path), path)))
			return false;
	return true;
}

/* pytest runs unittest's tests too, so any doubt speaks for pytest. */
static bool unittest_confirms(const char *folder)
{
	const char *const *setups = TEXTS("pyproject.toml", "tox.ini", "setup.cfg", "setup.py",
					  "noxfile.py", "Makefile", "Pipfile", "*requirements*.txt",
					  "requirements/*", ".github/workflows/*");
	struct names tests = { 0 }, setup = { 0 }, foreign = { 0 };
	struct arena arena = { 0 };

	add_at_any_level(&tests, folder, "test_*.py", &arena);
	add_at_any_level(&foreign, folder, "conftest.py", &arena);
	add_at_any_level(&foreign, folder, "*_test.py", &arena);
	paths_matching(&foreign, folder, "pytest.*");
	paths_matching(&foreign, folder, ".pytest.*");
	for (; *setups; setups++)
		paths_matching(&setup, folder, *setups);

	bool confirms = tests.count && !foreign.count;

	for (size_t i = 0; confirms && i < tests.count; i++)
		confirms = is_in_packages(tests.items[i], folder, &arena);
	confirms = confirms && !any_file_matches(&setup, "py\\.?test") &&
		   !any_file_matches(&tests, "^(import|from) pytest|^(async )?def test|"
					     "^class Test[[:alnum:]_]*(\\((object)?\\))?:");
	names_release(&tests);
	names_release(&setup);
	names_release(&foreign);
	arena_release(&arena);
	return confirms;
}

static int unittest_open(struct harness *harness, struct error *err)
{
	WORDS_ADD(&harness->environment, &harness->arena, "SOONER_UNITTEST=1");
	return python_open(harness, "python3", err);
}

/* "tests/test_a.py::Case::test_b" becomes "tests.test_a.Case.test_b". */
static void write_dotted_names(struct buffer *out, const char *const *tests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (const char *at = tests[i]; *at && *at != '['; at++) {
			if (text_starts_with(at, ".py::") || strcmp(at, ".py") == 0)
				at += 2;
			else if (*at != ':' || at[1] != ':')
				buffer_putc(out, (char)(*at == '/' || *at == ':' ? '.' : *at));
		}
		buffer_putc(out, '\n');
	}
}

const struct runner runner_unittest = {
	.name = "unittest",
	.summary = "unittest",
	.command = "python3 -m unittest",
	.programs = TEXTS("unittest"),
	.markers = TEXTS("pyproject.toml", "tox.ini", "setup.cfg", "setup.py"),
	.loose_markers = TEXTS("test_*.py", "*/test_*.py", "*/*/test_*.py"),
	.confirms = unittest_confirms,
	.write_selection = write_dotted_names,
	.name_form = NAMES_NODE_ID,
	.shares_process = true,
	.ops = &(const struct runner_ops){ .open = unittest_open,
					   .run = python_run,
					   .rest = python_rest,
					   .looks_ahead = true },
};
