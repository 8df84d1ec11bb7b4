package dev.millrace.store;

import org.jspecify.annotations.Nullable;

/** The node cannot start on this store. */
public final class StoreUnusableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String remedy;

    StoreUnusableException(String message, String remedy, @Nullable Throwable cause) {
        super(message, cause);
        this.remedy = remedy;
    }

    public String remedy() {
        return remedy;
    }
}
