/* The key to a tint, a diff, or both. */
#include "core/diagram/painter-private.h"

#define LINE_HEIGHT 20
#define SAMPLE_WIDTH 24
#define SCALE_WIDTH 200
#define SCALE_HEIGHT 10

static PlPoint
paint_changes (const PlPainter *painter, PlPoint at)
{
  static const char *const sides[] = { "Before", "After", "Before and after" };
  const PlScene *scene = painter->scene;
  const struct {
    PlState state;
    guint count;
    const char *word;
  } entries[] = {
    { PL_STATE_REMOVED, scene->n_removed, "removed" },
    { PL_STATE_ADDED, scene->n_added, "added" },
    { PL_STATE_CHANGED, scene->n_changed, "changed" },
  };
  PlPen *pen = painter->pen;
  double x = at.x, y = at.y + 1.5 * LINE_HEIGHT;

  if (pen != NULL)
    pen->text (
        pen,
        &(PlLettering){
            sides[painter->paint.side], { at.x, at.y + 12 }, PL_TITLE_SIZE, painter->palette->text, .bold = TRUE });
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++) {
    PlState state = entries[i].state;
    if (!pl_state_is_on_side (state, painter->paint.side))
      continue;
    g_autofree char *text = g_strdup_printf ("%u %s", entries[i].count, entries[i].word);
    double indent = state == PL_STATE_CHANGED ? 18 : SAMPLE_WIDTH + 12,
           width = pl_text_width (text, PL_FRAME_TITLE_SIZE, FALSE);
    if (pen != NULL) {
      if (state != PL_STATE_CHANGED) {
        pen->move (pen, (PlPoint){ x + 14, y });
        pen->line (pen, (PlPoint){ x + 7 + SAMPLE_WIDTH, y });
        pen->finish (pen, pl_painter_edge_ink (painter, state, FALSE, FALSE));
      }
      pl_painter_badge (painter, (PlPoint){ x + 7, y }, state, 1);
      pen->text (pen, &(PlLettering){
                          text, { x + indent, y + 3.7 }, PL_FRAME_TITLE_SIZE, painter->palette->text, .room = width });
    }
    x += indent + width + 14;
  }
  return (PlPoint){ x - 14 - at.x, 2 * LINE_HEIGHT };
}

/* The colours from left to right, with the amounts at both ends and in the middle. */
static void
paint_scale (const PlPainter *painter, PlPoint at)
{
  const PlTint *tint = painter->paint.tint;
  PlPen *pen = painter->pen;

  /* Each band runs to the end, under the next, so that no seam shows. */
  for (int x = 0; x < SCALE_WIDTH; x += 4)
    pen->rect (pen, (PlRect){ at.x + x, at.y, SCALE_WIDTH - x, SCALE_HEIGHT }, 0,
               (PlInk){ pl_heat_colour (x / (SCALE_WIDTH - 4.0), painter->paint.dark) });
  pen->rect (pen, (PlRect){ at.x, at.y, SCALE_WIDTH, SCALE_HEIGHT }, 0, (PlInk){ 0, painter->palette->faint_edge, 1 });
  for (PlAlign align = PL_ALIGN_LEFT; align <= (tint->most > 0 ? PL_ALIGN_RIGHT : PL_ALIGN_LEFT); align++) {
    double level = align / 2.0;
    pen->text (pen, &(PlLettering){ pl_tint_label (tint, level).text,
                                    { at.x + level * SCALE_WIDTH, at.y + SCALE_HEIGHT + 12 },
                                    PL_SMALL_SIZE,
                                    painter->palette->text,
                                    align });
  }
}

static gboolean
leaves_some_out (const PlPainter *painter)
{
  for (const PlBox *box = painter->scene->boxes; box < painter->scene->boxes + painter->scene->n_boxes; box++)
    if ((box->kind == PL_BOX_OPERATOR || box->kind == PL_BOX_SCOPE) && pl_painter_heat (painter, box) == 0)
      return TRUE;
  return FALSE;
}

static PlPoint
paint_tint (const PlPainter *painter, PlPoint at)
{
  static const char left_out[] = "not measured";
  const PlTint *tint = painter->paint.tint;
  const PlPalette *palette = painter->palette;
  PlPen *pen = painter->pen;
  PlRect sample = { at.x + SCALE_WIDTH + 16, at.y + 1.7 * LINE_HEIGHT, 16, SCALE_HEIGHT };
  gboolean has_sample = leaves_some_out (painter);
  double note_width = pl_text_width (tint->note, PL_SMALL_SIZE, FALSE),
         scale_width = SCALE_WIDTH + (has_sample ? 38 + pl_text_width (left_out, PL_SMALL_SIZE, FALSE) : 0);

  if (pen != NULL) {
    pen->text (pen, &(PlLettering){ tint->title, { at.x, at.y + 12 }, PL_TITLE_SIZE, palette->text, .bold = TRUE });
    pen->text (
        pen, &(PlLettering){ tint->note, { at.x, at.y + 26 }, PL_SMALL_SIZE, palette->faint_text, .room = note_width });
    paint_scale (painter, (PlPoint){ at.x, sample.y });
  }
  if (pen != NULL && has_sample) {
    pen->rect (pen, sample, 2,
               (PlInk){ pl_colour_mix (palette->paper, palette->faint_edge, palette->tint), palette->faint_edge, 1 });
    pen->text (pen, &(PlLettering){ left_out, { sample.x + 22, sample.y + 8.5 }, PL_SMALL_SIZE, palette->faint_text });
  }
  return (PlPoint){ MAX (MAX (note_width, scale_width), pl_text_width (tint->title, PL_TITLE_SIZE, TRUE)),
                    (painter->scene->is_diff ? 3.5 : 3) * LINE_HEIGHT };
}

PlPoint
pl_painter_legend (const PlPainter *painter, PlPoint at)
{
  PlPoint tint = painter->paint.tint != NULL ? paint_tint (painter, at) : (PlPoint){ 0 };
  PlPoint changes =
      painter->scene->is_diff ? paint_changes (painter, (PlPoint){ at.x, at.y + tint.y }) : (PlPoint){ 0 };

  return (PlPoint){ MAX (tint.x, changes.x), tint.y + changes.y };
}
