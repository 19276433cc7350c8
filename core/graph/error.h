/* How the library fails, and how long work reports and stops. */
#pragma once

#include "core/api.h"

#include <gio/gio.h>

#define PL_ERROR (pl_error_quark ())

/* Equal to G_IO_ERROR, without a call into GIO; see pl_progress_step (). */
#define PL_IO_ERROR (pl_io_error_quark ())
GQuark pl_io_error_quark (void);

typedef enum {
  PL_ERROR_INVALID,     /* bad input or a bad call: exit status 2 */
  PL_ERROR_FAULT,       /* a kernel, pass or rule broke its contract: status 2 */
  PL_ERROR_UNSUPPORTED, /* valid, but beyond Passlens or one of its limits: status 3 */
  PL_ERROR_DECLINED,    /* a kernel has no answer for these values, as for integer 1/0: status 3 */
} PlError;

PL_API GQuark pl_error_quark (void);

/* Sets `error` and returns FALSE. */
PL_API gboolean pl_fail (GError **error, PlError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Every function that takes a PlProgress accepts NULL, and any member may be NULL. */
typedef struct {
  GCancellable *cancellable;
  /* Called on the working thread, possibly very often. `fraction` is negative where the end is not known. */
  void (*report) (const char *activity, double fraction, gpointer data);
  gpointer data;
} PlProgress;

/* Reports; returns FALSE with G_IO_ERROR_CANCELLED once the work is cancelled. */
PL_API gboolean pl_progress_step (const PlProgress *progress, const char *activity, double fraction, GError **error);
