/* The key to a diff. */
#include "core/diagram/painter-private.h"

#define LINE_HEIGHT 20
#define SAMPLE_WIDTH 24

PlPoint
pl_painter_legend (const PlPainter *painter, PlPoint at)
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
