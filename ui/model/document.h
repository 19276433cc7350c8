/* What one window shows, and every way to change it. It lives on the main thread, leaves all work to jobs, and holds
 * only what they have finished. Read its fields freely.
 *
 * The signal "changed" carries a PlChanged. The signal "notice" carries a sentence to show briefly. The
 * signal "rules-tested" carries a GPtrArray of PlRuleTest, whose counterexamples have been saved. */
#pragma once

#include "ui/model/checks.h"
#include "ui/model/completion.h"
#include "ui/model/details.h"
#include "ui/model/jobs.h"
#include "ui/model/picture.h"
#include "ui/model/timeline.h"

#define PL_TYPE_DOCUMENT (pl_document_get_type ())
G_DECLARE_FINAL_TYPE (PlDocument, pl_document, PL, DOCUMENT, GObject)

typedef enum {
  PL_CHANGED_SOURCE = 1 << 0,
  PL_CHANGED_TIMELINE = 1 << 1, /* and with it the step, the selection and the checks */
  PL_CHANGED_STEP = 1 << 2,
  PL_CHANGED_PICTURE = 1 << 3,
  PL_CHANGED_SELECTION = 1 << 4, /* or the marked pass, or the mode */
  PL_CHANGED_DETAILS = 1 << 5,
  PL_CHANGED_VERDICTS = 1 << 6, /* those of the details have their remedies */
  PL_CHANGED_CHECKS = 1 << 7,
  PL_CHANGED_NEAR_MISSES = 1 << 8,
  PL_CHANGED_FOUND = 1 << 9,
  PL_CHANGED_STATUS = 1 << 10, /* the jobs under way, the problem, or the files on disk */
  PL_CHANGED_EDITS = 1 << 11,  /* they were saved, or the vocabulary has come */
  PL_CHANGED_READINGS = 1 << 12,
  PL_CHANGED_COSTS = 1 << 13, /* see costs.h */
  PL_CHANGED_SCOPE = 1 << 14, /* these two: see navigation.h */
  PL_CHANGED_OUTLINE = 1 << 15,
} PlChanged;

typedef enum { PL_MODE_OVERLAY, PL_MODE_SPLIT, PL_MODE_BEFORE, PL_MODE_AFTER, PL_MODE_PLAIN } PlMode;

typedef struct {
  guint step;
  GPtrArray *verdicts; /* of PlVerdict */
  GPtrArray *groups;   /* of PlNearMissGroup */
} PlNearMisses;

typedef struct PlCosts PlCosts;
typedef struct PlNavigation PlNavigation;

struct _PlDocument {
  GObject parent;

  /* These three are NULL until something is open. Of the replica, only its source and options may be read. */
  PlReplica *replica;
  PlTimeline *timeline;
  PlChecks *checks;

  PlCosts *costs;
  PlCheckSetup setup;
  PlRange range; /* where stepping has got to; the picture follows */
  PlMode mode;
  PlFocus focus;
  PlNavigation *navigation;
  PlNodeRef selection;
  PlValueRef value;      /* if one is selected, the node is its producer */
  GArray *also_selected; /* of guint: more nodes of the same file, to extract */
  char *marked_pass;     /* may be NULL: whose verdict on the selection is marked on the picture */

  gboolean hides_steps_ahead; /* nothing may give away how the timeline goes on after the current step */

  /* Each may be NULL. */
  PlPicture *picture;
  PlDetails *details;
  PlReadings *readings; /* of the value */
  PlNearMisses *near_misses;
  GArray *found; /* of PlFound */
  guint found_step;
  char *problem;               /* the last error, fit to show */
  gboolean is_stale;           /* a file has changed on disk */
  PlVocabulary *vocabulary;    /* of the edited model, when it was last wanted */
  PlOptions *previous_options; /* as they were before the edits last changed */
  guint previous_operators;    /* in their result */

  /*< private >*/
  GStrv saved_edits;
  PlJobs *jobs;
  PlReplica *query_replica;
  PlPictureRequest request;
  PlReadingRequest sampling; /* its value, trial and inputs */
  PlOptions *wanted;         /* the options last tried, which may have been refused */
  GArray *undo, *redo;
  GPtrArray *source_monitors, *rule_monitors;
  char *query;
  char *replaced; /* may be NULL: what was last said of rules that take the place of built-in passes */
  guint ticker;
  gboolean needs_picture, wants_near_misses, is_touched;
  gboolean has_old_picture; /* it is of an earlier timeline */
};

PlDocument *pl_document_new (void);

/* ---- Opening ---- */

/* What to open, and where to stand once the pipeline has run. */
typedef struct {
  const char *const *paths; /* or NULL, for `notation` */
  const char *title, *notation;
  const PlOptions *options; /* may be NULL; one file gets the default passes unless it names some */
  PlRange range;
  const char *node;      /* may be NULL: to select */
  const char *pass;      /* may be NULL: whose verdict on it to mark */
  PlCheckSetup setup;    /* what the numbers are checked on */
  gboolean is_typed;     /* it comes from the text pane */
  PlReplica *results[2]; /* may be NULL: unprepared ones, whose last steps are opened in place of files */
} PlOpening;

/* What is open stays if this fails. */
void pl_document_open (PlDocument *self, const PlOpening *opening);
/* Opens a new version of the typed graph, with the same passes and camera. The picture stays until the next is ready.
 */
void pl_document_retype (PlDocument *self, const PlOpening *opening);
void pl_document_reload (PlDocument *self);
void pl_document_set_problem (PlDocument *self, const char *message);
void pl_document_ignore_stale (PlDocument *self);

gboolean pl_document_is_loading (const PlDocument *self);
/* Whether the timeline is final, so that it can be stepped and edited. */
gboolean pl_document_is_ready (const PlDocument *self);
/* Whether, besides, the picture has caught up. */
gboolean pl_document_is_settled (const PlDocument *self);
gboolean pl_document_is_idle (const PlDocument *self);
gboolean pl_document_is_series (const PlDocument *self);
/* Whether a weights file is missing, so that no pass can run or be asked. */
gboolean pl_document_lacks_weights (const PlDocument *self);
/* The job that deserves a progress bar, or NULL. */
const PlJob *pl_document_activity (const PlDocument *self);
void pl_document_cancel (PlDocument *self);

/* ---- Stepping and looking: document-view.c ---- */

/* The range is clamped to the timeline. PL_AIM_HOLD goes to the change if nothing is selected. */
void pl_document_go (PlDocument *self, PlRange range, PlAim aim);
/* The range of the one rewrite that leads to `step`. */
PlRange pl_range_of_step (guint step);

void pl_document_select (PlDocument *self, PlNodeRef node, PlAim aim);
void pl_document_select_name (PlDocument *self, const char *name);
/* Adds a node to the selection, or takes it out. */
void pl_document_toggle_selected (PlDocument *self, PlNodeRef node);
void pl_document_mark_pass (PlDocument *self, const char *pass);
/* The verdict of the marked pass on the selection, or NULL. */
const PlVerdict *pl_document_marked_verdict (const PlDocument *self);

void pl_document_set_mode (PlDocument *self, PlMode mode);
/* The side that the mode shows, on the left if there are two. */
PlSide pl_document_side (const PlDocument *self);
/* Two, side by side, or one. */
guint pl_document_n_panes (const PlDocument *self);
void pl_document_set_focus (PlDocument *self, PlFocus focus);
/* Opens a scope of any graph, or "" for the graph itself, and moves the camera there. */
void pl_document_go_to_scope (PlDocument *self, guint graph, const char *scope);
/* A scope opens by one level. */
void pl_document_fold (PlDocument *self, const char *scope, gboolean folded);
/* Folds what repeats, or unfolds everything. */
void pl_document_fold_all (PlDocument *self, gboolean folded);
/* These turn `fold_repeats` and `fold_sizes` of the view on or off. */
void pl_document_toggle_repeats (PlDocument *self);
void pl_document_toggle_sizes (PlDocument *self);
/* NULL shows every scope again. */
void pl_document_isolate (PlDocument *self, const char *scope);

/* ---- Steps ahead, and those that touch the selection: document-steps.c ---- */

void pl_document_hide_steps_ahead (PlDocument *self, gboolean hidden);
/* As far as the user may know. */
gboolean pl_document_may_have_steps_ahead (const PlDocument *self);
guint pl_document_last_shown_step (const PlDocument *self);
/* Of guint, rising. Free the array. */
GArray *pl_document_touching_steps (const PlDocument *self);
/* The nearest of those that is not the one in view; 0 if there is none. */
guint pl_document_find_touch (const PlDocument *self, gboolean backwards);

/* ---- Questions: document-questions.c ---- */

/* NULL ends the search. Results follow the step. */
void pl_document_search (PlDocument *self, const char *query);
/* While wanted, they follow the step. */
void pl_document_want_near_misses (PlDocument *self, gboolean wanted);
gboolean pl_document_is_finding_remedies (const PlDocument *self);

/* ---- Values: document-values.c ---- */

void pl_document_select_value (PlDocument *self, const char *name);
/* Unless `side` is PL_SIDE_BEFORE, the node is looked for after the range first. */
void pl_document_select_output (PlDocument *self, PlNodeRef producer, guint port, PlSide side);
/* Computes the selected value, however large the model is. */
void pl_document_compute_value (PlDocument *self);
/* Likewise, and from now on with this one of the checks' sets of inputs. */
void pl_document_use_trial (PlDocument *self, guint trial);

/* ---- The numbers: document-checks.c ---- */

gboolean pl_document_is_checking (const PlDocument *self);
/* Whether the model is so large that its numbers are checked only by pl_document_check (). */
gboolean pl_document_checks_on_request (const PlDocument *self);
/* Starts the checks over. */
void pl_document_check (PlDocument *self);
/* Likewise: with the next seed in place of the user's inputs, with these files, or with the tolerance that the user
 * typed, which is empty for the usual one. */
void pl_document_reseed (PlDocument *self);
void pl_document_use_inputs (PlDocument *self, const char *const *paths);
void pl_document_set_tolerance (PlDocument *self, const char *text);
/* Goes to the first step that changed the results. */
void pl_document_show_culprit (PlDocument *self);

/* ---- Testing rules: document-rules.c ---- */

gboolean pl_document_has_rules (const PlDocument *self);
void pl_document_test_rules (PlDocument *self);

/* ---- Editing the pipeline: document-edit.c ---- */

/* Those of the timeline or, while the pipeline runs again, those that it is running under. */
const PlOptions *pl_document_options (const PlDocument *self);

/* Edits of the whole pipeline, which drop the steps that were made by hand. */
void pl_document_use_pipeline (PlDocument *self, const char *passes);
void pl_document_enable_pass (PlDocument *self, const char *pass, gboolean enabled);
/* To the place of another in the timeline's list. */
void pl_document_move_pass (PlDocument *self, const char *pass, guint place);
void pl_document_keep (PlDocument *self, const char *glob, gboolean kept);
/* An empty size frees the axis. */
void pl_document_pin (PlDocument *self, const char *axis, const char *size);
/* `option` is opset, without or target. An empty value unsets it. */
void pl_document_set_target (PlDocument *self, const char *option, const char *value);
void pl_document_add_rules (PlDocument *self, const char *path);
/* Adds the rule files and the edits of `more`. */
void pl_document_add_options (PlDocument *self, const PlOptions *more);
/* Uses one rule file in place of another, as no step to undo. Either may be NULL. */
void pl_document_swap_rules (PlDocument *self, const char *old, const char *path);

/* These go on from the current step another way, and end the timeline there. They need a settled document. */
void pl_document_run_pass (PlDocument *self, const char *pass, const char *node);
void pl_document_apply (PlDocument *self, const char *const *args);

/* Whether the timeline was ended by hand, so that the pipeline could go on from there. */
gboolean pl_document_can_resume (const PlDocument *self);
void pl_document_resume (PlDocument *self);
gboolean pl_document_can_undo (const PlDocument *self);
void pl_document_undo (PlDocument *self);
gboolean pl_document_can_redo (const PlDocument *self);
void pl_document_redo (PlDocument *self);
/* Adds an edit of the model, which also drops the steps that were made by hand. */
void pl_document_edit (PlDocument *self, const char *text);

/* ---- The edits of the model: document-model-edits.c ---- */

guint pl_document_n_edits (const PlDocument *self);
gboolean pl_document_has_unsaved_edits (const PlDocument *self);
void pl_document_save_edits (PlDocument *self, const char *path);
/* They then count as saved. */
void pl_document_let_edits_go (PlDocument *self);
void pl_document_want_vocabulary (PlDocument *self);
/* Opens the previous result of `edited` and its present one, as a series. */
void pl_document_open_gain (PlDocument *self, const PlDocument *edited);

/* ---- Texts to go on from: document-text.c ---- */

/* They emit "drafted::graph" with the graph as it was opened, and "drafted::rule" with a match for the selection. */
void pl_document_draft_graph (PlDocument *self);
void pl_document_draft_rule (PlDocument *self);

/* ---- Output: document-export.c. These need a settled document. ---- */

/* The graph at the current step, its picture, or the report, by extension. For a picture, the signal "exporting" asks
 * the canvas to fill in a PlPaint for the side that it names. A graph that holds an excluded operator is refused. */
void pl_document_export (PlDocument *self, const char *path);
/* For a graph whose numbers differ, or are still being checked, it only emits "doubted", with the path and the reason.
 */
void pl_document_export_or_ask (PlDocument *self, const char *path);
/* The selected nodes, or the neighbourhood of just one, as a model. */
void pl_document_extract (PlDocument *self, const char *path);
/* A small model on which the rewrite at fault goes wrong again. */
void pl_document_reproduce (PlDocument *self, const char *path);
/* Whether writing `path` would leave alone the files that the document is made from. */
gboolean pl_document_spares_sources (const PlDocument *self, const char *path, GError **error);
/* The command line that gives the current step; the source must have files. Free it. */
char *pl_document_command (const PlDocument *self);
