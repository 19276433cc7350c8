#pragma once

#include "core/rewrite/conversion.h"
#include "core/rewrite/driver-private.h"
#include "core/rewrite/options.h"

typedef struct {
  int opset;           /* 0 to keep the model's */
  guint n_rewrites;    /* that it has made */
  GArray *unconverted; /* of PlProblem; NULL if there are none */
} PlConversion;

/* NULL if the options name an opset or an operator that is unknown. */
PlConversion *pl_conversion_new (const PlModel *model, const PlOptions *options, GError **error);
void pl_conversion_free (PlConversion *conversion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlConversion, pl_conversion_free)

void pl_conversion_list_passes (const PlConversion *conversion, GPtrArray *passes);
/* Where nodes are left, a PL_ERROR_UNSUPPORTED names them all. */
gboolean pl_conversion_run (PlConversion *conversion, PlDriver *driver, GError **error);
