/* Sizes that layout and painting agree on. They depend on no font, so a picture is the same on every machine. */
#pragma once

#include "core/diagram/scene.h"

#define PL_TITLE_SIZE 12.0
#define PL_SMALL_SIZE 9.5
#define PL_LABEL_SIZE 8.5
#define PL_FRAME_TITLE_SIZE 10.5

#define PL_HEAD_HEIGHT 24 /* the band with the title */
#define PL_NOTE_HEIGHT 11 /* more of it, for a note */
#define PL_ROW_HEIGHT 13
#define PL_ROWS_PADDING 3 /* above and below the rows */
#define PL_TEXT_PADDING 8
#define PL_ROW_SIGN_WIDTH 9 /* for +, − or ~ before a row */
#define PL_STRIP_HEIGHT 10  /* under the words of a folded scope */
#define PL_BADGE_DROP 3     /* above them, to clear its count of changes */
#define PL_FRAME_HEAD 22
#define PL_ARROW_LENGTH 6.5
#define PL_PORT_SPACING 14 /* between edges that meet a box */
#define PL_PORTS_HEIGHT 9  /* at the foot of a box, for the names of its outputs */
#define PL_LABEL_GAP 5     /* between an edge and its label */

/* Enough for the widest common sans-serif faces. */
double pl_text_width (const char *text, double size, gboolean bold);

static inline double
pl_face_head_height (const PlFace *face)
{
  return PL_HEAD_HEIGHT + (face->note != NULL ? PL_NOTE_HEIGHT : 0);
}

static inline double
pl_face_row_top (const PlFace *face, guint row)
{
  return pl_face_head_height (face) + PL_ROWS_PADDING + row * PL_ROW_HEIGHT;
}
