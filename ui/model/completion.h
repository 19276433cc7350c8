/* Completes the text of an edit as it is typed. */
#pragma once

#include "core/graph/model.h"

/* What an edit may name in one model, copied out for the main thread. */
typedef struct PlVocabulary PlVocabulary;

PlVocabulary *pl_vocabulary_new (const PlModel *model);
void pl_vocabulary_free (PlVocabulary *vocabulary);

typedef struct {
  char *line;         /* the whole text, completed */
  char *label, *note; /* fit to show; the note may be NULL */
} PlCompletion;

/* Of PlCompletion: some ways to finish the last word of `text`. `vocabulary` may be NULL. Free the array. */
GArray *pl_complete_edit (const PlVocabulary *vocabulary, const char *text);
