/* The order and the names under which a model is written. A file refers to values by name, so no name may hide one that
 * is needed; ONNX and its runtimes ask for more. Names stay as they are wherever they can. */
#pragma once

#include "core/graph/model.h"

typedef enum {
  PL_EXPORT_JSON,
  PL_EXPORT_ONNX,         /* a Subgraph becomes a function, unless it reads from outside or there are too many */
  PL_EXPORT_ONNX_INLINED, /* every Subgraph is inlined */
} PlExportStyle;

typedef struct {
  GPtrArray **orders;  /* by graph id: its nodes, sorted, with Inputs and Outputs in the order of their ports */
  gboolean *inlined;   /* by graph id */
  const char **values; /* by id */
  /* By id. In ONNX, an Output whose name is not that of its value needs an Identity. */
  const char **nodes;

  /*< private >*/
  const PlModel *model;
  PlExportStyle style;
  guint n_functions;
  GHashTable *taken;
  GStringChunk *fresh;
} PlExportPlan;

/* For ONNX, fails with what it cannot say. */
PlExportPlan *pl_export_plan_new (const PlModel *model, PlExportStyle style, GError **error);
void pl_export_plan_free (PlExportPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlExportPlan, pl_export_plan_free)

/* "" for an omitted value. */
static inline const char *
pl_export_name (const PlExportPlan *plan, const PlValue *value)
{
  return value != NULL ? plan->values[value->id] : "";
}
