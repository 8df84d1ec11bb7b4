package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A column's declaration, a source of SQL literals for it, and the way to have the server show its values. */
record RandomColumn(String declaration, Shown shown, Supplier<String> literal) {

    /** How SELECT gives a value, and how that is spelt in canal-json. None of this uses the decoder's code. */
    enum Shown {
        TEXT("CONVERT(%s USING utf8mb4)"),
        NUMBER("CAST(%s AS UNSIGNED)"),
        UNPADDED("%s + 0"),
        BYTES("HEX(%s)"),
        FLOAT("CAST(%s AS DOUBLE)"),
        DOUBLE("%s");

        private final String expression;

        Shown(String expression) {
            this.expression = expression;
        }

        String select(String column) {
            return expression.formatted(column);
        }

        String canonical(String selected) {
            return switch (this) {
                case TEXT, NUMBER, UNPADDED -> selected;
                case BYTES -> new String(HexFormat.of().parseHex(selected), ISO_8859_1);
                case FLOAT -> shortest((float) Double.parseDouble(selected));
                case DOUBLE -> new BigDecimal(selected).stripTrailingZeros().toPlainString();
            };
        }

        private static String shortest(float value) {
            return IntStream.rangeClosed(1, 9)
                    .mapToObj(digits -> new BigDecimal(value).round(new MathContext(digits, RoundingMode.HALF_EVEN)))
                    .filter(rounded -> Float.parseFloat(rounded.toString()) == value)
                    .findFirst()
                    .orElseThrow()
                    .stripTrailingZeros()
                    .toPlainString();
        }
    }
}
