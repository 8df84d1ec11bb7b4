package dev.millrace.source.mysql.position;

import java.util.Comparator;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * MySQL's set of transactions, with its exact gaps. The latest unbroken run is kept beside a map that is shared with
 * the sets before it, so the usual next transaction costs one small object however large the set is.
 */
public final class GtidSet implements Cursor {

    static final String KIND = "mysql";

    private static final Pattern SERVER = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,19})(?:\\s*-\\s*([0-9]{1,19}))?");

    private final SortedMap<Origin, Intervals> earlier;
    private final long runStart;
    private final Gtid.@Nullable Mysql runEnd;

    private GtidSet(SortedMap<Origin, Intervals> earlier, long runStart, Gtid.@Nullable Mysql runEnd) {
        this.earlier = earlier;
        this.runStart = runStart;
        this.runEnd = runEnd;
    }

    /** Reads {@code uuid:1-3:5:tag:1,uuid:1}, or throws {@link IllegalArgumentException}. */
    public static GtidSet parse(String text) {
        var sets = new TreeMap<Origin, Intervals>(Origin.ORDER);
        for (String item : StringUtils.tokenizeToStringArray(text.toLowerCase(Locale.ROOT), ",")) {
            String[] parts = StringUtils.tokenizeToStringArray(item, ":");
            if (parts.length < 2 || !SERVER.matcher(parts[0]).matches()) {
                throw new IllegalArgumentException("a part of it is not a server's UUID with transaction numbers");
            }
            var origin = new Origin(UUID.fromString(parts[0]), "");
            for (int i = 1; i < parts.length; i++) {
                if (i < parts.length - 1 && TAG.matcher(parts[i]).matches()) {
                    origin = new Origin(origin.server(), parts[i]);
                } else {
                    sets.merge(origin, parseRange(parts[i]), Intervals::union);
                }
            }
        }
        return new GtidSet(sets, 0, null);
    }

    public boolean isEmpty() {
        return earlier.isEmpty() && runEnd == null;
    }

    public GtidSet union(GtidSet other) {
        SortedMap<Origin, Intervals> union = other.whole();
        whole().forEach((origin, numbers) -> union.merge(origin, numbers, Intervals::union));
        return new GtidSet(union, 0, null);
    }

    public boolean isWithin(GtidSet other) {
        return union(other).equals(other);
    }

    @Override
    public Cursor after(Gtid gtid, String file, long offset) {
        if (!(gtid instanceof Gtid.Mysql next)) {
            return this;
        }
        return runEnd != null && sameOrigin(runEnd, next) && next.number() == runEnd.number() + 1
                ? new GtidSet(earlier, runStart, next)
                : new GtidSet(whole(), next.number(), next);
    }

    @Override
    public boolean covers(Gtid gtid, Cursor read) {
        if (!(gtid instanceof Gtid.Mysql next)) {
            return false;
        }
        Intervals numbers = earlier.get(Origin.of(next));
        return (numbers != null && numbers.contains(next.number()))
                || (runEnd != null
                        && sameOrigin(runEnd, next)
                        && next.number() >= runStart
                        && next.number() <= runEnd.number());
    }

    @Override
    public boolean isBefore(Cursor other) {
        return other instanceof GtidSet set && isWithin(set) && !equals(set);
    }

    @Override
    public String text() {
        return "gtid:" + this;
    }

    @Override
    public String data() {
        return KIND + " " + this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GtidSet set && whole().equals(set.whole());
    }

    @Override
    public int hashCode() {
        return whole().hashCode();
    }

    /** As the server spells it, on one line. */
    @Override
    public String toString() {
        var text = new StringBuilder();
        UUID server = null;
        for (var entry : whole().entrySet()) {
            Origin origin = entry.getKey();
            if (!origin.server().equals(server)) {
                text.append(server == null ? "" : ",").append(origin.server());
                server = origin.server();
            }
            text.append(origin.tag().isEmpty() ? ":" : ":" + origin.tag() + ":").append(entry.getValue());
        }
        return text.toString();
    }

    private SortedMap<Origin, Intervals> whole() {
        var all = new TreeMap<>(earlier);
        if (runEnd != null) {
            all.merge(Origin.of(runEnd), Intervals.of(runStart, runEnd.number()), Intervals::union);
        }
        return all;
    }

    private static Intervals parseRange(String text) {
        Matcher range = RANGE.matcher(text);
        if (range.matches()) {
            long first = Long.parseLong(range.group(1));
            long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
            if (first >= 1 && first <= last) {
                return Intervals.of(first, last);
            }
        }
        throw new IllegalArgumentException("a part of it is not a number or a rising range, counted from 1");
    }

    private static boolean sameOrigin(Gtid.Mysql one, Gtid.Mysql other) {
        return one.server().equals(other.server()) && one.tag().equals(other.tag());
    }

    private record Origin(UUID server, String tag) {

        // UUID's own order is signed, and the server's is not.
        static final Comparator<Origin> ORDER = Comparator.comparing(
                        (Origin origin) -> origin.server.getMostSignificantBits(), Long::compareUnsigned)
                .thenComparing(origin -> origin.server.getLeastSignificantBits(), Long::compareUnsigned)
                .thenComparing(Origin::tag);

        static Origin of(Gtid.Mysql gtid) {
            return new Origin(gtid.server(), gtid.tag());
        }
    }
}
