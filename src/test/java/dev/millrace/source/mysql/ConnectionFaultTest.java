package dev.millrace.source.mysql;

import static dev.millrace.source.mysql.Shop.inserted;
import static dev.millrace.source.mysql.TestFeed.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.FeedException;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.proxy.TcpProxy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ConnectionFaultTest {

    @OnEachFlavour
    void aCutInsideATransactionDeliversNoneOfItAndTheNextRunAllOfIt(Flavour flavour) {
        try (var shop = new Shop(flavour);
                TcpProxy proxy = TcpProxy.to(shop.server.port())) {
            TestFeed feed = shop.feed;
            feed.uri = shop.server.sourceUri(proxy.port());
            feed.memory = 1 << 20;
            Checkpoint start = feed.now();
            shop.insert(0);
            String before = shop.gtidEnd();
            shop.insertThousands("item", 20);
            proxy.cutAfter(1_000_000);

            assertThat(feed.startAt(start).failure().isRetriable()).isTrue();
            assertThat(feed.described()).isEqualTo(inserted(0));
            assertThat(feed.checkpoint().position().text()).isEqualTo(before);

            assertThat(feed.resume().received(20_000).changes()).hasSize(20_000);
        }
    }

    @OnEachFlavour
    void aSilentServerEndsTheRunInARetriableFailure(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            assertSilenceIsNoticed(shop, "ssl-mode=disabled");
        }
    }

    @Test
    void cancellingFreesTheThreadAndTheSocketsWhateverTheSourceWaitsFor() {
        try (var shop = new Shop(Flavour.MARIADB);
                TcpProxy proxy = TcpProxy.to(shop.server.port())) {
            TestFeed feed = shop.feed;
            feed.uri = shop.server.sourceUri(proxy.port());
            feed.readDeadline = Duration.ofHours(1);
            feed.memory = 100_000;

            feed.startNow().hold(true);
            shop.insertThousands("item", 5);
            feed.until(() -> feed.budget().isExhausted()).stop();
            eventually(() -> proxy.openSockets() == 0);

            feed.hold(false);
            feed.resume().received(5000);
            proxy.hold();
            feed.stop();
            assertThat(feed.connections).hasValue(0);
            proxy.heal();
            eventually(() -> proxy.openSockets() == 0);
        }
    }

    @Test
    void aSecondReaderWithTheSameServerIdIsNamedAsTheCause() {
        try (var shop = new Shop(Flavour.MARIADB);
                var rival = new TestFeed(shop.feed.uri + "?server-id=4242", shop.schema)) {
            shop.feed.uri = rival.uri;
            shop.feed.startNow();
            shop.insert(1);
            shop.feed.received(1);
            Checkpoint start = rival.now();
            shop.insert(2);
            shop.feed.received(2);

            rival.startAt(start);

            FeedException failure = shop.feed.failure();
            assertThat(failure.isRetriable()).isFalse();
            assertThat(failure.remedy()).contains("server-id");
        }
    }

    static void assertSilenceIsNoticed(Shop shop, String parameters) {
        try (TcpProxy proxy = TcpProxy.to(shop.server.port())) {
            TestFeed feed = shop.feed;
            Checkpoint start = feed.now();
            feed.uri = shop.server.sourceUri(proxy.port()) + "?" + parameters;
            feed.readDeadline = Duration.ofSeconds(2);
            feed.startAt(start);
            shop.insert(101);
            feed.received(1);

            proxy.hold();
            shop.insert(102);

            FeedException failure = feed.failure();
            assertThat(failure.isRetriable()).isTrue();
            assertThat(failure.message()).contains("does not answer");
            proxy.heal();
            feed.readDeadline = Duration.ofMinutes(1);
            assertThat(feed.resume().received(1).described()).isEqualTo(inserted(102));
            feed.stop();
        }
    }
}
