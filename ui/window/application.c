#include "ui/window/application.h"

#include "config.h"
#include "ui/window/window.h"

struct _PlApplication {
  AdwApplication parent;
  const char *const *paths;
  const PlOptions *options;
  const PlCheckSetup *setup;
  guint bus_name;
};

G_DEFINE_FINAL_TYPE (PlApplication, pl_application, ADW_TYPE_APPLICATION)

static void
pl_application_activate (GApplication *application)
{
  PlApplication *self = PL_APPLICATION (application);
  PlWindow *window = pl_window_new (GTK_APPLICATION (self));

  pl_window_open (window, g_steal_pointer (&self->paths), self->options, self->setup);
  gtk_window_present (GTK_WINDOW (window));
}

static void
new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_application_activate (self);
}

static void
set_style (GSimpleAction *action, GVariant *state, gpointer self)
{
  const char *style = g_variant_get_string (state, NULL);
  AdwColorScheme scheme = g_str_equal (style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                          : g_str_equal (style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                         : ADW_COLOR_SCHEME_DEFAULT;

  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), scheme);
  g_simple_action_set_state (action, state);
}

static void
about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (gtk_application_get_active_window (self), "application-name", "Passlens", "application-icon",
                         PL_APPLICATION_ID, "version", PL_VERSION, "comments",
                         "A debugger for neural-network graph optimisers", NULL);
}

static void
pl_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = { { "new-window", new_window },
                                          { "style", NULL, "s", "'system'", set_style },
                                          { "about", about } };
  PlApplication *self = PL_APPLICATION (application);
  GDBusConnection *bus = g_application_get_dbus_connection (application);

  G_APPLICATION_CLASS (pl_application_parent_class)->startup (application);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  /* Scripts reach the oldest launch under the application's id. */
  if (bus != NULL)
    self->bus_name =
        g_bus_own_name_on_connection (bus, PL_APPLICATION_ID, G_BUS_NAME_OWNER_FLAGS_NONE, NULL, NULL, NULL, NULL);
}

static void
pl_application_shutdown (GApplication *application)
{
  pl_jobs_wait ();
  g_clear_handle_id (&PL_APPLICATION (application)->bus_name, g_bus_unown_name);
  G_APPLICATION_CLASS (pl_application_parent_class)->shutdown (application);
}

static void
pl_application_class_init (PlApplicationClass *class)
{
  G_APPLICATION_CLASS (class)->activate = pl_application_activate;
  G_APPLICATION_CLASS (class)->startup = pl_application_startup;
  G_APPLICATION_CLASS (class)->shutdown = pl_application_shutdown;
}

static void
pl_application_init (PlApplication *self)
{
}

PlApplication *
pl_application_new (const char *const *paths, const PlOptions *options, const PlCheckSetup *setup)
{
  PlApplication *self =
      g_object_new (PL_TYPE_APPLICATION, "application-id", PL_APPLICATION_ID, "flags", G_APPLICATION_NON_UNIQUE, NULL);

  g_set_application_name ("Passlens");
  self->paths = paths;
  self->options = options;
  self->setup = setup;
  return self;
}
