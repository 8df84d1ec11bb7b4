package dev.millrace.kafka;

import java.util.Map;

/** The reply to one request about many topics. Each topic is in exactly one of the maps. */
public record Answers<T>(Map<String, T> values, Map<String, Throwable> errors) {}
