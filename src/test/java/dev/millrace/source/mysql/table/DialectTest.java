package dev.millrace.source.mysql.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DialectTest {

    // The bitmaps are those that 8.0.21 and 8.0.22 log for (y YEAR, a TINYINT, b TINYINT UNSIGNED).
    @ParameterizedTest
    @CsvSource({"8.0.2, 40", "8.0.19-log, 40", "8.0.21, 40", "8.0.22, a0", "8.0.100, a0", "8.4.2, a0"})
    void aYearHasASignBitFromMySql8022On(String version, String bitmap) {
        byte[] description = HexFormat.of().parseHex("030d01010007" + "0101" + bitmap + "0406017901610162");
        var table = new LoggedTable(new Cursor(description), new Dialect(false, version), new Charsets(null));
        assertThat(table.columns().subList(1, 3))
                .extracting(LoggedColumn::unsigned)
                .containsExactly(false, true);
    }
}
