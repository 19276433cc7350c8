#include "core/diagram/helper-private.h"

#include "core/graph/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct PlHelper {
  pid_t pid;
  int socket; /* rather than pipes, since writing to it can be told not to raise SIGPIPE */
};

/* GLib would fork, and a fork stops OpenBLAS's threads under whichever other thread is using them. */
PlHelper *
pl_helper_start (const char *path, GError **error)
{
  int ends[2];
  pid_t pid;
  posix_spawn_file_actions_t actions;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    pl_fail (error, PL_ERROR_FAULT, "cannot start %s: %s", path, g_strerror (errno));
    return NULL;
  }
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen (&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  int failure = posix_spawn (&pid, path, &actions, NULL, (char *[]){ (char *) path, NULL }, environ);
  posix_spawn_file_actions_destroy (&actions);
  close (ends[1]);
  if (failure != 0) {
    close (ends[0]);
    pl_fail (error, PL_ERROR_FAULT, "cannot start %s: %s", path, g_strerror (failure));
    return NULL;
  }
  return g_memdup2 (&(PlHelper){ pid, ends[0] }, sizeof (PlHelper));
}

void
pl_helper_free (PlHelper *helper)
{
  close (helper->socket);
  kill (helper->pid, SIGKILL);
  TEMP_FAILURE_RETRY (waitpid (helper->pid, NULL, 0));
  g_free (helper);
}

static gboolean
transfer (PlHelper *helper, short direction, char *bytes, gsize size, gint64 deadline, GError **error)
{
  while (size > 0) {
    gint64 left = (deadline - g_get_monotonic_time ()) / 1000;
    if (poll (&(struct pollfd){ helper->socket, direction }, 1, (int) MAX (left, 0)) == 0)
      return pl_fail (error, PL_ERROR_FAULT, "Graphviz took too long");
    ssize_t done = direction == POLLOUT ? send (helper->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                                        : recv (helper->socket, bytes, size, MSG_DONTWAIT);
    if (done < 0 && (errno == EINTR || errno == EAGAIN))
      continue;
    if (done <= 0)
      return pl_fail (error, PL_ERROR_FAULT, "Graphviz failed");
    bytes += done;
    size -= done;
  }
  return TRUE;
}

gboolean
pl_helper_ask (PlHelper *helper, GBytes *request, gpointer reply, gsize reply_size, guint deadline_ms, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + deadline_ms * G_TIME_SPAN_MILLISECOND;
  return transfer (helper, POLLOUT, (char *) g_bytes_get_data (request, NULL), g_bytes_get_size (request), deadline,
                   error)
         && transfer (helper, POLLIN, reply, reply_size, deadline, error);
}
