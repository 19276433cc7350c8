/* The window's commands, a table for each concern. Menus, keys, buttons, D-Bus and tests all reach them as actions. */
#pragma once

#include "ui/model/navigation.h"
#include "ui/window/window-private.h"

/* What must hold for a command to act. */
typedef enum {
  OPEN = 1 << 0,     /* there is a picture */
  READY = 1 << 1,    /* the timeline is final */
  SETTLED = 1 << 2,  /* and the picture has caught up with it */
  AHEAD = 1 << 3,    /* there are steps after this one */
  BEHIND = 1 << 4,   /* and before it */
  PIPELINE = 1 << 5, /* the steps are rewrites, not files */
  FILES = 1 << 6,    /* the graph came from a file */
  NODE = 1 << 7,     /* one is selected */
  CHANGES = 1 << 8,  /* the picture marks some */
  IN_BODY = 1 << 9,
  BUSY = 1 << 10,
  CULPRIT = 1 << 11,
  UNDOABLE = 1 << 12,
  RESUMABLE = 1 << 13,
  RULES = 1 << 14, /* the user has loaded some */
  REDOABLE = 1 << 15,
  EDITED = 1 << 16,   /* the model has edits */
  GAINED = 1 << 17,   /* there is a result from before they last changed */
  MEASURED = 1 << 18, /* no measurement is under way */
  SERIES = 1 << 19,
  TOUCH_AHEAD = 1 << 20, /* a later step touches the selection */
  TOUCH_BEHIND = 1 << 21,
  HAS_BACK = 1 << 22, /* there is a place to go back to */
  HAS_FORWARD = 1 << 23,
  EDITABLE = READY | PIPELINE,
} PlNeed;

/* One of the first four functions is set. */
typedef struct {
  const char *name, *parameter;
  PlNeed needs;
  void (*activate) (PlWindow *self, GVariant *parameter);
  void (*on_window) (PlWindow *self);
  void (*on_document) (PlDocument *document);
  void (*with_text) (PlDocument *document, const char *text);
  GVariant *(*state) (const PlDocument *document); /* may be NULL */
} PlCommand;

/* Each ends with a NULL name. */
extern const PlCommand pl_step_commands[], pl_view_commands[], pl_edit_commands[], pl_file_commands[],
    pl_help_commands[], pl_cost_commands[], pl_value_commands[];

static inline const char *
text_of (GVariant *parameter)
{
  return g_variant_get_string (parameter, NULL);
}

static inline guint
index_of (const char *const *names, GVariant *name, guint otherwise)
{
  for (guint i = 0; names[i] != NULL; i++)
    if (g_str_equal (names[i], text_of (name)))
      return i;
  return otherwise;
}

static inline PlCanvas *
canvas_of (PlWindow *self)
{
  return pl_stage_canvas (self->stage);
}
