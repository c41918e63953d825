#include "check.h"

#include "sooner/churn.h"
#include "sooner/syntax.h"

#include <pthread.h>

static struct source_file source(const char *path, const char *text)
{
	return (struct source_file){ path, text, strlen(text) };
}

static struct churn *compare(const char *path, const char *old, const char *new,
			     enum granularity granularity)
{
	struct file_change change = { source(path, old), source(path, new) };
	struct churn *churn;
	struct error err;

	return churn_new(&churn, &change, 1, granularity, NULL, &err) < 0 ? NULL : churn;
}

/* Each unit as its name and the lines that cover it. */
static void check_outline(const char *path, const char *text, const char *wanted)
{
	struct source_file file = source(path, text);
	struct arena arena = { 0 };
	struct buffer bytes = { 0 }, got = { 0 };
	struct outline outline = outline_of(&file, GRANULARITY_METHOD, &arena), unpacked;

	outline_pack(&bytes, &outline);
	assert_false(outline_unpack(&unpacked, &(struct buffer){ bytes.data, bytes.length - 1 },
				    &arena));
	assert_true(outline_unpack(&unpacked, &bytes, &arena));

	struct sparse_matrix lines = sparse_transpose(&unpacked.line_units, &arena);

	for (size_t i = 0; i < unpacked.unit_count; i++) {
		buffer_puts(&got, unpacked.units[i].name);
		for (size_t k = 0; k < sparse_row_size(&lines, i); k++)
			buffer_printf(&got, " %u", sparse_row(&lines, i)[k]);
		buffer_putc(&got, ';');
	}
	assert_string_equal(buffer_text(&got), wanted);
	buffer_release(&got);
	buffer_release(&bytes);
	arena_release(&arena);
}

TEST(every_word_of_a_definition_matches_its_grammar)
{
	struct error err;

	if (languages_check(&err) < 0)
		fail_msg("%s", err.text);
}

TEST(units_have_their_names_and_body_lines)
{
	check_outline("a.py",
		      "X = 1\nclass A:\n  @d\n  def f(self):\n    a()\n    def g():\n      b()\n   "
		      " c()\n",
		      "X;A;A.f 5 6 8;A.f.g 7;");
	check_outline("a.c", "#ifdef A\nint f(void)\n{ }\n#else\nint *f(int a) { }\n#endif\n",
		      "#ifdef A 1 6;f(void) 2 3;#else 4;f(int a) 5;");
	check_outline("a.h", "class API A {\nint n;\ntemplate <class T> T f() { }\n};\n",
		      "A 1 4;A::n 2;A::f 3;");
	check_outline("A.java", "class A {\nvoid f() { }\nvoid f(int a) { }\n}\n",
		      "A 1 4;A.f() 2;A.f(int a) 3;");
	check_outline("a.go", "package a\nfunc (s *S) F() { }\nvar x = 1\n",
		      "package a 1;S.F 2;x 3;");
	check_outline("a.rs", "impl T for S {\n#[inline]\nfn f() { }\n}\n",
		      "<S as T> 1 4;<S as T>::f 3;");
	check_outline("a.jsx", "export const A = () => {\nreturn <b>hi</b>;\n};\n", "A 2 3;");
	check_outline("a.tsx", "class A {\nf = (a: T) =>\n<b/>;\n}\n", "A;A.f 3;");
	check_outline("a.rb", "def f\nend\n", "a.rb 1 2;");
}

static const char OLD[] = "int f(int n)\n{\n\ta(n);\n\tb(1);\n\tc(n);\n}\n";
static const char NEW[] = "/* new */\nint f(int n)\n{\n\ta(n);\n\tb(2);\n\tc(n);\n\treturn n;\n}\n";

TEST(edits_have_probes_and_lines_are_followed)
{
	struct churn *churn = compare("a.c", OLD, NEW, GRANULARITY_METHOD);
	const uint32_t targets[] = { 0, 2, 3, 4, 5, 6, 8 };

	assert_int_equal(churn->edit_count, 2);
	for (size_t i = 0; i < 2; i++) {
		assert_int_equal(churn->edits[i].probe_count, 1);
		assert_int_equal(churn->edits[i].probes[0], 4 + i);
	}
	for (size_t line = 1; line < COUNT_OF(targets); line++) {
		assert_int_equal(churn->files->moves[line].line, targets[line]);
		assert_int_equal(churn->files->moves[line].changed, line == 4);
	}
	churn_free(churn);
}

TEST(units_follow_the_granularity)
{
	struct churn *statements = compare("a.c", OLD, NEW, GRANULARITY_STATEMENT);
	struct churn *files = compare("a.c", OLD, NEW, GRANULARITY_FILE);

	assert_int_equal(statements->unit_count, 2);
	assert_string_equal(statements->files->outline.units[statements->units->outline_index].name,
			    "f: b(1);");
	assert_int_equal(statements->units[1].status, UNIT_ADDED);
	assert_int_equal(files->unit_count, 1);
	assert_int_equal(files->units->edit_count, 2);
	churn_free(statements);
	churn_free(files);
}

TEST(a_view_faces_lines_and_marks_tokens)
{
	struct churn *churn = compare("a.c", OLD, NEW, GRANULARITY_METHOD);
	struct arena arena = { 0 };
	struct unit_view view = churn_view(churn, 0, &arena);
	const struct line_pair rows[] = { { 1, 2 }, { 2, 3 }, { 3, 4 }, { 4, 5 },
					  { 5, 6 }, { 0, 7 }, { 6, 8 } };
	struct buffer path = { 0 };

	assert_int_equal(view.row_count, COUNT_OF(rows));
	assert_memory_equal(view.rows, rows, sizeof rows);
	assert_int_equal(view.old.marks.count, 1);
	assert_int_equal(view.old.text[view.old.marks.items->start], '1');
	for (size_t i = 0; i < view.old.tree_row_count; i++)
		if (view.old.tree[i].differs)
			buffer_printf(&path, "%u %s;", view.old.tree[i].depth,
				      view.old.tree[i].label);
	assert_string_equal(buffer_finish(&path, &arena),
			    "0 function_definition;1 compound_statement;2 expression_statement;"
			    "3 call_expression;4 argument_list;5 1;");
	arena_release(&arena);
	churn_free(churn);
}

TEST(a_changed_declaration_leads_to_its_uses)
{
	struct churn *churn = compare("a.c", "#define N 1\n", "#define N 2\n", GRANULARITY_METHOD);
	struct source_file user = source("b.c", "/* N\n */ f(\"N\", NN);\ng(N); // N\n");
	struct names names = { 0 };
	const struct name_use *uses;

	assert_int_equal(churn->units->define_count, 1);
	names_add(&names, churn->units->defines[0]);
	assert_int_equal(churn_find_names(&uses, &user, &names, &names.arena), 1);
	assert_int_equal(uses->line, 3);
	names_release(&names);
	churn_free(churn);
}

struct giant {
	const char *head, *opening, *closing, *tail;
	size_t repeats;
	double diversity[2]; /* by scope */
};

static char *giant_text(const struct giant *giant, const char *core, struct arena *arena)
{
	struct buffer text = { 0 };

	buffer_puts(&text, giant->head);
	for (size_t i = 0; i < giant->repeats; i++)
		buffer_puts(&text, giant->opening);
	buffer_puts(&text, core);
	for (size_t i = 0; i < giant->repeats; i++)
		buffer_puts(&text, giant->closing);
	buffer_puts(&text, giant->tail);
	return buffer_finish(&text, arena);
}

static void *weigh_giant(void *data)
{
	struct giant *giant = data;
	struct arena arena = { 0 };
	struct settings settings;
	struct churn *churn = compare("a.js", giant_text(giant, "a + b", &arena),
				      giant_text(giant, "a - b", &arena), GRANULARITY_METHOD);

	settings_init(&settings);
	for (int scope = 0; scope < 2 && churn->unit_count == 1 && !churn->files->fallback;
	     scope++) {
		settings.kernel.scope = scope;
		giant->diversity[scope] =
			*churn_weigh(churn, &settings.kernel, &arena).unit_diversity;
	}
	churn_free(churn);
	arena_release(&arena);
	return NULL;
}

TEST(an_edit_in_huge_code_is_found_on_a_small_stack)
{
	struct giant giants[] = {
		{ "function f() {", "g();\n", ";h()", "}", 25000, { NAN, NAN } },
		{ "x = [", "1,", ",2", "]", 5000, { NAN, NAN } },
		{ "function f() {", "if (x) {\n", "}", "}", 10000, { NAN, NAN } },
		{ "x = ", "g(", ")", "", 10000, { NAN, NAN } },
		{ "", "function f() {", "}", "", 10000, { NAN, NAN } },
	};
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	for (size_t i = 0; i < COUNT_OF(giants); i++) {
		assert_int_equal(pthread_create(&thread, &attributes, weigh_giant, &giants[i]), 0);
		pthread_join(thread, NULL);
		assert_within(giants[i].diversity[SCOPE_STATEMENT], 0.2, 0.1);
		assert_within(giants[i].diversity[SCOPE_WHOLE], 0.5, 0.5);
	}
	pthread_attr_destroy(&attributes);
}

TEST(thousands_of_renamed_and_edited_functions_are_followed)
{
	enum { COUNT = 2000 };
	struct buffer old = { 0 }, new = { 0 };

	for (int i = 0; i < COUNT; i++) {
		buffer_printf(&old, "int f%d(int n) { return g(n, %d) + h(n, 'a'); }\n", i, i);
		buffer_printf(&new, "int k%d(int n) { return g(n, %d) - h(n, 'a'); }\n", i,
			      COUNT - 1 - i);
	}

	struct churn *churn = compare("a.c", old.data, new.data, GRANULARITY_METHOD);

	assert_int_equal(churn->unit_count, COUNT);
	assert_string_equal(churn->units[7].new_name, "k1992");
	churn_free(churn);
	buffer_release(&old);
	buffer_release(&new);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_word_of_a_definition_matches_its_grammar),
		cmocka_unit_test(units_have_their_names_and_body_lines),
		cmocka_unit_test(edits_have_probes_and_lines_are_followed),
		cmocka_unit_test(units_follow_the_granularity),
		cmocka_unit_test(a_view_faces_lines_and_marks_tokens),
		cmocka_unit_test(a_changed_declaration_leads_to_its_uses),
		cmocka_unit_test(an_edit_in_huge_code_is_found_on_a_small_stack),
		cmocka_unit_test(thousands_of_renamed_and_edited_functions_are_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
