/* The process in which Graphviz runs. */
#pragma once

#include <glib.h>

typedef struct PlHelper PlHelper;

PlHelper *pl_helper_start (const char *path, GError **error);
/* Ends the process, whatever it is doing, and waits for it. */
void pl_helper_free (PlHelper *helper);

/* Sends a request and fills `reply`. After a failure the helper is of no more use. */
gboolean pl_helper_ask (PlHelper *helper, GBytes *request, gpointer reply, gsize reply_size, guint deadline_ms,
                        GError **error);
