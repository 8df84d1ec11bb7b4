package dev.millrace.source.mysql.transaction;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.pipeline.SpillSpace;
import dev.millrace.source.mysql.table.TableMap;
import dev.millrace.source.mysql.wire.Event.Defect;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Staged events on disk, which only the process that wrote them reads. Their few table maps stay in memory. */
final class SpillFile implements AutoCloseable {

    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int ENTRY_HEADER_BYTES = 14;
    private static final int NO_TABLE = -1;
    private static final List<Defect> DEFECTS = List.of(Defect.values());

    private final SpillSpace space;
    private final Path path;
    private final List<TableMap> tables = new ArrayList<>();
    private final Map<TableMap, Integer> tableNumbers = new HashMap<>();
    private @Nullable DataOutputStream out;
    private long reserved;
    private int entries;

    SpillFile(SpillSpace space) {
        this.space = space;
        try {
            this.path = space.newFile();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void append(Staged event) {
        long bytes = ENTRY_HEADER_BYTES + (long) event.body().length;
        space.reserve(reserved, bytes);
        reserved += bytes;
        try {
            if (out == null) {
                out = new DataOutputStream(
                        new BufferedOutputStream(new FileOutputStream(path.toFile(), true), BUFFER_BYTES));
            }
            out.writeInt(event.index());
            out.writeByte(event.type());
            out.writeByte(DEFECTS.indexOf(event.defect()));
            out.writeInt(numberOf(event.table()));
            out.writeInt(event.body().length);
            out.write(event.body());
            entries++;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Gives up the file's descriptor and buffer until the next append. */
    void rest() {
        try (DataOutputStream unused = out) {
            out = null;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void forEach(Consumer<Staged> action) {
        rest();
        try (var in = new DataInputStream(new BufferedInputStream(new FileInputStream(path.toFile()), BUFFER_BYTES))) {
            for (int entry = 0; entry < entries; entry++) {
                int index = in.readInt();
                int type = in.readUnsignedByte();
                Defect defect = DEFECTS.get(in.readByte());
                int table = in.readInt();
                byte[] body = new byte[in.readInt()];
                in.readFully(body);
                action.accept(new Staged(index, type, defect, table == NO_TABLE ? null : tables.get(table), body));
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        space.release(reserved);
        reserved = 0;
        try {
            try {
                rest();
            } finally {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private int numberOf(@Nullable TableMap table) {
        if (table == null) {
            return NO_TABLE;
        }
        return tableNumbers.computeIfAbsent(table, added -> {
            tables.add(added);
            return tables.size() - 1;
        });
    }

    private static FeedException failure(IOException cause) {
        return FeedException.fatal(
                        ErrorCode.SPILL_FAILED,
                        "A large transaction cannot be kept on disk until it commits: " + cause.getMessage(),
                        "Give millrace.data-dir free space and write access, and resume the feed.")
                .causedBy(cause);
    }
}
