/* A message's kind is the site that sent it, and the answer to it is the next thing that the receiving thread does. So
 * a request that is granted, one that is refused and one that is ignored differ, though all are read at one site. Which
 * node it was is left out, since nodes change roles. */
#include "analysis/system/sightings.h"

#include "analysis/origin.h"
#include "analysis/system/aiming.h"
#include "base/buffer_items.h"

static void note(struct sightings *sightings, struct node_sighting sighting)
{
    if (!(*key_map_at(&sightings->seen, sighting.behaviour))++)
        BUFFER_PUSH(&sightings->list, struct node_sighting, sighting);
}

/* What the moment's thread has received and not yet answered; its behaviour is 0 if there is nothing. */
static struct node_sighting *receipt_of(struct sightings *sightings, const struct node_moment *moment)
{
    uint64_t *number = key_map_at(&sightings->receipts, origin_mix(moment->thread, moment->node));
    if (!*number) {
        BUFFER_PUSH(&sightings->receipt_list, struct node_sighting, {0});
        *number = BUFFER_COUNT(&sightings->receipt_list, struct node_sighting);
    }
    return BUFFER_ITEMS(&sightings->receipt_list, struct node_sighting) + *number - 1;
}

void sightings_pass(struct sightings *sightings, const struct node_moment *moment, int64_t now, uint32_t faults)
{
    sightings->weight += aiming_weight(moment);
    if (moment->kind == AFTER_CLOCK)
        return;
    struct node_sighting here = {moment->site, sightings->weight, now, moment->node, .faults = faults};
    note(sightings, here);
    struct node_sighting *receipt = receipt_of(sightings, moment);
    if (receipt->behaviour) {
        receipt->behaviour = origin_mix(origin_mix(0, receipt->behaviour), moment->site);
        receipt->faults = faults;
        note(sightings, *receipt);
    }
    *receipt = here;
    receipt->is_answer = true;
    receipt->behaviour = moment->kind == AFTER_RECEIVE ? key_map_get(&sightings->senders, moment->message) : 0;
    if (moment->kind == AFTER_SEND)
        *key_map_at(&sightings->senders, moment->message) = moment->site;
}

void sightings_free(struct sightings *sightings)
{
    buffer_free(&sightings->list);
    buffer_free(&sightings->receipt_list);
    key_map_free(&sightings->seen);
    key_map_free(&sightings->senders);
    key_map_free(&sightings->receipts);
}
