/* What a pass says of itself, with its examples to open. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_PASS_HELP (pl_pass_help_get_type ())
G_DECLARE_FINAL_TYPE (PlPassHelp, pl_pass_help, PL, PASS_HELP, AdwWindow)

/* The texts of `pass` must be fit to show. */
void pl_pass_help_present (GtkWindow *parent, const PlPass *pass);
