/* A scene in the making. Its stages, in order:
 *
 *   merge.c   pairs the nodes of two snapshots, and says what changed
 *   select.c  keeps what the view asks for, and makes the items, with the help of
 *     folds.c   which nodes share the box of a folded scope
 *     sizes.c   which arithmetic on sizes is left out
 *     repeats.c which folded scopes share a box
 *   order.c   puts the items in one line, finds the main path, and marks the links that go too far
 *   cut.c     finds the frames, and cuts the line into pieces
 *   stubs.c   gives far links their stubs
 *   faces.c   words and sizes the boxes
 *   outlets.c gives each value that leaves a box its own place, with room for its labels
 *   rank.c    puts the items in rows, and threads each value through the rows that it passes
 *   place.c   has each piece arranged from left to right, and lines the pieces up
 *   route.c   spaces the rows, and draws edges, labels and frames
 *
 * Graphviz sees only the rows of one piece, and edges are drawn by one rule everywhere, so a seam looks like any other
 * gap between rows. Every choice depends on nearby structure alone, so a rewrite disturbs only its own piece. */
#pragma once

#include "core/diagram/layout.h"
#include "core/diagram/scopes-private.h"
#include "core/diagram/snapshot-private.h"

#define NONE PL_SCENE_NONE

/* A node, on one side or both. */
typedef struct {
  const PlSnapshotNode *sides[2];
  PlState state;
  bool boxed; /* not a constant inside its readers */
  bool shown;
  bool in_sight; /* as PlView has it */
  bool elided;   /* a size that its readers show instead */
  guint fold;    /* or NONE */
  guint twin;    /* NONE, or the like input or output that stands for it */
  guint item;
} PlPair;

/* Nodes that share a box: a folded scope, or a part of one. */
typedef struct {
  PlScope *scope;
  guint serial;          /* it tells apart the runs of loose operators in a scope */
  guint part, n_parts;   /* counted from 0 */
  guint first;           /* in a run of like folds, the first; otherwise itself */
  guint last, n_repeats; /* of the run that it is the first of; `n_repeats` is 0 if there is none */
  guint item;
} PlFold;

typedef struct {
  guint from, to;                /* pairs at first, then items; `to` is NONE if the view leaves it out */
  guint source, reader;          /* pairs */
  guint port, repeat;            /* as in PlOperand */
  guint readers[2], operands[2]; /* by side, as in PlEdgeValue */
  guint lane;                    /* shared by the links of one value in one state */
  guint outlet;                  /* shared by the links of one value */
  const char *port_name, *shapes[2];
  guint8 sides; /* a bit for each PlSide that has it */
  bool control, light;
  bool back; /* it closes a cycle */
  bool far;  /* stubs stand for it */
} PlLink;

/* A box to be. */
typedef struct {
  PlBoxKind kind;
  PlState state;
  guint pair;          /* the node that it is or names; for a scope, its first */
  PlScope *scope;      /* the one that it lies in */
  const PlFold *folds; /* the one that it is, or that a stub names */
  PlScope *frame;      /* that of the innermost frame around it, or the root */
  guint64 key;
  guint counts[2]; /* by side: operators in a scope, or readers behind a stub */
  guint n_changes, n_repeats;
  guint *families; /* the scene owns them */
  guint place, piece, rank, vertex;
  double footprint;  /* the least width that it needs in its row, for the labels under it */
  guint main_source; /* on the spine, the item before it */
  bool floats, light, leads_out;
  bool has_one_shape; /* for all its outputs, so that one label does */
  bool on_spine;      /* the main path, which is drawn straight */
  bool anchored;      /* data flows to it from the spine */
} PlItem;

/* Where a value leaves its box. */
typedef struct {
  guint item;
  double name_width, label_width; /* 0 for none */
  double x;
  PlRect label_rect;
} PlOutlet;

/* An unbroken run of a scope's items. */
typedef struct {
  PlScope *scope;
  const char *title;
  guint first, last; /* places, then pieces */
  guint depth, n_operators;
} PlScopeRun;

/* An item in its row, or a lane where it passes a row. */
typedef struct {
  guint item; /* or NONE */
  guint rank;
  int width; /* with the space that it keeps around it */
  double x;  /* of its middle */
  bool on_spine;
} PlVertex;

/* Joins vertices in neighbouring rows. */
typedef struct {
  guint upper, lower, lane;
  int weight;
  guint rank; /* of the upper one */
} PlSegment;

typedef struct {
  guint first_vertex, first_rank, length; /* its vertices are consecutive */
  guint spine_end;                        /* it is the spine down to this rank */
  bool light;
} PlLane;

/* The indices of some array's elements, grouped by a key: those of key k are members[start[k]] to [start[k + 1]]. */
typedef struct {
  guint *start, *members;
} PlGroups;

#define PL_FOR_EACH_MEMBER(index, groups, key)                                                                         \
  for (guint index##_at = (groups).start[key], index;                                                                  \
       index##_at < (groups).start[(key) + 1] && ((index) = (groups).members[index##_at], 1); index##_at++)

/* Groups by the guint at `offset` in each element, which is below `n_keys` or NONE. It replaces what `groups` held. */
void pl_groups_build (PlGroups *groups, GArray *array, gsize offset, guint n_keys);
void pl_groups_clear (PlGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlGroups, pl_groups_clear)

typedef struct {
  PlSnapshot *snapshots[2]; /* the same twice unless it is a diff */
  const PlView *view;
  PlScene *scene;
  const PlScene *previous; /* may be NULL: the scene whose arrangement to follow */
  GHashTable *scopes;
  guint *pair_of[2]; /* by index in a snapshot */
  GArray *pairs, *folds, *links, *items, *runs, *vertices, *segments, *lanes, *outlets;
  GArray *order;       /* of guint: items by place */
  PlGroups ins, outs;  /* links by `to` and by `from` */
  PlGroups exits;      /* outlets by item, from left to right */
  PlGroups rows, gaps; /* vertices by rank, from left to right once placed; segments by rank */
  GArray *piece_ranks; /* of guint: the first rank of each piece, and one past the last */
  PlBox *boxes;        /* by item */
  guint n_pieces, n_ranks;
} PlDraft;

#define PAIR(draft, index) (&g_array_index ((draft)->pairs, PlPair, index))
#define FOLD(draft, index) (&g_array_index ((draft)->folds, PlFold, index))
#define LINK(draft, index) (&g_array_index ((draft)->links, PlLink, index))
#define ITEM(draft, index) (&g_array_index ((draft)->items, PlItem, index))
#define RUN(draft, index) (&g_array_index ((draft)->runs, PlScopeRun, index))
#define VERTEX(draft, index) (&g_array_index ((draft)->vertices, PlVertex, index))
#define SEGMENT(draft, index) (&g_array_index ((draft)->segments, PlSegment, index))
#define LANE(draft, index) (&g_array_index ((draft)->lanes, PlLane, index))
#define OUTLET(draft, index) (&g_array_index ((draft)->outlets, PlOutlet, index))
#define ORDER(draft, place) g_array_index ((draft)->order, guint, place)
#define PIECE_RANK(draft, piece) g_array_index ((draft)->piece_ranks, guint, piece)

static inline const PlSnapshotNode *
pl_pair_node (const PlPair *pair)
{
  return pair->sides[pair->sides[PL_SIDE_AFTER] != NULL];
}

static inline gboolean
pl_view_is_neighbourhood (const PlView *view)
{
  return view->changes_only || view->around->len > 0;
}

static inline PlState
pl_state_of_sides (guint sides)
{
  return sides == 1 << PL_SIDE_BEFORE ? PL_STATE_REMOVED : sides == 1 << PL_SIDE_AFTER ? PL_STATE_ADDED : PL_STATE_SAME;
}

/* Brings `ins` and `outs` up to date, for links between `count` ends. */
void pl_draft_index_links (PlDraft *draft, guint count);
/* Adds the sides of `link` to one that stands for it. */
void pl_link_absorb (PlLink *joint, const PlLink *link);
/* Makes one link of those with the same ends, value and repeat. */
void pl_draft_join_links (PlDraft *draft);
/* Sorts the links of items by source and reader, numbers their lanes, and indexes them. */
void pl_draft_number_lanes (PlDraft *draft);
/* One past the last link in the lane of link `first`. */
guint pl_draft_lane_end (const PlDraft *draft, guint first);

/* The detail of `node` with the label of `detail`, which is most likely at `index`; or NULL. */
const PlSnapshotDetail *pl_detail_find (const PlSnapshot *snapshot, const PlSnapshotNode *node,
                                        const PlSnapshotDetail *detail, guint index);
gboolean pl_detail_equal (const PlView *view, const PlSnapshotDetail *before, const PlSnapshotDetail *after);

/* Counts a link that a stub stands for, and so decides the sides that the stub is on. */
void pl_stub_count_link (PlItem *stub, const PlLink *link);

void pl_draft_merge (PlDraft *draft);
void pl_draft_select (PlDraft *draft);
/* Its parts, which work on links between pairs. */
void pl_draft_find_folds (PlDraft *draft);
void pl_draft_elide_sizes (PlDraft *draft);
void pl_draft_split_folds (PlDraft *draft);
void pl_draft_find_repeats (PlDraft *draft);

void pl_draft_order (PlDraft *draft);
void pl_draft_cut (PlDraft *draft);
void pl_draft_add_stubs (PlDraft *draft);
void pl_draft_make_faces (PlDraft *draft);
void pl_draft_add_outlets (PlDraft *draft);
void pl_draft_rank (PlDraft *draft);
gboolean pl_draft_place (PlDraft *draft, PlLayout *layout, const PlProgress *progress, GError **error);
/* Sets the x of the outlets of an item that is in its place. */
void pl_draft_spread_outlets (PlDraft *draft, guint item);
void pl_draft_route (PlDraft *draft);

/* Of layout.c. The x of each vertex of a request, as piece-private.h describes it; NULL if Graphviz cannot say, and
 * `*warning` is then set, unless it was. Unless the cache knows the request, `advise` first adds to a copy of it. */
const gint32 *pl_layout_arrange (PlLayout *layout, const GArray *request,
                                 void (*advise) (GArray *request, gpointer data), gpointer data, char **warning);
