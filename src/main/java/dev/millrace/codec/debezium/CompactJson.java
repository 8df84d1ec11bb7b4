package dev.millrace.codec.debezium;

import dev.millrace.change.Row;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Respells a JSON column's text as Debezium prints it: without spaces, and with keys in MySQL's order, shorter ones
 * first. It only drops and moves bytes, so it neither fails nor changes a number.
 */
final class CompactJson {

    // MySQL's own limit. Deeper objects keep their order, which bounds how often a byte is moved.
    private static final int MAX_SORTED_DEPTH = 100;
    private static final int UNICODE_ESCAPE_DIGITS = 4;

    private final byte[] out;
    private int size;
    // The members of the objects that are open, and for each object how many lie before it.
    private final List<Member> members = new ArrayList<>();
    private final Deque<Integer> open = new ArrayDeque<>();

    private record Member(int start, int keyLength) {}

    private CompactJson(int capacity) {
        this.out = new byte[capacity];
    }

    static void write(Row row, int column, Output output) {
        var json = new CompactJson(row.length(column));
        json.copy(row.bytes(), row.start(column), row.end(column));
        output.text(json.out, 0, json.size);
    }

    private void copy(byte[] in, int from, int to) {
        int lastString = 0;
        int at = from;
        while (at < to) {
            byte next = in[at++];
            switch (next) {
                case ' ', '\t', '\n', '\r' -> {
                    continue;
                }
                case '{' -> open.push(members.size());
                case '}' -> closeObject();
                case ':' -> addMember(lastString);
                default -> {}
            }
            out[size++] = next;
            if (next == '"') {
                lastString = size - 1;
                at = copyRestOfString(in, at, to);
            }
        }
    }

    // Text that is not JSON may have a colon anywhere, and must not make members overlap.
    private void addMember(int key) {
        if (members.isEmpty() || members.get(members.size() - 1).start() < key) {
            members.add(new Member(key, size - key));
        }
    }

    private int copyRestOfString(byte[] in, int from, int to) {
        boolean escaped = false;
        int hexDigits = 0;
        for (int at = from; at < to; at++) {
            byte next = in[at];
            out[size++] = hexDigits > 0 && next >= 'a' ? (byte) Character.toUpperCase(next) : next;
            if (next == '"' && !escaped) {
                return at + 1;
            }
            hexDigits = escaped && next == 'u' ? UNICODE_ESCAPE_DIGITS : Math.max(0, hexDigits - 1);
            escaped = next == '\\' && !escaped;
        }
        return to;
    }

    private void closeObject() {
        if (open.isEmpty()) {
            return;
        }
        List<Member> own = members.subList(open.pop(), members.size());
        if (own.size() > 1 && open.size() < MAX_SORTED_DEPTH) {
            sort(own);
        }
        own.clear();
    }

    private void sort(List<Member> own) {
        int first = own.get(0).start();
        byte[] unsorted = Arrays.copyOfRange(out, first, size);
        Integer[] order = IntStream.range(0, own.size()).boxed().toArray(Integer[]::new);
        Arrays.sort(order, Comparator.comparing(own::get, this::compareKeys));
        int at = first;
        for (int index : order) {
            int start = own.get(index).start();
            int end = index + 1 < own.size() ? own.get(index + 1).start() - 1 : size;
            if (at > first) {
                out[at++] = ',';
            }
            System.arraycopy(unsorted, start - first, out, at, end - start);
            at += end - start;
        }
    }

    private int compareKeys(Member one, Member other) {
        return one.keyLength() != other.keyLength()
                ? Integer.compare(one.keyLength(), other.keyLength())
                : Arrays.compareUnsigned(
                        out,
                        one.start(),
                        one.start() + one.keyLength(),
                        out,
                        other.start(),
                        other.start() + other.keyLength());
    }
}
