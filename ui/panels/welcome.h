/* The first page: samples, recent files and lessons. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_WELCOME (pl_welcome_get_type ())
G_DECLARE_FINAL_TYPE (PlWelcome, pl_welcome, PL, WELCOME, AdwBin)

/* Lists these files under Recent from now on. Accepts NULL. */
void pl_welcome_remember (char **paths);
