package dev.millrace.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import dev.millrace.config.ConnectorUri;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.ReplicaConfig;
import dev.millrace.config.UriField;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StallJudgeTest {

    private final StallJudge judge = new StallJudge(
            new FeedConfig(
                    "feed",
                    ConnectorUri.parse(UriField.SOURCE, "mysql://source/"),
                    ConnectorUri.parse(UriField.SINK, "kafka://broker/topic"),
                    0,
                    ReplicaConfig.DEFAULTS),
            0);

    @Test
    void aHoldupThatWasFoundLateIsShownAtOnce() {
        assertThat(judgeIdleFeed(Duration.ofSeconds(4))).isEmpty();
        assertThat(judgeIdleFeed(Duration.ofSeconds(8)))
                .map(FeedException::code)
                .contains(ErrorCode.KAFKA_CONNECTION);
    }

    private Optional<FeedException> judgeIdleFeed(Duration age) {
        var holdup = FeedException.retriable(
                ErrorCode.KAFKA_CONNECTION, new Obstacle(Obstacle.Kind.BROKER, "broker"), "Down.", "Wait.");
        return judge.judge(new StallJudge.Sample(0, false, 0, true, Optional.of(holdup.standingFor(age))), 0);
    }
}
