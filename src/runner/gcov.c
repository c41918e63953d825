/* Gathers the counters of programs built with --coverage. gcov reads those of unknown versions. */
#include "config.h"

#include "native.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Few enough for any system's command line. */
enum { FILES_PER_CALL = 200 };

static int read_notes(const struct gcov_notes **out, struct native_cache *cache, const char *path,
		      uint32_t stamp, struct error *err)
{
	struct source_search search = { cache, path };
	struct source_finder finder = { native_find_source, &search };
	struct buffer text = { 0 };
	int rc = file_read(&text, path, COUNTERS_LIMIT_BYTES, err);
	struct bytes file = bytes_of(text.data, text.length);

	if (rc == 0 && gcov_version_is_known(file) && gcov_stamp(file) != stamp)
		rc = fail(
			err, ERR_FORMAT,
			"%s is not from the build that the test ran; build all of the tests again",
			path);
	else if (rc == 0 && gcov_notes_read(out, file, finder, &cache->arena, err) < 0)
		rc = fail_within(err, "%s", path);
	buffer_release(&text);
	return rc;
}

/* The stamp is part of the key, since a test's command may compile an object anew. */
static int find_notes(const struct gcov_notes **out, struct native_cache *cache, const char *path,
		      uint32_t stamp, struct error *err)
{
	char *key = xformat("%x %s", stamp, path);
	int rc = 0;

	pthread_mutex_lock(&cache->lock);

	uint32_t index = names_add(&cache->notes_keys, key);

	if (index == cache->notes.count)
		VEC_PUSH(cache->notes, NULL);
	if (!cache->notes.items[index])
		rc = read_notes(&cache->notes.items[index], cache, path, stamp, err);
	*out = cache->notes.items[index];
	pthread_mutex_unlock(&cache->lock);
	free(key);
	return rc;
}

/* NULL unless the user has chosen one. */
static const char *chosen_gcov(void)
{
	const char *program = getenv("GCOV");

	return program && *program ? program : NULL;
}

/* A counter file lies in the test's folder under its object's whole path. */
static int read_counters(struct gathering *gathering, const char *path, struct words *for_gcov,
			 struct error *err)
{
	struct arena *arena = &gathering->slot->arena;
	const char *link =
		arena_format(arena, "%.*s.gcno", (int)(strlen(path) - strlen(".gcda")), path);
	const char *notes_path = link + strlen(gathering->folder);
	const struct gcov_notes *notes;

	if (!file_exists(notes_path))
		return 0;
	if (file_read(&gathering->file, path, COUNTERS_LIMIT_BYTES, err) < 0)
		return -1;

	struct bytes file = bytes_of(gathering->file.data, gathering->file.length);

	/* A process that was killed as it began to write leaves an empty file. */
	if (!file.left)
		return 0;
	if (chosen_gcov() || !gcov_version_is_known(file)) {
		/* gcov wants the notes beside the counters. */
		if (symlink(notes_path, link) == 0)
			WORDS_ADD(for_gcov, arena, path);
		return 0;
	}
	gathering->has_counters = true;
	if (find_notes(&notes, gathering->cache, notes_path, gcov_stamp(file), err) < 0)
		return -1;
	if (gcov_counters_read(&gathering->lines, notes, file, err) < 0)
		return fail_within(err, "%s", notes_path);
	return 0;
}

int gcov_gather(struct gathering *gathering, const struct names *files, struct error *err)
{
	struct arena *arena = &gathering->slot->arena;
	struct words for_gcov = { 0 };

	for (size_t i = 0; i < files->count; i++)
		if (text_ends_with(files->items[i], ".gcda") &&
		    read_counters(gathering, files->items[i], &for_gcov, err) < 0)
			return -1;
	for (size_t done = 0; done < for_gcov.count; done += FILES_PER_CALL) {
		struct words words = { 0 };

		WORDS_ADD(&words, arena, chosen_gcov() ? chosen_gcov() : "gcov", "--json-format",
			  "--stdout");
		words_add(&words, arena, for_gcov.items + done,
			  MIN(for_gcov.count - done, FILES_PER_CALL));
		if (native_run_tool(
			    gathering, words,
			    "read the counters with gcov (GCOV must name the one that belongs to "
			    "the compiler; leave it unset for Clang)",
			    err) < 0)
			return -1;
	}
	return 0;
}
