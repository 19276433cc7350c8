#include "core/formats/file.h"
#include "core/report/page-private.h"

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

static void
add_head (PlPage *page, const char *name)
{
  const char *style = PL_REPORT_STYLE, *script = PL_REPORT_SCRIPT;
  g_autofree char *style_hash = fingerprint (style), *script_hash = fingerprint (script);

  pl_page_add (
      page,
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; style-src "
      "'sha256-%s'; script-src 'sha256-%s'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>%s · Passlens</title>\n",
      style_hash, script_hash, name);
  g_string_append_printf (page->html, "<style>%s</style>\n<script type=\"module\">%s</script></head>\n", style, script);
}

static void
add_contents (PlPage *page)
{
  pl_page_add (page, "<nav><b>Passlens</b><a href=\"#summary\">Summary</a>");
  for (guint i = 0; i < page->chapters->len; i++) {
    const PlChapter *chapter = page->chapters->pdata[i];
    pl_page_add (page, "<a class=\"pass\" href=\"#pass-%u\">%s <small>%n</small></a>\n", chapter->number,
                 chapter->pass->name, chapter->n_rewrites);
  }
  pl_page_add (
      page, "<a href=\"#near-misses\">Near misses</a><a href=\"#numbers\">Numbers</a><a href=\"#command\">Command</a>"
            "<p class=\"quiet\"><kbd>←</kbd> <kbd>→</kbd> step through</p></nav>\n");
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
    pl_page_add (
        page,
        "<p>%s</p><table><tr><th>Check<th>Result<th class=\"number\">Largest error<th class=\"number\">Tolerance\n",
        verification->message);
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

static void
add_command (PlPage *page, const char *file)
{
  /* ONNX cannot say all that graph JSON can. */
  const char *out = pl_path_has_extension (file, ".json") ? "optimized.json" : "optimized.onnx";
  g_autofree char *optimize = pl_options_to_command (pl_session_options (page->session), "optimize", file, out);
  g_autofree char *open = pl_options_to_command (pl_session_options (page->session), "open", file, NULL);

  pl_page_add (page,
               "<section class=\"stop\" id=\"command\"><h2>Command</h2><p>To make the final graph again:</p><pre "
               "class=\"command\">%s</pre>"
               "<p>To step through it in the workbench:</p><pre class=\"command\">%s</pre>"
               "<p class=\"quiet\">Written by Passlens %s. This page holds the model's structure and names, but no "
               "weights.</p></section>\n",
               optimize, open, PL_VERSION);
}

static gboolean
add_everything (PlPage *page, GError **error)
{
  const char *path = pl_session_model (page->session)->path, *file = path != NULL ? path : "model.onnx";
  g_autofree char *name = g_path_get_basename (file);

  add_head (page, name);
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
  add_command (page, file);
  pl_page_add (page, "</main></html>\n");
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
  PlPage page = { session, verification, progress, chapters, layout, .html = html };

  gboolean made = pl_report_can_write (path, error) && add_everything (&page, error);
  g_clear_pointer (&page.values, g_regex_unref);
  pl_session_seek (session, step);
  return made && pl_file_write (path, html->str, html->len, error);
}
