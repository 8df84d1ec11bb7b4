package dev.millrace.source.mysql.table;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.RowBuilder;
import java.util.List;

/** Chooses each column's type and reader from what the table map alone says. */
final class ColumnDecoders {

    // By the width of the length that precedes a value.
    private static final List<DataType> TEXTS =
            List.of(DataType.TINYTEXT, DataType.TEXT, DataType.MEDIUMTEXT, DataType.LONGTEXT);
    private static final List<DataType> BLOBS =
            List.of(DataType.TINYBLOB, DataType.BLOB, DataType.MEDIUMBLOB, DataType.LONGBLOB);
    private static final int MAX_FRACTION_DIGITS = 6;

    private final Charsets charsets;

    ColumnDecoders(Charsets charsets) {
        this.charsets = charsets;
    }

    ColumnDecoder of(LoggedColumn column) {
        int metadata = column.metadata();
        return switch (column.type()) {
            case TINY -> integer(column, DataType.TINYINT, 1);
            case SHORT -> integer(column, DataType.SMALLINT, 2);
            case INT24 -> integer(column, DataType.MEDIUMINT, 3);
            case LONG -> integer(column, DataType.INT, 4);
            case LONGLONG -> integer(column, DataType.BIGINT, 8);
            case FLOAT -> number(column, ColumnType.of(DataType.FLOAT), Floats::readFloat);
            case DOUBLE -> number(column, ColumnType.of(DataType.DOUBLE), Floats::readDouble);
            case DECIMAL -> decimal(column, metadata & 0xFF, metadata >> 8);
            case BIT -> bit(within(1, Long.SIZE, (metadata >> 8) * Byte.SIZE + (metadata & 0xFF)));
            case ENUM -> labelled(column, DataType.ENUM);
            case SET -> labelled(column, DataType.SET);
            case YEAR -> plain(DataType.YEAR, Temporals::readYear);
            case DATE -> plain(DataType.DATE, Temporals::readDate);
            case TIME -> temporal(DataType.TIME, metadata, (in, out) -> Temporals.readTime(in, metadata, out));
            case DATETIME ->
                temporal(DataType.DATETIME, metadata, (in, out) -> Temporals.readDateTime(in, metadata, out));
            case TIMESTAMP ->
                temporal(DataType.TIMESTAMP, metadata, (in, out) -> Temporals.readTimestamp(in, metadata, out));
            case OLD_TIME -> plain(DataType.TIME, Temporals::readOldTime);
            case OLD_DATETIME -> plain(DataType.DATETIME, Temporals::readOldDateTime);
            case OLD_TIMESTAMP -> plain(DataType.TIMESTAMP, Temporals::readOldTimestamp);
            case STRING -> fixedString(column);
            case VARCHAR, VARCHAR_COMPRESSED -> variableString(column);
            case BLOB, BLOB_COMPRESSED -> blob(column);
            case GEOMETRY ->
                new ColumnDecoder(
                        ColumnType.of(DataType.GEOMETRY, column.geometryType(), 0),
                        string(column, within(1, 4, metadata), ServerCharset.BINARY));
            case VECTOR -> plain(DataType.LONGBLOB, string(column, within(1, 4, metadata), ServerCharset.BINARY));
            case JSON ->
                plain(DataType.JSON, (in, out) -> BinaryJson.print(in.slice(in.littleEndian(Integer.BYTES)), out));
        };
    }

    private static ColumnDecoder plain(DataType kind, ValueReader reader) {
        return new ColumnDecoder(ColumnType.of(kind), reader);
    }

    private static ColumnDecoder number(LoggedColumn column, ColumnType type, ValueReader reader) {
        return new ColumnDecoder(column.unsigned() ? type.asUnsigned() : type, reader);
    }

    private static ColumnDecoder integer(LoggedColumn column, DataType kind, int width) {
        ValueReader reader =
                column.unsigned() ? unsigned(width) : (in, out) -> out.appendSigned(in.signedLittleEndian(width));
        return number(column, ColumnType.of(kind), reader);
    }

    private static ValueReader unsigned(int width) {
        return (in, out) -> out.appendUnsigned(in.littleEndian(width));
    }

    private static ColumnDecoder decimal(LoggedColumn column, int precision, int scale) {
        return number(column, ColumnType.of(DataType.DECIMAL, precision, scale), new Decimals(precision, scale));
    }

    private static ColumnDecoder bit(int bits) {
        int width = (bits + 7) / 8;
        return new ColumnDecoder(
                ColumnType.of(DataType.BIT, bits, 0), (in, out) -> out.appendUnsigned(in.bigEndian(width)));
    }

    private static ColumnDecoder labelled(LoggedColumn column, DataType kind) {
        return new ColumnDecoder(
                ColumnType.labelled(kind, column.labels()), unsigned(within(1, Long.BYTES, column.metadata())));
    }

    private static ColumnDecoder temporal(DataType kind, int scale, ValueReader reader) {
        return new ColumnDecoder(ColumnType.of(kind, 0, within(0, MAX_FRACTION_DIGITS, scale)), reader);
    }

    private ColumnDecoder fixedString(LoggedColumn column) {
        ServerCharset charset = charsets.of(column.collation());
        int size = column.metadata();
        if (!charset.isBinary()) {
            return new ColumnDecoder(
                    ColumnType.of(DataType.CHAR, size / charset.maxBytes(), 0),
                    string(column, lengthBytes(size), charset));
        }
        return new ColumnDecoder(ColumnType.of(DataType.BINARY, size, 0), (in, out) -> readBinary(in, size, out));
    }

    // The log leaves out the zero bytes at the end.
    private static void readBinary(Cursor in, int size, RowBuilder out) {
        int length = in.u8();
        out.append(in.bytes(), in.take(length), length);
        for (int padded = length; padded < size; padded++) {
            out.appendByte(0);
        }
    }

    private ColumnDecoder variableString(LoggedColumn column) {
        ServerCharset charset = charsets.of(column.collation());
        int header = column.type() == LogType.VARCHAR_COMPRESSED ? 1 : 0;
        int length = (column.metadata() - header) / charset.maxBytes();
        return new ColumnDecoder(
                ColumnType.of(charset.isBinary() ? DataType.VARBINARY : DataType.VARCHAR, length, 0),
                string(column, lengthBytes(column.metadata()), charset));
    }

    private ColumnDecoder blob(LoggedColumn column) {
        ServerCharset charset = charsets.of(column.collation());
        int lengthBytes = within(1, 4, column.metadata());
        return plain((charset.isBinary() ? BLOBS : TEXTS).get(lengthBytes - 1), string(column, lengthBytes, charset));
    }

    private static ValueReader string(LoggedColumn column, int lengthBytes, ServerCharset charset) {
        if (column.type() == LogType.VARCHAR_COMPRESSED || column.type() == LogType.BLOB_COMPRESSED) {
            return (in, out) -> {
                Cursor value = MariaDbCompression.columnValue(in.slice(in.littleEndian(lengthBytes)));
                charset.append(value, value.remaining(), out);
            };
        }
        return (in, out) -> charset.append(in, in.littleEndian(lengthBytes), out);
    }

    private static int lengthBytes(int maxSize) {
        return maxSize > 255 ? 2 : 1;
    }

    private static int within(int min, int max, int size) {
        if (size < min || size > max) {
            throw Undecodable.malformed("a column has the impossible size " + size);
        }
        return size;
    }
}
