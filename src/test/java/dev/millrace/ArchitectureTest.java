package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.blockhound.BlockingOperationError;
import reactor.core.publisher.Mono;

class ArchitectureTest {

    private static final String ROOT = "dev.millrace";
    private static final int CONNECTORS = 4;
    private static final List<String> ROWS = List.of(
            "",
            "api",
            "store",
            "feed",
            "(source|sink)\\.\\w+",
            "kafka|jdbc|snapshot|codec|route",
            "pipeline",
            "config",
            "change");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(ROOT);

    @Test
    void importsPointDownTheLayoutAndNeverSideways() {
        assertThat(importsBetweenModules().filter(use -> row(use.getOriginClass()) >= row(use.getTargetClass())))
                .isEmpty();
    }

    @Test
    void onlyTheWiringImportsAConnector() {
        assertThat(importsBetweenModules()
                        .filter(use -> row(use.getTargetClass()) == CONNECTORS && row(use.getOriginClass()) != 0))
                .isEmpty();
    }

    @Test
    void theVocabularyNeedsOnlyTheJdk() {
        assertThat(imports()
                        .filter(use -> module(use.getOriginClass()).equals("change"))
                        .map(use -> use.getTargetClass().getPackageName())
                        .distinct())
                .allMatch(name -> name.matches("java\\..*|org\\.jspecify\\..*|dev\\.millrace\\.change|"));
    }

    @Test
    void atMostTwoClassesImportReactorKafka() {
        assertThat(imports()
                        .filter(use -> use.getTargetClass().getPackageName().startsWith("reactor.kafka"))
                        .map(use -> use.getOriginClass().getName().replaceAll("\\$.*", ""))
                        .distinct())
                .hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void blockingASharedThreadIsCaught() {
        Mono<Long> sleeper = Mono.delay(Duration.ofMillis(1))
                .flatMap(tick -> Mono.fromCallable(() -> {
                    Thread.sleep(1);
                    return tick;
                }));
        assertThatThrownBy(sleeper::block).hasCauseInstanceOf(BlockingOperationError.class);
    }

    private static Stream<Dependency> imports() {
        return CLASSES.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream());
    }

    private static Stream<Dependency> importsBetweenModules() {
        return imports()
                .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                .filter(use -> !module(use.getOriginClass()).equals(module(use.getTargetClass())));
    }

    private static String module(JavaClass type) {
        return type.getPackageName().replaceAll("^dev\\.millrace\\.?((?:source\\.|sink\\.)?\\w*).*", "$1");
    }

    private static int row(JavaClass type) {
        return IntStream.range(0, ROWS.size())
                .filter(row -> module(type).matches(ROWS.get(row)))
                .findFirst()
                .orElseThrow(() -> new AssertionError(type.getPackageName() + " is not in the layout"));
    }
}
