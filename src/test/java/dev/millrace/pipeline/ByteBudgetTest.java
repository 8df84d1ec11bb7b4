package dev.millrace.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ByteBudgetTest {

    private final NodeBudget node = new NodeBudget(1_000);

    @Test
    void aRequestWaitsUntilEnoughIsReleased() {
        ByteBudget budget = node.open(100);
        assertThat(acquire(budget, 80)).isDone();
        CompletableFuture<Void> second = acquire(budget, 50);

        budget.release(20);
        assertThat(second).isNotDone();
        assertThat(budget.isExhausted()).isTrue();

        budget.release(10);
        assertThat(second).isDone();
        assertThat(budget.used()).isEqualTo(100);
    }

    @Test
    void anOversizedRequestPassesAlone() {
        ByteBudget budget = node.open(100);
        budget.charge(1);
        CompletableFuture<Void> oversized = acquire(budget, 5_000);
        assertThat(oversized).isNotDone();

        budget.release(1);
        assertThat(oversized).isDone();
        assertThat(acquire(budget, 1)).isNotDone();
    }

    @Test
    void stalledFeedsThatHoldTheWholeNodeLeaveAnotherOneBatchAtATime() {
        ByteBudget first = node.open(Long.MAX_VALUE);
        ByteBudget second = node.open(Long.MAX_VALUE);
        assertThat(acquire(first, 500)).isDone();
        assertThat(acquire(first, 1)).isNotDone();
        assertThat(acquire(second, 500)).isDone();

        ByteBudget healthy = node.open(Long.MAX_VALUE);
        assertThat(acquire(healthy, 10)).isDone();
        CompletableFuture<Void> more = acquire(healthy, 10);
        assertThat(more).isNotDone();

        first.close();
        assertThat(more).isDone();
    }

    @Test
    void closingGivesEverythingBackAndLateReleasesChangeNothing() {
        ByteBudget budget = node.open(100);
        budget.charge(70);
        budget.close();
        budget.release(70);

        assertThat(node.used()).isZero();
        assertThat(acquire(budget, 1)).isNotDone();
    }

    @Test
    void aCancelledRequestTakesNothing() {
        ByteBudget budget = node.open(100);
        budget.charge(100);
        budget.acquire(50).subscribe().dispose();
        budget.release(100);

        assertThat(node.used()).isZero();
    }

    private static CompletableFuture<Void> acquire(ByteBudget budget, long bytes) {
        return budget.acquire(bytes).toFuture();
    }
}
