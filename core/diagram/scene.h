/* A laid-out picture of a graph, or of the union of two steps of it. A scene is immutable and may cross threads; read
 * its fields freely. Units are pixels at zoom 1, and y grows downwards. All its texts are fit to show. */
#pragma once

#include "core/eval/op.h"

/* As an id or an index. */
#define PL_SCENE_NONE G_MAXUINT

typedef struct {
  double x, y;
} PlPoint;

typedef struct {
  double x, y, width, height;
} PlRect;

static inline gboolean
pl_rect_meets (const PlRect *a, const PlRect *b)
{
  return a->x <= b->x + b->width && b->x <= a->x + a->width && a->y <= b->y + b->height && b->y <= a->y + a->height;
}

static inline PlRect
pl_rect_grow (PlRect rect, double by)
{
  return (PlRect){ rect.x - by, rect.y - by, rect.width + 2 * by, rect.height + 2 * by };
}

static inline PlRect
pl_rect_union (PlRect a, PlRect b)
{
  double x = MIN (a.x, b.x), y = MIN (a.y, b.y);
  return (PlRect){ x, y, MAX (a.x + a.width, b.x + b.width) - x, MAX (a.y + a.height, b.y + b.height) - y };
}

/* A scene of one snapshot is the same on all sides. */
typedef enum { PL_SIDE_BEFORE, PL_SIDE_AFTER, PL_SIDE_BOTH } PlSide;

typedef enum {
  PL_STATE_SAME,
  PL_STATE_REWIRED, /* it only reads from other nodes now, which its edges show */
  PL_STATE_CHANGED,
  PL_STATE_ADDED,
  PL_STATE_REMOVED,
} PlState;

typedef enum {
  PL_BOX_OPERATOR,
  PL_BOX_INPUT,
  PL_BOX_OUTPUT,
  PL_BOX_CONSTANT, /* one that nothing reads, or that has control edges; others are rows of their readers */
  PL_BOX_SCOPE,    /* a folded scope */
  PL_BOX_STUB,     /* stands for a source that is far away or left out, or for readers that are left out */
} PlBoxKind;

/* A line inside a box: a constant operand, a size whose arithmetic is folded away, or an attribute. */
typedef struct {
  const char *label, *text; /* "W" and "64×3×7×7" */
  guint node_id;            /* the Const or the node that gives the size, else PL_SCENE_NONE */
  PlState state;
} PlRow;

/* A box as it is on one side. */
typedef struct {
  guint node_id;     /* for a stub, the node that it names; PL_SCENE_NONE for a scope */
  const char *name;  /* in full; NULL if the box is absent on this side */
  const char *title; /* the operator; an input's, output's or stub's name; a scope's last level */
  const char *note;  /* the small line under the title; may be NULL */
  const PlRow *rows;
  guint n_rows;
  guint n_operators; /* in a scope, or in the node's bodies */
  PlFamily family;
  gboolean has_body, kept;
} PlFace;

typedef struct {
  PlBoxKind kind;
  PlState state;
  PlRect rect;
  PlFace faces[3];        /* by PlSide */
  const char *scope;      /* the path that a folded scope has, or that a node lies in, as PlView takes it */
  guint n_repeats;        /* 0, or how many like scopes, inputs or outputs it stands for; it is named after the first */
  guint n_changes;        /* the nodes in a folded scope that are changed, added or removed */
  const guint *families;  /* of a folded scope: its operators by PlFamily, on either side */
  gboolean names_outputs; /* a line at its foot is for the `output` of its edges */
  guint64 key;            /* the same in every scene of one model */
} PlBox;

/* What an edge carries on one side, by the ids of nodes. All are PL_SCENE_NONE on a side that lacks the edge. */
typedef struct {
  guint producer, output; /* the output is PL_SCENE_NONE for a control edge */
  guint reader;           /* the first, where a folded scope or a stub stands for several */
  guint operand;          /* PL_SCENE_NONE for a control edge, and for a value that the reader's bodies read */
} PlEdgeValue;

/* One value on its way to one operand. The edges of a value share a line until they fork. */
typedef struct {
  guint from, to; /* boxes */
  PlState state;  /* same, added or removed */
  gboolean control;
  gboolean light;        /* it carries sizes or indices rather than data */
  const PlPoint *points; /* a start, then three for each cubic Bézier segment; the last is the arrow's tip */
  guint n_points;
  PlEdgeValue values[2]; /* before and after */
  const char *output;    /* may be NULL: which of several outputs it leaves, as "1" or "Indices" */
  const char *labels[2]; /* before and after, may be NULL: the value's shape */
  PlRect label_rect;     /* empty where there is no room for it */
  PlRect bounds;
  guint64 value_key; /* see pl_edge_same_value () */
} PlEdge;

/* The outline of an open scope. Small scopes have none, and one whose nodes lie apart may have several. */
typedef struct {
  const char *scope; /* as PlView takes it */
  const char *title;
  PlRect rect;
  guint depth; /* frames around it */
  guint first_box, last_box;
} PlScopeFrame;

typedef struct PlSceneIndex PlSceneIndex;

typedef struct {
  double width, height; /* from the origin, with a margin */
  PlBox *boxes;         /* from top to bottom */
  PlEdge *edges;
  PlScopeFrame *frames; /* outer ones first */
  guint n_boxes, n_edges, n_frames;
  gboolean is_diff;                    /* it was made from two snapshots */
  guint n_added, n_removed, n_changed; /* nodes in view, folded ones too, but not constants inside their readers */
  char *warning;                       /* may be NULL: why some part is in the plain arrangement */

  /*< private >*/
  PlSceneIndex *index;
} PlScene;

PlScene *pl_scene_ref (PlScene *scene);
/* Accepts NULL. */
void pl_scene_unref (PlScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlScene, pl_scene_unref)

static inline gboolean
pl_state_is_on_side (PlState state, PlSide side)
{
  return state != (side == PL_SIDE_BEFORE ? PL_STATE_ADDED : PL_STATE_REMOVED) || side == PL_SIDE_BOTH;
}

/* The side, before or after, whose value and label the edge has in a picture of `side`. */
static inline PlSide
pl_edge_side (const PlEdge *edge, PlSide side)
{
  return edge->state == PL_STATE_REMOVED || (side == PL_SIDE_BEFORE && edge->state != PL_STATE_ADDED) ? PL_SIDE_BEFORE
                                                                                                      : PL_SIDE_AFTER;
}

static inline const PlEdgeValue *
pl_edge_value (const PlEdge *edge, PlSide side)
{
  return &edge->values[pl_edge_side (edge, side)];
}

/* May be NULL. */
static inline const char *
pl_edge_label (const PlEdge *edge, PlSide side)
{
  return edge->labels[pl_edge_side (edge, side)];
}

/* Of two edges of one scene. */
static inline gboolean
pl_edge_same_value (const PlEdge *a, const PlEdge *b)
{
  return a->value_key == b->value_key;
}

/* The face that `side` shows; where the box is absent there, its other one. */
const PlFace *pl_box_face (const PlBox *box, PlSide side);

/* The box that shows a node: its own, that of the folded scope that holds it or, for a constant or a size that is
 * folded away, that of its first reader. With PL_SIDE_BOTH the id is looked for after, then before. NULL if the node is
 * not in view. */
const PlBox *pl_scene_find (const PlScene *scene, PlSide side, guint node_id);
/* The id of the box's node or, for a folded scope, of the first operator in it; PL_SCENE_NONE if all are removed. */
guint pl_scene_first_node (const PlScene *scene, const PlBox *box);
/* The first edge that carries this output of a node, or NULL. The side counts as for pl_scene_find (). It looks at
 * every edge, so keep the answer from frame to frame. */
const PlEdge *pl_scene_find_edge (const PlScene *scene, PlSide side, guint producer, guint output);
/* The box with this key, or NULL. It relates the scenes of two steps. */
const PlBox *pl_scene_find_key (const PlScene *scene, guint64 key);

/* What lies at a point. Any member may be NULL. */
typedef struct {
  const PlBox *box;
  const PlRow *row;          /* of that box */
  const PlScopeFrame *frame; /* the innermost */
  gboolean on_title;         /* of that frame */
  const PlEdge *edge;        /* where there is no box: the one with its label there, else the nearest within reach */
} PlHit;

PlHit pl_scene_hit (const PlScene *scene, PlSide side, PlPoint point);

/* The next box below `from`, or above it, that is or holds a change; it wraps around, and `from` may be NULL. NULL if
 * nothing changed. */
const PlBox *pl_scene_next_change (const PlScene *scene, const PlBox *from, gboolean backwards);
/* The rectangle around all changes; FALSE if there are none. */
gboolean pl_scene_change_bounds (const PlScene *scene, PlRect *bounds);
