CREATE TABLE orders (id text PRIMARY KEY, amount integer NOT NULL);
CREATE TABLE outbox (position bigserial PRIMARY KEY, key text NOT NULL, value text NOT NULL);
