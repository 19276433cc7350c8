/* The pane beside the picture in which a graph and rules are typed. Each text that can be read goes to the document,
 * which runs the passes again. The signal "opened" carries the PlTextKind of a text that has come to the front. */
#pragma once

#include "ui/model/typed-text.h"
#include "ui/panel.h"

#define PL_TYPE_TEXT_PANE (pl_text_pane_get_type ())
G_DECLARE_FINAL_TYPE (PlTextPane, pl_text_pane, PL, TEXT_PANE, PlPanel)

/* These two replace the text of their kind, so ask pl_text_pane_may_drop () first. `options` and `setup` may be NULL.
 */
void pl_text_pane_start_graph (PlTextPane *self, const char *text, const PlOptions *options, const PlCheckSetup *setup);
void pl_text_pane_load (PlTextPane *self, PlTextKind kind, const char *path);

/* Brings the graph's text to the front; FALSE if there is none. */
gboolean pl_text_pane_show_graph (PlTextPane *self);
/* The rules that are open, else the last file of them that was loaded, else an example. */
void pl_text_pane_show_rules (PlTextPane *self);
/* Adds a rule with this match to those that are open, and leaves the cursor at its replacement. */
void pl_text_pane_add_rule (PlTextPane *self, const char *match);

/* The text in front, if any, to `path` or else to its own file. */
void pl_text_pane_save (PlTextPane *self, const char *path);

/* TRUE if the text of this kind has no unsaved changes. Otherwise it asks the user, and once they have saved or
 * discarded the changes it closes the text and activates `action`. That may be NULL, and `parameter` NULL or floating.
 */
gboolean pl_text_pane_may_drop (PlTextPane *self, PlTextKind kind, const char *action, GVariant *parameter);

/* Whether the passes use rules that no file of the user's holds. */
gboolean pl_text_pane_has_draft_rules (PlTextPane *self);
