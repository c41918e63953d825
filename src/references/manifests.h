/* What files such as go.mod, Cargo.toml and pytest.ini say about the tests below them. */
#ifndef SOONER_REFERENCES_MANIFESTS_H
#define SOONER_REFERENCES_MANIFESTS_H

#include "sooner/references.h"
#include "sooner/syntax.h"

struct manifest {
	size_t folder_length;	     /* of its folder's path with the last slash; 0 at the top */
	const char *project;	     /* NULL if it gives no name */
	struct names files, folders; /* where tests are looked for; empty if it does not say */
};

/* Each is read when first needed. Start it with the first three members set. */
struct manifests {
	struct repo *repo;
	const struct file_list *old_files;
	const struct change_list *changes;
	struct index_map changed;   /* in changes, by the hash of the new path */
	struct index_map by_folder; /* in items, for one language */
	VEC(struct manifest *) items;
};

/* The nearest above a file that has any of the language's settings; else an empty one. */
int manifest_for(const struct manifest **out, struct manifests *manifests, const char *path,
		 const struct names *conventions, struct error *err);
void manifests_release(struct manifests *manifests);

#endif
