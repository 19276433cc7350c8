/* What the commands of `passlens` share. */
#pragma once

#include "app/passlens.h"

#include <cJSON.h>

typedef enum { STATUS_DONE = 0, STATUS_DIFFERS = 1, STATUS_BAD_INPUT = 2, STATUS_UNDECIDED = 3 } Status;

typedef struct Command Command;

typedef struct {
  const Command *command;
  char **files; /* the arguments that are not options */
  guint n_files;
  const char *out;            /* -o */
  gboolean json;              /* --json */
  PlOptions *options;         /* --passes and its kin, with the command's default passes filled in */
  const PlProgress *progress; /* shows long work on a terminal */
} Call;

struct Command {
  const char *name;
  const char *arguments; /* "FILE -o OUT" */
  const char *summary;
  const char *examples; /* lines of a command and a "# comment" */
  guint min_files, max_files;
  const char *out;             /* the help for -o, which is then required; NULL if there is none */
  const char *default_passes;  /* NULL if it takes no pipeline options; "" to leave them unset */
  gboolean needs_no_weights;   /* it only shows the graph, unless passes are asked for */
  gboolean may_replace_source; /* with -o */
  char **other_outputs[2];     /* the variables of its options that name a file to write */
  /* Its own options, and any that it shares with another command. Take text as G_OPTION_ARG_FILENAME, which passes
   * bytes through whatever the locale. */
  const GOptionEntry *entries[2];
  /* On setting `error`, it may return anything: the status follows from the error, which is printed. */
  Status (*run) (const Call *call, GError **error);
};

extern const Command command_open, command_info, command_check, command_passes, command_optimize, command_why,
    command_draw, command_run, command_profile, command_verify, command_diff, command_extract, command_report,
    command_test_rules;

/* Makes the first megabytes that malloc () gives out come from huge pages. Call it first. */
void cli_prepare_heap (void);

/* Reads `path` into a session under the call's options, without running it. Fails if an output of the call would
 * replace a file that it reads, or another output. */
PlSession *cli_open (const Call *call, const char *path, PlSessionFlags flags, GError **error);
/* Says which rules among `passes` stand in for built-in ones, if any do. */
void cli_note_replaced (const GPtrArray *passes);
/* Runs a session's pipeline; errors name its file. */
gboolean cli_run (const Call *call, PlSession *session, GError **error);
/* Both. */
PlSession *cli_prepare (const Call *call, const char *path, PlSessionFlags flags, GError **error);
/* After the command. Fails if a file that it left its weights in has changed, so that what it printed may be wrong. */
gboolean cli_close_files (GError **error);
/* Profiles a model on the inputs that the options give, with `n_runs` as pl_profile_measure () takes it, or without
 * running it if that is negative. `runtime_profile` may be NULL. */
PlProfile *cli_profile (const Call *call, const PlModel *model, int n_runs, const char *runtime_profile,
                        GError **error);

/* Sets `choice` to the place of `typed` among the NULL-terminated `words` that --`option` takes, unless it is NULL. */
gboolean cli_choose (const char *option, const char *typed, const char *const *words, int *choice, GError **error);

/* To standard output and standard error, made safe for a terminal: names from a model need no care. A command prints
 * its text with --json too, and cli_begin_json () says what becomes of it. */
void cli_print (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cli_warn (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* A JSON string that is valid UTF-8 whatever `text` holds, or null. */
cJSON *cli_json_text (const char *text);
void cli_json_add (cJSON *object, const char *key, const char *text);
/* From now on cli_print () is silent. With `keeps_text`, the result becomes {"text", "result"}. */
void cli_begin_json (gboolean keeps_text);
/* Takes `json`, the command's result. It is held back until the command has ended, since that may still fail. */
void cli_print_json (cJSON *json);
/* Prints that result, unless there is an `error`. */
void cli_flush_json (const GError *error);
/* {"name", "type"} for each input or output. */
cJSON *cli_ports_json (const GPtrArray *ports);

/* Progress on standard error, if that is a terminal and the work lasts. Printing clears it. */
const PlProgress *cli_progress (void);
