package dev.millrace.codec.canal;

import dev.millrace.change.Column;
import dev.millrace.change.DataType;
import dev.millrace.change.Row;
import dev.millrace.change.Table;
import dev.millrace.codec.JsonWriter;
import dev.millrace.codec.Labels;
import dev.millrace.codec.TimestampZone;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The columns that a record carries, in table order, with their names and type maps rendered. */
final class CanalColumns {
    private final Cell[] cells;
    // The sqlType of an unsigned integer follows its value, so the constant text is cut around each of those.
    private final Cell[] unsigned;
    private final byte[][] typeText;

    CanalColumns(Table table, List<Integer> positions, CanalFormat format) {
        this.cells = positions.stream()
                .sorted()
                .map(position -> new Cell(position, table.columns().get(position), format))
                .toArray(Cell[]::new);
        this.unsigned = Stream.of(cells).filter(Cell::varies).toArray(Cell[]::new);
        var pieces = new ArrayList<byte[]>();
        var json = new JsonWriter().raw(",\"sql\":\"\",\"sqlType\":{");
        for (int index = 0; index < cells.length; index++) {
            Cell cell = cells[index];
            json.raw(cell.commaAndName, index == 0 ? 1 : 0, cell.commaAndName.length);
            if (cell.varies()) {
                pieces.add(json.take());
            } else {
                json.number(CanalTypes.sqlType(cell.kind));
            }
        }
        json.raw("},\"mysqlType\":{");
        for (int index = 0; index < cells.length; index++) {
            Cell cell = cells[index];
            json.raw(cell.commaAndName, index == 0 ? 1 : 0, cell.commaAndName.length)
                    .string(CanalTypes.mysqlType(cell.column.type(), format.typeParameters()));
        }
        pieces.add(json.raw("},\"old\":").take());
        this.typeText = pieces.toArray(byte[][]::new);
    }

    Cell[] cells() {
        return cells;
    }

    /** Writes from {@code sql} up to the value of {@code old}. */
    void writeTypes(Row row, JsonWriter json) {
        for (int index = 0; index < unsigned.length; index++) {
            Cell cell = unsigned[index];
            long value = row.isPresent(cell.position) ? row.integer(cell.position) : 0;
            json.raw(typeText[index]).number(CanalTypes.unsignedSqlType(cell.kind, value));
        }
        json.raw(typeText[unsigned.length]);
    }

    /** One column. */
    static final class Cell {
        final int position;
        final byte[] commaAndName;
        private final Column column;
        private final DataType kind;
        private final TimestampZone zone;
        private final Spelling spelling;

        private enum Spelling {
            TEXT,
            BYTES,
            LABELS,
            ZONED
        }

        private Cell(int position, Column column, CanalFormat format) {
            this.position = position;
            this.commaAndName =
                    new JsonWriter().raw(',').string(column.name()).raw(':').take();
            this.column = column;
            this.kind = column.type().kind();
            this.zone = format.zone();
            this.spelling = switch (kind) {
                case ENUM, SET -> format.enumAsLabel() ? Spelling.LABELS : Spelling.TEXT;
                case TIMESTAMP -> zone.isUtc() ? Spelling.TEXT : Spelling.ZONED;
                default -> kind.isBinary() ? Spelling.BYTES : Spelling.TEXT;
            };
        }

        void write(Row row, JsonWriter json) {
            switch (spelling) {
                case TEXT -> json.string(row.bytes(), row.start(position), row.end(position));
                case BYTES -> json.latin1(row.bytes(), row.start(position), row.end(position));
                case LABELS -> json.string(Labels.text(column, row.integer(position)));
                case ZONED -> json.string(zone.fromUtc(row.text(position)));
            }
        }

        private boolean varies() {
            return kind.isInteger() && column.type().unsigned();
        }
    }
}
