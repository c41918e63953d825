#include "config.h"

#include "test_locations.h"

int list_present_files(struct test_locator *locator, struct error *err)
{
	struct load *load = locator->load;
	struct arena *arena = &load->scratch;
	size_t change_count = load->is_current ? load->changes.count : 0;
	struct sparse_builder stem_files = { 0 };
	struct file_list *present = &locator->present;
	struct names replaced = { 0 };

	if (present->items)
		return 0;
	if (load_old_files(load, err) < 0)
		return -1;
	present->items =
		arena_array(arena, load->old_files.count + change_count, sizeof *present->items);
	for (size_t i = 0; i < change_count; i++) {
		const struct changed_file *file = &load->changes.items[i];

		if (file->old.path)
			names_add(&replaced, file->old.path);
		if (file->new.path)
			present->items[present->count++] = file->new;
	}
	for (size_t i = 0; i < load->old_files.count; i++)
		if (names_find(&replaced, load->old_files.items[i].path) == NO_INDEX)
			present->items[present->count++] = load->old_files.items[i];
	file_list_sort(present);
	for (uint32_t i = 0; i < present->count; i++)
		sparse_add(&stem_files,
			   names_add(&locator->stems, path_stem(present->items[i].path, arena)), i);
	locator->stem_files =
		sparse_finish(&stem_files, locator->stems.count, present->count, arena);
	locator->locations =
		arena_array(arena, load->catalog.test_count, sizeof *locator->locations);
	names_release(&replaced);
	return 0;
}

const struct file_ref *present_file_with_stem(const struct test_locator *locator, const char *stem,
					      size_t number)
{
	uint32_t row = names_find(&locator->stems, stem);

	return row != NO_INDEX && number < sparse_row_size(&locator->stem_files, row)
		       ? &locator->present.items[sparse_row(&locator->stem_files, row)[number]]
		       : NULL;
}

const struct test_location *locate_test(struct test_locator *locator, uint32_t test)
{
	struct test_location *location = &locator->locations[test];
	struct arena *arena = &locator->load->scratch;
	const struct file_ref *file;
	struct test_name within;
	struct names stems = { 0 };

	if (location->is_known)
		return location;
	location->is_known = true;
	location->name = test_name_parse(locator->load->catalog.test_names[test], arena);
	test_name_add_stems(&stems, &location->name, arena);
	for (size_t s = 0; s < stems.count; s++) {
		for (size_t i = 0; (file = present_file_with_stem(locator, stems.items[s], i));
		     i++) {
			if (!test_names_file(&within, &location->name, file->path, arena))
				continue;
			location->file = location->has_file ? NULL : file;
			location->within = within;
			location->has_file = true;
		}
	}
	names_release(&stems);
	return location;
}

void test_locator_release(struct test_locator *locator)
{
	names_release(&locator->stems);
}
