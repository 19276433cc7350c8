/* Boxes, and the signs on them. A change shows as a badge and a line style as well as a colour. */
#include "core/diagram/painter-private.h"

#include <math.h>

#define RADIUS 5.0
#define BADGE_RADIUS 7.0
#define SHEET_OFFSET 3.0
#define LARGE_TITLE_SIZE 18.0

typedef struct {
  PlColour head, title, note;
  PlInk outline;
  double radius, opacity;
} Look;

PlRect
pl_painter_place (const PlPainter *painter, const PlBox *box, double *opacity)
{
  const PlPaint *paint = &painter->paint;
  const PlBox *old = paint->progress < 1 ? pl_scene_find_key (paint->previous, box->key) : NULL;
  PlRect rect = box->rect;

  *opacity = old == NULL ? CLAMP (paint->progress, 0, 1) : 1;
  if (old != NULL) {
    rect.x += (old->rect.x + (old->rect.width - rect.width) / 2 + paint->shift.x - rect.x) * (1 - paint->progress);
    rect.y += (old->rect.y + paint->shift.y - rect.y) * (1 - paint->progress);
  }
  return rect;
}

double
pl_painter_amount (const PlPainter *painter, const PlBox *box)
{
  return painter->paint.tint != NULL ? painter->paint.tint->amounts[box - painter->scene->boxes] : NAN;
}

PlColour
pl_painter_heat (const PlPainter *painter, const PlBox *box)
{
  const PlTint *tint = painter->paint.tint;
  return isnan (pl_painter_amount (painter, box))
             ? 0
             : pl_heat_colour (pl_tint_level (tint, pl_tint_weight (tint, box)), painter->paint.dark);
}

PlColour
pl_painter_box_colour (const PlPainter *painter, const PlBox *box)
{
  if (pl_painter_heat (painter, box) != 0)
    return pl_painter_heat (painter, box);
  if (painter->paint.tint != NULL && box->kind != PL_BOX_INPUT && box->kind != PL_BOX_OUTPUT)
    return painter->palette->faint_edge;
  if (box->state >= PL_STATE_CHANGED)
    return pl_state_colour (box->state, painter->paint.dark);
  switch (box->kind) {
  case PL_BOX_INPUT:
  case PL_BOX_OUTPUT: return painter->palette->terminal;
  case PL_BOX_SCOPE: return painter->palette->scope;
  case PL_BOX_STUB: return painter->palette->faint_edge;
  default: return pl_family_colour (pl_box_face (box, painter->paint.side)->family, painter->paint.dark);
  }
}

static Look
choose_look (const PlPainter *painter, const PlBox *box, double opacity)
{
  const PlPalette *palette = painter->palette;
  PlColour colour = pl_painter_box_colour (painter, box);
  gboolean terminal = box->kind == PL_BOX_INPUT || box->kind == PL_BOX_OUTPUT, stub = box->kind == PL_BOX_STUB;
  Look look = { pl_colour_mix (palette->paper, colour, palette->tint),
                palette->text,
                palette->faint_text,
                { .stroke = pl_colour_mix (palette->paper, colour, 85), .width = 1 },
                terminal || stub ? MIN (box->rect.height / 2, 18) : RADIUS,
                opacity };

  if (pl_painter_heat (painter, box) != 0) {
    look.head = colour;
    look.title = pl_text_colour_on (colour);
    look.note = pl_colour_mix (look.title, colour, 15);
    look.outline.stroke = pl_colour_mix (colour, palette->text, 40);
  } else if (stub) {
    look.head = palette->background;
    look.title = box->state >= PL_STATE_CHANGED ? colour : palette->faint_text;
  } else if (box->state == PL_STATE_REMOVED) {
    look.head = pl_colour_mix (palette->paper, colour, 12);
    look.title = pl_state_colour (box->state, painter->paint.dark);
  } else if (box->state == PL_STATE_CHANGED && box->kind != PL_BOX_SCOPE && painter->paint.tint == NULL) {
    look.head = palette->changed;
    look.title = look.note = pl_palette (FALSE)->text;
  } else if (terminal || (box->state == PL_STATE_ADDED && painter->paint.tint == NULL)) {
    look.head = colour;
    look.title = palette->background;
    look.note = pl_colour_mix (palette->background, colour, 12);
  } else if (painter->paint.tint != NULL) {
    look.title = palette->faint_text;
  } else if (box->kind == PL_BOX_SCOPE) {
    look.head = pl_colour_mix (palette->paper, palette->scope, palette->tint / 2);
  }
  if (box->state >= PL_STATE_CHANGED)
    look.outline = (PlInk){ 0, pl_state_colour (box->state, painter->paint.dark), stub ? 1 : 1.6,
                            box->state == PL_STATE_REMOVED ? 4 : 0, 2.5 };
  /* From afar, corners and dashes cost much and show little; the badge remains. */
  if (painter->paint.zoom < PL_ZOOM_FOR_DETAILS) {
    look.outline.dash = 0;
    look.radius = terminal || stub ? look.radius : 0;
  }
  look.head = pl_colour_fade (look.head, opacity);
  look.title = pl_colour_fade (look.title, opacity);
  look.note = pl_colour_fade (look.note, opacity);
  look.outline.stroke = pl_colour_fade (look.outline.stroke, opacity);
  return look;
}

PlColour
pl_painter_foot_colour (const PlPainter *painter, const PlBox *box)
{
  return pl_box_face (box, painter->paint.side)->n_rows > 0 ? painter->palette->faint_text
                                                            : choose_look (painter, box, 1).note;
}

/* Drawn rather than lettered, so that it is centred in any font. */
static void
paint_sign (PlPen *pen, PlPoint at, double reach, PlState state, PlColour colour)
{
  if (state == PL_STATE_CHANGED) {
    pen->move (pen, (PlPoint){ at.x - reach, at.y + reach / 3 });
    pen->curve (pen, (PlPoint[]){ { at.x - reach / 3, at.y - reach * 1.4 },
                                  { at.x + reach / 3, at.y + reach * 1.4 },
                                  { at.x + reach, at.y - reach / 3 } });
  } else {
    pen->move (pen, (PlPoint){ at.x - reach, at.y });
    pen->line (pen, (PlPoint){ at.x + reach, at.y });
  }
  if (state == PL_STATE_ADDED) {
    pen->move (pen, (PlPoint){ at.x, at.y - reach });
    pen->line (pen, (PlPoint){ at.x, at.y + reach });
  }
  pen->finish (pen, (PlInk){ 0, colour, reach / 2.2 });
}

void
pl_painter_badge (const PlPainter *painter, PlPoint centre, PlState state, double opacity)
{
  PlColour ground = pl_colour_fade (painter->palette->background, opacity);
  PlInk ink = { pl_colour_fade (pl_state_colour (state, painter->paint.dark), opacity), ground, 1.2 };

  painter->pen->rect (painter->pen, pl_rect_grow ((PlRect){ centre.x, centre.y }, BADGE_RADIUS), BADGE_RADIUS, ink);
  paint_sign (painter->pen, centre, 3.6, state, ground);
}

/* A small label that straddles an edge of a box, with its right end at `at`. */
static void
paint_tag (const PlPainter *painter, PlPoint at, const char *text, PlColour colour)
{
  double width = pl_text_width (text, PL_LABEL_SIZE, TRUE) + 8;
  PlPen *pen = painter->pen;

  pen->rect (pen, (PlRect){ at.x - width, at.y - 6.5, width, 13 }, 6.5,
             (PlInk){ colour, painter->palette->background, 1 });
  pen->text (pen, &(PlLettering){ text,
                                  { at.x - width / 2, at.y + 3 },
                                  PL_LABEL_SIZE,
                                  painter->palette->background,
                                  PL_ALIGN_CENTRE,
                                  TRUE,
                                  .room = width - 4 });
}

/* At the top right, clear of an edge that arrives in the middle and of one beside it. */
static void
paint_amount (const PlPainter *painter, const PlBox *box, PlRect rect)
{
  double weight = pl_tint_weight (painter->paint.tint, box);
  PlAmountText shown = pl_amount_text (weight, painter->paint.tint->unit);

  g_strlcat (shown.text, weight != pl_painter_amount (painter, box) ? " each" : "", sizeof shown.text);
  double reach = MAX (rect.width + 10, rect.width / 2 + pl_text_width (shown.text, PL_LABEL_SIZE, TRUE) + 26);

  paint_tag (painter, (PlPoint){ rect.x + reach, rect.y - 2 }, shown.text, painter->palette->edge);
}

static void
paint_rows (const PlPainter *painter, const PlFace *face, PlRect rect, double opacity)
{
  PlPen *pen = painter->pen;

  for (guint i = 0; i < face->n_rows; i++) {
    const PlRow *row = &face->rows[i];
    gboolean differs = row->state != PL_STATE_SAME;
    PlColour colour =
        pl_colour_fade (differs ? pl_state_colour (row->state, painter->paint.dark) : painter->palette->text, opacity);
    PlPoint at = { rect.x + PL_TEXT_PADDING, rect.y + pl_face_row_top (face, i) + PL_ROW_HEIGHT - 3.5 };
    if (differs) {
      paint_sign (pen, (PlPoint){ at.x + 2, at.y - 3.2 }, 2.8, row->state, colour);
      at.x += PL_ROW_SIGN_WIDTH;
    }
    PlLettering label = { row->label, at, PL_SMALL_SIZE,
                          differs ? colour : pl_colour_fade (painter->palette->faint_text, opacity) };
    label.room = pl_text_width (row->label, PL_SMALL_SIZE, FALSE) + 2;
    pen->text (pen, &label);
    double right = rect.x + rect.width - PL_TEXT_PADDING;
    pen->text (
        pen,
        &(PlLettering){
            row->text, { right, at.y }, PL_SMALL_SIZE, colour, PL_ALIGN_RIGHT, .room = right - at.x - label.room });
  }
}

static gboolean
has_strip (const PlPainter *painter, const PlBox *box)
{
  return box->kind == PL_BOX_SCOPE && painter->paint.tint == NULL;
}

/* What a folded scope is made of. */
static void
paint_strip (const PlPainter *painter, const guint *families, PlRect rect, double opacity)
{
  PlRect part = { rect.x + PL_TEXT_PADDING, rect.y + rect.height - PL_STRIP_HEIGHT, 0, 4 };
  guint total = 0;

  for (guint family = 0; family < PL_N_FAMILIES; family++)
    total += families[family];
  for (guint family = 0; family < PL_N_FAMILIES; family++) {
    if (families[family] == 0)
      continue;
    part.x += part.width;
    part.width = (rect.width - 2 * PL_TEXT_PADDING) * families[family] / total;
    painter->pen->rect (painter->pen, part, 0,
                        (PlInk){ pl_colour_fade (pl_family_colour (family, painter->paint.dark), opacity) });
  }
}

static void
paint_words (const PlPainter *painter, const PlBox *box, PlRect rect, const Look *look)
{
  const PlFace *face = pl_box_face (box, painter->paint.side);
  PlPen *pen = painter->pen;
  double spare = rect.height - pl_face_head_height (face) - (box->names_outputs ? PL_PORTS_HEIGHT : 0);
  double top = rect.y + (has_strip (painter, box) ? PL_BADGE_DROP : face->n_rows == 0 ? spare / 2 : 0);
  PlLettering words = { face->title,           { rect.x + rect.width / 2, top + (face->note != NULL ? 15.5 : 16.3) },
                        PL_TITLE_SIZE,         look->title,
                        PL_ALIGN_CENTRE,       TRUE,
                        .room = rect.width - 6 };

  if (box->kind == PL_BOX_STUB) {
    words.size = PL_SMALL_SIZE;
    words.bold = FALSE;
    words.at.y--;
  } else if (painter->paint.zoom < PL_ZOOM_FOR_DETAILS) {
    /* From afar the title has the box to itself. Few sizes keep the cache of glyphs small. */
    words.size = pl_text_width (face->title, LARGE_TITLE_SIZE, FALSE) <= rect.width
                     ? LARGE_TITLE_SIZE
                     : (PL_TITLE_SIZE + LARGE_TITLE_SIZE) / 2 - 1;
    words.at.y = rect.y + rect.height / 2 + words.size * 0.3;
  }
  pen->text (pen, &words);
  if (painter->paint.zoom < PL_ZOOM_FOR_DETAILS)
    return;
  if (face->note != NULL)
    pen->text (
        pen,
        &(PlLettering){
            face->note, { words.at.x, top + 28 }, PL_SMALL_SIZE, look->note, PL_ALIGN_CENTRE, .room = words.room });
  paint_rows (painter, face, rect, look->opacity);
  if (face->kept)
    paint_tag (painter, (PlPoint){ rect.x + rect.width + 6, rect.y + rect.height }, "kept", painter->palette->scope);
}

/* The rows lie on plain paper, below the tinted head. */
static void
paint_body (const PlPainter *painter, PlRect rect, double head_height, const Look *look)
{
  PlPen *pen = painter->pen;
  double left = rect.x, right = rect.x + rect.width, bottom = rect.y + rect.height, radius = look->radius;

  pen->move (pen, (PlPoint){ left, rect.y + head_height });
  pen->line (pen, (PlPoint){ left, bottom - radius });
  pen->curve (pen,
              (PlPoint[]){ { left, bottom - radius / 2 }, { left + radius / 2, bottom }, { left + radius, bottom } });
  pen->line (pen, (PlPoint){ right - radius, bottom });
  pen->curve (
      pen, (PlPoint[]){ { right - radius / 2, bottom }, { right, bottom - radius / 2 }, { right, bottom - radius } });
  pen->line (pen, (PlPoint){ right, rect.y + head_height });
  pen->finish (pen, (PlInk){ pl_colour_fade (painter->palette->paper, look->opacity) });
}

static void
paint_shape (const PlPainter *painter, const PlBox *box, PlRect rect, const Look *look)
{
  const PlFace *face = pl_box_face (box, painter->paint.side);
  PlPen *pen = painter->pen;
  PlInk whole = look->outline;

  whole.fill = look->head;
  /* What can be opened is a stack of sheets. */
  PlInk behind = whole;
  if (pl_painter_heat (painter, box) != 0)
    behind.fill = pl_colour_mix (look->head, painter->palette->background, 55);
  else if (box->kind != PL_BOX_SCOPE && box->n_repeats > 0)
    behind.fill = painter->palette->paper;
  for (guint sheet = (box->kind == PL_BOX_SCOPE || face->has_body) + (box->n_repeats > 0); sheet > 0; sheet--) {
    double offset = box->n_repeats > 0 ? sheet * (SHEET_OFFSET - 0.5) : SHEET_OFFSET;
    pen->rect (pen, (PlRect){ rect.x + offset, rect.y + offset, rect.width, rect.height }, look->radius, behind);
  }
  if (face->n_rows == 0 || painter->paint.zoom < PL_ZOOM_FOR_DETAILS) {
    pen->rect (pen, rect, look->radius, whole);
    return;
  }
  pen->rect (pen, rect, look->radius, (PlInk){ look->head });
  paint_body (painter, rect, pl_face_head_height (face), look);
  pen->rect (pen, rect, look->radius, look->outline);
}

void
pl_painter_box (const PlPainter *painter, const PlBox *box)
{
  double opacity;
  PlRect rect = pl_painter_place (painter, box, &opacity);
  Look look = choose_look (painter, box, opacity);
  PlPen *pen = painter->pen;

  if (!pl_rect_meets (&rect, (PlRect[]){ pl_rect_grow (painter->paint.viewport, 2 * BADGE_RADIUS) }))
    return;
  if (pen->group != NULL)
    pen->group (pen, pl_box_face (box, painter->paint.side)->name);
  paint_shape (painter, box, rect, &look);
  paint_words (painter, box, rect, &look);
  if (box->families != NULL && has_strip (painter, box))
    paint_strip (painter, box->families, rect, opacity);
  if (pl_painter_amount (painter, box) > 0 && painter->paint.zoom >= PL_ZOOM_FOR_DETAILS)
    paint_amount (painter, box, rect);
  if (box->n_changes > 0) {
    g_autofree char *count = g_strdup_printf ("%u", box->n_changes);
    paint_tag (painter, (PlPoint){ rect.x + pl_text_width (count, PL_LABEL_SIZE, TRUE) + 15, rect.y }, count,
               pl_state_colour (box->state, painter->paint.dark));
  }
  if (box->state >= PL_STATE_CHANGED && box->kind != PL_BOX_STUB)
    pl_painter_badge (painter, (PlPoint){ rect.x, rect.y }, box->state, opacity);
  if (pen->group != NULL)
    pen->group (pen, NULL);
}

void
pl_painter_mark (const PlPainter *painter, const PlMark *mark)
{
  double opacity, pixel = MAX (1, 1 / painter->paint.zoom);
  PlRect rect = pl_painter_place (painter, mark->box, &opacity), ring = pl_rect_grow (rect, 2.5 * pixel);
  PlInk ink = { .stroke = painter->palette->selection, .width = 2 * pixel };
  gboolean rounded =
      mark->box->kind == PL_BOX_INPUT || mark->box->kind == PL_BOX_OUTPUT || mark->box->kind == PL_BOX_STUB;

  if (mark->kind == PL_MARK_HOVERED) {
    ink.stroke = pl_colour_fade (ink.stroke, 0.4);
  } else if (mark->kind == PL_MARK_MATCHED) {
    ink.dash = ink.gap = 3 * pixel;
  } else if (mark->kind == PL_MARK_BLAMED) {
    ink.stroke = pl_state_colour (PL_STATE_REMOVED, painter->paint.dark);
    ink.width = 3 * pixel;
  }
  painter->pen->rect (painter->pen, ring, rounded ? MIN (ring.height / 2, 22) : RADIUS + 3, ink);
  if (painter->paint.zoom < PL_ZOOM_FOR_TITLES)
    return;
  /* The ring has run through it. */
  if (mark->box->state >= PL_STATE_CHANGED && mark->box->kind != PL_BOX_STUB)
    pl_painter_badge (painter, (PlPoint){ rect.x, rect.y }, mark->box->state, opacity);
  if (pl_painter_amount (painter, mark->box) > 0 && painter->paint.zoom >= PL_ZOOM_FOR_DETAILS)
    paint_amount (painter, mark->box, rect);
  if (mark->kind == PL_MARK_BLAMED)
    paint_tag (painter, (PlPoint){ ring.x + ring.width + 8, ring.y - 1 }, "at fault", ink.stroke);
}
