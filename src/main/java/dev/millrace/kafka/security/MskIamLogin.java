package dev.millrace.kafka.security;

import dev.millrace.config.Secrets;
import java.util.Map;
import org.apache.kafka.common.config.SaslConfigs;
import software.amazon.msk.auth.iam.IAMClientCallbackHandler;
import software.amazon.msk.auth.iam.IAMLoginModule;

/** Amazon MSK's IAM access control. AWS's library finds the node's credentials, in its default order. */
record MskIamLogin() implements Login {

    @Override
    public Map<String, Object> clientProperties(Secrets secrets) {
        return Map.of(
                SaslConfigs.SASL_MECHANISM,
                IAMLoginModule.MECHANISM,
                SaslConfigs.SASL_JAAS_CONFIG,
                Login.jaas(IAMLoginModule.class),
                SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS,
                IAMClientCallbackHandler.class);
    }

    @Override
    public boolean exposesSecret() {
        return true;
    }

    @Override
    public String toString() {
        return IAMLoginModule.MECHANISM;
    }
}
