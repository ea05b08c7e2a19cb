about: Three brokers and a controller start, and end.
cluster: {brokers: 3}
