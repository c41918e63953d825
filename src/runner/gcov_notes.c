/*
 * gcov's notes and counters, as GCC 11 to 16 and Clang write them. The notes hold each function's
 * graph of blocks and arcs. Arcs on a spanning tree have no counter: their counts follow from the
 * others, since as much leaves a block as enters it.
 */
#include "config.h"

#include "counters.h"

#include <stdlib.h>
#include <string.h>

enum {
	NOTES_MAGIC = 0x67636e6f,    /* "gcno" */
	COUNTERS_MAGIC = 0x67636461, /* "gcda" */
	CLANG_VERSION = 0x3430382a,  /* "408*": Clang long wrote the format of GCC 4.8 */
	TAG_FUNCTION = 0x01000000,
	TAG_BLOCKS = 0x01410000,
	TAG_ARCS = 0x01430000,
	TAG_LINES = 0x01450000,
	TAG_ARC_COUNTERS = 0x01a10000,
	ARC_ON_TREE = 1,
	FIRST_INNER_BLOCK = 2, /* after the entry and the exit */
};

struct arc {
	uint32_t from, to;
	uint32_t leaf; /* on the tree: the end whose other arcs are all known by then */
};

struct block_line {
	const char *path;
	uint32_t line, block;
	bool ends_block;
};

struct gcov_function {
	uint32_t id, line_checksum, graph_checksum;
	uint32_t block_count, counter_count, arc_count, line_count;
	struct arc *arcs; /* those with counters, then the others in the order of solving */
	struct block_line *lines;
	const char *path;
	uint32_t first_line, last_line;
	bool is_artificial;
};

struct gcov_notes {
	struct gcov_function *functions; /* by id; only those with wanted lines */
	size_t count, most_blocks;
};

struct notes_reader {
	unsigned major;
	bool is_clang;
	const char *folder;
	struct source_finder finder;
	const char *last_name, *last_path;
	struct arena *arena;
	struct gcov_function function;
	VEC(struct arc) counted, on_tree;
	VEC(struct block_line) lines;
	VEC(struct gcov_function) functions;
};

/* GCC 12.2 writes "B22*". */
static unsigned major_of(uint32_t version)
{
	return version == CLANG_VERSION
		       ? 4
		       : ((version >> 24) - 'A') * 10 + (version >> 16 & 0xff) - '0';
}

bool gcov_version_is_known(struct bytes file)
{
	uint32_t magic = bytes_u32(&file), version = bytes_u32(&file);

	return (magic == NOTES_MAGIC || magic == COUNTERS_MAGIC) &&
	       (version == CLANG_VERSION || (major_of(version) >= 11 && major_of(version) <= 16));
}

uint32_t gcov_stamp(struct bytes file)
{
	bytes_u64(&file);
	return bytes_u32(&file);
}

/* Returns the major version, or 0 if it is no such file. */
static unsigned take_header(struct bytes *in, uint32_t magic)
{
	if (!gcov_version_is_known(*in) || bytes_u32(in) != magic)
		return 0;

	unsigned major = major_of(bytes_u32(in));

	bytes_take(in, major >= 12 ? 8 : 4); /* the stamp, and a checksum */
	return in->has_failed ? 0 : major;
}

/* Before GCC 12, lengths count words. */
static struct bytes take_sized(struct bytes *in, uint32_t length, unsigned major)
{
	return bytes_take(in, major >= 12 ? length : (uint64_t)length * 4);
}

static const char *take_text(struct bytes *in, unsigned major)
{
	struct bytes text = take_sized(in, bytes_u32(in), major);

	if (text.left && text.at[text.left - 1])
		in->has_failed = true;
	return text.left && !in->has_failed ? (const char *)text.at : "";
}

static const char *find_source(struct notes_reader *reader, const char *name)
{
	if (!reader->last_name || strcmp(name, reader->last_name) != 0)
		reader->last_path = reader->finder.find(reader->finder.data, reader->folder, name);
	reader->last_name = name;
	return reader->last_path;
}

static void read_function(struct notes_reader *reader, struct bytes *in)
{
	struct gcov_function *function = &reader->function;

	function->id = bytes_u32(in);
	function->line_checksum = bytes_u32(in);
	function->graph_checksum = bytes_u32(in);
	if (reader->is_clang)
		return;
	take_text(in, reader->major);
	function->is_artificial = bytes_u32(in);
	function->path = find_source(reader, take_text(in, reader->major));
	function->first_line = bytes_u32(in);
	bytes_u32(in);
	function->last_line = bytes_u32(in);
}

static uint32_t take_block(const struct notes_reader *reader, struct bytes *in)
{
	uint32_t block = bytes_u32(in);

	if (block >= reader->function.block_count)
		in->has_failed = true;
	return block;
}

static void read_arcs(struct notes_reader *reader, struct bytes *in)
{
	uint32_t from = take_block(reader, in);

	while (in->left && !in->has_failed) {
		struct arc arc = { .from = from, .to = take_block(reader, in) };

		if (bytes_u32(in) & ARC_ON_TREE)
			VEC_PUSH(reader->on_tree, arc);
		else
			VEC_PUSH(reader->counted, arc);
	}
}

/* For each file: 0, its name, and its lines. An empty name ends the list. */
static void read_lines(struct notes_reader *reader, struct bytes *in)
{
	uint32_t block = take_block(reader, in);
	const char *path = NULL;
	size_t highest = SIZE_MAX;

	while (in->left && !in->has_failed) {
		uint32_t line = bytes_u32(in);

		if (line && path && line <= LINE_LIMIT) {
			if (highest == SIZE_MAX || line > reader->lines.items[highest].line)
				highest = reader->lines.count;
			VEC_PUSH(reader->lines, (struct block_line){ path, line, block });
		} else if (!line) {
			const char *name = take_text(in, reader->major);

			/* gcov takes the block with the highest number for the exit. */
			if (highest != SIZE_MAX && block &&
			    block + 1 < reader->function.block_count)
				reader->lines.items[highest].ends_block = true;
			highest = SIZE_MAX;
			path = *name ? find_source(reader, name) : NULL;
		}
	}
}

/* Plucks the tree's leaves one by one. A leaf's last arc is the XOR of the numbers of its arcs. */
static size_t order_tree(struct arc *out, const struct arc *arcs, size_t count, size_t block_count)
{
	struct {
		uint32_t degree, arcs;
	} *blocks = xcalloc(block_count, sizeof *blocks);
	size_t ordered = 0;

	for (uint32_t i = 0; i < count; i++) {
		blocks[arcs[i].from].degree++;
		blocks[arcs[i].from].arcs ^= i;
		blocks[arcs[i].to].degree++;
		blocks[arcs[i].to].arcs ^= i;
	}
	for (uint32_t start = FIRST_INNER_BLOCK; start < block_count; start++)
		for (uint32_t leaf = start;
		     leaf >= FIRST_INNER_BLOCK && blocks[leaf].degree == 1;) {
			uint32_t index = blocks[leaf].arcs;
			struct arc arc = arcs[index];

			out[ordered++] = (struct arc){ arc.from, arc.to, leaf };
			blocks[leaf].degree = 0;
			leaf = arc.from == leaf ? arc.to : arc.from;
			blocks[leaf].degree--;
			blocks[leaf].arcs ^= index;
		}
	free(blocks);
	return ordered;
}

/* gcov leaves out what the compiler made up, such as an implicit destructor. */
static bool end_function(struct notes_reader *reader, size_t length_bytes)
{
	struct gcov_function function = reader->function;
	size_t counted = reader->counted.count, on_tree = reader->on_tree.count;

	if (function.block_count > length_bytes)
		return false;
	if (reader->lines.count && !function.is_artificial) {
		function.counter_count = (uint32_t)counted;
		function.arcs =
			arena_array(reader->arena, counted + on_tree, sizeof *function.arcs);
		for (size_t i = 0; i < counted; i++)
			function.arcs[i] = reader->counted.items[i];
		function.arc_count = (uint32_t)(counted + order_tree(function.arcs + counted,
								     reader->on_tree.items, on_tree,
								     function.block_count));
		function.line_count = (uint32_t)reader->lines.count;
		function.lines = arena_copy(reader->arena, reader->lines.items, reader->lines.count,
					    sizeof *function.lines);
		VEC_PUSH(reader->functions, function);
	}
	reader->function = (struct gcov_function){ 0 };
	reader->counted.count = reader->on_tree.count = reader->lines.count = 0;
	return true;
}

static bool read_records(struct notes_reader *reader, struct bytes in)
{
	size_t function_start = in.left;

	for (uint32_t tag; in.left && (tag = bytes_u32(&in));) {
		struct bytes record = take_sized(&in, bytes_u32(&in), reader->major);

		if (tag == TAG_FUNCTION) {
			if (!end_function(reader, function_start - in.left))
				return false;
			function_start = in.left;
			read_function(reader, &record);
		} else if (tag == TAG_BLOCKS && !reader->function.block_count) {
			reader->function.block_count = reader->major >= 8
							       ? bytes_u32(&record)
							       : (uint32_t)(record.left / 4);
		} else if (tag == TAG_ARCS) {
			read_arcs(reader, &record);
		} else if (tag == TAG_LINES) {
			read_lines(reader, &record);
		}
		if (record.has_failed)
			return false;
	}
	return !in.has_failed && end_function(reader, function_start - in.left);
}

static uint64_t place_key(const char *path, uint32_t line)
{
	return hash_combine((uintptr_t)path, line);
}

/* gcov counts the lines of functions that start on one line, as a template's do, for each apart. */
static uint64_t line_key(const struct gcov_function *function, const struct block_line *line,
			 const struct index_map *starts)
{
	bool is_apart = line->path == function->path && line->line >= function->first_line &&
			line->line <= function->last_line &&
			index_map_get(starts, place_key(function->path, function->first_line)) > 1;

	return hash_combine(place_key(line->path, line->line), is_apart ? (uintptr_t)function : 0);
}

/* As in gcov, a line on which some blocks end is counted by those blocks alone. */
static void drop_uncounted_lines(struct gcov_function *functions, size_t count)
{
	struct index_map starts = { 0 }, ends = { 0 };

	for (struct gcov_function *at = functions; at < functions + count; at++) {
		uint32_t *sharing = index_map_slot(&starts, place_key(at->path, at->first_line));

		*sharing = *sharing == NO_INDEX ? 1 : 2;
	}
	for (struct gcov_function *at = functions; at < functions + count; at++)
		for (size_t i = 0; i < at->line_count; i++)
			if (at->lines[i].ends_block)
				*index_map_slot(&ends, line_key(at, &at->lines[i], &starts)) = 0;
	for (struct gcov_function *at = functions; at < functions + count; at++) {
		uint32_t kept = 0;

		for (size_t i = 0; i < at->line_count; i++)
			if (at->lines[i].ends_block ||
			    index_map_get(&ends, line_key(at, &at->lines[i], &starts)) == NO_INDEX)
				at->lines[kept++] = at->lines[i];
		at->line_count = kept;
	}
	index_map_release(&starts);
	index_map_release(&ends);
}

static int compare_functions(const void *a, const void *b)
{
	uint32_t left = ((const struct gcov_function *)a)->id,
		 right = ((const struct gcov_function *)b)->id;

	return (left > right) - (left < right);
}

static const struct gcov_notes *finish_notes(struct notes_reader *reader)
{
	struct gcov_notes *notes = arena_array(reader->arena, 1, sizeof *notes);

	notes->count = reader->functions.count;
	notes->functions = arena_copy(reader->arena, reader->functions.items, notes->count,
				      sizeof *notes->functions);
	qsort(notes->functions, notes->count, sizeof *notes->functions, compare_functions);
	if (!reader->is_clang)
		drop_uncounted_lines(notes->functions, notes->count);
	for (size_t i = 0; i < notes->count; i++)
		notes->most_blocks = MAX(notes->most_blocks, notes->functions[i].block_count);
	return notes;
}

int gcov_notes_read(const struct gcov_notes **out, struct bytes file, struct source_finder finder,
		    struct arena *arena, struct error *err)
{
	struct notes_reader reader = { .folder = "", .finder = finder, .arena = arena };

	reader.major = take_header(&file, NOTES_MAGIC);
	if (reader.major >= 9) {
		reader.folder = take_text(&file, reader.major);
		bytes_u32(&file);
	}
	reader.is_clang = !*reader.folder;
	*out = reader.major && read_records(&reader, file) ? finish_notes(&reader) : NULL;
	free(reader.counted.items);
	free(reader.on_tree.items);
	free(reader.lines.items);
	free(reader.functions.items);
	return *out ? 0 : fail(err, ERR_FORMAT, "the notes are damaged; build the tests again");
}

/* Unsigned, so that the counts of a damaged file may wrap around. */
struct flow {
	uint64_t in, out;
};

static void add_lines(struct line_ranges *out, const struct gcov_function *function,
		      struct bytes counters, struct flow *blocks)
{
	memset(blocks, 0, function->block_count * sizeof *blocks);
	for (size_t i = 0; i < function->arc_count; i++) {
		const struct arc *arc = &function->arcs[i];
		uint64_t surplus = blocks[arc->leaf].in - blocks[arc->leaf].out;
		uint64_t count = i < function->counter_count ? bytes_u64(&counters)
				 : arc->leaf == arc->from    ? surplus
							     : -surplus;

		blocks[arc->from].out += count;
		blocks[arc->to].in += count;
	}
	for (size_t i = 0; i < function->line_count; i++) {
		const struct block_line *line = &function->lines[i];

		if (line->block ? blocks[line->block].in : blocks[line->block].out)
			VEC_PUSH(*out, (struct line_range){ line->path, line->line, line->line });
	}
}

/* *out is NULL for a function whose lines are not wanted. */
static bool find_function(const struct gcov_function **out, const struct gcov_notes *notes,
			  struct bytes record)
{
	struct gcov_function key = { .id = bytes_u32(&record) };

	*out = bsearch(&key, notes->functions, notes->count, sizeof key, compare_functions);
	return !*out || ((*out)->line_checksum == bytes_u32(&record) &&
			 (*out)->graph_checksum == bytes_u32(&record));
}

int gcov_counters_read(struct line_ranges *out, const struct gcov_notes *notes, struct bytes file,
		       struct error *err)
{
	struct flow *blocks = xcalloc(notes->most_blocks, sizeof *blocks);
	unsigned major = take_header(&file, COUNTERS_MAGIC);
	struct bytes heading = { 0 };
	bool fits = major != 0;

	for (uint32_t tag; fits && file.left && (tag = bytes_u32(&file));) {
		uint32_t length = bytes_u32(&file);
		/* Counters that are all zero have a negative length, and no bytes. */
		struct bytes record = take_sized(&file, length > INT32_MAX ? 0 : length, major);
		const struct gcov_function *function = NULL;

		if (tag == TAG_FUNCTION)
			heading = record;
		else if (tag == TAG_ARC_COUNTERS && record.left && heading.left)
			fits = find_function(&function, notes, heading) &&
			       (!function ||
				record.left == function->counter_count * sizeof(uint64_t));
		if (fits && function)
			add_lines(out, function, record, blocks);
	}
	free(blocks);
	if (fits && !file.has_failed)
		return 0;
	return fail(err, ERR_FORMAT,
		    "the counters are damaged, or do not fit the notes; build the tests again");
}
