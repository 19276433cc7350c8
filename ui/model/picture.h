/* What the canvas shows: one graph of the model, at one step or between two. */
#pragma once

#include "ui/model/replica.h"

/* As a graph's id. */
#define PL_MAIN_GRAPH G_MAXUINT

/* Where the camera goes when a picture arrives. */
typedef enum {
  PL_AIM_HOLD,      /* it keeps the selection, or what is in view, in its place */
  PL_AIM_REFOLD,    /* likewise, but it may slide away from empty space, since the graph's size has changed much */
  PL_AIM_START,     /* to the top of the graph */
  PL_AIM_CHANGE,    /* to what changed, in whichever body that is */
  PL_AIM_SELECTION, /* to the selected node, likewise */
  PL_AIM_BODY,      /* to the top of the selected node's first body */
  PL_AIM_SCOPE,     /* to the request's scope, which is opened */
  PL_AIM_FOLD,      /* that scope was folded or opened where it stands, and is brought into view */
  PL_AIM_VIEWPOINT, /* back to the request's viewpoint */
} PlAim;

/* Where a camera was. It goes by a box near its middle, since the next scene may be laid out differently. */
typedef struct {
  PlPoint centre;
  double zoom;
  guint64 key;    /* of that box */
  PlPoint anchor; /* and its middle */
} PlViewpoint;

typedef enum { PL_FOCUS_ALL, PL_FOCUS_CHANGES, PL_FOCUS_SELECTION } PlFocus;

typedef struct {
  PlView *view;             /* NULL to fold as suits the model */
  guint graph, shown_graph; /* the one that is wanted, and the one in view until then */
  PlAim aim;
  char *scope; /* may be NULL */
  PlViewpoint viewpoint;
  PlFocus focus;
  gboolean plain;   /* the step alone, with nothing compared */
  gboolean reveals; /* scopes open to show the selection and a single rewrite */
} PlPictureRequest;

void pl_picture_request_free (PlPictureRequest *request);

/* A graph on the way from the main one to the one in view. */
typedef struct {
  guint graph;
  char *title;
  guint owner; /* the node in it that holds the next graph, or PL_NO_NODE */
  char *scope; /* that of the owner, or NULL */
} PlCrumb;

typedef struct {
  PlRange range;
  guint files[2]; /* by PlSide */
  PlAim aim;
  char *scope;           /* may be NULL: as it was asked for */
  guint scope_node;      /* one in that scope, or PL_NO_NODE */
  PlViewpoint viewpoint; /* as it was asked for */
  PlScene *scene;
  PlSnapshot *before;   /* NULL unless the scene compares two steps */
  PlSnapshot *snapshot; /* of the later step */
  PlView *view;         /* as it was asked for, or chosen */
  PlView *shown;        /* with what was opened for this picture alone */
  GArray *trail;        /* of PlCrumb, from the main graph */
  PlOptions *so_far;    /* options whose run ends at the later step */
  PlNodeRef selection;  /* in the later file of a series, if it is there */
  guint root;           /* the node of the range's first rewrite, or PL_NO_NODE */
} PlPicture;

PlPicture *pl_picture_new (PlReplica *replica, PlRange range, PlNodeRef selection, const PlPictureRequest *request,
                           const PlProgress *progress, GError **error);
void pl_picture_free (PlPicture *picture);

/* "If: then_branch", fit to show. Free it. */
char *pl_body_title (const PlGraph *body);
/* Opens a scope in `view` by as much as the picture would show of it. */
void pl_picture_open (const PlPicture *picture, PlView *view, const char *scope);

guint pl_picture_graph (const PlPicture *picture);
/* The box that shows a node, or NULL. */
const PlBox *pl_picture_find (const PlPicture *picture, PlNodeRef node);
/* The node of a box on one side or, if `row` is a constant, that. */
PlNodeRef pl_picture_node (const PlPicture *picture, const PlBox *box, const PlRow *row, PlSide side);
