/* Orders that were made elsewhere. Each is a strategy named @FILE. */
#ifndef SOONER_ORDER_FILE_H
#define SOONER_ORDER_FILE_H

#include "sooner/strategy.h"

enum { MOST_ORDER_FILES = 64 };

/* name is @FILE. A file is read once, and its strategy lasts as long as the program. */
int order_file_find(const struct strategy **out, const char *name, struct error *err);
/* Those that have been read, in that order. NULL past the last. */
const struct strategy *order_file_at(size_t index);

/*
 * A sentence on the names in the strategy's file that stand for none of the tests. NULL if there
 * are none, and for any other strategy. Without quotes it gives only line numbers.
 */
const char *order_file_unknown(const struct strategy *strategy, struct text_list tests, bool quotes,
			       struct arena *arena);

/* The length of the first name in a list of strategies. Only a file's name may hold spaces. */
size_t strategy_name_length(const char *list);

#endif
