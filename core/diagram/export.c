#include "core/diagram/export.h"

#include "core/diagram/painter-private.h"
#include "core/formats/file.h"

#include <cJSON.h>
#include <math.h>

/* A PNG has two pixels to a unit where it can. Cairo's images stop at 32,767 pixels a side, and PDF's pages at 14,400
 * points. */
#define PNG_SCALE 2.0
#define PNG_LONGEST 32000.0
#define PNG_MOST_PIXELS 64e6
#define PDF_SCALE 0.75
#define PDF_LONGEST 14400.0

/* The colours of a tint that a legend in dot or JSON lists. */
enum { N_SCALE_STEPS = 5 };

static const char *const state_names[] = { "same", "rewired", "changed", "added", "removed" };

static gboolean
write_svg (PlPainter *painter, guint n_sides, GString *text, char **notice, GError **error)
{
  PlDrawing drawing = pl_painters_drawing (painter, n_sides);
  pl_svg_write (&drawing, text);
  return TRUE;
}

static gboolean
write_png (PlPainter *painter, guint n_sides, GString *bytes, char **notice, GError **error)
{
  const PlCairoBackEnd *back_end = pl_cairo_load (error);
  PlRect area = pl_painters_drawing (painter, n_sides).area;
  double scale = MIN (MIN (PNG_SCALE, PNG_LONGEST / MAX (area.width, area.height)),
                      sqrt (PNG_MOST_PIXELS / (area.width * area.height)));

  if (back_end == NULL)
    return FALSE;
  if (scale < 1)
    *notice =
        g_strdup_printf ("the picture is scaled down to %.3g%% to fit a PNG; SVG keeps every detail", scale * 100);
  for (guint i = 0; i < n_sides; i++)
    painter[i].paint.zoom = scale;
  PlDrawing drawing = pl_painters_drawing (painter, n_sides);
  const char *failure = back_end->write_png (&drawing, bytes);
  return failure == NULL || pl_fail (error, PL_ERROR_UNSUPPORTED, "%s", failure);
}

static gboolean
write_pdf (PlPainter *painter, guint n_sides, GString *bytes, char **notice, GError **error)
{
  const PlCairoBackEnd *back_end = pl_cairo_load (error);
  PlDrawing drawing = pl_painters_drawing (painter, n_sides);

  if (back_end == NULL)
    return FALSE;
  drawing.scale = MIN (PDF_SCALE, PDF_LONGEST / MAX (drawing.area.width, drawing.area.height));
  if (drawing.scale < PDF_SCALE)
    *notice = g_strdup_printf ("the picture is scaled down to %.3g%% to fit a PDF page; zoom in to read it",
                               drawing.scale / PDF_SCALE * 100);
  const char *failure = back_end->write_pdf (&drawing, bytes);
  return failure == NULL || pl_fail (error, PL_ERROR_UNSUPPORTED, "%s", failure);
}

/* For a quoted label, in which dot reads backslashes and entities. Its strings have a limit, so a long one is cut. */
static void
append_dot_text (GString *text, const char *words)
{
  const char *end = g_utf8_offset_to_pointer (words, MIN (g_utf8_strlen (words, -1), 1000));
  for (const char *at = words; at < end; at++) {
    if (*at == '"' || *at == '\\')
      g_string_append_c (text, '\\');
    g_string_append_c (text, *at);
    if (*at == '&')
      g_string_append (text, "amp;");
  }
}

static void
append_dot_node (const PlPainter *painter, char letter, const PlBox *box, GString *text)
{
  static const char *const signs[] = { "", "", "~ ", "+ ", "− " };
  const PlFace *face = pl_box_face (box, painter->paint.side);
  PlColour colour = pl_painter_box_colour (painter, box), heat = pl_painter_heat (painter, box);

  g_string_append_printf (text, "  %c%u [label=\"%s", letter, (guint) (box - painter->scene->boxes), signs[box->state]);
  append_dot_text (text, face->title);
  if (face->note != NULL)
    append_dot_text (g_string_append (text, "\\n"), face->note);
  for (const PlRow *row = face->rows; row < face->rows + face->n_rows; row++) {
    append_dot_text (g_string_append (g_string_append (text, "\\n"), signs[row->state]), row->label);
    append_dot_text (g_string_append_c (text, ' '), row->text);
  }
  if (painter->paint.tint != NULL && pl_painter_amount (painter, box) > 0)
    g_string_append_printf (text, "\\n%s",
                            pl_amount_text (pl_painter_amount (painter, box), painter->paint.tint->unit).text);
  append_dot_text (g_string_append (text, "\", tooltip=\""), face->name);
  if (heat != 0)
    g_string_append_printf (text, "\", fontcolor=\"#%06x", pl_text_colour_on (heat) >> 8);
  g_string_append_printf (
      text, "\", color=\"#%06x\", fillcolor=\"#%06x\"%s];\n", (heat != 0 ? painter->palette->faint_edge : colour) >> 8,
      (heat != 0 ? heat : pl_colour_mix (painter->palette->paper, colour, painter->palette->tint)) >> 8,
      box->state == PL_STATE_REMOVED ? ", style=\"rounded,filled,dashed\"" : "");
}

/* The graph's label, as a table of colours. */
static void
append_dot_scale (const PlPainter *painter, GString *text)
{
  const PlTint *tint = painter->paint.tint;
  g_autofree char *heading = g_markup_printf_escaped ("<b>%s</b><br/>%s", tint->title, tint->note);

  g_string_append_printf (
      text,
      "  graph [labelloc=t, fontsize=11, label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"4\">"
      "<tr><td colspan=\"%d\">%s</td></tr><tr>",
      N_SCALE_STEPS, heading);
  for (int step = 0; step < N_SCALE_STEPS; step++) {
    double level = step / (N_SCALE_STEPS - 1.0);
    PlColour heat = pl_heat_colour (level, painter->paint.dark);
    g_string_append_printf (text, "<td bgcolor=\"#%06x\"><font color=\"#%06x\">%s</font></td>", heat >> 8,
                            pl_text_colour_on (heat) >> 8, pl_tint_label (tint, level).text);
  }
  g_string_append (text, "</tr></table>>];\n");
}

/* The names of its nodes start with `letter`. */
static void
append_dot_side (const PlPainter *painter, char letter, GString *text)
{
  const PlScene *scene = painter->scene;
  PlSide side = painter->paint.side;

  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (pl_state_is_on_side (box->state, side))
      append_dot_node (painter, letter, box, text);
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++) {
    if (!pl_state_is_on_side (edge->state, side))
      continue;
    const char *label = pl_edge_label (edge, side);
    const char *style = edge->control                     ? "dashed"
                        : edge->state == PL_STATE_REMOVED ? "dotted"
                        : edge->state == PL_STATE_ADDED   ? "bold"
                                                          : "solid";
    g_string_append_printf (text, "  %c%u -> %c%u [color=\"#%06x\", style=%s", letter, edge->from, letter, edge->to,
                            pl_painter_edge_ink (painter, edge->state, edge->control, edge->light).stroke >> 8, style);
    if (edge->output != NULL) {
      append_dot_text (g_string_append (text, ", taillabel=\" "), edge->output);
      g_string_append_c (text, '"');
    }
    if (label != NULL && !painter->paint.hide_shapes) {
      append_dot_text (g_string_append (text, ", label=\" "), label);
      g_string_append_c (text, '"');
    }
    g_string_append (text, "];\n");
  }
}

static gboolean
write_dot (PlPainter *painter, guint n_sides, GString *text, char **notice, GError **error)
{
  const PlScene *scene = painter->scene;
  guint ink = painter->palette->text >> 8;

  g_string_append_printf (
      text,
      "digraph passlens {\n  graph [bgcolor=\"#%06x\", fontname=\"Helvetica\", fontcolor=\"#%06x\"%s];\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=\"Helvetica\", fontsize=11, fontcolor=\"#%06x\"];\n"
      "  edge [fontname=\"Helvetica\", fontsize=8, fontcolor=\"#%06x\", arrowsize=0.7];\n",
      painter->palette->background >> 8, ink,
      scene->is_diff ? ", labelloc=t, label=\"− removed (dotted)    + added (bold)    ~ changed\"" : "", ink, ink);
  if (painter[n_sides - 1].paint.tint != NULL)
    append_dot_scale (&painter[n_sides - 1], text);
  if (n_sides == 1) {
    append_dot_side (painter, 'n', text);
  } else {
    append_dot_side (&painter[0], 'b', g_string_append (text, "  subgraph cluster_before {\n  label=\"Before\";\n"));
    append_dot_side (&painter[1], 'a', g_string_append (text, "  }\n  subgraph cluster_after {\n  label=\"After\";\n"));
    g_string_append (text, "  }\n");
  }
  g_string_append (text, "}\n");
  return TRUE;
}

static void
append_json_text (GString *text, const char *key, const char *words)
{
  cJSON *string = cJSON_CreateStringReference (words);
  char *quoted = cJSON_PrintUnformatted (string);

  g_string_append_printf (text, "\"%s\": %s, ", key, quoted);
  cJSON_free (quoted);
  cJSON_Delete (string);
}

static void
append_json_rect (GString *text, PlRect rect)
{
  const char *const keys[] = { "\"x\": ", ", \"y\": ", ", \"width\": ", ", \"height\": " };
  const double numbers[] = { rect.x, rect.y, rect.width, rect.height };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    pl_append_number (g_string_append (text, keys[i]), numbers[i]);
  g_string_append_c (text, '}');
}

static void
append_json_amount (GString *text, const PlTint *tint, double amount, PlColour colour)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (text, "\"amount\": %s, \"label\": \"%s\", \"colour\": \"#%06x\"",
                          g_ascii_formatd (number, sizeof number, "%.15g", fmin (amount, G_MAXFLOAT)),
                          pl_amount_text (amount, tint->unit).text, colour >> 8);
}

static GString *
begin_json_entry (GString *text)
{
  return g_string_append (text, text->str[text->len - 1] == '[' ? "\n  {" : ",\n  {");
}

static void
append_json_boxes (const PlPainter *painter, gboolean stubs, GString *text)
{
  static const char *const kinds[] = { "operator", "input", "output", "constant", "scope", "stub" };

  for (guint i = 0; i < painter->scene->n_boxes; i++) {
    const PlBox *box = &painter->scene->boxes[i];
    if ((box->kind == PL_BOX_STUB) != stubs || !pl_state_is_on_side (box->state, painter->paint.side))
      continue;
    g_string_append_printf (begin_json_entry (text), "\"id\": %u, \"kind\": \"%s\", \"state\": \"%s\", ", i,
                            kinds[box->kind], state_names[box->state]);
    append_json_text (text, "name", pl_box_face (box, painter->paint.side)->name);
    append_json_text (text, "title", pl_box_face (box, painter->paint.side)->title);
    if (painter->paint.tint != NULL && pl_painter_heat (painter, box) != 0) {
      append_json_amount (text, painter->paint.tint, pl_painter_amount (painter, box), pl_painter_heat (painter, box));
      g_string_append (text, ", ");
    }
    if (box->n_repeats > 0)
      g_string_append_printf (text, "\"repeats\": %u, ", box->n_repeats);
    append_json_rect (text, box->rect);
  }
}

static void
append_json_legend (const PlPainter *painter, GString *text)
{
  const PlTint *tint = painter->paint.tint;

  append_json_text (g_string_append (text, ",\n\"legend\": {"), "title", tint->title);
  append_json_text (text, "note", tint->note);
  g_string_append (text, "\"scale\": [");
  for (int step = 0; step < N_SCALE_STEPS; step++) {
    double level = step / (N_SCALE_STEPS - 1.0);
    append_json_amount (begin_json_entry (text), tint, pl_tint_amount_at (tint, level),
                        pl_heat_colour (level, painter->paint.dark));
    g_string_append_c (text, '}');
  }
  g_string_append (text, "]}");
}

static gboolean
write_json (PlPainter *painter, guint n_sides, GString *text, char **notice, GError **error)
{
  const PlScene *scene = painter->scene;

  pl_append_number (g_string_append (text, "{\"width\": "), scene->width);
  pl_append_number (g_string_append (text, ", \"height\": "), scene->height);
  if (painter->paint.tint != NULL)
    append_json_legend (painter, text);
  append_json_boxes (painter, FALSE, g_string_append (text, ",\n\"nodes\": ["));
  append_json_boxes (painter, TRUE, g_string_append (text, "],\n\"stubs\": ["));
  g_string_append (text, "],\n\"frames\": [");
  for (guint i = 0; i < scene->n_frames; i++) {
    append_json_text (begin_json_entry (text), "scope", scene->frames[i].scope);
    append_json_rect (text, scene->frames[i].rect);
  }
  g_string_append (text, "],\n\"edges\": [");
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++) {
    if (!pl_state_is_on_side (edge->state, painter->paint.side))
      continue;
    g_string_append_printf (begin_json_entry (text), "\"from\": %u, \"to\": %u, \"state\": \"%s\", \"control\": %s, ",
                            edge->from, edge->to, state_names[edge->state], edge->control ? "true" : "false");
    if (edge->output != NULL)
      append_json_text (text, "output", edge->output);
    if (pl_edge_label (edge, painter->paint.side) != NULL)
      append_json_text (text, "shape", pl_edge_label (edge, painter->paint.side));
    g_string_append (text, "\"points\": [");
    for (guint i = 0; i < edge->n_points; i++) {
      pl_append_number (g_string_append (text, i > 0 ? "], [" : "["), edge->points[i].x);
      pl_append_number (g_string_append (text, ", "), edge->points[i].y);
    }
    g_string_append (text, "]]}");
  }
  g_string_append (text, "]}\n");
  return TRUE;
}

/* A writer gets one painter, or two to put side by side. */
typedef struct {
  const char *extension;
  gboolean (*write) (PlPainter *painter, guint n_sides, GString *bytes, char **notice, GError **error);
} Format;

static const Format *
find_format (const char *path, GError **error)
{
  static const Format formats[] = {
    { ".svg", write_svg }, { ".png", write_png }, { ".pdf", write_pdf }, { ".dot", write_dot }, { ".json", write_json },
  };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (pl_path_has_extension (path, formats[i].extension))
      return &formats[i];
  pl_fail (error, PL_ERROR_INVALID, "%s: a picture's name must end in .svg, .png, .pdf, .dot or .json", path);
  return NULL;
}

gboolean
pl_scene_can_export (const char *path, GError **error)
{
  return find_format (path, error) != NULL;
}

static gboolean
write_file (PlPainter *painters, guint n_sides, const char *path, char **notice, GError **error)
{
  const Format *format = find_format (path, error);
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autofree char *said = NULL;

  if (notice != NULL)
    *notice = NULL;
  if (format == NULL)
    return FALSE;
  if (!format->write (painters, n_sides, bytes, &said, error)) {
    g_prefix_error (error, "%s: ", path);
    return FALSE;
  }
  if (!pl_file_write (path, bytes->str, bytes->len, error))
    return FALSE;
  if (notice != NULL)
    *notice = g_steal_pointer (&said);
  return TRUE;
}

gboolean
pl_scene_export (const PlScene *scene, const PlPaint *paint, const char *path, char **notice, GError **error)
{
  PlPainter painter = pl_painter_for_export (scene, paint, TRUE);
  return write_file (&painter, 1, path, notice, error);
}

gboolean
pl_scene_export_sides (const PlScene *scene, const PlPaint paints[2], const char *path, char **notice, GError **error)
{
  PlPainter painters[] = { pl_painter_for_export (scene, &paints[0], TRUE),
                           pl_painter_for_export (scene, &paints[1], TRUE) };
  return write_file (painters, 2, path, notice, error);
}
