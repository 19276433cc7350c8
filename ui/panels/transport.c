#include "ui/panels/transport.h"

#include "ui/panels/scrubber.h"
#include "ui/panels/setting-entry.h"
#include "ui/parts.h"

#include <string.h>

/* Work that ends sooner than this shows no progress, which would only flicker. */
enum { QUIET_MS = 180 };

struct _PlTransport {
  PlPanel parent;
  GtkStack *status;
  GtkLabel *position, *activity, *summary, *explanation, *setup;
  PlSettingEntry *tolerance;
  GtkProgressBar *progress;
  GtkImage *icon;
  GtkWidget *culprit;
};

G_DEFINE_FINAL_TYPE (PlTransport, pl_transport, PL_TYPE_PANEL)

static void
show_position (PlTransport *self, const PlDocument *document)
{
  guint is_series = pl_document_is_series (document), last = document->timeline->last + is_series;
  g_autofree char *longest = g_strdup_printf ("Step %'u of %'u", last, last);

  if (document->hides_steps_ahead)
    pl_label_printf (self->position, "Step %'u", document->range.to);
  else
    pl_label_printf (self->position, "%s %'u of %'u", is_series ? "File" : "Step", document->range.to + is_series,
                     last);
  gtk_label_set_width_chars (self->position, (int) strlen (longest) - 1);
}

static void
show_verdict (PlTransport *self, const PlDocument *document)
{
  static const PlOutcome unchecked = { PL_UNKNOWN, .message = "The numbers have not been checked." };
  const PlOutcome *whole = pl_checks_whole (document->checks);

  whole = whole != NULL ? whole : &unchecked;
  gtk_label_set_label (self->summary, whole->status == PL_SAME
                                          ? (pl_document_n_edits (document) > 0 ? "Rewrites hold" : "Numbers hold")
                                      : whole->status == PL_DIFFERS ? "Numbers differ"
                                                                    : "Numbers unknown");
  gtk_image_set_from_icon_name (self->icon, pl_outcome_icon (whole));
  pl_widget_set_tone (gtk_widget_get_parent (GTK_WIDGET (self->icon)), pl_outcome_tone (whole));
  pl_label_show (self->explanation, whole->message);
  gtk_widget_set_visible (self->culprit, whole->step > 0);
}

static void
show_setup (PlTransport *self, const PlCheckSetup *setup)
{
  g_autoptr (GString) names = g_string_new (NULL);
  char tolerance[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (tolerance, sizeof tolerance, "%g", setup->tolerance);
  pl_setting_entry_set_value (self->tolerance, setup->has_tolerance ? tolerance : "");
  for (char **path = setup->inputs; path != NULL && *path != NULL; path++) {
    g_autofree char *name = g_path_get_basename (*path);
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", name);
  }
  if (names->len > 0)
    pl_label_printf (self->setup, "Inputs: %s", names->str);
  else
    pl_label_printf (self->setup, "Random inputs, seed %u", setup->seed);
}

static void
on_tolerance_entered (GtkWidget *entry, const char *text)
{
  gtk_widget_activate_action (entry, "win.tolerance", "s", text);
}

static void
show_status (PlTransport *self, const PlDocument *document)
{
  const PlJob *job = pl_document_activity (document);
  gboolean is_busy = job != NULL && pl_job_age (job) >= QUIET_MS;

  if (is_busy) {
    gtk_label_set_label (self->activity, job->type->activity);
    if (pl_job_fraction (job) < 0)
      gtk_progress_bar_pulse (self->progress);
    else
      gtk_progress_bar_set_fraction (self->progress, pl_job_fraction (job));
  }
  /* An open popover stays through a quick check. */
  gboolean has_verdict = !document->hides_steps_ahead && document->timeline->last > pl_document_n_edits (document)
                         && (!pl_document_is_checking (document) || gtk_widget_get_mapped (GTK_WIDGET (self->setup)));
  gboolean awaits_request = has_verdict && !pl_document_is_checking (document)
                            && pl_checks_whole (document->checks) == NULL && pl_document_checks_on_request (document);
  gtk_stack_set_visible_child_name (self->status, is_busy          ? "busy"
                                                  : awaits_request ? "unchecked"
                                                  : has_verdict    ? "checked"
                                                                   : "none");
}

static void
pl_transport_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlTransport *self = PL_TRANSPORT (panel);

  if (document->timeline == NULL)
    return;
  if (what & (PL_CHANGED_TIMELINE | PL_CHANGED_STEP))
    show_position (self, document);
  if (what & (PL_CHANGED_TIMELINE | PL_CHANGED_CHECKS)) {
    show_verdict (self, document);
    show_setup (self, &document->setup);
  }
  show_status (self, document);
}

static void
pl_transport_class_init (PlTransportClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_transport_update;
  g_type_ensure (PL_TYPE_SCRUBBER);
  g_type_ensure (PL_TYPE_SETTING_ENTRY);
  pl_widget_class_set_template (class, "transport");
  pl_widget_class_bind (class, PlTransport, status);
  pl_widget_class_bind (class, PlTransport, position);
  pl_widget_class_bind (class, PlTransport, activity);
  pl_widget_class_bind (class, PlTransport, summary);
  pl_widget_class_bind (class, PlTransport, explanation);
  pl_widget_class_bind (class, PlTransport, progress);
  pl_widget_class_bind (class, PlTransport, icon);
  pl_widget_class_bind (class, PlTransport, culprit);
  pl_widget_class_bind (class, PlTransport, setup);
  pl_widget_class_bind (class, PlTransport, tolerance);
  pl_widget_class_callback (class, on_tolerance_entered);
  pl_widget_class_callback (class, gtk_menu_button_popdown);
}

static void
pl_transport_init (PlTransport *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
