package dev.millrace.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.Position;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AcknowledgedPrefixTest {

    @Test
    void reachesExactlyToTheFirstBatchThatIsNotAcknowledged() {
        for (int seed = 0; seed < 200; seed++) {
            var random = new Random(seed);
            var prefix = new AcknowledgedPrefix(checkpoint(0));
            List<AcknowledgedPrefix.Pending> batches = new ArrayList<>();
            var acknowledged = new BitSet();
            for (int step = 0; step < 100; step++) {
                int batch = acknowledged.nextClearBit(random.nextInt(batches.size() + 1));
                if (batch < batches.size()) {
                    prefix.acknowledge(batches.get(batch));
                    acknowledged.set(batch);
                } else {
                    batches.add(prefix.add(checkpoint(batches.size() + 1), 2, 10));
                }
                int unbroken = acknowledged.nextClearBit(0);
                assertThat(prefix.reach())
                        .as("seed %d", seed)
                        .isEqualTo(new AcknowledgedPrefix.Reach(
                                checkpoint(unbroken), unbroken, 2L * unbroken, 10L * unbroken));
                assertThat(prefix.nothingPending()).isEqualTo(unbroken == batches.size());
            }
        }
    }

    private static Checkpoint checkpoint(long ts) {
        return new Checkpoint(Position.of("at:" + ts, ""), ts);
    }
}
