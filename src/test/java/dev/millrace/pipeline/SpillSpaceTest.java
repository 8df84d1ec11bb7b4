package dev.millrace.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.change.FeedException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillSpaceTest {

    @Test
    void onlyATransactionThatCanNeverFitIsFatal(@TempDir Path directory) throws IOException {
        SpillSpace space = SpillSpace.open(directory, 100);
        space.reserve(0, 90);

        assertThat(catchThrowableOfType(FeedException.class, () -> space.reserve(0, 20))
                        .isRetriable())
                .isTrue();
        assertThat(catchThrowableOfType(FeedException.class, () -> space.reserve(90, 20))
                        .isRetriable())
                .isFalse();
        assertThat(space.used()).isEqualTo(90);
    }

    @Test
    void whatAFormerProcessLeftIsRemoved(@TempDir Path directory) throws IOException {
        Path left = SpillSpace.open(directory, 100).newFile();

        SpillSpace.open(directory, 100);

        assertThat(left).doesNotExist();
    }
}
