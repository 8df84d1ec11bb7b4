package dev.millrace.source.mysql.position;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in one server's files, which means nothing on any other.
 *
 * @param server that server's identity
 * @param offset the true offset, which a large transaction can carry past the protocol's 32 bits
 */
public record FileOffset(String server, String file, long offset) implements Cursor {

    /** Where a file's first event begins. */
    public static final long FIRST_EVENT = 4;

    static final String KIND = "file";

    private static final long MAX_RESUMABLE = 0xFFFF_FFFFL;
    private static final Pattern TEXT = Pattern.compile("([^\\p{Cntrl}]+?)\\s*:\\s*([0-9]{1,18})");
    // A file's number grows a digit after 999999.
    private static final Comparator<FileOffset> ORDER = Comparator.<FileOffset>comparingInt(at -> at.file.length())
            .thenComparing(FileOffset::file)
            .thenComparingLong(FileOffset::offset);

    /** Reads {@code name:offset}, or throws {@link IllegalArgumentException}. */
    public static FileOffset parse(String server, String text) {
        Matcher parts = TEXT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("it is not a file's name and an offset");
        }
        return new FileOffset(server, parts.group(1), Math.max(FIRST_EVENT, Long.parseLong(parts.group(2))));
    }

    static FileOffset ofData(String data) {
        return parse(data.split(" ", 2)[0], data.substring(data.indexOf(' ') + 1));
    }

    @Override
    public Cursor after(Gtid gtid, String endFile, long endOffset) {
        return new FileOffset(server, endFile, endOffset);
    }

    @Override
    public boolean covers(Gtid gtid, Cursor read) {
        return ORDER.compare((FileOffset) read, this) < 0;
    }

    @Override
    public Cursor resumable() {
        return offset <= MAX_RESUMABLE ? this : new FileOffset(server, file, FIRST_EVENT);
    }

    @Override
    public boolean isBefore(Cursor other) {
        return other instanceof FileOffset at && server.equals(at.server) && ORDER.compare(this, at) < 0;
    }

    @Override
    public String text() {
        return "file:" + file + ":" + offset;
    }

    @Override
    public String data() {
        return KIND + " " + server + " " + file + ":" + offset;
    }
}
