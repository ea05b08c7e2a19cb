// Ledger credits each payment on the topic `payments` to its account in PostgreSQL.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"
)

type payment struct {
	Amount int `json:"amount"`
}

type crediter func(ctx context.Context, database *pgxpool.Pool, record *kgo.Record, amount int) error

// credit has the bug: the offset is committed later and elsewhere, so a payment that is read again is credited again.
func credit(ctx context.Context, database *pgxpool.Pool, record *kgo.Record, amount int) error {
	_, err := database.Exec(ctx, `
		INSERT INTO accounts VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET balance = accounts.balance + excluded.balance`,
		string(record.Key), amount)
	return err
}

// creditOnce is the twin. One statement moves the partition's offset and the balance, or neither. The offset only moves
// forward, which also stops an instance that has lost the partition and does not know it yet.
func creditOnce(ctx context.Context, database *pgxpool.Pool, record *kgo.Record, amount int) error {
	_, err := database.Exec(ctx, `
		WITH advanced AS (
			INSERT INTO offsets VALUES ($3, $4)
			ON CONFLICT (partition) DO UPDATE SET credited = excluded.credited WHERE offsets.credited < excluded.credited
			RETURNING partition)
		INSERT INTO accounts SELECT $1, $2 FROM advanced
		ON CONFLICT (name) DO UPDATE SET balance = accounts.balance + excluded.balance`,
		string(record.Key), amount, record.Partition, record.Offset)
	return err
}

func handle(database *pgxpool.Pool, record *kgo.Record, apply crediter) {
	var paid payment
	if err := json.Unmarshal(record.Value, &paid); err != nil {
		log.Fatalf("partition %d, offset %d: %v", record.Partition, record.Offset, err)
	}
	for {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		err := apply(ctx, database, record, paid.Amount)
		cancel()
		if err == nil {
			return
		}
		log.Printf("partition %d, offset %d: %v; trying again", record.Partition, record.Offset, err)
		time.Sleep(time.Second)
	}
}

func main() {
	offsetsInDatabase := flag.Bool("offsets-in-database", false, "store each offset with its credit")
	flag.Parse()
	apply := credit
	if *offsetsInDatabase {
		apply = creditOnce
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	database, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer database.Close()
	kafka, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Getenv("KAFKA_BOOTSTRAP_SERVERS"), ",")...),
		kgo.ConsumerGroup("ledger"),
		kgo.ConsumeTopics("payments"),
		kgo.AutoCommitMarks(),
	)
	if err != nil {
		log.Fatal(err)
	}
	defer kafka.Close()

	for ctx.Err() == nil {
		fetches := kafka.PollFetches(ctx)
		fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
		fetches.EachRecord(func(record *kgo.Record) {
			handle(database, record, apply)
			kafka.MarkCommitRecords(record)
		})
	}
}
