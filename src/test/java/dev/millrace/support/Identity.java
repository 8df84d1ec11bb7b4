package dev.millrace.support;

import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.apache.commons.lang3.function.Failable;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A key and its certificate, made for one test run. */
public record Identity(String name, KeyPair keys, X509Certificate certificate) {

    public static Identity authority(String name) {
        return create(name, null);
    }

    /** For a host name or an address. */
    public Identity issue(String host) {
        return create(host, this);
    }

    public String certificatePem() {
        return pem(certificate);
    }

    /** As {@code BEGIN RSA PRIVATE KEY}, which Kafka's own client cannot read. */
    public String pkcs1Pem() {
        return pem(keys.getPrivate());
    }

    public String pkcs8Pem() {
        return pem(Failable.get(() -> new JcaPKCS8Generator(keys.getPrivate(), null)));
    }

    private static Identity create(String name, Identity issuer) {
        return Failable.get(() -> {
            var generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            KeyPair keys = generator.generateKeyPair();
            int kind = IPAddress.isValid(name) ? GeneralName.iPAddress : GeneralName.dNSName;
            var signer = new JcaContentSignerBuilder("SHA256withRSA")
                    .build((issuer == null ? keys : issuer.keys).getPrivate());
            var signed = new JcaX509v3CertificateBuilder(
                            new X500Name("CN=" + (issuer == null ? name : issuer.name)),
                            BigInteger.valueOf(System.nanoTime()).abs(),
                            Date.from(Instant.now().minus(Duration.ofDays(1))),
                            Date.from(Instant.now().plus(Duration.ofDays(1))),
                            new X500Name("CN=" + name),
                            keys.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(issuer == null))
                    .addExtension(
                            Extension.subjectAlternativeName, false, new GeneralNames(new GeneralName(kind, name)))
                    .build(signer);
            return new Identity(name, keys, new JcaX509CertificateConverter().getCertificate(signed));
        });
    }

    private static String pem(Object object) {
        var text = new StringWriter();
        Failable.run(() -> {
            try (var writer = new JcaPEMWriter(text)) {
                writer.writeObject(object);
            }
        });
        return text.toString();
    }
}
