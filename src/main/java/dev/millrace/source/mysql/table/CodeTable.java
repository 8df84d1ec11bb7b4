package dev.millrace.source.mysql.table;

import dev.millrace.change.RowBuilder;
import dev.millrace.jdbc.Identifiers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A charset that is not Unicode, learnt by having the server convert each of its characters. The JDK lacks several of
 * the server's charsets and differs from it in others, whereas this table agrees with SELECT by construction.
 */
final class CodeTable implements Transcoder {

    private static final int UNMAPPED = -1;
    private static final int EUC_THREE_BYTES = 0x8F;
    // GB18030 counts its four-byte codes in a mixed radix. Those from 90308130 on are U+10000 and up, in order.
    private static final int GB18030_BASIC_CODES = 39_420;
    private static final int GB18030_FIRST_SUPPLEMENTARY = 189_000;
    private static final String BYTES = IntStream.range(0, 256)
            .mapToObj(value -> "SELECT " + value + " AS n")
            .collect(Collectors.joining(" UNION ALL "));
    // The server gives '?' or U+FFFD for what it cannot convert: those count only if they convert back.
    private static final String CONVERSIONS = """
            WITH bytes AS (%1$s)
            SELECT n, HEX(wide) FROM (
              SELECT n, code, CONVERT(CONVERT(code USING %2$s) USING utf32) AS wide FROM (
                SELECT n, UNHEX(LPAD(HEX(%3$s), %4$d, '0')) AS code FROM (
                  SELECT high.n * 256 + low.n AS n FROM bytes high, bytes low
                  WHERE high.n BETWEEN %5$d AND %6$d) numbers) codes) converted
            WHERE CHAR_LENGTH(wide) = 1
              AND (HEX(wide) NOT IN ('0000003F', '0000FFFD') OR HEX(CONVERT(wide USING %2$s)) = HEX(code))""";

    private final int[] oneByte;
    private final int[] twoBytes;
    // By their last two bytes.
    private final int[] threeBytes;
    // By their position among the four-byte codes.
    private final int[] fourBytes;
    private final boolean extendsAscii;

    CodeTable(Connection connection, String charset, int maxBytes) throws SQLException {
        var server = new Converter(connection, Identifiers.backquote(charset));
        oneByte = server.convert("n", 1, 0, 0xFF);
        twoBytes = maxBytes >= 2 ? server.convert("n", 2, 0x8000, 0xFFFF) : new int[0];
        threeBytes = maxBytes == 3 ? server.convert("0x8F0000 + n", 3, 0xA100, 0xFEFF) : new int[0];
        fourBytes = charset.equals("gb18030")
                ? server.convert(
                        "0x81308130 + (n DIV 12600 << 24) + (n DIV 1260 % 10 << 16) + (n DIV 10 % 126 << 8) + n % 10",
                        4, 0, GB18030_BASIC_CODES)
                : new int[0];
        extendsAscii = IntStream.range(0, 0x80).allMatch(code -> oneByte[code] == code);
    }

    @Override
    public int append(byte[] bytes, int start, int end, RowBuilder out) {
        int at = start;
        while (at < end) {
            int run = at;
            while (extendsAscii && run < end && bytes[run] >= 0) {
                run++;
            }
            out.append(bytes, at, run - at);
            int length = run < end ? appendCharacter(bytes, run, end - run, out) : 0;
            if (length == 0) {
                return run;
            }
            at = run + length;
        }
        return end;
    }

    // No code begins with another, so the first length that is mapped is the right one. Returns 0 if none is.
    private int appendCharacter(byte[] bytes, int at, int available, RowBuilder out) {
        int code = 0;
        for (int length = 1; length <= Math.min(available, 4); length++) {
            code = (code << 8) | (bytes[at + length - 1] & 0xFF);
            int codePoint = switch (length) {
                case 1 -> oneByte[code];
                case 2 -> lookUp(twoBytes, code);
                case 3 -> code >> 16 == EUC_THREE_BYTES ? lookUp(threeBytes, code & 0xFFFF) : UNMAPPED;
                default -> fourBytes.length > 0 ? gb18030(code) : UNMAPPED;
            };
            if (codePoint != UNMAPPED) {
                Transcoder.appendCodePoint(codePoint, out);
                return length;
            }
        }
        return 0;
    }

    private int gb18030(int code) {
        int position = 0;
        for (int index = 0; index < 4; index++) {
            int radix = index % 2 == 0 ? 126 : 10;
            int digit = ((code >> (24 - 8 * index)) & 0xFF) - (index % 2 == 0 ? 0x81 : 0x30);
            if (digit < 0 || digit >= radix) {
                return UNMAPPED;
            }
            position = position * radix + digit;
        }
        if (position < GB18030_FIRST_SUPPLEMENTARY) {
            return lookUp(fourBytes, position);
        }
        int codePoint = Character.MIN_SUPPLEMENTARY_CODE_POINT + position - GB18030_FIRST_SUPPLEMENTARY;
        return Character.isValidCodePoint(codePoint) ? codePoint : UNMAPPED;
    }

    private static int lookUp(int[] codePoints, int index) {
        return index < codePoints.length ? codePoints[index] : UNMAPPED;
    }

    private record Converter(Connection connection, String charset) {

        /** The code point for each {@code n} of the range, whose code is the SQL expression {@code code}. */
        int[] convert(String code, int width, int first, int last) throws SQLException {
            int[] codePoints = new int[(last | 0xFF) + 1];
            Arrays.fill(codePoints, UNMAPPED);
            String sql = CONVERSIONS.formatted(BYTES, charset, code, 2 * width, first >> 8, last >> 8);
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery(sql)) {
                while (rows.next()) {
                    codePoints[rows.getInt(1)] = Integer.parseInt(rows.getString(2), 16);
                }
            }
            return codePoints;
        }
    }
}
