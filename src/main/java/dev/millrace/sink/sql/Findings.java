package dev.millrace.sink.sql;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.config.Problem;
import dev.millrace.config.UriField;
import java.util.LinkedHashSet;
import java.util.Set;

/** What a check of the sink has found so far. */
record Findings(Set<Problem> problems, Set<String> warnings) {

    private static final String FIELD = UriField.SINK.fieldName();

    Findings() {
        this(new LinkedHashSet<>(), new LinkedHashSet<>());
    }

    void problem(String message, String remedy) {
        problems.add(new Problem(FIELD, ErrorCode.TARGET_CONFIG, message, remedy));
    }

    void problem(FeedException failure) {
        problems.add(Problem.of(FIELD, failure));
    }

    void warn(String warning) {
        warnings.add(FIELD + ": " + warning);
    }
}
