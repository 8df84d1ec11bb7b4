package dev.millrace.api;

import dev.millrace.change.FeedException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a refused setting at start as its cause and remedy, without a stack trace. */
final class StartFailureAnalyzer extends AbstractFailureAnalyzer<FeedException> {

    @Override
    protected FailureAnalysis analyze(Throwable failure, FeedException cause) {
        return new FailureAnalysis(cause.message(), cause.remedy(), cause);
    }
}
