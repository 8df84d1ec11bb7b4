package dev.millrace.source.mysql.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Parses the part of a table map that follows the table's name. */
final class LoggedTable {

    // The tags of the optional metadata.
    private static final int SIGNEDNESS = 1;
    private static final int DEFAULT_CHARSET = 2;
    private static final int COLUMN_CHARSETS = 3;
    private static final int NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;
    private static final int GEOMETRY_TYPES = 7;
    private static final int PRIMARY_KEY = 8;
    private static final int PRIMARY_KEY_WITH_PREFIXES = 9;
    private static final int LABEL_DEFAULT_CHARSET = 10;
    private static final int LABEL_COLUMN_CHARSETS = 11;

    private static final int MAX_COLUMNS = 8192;

    private final LogType[] types;
    private final int[] metadata;
    private final Map<Integer, Cursor> fields = new HashMap<>();
    private final List<LoggedColumn> columns = new ArrayList<>();
    private final List<Integer> primaryKey = new ArrayList<>();

    LoggedTable(Cursor in, Dialect dialect, Charsets charsets) {
        int count = in.packed();
        if (count == 0 || count > MAX_COLUMNS) {
            throw Undecodable.malformed("a table has %d columns".formatted(count));
        }
        types = new LogType[count];
        metadata = new int[count];
        readTypes(in.slice(count), in.slice(in.packed()));
        int nullable = in.bitmap(count);
        while (in.hasMore()) {
            fields.put(in.u8(), in.slice(in.packed()));
        }
        if (!fields.containsKey(NAMES)) {
            throw Undecodable.notFull("binlog_row_metadata", "The table map has no column names.");
        }

        boolean[] unsigned = readSignedness(dialect);
        int[] collations = new int[count];
        readCollations(dialect::hasCharset, DEFAULT_CHARSET, COLUMN_CHARSETS, collations);
        readCollations(
                type -> type == LogType.ENUM || type == LogType.SET,
                LABEL_DEFAULT_CHARSET,
                LABEL_COLUMN_CHARSETS,
                collations);
        Cursor names = field(NAMES);
        for (int column = 0; column < count; column++) {
            columns.add(new LoggedColumn(
                    names.utf8(names.packed()),
                    types[column],
                    metadata[column],
                    in.bit(nullable, column),
                    unsigned[column],
                    collations[column],
                    types[column] == LogType.GEOMETRY ? field(GEOMETRY_TYPES).packed() : 0,
                    readLabels(types[column], collations[column], charsets)));
        }
        readPrimaryKey();
    }

    List<LoggedColumn> columns() {
        return columns;
    }

    /** In key order. For a table without one, the servers log the unique key that they use in its place. */
    List<Integer> primaryKey() {
        return primaryKey;
    }

    private void readTypes(Cursor codes, Cursor in) {
        for (int column = 0; column < types.length; column++) {
            types[column] = LogType.of(codes.u8());
            if (types[column] == LogType.STRING) {
                // The real type comes first. Two of its bits hold, inverted, the high bits of a size above 255.
                int real = in.u8();
                types[column] = LogType.of(real | 0x30);
                metadata[column] = ((~real & 0x30) << 4) | in.u8();
            } else {
                metadata[column] = (int) in.littleEndian(types[column].metadataBytes());
            }
        }
    }

    private boolean[] readSignedness(Dialect dialect) {
        boolean[] unsigned = new boolean[types.length];
        int[] numbers = positions(dialect::hasSign);
        int bitmap = field(SIGNEDNESS).bitmap(numbers.length);
        for (int index = 0; index < numbers.length; index++) {
            // This bitmap alone starts at each byte's high bit.
            unsigned[numbers[index]] = field(SIGNEDNESS).bit(bitmap, index ^ 7);
        }
        return unsigned;
    }

    // The server writes whichever is shorter: a default with its exceptions, or one collation per column.
    private void readCollations(Predicate<LogType> counted, int defaultTag, int listTag, int[] collations) {
        int[] texts = positions(counted);
        Cursor exceptions = field(defaultTag);
        int usual = exceptions.hasMore() ? exceptions.packed() : 0;
        for (int column : texts) {
            collations[column] = usual != 0 ? usual : field(listTag).packed();
        }
        while (exceptions.hasMore()) {
            collations[texts[index(exceptions, texts.length)]] = exceptions.packed();
        }
        if (field(listTag).hasMore()) {
            throw Undecodable.malformed("it has more charsets than text columns");
        }
    }

    private List<String> readLabels(LogType type, int collation, Charsets charsets) {
        if (type != LogType.ENUM && type != LogType.SET) {
            return List.of();
        }
        Cursor in = field(type == LogType.ENUM ? ENUM_LABELS : SET_LABELS);
        var labels = new ArrayList<String>();
        for (int left = in.packed(); left > 0; left--) {
            labels.add(charsets.of(collation).text(in.slice(in.packed())));
        }
        return labels;
    }

    private void readPrimaryKey() {
        Cursor whole = field(PRIMARY_KEY);
        while (whole.hasMore()) {
            primaryKey.add(index(whole, types.length));
        }
        Cursor prefixed = field(PRIMARY_KEY_WITH_PREFIXES);
        while (prefixed.hasMore()) {
            primaryKey.add(index(prefixed, types.length));
            prefixed.packed();
        }
    }

    private int[] positions(Predicate<LogType> counted) {
        return IntStream.range(0, types.length)
                .filter(column -> counted.test(types[column]))
                .toArray();
    }

    private Cursor field(int tag) {
        return fields.computeIfAbsent(tag, absent -> new Cursor(new byte[0]));
    }

    private static int index(Cursor in, int count) {
        int index = in.packed();
        if (index >= count) {
            throw Undecodable.malformed("it refers to a column that is not there");
        }
        return index;
    }
}
