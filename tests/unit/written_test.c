/* Written tests: the code that each starts from, and the names that join it. */
#include "check.h"

#include "sooner/references.h"

/* The titles of a test's body, a bar, and its set-up, nearest first. files has paths and texts. */
static void assert_roots(const char *const *files, size_t count, const char *test,
			 const char *expected)
{
	struct arena arena = { 0 };
	struct indexed_file *indexed = arena_array(&arena, count / 2, sizeof *indexed);
	struct source_index index = { indexed, count / 2, count / 2, 0 };
	struct written_tests written;
	struct buffer titles = { 0 };
	struct error err;

	for (size_t i = 0; i < count / 2; i++) {
		struct source_file file = { files[2 * i], files[2 * i + 1],
					    strlen(files[2 * i + 1]) };

		indexed[i] = (struct indexed_file){
			.ref.path = file.path,
			.index = file_index_of(&file, true, &arena),
			.is_test_code = true,
			.twin = NO_INDEX,
			.first_definition = (uint32_t)index.definition_count,
		};
		index.definition_count += indexed[i].index.definition_count;
	}
	assert_int_equal(written_tests_load(&written, &index, NULL,
					    &(struct file_list){ &(struct file_ref){ 0 }, 0 },
					    &(struct change_list){ 0 }, &arena, &err),
			 0);

	struct test_roots roots = test_roots_of(&index, &written, &test, 1, &arena);
	const struct sparse_matrix *parts[] = { &roots.bodies, &roots.setups };

	for (size_t part = 0; part < COUNT_OF(parts); part++) {
		buffer_puts(&titles, part ? "| " : "");
		for (size_t i = 0; i < sparse_row_size(parts[part], 0); i++) {
			uint32_t root = sparse_row(parts[part], 0)[i];
			const struct indexed_file *file = source_index_file_of(&index, root);

			buffer_printf(
				&titles, "%s ",
				definition_title(&file->index, root - file->first_definition));
		}
	}
	assert_string_equal(buffer_text(&titles), expected);
	buffer_release(&titles);
	arena_release(&arena);
}

TEST(set_up_comes_from_each_conftest_above)
{
	static const char *const files[] = {
		"a/conftest.py",
		"@fixture(autouse=True)\ndef near(): pass\n@fixture\ndef asked(): pass\n",
		"a/test_a.py",
		"class TestA:\n  def setup_method(self): pass\n  def test_x(self): pass\n",
		"b/conftest.py",
		"@fixture(autouse=True)\ndef beside(): pass\n",
		"conftest.py",
		"@pytest.fixture(autouse=True)\ndef far(): pass\n",
	};

	assert_roots(files, COUNT_OF(files), "a.test_a.TestA#test_x[1]",
		     "TestA.test_x | TestA.setup_method near far ");
}

TEST(an_inherited_test_has_the_overrides_of_its_class)
{
	static const char *const files[] = {
		"Base.java",
		"abstract class Base { int n = 1; @Test void t() {} void make() {} }",
		"ZTest.java",
		"class ZTest extends Base { ZTest() {} void make() {} void other() {} }",
	};

	assert_roots(files, COUNT_OF(files), "ZTest#t()",
		     "Base.t | ZTest.ZTest ZTest.make Base.n ");
}

TEST(fixtures_and_hooks_are_set_up)
{
	static const char *const files[] = {
		"a.c",
		"void setUp() {} void start() {} void adds() {} void f() {RUN_TEST(adds, start);}",
		"a.cc",
		"class Z : public Test { void SetUp(); };\nvoid Z::SetUp() {}\nTEST_F(Z, Two) {}\n",
		"a.test.js",
		"describe('z', () => { beforeEach(() => { f(); }); it('b', () => { g(); }); });\n",
		"a_test.go",
		"package z\nfunc TestA(t *testing.T) {}\n",
		"main_test.go",
		"package z\nfunc TestMain(m *testing.M) {}\n",
	};

	assert_roots(files, COUNT_OF(files), "adds", "adds | start setUp ");
	assert_roots(files, COUNT_OF(files), "all/Z.Two", "TEST_F | Z::SetUp Z::SetUp ");
	assert_roots(files, COUNT_OF(files), "a.test.js#z > b", "<'b'> | <'z'> <anonymous> ");
	assert_roots(files, COUNT_OF(files), ".#TestA/sub", "TestA | TestMain ");
}

TEST(recorded_names_join_one_written_test_or_none)
{
	static const char *const written[] = {
		"t/test_a.py::test_x",
		"t/test_b.py::test_x",
		"p.A$B#m",
		"m/p#TestA",
		"S.Case",
		"list#grows",
		"a.ts#row %i of ${rows.length}",
	};
	static const struct {
		const char *name;
		uint32_t test;
	} cases[] = {
		{ "t/test_b.py::test_x[a/b]", 1 },
		{ "t.test_a#test_x[1]", 0 },
		{ "test_x", NO_INDEX },
		{ "t/test_c.py::test_x", NO_INDEX },
		{ "t/test_a.py::test_xy", NO_INDEX },
		{ "p.A$B#m(int)[2]", 2 },
		{ "m/p#TestA/sub/case", 3 },
		{ "entry/Some/S.Case/0", 4 },
		{ "S/1.Case", 4 },
		{ "list__grows", 5 },
		{ "a.ts#row 1 of 2", 6 },
		{ "b.ts#row 1 of 2", NO_INDEX },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint32_t test;

		written_names_match(&test, &cases[i].name, 1, written, COUNT_OF(written));
		if (test != cases[i].test)
			fail_msg("%s joins %u", cases[i].name, test);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(set_up_comes_from_each_conftest_above),
		cmocka_unit_test(an_inherited_test_has_the_overrides_of_its_class),
		cmocka_unit_test(fixtures_and_hooks_are_set_up),
		cmocka_unit_test(recorded_names_join_one_written_test_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
