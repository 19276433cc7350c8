#include "core/formats/file.h"
#include "core/report/command.h"
#include "core/report/page-private.h"
#include "core/rewrite/hidden-values.h"

#include "config.h"
#include "texts.h"

gboolean
pl_report_can_write (const char *path, GError **error)
{
  return pl_path_has_extension (path, ".html") || pl_path_has_extension (path, ".htm")
         || pl_fail (error, PL_ERROR_INVALID, "%s: a report's name must end in .html", path);
}

/* The page's policy admits this style or script and nothing else. */
static char *
fingerprint (const char *source)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 digest[32];
  gsize size = sizeof digest;

  g_checksum_update (checksum, (const guchar *) source, -1);
  g_checksum_get_digest (checksum, digest, &size);
  return g_base64_encode (digest, size);
}

/* It comes last, since the style holds the dark colours of all the pictures. */
static void
prepend_head (PlPage *page, const char *name)
{
  g_autoptr (GString) style = g_string_new (PL_REPORT_STYLE);
  g_autofree char *body = g_strdup (page->html->str);
  const char *script = PL_REPORT_SCRIPT;

  pl_svg_theme_append_rules (page->theme, g_string_append (style, "@media screen and (prefers-color-scheme: dark) {"));
  g_string_append (style, "}\n");
  g_string_truncate (page->html, 0);
  g_autofree char *style_hash = fingerprint (style->str), *script_hash = fingerprint (script);

  pl_page_add (
      page,
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; style-src "
      "'sha256-%s'; script-src 'sha256-%s'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>%s · Passlens</title>\n",
      style_hash, script_hash, name);
  g_string_append_printf (page->html, "<style>%s</style>\n<script type=\"module\">%s</script></head>\n%s", style->str,
                          script, body);
}

static void
add_contents (PlPage *page)
{
  pl_page_add (page, "<nav><b>Passlens</b><div class=\"contents\"><a href=\"#summary\">Summary</a>");
  for (guint i = 0; i < page->chapters->len; i++) {
    const PlChapter *chapter = page->chapters->pdata[i];
    pl_page_add (page, "<a class=\"pass\" href=\"#pass-%u\">%s <small>%n</small></a>\n", chapter->number,
                 chapter->pass->name, chapter->n_rewrites);
  }
  pl_page_add (
      page, "<a href=\"#near-misses\">Near misses</a><a href=\"#numbers\">Numbers</a><a href=\"#command\">Command</a>"
            "</div><div class=\"stepper\" hidden><button id=\"back\" aria-label=\"Previous\">←</button>"
            "<button id=\"on\" aria-label=\"Next\">→</button><span>or the keys</span></div></nav>\n");
}

static void
add_numbers (PlPage *page)
{
  const PlVerification *verification = page->verification;

  pl_page_add (page, "<section class=\"stop\" id=\"numbers\"><h2>Numbers</h2><p class=\"lead\">");
  pl_page_add_verdict (page);
  pl_page_add (page, "</p>");
  if (verification != NULL) {
    const PlComparison *whole = verification->end_to_end;
    pl_page_add (page, "<p>");
    pl_page_add_finding (page, verification->message);
    pl_page_add (
        page, "</p><table><tr><th>Check<th>Result<th class=\"number\">Largest error<th class=\"number\">Tolerance\n");
    pl_page_add (page,
                 "<tr><td>Each rewrite alone<td>%n checked, %n not<td class=\"number\">%g<td class=\"number\">%g\n",
                 verification->n_checked, verification->n_unchecked, verification->max_error, verification->tolerance);
    if (whole != NULL && whole->status != PL_UNKNOWN)
      pl_page_add (page,
                   "<tr><td>End to end<td>%s, on %n set%s of inputs<td class=\"number\">%g<td class=\"number\">%g\n",
                   pl_agreement_name (whole->status), whole->n_trials, pl_plural (whole->n_trials), whole->max_error,
                   whole->tolerance);
    pl_page_add (page, "</table>");
    if (verification->culprit != 0)
      pl_page_add (page, "<p>The first rewrite at fault is <a href=\"#step-%u\">step %n</a>, of %s.</p>",
                   verification->culprit, verification->culprit,
                   pl_session_rewrite (page->session, verification->culprit)->pass->name);
  }
  pl_page_add (page, "</section>\n");
}

/* Takes `command`. */
static void
add_command (PlPage *page, const char *purpose, char *command)
{
  pl_page_add (page, "<p>%s</p><pre class=\"command\">%s</pre>\n", purpose, command);
  g_free (command);
}

static void
add_commands (PlPage *page, const char *file)
{
  const PlOptions *options = pl_session_options (page->session);
  const PlVerification *verification = page->verification;
  const char *const *check = verification != NULL ? (const char *const *) verification->args : NULL;

  pl_page_add (page, "<section class=\"stop\" id=\"command\"><h2>Command</h2>");
  if (pl_session_model (page->session)->path == NULL)
    pl_page_add (page, "<p>The graph was not read from a file. Save it as <code>%s</code> first.</p>", file);
  if (verification != NULL && verification->status == PL_DIFFERS) {
    add_command (page, "To reproduce the failure, with exit status 1:", pl_command_to_optimize (options, file, check));
    add_command (page, "To write the final graph, although it is wrong:", pl_command_to_optimize (options, file, NULL));
  } else {
    add_command (page,
                 check != NULL ? "To make the final graph again, and check it in the same way:"
                               : "To make the final graph again:",
                 pl_command_to_optimize (options, file, check));
  }
  add_command (page, "To step through it in the workbench:",
               pl_command_to_open (options, file, check != NULL ? check + 1 : NULL));
  pl_page_add (page,
               "<p class=\"quiet\">Written by Passlens %s. This page holds the model's structure and names, but no "
               "weights.</p></section>\n",
               PL_VERSION);
}

static gboolean
add_everything (PlPage *page, GError **error)
{
  const char *path = pl_session_model (page->session)->path, *file = path != NULL ? path : "model.onnx";
  g_autofree char *name = g_path_get_basename (file);

  add_contents (page);
  pl_page_add (page, "<main><section class=\"stop\" id=\"summary\"><h1>%s</h1>\n", name);
  pl_page_add_summary (page);
  pl_page_add (page, "</section>\n");
  for (guint i = 0; i < page->chapters->len; i++)
    if (!pl_page_add_chapter (page, page->chapters->pdata[i], error))
      return FALSE;
  if (!pl_page_add_near_misses (page, error))
    return FALSE;
  add_numbers (page);
  add_commands (page, file);
  pl_page_add (page, "</main></html>\n");
  prepend_head (page, name);
  return TRUE;
}

gboolean
pl_report_write (PlSession *session, const PlVerification *verification, const char *path, const PlProgress *progress,
                 GError **error)
{
  guint step = pl_session_step (session);
  g_autoptr (GPtrArray) chapters = pl_chapters_read (session, verification != NULL ? verification->culprit : 0);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (GString) html = g_string_new (NULL);
  g_autoptr (PlSvgTheme) theme = pl_svg_theme_new ();
  PlPage page = { session, verification, progress, chapters, layout, theme, html };

  pl_session_hide_values (session, TRUE);
  gboolean made = pl_report_can_write (path, error) && add_everything (&page, error);
  pl_session_hide_values (session, FALSE);
  pl_session_seek (session, step);
  return made && pl_file_write (path, html->str, html->len, error);
}
