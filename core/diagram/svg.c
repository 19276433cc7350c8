/* The pen that writes SVG. Cairo's own would turn text into outlines. */
#include "core/diagram/svg.h"

#include "core/diagram/painter-private.h"

#include <math.h>

struct PlSvgTheme {
  GHashTable *classes; /* from the dark fill and stroke, in a guint64, to a number from 1 */
  GString *rules;
};

/* For a page the picture is drawn twice, with the same shapes: in the dark palette for their classes, then for good. */
typedef struct {
  PlPen pen;
  GString *text, *path;
  PlSvgTheme *theme; /* only the first time */
  GArray *classes;   /* may be NULL; of guint, by shape */
  guint n_shapes;
} SvgPen;

PlSvgTheme *
pl_svg_theme_new (void)
{
  PlSvgTheme theme = { g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL), g_string_new (NULL) };
  return g_memdup2 (&theme, sizeof theme);
}

void
pl_svg_theme_free (PlSvgTheme *theme)
{
  g_hash_table_unref (theme->classes);
  g_string_free (theme->rules, TRUE);
  g_free (theme);
}

void
pl_svg_theme_append_rules (const PlSvgTheme *theme, GString *css)
{
  g_string_append (css, theme->rules->str);
}

static guint
find_class (PlSvgTheme *theme, PlInk ink)
{
  guint64 key = (guint64) ink.fill << 32 | ink.stroke;
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (theme->classes, &key));

  if (number != 0)
    return number;
  number = g_hash_table_size (theme->classes) + 1;
  g_hash_table_insert (theme->classes, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (number));
  g_string_append_printf (theme->rules, ".i%u{", number);
  if (ink.fill != 0)
    g_string_append_printf (theme->rules, "fill:#%06x;", ink.fill >> 8);
  if (ink.stroke != 0)
    g_string_append_printf (theme->rules, "stroke:#%06x", ink.stroke >> 8);
  g_string_append_c (theme->rules, '}');
  return number;
}

static void
add_class (SvgPen *svg, PlInk ink)
{
  if (svg->theme != NULL) {
    guint number = find_class (svg->theme, ink);
    g_array_append_val (svg->classes, number);
  } else if (svg->classes != NULL) {
    g_assert (svg->n_shapes < svg->classes->len);
    g_string_append_printf (svg->text, " class=\"i%u\"", g_array_index (svg->classes, guint, svg->n_shapes++));
  }
}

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
end_shape (SvgPen *svg, PlInk ink)
{
  GString *text = svg->text;

  add_class (svg, ink);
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
  end_shape (svg, ink);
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
  end_shape ((SvgPen *) pen, ink);
}

static void
svg_text (PlPen *pen, const PlLettering *lettering)
{
  static const char *const anchors[] = { "", " text-anchor=\"middle\"", " text-anchor=\"end\"" };
  GString *text = ((SvgPen *) pen)->text;

  append_attribute (g_string_append (text, "<text"), "x", lettering->at.x);
  append_attribute (text, "y", lettering->at.y);
  append_attribute (text, "font-size", lettering->size);
  add_class ((SvgPen *) pen, (PlInk){ lettering->colour });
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

static void
write_element (const PlDrawing *drawing, PlSvgTheme *theme, GArray *classes, GString *text)
{
  g_autoptr (GString) path = g_string_new (NULL);
  SvgPen svg = {
    { svg_move, svg_line, svg_curve, svg_finish, svg_rect, svg_text, svg_group }, text, path, theme, classes
  };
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

void
pl_svg_write (const PlDrawing *drawing, GString *text)
{
  write_element (drawing, NULL, NULL, text);
}

void
pl_scene_append_svg (const PlScene *scene, const PlPaint *paint, PlSvgTheme *theme, GString *text)
{
  g_autoptr (GArray) classes = g_array_new (FALSE, FALSE, sizeof (guint));
  gsize start = text->len;
  PlPaint each = *paint;

  for (int dark = 1; dark >= 0; dark--) {
    each.dark = dark;
    PlPainter painter = pl_painter_for_export (scene, &each, FALSE);
    PlDrawing drawing = pl_painter_drawing (&painter);
    write_element (&drawing, dark ? theme : NULL, classes, g_string_truncate (text, start));
  }
}
