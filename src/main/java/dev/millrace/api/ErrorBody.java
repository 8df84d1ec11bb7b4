package dev.millrace.api;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The body of every error. The code is the first problem's; the message and the remedy cover all of them. */
record ErrorBody(String errorCode, String errorMsg, String remedy, List<ErrorDetail> problems) {

    private static final int MAX_PROBLEMS = 100;

    /** {@code field} is null where no one field of the request is at fault. */
    record ErrorDetail(@Nullable String field, String errorCode, String errorMsg, String remedy) {}

    static ErrorBody of(ErrorCode code, String message, String remedy) {
        return new ErrorBody(
                code.text(), message, remedy, List.of(new ErrorDetail(null, code.text(), message, remedy)));
    }

    static ErrorBody of(List<Problem> found) {
        List<Problem> problems = found.subList(0, Math.min(found.size(), MAX_PROBLEMS));
        FeedException all = new InvalidInputException(problems).toFailure();
        return new ErrorBody(
                all.code().text(),
                all.message(),
                all.remedy(),
                problems.stream()
                        .map(problem -> new ErrorDetail(
                                problem.field(), problem.code().text(), problem.message(), problem.remedy()))
                        .toList());
    }
}
