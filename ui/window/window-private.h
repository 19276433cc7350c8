/* What the files of PlWindow share. */
#pragma once

#include "ui/canvas/stage.h"
#include "ui/panels/lesson-panel.h"
#include "ui/text/text-pane.h"
#include "ui/window/window.h"

struct _PlWindow {
  AdwApplicationWindow parent;
  PlDocument *document; /* NULL once the window is closed */

  AdwWindowTitle *title;
  AdwToastOverlay *toasts;
  AdwFlap *left, *right;
  AdwBin *welcome;
  GtkStack *pages, *panels;
  GtkStackPage *lesson_page, *passes_page;
  GtkWidget *sidebar_button, *problem_banner, *culprit_banner, *stale_banner;
  GtkLabel *problem, *culprit;
  GtkSpinner *spinner;
  PlStage *stage;
  PlLessonPanel *lesson;
  PlTextPane *text;

  AdwToast *toast;                                            /* may be NULL: the one on show */
  GtkFileChooserNative *chooser;                              /* may be NULL */
  void (*take_path) (PlDocument *document, const char *path); /* what the chooser is for */
  gboolean shows_welcome;
  gboolean is_leaving_lesson; /* for a model that is being opened */
};

/* ---- window.c ---- */

void pl_window_notify (PlWindow *self, const char *text);
void pl_window_show_welcome (PlWindow *self);

/* ---- window-actions.c ---- */

void pl_window_init_actions (PlWindow *self);
void pl_window_update_actions (PlWindow *self);
void pl_window_remove_actions (PlWindow *self);

/* ---- commands-cost.c ---- */

/* Opens a window on a series, tinted by its error. */
void pl_window_show_comparison (PlWindow *self, const PlOpening *opening);

/* ---- window-edits.c ---- */

void pl_window_init_edits (PlWindow *self);
void pl_window_save_edits (PlWindow *self);
void pl_window_show_gain (PlWindow *self);
/* If there are unsaved edits, asks about them and returns TRUE. Once they are discarded it activates `action`, with the
 * floating `parameter`, which may be NULL. */
gboolean pl_window_ask_about_edits (PlWindow *self, const char *action, GVariant *parameter);

/* ---- window-export.c ---- */

void pl_window_ask_about_export (PlWindow *self, const char *path, const char *doubt);

/* ---- window-files.c ---- */

void pl_window_init_drop (PlWindow *self);
void pl_window_choose_models (PlWindow *self);
/* Asks for a file with one of these space-separated suffixes, and passes the path to `read`. */
void pl_window_choose_file (PlWindow *self, const char *title, const char *kind, const char *suffixes,
                            void (*read) (PlDocument *, const char *path));
void pl_window_choose_rules (PlWindow *self);
void pl_window_choose_inputs (PlWindow *self);
void pl_window_choose_input_folder (PlWindow *self);
/* Asks where to write, and passes the path to `write`. `tag` and `extension` end the name that it suggests. */
void pl_window_choose_output (PlWindow *self, const char *title, const char *tag, const char *extension,
                              void (*write) (PlDocument *, const char *path));

/* ---- window-rules.c ---- */

/* `tests` holds PlRuleTest. */
void pl_window_show_rule_tests (PlWindow *self, GPtrArray *tests);

/* ---- window-text.c ---- */

void pl_window_init_text (PlWindow *self);
void pl_window_new_graph (PlWindow *self);

/* ---- window-keys.c ---- */

void pl_window_init_keys (PlWindow *self);
void pl_window_show_keys (PlWindow *self);
