package dev.millrace.route;

import dev.millrace.change.ErrorCode;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** A place in {@code replica_config}. Those derived from one root share a list, so that every problem is reported. */
final class Field {
    private static final int MAX_QUOTED = 120;

    private final String path;
    private final ErrorCode code;
    private final List<Problem> problems;

    private Field(String path, ErrorCode code, List<Problem> problems) {
        this.path = path;
        this.code = code;
        this.problems = problems;
    }

    static Field root() {
        return new Field("replica_config", ErrorCode.INVALID_REPLICA_CONFIG, new ArrayList<>());
    }

    /** Throws {@link InvalidInputException} if {@code reader} reports any problem. */
    static <T> T readOrThrow(Function<Field, T> reader) {
        Field root = root();
        T result = reader.apply(root);
        if (!root.problems.isEmpty()) {
            throw new InvalidInputException(root.problems);
        }
        return result;
    }

    Field child(String name) {
        return new Field(path + "." + name, code, problems);
    }

    Field reportedAs(ErrorCode other) {
        return new Field(path, other, problems);
    }

    <T, R> List<R> each(List<T> items, BiFunction<T, Field, R> reader) {
        return IntStream.range(0, items.size())
                .mapToObj(index -> reader.apply(items.get(index), new Field(path + "[" + index + "]", code, problems)))
                .toList();
    }

    /** Empty if {@code parser} throws {@link Syntax}, which is reported. */
    <R> Optional<R> parse(String text, Function<String, R> parser) {
        try {
            return Optional.of(parser.apply(text.strip()));
        } catch (Syntax e) {
            problem("'%s' %s.".formatted(StringUtils.abbreviate(text, MAX_QUOTED), e.getMessage()), e.remedy());
            return Optional.empty();
        }
    }

    <R> List<R> parseEach(List<String> texts, Function<String, R> parser) {
        return each(texts, (text, item) -> item.parse(text, parser)).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    void problem(String message, String remedy) {
        problems.add(new Problem(path, code, message, remedy));
    }

    List<Problem> problems() {
        return List.copyOf(problems);
    }
}
