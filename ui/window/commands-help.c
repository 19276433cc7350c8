/* Help, and answers to what the window says. */
#include "ui/window/commands-private.h"

#include "ui/panels/pass-help.h"

static void
pass_help (PlWindow *self, GVariant *name)
{
  const PlPassEntry *entry = pl_timeline_find_pass (self->document->timeline, text_of (name));
  if (entry != NULL)
    pl_pass_help_present (GTK_WINDOW (self), &entry->about);
}

static void
open_example (PlWindow *self, GVariant *parameter)
{
  const char *name;
  gboolean fires;
  g_variant_get (parameter, "(&sb)", &name, &fires);
  const PlPassEntry *entry = pl_timeline_find_pass (self->document->timeline, name);
  const PlExample *example = entry == NULL ? NULL : fires ? &entry->about.fires : &entry->about.declines;
  if (example == NULL || example->graph == NULL)
    return;

  PlWindow *window = pl_window_new (gtk_window_get_application (GTK_WINDOW (self)));
  g_autofree char *title = g_strdup_printf ("Where %s %s", name, fires ? "fires" : "declines");
  g_autoptr (PlOptions) options = pl_options_new ();
  g_auto (GStrv) args = g_strsplit (example->options != NULL ? example->options : "", " ", -1);
  pl_options_parse (options, (const char *const *) args, NULL);
  /* An example in someone's rule file may choose an opset or a target, but no code to load. */
  g_clear_pointer (&options->plugins, g_strfreev);
  g_strfreev (options->rules);
  options->rules = g_strdupv (self->document->replica->options->rules);
  pl_options_append (&options->passes, name);
  pl_document_open (window->document,
                    &(PlOpening){ NULL, title, example->graph, options, .node = example->node, .pass = name });
  gtk_window_present (GTK_WINDOW (window));
}

static void
dismiss_problem (PlWindow *self, GVariant *parameter)
{
  pl_document_set_problem (self->document, NULL);
}

const PlCommand pl_help_commands[] = {
  { "pass-help", "s", OPEN, pass_help },
  { "open-example", "(sb)", OPEN, open_example },
  { "welcome", NULL, OPEN, .on_window = pl_window_show_welcome },
  { "shortcuts", NULL, 0, .on_window = pl_window_show_keys },
  { "cancel", NULL, BUSY, .on_document = pl_document_cancel },
  { "dismiss-problem", NULL, 0, dismiss_problem },
  { "dismiss-stale", NULL, 0, .on_document = pl_document_ignore_stale },
  { NULL },
};
