/* passlens-layout: arranges pieces of a graph with dot, as core/diagram/piece-private.h describes. Graphviz is not
 * thread-safe, and can abort or hang, so it has this process to itself. */
#include "core/diagram/piece-private.h"

#include <gvc.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* The least that dot keeps between nodes. Widths include their spacing, so it comes off them. */
#define SEPARATION 2
/* In case whoever asked is no longer there to end a hang. */
#define MOST_SECONDS 60

extern gvplugin_library_t gvplugin_dot_layout_LTX_library;

static PlPieceVertex vertices[PL_PIECE_MOST_VERTICES];
static PlPieceEdge edges[PL_PIECE_MOST_EDGES];
static Agnode_t *nodes[PL_PIECE_MOST_VERTICES];
static int32_t xs[PL_PIECE_MOST_VERTICES];

static void
set_number (void *object, Agsym_t *attribute, double number)
{
  char text[32];
  snprintf (text, sizeof text, "%.4f", number);
  agxset (object, attribute, text);
}

/* Passlens draws the edges and the text itself, so dot is asked for neither. */
static Agraph_t *
build (PlPieceHead head)
{
  Agraph_t *graph = agopen ("piece", Agdirected, NULL), *row = NULL;
  char name[32];

  agattr (graph, AGRAPH, "splines", "none");
  agattr (graph, AGNODE, "label", "");
  agattr (graph, AGNODE, "shape", "box");
  agattr (graph, AGNODE, "fixedsize", "true");
  set_number (graph, agattr (graph, AGRAPH, "nodesep", ""), SEPARATION / (double) POINTS_PER_INCH);
  Agsym_t *rank = agattr (graph, AGRAPH, "rank", ""), *width = agattr (graph, AGNODE, "width", "");
  Agsym_t *weight = agattr (graph, AGEDGE, "weight", ""), *group = agattr (graph, AGNODE, "group", "");

  for (int i = 0; i < head.n_vertices; i++) {
    snprintf (name, sizeof name, "n%d", i);
    if (i == 0 || vertices[i].rank != vertices[i - 1].rank) {
      row = agsubg (graph, name, 1);
      agxset (row, rank, "same");
    }
    nodes[i] = agnode (row, name, 1);
    set_number (nodes[i], width, (vertices[i].width - SEPARATION) / (double) POINTS_PER_INCH);
  }
  for (const PlPieceEdge *edge = edges; edge < edges + head.n_edges; edge++) {
    /* Within a group, dot makes an edge a hundred times as heavy, and costly to cross. */
    bool on_spine = edge->weight == PL_PIECE_SPINE_WEIGHT;
    set_number (agedge (graph, nodes[edge->from], nodes[edge->to], NULL, 1), weight, on_spine ? 2 : edge->weight);
    if (on_spine) {
      agxset (nodes[edge->from], group, "spine");
      agxset (nodes[edge->to], group, "spine");
    }
  }
  return graph;
}

static bool
read_piece (PlPieceHead head)
{
  size_t n_vertices = head.n_vertices, n_edges = head.n_edges;

  if (n_vertices > PL_PIECE_MOST_VERTICES || n_edges > PL_PIECE_MOST_EDGES
      || fread (vertices, sizeof *vertices, n_vertices, stdin) != n_vertices
      || fread (edges, sizeof *edges, n_edges, stdin) != n_edges)
    return false;
  for (size_t i = 0; i < n_edges; i++)
    if ((size_t) edges[i].from >= n_vertices || (size_t) edges[i].to >= n_vertices)
      return false;
  return true;
}

/* Where nothing is said of left and right, lanes run on the right of boxes, as they do across seams. */
static void
orient (PlPieceHead head)
{
  double sums[2] = { 0 }, counts[2] = { 0 };

  for (int i = 0; i < head.n_edges; i++)
    if (vertices[edges[i].from].rank == vertices[edges[i].to].rank)
      return;
  for (int i = 0; i < head.n_vertices; i++) {
    sums[vertices[i].width == PL_PIECE_LANE_WIDTH] += xs[i];
    counts[vertices[i].width == PL_PIECE_LANE_WIDTH]++;
  }
  for (int i = 0; i < head.n_vertices && sums[true] * counts[false] < sums[false] * counts[true]; i++)
    xs[i] = -xs[i];
}

int
main (void)
{
  /* Left to find its plug-ins, Graphviz would load Pango too, which takes as long as all the pieces of a BERT. */
  const lt_symlist_t plugins[] = { { "gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library }, { NULL } };
  GVC_t *context = gvContextPlugins (plugins, false);
  PlPieceHead head;

  while (fread (&head, sizeof head, 1, stdin) == 1) {
    if (!read_piece (head))
      return 1;
    alarm (MOST_SECONDS);
    Agraph_t *graph = build (head);
    if (gvLayout (context, graph, "dot") != 0)
      return 1;
    for (int i = 0; i < head.n_vertices; i++)
      xs[i] = (int32_t) lround (ND_coord (nodes[i]).x);
    orient (head);
    fwrite (xs, sizeof *xs, head.n_vertices, stdout);
    fflush (stdout);
    gvFreeLayout (context, graph);
    agclose (graph);
    alarm (0);
  }
  return 0;
}
