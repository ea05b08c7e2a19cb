// Run it as: klamm serve ../orders.yaml --port 0 --http-port 0 -- go test
// Afterwards Klamm judges the run too, and fails it if an acknowledged record was lost.
package orders

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func step(t *testing.T, json string) {
	response, err := http.Post(os.Getenv("KLAMM_URL")+"/steps", "application/json", strings.NewReader(json))
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatal(json, response, err)
	}
	response.Body.Close()
}

func TestOrdersSurviveTheLeadersDeath(t *testing.T) {
	brokers := strings.Split(os.Getenv("KAFKA_BOOTSTRAP_SERVERS"), ",")
	shop, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.DefaultProduceTopic("orders"))
	if err != nil {
		t.Fatal(err)
	}
	defer shop.Close()

	for number := range int64(20) {
		if number == 10 {
			step(t, `{"kill": "leader of orders-0"}`)
		}
		order, err := shop.ProduceSync(t.Context(), kgo.StringRecord(fmt.Sprint("order-", number))).First()
		if err != nil || order.Offset != number {
			t.Fatalf("order %d is at offset %d: %v", number, order.Offset, err)
		}
	}
}
