/* The bottom bar: the stepping buttons, the scrubber, and either the work under way or whether the numbers held. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_TRANSPORT (pl_transport_get_type ())
G_DECLARE_FINAL_TYPE (PlTransport, pl_transport, PL, TRANSPORT, PlPanel)
