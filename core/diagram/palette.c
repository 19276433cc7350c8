/* Families are pale and keep away from green, red and amber, which are strong and mean change. */
#include "core/diagram/painter-private.h"

static const PlPalette palettes[] = {
  { .background = 0xFFFFFFFF,
    .paper = 0xFFFFFFFF,
    .text = 0x1C2128FF,
    .faint_text = 0x57606AFF,
    .edge = 0x59636EFF,
    .faint_edge = 0xA5ADB7FF,
    .frame = 0x6E7F96FF,
    .scope = 0x4A5F82FF,
    .terminal = 0x323A45FF,
    .selection = 0x1C71D8FF,
    .changed = 0xFAD566FF,
    .tint = 22 },
  { .background = 0x1B1D21FF,
    .paper = 0x25282EFF,
    .text = 0xEEF1F5FF,
    .faint_text = 0xB0B8C4FF,
    .edge = 0xA0AAB8FF,
    .faint_edge = 0x626A76FF,
    .frame = 0x8FA0B8FF,
    .scope = 0x8FA8D2FF,
    .terminal = 0xD5DBE4FF,
    .selection = 0x78AEEDFF,
    .changed = 0xF0BE3CFF,
    .tint = 30 },
};

static const PlColour families[PL_N_FAMILIES] = {
  [PL_FAMILY_OTHER] = 0x76716CFF,       [PL_FAMILY_ARITHMETIC] = 0x5F7C99FF, [PL_FAMILY_ACTIVATION] = 0xD9733FFF,
  [PL_FAMILY_LOGIC] = 0x8A7AA6FF,       [PL_FAMILY_REDUCTION] = 0xB158B5FF,  [PL_FAMILY_SHAPE] = 0x9AA0A8FF,
  [PL_FAMILY_MOVEMENT] = 0xA8916BFF,    [PL_FAMILY_INDEXING] = 0x8C9459FF,   [PL_FAMILY_MATRIX] = 0x4F5BE0FF,
  [PL_FAMILY_CONVOLUTION] = 0x2479E0FF, [PL_FAMILY_POOLING] = 0x8B55D6FF,    [PL_FAMILY_NORMALIZATION] = 0x149CA8FF,
  [PL_FAMILY_RECURRENT] = 0x3F51B5FF,   [PL_FAMILY_RESAMPLING] = 0x3E9BC9FF, [PL_FAMILY_QUANTIZATION] = 0xA5694FFF,
  [PL_FAMILY_SIGNAL] = 0x3F8E9BFF,      [PL_FAMILY_LOSS] = 0xB5608AFF,       [PL_FAMILY_CONTROL] = 0xC9489AFF,
};

const PlPalette *
pl_palette (gboolean dark)
{
  return &palettes[dark != FALSE];
}

PlColour
pl_colour_mix (PlColour from, PlColour to, guint share)
{
  PlColour mixed = 0;
  for (guint shift = 0; shift < 32; shift += 8)
    mixed |= ((from >> shift & 0xFF) * (100 - share) + (to >> shift & 0xFF) * share) / 100 << shift;
  return mixed;
}

PlColour
pl_family_colour (PlFamily family, gboolean dark)
{
  return pl_colour_mix (families[family], 0xFFFFFFFF, dark ? 18 : 0);
}

/* Lightness changes steadily along each ramp, so the order survives in grey and for every kind of colour vision. */
PlColour
pl_heat_colour (double level, gboolean dark)
{
  static const PlColour ramps[2][5] = {
    { 0xFFFBEBFF, 0xFDE293FF, 0xF9A857FF, 0xD9482FFF, 0x8C1538FF },
    { 0x332B3DFF, 0x6E2F63FF, 0xB8434FFF, 0xF29446FF, 0xFCE588FF },
  };
  guint hundredths = (guint) (400 * level + 0.5), step = MIN (hundredths / 100, 3);

  return pl_colour_mix (ramps[dark != FALSE][step], ramps[dark != FALSE][step + 1], hundredths - 100 * step);
}

PlColour
pl_text_colour_on (PlColour ground)
{
  guint lightness = (30 * (ground >> 24) + 59 * (ground >> 16 & 0xFF) + 11 * (ground >> 8 & 0xFF)) / 100;
  return lightness > 135 ? pl_palette (FALSE)->text : pl_palette (FALSE)->paper;
}

PlColour
pl_state_colour (PlState state, gboolean dark)
{
  switch (state) {
  case PL_STATE_ADDED: return dark ? 0x4CCB78FF : 0x17803DFF;
  case PL_STATE_REMOVED: return dark ? 0xFF7B72FF : 0xCB2431FF;
  case PL_STATE_CHANGED: return dark ? 0xF0BE3CFF : 0xA86800FF;
  default: return pl_palette (dark)->edge;
  }
}

guint32
pl_paint_background (gboolean dark)
{
  return pl_palette (dark)->background >> 8;
}

guint32
pl_paint_state_colour (PlState state, gboolean dark)
{
  return pl_state_colour (state, dark) >> 8;
}
