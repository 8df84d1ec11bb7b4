package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Parses the path of a partial JSON update, such as {@code $.items[2]."unit price"}. It never has wildcards. */
final class JsonPath {

    sealed interface Step {}

    record Key(Cursor name) implements Step {}

    record Index(long offset, boolean fromEnd) implements Step {

        /** Outside the array, the result is -1 or {@code size}. */
        int in(int size) {
            return (int) (fromEnd ? Math.max(size - 1 - offset, -1) : Math.min(offset, size));
        }
    }

    private static final Pattern STEP = Pattern.compile(
            "\\.(?<quoted>\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.(?<name>[^.\\[\"]+)"
                    + "|\\[(?<index>[0-9]{1,10})]|\\[last(?:-(?<back>[0-9]{1,10}))?]",
            Pattern.DOTALL);

    private JsonPath() {}

    static List<Step> parse(String path) {
        var steps = new ArrayList<Step>();
        Matcher step = STEP.matcher(path);
        int at = 1;
        while (at < path.length() && step.region(at, path.length()).lookingAt()) {
            steps.add(step(step));
            at = step.end();
        }
        if (!path.startsWith("$") || at != path.length() || steps.size() > BinaryJson.MAX_DEPTH) {
            throw Undecodable.malformed("a JSON path cannot be parsed");
        }
        return steps;
    }

    private static Step step(Matcher step) {
        if (step.group("quoted") != null) {
            return key(unquote(step.group("quoted")));
        }
        if (step.group("name") != null) {
            return key(step.group("name"));
        }
        if (step.group("index") != null) {
            return new Index(Long.parseLong(step.group("index")), false);
        }
        return new Index(step.group("back") == null ? 0 : Long.parseLong(step.group("back")), true);
    }

    private static Key key(String name) {
        return new Key(new Cursor(name.getBytes(UTF_8)));
    }

    private static String unquote(String quoted) {
        try {
            return JsonMapper.shared().readValue(quoted, String.class);
        } catch (JacksonException e) {
            throw Undecodable.malformed("a JSON path has a bad escape").causedBy(e);
        }
    }
}
