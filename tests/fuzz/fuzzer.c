/* libFuzzer's entry points. FUZZ_TARGET names the target, and FUZZ_FOLDER a folder for scratch files. */
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static const FuzzTarget *target = fuzz_targets;
static const char *folder;
static char *path;

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  while (target->name != NULL && g_strcmp0 (target->name, g_getenv ("FUZZ_TARGET")) != 0)
    target++;
  folder = g_getenv ("FUZZ_FOLDER");
  if (target->name == NULL || folder == NULL)
    g_error ("start the fuzzer with tests/fuzz/run");
  path = g_strconcat (folder, "/input", target->extension, NULL);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  pl_init ();
  return 0;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  remove (path);
  g_assert_true (pl_file_write (path, data, size, NULL));
  target->try_file (path, folder);
  return 0;
}
