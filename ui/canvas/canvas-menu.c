/* The context menus of nodes, scopes and values. */
#include "ui/canvas/canvas-private.h"

static void
add_scope_item (GMenu *menu, const char *label, const char *action, const char *scope)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);
  g_menu_item_set_action_and_target_value (item, action, g_variant_new_bytestring (scope));
  g_menu_append_item (menu, item);
}

static void
add_edits (GMenu *menu, PlBoxKind kind)
{
  enum {
    OPERATOR = 1 << PL_BOX_OPERATOR,
    INPUT = 1 << PL_BOX_INPUT,
    OUTPUT = 1 << PL_BOX_OUTPUT,
    CONSTANT = 1 << PL_BOX_CONSTANT
  };
  static const struct {
    guint kinds;
    const char *label, *action;
  } edits[] = {
    { OPERATOR, "Bypass", "win.edit-node::bypass" },
    { OPERATOR, "Replace…", "win.edit-node::replace" },
    { OPERATOR, "Set an Attribute…", "win.edit-node::set" },
    { OPERATOR, "Make Its Result an Output", "win.edit-node::output" },
    { OPERATOR, "Make Its Result an Input", "win.edit-node::input" },
    { OPERATOR, "Make Its Result a Constant…", "win.edit-node::constant" },
    { INPUT, "Change Its Type…", "win.edit-node::type" },
    { INPUT, "Make It a Constant…", "win.edit-node::constant" },
    { CONSTANT, "Change Its Value…", "win.edit-node::constant" },
    { CONSTANT, "Make It an Input", "win.edit-node::input" },
    { INPUT | OUTPUT, "Drop", "win.edit-node::drop" },
    { OPERATOR | INPUT | OUTPUT | CONSTANT, "Rename…", "win.edit-node::rename" },
  };
  g_autoptr (GMenu) section = g_menu_new ();

  for (guint i = 0; i < G_N_ELEMENTS (edits); i++)
    if (edits[i].kinds & (1U << kind))
      g_menu_append (section, edits[i].label, edits[i].action);
  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
}

static gboolean
is_constant_row (const PlRow *row)
{
  return row != NULL && row->node_id != PL_SCENE_NONE;
}

static void
show_menu (PlCanvas *self, GMenu *menu, double x, double y)
{
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (self->menu), G_MENU_MODEL (menu));
  gtk_popover_set_pointing_to (self->menu, &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  gtk_popover_popup (self->menu);
}

void
pl_canvas_pop_up_for_value (PlCanvas *self, double x, double y, const PlEdge *edge)
{
  g_autoptr (GMenu) menu = g_menu_new (), edits = g_menu_new ();
  gboolean is_input = self->scene->boxes[edge->from].kind == PL_BOX_INPUT;

  g_menu_append (menu, "Copy Name", "win.copy-name");
  if (self->scene->boxes[edge->to].kind != PL_BOX_OUTPUT)
    g_menu_append (edits, "Make It an Output", "win.edit-node::output");
  g_menu_append (edits, is_input ? "Change Its Type…" : "Make It an Input",
                 is_input ? "win.edit-node::type" : "win.edit-node::input");
  g_menu_append (edits, "Make It a Constant…", "win.edit-node::constant");
  g_menu_append (edits, "Rename…", "win.edit-node::rename");
  if (!pl_document_is_series (pl_panel_document (self)))
    g_menu_append_section (menu, NULL, G_MENU_MODEL (edits));
  show_menu (self, menu, x, y);
}

void
pl_canvas_pop_up (PlCanvas *self, double x, double y, const PlBox *box, const PlRow *row, const char *scope)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) scopes = g_menu_new ();
  gboolean is_folded = box != NULL && box->kind == PL_BOX_SCOPE;

  if (box != NULL && !is_folded) {
    if (pl_box_face (box, PL_SIDE_BOTH)->has_body)
      g_menu_append (menu, "Enter Its Body", "win.enter-body");
    g_menu_append (menu, "Show Only Its Neighbourhood", "win.focus::selection");
    g_menu_append (menu, "Keep From All Passes", "win.keep");
    g_menu_append (menu, "Copy Name", "win.copy-name");
    g_menu_append (menu, "Extract…", "win.extract");
    if (!pl_document_is_series (pl_panel_document (self)))
      add_edits (menu, is_constant_row (row) ? PL_BOX_CONSTANT : box->kind);
    g_menu_append (menu, "Rule from Selection", "win.rule-from-selection");
  }
  if (scope != NULL && *scope != '\0') {
    add_scope_item (scopes, is_folded ? "Unfold Scope" : "Fold Scope", is_folded ? "win.unfold" : "win.fold", scope);
    add_scope_item (scopes, "Show Only This Scope", "win.isolate", scope);
  }
  g_menu_append (scopes, "Unfold All", "win.unfold-all");
  g_menu_append (scopes, "Fold All", "win.fold-all");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (scopes));
  show_menu (self, menu, x, y);
}
