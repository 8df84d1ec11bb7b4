package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.change.Table;
import dev.millrace.config.ConnectorUri;
import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import dev.millrace.config.UriField;
import dev.millrace.jdbc.DatabaseSettings;
import dev.millrace.jdbc.MySqlConnections;
import dev.millrace.pipeline.TableSelection;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.SqlSession;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.Failable;

/** A schema of its own on a real server, whose changes are decoded straight from the server's binlog file. */
final class Capture implements Queries, AutoCloseable {

    static final int TABLE_MAP = 19;

    private static final int HEADER_BYTES = 19;
    private static final int CHECKSUM_BYTES = 4;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Event(int type, byte[] body) {}

    record Decoded(Table table, Operation operation, Row before, Row after) {

        /** The new row, or the removed one. Binary values have one character per byte. */
        List<String> values() {
            Row row = after == null ? before : after;
            return IntStream.range(0, row.columnCount())
                    .mapToObj(column -> row.isNull(column)
                            ? null
                            : table.columns().get(column).type().kind().isBinary()
                                    ? new String(row.bytes(), row.start(column), row.length(column), ISO_8859_1)
                                    : row.text(column))
                    .toList();
        }
    }

    final String schema;
    final SqlSession session;
    final TableDecoders decoders;

    private final MySqlServer server;
    private final SqlSession cdc;
    private final String file;
    private long offset;

    Capture(MySqlServer server) {
        this.server = server;
        this.schema = server.newSchema("values");
        this.session = server.session().execute("USE " + schema, "SET sql_mode = ''");
        var uri = ConnectorUri.parse(UriField.SOURCE, server.sourceUri());
        var login = DatabaseSettings.read(uri, new Parameters(uri), 3306).login(new Secrets(null));
        this.cdc = new SqlSession(Failable.get(() -> MySqlConnections.open(login)));
        this.decoders = new TableDecoders(server.flavour() == Flavour.MARIADB, this, selection(), Long.MAX_VALUE);
        List<List<String>> logs = session.query("SHOW BINARY LOGS");
        this.file = logs.get(logs.size() - 1).get(0);
        this.offset = Long.parseLong(logs.get(logs.size() - 1).get(1));
    }

    TableSelection selection() {
        return name -> name.schema().equals(schema);
    }

    Capture execute(String... statements) {
        session.execute(statements);
        return this;
    }

    /** The catalogue's view, with the privileges of a feed. */
    List<Table> listed() {
        return run(connection -> Catalogue.tables(connection, selection()));
    }

    /** The table maps and rows events written since the last call. */
    List<Event> events() {
        ByteBuffer log = Failable.get(() -> {
            try (var channel = FileChannel.open(server.dataDirectory().resolve(file))) {
                return channel.map(FileChannel.MapMode.READ_ONLY, offset, channel.size() - offset);
            }
        });
        log.order(ByteOrder.LITTLE_ENDIAN);
        var events = new ArrayList<Event>();
        while (log.hasRemaining()) {
            byte[] event = new byte[log.getInt(log.position() + 9)];
            log.get(event);
            offset += event.length;
            int type = event[4] & 0xFF;
            if (type == TABLE_MAP || RowsEvents.isRows(type)) {
                events.add(new Event(type, Arrays.copyOfRange(event, HEADER_BYTES, event.length - CHECKSUM_BYTES)));
            }
        }
        return events;
    }

    List<Decoded> rows() {
        return decode(events());
    }

    List<List<String>> values() {
        return rows().stream().map(Decoded::values).toList();
    }

    List<Decoded> decode(List<Event> events) {
        var maps = new HashMap<Long, TableMap>();
        var rows = new ArrayList<Decoded>();
        for (Event event : events) {
            if (event.type() == TABLE_MAP) {
                TableMap map = decoders.map(event.body());
                maps.put(map.id(), map);
                continue;
            }
            TableMap map = maps.get(RowsEvents.tableId(event.body()));
            if (map != null && map.selected()) {
                TableDecoder decoder = map.decoder();
                decoder.decode(
                        event.type(),
                        event.body(),
                        (operation, before, after) -> rows.add(new Decoded(decoder.table(), operation, before, after)));
            }
        }
        return rows;
    }

    @Override
    public <T> T run(Work<T> work) {
        return Failable.get(() -> work.apply(cdc.connection()));
    }

    @Override
    public void close() {
        cdc.close();
        session.close();
    }
}
