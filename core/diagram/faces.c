/* What each box says, and how large that makes it. */
#include "core/diagram/draft-private.h"
#include "core/diagram/metrics-private.h"
#include "core/diagram/scene-private.h"
#include "core/graph/scope.h"

#include <math.h>
#include <string.h>

#define MOST_ROWS 8
#define LONGEST_TITLE 32
#define LONGEST_NOTE 26
#define LONGEST_LABEL 28
#define LONGEST_ROW 44
#define NARROWEST 64
#define STUB_HEIGHT 18
/* Widths go in steps, so that blocks whose names differ a little are still laid out alike. */
#define WIDTH_STEP 8

typedef struct {
  PlDraft *draft;
  PlRow *free_rows;
  GString *scratch;
} Writer;

double
pl_text_width (const char *text, double size, gboolean bold)
{
  static const guint8 hundredths[128] = {
    ['i'] = 28, ['j'] = 28, ['l'] = 28,  ['I'] = 30, ['.'] = 32, [','] = 32, [':'] = 34, [' '] = 32,
    ['/'] = 34, ['f'] = 35, ['t'] = 39,  ['r'] = 41, ['-'] = 36, ['('] = 39, [')'] = 39, ['['] = 39,
    [']'] = 39, ['_'] = 50, ['s'] = 52,  ['c'] = 55, ['z'] = 53, ['m'] = 97, ['w'] = 82, ['M'] = 86,
    ['W'] = 99, ['%'] = 95, ['@'] = 100, ['#'] = 84, ['+'] = 84,
  };
  guint sum = 0;

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at)) {
    guchar byte = *at;
    if (byte >= 128)
      sum += g_unichar_iswide (g_utf8_get_char (at)) ? 105 : 76;
    else
      sum += hundredths[byte] != 0 ? hundredths[byte] : g_ascii_isupper (byte) ? 70 : 62;
  }
  return sum * size * (bold ? 0.0112 : 0.01);
}

static const char *
keep_text (Writer *writer, const char *text)
{
  return g_string_chunk_insert (writer->draft->scene->index->texts, text);
}

static const char *G_GNUC_PRINTF (2, 3) print_text (Writer *writer, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_string_vprintf (writer->scratch, format, arguments);
  va_end (arguments);
  return keep_text (writer, writer->scratch->str);
}

static const char *
keep_start (Writer *writer, const char *text, glong most)
{
  if (text == NULL || g_utf8_strlen (text, -1) <= most)
    return text;
  return print_text (writer, "%.*s…", (int) (g_utf8_offset_to_pointer (text, most - 1) - text), text);
}

/* Names differ at their ends. Whole levels go first. */
static const char *
keep_end (Writer *writer, const char *text, glong most)
{
  glong length = g_utf8_strlen (text, -1);
  if (length <= most)
    return text;
  const char *tail = g_utf8_offset_to_pointer (text, length - most + 1), *slash = strchr (tail, '/');
  return print_text (writer, "…%s", slash != NULL && slash[1] != '\0' ? slash : tail);
}

/* Whether `leaf` says no more than the operator and a serial number. */
static gboolean
is_generated (const char *leaf, const char *op)
{
  gsize length = strlen (op);
  return g_ascii_strncasecmp (leaf, op, length) == 0 && leaf[length + strspn (leaf + length, "_0123456789")] == '\0';
}

/* Where a node lies, as far as the frames around it do not say. A neighbourhood has none, and gives its name. */
static const char *
operator_note (Writer *writer, const PlItem *item, const PlSnapshotNode *node)
{
  gboolean is_scrap = pl_view_is_neighbourhood (writer->draft->view);
  const char *slash = strrchr (node->name, '/'), *note = node->name + (*node->name == '/');

  if (node->has_body)
    return print_text (writer, "%u operator%s inside", node->n_operators, node->n_operators == 1 ? "" : "s");
  if (*node->scope != '\0' && !is_scrap) {
    note = node->scope + (pl_scope_path_within (node->scope, item->frame->path) ? strlen (item->frame->path) : 0);
    note += *note == '/';
    if (*note == '\0' && slash != NULL && !is_generated (slash + 1, node->op))
      note = slash + 1;
  }
  return *note != '\0' && strcmp (note, node->op) != 0
             ? keep_end (writer, note, is_scrap ? LONGEST_TITLE : LONGEST_NOTE)
             : NULL;
}

static const char *
detail_text (const Writer *writer, const PlSnapshotDetail *detail)
{
  return writer->draft->view->hide_values ? detail->discreet : detail->text;
}

static void
add_row (Writer *writer, PlFace *face, const PlSnapshotDetail *detail, PlState state)
{
  if (face->n_rows == MOST_ROWS) {
    writer->free_rows[-1] = (PlRow){ "…", "", NONE, PL_STATE_SAME };
    return;
  }
  *writer->free_rows++ =
      (PlRow){ keep_start (writer, detail->label, LONGEST_LABEL),
               keep_start (writer, detail_text (writer, detail), LONGEST_ROW), detail->node_id, state };
  face->n_rows++;
}

/* With `overlay`, a row that reads differently on the other side comes twice. With `only_lost`, only the rows that the
 * other side lacks come. */
static void
add_rows (Writer *writer, PlFace *face, const PlPair *pair, PlSide side, gboolean overlay, gboolean only_lost)
{
  PlSnapshot *const *snapshots = writer->draft->snapshots;
  const PlSnapshotNode *node = pair->sides[side];
  const PlSnapshotNode *other =
      pair->state == PL_STATE_CHANGED || pair->state == PL_STATE_REWIRED ? pair->sides[!side] : NULL;
  /* Another operator's rows are not comparable, and the title already says what happened. */
  gboolean replaced = other != NULL && strcmp (node->op, other->op) != 0;

  for (guint i = 0; i < node->n_details; i++) {
    const PlSnapshotDetail *detail = &pl_snapshot_details (snapshots[side], node)[i];
    if (detail->computed) {
      guint source = writer->draft->pair_of[side][pl_snapshot_index (snapshots[side], detail->node_id)];
      if (PAIR (writer->draft, source)->elided && !only_lost)
        add_row (writer, face, detail, PL_STATE_SAME);
      continue;
    }
    const PlSnapshotDetail *twin =
        other != NULL && !replaced ? pl_detail_find (snapshots[!side], other, detail, i) : NULL;
    gboolean is_lost = other != NULL && twin == NULL;
    gboolean is_same = twin == NULL
                       || (side == PL_SIDE_AFTER ? pl_detail_equal (writer->draft->view, twin, detail)
                                                 : pl_detail_equal (writer->draft->view, detail, twin));
    PlState state = is_lost ? pl_state_of_sides (1 << side) : is_same ? PL_STATE_SAME : PL_STATE_CHANGED;
    if ((only_lost && !is_lost) || (detail->minor && (replaced || state == PL_STATE_SAME)))
      continue;
    if (overlay && twin != NULL && state == PL_STATE_CHANGED
        && strcmp (detail_text (writer, twin), detail_text (writer, detail)) != 0) {
      add_row (writer, face, twin, PL_STATE_REMOVED);
      state = PL_STATE_ADDED;
    }
    add_row (writer, face, detail, state);
  }
}

static PlFace
stub_face (Writer *writer, const PlItem *item, PlSide side)
{
  const PlPair *pair = PAIR (writer->draft, item->pair);
  const PlSnapshotNode *node = pair->sides[side] != NULL ? pair->sides[side] : pl_pair_node (pair);
  PlFace face = { node->id, item->folds != NULL ? keep_text (writer, item->folds->scope->path) : node->name };

  if (item->leads_out && item->counts[side] > 1)
    face.title = print_text (writer, "to %u readers", item->counts[side]);
  else
    face.title = print_text (writer, "%s %s", item->leads_out ? "to" : "from",
                             keep_end (writer, face.name + (*face.name == '/'), 20));
  return face;
}

static const char *
scope_title (Writer *writer, const PlScope *scope, const PlScope *frame)
{
  if (pl_scope_is_loose (scope))
    return scope->depth > 1 ? print_text (writer, "in %s", keep_end (writer, scope->parent->title, LONGEST_NOTE))
                            : "top level";
  const char *title = scope->path + (pl_scope_path_within (scope->path, frame->path) ? strlen (frame->path) : 0);
  return keep_end (writer, keep_text (writer, title + (*title == '/')), LONGEST_TITLE);
}

/* "layer.0–11" from "layer.0" and "layer.11"; other names are both spelled out. */
static const char *
run_title (Writer *writer, const char *title, const PlScope *first, const PlScope *last)
{
  gsize stem = strlen (first->title);

  while (stem > 0 && g_ascii_isdigit (first->title[stem - 1]))
    stem--;
  if (first->title[stem] != '\0' && strncmp (first->title, last->title, stem) == 0
      && g_ascii_isdigit (last->title[stem]))
    return print_text (writer, "%s–%s", title, last->title + stem);
  return print_text (writer, "%s … %s", title, keep_end (writer, last->title, LONGEST_NOTE));
}

/* "50 operators", or "79 → 50 operators each" */
static const char *
count_note (Writer *writer, const PlItem *item, guint before, guint after)
{
  guint layers = MAX (item->n_repeats, 1);
  const char *each = layers > 1 ? " each" : "", *plural = after == layers ? "" : "s";

  if (before != after)
    return print_text (writer, "%u → %u operator%s%s", before / layers, after / layers, plural, each);
  return print_text (writer, "%u operator%s%s", after / layers, plural, each);
}

static PlFace
scope_face (Writer *writer, const PlItem *item, PlSide side)
{
  const PlFold *fold = item->folds;
  const char *title = scope_title (writer, fold->scope, item->frame);
  guint count = item->counts[side];

  if (fold->n_repeats > 0)
    title =
        print_text (writer, "%s × %u", run_title (writer, title, fold->scope, FOLD (writer->draft, fold->last)->scope),
                    fold->n_repeats);
  else if (fold->n_parts > 1)
    title = print_text (writer, "%s (%u of %u)", title, fold->part + 1, fold->n_parts);
  return (PlFace){ NONE, keep_text (writer, fold->scope->path), title, count_note (writer, item, count, count),
                   .n_operators = count };
}

static PlFace
make_face (Writer *writer, const PlItem *item, PlSide side)
{
  const PlPair *pair = PAIR (writer->draft, item->pair);
  const PlSnapshotNode *node = pair->sides[side];

  if (!pl_state_is_on_side (item->state, side))
    return (PlFace){ .node_id = NONE };
  if (item->kind == PL_BOX_STUB || item->kind == PL_BOX_SCOPE)
    return item->kind == PL_BOX_STUB ? stub_face (writer, item, side) : scope_face (writer, item, side);

  PlFace face = {
    node->id,          node->name, .n_operators = node->n_operators, .family = node->family, .has_body = node->has_body,
    .kept = node->kept
  };
  if (node->kind == PL_BOX_INPUT || node->kind == PL_BOX_OUTPUT) {
    face.title = keep_end (writer, node->name, LONGEST_TITLE);
    if (item->n_repeats > 0)
      face.title = print_text (writer, "%s … × %u", face.title, item->n_repeats);
    face.note = keep_start (writer, node->type, 2 * LONGEST_NOTE);
  } else {
    face.title = keep_start (writer, node->op, LONGEST_TITLE);
    face.note = operator_note (writer, item, node);
  }
  face.rows = writer->free_rows;
  add_rows (writer, &face, pair, side, FALSE, FALSE);
  return face;
}

static PlFace
overlay_face (Writer *writer, const PlItem *item, const PlFace *before, const PlFace *after)
{
  PlFace face = after->name != NULL ? *after : *before;

  if (before->name == NULL || after->name == NULL || item->kind == PL_BOX_STUB)
    return face;
  if (before->n_operators != after->n_operators && before->has_body == after->has_body)
    face.note = count_note (writer, item, before->n_operators, after->n_operators);
  if (item->kind != PL_BOX_SCOPE && item->state != PL_STATE_SAME) {
    if (strcmp (before->title, after->title) != 0)
      face.title = print_text (writer, "%s → %s", before->title, after->title);
    face.rows = writer->free_rows;
    face.n_rows = 0;
    add_rows (writer, &face, PAIR (writer->draft, item->pair), PL_SIDE_BEFORE, FALSE, TRUE);
    add_rows (writer, &face, PAIR (writer->draft, item->pair), PL_SIDE_AFTER, TRUE, FALSE);
  }
  return face;
}

static void
fit_face (PlBox *box, const PlFace *face)
{
  gboolean stub = box->kind == PL_BOX_STUB;
  double width = pl_text_width (face->title, stub ? PL_SMALL_SIZE : PL_TITLE_SIZE, !stub);
  double height = stub               ? STUB_HEIGHT
                  : face->n_rows > 0 ? pl_face_row_top (face, face->n_rows) + PL_ROWS_PADDING
                                     : pl_face_head_height (face);

  if (face->note != NULL)
    width = MAX (width, pl_text_width (face->note, PL_SMALL_SIZE, FALSE));
  for (guint i = 0; i < face->n_rows; i++) {
    const PlRow *row = &face->rows[i];
    width =
        MAX (width, pl_text_width (row->label, PL_SMALL_SIZE, FALSE) + pl_text_width (row->text, PL_SMALL_SIZE, FALSE)
                        + PL_TEXT_PADDING + (row->state != PL_STATE_SAME ? PL_ROW_SIGN_WIDTH : 0));
  }
  if (box->kind == PL_BOX_SCOPE) {
    /* Room for any count, so that the box keeps its size as the scope changes. */
    width = MAX (width, pl_text_width ("0000 → 0000 operators", PL_SMALL_SIZE, FALSE));
    height += PL_BADGE_DROP + PL_STRIP_HEIGHT;
  } else if (box->kind == PL_BOX_INPUT || box->kind == PL_BOX_OUTPUT) {
    width += PL_TEXT_PADDING;
  }
  width = ceil ((width + 2 * PL_TEXT_PADDING) / WIDTH_STEP) * WIDTH_STEP;
  box->rect.width = MAX (box->rect.width, MAX (width, NARROWEST));
  box->rect.height = MAX (box->rect.height, height);
}

static void
make_box (Writer *writer, const PlItem *item, PlBox *box)
{
  PlFace *faces = box->faces;

  *box = (PlBox){ item->kind,
                  item->state,
                  .n_repeats = item->n_repeats,
                  .n_changes = item->n_changes,
                  .families = item->families,
                  .key = item->key };
  faces[PL_SIDE_AFTER] = make_face (writer, item, PL_SIDE_AFTER);
  faces[PL_SIDE_BEFORE] =
      writer->draft->scene->is_diff ? make_face (writer, item, PL_SIDE_BEFORE) : faces[PL_SIDE_AFTER];
  faces[PL_SIDE_BOTH] = overlay_face (writer, item, &faces[PL_SIDE_BEFORE], &faces[PL_SIDE_AFTER]);
  box->scope =
      item->kind == PL_BOX_SCOPE ? faces[PL_SIDE_BOTH].name : pl_pair_node (PAIR (writer->draft, item->pair))->scope;
  for (guint side = writer->draft->scene->is_diff ? PL_SIDE_BEFORE : PL_SIDE_BOTH; side <= PL_SIDE_BOTH; side++)
    if (faces[side].name != NULL)
      fit_face (box, &faces[side]);
}

void
pl_draft_make_faces (PlDraft *draft)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  gsize most_rows = 2 * ((gsize) draft->snapshots[0]->details->len + draft->snapshots[1]->details->len);
  Writer writer = { draft, g_new (PlRow, most_rows + 1), scratch };

  draft->scene->index->rows = writer.free_rows;
  draft->boxes = g_new (PlBox, draft->items->len + 1);
  for (guint i = 0; i < draft->items->len; i++)
    make_box (&writer, ITEM (draft, i), &draft->boxes[i]);
  for (guint i = 0; i < draft->runs->len; i++)
    RUN (draft, i)->title = keep_end (&writer, keep_text (&writer, RUN (draft, i)->title), LONGEST_TITLE);
  for (guint i = 0; i < draft->links->len; i++)
    for (guint side = 0; side < 2; side++)
      LINK (draft, i)->shapes[side] = keep_start (&writer, LINK (draft, i)->shapes[side], 2 * LONGEST_NOTE);
}
