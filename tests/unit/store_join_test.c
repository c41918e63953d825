#include "check.h"

#include "sooner/store.h"

#include "store/internal.h"

#define RUNNER(name)                                                                               \
	{                                                                                          \
		ALIAS_RUNNER, "", name                                                             \
	}
#define COVERAGE(name)                                                                             \
	{                                                                                          \
		ALIAS_COVERAGE, "", name                                                           \
	}
#define RESULT(scope, name)                                                                        \
	{                                                                                          \
		ALIAS_RESULT, scope, name                                                          \
	}

enum { MOST_ALIASES = 6 };

/* Each alias, and the name under which its test must be shown. */
static const struct example {
	struct test_alias alias;
	const char *shown;
} examples[][MOST_ALIASES] = {
	{ { RUNNER("tests/a.py::T::t[p]"), "tests/a.py::T::t[p]" },
	  { RESULT("tests.a.T", "t[p]"), "tests/a.py::T::t[p]" },
	  { COVERAGE("tests_a_py__T__t_p_"), "tests/a.py::T::t[p]" } },
	{ { RESULT("tests.a.T", "t[-1]"), "tests_a_py__T__t__1_" },
	  { COVERAGE("tests_a_py__T__t__1_"), "tests_a_py__T__t__1_" },
	  { RESULT("tests.a.T", "t[1]"), "tests_a_py__T__t_1_" },
	  { COVERAGE("tests_a_py__T__t_1_"), "tests_a_py__T__t_1_" } },
	{ { COVERAGE("a.T#m"), "a.T#m" },
	  { RESULT("a.T", "m()"), "a.T#m" },
	  { RESULT("a.T", "m"), "a.T#m" } },
	{ { COVERAGE("a_T_m"), "a_T_m" }, { RESULT("a.T", "m()"), "a_T_m" } },
	{ { COVERAGE("suite__case"), "suite__case" }, { RESULT("suite", "case"), "suite__case" } },
	{ { RESULT("t", "t"), "t" }, { COVERAGE("t"), "t" }, { RESULT("", "t"), "t" } },
	{ { COVERAGE("a.T.t"), "a.T.t" }, { RESULT("tests.a.T", "t"), "a.T.t" } },
	{ { COVERAGE("org.a.T#m"), "org.a.T#m" }, { RESULT("T", "m"), "org.a.T#m" } },
	{ { COVERAGE("TestA"), "TestA" },
	  { RESULT("example.org/p", "TestA"), "TestA" },
	  { RESULT("example.org/p", "TestA/sub"), "example.org/p#TestA/sub" } },
	/* Names from a table of results. */
	{ { RUNNER("tests/a.py::T::t[p.q]"), "tests/a.py::T::t[p.q]" },
	  { RUNNER("tests.a.T.t[p.q]"), "tests/a.py::T::t[p.q]" },
	  { RUNNER("tests.a.T#t[p.q]"), "tests/a.py::T::t[p.q]" },
	  { RESULT("tests.a.T", "t[p.q]"), "tests/a.py::T::t[p.q]" } },
	{ { RUNNER("org.T#m"), "org.T#m" },
	  { RUNNER("T#m"), "org.T#m" },
	  { RUNNER("org.T#n"), "org.T#n" },
	  { RUNNER("org.T.n"), "org.T#n" },
	  { RESULT("org.T", "m()"), "org.T#m" } },
	{ { COVERAGE("tests_a_py__T__t"), "tests.a.T.t" },
	  { RUNNER("tests.a.T.t"), "tests.a.T.t" } },
	{ { RUNNER("t"), "t" },
	  { RUNNER("a.py::t"), "a.py::t" },
	  { RUNNER("b.py::t"), "b.py::t" } },
	{ { RUNNER("t"), "t" }, { RUNNER("S.t"), "S.t" }, { RUNNER("R::t"), "R::t" } },
	/* Tests that cover nothing, beside one whose file is known. */
	{ { RUNNER("tests/a.py::t"), "tests/a.py::t" },
	  { RESULT("tests.a", "u[x.y]"), "tests/a.py::u[x.y]" },
	  { RESULT("tests.a.T.U", "v"), "tests/a.py::T::U::v" },
	  { RUNNER("tests.a.w"), "tests/a.py::w" },
	  { RESULT("tests.b", "t"), "tests.b#t" } },
	{ { RUNNER("a.b/c.py::t"), "a.b/c.py::t" },
	  { RUNNER("a/b/c.py::u"), "a/b/c.py::u" },
	  { RESULT("a.b.c", "v"), "a.b.c#v" } },
	/* What is not unique stays apart. */
	{ { COVERAGE("t"), "t" }, { RESULT("a", "t"), "a#t" }, { RESULT("b", "t"), "b#t" } },
	{ { COVERAGE("a_py__t_x_y_"), "a_py__t_x_y_" },
	  { RESULT("a", "t[x-y]"), "a#t[x-y]" },
	  { RESULT("a", "t[x+y]"), "a#t[x+y]" } },
	{ { RUNNER("a.py::t[x/y]"), "a.py::t[x/y]" }, { RESULT("a", "t[x.y]"), "a.py::t[x.y]" } },
	{ { COVERAGE("a.t"), "a.t" }, { RESULT("a", "t[1]"), "a#t[1]" } },
	{ { COVERAGE("a_b"), "a_b" }, { COVERAGE("a.b"), "a.b" }, { COVERAGE("b"), "b" } },
	{ { RESULT("", "t"), "t" }, { RESULT("suite", "t"), "suite#t" } },
	/* A stricter match goes first, and leaves the looser one unique. */
	{ { COVERAGE("a.t"), "a.t" },
	  { RESULT("a", "t"), "a.t" },
	  { COVERAGE("t"), "t" },
	  { RESULT("b", "t"), "t" } },
};

static void check_in_order(const struct example *example, const uint32_t *order, size_t count)
{
	struct test_alias aliases[MOST_ALIASES];
	struct arena arena = { 0 };

	for (size_t i = 0; i < count; i++)
		aliases[i] = example[order[i]].alias;

	struct joined_aliases joined = aliases_join(aliases, count, &arena);

	for (size_t i = 0; i < count; i++)
		assert_string_equal(joined.names[joined.test_of[i]], example[order[i]].shown);
	for (size_t a = 0; a < joined.test_count; a++)
		for (size_t b = 0; b < a; b++)
			assert_string_not_equal(joined.names[a], joined.names[b]);
	arena_release(&arena);
}

TEST(aliases_join_alike_in_any_order)
{
	struct rng rng = { 1 };

	for (size_t e = 0; e < COUNT_OF(examples); e++) {
		uint32_t order[MOST_ALIASES], count = 0;

		for (; examples[e][count].shown; count++)
			order[count] = count;
		for (int round = 0; round < 50; round++) {
			check_in_order(examples[e], order, count);
			rng_shuffle(&rng, order, count);
		}
	}
}

TEST(aliases_match_the_names_of_a_catalog)
{
	static const char *const known[] = { "tests.a#t[1]", "tests_b_py__t", "s__c",
					     "x.py::gone" };
	static const struct test_alias aliases[] = { RUNNER("tests/b.py::t"), RESULT("s", "c"),
						     RUNNER("tests/a.py::t[1]"),
						     RUNNER("tests/a.py::t[2]") };
	static const uint32_t wanted[] = { 1, 2, 0, NO_INDEX };
	uint32_t found[COUNT_OF(aliases)];

	aliases_match(found, aliases, COUNT_OF(aliases), known, COUNT_OF(known));
	assert_memory_equal(found, wanted, sizeof wanted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(aliases_join_alike_in_any_order),
		cmocka_unit_test(aliases_match_the_names_of_a_catalog),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
