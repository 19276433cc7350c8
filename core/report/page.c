/* Markup. Text from a model reaches the page through here alone. */
#include "core/graph/text.h"
#include "core/report/page-private.h"

#include <string.h>

/* A taller picture scrolls, so that the page can be read past it. */
#define TALLEST 1200
/* Past this size the page gets no more pictures. */
#define MOST_BYTES (7 << 20)

static void
append_text (GString *html, const char *text)
{
  g_autofree char *shown = pl_text_display_lines (text != NULL ? text : "");
  g_autofree char *escaped = g_markup_escape_text (shown, -1);
  g_string_append (html, escaped);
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
pl_page_add_figure (PlPage *page, const PlScene *scene, const PlPaint *paint, const PlBox *focus, const char *caption)
{
  if (scene == NULL || page->html->len > MOST_BYTES) {
    pl_page_add (page, "<p class=\"quiet\">%s</p>\n",
                 scene == NULL ? "This has too many nodes to draw here." : "The page has no room for more pictures.");
    return;
  }
  PlRect spot = focus != NULL ? focus->rect : (PlRect){ 0, 0, scene->width, 0 };
  pl_page_add (page, "<figure><figcaption>%s</figcaption><div class=\"picture%s\" data-x=\"%g\" data-y=\"%g\">",
               caption, scene->height > TALLEST ? " tall" : "", (spot.x + spot.width / 2) / scene->width,
               (spot.y + spot.height / 2) / scene->height);
  pl_scene_append_svg (scene, paint, page->theme, page->html);
  pl_page_add (page, "</div></figure>\n");
}

static gboolean
hide_elements (const GMatchInfo *match, GString *text, gpointer data)
{
  g_autofree char *is = g_match_info_fetch (match, 1), *place = g_match_info_fetch (match, 2),
                  *was = g_match_info_fetch (match, 3);
  gboolean is_number = g_ascii_isdigit (is[*is == '-']), was_number = g_ascii_isdigit (was[*was == '-']);

  if (is_number && was_number)
    g_string_append_printf (text, "differs%s%s", *place != '\0' ? " most" : "", place);
  else
    g_string_append_printf (text, "is %s%s, and was %s", is_number ? "finite" : is, place, was_number ? "finite" : was);
  return FALSE;
}

/* An element of a result can be that of a weight, as in a folded constant or a row of an embedding. */
void
pl_page_add_finding (PlPage *page, const char *message)
{
  g_autoptr (GRegex) elements =
      g_regex_new ("\\bis ([-+.\\w]+)( at \\[[\\d,]*\\])?, and was ([-+.\\w]*\\w)(?![\\w\\[])", 0, 0, NULL);
  g_autofree char *shown = pl_text_display_lines (message);
  g_autofree char *discreet = g_regex_replace_eval (elements, shown, -1, 0, 0, hide_elements, NULL, NULL);

  append_text (page->html, discreet);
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
