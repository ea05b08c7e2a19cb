// The program that tests/interop/cases/clients.py describes, with kafka-go, which has no transactions.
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

	"github.com/segmentio/kafka-go"
)

func produce(ctx context.Context, brokers []string, topic string) {
	writer := kafka.Writer{Addr: kafka.TCP(brokers...), Topic: topic, RequiredAcks: kafka.RequireAll,
		BatchTimeout: 10 * time.Millisecond}
	defer writer.Close()
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		for {
			err := writer.WriteMessages(ctx, kafka.Message{Key: input.Bytes(), Value: input.Bytes()})
			if err == nil {
				break
			}
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
}

func consume(ctx context.Context, brokers []string, topic string) {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: brokers, Topic: topic, GroupID: "billing",
		ErrorLogger: log.Default()})
	defer reader.Close()
	for ctx.Err() == nil {
		message, err := reader.FetchMessage(ctx)
		if err == nil {
			fmt.Println(string(message.Value))
			err = reader.CommitMessages(ctx, message)
		}
		if err != nil {
			log.Print(err)
		}
	}
}

func main() {
	brokers, topic := strings.Split(os.Args[2], ","), os.Args[3]
	if os.Args[1] == "produce" {
		produce(context.Background(), brokers, topic)
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	consume(ctx, brokers, topic)
}
