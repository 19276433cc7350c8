#include "kernels/tensor/program.h"

#include "kernels/parallel.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/strided.h"

/* A few buffers of this many elements stay in the first cache. */
enum { TILE = 1024, CACHE_LINE = 64 };

typedef enum { IN_PLACE, READ, CONVERT, APPLY } Kind;

typedef struct {
  Kind kind;
  PlElem elem;
  gsize size;
  int n_operands, operands[PL_MAX_OPERANDS];
  PlLoop loop;
  PlSettings settings;
  const char *source;
  PlStrided *view; /* owned */
  char *target;    /* where it writes if it is stored; else it has a buffer */
  int buffer, last_reader;
} Step;

struct PlProgram {
  gsize count;
  GArray *steps;
  GPtrArray *constants;
  int n_buffers;
  const char *refusal;
};

static Step *
step_at (const PlProgram *program, int index)
{
  return &g_array_index (program->steps, Step, index);
}

PlProgram *
pl_program_new (gsize count)
{
  PlProgram *program = g_new (PlProgram, 1);
  *program = (PlProgram){ count, g_array_sized_new (FALSE, FALSE, sizeof (Step), 4) };
  return program;
}

void
pl_program_free (PlProgram *program)
{
  for (guint i = 0; i < program->steps->len; i++)
    g_free (step_at (program, i)->view);
  g_array_unref (program->steps);
  g_clear_pointer (&program->constants, g_ptr_array_unref);
  g_free (program);
}

static int
add_step (PlProgram *program, Step step)
{
  int index = (int) program->steps->len;
  for (int i = 0; i < step.n_operands; i++)
    step_at (program, step.operands[i])->last_reader = index;
  step.size = pl_elem_size (step.elem);
  step.buffer = -1;
  g_array_append_val (program->steps, step);
  return index;
}

int
pl_program_load (PlProgram *program, const PlTensor *tensor, const PlType *shape)
{
  Step step = { IN_PLACE, tensor->type.elem, .source = tensor->raw };

  if (tensor->count != program->count || GPOINTER_TO_SIZE (tensor->raw) % pl_elem_size (step.elem) != 0) {
    step.kind = READ;
    step.view = g_new (PlStrided, 1);
    pl_strided_init_broadcast (step.view, &tensor->type, shape);
    pl_strided_simplify (step.view);
  }
  return add_step (program, step);
}

int
pl_program_constant (PlProgram *program, PlElem elem, double number)
{
  PlTensor *tensor = pl_tensor_new (&(PlType){ elem, 0 });

  pl_tensor_set (tensor, 0, number);
  if (program->constants == NULL)
    program->constants = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_ptr_array_add (program->constants, tensor);
  return pl_program_load (program, tensor, &(PlType){ elem, 1, { (PlDim) program->count } });
}

int
pl_program_convert (PlProgram *program, int step, PlElem elem)
{
  return step_at (program, step)->elem == elem ? step
                                               : add_step (program, (Step){ CONVERT, elem, .n_operands = 1, { step } });
}

int
pl_program_apply (PlProgram *program, PlLoop loop, PlSettings settings, PlElem elem, const int *operands, int count)
{
  Step step = { APPLY, elem, .n_operands = count, .loop = loop, .settings = settings };
  for (int i = 0; i < PL_MAX_OPERANDS; i++)
    step.operands[i] = operands[i < count ? i : 0];
  return add_step (program, step);
}

void
pl_program_store (PlProgram *program, int step, void *target)
{
  if (step_at (program, step)->kind == IN_PLACE || step_at (program, step)->target != NULL)
    step = add_step (program, (Step){ CONVERT, step_at (program, step)->elem, .n_operands = 1, { step } });
  step_at (program, step)->target = target;
}

/* A buffer is free again once its step has had its last reader. */
static void
assign_buffers (PlProgram *program)
{
  g_autofree int *spare = g_new (int, program->steps->len);
  int n_spare = 0;

  for (int i = 0; i < (int) program->steps->len; i++) {
    Step *step = step_at (program, i);
    if (step->kind != IN_PLACE && step->target == NULL)
      step->buffer = n_spare > 0 ? spare[--n_spare] : program->n_buffers++;
    for (int j = 0; j < step->n_operands; j++) {
      Step *operand = step_at (program, step->operands[j]);
      if (operand->last_reader == i && operand->buffer >= 0) {
        spare[n_spare++] = operand->buffer;
        operand->last_reader = -1;
      }
    }
  }
}

typedef struct {
  char *buffers;
  gsize pitch, first;
} Place;

static char *
elements_of (const Step *step, const Place *place)
{
  if (step->buffer >= 0)
    return place->buffers + step->buffer * place->pitch;
  return (step->target != NULL ? step->target : (char *) step->source) + place->first * step->size;
}

static void
run_step (const PlProgram *program, const Step *step, const Place *place, PlTile *tile)
{
  tile->out = elements_of (step, place);
  if (step->kind == READ) {
    pl_strided_read (step->view, step->size, step->source, place->first, tile->count, tile->out);
  } else if (step->kind == CONVERT) {
    const Step *operand = step_at (program, step->operands[0]);
    pl_convert (step->elem, tile->out, operand->elem, elements_of (operand, place), tile->count);
  } else if (step->kind == APPLY) {
    for (int i = 0; i < PL_MAX_OPERANDS; i++)
      tile->in[i] = elements_of (step_at (program, step->operands[i]), place);
    tile->settings = step->settings;
    step->loop (tile);
  }
}

static void
run_range (gsize begin, gsize end, gpointer data)
{
  PlProgram *program = data;
  Place place = { .pitch = (MIN (end - begin, TILE) * sizeof (gint64) / CACHE_LINE + 1) * CACHE_LINE };
  g_autofree char *memory = g_malloc (program->n_buffers * place.pitch + CACHE_LINE);
  PlTile tile = { 0 };

  place.buffers = memory + -GPOINTER_TO_SIZE (memory) % CACHE_LINE;
  for (place.first = begin; place.first < end && tile.refusal == NULL; place.first += TILE) {
    tile.count = MIN (TILE, end - place.first);
    for (guint i = 0; i < program->steps->len; i++)
      run_step (program, step_at (program, i), &place, &tile);
  }
  if (tile.refusal != NULL)
    g_atomic_pointer_set (&program->refusal, tile.refusal);
}

gboolean
pl_program_run (PlProgram *program, PlCall *call)
{
  assign_buffers (program);
  pl_parallel_for (program->count, PL_PARALLEL_WORK, run_range, program);
  return program->refusal == NULL || pl_call_fail (call, PL_ERROR_DECLINED, "%s", program->refusal);
}
