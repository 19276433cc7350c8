/* passlens-cairo.so: the pen that draws with cairo and Pango. It is a module so that commands that draw nothing do not
 * wait for those libraries to load. */
#include "core/diagram/pen-private.h"

#include <cairo-pdf.h>
#include <gmodule.h>
#include <pango/pangocairo.h>

#define FAMILIES "Inter, Cantarell, Helvetica, Arial, Sans"
/* Text is shaped once at this size, and scaled. */
#define SHAPED_SIZE 16.0
#define MOST_SHAPED 8192

typedef struct {
  PlPen pen;
  cairo_t *cr;
} CairoPen;

/* Pango's objects belong to one thread. */
typedef struct {
  PangoContext *context;
  GHashTable *shaped[2]; /* regular and bold: from a text to its PangoLayout */
} Fonts;

static void
free_fonts (gpointer data)
{
  Fonts *fonts = data;
  for (guint bold = 0; bold < 2; bold++)
    g_hash_table_unref (fonts->shaped[bold]);
  g_object_unref (fonts->context);
  g_free (fonts);
}

static Fonts *
get_fonts (void)
{
  static GPrivate own = G_PRIVATE_INIT (free_fonts);
  Fonts *fonts = g_private_get (&own);

  if (fonts == NULL) {
    cairo_font_options_t *options = cairo_font_options_create ();
    cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
    fonts = g_new (Fonts, 1);
    fonts->context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
    pango_cairo_context_set_font_options (fonts->context, options);
    pango_context_set_round_glyph_positions (fonts->context, FALSE);
    cairo_font_options_destroy (options);
    for (guint bold = 0; bold < 2; bold++)
      fonts->shaped[bold] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
    g_private_set (&own, fonts);
  }
  return fonts;
}

static PangoLayout *
shape (const char *text, gboolean bold)
{
  Fonts *fonts = get_fonts ();
  GHashTable *shaped = fonts->shaped[bold != FALSE];
  PangoLayout *layout = g_hash_table_lookup (shaped, text);

  if (layout == NULL) {
    g_autoptr (PangoFontDescription) font = pango_font_description_new ();
    pango_font_description_set_family_static (font, FAMILIES);
    pango_font_description_set_weight (font, bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size (font, SHAPED_SIZE * PANGO_SCALE);
    layout = pango_layout_new (fonts->context);
    pango_layout_set_font_description (layout, font);
    pango_layout_set_single_paragraph_mode (layout, TRUE);
    pango_layout_set_text (layout, text, -1);
    if (g_hash_table_size (shaped) >= MOST_SHAPED)
      g_hash_table_remove_all (shaped);
    g_hash_table_insert (shaped, g_strdup (text), layout);
  }
  return layout;
}

static void
set_colour (cairo_t *cr, PlColour colour)
{
  cairo_set_source_rgba (cr, (colour >> 24) / 255.0, (colour >> 16 & 0xFF) / 255.0, (colour >> 8 & 0xFF) / 255.0,
                         (colour & 0xFF) / 255.0);
}

static void
pen_move (PlPen *pen, PlPoint to)
{
  cairo_move_to (((CairoPen *) pen)->cr, to.x, to.y);
}

static void
pen_line (PlPen *pen, PlPoint to)
{
  cairo_line_to (((CairoPen *) pen)->cr, to.x, to.y);
}

static void
pen_curve (PlPen *pen, const PlPoint points[3])
{
  cairo_curve_to (((CairoPen *) pen)->cr, points[0].x, points[0].y, points[1].x, points[1].y, points[2].x, points[2].y);
}

static void
pen_finish (PlPen *pen, PlInk ink)
{
  cairo_t *cr = ((CairoPen *) pen)->cr;

  if (ink.fill != 0) {
    set_colour (cr, ink.fill);
    cairo_fill_preserve (cr);
  }
  if (ink.stroke != 0) {
    set_colour (cr, ink.stroke);
    cairo_set_line_width (cr, ink.width);
    cairo_set_dash (cr, (double[]){ ink.dash, ink.gap }, ink.dash > 0 ? 2 : 0, 0);
    cairo_stroke (cr);
  }
  cairo_new_path (cr);
}

static void
pen_rect (PlPen *pen, PlRect rect, double radius, PlInk ink)
{
  cairo_t *cr = ((CairoPen *) pen)->cr;
  double left = rect.x, top = rect.y, right = rect.x + rect.width, bottom = rect.y + rect.height;
  /* From a corner to the control points of the curve that best fits a quarter circle. */
  double handle = radius * 0.4477;

  if (radius == 0) {
    cairo_rectangle (cr, rect.x, rect.y, rect.width, rect.height);
  } else {
    cairo_move_to (cr, left + radius, top);
    cairo_line_to (cr, right - radius, top);
    cairo_curve_to (cr, right - handle, top, right, top + handle, right, top + radius);
    cairo_line_to (cr, right, bottom - radius);
    cairo_curve_to (cr, right, bottom - handle, right - handle, bottom, right - radius, bottom);
    cairo_line_to (cr, left + radius, bottom);
    cairo_curve_to (cr, left + handle, bottom, left, bottom - handle, left, bottom - radius);
    cairo_line_to (cr, left, top + radius);
    cairo_curve_to (cr, left, top + handle, left + handle, top, left + radius, top);
    cairo_close_path (cr);
  }
  pen_finish (pen, ink);
}

static void
pen_text (PlPen *pen, const PlLettering *lettering)
{
  cairo_t *cr = ((CairoPen *) pen)->cr;
  PangoLayout *layout = shape (lettering->text, lettering->bold);
  int units;

  pango_layout_get_size (layout, &units, NULL);
  double scale = lettering->size / SHAPED_SIZE, width = units * scale / PANGO_SCALE;
  double squeeze = lettering->room > 0 && width > lettering->room ? lettering->room / width : 1;
  cairo_save (cr);
  set_colour (cr, lettering->colour);
  cairo_translate (cr, lettering->at.x - width * squeeze * lettering->align / 2, lettering->at.y);
  cairo_scale (cr, scale * squeeze, scale);
  pango_cairo_show_layout_line (cr, pango_layout_get_line_readonly (layout, 0));
  cairo_restore (cr);
  cairo_new_path (cr);
}

static void
paint (const PlDrawing *drawing, gpointer cr)
{
  CairoPen pen = { { pen_move, pen_line, pen_curve, pen_finish, pen_rect, pen_text }, cr };

  cairo_save (cr);
  cairo_new_path (cr);
  cairo_set_tolerance (cr, 0.25);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  cairo_scale (cr, drawing->scale, drawing->scale);
  cairo_translate (cr, -drawing->area.x, -drawing->area.y);
  drawing->draw (&pen.pen, drawing->data);
  cairo_restore (cr);
}

static cairo_status_t
append_bytes (void *bytes, const unsigned char *data, unsigned int size)
{
  g_string_append_len (bytes, (const char *) data, size);
  return CAIRO_STATUS_SUCCESS;
}

/* Paints, finishes and frees `surface`; an image goes to `png`. */
static const char *
render (const PlDrawing *drawing, cairo_surface_t *surface, GString *png)
{
  cairo_t *cr = cairo_create (surface);

  paint (drawing, cr);
  cairo_status_t status = cairo_status (cr);
  cairo_destroy (cr);
  if (status == CAIRO_STATUS_SUCCESS && png != NULL)
    status = cairo_surface_write_to_png_stream (surface, append_bytes, png);
  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return status != CAIRO_STATUS_SUCCESS ? cairo_status_to_string (status) : NULL;
}

static const char *
write_png (const PlDrawing *drawing, GString *bytes)
{
  int width = MAX (drawing->area.width * drawing->scale, 1), height = MAX (drawing->area.height * drawing->scale, 1);
  return render (drawing, cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height), bytes);
}

static const char *
write_pdf (const PlDrawing *drawing, GString *bytes)
{
  double width = drawing->area.width * drawing->scale, height = drawing->area.height * drawing->scale;
  cairo_surface_t *surface = cairo_pdf_surface_create_for_stream (append_bytes, bytes, width, height);

  cairo_pdf_surface_set_metadata (surface, CAIRO_PDF_METADATA_CREATOR, "Passlens");
  return render (drawing, surface, NULL);
}

G_MODULE_EXPORT const PlCairoBackEnd pl_cairo_back_end = { paint, write_png, write_pdf };
