#include "core/definitions/choices.h"

#include "core/graph/text.h"

static const char flags[] = "align_corners allowzero antialias ceil_mode center_point_box count_include_pad "
                            "detect_negative detect_positive exclude_outside exclusive fmod input_forget inverse "
                            "is_causal interleaved keepdims largest layout linear_before_reset noop_with_empty_axes "
                            "onesided periodic reverse saturate select_last_index sorted storage_order training_mode "
                            "transA transB upper";

static const struct {
  const char *ops; /* NULL for any */
  const char *attr, *choices;
} words[] = {
  { NULL, "auto_pad", "NOTSET SAME_UPPER SAME_LOWER VALID" },
  { "BitShift", "direction", "LEFT RIGHT" },
  { "DepthToSpace", "mode", "DCR CRD" },
  { "Gelu", "approximate", "none tanh" },
  { "GridSample", "mode", "linear nearest cubic bilinear bicubic" },
  { "GridSample", "padding_mode", "zeros border reflection" },
  { "GRU LSTM RNN", "direction", "forward reverse bidirectional" },
  { "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", "reduction", "none sum mean" },
  { "Pad", "mode", "constant reflect edge wrap" },
  { "Resize", "coordinate_transformation_mode",
    "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric tf_crop_and_resize "
    "tf_half_pixel_for_nn" },
  { "Resize", "keep_aspect_ratio_policy", "stretch not_larger not_smaller" },
  { "Resize", "mode", "nearest linear cubic" },
  { "Resize", "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil" },
  { "RoiAlign", "coordinate_transformation_mode", "half_pixel output_half_pixel" },
  { "RoiAlign", "mode", "avg max" },
  { "ScatterElements ScatterND", "reduction", "none add mul max min" },
  { "Upsample", "mode", "nearest linear bilinear" },
};

static GStrv
list_elems (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (PlElem elem = PL_F32; elem <= PL_BF16; elem++)
    if (pl_elem_is_plain (elem))
      g_strv_builder_add (names, pl_elem_name (elem));
  return g_strv_builder_end (names);
}

GStrv
pl_definition_choices (const PlDefinition *definition, const PlAttrDefinition *attr)
{
  const char *name = attr->fallback.name;

  if (attr->names_elem)
    return list_elems ();
  if (definition->domain[0] != '\0')
    return NULL;
  if (attr->fallback.kind == PL_ATTR_INT && pl_text_has_word (flags, name))
    return g_strsplit ("0 1", " ", -1);
  for (guint i = 0; attr->fallback.kind == PL_ATTR_STRING && i < G_N_ELEMENTS (words); i++)
    if (g_str_equal (words[i].attr, name)
        && (words[i].ops == NULL || pl_text_has_word (words[i].ops, definition->name)))
      return g_strsplit (words[i].choices, " ", -1);
  return NULL;
}
