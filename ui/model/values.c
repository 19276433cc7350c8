#include "ui/model/values.h"

#include "core/graph/text.h"

static gboolean
is_present (const PlValue *value)
{
  return value != NULL && value->producer != NULL && value->producer->graph != NULL;
}

const PlValue *
pl_replica_value (PlReplica *replica, guint step, PlValueRef ref)
{
  guint file = pl_source_file_of (replica->source, step);

  if (ref.file >= replica->sessions->len)
    return NULL;
  pl_replica_seek (replica, step);
  const GPtrArray *values = pl_session_model (replica->sessions->pdata[ref.file])->values;
  const PlValue *value = ref.id < values->len ? values->pdata[ref.id] : NULL;
  for (; is_present (value) && ref.file < file; ref.file++)
    value = pl_diff_counterpart (replica->diffs->pdata[ref.file], value, FALSE);
  for (; is_present (value) && ref.file > file; ref.file--)
    value = pl_diff_counterpart (replica->diffs->pdata[ref.file - 1], value, TRUE);
  return is_present (value) ? value : NULL;
}

void
pl_reading_request_free (PlReadingRequest *request)
{
  g_strfreev (request->setup.inputs);
  pl_input_set_unref (request->inputs);
  g_free (request);
}

/* The checks compare each file with the one before, and each rewrite with the model as the edits left it. */
static guint
step_of_inputs (const PlReplica *replica, PlRange range)
{
  return pl_source_is_series (replica->source) ? range.from
                                               : MIN (range.to, pl_session_n_edits (replica->sessions->pdata[0]));
}

static PlInputSet *
make_inputs (PlReplica *replica, guint step, const PlReadingRequest *request, const PlProgress *progress,
             GError **error)
{
  const PlModel *model = pl_session_model (pl_replica_seek (replica, step));
  const PlModel *other =
      pl_source_is_series (replica->source) ? pl_session_model (replica->sessions->pdata[step + 1]) : model;
  g_autoptr (PlGiven) given =
      pl_check_setup_read (&request->setup, pl_session_model (replica->sessions->pdata[0]), error);

  return given != NULL && pl_model_has_weights (model, error)
             ? pl_input_set_new (model, other, &(PlVerifyOptions){ given, request->setup.seed }, request->trial,
                                 !request->is_large, progress, error)
             : NULL;
}

static PlReading
read_at (PlReadings *readings, PlReplica *replica, guint step, const PlReadingRequest *request,
         const PlProgress *progress)
{
  const PlValue *value = pl_replica_value (replica, step, request->value);
  g_autoptr (GError) error = NULL;
  PlReading reading = { .n_times = 1 };

  if (value == NULL)
    return reading;
  if (pl_value_content (value) != NULL)
    return (PlReading){ pl_tensor_ref (pl_value_content (value)), .n_times = 1 };
  if (!request->may_run) {
    readings->is_withheld = TRUE;
    return reading;
  }
  if (readings->inputs == NULL && request->inputs != NULL && request->inputs_step == readings->inputs_step)
    readings->inputs = pl_input_set_ref (request->inputs);
  if (readings->inputs == NULL)
    readings->inputs = make_inputs (replica, readings->inputs_step, request, progress, &error);
  if (readings->inputs != NULL)
    reading.tensor = pl_value_watch (pl_replica_value (replica, step, request->value), readings->inputs,
                                     &reading.n_times, progress, &error);
  reading.absence = error != NULL ? pl_text_display (error->message) : NULL;
  return reading;
}

PlReadings *
pl_readings_new (PlReplica *replica, PlRange range, const PlReadingRequest *request, const PlProgress *progress)
{
  PlReadings *readings = g_new (PlReadings, 1);

  *readings = (PlReadings){ range, .inputs_step = step_of_inputs (replica, range) };
  if (range.from < range.to)
    readings->before = read_at (readings, replica, range.from, request, progress);
  readings->after = read_at (readings, replica, range.to, request, progress);
  return readings;
}

void
pl_readings_free (PlReadings *readings)
{
  pl_tensor_unref (readings->before.tensor);
  pl_tensor_unref (readings->after.tensor);
  g_free (readings->before.absence);
  g_free (readings->after.absence);
  pl_input_set_unref (readings->inputs);
  g_free (readings);
}
