// A module of its own, so that Debian 12's Go can build it for tests/guests/test_runtimes.py.
module klamm/interop/kafkago

go 1.19

require github.com/segmentio/kafka-go v0.4.47

require (
	github.com/klauspost/compress v1.15.9 // indirect
	github.com/pierrec/lz4/v4 v4.1.15 // indirect
)
