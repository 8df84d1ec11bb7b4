package dev.millrace.config;

import java.util.List;
import java.util.Locale;

/**
 * One name that a request may hold, and what becomes of it.
 *
 * @param path dotted, in lower case with {@code _}; a section that is a list of objects ends in {@code []}
 * @param values of an honoured setting, its choices if it has any; of a refused one, the values that mean "off"
 * @param detail of a sink parameter, its name; of an ignored setting, the reason; of a refused one, the remedy
 */
public record Setting(String path, Type type, Treatment treatment, List<String> values, String detail) {

    /** What a value must be. */
    public enum Type {
        FLAG("true or false"),
        NUMBER("a whole number"),
        COUNT("a whole number from 0 to " + Long.MAX_VALUE),
        TEXT("a text in quotes"),
        TEXTS("a list of texts, such as [\"a\", \"b\"]"),
        DURATION("a duration of a second or more, as a text such as \"30m\" or in nanoseconds"),
        ANY("any value");

        private final String expected;

        Type(String expected) {
            this.expected = expected;
        }

        String expected() {
            return expected;
        }
    }

    /** What Millrace does with a value. */
    public enum Treatment {
        HONOURED,
        /** Handed to the sink, as the default of one of its URI's parameters. */
        SINK_PARAMETER,
        /** Means nothing here: named in a warning, and not kept. */
        IGNORED,
        /** Would change the output and is not built, so it is accepted only when it is off. */
        REFUSED
    }

    public static Setting honoured(String path, Type type, String... choices) {
        return new Setting(path, type, Treatment.HONOURED, List.of(choices), "");
    }

    public static Setting ignored(String path, String reason) {
        return new Setting(path, Type.ANY, Treatment.IGNORED, List.of(), reason);
    }

    public static Setting refused(String path, String remedy, String... off) {
        return new Setting(path, Type.ANY, Treatment.REFUSED, List.of(off), remedy);
    }

    static Setting sinkParameter(String path, Type type, String parameter) {
        return new Setting(path, type, Treatment.SINK_PARAMETER, List.of(), parameter);
    }

    /** A name as the tables spell it. TiCDC's JSON has {@code _} where its TOML has {@code -}, with exceptions. */
    public static String canonical(String name) {
        return name.strip().toLowerCase(Locale.ROOT).replace('-', '_');
    }

    public boolean hasEffect() {
        return treatment == Treatment.HONOURED || treatment == Treatment.SINK_PARAMETER;
    }

    /** The last part of the path. */
    public String name() {
        return path.substring(path.lastIndexOf('.') + 1);
    }
}
