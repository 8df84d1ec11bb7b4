package dev.millrace.demo;

import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.SqlSession;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;

/** A small shop whose orders are placed, shipped and archived, one change at a time. */
final class Shop implements AutoCloseable {

    static final List<String> TABLES = List.of("products", "orders");

    private static final List<String> PRODUCTS = List.of("rye flour", "spelt flour", "rolled oats", "semolina");
    private static final int KEPT_ORDERS = 5;

    private final SqlSession session;
    private final Random random = new Random();
    private int steps;
    private int orders;

    Shop(MySqlServer server) {
        session = server.session().execute("CREATE DATABASE shop", "USE shop", """
                CREATE TABLE products (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, stock INT NOT NULL)""", """
                CREATE TABLE orders (
                    id INT PRIMARY KEY, product INT NOT NULL, total DECIMAL(8, 2) NOT NULL,
                    status VARCHAR(10) NOT NULL, placed DATETIME NOT NULL)""");
    }

    void step() {
        int step = steps++;
        if (step < PRODUCTS.size()) {
            session.update("INSERT INTO products VALUES (?, ?, 1000)", step + 1, PRODUCTS.get(step));
            return;
        }
        switch (step % 4) {
            case 0 ->
                session.update(
                        "INSERT INTO orders VALUES (?, ?, ?, 'placed', NOW())",
                        ++orders,
                        1 + random.nextInt(PRODUCTS.size()),
                        BigDecimal.valueOf(250 + random.nextInt(4_000), 2));
            case 1 ->
                session.update(
                        "UPDATE products SET stock = stock - 1 WHERE id = (SELECT product FROM orders WHERE id = ?)",
                        orders);
            case 2 -> session.update("UPDATE orders SET status = 'shipped' WHERE id = ?", orders);
            default -> session.update("DELETE FROM orders WHERE id <= ?", orders - KEPT_ORDERS);
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
