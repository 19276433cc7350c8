/* The time of single layers at the sizes that real networks have. An argument picks those whose line holds it. */
#include "app/passlens.h"
#include "core/eval/cost.h"
#include "core/eval/infer.h"
#include "core/formats/notation.h"
#include "core/graph/walk.h"
#include "kernels/openblas.h"

enum { REPEATS = 25, MOST_PORTS = 3 };

static const char *const layers[] = {
  "Conv(f32[1,3,224,224], f32[64,3,7,7]) strides=[2,2] pads=[3,3,3,3]",
  "Conv(f32[1,64,56,56], f32[64,64,3,3]) pads=[1,1,1,1]",
  "Conv(f32[1,128,56,56], f32[128,128,3,3]) strides=[2,2] pads=[1,1,1,1]",
  "Conv(f32[1,256,14,14], f32[256,256,3,3]) pads=[1,1,1,1]",
  "Conv(f32[1,512,7,7], f32[512,512,3,3]) pads=[1,1,1,1]",
  "Conv(f32[1,64,56,56], f32[256,64,1,1], f32[256])",
  "Conv(f32[1,1024,14,14], f32[256,1024,1,1])",
  "Conv(f32[1,144,56,56], f32[144,1,3,3]) group=144 pads=[1,1,1,1]",
  "Conv(f32[1,96,112,112], f32[96,1,3,3]) group=96 strides=[2,2] pads=[1,1,1,1]",
  "Conv(f32[1,384,14,14], f32[384,1,7,7]) group=384 pads=[3,3,3,3]",
  "ConvTranspose(f32[1,128,64,64], f32[128,64,4,4]) strides=[2,2] pads=[1,1,1,1]",
  "MatMul(f32[1,128,768], f32[768,3072])",
  "MatMul(f32[12,128,64], f32[12,64,128])",
  "Gemm(f32[128,768], f32[768,768], f32[768]) transB=1",
  "Gemm(f32[1,2048], f32[1000,2048]) transB=1",
  "LSTM(f32[100,1,256], f32[1,1024,256], f32[1,1024,256]) hidden_size=256",
  "LSTM(f32[100,8,256], f32[1,1024,256], f32[1,1024,256]) hidden_size=256",
  "MaxPool(f32[1,64,112,112]) kernel_shape=[3,3] strides=[2,2] pads=[1,1,1,1]",
  "GlobalAveragePool(f32[1,2048,7,7])",
  "LayerNormalization(f32[512,768], f32[768], f32[768])",
  "Softmax(f32[12,128,128])",
  "Resize(f32[1,64,64,64], _, f32[4]{1,1,2,2}) mode=\"linear\"",
  "Resize(f32[1,64,64,64], _, f32[4]{1,1,2,2})",
};

/* The least of several runs, in milliseconds. */
static double
time_node (const PlNode *node, GError **error)
{
  const PlTensor *inputs[MOST_PORTS];
  gint64 best = G_MAXINT64;

  for (guint i = 0; i < MOST_PORTS; i++)
    inputs[i] = pl_value_constant (pl_node_input (node, i));
  for (int i = 0; i < REPEATS && *error == NULL; i++) {
    g_autoptr (PlTensor) result = NULL;
    gint64 start = g_get_monotonic_time ();
    pl_node_evaluate (node, inputs, &result, NULL, NULL, error);
    gint64 taken = g_get_monotonic_time () - start;
    best = MIN (best, taken);
  }
  return best / 1000.0;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  pl_openblas_set_environment ();
  pl_init ();
  g_print ("%8s %8s\n", "ms", "GFLOP/s");
  for (gsize i = 0; i < G_N_ELEMENTS (layers) && error == NULL; i++) {
    if (argc > 1 && strstr (layers[i], argv[1]) == NULL)
      continue;
    g_autofree char *notation = g_strconcat ("y = ", layers[i], NULL);
    g_autoptr (PlModel) model = pl_notation_parse (notation, &error);
    gboolean complete;

    if (model == NULL)
      break;
    pl_infer (model);
    double time = time_node (pl_model_find_node (model, "y", NULL), &error);
    g_print ("%8.3f %8.0f  %s\n", time, 2e-6 * pl_graph_cost (model->graph, &complete) / time, layers[i]);
  }
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
