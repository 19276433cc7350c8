/* What the library and passlens-layout say to each other, in native 32-bit integers.
 *
 * A request is a PlPieceHead, its vertices and its edges. The reply is the x of the middle of each vertex. No text from
 * a model is ever sent. */
#pragma once

#include <stdint.h>

#define PL_PIECE_MOST_VERTICES 1500
#define PL_PIECE_MOST_EDGES 4000
#define PL_PIECE_LANE_WIDTH 10
/* Edges of this weight form the spine, which others cross only if they must. */
#define PL_PIECE_SPINE_WEIGHT 100

typedef struct {
  int32_t n_vertices, n_edges;
} PlPieceHead;

/* In the order of their ranks, which count from 0 without a gap. */
typedef struct {
  int32_t rank, width;
} PlPieceVertex;

/* Down by one rank; or within a rank, to put `from` on the left of `to`. */
typedef struct {
  int32_t from, to, weight;
} PlPieceEdge;
