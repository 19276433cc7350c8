/* Its children are the main graph, a menu of all crumbs, the other crumbs, and the limits of the view. Where there is
 * no room, the menu stands for the crumbs that follow it, as far as the last. */
#include "ui/canvas/breadcrumb.h"

#include "core/graph/scope.h"
#include "ui/model/navigation.h"
#include "ui/parts.h"

#include <string.h>

struct _PlBreadcrumb {
  GtkWidget parent;
  GtkWidget *more, *last;
  GMenu *menu;
  char *shown; /* may be NULL: what the children say */
};

G_DEFINE_FINAL_TYPE (PlBreadcrumb, pl_breadcrumb, GTK_TYPE_WIDGET)

static GtkWidget *
add_child (PlBreadcrumb *self, GtkWidget *button, gboolean follows)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  if (follows)
    gtk_box_append (GTK_BOX (box), pl_label_new ("›", "dim-label"));
  gtk_box_append (GTK_BOX (box), button);
  gtk_widget_set_parent (box, GTK_WIDGET (self));
  return box;
}

static GtkWidget *
make_button (const char *title, const char *tooltip, const char *action, GVariant *target)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", title, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "tooltip-text", tooltip,
                                    "focus-on-click", FALSE, NULL);

  pl_widget_set_action (button, action, target);
  return button;
}

static void
add_crumb (PlBreadcrumb *self, const char *title, guint graph, const char *scope)
{
  g_autoptr (GVariant) target = g_variant_ref_sink (g_variant_new ("(u^ay)", graph, scope));
  /* In a menu, an underscore would mark a mnemonic. */
  g_autoptr (GString) label = g_string_new (title);
  g_string_replace (label, "_", "__", 0);
  g_autoptr (GMenuItem) item = g_menu_item_new (label->str, NULL);
  gboolean is_first = self->more == NULL;

  g_menu_item_set_action_and_target_value (item, "win.go-to-scope", target);
  g_menu_append_item (self->menu, item);
  self->last =
      add_child (self, make_button (title, *scope != '\0' ? scope : title, "win.go-to-scope", target), !is_first);
  if (is_first)
    self->more = add_child (self,
                            g_object_new (GTK_TYPE_MENU_BUTTON, "child", gtk_label_new ("…"), "menu-model", self->menu,
                                          "has-frame", FALSE, "tooltip-text", "List all levels", NULL),
                            TRUE);
}

/* The names in a body mostly repeat the scope of its node, which is `outer`. */
static void
add_graph (PlBreadcrumb *self, const PlCrumb *crumb, const char *scope, const char *outer)
{
  add_crumb (self, crumb->title, crumb->graph, "");
  for (gsize length = pl_scope_path_shared (scope, outer); scope[length] != '\0';) {
    gsize start = length + (length > 0);
    g_autofree char *path = g_strndup (scope, length = pl_scope_path_next (scope, length));
    add_crumb (self, path + start, crumb->graph, path);
  }
}

static void
add_limit (PlBreadcrumb *self, const char *name, const char *tooltip, const char *action, GVariant *target)
{
  g_autofree char *title = g_strconcat (name, " ✕", NULL);
  GtkWidget *button = make_button (title, tooltip, action, target);

  gtk_widget_add_css_class (button, "limit");
  add_child (self, button, FALSE);
}

static void
clear (PlBreadcrumb *self)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self))) != NULL;)
    gtk_widget_unparent (child);
  self->more = self->last = NULL;
  g_menu_remove_all (self->menu);
}

/* Whether the crumbs would differ from those on show. */
static gboolean
note_change (PlBreadcrumb *self, const PlPicture *picture, const char *scope)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s\n%s\n%d%d", scope, picture->shown->scope != NULL ? picture->shown->scope : "",
                   picture->shown->changes_only, picture->shown->around->len > 0);
  for (guint i = 0; i < picture->trail->len; i++) {
    const PlCrumb *crumb = &g_array_index (picture->trail, PlCrumb, i);
    g_string_append_printf (text, "\n%u %s %s", crumb->graph, crumb->title, crumb->scope != NULL ? crumb->scope : "");
  }
  gboolean differs = g_strcmp0 (text->str, self->shown) != 0;
  g_free (self->shown);
  self->shown = g_string_free (text, FALSE);
  return differs;
}

void
pl_breadcrumb_show (PlBreadcrumb *self, const PlDocument *document)
{
  const PlPicture *picture = document->picture;
  const PlView *view = picture->shown;
  const char *outer = "";

  if (!note_change (self, picture, document->navigation->scope))
    return;
  clear (self);
  for (guint i = 0; i < picture->trail->len; i++) {
    const PlCrumb *crumb = &g_array_index (picture->trail, PlCrumb, i);
    add_graph (self, crumb, crumb->scope != NULL ? crumb->scope : document->navigation->scope, outer);
    outer = crumb->scope;
  }
  if (view->scope != NULL) {
    const char *slash = strrchr (view->scope, '/');
    g_autofree char *name = g_strconcat ("Only ", slash != NULL ? slash + 1 : view->scope, NULL);
    add_limit (self, name, "Show the other scopes again", "win.isolate", g_variant_new_bytestring (""));
  }
  if (view->changes_only || view->around->len > 0)
    add_limit (self, view->changes_only ? "Changes" : "Neighbourhood", "Show everything again", "win.show-all", NULL);
}

/* ---- Layout ---- */

static GtkRequestedSize
measure_child (GtkWidget *child, GtkOrientation orientation)
{
  GtkRequestedSize size = { child };
  gtk_widget_measure (child, orientation, -1, &size.minimum_size, &size.natural_size, NULL, NULL);
  return size;
}

static void
pl_breadcrumb_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                       int *minimum_baseline, int *natural_baseline)
{
  /* It takes what width is left, so that the bar does not change as the user moves. */
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL && orientation == GTK_ORIENTATION_VERTICAL;
       child = gtk_widget_get_next_sibling (child))
    *minimum = *natural = MAX (*natural, measure_child (child, orientation).natural_size);
}

static void
hide_what_does_not_fit (PlBreadcrumb *self, int width)
{
  GtkWidget *first = gtk_widget_get_first_child (GTK_WIDGET (self));
  int needed = 0, of_more = measure_child (self->more, GTK_ORIENTATION_HORIZONTAL).natural_size;

  for (GtkWidget *child = first; child != NULL; child = gtk_widget_get_next_sibling (child))
    needed += measure_child (child, GTK_ORIENTATION_HORIZONTAL).natural_size;
  gboolean is_short =
      needed - of_more > width && self->last != first && gtk_widget_get_next_sibling (self->more) != self->last;
  gtk_widget_set_child_visible (self->more, is_short);
  for (GtkWidget *child = gtk_widget_get_next_sibling (self->more); self->last != first && child != self->last;
       child = gtk_widget_get_next_sibling (child)) {
    gboolean hides = is_short && needed > width;
    gtk_widget_set_child_visible (child, !hides);
    needed -= hides ? measure_child (child, GTK_ORIENTATION_HORIZONTAL).natural_size : 0;
  }
}

static void
pl_breadcrumb_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (GtkRequestedSize));
  int spare = width, x = 0;

  if (PL_BREADCRUMB (widget)->more == NULL)
    return;
  hide_what_does_not_fit (PL_BREADCRUMB (widget), width);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    GtkRequestedSize size = measure_child (child, GTK_ORIENTATION_HORIZONTAL);
    if (gtk_widget_get_child_visible (child)) {
      g_array_append_val (sizes, size);
      spare -= size.minimum_size;
    }
  }
  gtk_distribute_natural_allocation (MAX (spare, 0), sizes->len, (GtkRequestedSize *) sizes->data);
  for (guint i = 0; i < sizes->len; i++) {
    const GtkRequestedSize *size = &g_array_index (sizes, GtkRequestedSize, i);
    gtk_widget_size_allocate (size->data, &(GtkAllocation){ x, 0, size->minimum_size, height }, -1);
    x += size->minimum_size;
  }
}

static void
pl_breadcrumb_dispose (GObject *object)
{
  PlBreadcrumb *self = PL_BREADCRUMB (object);

  if (self->menu != NULL)
    clear (self);
  g_clear_object (&self->menu);
  g_clear_pointer (&self->shown, g_free);
  G_OBJECT_CLASS (pl_breadcrumb_parent_class)->dispose (object);
}

static void
pl_breadcrumb_class_init (PlBreadcrumbClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_breadcrumb_dispose;
  GTK_WIDGET_CLASS (class)->measure = pl_breadcrumb_measure;
  GTK_WIDGET_CLASS (class)->size_allocate = pl_breadcrumb_size_allocate;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (class), "breadcrumb");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_NAVIGATION);
}

static void
pl_breadcrumb_init (PlBreadcrumb *self)
{
  self->menu = g_menu_new ();
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
}
