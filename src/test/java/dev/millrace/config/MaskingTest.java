package dev.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaskingTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sasl-password            | p@ss/#%                                 | xxxxx
            SASL_OAUTH_CLIENT_SECRET | abc                                     | xxxxx
            api-key                  | abc                                     | xxxxx
            sasl-password            | secret(kafka)                           | secret(kafka)
            sasl-password            | pepper-secret(kafka)                    | xxxxx
            sasl-password            | ''                                      | ''
            key                      | client.key                              | client.key
            key                      | -----BEGIN PRIVATE KEY-----abc          | xxxxx
            schema-registry          | https://reg:8081/a                      | https://reg:8081/a
            schema-registry          | https://me:p@ss/#%:@reg:8081            | https://me:xxxxx@reg:8081
            schema-registry          | https://me:secret(reg)@reg              | https://me:secret(reg)@reg
            schema-registry          | me:pw@reg:8081                          | me:xxxxx@reg:8081
            schema-registry          | https://abc@reg                         | https://xxxxx@reg
            sasl-oauth-token-url     | https://idp/token                       | https://idp/token
            sasl-oauth-token-url     | https://idp/t?client_secret=a$1&realm=x | https://idp/t?client_secret=xxxxx&realm=x
            compression              | lz4;sasl-password=abc                   | lz4;sasl-password=xxxxx
            """)
    void showsOnlyWhatIsNotSecret(String name, String value, String shown) {
        assertThat(Masking.setting(name, value)).isEqualTo(shown);
    }
}
