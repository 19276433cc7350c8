/* The window's frame: its pages, title and banners. */
#include "ui/window/window-private.h"

#include "ui/inspector/inspector.h"
#include "ui/panels/cost-panel.h"
#include "ui/panels/near-miss-panel.h"
#include "ui/panels/outline-panel.h"
#include "ui/panels/passes-panel.h"
#include "ui/panels/timeline-panel.h"
#include "ui/panels/transport.h"
#include "ui/panels/welcome.h"
#include "ui/parts.h"

enum { TOAST_SECONDS = 3, READING_CHARACTERS_PER_SECOND = 20 };

G_DEFINE_FINAL_TYPE (PlWindow, pl_window, ADW_TYPE_APPLICATION_WINDOW)

static void
forget_toast (PlWindow *self)
{
  g_clear_weak_pointer (&self->toast);
}

/* A toast on show gets the new text: libadwaita 1.2 can crash if one is dismissed as it slides in. */
void
pl_window_notify (PlWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  if (self->toast != NULL) {
    adw_toast_set_title (g_object_ref (self->toast), markup);
  } else {
    g_set_weak_pointer (&self->toast, adw_toast_new (markup));
    g_signal_connect_object (self->toast, "dismissed", G_CALLBACK (forget_toast), self, G_CONNECT_SWAPPED);
  }
  adw_toast_set_timeout (self->toast, MAX (TOAST_SECONDS, strlen (text) / READING_CHARACTERS_PER_SECOND));
  adw_toast_overlay_add_toast (self->toasts, self->toast);
}

static void
show_title (PlWindow *self, gboolean is_open)
{
  const PlDocument *document = self->document;
  const char *title =
      is_open
          ? document->replica->source->titles->pdata[pl_source_file_of (document->replica->source, document->range.to)]
          : "Passlens";
  g_autofree char *subtitle = NULL;

  if (is_open) {
    guint loaded = document->timeline->steps[0].n_operators,
          now = document->timeline->steps[document->range.to].n_operators;
    if (now == loaded)
      subtitle = g_strdup_printf ("%'u operator%s", now, now == 1 ? "" : "s");
    else
      subtitle = g_strdup_printf ("%'u → %'u operator%s", loaded, now, now == 1 ? "" : "s");
  }
  gtk_window_set_title (GTK_WINDOW (self), title);
  adw_window_title_set_title (self->title, title);
  adw_window_title_set_subtitle (self->title, subtitle != NULL ? subtitle : "");
}

static void
show_banners (PlWindow *self, gboolean is_open)
{
  const PlDocument *document = self->document;
  const PlOutcome *whole = is_open ? pl_checks_whole (document->checks) : NULL;
  guint culprit = whole != NULL ? whole->step : 0;

  /* A label limits the lines of each paragraph, so a long list has to be one. */
  g_autofree char *problem = document->problem != NULL ? g_strdelimit (g_strdup (document->problem), "\n", ' ') : NULL;
  if (g_strcmp0 (gtk_label_get_label (self->problem), problem) != 0)
    pl_label_show (self->problem, problem);
  gtk_widget_set_visible (self->problem_banner, document->problem != NULL);
  gtk_widget_set_visible (self->stale_banner, is_open && document->is_stale);
  /* In a lesson, it would give the answer away. */
  gtk_widget_set_visible (self->culprit_banner, culprit > 0 && !gtk_stack_page_get_visible (self->lesson_page));
  if (culprit > 0 && pl_document_is_series (document))
    pl_label_printf (self->culprit, "%s", whole->message);
  else if (culprit > 0)
    pl_label_printf (self->culprit, "Step %'u changes the results: %s at %s.", culprit,
                     pl_timeline_run_of (document->timeline, culprit)->title, document->timeline->steps[culprit].title);
}

static void
show_page (PlWindow *self, gboolean is_open)
{
  gboolean is_loading = !is_open && pl_document_is_loading (self->document),
           was_open = gtk_widget_get_visible (self->sidebar_button);

  if (!is_open && !is_loading && self->shows_welcome && adw_bin_get_child (self->welcome) == NULL)
    adw_bin_set_child (self->welcome, g_object_new (PL_TYPE_WELCOME, NULL));
  gtk_stack_set_visible_child_name (self->pages, is_open ? "workbench" : is_loading ? "loading" : "welcome");
  gtk_spinner_set_spinning (self->spinner, is_loading);
  gtk_widget_set_visible (self->sidebar_button, is_open);
  if (is_open && !was_open && !gtk_widget_grab_focus (GTK_WIDGET (self->text)))
    gtk_widget_grab_focus (GTK_WIDGET (pl_stage_canvas (self->stage)));
}

static void
on_changed (PlWindow *self, PlChanged what)
{
  const PlDocument *document = self->document;

  if (what & PL_CHANGED_SOURCE) {
    self->shows_welcome = FALSE;
    gtk_stack_page_set_visible (self->passes_page, !pl_document_is_series (document));
    if (self->is_leaving_lesson) {
      self->is_leaving_lesson = FALSE;
      pl_lesson_panel_close (self->lesson);
      gtk_stack_page_set_visible (self->lesson_page, FALSE);
      gtk_stack_set_visible_child_name (self->panels, "timeline");
    }
    if (!gtk_stack_page_get_visible (self->lesson_page))
      pl_welcome_remember (document->replica->source->paths);
  }
  gboolean is_open = document->replica != NULL && !self->shows_welcome;
  show_page (self, is_open);
  show_title (self, is_open);
  show_banners (self, is_open);
  pl_window_update_actions (self);
}

void
pl_window_show_welcome (PlWindow *self)
{
  self->shows_welcome = TRUE;
  on_changed (self, PL_CHANGED_STATUS);
}

static void
on_lesson_started (PlWindow *self)
{
  self->is_leaving_lesson = FALSE;
  gtk_stack_page_set_visible (self->lesson_page, TRUE);
  gtk_stack_set_visible_child_name (self->panels, "lesson");
  adw_flap_set_reveal_flap (self->left, TRUE);
}

static void
pl_window_dispose (GObject *object)
{
  PlWindow *self = PL_WINDOW (object);

  if (self->document != NULL) {
    g_signal_handlers_disconnect_by_data (self->document, self);
    pl_window_remove_actions (self);
  }
  if (self->chooser != NULL)
    gtk_native_dialog_hide (GTK_NATIVE_DIALOG (self->chooser));
  g_clear_object (&self->chooser);
  forget_toast (self);
  G_OBJECT_CLASS (pl_window_parent_class)->dispose (object);
  g_clear_object (&self->document);
}

static void
pl_window_class_init (PlWindowClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_window_dispose;
  g_type_ensure (PL_TYPE_COST_PANEL);
  g_type_ensure (PL_TYPE_NEAR_MISS_PANEL);
  g_type_ensure (PL_TYPE_INSPECTOR);
  g_type_ensure (PL_TYPE_LESSON_PANEL);
  g_type_ensure (PL_TYPE_OUTLINE_PANEL);
  g_type_ensure (PL_TYPE_PASSES_PANEL);
  g_type_ensure (PL_TYPE_STAGE);
  g_type_ensure (PL_TYPE_TEXT_PANE);
  g_type_ensure (PL_TYPE_TIMELINE_PANEL);
  g_type_ensure (PL_TYPE_TRANSPORT);
  pl_widget_class_set_template (class, "window");
  pl_widget_class_bind (class, PlWindow, title);
  pl_widget_class_bind (class, PlWindow, toasts);
  pl_widget_class_bind (class, PlWindow, left);
  pl_widget_class_bind (class, PlWindow, right);
  pl_widget_class_bind (class, PlWindow, welcome);
  pl_widget_class_bind (class, PlWindow, pages);
  pl_widget_class_bind (class, PlWindow, panels);
  pl_widget_class_bind (class, PlWindow, lesson_page);
  pl_widget_class_bind (class, PlWindow, passes_page);
  pl_widget_class_bind (class, PlWindow, sidebar_button);
  pl_widget_class_bind (class, PlWindow, problem_banner);
  pl_widget_class_bind (class, PlWindow, culprit_banner);
  pl_widget_class_bind (class, PlWindow, stale_banner);
  pl_widget_class_bind (class, PlWindow, problem);
  pl_widget_class_bind (class, PlWindow, culprit);
  pl_widget_class_bind (class, PlWindow, spinner);
  pl_widget_class_bind (class, PlWindow, stage);
  pl_widget_class_bind (class, PlWindow, lesson);
  pl_widget_class_bind (class, PlWindow, text);
}

static void
pl_window_init (PlWindow *self)
{
  self->document = pl_document_new ();
  self->shows_welcome = self->is_leaving_lesson = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  pl_panel_attach_all (GTK_WIDGET (self), self->document);
  g_signal_connect_swapped (self->document, "changed", G_CALLBACK (on_changed), self);
  g_signal_connect_swapped (self->document, "notice", G_CALLBACK (pl_window_notify), self);
  g_signal_connect_swapped (self->document, "doubted", G_CALLBACK (pl_window_ask_about_export), self);
  g_signal_connect_swapped (self->document, "rules-tested", G_CALLBACK (pl_window_show_rule_tests), self);
  g_signal_connect_swapped (self->document, "compared", G_CALLBACK (pl_window_show_comparison), self);
  g_signal_connect_swapped (self->lesson, "started", G_CALLBACK (on_lesson_started), self);
  pl_window_init_text (self);
  pl_window_init_actions (self);
  pl_window_init_keys (self);
  pl_window_init_edits (self);
  pl_window_init_drop (self);
}

PlWindow *
pl_window_new (GtkApplication *application)
{
  return g_object_new (PL_TYPE_WINDOW, "application", application, NULL);
}
