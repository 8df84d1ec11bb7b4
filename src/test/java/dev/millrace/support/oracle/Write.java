package dev.millrace.support.oracle;

/**
 * One row change, as canal-json shows it. No two are equal: each insert or update gives its row a new version, and a
 * delete carries the last one.
 */
public record Write(String table, long id, Type type, long version) {

    public enum Type {
        INSERT,
        UPDATE,
        DELETE
    }

    String key() {
        return table + "/" + id;
    }
}
