/* Painting, and what is marked. */
#include "ui/canvas/canvas-private.h"

#include "ui/model/costs.h"
#include "ui/model/search.h"
#include "ui/parts.h"

enum { MOST_FOUND_MARKS = 2000, GUTTER = 8 };

G_DEFINE_FINAL_TYPE (PlCanvas, pl_canvas, PL_TYPE_PANEL)

static void
mark (PlCanvas *self, guint file, guint id, PlMarkKind kind)
{
  PlMark made = { pl_picture_find (pl_panel_document (self)->picture, (PlNodeRef){ file, id }), kind };
  if (made.box != NULL)
    g_array_append_val (self->marks, made);
}

/* Where the results part, if a step in the picture changed them. */
static void
mark_culprit (PlCanvas *self, const PlDocument *document)
{
  PlRange range = document->picture->range;
  const PlOutcome *outcome = range.to <= document->timeline->last ? pl_checks_worst (document->checks, range) : NULL;

  if (outcome != NULL && outcome->status == PL_DIFFERS)
    mark (self, outcome->node.file,
          pl_document_is_series (document) ? outcome->node.id : document->timeline->steps[outcome->step].root,
          PL_MARK_BLAMED);
}

void
pl_canvas_update_marks (PlCanvas *self)
{
  const PlDocument *document = pl_panel_document (self);
  const PlVerdict *verdict = pl_document_marked_verdict (document);

  g_array_set_size (self->marks, 0);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (self->scene == NULL)
    return;
  guint file = document->picture->files[PL_SIDE_AFTER];

  for (guint i = 0; document->found != NULL && i < MIN (document->found->len, MOST_FOUND_MARKS); i++)
    mark (self, file, g_array_index (document->found, PlFound, i).id, PL_MARK_MATCHED);
  for (guint i = 0; verdict != NULL && i < verdict->matched->len; i++)
    if (g_array_index (verdict->matched, guint, i) != verdict->node_id)
      mark (self, file, g_array_index (verdict->matched, guint, i), PL_MARK_MATCHED);
  for (guint i = 0; i < document->also_selected->len; i++)
    mark (self, document->selection.file, g_array_index (document->also_selected, guint, i), PL_MARK_SELECTED);
  if (self->selected_edge == NULL)
    mark (self, document->selection.file, document->selection.id, PL_MARK_SELECTED);
  if (verdict != NULL)
    mark (self, file, verdict->blame_id, PL_MARK_BLAMED);
  else
    mark_culprit (self, document);
  if (document->costs->metric == PL_METRIC_NON_FINITE)
    mark (self, file, pl_document_worst_node (document).id, PL_MARK_BLAMED);
  if (self->cursor != NULL && self->cursor->kind == PL_BOX_SCOPE && self->selected_edge == NULL)
    g_array_append_vals (self->marks, &(PlMark){ self->cursor, PL_MARK_SELECTED }, 1);
  g_array_append_vals (self->marks, &(PlMark){ self->hovered, PL_MARK_HOVERED }, self->hovered != NULL);
}

const GArray *
pl_canvas_marks (const PlCanvas *self)
{
  return self->marks;
}

/* One of those that carry the selected value, or NULL. */
static const PlEdge *
find_selected_edge (const PlCanvas *self, const PlDocument *document)
{
  const PlEdge *edge = NULL;

  if (self->scene == NULL || document->details == NULL || document->value.id == PL_NO_NODE)
    return NULL;
  for (int side = PL_SIDE_AFTER; side >= PL_SIDE_BEFORE && edge == NULL; side--) {
    PlJump end = document->details->ends[side];
    if (end.kind == PL_JUMP_VALUE && end.file == document->picture->files[side]
        && (side == PL_SIDE_AFTER || self->scene->is_diff))
      edge = pl_scene_find_edge (self->scene, side, end.target, end.port);
  }
  return edge;
}

static void
pl_canvas_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlCanvas *self = PL_CANVAS (panel);

  if (what & PL_CHANGED_PICTURE) {
    self->selected_edge = self->hovered_edge = NULL;
    pl_canvas_follow (self, document->picture);
  }
  if (what & (PL_CHANGED_PICTURE | PL_CHANGED_SELECTION | PL_CHANGED_DETAILS))
    self->selected_edge = find_selected_edge (self, document);
  if ((what & PL_CHANGED_SELECTION) && self->scene != NULL && document->selection.id != PL_NO_NODE)
    self->cursor = pl_picture_find (document->picture, document->selection);
  if (what & (PL_CHANGED_SELECTION | PL_CHANGED_PICTURE))
    pl_canvas_note_scope (self);
  if ((what & PL_CHANGED_DETAILS) && document->details != NULL) {
    g_autofree char *spoken = g_strjoin (": ", document->details->title, document->details->subtitle,
                                         pl_fate_name (document->details->fate), NULL);
    gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, spoken, -1);
  }
  if (what
      & (PL_CHANGED_PICTURE | PL_CHANGED_SELECTION | PL_CHANGED_DETAILS | PL_CHANGED_FOUND | PL_CHANGED_CHECKS
         | PL_CHANGED_COSTS)) {
    pl_canvas_update_marks (self);
    g_signal_emit_by_name (self, "moved");
  }
}

static void
on_exporting (PlCanvas *self, PlPaint *paint)
{
  *paint = pl_canvas_paint (self, paint->side);
}

static void
pl_canvas_attach (PlPanel *panel, PlDocument *document)
{
  g_signal_connect_swapped (document, "exporting", G_CALLBACK (on_exporting), panel);
  g_signal_connect_swapped (document, "leaving", G_CALLBACK (pl_canvas_save_viewpoint), panel);
}

PlPaint
pl_canvas_paint (PlCanvas *self, PlSide side)
{
  return (PlPaint){
    .side = side,
    .dark = pl_is_dark (),
    .viewport = pl_canvas_viewport (self),
    .zoom = self->camera.zoom,
    .marks = (const PlMark *) self->marks->data,
    .n_marks = self->marks->len,
    .selected_edge = self->selected_edge,
    .hovered_edge = self->hovered_edge,
    .previous = self->previous,
    .shift = self->shift,
    .progress = self->progress,
    .tint = pl_document_tint (pl_panel_document (self), side),
  };
}

static void
paint_pane (PlCanvas *self, GtkSnapshot *snapshot, const graphene_rect_t *bounds, PlSide side)
{
  g_autoptr (GError) error = NULL;
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, bounds);
  PlPaint paint = pl_canvas_paint (self, side);

  cairo_translate (cr, bounds->origin.x, 0);
  if (!pl_scene_paint (self->scene, &paint, cr, &error)) {
    g_autoptr (PangoLayout) message = gtk_widget_create_pango_layout (GTK_WIDGET (self), error->message);
    GdkRGBA colour = pl_widget_colour (self, "error_color", 1);
    gtk_snapshot_append_layout (snapshot, message, &colour);
  }
  cairo_destroy (cr);
}

static void
pl_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlCanvas *self = PL_CANVAS (widget);
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  int pane = width / (int) pl_document_n_panes (pl_panel_document (self));
  GdkRGBA background = pl_rgba (pl_paint_background (pl_is_dark ()), 1),
          line = pl_widget_colour (self, "window_fg_color", 0.25f);

  pl_canvas_note_size (self);
  if (self->scene == NULL || self->aim == PL_AIM_START) {
    gtk_snapshot_append_color (snapshot, &background, &GRAPHENE_RECT_INIT (0, 0, width, height));
    return;
  }
  paint_pane (self, snapshot, &GRAPHENE_RECT_INIT (0, 0, pane, height), pl_document_side (pl_panel_document (self)));
  if (pl_document_n_panes (pl_panel_document (self)) > 1) {
    paint_pane (self, snapshot, &GRAPHENE_RECT_INIT (pane, 0, pane, height), PL_SIDE_AFTER);
    /* Without a gap, the boxes that each pane cuts off would run together. */
    gtk_snapshot_append_color (snapshot, &background, &GRAPHENE_RECT_INIT (pane - GUTTER, 0, GUTTER, height));
    gtk_snapshot_append_color (snapshot, &line, &GRAPHENE_RECT_INIT (pane - GUTTER, 0, 1, height));
    gtk_snapshot_append_color (snapshot, &line, &GRAPHENE_RECT_INIT (pane, 0, 1, height));
  }
}

/* A GtkBox would offer the focus only to its children. */
static gboolean
pl_canvas_focus (GtkWidget *widget, GtkDirectionType direction)
{
  return !gtk_widget_is_focus (widget) && gtk_widget_grab_focus (widget);
}

static void
pl_canvas_finalize (GObject *object)
{
  PlCanvas *self = PL_CANVAS (object);

  pl_scene_unref (self->scene);
  pl_scene_unref (self->previous);
  g_array_unref (self->marks);
  g_free (self->visited);
  G_OBJECT_CLASS (pl_canvas_parent_class)->finalize (object);
}

static void
pl_canvas_class_init (PlCanvasClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_canvas_finalize;
  GTK_WIDGET_CLASS (class)->snapshot = pl_canvas_snapshot;
  GTK_WIDGET_CLASS (class)->focus = pl_canvas_focus;
  PL_PANEL_CLASS (class)->attach = pl_canvas_attach;
  PL_PANEL_CLASS (class)->update = pl_canvas_update;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new ("moved", PL_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
pl_canvas_init (PlCanvas *self)
{
  self->camera.zoom = 1;
  self->goal = self->camera;
  self->marks = g_array_new (FALSE, FALSE, sizeof (PlMark));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  "Graph. Up and Down move between nodes.", -1);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  pl_canvas_init_input (self);
}
