#include "config.h"

#include "test_classes.h"

#include "sooner/syntax.h"

#include <stdlib.h>
#include <string.h>

/* This bounds the work for each class, also where bases form a circle. */
enum { MOST_ANCESTORS = 32 };

enum place_kind { IN_FILE = 1, IN_ORIGIN, IN_FOLDER, ANYWHERE };

static uint32_t number_of(const struct test_classes *classes, struct mark_ref ref)
{
	return classes->first_mark[ref.file] + (ref.mark == NO_INDEX ? 0 : ref.mark + 1);
}

static size_t folder_length(const char *path)
{
	return (size_t)(path_basename(path) - path);
}

static uint64_t place_key(enum place_kind kind, uint64_t place, uint32_t name)
{
	return hash_combine(hash_combine(kind, place), name);
}

static void offer(struct test_classes *classes, enum place_kind kind, uint64_t place, uint32_t name)
{
	uint32_t *known = index_map_slot(&classes->by_name, place_key(kind, place, name));

	if (*known == NO_INDEX)
		*known = (uint32_t)classes->classes.count;
}

/* An import may name a class after its file, its folder or the class around it. */
static void offer_class(struct test_classes *classes, struct mark_ref ref)
{
	const struct indexed_file *file = &classes->index->files[ref.file];
	const struct test_mark *mark = mark_at(classes->index, ref);
	const char *path = file->ref.path, *name = path_basename(path);
	const char *folder = name > path ? name - 1 : name;

	while (folder > path && folder[-1] != '/')
		folder--;
	offer(classes, IN_FILE, ref.file, mark->key);
	offer(classes, IN_ORIGIN, name_key(name, strcspn(name, ".")), mark->key);
	offer(classes, IN_ORIGIN, name_key(folder, strcspn(folder, "/")), mark->key);
	offer(classes, IN_FOLDER, hash_bytes(path, folder_length(path), 0), mark->key);
	offer(classes, ANYWHERE, 0, mark->key);
	if (mark->parent != NO_INDEX)
		offer(classes, IN_ORIGIN, file->index.marks[mark->parent].key, mark->key);
	VEC_PUSH(classes->classes, ref);
}

/* NULL if the test code has no such class. */
static const struct mark_ref *find_base(const struct test_classes *classes, struct mark_ref heir,
					const struct base_class *base)
{
	const char *path = classes->index->files[heir.file].ref.path;
	const uint64_t keys[] = {
		place_key(base->origin ? IN_ORIGIN : IN_FILE,
			  base->origin ? base->origin : heir.file, base->name),
		place_key(IN_FOLDER, hash_bytes(path, folder_length(path), 0), base->name),
		place_key(ANYWHERE, 0, base->name),
	};

	for (size_t i = 0; i < (base->origin ? 1 : COUNT_OF(keys)); i++) {
		uint32_t found = index_map_get(&classes->by_name, keys[i]);

		if (found != NO_INDEX &&
		    number_of(classes, classes->classes.items[found]) != number_of(classes, heir))
			return &classes->classes.items[found];
	}
	return NULL;
}

/* The group, and then its ancestors, the nearest first. */
static void find_lineage(struct test_classes *classes, struct mark_ref group)
{
	classes->lineage.count = 0;
	classes->is_case = false;
	VEC_PUSH(classes->lineage, group);
	for (size_t i = 0; group.mark != NO_INDEX && i < classes->lineage.count; i++) {
		struct mark_ref heir = classes->lineage.items[i];
		struct key_span bases = mark_at(classes->index, heir)->bases;

		for (uint32_t b = bases.first; b < bases.first + bases.count; b++) {
			const struct base_class *base =
				&classes->index->files[heir.file].index.bases[b];
			const struct mark_ref *found = find_base(classes, heir, base);
			bool is_wanted = found && classes->lineage.count < MOST_ANCESTORS;

			classes->is_case |= !found && base->is_case;
			for (size_t k = 0; is_wanted && k < classes->lineage.count; k++)
				is_wanted = number_of(classes, classes->lineage.items[k]) !=
					    number_of(classes, *found);
			if (is_wanted)
				VEC_PUSH(classes->lineage, *found);
		}
	}
}

static void add_member(struct test_classes *classes, struct mark_ref ref, uint32_t group)
{
	const struct test_mark *mark = mark_at(classes->index, ref);
	uint32_t *known = index_map_slot(&classes->found_by_name, mark->key);

	/*
	 * The map is not emptied between groups, so its entry may be stale. Set-up that is
	 * overridden is mostly called all the same.
	 */
	if (*known >= classes->found.count || mark->flags & (MARK_SETUP | MARK_GROUP) ||
	    mark_at(classes->index, classes->found.items[*known].nearest)->key != mark->key) {
		*known = (uint32_t)classes->found.count;
		VEC_PUSH(classes->found, (struct class_member){ ref, mark->flags, false });
		return;
	}

	struct class_member *member = &classes->found.items[*known];
	const struct test_mark *nearest = mark_at(classes->index, member->nearest);
	bool is_overload = number_of(classes, (struct mark_ref){ member->nearest.file,
								 nearest->parent }) == group;

	if (is_overload && mark->flags & (MARK_TEST | MARK_CASE_TEST))
		*member = (struct class_member){ ref, mark->flags, false };
	member->overrides |= !is_overload;
	/* In Python, "test_x = None" takes an inherited test away. */
	if (!(member->flags & MARK_VALUE))
		member->flags |= mark->flags & (MARK_TEST | MARK_CASE_TEST);
}

void test_classes_members(struct test_classes *classes, struct mark_ref group)
{
	find_lineage(classes, group);
	classes->found.count = 0;
	for (size_t i = 0; i < classes->lineage.count; i++) {
		struct mark_ref class = classes->lineage.items[i];
		uint32_t number = number_of(classes, class);
		const uint32_t *members = sparse_row(&classes->members, number);

		for (size_t m = 0; m < sparse_row_size(&classes->members, number); m++)
			add_member(classes, (struct mark_ref){ class.file, members[m] }, number);
	}
}

static void add_setup(struct test_classes *classes, struct mark_ref ref)
{
	struct key_span definitions = mark_at(classes->index, ref)->definitions;

	for (uint32_t i = 0; i < definitions.count; i++)
		VEC_PUSH(classes->setups,
			 classes->index->files[ref.file].first_definition + definitions.first + i);
}

/* Puts a group's own set-up before the list outer. A class's fields are set up with it. */
static uint32_t add_list(struct test_classes *classes, struct mark_ref group, uint32_t outer)
{
	uint32_t first = (uint32_t)classes->setups.count;

	test_classes_members(classes, group);
	for (size_t i = 0; i < classes->found.count; i++) {
		const struct class_member *member = &classes->found.items[i];

		if (member->flags & MARK_SETUP ||
		    (member->overrides && !(member->flags & (MARK_TEST | MARK_CASE_TEST))))
			add_setup(classes, member->nearest);
	}
	for (size_t i = 0; i < classes->found.count; i++)
		if (classes->found.items[i].flags & MARK_VALUE)
			add_setup(classes, classes->found.items[i].nearest);
	classes->setups.count = MIN(classes->setups.count, first + MOST_SETUPS);
	if (classes->setups.count == first)
		return outer;
	VEC_PUSH(classes->lists,
		 (struct setup_list){ { first, (uint32_t)classes->setups.count - first }, outer });
	return (uint32_t)classes->lists.count - 1;
}

static uint64_t shared_key(const char *path, size_t length, enum convention key)
{
	const char *suffix = strrchr(path, '.');

	return hash_bytes(path, length, hash_combine(key, hash_text(suffix ? suffix : "")));
}

/* What the nearest conftest.py and its like set up for a file, from a folder upwards. */
static uint32_t subfolder_list(const struct test_classes *classes, const char *path, size_t length)
{
	for (;; length--) {
		uint32_t list = length && path[length - 1] != '/'
					? NO_INDEX
					: index_map_get(&classes->shared_lists,
							shared_key(path, length,
								   CONVENTION_SUBFOLDER_SETUP));

		if (list != NO_INDEX || !length)
			return list;
	}
}

static uint32_t folder_list_for(const struct test_classes *classes, const char *path)
{
	uint32_t list = index_map_get(&classes->shared_lists, shared_key(path, folder_length(path),
									 CONVENTION_FOLDER_SETUP));

	return list != NO_INDEX ? list : subfolder_list(classes, path, folder_length(path));
}

static void share_setup(struct test_classes *classes, uint32_t file, enum convention key)
{
	const char *path = classes->index->files[file].ref.path;

	if (!path_follows(path, &language_conventions(language_for(path, "", 0))[key]))
		return;

	uint32_t list = add_list(classes, (struct mark_ref){ file, NO_INDEX },
				 folder_list_for(classes, path));

	*index_map_slot(&classes->shared_lists, shared_key(path, folder_length(path), key)) = list;
}

/* Outer folders come first, since the lists of inner ones lead on to theirs. */
static void share_setups(struct test_classes *classes)
{
	const struct source_index *index = classes->index;
	struct sparse_builder builder = { 0 };
	size_t longest = 0;

	for (uint32_t f = 0; f < index->new_count; f++) {
		const struct file_index *file = &index->files[f].index;
		size_t length = folder_length(index->files[f].ref.path);

		for (size_t m = 0; m < file->mark_count; m++)
			if (file->marks[m].flags & MARK_SETUP && file->marks[m].parent == NO_INDEX)
				sparse_add(&builder, (uint32_t)length, f);
		longest = MAX(longest, length);
	}

	struct sparse_matrix files =
		sparse_finish(&builder, longest + 1, index->new_count, &classes->arena);

	for (size_t length = 0; length <= longest; length++) {
		for (size_t i = 0; i < sparse_row_size(&files, length); i++) {
			share_setup(classes, sparse_row(&files, length)[i],
				    CONVENTION_FOLDER_SETUP);
			share_setup(classes, sparse_row(&files, length)[i],
				    CONVENTION_SUBFOLDER_SETUP);
		}
	}
}

uint32_t test_classes_setup(struct test_classes *classes, struct mark_ref mark)
{
	const struct indexed_file *file = &classes->index->files[mark.file];
	VEC(struct mark_ref) unknown = { 0 };
	uint32_t list;

	for (;; mark.mark = file->index.marks[mark.mark].parent) {
		list = classes->list_of[number_of(classes, mark)];
		if (list)
			break;
		VEC_PUSH(unknown, mark);
		if (mark.mark == NO_INDEX)
			break;
	}
	list = list ? list - 2 : folder_list_for(classes, file->ref.path);
	while (unknown.count) {
		mark = unknown.items[--unknown.count];
		list = add_list(classes, mark, list);
		classes->list_of[number_of(classes, mark)] = list + 2;
	}
	free(unknown.items);
	return list;
}

void test_classes_init(struct test_classes *classes, const struct source_index *index)
{
	struct sparse_builder members = { 0 };
	uint32_t count = 0;

	*classes = (struct test_classes){ .index = index };
	classes->first_mark = arena_array(&classes->arena, index->file_count, sizeof(uint32_t));
	for (uint32_t f = 0; f < index->file_count; f++) {
		const struct file_index *file = &index->files[f].index;

		classes->first_mark[f] = count;
		count += (uint32_t)file->mark_count + 1;
		for (uint32_t m = 0; m < file->mark_count; m++) {
			sparse_add(
				&members,
				number_of(classes, (struct mark_ref){ f, file->marks[m].parent }),
				m);
			if (file->marks[m].flags & MARK_GROUP)
				offer_class(classes, (struct mark_ref){ f, m });
		}
	}
	classes->members = sparse_finish(&members, count, count, &classes->arena);
	classes->list_of = arena_array(&classes->arena, count, sizeof *classes->list_of);
	share_setups(classes);
}

void test_classes_release(struct test_classes *classes)
{
	index_map_release(&classes->by_name);
	index_map_release(&classes->shared_lists);
	index_map_release(&classes->found_by_name);
	free(classes->classes.items);
	free(classes->lists.items);
	free(classes->setups.items);
	free(classes->lineage.items);
	free(classes->found.items);
	arena_release(&classes->arena);
}
