package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column's default. The text is null if there is none, or if the catalogue shows it in a way that loses it. */
record DeclaredDefault(@Nullable String text, boolean isExpression) {

    static final DeclaredDefault NONE = new DeclaredDefault(null, false);

    private static final Pattern BITS = Pattern.compile("b'([01]+)'");
    private static final Pattern HEX = Pattern.compile("(?:0x|[xX]')((?:[0-9A-Fa-f]{2})*+)'?");
    private static final Pattern NUMBER = Pattern.compile("-?[0-9.]+(e[-+]?[0-9]+)?");

    /** MySQL shows a literal as its value, and marks an expression in another column. */
    static DeclaredDefault ofMySql(String shown, ColumnType type, boolean isExpression) {
        if (isExpression) {
            return new DeclaredDefault(shown, true);
        }
        // A TIMESTAMP is shown in the time zone of the session that declared it, which is not recorded.
        boolean unknownZone = type.kind() == DataType.TIMESTAMP && !shown.startsWith("0000");
        return unknownZone ? NONE : literal(shown, type);
    }

    /** MariaDB shows SQL, with strings in quotes. */
    static DeclaredDefault ofMariaDb(String shown, ColumnType type) {
        if (shown.equals("NULL")) {
            return NONE;
        }
        if (QuotedText.isQuoted(shown)) {
            String text = QuotedText.all(shown).get(0);
            if (!type.kind().isBinary()) {
                return new DeclaredDefault(text, false);
            }
            // Bytes that are not UTF-8 are shown as question marks.
            return text.contains("?") ? NONE : bytes(text.getBytes(UTF_8), type);
        }
        boolean isLiteral = NUMBER.matcher(shown).matches()
                || BITS.matcher(shown).matches()
                || HEX.matcher(shown).matches();
        return isLiteral ? literal(shown, type) : new DeclaredDefault(shown, true);
    }

    Column of(String name, ColumnType type, boolean nullable) {
        return new Column(name, type, nullable, text, isExpression);
    }

    private static DeclaredDefault literal(String shown, ColumnType type) {
        Matcher bits = BITS.matcher(shown);
        if (type.kind() == DataType.BIT && bits.matches()) {
            return new DeclaredDefault(new BigInteger(bits.group(1), 2).toString(), false);
        }
        Matcher hex = HEX.matcher(shown);
        if (type.kind().isBinary() && hex.matches()) {
            return bytes(HexFormat.of().parseHex(hex.group(1)), type);
        }
        return new DeclaredDefault(shown, false);
    }

    private static DeclaredDefault bytes(byte[] value, ColumnType type) {
        int missing = type.kind() == DataType.BINARY ? Math.max(0, type.length() - value.length) : 0;
        return new DeclaredDefault(new String(value, ISO_8859_1) + "\0".repeat(missing), false);
    }
}
