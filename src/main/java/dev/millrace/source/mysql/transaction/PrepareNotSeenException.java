package dev.millrace.source.mysql.transaction;

/** An XA transaction commits that was prepared before the place where reading began. Nothing of it was emitted. */
public final class PrepareNotSeenException extends Exception {

    private static final long serialVersionUID = 1L;

    PrepareNotSeenException(String xid) {
        super("The XA transaction " + xid + " was prepared earlier in the log");
    }
}
