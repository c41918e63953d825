/* Starts git itself, for what libgit2 cannot do: above all, to run filters such as Git LFS. */
#include "config.h"

#include "internal.h"

struct process_spec git_program_spec(const char *git_folder, const char *work_tree,
				     const char *index, struct arena *arena)
{
	static const char *const overrides[] = {
		/* Hooks and the file monitor may be a project's code. */
		"core.hooksPath=/dev/null",
		"core.fsmonitor=",
		/* With a server that cannot exist, Git LFS leaves the pointer of what it lacks. */
		"lfs.url=file:///dev/null",
		"lfs.standalonetransferagent=",
		"lfs.skipdownloaderrors=true",
	};
	struct process_spec spec = { .folder = work_tree };

	WORDS_ADD(&spec.words, arena, "git", "--no-optional-locks", "--no-replace-objects");
	for (size_t i = 0; i < COUNT_OF(overrides); i++)
		WORDS_ADD(&spec.words, arena, "-c", overrides[i]);
	/* All three places are given, since a hook that calls sooner passes on its own. */
	WORDS_ADD(&spec.environment, arena, arena_format(arena, "GIT_DIR=%s", git_folder),
		  arena_format(arena, "GIT_WORK_TREE=%s", work_tree),
		  arena_format(arena, "GIT_INDEX_FILE=%s", index));
	/* A partial clone would fetch the objects that it lacks. */
	WORDS_ADD(&spec.environment, arena, "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1",
		  "LANGUAGE=en");
	return spec;
}
