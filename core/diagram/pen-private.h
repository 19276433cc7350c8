/* What the painter asks of a back end. Coordinates are the scene's. */
#pragma once

#include "core/diagram/scene.h"

/* 0xRRGGBBAA */
typedef guint32 PlColour;

typedef struct {
  PlColour fill, stroke; /* 0 for none */
  double width;          /* of the stroke */
  double dash, gap;      /* 0 for a solid one */
} PlInk;

typedef enum { PL_ALIGN_LEFT, PL_ALIGN_CENTRE, PL_ALIGN_RIGHT } PlAlign;

typedef struct {
  const char *text;
  PlPoint at; /* on the baseline */
  double size;
  PlColour colour;
  PlAlign align;
  gboolean bold;
  double room; /* the width that it must not pass, whatever the font; 0 for any */
} PlLettering;

typedef struct PlPen PlPen;

struct PlPen {
  /* These add to a path, which `finish` paints and ends. */
  void (*move) (PlPen *pen, PlPoint to);
  void (*line) (PlPen *pen, PlPoint to);
  void (*curve) (PlPen *pen, const PlPoint points[3]);
  void (*finish) (PlPen *pen, PlInk ink);

  void (*rect) (PlPen *pen, PlRect rect, double radius, PlInk ink);
  void (*text) (PlPen *pen, const PlLettering *lettering);
  /* May be NULL. What follows shows the thing of this name, until a call with NULL. */
  void (*group) (PlPen *pen, const char *name);
};

/* A picture that a back end sets up a pen for. */
typedef struct {
  PlRect area; /* its corner goes to the origin */
  double scale;
  void (*draw) (PlPen *pen, gconstpointer data);
  gconstpointer data;
} PlDrawing;

/* What passlens-cairo.so exports under this name. */
#define PL_CAIRO_SYMBOL "pl_cairo_back_end"

typedef struct {
  void (*paint) (const PlDrawing *drawing, gpointer cairo);
  /* These add a file to `bytes`, and return NULL or else what went wrong. */
  const char *(*write_png) (const PlDrawing *drawing, GString *bytes);
  const char *(*write_pdf) (const PlDrawing *drawing, GString *bytes);
} PlCairoBackEnd;
