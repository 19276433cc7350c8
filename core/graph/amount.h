/* Measured amounts, in the few characters that a table or a picture has room for, whatever the locale. */
#pragma once

#include <glib.h>

typedef enum {
  PL_UNIT_NUMBER,       /* "-1.25", "6.55e+04" */
  PL_UNIT_COUNT,        /* "590k" */
  PL_UNIT_BYTES,        /* "16.4 kB" */
  PL_UNIT_MILLISECONDS, /* "12.5 µs" */
  PL_UNIT_NOISE,        /* the power of noise over that of the signal, shown as the signal-to-noise ratio: "31.2 dB" */
} PlUnit;

typedef struct {
  char text[32];
} PlAmountText;

/* NAN, an amount that was not measured, is "-". */
PlAmountText pl_amount_text (double amount, PlUnit unit);
