#include "core/rewrite/header-private.h"

#include "core/formats/onnx-private.h"

typedef struct {
  gint64 ir_version;
  GArray *opsets, *functions;
  GArray *graph_opsets; /* of int, by id */
  GPtrArray *inputs, *outputs;
} Header;

struct PlHeaderEdit {
  PlModel *model;
  Header before, after;
};

static Header
record (const PlModel *model)
{
  Header header = { model->ir_version,
                    g_array_copy (model->opsets),
                    g_array_copy (model->functions),
                    g_array_sized_new (FALSE, FALSE, sizeof (int), model->graphs->len),
                    g_ptr_array_copy (model->graph->inputs, NULL, NULL),
                    g_ptr_array_copy (model->graph->outputs, NULL, NULL) };

  for (guint id = 0; id < model->graphs->len; id++)
    g_array_append_val (header.graph_opsets, ((const PlGraph *) model->graphs->pdata[id])->opset);
  return header;
}

/* Whether a node has a kernel depends on the opset. */
static void
forget_operators (const PlModel *model)
{
  for (guint id = 0; id < model->nodes->len; id++)
    ((PlNode *) model->nodes->pdata[id])->resolved = false;
}

static void
restore (PlModel *model, const Header *header)
{
  if (model->graph->opset != g_array_index (header->graph_opsets, int, model->graph->id))
    forget_operators (model);
  model->ir_version = header->ir_version;
  g_array_append_vals (g_array_set_size (model->opsets, 0), header->opsets->data, header->opsets->len);
  g_array_append_vals (g_array_set_size (model->functions, 0), header->functions->data, header->functions->len);
  g_ptr_array_set_size (model->graph->inputs, 0);
  g_ptr_array_extend (model->graph->inputs, header->inputs, NULL, NULL);
  g_ptr_array_set_size (model->graph->outputs, 0);
  g_ptr_array_extend (model->graph->outputs, header->outputs, NULL, NULL);
  for (guint id = 0; id < header->graph_opsets->len; id++)
    ((PlGraph *) model->graphs->pdata[id])->opset = g_array_index (header->graph_opsets, int, id);
}

PlHeaderEdit *
pl_header_edit_open (PlModel *model)
{
  return g_memdup2 (&(PlHeaderEdit){ model, record (model) }, sizeof (PlHeaderEdit));
}

void
pl_header_edit_close (PlHeaderEdit *edit)
{
  edit->after = record (edit->model);
}

void
pl_header_edit_undo (const PlHeaderEdit *edit)
{
  restore (edit->model, &edit->before);
}

void
pl_header_edit_redo (const PlHeaderEdit *edit)
{
  restore (edit->model, &edit->after);
}

static void
clear_header (Header *header)
{
  g_clear_pointer (&header->opsets, g_array_unref);
  g_clear_pointer (&header->functions, g_array_unref);
  g_clear_pointer (&header->graph_opsets, g_array_unref);
  g_clear_pointer (&header->inputs, g_ptr_array_unref);
  g_clear_pointer (&header->outputs, g_ptr_array_unref);
}

void
pl_header_edit_free (PlHeaderEdit *edit)
{
  clear_header (&edit->before);
  clear_header (&edit->after);
  g_free (edit);
}

void
pl_header_set_opset (PlModel *model, int opset)
{
  gboolean is_imported = FALSE;

  for (guint id = 0; id < model->graphs->len; id++)
    ((PlGraph *) model->graphs->pdata[id])->opset = opset;
  for (guint i = 0; i < model->opsets->len; i++) {
    PlOpset *import = &g_array_index (model->opsets, PlOpset, i);
    if (pl_onnx_is_own_domain (import->domain)) {
      import->version = opset;
      is_imported = TRUE;
    }
  }
  if (!is_imported)
    pl_model_import_opset (model, "", opset);
  for (guint i = 0; i < model->functions->len; i++) {
    PlFunction *function = &g_array_index (model->functions, PlFunction, i);
    g_autoptr (GBytes) encoded = pl_onnx_function_at_opset (function->extra, opset);
    function->extra = pl_model_hold_bytes (model, encoded);
  }
  if (model->ir_version != 0)
    model->ir_version = pl_onnx_least_ir_version (model);
  forget_operators (model);
}
