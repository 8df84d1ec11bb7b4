package dev.millrace.api;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The API's {@code millrace.*} settings. A blank one is not set. */
@ConfigurationProperties("millrace")
record ApiSettings(
        @DefaultValue("") String defaultSourceUri,
        @DefaultValue Api api) {

    record Api(
            @DefaultValue("") String token,
            @DefaultValue("") String readToken) {}
}
