#!/bin/sh
# The last count of each page must be the number of its views.
set -eu
read_topic() {
  kcat -C -q -e -b "$KAFKA_BOOTSTRAP_SERVERS" -X isolation.level=read_committed -t "$1" -f '%t %k %s\n'
}
read_topic views >records
read_topic view-counts >>records
awk '
  $1 == "views" { views[$2]++ }
  $1 == "view-counts" { counted[$2] = $3; views[$2] += 0 }
  END {
    for (page in views) {
      if (counted[page] != views[page]) { print page " has " views[page] " views, and a count of " counted[page] + 0; wrong = 1 }
    }
    exit wrong
  }' records
