/* What the files that write PlDetails share. */
#pragma once

#include "ui/model/details.h"

/* The sections, in the order in which they are shown. */
typedef enum {
  DIFFERENCES,
  CHANGES,
  MODEL,
  ATTRIBUTES,
  VALUE,
  INPUTS,
  OUTPUTS,
  PRODUCER,
  READERS,
  ORDER,
  OPERATORS,
  PROPERTIES,
  HISTORY,
  ORIGINS,
  SIGNATURE,
  METADATA,
  N_SECTIONS
} PlSheetPart;

/* One side of the comparison. */
typedef struct {
  guint file;
  PlSection sections[N_SECTIONS];
} PlSheet;

/* details-sheet.c */

/* An empty row, even in a section that is full. */
PlDetail *pl_section_append (PlSection *section);
/* Notes in `later` how it differs from `earlier`, taking rows that are gone. Whether it does. */
gboolean pl_section_compare (PlSection *later, PlSection *earlier);

/* These take texts of any bytes, and return NULL once the section is full. */
PlDetail *pl_sheet_add (PlSheet *sheet, PlSheetPart part, const char *label, const char *text, PlJump link);
/* Takes `text`. */
PlDetail *pl_sheet_add_owned (PlSheet *sheet, PlSheetPart part, const char *label, char *text);
PlDetail *pl_sheet_add_node (PlSheet *sheet, PlSheetPart part, const PlNode *node);
/* Fit to show in a row. Free it. */
char *pl_sheet_shorten (const char *text);
/* `node` may be NULL. */
PlJump pl_sheet_link (const PlSheet *sheet, const PlNode *node);
/* "W", or "#1". Free it. */
char *pl_sheet_name_operand (const PlNode *node, guint index);

/* details-texts.c: what the file and the specification say */
void pl_sheet_add_properties (PlSheet *sheet, const PlModel *model);
void pl_sheet_add_metadata (PlSheet *sheet, const PlNode *node);
void pl_sheet_add_signature (PlSheet *sheet, const PlNode *node);

/* details-files.c: how a node of the second model of `diff` differs from its partner */
void pl_sheet_add_differences (PlSheet *sheet, const PlDiff *diff, const PlNode *node);
