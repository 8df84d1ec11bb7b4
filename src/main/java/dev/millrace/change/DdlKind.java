package dev.millrace.change;

/** What a DDL statement does, as finely as formats and event filters tell statements apart. */
public enum DdlKind {
    CREATE_SCHEMA,
    ALTER_SCHEMA,
    DROP_SCHEMA,
    CREATE_TABLE,
    DROP_TABLE,
    TRUNCATE_TABLE,
    RENAME_TABLE,
    CREATE_VIEW,
    DROP_VIEW,
    ADD_COLUMN,
    DROP_COLUMN,
    MODIFY_COLUMN,
    SET_DEFAULT_VALUE,
    ADD_INDEX,
    DROP_INDEX,
    RENAME_INDEX,
    ADD_PRIMARY_KEY,
    DROP_PRIMARY_KEY,
    ADD_FOREIGN_KEY,
    DROP_FOREIGN_KEY,
    ADD_PARTITION,
    DROP_PARTITION,
    TRUNCATE_PARTITION,
    EXCHANGE_PARTITION,
    MODIFY_TABLE_COMMENT,
    MODIFY_TABLE_CHARSET,
    /** An ALTER TABLE with several clauses. */
    MULTI_SCHEMA_CHANGE,
    /** Any other ALTER TABLE. */
    ALTER_TABLE
}
