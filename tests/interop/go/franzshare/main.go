// The program that tests/interop/cases/shares.py describes, with franz-go.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(os.Args[1], ",")...), kgo.ConsumeTopics(os.Args[2]),
		kgo.ShareGroup("workers"), kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelInfo, nil)))
	if err != nil {
		log.Fatal(err)
	}
	for {
		client.PollFetches(context.Background()).EachRecord(func(record *kgo.Record) {
			fmt.Println(string(record.Value), record.DeliveryCount())
			if string(record.Value) == "poison" {
				record.Ack(kgo.AckRelease)
			} else {
				record.Ack(kgo.AckAccept)
			}
		})
	}
}
