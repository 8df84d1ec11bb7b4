package dev.millrace.api;

import java.util.List;

/** TiCDC's shape of a list. */
record Listing<T>(int total, List<T> items) {

    static <T> Listing<T> of(List<T> items) {
        return new Listing<>(items.size(), items);
    }
}
