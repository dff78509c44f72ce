export const initial = `
-- The log. Every other table that belongs to a session, but the ledger's, can be derived from it.
CREATE TABLE events (
  seq        INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  at         INTEGER NOT NULL,
  type       TEXT NOT NULL,
  data       TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_session ON events (session_id, seq);
CREATE INDEX file_events ON events (session_id, seq) WHERE type IN ('files-changed', 'files-restored');
CREATE INDEX latest_events ON events (session_id, type, seq)
WHERE type IN ('frame-started', 'check-started', 'check-ended', 'task-ended', 'fresh-start');
CREATE INDEX endpoint_events ON events (session_id) WHERE type = 'engine-ready' AND data ->> 'endpoint';
CREATE TRIGGER events_are_append_only BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;

-- state is the fold of the session's events, kept so that the rail opens without reading the log.
CREATE TABLE sessions (
  id            TEXT PRIMARY KEY,
  state         TEXT NOT NULL,
  state_version INTEGER NOT NULL,
  comments      TEXT NOT NULL DEFAULT '[]',
  draft         TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE frames (
  id  TEXT PRIMARY KEY,
  seq INTEGER NOT NULL UNIQUE REFERENCES events (seq) ON DELETE CASCADE
) STRICT;

-- Messages form a tree: two with the same parent are branches.
CREATE TABLE messages (
  id        TEXT PRIMARY KEY,
  frame_id  TEXT NOT NULL REFERENCES frames (id) ON DELETE CASCADE,
  parent_id TEXT REFERENCES messages (id),
  seq       INTEGER NOT NULL UNIQUE REFERENCES events (seq) ON DELETE CASCADE,
  -- For a client of the local API: the hash of its history down to this message.
  link      TEXT
) STRICT;
CREATE INDEX messages_by_frame ON messages (frame_id);
CREATE INDEX messages_by_parent ON messages (parent_id);
CREATE INDEX messages_by_link ON messages (link) WHERE link NOT NULL;

-- Token ids are 32-bit little-endian. An opening is stored once, under the SHA-256 of its ids.
CREATE TABLE openings (
  hash   TEXT PRIMARY KEY,
  tokens BLOB NOT NULL
) STRICT;
CREATE TABLE frame_openings (
  frame_id TEXT NOT NULL REFERENCES frames (id) ON DELETE CASCADE,
  model    TEXT NOT NULL,
  hash     TEXT NOT NULL REFERENCES openings (hash),
  PRIMARY KEY (frame_id, model)
) STRICT;

-- A reply's ids arrive just before its message does, so message_id is no foreign key.
CREATE TABLE ledger (
  frame_id   TEXT NOT NULL REFERENCES frames (id) ON DELETE CASCADE,
  model      TEXT NOT NULL,
  message_id TEXT NOT NULL,
  tokens     BLOB NOT NULL,
  PRIMARY KEY (frame_id, model, message_id)
) STRICT;

-- A row is written before the model is called, under the id that the reply will have.
CREATE TABLE calls (
  id                TEXT PRIMARY KEY,
  session_id        TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  step              INTEGER NOT NULL,
  recorded_at       TEXT NOT NULL,
  model             TEXT NOT NULL,
  source            TEXT NOT NULL,
  frame_id          TEXT NOT NULL,
  input             INTEGER,
  cached            INTEGER,
  output            INTEGER,
  first_token_ms    INTEGER,
  tokens_per_second REAL,
  -- For a call to the local API: the hash of its messages.
  api_prompt        TEXT,
  UNIQUE (session_id, step)
) STRICT;
CREATE INDEX api_calls ON calls (session_id) WHERE api_prompt NOT NULL;

-- What search looks through. key is that of the transcript's item. The order of ids is that of the hits.
CREATE TABLE passages (
  id         INTEGER PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  seq        INTEGER NOT NULL,
  at         INTEGER NOT NULL,
  key        TEXT NOT NULL,
  role       TEXT NOT NULL,
  text       TEXT NOT NULL
) STRICT;
CREATE INDEX passages_by_session ON passages (session_id, seq);
CREATE INDEX passages_by_role ON passages (role, id);

-- Trigrams find parts of identifiers, and words of scripts that have no spaces. Without their
-- positions the index is a fraction of the size, and a search checks its few candidates itself.
-- A deleted row gets a tombstone. The other kinds of index would write its trigrams once more.
CREATE VIRTUAL TABLE passage_index
USING fts5 (text, content = '', contentless_delete = 1, tokenize = trigram, detail = none);
CREATE TRIGGER passage_added AFTER INSERT ON passages
BEGIN INSERT INTO passage_index (rowid, text) VALUES (new.id, new.text); END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages
BEGIN DELETE FROM passage_index WHERE rowid = old.id; END;

-- Each file that a tool result showed or wrote, as it was then. hash is null for one that was gone.
CREATE TABLE sightings (
  seq        INTEGER NOT NULL REFERENCES events (seq) ON DELETE CASCADE,
  session_id TEXT NOT NULL,
  path       TEXT NOT NULL,
  hash       TEXT,
  wrote      INTEGER NOT NULL,
  -- The event that took it out of the conversation, or 0.
  rewound    INTEGER NOT NULL,
  PRIMARY KEY (seq, path)
) STRICT;
CREATE INDEX sightings_by_file ON sightings (session_id, path);

-- Their texts, deflated, to tell a session what has changed since. They arrive before their sightings.
CREATE TABLE seen_texts (
  hash TEXT PRIMARY KEY,
  text BLOB NOT NULL
) STRICT;

-- References to the image store. holder is a session, or a composer that has none yet. seq is the event that sent it.
CREATE TABLE attachments (
  holder TEXT NOT NULL,
  id     TEXT NOT NULL,
  hash   TEXT NOT NULL,
  state  TEXT NOT NULL,
  at     INTEGER NOT NULL,
  seq    INTEGER,
  data   TEXT NOT NULL,
  PRIMARY KEY (id, holder)
) STRICT;
CREATE INDEX attachments_by_holder ON attachments (holder);
CREATE INDEX attachments_by_hash ON attachments (hash);
CREATE TRIGGER attachments_go_with_session AFTER DELETE ON sessions
BEGIN DELETE FROM attachments WHERE holder = old.id; END;

-- Spend by UTC day. It outlives sessions, or deleting one would lift the daily ceiling. A chat's project is ''.
CREATE TABLE days (
  day     TEXT NOT NULL,
  model   TEXT NOT NULL,
  project TEXT NOT NULL,
  calls   INTEGER NOT NULL,
  input   INTEGER NOT NULL,
  cached  INTEGER NOT NULL,
  output  INTEGER NOT NULL,
  spent   INTEGER NOT NULL,
  PRIMARY KEY (day, model, project)
) STRICT;

-- What the user has set for a project, as JSON.
CREATE TABLE projects (
  path     TEXT PRIMARY KEY,
  settings TEXT NOT NULL
) STRICT;

-- What the app remembers between runs, such as its window's size.
CREATE TABLE local_state (
  key   TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT;
`
