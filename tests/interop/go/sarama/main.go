// The program that tests/interop/cases/clients.py describes, with sarama.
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

	"github.com/IBM/sarama"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

type printer struct{}

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }
func (printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		fmt.Println(string(message.Value))
		session.MarkMessage(message, "")
	}
	return nil
}

func main() {
	brokers, topic := strings.Split(os.Args[2], ","), os.Args[3]
	sarama.Logger = log.Default()
	config := sarama.NewConfig()
	config.Producer.Idempotent = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Return.Successes = true
	config.Producer.Retry.Max = 100
	config.Producer.Retry.Backoff = 500 * time.Millisecond
	config.Net.MaxOpenRequests = 1
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	send := func(producer sarama.SyncProducer, value string) {
		text := sarama.StringEncoder(value)
		_, _, err := producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Key: text, Value: text})
		check(err)
	}

	switch os.Args[1] {
	case "produce":
		config.Producer.Compression = sarama.CompressionLZ4
		producer, err := sarama.NewSyncProducer(brokers, config)
		check(err)
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			send(producer, input.Text())
		}
	case "consume":
		ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		group, err := sarama.NewConsumerGroup(brokers, "billing", config)
		check(err)
		defer group.Close()
		for ctx.Err() == nil {
			if err := group.Consume(ctx, []string{topic}, printer{}); err != nil {
				log.Print(err)
				time.Sleep(time.Second)
			}
		}
	default:
		config.Producer.Transaction.ID = "shop"
		producer, err := sarama.NewSyncProducer(brokers, config)
		check(err)
		check(producer.BeginTxn())
		send(producer, "aborted")
		check(producer.AbortTxn())
		check(producer.BeginTxn())
		send(producer, "committed")
		check(producer.CommitTxn())
	}
}
