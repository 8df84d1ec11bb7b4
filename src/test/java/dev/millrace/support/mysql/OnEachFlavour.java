package dev.millrace.support.mysql;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test whose first parameter is a {@link Flavour} once for each. One that is not available is skipped. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@EnumSource(Flavour.class)
@ExtendWith(OnEachFlavour.SkipUnavailable.class)
public @interface OnEachFlavour {

    /** Also usable on any other parameterized test whose first argument is a flavour. */
    final class SkipUnavailable implements InvocationInterceptor {

        /** Skips the running test unless the flavour is available, and returns it. */
        public static Flavour assume(Flavour flavour) {
            assumeTrue(flavour.isAvailable(), () -> flavour + " is not available here; see " + Flavour.class.getName());
            return flavour;
        }

        @Override
        public void interceptTestTemplateMethod(
                Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            assume((Flavour) call.getArguments().get(0));
            invocation.proceed();
        }
    }
}
