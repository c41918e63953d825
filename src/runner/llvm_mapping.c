/*
 * LLVM's coverage mapping, which gives each region of a function's source a count: zero, a counter,
 * or the sum or difference of two counts. As in llvm-cov, a line ran if a region that starts on it
 * did, or the innermost region that is open where the line starts.
 */
#include "config.h"

#include "counters.h"

#include <md5.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The two lowest bits of a count. The others are the number of the counter or expression. */
enum { COUNT_ZERO, COUNT_COUNTER, COUNT_DIFFERENCE, COUNT_SUM, COUNT_BITS = 2, COUNT_MASK = 3 };
enum { CODE, EXPANSION, SKIPPED, GAP, BRANCH, DECISION, CONDITION };
/* As stored, which is one less than LLVM's manual calls them. */
enum { FIRST_VERSION = 3, VERSION_WITH_FOLDER = 5, LAST_VERSION = 6 };
enum { ALIGNMENT = 8, MOST_INFLATION = 1032 };

struct expression {
	uint32_t index, left, right;
};

struct region {
	const char *path;
	uint64_t start, end; /* the line in the upper half, the column in the lower */
	uint32_t kind, count;
	uint32_t last_link; /* to its lines, which regions of the same extent share */
};

struct link {
	struct line_range lines;
	uint32_t previous;
};

struct mapped_function {
	size_t first_expression, expression_count, first_region, region_count;
};

struct llvm_mapping {
	struct index_map by_hashes;
	VEC(struct mapped_function) functions;
	VEC(struct expression) expressions; /* a function's come after those that they use */
	VEC(struct region) regions;
	VEC(struct link) links;
	size_t most_expressions;
};

/* The files of one compilation; a path is NULL if its lines are not wanted. */
struct file_table {
	const char **paths;
	size_t count;
};

struct mapping_reader {
	struct llvm_mapping *mapping;
	struct source_finder finder;
	struct index_map table_by_hash;
	VEC(struct file_table) tables;
	struct arena arena;
};

/* LEB128. */
static uint32_t take_number(struct bytes *in)
{
	uint64_t number = 0, byte = 0x80;

	for (unsigned shift = 0; shift < 35 && byte & 0x80; shift += 7) {
		byte = bytes_number(in, 1);
		number |= (byte & 0x7f) << shift;
	}
	if (byte & 0x80 || number > UINT32_MAX)
		in->has_failed = true;
	return (uint32_t)number;
}

/* The number of the things that follow, each of which takes a byte or more. */
static size_t take_length(struct bytes *in)
{
	size_t length = take_number(in);

	if (length > in->left)
		in->has_failed = true;
	return in->has_failed ? 0 : length;
}

static void align(struct bytes *in, struct bytes section)
{
	bytes_take(in, MIN((in->left - section.left) % ALIGNMENT, in->left));
}

bool llvm_mapping_is_known(const struct llvm_program *program)
{
	struct bytes header = program->files;

	bytes_take(&header, 12);

	uint32_t version = bytes_u32(&header);

	return version >= FIRST_VERSION && version <= LAST_VERSION;
}

/* Functions name their table by the start of its MD5 sum. */
static uint64_t hash_of_table(struct bytes table)
{
	uint8_t digest[MD5_DIGEST_LENGTH] = { 0 };
	struct bytes start = bytes_of(digest, sizeof digest);
	MD5_CTX context;

	MD5Init(&context);
	MD5Update(&context, table.at, table.left);
	MD5Final(digest, &context);
	return bytes_u64(&start);
}

static struct bytes take_packed(struct bytes *in, struct arena *arena)
{
	uLongf length = take_number(in);
	struct bytes packed = bytes_take(in, take_number(in));

	if (!packed.left || length / MOST_INFLATION > packed.left)
		return bytes_take(in, length);

	uint8_t *plain = arena_array(arena, length, 1);
	bool is_whole = uncompress(plain, &length, packed.at, packed.left) == Z_OK;

	return (struct bytes){ plain, is_whole ? length : 0, !is_whole };
}

static bool read_table(struct mapping_reader *reader, struct bytes in, uint32_t version)
{
	struct bytes whole = in;
	struct arena scratch = { 0 };
	struct file_table table = { .count = take_number(&in) };
	struct bytes names = take_packed(&in, &scratch);
	const char *folder = "";

	if (table.count > names.left)
		names.has_failed = true;
	table.paths =
		arena_array(&reader->arena, names.has_failed ? 0 : table.count, sizeof(char *));
	for (size_t i = 0; i < table.count && !names.has_failed; i++) {
		struct bytes text = bytes_take(&names, take_length(&names));
		const char *name =
			text.left ? arena_strndup(&scratch, (const char *)text.at, text.left) : "";

		if (i == 0 && version >= VERSION_WITH_FOLDER)
			folder = name;
		else
			table.paths[i] = reader->finder.find(reader->finder.data, folder, name);
	}
	arena_release(&scratch);
	if (names.has_failed)
		return false;
	*index_map_slot(&reader->table_by_hash, hash_of_table(whole)) =
		(uint32_t)reader->tables.count;
	VEC_PUSH(reader->tables, table);
	return true;
}

static bool read_tables(struct mapping_reader *reader, struct bytes section)
{
	for (struct bytes in = section; in.left; align(&in, section)) {
		bytes_u32(&in);

		uint32_t length = bytes_u32(&in);

		bytes_u32(&in);

		uint32_t version = bytes_u32(&in);

		if (version < FIRST_VERSION || version > LAST_VERSION ||
		    !read_table(reader, bytes_take(&in, length), version))
			return false;
	}
	return true;
}

static uint32_t expression_of(uint32_t count)
{
	return (count & COUNT_MASK) >= COUNT_DIFFERENCE ? count >> COUNT_BITS : NO_INDEX;
}

static uint32_t take_count(struct bytes *in, size_t expression_count)
{
	uint32_t count = take_number(in);

	if (expression_of(count) == NO_INDEX || expression_of(count) < expression_count)
		return count;
	in->has_failed = true;
	return COUNT_ZERO;
}

/* Adds them depth first, so that they can be worked out in order. */
static size_t read_expressions(struct llvm_mapping *mapping, struct bytes *in,
			       struct arena *scratch)
{
	size_t count = take_length(in), depth = 0;
	struct expression *stored = arena_array(scratch, count, sizeof *stored);
	uint32_t *stack = arena_array(scratch, count, sizeof *stack);
	bool *is_seen = arena_array(scratch, count, sizeof *is_seen);

	for (uint32_t i = 0; i < count; i++) {
		stored[i] = (struct expression){ .index = i, .left = take_count(in, count) };
		stored[i].right = take_count(in, count);
	}
	for (uint32_t root = 0; root < count; root++) {
		if (!is_seen[root])
			is_seen[stack[depth++] = root] = true;
		while (depth) {
			struct expression top = stored[stack[depth - 1]];
			uint32_t left = expression_of(top.left), right = expression_of(top.right);

			if (left != NO_INDEX && !is_seen[left])
				is_seen[stack[depth++] = left] = true;
			else if (right != NO_INDEX && !is_seen[right])
				is_seen[stack[depth++] = right] = true;
			else
				VEC_PUSH(mapping->expressions, stored[stack[--depth]]);
		}
	}
	return count;
}

/* A region starts with its count or, in place of a zero, with its kind. */
static struct region take_kind(struct bytes *in, size_t expression_count)
{
	static const uint8_t extra_numbers[] = { [BRANCH] = 2, [DECISION] = 2, [CONDITION] = 5 };
	uint32_t head = take_count(in, expression_count), kind = head >> (COUNT_BITS + 1);

	if (head & COUNT_MASK)
		return (struct region){ .kind = CODE, .count = head };
	/* Until the function has been read, an expansion's count is the file that it expands to. */
	if (head & 1U << COUNT_BITS)
		return (struct region){ .kind = EXPANSION, .count = kind };
	if (kind == EXPANSION || kind > CONDITION)
		in->has_failed = true;
	for (size_t i = 0; !in->has_failed && i < extra_numbers[kind]; i++)
		take_number(in);
	return (struct region){ .kind = kind };
}

static void read_regions(struct llvm_mapping *mapping, struct bytes *in, const char *path,
			 size_t expression_count)
{
	const uint32_t gap_bit = UINT32_C(1) << 31;
	uint64_t line = 0;

	for (size_t left = take_length(in); left && !in->has_failed; left--) {
		struct region region = take_kind(in, expression_count);

		line += take_number(in);

		uint32_t column = take_number(in);
		uint64_t end_line = line + take_number(in);
		uint32_t end_column = take_number(in);

		if (end_column & gap_bit && region.kind == CODE)
			region.kind = GAP;
		/* No columns at all stand for whole lines. */
		end_column = column || end_column ? end_column & ~gap_bit : UINT32_MAX;
		region.start = line << 32 | column;
		region.end = end_line << 32 | end_column;
		region.path =
			line && end_line <= LINE_LIMIT && region.start < region.end ? path : NULL;
		region.last_link = NO_INDEX;
		if (region.kind <= GAP)
			VEC_PUSH(mapping->regions, region);
	}
}

/* A macro's use counts as its first region, which stands later, under a file number of its own. */
static void count_expansions(struct llvm_mapping *mapping, const size_t *first_regions,
			     size_t file_count)
{
	for (size_t i = mapping->regions.count; i-- > first_regions[0];) {
		struct region *region = &mapping->regions.items[i];
		size_t file = region->count;

		if (region->kind != EXPANSION)
			continue;
		region->count = file < file_count && first_regions[file] > i &&
						first_regions[file] < first_regions[file + 1]
					? mapping->regions.items[first_regions[file]].count
					: COUNT_ZERO;
	}
}

static bool read_function(struct llvm_mapping *mapping, uint64_t key, struct bytes in,
			  const struct file_table *table)
{
	struct arena scratch = { 0 };
	size_t file_count = take_length(&in);
	const char **paths = arena_array(&scratch, file_count, sizeof *paths);
	size_t *first_regions = arena_array(&scratch, file_count + 1, sizeof *first_regions);
	struct mapped_function function = { .first_expression = mapping->expressions.count,
					    .first_region = mapping->regions.count };
	bool is_wanted = false;

	for (size_t i = 0; i < file_count; i++) {
		uint32_t file = take_number(&in);

		in.has_failed |= file >= table->count;
		paths[i] = in.has_failed ? NULL : table->paths[file];
		is_wanted |= paths[i] != NULL;
	}
	if (is_wanted) {
		function.expression_count = read_expressions(mapping, &in, &scratch);
		first_regions[0] = function.first_region;
		for (size_t i = 0; i < file_count; i++) {
			read_regions(mapping, &in, paths[i], function.expression_count);
			first_regions[i + 1] = mapping->regions.count;
		}
		count_expansions(mapping, first_regions, file_count);
		function.region_count = mapping->regions.count - function.first_region;
		mapping->most_expressions =
			MAX(mapping->most_expressions, function.expression_count);
		*index_map_slot(&mapping->by_hashes, key) = (uint32_t)mapping->functions.count;
		VEC_PUSH(mapping->functions, function);
	}
	arena_release(&scratch);
	return !in.has_failed;
}

static bool read_functions(struct mapping_reader *reader, struct bytes section)
{
	for (struct bytes in = section; in.left; align(&in, section)) {
		uint64_t name_hash = bytes_u64(&in);
		uint32_t length = bytes_u32(&in);
		uint64_t key = hash_combine(name_hash, bytes_u64(&in));
		uint32_t table = index_map_get(&reader->table_by_hash, bytes_u64(&in));
		struct bytes data = bytes_take(&in, length);

		if (table == NO_INDEX || in.has_failed ||
		    (index_map_get(&reader->mapping->by_hashes, key) == NO_INDEX &&
		     !read_function(reader->mapping, key, data, &reader->tables.items[table])))
			return false;
	}
	return true;
}

/* By file, and a region before those inside it. */
static int compare_regions(const void *a, const void *b)
{
	const struct region *left = *(struct region *const *)a, *right = *(struct region *const *)b;

	if (left->path != right->path)
		return (uintptr_t)left->path < (uintptr_t)right->path ? -1 : 1;
	if (left->start != right->start)
		return left->start < right->start ? -1 : 1;
	if (left->end != right->end)
		return left->end > right->end ? -1 : 1;
	return (int)left->kind - (int)right->kind;
}

static uint32_t line_of(uint64_t place)
{
	return (uint32_t)(place >> 32);
}

static void give_lines(struct llvm_mapping *mapping, struct region *region, uint32_t first,
		       uint32_t last)
{
	if (first > last || region->kind == SKIPPED)
		return;
	VEC_PUSH(mapping->links, (struct link){ { region->path, first, last }, region->last_link });
	region->last_link = (uint32_t)mapping->links.count - 1;
}

/* The regions that are open at the start of a line, the innermost last. */
struct open_regions {
	struct region **items;
	size_t count, capacity;
	uint32_t line;
};

static void advance(struct llvm_mapping *mapping, struct open_regions *open, uint32_t last_line)
{
	while (open->count && open->line <= last_line) {
		struct region *innermost = open->items[open->count - 1];
		uint32_t end = MIN(line_of(innermost->end), last_line);

		give_lines(mapping, innermost, open->line, end);
		open->line = MAX(open->line, end + 1);
		open->count -= line_of(innermost->end) <= last_line;
	}
}

/* Takes sorted regions, of which no two have the same extent. */
static void deal_lines(struct llvm_mapping *mapping, struct region **regions, size_t count)
{
	struct open_regions open = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct region *region = regions[i], *next = i + 1 < count ? regions[i + 1] : NULL;
		uint32_t line = line_of(region->start);
		bool ends_file = !next || next->path != region->path;

		advance(mapping, &open, region->kind == SKIPPED ? line - 1 : line);
		if (region->kind != GAP && (ends_file || next->start != region->start))
			give_lines(mapping, region, line, line);
		open.line = line + 1;
		VEC_PUSH(open, region);
		if (ends_file) {
			advance(mapping, &open, LINE_LIMIT);
			open.count = 0;
		}
	}
	free(open.items);
}

static bool have_same_extent(const struct region *left, const struct region *right)
{
	return left->path == right->path && left->start == right->start && left->end == right->end;
}

/* Regions of one extent, as in the instances of a template, get the lines of the first. */
static void find_lines(struct llvm_mapping *mapping)
{
	struct region **sorted = xcalloc(mapping->regions.count, sizeof(struct region *));
	struct region **distinct = xcalloc(mapping->regions.count, sizeof(struct region *));
	size_t count = 0, distinct_count = 0;

	for (size_t i = 0; i < mapping->regions.count; i++)
		if (mapping->regions.items[i].path)
			sorted[count++] = &mapping->regions.items[i];
	qsort(sorted, count, sizeof(struct region *), compare_regions);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || !have_same_extent(sorted[i - 1], sorted[i]))
			distinct[distinct_count++] = sorted[i];
	deal_lines(mapping, distinct, distinct_count);
	for (size_t i = 1; i < count; i++)
		if (compare_regions(&sorted[i - 1], &sorted[i]) == 0)
			sorted[i]->last_link = sorted[i - 1]->last_link;
	free(sorted);
	free(distinct);
}

int llvm_mapping_read(struct llvm_mapping **out, const struct llvm_program *program,
		      struct source_finder finder, struct error *err)
{
	struct mapping_reader reader = { .mapping = xcalloc(1, sizeof **out), .finder = finder };
	bool is_sound =
		read_tables(&reader, program->files) && read_functions(&reader, program->functions);

	index_map_release(&reader.table_by_hash);
	free(reader.tables.items);
	arena_release(&reader.arena);
	*out = is_sound ? reader.mapping : NULL;
	if (!is_sound) {
		llvm_mapping_free(reader.mapping);
		return fail(err, ERR_FORMAT,
			    "the coverage mapping is damaged; build the tests again");
	}
	find_lines(*out);
	return 0;
}

void llvm_mapping_free(struct llvm_mapping *mapping)
{
	if (!mapping)
		return;
	index_map_release(&mapping->by_hashes);
	free(mapping->functions.items);
	free(mapping->expressions.items);
	free(mapping->regions.items);
	free(mapping->links.items);
	free(mapping);
}

/* The values of an expression's two sides. Whoever uses it tells whether to add or subtract. */
struct operands {
	uint64_t left, right;
};

static uint64_t value_of(uint32_t count, struct bytes counters, const struct operands *operands)
{
	uint64_t index = count >> COUNT_BITS;

	switch (count & COUNT_MASK) {
	case COUNT_COUNTER:
		bytes_take(&counters, index * sizeof(uint64_t));
		return bytes_u64(&counters);
	case COUNT_DIFFERENCE:
		return operands[index].left - operands[index].right;
	case COUNT_SUM:
		return operands[index].left + operands[index].right;
	default:
		return 0;
	}
}

static void mark_links(uint64_t *has_run, const struct llvm_mapping *mapping,
		       const struct mapped_function *function, struct bytes counters,
		       struct operands *operands)
{
	for (size_t i = 0; i < function->expression_count; i++) {
		struct expression expression =
			mapping->expressions.items[function->first_expression + i];

		operands[expression.index].left = value_of(expression.left, counters, operands);
		operands[expression.index].right = value_of(expression.right, counters, operands);
	}
	for (size_t i = 0; i < function->region_count; i++) {
		const struct region *region = &mapping->regions.items[function->first_region + i];

		if (!value_of(region->count, counters, operands))
			continue;
		for (uint32_t link = region->last_link;
		     link != NO_INDEX && !bits_has(has_run, link);
		     link = mapping->links.items[link].previous)
			bits_set(has_run, link);
	}
}

int llvm_counters_read(struct line_ranges *out, const struct llvm_mapping *mapping,
		       struct llvm_profile profile, struct error *err)
{
	size_t word_count = bits_words(mapping->links.count);
	uint64_t *has_run = xcalloc(word_count, sizeof *has_run);
	struct operands *operands = xcalloc(mapping->most_expressions, sizeof *operands);
	struct llvm_function_run run;
	int rc;

	while ((rc = llvm_profile_next(&run, &profile, err)) > 0) {
		uint32_t function = index_map_get(&mapping->by_hashes,
						  hash_combine(run.name_hash, run.structure_hash));

		if (function != NO_INDEX)
			mark_links(has_run, mapping, &mapping->functions.items[function],
				   run.counters, operands);
	}
	BITS_EACH (link, has_run, word_count)
		VEC_PUSH(*out, mapping->links.items[link].lines);
	free(has_run);
	free(operands);
	return rc;
}
