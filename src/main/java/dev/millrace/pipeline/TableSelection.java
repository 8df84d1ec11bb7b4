package dev.millrace.pipeline;

import dev.millrace.change.TableName;

/** The tables that a feed carries. A source asks once per table version, and decodes nothing of the others. */
public interface TableSelection {

    /** For the name of a schema alone, whether any of its tables could be selected. */
    boolean selects(TableName name);
}
