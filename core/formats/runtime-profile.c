#include "core/formats/runtime-profile.h"

#include "core/formats/json-private.h"
#include "core/formats/source-private.h"

#include <math.h>
#include <string.h>

#define KERNEL_SUFFIX "_kernel_time"
/* In microseconds. A clock that counts from 1970 stays below it. */
#define LATEST 1e17

typedef struct {
  const char *name, *op;
  double thread, start, length, own_length; /* in microseconds */
  gboolean is_nested;
} Event;

typedef struct {
  GArray *kernels; /* of Event */
  guint n_runs;
  double first_end, last_end; /* of the runs */
} Events;

static const char *
get_text (const cJSON *object, const char *key)
{
  const char *text = cJSON_IsObject (object) ? cJSON_GetStringValue (pl_json_get (object, key)) : NULL;
  return text != NULL ? text : "";
}

static gboolean
get_time (const cJSON *item, const char *key, double *time, GError **error)
{
  *time = cJSON_GetNumberValue (pl_json_get (item, key));
  return (*time >= 0 && *time < LATEST)
         || pl_fail (error, PL_ERROR_INVALID, "the event %s has no time in microseconds under \"%s\"",
                     get_text (item, "name"), key);
}

static gboolean
read_event (const cJSON *item, Events *events, GError **error)
{
  Event event = { get_text (item, "name") };
  gboolean is_run = g_str_equal (get_text (item, "cat"), "Session") && g_str_equal (event.name, "model_run");
  gboolean is_kernel = g_str_equal (get_text (item, "cat"), "Node") && g_str_has_suffix (event.name, KERNEL_SUFFIX);

  if (!is_run && !is_kernel)
    return TRUE;
  if (!get_time (item, "ts", &event.start, error) || !get_time (item, "dur", &event.length, error))
    return FALSE;
  if (is_run) {
    events->n_runs++;
    events->first_end = fmin (events->first_end, event.start + event.length);
    events->last_end = fmax (events->last_end, event.start + event.length);
    return TRUE;
  }
  event.op = get_text (pl_json_get (item, "args"), "op_name");
  event.thread = fmax (cJSON_GetNumberValue (pl_json_get (item, "tid")), 0);
  event.own_length = event.length;
  g_array_append_val (events->kernels, event);
  return TRUE;
}

/* By thread, and then each event before those that it contains. */
static gint
compare_events (gconstpointer a, gconstpointer b)
{
  const Event *x = a, *y = b;
  if (x->thread != y->thread)
    return x->thread < y->thread ? -1 : 1;
  if (x->start != y->start)
    return x->start < y->start ? -1 : 1;
  return (x->length < y->length) - (x->length > y->length);
}

/* The time of an If or a Loop includes that of the kernels in its bodies. */
static void
subtract_nested (GArray *kernels)
{
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  g_array_sort (kernels, compare_events);
  for (guint i = 0; i < kernels->len; i++) {
    Event *event = &g_array_index (kernels, Event, i);
    while (open->len > 0 && !event->is_nested) {
      Event *outer = open->pdata[open->len - 1];
      event->is_nested = outer->thread == event->thread && event->start < outer->start + outer->length;
      if (event->is_nested)
        outer->own_length = fmax (outer->own_length - event->length, 0);
      else
        g_ptr_array_set_size (open, (gint) open->len - 1);
    }
    g_ptr_array_add (open, event);
  }
}

static void
free_kernel (gpointer data)
{
  PlRuntimeKernel *kernel = data;
  g_free (kernel->name);
  g_free (kernel->op);
  g_free (kernel);
}

static PlRuntimeProfile *
sum_up (const Events *events)
{
  PlRuntimeProfile *recorded = g_new (PlRuntimeProfile, 1);
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  *recorded = (PlRuntimeProfile){ g_ptr_array_new_with_free_func (free_kernel), MAX (events->n_runs, 2) - 1 };
  for (guint i = 0; i < events->kernels->len; i++) {
    const Event *event = &g_array_index (events->kernels, Event, i);
    /* What follows the last run belongs to one that failed or was not recorded whole. */
    if ((events->n_runs > 1 && event->start <= events->first_end)
        || (events->n_runs > 0 && event->start > events->last_end))
      continue;
    g_autofree char *key = g_strconcat (event->op, " ", event->name, NULL);
    PlRuntimeKernel *kernel = g_hash_table_lookup (by_name, key);
    if (kernel == NULL) {
      kernel = g_new (PlRuntimeKernel, 1);
      *kernel = (PlRuntimeKernel){ g_strndup (event->name, strlen (event->name) - strlen (KERNEL_SUFFIX)),
                                   g_strdup (event->op), 0, event->is_nested };
      g_ptr_array_add (recorded->kernels, kernel);
      g_hash_table_insert (by_name, g_steal_pointer (&key), kernel);
    }
    kernel->ms += event->own_length / 1000 / recorded->n_runs;
  }
  return recorded;
}

static cJSON *
parse (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = pl_source_read (path, NULL, error);
  PlSlice slice = { 0 };

  if (bytes == NULL)
    return NULL;
  slice.data = (guint8 *) g_bytes_get_data (bytes, &slice.len);
  if (slice.len == 0)
    pl_fail (error, PL_ERROR_INVALID, "the file is empty; ONNX Runtime fills it when end_profiling() is called");
  else if (slice.len > PL_MAX_PROFILE_BYTES)
    pl_fail (error, PL_ERROR_INVALID, "the file exceeds the limit of %d MiB for a profile; record fewer runs",
             PL_MAX_PROFILE_BYTES >> 20);
  else
    return pl_json_parse (slice, error);
  return NULL;
}

static PlRuntimeProfile *
read_profile (const char *path, GError **error)
{
  g_autoptr (cJSON) root = parse (path, error);
  g_autoptr (GArray) kernels = g_array_new (FALSE, FALSE, sizeof (Event));
  Events events = { kernels, .first_end = LATEST };
  const cJSON *list = cJSON_IsObject (root) ? pl_json_get (root, "traceEvents") : root, *item;

  if (root == NULL)
    return NULL;
  if (!cJSON_IsArray (list)) {
    pl_fail (error, PL_ERROR_INVALID, "this is not a profile of ONNX Runtime's, which is a list of events");
    return NULL;
  }
  cJSON_ArrayForEach (item, list)
    if (!read_event (item, &events, error))
      return NULL;
  subtract_nested (kernels);
  g_autoptr (PlRuntimeProfile) recorded = sum_up (&events);
  if (recorded->kernels->len > 0)
    return g_steal_pointer (&recorded);
  pl_fail (error, PL_ERROR_INVALID,
           "no event is the time of a node in ONNX Runtime; run the model before end_profiling()");
  return NULL;
}

PlRuntimeProfile *
pl_runtime_profile_read (const char *path, GError **error)
{
  PlRuntimeProfile *recorded = read_profile (path, error);
  if (recorded == NULL)
    g_prefix_error (error, "%s: ", path);
  return recorded;
}

void
pl_runtime_profile_free (PlRuntimeProfile *recorded)
{
  g_ptr_array_unref (recorded->kernels);
  g_free (recorded);
}
