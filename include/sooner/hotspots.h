/* The units that a stretch of history changed most often. */
#ifndef SOONER_HOTSPOTS_H
#define SOONER_HOTSPOTS_H

#include "sooner/pair.h"

/* A unit is known by its path and name, so one that is renamed or moved starts anew. */
struct hot_spot {
	const char *path, *name;
	/* The pairs that changed it, each as the index of its newer version; rising, never none. */
	const uint32_t *changes;
	size_t change_count;
	double diversity; /* summed over those */
	bool is_deleted;  /* by a later pair */
};

/* By the number of changes, then by diversity. Adding or deleting a unit does not count. */
struct hot_spots {
	const struct version *versions;
	size_t pair_count;
	const struct hot_spot *items;
	size_t count;
};

/*
 * Compares the last most_pairs pairs of a timeline that is not empty. The working tree counts only
 * if it differs. The result points into the timeline too.
 */
int hot_spots_find(struct hot_spots *out, struct workspace *workspace,
		   const struct timeline *timeline, size_t most_pairs,
		   const struct settings *settings, struct arena *arena, struct progress *progress,
		   struct error *err);

static inline struct range hot_spot_latest(const struct hot_spots *spots,
					   const struct hot_spot *spot)
{
	const struct version *newer = &spots->versions[spot->changes[spot->change_count - 1]];

	return (struct range){ newer[-1], newer[0] };
}

#endif
