/* Which column of a history table plays which role. */
#ifndef FORMATS_COLUMNS_H
#define FORMATS_COLUMNS_H

#include "table.h"

/* Every table has the first three. */
enum column_role {
	COLUMN_CYCLE,
	COLUMN_TEST,
	COLUMN_VERDICT,
	COLUMN_DURATION,
	COLUMN_DATE,
	COLUMN_COMMIT,
	COLUMN_BASE,
	COLUMN_CLASS,
	COLUMN_ROLE_COUNT
};

struct history_columns {
	const char *chosen[COLUMN_ROLE_COUNT]; /* the header given by import.column, or NULL */
	uint32_t index[COLUMN_ROLE_COUNT];     /* NO_INDEX where the table has none */
	double unit_seconds;		       /* of the durations */
};

/* settings may be NULL, and must outlive the columns. */
int columns_init(struct history_columns *columns, const struct settings *settings,
		 struct error *err);
/* How many roles the row has a header for. */
int columns_score(const struct history_columns *columns, struct table_row row);
int columns_find(struct history_columns *columns, struct table_row header, struct error *err);
const char *column_role_name(enum column_role role);

#endif
