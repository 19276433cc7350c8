/* Graphs and rules as the user types them: what is wrong with a text, and texts to start from. Any thread may ask. */
#pragma once

#include "core/formats/notation.h"

/* A longer text would make the window wait while it is laid out. */
#define PL_MAX_TYPED_BYTES (512 << 10)

typedef enum { PL_TEXT_GRAPH, PL_TEXT_RULES, PL_N_TEXT_KINDS } PlTextKind;

typedef enum {
  PL_TEXT_SOUND,
  PL_TEXT_DOUBTFUL, /* it can be shown, though not all of it is valid */
  PL_TEXT_BROKEN,
} PlTextHealth;

typedef struct {
  PlTextHealth health;
  char *message;
  PlTextSpan span; /* the line is 0 for no place, and the column for a whole line */
} PlDiagnosis;

PlDiagnosis *pl_text_diagnose (PlTextKind kind, const char *text);
void pl_diagnosis_free (PlDiagnosis *diagnosis);

/* What a new text holds. */
const char *pl_text_template (PlTextKind kind);

/* The statements of a rule, up to its =>, that match the operators `nodes`. All must lead to one. Free it. */
char *pl_text_sketch_rule (GPtrArray *nodes, GError **error);
