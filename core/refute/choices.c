#include "core/refute/choices-private.h"

guint
pl_site (guint site, guint index)
{
  guint64 bits = ((guint64) site << 32 | index) + 1;

  for (int round = 0; round < 2; round++)
    bits = (bits ^ bits >> 31) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return (guint) (bits >> 32);
}

static const PlChoice *
find (const GArray *choices, guint key)
{
  for (guint i = 0; i < choices->len; i++)
    if (g_array_index (choices, PlChoice, i).key == key)
      return &g_array_index (choices, PlChoice, i);
  return NULL;
}

guint
pl_choose_rarely (PlChoices *choices, const char *what, guint site, guint count, int percent)
{
  PlChoice choice = { pl_site (site, g_str_hash (what)), count };

  if (count < 2)
    return 0;
  const PlChoice *known = find (choices->taken, choice.key);
  if (known != NULL)
    return known->answer % count;

  if ((known = find (choices->given, choice.key)) != NULL)
    choice.answer = known->answer % count;
  else if (choices->random != NULL && g_rand_int_range (choices->random, 0, 100) < percent)
    choice.answer = g_rand_int_range (choices->random, percent < 100, (gint32) count);
  g_array_append_val (choices->taken, choice);
  return choice.answer;
}

guint
pl_choose (PlChoices *choices, const char *what, guint site, guint count)
{
  return pl_choose_rarely (choices, what, site, count, 100);
}

guint
pl_choices_hash (const GArray *choices)
{
  guint hash = 0;

  for (guint i = 0; i < choices->len; i++)
    hash += pl_site (g_array_index (choices, PlChoice, i).key, g_array_index (choices, PlChoice, i).answer);
  return hash;
}
