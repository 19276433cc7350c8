/* Markup. Text from a model reaches the page through here alone. */
#include "core/graph/text.h"
#include "core/report/page-private.h"

#include <string.h>

#define MOST_BOXES 250
/* Past this size the page gets no more pictures. */
#define MOST_BYTES (7 << 20)

static void
append_text (GString *html, const char *text)
{
  g_autofree char *shown = pl_text_display_lines (text != NULL ? text : "");
  g_autofree char *escaped = g_markup_escape_text (shown, -1);
  g_string_append (html, escaped);
}

/* Sizes and axes stay. Fractions, other than of a size in bytes, and the first elements of a long tensor go. */
static void
append_sentence (PlPage *page, const char *text)
{
  if (page->values == NULL)
    page->values = g_regex_new (
        "(?<=\\[)[^][]*(?=…\\])…|(?<![\\w./-])-?\\d+(\\.\\d+(e[-+]\\d+)?|e[-+]\\d+)(?![\\w/]|\\.\\w|.[KMGT]iB)", 0, 0,
        NULL);
  g_autofree char *shown = pl_text_display (text != NULL ? text : "");
  g_autofree char *discreet = g_regex_replace_literal (page->values, shown, -1, 0, "…", 0, NULL);
  append_text (page->html, discreet);
}

static void
append_grouped (GString *html, guint number)
{
  gsize start = html->len;

  g_string_append_printf (html, "%u", number);
  for (gsize end = html->len; end > start + 3; end -= 3)
    g_string_insert_c (html, (gssize) end - 3, ',');
}

void
pl_page_add (PlPage *page, const char *format, ...)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  va_list arguments;

  va_start (arguments, format);
  for (; *format != '\0'; format++) {
    switch (*format == '%' ? *++format : '\0') {
    case 's': append_text (page->html, va_arg (arguments, const char *)); break;
    case 'S': append_sentence (page, va_arg (arguments, const char *)); break;
    case 'u': g_string_append_printf (page->html, "%u", va_arg (arguments, guint)); break;
    case 'n': append_grouped (page->html, va_arg (arguments, guint)); break;
    case 'g':
      g_string_append (page->html, g_ascii_formatd (digits, sizeof digits, "%.4g", va_arg (arguments, double)));
      break;
    default: g_string_append_c (page->html, *format); break;
    }
  }
  va_end (arguments);
}

const char *
pl_plural (guint count)
{
  return count == 1 ? "" : "s";
}

void
pl_page_add_figure (PlPage *page, const PlScene *scene, const PlPaint *paint, const char *caption)
{
  pl_page_add (page, "<figure><figcaption>%s</figcaption>", caption);
  if (scene->n_boxes > MOST_BOXES)
    pl_page_add (page, "<p class=\"quiet\">With %n boxes, this is too large to show here.</p>", scene->n_boxes);
  else if (page->html->len > MOST_BYTES)
    pl_page_add (page, "<p class=\"quiet\">The page has no room for more pictures.</p>");
  else
    pl_scene_append_svg (scene, paint, page->html);
  pl_page_add (page, "</figure>\n");
}

PlView *
pl_page_new_view (void)
{
  PlView *view = pl_view_new ();
  view->radius = 1;
  view->hide_values = TRUE;
  return view;
}

void
pl_page_add_verdict (PlPage *page)
{
  static const char *const words[] = {
    [PL_UNKNOWN] = "? Unknown", [PL_SAME] = "✓ The same", [PL_DIFFERS] = "✗ They differ"
  };
  PlAgreement status = page->verification != NULL ? page->verification->status : PL_UNKNOWN;

  pl_page_add (page, "<span class=\"verdict %s\">%s</span>", pl_agreement_name (status),
               page->verification != NULL ? words[status] : "Not checked");
}
