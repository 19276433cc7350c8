/* The application. Each launch is a process of its own, so that one's plug-ins never reach another's models. */
#pragma once

#include "ui/model/checks.h"

#include <adwaita.h>

#define PL_APPLICATION_ID "org.passlens.Passlens"

#define PL_TYPE_APPLICATION (pl_application_get_type ())
G_DECLARE_FINAL_TYPE (PlApplication, pl_application, PL, APPLICATION, AdwApplication)

/* Its first window opens these as pl_window_open () does. Each may be NULL, and all must outlive it. */
PlApplication *pl_application_new (const char *const *paths, const PlOptions *options, const PlCheckSetup *setup);
