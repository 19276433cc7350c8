#pragma once

#include "core/diagram/snapshot-private.h"

/* What a scene owns besides its public arrays. */
struct PlSceneIndex {
  PlSnapshot *snapshots[2];
  guint *boxes[2];    /* by side and index in its snapshot: the box that shows the node, or PL_SCENE_NONE */
  GHashTable *by_key; /* from a box's key to the box */
  GStringChunk *texts;
  PlRow *rows;
  GPtrArray *families;
  PlPoint *points;
  double spine_x;
  double tallest; /* of the boxes */
  /* By edge, to find those at a height: how far down it and the earlier ones reach, and how far up it and the later. */
  double *lowest, *highest;
};

/* Empty; it holds the snapshots. */
PlScene *pl_scene_new (PlSnapshot *before, PlSnapshot *after);
/* No box before this one reaches down to `y`. */
guint pl_scene_first_box (const PlScene *scene, double y);
/* Call it once the edges are in place. */
void pl_scene_index_edges (PlScene *scene);
/* No edge outside this range reaches into `rect`. */
void pl_scene_edges_near (const PlScene *scene, PlRect rect, const PlEdge **first, const PlEdge **end);
