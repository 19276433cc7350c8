/* The text pane's place in the window. */
#include "ui/window/window-private.h"

/* There is room for three panes beside the picture only on a wide screen. A graph is typed to watch the steps, and a
 * rule to read its verdicts. */
static void
on_opened (PlWindow *self, PlTextKind kind)
{
  enum { ROOM_FOR_ALL = 1800 };

  if (gtk_widget_get_width (GTK_WIDGET (self)) < ROOM_FOR_ALL) {
    adw_flap_set_reveal_flap (self->left, kind == PL_TEXT_GRAPH);
    adw_flap_set_reveal_flap (self->right, kind == PL_TEXT_RULES);
  }
}

/* A lesson keeps its window, since its next page would replace the graph. */
static void
on_graph_drafted (PlWindow *self, const char *text)
{
  gboolean is_in_lesson = gtk_stack_page_get_visible (self->lesson_page);
  PlWindow *target = is_in_lesson ? pl_window_new (gtk_window_get_application (GTK_WINDOW (self))) : self;

  if (!pl_text_pane_may_drop (target->text, PL_TEXT_GRAPH, "win.edit-graph", NULL))
    return;
  pl_text_pane_start_graph (target->text, text, self->document->replica->options, &self->document->setup);
  gtk_window_present (GTK_WINDOW (target));
}

static gboolean
on_close_request (PlWindow *self)
{
  return !pl_text_pane_may_drop (self->text, PL_TEXT_GRAPH, "window.close", NULL)
         || !pl_text_pane_may_drop (self->text, PL_TEXT_RULES, "window.close", NULL);
}

void
pl_window_init_text (PlWindow *self)
{
  g_signal_connect_swapped (self->text, "opened", G_CALLBACK (on_opened), self);
  g_signal_connect_swapped (self->document, "drafted::graph", G_CALLBACK (on_graph_drafted), self);
  g_signal_connect_object (self->document, "drafted::rule", G_CALLBACK (pl_text_pane_add_rule), self->text,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
}

void
pl_window_new_graph (PlWindow *self)
{
  if (pl_window_ask_about_edits (self, "win.new-graph", NULL)
      || !pl_text_pane_may_drop (self->text, PL_TEXT_GRAPH, "win.new-graph", NULL))
    return;
  self->is_leaving_lesson = TRUE;
  pl_text_pane_start_graph (self->text, pl_text_template (PL_TEXT_GRAPH), NULL, NULL);
}
