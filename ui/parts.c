#include "ui/parts.h"

#include "core/graph/text.h"

#include <math.h>
#include <string.h>

GtkWidget *
pl_label_new (const char *text, const char *classes)
{
  g_autofree char *shown = pl_text_display_lines (text);
  g_auto (GStrv) names = g_strsplit (classes, " ", -1);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  /* A hyphen would look like part of a name. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  return g_object_new (GTK_TYPE_LABEL, "label", shown, "attributes", attributes, "xalign", 0.0f, "wrap", TRUE,
                       "wrap-mode", PANGO_WRAP_WORD_CHAR, "css-classes", names, NULL);
}

void
pl_label_show (GtkLabel *label, const char *text)
{
  gtk_label_set_label (label, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL && *text != '\0');
}

void
pl_label_printf (GtkLabel *label, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_autofree char *shown = pl_text_display_lines (text);
  pl_label_show (label, shown);
}

void
pl_widget_set_tone (gpointer widget, const char *tone)
{
  static const char *const tones[] = { "success", "warning", "error", "accent", "dim-label" };

  for (guint i = 0; i < G_N_ELEMENTS (tones); i++) {
    if (g_strcmp0 (tones[i], tone) == 0)
      gtk_widget_add_css_class (widget, tones[i]);
    else
      gtk_widget_remove_css_class (widget, tones[i]);
  }
}

void
pl_widget_describe (gpointer widget, const char *text)
{
  gtk_widget_set_tooltip_text (widget, text);
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, text != NULL ? text : "", -1);
}

void
pl_widget_set_action (gpointer widget, const char *action, GVariant *target)
{
  gtk_actionable_set_action_target_value (widget, target);
  gtk_actionable_set_action_name (widget, action);
}

void
pl_widget_clear (gpointer container)
{
  for (GtkWidget *child; (child = gtk_widget_get_last_child (container)) != NULL;) {
    if (GTK_IS_LIST_BOX (container))
      gtk_list_box_remove (container, child);
    else
      gtk_box_remove (container, child);
  }
}

gboolean
pl_is_dark (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ());
}

GdkRGBA
pl_rgba (guint32 colour, float alpha)
{
  return (GdkRGBA){ (colour >> 16 & 0xff) / 255.0f, (colour >> 8 & 0xff) / 255.0f, (colour & 0xff) / 255.0f, alpha };
}

GdkRGBA
pl_widget_colour (gpointer widget, const char *name, float alpha)
{
  GdkRGBA colour = { 0 };
  gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), name, &colour);
  colour.alpha = alpha;
  return colour;
}

const char *
pl_outcome_icon (const PlOutcome *outcome)
{
  return outcome->status == PL_SAME      ? "emblem-ok-symbolic"
         : outcome->status == PL_DIFFERS ? "dialog-warning-symbolic"
                                         : "dialog-question-symbolic";
}

const char *
pl_outcome_tone (const PlOutcome *outcome)
{
  return outcome->status == PL_SAME ? "success" : outcome->status == PL_DIFFERS ? "error" : "dim-label";
}

char *
pl_outcome_summary (const PlOutcome *outcome)
{
  char error[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (error, sizeof error, "%.2g", outcome->max_error);
  if (outcome->status == PL_UNKNOWN)
    return g_strdup ("Not checked");
  if (!isfinite (outcome->max_error))
    return g_strdup ("Differs");
  if (outcome->status == PL_SAME && outcome->max_error == 0)
    return g_strdup ("Same, exactly");
  return g_strdup_printf ("%s, error %s", outcome->status == PL_SAME ? "Same" : "Differs", error);
}

/* NULL unless the word is a name worth shortening. */
static const char *
find_last_level (const char *word)
{
  enum { LONGEST_NAME = 24 };
  const char *slash = strrchr (word, '/');
  return (*word == '/' || strlen (word) > LONGEST_NAME) && slash != NULL && slash[1] != '\0' ? slash + 1 : NULL;
}

/* Without the punctuation after it. */
static gsize
measure_name (const char *word)
{
  gsize length = strlen (word);

  while (length > 0 && strchr (".,:;)", word[length - 1]) != NULL)
    length--;
  return length;
}

/* Where another name among `words` ends alike, the first level that tells them apart stays too. */
static char *
shorten_name (const char *word, char **words)
{
  const char *last = find_last_level (word);

  for (; last != NULL && *words != NULL; words++) {
    const char *other = find_last_level (*words), *level = word;
    if (other == NULL || measure_name (other) != measure_name (last) || strncmp (other, last, measure_name (last)) != 0)
      continue;
    for (gsize i = 0; word[i] != '\0' && word[i] == (*words)[i]; i++)
      level = word[i] == '/' ? word + i + 1 : level;
    int length = (int) strcspn (level, "/");
    if (level < last)
      return g_strdup_printf ("%.*s/%s%s", length, level, level + length + 1 < last ? "…/" : "", last);
  }
  return g_strdup (last != NULL ? last : word);
}

char *
pl_sentence_brief (const char *sentence)
{
  g_autofree char *shown = pl_text_display (sentence);
  g_auto (GStrv) whole = g_strsplit (shown, " ", -1), words = g_new0 (char *, g_strv_length (whole) + 1);

  for (guint i = 0; whole[i] != NULL; i++)
    words[i] = shorten_name (whole[i], whole);
  return g_strjoinv (" ", words);
}

GtkFileChooser *
pl_chooser_renew (GtkFileChooserNative **slot, gpointer owner, const char *title, GtkFileChooserAction action,
                  GCallback on_response)
{
  g_clear_object (slot);
  *slot = gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (*slot), TRUE);
  g_signal_connect_swapped (*slot, "response", on_response, owner);
  return GTK_FILE_CHOOSER (*slot);
}
