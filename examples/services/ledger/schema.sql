CREATE TABLE accounts (name text PRIMARY KEY, balance integer NOT NULL);
CREATE TABLE offsets (partition integer PRIMARY KEY, credited bigint NOT NULL);
