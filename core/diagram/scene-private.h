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
};

/* Empty; it holds the snapshots. */
PlScene *pl_scene_new (PlSnapshot *before, PlSnapshot *after);
/* No box before this one reaches down to `y`. */
guint pl_scene_first_box (const PlScene *scene, double y);
