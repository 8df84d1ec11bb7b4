package dev.millrace.kafka.security;

import dev.millrace.support.Identity;
import dev.millrace.support.kafka.ClusterPlan;
import dev.millrace.support.kafka.KafkaCluster;
import java.util.List;
import org.apache.commons.lang3.function.Failable;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/**
 * One broker whose listeners each demand something: TLS; MUTUAL, a client certificate; STRANGER, TLS under another
 * host's certificate; SASL, a login; and BOTH, TLS and a login.
 */
final class SecuredBroker {

    static final String USER = "ann";
    /** Would end or extend a JAAS line, and name a config provider, if it were taken for anything but text. */
    static final String PASSWORD = "p\" x=\"\\; ${env:A} ü";

    private SecuredBroker() {}

    static KafkaCluster start(Identity authority) {
        ClusterPlan plan = KafkaCluster.of(1)
                .listener("TLS", SecurityProtocol.SSL)
                .listener("MUTUAL", SecurityProtocol.SSL)
                .listener("STRANGER", SecurityProtocol.SSL)
                .listener("SASL", SecurityProtocol.SASL_PLAINTEXT)
                .listener("BOTH", SecurityProtocol.SASL_SSL)
                .setting("ssl.keystore.type", "PEM")
                .setting("ssl.truststore.type", "PEM")
                .setting("ssl.truststore.certificates", authority.certificatePem())
                .setting("listener.name.mutual.ssl.client.auth", "required")
                .setting("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER")
                // Makes the broker end a session when its token expires.
                .setting("connections.max.reauth.ms", "3600000");
        present(plan, "", authority.issue("127.0.0.1"));
        present(plan, "listener.name.stranger.", authority.issue("stranger.test"));
        List.of("listener.name.sasl.", "listener.name.both.").forEach(listener -> demandLogin(plan, listener));
        KafkaCluster broker = plan.start();
        setScramPassword(broker, USER, PASSWORD);
        return broker;
    }

    static void setScramPassword(KafkaCluster broker, String user, String password) {
        for (ScramMechanism mechanism : List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
            var credential = new UserScramCredentialUpsertion(user, new ScramCredentialInfo(mechanism, 4096), password);
            Failable.run(() -> broker.admin()
                    .alterUserScramCredentials(List.of(credential))
                    .all()
                    .get());
        }
        broker.awaitMetadata();
    }

    private static void present(ClusterPlan plan, String prefix, Identity identity) {
        plan.setting(prefix + "ssl.keystore.key", identity.pkcs8Pem())
                .setting(prefix + "ssl.keystore.certificate.chain", identity.certificatePem());
    }

    private static void demandLogin(ClusterPlan plan, String listener) {
        String quoted = PASSWORD.replace("\\", "\\\\").replace("\"", "\\\"");
        plan.setting(
                        listener + "plain.sasl.jaas.config",
                        "%s required user_%s=\"%s\";".formatted(PlainLoginModule.class.getName(), USER, quoted))
                .setting(listener + "scram-sha-256.sasl.jaas.config", Login.jaas(ScramLoginModule.class))
                .setting(listener + "scram-sha-512.sasl.jaas.config", Login.jaas(ScramLoginModule.class))
                .setting(listener + "oauthbearer.sasl.jaas.config", Login.jaas(OAuthBearerLoginModule.class))
                .setting(
                        listener + "oauthbearer.sasl.server.callback.handler.class",
                        TokenServer.Validator.class.getName());
    }
}
