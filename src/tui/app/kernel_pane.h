/* The pane with the kernel's settings, which Compare and Churn share. */
#ifndef SOONER_TUI_APP_KERNEL_PANE_H
#define SOONER_TUI_APP_KERNEL_PANE_H

#include "app.h"

/* Whether a strategy that is on uses the kernel. */
bool kernel_is_used(const struct app *app);
void kernel_reset(struct app *app);

/* The members of a struct pane. */
void kernel_draw(struct app *app, const struct panel *panel);
struct list *kernel_list(struct app *app);
void kernel_text(struct buffer *out, struct app *app, size_t row);
void kernel_describe(struct app *app);
void kernel_move(struct app *app, int steps);

#endif
