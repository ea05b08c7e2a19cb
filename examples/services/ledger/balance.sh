#!/bin/sh
# Each payment is of 10. One that was sent and never acknowledged may or may not have reached Kafka.
set -eu
least=$((10 * $(wc -l <"$KLAMM_ACKED")))
most=$((10 * $(wc -l <"$KLAMM_SENT")))
total=$(psql -XAtc 'SELECT coalesce(sum(balance), 0) FROM accounts')
echo "the accounts hold $total; the payments come to at least $least and at most $most"
[ "$total" -ge "$least" ] && [ "$total" -le "$most" ]
