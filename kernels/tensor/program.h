/* A program: elementwise steps that run together, a tile at a time, so that only its results are ever whole in memory.
 * One operator makes a short program, and a Subgraph a long one. A step is known by its index. */
#pragma once

#include "core/eval/call.h"

enum { PL_MAX_OPERANDS = 3 };

typedef struct {
  float alpha, beta;
  PlElem elem; /* of the operator's inputs, which a loop may see widened */
} PlSettings;

/* What a loop works on. The arrays are contiguous and aligned, and `out` overlaps no other. */
typedef struct {
  gsize count;
  void *out;
  const void *in[PL_MAX_OPERANDS]; /* those that the step lacks repeat the first */
  PlSettings settings;
  const char *refusal; /* for the loop to set if some element has no answer */
} PlTile;

typedef void (*PlLoop) (PlTile *tile);

typedef struct PlProgram PlProgram;

/* Every step of it gives `count` elements. */
PlProgram *pl_program_new (gsize count);
void pl_program_free (PlProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlProgram, pl_program_free)

/* Reads `tensor`, which must outlive the run, broadcast to `shape`. */
int pl_program_load (PlProgram *program, const PlTensor *tensor, const PlType *shape);
int pl_program_constant (PlProgram *program, PlElem elem, double number);
/* Returns `step` itself if it has that type. */
int pl_program_convert (PlProgram *program, int step, PlElem elem);
/* Applies a loop that gives elements of type `elem` to `count` earlier steps. */
int pl_program_apply (PlProgram *program, PlLoop loop, PlSettings settings, PlElem elem, const int *operands,
                      int count);
/* Has all the elements of `step` written to `target`. */
void pl_program_store (PlProgram *program, int step, void *target);

/* A loop's refusal fails the call as declined. */
gboolean pl_program_run (PlProgram *program, PlCall *call);
