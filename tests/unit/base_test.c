#include "check.h"

#include "sooner/settings.h"

#include <locale.h>
#include <stdio.h>

TEST(names_are_numbered_by_first_appearance)
{
	struct names names = { 0 };
	char name[16];

	for (uint32_t i = 0; i < 3000; i++) {
		snprintf(name, sizeof name, "n%u", i % 1000);
		assert_int_equal(names_add(&names, name), i % 1000);
	}
	assert_int_equal(names_find(&names, "n17"), 17);
	assert_int_equal(names_add_bytes(&names, "n170", 3), 17);
	assert_int_equal(names_find(&names, "n"), NO_INDEX);
	names_release(&names);
}

TEST(bits_are_walked_in_order)
{
	uint64_t bits[3] = { 0 };
	const size_t set[] = { 0, 63, 64, 191 };
	size_t seen[4] = { 0 }, count = 0;

	for (size_t i = 0; i < COUNT_OF(set); i++)
		bits_set(bits, set[i]);
	BITS_EACH (index, bits, 3)
		seen[count++ % 4] = index;
	assert_int_equal(count, 4);
	assert_memory_equal(seen, set, sizeof set);
	assert_int_equal(bits_count(bits, 3), 4);
}

TEST(text_is_made_safe_and_shortened_by_columns)
{
	struct buffer out = { 0 };

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	text_printable(&out, "a\033[2J\xff\xc2\x9b\tb");
	assert_string_equal(out.data, "a?[2J?? b");
	assert_int_equal(text_width("日本x"), 5);
	buffer_truncate(&out, 0);
	text_shorten(&out, "日本語のテストです", 10, "…");
	assert_string_equal(out.data, "日…トです");
	buffer_release(&out);
}

TEST(numbers_in_names_compare_by_value)
{
	static const char *const sorted[] = { "",
					      "0",
					      "00",
					      "01",
					      "1",
					      "2",
					      "09",
					      "10",
					      "v",
					      "v1",
					      "v1.2",
					      "v1.9",
					      "v1.9-rc2",
					      "v1.9-rc10",
					      "v1.10",
					      "v2",
					      "v99999999999999999999",
					      "v100000000000000000000",
					      "va",
					      "é" };

	for (size_t i = 0; i < COUNT_OF(sorted); i++) {
		for (size_t j = 0; j < COUNT_OF(sorted); j++) {
			int order = text_compare_versions(sorted[i], sorted[j]);

			assert_int_equal(order < 0, i < j);
			assert_int_equal(order > 0, i > j);
		}
	}
}

TEST(durations_need_a_unit)
{
	double seconds;

	assert_true(duration_parse(&seconds, "1h30m"));
	assert_close(seconds, 5400);
	assert_true(duration_parse(&seconds, "250 ms"));
	assert_close(seconds, 0.25);
	assert_false(duration_parse(&seconds, "90"));
	assert_false(duration_parse(&seconds, "-1s"));
	assert_string_equal(duration_text(125).text, "2m 05s");
	assert_string_equal(duration_text(59.7).text, "1m 00s");
}

TEST(a_bad_setting_is_named_and_changes_nothing)
{
	struct settings settings;
	struct error err;

	settings_init(&settings);
	assert_int_equal(settings_set(&settings, NULL, "kernel.mu", "7", &err), -1);
	assert_contains(err.text, "kernel.mu must be a number from 0.05 to 1");
	assert_close(settings.kernel.mu, 0.9);
	assert_int_equal(settings_set(&settings, NULL, "kernel.lamda", "1", &err), -1);
	assert_contains(err.text, "did you mean kernel.lambda?");
}

TEST(every_setting_reads_back_what_it_prints)
{
	struct settings settings, copy;
	struct arena arena = { 0 };
	struct error err;

	settings_init(&settings);
	settings_init(&copy);
	for (size_t i = 0; i < setting_count; i++) {
		const struct setting *setting = &setting_table[i];
		struct buffer text = { 0 }, again = { 0 };

		setting_nudge(setting, &settings, -1);
		setting_print(&text, setting, &settings);
		assert_int_equal(
			settings_set(&copy, &arena, setting->key, buffer_text(&text), &err), 0);
		setting_print(&again, setting, &copy);
		assert_string_equal(buffer_text(&again), buffer_text(&text));
		buffer_release(&text);
		buffer_release(&again);
	}
	arena_release(&arena);
}

static int fail_from_seven(void *data, size_t index, size_t worker, struct error *err)
{
	(void)data, (void)worker;
	return index >= 7 ? fail(err, ERR_IO, "item %zu", index) : 0;
}

TEST(parallel_work_reports_its_earliest_failure)
{
	struct error err;

	assert_int_equal(parallel_each(7, fail_from_seven, NULL, &err), 0);
	assert_int_equal(parallel_each(100, fail_from_seven, NULL, &err), -1);
	assert_string_equal(err.text, "item 7");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_are_numbered_by_first_appearance),
		cmocka_unit_test(bits_are_walked_in_order),
		cmocka_unit_test(text_is_made_safe_and_shortened_by_columns),
		cmocka_unit_test(numbers_in_names_compare_by_value),
		cmocka_unit_test(durations_need_a_unit),
		cmocka_unit_test(a_bad_setting_is_named_and_changes_nothing),
		cmocka_unit_test(every_setting_reads_back_what_it_prints),
		cmocka_unit_test(parallel_work_reports_its_earliest_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
