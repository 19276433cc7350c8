#include "app/out-of-memory.h"

#include <cJSON.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* More than a thread's stack, which is the most that a library asks for without saying so when it fails. */
enum { STATUS_UNDECIDED = 3, SPARE_BYTES = 16 << 20 };

static const char *last_words;
static gboolean prints_json;

/* An output has no name until it is whole, so nothing is left behind. */
static void
give_up (void)
{
  static const char json[] = "{\"error\":{\"status\":3,\"message\":\"out of memory\"}}\n";
  G_GNUC_UNUSED gssize written = write (STDERR_FILENO, last_words, strlen (last_words))
                                 + (prints_json ? write (STDOUT_FILENO, json, strlen (json)) : 0);
  _exit (STATUS_UNDECIDED);
}

static void
on_fatal_error (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  if (strstr (message, "failed to allocate") != NULL)
    give_up ();
  g_log_default_handler (domain, level, message, data);
}

/* With no memory even for its message, GLib goes straight to the trap. Any other trap takes its course. */
static void
on_trap (int number)
{
  /* NOLINTNEXTLINE(bugprone-signal-handler): a plain system call */
  if (mmap (NULL, SPARE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
    give_up ();
  raise (number);
}

void
exit_when_out_of_memory (const char *message, gboolean as_json)
{
  const struct sigaction action = { .sa_handler = on_trap, .sa_flags = SA_RESETHAND };

  last_words = message;
  prints_json = as_json;
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
  g_log_set_handler (G_LOG_DOMAIN, G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
  sigaction (SIGTRAP, &action, NULL);
  sigaction (SIGABRT, &action, NULL);
  /* cJSON would call the file damaged, or leave parts out of what it prints. */
  cJSON_InitHooks (&(cJSON_Hooks){ g_malloc, g_free });
}
