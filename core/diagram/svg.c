/* The pen that writes SVG. Cairo's own would turn text into outlines. */
#include "core/diagram/painter-private.h"

#include <math.h>

typedef struct {
  PlPen pen;
  GString *text, *path;
} SvgPen;

/* A large picture is mostly numbers, for which printf is too slow. */
void
pl_append_number (GString *text, double number)
{
  gint64 tenths = llround (number * 10);
  guint64 rest = ABS (tenths);
  char digits[24], *end = digits + sizeof digits, *start = end;

  if (rest % 10 != 0) {
    *--start = (char) ('0' + rest % 10);
    *--start = '.';
  }
  do {
    rest /= 10;
    *--start = (char) ('0' + rest % 10);
  } while (rest >= 10);
  if (tenths < 0)
    *--start = '-';
  g_string_append_len (text, start, end - start);
}

static void
append_attribute (GString *text, const char *name, double number)
{
  g_string_append (g_string_append (g_string_append_c (text, ' '), name), "=\"");
  pl_append_number (text, number);
  g_string_append_c (text, '"');
}

static void
append_point (GString *path, char command, PlPoint point)
{
  pl_append_number (g_string_append_c (path, command), point.x);
  pl_append_number (g_string_append_c (path, ' '), point.y);
}

static void
append_escaped (GString *text, const char *words)
{
  g_autofree char *escaped = g_markup_escape_text (words, -1);
  gsize start = text->len;

  g_string_append (text, escaped);
  /* U+FFFE and U+FFFF are valid UTF-8 but not XML; they become U+FFFD. */
  for (gsize i = start; i + 2 < text->len; i++)
    if (text->str[i] == '\xEF' && text->str[i + 1] == '\xBF' && (guchar) text->str[i + 2] > 0xBD)
      text->str[i + 2] = '\xBD';
}

static void
end_shape (GString *text, PlInk ink)
{
  if (ink.fill != 0)
    g_string_append_printf (text, " fill=\"#%06x\"", ink.fill >> 8);
  if (ink.stroke != 0)
    g_string_append_printf (text, " stroke=\"#%06x\"", ink.stroke >> 8);
  if (ink.stroke != 0 && ink.width != 1)
    append_attribute (text, "stroke-width", ink.width);
  if (ink.dash > 0) {
    pl_append_number (g_string_append (text, " stroke-dasharray=\""), ink.dash);
    pl_append_number (g_string_append_c (text, ' '), ink.gap);
    g_string_append_c (text, '"');
  }
  g_string_append (text, "/>");
}

static void
svg_move (PlPen *pen, PlPoint to)
{
  append_point (((SvgPen *) pen)->path, 'M', to);
}

static void
svg_line (PlPen *pen, PlPoint to)
{
  append_point (((SvgPen *) pen)->path, 'L', to);
}

static void
svg_curve (PlPen *pen, const PlPoint points[3])
{
  for (guint i = 0; i < 3; i++)
    append_point (((SvgPen *) pen)->path, i == 0 ? 'C' : ' ', points[i]);
}

static void
svg_finish (PlPen *pen, PlInk ink)
{
  SvgPen *svg = (SvgPen *) pen;

  g_string_append_printf (svg->text, "<path d=\"%s\"", svg->path->str);
  end_shape (svg->text, ink);
  g_string_truncate (svg->path, 0);
}

static void
svg_rect (PlPen *pen, PlRect rect, double radius, PlInk ink)
{
  GString *text = ((SvgPen *) pen)->text;

  append_attribute (g_string_append (text, "<rect"), "x", rect.x);
  append_attribute (text, "y", rect.y);
  append_attribute (text, "width", rect.width);
  append_attribute (text, "height", rect.height);
  if (radius > 0)
    append_attribute (text, "rx", radius);
  end_shape (text, ink);
}

static void
svg_text (PlPen *pen, const PlLettering *lettering)
{
  static const char *const anchors[] = { "", " text-anchor=\"middle\"", " text-anchor=\"end\"" };
  GString *text = ((SvgPen *) pen)->text;

  append_attribute (g_string_append (text, "<text"), "x", lettering->at.x);
  append_attribute (text, "y", lettering->at.y);
  append_attribute (text, "font-size", lettering->size);
  g_string_append_printf (text, "%s%s fill=\"#%06x\">", anchors[lettering->align],
                          lettering->bold ? " font-weight=\"bold\"" : "", lettering->colour >> 8);
  append_escaped (text, lettering->text);
  g_string_append (text, "</text>");
}

static void
svg_group (PlPen *pen, const char *name)
{
  GString *text = ((SvgPen *) pen)->text;

  if (name != NULL)
    append_escaped (g_string_append (text, "\n<g><title>"), name);
  g_string_append (text, name != NULL ? "</title>" : "</g>");
}

void
pl_svg_write (const PlDrawing *drawing, GString *text)
{
  g_autoptr (GString) path = g_string_new (NULL);
  SvgPen svg = { { svg_move, svg_line, svg_curve, svg_finish, svg_rect, svg_text, svg_group }, text, path };
  const PlRect *area = &drawing->area;

  g_string_append (text, "<svg xmlns=\"http://www.w3.org/2000/svg\"");
  append_attribute (text, "width", area->width * drawing->scale);
  append_attribute (text, "height", area->height * drawing->scale);
  append_point (g_string_append (text, " viewBox="), '"', (PlPoint){ area->x, area->y });
  append_point (text, ' ', (PlPoint){ area->width, area->height });
  g_string_append (text, "\" fill=\"none\" font-family=\"Inter, Cantarell, Helvetica, Arial, sans-serif\">\n");
  drawing->draw (&svg.pen, drawing->data);
  g_string_append (text, "\n</svg>\n");
}
