/* The cargo runner, as cargo.c, which builds and lists, and cargo_run.c share it. */
#ifndef RUNNER_CARGO_H
#define RUNNER_CARGO_H

#include "harness.h"

/* Only a program with Rust's own harness, libtest, has cases. The others are one test each. */
enum cargo_kind { CARGO_LIBTEST, CARGO_CUSTOM, CARGO_DOC };

/* What "cargo test" would start. The harness's own is an array of these, by group. */
struct cargo_program {
	const char *id; /* as in cargo-nextest. A case is named ID#CASE */
	enum cargo_kind kind;
	const char *folder;
	struct words words, environment; /* for libtest, the words lack all filters */
	size_t threads;			 /* that the user asks for, or 0 */
};

struct process_spec cargo_spec(struct harness *harness, const struct cargo_program *program,
			       struct arena *arena);
int cargo_run(struct outcome *out, struct slot *slot, uint32_t test, uint32_t upcoming,
	      struct error *err);
int cargo_run_batch(struct slot *slot, const uint32_t *tests, size_t count, struct error *err);

#endif
