#include "ui/canvas/stage.h"

#include "ui/canvas/breadcrumb.h"
#include "ui/canvas/edit-bar.h"
#include "ui/canvas/minimap.h"
#include "ui/canvas/search-bar.h"
#include "ui/canvas/tint-card.h"
#include "ui/parts.h"

struct _PlStage {
  PlPanel parent;
  PlCanvas *canvas;
  PlMinimap *minimap;
  PlSearchBar *search;
  PlEditBar *edit_bar;
  GtkWidget *map, *sides, *outcome;
  PlBreadcrumb *crumbs;
  GtkButton *zoom;
  GtkLabel *before, *after, *heading, *counts, *message, *outcome_label;
  GtkImage *outcome_icon;
};

G_DEFINE_FINAL_TYPE (PlStage, pl_stage, PL_TYPE_PANEL)

PlCanvas *
pl_stage_canvas (PlStage *self)
{
  return self->canvas;
}

GtkWidget *
pl_stage_minimap (PlStage *self)
{
  return self->map;
}

void
pl_stage_type_edit (PlStage *self, const char *text)
{
  pl_edit_bar_open (self->edit_bar, text, GTK_WIDGET (self->canvas));
}

void
pl_stage_search (PlStage *self, const char *query)
{
  pl_search_bar_open (self->search, query, GTK_WIDGET (self->canvas));
}

static void
append_count (GString *markup, PlState state, const char *sign, guint count, const char *word)
{
  if (count > 0)
    g_string_append_printf (markup, "<span color='#%06x' weight='bold'>%s%'u</span> %s  ",
                            pl_paint_state_colour (state, pl_is_dark ()), sign, count, word);
}

static void
show_counts (PlStage *self)
{
  const PlPicture *picture = pl_panel_document (self)->picture;
  g_autoptr (GString) markup = g_string_new (NULL);

  if (picture != NULL) {
    append_count (markup, PL_STATE_REMOVED, "−", picture->scene->n_removed, "removed");
    append_count (markup, PL_STATE_ADDED, "+", picture->scene->n_added, "added");
    append_count (markup, PL_STATE_CHANGED, "~", picture->scene->n_changed, "changed");
  }
  gtk_label_set_markup (self->counts, markup->str);
}

static void
show_caption (PlStage *self, const PlDocument *document)
{
  const PlTimeline *timeline = document->timeline;
  PlRange range = document->range;
  const PlTimelineStep *first = &timeline->steps[range.from], *last = &timeline->steps[range.to];
  const char *warning = document->picture != NULL ? document->picture->scene->warning : NULL;

  if (range.from == range.to) {
    gboolean is_series = pl_document_is_series (document);
    if (range.to == 0)
      gtk_label_set_label (self->heading, is_series ? last->title : "As loaded");
    else
      pl_label_printf (self->heading, "After step %'u", range.to);
    gtk_label_set_label (
        self->message, !pl_document_may_have_steps_ahead (document) ? "Click a node to see what each pass makes of it."
                       : is_series                                  ? "Press → for the next file."
                                   : "Press → for one rewrite, Shift+→ for a whole pass, or End for all of them.");
  } else if (range.from + 1 == range.to) {
    gtk_label_set_label (self->heading, pl_timeline_run_of (timeline, range.to)->title);
    /* The counts beside the heading already say how two files differ. */
    const PlOutcome *outcome = pl_checks_step (document->checks, range.to);
    gboolean tells_numbers = pl_document_is_series (document) && outcome != NULL && outcome->message != NULL;
    g_autofree char *brief = pl_sentence_brief (tells_numbers ? outcome->message : last->message);
    gtk_label_set_label (self->message, brief);
  } else {
    guint n_runs = last->run - first[1].run + 1;
    if (n_runs == 1)
      gtk_label_set_label (self->heading, pl_timeline_run_of (timeline, range.to)->title);
    else
      pl_label_printf (self->heading, "%'u runs of passes", n_runs);
    pl_label_printf (self->message, "Steps %'u to %'u take the number of operators from %'u to %'u.", range.from + 1,
                     range.to, first->n_operators, last->n_operators);
  }
  if (warning != NULL && range.from == range.to)
    gtk_label_set_label (self->message, warning);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->message), warning != NULL              ? warning
                                                           : range.from + 1 == range.to ? last->message
                                                                                        : NULL);
}

static void
show_outcome (PlStage *self, const PlDocument *document)
{
  const PlOutcome *outcome = pl_checks_worst (document->checks, document->range);

  gtk_widget_set_visible (self->outcome, outcome != NULL);
  if (outcome == NULL)
    return;
  g_autofree char *summary = pl_outcome_summary (outcome);
  gtk_label_set_label (self->outcome_label, summary);
  gtk_image_set_from_icon_name (self->outcome_icon, pl_outcome_icon (outcome));
  gtk_widget_set_tooltip_text (
      self->outcome,
      outcome->message != NULL
          ? outcome->message
          : "The graph was run before and after, on the same inputs. This is the largest relative error.");
  pl_widget_set_tone (self->outcome, pl_outcome_tone (outcome));
}

static void
show_sides (PlStage *self, const PlDocument *document)
{
  const PlPicture *picture = document->picture;
  gboolean is_diff = picture != NULL && picture->scene->is_diff;
  PlMode mode = document->mode;

  gtk_widget_set_visible (self->sides, is_diff && mode != PL_MODE_OVERLAY && mode != PL_MODE_PLAIN);
  if (!is_diff)
    return;
  GPtrArray *titles = document->replica->source->titles;
  pl_label_show (self->before, mode == PL_MODE_AFTER              ? NULL
                               : pl_document_is_series (document) ? titles->pdata[picture->range.from]
                                                                  : "Before");
  pl_label_show (self->after, mode == PL_MODE_BEFORE             ? NULL
                              : pl_document_is_series (document) ? titles->pdata[picture->range.to]
                                                                 : "After");
}

static void
pl_stage_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlStage *self = PL_STAGE (panel);

  if ((what & (PL_CHANGED_PICTURE | PL_CHANGED_SCOPE)) && document->picture != NULL)
    pl_breadcrumb_show (self->crumbs, document);
  if (what & PL_CHANGED_PICTURE)
    show_counts (self);
  if (what & (PL_CHANGED_PICTURE | PL_CHANGED_SELECTION))
    show_sides (self, document);
  if (what & (PL_CHANGED_PICTURE | PL_CHANGED_STEP | PL_CHANGED_TIMELINE | PL_CHANGED_CHECKS))
    show_caption (self, document);
  if (what & (PL_CHANGED_CHECKS | PL_CHANGED_STEP | PL_CHANGED_TIMELINE))
    show_outcome (self, document);
}

static void
on_moved (PlStage *self)
{
  double percent = 100 * pl_canvas_zoom (self->canvas);
  g_autofree char *text = percent < 1 ? g_strdup ("<1%") : g_strdup_printf ("%.0f%%", percent);
  if (g_strcmp0 (gtk_button_get_label (self->zoom), text) != 0)
    gtk_button_set_label (self->zoom, text);
}

static void
pl_stage_class_init (PlStageClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_stage_update;
  g_type_ensure (PL_TYPE_BREADCRUMB);
  g_type_ensure (PL_TYPE_CANVAS);
  g_type_ensure (PL_TYPE_EDIT_BAR);
  g_type_ensure (PL_TYPE_MINIMAP);
  g_type_ensure (PL_TYPE_SEARCH_BAR);
  g_type_ensure (PL_TYPE_TINT_CARD);
  pl_widget_class_set_template (class, "stage");
  pl_widget_class_bind (class, PlStage, canvas);
  pl_widget_class_bind (class, PlStage, minimap);
  pl_widget_class_bind (class, PlStage, search);
  pl_widget_class_bind (class, PlStage, edit_bar);
  pl_widget_class_bind (class, PlStage, map);
  pl_widget_class_bind (class, PlStage, sides);
  pl_widget_class_bind (class, PlStage, outcome);
  pl_widget_class_bind (class, PlStage, crumbs);
  pl_widget_class_bind (class, PlStage, zoom);
  pl_widget_class_bind (class, PlStage, before);
  pl_widget_class_bind (class, PlStage, after);
  pl_widget_class_bind (class, PlStage, heading);
  pl_widget_class_bind (class, PlStage, counts);
  pl_widget_class_bind (class, PlStage, message);
  pl_widget_class_bind (class, PlStage, outcome_label);
  pl_widget_class_bind (class, PlStage, outcome_icon);
}

static void
pl_stage_init (PlStage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  pl_minimap_set_canvas (self->minimap, self->canvas);
  g_signal_connect_object (self->canvas, "moved", G_CALLBACK (on_moved), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (show_counts), self,
                           G_CONNECT_SWAPPED);
}
