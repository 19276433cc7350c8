/* From a model to graph JSON, one node a line. */
#include "core/formats/declarations-private.h"
#include "core/formats/json-printer-private.h"
#include "core/formats/json-private.h"

#include <math.h>
#include <string.h>

typedef struct {
  PlPrinter *printer;
  const PlExportPlan *plan;
  PlDeclarations *declarations;
  int indent;
} Writer;

/* The "onnx" member of an object, which is opened when the first thing goes in. */
typedef struct {
  PlPrinter *printer;
  gboolean open;
} Carried;

static void print_nodes (Writer *writer, const PlGraph *graph);

static void
append (PlPrinter *printer, const char *text)
{
  g_string_append (printer->text, text);
}

static void
print_string (PlPrinter *printer, const char *key, const char *text)
{
  if (text != NULL) {
    pl_printer_key (printer, key);
    pl_printer_string (printer, text);
  }
}

static void
print_bytes (PlPrinter *printer, GBytes *bytes)
{
  PlSlice slice = pl_slice_of_bytes (bytes);
  if (bytes != NULL)
    pl_printer_base64 (printer, slice.data, slice.len);
  else
    append (printer, "null");
}

static void
carried_key (Carried *carried, const char *key)
{
  if (!carried->open) {
    pl_printer_key (carried->printer, "onnx");
    append (carried->printer, "{");
  }
  carried->open = TRUE;
  pl_printer_key (carried->printer, key);
}

static void
carry (Carried *carried, const char *key, GBytes *extra)
{
  if (extra != NULL) {
    carried_key (carried, key);
    print_bytes (carried->printer, extra);
  }
}

/* Closes the object too. */
static void
close_carried (const Carried *carried)
{
  append (carried->printer, carried->open ? "}}" : "}");
}

static void
print_tensor (PlPrinter *printer, const PlTensor *tensor, GBytes *attr_extra)
{
  Carried carried = { printer, FALSE };
  append (printer, "{");
  pl_printer_tensor (printer, tensor);
  carry (&carried, "tensor", tensor->extra);
  carry (&carried, "attribute", attr_extra);
  close_carried (&carried);
}

static void
print_body (Writer *writer, const PlGraph *body, GBytes *attr_extra)
{
  Carried carried = { writer->printer, FALSE };
  append (writer->printer, "{");
  print_string (writer->printer, "name", body->name);
  print_nodes (writer, body);
  carry (&carried, "graph", body->extra);
  carry (&carried, "attribute", attr_extra);
  close_carried (&carried);
}

/* With a point, so that it is not taken for an integer. */
static void
print_float (PlPrinter *printer, float number)
{
  gsize start = printer->text->len;
  pl_printer_float (printer, number, PL_F32);
  if (strpbrk (printer->text->str + start, ".e\"") == NULL)
    append (printer, ".0");
}

static void
print_content (Writer *writer, const PlAttr *attr)
{
  PlPrinter *printer = writer->printer;
  gboolean is_list = attr->kind >= PL_ATTR_FLOATS;

  append (printer, is_list ? "[" : "");
  for (guint i = 0; i < (is_list ? attr->count : 1); i++) {
    pl_printer_item (printer, i);
    switch (attr->kind) {
    case PL_ATTR_FLOAT:
    case PL_ATTR_FLOATS: print_float (printer, is_list ? attr->floats[i] : attr->f); break;
    case PL_ATTR_INT:
    case PL_ATTR_INTS:
      g_string_append_printf (printer->text, "%" G_GINT64_FORMAT, is_list ? attr->ints[i] : attr->i);
      break;
    case PL_ATTR_STRING:
    case PL_ATTR_STRINGS: pl_printer_string (printer, is_list ? attr->strings[i] : attr->s); break;
    default: print_body (writer, attr->graphs[i], NULL);
    }
  }
  append (printer, is_list ? "]" : "");
}

/* Whether the bare value would be read back as this kind. */
static gboolean
speaks_for_itself (const PlNode *node, const PlAttr *attr)
{
  guint n_floats = attr->kind == PL_ATTR_FLOATS ? attr->count : attr->kind == PL_ATTR_FLOAT;
  gboolean empty = attr->kind >= PL_ATTR_FLOATS && attr->count == 0, whole = TRUE;

  if ((attr->kind == PL_ATTR_STRING || (attr->kind == PL_ATTR_STRINGS && !empty))
      && pl_json_is_quoted_number (node->domain, attr->name, attr->kind == PL_ATTR_STRING ? attr->s : attr->strings[0]))
    return FALSE;
  for (guint i = 0; i < n_floats; i++) {
    float number = attr->kind == PL_ATTR_FLOATS ? attr->floats[i] : attr->f;
    if (!(fabsf (number) < 0x1p52F))
      return FALSE;
    whole = whole && number == rintf (number);
  }
  return attr->extra == NULL && attr->kind != PL_ATTR_GRAPHS && attr->kind != PL_ATTR_OPAQUE
         && pl_json_bare_kind (node->domain, node->op, attr->name, empty ? PL_ATTR_INTS : attr->kind, whole)
                == attr->kind;
}

static void
print_attr (Writer *writer, const PlNode *node, const PlAttr *attr)
{
  Carried carried = { writer->printer, FALSE };

  pl_printer_key (writer->printer, attr->name);
  if (attr->reference != NULL) {
    append (writer->printer, "null");
  } else if (attr->kind == PL_ATTR_TENSOR) {
    print_tensor (writer->printer, attr->tensor, attr->extra);
  } else if (attr->kind == PL_ATTR_GRAPH) {
    print_body (writer, attr->graph, attr->extra);
  } else if (speaks_for_itself (node, attr)) {
    print_content (writer, attr);
  } else {
    append (writer->printer, "{");
    if (attr->kind != PL_ATTR_OPAQUE) {
      pl_printer_key (writer->printer, pl_json_kind_key (attr->kind));
      print_content (writer, attr);
    }
    carry (&carried, "attribute", attr->extra);
    close_carried (&carried);
  }
}

static void
print_values (Writer *writer, const char *key, PlValue *const *values, guint count)
{
  pl_printer_key (writer->printer, key);
  append (writer->printer, "[");
  for (guint i = 0; i < count; i++) {
    pl_printer_item (writer->printer, i);
    pl_printer_string (writer->printer, pl_export_name (writer->plan, values[i]));
  }
  append (writer->printer, "]");
}

/* A file that people read and type gains no types, but those that it has are kept true. */
static const PlType *
declared_type (Writer *writer, const PlNode *node, guint index)
{
  const PlValue *value = pl_node_output (node, index);
  const PlType *type = node->declared != NULL                     ? pl_declare_output (writer->declarations, node)
                       : value != NULL && value->declared != NULL ? pl_declare_value (writer->declarations, value)
                                                                  : NULL;
  return type != NULL && node->kind == PL_NODE_CONST && pl_type_identical (type, &node->tensor->type) ? NULL : type;
}

static void
print_types (Writer *writer, const PlNode *node)
{
  PlPrinter *printer = writer->printer;
  guint count = node->kind == PL_NODE_OUTPUT ? 1 : node->n_outputs, first = 0;
  while (first < count && declared_type (writer, node, first) == NULL)
    first++;
  if (first == count)
    return;

  pl_printer_key (printer, node->kind == PL_NODE_CONST ? "declared" : "type");
  append (printer, count > 1 ? "[" : "");
  for (guint i = 0; i < count; i++) {
    pl_printer_item (printer, i);
    if (declared_type (writer, node, i) != NULL)
      pl_printer_type (printer, declared_type (writer, node, i));
    else
      append (printer, "null");
  }
  append (printer, count > 1 ? "]" : "");
}

static void
carry_values (Carried *carried, const PlNode *node)
{
  guint count = node->n_outputs;
  while (count > 0 && (node->outputs[count - 1] == NULL || node->outputs[count - 1]->extra == NULL))
    count--;
  if (count == 0)
    return;
  carried_key (carried, "values");
  append (carried->printer, "[");
  for (guint i = 0; i < count; i++) {
    pl_printer_item (carried->printer, i);
    print_bytes (carried->printer, node->outputs[i] != NULL ? node->outputs[i]->extra : NULL);
  }
  append (carried->printer, "]");
}

static void
print_node (Writer *writer, const PlNode *node)
{
  PlPrinter *printer = writer->printer;
  Carried carried = { printer, FALSE };
  gboolean misleads = node->kind == PL_NODE_OPERATOR && pl_json_node_kind (node->op) != PL_NODE_OPERATOR;

  append (printer, "{");
  print_string (printer, "name", node->name);
  print_string (printer, "op", node->op);
  print_string (printer, "domain", node->domain[0] != '\0' ? node->domain : misleads ? "ai.onnx" : NULL);
  if (node->n_inputs > 0)
    print_values (writer, "inputs", node->inputs, node->n_inputs);
  if (node->kind != PL_NODE_OUTPUT
      && (node->n_outputs != 1 || strcmp (pl_export_name (writer->plan, node->outputs[0]), node->name) != 0))
    print_values (writer, "outputs", node->outputs, node->n_outputs);
  if (node->kind == PL_NODE_CONST)
    pl_printer_tensor (printer, node->tensor);
  print_types (writer, node);
  if (node->kind == PL_NODE_INPUT && node->tensor != NULL) {
    pl_printer_key (printer, "default");
    print_tensor (printer, node->tensor, NULL);
  }
  for (guint i = 0; i < node->n_attrs; i++) {
    append (printer, i == 0 ? ", \"attrs\": {" : "");
    print_attr (writer, node, &node->attrs[i]);
    append (printer, i + 1 == node->n_attrs ? "}" : "");
  }
  for (guint i = 0; i < node->n_after; i++) {
    append (printer, i == 0 ? ", \"after\": [" : ", ");
    pl_printer_string (printer, node->after[i]->name);
    append (printer, i + 1 == node->n_after ? "]" : "");
  }
  append (printer, node->keep ? ", \"keep\": true" : "");
  append (printer,
          node->unnamed && (node->kind == PL_NODE_OPERATOR || node->extra != NULL) ? ", \"unnamed\": true" : "");
  print_string (printer, "scope", node->scope);
  carry (&carried, "node", node->extra);
  carry (&carried, "tensor", node->kind == PL_NODE_CONST ? node->tensor->extra : NULL);
  carry_values (&carried, node);
  close_carried (&carried);
}

static void
new_line (Writer *writer, const char *ending)
{
  g_string_append_printf (writer->printer->text, "%s\n%*s", ending, writer->indent, "");
}

static void
print_nodes (Writer *writer, const PlGraph *graph)
{
  const GPtrArray *order = writer->plan->orders[graph->id];

  pl_printer_key (writer->printer, "nodes");
  writer->indent += 2;
  for (guint n = 0; n < order->len && writer->printer->error == NULL; n++) {
    new_line (writer, n == 0 ? "[" : ",");
    print_node (writer, order->pdata[n]);
    pl_printer_spill (writer->printer, FALSE);
  }
  writer->indent -= 2;
  new_line (writer, order->len == 0 ? "[" : "");
  append (writer->printer, "]");
}

static void
print_opsets (Writer *writer, const GArray *opsets)
{
  if (opsets->len == 0 || (opsets->len == 1 && g_array_index (opsets, PlOpset, 0).domain[0] == '\0'))
    return;
  new_line (writer, ",");
  pl_printer_key (writer->printer, "opsets");
  for (guint i = 0; i < opsets->len; i++) {
    append (writer->printer, i == 0 ? "[{" : ", {");
    print_string (writer->printer, "domain", g_array_index (opsets, PlOpset, i).domain);
    g_string_append_printf (writer->printer->text, ", \"version\": %" G_GINT64_FORMAT "}",
                            g_array_index (opsets, PlOpset, i).version);
  }
  append (writer->printer, "]");
}

static void
print_model (Writer *writer, const PlModel *model)
{
  PlPrinter *printer = writer->printer;
  Carried carried = { printer, FALSE };

  new_line (writer, "{");
  print_string (printer, "format", PL_GRAPH_FORMAT);
  g_string_append_printf (printer->text, ", \"version\": %d, \"opset\": %d", PL_GRAPH_VERSION, model->graph->opset);
  if (model->ir_version != 0)
    g_string_append_printf (printer->text, ", \"ir_version\": %" G_GINT64_FORMAT, model->ir_version);
  print_string (printer, "name", model->graph->name);
  print_opsets (writer, model->opsets);
  new_line (writer, ",");
  print_nodes (writer, model->graph);

  if (model->extra != NULL || model->graph->extra != NULL || model->functions->len > 0)
    new_line (writer, ",");
  carry (&carried, "model", model->extra);
  carry (&carried, "graph", model->graph->extra);
  if (model->functions->len > 0)
    carried_key (&carried, "functions");
  for (guint i = 0; i < model->functions->len; i++) {
    append (printer, i == 0 ? "[" : ", ");
    print_bytes (printer, g_array_index (model->functions, PlFunction, i).extra);
    append (printer, i + 1 == model->functions->len ? "]" : "");
  }
  append (printer, carried.open ? "}\n}\n" : "\n}\n");
}

gboolean
pl_json_save (const PlModel *model, const char *path, const PlProgress *progress, GError **error)
{
  g_autoptr (PlExportPlan) plan = pl_export_plan_new (model, PL_EXPORT_JSON, error);
  g_autoptr (PlOutput) output = plan != NULL ? pl_output_new (path, PL_LINK_FOLLOW, progress, error) : NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  PlPrinter printer = { text, output, 0, NULL };

  if (output == NULL)
    return FALSE;
  g_autoptr (PlDeclarations) declarations = pl_declarations_new (plan);
  print_model (&(Writer){ &printer, plan, declarations, 2 }, model);
  pl_printer_spill (&printer, TRUE);
  if (printer.error == NULL && pl_model_is_intact (model, &printer.error))
    return pl_output_commit (output, error);
  g_propagate_error (error, printer.error);
  return FALSE;
}
