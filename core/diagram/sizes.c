/* Arithmetic on sizes is left out, and its readers show the sizes that they get. What changes or must stay in sight is
 * drawn all the same, with all that it is computed from and one way on to the data. */
#include "core/diagram/draft-private.h"

static gboolean
can_elide (const PlPair *pair)
{
  for (guint side = 0; side < 2; side++)
    if (pair->sides[side] == NULL || !pair->sides[side]->sizes)
      return FALSE;
  return TRUE;
}

/* Whether the reader has a row for the value, the same on both sides, that can take the place of the link. */
static gboolean
has_row (const PlDraft *draft, const PlLink *link)
{
  const PlPair *source = PAIR (draft, link->source), *reader = PAIR (draft, link->reader);

  for (guint side = 0; side < 2; side++)
    if ((link->sides & 1U << side) == 0 || link->operands[side] == NONE || reader->sides[side]->kind != PL_BOX_OPERATOR
        || source->sides[side] > reader->sides[side])
      return FALSE;
  return TRUE;
}

static void
bring_back (PlDraft *draft, guint pair, GArray *queue)
{
  if (PAIR (draft, pair)->elided)
    g_array_append_val (queue, pair);
  PAIR (draft, pair)->elided = false;
}

static void
lead_on (PlDraft *draft, guint pair, GArray *queue)
{
  while (draft->outs.start[pair] < draft->outs.start[pair + 1]) {
    pair = LINK (draft, draft->outs.members[draft->outs.start[pair]])->to;
    if (!PAIR (draft, pair)->elided)
      break;
    bring_back (draft, pair, queue);
  }
}

void
pl_draft_elide_sizes (PlDraft *draft)
{
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (guint));
  guint count = 0;

  for (guint i = 0; i < draft->pairs->len; i++) {
    PlPair *pair = PAIR (draft, i);
    pair->elided = can_elide (pair) && pair->state == PL_STATE_SAME && !pair->in_sight;
    if (!pair->elided && pl_pair_node (pair)->sizes)
      g_array_append_val (queue, i);
  }
  for (guint i = 0, n_seeds = queue->len; i < n_seeds; i++)
    lead_on (draft, g_array_index (queue, guint, i), queue);
  for (guint i = 0; i < draft->links->len; i++)
    if (!has_row (draft, LINK (draft, i)))
      bring_back (draft, LINK (draft, i)->source, queue);
  for (guint i = 0; i < queue->len; i++)
    PL_FOR_EACH_MEMBER (in, draft->ins, g_array_index (queue, guint, i))
      bring_back (draft, LINK (draft, in)->from, queue);

  for (guint i = 0; i < draft->links->len; i++)
    if (!PAIR (draft, LINK (draft, i)->source)->elided && !PAIR (draft, LINK (draft, i)->reader)->elided)
      *LINK (draft, count++) = *LINK (draft, i);
  g_array_set_size (draft->links, count);
  pl_draft_index_links (draft, draft->pairs->len);
}
