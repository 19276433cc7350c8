/* The titles of frames. On the screen a title slides along its frame's head to stay in view. Once that head has gone
 * over the top, the title joins a row along the top of the view, after those of the frames around it. */
#include "core/diagram/painter-private.h"

#include <math.h>

/* In the units of a title at its natural size. */
#define HEIGHT 18
#define PADDING 5
#define GAP 4
#define BASELINE 13
/* A title on the screen shrinks no further. */
#define LEAST_SCALE 0.9

typedef struct {
  const PlScopeFrame *frame;
  PlRect rect;
  double scale;
  gboolean has_moved; /* so it needs a ground of its own */
} Title;

static double
title_width (const PlScopeFrame *frame, double scale)
{
  return (pl_text_width (frame->title, PL_FRAME_TITLE_SIZE, TRUE) + 2 * PADDING) * scale;
}

/* From afar there is no room in a frame's head, so titles stand beside the graph. Outer frames have first claim. */
typedef struct {
  double right, free_from;
} Margin;

static gboolean
claim_margin (Margin *margin, const PlScopeFrame *frame, double height)
{
  if (frame->depth == 0)
    margin->right = frame->rect.x;
  if (frame->rect.y < margin->free_from || (frame->depth > 0 && frame->rect.height < 1.5 * height))
    return FALSE;
  margin->free_from = frame->rect.y + height;
  return TRUE;
}

/* Of Title. */
static GArray *
place_titles (const PlPainter *painter)
{
  const PlScene *scene = painter->scene;
  const PlRect *view = &painter->paint.viewport;
  double pixel = 1 / painter->paint.zoom, scale = painter->is_on_screen ? MAX (1, LEAST_SCALE * pixel) : 1;
  double left = view->x + GAP * pixel, top = view->y + GAP * pixel, row_end = left;
  gboolean is_far = painter->paint.zoom < PL_ZOOM_FOR_DETAILS;
  GArray *titles = g_array_new (FALSE, FALSE, sizeof (Title));
  Margin margin = { 0, -HUGE_VAL };

  for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++) {
    gboolean has_room = !is_far || (painter->is_on_screen && claim_margin (&margin, frame, HEIGHT * scale));
    PlRect around = painter->paint.progress < 1 ? pl_painter_place_frame (painter, frame) : frame->rect;
    if (!pl_rect_meets (&around, view))
      continue;

    PlRect rect = { around.x + GAP, around.y + (PL_FRAME_HEAD - HEIGHT * scale) / 2, title_width (frame, scale),
                    HEIGHT * scale };
    if (is_far)
      rect = (PlRect){ margin.right - rect.width, around.y - GAP * pixel, rect.width, rect.height };
    Title title = { frame, rect, scale };
    if (painter->is_on_screen && rect.y < top + (row_end > left ? rect.height : 0)) {
      title.rect = (PlRect){ MAX (row_end, rect.x), top, rect.width, rect.height };
      has_room = around.y + around.height > top + 2 * rect.height && (has_room || around.y < top);
      row_end = has_room ? title.rect.x + rect.width + GAP * pixel : row_end;
    } else if (painter->is_on_screen) {
      title.rect.x = MAX (rect.x, left);
    }
    title.has_moved = title.rect.x != rect.x || title.rect.y != rect.y;
    g_array_append_vals (titles, &title, has_room);
  }
  return titles;
}

void
pl_painter_titles (const PlPainter *painter)
{
  g_autoptr (GArray) titles = place_titles (painter);
  const PlPalette *palette = painter->palette;
  PlPen *pen = painter->pen;

  for (guint i = 0; i < titles->len; i++) {
    const Title *title = &g_array_index (titles, Title, i);
    double scale = title->scale;
    if (title->has_moved)
      pen->rect (pen, title->rect, GAP * scale,
                 (PlInk){ pl_painter_frame_colour (painter, title->frame),
                          pl_colour_mix (palette->background, palette->frame, 60), scale });
    pen->text (pen, &(PlLettering){ title->frame->title,
                                    { title->rect.x + (title->has_moved ? title->rect.width / 2 : PADDING * scale),
                                      title->rect.y + BASELINE * scale },
                                    PL_FRAME_TITLE_SIZE * scale,
                                    palette->scope,
                                    title->has_moved ? PL_ALIGN_CENTRE : PL_ALIGN_LEFT,
                                    TRUE,
                                    title->rect.width - PADDING * scale });
  }
}

const PlScopeFrame *
pl_scene_title_at (const PlScene *scene, const PlPaint *paint, PlPoint point)
{
  PlPainter painter = pl_painter (scene, paint);
  g_autoptr (GArray) titles = place_titles (&painter);

  for (guint i = titles->len; i-- > 0;)
    if (pl_rect_meets (&g_array_index (titles, Title, i).rect, &(PlRect){ point.x, point.y }))
      return g_array_index (titles, Title, i).frame;
  return NULL;
}
