package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.FeedException;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

class CharsetsTest {

    // All of the basic plane, with U+FEFF first where a decoder might take it for a byte-order mark, and samples above.
    private static final String UNICODE = IntStream.concat(
                    IntStream.range(0, 0x10000).filter(code -> !Character.isSurrogate((char) code)),
                    IntStream.iterate(0x10FFFF, code -> code >= 0x10000, code -> code - 1009))
            .collect(() -> new StringBuilder("\uFEFF"), StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();

    @OnEachFlavour
    void everyCharsetOfTheServerReadsAsTheServerConvertsIt(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            List<List<String>> charsets = capture.session.query(
                    "SELECT CHARACTER_SET_NAME FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME <> 'binary'");
            assertThat(charsets).hasSizeGreaterThan(35);
            capture.execute("SET @all = CONVERT(x'%s' USING utf8mb4)"
                    .formatted(HexFormat.of().formatHex(UNICODE.getBytes(UTF_8))));
            for (List<String> charset : charsets) {
                String name = charset.get(0);
                capture.execute(
                        "CREATE TABLE t_%s (v MEDIUMTEXT CHARSET %<s)".formatted(name),
                        "INSERT INTO t_%s VALUES (CONVERT(@all USING %<s))".formatted(name));
                String expected = capture.session
                        .query("SELECT HEX(CONVERT(v USING utf8mb4)) FROM t_" + name)
                        .get(0)
                        .get(0);
                assertThat(capture.rows().get(0).after().bytes())
                        .as(name)
                        .hasSizeGreaterThan(60_000)
                        .isEqualTo(HexFormat.of().parseHex(expected));
            }
        }
    }

    @OnEachFlavour
    void aCharacterThatUnicodeLacksIsAnError(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            for (List<String> bad :
                    List.of(List.of("cp1250", "4181"), List.of("sjis", "4185A0"), List.of("ucs2", "D8000041"))) {
                capture.execute(
                        "CREATE TABLE t_%s (v TEXT CHARSET %<s)".formatted(bad.get(0)),
                        "INSERT INTO t_%s VALUES (x'%s')".formatted(bad.get(0), bad.get(1)));
                assertThatThrownBy(capture::rows)
                        .isInstanceOf(FeedException.class)
                        .hasMessageContainingAll("column 'v'", "t_" + bad.get(0), "no equivalent");
            }
        }
    }

    @OnEachFlavour
    void labelsAndNamesAreDecodedAndNewCollationsAreKnown(Flavour flavour) {
        String collation = flavour == Flavour.MARIADB ? "utf8mb4_uca1400_swedish_as_cs" : "utf8mb4_ja_0900_as_cs";
        try (var capture = new Capture(flavour.shared())) {
            capture.execute("""
                    CREATE TABLE `größe` (`né` ENUM('é', '€') CHARSET latin1, b SET('红', '绿') CHARSET gbk,
                      c ENUM('Ж', 'x') CHARSET utf16, d ENUM('😀', 'it''s'), e VARCHAR(3) COLLATE %s)""".formatted(collation), "INSERT INTO `größe` VALUES (1, 1, 1, 1, 'å')");
            Capture.Decoded row = capture.rows().get(0);
            assertThat(row.table().name().table()).isEqualTo("größe");
            assertThat(row.table().columns().get(0).name()).isEqualTo("né");
            assertThat(row.table().columns())
                    .extracting(column -> column.type().labels())
                    .containsExactly(
                            List.of("é", "€"), List.of("红", "绿"), List.of("Ж", "x"), List.of("😀", "it's"), List.of());
            assertThat(row.values()).endsWith("å");
        }
    }

    @OnEachFlavour
    void aStatementWithABinaryLiteralStillReads(Flavour flavour) {
        int sjis = 13;
        // The second byte of the first character is a backslash in ASCII.
        byte[] statement = HexFormat.of().parseHex("00955C27FF27");
        try (var capture = new Capture(flavour.shared())) {
            assertThat(capture.decoders.text(sjis, statement, 1, 5)).isEqualTo("表'\uFFFD'");
        }
    }
}
