-- The lowest format that a release must understand to use this store. A migration that older releases
-- can ignore leaves it alone; any other raises it.
CREATE TABLE store_format (
    required_format INTEGER NOT NULL
);
INSERT INTO store_format (required_format) VALUES (1);

-- Times are epoch milliseconds.
CREATE TABLE feed (
    uid              TEXT PRIMARY KEY,
    id               TEXT   NOT NULL UNIQUE,
    lineage          TEXT   NOT NULL,
    epoch            BIGINT NOT NULL,
    created_at       BIGINT NOT NULL,
    start_ts         BIGINT NOT NULL,
    target_ts        BIGINT NOT NULL,
    source_uri       TEXT   NOT NULL,
    sink_uri         TEXT   NOT NULL,
    replica_config   TEXT   NOT NULL,
    state            TEXT   NOT NULL,
    error_time       BIGINT,
    error_code       TEXT,
    error_message    TEXT,
    error_remedy     TEXT,
    error_position   TEXT,
    error_table      TEXT,
    error_key        TEXT,
    error_commit_ts  BIGINT,
    error_ordinal    BIGINT
);

-- Apart from the definition, since it is rewritten every second.
CREATE TABLE feed_progress (
    uid            TEXT PRIMARY KEY REFERENCES feed (uid) ON DELETE CASCADE,
    checkpoint_ts  BIGINT NOT NULL,
    position_text  TEXT   NOT NULL,
    position_data  TEXT   NOT NULL,
    rows_total     BIGINT NOT NULL,
    bytes_total    BIGINT NOT NULL,
    skipped_total  BIGINT NOT NULL
);

CREATE TABLE feed_skip (
    uid        TEXT   NOT NULL REFERENCES feed (uid) ON DELETE CASCADE,
    commit_ts  BIGINT NOT NULL,
    ordinal    BIGINT NOT NULL,
    PRIMARY KEY (uid, commit_ts, ordinal)
);

CREATE TABLE feed_topic (
    uid         TEXT    NOT NULL REFERENCES feed (uid) ON DELETE CASCADE,
    topic       TEXT    NOT NULL,
    topic_id    TEXT    NOT NULL,
    partitions  INTEGER NOT NULL,
    schema_name TEXT,
    table_name  TEXT,
    PRIMARY KEY (uid, topic)
);
