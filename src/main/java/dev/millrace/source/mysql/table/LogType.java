package dev.millrace.source.mysql.table;

import java.util.Arrays;

/** A column's type code in a table map, with how many bytes of metadata go with it. */
enum LogType {
    TINY(1, 0),
    SHORT(2, 0),
    LONG(3, 0),
    FLOAT(4, 1),
    DOUBLE(5, 1),
    OLD_TIMESTAMP(7, 0),
    LONGLONG(8, 0),
    INT24(9, 0),
    DATE(10, 0),
    OLD_TIME(11, 0),
    OLD_DATETIME(12, 0),
    YEAR(13, 0),
    VARCHAR(15, 2),
    BIT(16, 2),
    TIMESTAMP(17, 1),
    DATETIME(18, 1),
    TIME(19, 1),
    BLOB_COMPRESSED(140, 1),
    VARCHAR_COMPRESSED(141, 2),
    VECTOR(242, 1),
    JSON(245, 1),
    DECIMAL(246, 2),
    ENUM(247, 2),
    SET(248, 2),
    BLOB(252, 1),
    STRING(254, 2),
    GEOMETRY(255, 1);

    private final int code;
    private final int metadataBytes;

    LogType(int code, int metadataBytes) {
        this.code = code;
        this.metadataBytes = metadataBytes;
    }

    static LogType of(int code) {
        return Arrays.stream(values())
                .filter(type -> type.code == code)
                .findFirst()
                .orElseThrow(() -> Undecodable.because(
                        "A column has the type code %d, which Millrace does not know.".formatted(code),
                        "If the table dates from before MySQL 5.0, rebuild it with ALTER TABLE ... FORCE. "
                                + Undecodable.SKIP_OR_EXCLUDE));
    }

    int metadataBytes() {
        return metadataBytes;
    }

    boolean isOldTemporal() {
        return this == OLD_TIMESTAMP || this == OLD_TIME || this == OLD_DATETIME;
    }
}
