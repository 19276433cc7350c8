/* One text, a graph or rules, with its file. Soon after each change it is diagnosed in the background, and a fault is
 * marked in place.
 *
 * The signal "diagnosed" carries a PlEditorCause, and comes only while the text is still the one that was diagnosed.
 * "saved" carries whether it was, and "failed" a message about a file. "retitled" follows the name and the * in it. */
#pragma once

#include "ui/model/typed-text.h"

#include <adwaita.h>

#define PL_TYPE_EDITOR (pl_editor_get_type ())
G_DECLARE_FINAL_TYPE (PlEditor, pl_editor, PL, EDITOR, GtkBox)

typedef enum { PL_EDITOR_LOADED, PL_EDITOR_CHANGED } PlEditorCause;

/* It is hidden while it has no text. */
PlEditor *pl_editor_new (PlTextKind kind);

/* These three drop the text that it had. */
void pl_editor_start (PlEditor *self, const char *text);
void pl_editor_load (PlEditor *self, const char *path);
void pl_editor_close (PlEditor *self);
/* As if typed at the end, where the cursor then is. */
void pl_editor_append (PlEditor *self, const char *text);

/* To `path`, or with NULL to its own file; if it has none, it asks. */
void pl_editor_save (PlEditor *self, const char *path);
void pl_editor_save_as (PlEditor *self);

/* Free both. */
char *pl_editor_text (PlEditor *self);
char *pl_editor_name (PlEditor *self);
/* NULL unless it has a file. */
const char *pl_editor_path (PlEditor *self);
gboolean pl_editor_is_open (PlEditor *self);
gboolean pl_editor_is_modified (PlEditor *self);
gboolean pl_editor_is_broken (PlEditor *self);
