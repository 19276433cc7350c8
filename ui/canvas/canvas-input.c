/* Pointer, touch and keys on the canvas. */
#include "ui/canvas/canvas-private.h"

#include <math.h>

enum { DRAG_THRESHOLD = 4, WHEEL_STEP = 90 };

static PlHit
hit_at (PlCanvas *self, double x, double y, PlSide *side)
{
  PlPoint point = pl_canvas_locate (self, (PlPoint){ x, y }, side);

  if (self->scene == NULL)
    return (PlHit){ NULL };
  PlPaint paint = pl_canvas_paint (self, *side);
  const PlScopeFrame *titled = pl_scene_title_at (self->scene, &paint, point);
  return titled != NULL ? (PlHit){ .frame = titled, .on_title = TRUE } : pl_scene_hit (self->scene, *side, point);
}

static void
select_box (PlCanvas *self, const PlBox *box, const PlRow *row, PlSide side, PlAim aim)
{
  PlDocument *document = pl_panel_document (self);
  gboolean is_node = box != NULL && box->kind != PL_BOX_SCOPE;

  self->cursor = box;
  g_clear_pointer (&self->visited, g_free);
  pl_document_select (document, is_node ? pl_picture_node (document->picture, box, row, side) : PL_NO_NODE_REF, aim);
}

static gboolean
is_on_value (PlHit hit)
{
  return hit.edge != NULL && !hit.edge->control && !hit.on_title;
}

static void
select_edge (PlCanvas *self, const PlEdge *edge, PlSide side)
{
  PlDocument *document = pl_panel_document (self);
  const PlEdgeValue *value = pl_edge_value (edge, side);

  side = self->scene->is_diff ? pl_edge_side (edge, side) : PL_SIDE_AFTER;
  g_clear_pointer (&self->visited, g_free);
  pl_document_select_output (document, (PlNodeRef){ document->picture->files[side], value->producer }, value->output,
                             side);
}

void
pl_canvas_visit (PlCanvas *self, const PlBox *box)
{
  select_box (self, box, NULL, pl_document_side (pl_panel_document (self)), PL_AIM_HOLD);
  pl_canvas_show (self, box->rect);
}

static void
on_released (GtkGestureClick *gesture, int n_press, double x, double y, PlCanvas *self)
{
  PlDocument *document = pl_panel_document (self);
  gboolean adds = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture))
                  & (GDK_CONTROL_MASK | GDK_SHIFT_MASK);
  PlSide side;
  PlHit hit = hit_at (self, x, y, &side);

  if (self->is_dragging || self->scene == NULL)
    return;
  if (n_press > 1) {
    if (hit.box != NULL && hit.box == self->cursor && pl_box_face (hit.box, side)->has_body)
      select_box (self, hit.box, NULL, side, PL_AIM_BODY);
  } else if (hit.box == NULL && hit.on_title) {
    pl_document_fold (document, hit.frame->scope, TRUE);
  } else if (hit.box != NULL && hit.box->kind == PL_BOX_SCOPE) {
    pl_document_fold (document, hit.box->scope, FALSE);
  } else if (is_on_value (hit)) {
    select_edge (self, hit.edge, side);
  } else if (hit.box != NULL && adds) {
    pl_document_toggle_selected (document, pl_picture_node (document->picture, hit.box, NULL, side));
  } else {
    select_box (self, hit.box, hit.row, side,
                hit.box != NULL && hit.box->kind == PL_BOX_STUB ? PL_AIM_SELECTION : PL_AIM_HOLD);
  }
}

static gboolean
is_selected (PlCanvas *self, const PlBox *box)
{
  for (guint i = 0; i < self->marks->len; i++)
    if (g_array_index (self->marks, PlMark, i).box == box
        && g_array_index (self->marks, PlMark, i).kind == PL_MARK_SELECTED)
      return TRUE;
  return FALSE;
}

static void
on_secondary_pressed (GtkGestureClick *gesture, int n_press, double x, double y, PlCanvas *self)
{
  PlSide side;
  PlHit hit = hit_at (self, x, y, &side);

  if (self->scene == NULL)
    return;
  if (is_on_value (hit)) {
    select_edge (self, hit.edge, side);
    pl_canvas_pop_up_for_value (self, x, y, hit.edge);
    return;
  }
  if (hit.box != NULL && (!is_selected (self, hit.box) || pl_panel_document (self)->also_selected->len == 0))
    select_box (self, hit.box, hit.row, side, PL_AIM_HOLD);
  pl_canvas_pop_up (self, x, y, hit.box, hit.row,
                    hit.box != NULL     ? hit.box->scope
                    : hit.frame != NULL ? hit.frame->scope
                                        : NULL);
}

/* ---- Panning and zooming ---- */

static void
grab (PlCanvas *self)
{
  self->grabbed = self->camera;
  self->is_dragging = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_drag (PlCanvas *self, double x, double y)
{
  self->is_dragging = self->is_dragging || hypot (x, y) > DRAG_THRESHOLD;
  if (self->is_dragging)
    pl_canvas_move_to (self, (PlPoint){ self->grabbed.centre.x - x / self->camera.zoom,
                                        self->grabbed.centre.y - y / self->camera.zoom });
}

static void
on_pinch (GtkGesture *gesture, double scale, PlCanvas *self)
{
  PlPoint middle = self->pointer;
  gtk_gesture_get_bounding_box_center (gesture, &middle.x, &middle.y);
  pl_canvas_zoom_at (self, self->grabbed.zoom * scale, middle);
}

static void
pan (PlCanvas *self, double x, double y)
{
  pl_canvas_move_to (
      self, (PlPoint){ self->camera.centre.x + x / self->camera.zoom, self->camera.centre.y + y / self->camera.zoom });
}

static gboolean
on_scroll (GtkEventControllerScroll *controller, double x, double y, PlCanvas *self)
{
  GdkModifierType state = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  double step = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_STEP : 1;

  if (state & GDK_CONTROL_MASK)
    pl_canvas_zoom_at (self, self->camera.zoom * pow (1.2, -y * step / WHEEL_STEP), self->pointer);
  else if (state & GDK_SHIFT_MASK)
    pan (self, y * step, x * step);
  else
    pan (self, x * step, y * step);
  return GDK_EVENT_STOP;
}

static void
hover (PlCanvas *self, PlHit hit)
{
  const PlEdge *edge = is_on_value (hit) ? hit.edge : NULL;

  gtk_widget_set_cursor_from_name (GTK_WIDGET (self),
                                   hit.box != NULL || hit.on_title || edge != NULL ? "pointer" : NULL);
  if (hit.box != self->hovered || edge != self->hovered_edge) {
    self->hovered_edge = edge;
    self->hovered = hit.box;
    pl_canvas_update_marks (self);
  }
}

static void
on_motion (PlCanvas *self, double x, double y)
{
  PlSide side;
  self->pointer = (PlPoint){ x, y };
  hover (self, hit_at (self, x, y, &side));
}

static void
on_leave (PlCanvas *self)
{
  hover (self, (PlHit){ NULL });
}

static gboolean
on_tooltip (PlCanvas *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  PlSide side;
  PlHit hit = hit_at (self, x, y, &side);

  if ((hit.box == NULL && !hit.on_title) || gtk_widget_get_visible (GTK_WIDGET (self->menu)))
    return FALSE;
  const PlFace *face = hit.box != NULL ? pl_box_face (hit.box, side) : NULL;
  const char *hint = face == NULL ? "Click to fold"
                     : hit.box->n_repeats > 0 && hit.box->kind == PL_BOX_SCOPE
                         ? "Click to unfold the first layer, or press X to see them all"
                     : hit.box->kind == PL_BOX_SCOPE ? "Click to unfold"
                     : hit.box->kind == PL_BOX_STUB  ? "Click to go there"
                     : face->has_body                ? "Double-click to enter its body"
                                                     : NULL;
  g_autofree char *text = g_strjoin ("\n", face != NULL ? face->name : hit.frame->scope, hint, NULL);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

/* ---- Keys ---- */

static void
move_cursor (PlCanvas *self, int direction)
{
  const PlScene *scene = self->scene;
  PlSide side =
      pl_document_n_panes (pl_panel_document (self)) > 1 ? PL_SIDE_BOTH : pl_document_side (pl_panel_document (self));
  gint64 index = 0;

  if (self->cursor != NULL)
    index = self->cursor - scene->boxes + direction;
  else
    while (index + 1 < scene->n_boxes && scene->boxes[index].rect.y < pl_canvas_viewport (self).y)
      index++;
  for (; index >= 0 && index < scene->n_boxes; index += direction) {
    if (scene->boxes[index].kind != PL_BOX_STUB && pl_state_is_on_side (scene->boxes[index].state, side)) {
      pl_canvas_visit (self, &scene->boxes[index]);
      return;
    }
  }
}

static void
open_cursor (PlCanvas *self)
{
  if (self->cursor->kind == PL_BOX_SCOPE)
    pl_document_fold (pl_panel_document (self), self->cursor->scope, FALSE);
  else if (pl_box_face (self->cursor, PL_SIDE_BOTH)->has_body)
    select_box (self, self->cursor, NULL, PL_SIDE_BOTH, PL_AIM_BODY);
}

static gboolean
on_key (PlCanvas *self, guint key, guint code, GdkModifierType state)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left), down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  gboolean wants_menu = key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK));

  if (self->scene == NULL || gtk_widget_get_visible (GTK_WIDGET (self->menu)))
    return GDK_EVENT_PROPAGATE;
  if ((state & GDK_CONTROL_MASK) && (across != 0 || down != 0))
    pan (self, across * WHEEL_STEP, down * WHEEL_STEP);
  else if (down != 0)
    move_cursor (self, down);
  else if (key == GDK_KEY_Page_Down || key == GDK_KEY_Page_Up)
    pan (self, 0, (key == GDK_KEY_Page_Down ? 0.8 : -0.8) * gtk_widget_get_height (widget));
  else if (key == GDK_KEY_Return && self->cursor != NULL)
    open_cursor (self);
  else if (key == GDK_KEY_Escape)
    select_box (self, NULL, NULL, PL_SIDE_BOTH, PL_AIM_HOLD);
  else if (wants_menu && self->selected_edge != NULL)
    pl_canvas_pop_up_for_value (self, gtk_widget_get_width (widget) / 2.0, gtk_widget_get_height (widget) / 2.0,
                                self->selected_edge);
  else if (wants_menu)
    pl_canvas_pop_up (self, gtk_widget_get_width (widget) / 2.0, gtk_widget_get_height (widget) / 2.0, self->cursor,
                      NULL, self->cursor != NULL ? self->cursor->scope : NULL);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static gpointer
add_controller (PlCanvas *self, gpointer controller)
{
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

void
pl_canvas_init_input (PlCanvas *self)
{
  GtkGestureSingle *secondary = add_controller (self, gtk_gesture_click_new ());
  GtkGesture *drag = add_controller (self, gtk_gesture_drag_new ());
  GtkGesture *pinch = add_controller (self, gtk_gesture_zoom_new ());
  GtkEventController *motion = add_controller (self, gtk_event_controller_motion_new ());

  gtk_gesture_single_set_button (secondary, GDK_BUTTON_SECONDARY);
  g_signal_connect (secondary, "pressed", G_CALLBACK (on_secondary_pressed), self);
  g_signal_connect (add_controller (self, gtk_gesture_click_new ()), "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (grab), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (grab), self);
  g_signal_connect (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect (add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES)),
                    "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (add_controller (self, gtk_event_controller_key_new ()), "key-pressed", G_CALLBACK (on_key),
                            self);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_tooltip), NULL);

  self->menu = g_object_new (GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->menu));
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
}
