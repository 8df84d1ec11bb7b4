package dev.millrace.codec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Remembers what was derived from schemas, and forgets all of it on passing 8 MiB of their text. Any thread may use it. */
public final class BoundedCache<K, V> {
    private static final long MAX_WEIGHT = 8L << 20;

    private final Map<K, V> entries = new ConcurrentHashMap<>();
    private final AtomicLong weight = new AtomicLong();

    public @Nullable V get(K key) {
        return entries.get(key);
    }

    /** Returns {@code value}. */
    public V put(K key, V value, long bytes) {
        if (weight.addAndGet(bytes) > MAX_WEIGHT) {
            entries.clear();
            weight.set(bytes);
        }
        entries.put(key, value);
        return value;
    }
}
