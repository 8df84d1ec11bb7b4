package dev.millrace.change;

/** A table's name as its source spells it. {@code table} is empty for a statement about a whole schema. */
public record TableName(String schema, String table) {

    public static TableName ofSchema(String schema) {
        return new TableName(schema, "");
    }

    public boolean isSchema() {
        return table.isEmpty();
    }

    @Override
    public String toString() {
        return isSchema() ? schema : schema + "." + table;
    }
}
