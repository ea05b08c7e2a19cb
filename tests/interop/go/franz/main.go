// The program that tests/interop/cases/clients.py describes, with franz-go.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func connect(options ...kgo.Opt) *kgo.Client {
	options = append(options, kgo.SeedBrokers(strings.Split(os.Args[2], ",")...), kgo.DefaultProduceTopic(os.Args[3]),
		kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelInfo, nil)))
	client, err := kgo.NewClient(append(options, security()...)...)
	check(err)
	return client
}

func main() {
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	switch os.Args[1] {
	case "produce":
		client := connect()
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			client.Produce(ctx, kgo.KeyStringRecord(input.Text(), input.Text()), func(_ *kgo.Record, err error) { check(err) })
		}
		check(client.Flush(ctx))
	case "consume":
		client := connect(kgo.ConsumerGroup("billing"), kgo.ConsumeTopics(os.Args[3]), kgo.AutoCommitInterval(time.Second))
		defer client.Close()
		for ctx.Err() == nil {
			client.PollFetches(ctx).EachRecord(func(record *kgo.Record) { fmt.Println(string(record.Value)) })
		}
	default:
		client := connect(kgo.TransactionalID("shop"), kgo.ProducerBatchCompression(kgo.NoCompression()))
		for _, value := range []string{"aborted", "committed"} {
			check(client.BeginTransaction())
			check(client.ProduceSync(ctx, kgo.StringRecord(value)).FirstErr())
			check(client.EndTransaction(ctx, value == "committed"))
		}
	}
}
