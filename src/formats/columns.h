/* Which column of a history table plays which role. */
#ifndef FORMATS_COLUMNS_H
#define FORMATS_COLUMNS_H

#include "table.h"

/* Every table has the first three. */
enum role {
	ROLE_CYCLE,
	ROLE_TEST,
	ROLE_VERDICT,
	ROLE_DURATION,
	ROLE_DATE,
	ROLE_COMMIT,
	ROLE_CLASS,
	ROLE_COUNT
};

struct columns {
	const char *chosen[ROLE_COUNT]; /* the header given by import.column, or NULL */
	uint32_t index[ROLE_COUNT];	/* NO_INDEX where the table has none */
	double unit_seconds;		/* of the durations */
};

/* settings may be NULL, and must outlive the columns. */
int columns_init(struct columns *columns, const struct settings *settings, struct error *err);
/* How many roles the row has a header for. */
int columns_score(const struct columns *columns, struct table_row row);
int columns_find(struct columns *columns, struct table_row header, struct error *err);
const char *role_name(enum role role);

#endif
