package dev.millrace.source.mysql.position;

/** How far a reader has read, and how far the feed has delivered. Reading is behind only while it reads again. */
public final class Progress {

    private Cursor read;
    private Cursor delivered;
    private boolean behind;

    public Progress(Cursor read, Cursor delivered) {
        this.read = read;
        this.delivered = delivered;
        this.behind = !read.equals(delivered);
    }

    public Cursor read() {
        return read;
    }

    public Cursor delivered() {
        return delivered;
    }

    public boolean isBehind() {
        return behind;
    }

    /** Whether the transaction that is being read was delivered before. */
    public boolean isDelivered(Gtid gtid) {
        return behind && delivered.covers(gtid, read);
    }

    /** Moves past a transaction, or an event outside any, that ends at this file and offset. */
    public void pass(Gtid gtid, String file, long offset) {
        if (!behind) {
            read = read.after(gtid, file, offset);
            delivered = read;
            return;
        }
        if (!isDelivered(gtid)) {
            delivered = delivered.after(gtid, file, offset);
        }
        read = read.after(gtid, file, offset);
        behind = !read.equals(delivered);
    }
}
