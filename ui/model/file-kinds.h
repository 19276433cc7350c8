/* What the files that a user opens or drops are for. */
#pragma once

#include <glib.h>

typedef enum {
  PL_FILE_MODEL, /* or anything unknown, which the reader of models then judges */
  PL_FILE_LESSON,
  PL_FILE_RULES,
  PL_FILE_EDITS,
  PL_FILE_INPUTS,
  PL_FILE_PROFILE, /* that ONNX Runtime wrote */
  PL_FILE_WEIGHTS, /* a model's external data */
  PL_N_FILE_KINDS,
} PlFileKind;

typedef struct {
  GStrv paths[PL_N_FILE_KINDS]; /* absolute, in the order given; NULL where there is none */
  guint count;
} PlSortedFiles;

/* Goes by extensions, and by the "format" of a JSON file. A folder stands for the models in it, by name, or else for
 * inputs. Clear the result. */
PlSortedFiles pl_files_sort (const char *const *paths);
void pl_sorted_files_clear (PlSortedFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlSortedFiles, pl_sorted_files_clear)

/* Sorts a GPtrArray of paths by name. Dumps and lessons are numbered, and 10 comes after 9. */
void pl_paths_sort (GPtrArray *paths);
/* The paths of the files in a folder that have this extension, in that order. Free the array. */
GPtrArray *pl_folder_list (const char *folder, const char *extension);
