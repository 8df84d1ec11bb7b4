package dev.millrace.source.mysql.position;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** MariaDB's GTID position: the last transaction of each replication domain, in the order of the domains. */
public record DomainPositions(List<Gtid.Mariadb> last) implements Cursor {

    static final String KIND = "mariadb";

    private static final Pattern GTID = Pattern.compile("([0-9]{1,10})-([0-9]{1,10})-([0-9]{1,20})");

    /** Of several in one domain, the last one counts. */
    public static DomainPositions of(Collection<Gtid.Mariadb> gtids) {
        var byDomain = new TreeMap<Long, Gtid.Mariadb>();
        gtids.forEach(gtid -> byDomain.put(gtid.domain(), gtid));
        return new DomainPositions(List.copyOf(byDomain.values()));
    }

    /** Reads {@code 0-1-20,1-1-7}, or throws {@link IllegalArgumentException}. */
    public static DomainPositions parse(String text) {
        List<Gtid.Mariadb> gtids = parseList(text);
        DomainPositions positions = of(gtids);
        if (positions.last.size() != gtids.size()) {
            throw new IllegalArgumentException("it names a domain twice");
        }
        return positions;
    }

    /** Reads a list that may name a domain once for each server, as {@code gtid_binlog_state} does. */
    public static List<Gtid.Mariadb> parseList(String text) {
        var gtids = new ArrayList<Gtid.Mariadb>();
        for (String item : StringUtils.tokenizeToStringArray(text, ",")) {
            Matcher parts = GTID.matcher(item);
            if (!parts.matches()) {
                throw new IllegalArgumentException("a part of it is not domain-server-sequence");
            }
            gtids.add(new Gtid.Mariadb(
                    Long.parseLong(parts.group(1)),
                    Long.parseLong(parts.group(2)),
                    Long.parseUnsignedLong(parts.group(3))));
        }
        return gtids;
    }

    /** Those of these transactions that are neither one of {@code state} nor an earlier one of the same server. */
    public List<Gtid.Mariadb> missingFrom(List<Gtid.Mariadb> state) {
        return last.stream()
                .filter(ours -> state.stream().noneMatch(theirs -> reaches(theirs, ours)))
                .toList();
    }

    /** Whether the transaction's domain has reached a higher sequence number here. */
    public boolean isPast(Gtid.Mariadb gtid) {
        Gtid.Mariadb ours = in(gtid.domain());
        return ours != null && Long.compareUnsigned(ours.sequence(), gtid.sequence()) > 0;
    }

    @Override
    public Cursor after(Gtid gtid, String file, long offset) {
        if (!(gtid instanceof Gtid.Mariadb next)) {
            return this;
        }
        Gtid.Mariadb[] gtids = last.toArray(new Gtid.Mariadb[0]);
        for (int i = 0; i < gtids.length; i++) {
            if (gtids[i].domain() == next.domain()) {
                gtids[i] = next;
                return new DomainPositions(List.of(gtids));
            }
        }
        var withNewDomain = new ArrayList<>(Arrays.asList(gtids));
        withNewDomain.add(next);
        return of(withNewDomain);
    }

    /** Sequences of different servers need not rise within a domain, so what counts is meeting our own last GTID. */
    @Override
    public boolean covers(Gtid gtid, Cursor read) {
        if (!(gtid instanceof Gtid.Mariadb next)) {
            return false;
        }
        Gtid.Mariadb ours = in(next.domain());
        return ours != null
                && !ours.equals(((DomainPositions) read).in(next.domain()))
                && (next.equals(ours) || !reaches(next, ours));
    }

    @Override
    public boolean isBefore(Cursor other) {
        return other instanceof DomainPositions later
                && !equals(later)
                && last.stream().allMatch(ours -> later.last.contains(ours) || later.isPast(ours));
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
    public String toString() {
        return last.stream().map(Gtid.Mariadb::toString).collect(Collectors.joining(","));
    }

    private Gtid.@Nullable Mariadb in(long domain) {
        return last.stream().filter(gtid -> gtid.domain() == domain).findAny().orElse(null);
    }

    private static boolean reaches(Gtid.Mariadb later, Gtid.Mariadb earlier) {
        return later.domain() == earlier.domain()
                && later.server() == earlier.server()
                && Long.compareUnsigned(later.sequence(), earlier.sequence()) >= 0;
    }
}
