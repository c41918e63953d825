/*
 * Guesses which definitions a name stands for, without types. A member of the own class wins, then
 * a definition in the same file. Other namesakes share the mention, each by how visible it is: most
 * if its class or module is named in the same function, less if in the same file, least otherwise.
 */
#include "config.h"

#include "graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of more namesakes only the visible ones are tried, which keeps the work linear. */
enum { MOST_NAMESAKES = 24, MOST_ANCESTORS = 16, MOST_VISIBLE = 256 };

static const float named_in_function = 3, named_in_file = 1, unseen = 0.1F;
/* The claim of code outside the project, such as a library's method of the same name. */
static const float outside_member = 0.15F, outside_name = 0.03F;

struct namesake {
	uint32_t definition, file;
	uint32_t home; /* the key of its class, or else of its module */
	uint32_t next_by_name, next_by_home, next_in_file;
	uint32_t name_count; /* of the namesakes from here on */
	uint8_t kind;
	bool is_member;
};

struct name_resolver {
	const struct source_index *index;
	VEC(struct namesake) namesakes;
	struct index_map by_name, by_home, by_file; /* the first namesake of a list */
	struct index_map subclass_counts;
	uint32_t *module_keys, *folder_keys; /* by file */

	const struct indexed_file *file;
	uint32_t file_number; /* of its new form, if it has one */
	size_t definition;
	/* By the key of a class or module: the last file, and the last definition, that names it.
	 */
	struct index_map file_stamps, definition_stamps;
	uint32_t file_stamp, definition_stamp;
	VEC(uint32_t) visible;
	uint32_t lineage[MOST_ANCESTORS], lineage_owner;
	size_t lineage_count;
	VEC(const struct namesake *) candidates;
	VEC(struct reference) found;
};

static uint64_t pair_of(uint32_t first, uint32_t second)
{
	return (uint64_t)first << 32 | second;
}

/* The name by which a file is imported: its stem, or for a package's entry its folder. */
static uint32_t module_key(const char *path)
{
	static const char *const entries[] = { "__init__.", "index.", "mod.", "lib." };
	const char *name = path_basename(path);

	for (size_t i = 0; name > path && i < COUNT_OF(entries); i++) {
		if (!text_starts_with(name, entries[i]))
			continue;

		const char *folder = name - 1;

		while (folder > path && folder[-1] != '/')
			folder--;
		return name_key(folder, (size_t)(name - 1 - folder));
	}
	return name_key(name, strcspn(name, ".-"));
}

static uint32_t link_first(struct index_map *lists, uint64_t key, uint32_t item)
{
	uint32_t *first = index_map_slot(lists, key), next = *first;

	*first = item;
	return next;
}

static void add_namesake(struct name_resolver *resolver, size_t file_number, uint32_t number,
			 uint32_t key)
{
	const struct indexed_file *file = &resolver->index->files[file_number];
	const struct definition *definition = &file->index.definitions[number];
	uint32_t item = (uint32_t)resolver->namesakes.count;
	struct namesake namesake = {
		.definition = file->first_definition + number,
		.file = file->is_old && file->twin != NO_INDEX ? file->twin : (uint32_t)file_number,
		.home = definition->owner ? definition->owner : resolver->module_keys[file_number],
		.kind = definition->kind,
		.is_member = definition->owner != 0,
	};

	namesake.next_in_file = link_first(&resolver->by_file, pair_of(namesake.file, key), item);
	if (!definition->is_local && definition->kind != DEFINITION_IMPORT) {
		namesake.next_by_home =
			link_first(&resolver->by_home, pair_of(namesake.home, key), item);
		namesake.next_by_name = link_first(&resolver->by_name, key, item);
		namesake.name_count =
			namesake.next_by_name == NO_INDEX
				? 1
				: resolver->namesakes.items[namesake.next_by_name].name_count + 1;
	}
	VEC_PUSH(resolver->namesakes, namesake);
}

#define EACH_NAMESAKE(namesake, resolver, list, key, next)                                         \
	for (const struct namesake *(namesake) =                                                   \
		     namesake_at(resolver, index_map_get(&(resolver)->list, key));                 \
	     namesake; (namesake) = namesake_at(resolver, (namesake)->next))

static const struct namesake *namesake_at(const struct name_resolver *resolver, uint32_t item)
{
	return item == NO_INDEX ? NULL : &resolver->namesakes.items[item];
}

/* The first few classes of that name, those of the present file before all others. */
static size_t find_classes(uint32_t *out, size_t room, const struct name_resolver *resolver,
			   uint32_t key)
{
	size_t count = 0, tried = 0;

	EACH_NAMESAKE (namesake, resolver, by_file, pair_of(resolver->file_number, key),
		       next_in_file)
		if (namesake->kind == DEFINITION_CLASS && count < room)
			out[count++] = namesake->definition;
	if (count)
		return count;
	EACH_NAMESAKE (namesake, resolver, by_name, key, next_by_name) {
		if (count == room || tried++ == MOST_NAMESAKES)
			break;
		if (namesake->kind == DEFINITION_CLASS)
			out[count++] = namesake->definition;
	}
	return count;
}

/* A class and its ancestors, nearest first. The classes that a heading mentions are its bases. */
static size_t find_lineage(uint32_t *lineage, const struct name_resolver *resolver, uint32_t class)
{
	size_t count = 1;
	uint32_t classes[3], base;

	lineage[0] = class;
	for (size_t done = 0; done < count; done++) {
		size_t found = find_classes(classes, COUNT_OF(classes), resolver, lineage[done]);

		for (size_t c = 0; c < found; c++) {
			const struct indexed_file *file =
				source_index_file_of(resolver->index, classes[c]);
			struct key_span mentions =
				file->index.definitions[classes[c] - file->first_definition]
					.mentions;

			for (size_t i = 0; i < mentions.count && count < MOST_ANCESTORS; i++) {
				uint32_t key = file->index.keys[mentions.first + i] &
					       ~(uint32_t)KEY_MEMBER;
				size_t known = 0;

				while (known < count && lineage[known] != key)
					known++;
				if (known == count && find_classes(&base, 1, resolver, key))
					lineage[count++] = key;
			}
		}
	}
	return count;
}

static void count_subclasses(struct name_resolver *resolver, const struct indexed_file *file,
			     const struct definition *class)
{
	for (size_t i = 0; i < class->mentions.count; i++) {
		uint32_t *count = index_map_slot(&resolver->subclass_counts,
						 file->index.keys[class->mentions.first + i] &
							 ~(uint32_t)KEY_MEMBER);

		*count = *count == NO_INDEX ? 1 : *count + 1;
	}
}

struct name_resolver *resolver_new(const struct source_index *index, const uint32_t *node_of)
{
	struct name_resolver *resolver = xcalloc(1, sizeof *resolver);

	resolver->index = index;
	resolver->module_keys = xcalloc(index->file_count, sizeof *resolver->module_keys);
	resolver->folder_keys = xcalloc(index->file_count, sizeof *resolver->folder_keys);
	for (size_t f = 0; f < index->file_count; f++) {
		const struct indexed_file *file = &index->files[f];
		const char *path = file->ref.path;

		resolver->module_keys[f] = module_key(path);
		resolver->folder_keys[f] = name_key(path, (size_t)(path_basename(path) - path));
		for (uint32_t d = 0; d < file->index.definition_count; d++) {
			const struct definition *definition = &file->index.definitions[d];

			if (node_of[file->first_definition + d] != file->first_definition + d)
				continue;
			if (d == 0)
				add_namesake(resolver, f, d, resolver->module_keys[f]);
			for (size_t i = 0; i < definition->names.count; i++)
				add_namesake(resolver, f, d,
					     file->index.keys[definition->names.first + i]);
			if (definition->kind == DEFINITION_CLASS && !file->is_test_code)
				count_subclasses(resolver, file, definition);
		}
	}
	return resolver;
}

void resolver_free(struct name_resolver *resolver)
{
	free(resolver->namesakes.items);
	index_map_release(&resolver->by_name);
	index_map_release(&resolver->by_home);
	index_map_release(&resolver->by_file);
	index_map_release(&resolver->subclass_counts);
	index_map_release(&resolver->file_stamps);
	index_map_release(&resolver->definition_stamps);
	free(resolver->module_keys);
	free(resolver->folder_keys);
	free(resolver->visible.items);
	free(resolver->candidates.items);
	free(resolver->found.items);
	free(resolver);
}

/* Returns whether the file had not named it yet. */
static bool make_visible(struct name_resolver *resolver, uint32_t key)
{
	uint32_t *stamp = index_map_slot(&resolver->file_stamps, key);
	bool is_new = *stamp != resolver->file_stamp;

	*stamp = resolver->file_stamp;
	return is_new;
}

static bool is_a_home(const struct name_resolver *resolver, uint32_t key)
{
	size_t tried = 0;

	EACH_NAMESAKE (namesake, resolver, by_name, key, next_by_name)
		if (namesake->kind <= DEFINITION_CLASS ||
		    (namesake->kind == DEFINITION_VALUE && !namesake->is_member))
			return true;
		else if (++tried == MOST_NAMESAKES)
			break;
	return false;
}

static void see_home(struct name_resolver *resolver, uint32_t key)
{
	uint32_t lineage[MOST_ANCESTORS];

	if (!make_visible(resolver, key) || !is_a_home(resolver, key))
		return;

	size_t count = find_lineage(lineage, resolver, key);

	for (size_t i = 0; i < count; i++)
		if ((i == 0 || make_visible(resolver, lineage[i])) &&
		    resolver->visible.count < MOST_VISIBLE)
			VEC_PUSH(resolver->visible, lineage[i]);
}

void resolver_enter_file(struct name_resolver *resolver, const struct indexed_file *file)
{
	const struct file_index *index = &file->index;

	resolver->file = file;
	resolver->file_number = file->is_old && file->twin != NO_INDEX
					? file->twin
					: (uint32_t)(file - resolver->index->files);
	resolver->file_stamp++;
	resolver->visible.count = 0;
	resolver->lineage_owner = 0;
	resolver->lineage_count = 0;
	for (const struct definition *at = index->definitions;
	     at < index->definitions + index->definition_count; at++) {
		if (at->owner)
			see_home(resolver, at->owner);
		for (size_t i = 0; i < at->mentions.count; i++)
			see_home(resolver,
				 index->keys[at->mentions.first + i] & ~(uint32_t)KEY_MEMBER);
	}
}

void resolver_enter_definition(struct name_resolver *resolver, size_t definition)
{
	const struct file_index *index = &resolver->file->index;
	const struct definition *own = &index->definitions[definition], *member = own;

	resolver->definition = definition;
	resolver->definition_stamp++;
	for (size_t i = 0; i < own->mentions.count; i++)
		*index_map_slot(&resolver->definition_stamps,
				index->keys[own->mentions.first + i] & ~(uint32_t)KEY_MEMBER) =
			resolver->definition_stamp;
	while (member->is_local)
		member = &index->definitions[member->parent];
	if (member->owner != resolver->lineage_owner)
		resolver->lineage_count =
			member->owner ? find_lineage(resolver->lineage, resolver, member->owner)
				      : 0;
	resolver->lineage_owner = member->owner;
}

/* Production code never uses test code, and only imports name modules. */
static bool may_use(const struct name_resolver *resolver, const struct namesake *namesake)
{
	const struct definition *own = &resolver->file->index.definitions[resolver->definition];

	return (resolver->file->is_test_code ||
		!resolver->index->files[namesake->file].is_test_code) &&
	       (namesake->kind != DEFINITION_MODULE || own->kind == DEFINITION_MODULE) &&
	       namesake->definition != resolver->file->first_definition + resolver->definition;
}

static void add_found(struct name_resolver *resolver, const struct namesake *namesake, float weight)
{
	VEC_PUSH(resolver->found, (struct reference){ namesake->definition, weight });
}

/* Overloads are alike enough that a call speaks for each more than an even share would. */
static struct references share_among_overloads(struct name_resolver *resolver)
{
	for (size_t i = 0; i < resolver->found.count; i++)
		resolver->found.items[i].weight /= sqrtf((float)resolver->found.count);
	return (struct references){ resolver->found.items, resolver->found.count };
}

/* Classes in different files may share a name, so one in the present file hides the others. */
static void find_members(struct name_resolver *resolver, uint32_t class, uint32_t key)
{
	size_t tried = 0;

	EACH_NAMESAKE (namesake, resolver, by_file, pair_of(resolver->file_number, key),
		       next_in_file)
		if (++tried > MOST_NAMESAKES)
			break;
		else if (namesake->home == class && namesake->is_member &&
			 may_use(resolver, namesake))
			add_found(resolver, namesake, 1);
	if (resolver->found.count)
		return;
	EACH_NAMESAKE (namesake, resolver, by_home, pair_of(class, key), next_by_home)
		if (resolver->found.count == MOST_NAMESAKES)
			break;
		else if (namesake->is_member && may_use(resolver, namesake))
			add_found(resolver, namesake, 1);
}

static void find_in_file(struct name_resolver *resolver, uint32_t key, bool wants_imports)
{
	size_t tried = 0;

	EACH_NAMESAKE (namesake, resolver, by_file, pair_of(resolver->file_number, key),
		       next_in_file)
		if (++tried > MOST_NAMESAKES)
			break;
		else if ((namesake->kind == DEFINITION_IMPORT) == wants_imports &&
			 (!namesake->is_member || namesake->kind != DEFINITION_FUNCTION ||
			  resolver->lineage_count) &&
			 may_use(resolver, namesake))
			add_found(resolver, namesake, 1);
}

static float visibility_of(const struct name_resolver *resolver, const struct namesake *namesake,
			   bool is_member_access)
{
	float visibility = unseen;

	if (index_map_get(&resolver->definition_stamps, namesake->home) ==
	    resolver->definition_stamp)
		visibility = named_in_function;
	else if (index_map_get(&resolver->file_stamps, namesake->home) == resolver->file_stamp ||
		 namesake->file == resolver->file_number ||
		 (!namesake->is_member && resolver->folder_keys[namesake->file] ==
						  resolver->folder_keys[resolver->file_number]))
		visibility = named_in_file;
	/* Another test file's helper is seldom meant, and a bare name seldom means a member. */
	if (visibility == unseen && resolver->index->files[namesake->file].is_test_code)
		visibility *= unseen;
	return namesake->is_member && !is_member_access ? visibility * unseen : visibility;
}

static void add_candidate(struct name_resolver *resolver, const struct namesake *namesake)
{
	if (may_use(resolver, namesake))
		VEC_PUSH(resolver->candidates, namesake);
}

/* Returns the claim of the namesakes that were passed over. */
static float list_candidates(struct name_resolver *resolver, uint32_t key)
{
	const struct namesake *first =
		namesake_at(resolver, index_map_get(&resolver->by_name, key));

	resolver->candidates.count = 0;
	if (!first || first->name_count <= MOST_NAMESAKES) {
		EACH_NAMESAKE (namesake, resolver, by_name, key, next_by_name)
			add_candidate(resolver, namesake);
		return 0;
	}
	for (size_t i = 0; i < resolver->visible.count; i++) {
		const struct namesake *namesake = namesake_at(
			resolver, index_map_get(&resolver->by_home,
						pair_of(resolver->visible.items[i], key)));

		for (size_t tried = 0; namesake && tried < MOST_NAMESAKES; tried++) {
			add_candidate(resolver, namesake);
			namesake = namesake_at(resolver, namesake->next_by_home);
		}
	}
	return named_in_file / 2;
}

/* Each class has one claim, which its overloads, lying side by side, have in common. */
static struct references share_by_visibility(struct name_resolver *resolver, uint32_t key,
					     bool is_member_access)
{
	float total =
		list_candidates(resolver, key) + (is_member_access ? outside_member : outside_name);
	const struct namesake *const *candidates = resolver->candidates.items;

	for (size_t first = 0, end = 0; first < resolver->candidates.count; first = end) {
		float visibility = visibility_of(resolver, candidates[first], is_member_access);

		while (end < resolver->candidates.count &&
		       candidates[end]->home == candidates[first]->home &&
		       candidates[end]->file == candidates[first]->file)
			end++;
		total += visibility;
		for (size_t i = first; i < end; i++)
			add_found(resolver, candidates[i],
				  visibility / sqrtf((float)(end - first)));
	}
	for (size_t i = 0; i < resolver->found.count; i++)
		resolver->found.items[i].weight /= total;
	return (struct references){ resolver->found.items, resolver->found.count };
}

struct references resolve_mention(struct name_resolver *resolver, uint32_t key)
{
	bool is_member_access = key & KEY_MEMBER;

	key &= ~(uint32_t)KEY_MEMBER;
	resolver->found.count = 0;
	if (!is_member_access) {
		for (size_t i = 0; i < resolver->lineage_count && !resolver->found.count; i++)
			find_members(resolver, resolver->lineage[i], key);
		if (!resolver->found.count)
			find_in_file(resolver, key, false);
		/* A name that the project defines nowhere else may be an import's alias. */
		if (!resolver->found.count && index_map_get(&resolver->by_name, key) == NO_INDEX)
			find_in_file(resolver, key, true);
	}
	return resolver->found.count ? share_among_overloads(resolver)
				     : share_by_visibility(resolver, key, is_member_access);
}

struct references resolve_overridden(struct name_resolver *resolver)
{
	const struct file_index *index = &resolver->file->index;
	const struct definition *own = &index->definitions[resolver->definition];

	resolver->found.count = 0;
	if (own->kind != DEFINITION_FUNCTION || own->is_local || !own->names.count ||
	    resolver->file->is_test_code)
		return (struct references){ 0 };
	for (size_t i = 1; i < resolver->lineage_count && !resolver->found.count; i++) {
		uint32_t subclass_count =
			index_map_get(&resolver->subclass_counts, resolver->lineage[i]);

		find_members(resolver, resolver->lineage[i], index->keys[own->names.first]);
		for (size_t f = 0; subclass_count != NO_INDEX && f < resolver->found.count; f++)
			resolver->found.items[f].weight /= sqrtf((float)subclass_count);
	}
	return share_among_overloads(resolver);
}
