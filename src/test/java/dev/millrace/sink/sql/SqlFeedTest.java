package dev.millrace.sink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.node.Api;
import dev.millrace.support.node.EmbeddedNode;
import dev.millrace.support.node.Feed;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** MySQL straight into each target, on a whole node. */
class SqlFeedTest {

    @OnEachFlavour
    void everyTargetEqualsTheSource(Flavour flavour) {
        MySqlServer source = flavour.shared();
        String schema = source.newSchema("shop");
        String copy = Target.newName();
        try (var node = new EmbeddedNode()) {
            var feeds = new LinkedHashMap<Target, Feed>();
            Target.available().forEach(target -> feeds.put(target, create(node.api(), source, schema, target, copy)));
            Samples.write(source, schema);
            source.execute(
                    "USE " + schema,
                    "CREATE TABLE log (n INT)",
                    "INSERT INTO log VALUES (1), (1), (2)",
                    "UPDATE log SET n = 3 WHERE n = 1 LIMIT 1");

            Instant written = Instant.now();
            feeds.forEach((target, feed) -> {
                feed.awaitCheckpoint(written);
                assertThat(Samples.read(target, copy)).as(target.name()).isEqualTo(Samples.expected());
                assertThat(target.rows("SELECT n FROM " + copy + ".log ORDER BY n"))
                        .containsExactly("1", "2", "3");
            });
        }
    }

    private static Feed create(Api api, MySqlServer source, String schema, Target target, String copy) {
        String id = (copy + "-" + target).replace('_', '-');
        var config = Map.of(
                "force_replicate", true,
                "filter", Map.of("rules", List.of(schema + ".*")),
                "sink", Map.of("dispatchers", List.of(Map.of("matcher", List.of("*.*"), "target-schema", copy))));
        api.send(
                        "POST",
                        Api.FEEDS,
                        Map.of(
                                "changefeed_id",
                                id,
                                "source_uri",
                                source.sourceUri(),
                                "sink_uri",
                                target.uri(),
                                "replica_config",
                                config))
                .ok();
        return new Feed(api, id);
    }
}
