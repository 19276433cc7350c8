/* Reading a large file but for its weights. The result is an image of the file's size, in which the content of each
 * large tensor is a hole that takes no memory, so the reader works on it as on any other bytes. */
#include "core/formats/json-private.h"
#include "core/formats/onnx-private.h"

enum { READ_AHEAD = 4096, LONGEST_HEADER = 20 };

typedef struct {
  PlDataFile *file;
  GBytes *image;
  guint8 *next, *end; /* all before `next` has been read, or is a hole */
  gsize smallest;
  const PlProgress *progress;
  GError **error;
} Skimmer;

static gboolean
read_up_to (Skimmer *skimmer, const guint8 *place, gsize more)
{
  const guint8 *needed = place + MIN (more, (gsize) (skimmer->end - place));
  if (needed <= skimmer->next)
    return TRUE;

  PlSlice part = { MIN (needed - skimmer->next + READ_AHEAD, skimmer->end - skimmer->next), skimmer->next };
  skimmer->next += part.len;
  return pl_source_fill (skimmer->file, skimmer->image, part, skimmer->progress, skimmer->error);
}

/* Whether the field of a `kind` of message holds another, which the reader takes apart rather than carries. */
static gboolean
leads_on (PlCarried kind, guint32 number, PlCarried *inner)
{
  *inner = kind == PL_CARRIED_NODE                                  ? PL_CARRIED_ATTRIBUTE
           : kind == PL_CARRIED_GRAPH && number == GRAPH_NODE       ? PL_CARRIED_NODE
           : kind == PL_CARRIED_GRAPH || number == ATTRIBUTE_TENSOR ? PL_CARRIED_TENSOR
                                                                    : PL_CARRIED_GRAPH;
  switch (kind) {
  case PL_CARRIED_MODEL: return number == MODEL_GRAPH;
  case PL_CARRIED_GRAPH: return number == GRAPH_NODE || number == GRAPH_INITIALIZER;
  case PL_CARRIED_NODE: return number == NODE_ATTRIBUTE;
  case PL_CARRIED_ATTRIBUTE: return number == ATTRIBUTE_TENSOR || number == ATTRIBUTE_GRAPH;
  default: return FALSE;
  }
}

/* It stops at a damaged field, as the reader will. */
static gboolean
skim (Skimmer *skimmer, PlCarried kind, PlSlice rest, guint depth)
{
  PlField field;
  PlCarried inner;

  while (read_up_to (skimmer, rest.data, LONGEST_HEADER)) {
    if (!pl_wire_next (&rest, &field))
      return TRUE;
    if (field.content.len < skimmer->smallest || depth > MOST_MESSAGE_DEPTH)
      continue;
    if (kind == PL_CARRIED_TENSOR
        && (field.number == TENSOR_RAW || field.number == TENSOR_FLOATS || field.number == TENSOR_DOUBLES))
      skimmer->next = MAX (skimmer->next, rest.data);
    else if (leads_on (kind, field.number, &inner) && !skim (skimmer, inner, field.content, depth + 1))
      return FALSE;
  }
  return FALSE;
}

GBytes *
pl_onnx_skim (PlDataFile *file, gboolean may_be_json, const PlProgress *progress, GError **error)
{
  g_autoptr (GBytes) image = pl_source_zeros (pl_data_file_size (file), error);
  if (image == NULL)
    return NULL;

  PlSlice whole = pl_slice_of_bytes (image);
  Skimmer skimmer = { file, image, whole.data, whole.data + whole.len, pl_smallest_deferred (), progress, error };
  gboolean ok = read_up_to (&skimmer, whole.data, LONGEST_HEADER);
  if (ok && (pl_json_is_likely (whole) || (may_be_json && !pl_onnx_is_likely (whole))))
    ok = read_up_to (&skimmer, whole.data, whole.len);
  else if (ok && whole.len <= PL_MAX_MESSAGE_BYTES)
    ok = skim (&skimmer, PL_CARRIED_MODEL, whole, 0);
  return ok ? g_steal_pointer (&image) : NULL;
}
