-- Finds the entries that may hold a word. It is filled in the background, up to the id in audit_indexed.
CREATE VIRTUAL TABLE audit_index USING fts5(text, content = '', contentless_delete = 1, detail = none, tokenize = trigram);
CREATE TABLE audit_indexed (id INTEGER NOT NULL) STRICT;
INSERT INTO audit_indexed VALUES (0);

-- The days on which Bridge ran, in the order that it saw them. day counts from 1970 in UTC,
-- and newest is the id of the last entry before it.
CREATE TABLE audit_days (
	position INTEGER PRIMARY KEY,
	day      INTEGER NOT NULL UNIQUE,
	newest   INTEGER NOT NULL
) STRICT;
INSERT INTO audit_days (day, newest) SELECT time / 86400000, min(id) - 1 FROM audit GROUP BY 1 ORDER BY 2;
