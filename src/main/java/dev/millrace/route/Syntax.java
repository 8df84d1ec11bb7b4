package dev.millrace.route;

/** A rule, template or name that cannot be read, before it is known which field it came from. */
final class Syntax extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String remedy;

    /** {@code fault} completes a sentence that begins with the quoted text. */
    Syntax(String fault, String remedy) {
        super(fault);
        this.remedy = remedy;
    }

    String remedy() {
        return remedy;
    }
}
