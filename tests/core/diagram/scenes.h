/* What the tests of diagrams share. */
#pragma once

#include "core/diagram/export.h"
#include "core/diagram/layout.h"
#include "tests/support/support.h"

/* A session with its journal that has run `passes`, and is back at step 0. It takes `model`. */
PlSession *test_timeline (PlModel *model, const char *passes);
PlSession *test_sample_timeline (const char *path, const char *passes);
PlSnapshot *test_snapshot_at (PlSession *session, guint step);

/* These check the scene with assert_sound (). `before` and `view` may be NULL. */
PlScene *test_scene (PlLayout *layout, PlSnapshot *before, PlSnapshot *after, const PlView *view);
PlScene *test_model_scene (const PlModel *model, const PlView *view);
PlScene *test_diff_scene (PlSession *session, const PlView *view);

/* The first box of this name that is no stub, or NULL. */
const PlBox *test_box (const PlScene *scene, const char *name);
const PlEdge *test_edge (const PlScene *scene, const char *from, const char *to);
guint test_count_boxes (const PlScene *scene, PlBoxKind kind);

/* Nothing overlaps or leaves the scene, edges join their boxes and touch no others, and frames hold no strangers. */
void assert_sound (const PlScene *scene);
