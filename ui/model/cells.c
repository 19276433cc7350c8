#include "ui/model/cells.h"

#include "core/formats/properties.h"
#include "core/graph/floats.h"
#include "core/graph/text.h"

#include <math.h>
#include <string.h>

enum { REAL_WIDTH = 11, STRING_WIDTH = 18, LONGEST_STRING = 2000 };

/* The type of each half of a complex number, else PL_ELEM_UNKNOWN. */
static PlElem
complex_part (PlElem elem)
{
  return elem == pl_elem_from_name ("c64") ? PL_F32 : elem == pl_elem_from_name ("c128") ? PL_F64 : PL_ELEM_UNKNOWN;
}

gboolean
pl_cells_can_show (const PlTensor *tensor)
{
  PlElem elem = tensor->type.elem;
  return !tensor->is_missing
         && (pl_elem_is_numeric (elem) || elem == PL_STRING || complex_part (elem) != PL_ELEM_UNKNOWN);
}

void
pl_cells_start (PlJobs *jobs, const PlJobType *type, const PlTensor *tensor, const PlTensor *before)
{
  GPtrArray *tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  g_ptr_array_add (tensors, pl_tensor_ref (tensor));
  if (before != NULL && pl_cells_can_show (before))
    g_ptr_array_add (tensors, pl_tensor_ref (before));
  pl_jobs_start (jobs, &(PlJob){ type, .input = tensors });
}

gboolean
pl_cells_make (PlJob *job, GError **error)
{
  const GPtrArray *given = job->input;
  PlCells *cells = job->output = g_atomic_rc_box_new0 (PlCells);
  const PlTensor *numeric[2] = { NULL, NULL };

  for (guint i = 0; i < given->len; i++) {
    const PlTensor *tensor = cells->tensors[i] = pl_tensor_load (given->pdata[i], error);
    if (tensor == NULL)
      return FALSE;
    cells->strings[i] = tensor->type.elem == PL_STRING ? pl_tensor_strings (tensor) : NULL;
    numeric[i] = pl_elem_is_numeric (tensor->type.elem) ? tensor : NULL;
  }
  cells->are_comparable = given->len > 1 && pl_tensors_are_comparable (cells->tensors[0], cells->tensors[1]);
  return pl_spread_measure (numeric, cells->spreads, &job->progress, error)
         && (!cells->are_comparable
             || pl_tensors_diff (cells->tensors[PL_CELLS_BEFORE], cells->tensors[PL_CELLS_AFTER], &cells->diff,
                                 &job->progress, error));
}

PlCells *
pl_cells_ref (PlCells *cells)
{
  return g_atomic_rc_box_acquire (cells);
}

static void
clear_cells (gpointer data)
{
  PlCells *cells = data;
  for (guint i = 0; i < G_N_ELEMENTS (cells->tensors); i++) {
    pl_tensor_unref (cells->tensors[i]);
    g_clear_pointer (&cells->strings[i], g_ptr_array_unref);
  }
}

void
pl_cells_unref (PlCells *cells)
{
  g_atomic_rc_box_release_full (cells, clear_cells);
}

const PlTensor *
pl_cells_tensor (const PlCells *cells, PlCellsSide side)
{
  return cells->tensors[side == PL_CELLS_BEFORE];
}

static double
difference_at (const PlCells *cells, gsize index)
{
  const PlTensor *before = cells->tensors[PL_CELLS_BEFORE], *after = cells->tensors[PL_CELLS_AFTER];
  return pl_elements_distance (before, after, index) > 0 ? pl_tensor_get (after, index) - pl_tensor_get (before, index)
                                                         : 0;
}

static void
print_real (PlElem elem, double number, gboolean in_full, GString *text)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (isnan (number))
    g_string_append (text, "NaN");
  else if (in_full)
    pl_float_print (elem, number, text);
  else
    g_string_append (text, g_ascii_formatd (digits, sizeof digits, "%.5g", number));
}

static void
print_complex (const PlTensor *tensor, gsize index, gboolean in_full, GString *text)
{
  PlType type = { complex_part (tensor->type.elem), 1, { 2 * (PlDim) tensor->count } };
  g_autoptr (PlTensor) parts = pl_tensor_view (tensor, &type);
  double imaginary = pl_tensor_get (parts, 2 * index + 1);

  print_real (type.elem, pl_tensor_get (parts, 2 * index), in_full, text);
  print_real (type.elem, fabs (imaginary), in_full, g_string_append_c (text, signbit (imaginary) ? '-' : '+'));
  g_string_append_c (text, 'i');
}

static void
print_string (const char *string, glong most, GString *text)
{
  g_autofree char *shown = pl_text_display (string);
  gboolean is_cut = g_utf8_strlen (shown, -1) > most;

  g_string_append_len (text, shown, is_cut ? g_utf8_offset_to_pointer (shown, most - 1) - shown : -1);
  g_string_append (text, is_cut ? "…" : "");
}

void
pl_cells_print (const PlCells *cells, PlCellsSide side, gsize index, gboolean in_full, GString *text)
{
  const PlTensor *tensor = pl_cells_tensor (cells, side);
  PlElem elem = tensor->type.elem;

  if (side == PL_CELLS_DIFFERENCE)
    print_real (elem == PL_F64 ? PL_F64 : PL_F32,
                pl_float_round (elem == PL_F64 ? PL_F64 : PL_F32, difference_at (cells, index)), in_full, text);
  else if (pl_elem_is_real (elem))
    print_real (elem, pl_tensor_get (tensor, index), in_full, text);
  else if (elem == PL_STRING)
    print_string (index < cells->strings[side]->len ? cells->strings[side]->pdata[index] : "",
                  in_full ? LONGEST_STRING : STRING_WIDTH, text);
  else if (!pl_elem_is_numeric (elem))
    print_complex (tensor, index, in_full, text);
  else if (elem == PL_BOOL)
    g_string_append (text, pl_tensor_get_int (tensor, index) ? "true" : "false");
  else if (elem == PL_U64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, (guint64) pl_tensor_get_int (tensor, index));
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, pl_tensor_get_int (tensor, index));
}

guint
pl_cells_width (const PlCells *cells, PlCellsSide side)
{
  PlElem elem = pl_cells_tensor (cells, side)->type.elem;

  if (side == PL_CELLS_DIFFERENCE || pl_elem_is_real (elem))
    return REAL_WIDTH;
  if (!pl_elem_is_numeric (elem))
    return elem == PL_STRING ? STRING_WIDTH : 2 * REAL_WIDTH + 1;
  if (elem == PL_BOOL || cells->spreads[side].n_finite == 0)
    return strlen ("false");
  return MAX (g_snprintf (NULL, 0, "%.0f", cells->spreads[side].least),
              g_snprintf (NULL, 0, "%.0f", cells->spreads[side].most));
}

gboolean
pl_cells_is_finite (const PlCells *cells, PlCellsSide side, gsize index)
{
  const PlTensor *tensor = pl_cells_tensor (cells, side);

  if (side == PL_CELLS_DIFFERENCE)
    return isfinite (difference_at (cells, index));
  return !pl_elem_is_real (tensor->type.elem) || isfinite (pl_tensor_get (tensor, index));
}

double
pl_cells_contrast (const PlCells *cells, gsize index)
{
  double distance =
      cells->diff.n_differing > 0 ? pl_elements_distance (cells->tensors[0], cells->tensors[1], index) : 0;
  return distance == 0 ? 0 : isinf (distance) ? 1 : MAX (distance / cells->diff.largest, G_MINDOUBLE);
}

char *
pl_cells_describe_difference (const PlCells *cells)
{
  const PlTensor *before = cells->tensors[PL_CELLS_BEFORE], *after = cells->tensors[PL_CELLS_AFTER];

  if (before == NULL)
    return NULL;
  if (!cells->are_comparable) {
    g_autofree char *type = pl_type_to_string (&before->type);
    return !pl_type_identical (&before->type, &after->type) ? g_strconcat ("It was ", type, NULL)
           : pl_tensor_equal (before, after)                ? g_strdup ("The same elements as before")
                                                            : g_strdup ("Other elements than before");
  }
  GString *text = g_string_new (NULL);
  pl_tensor_diff_print (&cells->diff, &after->type, text);
  g_string_append (text, cells->diff.n_differing == 0 ? " as before" : "");
  text->str[0] = g_ascii_toupper (text->str[0]);
  return g_string_free (text, FALSE);
}
