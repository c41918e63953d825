/* Plumbing that every part uses: errors, memory, sets, text, files and progress. */
#ifndef SOONER_BASE_H
#define SOONER_BASE_H

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* An index that points at nothing. */
#define NO_INDEX UINT32_MAX

/* Errors. A function that can fail returns -1 and fills a struct error. */

enum error_kind { ERR_USAGE = 1, ERR_IO, ERR_FORMAT, ERR_MISSING, ERR_CANCELLED };

struct error {
	enum error_kind kind;
	char text[2048];
};

void error_set(struct error *err, enum error_kind kind, const char *fmt, ...) PRINTF_LIKE(3, 4);
void error_prefix(struct error *err, const char *fmt, ...) PRINTF_LIKE(2, 3);

static inline int failed(void)
{
	return -1;
}

/* Macros, so that analysers see the -1. fail_within puts "PLACE: " before an existing error. */
#define fail(...) (error_set(__VA_ARGS__), failed())
#define fail_within(...) (error_prefix(__VA_ARGS__), failed())

/* Memory. These never return NULL: without memory they run the hook, if any, and exit. */

void memory_on_exhausted(void (*hook)(void));
_Noreturn void memory_exhausted(void);
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *xformat(const char *fmt, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* A growing array. Start it as {0}, and free(vec.items) when done. */
#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}
#define VEC_RESERVE(vec, needed)                                                                   \
	((vec).items = array_grow((vec).items, &(vec).capacity, (needed), sizeof *(vec).items))
#define VEC_PUSH(vec, ...)                                                                         \
	do {                                                                                       \
		if ((vec).count == (vec).capacity)                                                 \
			VEC_RESERVE(vec, (vec).count + 1);                                         \
		(vec).items[(vec).count] = __VA_ARGS__;                                            \
		(vec).count++;                                                                     \
	} while (0)

/* Returns room for at least needed items. New room is zeroed. */
void *array_grow(void *items, size_t *capacity, size_t needed, size_t size)
	__attribute__((returns_nonnull));

/* Memory for things that die together. Start it as {0}. */
struct arena {
	struct arena_block *newest;
};

/* Zeroed, aligned and overflow-checked; valid until arena_release. */
void *arena_array(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
	__attribute__((returns_nonnull));
char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_strndup(struct arena *arena, const char *text, size_t length)
	__attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *fmt, ...) PRINTF_LIKE(2, 3)
	__attribute__((returns_nonnull));
/* Hands all of from's memory to into, and leaves from empty. */
void arena_absorb(struct arena *into, struct arena *from);
/* Frees everything. The arena can be used again. */
void arena_release(struct arena *arena);

/* Growing text or bytes, always followed by a NUL once anything was added. Start it as {0}. */
struct buffer {
	char *data;
	size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *fmt, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *fmt, va_list args) PRINTF_LIKE(2, 0);
void buffer_truncate(struct buffer *buffer, size_t length);
/* The text so far; "" for an untouched buffer. */
const char *buffer_text(const struct buffer *buffer);
/* Moves the text to the arena and releases the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_release(struct buffer *buffer);

/*
 * Packs structures for the cache, or unpacks them, so that one function can describe both ways:
 * each call takes what a pointer holds and returns what it is to hold. The bytes are as in memory,
 * and so are only for the very program that wrote them. To pack, start it as {.out = buffer}.
 */
struct codec {
	struct buffer *out;
	const char *at, *end;
	struct arena *arena;
	bool failed; /* the bytes ended early; every call then returns NULL */
};

struct codec codec_reader(const struct buffer *packed, struct arena *arena);
void *codec_array(struct codec *codec, const void *items, size_t count, size_t size);
#define CODEC_ITEMS(codec, items, count)                                                           \
	((items) = codec_array(codec, items, count, sizeof *(items)))
/* NULL stays NULL. */
const char *codec_text(struct codec *codec, const char *text);

/* Hashes, and tables that number things in order of first appearance. Start them as {0}. */

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);
uint64_t hash_text(const char *text);
/* Order matters: hash_combine(a, b) is not hash_combine(b, a). */
uint64_t hash_combine(uint64_t first, uint64_t second);

struct index_map {
	struct index_slot *slots;
	size_t count, capacity;
};

/* NO_INDEX if the key is absent. */
uint32_t index_map_get(const struct index_map *map, uint64_t key);
/* The value's place, which holds NO_INDEX for a new key. Valid until the next call. */
uint32_t *index_map_slot(struct index_map *map, uint64_t key);
void index_map_release(struct index_map *map);

struct names {
	const char **items; /* owned by the table */
	size_t count, capacity;
	struct index_map by_hash;
	struct arena arena;
};

uint32_t names_add(struct names *names, const char *name);
uint32_t names_add_bytes(struct names *names, const char *name, size_t length);
/* NO_INDEX if the name is absent. */
uint32_t names_find(const struct names *names, const char *name);
void names_release(struct names *names);

/* Bit sets, as arrays of 64-bit words. */

static inline size_t bits_words(size_t bit_count)
{
	return (bit_count + 63) / 64;
}

static inline void bits_set(uint64_t *bits, size_t index)
{
	bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline bool bits_has(const uint64_t *bits, size_t index)
{
	return bits[index / 64] >> (index % 64) & 1;
}

/* The first set bit at or after from; SIZE_MAX if there is none. */
static inline size_t bits_next(const uint64_t *bits, size_t word_count, size_t from)
{
	size_t word = from / 64;

	if (word >= word_count)
		return SIZE_MAX;
	uint64_t rest = bits[word] & ~UINT64_C(0) << (from % 64);
	while (!rest) {
		if (++word == word_count)
			return SIZE_MAX;
		rest = bits[word];
	}
	return word * 64 + (size_t)__builtin_ctzll(rest);
}

#define BITS_EACH(index, bits, word_count)                                                         \
	for (size_t index = bits_next(bits, word_count, 0); (index) != SIZE_MAX;                   \
	     (index) = bits_next(bits, word_count, (index) + 1))

size_t bits_count(const uint64_t *bits, size_t word_count);

/* Seeded random numbers, the same on every system. Start it as {seed}. */
struct rng {
	uint64_t state;
};

/* From 0 up to but excluding 1, and bound. */
double rng_unit(struct rng *rng);
size_t rng_below(struct rng *rng, size_t bound);
void rng_shuffle(struct rng *rng, uint32_t *items, size_t count);

/* Long work. Every function here accepts a NULL progress. */

struct progress {
	atomic_bool cancelled; /* any thread or signal handler may set it */
	/* Optional. Called often, and from any thread. total is 0 if unknown; what is a literal. */
	void (*report)(void *data, const char *what, size_t done, size_t total);
	void *data;
};

/* Reports, then fails with ERR_CANCELLED if the work is no longer wanted. */
int progress_step(struct progress *progress, const char *what, size_t done, size_t total,
		  struct error *err);
bool progress_cancelled(struct progress *progress);

/* pthread_create with a stack of 8 MiB, whatever the system's default. Returns an errno value. */
int thread_start(pthread_t *out, void *(*run)(void *data), void *data);
/* A condition for condition_wait, which is false once the seconds have passed. */
void condition_init(pthread_cond_t *condition);
bool condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double seconds);

size_t processor_count(void);
/*
 * Calls work for each index below count, on all processors, and stops at the first failure.
 * worker is below processor_count(), and no two calls run at once with the same one.
 */
int parallel_each(size_t count,
		  int (*work)(void *data, size_t index, size_t worker, struct error *err),
		  void *data, struct error *err);

/* Seconds on a clock that never steps back. */
double clock_seconds(void);

/* Text. Widths follow LC_CTYPE. */

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* The last place of a byte among the first length bytes, or NULL. */
char *text_last_byte(const char *text, char byte, size_t length);
/* Like strcmp, but runs of digits compare as numbers: v1.9 is before v1.10. */
int text_compare_versions(const char *a, const char *b);
static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}
/* Appends text with control characters and invalid bytes replaced, so a terminal can show it. */
void text_printable(struct buffer *out, const char *text);
/* Columns that text takes once it is printable. */
size_t text_width(const char *text);
/* Appends printable text of at most width_cols columns, shortened in the middle if need be. */
void text_shorten(struct buffer *out, const char *text, size_t width_cols, const char *ellipsis);
/* The place of the first item that equals the text, or NO_INDEX. */
uint32_t text_find(const char *text, const char *const *items, size_t count);
/* The candidate that a mistyped word most likely means, or NULL. */
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

/* Appends one CSV field. Text that a spreadsheet would take for a formula gets a leading '. */
void csv_add_text(struct buffer *out, const char *text);

/* A finite number that fills all of text. */
bool number_parse(double *out, const char *text);
/* A time with a unit, such as 250ms, 90s, 1.5m, 1h30m or 7d. */
bool duration_parse(double *seconds, const char *text);

struct short_text {
	char text[24];
};

/* Such as "3 ms", "0.42 s" or "2m 05s"; "?" for NAN. */
struct short_text duration_text(double seconds);

/* Files. */

/* Replaces out's content. A file over limit_bytes is refused. ERR_MISSING if there is none. */
int file_read(struct buffer *out, const char *path, size_t limit_bytes, struct error *err);
int file_write(const char *path, const void *bytes, size_t length, struct error *err);
bool file_exists(const char *path);
bool folder_exists(const char *path);
/* Makes missing parents too. */
int folder_make(const char *path, struct error *err);
/* A new private folder under $TMPDIR. The caller removes it, and frees *out. */
int folder_make_temporary(char **out, struct error *err);
/* Removes a folder and all in it, without following links. Accepts NULL. */
void folder_remove(const char *path);
/* Adds the path of every regular file below the folder, in sorted order. */
int folder_list(struct names *out, const char *path, struct error *err);
/* The part after the last slash. */
const char *path_basename(const char *path);
/* As in .gitignore, except that * also crosses folders. */
bool pattern_matches_path(const char *pattern, const char *path);
/* For the start of main: makes fresh memory cheaper, where the system allows. */
void program_prepare_heap(void);
/* Differs between two builds of the program. */
uint64_t program_stamp(void);
/* Where a file of share/ is, in a build folder or installed. The caller frees it. */
char *share_path(const char *relative);

#endif
