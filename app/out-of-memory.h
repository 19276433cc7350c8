/* What both programs do when memory runs out. */
#pragma once

/* From now on, an allocation that fails ends the process with `message` and exit status 3, where GLib would trap. */
void exit_when_out_of_memory (const char *message);
