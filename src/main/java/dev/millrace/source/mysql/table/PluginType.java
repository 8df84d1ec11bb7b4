package dev.millrace.source.mysql.table;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.RowBuilder;
import java.nio.ByteBuffer;

/** MariaDB's types that the log shows as BINARY. They are carried as the text that SELECT gives. */
enum PluginType implements ValueReader {
    UUID(16, DataType.CHAR, 36) {
        @Override
        void print(ByteBuffer value, RowBuilder out) {
            for (int index = 0; index < 16; index++) {
                if (index == 4 || index == 6 || index == 8 || index == 10) {
                    out.appendByte('-');
                }
                out.appendByte(Character.forDigit((value.get(index) >> 4) & 15, 16));
                out.appendByte(Character.forDigit(value.get(index) & 15, 16));
            }
        }
    },

    INET4(4, DataType.VARCHAR, 15) {
        @Override
        void print(ByteBuffer value, RowBuilder out) {
            for (int index = value.limit() - 4; index < value.limit(); index++) {
                out.appendUnsigned(value.get(index) & 0xFF);
                if (index < value.limit() - 1) {
                    out.appendByte('.');
                }
            }
        }
    },

    /** MariaDB's spelling differs from RFC 5952: it shortens even a single zero group. */
    INET6(16, DataType.VARCHAR, 39) {
        @Override
        void print(ByteBuffer value, RowBuilder out) {
            int gapStart = 0;
            int gapEnd = 0;
            for (int group = 0, start = 0; group < 8; group++) {
                if (value.getChar(2 * group) != 0) {
                    start = group + 1;
                } else if (group + 1 - start > gapEnd - gapStart) {
                    gapStart = start;
                    gapEnd = group + 1;
                }
            }
            if (gapStart == 0 && (gapEnd == 6 || (gapEnd == 5 && value.getChar(10) == 0xFFFF))) {
                INET4.print(value, out.append(gapEnd == 6 ? "::" : "::ffff:"));
            } else if (gapEnd == 0) {
                printGroups(value, 0, 8, out);
            } else {
                printGroups(value, 0, gapStart, out);
                printGroups(value, gapEnd, 8, out.append("::"));
            }
        }

        private static void printGroups(ByteBuffer value, int from, int to, RowBuilder out) {
            for (int group = from; group < to; group++) {
                out.append(Integer.toHexString(value.getChar(2 * group)));
                if (group < to - 1) {
                    out.appendByte(':');
                }
            }
        }
    };

    private final int size;
    private final DataType kind;
    private final int characters;

    PluginType(int size, DataType kind, int characters) {
        this.size = size;
        this.kind = kind;
        this.characters = characters;
    }

    abstract void print(ByteBuffer value, RowBuilder out);

    ColumnType logged() {
        return ColumnType.of(DataType.BINARY, size, 0);
    }

    ColumnType carried() {
        return ColumnType.of(kind, characters, 0);
    }

    @Override
    public void read(Cursor in, RowBuilder out) {
        int length = in.u8();
        if (length > size) {
            throw Undecodable.malformed("a value is too long for " + this);
        }
        print(ByteBuffer.allocate(size).put(0, in.bytes(), in.take(length), length), out);
    }
}
