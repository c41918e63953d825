/* Exports to files. Each export prompts for a name, and asks before it replaces a file. */
#ifndef SOONER_TUI_APP_CHART_EXPORT_H
#define SOONER_TUI_APP_CHART_EXPORT_H

#include "app.h"

/* As SVG and CSV: the whole curves, whatever the zoom and baseline. Copies what it needs. */
void chart_export(struct app *app, const struct chart *chart, const char *title);
/* Offers stem and suffix as the name. Copies the text. */
void text_export(struct app *app, const char *stem, const char *suffix, const char *text);

/* For a prompt that asks "(y/n)". */
bool answer_is_yes(const char *text);

#endif
